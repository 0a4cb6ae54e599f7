// The session that is on show: it hands each event to the parts of the page.
import { hideApproval, showApproval } from "./approval.js";
import { byId, fill } from "./dom.js";
import { Feed } from "./feed.js";
import { Files } from "./files.js";
import { bringIntoView, followEnd, uncover } from "./layout.js";
import { Link } from "./link.js";
import { Outbox } from "./outbox.js";
import { Status } from "./status.js";
import { Tasks } from "./tasks.js";
import { Saver } from "./uploads.js";

export class Chat {
    working = false;
    blank; // Nothing has happened in it.
    /** @type {Approval | null} */
    #approval = null;
    #title;
    #onChange;
    #ended = new AbortController();
    #feed = new Feed();

    /**
     * @param {import("./api.js").Api} api
     * @param {Listed} session
     * @param {import("./composer.js").Composer} composer
     * @param {(state: import("./link.js").LinkState) => void} onLink
     * @param {() => void} onChange of what the list of sessions shows
     */
    constructor(api, session, composer, onLink, onChange) {
        const { signal } = this.#ended;
        const link = (this.link = new Link(
            api,
            session.id,
            (event) => signal.aborted || this.#receive(event),
            (state) => signal.aborted || onLink(state),
        ));
        const mention = (/** @type {string} */ path) => {
            composer.mention(path);
            uncover();
        };
        this.#title = session.title ?? "";
        this.blank = !session.title;
        this.#onChange = onChange;
        this.status = new Status(link);
        this.tasks = new Tasks(link);
        this.saver = new Saver(link);
        this.outbox = new Outbox(link, (draft) => composer.restore(draft));
        this.files = new Files(link, mention, signal);

        byId("stop").onclick = () => link.send({ type: "abort" });
        byId("undo").onclick = () => link.send({ type: "undo" });
        byId("title").onchange = () => this.#rename();
        fill(byId("conversation"), this.#feed.transcript.element);
        hideApproval();
        followEnd();
        this.#draw();
        link.watch();
        this.files.refresh();
    }

    close() {
        this.#ended.abort();
        const left = this.outbox.leave();
        if (this.blank) this.link.close(true); // At once, since the page may be closing.
        else left.then(() => this.link.close());
    }

    /** @param {import("./composer.js").Draft} draft */
    send(draft) {
        followEnd();
        this.outbox.send(draft, this.working);
    }

    /** @param {File} file */
    async save(file) {
        if (this.working) throw new Error("Wait for the turn to end, and then save the file.");
        followEnd();
        return this.saver.save(file, this.status.mode === "normal");
    }

    /** @param {SessionEvent} event */
    #receive(event) {
        for (const part of [this.#feed, this.status, this.tasks, this.saver, this.outbox]) part.apply(event);
        switch (event.type) {
            case "history":
                // A session file may be a stranger's, so its records only affect what is shown.
                for (const record of event.records) {
                    this.#feed.apply(record);
                    if (["assistant", "usage", "compaction"].includes(record.type)) this.status.apply(record);
                    if (record.type === "user") this.#title ||= headline(record.text);
                    if (record.type === "title") this.#title = record.title;
                }
                this.#feed.finish();
                this.blank = false;
                break;
            case "turn_start":
            case "turn_end":
                this.working = event.type === "turn_start";
                this.blank = false;
                break;
            case "user":
                this.#title ||= headline(event.text);
                break;
            case "title":
                this.#title = event.title;
                break;
            case "approval":
                this.#approval = event;
                setTimeout(() => this.#ask(event)); // In a replay, its end comes first.
                break;
            case "approval_end":
                this.#approval = null;
                hideApproval();
                break;
            default:
                return;
        }
        this.#draw();
        this.#onChange();
    }

    /** @param {Approval} approval */
    async #ask(approval) {
        const isCurrent = () => this.#approval === approval && !this.#ended.signal.aborted;
        if (!isCurrent()) return;
        const amend = this.saver.amendment(approval);
        const amended = amend && (await this.link.query("amended_diff", { call_id: approval.call_id, amend }));
        if (!isCurrent()) return;
        this.#feed.transcript.flush();
        showApproval({ ...approval, ...(amended && { ...amended, always: undefined }) }, (answer) => {
            followEnd();
            this.link.send({ ...answer, type: "answer", id: approval.id, amend: answer.allow ? amend : undefined });
        });
        bringIntoView(byId("evidence"));
    }

    async #rename() {
        const input = byId("title", "input");
        const title = input.value.trim();
        byId("scroller").focus();
        try {
            if (title) await this.link.query("rename", { title });
        } finally {
            this.#draw();
        }
    }

    #draw() {
        const title = byId("title", "input");
        if (document.activeElement !== title) title.value = this.#title;
        document.title = `${this.#approval ? "? " : this.working ? "● " : ""}${this.#title || "New session"} · kerf`;
        document.body.classList.toggle("working", this.working);
        byId("welcome").hidden = !this.blank;
        byId("stop").hidden = !this.working;
        byId("undo", "button").disabled = this.working || this.blank;
        byId("draft", "textarea").placeholder = this.working ? "Steer the agent…" : "Ask kerf…";
    }
}

/** @param {string} text */
const headline = (text) => text.trim().split("\n", 1)[0].slice(0, 200);
