// Starts the client: reads the page's address, signs in, and moves between sessions.
import { Api, Refusal } from "./api.js";
import { Chat } from "./chat.js";
import { Composer } from "./composer.js";
import { button, byId, complain, count, fill, h } from "./dom.js";
import { watchKeys } from "./keys.js";
import { setUpLayout, showSessions } from "./layout.js";
import { showList } from "./session-list.js";
import { remember, remembered, signIn } from "./sign-in.js";

const LIST_EVERY_MS = 5000;
const GATHER_MS = 150;

/** @type {Api} */
let api;
/** @type {Chat | undefined} */
let chat;
let openings = 0;
let gathering = 0;

const composer = new Composer(
    (draft) => {
        fill(byId("provenance"));
        chat?.send(draft);
    },
    async (file) => (await chat?.save(file)) ?? false,
);

/** @param {string} name */
const fromFragment = (name) => new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get(name) ?? undefined;

/** @param {string} [session] */
const setAddress = (session) => history.replaceState(null, "", location.pathname + (session ? `#session=${session}` : ""));

async function refreshList() {
    // The link reports a server that is away.
    const sessions = chat && (await api.list().catch(() => null));
    if (sessions) showList(sessions, chat?.link.id, open);
}

function onChange() {
    gathering ||= setTimeout(() => {
        gathering = 0;
        setAddress(chat?.blank ? undefined : chat?.link.id);
        refreshList();
        if (!chat?.working) chat?.files.refresh();
    }, GATHER_MS);
}

/** @param {import("./link.js").LinkState} state */
function onLink(state) {
    const again = () => open(chat?.blank ? undefined : chat?.link.id);
    const banner = byId("link");
    if (state === "live") fill(banner);
    else if (state === "lost") fill(banner, h("span", {}, "The link to the server is lost. Trying again…"));
    else if (state === "refused") leave(new Error("The server no longer takes this token."));
    else fill(banner, h("span", {}, "This session has been closed."), button("Open it again", again, "quiet"));
    if (state === "stale") again();
}

/** @param {string} [id] Without one, a new session. */
async function open(id) {
    const opening = ++openings;
    const session = await api.open(id);
    if (opening !== openings) return;
    if (session.id === chat?.link.id) chat.blank = false; // So that it is not discarded.
    chat?.close();
    byId("app").hidden = false;
    byId("sign-in").hidden = true;
    chat = new Chat(api, session, composer, onLink, onChange);
    showSessions(false);
    composer.present();
    onChange();
}

/** @param {unknown} [problem] */
function leave(problem) {
    chat?.close();
    chat = undefined;
    signIn(connect, problem);
}

/** @param {import("./sign-in.js").Access} access */
async function connect(access) {
    api = new Api(access.origin, access.token);
    const session = fromFragment("session");
    try {
        await open(session).catch((error) => {
            if (!session || !(error instanceof Refusal) || error.status !== 400) throw error;
            complain(error);
            return open();
        });
        remember(access);
    } catch (error) {
        leave(error);
    }
}

/**
 * Any site can link here, so this only fills the draft: as a plain prompt, with nothing out of sight.
 * @param {string} query
 */
function takeQuery(query) {
    const text = query.replace(/\s+/g, " ").replace(/[\p{Cc}\p{Cf}]/gu, "").trim();
    if (!text) return;
    composer.restore({ text: /^[!/]/.test(text) ? ` ${text}` : text, uploads: [] });
    fill(byId("provenance"), `This draft of ${count(text.length, "character")} came from a link. Read it before you send it.`);
}

function start() {
    const [token, query] = [fromFragment("token"), new URLSearchParams(location.search).get("q")];
    setAddress(query === null ? fromFragment("session") : undefined);
    const access = token ? { origin: location.origin, token } : remembered();
    takeQuery(query ?? "");
    if (access) connect(access);
    else leave();
}

addEventListener("error", (event) => event.error && complain(event.error));
addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    complain(event.reason);
});
addEventListener("hashchange", start);
addEventListener("pagehide", () => chat?.close());
addEventListener("pageshow", (event) => event.persisted && start());
document.addEventListener("visibilitychange", () => document.hidden || chat?.link.watch());
setInterval(() => (!document.hidden ? refreshList() : !chat?.working && chat?.link.rest()), LIST_EVERY_MS);
byId("new").onclick = () => open();
byId("sign-out").onclick = () => {
    remember(null);
    setAddress();
    location.reload();
};
setUpLayout();
watchKeys();
start();
