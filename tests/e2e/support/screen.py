"""Drives the real binary in tmux, from a shell, as a user would."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
import termios
from pathlib import Path

from .kerf import BINARY, PATIENCE, wait_until

CONFIG = """
set -g status off
set -g default-terminal tmux-256color
set -s escape-time 0
"""


class Screen:
    """One window on a private tmux server. The shell is dash, which repairs no terminal modes."""

    def __init__(self, kerf):
        self.kerf = kerf
        self._folder = tempfile.TemporaryDirectory()  # A socket's path must be short.
        self._files = Path(self._folder.name)
        self._found_modes = None

    def tmux(self, *arguments, stdin=None):
        command = ["tmux", "-u", "-S", self._files / "socket", "-f", self._files / "config"]
        run = subprocess.run(
            [*command, *map(str, arguments)],
            input=stdin,
            env=self.kerf.env,
            capture_output=True,
            timeout=PATIENCE,
        )
        assert run.returncode == 0, run.stderr
        return run.stdout.decode()

    def open_window(self, columns, rows):
        (self._files / "config").write_text(CONFIG)
        size = ["-x", columns, "-y", rows]
        self.tmux(
            "new-session", "-d", *size, "-c", self.kerf.project, "env", "PS1=$ ", "dash", "-i"
        )
        self.tmux("pipe-pane", f"cat > {shlex.quote(str(self._files / 'output'))}")
        self.wait_for("$")
        self._found_modes = self._modes()

    def start(self, *arguments, size=(80, 24), env=None, ready="sandbox:"):
        """Runs kerf and waits for `ready`, which by default shows that the session is open."""
        if self._found_modes is None:
            self.open_window(*size)
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        launcher = self._files / "start"
        launcher.write_text(
            f"printf '\\033[H\\033[2J'; echo $$ > {shlex.quote(str(self._files / 'pid'))}\n"
            f"exec {shlex.join(['env', *variables, str(BINARY), *arguments])}\n"
        )
        self.send(f'dash {shlex.quote(str(launcher))}; echo "[status $?]"')
        self.wait_for(ready)
        return self

    def watch(self, other):
        """Attaches to another screen's tmux, and so gets what that sends to a real terminal."""
        self.open_window(80, 24)
        self.send(f"TMUX= TERM=xterm-256color tmux -u -S {other._files / 'socket'} attach")
        self.wait_for("sandbox:")

    @property
    def pid(self):
        return int((self._files / "pid").read_text())

    def type(self, text):
        """Sends text, or raw bytes, as if typed."""
        self._paste(text, "-r")

    def paste(self, text):
        self._paste(text, "-p")

    def _paste(self, text, flag):
        named = ["-b", "typed"]  # kerf makes buffers too, when it copies.
        self.tmux(
            "load-buffer", *named, "-", stdin=text.encode() if isinstance(text, str) else text
        )
        self.tmux("paste-buffer", *named, "-d", flag)

    def press(self, *keys):
        """Keys by tmux's names: Enter, Escape, C-c, M-b, PPage."""
        self.tmux("send-keys", *keys)

    def send(self, text):
        self.type(text + "\r")

    def answer(self, key):
        """Waits until an approval takes answers."""
        self.wait_for("y yes")
        self.press(key)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)
        size = (rows, columns)
        wait_until(lambda: self._on_terminal(termios.tcgetwinsize) == size)

    def text(self):
        return self.tmux("capture-pane", "-p")

    def lines(self):
        return self.text().splitlines()

    def colours(self):
        """The screen with its SGR codes, as scripts/screenshot.py reads it."""
        return self.tmux("capture-pane", "-p", "-e", "-N")

    def output(self):
        """Every byte that the terminal has been sent."""
        return (self._files / "output").read_bytes()

    def show(self, variables):
        """Expands a tmux format such as #{cursor_x}."""
        return self.tmux("display-message", "-p", variables).strip()

    def cursor(self):
        """Column and row, from 0."""
        return tuple(map(int, self.show("#{cursor_x} #{cursor_y}").split()))

    def wait(self, condition, what="the condition"):
        """Waits until `condition` holds for the screen's text, and returns that."""

        def check():
            text = self.text()
            return [text] if condition(text) else None

        return wait_until(check, lambda: f"waited in vain for {what} on:\n{self.text()}")[0]

    def wait_for(self, *texts):
        return self.wait(lambda screen: all(text in screen for text in texts), texts)

    def wait_gone(self, text):
        return self.wait(lambda screen: text not in screen, f"the end of {text!r}")

    def wait_idle(self, *texts):
        """Waits until `texts` are shown and no turn runs."""
        busy = re.compile(r"(Working|Thinking|Writing|Stopping) \d+[ms]")
        return self.wait(lambda s: all(text in s for text in texts) and not busy.search(s), texts)

    def wait_exit(self):
        """Returns kerf's exit status."""
        return int(re.search(r"\[status (\d+)]", self.wait_for("[status "))[1])

    def quit(self):
        self.send("/quit")
        assert self.wait_exit() == 0

    def kill(self):
        """kill -9, and then what `reset` would do."""
        os.kill(self.pid, signal.SIGKILL)
        assert self.wait_exit() == 128 + signal.SIGKILL
        self._on_terminal(lambda fd: termios.tcsetattr(fd, termios.TCSANOW, self._found_modes[1]))
        self.press("-R")
        self.wait_gone("[status ")

    def _on_terminal(self, function):
        terminal = os.open(self.show("#{pane_tty}"), os.O_RDONLY | os.O_NOCTTY)
        try:
            return function(terminal)
        finally:
            os.close(terminal)

    def _modes(self):
        flags = self.show("#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{mouse_sgr_flag}")
        return flags, self._on_terminal(termios.tcgetattr)

    def assert_restored(self):
        assert self._modes() == self._found_modes
        # tmux does not tell these: paste, focus and the two keyboard protocols.
        pairs = [
            (b"?2004h", b"?2004l"),
            (b"?1004h", b"?1004l"),
            (b">4;2m", b">4m"),
            (b">1u", b"<u"),
        ]
        wait_until(
            lambda: all(
                self.output().rfind(off) > self.output().rfind(on) >= 0 for on, off in pairs
            )
        )

    def _is_running(self):
        try:
            return Path(f"/proc/{self.pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
        except (FileNotFoundError, ProcessLookupError):
            return False

    def close(self):
        """Hangs up, and waits for kerf to end, so that its leaks are reported to this test."""
        if self._found_modes is not None:
            self.tmux("kill-server")
            self._found_modes = None
            wait_until(lambda: not self._is_running(), lambda: "kerf outlived its terminal")
        self._folder.cleanup()
