// A list of entries, of which only the latest are drawn, and only those that have changed.
import { button, count, fill, h } from "./dom.js";

/** @typedef {{draw(): HTMLElement, turn?: string}} Entry `draw` always returns the same element. */

const PAGE = 80;
const REST_FACTOR = 4; // However large the open block, drawing takes at most a fifth of the time.

export class Transcript {
    element = h("div", "transcript");
    /** @type {Entry[]} */
    #entries = [];
    /** @type {Set<Entry>} */
    #changed = new Set();
    /** @type {WeakSet<Entry>} */
    #shown = new WeakSet();
    #first = 0;
    #drawn = 0;
    #due = false;
    #rest = 0;
    #earlier = button("", () => this.#showEarlier(), "more");

    /**
     * @template {Entry} Added
     * @param {Added} entry
     */
    add(entry) {
        this.#entries.push(entry);
        this.touch(entry);
        return entry;
    }

    /** @param {Entry} entry */
    touch(entry) {
        if (this.#shown.has(entry)) this.#changed.add(entry);
        if (this.#due) return;
        this.#due = true;
        setTimeout(() => requestAnimationFrame(() => this.flush()), this.#rest);
    }

    /**
     * Drops the entry of that turn, unless it is to be kept, and all after it.
     * @param {string} turn
     * @param {boolean} keep
     */
    cut(turn, keep) {
        const at = this.#entries.findLastIndex((entry) => entry.turn === turn);
        if (at < 0) return;
        this.#entries.length = at + Number(keep);
        this.#restart();
    }

    flush() {
        const start = performance.now();
        this.#due = false;
        if (this.#entries.length - this.#drawn > PAGE) this.#restart();
        for (const entry of this.#changed) entry.draw();
        this.#changed.clear();
        this.element.append(...this.#show(this.#drawn, this.#entries.length));
        this.#drawn = this.#entries.length;
        void this.element.offsetHeight; // So that the layout is counted.
        this.#rest = (performance.now() - start) * REST_FACTOR;
    }

    #restart() {
        this.#shown = new WeakSet();
        this.#changed.clear();
        this.#drawn = Math.max(0, this.#entries.length - PAGE);
        fill(this.element, this.#earlier);
        this.#beginAt(this.#drawn);
    }

    /** @param {number} first */
    #beginAt(first) {
        this.#first = first;
        this.#earlier.textContent = `Show earlier: ${count(first, "more item")}`;
        this.#earlier.hidden = first === 0;
    }

    /**
     * @param {number} from
     * @param {number} to
     */
    #show(from, to) {
        return this.#entries.slice(from, to).map((entry) => {
            this.#shown.add(entry);
            return entry.draw();
        });
    }

    #showEarlier() {
        const [from, was] = [Math.max(0, this.#first - PAGE), this.#earlier.nextElementSibling];
        this.#earlier.after(...this.#show(from, this.#first));
        this.#beginAt(from);
        was?.scrollIntoView({ block: "center" });
    }
}
