// Sends drafts, as prompts, steering or commands, and hands back any that the session did not take.
import { enclose } from "./attachments.js";
import { button, byId, complain, fill, h } from "./dom.js";

/** @typedef {import("./composer.js").Draft} Draft */

/** @type {Map<string, (words: string | undefined) => Command>} */
const COMMANDS = new Map(
    Object.entries({
        "/undo": () => ({ type: "undo" }),
        "/redo": () => ({ type: "redo" }),
        "/now": () => ({ type: "now" }),
        "/init": () => ({ type: "init" }),
        "/compact": (/** @type {string | undefined} */ focus) => ({ type: "compact", focus }),
        "/commit": (/** @type {string | undefined} */ hint) => ({ type: "commit", hint }),
    }),
);

/**
 * @param {Draft} draft
 * @returns {Command}
 */
function commandOf({ text, uploads }) {
    const [name] = text.split(/\s/, 1);
    const own = COMMANDS.get(name.toLowerCase());
    if (own && uploads.length === 0) return own(text.slice(name.length).trim() || undefined);
    if (/^![^[]/.test(text) && uploads.length === 0) return { type: "run_command", command: text.slice(1) };
    const images = uploads.flatMap(({ picture }) => picture ?? []);
    const attachments = uploads.flatMap(({ attachment }) => attachment ?? []);
    const words = text.trim() ? text.trimEnd() : uploads.map((upload) => upload.attachment?.kind ?? "image").join(", ");
    return { type: "prompt", text: enclose(words, attachments), images: images.length ? images : undefined };
}

export class Outbox {
    #link;
    #giveBack;
    #left = false;
    /** @type {Map<string, Draft>} Steering that the model has yet to get. */
    #steers = new Map();
    /** @type {Set<Draft>} On their way to the server. */
    #travelling = new Set();
    /** @type {Draft[]} Prompts that the server has, but has not begun. */
    #unbegun = [];

    /**
     * @param {import("./link.js").Link} link
     * @param {(draft: Draft) => void} giveBack
     */
    constructor(link, giveBack) {
        this.#link = link;
        this.#giveBack = giveBack;
        this.#draw();
    }

    /**
     * @param {Draft} draft
     * @param {boolean} working
     */
    async send(draft, working) {
        const command = commandOf(draft);
        const prompts = command.type === "prompt";
        const message = prompts && working && !draft.text.startsWith("/") ? crypto.randomUUID() : "";
        if (message) this.#steers.set(message, draft);
        else this.#travelling.add(draft);
        if (prompts && !working) this.#unbegun.push(draft);
        this.#draw();
        try {
            await this.#link.send(message ? { ...command, type: "steer", message } : command);
        } catch (error) {
            this.#unbegun = this.#unbegun.filter((other) => other !== draft);
            if (!message || this.#steers.delete(message)) this.#giveBack(draft);
            complain(error);
        }
        this.#travelling.delete(draft);
        this.#draw();
    }

    /** @param {SessionEvent} event */
    apply(event) {
        if (event.type === "user" && event.message) {
            this.#steers.delete(event.message);
            this.#draw();
        } else if (event.type === "user" || event.type === "consumed" || event.type === "command_start") {
            this.#unbegun.shift();
        } else if (event.type === "turn_end" && event.reason === "done") {
            for (const draft of this.#takeSteers()) this.send(draft, false);
        } else if (event.type === "turn_end") {
            // A prompt is refused by a turn that ends before it, and an abort drops all that wait.
            const refused = this.#unbegun.splice(0, event.reason === "aborted" ? Infinity : 1);
            for (const draft of [...refused, ...this.#takeSteers()].reverse()) this.#giveBack(draft);
        }
    }

    /** Steering is dropped if the turn ends first. With nobody left to send it again, it becomes a prompt. */
    async leave() {
        this.#left = true;
        for (const [message, draft] of this.#steers) {
            try {
                const { withdrawn } = await this.#link.query("unsteer", { message });
                if (withdrawn) await this.#link.send(commandOf(draft));
            } catch {
                if (this.#steers.delete(message)) this.#giveBack(draft);
            }
        }
    }

    #takeSteers() {
        const drafts = [...this.#steers.values()];
        this.#steers.clear();
        this.#draw();
        return drafts;
    }

    /** @param {string} message */
    async #withdraw(message) {
        const { withdrawn } = await this.#link.query("unsteer", { message });
        const draft = this.#steers.get(message);
        if (!withdrawn || !draft) return;
        this.#steers.delete(message);
        this.#giveBack(draft);
        this.#draw();
    }

    #draw() {
        if (this.#left) return;
        /** @type {(label: string, draft: Draft, action?: HTMLElement) => HTMLElement} */
        const row = (label, { text }, action) => h("div", "chip", h("span", "detail", label), h("span", "subject", text), action);
        fill(
            byId("outbox"),
            [...this.#travelling].map((draft) => row("sending", draft)),
            [...this.#steers].map(([message, draft]) => row("waiting", draft, button("Edit", () => this.#withdraw(message), "quiet"))),
        );
    }
}
