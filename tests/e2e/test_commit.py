"""/commit, on the screen and with real git."""

import json
import threading

import pytest
from support.model import Reply, call, calls, say

QUESTION = "Commit this?"


def write(path, content):
    return "write_file", {"path": path, "content": content, "overwrite": True}


def change(screen, model, *writes):
    model.script(calls(*(writes or [write("a.txt", "new\n")])), say("Changed it."))
    screen.start("--auto", "--allow", "write:.env", "fix the totals", size=(120, 50))
    screen.wait_idle("Changed it.")


def propose(screen, model, message, hint=""):
    model.script(say(message))
    screen.send(f"/commit {hint}")
    return screen.wait_for(QUESTION)


def hook(kerf, name, script):
    kerf.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


@pytest.fixture
def repository(kerf):
    kerf.write("a.txt", "old\n")
    kerf.commit_all()


def test_it_commits_what_was_shown_and_nothing_else(screen, model, kerf):
    for name in "a.txt", "shared", "staged", "gone":
        kerf.write(name, "old\n")
    kerf.write(".gitignore", "ignored\n")
    kerf.commit_all()
    kerf.write("staged", "the user's\n")
    kerf.git("add", "staged")
    kerf.write("shared", "earlier line\nold\n")
    change(
        screen,
        model,
        write("a.txt", "new\n"),
        write("-n *", "odd\n"),
        write("ignored", "x\n"),
        write(".env", "TOKEN=hunter2\n"),
        ("edit_file", {"path": "shared", "edits": [{"oldString": "old", "newString": "new"}]}),
        ("delete_file", {"path": "gone"}),
    )
    asked = propose(screen, model, "```\n--Fix $(totals)\x1b[2J\n\n# Why.\n```", "mention rounding")
    assert "earlier line" in asked and "may hold secrets: .env" in asked and "by hunk" not in asked
    sent = json.dumps(model.requests[-1])
    assert all(part in sent for part in ("Start", "mention rounding", "+odd", "fix the totals"))
    assert "hunter2" not in sent and "tools" not in model.requests[-1]

    kerf.write("a.txt", "changed while asked\n")
    screen.answer("y")
    screen.wait_idle("✓ commit", "committed")
    assert kerf.git("log", "-1", "--format=%B") == "--Fix $(totals)␛[2J\n\n# Why.\n\n"
    assert kerf.git("show", "--name-status", "--format=") == (
        "A\t-n *\nM\ta.txt\nD\tgone\nM\tshared\n"
    )
    assert kerf.git("show", "HEAD:a.txt") == "new\n"
    assert kerf.git("status", "--short") == " M a.txt\nM  staged\n?? .env\n"

    model.script(say("Noted."))
    screen.send("next")
    screen.wait_idle("Noted.")
    assert kerf.git("rev-parse", "HEAD")[:7] in json.dumps(model.requests[-1])
    records = map(json.loads, kerf.journals()[0].read_text().splitlines())
    assert [r["usage"]["input"] for r in records if r["type"] == "usage"] == [1000]


def test_a_reason_drafts_again_and_a_bare_no_stops(screen, model, kerf, repository):
    change(screen, model, write("a.txt", "a long line of text\n" * 20000))
    propose(screen, model, "First draft")
    assert len(model.bodies[-1]) < 32000
    model.script(say("Second draft"))
    screen.answer("n")
    screen.send("shorter")
    screen.wait_for("Second draft", QUESTION)
    assert [m["content"] for m in model.requests[-1]["messages"][2:]] == [
        "First draft",
        "Write it again: shorter",
    ]
    screen.answer("n")
    screen.press("Enter")
    screen.wait_idle("Nothing was committed.")
    assert kerf.git("log", "--format=%s") == "Start\n"
    assert kerf.git("status", "--short") == " M a.txt\n"


def test_hooks_run_confined_and_may_refuse_but_not_add(screen, model, kerf, repository):
    change(screen, model)
    rounds = [
        (f"touch {kerf.home}/escaped; echo lint failed; exit 1", "pre-commit hook refused"),
        ("echo x > extra; git add extra", "A hook changed what"),
    ]
    for script, outcome in rounds:
        hook(kerf, "pre-commit", script)
        propose(screen, model, "Fix")
        screen.answer("y")
        screen.wait_idle(outcome, "lint failed")
        assert kerf.git("log", "--format=%s") == "Start\n"
    assert not (kerf.home / "escaped").exists()

    hook(kerf, "pre-commit", "git diff --cached --name-only > .git/seen")
    hook(kerf, "commit-msg", 'printf "\\nTicket: 7\\n" >> "$1"')
    hook(kerf, "post-commit", "git log -1 --format=%B >> .git/seen")
    propose(screen, model, "Fix")
    screen.answer("y")
    screen.wait_idle("✓ commit")
    assert kerf.read(".git/seen") == b"a.txt\nFix\n\nTicket: 7\n\n"


def test_each_obstacle_is_named_and_then_the_first_commit_is_made(screen, model, kerf):
    change(screen, model)

    def refused(text):
        screen.send("/commit")
        screen.wait_idle(text)

    refused("is not in a git repository")
    kerf.git("init", "--quiet")
    kerf.git("config", "user.name", "")
    refused("git does not know who you are")
    kerf.git("config", "user.name", "Test")
    merging = kerf.write(".git/MERGE_HEAD", "0" * 40 + "\n")
    refused("A merge is in progress")
    merging.unlink()

    kerf.git("config", "commit.gpgSign", "true")
    propose(screen, model, "Signed")
    screen.answer("y")
    screen.wait_idle("could not sign it")
    assert kerf.read(".git/COMMIT_EDITMSG") == b"Signed\n"
    kerf.git("config", "commit.gpgSign", "false")

    assert "main: the first commit, of 1 file" in propose(screen, model, "Begin")
    screen.answer("y")
    screen.wait_idle("✓ commit")
    assert (kerf.git("log", "--format=%s"), kerf.git("status", "--short")) == ("Begin\n", "")
    refused("There is nothing to commit")


def test_a_commit_made_meanwhile_is_not_lost(screen, model, kerf, repository):
    change(screen, model)
    propose(screen, model, "Late")
    kerf.git("commit", "--quiet", "--allow-empty", "--message", "Mine")
    screen.answer("y")
    screen.wait_idle("HEAD has moved meanwhile")
    assert kerf.git("log", "--format=%s") == "Mine\nStart\n"
    assert kerf.git("status", "--short") == " M a.txt\n"


def test_escape_and_a_restart_commit_nothing(screen, model, kerf, repository):
    change(screen, model)
    model.script(Reply([threading.Event()]))
    screen.send("/commit")
    screen.wait(lambda _: not model.steps)
    screen.press("Escape")
    screen.wait_idle("Stopped.")

    hook(kerf, "pre-commit", "echo checking; sleep 600")
    propose(screen, model, "Slow")
    screen.answer("y")
    screen.wait_for("checking")
    screen.press("Escape")
    screen.wait(lambda text: text.count("Stopped.") == 2)

    propose(screen, model, "Left open")
    screen.tmux("run-shell", f"kill {screen.pid}")
    screen.wait_exit()
    screen.start("--continue").wait_idle("Left open")
    model.script(call("run_command", command="true"), say("Going on."))
    screen.send("next")
    screen.wait_idle("Going on.")
    assert kerf.git("log", "--format=%s") == "Start\n"
