// The part of Chrome's extension API that the side panel calls.
declare namespace chrome {
    type Tab = { id: number; windowId: number };
    const action: { onClicked: { addListener(listener: (tab: Tab) => void): void } };
    const sidePanel: { open(options: { windowId: number }): Promise<void> };
    const permissions: { request(wanted: { origins: string[] }): Promise<boolean> };
    const tabs: { query(filter: { active: boolean; currentWindow: boolean }): Promise<Tab[]> };
    const scripting: {
        executeScript<T>(script: { target: { tabId: number }; func: () => T }): Promise<{ result: T }[]>;
    };
}
