// Builds elements. A string always becomes text, so nothing that is shown can be markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] A string is the class.
 * @param {(Child | Child[])[]} children
 */
export function h(tag, properties = {}, ...children) {
    const element = document.createElement(tag);
    Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
    fill(element, ...children);
    return element;
}

/**
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
    element.replaceChildren();
    for (const child of children.flat()) if (child) element.append(child);
}

/**
 * An element of index.html.
 * @template {keyof HTMLElementTagNameMap} [Tag="div"]
 * @param {string} id
 * @param {Tag} [tag]
 */
export function byId(id, tag) {
    return /** @type {HTMLElementTagNameMap[Tag]} */ (document.querySelector(`${tag ?? ""}#${id}`));
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [className]
 * @param {string} [key] that presses it: see keys.js
 */
export function button(label, action, className = "", key = "") {
    const element = h("button", { type: "button", className, onclick: action }, label);
    if (key) {
        element.setAttribute("aria-keyshortcuts", key);
        element.append(h("kbd", { ariaHidden: "true" }, key));
    }
    return element;
}

/**
 * Its content is made when it is first opened.
 * @param {string} className
 * @param {Child[]} summary
 * @param {() => Child | Child[]} content
 */
export function folded(className, summary, content, open = false) {
    const details = h("details", { className, open }, h("summary", {}, summary));
    const unfold = () => void details.append(h("div", "content", content()));
    if (open) unfold();
    else details.addEventListener("toggle", unfold, { once: true });
    return details;
}

const UNSEEN = /([[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]--[\n\t]]+)/v;

/** @param {string} character */
function spell(character) {
    const code = character.codePointAt(0) ?? 0;
    if (code < 32) return String.fromCharCode(0x2400 + code);
    return `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
}

/**
 * Spells out the characters that would hide or reorder code.
 * @param {string} text
 * @returns {Child[]}
 */
export function visible(text) {
    return text.split(UNSEEN).map((part, at) => (at % 2 ? h("span", "unseen", [...part].map(spell).join("")) : part));
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
    return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {unknown} error */
export function complain(error) {
    if (error instanceof DOMException && error.name === "AbortError") return;
    const box = byId("complaint");
    fill(box, h("span", {}, error instanceof Error ? error.message : String(error)), button("Dismiss", () => fill(box), "quiet"));
}
