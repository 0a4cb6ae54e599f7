"""/detach, kerf attach and kerf sessions."""

import json
import os
import threading
from pathlib import Path

import pytest
from support.kerf import wait_until
from support.keys import KEY, PASSPHRASE, login, use_vendor
from support.model import Reply, call, chunk, ending, say
from support.server import SESSIONS, Server

EDIT = call("write_file", path="new.txt", content="new\n")
GATED = "echo ran >> log; echo waiting; until [ -e open ]; do sleep 0.05; done"


def servers(kerf):
    """Those that run, as they have announced themselves."""
    texts = [file.read_text() for file in kerf.home.glob(".local/state/kerf/**/serve/*.json")]
    return [server for server in map(json.loads, filter(None, texts)) if is_alive(server)]


def is_alive(server):
    try:
        return Path(f"/proc/{server['pid']}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.fixture(autouse=True)
def no_server_outlives(kerf, screen):
    yield
    screen.close()
    running = servers(kerf)
    for server in running:
        os.kill(server["pid"], 15)
    wait_until(lambda: not any(map(is_alive, running)))


def state(kerf, *flags):
    lines = kerf.run("sessions", "--json", *flags).stdout.splitlines()
    return [json.loads(line)["state"] for line in lines]


def records(kerf, kind):
    lines = kerf.journals()[0].read_text().splitlines()
    return [record for record in map(json.loads, lines) if record["type"] == kind]


def told(request):
    return [message["content"] for message in request["messages"] if message["role"] == "user"]


def test_a_running_turn_goes_on_in_a_server_that_is_started_for_it(kerf, screen, model):
    model.script(call("run_command", command=GATED), say("Finished."), say("Next done."))
    key = "a-key-from-the-flags"
    flags = ["--model", "test-model", "--base-url", model.url, "--api-key", key]
    screen.start("--auto", *flags, "go").wait_for("│ waiting")
    for typed in "/effort high", "use tabs", "!echo own > own", "and next", "/detach":
        screen.send(typed)
    screen.wait_for("Detaching after this tool has ended", "Esc stay")
    screen.press("Escape")
    screen.wait_for("The session stays here.")
    screen.send("/detach")
    screen.wait_for("Detaching after this tool has ended")
    kerf.write("open", "")
    assert screen.wait_exit() == 0
    session = kerf.journals()[0].stem
    assert f"To return: kerf attach {session}" in screen.text()
    assert "--resume" not in screen.text()

    wait_until(lambda: len(records(kerf, "turn_end")) == 3)
    assert [end["reason"] for end in records(kerf, "turn_end")] == ["done"] * 3
    assert kerf.read("log") == b"ran\n" and kerf.read("own") == b"own\n"
    assert [user["text"] for user in records(kerf, "user")] == ["go", "use tabs", "and next"]
    assert len(model.requests) == 3 and "use tabs" in "".join(told(model.requests[1]))
    assert model.requests[1]["reasoning_effort"] == "high"
    assert model.headers[-1]["Authorization"] == f"Bearer {key}"

    (server,) = servers(kerf)
    process = Path(f"/proc/{server['pid']}")
    assert os.getsid(server["pid"]) == server["pid"]
    assert {os.readlink(process / "fd" / fd) for fd in "012"} == {"/dev/null"}
    assert key.encode() not in (process / "cmdline").read_bytes()
    assert f"kerf attach {session}" in kerf.run("exec", "--continue", "more").stderr
    assert f"{session}  idle" in kerf.run("sessions").stdout

    screen.start("attach", ready="Next done.").wait_for("Auto", f"on {server['url'][7:]}")
    screen.send("/detach")
    assert screen.wait_exit() == 0 and state(kerf) == ["idle"]
    assert "Stopped the server" in kerf.run("serve", "stop").stdout
    assert state(kerf) == ["saved"]
    wait_until(lambda: not is_alive(server))


def test_an_approval_is_asked_again_and_the_server_ends_after_its_last_session(kerf, screen, model):
    model.script(EDIT, say("Written."))
    screen.start("write it", env={"KERF_SERVER_LINGER": "2"}).wait_for("y yes")
    screen.send("/detach")
    assert screen.wait_exit() == 0
    wait_until(lambda: state(kerf) == ["asking"])
    assert "does not name one session" in kerf.run("attach", "other").stderr
    screen.start("attach", "WRITE", "it").answer("y")
    assert screen.wait_idle("Written.").count("write_file") == 1
    screen.quit()
    wait_until(lambda: not servers(kerf))
    assert kerf.read("new.txt") == b"new\n" and len(records(kerf, "tool_start")) == 1
    assert [end["reason"] for end in records(kerf, "turn_end")] == ["done"]
    for command in ["attach"], ["serve", "stop"]:
        run = kerf.run(*command)
        assert run.status == 1 and "No server runs for this folder" in run.stderr


def test_other_terms_and_background_commands_are_told_first(kerf, screen, model):
    kerf.write(".agents/settings.json", '{"max_iterations": 7}')
    model.script(call("run_command", command="sleep 600", run_in_background=True), say("Started."))
    with Server(kerf, "--sandbox", "none", "--allow", "domain:example.org") as server:
        screen.start("--auto", "--trust", "go", size=(109, 24)).wait_idle("Started.")
        screen.send("/detach anyway")  # It cannot agree to what has not been said.
        text = " ".join(screen.wait_for("Not detached.", "1 in background").split())
        assert (
            "Background commands cannot move, and would be stopped. The sandbox would be none, not "
            "full. This folder's own set-up would be ignored. The server differs in these settings "
            "and rules: max_iterations, allow domain:example.org."
        ) in text
        assert server.call("GET", SESSIONS)[0]["state"] == "saved"
        screen.send("/new")
        screen.wait_for("2 new")
        screen.press("C-x")
        screen.send("/detach anyway")
        screen.wait_for("To return: kerf attach", "What should kerf do?")
        assert server.call("GET", SESSIONS)[0]["state"] == "idle"


def test_a_failed_hand_over_leaves_the_turn_going_here(kerf, screen, model):
    step = threading.Event()
    model.script(Reply([chunk({"content": "Looking."}), step, *call("list_file").parts]))
    model.script(say("Still here."), say("And that."))
    screen.start("--auto", "go", size=(120, 30)).wait_for("Looking.")
    screen.send("/effort low")
    screen.send("!echo queued > queued")
    screen.send("/detach")
    screen.wait_for("Detaching after this step")
    kerf.settings(sandbox="basic")  # After the server has given its terms.
    step.set()
    screen.wait_idle("Not detached. The server's sandbox", "Still here.", "Auto")
    wait_until(lambda: len(records(kerf, "turn_end")) == 2)
    assert kerf.read("queued") == b"queued\n" and state(kerf) == ["saved"]
    assert model.requests[-1]["reasoning_effort"] == "low"
    assert [end["reason"] for end in records(kerf, "turn_end")] == ["done"] * 2


@pytest.mark.slow
def test_a_command_that_has_run_keeps_the_session_until_it_is_answered(kerf, screen, model):
    model.script(call("run_command", command="echo ran >> log"), say("Finished."))
    screen.start("go").wait_for("y yes")
    screen.send("/detach")
    screen.wait_for("Detaching after your answer")
    screen.answer("y")
    assert screen.wait_exit() == 0
    wait_until(lambda: records(kerf, "turn_end"))
    assert kerf.read("log") == b"ran\n" and records(kerf, "assistant")[-1]["text"] == "Finished."


@pytest.mark.slow
def test_a_draft_holds_it_back_and_a_worktree_moves_whole(kerf, screen, model):
    kerf.write(".gitignore", "built\n")
    kerf.commit_all()
    step = threading.Event()
    model.script(call("run_command", command="echo kept > built"))
    model.script(Reply([chunk({"content": "Looking."}), step, *call("list_file").parts]))
    model.script(call("run_command", command="cat built"), Reply([*ending()]))
    screen.start("--auto").send("/new --worktree go")
    screen.wait_for("Looking.")
    screen.send("/detach")
    screen.type("half a thought")
    screen.wait_for("> half a thought")
    step.set()
    screen.wait_for("Detaching after you send or clear")
    screen.press("C-c")
    screen.wait_for("To return: kerf attach")
    wait_until(lambda: records(kerf, "turn_end"))
    assert "kept" in model.results()[-1]


@pytest.mark.slow
def test_the_server_has_the_profile_the_passphrase_and_the_trust_answer(kerf, screen, model):
    assert kerf.run("profile", "create", "work").status == 0
    file = use_vendor(kerf, model)
    file.replace(file.parent / "profiles/work/settings.json")
    kerf.env["KERF_PASSPHRASE"] = PASSPHRASE
    assert login(kerf, "--profile", "work").status == 0
    del kerf.env["KERF_PASSPHRASE"]
    kerf.write(".agents/settings.json", '{"max_iterations": 7}')
    model.script(EDIT, say("Written."))
    screen.start("--profile", "work", "go", ready="Passphrase of your keys").send(PASSPHRASE)
    screen.wait_for("Trust this folder?")
    screen.answer("y")
    screen.wait_for("new.txt")
    screen.send("/model other-model")
    screen.wait_for("The model is other-model")
    screen.send("/detach")
    assert screen.wait_exit() == 0 and "--profile work" in screen.text().replace("\n", "")
    screen.start("attach", "--profile", "work").answer("y")
    assert "are ignored" not in screen.wait_idle("Written.")
    assert model.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert model.requests[-1]["model"] == "other-model"


@pytest.mark.slow
def test_a_session_with_a_remote_workspace_is_detached_and_listed(kerf, screen, model):
    elsewhere = kerf.root / "elsewhere"
    elsewhere.mkdir()
    model.script(EDIT, say("Written."))
    with Server(kerf, cwd=elsewhere) as server:
        screen.start("--remote-env", server.url, "go").wait_for("y yes")
        screen.send("/detach")
        assert screen.wait_exit() == 0
        screen.start("attach").answer("y")
        screen.wait_idle("Written.")
        screen.quit()
        assert (elsewhere / "new.txt").read_text() == "new\n"
        assert state(kerf, "--remote-env", server.url) == ["saved"]
        assert kerf.run("serve", "stop").status == 0
