// Properties of the web client's Markdown parser. Usage: node THIS CLIENT_FOLDER PROPERTY [SEEDS]
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Session } from "node:inspector/promises";
import { pathToFileURL } from "node:url";

const [folder, property, seeds] = process.argv.slice(2);
const inspector = new Session();
if (property === "cost") {
    inspector.connect();
    await inspector.post("Profiler.enable");
    await inspector.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
}
const { MarkdownStream } = await import(pathToFileURL(`${folder}/markdown-blocks.js`).href);

function parse(pieces, peek = false) {
    const stream = new MarkdownStream();
    const closed = pieces.flatMap((piece) => {
        const blocks = stream.push(piece);
        if (peek) stream.open();
        return blocks;
    });
    return [...closed, ...stream.open()];
}

function spell(tree) {
    if (typeof tree === "string") return tree;
    const { tag, children, ...more } = tree;
    return `(${[tag, ...Object.values(more)].join(":")} ${children.map(spell).join("")})`;
}

const TAGS = /^(p|pre|h[1-6]|hr|blockquote|[uo]l|li|table|t[rhd]|a|span|code|em|strong|del)$/;
const PIECES = [
    ...["\n", "\n", "\n", "\n\n", "\r\n", " ", "  ", "    ", "\t", "word", "é😀", "# ", "### ", "> ", "- ", "1. ", "---"],
    ...["```", "```c\n", "~~~", "`", "*", "**", "_", "~~", "[", "![", "]", "](", ")", "\\", "|", "| a | b |\n", "|-|:-:|\n"],
    ...["](https://a.test)", "](javascript:x)", "<mailto:a@a.test>", "http://a.test/", "<script>", "[x] ", "\u00a0"],
];

function check(tree) {
    if (typeof tree === "string") return;
    assert.match(tree.tag, TAGS);
    if (tree.href !== undefined) assert.match(tree.href, /^(https?:\/\/|mailto:)/);
    tree.children.forEach(check);
}

function splits() {
    for (let seed = 1; seed <= Number(seeds); seed++) {
        let state = seed * 7919;
        const below = (limit) => (state = (state * 48271) % 0x7fffffff) % limit;
        const text = Array.from({ length: 1 + below(80) }, () => PIECES[below(PIECES.length)]).join("");
        const pieces = [];
        for (let at = 0; at < text.length; at += pieces.at(-1).length) pieces.push(text.slice(at, at + 1 + below(9)));
        const [whole, about] = [parse([text]), `seed ${seed}: ${JSON.stringify(text)}`];
        whole.forEach(check);
        assert.deepEqual(parse(pieces, true), whole, about);
        assert.deepEqual(parse([`\uFEFF${text.replace(/\r?\n/g, "\r\n")}`]), whole, about);
    }
}

const repeated = (unit) => (size) => unit.repeat(size / unit.length);
const HARD = [
    ...["[", "![a](", "[a](b ", "*a ", "**a _b ", "a* ", "*a **b ", "> ", "- ", "> - ", "<http:", "http://a.", "\\", " ", "-"].map(repeated),
    ...["- a\n", "> a\n", "a\n", "```\n", "|a|\n|-|\n", "a|b\n", "text\n\n", "- > - > a\n"].map(repeated),
    (size) => "[".repeat(size / 8) + "a" + "](http:)".repeat(size / 8),
    (size) => Array.from({ length: Math.sqrt(size) }, (_, at) => "`".repeat(2 * at + 1)).join(" "),
    (size) => Array.from({ length: Math.sqrt(size) }, (_, at) => "  ".repeat(at) + "- a\n").join(""),
    (size) => `${"|a".repeat(size / 8)}\n${"|-".repeat(size / 8)}\n${"|\n".repeat(size / 4)}`,
    (size) => "```\n" + "a\n".repeat(size / 2),
    (size) => "`".repeat(size) + "a`",
];

/** How many blocks of the parser's code ran, which unlike time is the same on any machine. */
async function steps(text) {
    parse(text.match(/[^]{1,16}/g));
    const { result } = await inspector.post("Profiler.takePreciseCoverage");
    const ranges = result.filter(({ url }) => url.includes("/markdown-")).flatMap((script) => script.functions.flatMap((f) => f.ranges));
    return ranges.reduce((sum, { count }) => sum + count, 0);
}

async function cost() {
    for (const make of HARD) {
        const [small, large] = [await steps(make(2000)), await steps(make(8000))];
        assert(small > 0 && large < 5 * small, `${small}, then ${large}: ${JSON.stringify(make(40))}`);
    }
}

/** Steps do not count what a regular expression does. At this size, a quadratic one hangs. */
function size() {
    for (const make of HARD) parse([make(1 << 20)]).forEach(check);
}

function examples() {
    console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map((text) => parse([text]).map(spell).join(""))));
}

await { splits, cost, size, examples }[property]();
