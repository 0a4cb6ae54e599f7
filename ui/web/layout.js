// The panes beside the conversation, and keeping its end in view.
import { byId } from "./dom.js";

const NEAR_END = 40;
const wide = matchMedia("(min-width: 1200px)"); // As in layout.css.
let following = true;

/** @param {string} name `tasks`, `files`, or "" for none */
export function showPane(name) {
    document.body.dataset.pane = name;
    for (const pane of ["tasks", "files"]) {
        byId(pane).hidden = pane !== name;
        byId(`show-${pane}`).ariaPressed = String(pane === name);
    }
    if (name) byId(name).dispatchEvent(new Event("shown"));
}

/** Only where it covers nothing, and the user has not chosen. */
export function offerTasks() {
    if (wide.matches && document.body.dataset.pane === undefined) showPane("tasks");
}

/** @param {boolean} shown It matters only on a narrow screen. */
export function showSessions(shown) {
    document.body.classList.toggle("choosing", shown);
    byId("show-sessions").ariaExpanded = String(shown);
}

export function uncover() {
    showSessions(false);
    if (!wide.matches) showPane("");
}

export function followEnd() {
    following = true;
    byId("scroller").scrollTop = byId("scroller").scrollHeight;
}

/** @param {HTMLElement} element One that does not fit is shown from its start. */
export function bringIntoView(element) {
    if (!following) return;
    following = element.offsetHeight < byId("scroller").clientHeight;
    if (!following) element.scrollIntoView();
}

export function setUpLayout() {
    for (const pane of ["tasks", "files"])
        byId(`show-${pane}`).onclick = () => showPane(document.body.dataset.pane === pane ? "" : pane);
    byId("close-pane").onclick = () => showPane("");
    byId("show-sessions").onclick = () => showSessions(!document.body.classList.contains("choosing"));
    byId("shade").onclick = uncover;

    const scroller = byId("scroller");
    let lastTop = 0;
    scroller.onscroll = () => {
        const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END;
        following = atEnd || (following && scroller.scrollTop >= lastTop);
        lastTop = scroller.scrollTop;
    };
    const observer = new ResizeObserver(() => following && followEnd());
    observer.observe(scroller);
    observer.observe(byId("page"));
}
