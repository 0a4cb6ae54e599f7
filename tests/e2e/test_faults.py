"""A full disk, a read-only folder, a dropped connection, a closed terminal and a power cut."""

import contextlib
import itertools
import json
import os
import re
import select
import signal
import subprocess
import termios
import threading

import pytest
from support.commands import Sleeper
from support.disk import SmallDisk, mounted_read_only, without_privileges
from support.kerf import PATIENCE, wait_until
from support.model import Reply, call, calls, chunk, say
from support.orphans import Orphans
from support.relay import Relay
from support.requests import everything
from support.tree import picture
from support.workload import RECORDS

STATE, CONFIG = "home/.local/state/kerf", "home/.config/kerf"


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def write(path, content):
    return call("write_file", path=path, content=content, overwrite=True)


def records(events):
    return [event for event in events if event["type"] in RECORDS]


def resume(kerf, model, **options):
    """The history of the latest session, which must take another prompt without a warning."""
    model.steps.clear()
    model.script(say("Going on."))
    run = kerf.run("exec", "--json", "--continue", "Go on.", **options)
    assert (run.status, run.events("notice")) == (0, []), run
    return run.events("history")[0]["records"]


def files(folder):
    return {path: content for path, (_, content) in picture(folder).items() if path != "filler"}


def filling(disk, reply):
    return lambda _: disk.fill() or reply


@pytest.mark.parametrize("size", [slow(100), 40_000])
def test_full_workspace_keeps_the_reply_that_was_shown(kerf, model, size):
    with SmallDisk(kerf, kerf.project, 512) as disk:
        wanted = ("write_file", {"path": "a", "content": "new" * 5000, "overwrite": True})
        steps = [filling(disk, calls(wanted, text="x" * size)), *[say("y" * 40_000)] * 2]
        model.script(write("a", "old"), *steps)
        run = kerf.run("exec", "--auto", "--json", "one", prefix=disk.prefix)
        assert "No space left on device" in run.stderr + run.events("tool_result")[-1]["text"]
        assert files(disk.folder) == {"a": b"old"}
        disk.make_room()
        assert resume(kerf, model, prefix=disk.prefix) == records(run.events())
        [journal] = disk.folder.glob(".agents/sessions/*.jsonl")
        assert journal.stat().st_blocks * 512 - journal.stat().st_size < 8192


def test_a_session_that_cannot_begin_does_not_hide_the_last(kerf, model):
    with SmallDisk(kerf, kerf.project) as disk:
        model.script(say("1"))
        first = kerf.run("exec", "--json", "one", prefix=disk.prefix)
        disk.fill()
        run = kerf.run("exec", "other", prefix=disk.prefix)
        assert run.status == 1 and "No space left on device" in run.stderr
        disk.make_room()
        assert resume(kerf, model, prefix=disk.prefix) == records(first.events())


def test_full_state_folder_refuses_what_it_could_not_undo(kerf, model):
    kerf.commit_all()
    with SmallDisk(kerf, kerf.root / STATE) as disk:
        model.script(write("a", "old"), filling(disk, write("a", "new")))
        model.script(call("run_command", command="echo b > b"), say("1"))
        run = kerf.run("exec", "--auto", "--json", "one", prefix=disk.prefix)
        assert "No space left on device. Nothing was changed." in model.results()[1]
        assert re.search("cannot be undone.*No space", run.events("notice")[0]["text"])
        assert files(kerf.project) == {"a": b"old", "b": b"b\n"}
        disk.make_room()
        assert resume(kerf, model, prefix=disk.prefix) == records(run.events())
        assert kerf.run("undo", "--yes", prefix=disk.prefix).status == 0
        assert files(kerf.project) == {"b": b"b\n"}


def test_full_tmpdir_fails_only_the_command_that_needs_it(kerf, model, level):
    with SmallDisk(kerf, kerf.root / "tmp") as disk, Orphans() as orphans:
        disk.fill()
        model.script(call("run_command", command='seq 9999 > "$TMPDIR/x"'), write("a", "new"))
        model.script(call("run_command", command="cat a"), say("1"))
        run = kerf.run("exec", "--auto", "--json", "one", prefix=disk.prefix)
        orphans.wait_gone()
        assert "No space left on device" in model.results()[0] and "new" in model.results()[2]
        assert os.listdir(disk.folder) == ["filler"]
        assert resume(kerf, model, prefix=disk.prefix) == records(run.events())


@contextlib.contextmanager
def by_mount(kerf, folder):
    yield mounted_read_only(kerf, folder), "Read-only file system"


@contextlib.contextmanager
def by_modes(_, folder):
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    yield without_privileges(), "Permission denied"
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)


@pytest.mark.parametrize(
    ("folder", "lock"),
    [
        ("project", by_mount),
        ("project/.agents", by_modes),
        (STATE, by_mount),
        (CONFIG, by_mount),
        slow("project", by_modes),
        slow("project/.agents", by_mount),
        slow(STATE, by_modes),
        slow(CONFIG, by_modes),
    ],
)
def test_a_session_resumes_beside_a_read_only_folder(kerf, model, folder, lock):
    kerf.settings(max_iterations=9)
    model.script(write("a", "a"), say("1"), write("b", "b"), say("2"))
    first = kerf.run("exec", "--auto", "--json", "one")
    with lock(kerf, kerf.root / folder) as (prefix, cause):
        run = kerf.run("exec", "--auto", "--json", "--continue", "two", prefix=prefix)
    assert run.status == 0 and run.events("history")[0]["records"] == records(first.events()), run

    writes, saves = folder not in ("project", STATE), not folder.startswith("project")
    assert files(kerf.project) == {"a": b"a", **({"b": b"b"} if writes else {})}
    assert (f"{cause}. Nothing was changed." in model.results()[-1]) != writes
    warnings = [notice["text"] for notice in run.events("notice")]
    assert [cause in text and "not be kept" in text for text in warnings] == [True] * (not saves)
    assert resume(kerf, model) == records(first.events() + (run.events() if saves else []))


CUTS = {"before the headers": b"HTTP/1.1", "in the text": b"words", "in a call": b"the end"}


@pytest.mark.parametrize("lasting", [False, True])
@pytest.mark.parametrize("cut", CUTS.values(), ids=CUTS)
def test_a_reset_connection_loses_nothing_and_runs_nothing_twice(kerf, model, cut, lasting):
    reply = calls(("write_file", {"path": "b", "content": "up to the end"}), text="Some words.")
    with Relay(model) as relay:

        def cutting(at):
            return lambda _: setattr(relay, "cut_at", at) or reply

        kerf.env["BASE_URL"] = relay.url
        later = [cutting(cut)] * 20 if lasting else [cutting(None), say("1")]
        model.script(write("a", "a"), cutting(cut), *later)
        process = kerf.start("exec", "--auto", "--json", "one")
        events = []
        for line in process.stdout:
            events.append(json.loads(line))
            if lasting and events[-1]["type"] == "retry":
                process.terminate()
        assert process.wait() == (130 if lasting else 0) and relay.resets > 0
    assert files(kerf.project) == {"a": b"a", **({} if lasting else {"b": b"up to the end"})}
    assert sum(event["type"] == "tool_start" for event in events) == (1 if lasting else 2)
    kerf.env["BASE_URL"] = model.url
    assert resume(kerf, model) == records(events)


class Terminal:
    """kerf on a pseudo-terminal whose other end the test can close."""

    def __init__(self, kerf, *arguments, controlling):
        self.master, slave = os.openpty()
        termios.tcsetwinsize(slave, (30, 100))
        ends = dict.fromkeys(["stdin", "stdout", "stderr"], slave)
        prefix = ["setsid", "--ctty"] if controlling else ["setsid"]
        env = {**kerf.env, "TERM": "xterm-256color"}
        self.process = kerf.start(*arguments, prefix=prefix, env=env, **ends)
        os.close(slave)
        self._shown = b""

    def shows(self, text):
        with contextlib.suppress(OSError):
            while select.select([self.master], [], [], 0)[0]:
                self._shown += os.read(self.master, 1 << 16)
        return text in self._shown


MOMENTS = ["reply", "approval", "command"]
# A terminal that is not the controlling one sends no SIGHUP as it closes.
ENDINGS = ["close", "close silently", "SIGHUP", "SIGTERM"]
QUICK = [
    ("reply", "close silently"),
    ("approval", "close"),
    ("command", "close"),
    ("command", "SIGTERM"),
]


@pytest.mark.parametrize(
    ("moment", "ending"),
    [case if case in QUICK else slow(*case) for case in itertools.product(MOMENTS, ENDINGS)],
)
def test_a_closed_terminal_ends_kerf_and_all_that_it_started(kerf, model, moment, ending):
    sleeper = Sleeper()
    kerf.write("a", "old")
    stubborn = f"echo new > a; trap '' TERM HUP; setsid {sleeper} & {sleeper}"
    step, reached = {
        "reply": (Reply([chunk({"content": "Halfway "}), threading.Event()]), b"Halfway"),
        "approval": (write("a", "new"), b"yes"),
        "command": (call("run_command", command=stubborn), b""),
    }[moment]
    model.script(calls(("read_file", {"path": "a"}), text="Looking."), step)
    with Orphans() as orphans:
        terminal = Terminal(kerf, "one", controlling=ending != "close silently")
        sleepers = 2 if moment == "command" else 0
        wait_until(lambda: terminal.shows(reached) and sleeper.count() == sleepers)
        if ending in signal.Signals.__members__:
            terminal.process.send_signal(signal.Signals[ending])
            wait_until(lambda: terminal.shows(b"") and terminal.process.poll() is not None)
        os.close(terminal.master)
        number = signal.SIGTERM if ending == "SIGTERM" else signal.SIGHUP
        assert terminal.process.wait(PATIENCE) in (128 + number, -number)
        orphans.wait_gone()
    assert files(kerf.project) == {"a": b"old"} and not os.listdir(kerf.root / "tmp")
    resume(kerf, model)
    assert model.results()[0] == "1: old" and len(model.results()) == (
        1 if moment == "reply" else 2
    )
    assert moment != "reply" or "Halfway" in everything(model.requests[-1])
    assert files(kerf.project) == {"a": b"old"}


def test_undo_tells_of_a_direct_command_only_if_kerf_died_in_it(kerf, model):
    kerf.commit_all()
    model.script(write("a", "a"), call("run_command", command=f"touch b; {Sleeper()}"))
    process = kerf.start("exec", "--auto", "one")
    wait_until((kerf.project / "b").exists)
    assert "stopped" not in kerf.run("undo").stderr
    process.kill()
    process.wait()
    assert "kerf was stopped while a command ran direct" in kerf.run("undo", "--yes").stderr
    assert files(kerf.project) == {"b": b""}


def test_an_emptied_gitignore_is_written_again(kerf, model):
    kerf.commit_all()
    kerf.write(".agents/sessions/.gitignore", "")
    model.script(say("1"))
    kerf.run("exec", "one")
    assert kerf.git("status", "--porcelain") == ""


def test_what_a_turn_stores_is_synced_at_its_end_and_not_before(kerf, model):
    model.script(write("a", "x" * 40_000), write("b", "b"), say("1"))
    log = kerf.root / "calls"
    strace = ["strace", "-fy", "-b", "execve", "-o", log, "-e", "trace=fsync,fdatasync,write"]
    # The leak checker cannot work in a process that is traced.
    kerf.env["ASAN_OPTIONS"] += ":detect_leaks=0"
    assert kerf.run("exec", "--auto", "one", prefix=strace).status == 0
    during, after = log.read_text().split(r"{\"type\":\"turn_end")
    assert "sync(" not in during

    [journal], [store] = kerf.journals(), (kerf.root / STATE / "undo").iterdir()
    stored = [*journal.with_suffix("").iterdir(), *store.glob("applied/*"), journal]
    assert len(stored) == 5
    needed = {*stored, *(path.parent for path in stored), store / "pending", store, kerf.project}
    synced = re.findall(r"sync\(\d+<(.*?)>", after)
    assert set(synced) >= set(map(str, needed)) and synced[-1] == str(journal)
