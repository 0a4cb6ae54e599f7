"""A small language server. Each line with BAD is an error. Its arguments name its quirks.

It logs what it is told, and gives that log as its hover."""

import json
import os
import sys
import time
from pathlib import Path
from urllib.parse import unquote, urlparse

QUIRKS = sys.argv[1:]
texts, log, held = {}, [], []


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def receive():
    header = sys.stdin.buffer.readline() or sys.exit()
    sys.stdin.buffer.readline()
    return json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))


def span(line, start, end):
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


def insert(uri, text):
    return {"textDocument": {"uri": uri}, "edits": [{"range": span(0, 0, 0), "newText": text}]}


def check(document, text):
    """A text with SLOW is reported on only once the next has come."""
    texts[document["uri"]] = text
    if "CRASH" in text:
        sys.exit("out of cheese")
    found = [
        {"range": span(number, 0, 1), "message": "bad line", "severity": 1}
        for number, line in enumerate(text.split("\n"))
        if "BAD" in line
    ]
    version = {} if "unversioned" in QUIRKS else {"version": document["version"]}
    held.append({"uri": document["uri"], "diagnostics": found, **version})
    del held[: -1 if "skipping" in QUIRKS else 0]
    while held and "SLOW" not in text:
        send(method="textDocument/publishDiagnostics", params=held.pop(0))
        time.sleep(0.1 * len(held))


def answer(method, params):
    uri = params.get("textDocument", {}).get("uri", "")
    if method == "initialize":
        time.sleep(3600 * ("mute" in QUIRKS))
        log.append(json.dumps([params.get("initializationOptions"), os.environ.get("FLAVOUR")]))
        commands = {"executeCommandProvider": {"commands": ["finish"]}}
        return {"capabilities": {"codeActionProvider": {"resolveProvider": True}, **commands}}
    if method == "textDocument/hover":
        time.sleep(3600 * ("HANG" in texts[uri]))
        if "WRITE" in texts[uri]:
            return {"contents": f"writable: {os.access(unquote(urlparse(uri).path), os.W_OK)}"}
        told, log[:] = "\n".join(log), []
        return {"contents": told}
    if method == "textDocument/documentSymbol":
        while "AWAIT" in Path(unquote(urlparse(uri).path)).read_text():
            time.sleep(0.02)
    if method == "textDocument/references":
        return [{"uri": uri, "range": span(0, 0, 1)}] * 300
    if method == "textDocument/rename":
        other = uri.replace(Path(uri).name, params["newName"])
        if "remembering" in QUIRKS:
            start = texts.get(other, "fine").index("fine")
            return {"changes": {other: [{"range": span(0, start, start + 4), "newText": "good"}]}}
        return {"documentChanges": [insert(uri, "renamed "), insert(other, "renamed ")]}
    if method == "textDocument/codeAction":
        return [{"title": "Reorganise", "kind": "refactor", "data": uri}]
    if method == "codeAction/resolve":
        uri = params["data"]
        folder = uri.rpartition("/")[0]
        changes = [
            insert(uri, "one\n"),
            {"kind": "create", "uri": f"{folder}/new.toy"},
            insert(f"{folder}/new.toy", "made"),
            {"kind": "rename", "oldUri": f"{folder}/old.toy", "newUri": f"{folder}/sub/moved.toy"},
            insert(f"{folder}/sub/moved.toy", "moved "),
            {"kind": "delete", "uri": f"{folder}/gone.toy"},
        ]
        command = {"command": "finish", "arguments": [uri]}
        return {**params, "edit": {"documentChanges": changes}, "command": command}
    if method == "workspace/executeCommand":
        (uri,) = params["arguments"]
        edit = {"range": span(1, 0, 0), "newText": f"after {texts[uri].split()[0]}\n"}
        while "flooding" in QUIRKS:
            send(id="e", method="workspace/applyEdit", params={"edit": {"more": "x" * 2**20}})
        send(id="e", method="workspace/applyEdit", params={"edit": {"changes": {uri: [edit]}}})
        assert receive()["result"]["applied"]
    return None


def main():
    print("A banner, which is not the protocol.", flush=True)
    while True:
        message = receive()
        method, params = message["method"], message.get("params", {})
        document = params.get("textDocument", {})
        if "id" in message:
            send(id=message["id"], result=answer(method, params))
        elif method == "workspace/didChangeWatchedFiles":
            kinds = [None, "created", "changed", "deleted"]
            log.extend(f"{kinds[c['type']]} {Path(c['uri']).name}" for c in params["changes"])
        elif document:
            log.append(f"{method.split('/')[1]} {Path(document['uri']).name}")
            content = params.get("contentChanges", [document])[0]
            if "text" in content:
                check(document, content["text"])


if __name__ == "__main__":
    main()
