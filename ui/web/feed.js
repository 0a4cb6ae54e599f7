// Turns the events of a conversation into the entries of its transcript.
import { folded } from "./dom.js";
import { Call, Reply, addOutput, fixed, notice, prompt } from "./entries.js";
import { markdown } from "./markdown-view.js";
import { Transcript } from "./transcript.js";

const REPLY_KINDS = /** @type {const} */ (["thinking", "text"]);

export class Feed {
    transcript = new Transcript();
    /** @type {{thinking?: Reply, text?: Reply}} */
    #replies = {};
    /** @type {Map<string, Call>} The calls of this turn. */
    #calls = new Map();
    /** @type {Call | undefined} */
    #asking;
    #commandPrompts = false; // The next `user` event is what a command has made of its line.

    /** @param {SessionEvent} event */
    apply(event) {
        const { transcript } = this;
        switch (event.type) {
            case "user":
            case "consumed":
            case "command_start":
                if (!this.#commandPrompts) transcript.add(prompt(event));
                this.#commandPrompts = false;
                break;
            case "command_end":
                this.#commandPrompts = event.prompts;
                this.#addMarkdown(event.markdown);
                break;
            case "delta":
                for (const kind of REPLY_KINDS) if (event[kind]) this.#reply(kind).append(event[kind]);
                break;
            case "assistant":
                this.#settle(event);
                break;
            case "retry":
                this.#settle({});
                transcript.add(notice(`${event.reason}\nTrying again (${event.attempt} of ${event.attempts}).`));
                break;
            case "tool_start":
                this.#calls.set(event.call_id, transcript.add(new Call(event.name, event.subject, event.by_user)));
                break;
            case "tool_output": {
                const call = this.#call(event.call_id, "");
                call.output = addOutput(call.output, event.text);
                break;
            }
            case "changes": {
                const call = this.#call(event.call_id, "changed");
                call.files = call.files.concat(event.files);
                break;
            }
            case "tool_result":
                this.#call(event.call_id, event.name).finish(event);
                this.#addMarkdown(event.data?.markdown);
                break;
            case "approval":
                this.#asking = this.#calls.get(event.call_id);
                this.#move(this.#asking, "running", "asking");
                break;
            case "approval_end":
                this.#move(this.#asking, "asking", "running");
                break;
            case "notice":
                transcript.add(notice(event.text, event.level));
                break;
            case "checkpoint":
                transcript.add(notice(`Checkpoint: ${event.name}`, "info", event.turn));
                break;
            case "rewind":
                transcript.cut(event.turn, event.checkpoint !== undefined);
                transcript.add(notice("The conversation was taken back to here."));
                break;
            case "compaction_start":
                this.#settle({});
                transcript.add(notice("Compacting the conversation…"));
                break;
            case "compaction": {
                const title = `Compacted from ${event.before} to ${event.after} tokens`;
                transcript.add(fixed(() => folded("thinking", [title], () => markdown(event.summary))));
                break;
            }
            case "compaction_failed":
                if (event.message) transcript.add(notice(event.message, "warning"));
                break;
            case "turn_end":
                this.finish();
                if (event.reason === "aborted") transcript.add(notice("Stopped."));
                else if (event.reason !== "done") transcript.add(notice(event.message ?? "The turn ended early.", "error"));
                break;
        }
    }

    /** Nothing that is under way will get an end of its own. */
    finish() {
        this.#settle({});
        for (const call of this.#calls.values()) this.#move(call, "running", "abandoned");
        this.#calls.clear();
        this.#commandPrompts = false;
    }

    /** @param {"thinking" | "text"} kind */
    #reply(kind) {
        const reply = (this.#replies[kind] ??= this.transcript.add(new Reply(kind)));
        this.transcript.touch(reply);
        return reply;
    }

    /** @param {{thinking?: string, text?: string}} whole It replaces the deltas. */
    #settle(whole) {
        for (const kind of REPLY_KINDS) if (whole[kind] || this.#replies[kind]) this.#reply(kind).settle(whole[kind] ?? "");
        this.#replies = {};
    }

    /** @param {string | undefined} text */
    #addMarkdown(text) {
        if (text) this.transcript.add(new Reply("text")).append(text);
    }

    /**
     * The row that is about to change.
     * @param {string} id
     * @param {string} name for one that no tool_start has announced, as a hook's
     */
    #call(id, name) {
        const call = this.#calls.get(id) ?? this.transcript.add(Object.assign(new Call(name, ""), { state: "done" }));
        this.#calls.set(id, call);
        this.transcript.touch(call);
        return call;
    }

    /**
     * @param {Call | undefined} call
     * @param {Call["state"]} from
     * @param {Call["state"]} to
     */
    #move(call, from, to) {
        if (call?.state !== from) return;
        call.state = to;
        this.transcript.touch(call);
    }
}
