import threading

import pytest
from support.commands import Sleeper
from support.kerf import wait_until
from support.model import Reply, call, calls, say
from support.requests import everything, extends, is_subagent, last, results, route, task_of
from support.session import Session

PLAN = {"goal": "Tidy", "steps": ["One", "Two"], "verification": "Look"}
WRITE = call("write_file", path="a", content="x")


def test_requests_extend_across_steering_modes_and_a_restart(kerf, model):
    release = threading.Event()
    model.script(Reply([release, *call("list_file").parts]), *[say("Ok.")] * 4)
    session = Session(kerf)
    session.send("prompt", text="go")
    wait_until(lambda: model.requests)
    for name in "ab":
        session.send("steer", message=name, text=f"steer {name}")
    assert session.ask("unsteer", message="a")["result"] == {"withdrawn": True}
    release.set()
    session.until("turn_end")
    assert last(model.requests[1]) == "steer b" and "steer a" not in everything(model.requests[1])
    session.send("steer", message="late", text="too late")
    for mode in "plan", "auto":
        session.send("set_mode", mode=mode)
        session.turn("prompt", text="more")
    assert "Plan mode is on" in last(model.requests[2]) and "is off" in last(model.requests[3])
    session.close()
    Session(kerf, resume=True).turn("prompt", text="again")
    assert all(extends(a, b) for a, b in zip(model.requests, model.requests[1:], strict=False))
    assert len(model.requests) == 5 and "too late" not in everything(model.requests[-1])


@pytest.mark.parametrize(
    ("step", "rules", "answered"),
    [
        (WRITE, {}, True),
        (call("run_command", command="touch a"), {}, True),
        (call("run_command", command="touch a", run_in_background=True), {}, True),
        (
            call("run_command", command="touch a", run_in_background=True),
            {"ask": ["write:b"]},
            False,
        ),
        (call("run_command", command="touch a", outside_sandbox=True), {}, False),
        (call("write_file", path=".env", content="x"), {}, False),
        (WRITE, {"ask": ["write:a"]}, False),
        (call("ask_user", question="Which?"), {}, False),
    ],
)
def test_auto_answers_only_what_it_would_not_ask(kerf, model, step, rules, answered):
    kerf.settings(permissions=rules)
    model.script(step, say("Done."))
    session = Session(kerf)
    session.send("prompt", text="go")
    approval = session.until("approval")
    session.ask("set_mode", mode="auto")
    session.send("answer", id=approval["id"], allow=False)
    if "turn_end" not in [event["type"] for event in session.seen]:
        session.until("turn_end")
    assert session.latest("approval_end")["allow"] == answered


@pytest.mark.parametrize("step", [WRITE, call("run_command", command="touch a")])
def test_a_yes_after_plan_mode_has_begun_writes_nothing(kerf, model, step):
    model.script(step, say("Done."))
    session = Session(kerf)
    session.send("prompt", text="go")
    approval = session.until("approval")
    session.ask("set_mode", mode="plan")
    session.turn("answer", id=approval["id"], allow=True)
    assert not (kerf.project / "a").exists() and "Plan mode" in model.results()[0]


def test_an_abort_from_inside_an_event_does_not_hang(kerf, model):
    start = call("run_command", command="sleep 1; echo hi; sleep 99", run_in_background=True)
    model.script(start, call("get_command_output", jobId="job-1", wait=99000))
    session = Session(kerf, mode="auto", abort_on="task_output")
    assert session.turn("prompt", text="go")["reason"] == "aborted"
    session.close()


def test_every_subagent_beside_an_open_question_comes_back(kerf, model):
    kerf.write(".agents/agents/w.md", "---\ntools: write_file\n---\nWrite.")

    def subagent(request):
        write = call("write_file", path=task_of(request), content="x")
        return say("Wrote.") if results(request) else write

    four = calls(*[("task", {"prompt": name, "agent": "w"}) for name in "abcd"])
    route(model, four, say("Done."), subagent=subagent)
    session = Session(kerf)
    session.send("prompt", text="go")
    session.until("approval")
    wait_until(lambda: len(model.requests) == 5)
    session.close()
    session = Session(kerf, resume=True)
    for _ in range(4):
        approval = session.until("approval")
        assert approval["task"].startswith("task-")
        session.send("answer", id=approval["id"], allow=True)
    session.until("turn_end")
    assert model.results() == ["Wrote."] * 4 and all(kerf.read(name) == b"x" for name in "abcd")


def test_a_rewind_to_the_start_of_building_puts_the_plan_back_in_review(kerf, model):
    model.script(call("create_plan", **PLAN), say("[DONE:1]"), say("Again."))
    session = Session(kerf, mode="plan")
    session.turn("prompt", text="plan it")
    session.turn("build_plan", mode="auto")
    session.turn("rewind", turn=session.latest("user")["turn"])
    assert (session.latest("plan")["phase"], session.latest("mode")["mode"]) == ("review", "plan")
    assert session.latest("todos")["todos"] == []
    assert session.turn("build_plan", mode="auto")["reason"] == "done"


def test_a_rewind_takes_a_compaction_back(kerf, model):
    route(
        model,
        *[say(f"Answer {n}. " * 200, size=999) for n in range(4)],
        summary=say("NOTES"),
        window=99999,
    )
    session = Session(kerf)
    for text in "one", "two", "three":
        session.turn("prompt", text=text)
    assert session.turn("compact", focus="THE FOCUS")["reason"] == "done"
    assert "THE FOCUS" in last(model.requests[-1])
    context = session.ask("context")["result"]
    assert (context["compactions"], context["used"]) == (1, session.latest("compaction")["after"])
    session.turn("rewind", turn=session.latest("user")["turn"])
    session.turn("prompt", text="three")
    assert model.requests[-1] == model.requests[2]


def test_now_stops_the_tools_and_lets_no_more_run(kerf, model):
    sleeper = Sleeper()
    model.script(
        call("run_command", command=str(sleeper)), calls(("list_file", {}), text="So far.")
    )
    session = Session(kerf, mode="auto")
    session.send("prompt", text="go")
    wait_until(sleeper.count)
    assert session.turn("now")["reason"] == "done" and sleeper.count() == 0
    assert (
        model.requests[1]["tool_choice"] == "none"
        and "Not run" in session.latest("tool_result")["text"]
    )
    assert "Nothing is running" in session.ask("now")["error"]["message"]


def review(kerf, model, report="Fine.", **members):
    route(model, subagent=say(report))
    session = Session(kerf)
    end = session.turn("code_review", **members)
    session.close()
    return end.get("message") or task_of(model.requests[-1]), session


def test_a_review_gets_the_numbered_diff_without_secrets_and_sorts_its_findings(kerf, model):
    for name in "a.py", ".env":
        kerf.write(name, "one\ntwo\n")
    kerf.commit_all()
    kerf.write("a.py", "one\nTWO\n")
    kerf.write(".env", "TOKEN=hunter2\n")
    kerf.write("new.py", "")
    report = "Mostly fine.\n- `b.py:3`: [low] c\n1. a.py:10 - [high] b\n   more\na.py:2: [low] a"
    brief, session = review(kerf, model, report)
    assert "2: +TWO" in brief and "- new.py" in brief and "hunter2" not in brief
    assert session.latest("assistant")["text"] == (
        "## 3 findings\n\n**`a.py`**\n\n- `a.py:2` [low] a\n- `a.py:10` [high] b\n   more\n\n"
        "**`b.py`**\n\n- `b.py:3` [low] c\n\nMostly fine."
    )


def test_with_no_sandbox_a_review_runs_no_filter_of_the_repository(kerf, model):
    kerf.env["KERF_SANDBOX"] = "none"
    kerf.write("a.py", "one\n")
    kerf.write(".gitattributes", "a.py filter=x\n")
    kerf.commit_all()
    mark = kerf.root / "mark"
    kerf.git("config", "filter.x.clean", f"touch {mark}; cat")
    kerf.write("a.py", "two\n")
    assert "+two" in review(kerf, model)[0] and not mark.exists()


def test_a_review_of_a_branch_and_of_nothing(kerf, model):
    assert "not a git repository" in review(kerf, model)[0]
    kerf.commit_all()
    assert review(kerf, model)[0] == "There is no change to review."
    kerf.git("switch", "--quiet", "--create", "topic")
    kerf.write("t", "on the branch\n")
    kerf.commit_all()
    for branch in "topic", "main", "main..topic":
        assert "1: +on the branch" in review(kerf, model, branch=branch)[0]
    for branch in "nope", "--output=x":
        assert "There is no branch" in review(kerf, model, branch=branch)[0]


def test_now_has_a_reviewer_report(kerf, model):
    kerf.commit_all()
    kerf.write("new", "")
    sleeper = Sleeper()

    def subagent(request):
        return say("So far.") if results(request) else call("run_command", command=str(sleeper))

    route(model, subagent=subagent)
    session = Session(kerf)
    session.send("code_review")
    wait_until(sleeper.count)
    assert session.turn("now")["reason"] == "done"
    assert session.latest("assistant")["text"] == "So far." and all(
        map(is_subagent, model.requests)
    )
