"""A small MCP server of either era on stdio, with the faults that real ones have.

`mcp_server.py --tools 40` serves that many generated tools. --help lists the rest.
"""

import argparse
import json
import os
import signal
import sys
import threading
import time

MODERN = "2026-07-28"
VERSION = "io.modelcontextprotocol/protocolVersion"
FORM = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "age": {"type": "integer", "minimum": 0},
        "size": {"type": "string", "oneOf": [{"const": "s", "title": "Small"}], "default": "m"},
        "tags": {"type": "array", "items": {"type": "string", "enum": ["a", "b", "c"]}},
        "sure": {"type": "boolean"},
        "note": {"type": "string"},
    },
    "required": ["name", "age"],
}
ELICIT = {"method": "elicitation/create", "params": {"message": "Who?", "requestedSchema": FORM}}


def tool(name, schema=None, description="A tool."):
    return {"name": name, "description": description, "inputSchema": schema or {"type": "object"}}


def generated(count):
    fields = {name: {"type": "string", "description": f"The {name}."} for name in ("id", "note")}
    schema = {"type": "object", "properties": fields, "required": ["id"]}
    return [
        tool(f"update_record_{n}", schema, f"Update a record in table {n}, and return its fields.")
        for n in range(count)
    ]


ODD_TOOLS = [
    tool("x" * 70 + "1"),
    tool("x" * 70 + "2"),
    tool("files.read"),
    tool("files_read"),
    tool("größe 表"),
    tool("referring", {"properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": {}}}),
    tool("itemless", {"type": "object", "properties": {"a": {"type": "array"}}}),
    {"name": "bare", "inputSchema": 7},
    {"description": "It has no name."},
    "nonsense",
]
TOOLS = [tool(name) for name in ("reply", "pid", "crash", "hang", "grow", "ask", "seen", "env")]


def text(words):
    return {"content": [{"type": "text", "text": words}]}


class Server:
    def __init__(self, options, send):
        self.options, self.send = options, send
        self.tools = generated(options.tools) or (ODD_TOOLS if options.odd else TOOLS)
        if options.listing:
            self.tools = json.loads(options.listing)
        self.seen, self.answers, self.answered = [], {}, threading.Condition()

    def ask(self, request):
        key = f"ask-{len(self.seen)}"
        self.send({"id": key, **request})
        with self.answered:
            self.answered.wait_for(lambda: key in self.answers)
        return self.answers[key]

    def call(self, params):
        name, arguments = params["name"], params["arguments"]
        if name == "crash":
            print("The disk is on fire.", file=sys.stderr, flush=True)
            os._exit(3)
        if name == "hang":
            progress = {"progressToken": params["_meta"]["progressToken"], "progress": 1}
            self.send({"method": "notifications/progress", "params": {**progress, "total": 2}})
            threading.Event().wait()
        if name == "grow":
            self.tools = [*self.tools[1:], tool("grown")]
            if self.options.older or any(
                m.get("method") == "subscriptions/listen" for m in self.seen
            ):
                self.send({"method": "notifications/tools/list_changed"})
        if name == "ask":
            request = arguments or ELICIT
            if self.options.older:
                return text(json.dumps(self.ask(request)))
            if params.get("requestState") != "state":
                wanted = {"inputRequests": {"q": request}, "requestState": "state"}
                return {"resultType": "input_required", **wanted}
            return text(json.dumps(params["inputResponses"]["q"]))
        facts = {
            "pid": os.getpid(),
            "seen": self.seen,
            "env": [os.getcwd(), sys.argv, {**os.environ}],
        }
        return arguments if name == "reply" else text(json.dumps(facts.get(name, name)))

    def page(self, params):
        """Pages of three. The last points back to the second."""
        if self.options.fault == "bulky":
            return {"tools": [tool("a", None, "x" * 2**22)], "nextCursor": str(len(self.seen))}
        if not self.options.odd:
            return {"tools": self.tools}
        start = int(params.get("cursor", 0))
        following = start + 3 if start + 3 < len(self.tools) else 3
        return {"tools": self.tools[start : start + 3], "nextCursor": str(following)}

    def result(self, method, params):
        capabilities = {"tools": {"listChanged": True}}
        welcome = {"capabilities": capabilities, "instructions": self.options.instructions}
        if self.options.older and method == "initialize":
            return {"protocolVersion": "2025-06-18", **welcome}
        if self.options.older == (params.get("_meta", {}).get(VERSION) == MODERN):
            return None
        if method == "server/discover":
            return {"supportedVersions": [MODERN], **welcome}
        if method == "tools/list":
            if self.options.fault == "restless":
                self.send({"method": "notifications/tools/list_changed"})
            return self.page(params)
        return self.call(params) if method == "tools/call" else None

    def reply(self, message):
        """None if the message needs none."""
        method = message.get("method")
        if method is None:
            with self.answered:
                self.answers[message["id"]] = message.get("result", message.get("error"))
                self.answered.notify_all()
        if method == "server/discover" and self.options.fault == "strict":
            os._exit(1)
        ignored = method == "server/discover" and self.options.fault == "deaf"
        if "id" not in message or method in (None, "subscriptions/listen") or ignored:
            return None
        result = self.result(method, message.get("params", {}))
        error = {"code": -32601, "message": "Method not found"}
        return {"id": message["id"], **({"error": error} if result is None else {"result": result})}


def serve_stdio(options):
    lock = threading.Lock()

    def send(message):
        if message is not None:
            with lock:
                print(json.dumps({"jsonrpc": "2.0", **message}).replace("#again", ""), flush=True)

    if options.fault == "banner":
        print('Server v1 is starting\n[INFO] ready\n{"level": "info", "id": 2}\n', flush=True)
    while options.fault in ("noisy", "endless"):
        sys.stdout.write(("x" * 999 + "\n" * (options.fault == "noisy")) * 100)
    if options.fault == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    while options.gate and not os.path.exists(options.gate):
        time.sleep(0.02)
    server = Server(options, send)
    for line in sys.stdin:
        server.seen.append(message := json.loads(line))
        threading.Thread(
            target=lambda m: send(server.reply(m)), args=[message], daemon=True
        ).start()
    while options.fault == "stubborn":
        time.sleep(1)


def parse(words=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--older", action="store_true", help="speak the era with a handshake")
    parser.add_argument("--tools", type=int, default=0, help="how many tools to generate")
    parser.add_argument("--odd", action="store_true", help="awkward tools, on pages without end")
    parser.add_argument("--listing", help="the tools, in JSON; a key with #again is repeated")
    parser.add_argument("--gate", help="answer nothing until this file exists")
    parser.add_argument("--instructions", default="")
    faults = ["banner", "noisy", "endless", "stubborn", "strict", "deaf", "restless", "bulky"]
    parser.add_argument("--fault", choices=faults)
    return parser.parse_args(words)


if __name__ == "__main__":
    serve_stdio(parse())
