// Drives one kerf after another through the official ACP and MCP SDKs, on the orders of sdk.py.
// Its argument is the folder that the SDKs are installed in.
"use strict";

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { createRequire } = require("node:module");
const { createInterface } = require("node:readline");
const { Readable, Writable } = require("node:stream");

const installed = createRequire(`${process.argv[2]}/`);
const tell = (news) => process.stdout.write(`${JSON.stringify(news)}\n`);
const answers = new Map();
const running = new Map();
let serial = 0;
let ajv, client, faults;

function ask(method, params, signal) {
    const asked = ++serial;
    tell({ asked, method, params });
    signal?.addEventListener("abort", () => answers.has(asked) && tell({ withdrawn: asked }));
    return new Promise((resolve) => answers.set(asked, resolve));
}

// The schema's own union takes anything for an extension, so each message is held to its method's type.
function checkAcp(message, methodOf) {
    const schema = installed("@agentclientprotocol/sdk/schema/v1/schema.json");
    if (!ajv) {
        const Ajv = createRequire(installed.resolve("@modelcontextprotocol/sdk/types.js"))("ajv/dist/2020");
        ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, inlineRefs: false, code: { optimize: false } });
        ajv.addSchema({ $defs: schema.$defs }, "acp");
    }
    const method = message.method ?? methodOf.get(message.id);
    const fits = (name) => schema.$defs[name]["x-method"] === method && name.endsWith("Response") === !message.method;
    const type = message.error ? "Error" : Object.keys(schema.$defs).find(fits);
    if (message.jsonrpc !== "2.0" || !ajv.validate(`acp#/$defs/${type}`, message.error ?? message.result ?? message.params))
        faults.push(`${JSON.stringify(message)}: ${ajv.errorsText()}`);
}

async function startAcp({ command, args, env, cwd }) {
    const acp = await import(installed.resolve("@agentclientprotocol/sdk"));
    const kerf = spawn(command, args, { env, cwd, stdio: ["pipe", "pipe", "inherit"] });
    const ended = once(kerf, "close");
    const methodOf = new Map();
    const stream = acp.ndJsonStream(Writable.toWeb(kerf.stdin), Readable.toWeb(kerf.stdout));
    const tap = (look) => new TransformStream({ transform: (message, next) => (look(message), next.enqueue(message)) });
    const sent = tap((message) => message.method && methodOf.set(message.id, message.method));
    sent.readable.pipeTo(stream.writable).catch(() => {});
    const readable = stream.readable.pipeThrough(tap((message) => checkAcp(message, methodOf)));
    const { agent } = acp
        .client({ name: "test" })
        .onNotification("session/update", ({ params }) => tell(params))
        .onRequest("session/request_permission", ({ method, params, signal }) => ask(method, params, signal))
        .onRequest("elicitation/create", ({ method, params, signal }) => ask(method, params, signal))
        .connect({ readable, writable: sent.writable });
    return {
        about: { pid: kerf.pid },
        request: (method, params) => agent.request(method, params),
        notify: (method, params) => agent.notify(method, params),
        async stop() {
            kerf.stdin.end();
            const [status] = await ended;
            if (status !== 0) faults.push(`kerf exited with ${status}`);
        },
    };
}

// The SDK's first line stops at the handshake, and its second has a package of its own for clients.
async function startMcp({ command, args, env, cwd, capabilities }, modern) {
    const home = modern ? "@modelcontextprotocol/client" : "@modelcontextprotocol/sdk/client";
    const { Client } = installed(modern ? home : `${home}/index.js`);
    const { StdioClientTransport } = installed(modern ? `${home}/stdio` : `${home}/stdio.js`);
    const mcp = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: { mode: "auto" } });
    mcp.onerror = (error) => faults.push(String(error));
    if (capabilities.elicitation)
        mcp.setRequestHandler(
            modern ? "elicitation/create" : installed("@modelcontextprotocol/sdk/types.js").ElicitRequestSchema,
            ({ method, params }, context) => ask(method, params, context.signal),
        );
    const transport = new StdioClientTransport({ command, args, env, cwd });
    await mcp.connect(transport);
    return {
        about: { pid: transport.pid, server: mcp.getServerVersion(), version: mcp.getNegotiatedProtocolVersion?.() },
        request(method, params, options) {
            if (method === "tools/list") return mcp.listTools();
            return modern ? mcp.callTool(params, options) : mcp.callTool(params, undefined, options);
        },
        stop: () => mcp.close(),
    };
}

const orders = {
    async start(order) {
        faults = [];
        client = await (order.sdk === "acp" ? startAcp(order) : startMcp(order, order.sdk === "modern"));
        return client.about;
    },
    request({ id, method, params, progress }) {
        running.set(id, new AbortController());
        const onprogress = progress ? (step) => tell({ step }) : undefined;
        return client.request(method, params, { signal: running.get(id).signal, onprogress });
    },
    notify: ({ method, params }) => client.notify(method, params),
    cancel: ({ request }) => running.get(request).abort(),
    answer({ asked, result }) {
        answers.get(asked)(result);
        answers.delete(asked);
    },
    async stop() {
        answers.clear();
        await client.stop();
        return faults;
    },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
    const order = JSON.parse(line);
    try {
        tell({ id: order.id, result: (await orders[order.order](order)) ?? null });
    } catch (error) {
        tell({ id: order.id, error: { code: error.code, message: error.message } });
    }
});
