import pytest
from support.kerf import wait_until
from support.model import call, say

SIZES = [(80, 24), (160, 50)]


def write(screen, model, prompt, content):
    model.script(
        call("write_file", path="a.txt", content=content, overwrite=True), say(f"Did {prompt}.")
    )
    screen.send(prompt)
    screen.wait_idle(f"Did {prompt}.")


def two_turns(screen, model, kerf, size=(80, 24)):
    kerf.write("a.txt", "zero\n")
    screen.start("--auto", size=size)
    write(screen, model, "first", "one\n")
    write(screen, model, "second", "two\n")


def agree(screen, kerf, content):
    screen.answer("y")
    wait_until(lambda: kerf.read("a.txt") == content)
    screen.wait_idle()


def open_timeline(screen):
    screen.press("Escape")
    screen.wait_for("again to go back")
    screen.press("Escape")
    screen.wait_for("Go back to before", "Changed since then")


def prompts_sent(screen, model):
    heard = f"Heard. That was {len(model.requests)}."  # An earlier reply may be on the screen.
    model.script(say(heard))
    screen.press("Enter")
    screen.wait_idle(heard)
    return [m["content"] for m in model.requests[-1]["messages"] if m["role"] == "user"]


@pytest.mark.parametrize("size", SIZES)
def test_undo_and_redo_survive_a_restart(screen, model, kerf, size):
    two_turns(screen, model, kerf, size)
    screen.send("/undo")
    screen.wait_for("? undo  second", "Put the files back")
    screen.answer("n")
    screen.press("Enter")
    screen.wait_idle("Nothing was changed.")
    screen.send("/undo")
    agree(screen, kerf, b"one\n")
    screen.quit()
    screen.start("--continue").send("/undo")
    agree(screen, kerf, b"zero\n")
    assert "Changed" not in screen.wait_gone("M a.txt")
    for content in b"one\n", b"two\n":
        screen.send("/redo")
        agree(screen, kerf, content)
    screen.send("/redo")
    screen.wait_idle("There is nothing to redo.")
    screen.send("/undo")
    agree(screen, kerf, b"one\n")


def test_new_changes_end_what_can_be_redone(screen, model, kerf):
    two_turns(screen, model, kerf)
    screen.send("/undo")
    agree(screen, kerf, b"one\n")
    model.script(call("write_file", path="b", content="b"), say("Made b."))
    screen.send("third")
    screen.wait_idle("Made b.")
    assert "rely on them: a.txt" in str(model.requests[-1])
    screen.send("/redo")
    screen.wait_idle("There is nothing to redo.")


def test_quitting_at_the_question_leaves_nothing_waiting(screen, model, kerf):
    two_turns(screen, model, kerf)
    screen.send("/undo")
    screen.wait_for("y yes")
    screen.quit()
    screen.start("--continue").wait_idle("Did second.")
    screen.type("next")
    assert prompts_sent(screen, model) == ["first", "second", "next"]
    assert kerf.read("a.txt") == b"two\n"


@pytest.mark.parametrize("size", SIZES)
def test_diff_shows_the_sum_of_the_session(screen, model, kerf, size):
    kerf.write("a.txt", "zero\n")
    screen.start("--auto", size=size).send("/diff")
    screen.wait_for("has changed no file")
    write(screen, model, "first", "one\n")
    write(screen, model, "second", "two\n")
    screen.send("/diff")
    assert "one" not in screen.wait_for("This session's changes", "- zero", "+ two")


@pytest.mark.parametrize("size", SIZES)
def test_the_timeline_rewinds_files_and_conversation(screen, model, kerf, size):
    two_turns(screen, model, kerf, size)
    open_timeline(screen)
    screen.wait_for("> first  1 change", "> second  1 change", "- one", "+ two")
    screen.press("Up")
    screen.wait_for("- zero")
    screen.press("Down", "Enter")
    agree(screen, kerf, b"one\n")
    assert "Did second." not in screen.wait_for("Rewound to here.", "Did first.", "> second")
    screen.type(" try")
    assert prompts_sent(screen, model) == ["first", "second try"]
    screen.quit()
    assert "Did second." not in screen.start("--continue").wait_for("Heard.")
    screen.type("last")
    assert prompts_sent(screen, model) == ["first", "second try", "last"]


def test_the_timeline_rewinds_one_or_the_other(screen, model, kerf):
    two_turns(screen, model, kerf)
    open_timeline(screen)
    screen.press("Up", "f")
    agree(screen, kerf, b"zero\n")
    screen.send("/redo")
    agree(screen, kerf, b"two\n")
    open_timeline(screen)
    screen.resize(20, 5)
    screen.wait_for("> second")
    screen.resize(80, 24)
    screen.press("c")
    screen.wait_idle("Files were left as they are.")
    assert prompts_sent(screen, model) == ["first", "second"]
    assert kerf.read("a.txt") == b"two\n"


def test_a_fork_leaves_the_session_whole(screen, model, kerf):
    two_turns(screen, model, kerf)
    open_timeline(screen)
    screen.press("n")
    assert "Did second." not in screen.wait_for("2 Fork of first", "Did first.", "> second")
    screen.type(" way")
    assert prompts_sent(screen, model) == ["first", "second way"]
    screen.press("C-x")
    screen.wait_for("Did second.")
    assert len(kerf.journals()) == 2 and kerf.read("a.txt") == b"two\n"


def test_a_checkpoint_before_the_first_prompt_is_kept(screen, model, kerf):
    kerf.write("a.txt", "zero\n")
    screen.start("--auto").send("/checkpoint Clean slate")
    screen.wait_for("Checkpoint Clean slate")
    write(screen, model, "first", "one\n")
    screen.quit()
    screen.start("--continue").send("/rollback dirty")
    screen.wait_idle('no point "dirty"')
    screen.send("/rollback clean slate")
    agree(screen, kerf, b"zero\n")
    assert "Did first." not in screen.wait_for("Rewound to here.", "Checkpoint Clean slate")
    screen.type("anew")
    assert prompts_sent(screen, model) == ["anew"]


def test_a_direct_commands_diff_joins_its_row(screen, model, kerf):
    kerf.write("a.txt", "zero\n")
    kerf.commit_all()
    model.script(call("run_command", command="sed -i s/zero/one/ a.txt"), say("Ran."))
    screen.start("--auto").send("go")
    text = screen.wait_idle("Ran.", "- zero", "+ one")
    assert text.index("run_command") < text.index("+ one") < text.index("Ran.")
