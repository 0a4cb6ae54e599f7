// The pane that browses the workspace: folders, a search, and a file's text or its diff against HEAD.
import { diffs, numbered } from "./diff.js";
import { button, byId, count, fill, h, visible } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

const MOST_LISTED = 2000;
/** @type {Record<string, string>} */
const LETTERS = { modified: "M", added: "A", deleted: "D", conflicted: "!", untracked: "?" };

/** @param {string} text */
const remark = (text) => h("p", "empty", text);

export class Files {
    #link;
    #mention;
    #search = byId("find", "input");
    #visits = 0;
    #again = () => this.#folder("");
    /** @type {Map<string, string>} */
    #changed = new Map();

    /**
     * @param {import("./link.js").Link} link
     * @param {(path: string) => void} mention
     * @param {AbortSignal} signal ends it
     */
    constructor(link, mention, signal) {
        this.#link = link;
        this.#mention = mention;
        this.#search.value = "";
        this.#search.oninput = () => (this.#search.value ? this.#find(this.#search.value) : this.#folder(""));
        byId("files").addEventListener("shown", () => this.refresh(), { signal });
    }

    async refresh() {
        if (byId("files").hidden) return;
        const { files } = await this.#link.query("git_status");
        this.#changed = new Map(files.filter(({ status }) => status in LETTERS).map(({ path, status }) => [path, status]));
        await this.#again();
    }

    /**
     * Of answers that cross, only the latest is shown.
     * @param {string} path
     * @param {() => Promise<Child[]>} load
     */
    async #visit(path, load) {
        const visit = ++this.#visits;
        this.#again = () => this.#visit(path, load);
        const content = await load().catch((error) => [remark(error.message)]);
        if (visit !== this.#visits) return;
        const hadFocus = document.activeElement?.closest("#crumbs, #listing");
        const names = path.split("/").filter(Boolean);
        const crumbs = names.map((name, at) => {
            const to = names.slice(0, at + 1).join("/");
            return h("button", { className: "quiet", disabled: at === names.length - 1, onclick: () => this.#folder(to) }, visible(name));
        });
        fill(byId("crumbs"), button("Workspace", () => this.#folder(""), "quiet"), crumbs);
        fill(byId("listing"), content);
        if (hadFocus) byId("listing").focus();
    }

    /** @param {string} path A folder's ends in a slash. */
    #row(path, label = path) {
        const status = this.#changed.get(path);
        const isFolder = path.endsWith("/");
        const onclick = () => (isFolder ? this.#folder(path.slice(0, -1)) : this.#file(path, status === "deleted"));
        return h(
            "button",
            { className: isFolder ? "row folder" : "row", onclick },
            h("span", "subject", visible(label)),
            status && h("span", { className: "caution", title: status }, LETTERS[status]),
        );
    }

    /** @param {string} path */
    #folder(path) {
        return this.#visit(path, async () => {
            const { entries, more } = await this.#link.query("list_folder", { path, limit: MOST_LISTED });
            const rows = entries.map(({ name, kind }) => {
                const label = kind === "folder" ? `${name}/` : name;
                return this.#row(path ? `${path}/${label}` : label, label);
            });
            const changed = path ? [] : [...this.#changed.keys()].slice(0, MOST_LISTED).map((file) => this.#row(file));
            return [
                ...(changed.length ? [h("h2", {}, "Changed"), ...changed, h("h2", {}, "All files")] : []),
                ...rows,
                rows.length === 0 && remark("This folder is empty."),
                more > 0 && remark(`${count(more, "more name")}: search for them.`),
            ];
        });
    }

    /** @param {string} pattern */
    #find(pattern) {
        return this.#visit("", async () => {
            const found = await this.#link.query("find_files", { pattern });
            return found.length ? found.map(({ path }) => this.#row(path)) : [remark("No file matches.")];
        });
    }

    /**
     * @param {string} path
     * @param {boolean} asDiff
     * @returns {Promise<void>}
     */
    #file(path, asDiff, reveal = false) {
        /** @type {(label: string, diff: boolean) => HTMLElement} */
        const tab = (label, diff) =>
            Object.assign(button(label, () => this.#file(path, diff, reveal), "quiet"), { ariaPressed: String(diff === asDiff) });
        return this.#visit(path, async () => {
            const content = await (asDiff ? this.#diff(path, reveal) : this.#text(path, reveal));
            return [
                h("div", "tabs", tab("Text", false), tab("Diff", true), button("Mention", () => this.#mention(path), "quiet")),
                ...(content ?? [h("p", "empty", "This file may hold secrets. ", button("Show it", () => this.#file(path, asDiff, true)))]),
            ];
        });
    }

    /**
     * @param {string} path
     * @param {boolean} reveal
     * @returns {Promise<Child[] | null>} null for a secret
     */
    async #text(path, reveal) {
        const part = await this.#link.query("read_part", { path, reveal });
        if (part.secret) return null;
        if (part.binary) return [remark(`A binary file of ${count(part.size, "byte")}.`)];
        if (part.text === undefined) return [remark(part.target ? `A link to ${part.target}` : "There is no text to show.")];
        return [numbered(part.text, part.first ?? 1), part.more && remark("The rest is too long to show.")];
    }

    /**
     * @param {string} path
     * @param {boolean} reveal
     * @returns {Promise<Child[] | null>} null for a secret
     */
    async #diff(path, reveal) {
        const { files = [], secret } = await this.#link.query("diff_file", { path, reveal });
        return secret ? null : files.length ? diffs(files) : [remark("It does not differ from HEAD.")];
    }
}
