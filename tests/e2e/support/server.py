"""Runs the real `kerf serve`, and is a plain HTTP client of it."""

import http.client
import json
import signal
import ssl
import subprocess
from urllib.parse import urlsplit

from .kerf import PATIENCE

TOKEN = "a-token-for-the-tests"
SESSIONS = "/api/agent/sessions"


def certify(folder, *names):
    """A certificate of its own for these `DNS:name` or `IP:address`; returns it and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=kerf"
    more = ["-addext", f"subjectAltName={','.join(names)}", "-out", certificate, "-keyout", key]
    subprocess.run([*request.split(), *more], check=True, capture_output=True)
    return certificate, key


class Server:
    """On a free port, for `kerf`'s project. `options` are those of Kerf.start."""

    def __init__(self, kerf, *flags, token=TOKEN, authority=None, **options):
        env = {**options.pop("env", kerf.env), **({"KERF_TOKEN": token} if token else {})}
        self.process = kerf.start("serve", "--port", "0", *flags, env=env, **options)
        self.printed = self.process.stdout.readline().decode().strip()
        assert self.printed, self.process.stderr.read()
        self.url, _, made = self.printed.partition("/#token=")
        self.url, self.token = self.url.rstrip("/"), token or made
        self.address = urlsplit(self.url).hostname, urlsplit(self.url).port
        self._authority = authority

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        """Lets it end by itself, so that leaks are reported."""
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, self.process.stderr.read()

    def connect(self):
        if self._authority is None:
            return http.client.HTTPConnection(*self.address, timeout=PATIENCE)
        context = ssl.create_default_context(cafile=self._authority)
        return http.client.HTTPSConnection(*self.address, timeout=PATIENCE, context=context)

    def request(self, method, path, body=None, **headers):
        """A header that is None is left out, and _ in a name stands for -."""
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        sent = {name.replace("_", "-"): text for name, text in headers.items() if text is not None}
        connection = self.connect()
        written = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, written, sent)
        response = connection.getresponse()
        response.connection = connection
        return response

    def lines(self, method, path, body=None, **headers):
        """The status, and each line of the answer."""
        response = self.request(method, path, body, **headers)
        lines = [json.loads(line) for line in response.read().splitlines() if line]
        response.connection.close()
        return response.status, lines

    def call(self, method, path, body=None, **headers):
        status, lines = self.lines(method, path, body, **headers)
        assert status == 200 and "result" in lines[-1], lines
        return lines[-1]["result"]

    def refusal(self, method, path, body=None, **headers):
        status, lines = self.lines(method, path, body, **headers)
        return status, lines[-1]["error"]["message"]

    def open(self, **options):
        return Client(self, self.call("POST", SESSIONS, options)["id"])


class Client:
    """One client of a served session. It reads only when it is asked to."""

    def __init__(self, server, session, name="client"):
        self.server, self.id, self.name = server, session, name
        self.path = f"{SESSIONS}/{session}"
        self.seen, self.last, self._stream = [], None, None

    def send(self, kind, **members):
        path = f"{self.path}/commands?client={self.name}"
        self.server.call("POST", path, {"type": kind, **members})

    def watch(self):
        path = f"{self.path}/events?client={self.name}"
        self._stream = self.server.request("GET", path, Last_Event_ID=self.last)
        assert self._stream.status == 200, self._stream.read()
        return self

    def hang_up(self):
        self._stream.close()
        self._stream.connection.close()
        self._stream = None

    def until(self, *kinds):
        """The next event of one of these types. The stream's own last is of the type `end`."""
        if self._stream is None:
            self.watch()
        fields = {}
        for line in self._stream:
            name, _, value = line.decode().rstrip("\n").partition(": ")
            fields[name] = value
            if name == "data":
                self.last = fields.get("id", self.last)
                self.seen.append({"type": fields.get("event"), **json.loads(value)})
                if self.seen[-1]["type"] in kinds:
                    return self.seen[-1]
        raise AssertionError(f"the stream ended before {kinds}, after {self.seen[-3:]}")
