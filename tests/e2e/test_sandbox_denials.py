"""Naming what the sandbox refused, and running it again outside."""

import socket

import pytest
from support.model import call, say
from support.sandbox import at_full, connect, listen

pytestmark = pytest.mark.usefixtures("level")


@pytest.mark.parametrize(
    ("level", "text", "row", "hint"),
    [
        ("full", "touch ~/file", "blocked by the sandbox: read-only path", "only the workspace"),
        ("full", "git config a.b c", "blocked by the sandbox: git's configuration", "git -c"),
        (
            "full",
            ": < /dev/tcp/127.0.0.1/{}",
            "perhaps blocked by the sandbox: own localhost",
            "its own",
        ),
        ("basic", "touch ~/file", "perhaps blocked by the sandbox: file access", "$TMPDIR"),
        ("basic", ": < /dev/tcp/127.0.0.1/{}", "blocked by the sandbox: no network", "no network"),
        ("basic", "unshare --user true", "blocked by the sandbox: system call", "namespaces"),
    ],
    indirect=["level"],
)
def test_a_denial_is_named_to_both(kerf, text, row, hint):
    kerf.commit_all()
    with listen(socket.AF_INET, ("127.0.0.1", 0)) as listener:
        text = text.format(listener.getsockname()[1])
        result = kerf.tool("run_command", command=text)
        assert result["summary"] == row
        assert hint in result["text"] and "outside_sandbox" in result["text"]
        assert "sandbox" not in kerf.tool("run_command", command=f"({text}) || true")["text"]


def test_an_ordinary_failure_is_not_blamed_on_the_sandbox(kerf):
    result = kerf.tool("run_command", command="echo 'could not resolve import' >&2; ls missing")
    assert "sandbox" not in result["text"] + result["summary"]


def test_leaving_needs_a_yes_even_in_auto(kerf):
    result = kerf.tool("run_command", command="touch ran", outside_sandbox=True)
    assert result["denied"] and "outside the sandbox" in result["text"]
    assert not (kerf.project / "ran").exists()


@pytest.mark.parametrize("level", ["none"], indirect=True)
def test_with_no_sandbox_by_choice_there_is_nothing_to_leave(kerf):
    assert not kerf.tool("run_command", command="true", outside_sandbox=True)["error"]


def test_an_approved_rerun_reaches_the_host_without_the_key(kerf, model, screen):
    kerf.env["SSH_AUTH_SOCK"] = str(kerf.home / "agent")
    with listen(socket.AF_UNIX, kerf.env["SSH_AUTH_SOCK"]):
        kerf.write("reach", f"{connect(socket.AF_UNIX, kerf.env['SSH_AUTH_SOCK'])}; env")
        steps = [("touch ~/file", False), ("touch ~/file; sh reach", True), ("sh reach", False)]
        model.script(
            *[call("run_command", command=c, outside_sandbox=o) for c, o in steps], say("Done.")
        )
        screen.start("--auto", "go")
        screen.wait_for(
            "blocked by the sandbox", "Run this outside the sandbox?", "all your rights"
        )
        assert not (kerf.home / "file").exists()
        screen.answer("y")
        screen.wait_idle("Done.")
    _, outside, inside = model.results()
    assert outside.startswith("reached\n") and "SSH_AUTH_SOCK=" in outside
    assert "test-key" not in outside
    assert "reached" not in inside and "SSH_AUTH_SOCK=" not in inside
    assert (kerf.home / "file").exists()


@at_full
@pytest.mark.parametrize(
    ("arguments", "denied"),
    [
        ({}, False),
        ({"command": "git push origin main; cat ~/.gitconfig"}, True),
        ({"command": "git fetch"}, True),
        ({"env": {"GIT_SSH_COMMAND": "other"}}, True),
        ({"cwd": ".."}, True),
    ],
)
def test_a_rule_lets_just_its_command_out(kerf, arguments, denied):
    kerf.commit_all()
    remote = kerf.home / "remote.git"
    kerf.git("init", "--quiet", "--bare", remote)
    kerf.git("remote", "add", "origin", remote)
    kerf.settings(permissions={"allow": ["outside:git push"]})
    push = {"command": "git push origin main", "outside_sandbox": True}
    assert kerf.tool("run_command", **push | arguments).get("denied", False) == denied
    assert (remote / "refs/heads/main").exists() != denied


@at_full
def test_a_rule_for_the_sandbox_lets_nothing_out_and_its_refusal_holds(kerf):
    kerf.settings(permissions={"allow": ["command:true", "outside:rm"], "deny": ["command:rm"]})
    assert "approval" in kerf.tool("run_command", command="true", outside_sandbox=True)["text"]
    assert "rules" in kerf.tool("run_command", command="rm a", outside_sandbox=True)["text"]
