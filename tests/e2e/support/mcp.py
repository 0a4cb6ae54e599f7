"""Sets up MCP servers for kerf, and uses them."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from . import mcp_server
from .session import Session

SERVER = str(Path(__file__).with_name("mcp_server.py"))


def small(*flags, **members):
    """The entry for support/mcp_server.py."""
    return {"command": sys.executable, "args": ["-SE", SERVER, *flags], **members}


def configure(kerf, **servers):
    file = kerf.home / ".agents/mcp.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"mcpServers": servers}))
    return file


class Site(ThreadingHTTPServer):
    """The small server over HTTP, in the modern era."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/mcp"
        self.mcp = mcp_server.Server(mcp_server.parse([]), self._notify)
        self.streams, self.headers, self.hung_up = {}, [], []
        self.moved = {}  # By path.
        self.replies_aside = False  # Whether a call's reply goes on the stream of notifications.
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def _notify(self, message):
        is_progress = message["method"] == "notifications/progress"
        self.streams["tools/call" if is_progress else "subscriptions/listen"].emit(message)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def emit(self, message):
        if message is not None:
            self.wfile.write(f"data: {json.dumps({'jsonrpc': '2.0', **message})}\n\n".encode())

    def do_POST(self):
        site = self.server
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path in site.moved:
            self.send_response(307)
            self.send_header("Location", site.moved[self.path])
            self.end_headers()
            return
        site.mcp.seen.append(message)
        site.headers.append(self.headers)
        site.streams[message["method"]] = self
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        aside = site.replies_aside and message["method"] == "tools/call"
        stream = site.streams["subscriptions/listen"] if aside else self
        threading.Thread(target=lambda: stream.emit(site.mcp.reply(message)), daemon=True).start()
        self.rfile.read()  # The stream stays open until kerf ends it.
        site.hung_up.append(message)

    def log_message(self, *_):
        pass


class Client(Session):
    """A session in Auto mode, with these servers."""

    def __init__(self, kerf, **servers):
        configure(kerf, **servers)
        super().__init__(kerf, mode="auto")

    def begin(self, tool, /, **arguments):
        self.send("run_tool", name=f"mcp__{tool}", arguments=json.dumps(arguments))

    def result(self):
        self.until("turn_end")
        return self.latest("tool_result")

    def call(self, tool, /, **arguments):
        self.begin(tool, **arguments)
        return self.result()

    def value(self, tool, /, **arguments):
        return json.loads(self.call(tool, **arguments)["text"])

    def tools(self):
        """Waits for every server."""
        listed = self.ask("list_tools")["result"]
        return {tool["name"][5:]: tool for tool in listed if tool["name"].startswith("mcp__")}

    def command(self, text):
        """What it shows, or why it failed."""
        end = self.turn("prompt", text=text)
        return end.get("message") or self.latest("command_end").get("markdown")

    def answer(self, **answer):
        question = self.until("approval")
        self.send("answer", id=question["id"], **{"allow": True, **answer})
        return question

    def warnings(self):
        return "\n".join(event["text"] for event in self.seen if event["type"] == "notice")

    def status(self):
        return self.latest("extension_view").get("status")
