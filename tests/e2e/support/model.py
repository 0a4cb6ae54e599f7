"""A scripted Chat Completions server that is as strict about histories as the real ones."""

import itertools
import json
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 1000, "completion_tokens": 10}
DONE = b"data: [DONE]\n\n"
HANG_UP = object()
_call_numbers = itertools.count(1)


@dataclass
class Reply:
    """One response. A part is bytes to send, seconds to sleep, an Event to await, or HANG_UP."""

    parts: list
    status: int = 200
    headers: dict = field(default_factory=dict)


def event(data):
    return f"data: {json.dumps(data)}\n\n".encode()


def chunk(delta, finish=None):
    return event({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})


def ending(finish="stop", usage=USAGE):
    return [chunk({}, finish), event({"choices": [], "usage": usage}), DONE]


def say(text, size=20, usage=USAGE):
    deltas = [chunk({"content": text[at : at + size]}) for at in range(0, len(text), size)]
    return Reply([*deltas, *ending(usage=usage)])


def calls(*wanted, text=None):
    """A reply with one call for each (name, arguments) pair."""
    parts = [chunk({"content": text})] if text else []
    for index, (name, arguments) in enumerate(wanted):
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        half = len(written) // 2
        first = {"name": name, "arguments": written[:half]}
        head = {"index": index, "id": f"call_{next(_call_numbers)}", "function": first}
        tail = {"index": index, "function": {"arguments": written[half:]}}
        parts += [chunk({"tool_calls": [head]}), chunk({"tool_calls": [tail]})]
    return Reply([*parts, *ending("tool_calls")])


def call(name, /, **arguments):
    return calls((name, arguments))


def failure(status, message, headers=None, **fields):
    body = json.dumps({"error": {"message": message, **fields}}).encode()
    return Reply([body], status, {"Content-Type": "application/json", **(headers or {})})


def history_fault(messages):
    """Why a real server would refuse these messages, or None."""
    waiting, seen = [], set()
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return "a tool result answers no call"
            waiting.remove(message["tool_call_id"])
        elif waiting:
            return "a call has no result"
        if not message.get("content") and not message.get("tool_calls"):
            return "a message is empty"
        for made in message.get("tool_calls", []):
            if made["id"] in seen:
                return "a call id is used twice"
            seen.add(made["id"])
            waiting.append(made["id"])
            try:
                json.loads(made["function"]["arguments"])
            except ValueError:
                return "a call's arguments are not JSON"
    return "a call has no result" if waiting else None


class Model(ThreadingHTTPServer):
    """Plays its script: each step is a Reply, or a function from the request to one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.steps = deque()
        self.requests = []
        self.bodies = []
        self.headers = []
        self.paths = []
        self.client_ports = []
        self.faults = []
        self.find_fault = lambda request: history_fault(request["messages"])
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *steps):
        self.steps.extend(steps)

    def results(self):
        """The tool results in the latest request."""
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def answer(self, body):
        self.bodies.append(body)
        try:
            request = json.loads(body.decode())
        except ValueError as error:
            request, fault = {}, f"the body is not UTF-8 JSON: {error}"
        else:
            fault = self.find_fault(request)
        self.requests.append(request)
        if fault or not self.steps:
            self.faults.append(fault or "the script has ended")
            return failure(400, self.faults[-1])
        step = self.steps.popleft()
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.server.headers.append(self.headers)
        self.server.paths.append(self.path)
        self.server.client_ports.append(self.client_address[1])
        reply = self.server.answer(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(reply.status)
        for name, value in {"Content-Type": "text/event-stream", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for part in reply.parts:
            if isinstance(part, bytes):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part))
            elif part is HANG_UP:
                self.close_connection = True
                return
            elif isinstance(part, threading.Event):
                while not part.wait(0.02):
                    if self.server.closing.is_set():
                        return
            else:
                time.sleep(part)
        self.wfile.write(b"0\r\n\r\n")

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True  # kerf hangs up when it aborts.

    def log_message(self, *_):
        pass
