"""The screen on a bare pseudo-terminal, which takes any bytes and any size, and costs less than
tmux. It keeps no picture, only the text that has been drawn."""

import contextlib
import fcntl
import os
import re
import select
import signal
import struct
import termios
import time

from .kerf import PATIENCE

CLEAR = b"\x1b[H\x1b[J"
ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\].*?(\x07|\x1b\\)|[()].|.)|[\0- ]", re.DOTALL)
NAMED = {
    **{"Enter": "13u", "Tab": "9u", "Backspace": "127u", "Esc": "27u", "Space": "32u"},
    **{"Up": "1A", "Down": "1B", "Right": "1C", "Left": "1D", "Home": "1H", "End": "1F"},
    **{"Insert": "2~", "Delete": "3~", "PgUp": "5~", "PgDn": "6~", "F1": "11~"},
}
KEY = re.compile(rf"((?:Ctrl\+|Alt\+|Shift\+)*)({'|'.join(NAMED)}|\S)")


def encode(key):
    """A key as kerf names it, in the kitty protocol, which can tell them all apart."""
    held, name = KEY.fullmatch(key).groups()
    if not held and name not in NAMED:
        return name.encode()
    code = NAMED.get(name, f"{ord(name[0].lower())}u")
    modifiers = 1 + ("Shift" in held) + 2 * ("Alt" in held) + 4 * ("Ctrl" in held)
    return f"\x1b[{code[:-1]};{modifiers}{code[-1]}".encode()


class Ended(Exception):
    """kerf has exited."""


class PtyScreen:
    def __init__(self, kerf, *arguments, size):
        self._ours, self._theirs = os.openpty()
        os.set_blocking(self._ours, False)
        self._output = bytearray()
        self.resize(*size)
        self.process = kerf.start(
            *arguments,
            prefix=["setsid", "--ctty"],
            env={**kerf.env, "TERM": "tmux-256color"},
            **dict.fromkeys(["stdin", "stdout", "stderr"], self._theirs),
        )

    def _read(self, seconds):
        ready = select.select([self._ours], [], [], seconds)[0]
        if ready:
            self._output += (news := os.read(self._ours, 1 << 16))
            if b"\x1b[c" in news:  # kerf waits for these before it lends the terminal.
                with contextlib.suppress(BlockingIOError):
                    os.write(self._ours, b"\x1b]11;rgb:00/00/00\x07\x1b[?62c")
        elif self.process.poll() is not None:
            raise Ended
        return ready

    def _wait(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"kerf hangs: waited in vain for {what}"
            self._read(0.004)

    def _unread(self):
        return struct.unpack("i", fcntl.ioctl(self._theirs, termios.FIONREAD, bytes(4)))[0]

    def type(self, data):
        data = data.encode() if isinstance(data, str) else data
        while data:
            self._wait(lambda: select.select([], [self._ours], [], 0)[1], "room for input")
            data = data[os.write(self._ours, data) :]

    def press(self, *keys):
        self.type(b"".join(map(encode, keys)))

    def resize(self, columns, rows):
        termios.tcsetwinsize(self._ours, (rows, columns))

    def rest(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._read(left)

    def wait_started(self):
        self._wait(lambda: CLEAR in self._output, "the first frame")

    def _redraws(self, start):
        """Asks anew each second, since ThreadSanitizer can hold a signal back for good."""
        self.process.send_signal(signal.SIGWINCH)
        deadline = time.monotonic() + 1
        while self._output.find(CLEAR, start) < 0 and time.monotonic() < deadline:
            self._read(0.004)
        return self._output.find(CLEAR, start) >= 0

    def look(self):
        """Has kerf take its input and draw everything anew. Returns the words of that frame."""
        self._wait(lambda: not self._unread(), "it to read its input")
        del self._output[:-4000]  # The rest is kept for last_words.
        start = len(self._output)
        self._wait(lambda: self._redraws(start), "a frame")
        while self._read(0.002):
            pass
        frame = self._output.rpartition(CLEAR)[2].decode(errors="replace")
        return " ".join(ESCAPES.sub(" ", frame).split())

    def wait_for(self, text):
        deadline = time.monotonic() + PATIENCE
        while text not in (shown := self.look()):
            assert time.monotonic() < deadline, f"waited in vain for {text!r} on: {shown}"
            self.rest(0.05)
        return shown

    def last_words(self):
        return ESCAPES.sub(" ", self._output.decode(errors="replace"))[-3000:]

    def close(self):
        """Waits for kerf to exit, and returns its status."""
        try:
            self._wait(lambda: False, "it to exit")
        except Ended:
            return self.process.returncode
        finally:
            os.close(self._ours)
            os.close(self._theirs)
