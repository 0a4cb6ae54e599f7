// The kinds of entry in a transcript. Each keeps its data, and builds nothing until it is drawn.
import { disclose } from "./attachments.js";
import { diffs, tally } from "./diff.js";
import { count, fill, folded, h, visible } from "./dom.js";
import { MarkdownView } from "./markdown-view.js";

/** @typedef {import("./transcript.js").Entry} Entry */

const KEPT_OUTPUT = 64_000;

/**
 * An entry that never changes.
 * @param {() => HTMLElement} build
 * @param {string} [turn]
 * @returns {Entry}
 */
export function fixed(build, turn) {
    /** @type {HTMLElement | undefined} */
    let element;
    return { turn, draw: () => (element ??= build()) };
}

/**
 * @param {string} text
 * @param {string} [level]
 * @param {string} [turn]
 */
export function notice(text, level = "info", turn) {
    return fixed(() => h("p", `notice ${level}`, text), turn);
}

/** @param {{text: string, turn?: string, images?: {name?: string}[]}} event */
export function prompt({ text: whole, turn, images = [] }) {
    return fixed(() => {
        const { text, attachments } = disclose(whole);
        const shown = attachments.map(({ kind, title, address, text }) =>
            folded("attached", [h("span", "detail", kind), h("span", "subject", title)], () =>
                h("pre", "output", visible(address ? `${address}\n\n${text}` : text)),
            ),
        );
        const named = images.map(({ name }) => h("div", "attached", h("span", "detail", "image "), name));
        return h("div", "prompt", h("p", {}, text), shown, named);
    }, turn);
}

/**
 * Adds live output, in which a carriage return starts the line again.
 * @param {string} before
 * @param {string} text
 */
export function addOutput(before, text) {
    const start = before.lastIndexOf("\n") + 1;
    const lines = (before.slice(start) + text).replaceAll("\r\n", "\n").split("\n");
    const rewritten = lines.map((line) => line.slice(line.lastIndexOf("\r", line.length - 2) + 1));
    return (before.slice(0, start) + rewritten.join("\n")).slice(-KEPT_OUTPUT);
}

/** The model's words, or its thinking. */
export class Reply {
    #kind;
    #text = "";
    #undrawn = "";
    /** @type {MarkdownView | undefined} */
    #view;
    /** @type {HTMLElement | undefined} */
    #element;

    /** @param {"text" | "thinking"} kind */
    constructor(kind) {
        this.#kind = kind;
    }

    /** @param {string} text */
    append(text) {
        this.#text += text;
        this.#undrawn += text;
    }

    /** @param {string} whole */
    settle(whole) {
        if (whole.startsWith(this.#text)) return this.append(whole.slice(this.#text.length));
        this.#text = this.#undrawn = whole;
        this.#view?.element.remove();
        this.#view = undefined;
    }

    draw() {
        this.#element ??=
            this.#kind === "text" ? h("div", "reply") : h("details", "thinking", h("summary", {}, "Thinking"));
        if (!this.#view) this.#element.append((this.#view = new MarkdownView()).element);
        this.#view.append(this.#undrawn);
        this.#undrawn = "";
        this.#element.hidden = this.#text === "";
        return this.#element;
    }
}

/** A tool's row, which unfolds to its output, and the diffs of what it wrote. */
export class Call {
    /** @type {"running" | "asking" | "done" | "failed" | "denied" | "abandoned"} */
    state = "running";
    summary = "";
    output = "";
    /** @type {Diff[]} */
    files = [];
    #filesDrawn = 0;
    /** @type {{element: HTMLElement, details: HTMLDetailsElement, tail: HTMLElement} | undefined} */
    #parts;

    /**
     * @param {string} name
     * @param {string} subject
     */
    constructor(name, subject, unfolded = false) {
        this.name = name;
        this.subject = subject;
        this.unfolded = unfolded;
    }

    /** @param {ToolResult} result */
    finish({ denied, error, text, summary }) {
        this.state = denied ? "denied" : error ? "failed" : "done";
        this.output = text;
        this.summary = summary ?? (error ? text.split("\n", 1)[0].slice(0, 200) : "");
    }

    #build() {
        const details = h("details", { open: this.unfolded, ontoggle: () => this.draw() }, h("summary"), h("pre", "output"));
        const tail = h("pre", "output tail");
        return { element: h("div", {}, details, tail), details, tail };
    }

    draw() {
        const { element, details, tail } = (this.#parts ??= this.#build());
        const files = this.files.length;
        element.className = `call ${this.state}`;
        fill(
            details.children[0],
            h("span", { className: `state ${this.state}`, role: "img", ariaLabel: this.state }),
            h("b", {}, visible(this.name)),
            h("span", "subject", visible(this.subject)),
            h("span", "detail", files > 1 ? count(files, "file") : !files && visible(this.summary)),
            tally(this.files),
        );
        fill(details.children[1], details.open && visible(this.output.trimEnd()));
        const live = this.state === "running" && !details.open;
        fill(tail, live && visible(this.output.slice(-2000).trimEnd().split("\n").slice(-5).join("\n")));
        for (const diff of diffs(this.files.slice(this.#filesDrawn))) element.append(diff);
        this.#filesDrawn = files;
        return element;
    }
}
