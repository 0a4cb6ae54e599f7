// What only the side panel does: reading the tab beside it.
import { MOST_ATTACHED } from "./uploads.js";

export const inPanel = location.protocol === "chrome-extension:";

/** @returns {Promise<import("./uploads.js").Upload>} */
export async function readPage() {
    const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
    const func = () => ({ title: document.title, address: location.href, text: document.body.innerText });
    const [{ result }] = await chrome.scripting.executeScript({ target: { tabId: tab.id }, func }).catch(() => {
        throw new Error("To let kerf read this tab, click its button in the toolbar first. Chrome's own pages cannot be read.");
    });
    const cut = result.text.length > MOST_ATTACHED ? "\n[The rest of the page was cut off.]" : "";
    const title = (result.title || result.address).slice(0, 300);
    const text = result.text.slice(0, MOST_ATTACHED) + cut;
    return { name: title, attachment: { kind: "page", title, address: result.address.slice(0, 2000), text } };
}
