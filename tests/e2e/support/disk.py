"""Disks that are full or read-only, in namespaces of the test's own."""

import subprocess
from pathlib import Path

import pytest


class SmallDisk:
    """Gives kerf a small, empty disk at `folder`. The test reaches it through `self.folder`."""

    def __init__(self, kerf, folder, kilobytes=256):
        folder.mkdir(parents=True, exist_ok=True)
        script = f'mount -t tmpfs -o size={kilobytes}k tmpfs "$0" && echo && exec cat'
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._holder = subprocess.Popen(["unshare", "-Urm", "sh", "-c", script, folder], **pipes)
        assert self._holder.stdout.readline()
        self._size = kilobytes * 1024
        self.folder = Path(f"/proc/{self._holder.pid}/root{folder}")
        enter = ["nsenter", "-t", str(self._holder.pid), "-U", "-m", "--preserve-credentials"]
        self.prefix = [*enter, "env", "-C", kerf.project]

    def fill(self):
        with pytest.raises(OSError, match="No space"):
            (self.folder / "filler").write_bytes(b"x" * (self._size + 1))

    def make_room(self):
        (self.folder / "filler").unlink()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._holder.communicate()


def mounted_read_only(kerf, folder):
    """A prefix under which kerf finds `folder` so."""
    script = 'mount --bind -o ro "$0" "$0" && exec "$@"'
    return ["unshare", "-Urm", "sh", "-c", script, folder, "env", "-C", kerf.project]


def without_privileges():
    """A prefix under which modes bind root too."""
    return ["unshare", "--map-user=1000", "--map-group=1000"]
