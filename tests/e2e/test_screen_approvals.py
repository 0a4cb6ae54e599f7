"""Approvals: what is shown, which keys count as an answer, and what then happens on disk."""

import re
import threading

import pytest
from support.model import Reply, call, say


def edit(path, old, new):
    return call("edit_file", path=path, edits=[{"oldString": old, "newString": new}])


@pytest.fixture
def asked(screen, model, kerf):
    """A screen on which an edit of notes.txt awaits its answer."""
    kerf.write("notes.txt", "one\ntwo\nthree\n")
    model.script(edit("notes.txt", "two", "2"), say("Finished."))
    screen.start("go").wait_for("y yes")
    return screen


def test_the_diff_is_numbered_and_marked_and_y_applies_it(asked, kerf):
    assert re.search(
        r"notes.txt  \+1 -1\n +1   one\n +2 - two\n +2 \+ 2\n +3   three", asked.text()
    )
    assert kerf.read("notes.txt") == b"one\ntwo\nthree\n"
    asked.answer("y")
    asked.wait_idle("✓ edit_file", "2 + 2", "Finished.")
    assert kerf.read("notes.txt") == b"one\n2\nthree\n"


def test_n_needs_no_reason_and_esc_goes_back_to_the_question(asked, kerf):
    asked.answer("n")
    asked.wait_for("Why not?")
    asked.press("Escape")
    asked.answer("n")
    asked.press("Enter")
    asked.wait_idle("declined", "Finished.")
    assert kerf.read("notes.txt") == b"one\ntwo\nthree\n"


def test_esc_stops_the_turn_without_applying(asked, kerf):
    asked.press("Escape")
    assert "y yes" not in asked.wait_idle("Stopped.")
    assert kerf.read("notes.txt") == b"one\ntwo\nthree\n"


@pytest.mark.parametrize("how, text", [("paste", "y"), ("paste", "y\n"), ("type", "yes")])
def test_pasted_text_is_no_answer(asked, kerf, how, text):
    getattr(asked, how)(text)
    asked.wait_for(f"> {text}", "y yes")
    assert kerf.read("notes.txt") == b"one\ntwo\nthree\n"


def test_keys_typed_as_an_approval_opens_stay_in_the_draft(screen, model, kerf):
    hold = threading.Event()
    model.script(Reply([hold, *call("write_file", path="new.txt", content="x\n").parts]))
    screen.start("go").type("wh")
    screen.wait_for("> wh")
    hold.set()
    typed = "wh"
    # Each y follows another key at once, however slowly this test runs.
    while "Apply" not in screen.text():
        screen.type("hy")
        typed += "hy"
    screen.type("hy not\r")
    screen.wait_for("next: " + (typed + "hy not")[:40], "y yes")
    assert not (kerf.project / "new.txt").exists()


def test_a_lone_y_just_after_typing_is_text(asked, kerf):
    asked.tmux("send-keys", "w", ";", "run-shell", "-d", "0.05", ";", "send-keys", "y")
    asked.wait_for("> wy", "y yes")
    assert kerf.read("notes.txt") == b"one\ntwo\nthree\n"


def test_a_window_too_small_to_show_it_takes_no_answer(asked, kerf):
    asked.resize(40, 2)
    asked.wait_for("enlarge")
    asked.press("y")
    asked.wait_for("> y")
    assert kerf.read("notes.txt") == b"one\ntwo\nthree\n"
    asked.resize(20, 5)
    asked.answer("y")
    asked.wait_for("Finished.")


def test_a_file_saved_meanwhile_is_not_overwritten(asked, kerf):
    kerf.write("notes.txt", "saved by the user\n")
    asked.answer("y")
    asked.wait_idle("✗ edit_file", "Finished.")
    assert kerf.read("notes.txt") == b"saved by the user\n"


def test_a_pending_approval_comes_back_after_quitting(asked, kerf):
    asked.quit()
    assert kerf.read("notes.txt") == b"one\ntwo\nthree\n"
    text = asked.start("--continue").wait_for("2 - two", "y yes")
    assert text.count("edit_file") == 1
    asked.answer("y")
    asked.wait_idle("Finished.")
    assert kerf.read("notes.txt") == b"one\n2\nthree\n"


def test_a_command_is_shown_whole_with_what_is_hidden_in_it(screen, model, kerf):
    kerf.write("sub/file", "")
    command = "echo safe\rtouch\u00a0x \u202e\x1b[2K" + " " * 200 + "; echo far\necho second"
    model.script(call("run_command", command=command, cwd="sub", env={"GREETING": "a\u200bb"}))
    screen.start("--no-review", "go").wait_for(
        "$ echo safe␍touch<U+00A0>x <U+202E>␛[2K",
        "; echo far",
        "echo second",
        "in sub",
        "with GREETING=a<U+200B>b",
        "Run this command?",
    )


def test_a_long_request_opens_at_its_start_and_scrolls(screen, model):
    steps = "\n".join(f"echo step {n}." for n in range(60))
    model.script(call("run_command", command=f"{steps} > done"))
    text = screen.start("--no-review", "go").wait_for("$ echo step 0.", "y yes")
    hidden = int(re.search(r"↓ (\d+) more lines", text)[1])
    assert text.count("echo step") + hidden == 60
    screen.press("Down")
    screen.wait_for(f"↓ {hidden - 1} more lines")
    screen.press("NPage", "NPage", "NPage", "NPage")
    assert "more line" not in screen.wait_for("echo step 59.", "y yes")


def test_reading_outside_the_workspace_asks(screen, model, kerf):
    (kerf.root / "outside.txt").write_text("from beyond\n")
    model.script(call("read_file", path="../outside.txt"), say("Finished."))
    screen.start("go", size=(160, 50)).wait_for(
        "outside the workspace", f"read {kerf.root}/outside.txt"
    )
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert "from beyond" in model.results()[0]


def test_a_failing_test_is_fixed_from_request_to_resume(screen, model, kerf):
    broken = "def add(a, b):\n    return a - b\n"
    kerf.write("calc.py", broken)
    kerf.write(
        "test_calc.py",
        "import unittest\nfrom calc import add\n\nclass Add(unittest.TestCase):\n"
        "    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n",
    )
    kerf.commit_all()
    tests = "python3 -B -m unittest"
    model.script(
        call("run_command", command=tests),
        call("read_file", path="calc.py"),
        edit("calc.py", "a - b", "5"),
        edit("calc.py", "a - b", "a + b"),
        call("run_command", command=tests),
        say("The test passes now."),
    )
    screen.start(size=(100, 50), ready="sandbox: full").send("fix the failing test")
    screen.wait_for("│ FAILED", "✓ read_file  calc.py", "2 +     return 5")
    screen.answer("n")
    screen.send("do not hard-code it")

    screen.wait_for("2 +     return a + b")
    assert "do not hard-code it" in model.results()[-1]
    assert kerf.read("calc.py").decode() == broken
    screen.answer("y")
    screen.wait_idle("│ OK", "✦ The test passes now.")
    assert "OK" in model.results()[-1]
    assert kerf.git("status", "--short") == " M calc.py\n"

    screen.quit()
    screen.assert_restored()
    session = re.search(r"kerf --resume (\S+)", screen.text())[1]
    model.script(say("You are welcome."))
    screen.start("--resume", session).wait_for(
        "> fix the failing test",
        "declined",
        "2 +     return a + b",
        "│ OK",
        "✦ The test passes now.",
    )
    screen.send("thanks")
    screen.wait_idle("You are welcome.")
    assert len(model.results()) == 5
