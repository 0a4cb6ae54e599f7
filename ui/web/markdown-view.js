// Draws Markdown as it grows. Only the open block is drawn again.
import { h, visible } from "./dom.js";
import { MarkdownStream } from "./markdown-blocks.js";

/**
 * @param {import("./markdown-inline.js").Tree} tree
 * @returns {Node}
 */
function draw(tree) {
    if (typeof tree === "string") return new Text(tree);
    const { tag, children, ...properties } = tree;
    const content = tag === "pre" || tag === "code" ? visible(String(children[0])) : children.map(draw);
    const element = h(/** @type {"a"} */ (tag), properties, content);
    if (tree.href) Object.assign(element, { title: element.href, target: "_blank", rel: "noopener noreferrer" });
    return element;
}

export class MarkdownView {
    element = h("div", "markdown");
    #stream = new MarkdownStream();
    /** @type {Node[]} */
    #open = [];

    /** @param {string} text */
    append(text) {
        if (!text) return this;
        for (const node of this.#open) this.element.removeChild(node);
        for (const tree of this.#stream.push(text)) this.element.append(draw(tree));
        this.#open = this.#stream.open().map(draw);
        this.element.append(...this.#open);
        return this;
    }
}

/** @param {string} text */
export function markdown(text) {
    return new MarkdownView().append(text).element;
}
