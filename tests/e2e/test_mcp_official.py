"""The MCP client against the protocol's own reference servers, over each transport."""

import json
import socket
import subprocess

from support import npm
from support.kerf import wait_until
from support.mcp import Client
from support.model import call, say


class Everything:
    """server-everything on a port of its own."""

    def __init__(self, kerf, transport):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.kerf, self.transport = kerf, transport
        self.url = f"http://127.0.0.1:{self.port}/{'sse' if transport == 'sse' else 'mcp'}"
        self.log = kerf.root / "everything.log"
        self.start()

    def start(self):
        with self.log.open("w") as log:
            self.process = self.kerf.start(
                npm.program("mcp-server-everything"),
                self.transport,
                program=npm.NODE,
                env={"PORT": str(self.port)},
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        wait_until(lambda: f"port {self.port}" in self.log.read_text(), self.log.read_text)

    def restart(self):
        self.process.kill()
        self.process.wait()
        self.start()


def use_everything(client, model):
    assert client.call("e_echo", message="héllo")["text"] == "Echo: héllo"
    assert (
        "temperature"
        in client.call("e_get-structured-content", location="Chicago")["data"]["structuredContent"]
    )
    assert client.call("e_get-tiny-image")["images"][0]["mime"] == "image/png"

    client.call("e_trigger-long-running-operation", duration=0.1, steps=2)
    assert "1/2\n" in [event["text"] for event in client.seen if event["type"] == "tool_output"]

    client.begin("e_trigger-long-running-operation", duration=600, steps=6000)
    client.until("tool_output")
    client.send("abort")
    assert "Interrupted" in client.result()["text"]

    listing = client.call("e_list_resources")["text"]
    assert "demo://resource/static/document/" in listing and "text/{resourceId}" in listing
    for kind in ("text", "blob"):
        assert (
            "Resource 2:"
            in client.call("e_read_resource", uri=f"demo://resource/dynamic/{kind}/2")["text"]
        )
    assert client.call("e_read_resource", uri="demo://nothing")["error"]

    assert "project" in client.call("e_get-roots-list")["text"]
    client.begin("e_trigger-elicitation-request")
    client.answer(text="Zoë")
    for _ in range(12):
        client.answer(choices=[0])
    text = client.result()["text"]
    assert "Name: Zoë" in text and '"integer": 42' in text

    assert "needs its argument city" in client.command("/mcp__e_args-prompt")
    model.script(say("Fine."))
    client.command('/mcp__e_args-prompt "Santa Fe" New Mexico')
    assert "weather in Santa Fe, New Mexico" in model.bodies[-1].decode()
    assert not client.warnings()


def test_everything_over_stdio(kerf, model):
    client = Client(kerf, e={"command": npm.NODE, "args": [npm.program("mcp-server-everything")]})
    use_everything(client, model)
    assert "stdio, protocol 2025-11-25" in client.command("/mcp")
    client.close()


def test_everything_over_streamable_http_with_a_session_that_ends(kerf, model):
    server = Everything(kerf, "streamableHttp")
    client = Client(kerf, e={"url": server.url})
    use_everything(client, model)
    assert "http, protocol 2025-11-25" in client.command("/mcp")
    server.restart()
    assert client.call("e_echo", message="again")["text"] == "Echo: again"
    client.close()
    wait_until(lambda: "termination request" in server.log.read_text())


def test_everything_over_sse_whether_named_or_detected(kerf, model):
    server = Everything(kerf, "sse")
    client = Client(kerf, e={"url": server.url, "type": "sse"}, guessed={"url": server.url})
    assert client.call("guessed_get-sum", a=1, b=2)["text"].endswith("is 3.")
    use_everything(client, model)
    assert client.command("/mcp").count("connected: sse") == 2
    client.close()


def test_the_model_uses_the_filesystem_server(kerf, model):
    entry = {"command": npm.NODE, "args": [npm.program("mcp-server-filesystem"), "."]}
    kerf.write(".mcp.json", json.dumps({"mcpServers": {"fs": entry}}))
    path = str(kerf.project / "note.txt")
    model.script(
        call("call_tool", name="mcp__fs_write_file", arguments={"path": path, "content": "hello"}),
        call("call_tool", name="mcp__fs_read_text_file", arguments={"path": path}),
        say("Done."),
    )
    assert kerf.run("exec", "--auto", "--trust", "go").status == 0
    assert kerf.read("note.txt") == b"hello" and model.results()[1] == "hello"
    assert "mcp__fs_write_file" in model.requests[0]["messages"][0]["content"]
