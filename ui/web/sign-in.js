// Asks for the token, and in the side panel for the server's address, and remembers what worked.
import { Refusal } from "./api.js";
import { button, byId, fill, h } from "./dom.js";
import { inPanel } from "./page.js";

/** @typedef {{origin: string, token: string}} Access */

const KEY = "kerf-access";

/** @returns {Access | null} */
export function remembered() {
    return JSON.parse(localStorage.getItem(KEY) ?? "null");
}

/** @param {Access | null} access */
export function remember(access) {
    if (access) localStorage.setItem(KEY, JSON.stringify(access));
    else localStorage.removeItem(KEY);
}

/** @param {unknown} problem */
function explain(problem) {
    if (!(problem instanceof Error)) return [];
    if (problem instanceof TypeError || problem instanceof SyntaxError) return ["No kerf serve answers at that address."];
    if (!(problem instanceof Refusal && problem.status === 403 && problem.message.includes("--allow-origin"))) return [problem.message];
    const command = `kerf serve --allow-origin ${location.origin}`;
    return [
        "The server does not admit this panel yet. Start it like this, and connect with the token that it then prints:",
        h("pre", "exhibit", command),
        button("Copy the command", () => navigator.clipboard.writeText(command)),
    ];
}

/** @returns {Promise<Access>} */
async function read() {
    const typed = byId("token", "input").value.trim();
    const address = new URL(inPanel ? byId("address", "input").value.trim() : location.origin);
    // Either field may have been given the whole address that the server printed.
    const token = new URLSearchParams(address.hash.slice(1)).get("token") ?? typed.split("#token=").at(-1) ?? "";
    if (!/^[!-~]+$/.test(token)) throw new Error("Give the token that kerf serve printed.");
    if (inPanel && address.protocol !== "https:" && !["127.0.0.1", "localhost"].includes(address.hostname))
        throw new Error("Any address but 127.0.0.1 and localhost must begin with https://.");
    if (inPanel && address.protocol === "https:" && !(await chrome.permissions.request({ origins: [`${address.origin}/*`] })))
        throw new Error("The panel needs your permission to reach that address.");
    return { origin: address.origin, token };
}

/**
 * @param {(access: Access) => Promise<void>} connect
 * @param {unknown} [problem] with the last try
 */
export function signIn(connect, problem) {
    const [form, address] = [byId("sign-in", "form"), byId("address", "input")];
    byId("app").hidden = true;
    form.hidden = false;
    byId("address-label").hidden = address.disabled = !inPanel;
    address.value ||= remembered()?.origin ?? "http://127.0.0.1:3100";
    fill(byId("refusal"), explain(problem));
    byId("token").focus();
    form.scrollIntoView(false);
    form.onsubmit = (event) => {
        event.preventDefault();
        read().then(connect, (error) => fill(byId("refusal"), explain(error)));
    };
}
