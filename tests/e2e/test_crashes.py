"""kill -9 at seeded moments of a session. `-s` shows where the kills landed."""

import itertools
import os
import random
import shutil
import threading
import time
from collections import Counter
from contextlib import contextmanager

import pytest
from support.kerf import Kerf
from support.model import Model
from support.orphans import Orphans
from support.requests import everything
from support.session import Session
from support.tree import picture
from support.workload import AFTERWARDS, PATCHED, RECORDS, Workload

RENAMING = "patch, as its first file lands"
UNRECORDED = "kerf was stopped while a command ran direct"


@contextmanager
def scratch(root, level):
    root.mkdir()
    model = Model()
    kerf = Kerf(root, model.url)
    kerf.env["KERF_SANDBOX"] = level
    try:
        with Orphans() as orphans:
            yield kerf, model, orphans
    finally:
        model.close()
        kerf.close()
    # A kill can cut a request short.
    assert not [fault for fault in model.faults if not fault.startswith("the body is not")]
    shutil.rmtree(root)


def rehearse(root, level):
    """Runs it unharmed. Gives the files' states in order, and (phase, seconds) for each mark."""
    with scratch(root, level) as (kerf, model, orphans):
        seen = []
        work = Workload(kerf, model, lambda: seen.append(picture(kerf.project)))
        assert not work.run()
        ends = [*(began for _, began in work.marks[1:]), time.monotonic()]
        orphans.wait_gone()
        assert not [event for event in work.events if event.get("error")]
        assert {event["type"] for event in work.events} >= RECORDS - {"note"}
        assert list(kerf.journals()[0].with_suffix("").iterdir())
        states = [state for state, _ in itertools.groupby([*seen, picture(kerf.project)])]
        assert len(states) == 9 and states[-1] == states[4]
    return states, [
        (phase, end - began) for (phase, began), end in zip(work.marks, ends, strict=True)
    ]


def killer(rng, aim, timeline, kerf):
    """What to do at each mark, to kill kerf at some moment of the phase `aim`."""
    phase = "patch" if aim == RENAMING else aim
    weights = [seconds if name == phase else 0 for name, seconds in timeline]
    [chosen] = rng.choices(range(len(timeline)), weights)
    delay = rng.uniform(0, timeline[chosen][1])
    first = kerf.project / PATCHED[0]
    inode = first.stat().st_ino

    def kill(process):
        if aim != RENAMING:
            time.sleep(delay)
        while aim == RENAMING and first.stat().st_ino == inode and process.returncode is None:
            time.sleep(0.0001)
        process.kill()

    def on_mark(number, process):
        if number == chosen:
            thread = threading.Thread(target=kill, args=(process,))
            thread.start()
            return thread

    return on_mark


def without(state, folders):
    return {path: entry for path, entry in state.items() if path.split("/")[0] not in folders}


def undo_everything(session):
    while True:
        session.send("undo")
        while (event := session.until("approval", "turn_end"))["type"] == "approval":
            assert not event.get("changed_since")
            session.send("answer", id=event["id"], allow=True)
        if event["reason"] != "done":
            assert event["message"] == "There is nothing to undo."
            return
        assert not session.latest("tool_result")["error"]


def check_files_are_whole(kerf, states):
    for path, entry in picture(kerf.project).items():
        if not os.path.basename(path).startswith(".kerf-"):
            assert any(entry == state.get(path) for state in states), f"{path} is torn"


def check_history(work, session):
    # A run of `kerf undo` belongs to no session file.
    ends = [at for at, event in enumerate(work.events) if event["type"] == "session"][2:]
    shown = [e for e in work.events[: min(ends, default=None)] if e["type"] in RECORDS]
    assert session.until("history")["records"][: len(shown)] == shown


def check_recovery(kerf, model, work, states, level):
    begun = any(event["type"] == "user" for event in work.events)
    saved = any(journal.stat().st_size for journal in kerf.journals())
    session = Session(kerf, mode="auto", resume=begun or saved or None)
    assert session.until("session", "fatal")["type"] == "session"
    if begun:
        check_history(work, session)

    # kerf cannot make a direct command's changes all or nothing.
    direct = ["direct", "staged"] if level == "basic" else ["direct"]
    written = sum(event["type"] == "changes" for event in work.events)
    now = without(picture(kerf.project), direct)
    assert now in [without(state, direct) for state in states[written : written + 3]]
    assert not list(kerf.project.glob(".agents/sessions/*/new"))
    assert not list(kerf.home.glob(".local/state/kerf/undo/*/pending/*"))
    assert not list(kerf.home.glob(".local/state/kerf/stage/*"))

    assert session.turn("prompt", text=AFTERWARDS)["reason"] == "done"
    assert not begun or any(
        "Rework it." in everything(r) and AFTERWARDS in everything(r)
        for r in model.requests
        if r  # The kill may have cut one short.
    )
    assert ".agents" not in kerf.git("status", "--porcelain")
    undo_everything(session)
    session.close()
    notices = [event["text"] for event in session.seen if event["type"] == "notice"]
    assert not [text for text in notices if "cannot" in text.lower()]
    excused = direct if any(UNRECORDED in text for text in notices) else []
    assert without(picture(kerf.project), excused) == without(states[0], excused)


def kill_and_check(root, level, count):
    """Returns how many kills landed in each phase, and the phases that there are."""
    states, timeline = rehearse(root / "rehearsal", level)
    phases = sorted({phase for phase, _ in timeline})
    rng = random.Random(f"{level} {os.environ.get('KERF_SEED', 0)}")
    aims = itertools.cycle([RENAMING, *rng.sample(phases, len(phases))])
    landed, found = Counter(), Counter()
    for attempt, aim in enumerate(aims):
        with scratch(root / str(attempt), level) as (kerf, model, orphans):
            work = Workload(kerf, model)
            if not work.run(killer(rng, aim, timeline, kerf)):
                continue
            print(f"kill {attempt} landed in: {work.marks[-1][0]}", flush=True)
            landed[work.marks[-1][0]] += 1
            orphans.wait_gone()
            check_files_are_whole(kerf, states)
            left = picture(kerf.project)
            found["temporary files"] += any(".kerf-" in path for path in left)
            found["half a patch"] += len({left[path][1][-4:] for path in PATCHED}) > 1
            check_recovery(kerf, model, work, states, level)
            orphans.wait_gone()
        if landed.total() == count:
            print(f"{level}: {dict(landed.most_common())}; they left {dict(found)}")
            return landed, phases


def test_a_few_kills(tmp_path, level):
    kill_and_check(tmp_path, level, 5)


@pytest.mark.slow
def test_many_kills(tmp_path, level):
    landed, phases = kill_and_check(tmp_path, level, 250)
    assert sorted(landed) == phases
