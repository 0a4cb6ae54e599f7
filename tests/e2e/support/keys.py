"""A real keyring on a private bus, a terminal to answer questions on, and a vendor to log in to."""

import fcntl
import os
import select
import signal
import subprocess
import tempfile
import termios
from pathlib import Path

from .kerf import PATIENCE, wait_until
from .model import say

KEY = "sk-stored-5ecre7"
PASSPHRASE = "correct hörse"

# It activates no service, so nothing answers on it but the keyring started here.
BUS = """<busconfig>
  <type>session</type>
  <listen>unix:path={folder}/bus</listen>
  <policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
  </policy>
</busconfig>"""
SERVICE = ["--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"]
COLLECTION = "/org/freedesktop/secrets/collection/login"


class Keyring:
    def __init__(self, kerf):
        self._folder = tempfile.TemporaryDirectory()  # A socket's path must be short.
        folder = Path(self._folder.name)
        (folder / "config").write_text(BUS.format(folder=folder))
        self._env = {"PATH": kerf.env["PATH"], "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
        daemon = "printf secret | gnome-keyring-daemon --foreground --unlock --components=secrets"
        self._process = subprocess.Popen(
            ["dbus-run-session", f"--config-file={folder}/config", "--", "sh", "-c", daemon],
            env=self._env,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.address = self._env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={folder}/bus"
        wait_until(lambda: COLLECTION in self._call("ReadAlias", "string:default"))

    def _run(self, *command):
        run = subprocess.run(command, env=self._env, capture_output=True, timeout=PATIENCE)
        return run.stdout.decode()

    def _call(self, method, argument):
        name = f"org.freedesktop.Secret.Service.{method}"
        return self._run("dbus-send", "--session", "--print-reply", *SERVICE, name, argument)

    def secrets(self):
        found = self._run("secret-tool", "search", "--all", "xdg:schema", "kerf.Key")
        return sorted(line[9:] for line in found.splitlines() if line.startswith("secret = "))

    def lock(self):
        assert COLLECTION in self._call("Lock", f"array:objpath:{COLLECTION}")

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._folder.cleanup()


class Dialogue:
    """kerf on a terminal of its own."""

    def __init__(self, kerf, *arguments, stdin=None):
        self._ours, self._theirs = os.openpty()
        self.shown, self._read_to = "", 0
        self.process = kerf.start(
            *arguments,
            stdin=self._theirs if stdin is None else stdin,
            stdout=self._theirs,
            stderr=self._theirs,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
        )

    def _read(self):
        while select.select([self._ours], [], [], 0)[0]:
            self.shown += os.read(self._ours, 65536).decode()
        return self.shown

    def expect(self, text):
        wait_until(lambda: text in self._read()[self._read_to :], lambda: self.shown)
        self._read_to = self.shown.index(text, self._read_to) + len(text)
        return self

    def answer(self, question, line):
        self.expect(question)
        os.write(self._ours, line.encode() + b"\n")
        return self

    def finish(self):
        status = self.process.wait(PATIENCE)
        self._read()
        assert termios.tcgetattr(self._theirs)[3] & termios.ECHO
        os.close(self._ours)
        os.close(self._theirs)
        return status


def use_vendor(kerf, model, **members):
    """Makes the scripted model the vendor `acme`, which has no key yet."""
    for name in ("BASE_URL", "API_KEY"):
        kerf.env.pop(name, None)
    kerf.env["MODEL"] = "test-model@acme"
    entry = {"base_url": model.url, "model_style": "openai", **members}
    return kerf.settings(vendors={"acme": entry})


def login(kerf, *flags, key=KEY, vendor="acme"):
    """With no terminal, even if the tests have one."""
    return kerf.run("login", vendor, *flags, stdin=key.encode() + b"\n", start_new_session=True)


def key_sent(kerf, model, *flags):
    model.script(say("hi"))
    run = kerf.run("exec", *flags, "hi")
    assert run.status == 0, run
    return model.headers[-1].get("Authorization", "").removeprefix("Bearer ")


def files_with(folder, text):
    return [
        path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()
    ]
