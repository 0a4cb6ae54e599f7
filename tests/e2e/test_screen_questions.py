"""The model's questions, budgets, and what waits for an answer across a restart."""

import threading

import pytest
from support.model import Reply, call, say

sizes = pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["80x24", "160x50"])
STORES = {"question": "Which store?", "options": ["SQLite", "Postgres", "Files"]}


def answered(screen, model):
    screen.wait_idle("Noted.")
    return model.results()[-1]


@sizes
def test_one_choice_or_the_users_own_words(screen, model, size):
    model.script(call("ask_user", **STORES), call("ask_user", question="Why?"), say("Noted."))
    text = screen.start("go", size=size).wait_for("› SQLite", "Type your own answer")
    assert text.rindex("\n >") < text.index("? Which store?")
    screen.press("Down", "Enter")
    screen.wait_for("? Why?", "Enter skip", "Which store?  Postgres")
    screen.send("y not")
    assert answered(screen, model).endswith("y not")
    assert model.results()[0].endswith("Postgres")


@sizes
def test_several_choices_and_words(screen, model, size):
    model.script(call("ask_user", **STORES, multiSelect=True), say("Noted."))
    screen.start("go", size=size).wait_for("Space tick")
    screen.press("Space", "Down", "Space", "Space", "Down", "Space")
    screen.wait_for("[✓] SQLite", "[ ] Postgres", "› [✓] Files")
    screen.type("and a cache")
    screen.wait_for("› [✓] and a cache")
    screen.press("Enter")
    assert answered(screen, model).endswith("SQLite; Files; and a cache")


def test_a_question_can_be_skipped_or_stopped(screen, model):
    model.script(call("ask_user", **STORES), call("ask_user", question="Sure?"))
    screen.start("go").wait_for("› SQLite")
    screen.press("Down", "Down", "Down")
    screen.wait_for("Enter skip")
    screen.press("Enter")
    screen.wait_for("? Sure?", "Esc stop")
    assert "SQLite" not in model.results()[0]
    screen.press("Escape")
    assert "Type your" not in screen.wait_idle("Stopped.")


@sizes
def test_a_draft_keeps_the_keys_and_is_kept(screen, model, size):
    hold = threading.Event()
    model.script(Reply([hold, *call("ask_user", **STORES).parts]), say("Noted."))
    screen.start("go", size=size).wait_for("Working")
    screen.type("half a")
    screen.wait_for("> half a")
    hold.set()
    assert "›" not in screen.wait_for("Down to answer")
    screen.send(" thought")
    screen.wait_for("next: half a thought", "? Which store?")
    screen.type("another")
    screen.wait_for("> another", "Down to answer")
    screen.press("Down")
    screen.wait_for("› SQLite")
    screen.press("BSpace", "Enter")
    assert answered(screen, model).endswith("SQLite")
    screen.wait_for("─\n > another\n ─")


def test_keys_just_after_typing_or_in_a_window_too_small_do_not_answer(screen, model):
    model.script(call("ask_user", **STORES), say("Noted."))
    screen.start("go").wait_for("› SQLite")
    screen.resize(40, 3)
    screen.wait_for("enlarge to answer")
    screen.press("Enter", "w")
    screen.wait_for("> w")
    screen.resize(80, 24)
    screen.wait_for("Down to answer")
    pause = [";", "run-shell", "-d", "0.05", ";", "send-keys"]
    screen.press("BSpace", *pause, "Down", *pause, "Enter", *pause, "x")
    screen.wait_for("> x", "Down to answer")
    assert len(model.requests) == 1


def test_a_long_question_can_be_read_and_answered_in_a_tiny_window(screen, model):
    words = [f"word{n}" for n in range(16)]
    options = [" ".join(f"{name}{n}" for n in range(12)) for name in ("one", "two")]
    model.script(call("ask_user", question=" ".join(words), options=options), say("Noted."))
    screen.start("go", size=(20, 5), ready="read on")
    seen = text = screen.text()
    while "two11" not in text:
        screen.press("Down")
        text = screen.wait(lambda now, before=text: now != before)
        seen += text
    assert set(words + " ".join(options).split()) <= set(seen.split())
    screen.press("Enter")
    screen.resize(80, 24)
    assert answered(screen, model).endswith(options[1])


@sizes
def test_a_spent_budget_asks_to_go_on(screen, model, kerf, size):
    kerf.settings(max_iterations=1)
    model.script(call("list_file"), call("tree"))
    text = screen.start("go", size=size).wait_for("! Paused after 1", "Go on?", "y yes")
    assert "\n ? " not in text
    screen.press("y")
    screen.wait_for("✓ tree")
    screen.answer("n")
    assert screen.wait_idle("continue").count("Paused") == 1
    assert len(model.requests) == 2


@sizes
@pytest.mark.parametrize("tool", ["write_file", "ask_user"])
def test_what_waits_for_an_answer_survives_a_restart(screen, model, kerf, tool, size):
    asking = tool == "ask_user"
    arguments = STORES if asking else {"path": "a", "content": "new text\n"}
    shown = ("› SQLite", "Enter answer") if asking else ("+ new text", "y yes")
    model.script(call(tool, **arguments), say("Noted."))
    screen.start("go", size=size).wait_for(*shown)
    screen.quit()
    screen.start("--continue").wait_for(*shown)
    screen.kill()
    assert screen.start("--continue").wait_for(*shown).count(tool) == 1
    screen.press("Enter" if asking else "y")
    result = answered(screen, model)
    assert result.endswith("SQLite") if asking else kerf.read("a") == b"new text\n"
