// Opens the side panel. Chrome's own openPanelOnActionClick would not grant activeTab.
chrome.action.onClicked.addListener(({ windowId }) => chrome.sidePanel.open({ windowId }));
