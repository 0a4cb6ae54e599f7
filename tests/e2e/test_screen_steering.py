"""Messages sent while a turn runs."""

import re
import threading

import pytest
from support.kerf import wait_until
from support.model import Reply, call, chunk, ending, say

sizes = pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["80x24", "160x50"])


def slow_step(hold):
    return Reply([chunk({"content": "Looking."}), hold, *call("list_file").parts])


def told(model, request=-1):
    return "\n".join(m["content"] or "" for m in model.requests[request]["messages"][1:])


@sizes
def test_a_message_reaches_the_next_step_and_can_be_edited_until_then(screen, model, size):
    hold, finish = threading.Event(), threading.Event()
    model.script(slow_step(hold), Reply([chunk({"content": "Heard."}), finish, *ending()]))
    screen.start("go", size=size).wait_for("Looking.")
    screen.send("use tabs")
    screen.send("skip the docs")
    screen.wait_for("next: use tabs", "next: skip the docs", "Up edit")
    screen.press("Up")
    assert "next: skip" not in screen.wait_for("─\n > skip the docs\n ─", "next: use tabs")
    screen.press("C-w")
    screen.send("tests")
    screen.wait_for("next: skip the tests")
    hold.set()
    text = screen.wait_for("Heard.")
    assert re.search(r"✓ list_file.*\s+> use tabs\s+> skip the tests\s+✦ Heard", text)
    assert "next:" not in text and "docs" not in told(model)
    assert re.search(r"use tabs\s+skip the tests", told(model))
    finish.set()
    screen.wait_idle("Heard.")
    assert len(model.requests) == 2


def test_an_edit_that_comes_too_late_says_so(screen, model, kerf):
    hold = threading.Event()
    model.script(slow_step(hold), say("Heard."))
    editor = "sh -c 'echo editing; until [ -e closed ]; do sleep 0.05; done'"
    screen.start("go", env={"EDITOR": editor}).wait_for("Looking.")
    screen.send("use tabs")
    screen.wait_for("next: use tabs")
    screen.type("\x07\x1b[A")  # The screen reads nothing between Ctrl+G's editor and this Up.
    screen.wait_for("editing")
    hold.set()
    wait_until(lambda: len(model.requests) == 2)
    kerf.write("closed", "")
    assert screen.wait_idle("Too late to edit", "Heard.").count("use tabs") == 1


def test_nothing_overtakes_a_shell_command(screen, model):
    hold = threading.Event()
    model.script(slow_step(hold), say("First turn."), say("Second turn."))
    screen.start("go").wait_for("Looking.")
    for text in ("early", "!echo ran", "late"):
        screen.send(text)
    screen.wait_for("next: early", "next: !echo ran", "next: late")
    hold.set()
    screen.wait_idle("Second turn.")
    assert "early" in told(model, 1) and "late" not in told(model, 1)
    assert told(model).index("echo ran") < told(model).index("late")


@sizes
def test_esc_gives_back_in_order_what_the_model_has_not_got(screen, model, size):
    model.script(slow_step(threading.Event()), say("Afresh."))
    screen.start("go", size=size).wait_for("Looking.")
    for text in ("one", "!two"):
        screen.send(text)
    screen.type("three")
    screen.wait_for("next: !two", "> three")
    screen.press("Escape")
    screen.wait_idle("Stopped.", "─\n > one\n   !two\n   three\n ─")
    screen.press("C-c")
    screen.send("other")
    screen.wait_idle("Afresh.")
    assert "one" not in told(model).split()


@sizes
def test_now_stops_the_tools_and_gets_an_answer(screen, model, size):
    model.script(call("run_command", command="echo begun; sleep 600"), say("So far, this."))
    screen.start("--auto", size=size).send("/now")
    screen.wait_for("Nothing is running.")
    screen.send("go")
    screen.wait_for("│ begun")
    screen.send("/now")
    screen.wait_idle("So far, this.")
    assert "answer now" in told(model)


def test_now_promises_no_answer_during_a_shell_command(screen):
    screen.start().send("!sleep 600")
    screen.wait_for("you ran")
    screen.send("/now")
    screen.wait_for("The model is not answering a prompt")
