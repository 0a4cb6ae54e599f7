// The draft, with what is attached to it. It outlasts a change of session.
import { button, byId, complain, fill, h, visible } from "./dom.js";
import { inPanel, readPage } from "./page.js";
import { readUpload } from "./uploads.js";

/** @typedef {import("./uploads.js").Upload} Upload */
/** @typedef {{text: string, uploads: Upload[]}} Draft */

const touch = matchMedia("(pointer: coarse)");

export class Composer {
    #input = byId("draft", "textarea");
    /** @type {Upload[]} */
    #uploads = [];

    /**
     * @param {(draft: Draft) => void} send
     * @param {(file: File) => Promise<boolean>} save
     */
    constructor(send, save) {
        this.send = send;
        this.save = save;
        const [form, picker] = [byId("composer", "form"), byId("picker", "input")];
        form.onsubmit = (event) => {
            event.preventDefault();
            this.#submit();
        };
        this.#input.oninput = () => this.#fit();
        this.#input.onkeydown = (event) => {
            // A phone's keyboard has no Shift+Enter, so there Enter starts a line.
            if (event.key !== "Enter" || event.shiftKey || event.isComposing || touch.matches) return;
            event.preventDefault();
            form.requestSubmit();
        };
        byId("attach").onclick = () => picker.click();
        byId("attach-page").hidden = !inPanel;
        byId("attach-page").onclick = async () => this.#attach(await readPage());
        picker.onchange = () => {
            this.#take(picker.files);
            picker.value = "";
        };
        document.onpaste = (event) => void this.#take(event.clipboardData?.files);
        document.ondragover = (event) => void (event.dataTransfer?.types.includes("Files") && event.preventDefault());
        document.ondrop = (event) => void (this.#take(event.dataTransfer?.files) && event.preventDefault());
    }

    /**
     * Puts what was not sent before whatever has been typed since.
     * @param {Draft} draft
     */
    restore({ text, uploads }) {
        this.#input.value = [text, this.#input.value].filter(Boolean).join("\n");
        this.#uploads.unshift(...uploads);
        this.#draw();
    }

    /** Once it is on show, and so can be measured. On a phone the focus would raise the keyboard. */
    present() {
        this.#fit();
        if (!touch.matches) this.#input.focus();
    }

    /** @param {string} path */
    mention(path) {
        const before = this.#input.value.replace(/(?<=\S)$/, " ");
        this.#input.value = `${before}@${/[\s"]/.test(path) ? JSON.stringify(path) : path} `;
        this.#fit();
    }

    #submit() {
        const unfit = this.#uploads.find(({ picture, attachment }) => !picture && !attachment);
        if (unfit) return complain(`${unfit.name} is too large for a prompt, or is not text. Save it in the workspace, or remove it.`);
        if (!this.#input.value.trim() && this.#uploads.length === 0) return;
        this.send({ text: this.#input.value, uploads: this.#uploads });
        this.#input.value = "";
        this.#uploads = [];
        fill(byId("complaint"));
        this.#draw();
    }

    /** @param {FileList | null | undefined} files */
    #take(files) {
        for (const file of files ?? []) readUpload(file).then((upload) => this.#attach(upload), complain);
        return Boolean(files?.length);
    }

    /** @param {Upload} upload */
    #attach(upload) {
        this.#uploads.push(upload);
        this.#draw();
    }

    /** @param {Upload} upload */
    #remove(upload) {
        this.#uploads = this.#uploads.filter((other) => other !== upload);
        this.#draw();
    }

    /** @param {Upload} upload */
    #chip(upload) {
        const { name, file, picture, attachment } = upload;
        const save = async (/** @type {File} */ given) => {
            if (!(await this.save(given))) return;
            this.#remove(upload);
            this.mention(name);
        };
        return h(
            "div",
            "chip",
            picture ? h("img", { src: `data:${file?.type};base64,${picture.base64}`, alt: "" }) : h("span", "detail", attachment?.kind ?? "not attached"),
            h("span", "subject", visible(name)),
            file && button("Save in workspace", () => save(file), "quiet"),
            Object.assign(button("×", () => this.#remove(upload), "quiet"), { ariaLabel: `Remove ${name}` }),
        );
    }

    #draw() {
        fill(byId("uploads"), this.#uploads.map((upload) => this.#chip(upload)));
        this.#fit();
    }

    #fit() {
        this.#input.style.height = "";
        if (this.#input.value) this.#input.style.height = `${this.#input.scrollHeight}px`;
    }
}
