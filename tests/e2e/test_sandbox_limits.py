"""The limits on a command's processes and memory."""

import os
import platform
import re

import pytest
from support.commands import Sleeper
from support.sandbox import at_every_level, at_full, python, shell, works

pytestmark = pytest.mark.usefixtures("level")


def hold(megabytes, then="time.sleep(600)"):
    return python(f"import os, time\nheld = b'x' * ({megabytes} << 20)\n{then}")


@at_every_level
def test_too_many_processes_are_killed_and_the_limit_is_named(kerf):
    kerf.settings(max_processes=20)
    sleeper = Sleeper()
    result = kerf.tool(
        "run_command", command=f"for i in {{1..25}}; do (setsid {sleeper} &); done; {sleeper}"
    )
    assert "more than 20 processes and threads. The setting max_processes" in result["text"]
    assert (result["error"], result["summary"]) == (True, "killed at the limit on processes")
    assert sleeper.count() == 0


def test_threads_count(kerf):
    kerf.settings(max_processes=20)
    code = "import threading, time\nfor _ in range(25): threading.Timer(600, print).start()"
    assert "more than 20 processes" in shell(kerf, python(code)).stderr


@at_full
def test_the_kernel_stops_what_outruns_the_measuring(kerf):
    kerf.settings(max_processes=100)
    run = works(kerf, "ulimit -Hu; cat /proc/sys/kernel/pid_max").split()
    assert run[0] == "200"
    has_own_pid_max = [int(n) for n in re.findall(r"\d+", platform.release())[:2]] >= [6, 14]
    assert (run[1] == "500") == (os.geteuid() == 0 and has_own_pid_max)


@at_every_level
def test_memory_is_summed_and_the_limit_is_named(kerf):
    kerf.settings(max_memory_mb=64)
    result = kerf.tool("run_command", command=f"{hold(40)} & {hold(40)}")
    assert "more than 64 MB of memory. The setting max_memory_mb" in result["text"]
    assert (result["error"], result["summary"]) == (True, "killed at the limit on memory")


def test_memory_that_is_shared_or_only_reserved_is_not_held_against_a_command(kerf):
    kerf.settings(max_memory_mb=100)
    reserve = "import mmap; room = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE)"
    # The pause spans several measurings.
    run = shell(kerf, hold(40, f"{reserve}; os.fork(); os.fork(); time.sleep(0.4)"))
    assert (run.status, run.stderr) == (0, "")
