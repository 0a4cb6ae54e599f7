// The link to one open session. Across a break, no event or command is lost or doubled.
import { Refusal } from "./api.js";

/** @typedef {"live" | "lost" | "closed" | "stale" | "refused"} LinkState A stale session must be opened anew. */

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {unknown} error */
const isPassing = (error) => !(error instanceof Refusal) || error.status === 503;

export class Link {
    #api;
    #onEvent;
    #onState;
    #client = `?client=web-${crypto.randomUUID()}`;
    #lastEvent = "";
    #sequence = 0;
    #queryCount = 0;
    #live = false;
    #closed = false;
    /** @type {AbortController | null} */
    #watching = null;
    /** @type {Promise<unknown>} */
    #sending = Promise.resolve();
    /** @type {Map<number, {resolve: (result: any) => void, reject: (error: unknown) => void}>} */
    #queries = new Map();

    /**
     * @param {import("./api.js").Api} api
     * @param {string} id
     * @param {(event: SessionEvent) => void} onEvent
     * @param {(state: LinkState) => void} onState
     */
    constructor(api, id, onEvent, onState) {
        this.id = id;
        this.#api = api;
        this.#onEvent = onEvent;
        this.#onState = onState;
    }

    async watch() {
        if (this.#watching || this.#closed) return;
        const { signal } = (this.#watching = new AbortController());
        let delay = FIRST_RETRY_MS;
        const opened = () => {
            delay = FIRST_RETRY_MS;
            this.#report("live");
        };
        while (!signal.aborted) {
            try {
                const path = `/${this.id}/events${this.#client}`;
                await this.#api.stream(path, this.#lastEvent, signal, opened, (id, event) => this.#receive(id, event));
                return this.#report("closed");
            } catch (error) {
                if (signal.aborted) return;
                if (error instanceof Refusal && !isPassing(error))
                    return this.#report([404, 409].includes(error.status) ? "stale" : "refused");
                this.#report("lost");
                await sleep(delay);
                delay = Math.min(delay * 2, LAST_RETRY_MS);
            }
        }
    }

    /** Gives up the connection until `watch`: a browser has only six for all its tabs. */
    rest() {
        this.#watching?.abort();
        this.#watching = null;
        this.#live = false;
    }

    /** @param {boolean} [discard] Ends the session too, unless it is in use. */
    close(discard = false) {
        if (this.#closed) return;
        this.#closed = true;
        this.rest();
        for (const query of this.#queries.values()) query.reject(new DOMException("Closed", "AbortError"));
        // If this fails, the server closes it later by itself.
        if (discard) this.#api.call("DELETE", `/${this.id}${this.#client}&if_idle=true`).catch(() => {});
    }

    /**
     * Resolves once the server has it. Commands arrive in order.
     * @param {Command} command
     */
    send(command) {
        const path = `/${this.id}/commands${this.#client}&sequence=${++this.#sequence}`;
        const sent = this.#sending.then(() => this.#deliver(path, command));
        this.#sending = sent.catch(() => {});
        return sent;
    }

    /**
     * @template {keyof Results} Type
     * @param {Type} type
     * @param {object} [members]
     * @returns {Promise<Results[Type]>}
     */
    query(type, members) {
        const id = ++this.#queryCount;
        return new Promise((resolve, reject) => {
            this.#queries.set(id, { resolve, reject });
            this.send({ ...members, type, id }).catch(reject);
        }).finally(() => this.#queries.delete(id));
    }

    /**
     * @param {string} path
     * @param {Command} command
     */
    async #deliver(path, command) {
        // Only while the stream runs, or an answer might reach a later opening of the session.
        for (; !this.#closed; await sleep(FIRST_RETRY_MS)) {
            try {
                if (this.#live) return void (await this.#api.call("POST", path, command));
            } catch (error) {
                if (!isPassing(error)) throw error;
            }
        }
        throw new Error("The link to the session ended before this was delivered.");
    }

    /**
     * @param {string} id
     * @param {SessionEvent} event
     */
    #receive(id, event) {
        this.#lastEvent = id;
        if (this.#closed) return;
        try {
            if (event.type !== "reply") this.#onEvent(event);
            else if (event.error) this.#queries.get(event.id)?.reject(new Error(event.error.message));
            else this.#queries.get(event.id)?.resolve(event.result);
        } catch (error) {
            reportError(error); // It is no fault of the link's.
        }
    }

    /** @param {LinkState} state */
    #report(state) {
        this.#live = state === "live";
        if (state !== "live" && state !== "lost") this.close();
        this.#onState(state);
    }
}
