"""Finds every process that outlives kerf, whatever its name, session or namespace."""

import contextlib
import ctypes
import os
import signal
from pathlib import Path

from .kerf import wait_until

PR_SET_CHILD_SUBREAPER = 36


def _children():
    found = set()
    for file in Path("/proc/self/task").glob("*/children"):
        with contextlib.suppress(OSError):
            found.update(map(int, file.read_text().split()))
    return found


class Orphans:
    """While this is entered, the kernel makes kerf's orphans children of the test."""

    def __enter__(self):
        self._others = _children()
        assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
        return self

    def _living(self):
        for pid in _children() - self._others:
            os.waitpid(pid, os.WNOHANG)
        return _children() - self._others

    def wait_gone(self):
        """Call it once kerf itself has been waited for."""
        wait_until(
            lambda: not self._living(),
            lambda: [Path(f"/proc/{pid}/cmdline").read_bytes() for pid in self._living()],
        )

    def __exit__(self, *_):
        for pid in self._living():
            os.kill(pid, signal.SIGKILL)
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
