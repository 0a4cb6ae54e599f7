"""Finds the processes that a test's commands started."""

import contextlib
import random
from pathlib import Path


def _command_lines():
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            yield int(file.parent.name), file.read_bytes().decode(errors="replace").split("\0")


def processes_naming(text):
    return [pid for pid, words in _command_lines() if any(text in word for word in words)]


class Sleeper:
    """A long sleep that can be told from every other. It is formatted as its command."""

    def __init__(self):
        self.seconds = f"600.{random.SystemRandom().randrange(10**15)}"

    def __str__(self):
        return f"sleep {self.seconds}"

    def count(self):
        return sum(words[:2] == ["sleep", self.seconds] for _, words in _command_lines())
