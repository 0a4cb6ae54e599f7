// Draws diffs and files as numbered lines.
import { button, count, folded, h, visible } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{kind: string, number?: number, text: string, other?: string}} Row `other` is the line that it replaces or that replaces it. */

const ROWS_AT_ONCE = 500;
const FILES_UNFOLDED = 20;
/** @type {Record<string, string>} */
const KINDS = { "+": "added", "-": "removed", " ": "same" };

/** @param {Hunk[]} hunks */
function rowsOf(hunks) {
    /** @type {Row[]} */
    const rows = [];
    for (const hunk of hunks) {
        if (rows.length) rows.push({ kind: "gap", text: "⋯" });
        let [before, after] = [hunk.old_start, hunk.new_start];
        for (const line of hunk.lines) {
            const kind = KINDS[line[0]];
            if (!kind) rows.push({ kind: "gap", text: "No newline at the end" });
            else rows.push({ kind, number: kind === "removed" ? before : after, text: line.slice(1) });
            if (kind === "same" || kind === "removed") before++;
            if (kind === "same" || kind === "added") after++;
        }
    }
    return rows;
}

/**
 * Pairs the lines where as many were added as removed.
 * @param {Row[]} rows
 */
function pair(rows) {
    for (let start = 0; start < rows.length; ) {
        let [middle, end] = [start, start];
        while (rows[middle]?.kind === "removed") end = ++middle;
        while (rows[end]?.kind === "added") end++;
        for (let at = 0; middle - start === end - middle && at < end - middle; at++) {
            rows[start + at].other = rows[middle + at].text;
            rows[middle + at].other = rows[start + at].text;
        }
        start = Math.max(end, start + 1);
    }
    return rows;
}

/**
 * @param {Row} row
 * @returns {Child[]}
 */
function marked({ text, other }) {
    if (other === undefined) return visible(text);
    const [own, theirs] = [text, other].map((line) => line.match(/\w+|[^]/gu) ?? [""]);
    const shared = Math.min(own.length, theirs.length);
    let [head, tail] = [0, 0];
    while (head < shared && own[head] === theirs[head]) head++;
    while (head + tail < shared && own.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
    /** @type {(from: number, to?: number) => Child[]} */
    const part = (from, to) => visible(own.slice(from, to).join(""));
    return [...part(0, head), h("mark", {}, part(head, own.length - tail)), ...part(own.length - tail)];
}

/**
 * @param {Row[]} rows
 * @param {number} from
 * @returns {HTMLElement[]}
 */
function drawRows(rows, from) {
    const next = from + ROWS_AT_ONCE;
    const drawn = rows
        .slice(from, next)
        .map((row) => h("div", `line ${row.kind}`, h("span", "number", row.number?.toString()), h("code", {}, marked(row))));
    if (next >= rows.length) return drawn;
    const more = button(`${count(rows.length - next, "more line")}…`, () => more.replaceWith(...drawRows(rows, next)), "more");
    return [...drawn, more];
}

/**
 * @param {string} text
 * @param {number} first
 */
export function numbered(text, first) {
    const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
    return h("div", "lines", drawRows(lines.map((line, at) => ({ kind: "same", number: first + at, text: line })), 0));
}

/** @param {Diff[]} files */
export function tally(files) {
    const [added, removed] = /** @type {const} */ (["added", "removed"]).map((side) =>
        files.reduce((sum, file) => sum + (file[side] ?? 0), 0),
    );
    return h("span", "tally", added > 0 && h("span", "good", `+${added}`), removed > 0 && h("span", "bad", `−${removed}`));
}

/** @param {Diff} file */
function remarks(file) {
    return [
        file.status !== "modified" && file.status,
        file.kind !== "file" && file.kind,
        file.old_mode && file.new_mode && `mode ${file.old_mode} → ${file.new_mode}`,
        !file.old_mode && file.new_mode && `mode ${file.new_mode}`,
        (file.binary || file.too_large) &&
            `${file.binary ? "binary" : "too large to show"}, ${file.old_size ?? 0} → ${count(file.new_size ?? 0, "byte")}`,
    ].filter(Boolean).join(", ");
}

/** @param {Diff[]} files */
export function diffs(files) {
    return files.map((file, at) => {
        const name = file.from ? `${file.from} → ${file.path}` : file.path;
        const summary = [h("code", "path", visible(name)), h("span", "detail", remarks(file)), tally([file])];
        const lines = () => h("div", "lines", drawRows(pair(rowsOf(file.hunks ?? [])), 0));
        return folded("diff", summary, lines, at < FILES_UNFOLDED);
    });
}
