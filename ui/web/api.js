// Calls the routes below /api/agent/sessions.

const SILENCE_MS = 35_000; // The server sends a blank line every 10 seconds.

/** The server answered, and said no. Any other error is the link's. */
export class Refusal extends Error {
    /**
     * @param {number} status
     * @param {string} message
     */
    constructor(status, message) {
        super(message);
        this.status = status;
    }
}

/** @param {Response} response */
async function resultOf(response) {
    const last = (await response.text()).trimEnd().split("\n").at(-1) ?? "";
    const { result, error } = JSON.parse(last);
    if (error) throw new Refusal(response.status, error.message);
    return result;
}

export class Api {
    /**
     * @param {string} origin
     * @param {string} token
     */
    constructor(origin, token) {
        this.base = `${origin}/api/agent/sessions`;
        this.headers = { Authorization: `Bearer ${token}` };
    }

    /**
     * @param {string} method
     * @param {string} path
     * @param {object} [body]
     */
    async call(method, path, body) {
        const keepalive = method === "DELETE"; // It is sent as the page closes.
        const options = { method, headers: this.headers, body: JSON.stringify(body), keepalive };
        return resultOf(await fetch(this.base + path, options));
    }

    /** @returns {Promise<Listed[]>} */
    list() {
        return this.call("GET", "");
    }

    /**
     * @param {string} [resume]
     * @returns {Promise<Listed>}
     */
    open(resume) {
        return this.call("POST", "", { resume });
    }

    /**
     * Reads server-sent events. Returns if the session was closed, and throws if the link broke.
     * @param {string} path
     * @param {string} after the id of the last event seen, or ""
     * @param {AbortSignal} stop
     * @param {() => void} onOpen
     * @param {(id: string, event: SessionEvent) => void} onEvent
     */
    async stream(path, after, stop, onOpen, onEvent) {
        const silence = new AbortController();
        const watch = () => setTimeout(() => silence.abort(), SILENCE_MS);
        let watchdog = watch();
        try {
            const headers = after ? { ...this.headers, "Last-Event-ID": after } : this.headers;
            const response = await fetch(this.base + path, { headers, signal: AbortSignal.any([stop, silence.signal]) });
            if (!response.ok || !response.body) return void (await resultOf(response));
            onOpen();
            const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
            let [rest, id, ended] = ["", "", false];
            for (let read = await reader.read(); !read.done; read = await reader.read()) {
                clearTimeout(watchdog);
                watchdog = watch();
                const lines = read.value.split("\n");
                lines[0] = rest + lines[0];
                rest = lines.pop() ?? "";
                for (const line of lines) {
                    if (line.startsWith("id: ")) id = line.slice(4);
                    else if (line === "event: end") ended = true;
                    else if (line.startsWith("data: ") && !ended) onEvent(id, JSON.parse(line.slice(6)));
                    else if (line.startsWith("data: ") && JSON.parse(line.slice(6)).result) return;
                }
            }
            throw new Error("The stream broke off.");
        } finally {
            clearTimeout(watchdog);
            silence.abort();
        }
    }
}
