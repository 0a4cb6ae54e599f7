// Parses the Markdown within a block, in one pass. HTML is not recognised, so it stays text.

/** @typedef {string | {tag: string, children: Tree[], href?: string, start?: number, className?: string}} Tree */
/** @typedef {{mark: string, left: number, children: Tree[]}} Opener */

const MOST_OPEN = 32; // It bounds both the nesting and how often a node is moved.
const TOKEN = /\\[!-/:-@[-`{-~]|`+|\*+|_+|~+|!?\[|\]|<(?:https?|mailto):[^\s<>]+>|\bhttps?:\/\/[^\s<>[\]`*"]+/gi;
const TARGET = /\(<?((?:[^\s()<>]|\([^\s()<>]{0,200}\)){0,2000})>?(?: "[^"\n]{0,200}")?\)/y;
const WORD = /[\p{L}\p{N}]/u;
const SPACE = /\s/;

/**
 * @param {string} href
 * @param {Tree[]} children
 * @returns {Tree}
 */
function link(href, children) {
    return /^(https?:\/\/|mailto:)/i.test(href) ? { tag: "a", href, children } : { tag: "span", children };
}

/**
 * Without the punctuation of the sentence around it.
 * @param {string} written
 */
function bareAddress(written) {
    const trailing = written.includes("(") ? ".,;:!?'_~" : ".,;:!?'_~)";
    let end = written.length;
    while (trailing.includes(written[end - 1])) end--;
    return written.slice(0, end);
}

class Inline {
    /** @type {Opener[]} */
    open = [{ mark: "", left: 0, children: [] }];
    /** @type {Map<number, number[]>} Where the runs of backticks of each length start, last first. */
    ticks = new Map();
    at = 0;

    /** @param {string} text */
    constructor(text) {
        this.text = text;
        for (const run of [...text.matchAll(/`+/g)].reverse()) {
            const starts = this.ticks.get(run[0].length) ?? [];
            starts.push(run.index);
            this.ticks.set(run[0].length, starts);
        }
    }

    parse() {
        for (;;) {
            TOKEN.lastIndex = this.at;
            const found = TOKEN.exec(this.text);
            this.add(this.text.slice(this.at, found?.index));
            if (!found) return this.unwind(0).children;
            this.at = TOKEN.lastIndex;
            this.take(found[0]);
        }
    }

    /** @param {string} token */
    take(token) {
        if (token[0] === "\\") this.add(token[1]);
        else if (token[0] === "`") this.code(token);
        else if ("*_~".includes(token[0])) this.emphasis(token);
        else if (token === "[" || token === "![") this.begin(token, 1);
        else if (token === "]") this.endLink();
        else if (token[0] === "<") this.add(link(token.slice(1, -1), [token.slice(1, -1)]));
        else {
            const address = bareAddress(token);
            this.at -= token.length - address.length;
            this.add(this.open.some(({ mark }) => mark.endsWith("[")) ? address : link(address, [address]));
        }
    }

    /** @param {Tree} node */
    add(node) {
        const { children } = this.open[this.open.length - 1];
        const last = children.at(-1);
        if (typeof node === "string" && typeof last === "string") children[children.length - 1] = last + node;
        else if (node) children.push(node);
    }

    /**
     * @param {string} mark
     * @param {number} left
     */
    begin(mark, left) {
        if (left > 0 && this.open.length < MOST_OPEN) this.open.push({ mark, left, children: [] });
        else this.add(mark.repeat(left));
    }

    /**
     * Turns the openers above this one back into text.
     * @param {number} index
     */
    unwind(index) {
        for (const { mark, left, children } of this.open.splice(index + 1)) {
            this.add(mark.repeat(left));
            for (const child of children) this.add(child);
        }
        return this.open[index];
    }

    /** @param {string} run */
    code(run) {
        const starts = this.ticks.get(run.length) ?? [];
        while (starts.length && starts[starts.length - 1] < this.at) starts.pop();
        const end = starts.pop();
        if (end === undefined) return this.add(run);
        const code = this.text.slice(this.at, end);
        const padded = code.length > 2 && code.startsWith(" ") && code.endsWith(" ");
        this.add({ tag: "code", children: [padded ? code.slice(1, -1) : code] });
        this.at = end + run.length;
    }

    /** @param {string} run */
    emphasis(run) {
        const mark = run[0];
        if (run.length > 3 || (mark === "~" && run.length !== 2)) return this.add(run);
        const [before, after] = [this.text[this.at - run.length - 1] ?? " ", this.text[this.at] ?? " "];
        const closes = !SPACE.test(before) && !(WORD.test(after) && (mark === "_" || !WORD.test(before)));
        const opens = !SPACE.test(after) && !(WORD.test(before) && (mark === "_" || !WORD.test(after)));
        let left = run.length;
        while (closes && left > 0) {
            const index = this.open.findLastIndex((opener) => opener.mark === mark);
            if (index < 0) break;
            const opener = this.unwind(index);
            const used = Math.min(2, left, opener.left);
            const node = { tag: mark === "~" ? "del" : used === 2 ? "strong" : "em", children: opener.children };
            left -= used;
            opener.left -= used;
            opener.children = [];
            if (opener.left === 0) this.open.pop();
            this.add(node);
        }
        if (opens) this.begin(mark, left);
        else this.add(mark.repeat(left));
    }

    /** An image becomes a link, since loading it would tell its host whatever the address holds. */
    endLink() {
        const index = this.open.findLastIndex(({ mark }) => mark.endsWith("["));
        if (index < 0) return this.add("]");
        TARGET.lastIndex = this.at;
        const target = TARGET.exec(this.text);
        if (!target) {
            this.unwind(index - 1);
            return this.add("]");
        }
        this.at = TARGET.lastIndex;
        const { mark, children } = this.unwind(index);
        this.open.pop();
        this.add(link(target[1], mark === "[" ? children : ["Image: ", ...children]));
    }
}

/** @param {string} text */
export function parseInline(text) {
    return new Inline(text).parse();
}
