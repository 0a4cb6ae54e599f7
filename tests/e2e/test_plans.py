import os

import pytest
from support.model import call, calls, say
from support.requests import everything, extends, last, own_requests, results, route
from support.sandbox import at_every_level, python
from support.tree import picture

PLAN = {
    "goal": "Round totals once",
    "steps": ["Reproduce it", "Fix\ntotal.py"],
    "verification": "1. pytest passes",
    "key_files": ["cart/total.py"],
    "risks": "1. Old orders",
}
PATH = ".agents/plans/round-totals-once.md"
CHECKS = [
    {"item": "pytest", "passed": True, "evidence": "3 passed"},
    {"item": "lint", "passed": False, "evidence": "2 errors"},
]

WRITING_COMMANDS = [
    "echo x >> a; echo x > new; mkdir d; rm a; mv b c; ln a $TMPDIR/h; echo x >> $TMPDIR/h",
    "sed -i s/a/b/ a; truncate -s0 b; mkfifo p; ln -s a l; echo x > build/o; cp b /proc/self/cwd/e",
    "chmod 777 a; chmod 700 . build; touch -d 2001-01-01 b; chattr +d a",
    python("import os; os.setxattr('a', 'user.k', b'v')"),
    python("import os; os.fchmod(os.open('a', os.O_RDONLY), 0o600)"),
    python("import ctypes; ctypes.CDLL(None).syscall(452, -100, b'a', 0o600, 0)"),
    "git commit --allow-empty -m x; git branch other; git stash; git tag t; git config a.b c",
    "mkdir -p .agents/plans; echo x > .agents/plans/p.md; mount -o remount,rw .; echo x > a",
]
PATCH = "*** Begin Patch\n*** Add File: patched\n+x\n*** End Patch\n"
WRITING_CALLS = [
    ("write_file", {"path": "new", "content": "x"}),
    ("write_file", {"path": ".agents/plans/p.md", "content": "x"}),
    ("edit_file", {"path": "a", "edits": [{"oldString": "a", "newString": "z"}]}),
    ("delete_file", {"path": "a"}),
    ("make_dir", {"path": "d"}),
    ("move_file", {"path": "a", "to": "z"}),
    ("call_tool", {"name": "apply_patch", "arguments": {"patch": PATCH}}),
    ("propose", {"changes": [{"op": "delete", "path": "a"}]}),
    ("propose_as_reader", {"changes": [{"op": "delete", "path": "a"}]}),
    ("run_command", {"command": "rm a", "outside_sandbox": True}),
    ("run_command", {"command": "rm a", "run_in_background": True}),
    ("kill_command", {"jobId": "job-1"}),
    *[("run_command", {"command": command}) for command in WRITING_COMMANDS],
]
ALL_ALLOWED = {"allow": ["tool:*", "outside:rm", "command:rm", "write:**"]}


def set_scene(kerf):
    """Returns a function that describes all that could be changed."""
    for name in "a", "b", "build/kept":
        kerf.write(name, f"{name}\n")
    kerf.write(".gitignore", "build\n")
    kerf.commit_all()
    kerf.install("probe")
    kerf.settings(permissions=ALL_ALLOWED, guardrails="off")
    files = [kerf.project / name for name in ("a", "b")]
    return lambda: (
        {k: v for k, v in picture(kerf.project, ("sessions",)).items() if k != ".agents"},
        [(file.stat().st_mtime_ns, os.listxattr(file)) for file in files],
        kerf.project.stat().st_mode,
    )


@at_every_level
def test_plan_mode_changes_nothing_whatever_is_tried(kerf, model, level):
    describe = set_scene(kerf)
    kerf.write(".agents/agents/fixer.md", "---\ntools: write_file, run_command\n---\nFix.")
    before = describe()
    attempts = calls(*WRITING_CALLS)

    def subagent(request):
        return say("Tried.") if results(request) else attempts

    look = call("run_command", command="cat a; git log --format=%s")
    fixer = call("task", prompt="Do it.", agent="fixer")
    route(model, attempts, fixer, look, say("Done."), subagent=subagent)
    run = kerf.run("exec", "--plan", "--json", "go")
    assert run.status == 0 and describe() == before and not run.events("changes")
    answers = results(model.requests[-1])
    assert all("Plan mode changes nothing" in answers[n] for n in (*range(8), 9, 10, 11))
    assert ("no sandbox" if level == "none" else "a\nStart\n") in answers[-1]


@at_every_level
@pytest.mark.parametrize("kind", ["explore", "review", "auditor"])
def test_a_read_only_subagent_changes_nothing_whatever_is_tried(kerf, model, level, kind):
    describe = set_scene(kerf)
    tools = ", ".join({name for name, _ in WRITING_CALLS})
    kerf.write(".agents/agents/auditor.md", f"---\ntools: {tools}\nread_only: yes\n---\nAudit.")
    before = describe()
    tried = []

    def subagent(request):
        tried.extend(results(request))
        return say("Tried.") if tried else calls(*WRITING_CALLS)

    route(model, call("task", prompt="Go.", agent=kind), say("Done."), subagent=subagent)
    assert kerf.run("exec", "--auto", "go").status == 0
    assert len(tried) == len(WRITING_CALLS) and describe() == before


def test_those_commands_do_change_things_in_auto_mode(kerf, model):
    describe = set_scene(kerf)
    for command in WRITING_COMMANDS[1:5]:
        before = describe()
        kerf.tool("run_command", command=command)
        assert describe() != before, command


def plan_is_made(kerf, model, **changes):
    route(model, call("call_tool", name="create_plan", arguments={**PLAN, **changes}))
    return kerf.run("exec", "--plan", "--json", "fix the totals")


def test_a_plan_is_saved_shown_and_ends_the_turn(kerf, model):
    kerf.commit_all()
    route(model, call("create_plan", **PLAN, mermaid="graph TD; a-->b"))
    run = kerf.run("exec", "--plan", "fix the totals")
    saved = kerf.read(PATH).decode()
    assert run.status == 0 and run.stdout.strip() == saved.strip()
    for part in "## Plan", "**Goal:** Round", "2. Fix total.py", "**Risks / trade-offs:**", "a-->b":
        assert part in saved
    assert "Plan mode is on" in last(model.requests[0])
    assert kerf.git("status", "--porcelain", "-uall") == f"?? {PATH}\n"


def test_the_whole_way_from_plan_to_closing_check_extends_one_request(kerf, model):
    plan_is_made(kerf, model)
    route(model, call("update_plan", **{**PLAN, "steps": ["Test it", "Fix it"]}))
    run = kerf.run("exec", "--continue", "--json", "start with a test")
    assert run.events("mode")[0]["mode"] == "plan" and run.events("plan")[0]["phase"] == "review"
    assert b"1. Test it" in kerf.read(PATH)
    assert len(list((kerf.project / ".agents/plans").iterdir())) == 1

    write = ("write_file", {"path": "t", "content": "x"})
    route(
        model,
        calls(write, ("complete_plan", {"verificationResults": CHECKS}), text="[DONE:1] [DONE:9]"),
        say("That is all. [done:2]"),
        call("complete_plan", verificationResults=[{**CHECKS[0], "evidence": " "}]),
        call("complete_plan", verificationResults=CHECKS),
        say("Lint fails."),
        say("Hello."),
    )
    run = kerf.run("exec", "--continue", "--auto", "--json", "go ahead")
    assert [event["phase"] for event in run.events("plan")][1:] == ["building", "retro", "off"]
    assert [[t["status"][0] for t in event["todos"]] for event in run.events("todos")] == [
        ["i", "p"],
        ["c", "i"],
        ["c", "c"],
    ]
    answers = results(model.requests[-1])[-4:]
    assert kerf.read("t") == b"x" and "still open" in answers[1] and "no evidence" in answers[2]
    closing = run.events("tool_result")[-1]["data"]
    assert not closing["ok"] and "**Failed:** lint: 2 errors" in closing["markdown"]

    assert not kerf.run("exec", "--continue", "--json", "hi").events("plan")
    own = own_requests(model)
    assert all(extends(a, b) for a, b in zip(own, own[1:], strict=False))
    assert everything(own[-1]).count("check the work against its Verification") == 1


def test_leaving_plan_mode_is_told_once(kerf, model):
    route(model, say("What for?"), say("Ok."), say("Ok."))
    kerf.run("exec", "--plan", "hm")
    kerf.run("exec", "--continue", "--auto", "never mind")
    kerf.run("exec", "--continue", "and")
    assert everything(model.requests[-1]).count("Plan mode is off") == 1


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("I looked.\n\n## Plan\n\n1. One\n   1. inner\n2) Two\n", ["One", "Two"]),
        ("# plan: Tidy\r\n\r\n1. One\r\n\r\n### Verification\r\n1. Run\r\n", ["One"]),
        ("## Plan\n**Key files**:\n1. a.c\n\n**Steps**\n1. One\n```\n2. code\n```\n", ["One"]),
        ("## Plan\nNone yet.\n", None),
        ("```\n## Plan\n1. One\n```\n", None),
        ("## Planets\n1. Mercury\n", None),
    ],
)
def test_a_reply_can_be_the_plan(kerf, model, text, steps):
    route(model, say(text), say("Building."))
    phases = [e["phase"] for e in kerf.run("exec", "--plan", "--json", "tidy").events("plan")]
    assert phases == (["planning", "review"] if steps else ["planning"])
    todos = kerf.run("exec", "--continue", "--auto", "--json", "go").events("todos")
    assert [[todo["content"] for todo in event["todos"]] for event in todos] == [steps] * bool(
        steps
    )


def test_no_plan_of_the_users_is_overwritten(kerf, model):
    kerf.write(PATH, "mine")
    second = plan_is_made(kerf, model).events("plan")[-1]["path"]
    assert second.endswith("once-2.md") and kerf.read(PATH) == b"mine"
    kerf.write(second, "edited by hand")
    route(model, call("update_plan", **PLAN))
    third = kerf.run("exec", "--continue", "--json", "again").events("plan")[-1]["path"]
    assert kerf.read(second) == b"edited by hand" and b"## Plan" in kerf.read(third)


@pytest.mark.parametrize(
    ("goal", "name"),
    [("../../x y", "x-y"), ("???", "plan"), ("Größe " * 20, "größe-" * 7 + "größe")],
)
def test_the_goal_gives_a_safe_name(kerf, model, goal, name):
    assert (
        plan_is_made(kerf, model, goal=goal).events("plan")[-1]["path"]
        == f".agents/plans/{name}.md"
    )


def test_a_plan_that_cannot_be_saved_is_still_reviewed(kerf, model):
    (kerf.project / ".agents").mkdir()
    (kerf.project / ".agents/plans").symlink_to(kerf.home)
    run = plan_is_made(kerf, model)
    assert run.events("plan")[-1]["phase"] == "review" and not list(kerf.home.glob("*.md"))
    assert "Cannot save" in run.events("notice")[0]["text"]


def test_plans_are_only_for_plan_mode(kerf):
    assert "only in Plan mode" in kerf.tool("create_plan", **PLAN)["text"]
    assert not (kerf.project / ".agents/plans").exists()
    assert kerf.run("exec", "--plan", "--auto", "hi").status == 2
