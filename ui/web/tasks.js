// The pane of the plan, the todos, subagents and background commands.
import { button, byId, count, fill, folded, h, visible } from "./dom.js";
import { addOutput } from "./entries.js";
import { Feed } from "./feed.js";
import { offerTasks } from "./layout.js";
import { markdown } from "./markdown-view.js";

/** @type {Record<string, string>} */
const STATES = { pending: "waiting", queued: "waiting", in_progress: "current", completed: "done", summary: "running", stopped: "abandoned" };

/** @param {string} name */
const state = (name) => h("span", { className: `state ${STATES[name] ?? name}`, role: "img", ariaLabel: name });

/** @param {Task} task */
const hasEnded = (task) => ["done", "failed", "stopped"].includes(task.state);

class TaskRow {
    feed = new Feed();
    #output = "";
    #summary = h("summary");
    #printed = h("pre", "output");
    element = h("details", { className: "task", ontoggle: () => this.print("") }, this.#summary);

    /** @param {() => void} stop */
    constructor(stop) {
        this.stop = button("Stop", stop, "quiet");
        this.element.append(this.feed.transcript.element, this.#printed);
    }

    /** @param {Task} task */
    update(task) {
        const steps = task.steps ? count(task.steps, "step") : "";
        const doing = hasEnded(task) ? (task.exit_code ? `status ${task.exit_code}` : steps) : (task.retry ?? task.doing ?? steps);
        fill(this.#summary, state(task.state), h("span", "subject", visible(task.title)), h("span", "detail", visible(doing)), !hasEnded(task) && this.stop);
        if (hasEnded(task)) this.feed.finish();
    }

    /** @param {string} text */
    print(text) {
        this.#output = addOutput(this.#output, text);
        if (this.element.open) fill(this.#printed, visible(this.#output));
    }
}

export class Tasks {
    #link;
    /** @type {Map<string, TaskRow>} */
    #rows = new Map();

    /** @param {import("./link.js").Link} link */
    constructor(link) {
        this.#link = link;
        for (const id of ["plan", "todos", "jobs", "progress", "review"]) fill(byId(id));
    }

    /** @param {SessionEvent} event */
    apply(event) {
        if (event.type === "plan") this.#showPlan(event);
        else if (event.type === "todos") this.#showTodos(event.title, event.todos);
        else if (event.type === "task") this.#row(event.task).update(event);
        else if (event.type === "task_event") this.#rows.get(event.task)?.feed.apply(event.event);
        else if (event.type === "task_output") this.#rows.get(event.task)?.print(event.text);
    }

    /** @param {string} task */
    #row(task) {
        const known = this.#rows.get(task);
        if (known) return known;
        const row = new TaskRow(() => this.#link.query("stop_task", { task }));
        if (this.#rows.size === 0) byId("jobs").append(h("h2", {}, "Subagents and commands"));
        this.#rows.set(task, row);
        byId("jobs").append(row.element);
        offerTasks();
        return row;
    }

    /**
     * @param {string} title
     * @param {Todo[]} todos
     */
    #showTodos(title, todos) {
        const progress = todos.length > 0 && `${todos.filter((todo) => todo.status === "completed").length}/${todos.length}`;
        const rows = todos.map((todo) => h("li", todo.status, state(todo.status), todo.content));
        fill(byId("progress"), progress);
        fill(byId("todos"), progress && [h("h2", {}, title, h("span", "detail", progress)), h("ul", {}, rows)]);
        if (progress) offerTasks();
    }

    /** @param {Plan} plan */
    #showPlan({ phase, goal, text }) {
        /** @type {(label: string, mode: string, className?: string) => HTMLElement} */
        const build = (label, mode, className) => button(label, () => this.#link.send({ type: "build_plan", mode }), className);
        const leave = button("Leave the plan", () => this.#link.query("plan", { action: "exit" }), "quiet");
        fill(
            byId("plan"),
            phase !== "off" && [
                h("h2", {}, "Plan", h("span", "detail", phase)),
                text && folded("task", [h("span", "subject", goal)], () => markdown(text)),
            ],
        );
        fill(
            byId("review"),
            phase === "review" && [
                h("div", "ask", h("b", {}, "Build this plan?"), h("span", "detail", "Or write what to change.")),
                h("div", "choices", build("Build", "normal", "primary"), build("Build in Auto", "auto"), leave),
            ],
        );
    }
}
