// Reads a file that the user gave, and saves one in the workspace as an ordinary change.

/** @typedef {import("./attachments.js").Attachment} Attachment */
/** @typedef {{name: string, file?: File, picture?: Picture, attachment?: Attachment}} Upload With neither, it can only be saved. */

const MOST_SAVED = 32 << 20;
const MOST_PICTURE = 3_750_000;
export const MOST_ATTACHED = 400_000;
const PICTURES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function base64(blob) {
    return new Promise((resolve, reject) => {
        const reader = new FileReader();
        reader.onload = () => resolve(String(reader.result).split(",")[1]);
        reader.onerror = () => reject(reader.error);
        reader.readAsDataURL(blob.slice());
    });
}

/**
 * Only if writing the text gives the same bytes back.
 * @param {File} file
 */
async function textOf(file) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    try {
        return bytes.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    } catch {
        return undefined;
    }
}

/**
 * @param {File} file
 * @returns {Promise<Upload>}
 */
export async function readUpload(file) {
    const { name, size } = file;
    if (size > MOST_SAVED) throw new Error(`${name} is over the limit of 32 MiB for an upload.`);
    if (PICTURES.includes(file.type) && size <= MOST_PICTURE) return { name, file, picture: { name, base64: await base64(file) } };
    const text = size <= MOST_ATTACHED ? await textOf(file) : undefined;
    return { name, file, attachment: text === undefined ? undefined : { kind: "file", title: name, text } };
}

/** write_file takes only text. Other bytes amend the change of an empty file, as it is approved. */
export class Saver {
    #link;
    /** @type {{path: string, amend?: Record<string, string>, call?: string, done: (saved: boolean) => void} | null} */
    #saving = null;

    /** @param {import("./link.js").Link} link */
    constructor(link) {
        this.#link = link;
    }

    /**
     * Resolves to whether it was written.
     * @param {File} file
     * @param {boolean} asks whether the session asks before it writes
     * @returns {Promise<boolean>}
     */
    async save(file, asks) {
        const [path, text] = [file.name, await textOf(file)];
        if (text === undefined && !asks) throw new Error("A file that is not text can be saved only in Normal mode.");
        const amend = text === undefined ? { [path]: await base64(file) } : undefined;
        if (this.#saving) throw new Error("Another file is being saved.");
        return new Promise((done, fail) => {
            this.#saving = { path, amend, done };
            const written = JSON.stringify({ path: `./${path}`, content: text ?? "" });
            this.#link.send({ type: "run_tool", name: "write_file", arguments: written }).catch(fail);
        }).finally(() => (this.#saving = null));
    }

    /**
     * The bytes that belong in this approval's answer, if any.
     * @param {Approval} approval
     */
    amendment({ call_id }) {
        return this.#saving?.call === call_id ? this.#saving.amend : undefined;
    }

    /** @param {SessionEvent} event */
    apply(event) {
        const saving = this.#saving;
        if (!saving) return;
        if (event.type === "tool_start" && event.name === "write_file") saving.call ??= event.call_id;
        else if (event.type === "turn_end") saving.done(false);
        else if (event.type === "tool_result" && event.call_id === saving.call) {
            const empty = !event.error && saving.amend !== undefined && event.summary !== "revised";
            if (empty) reportError(new Error(`${saving.path} was saved empty, since it was not approved on this page. Undo that, and save it again.`));
            saving.done(!event.error && !empty);
        }
    }
}
