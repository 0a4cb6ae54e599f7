// The session's folder, mode, model and spending, and the controls that change them.
import { byId, fill, h } from "./dom.js";

export class Status {
    mode = "normal";
    #link;
    /** @type {Model} */
    #model = {};
    #context = 0;
    #tokens = 0;
    #cost = 0;

    /** @param {import("./link.js").Link} link */
    constructor(link) {
        this.#link = link;
        const select = byId("mode", "select");
        select.onchange = () => {
            const mode = select.value;
            select.value = this.mode; // Until the session says so.
            return link.query("set_mode", { mode });
        };
        byId("model").onclick = () => this.#chooseModel();
        this.#showUsage();
    }

    /** @param {SessionEvent} event */
    apply(event) {
        if (event.type === "session") {
            fill(byId("folder"), event.cwd.split("/").at(-1));
            byId("folder").title = event.cwd;
            fill(byId("where"), event.setup ?? event.cwd);
            fill(byId("sandbox"), `sandbox: ${event.sandbox}`);
            byId("sandbox").className = event.sandbox === "none" ? "caution" : "roomy";
        }
        if (event.type === "session" || event.type === "mode")
            byId("mode").dataset.mode = byId("mode", "select").value = this.mode = event.mode;
        if (event.type === "session" || event.type === "model") {
            this.#model = event;
            fill(byId("model"), [event.model ?? "No model", event.effort].filter(Boolean).join(" · "));
            this.#showUsage();
        } else if (event.type === "compaction") {
            this.#context = event.after;
            this.#showUsage();
        } else if ((event.type === "assistant" || event.type === "usage") && event.usage) {
            const { input, output, cost = 0 } = event.usage;
            if (event.type === "assistant") this.#context = input + output;
            this.#tokens += input + output;
            this.#cost += cost;
            this.#showUsage();
        }
    }

    #showUsage() {
        const window = this.#model.context_window;
        const parts = [
            window ? `context ${Math.round((100 * this.#context) / window)}%` : `${this.#tokens} tokens`,
            this.#cost > 0 && `$${this.#cost.toFixed(2)}`,
        ];
        fill(byId("usage"), this.#tokens > 0 && parts.filter(Boolean).join(" · "));
        byId("usage").title = `${this.#tokens} tokens in all`;
    }

    async #chooseModel() {
        const [dialog, name, effort] = [byId("chooser", "dialog"), byId("model-name", "input"), byId("effort", "select")];
        const { model, vendor } = this.#model;
        name.value = "";
        name.placeholder = model ?? "";
        effort.value = "";
        byId("chooser-form").onsubmit = (event) => {
            event.preventDefault();
            dialog.close();
            const wanted = { model: name.value.trim() || undefined, effort: effort.value || undefined };
            return this.#link.query("set_model", wanted);
        };
        byId("chooser-cancel").onclick = () => dialog.close();
        dialog.showModal();

        const offer = (/** @type {string} */ value) => byId("models").append(h("option", { value }));
        fill(byId("models"));
        const { vendors, presets } = await this.#link.query("list_vendors");
        for (const preset of presets) offer(preset.name);
        for (const { id, has_key, default_model } of vendors) if (has_key && default_model) offer(`${default_model}@${id}`);
        const { models = [] } = await this.#link.query("list_models", { vendor });
        for (const listed of models) offer(vendor ? `${listed.name}@${vendor}` : listed.name);
    }
}
