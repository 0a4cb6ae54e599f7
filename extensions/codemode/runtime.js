// runtime.js: runs one compiled script in node. It guards nothing: the kernel and kerf do that.
//
// Each message is a line of JSON. kerf sends the JavaScript as a string, and then answers each
// "call" with {text, error, data?}. This side sends {type: "log", text}, {type: "call", name,
// arguments}, and at last {type: "return", result?} or {type: "throw", text, line?}.
"use strict";

// A block, since the script shares the global scope.
{
    const { Console } = require("node:console");
    const { readSync, writeSync } = require("node:fs");
    const { SourceMap } = require("node:module");
    const { Writable } = require("node:stream");
    const { inspect } = require("node:util");
    const { runInThisContext } = require("node:vm");

    const NEWLINE = 10;
    const inbox = Buffer.alloc(1 << 16);

    /** @type {(key: string, value: unknown) => unknown} */
    const plain = (_key, value) => {
        if (value instanceof Map) return Object.fromEntries(value);
        if (value instanceof Set) return [...value];
        return typeof value === "bigint" || value instanceof Error ? String(value) : value;
    };

    /** @param {object} message */
    const send = (message) => {
        const bytes = Buffer.from(JSON.stringify(message, plain) + "\n");
        for (let at = 0; at < bytes.length; ) at += writeSync(1, bytes, at);
    };

    // It blocks, so the script stands still while kerf's clock does.
    const receive = () => {
        const parts = [];
        for (let length = 0; length === 0 || inbox[length - 1] !== NEWLINE; ) {
            length = readSync(0, inbox, 0, inbox.length, null);
            if (length === 0) process.exit(1);
            parts.push(Buffer.from(inbox.subarray(0, length)));
        }
        return JSON.parse(Buffer.concat(parts).toString());
    };

    /** @type {string} */
    const javascript = receive();

    /** The line of the TypeScript. @param {Error} error */
    const lineOf = (error) => {
        const place = /^ +at (?:.*\(|async )?script\.js:(\d+):(\d+)/m.exec(String(error.stack));
        if (!place) return undefined;
        const encoded = javascript.slice(javascript.lastIndexOf(",") + 1);
        const map = new SourceMap(JSON.parse(Buffer.from(encoded, "base64").toString()));
        const entry = map.findEntry(Number(place[1]) - 1, Number(place[2]) - 1);
        return "originalLine" in entry ? entry.originalLine + 1 : undefined;
    };

    /** @param {unknown} thrown */
    const fail = (thrown) => {
        if (thrown instanceof Error) send({ type: "throw", text: thrown, line: lineOf(thrown) });
        else send({ type: "throw", text: `Thrown: ${inspect(thrown)}` });
        process.exit();
    };

    /** @type {(name: string, parameters?: object) => Promise<object>} */
    const external = async (name, parameters = {}) => {
        send({ type: "call", name, arguments: parameters });
        /** @type {{text: string, error: boolean, data?: object}} */
        const { text, error, data = {} } = receive();
        if (error) throw Object.assign(new Error(`${name}: ${text}`), { text, data });
        if (name !== "read_file") return { text, data };
        const lines = Array.from(text.matchAll(/(?:^|\n)\d+: ([^\n]*)/g), (match) => match[1]);
        return { text, data: { ...data, lines } };
    };

    const log = new Writable({
        write(chunk, _encoding, done) {
            send({ type: "log", text: chunk.toString() });
            done();
        },
    });
    for (const stream of ["stdout", "stderr"]) Object.defineProperty(process, stream, { value: log });
    Object.assign(globalThis, { external, console: new Console(log) });
    for (const [whole, name] of javascript.matchAll(/\bexternal_(\w+)/g))
        Object.assign(globalThis, { [whole]: external.bind(null, name) });

    Error.stackTraceLimit = 50;
    process.on("uncaughtException", fail).on("unhandledRejection", fail);
    process.on("beforeExit", () => fail(new Error("The script awaits what can never happen.")));
    runInThisContext(javascript, "script.js");
    runInThisContext("main()")
        .then(async (/** @type {unknown} */ result) => {
            // Lets calls that were not awaited finish, or fail.
            await new Promise(setImmediate);
            send({ type: "return", result });
            process.exit();
        })
        .catch(fail);
}
