"""Runs kerf on a bare pty, and reads what its processes have cost."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

from support.kerf import BINARY, PATIENCE


class Pty:
    def __init__(self, kerf, *arguments):
        self.fd, child = os.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        env = {**kerf.env, "TERM": "xterm-256color"}
        streams = {"stdin": child, "stdout": child, "stderr": child}
        self.started = time.perf_counter()
        self.process = subprocess.Popen([BINARY, *arguments], cwd=kerf.project, env=env, **streams)
        os.close(child)
        self.received = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)

    def _read(self, timeout):
        data = os.read(self.fd, 1 << 16) if select.select([self.fd], [], [], timeout)[0] else b""
        self.received += len(data)
        return data

    def until(self, marker):
        """The moment at which `marker` was drawn."""
        seen = b""
        while marker.encode() not in seen:
            data = self._read(PATIENCE)
            assert data, f"{marker!r} was never drawn, after {seen!r}"
            seen = seen[-100:] + data
        return time.perf_counter()

    def settle(self, quiet=0.3):
        while self._read(quiet):
            pass

    def drain(self, seconds):
        """Unlike settle, it returns while a spinner turns."""
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)

    def delay(self, keys, marker):
        """Milliseconds from typing `keys` until `marker` is drawn."""
        typed = time.perf_counter()
        os.write(self.fd, keys.encode())
        return (self.until(marker) - typed) * 1000

    def _processes(self):
        found = [Path(f"/proc/{self.process.pid}")]
        for process in found:
            for file in process.glob("task/*/children"):
                found += [Path("/proc", pid) for pid in file.read_text().split()]
        return found

    def _sum(self, pattern, *keys):
        files = [file for process in self._processes() for file in process.glob(pattern)]
        lines = [line.split() for file in files for line in file.read_text().splitlines()]
        return sum(int(words[1]) for words in lines if words[0] in keys)

    def pss_mb(self):
        return self._sum("smaps_rollup", "Pss:") / 1024

    def own_mb(self):
        """Unlike PSS, it does not depend on which other programs share kerf's libraries."""
        return self._sum("smaps_rollup", "Anonymous:") / 1024

    def peak_mb(self):
        return self._sum("status", "VmHWM:") / 1024

    def wakes(self):
        return self._sum("task/*/status", "voluntary_ctxt_switches:", "nonvoluntary_ctxt_switches:")

    def cpu_seconds(self):
        stats = [(p / "stat").read_text().rpartition(")")[2].split() for p in self._processes()]
        return sum(sum(map(int, fields[11:15])) for fields in stats) / os.sysconf("SC_CLK_TCK")
