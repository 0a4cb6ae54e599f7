"""Clients of `kerf acp` and `kerf mcp-server`: the official SDKs, and one of bare lines."""

import itertools
import json
import queue
import subprocess
import threading
from pathlib import Path

import pytest

from .kerf import BINARY, PATIENCE
from .npm import NODE, TOOLS


class Lines:
    """JSON lines to and from a process. `seen` has what has been read of them."""

    def __init__(self, process):
        self.process, self.seen, self._lines = process, [], queue.Queue()
        self._ids = itertools.count(1)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(b"")

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, **message):
        message = {"id": next(self._ids), **message}
        self.write(json.dumps(message).encode() + b"\n")
        return message["id"]

    def next(self):
        line = self._lines.get(timeout=PATIENCE)
        assert line, f"it ended after {self.seen[-3:]}"
        self.seen.append(json.loads(line))
        return self.seen[-1]

    def until(self, wanted):
        """The first message for which that holds, whether or not it has been seen."""
        found = next(filter(wanted, self.seen), None)
        while found is None:
            found = message if wanted(message := self.next()) else None
        return found

    def reply(self, number):
        return self.until(lambda message: message.get("id") == number and "method" not in message)


class Bare(Lines):
    """Speaks to kerf itself, for what no SDK would send."""

    def __init__(self, kerf, *arguments, **options):
        super().__init__(kerf.start(*arguments, stdin=subprocess.PIPE, **options))

    def begin(self, method, params):
        return self.send(jsonrpc="2.0", method=method, params=params)

    def request(self, method, /, **params):
        return self.reply(self.begin(method, params))

    def notify(self, method, /, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        self.write(json.dumps(message).encode() + b"\n")

    def close(self):
        self.process.stdin.close()
        return self.process.wait(PATIENCE)


class Sdk(Lines):
    def __init__(self):
        program = [NODE, Path(__file__).with_name("sdk_client.js"), TOOLS / "npm"]
        super().__init__(subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.about, self._taken = None, set()

    def result(self, number):
        reply = self.reply(number)
        assert "result" in reply, reply
        return reply["result"]

    def order(self, order, **members):
        return self.result(self.send(order=order, **members))

    def start(self, sdk, kerf, *arguments, capabilities=None):
        """`sdk` is acp, or for MCP handshake or modern."""
        self.stop()
        self.seen = []
        process = {"command": str(BINARY), "env": kerf.env, "cwd": str(kerf.project)}
        self.about = self.order(
            "start", sdk=sdk, args=arguments, capabilities=capabilities or {}, **process
        )

    def stop(self):
        """Fails if kerf has sent something that the SDK or its schema refuses."""
        started, self.about = self.about, None
        assert not started or self.order("stop") == []

    def begin(self, method, params, **options):
        return self.send(order="request", method=method, params=params, **options)

    def request(self, method, /, **params):
        return self.result(self.begin(method, params))

    def refusal(self, method, /, **params):
        error = self.reply(self.begin(method, params))["error"]
        return error["code"], error["message"]

    def question(self):
        """The next request of kerf's."""
        found = self.until(lambda news: "asked" in news and news["asked"] not in self._taken)
        self._taken.add(found["asked"])
        return {"asked": found["asked"], "method": found["method"], **found["params"]}

    def answer(self, question, **result):
        self.order("answer", asked=question["asked"], result=result)


@pytest.fixture(scope="session")
def sdk_process():
    """Shared, since the SDKs take longer to load than a test to run."""
    client = Sdk()
    yield client
    client.process.kill()
    client.process.wait()


@pytest.fixture
def sdk(sdk_process, kerf):
    yield sdk_process
    sdk_process.stop()
