// A letter presses the button that names it in aria-keyshortcuts, but only as a key on its own:
// never in a field, and never as part of a word that was meant for one.
import { byId } from "./dom.js";

const ALONE_MS = 300;

let lastKeyAt = -Infinity;
let pending = 0;
/** @type {WeakMap<Element, number>} */
const addedAt = new WeakMap();

/** @param {EventTarget | null} target */
const isField = (target) => target instanceof HTMLElement && target.matches("input, textarea, select");

/** @param {KeyboardEvent} event */
function onKey(event) {
    clearTimeout(pending);
    if (event.isComposing || document.querySelector("dialog[open]")) return;
    if (event.key === "Escape") return escape(event);
    const previous = lastKeyAt;
    if (event.key.length !== 1) return;
    lastKeyAt = event.timeStamp;
    if (isField(event.target) || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (event.key === "/") {
        event.preventDefault();
        return byId("draft").focus();
    }
    const target = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
    if (!(target instanceof HTMLElement) || !target.checkVisibility()) return;
    // Nor may a key that was meant for one approval answer the next.
    if (event.timeStamp - Math.max(previous, addedAt.get(target) ?? -Infinity) < ALONE_MS) return;
    pending = setTimeout(() => target.isConnected && target.click(), ALONE_MS);
}

/** @param {KeyboardEvent} event */
function escape({ target, repeat }) {
    lastKeyAt = -Infinity;
    if (isField(target)) byId("scroller").focus();
    else if (byId("shade").checkVisibility()) byId("shade").click();
    else if (!repeat && !byId("approval").hasChildNodes() && !byId("stop").hidden) byId("stop").click();
}

export function watchKeys() {
    addEventListener("keydown", onKey);
    new MutationObserver(() => {
        for (const key of byId("approval").querySelectorAll("[aria-keyshortcuts]")) addedAt.set(key, performance.now());
    }).observe(byId("approval"), { childList: true });
}
