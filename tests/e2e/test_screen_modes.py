"""Modes on the screen, and a plan from its review to its closing check."""

import threading

import pytest
from support.model import Reply, call, chunk, ending, say

sizes = pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["80x24", "160x50"])
PLAN = {
    "goal": "Round once",
    "steps": ["Find the rounding", "Move it to the end"],
    "verification": "- totals match",
}
MENU = ["Plan ready  Round once", "plans/round-once.md", "› Preview", "Build in Auto"]


def wait_status(screen, words):
    screen.wait(lambda text: words in " ".join(text.splitlines()[-1].split()), words)


def prompts(model):
    return [m["content"] for m in model.requests[-1]["messages"] if m["role"] == "user"]


def in_review(screen, model, size=(80, 24)):
    model.script(call("create_plan", **PLAN))
    screen.start(size=size).send("/plan list what is wrong, and fix it")
    return screen.wait_idle(*MENU)


@sizes
def test_shift_tab_goes_round_and_the_engine_follows(screen, model, kerf, size):
    model.script(call("write_file", path="a", content="x"), say("One."))
    model.script(call("write_file", path="b", content="x"), say("Two."))
    screen.start(size=size).wait_for("Shift+Tab", "Ctrl+T tasks")
    screen.press("BTab")
    wait_status(screen, "Auto")
    screen.send("one")
    screen.wait_idle("One.")
    screen.press("BTab")
    wait_status(screen, "Plan")
    screen.send("two")
    screen.wait_idle("Two.")
    assert [(kerf.project / name).exists() for name in "ab"] == [True, False]
    screen.press("BTab")
    wait_status(screen, "Normal")


@sizes
def test_passing_through_auto_approves_nothing_but_resting_there_does(screen, model, kerf, size):
    model.script(call("write_file", path="a", content="x"), say("Written."))
    screen.start("go", size=size).wait_for("y yes")
    screen.press("BTab", "BTab")
    wait_status(screen, "Plan")
    screen.type("d")  # The keys come back 1 s after this, later than Auto would have been sent.
    screen.wait_for("> d")
    screen.wait_for("y yes")
    assert not (kerf.project / "a").exists()
    screen.press("BTab", "BTab")
    wait_status(screen, "Auto")
    screen.wait_idle("Written.")
    assert kerf.read("a") == b"x"


def test_the_commands_for_modes(screen):
    screen.start()
    for command, mode, said in [
        ("/auto", "Auto", "Auto is on"),
        ("/auto maybe", "Auto", "takes on, off or status"),
        ("/auto status", "Auto", "Auto is on"),
        ("/auto", "Normal", "Auto is off"),
        ("/plan execute", "Normal", "No plan is in review"),
        ("/plan list", "Normal", "No plan is saved"),
        ("/plan", "Plan", "What should kerf plan?"),
        ("/auto off", "Plan", "Auto is off"),
        ("/plan done", "Plan", "No plan is being built"),
        ("/plan status", "Plan", "Planning:"),
        ("/plan", "Normal", "Plan mode is off"),
    ]:
        screen.send(command)
        screen.wait_for(said)
        wait_status(screen, mode)


def test_new_starts_as_kerf_did_and_clear_leaves_plan(screen, model):
    model.script(say("Hello."))
    screen.start("--plan", "hi").wait_idle("Hello.")
    screen.press("BTab", "BTab")
    wait_status(screen, "Auto")
    screen.send("/new")
    screen.wait_for("2 new", "What should kerf plan?")
    screen.press("C-x")
    screen.wait_for("Hello.")
    screen.send("/clear")
    screen.wait_for("What should kerf do?")
    wait_status(screen, "Normal sandbox")


@sizes
def test_a_plan_is_read_built_and_checked(screen, model, kerf, size):
    text = in_review(screen, model, size)
    assert "2. Move it to the end" in text and "**" not in text
    assert "list what is wrong, and fix it" in prompts(model)[0]
    screen.press("p")
    assert "Plan ready" not in screen.wait_for("type to revise", "1. Find the rounding")
    screen.press("Escape")
    screen.wait_for(*MENU)

    building, checking = threading.Event(), threading.Event()
    checks = [{"item": "totals match", "passed": True, "evidence": "3 tests pass"}]
    model.script(
        call("write_file", path="a", content="x"),
        Reply([building, chunk({"content": "[DONE:1] [DONE:2]"}), *ending()]),
        Reply([checking, *call("complete_plan", verificationResults=checks).parts]),
        say("All built."),
    )
    screen.press("Down", "Down", "Enter")
    wait_status(screen, "Auto plan: building")
    assert "Plan ready" not in screen.wait_for("✓ write_file", "0/2", "Find the rounding")
    building.set()
    wait_status(screen, "Normal plan: checking")
    checking.set()
    screen.wait_idle("Closing check", "totals match: 3 tests pass", "All built.")
    wait_status(screen, "Normal sandbox")
    assert kerf.read("a") == b"x"


def test_a_revision_keeps_its_first_letter_and_builds_nothing(screen, model):
    in_review(screen, model)
    screen.press("p")
    screen.type("lease")
    assert "› Preview" not in screen.wait_for("> please\n", "Plan ready")
    screen.press("C-u")
    screen.wait_for(*MENU)
    screen.press("Down", "Down")
    screen.wait_for("› Build in Auto")
    screen.type("add")
    screen.wait_for("> add\n")
    screen.press("C-u")
    screen.wait_for(*MENU)
    screen.press("Enter")
    screen.wait_for("type to revise")
    model.script(call("update_plan", **{**PLAN, "goal": "Round and test"}))
    screen.send("put in a test")
    screen.wait_idle("Plan ready  Round and test", "› Preview")
    assert "put in a test" in prompts(model)[-1]
    assert len(model.requests) == 2


def test_execute_asks_for_the_mode_and_cancel_goes_back(screen, model):
    in_review(screen, model)
    model.script(say("Not yet."))
    screen.send("/plan execute")
    screen.wait_for("› Build in Normal")
    screen.press("Enter")
    screen.wait_idle("Not yet.")
    wait_status(screen, "Normal plan: building")
    screen.send("/plan status")
    screen.wait_for("0 of 2 steps are done", "Goal: Round once")
    screen.send("/plan cancel")
    screen.wait_for(*MENU)
    model.script(say("Nor now."))
    screen.send("/plan execute auto")
    screen.wait_idle("Nor now.")
    wait_status(screen, "Auto plan: building")


def test_plans_are_saved_listed_and_loaded_by_completion(screen, model):
    in_review(screen, model)
    screen.send("/plan save spare")
    screen.wait_for("Plan ready", "plans/spare.md")
    screen.send("/plan")
    screen.wait_gone("Plan ready")
    screen.send("/plan list")
    screen.wait_for("Saved plans", "  round-once", "  spare")
    screen.type("/plan load sp")
    screen.wait_for("› spare")
    screen.press("Tab", "Enter")
    screen.wait_for("Plan ready  Round once", "spare.md is in review")


@sizes
def test_a_plan_in_review_survives_a_restart(screen, model, size):
    in_review(screen, model, size)
    screen.kill()
    screen.start("--continue").wait_for("2. Move it to the end", *MENU)
    screen.quit()
    screen.start("--continue").wait_for("2. Move it to the end", *MENU)
    wait_status(screen, "Plan")
