"""Todos, subagents and background commands on the screen."""

import re
import threading
import time
from pathlib import Path

import pytest
from support.kerf import wait_until
from support.model import Reply, call, calls, chunk, ending, failure, say

sizes = pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["80x24", "160x50"])
HOSTILE = "\x1b]0;owned\x07"


def todo(*contents, done):
    states = ["completed"] * done + ["in_progress"] + ["pending"] * len(contents)
    items = [{"content": c, "status": s} for c, s in zip(contents, states, strict=False)]
    return call("todo", title="Fix totals", todos=items)


def tasks(*names, **more):
    return calls(*(("task", {"prompt": f"job {n}", "description": n, **more}) for n in names))


def script(model, own, **subagents):
    """Gives each subagent, known by its prompt, a script of its own."""
    scripts = {f"job {name}": iter(steps) for name, steps in subagents.items()}
    parent = iter(own)

    def route(request):
        return next(scripts.get(request["messages"][1]["content"], parent))

    model.script(*[route] * (len(own) + sum(map(len, subagents.values()))))


def held(text, hold):
    return Reply([chunk({"content": text}), hold, *ending()])


def background(command):
    return call("run_command", command=command, run_in_background=True)


@sizes
def test_todos_show_beside_the_work_and_in_the_panel(screen, model, size):
    model.script(todo("reproduce", "fix rounding", f"test{HOSTILE}", done=1), say("Paused."))
    screen.start(size=size).press("C-t")
    screen.wait_for("No tasks yet")
    screen.press("C-t")
    screen.send("go")
    text = screen.wait_idle("Paused.")
    if size[0] > 110:
        assert re.search(r"│ Tasks +1/3\n.*│ ✓ reproduce\n.*│ ● fix rounding\n.*│ ○ test␛", text)
    else:
        assert "1/3 fix rounding" in text
    screen.quit()
    screen.start("--continue").wait_for("1/3")
    screen.send("/tasks")
    screen.wait_for("Fix totals", "1/3 done", "✓ reproduce\n ● fix rounding\n ○ test␛]0;owned␇")
    assert HOSTILE.encode() not in screen.output()


def test_a_long_list_shows_its_current_item_and_leaves_room_for_changes(screen, model):
    items = [f"item {n}" for n in range(30)]
    model.script(todo(*items, done=20), call("write_file", path="a", content="x"), say("Paused."))
    text = screen.start("--auto", "go", size=(120, 24)).wait_idle("Paused.")
    assert re.search(r"(?s)Tasks +20/30.*● item 20.*and \d+ more.*Changed.*A a", text)


@sizes
def test_a_subagent_is_watched_live_and_stopped(screen, model, kerf, size):
    kerf.write("a.py", "x = 1\n")
    hold = threading.Event()
    script(
        model,
        [tasks("alpha", "beta"), say("Both ended.")],
        alpha=[call("read_file", path="a.py"), held("Alpha **report**", hold)],
        beta=[failure(429, "Slow down", {"Retry-After": "50"})],
    )
    screen.start("go", size=size).wait(
        lambda text: (
            re.search(r"● task  alpha  \d steps?  1.0k tokens  read_file", text)
            and re.search(r"● task  beta  retrying", text)
        )
    )
    if size[0] > 110:
        assert re.search(r"│ . beta +retrying", screen.text())
    screen.press("C-t")
    first = "alpha" in screen.wait_for("Enter watch").splitlines()[1]  # Either may start first.
    screen.press(*([] if first else ["Down"]), "Enter")
    screen.wait_for("Subagent", "> job alpha", "✓ read_file  a.py", "✦ Alpha report", "s stop")
    hold.set()
    assert "s stop" not in screen.wait_for("✓ alpha")
    screen.press("Escape")
    screen.wait_for("Enter watch")
    screen.press("Down" if first else "Up", "s")
    screen.wait_for("⊘ beta")
    screen.press("Escape")
    screen.wait_idle("Both ended.", "✓ task  alpha")
    assert "stopped" in model.results()[1]


@sizes
def test_esc_ends_four_subagents_and_the_session_goes_on(screen, model, size):
    never = {name: [held("Hm", threading.Event())] for name in "abcde"}
    script(model, [tasks(*"abcde"), say("Still here.")], **never)
    screen.start("go", size=size).wait_for("● task  d", "● task  e  queued")
    wait_until(lambda: len(model.requests) == 5)
    screen.press("Escape")
    assert "●" not in screen.wait_idle("Stopped.")
    screen.send("again")
    screen.wait_idle("Still here.")
    screen.press("C-t")
    assert screen.wait_for("Enter watch").count("⊘") == 5


def test_only_the_latest_ended_tasks_are_kept(screen, model):
    names = [f"n{number}" for number in range(23)]
    script(model, [tasks(*names), say("All ended.")], **{name: [say("Done")] for name in names})
    screen.start("go", size=(80, 60)).wait_idle("All ended.")
    screen.press("C-t")
    assert screen.wait_for("Enter watch").count("✓ n") == 20


@sizes
def test_a_subagent_says_who_asks(screen, model, kerf, size):
    kerf.write(".env", "KEY=1\n")
    steps = [call("read_file", path=".env"), say("Read it.")]
    script(model, [tasks("alpha"), say("Finished.")], alpha=steps)
    screen.start("go", size=size).wait_for("? Subagent: alpha", ".env")
    screen.answer("y")
    assert "Subagent:" not in screen.wait_idle("Finished.", "✓ task  alpha")
    assert "KEY=1" in str(model.requests[-2])


def wakings(screen):
    """How often the screen's thread has woken."""
    status = Path(f"/proc/{screen.pid}/status").read_text()
    return int(re.search(r"\nvoluntary_ctxt_switches:\s+(\d+)", status)[1])


@sizes
def test_a_background_command_is_watched_and_stopped(screen, model, kerf, size):
    command = "echo serving; until [ -e go ]; do sleep 0.1; done; echo request; sleep 600"
    model.script(background(command), say("It runs."))
    screen.start("--auto", "go", size=size)
    screen.wait_idle("It runs.", "│ $ echo serving" if size[0] > 110 else "1 in background")
    screen.press("C-t", "Enter")
    screen.wait_for("Background command", "\n serving\n")
    kerf.write("go", "")
    screen.wait_for("\n serving\n request\n")

    def sleeps():
        before = wakings(screen)
        time.sleep(0.4)  # Three turns of a spinner.
        return wakings(screen) == before

    wait_until(sleeps)
    screen.press("C-t")
    screen.wait_for("It runs.")
    wait_until(sleeps)
    screen.press("C-t")
    screen.wait_for("s stop")
    screen.press("s")
    screen.wait_for("⊘ echo serving")
    screen.press("Escape")
    assert "in background" not in screen.wait_for("It runs.")


@sizes
def test_a_background_command_asks_after_its_turn(screen, model, kerf, web, size):
    fetch = "until [ -e go ]; do sleep 0.1; done; curl -sS http://docs.test/"
    model.script(background(fetch), say("It runs."), say("Another turn."))
    screen.start("--auto", "go", size=size).wait_idle("It runs.")
    kerf.write("go", "")
    asked = ["? Background command: until", "connect to docs.test", "y yes"]
    assert "Esc stop" not in screen.wait_for(*asked)
    screen.send("\x1b[200~meanwhile\x1b[201~")
    screen.wait_idle("Another turn.", *asked)
    screen.press("y")
    assert "interrupted" not in screen.wait_gone("Background command")
    screen.press("C-t")
    screen.wait_for("\n welcome\n", "✓ until")
