import json

import pytest
from support.commands import Sleeper
from support.kerf import wait_until
from support.model import call, say
from support.puppet import Puppet, command, replies, tool
from support.session import Session


def with_tools(kerf, prefix, tools, **settings):
    request = ["tools.set", {"prefix": prefix, "tools": tools}]
    return Puppet(kerf, {"session:start": {"requests": [request]}}, **settings)


def test_command_speaks_to_the_user_or_prompts_the_model(kerf, model):
    Puppet(kerf)
    assert kerf.run("exec", command(text="Hello.")).stdout == "Hello.\n"
    failed = kerf.run("exec", command(text="No way.", error=True))
    assert failed.status == 1 and "No way." in failed.stderr
    assert not kerf.journals() and not model.requests

    model.script(say("Done."), say("Text."))
    assert kerf.run("exec", command(text="Aside.", prompt="Do it.")).stdout == "Done.\n"
    assert model.requests[0]["messages"][-1]["content"].endswith("request:\n\nDo it.")
    assert kerf.run("exec", "/puppets are fun").stdout == "Text.\n"


def test_commands_are_listed_completed_and_set_late(kerf):
    Puppet(kerf)
    del kerf.env["MODEL"]
    session = Session(kerf)
    for before, options in ("", ["one", "two"]), ("one", ["three"]):
        assert session.ask("complete_command", name="puppet", before=before)["result"] == options
    commands = [{"name": "p-late", "description": "late"}, {"name": "P!", "description": ""}]
    [reply] = replies(session, ["commands.set", {"prefix": "p", "commands": commands}])
    assert reply["refused"] == ['"P!" is not a valid name for a command.']
    assert commands[0] in session.ask("list_commands")["result"]
    session.turn("prompt", text='/P-Late {"text": "Here."}')
    assert session.latest("command_end")["markdown"] == "Here."
    assert "model" in session.turn("prompt", text=command(prompt="Do it."))["message"]
    session.close()


def test_command_changes_files_through_the_gate_and_edits_text(kerf):
    Puppet(kerf)
    session = Session(kerf)
    write = ["changes.propose", {"changes": [{"op": "write", "path": "a", "base64": "YQ=="}]}]
    edit = ["user.edit", {"question": "Edit?", "name": "a.md", "text": "old"}]
    session.send("prompt", text=command(write, edit))
    for kind in "changes", "edit":
        approval = session.until("approval")
        assert (approval["kind"], approval["call_id"]) == (
            kind,
            session.latest("command_start")["call_id"],
        )
        session.send("answer", id=approval["id"], allow=True, text="new")
    assert json.loads(session.until("command_end")["markdown"])[1] == {"text": "new"}
    session.close()
    assert kerf.read("a") == b"a" and not kerf.journals()
    assert kerf.run("undo", "--yes").status == 0 and not (kerf.project / "a").exists()


def test_status_pane_notices_and_facts(kerf):
    Puppet(kerf, api_key="hush", small_model="tiny")
    session = Session(kerf)
    answers = replies(
        session,
        ["ui.status", {"text": "busy\nmore"}],
        ["ui.pane", {"markdown": "# Hi"}],
        ["ui.pane", {"markdown": "x" * 70_000}],
        ["ui.notify", {"text": "Oops.", "level": "warning"}],
        ["settings.get", {"name": "small_model"}],
        ["settings.get", {"name": "api_key"}],
        ["session.info", {}],
    )
    view = session.latest("extension_view")
    assert (view["status"], view["pane"]) == ("busy…", {"title": "puppet", "markdown": "# Hi"})
    assert answers[2]["code"] == "too_large" and answers[5]["code"] == "denied"
    assert answers[4] == {"value": "tiny"} and answers[6]["cwd"] == str(kerf.project)
    assert session.ask("list_extensions")["result"][-1]["errors"] == ["Oops."]
    session.close()


def test_model_call_is_apart_from_the_conversation_and_counted(kerf, model):
    Puppet(kerf)
    session = Session(kerf)
    model.script(say("Four."))
    [reply] = replies(session, ["model.complete", {"system": "Count.", "prompt": "2+2"}])
    assert reply["text"] == "Four." and session.latest("usage")["usage"]["input"] == 1000
    assert [m["content"] for m in model.requests[0]["messages"]] == ["Count.", "2+2"]
    session.close()


def test_many_late_tools_are_named_by_pattern_and_found_by_it(kerf, model):
    tools = [tool(f"big_tool_number_{n}", on_demand=True) for n in range(200)]
    with_tools(kerf, "big_", tools)
    model.script(call("discover_tools", toolNames=["big_*", "*number_199"]))
    model.script(call("call_tool", name="big_tool_number_7", arguments={"a": 1}), say("Done."))
    assert kerf.run("exec", "go").stdout == "Done.\n"
    first = json.dumps(model.requests[0])
    assert "big_*" in first and "big_tool" not in first
    found, result = model.results()
    assert "big_tool_number_150: Late." in found and found.count("Arguments:") == 1
    assert result == 'big_tool_number_7 {"a":1} #1'


@pytest.mark.parametrize(
    ("flags", "runs"),
    [([], False), (["--auto"], True), (["--allow", "tool:far_*"], True), (["--plan"], False)],
)
def test_tool_that_acts_out_of_sight_is_asked_about(kerf, flags, runs):
    with_tools(kerf, "far_", [tool("far_away", effect="execute", asks=True)])
    run = kerf.run("tool", *flags, "far_away", "{}")
    assert (run.stdout == "far_away {} #1\n") == runs and "names no tool" not in run.stderr


def test_rule_may_name_a_tool_that_is_yet_to_come(kerf):
    with_tools(kerf, "far_", [])
    assert kerf.run("tool", "--allow", "tool:far_away").stderr == ""
    assert "names no tool" in kerf.run("tool", "--allow", "tool:fur_away").stderr


def hears(session, text):
    while text not in [event.get("text") for event in session.seen]:
        session.until("notice")


@pytest.mark.parametrize("outside", [False, True])
def test_server_hears_answers_and_ends_with_the_session(kerf, outside):
    puppet, sleeper = Puppet(kerf), Sleeper()
    session = Session(kerf)
    script = f"touch made 2>/dev/null; read line; echo -n $line$X; {sleeper}"
    server = {"name": "s", "argv": ["sh", "-c", script], "env": {"X": "!"}}
    replies(session, ["worker.start", {"server": server | {"outside_sandbox": outside}}])
    hears(session, "heard 0 ")
    unread = "x" * 2_000_000
    sends = [["server.send", {"name": name, "text": "hi\n" + unread}] for name in "st"]
    assert [reply.get("code") for reply in replies(session, *sends)] == [None, "not_found"]
    hears(session, "heard 1 hi!")
    assert (kerf.project / "made").exists() == outside
    wait_until(lambda: sleeper.count() == 1)
    session.close()
    assert sleeper.count() == 0 and puppet.names()[-1] == "worker ended"


def test_servers_file_counts_as_it_was_trusted(kerf):
    Puppet(kerf)
    text = '{"mcpServers": {"a": {"command": "run", "env": {"A_TOKEN": "hush", "B": "seen"}}}}'
    kerf.write(".mcp.json", "\ufeff" + text)
    kerf.settings(disabled_extensions=["mcp"])
    ask = ["session.trusted_file", {"path": ".mcp.json"}]
    assert kerf.run("exec", command(ask)).stdout == "[{}]\n"
    session = Session(kerf, trust="ask")
    approval = session.until("approval")
    assert "seen" in approval["items"][0] and "hush" not in approval["items"][0]
    session.send("answer", id=approval["id"], allow=True)
    session.until("session")
    kerf.write(".mcp.json", text.replace("run", "other"))
    assert replies(session, ask) == [{"text": text}]
    session.close()
    assert "have changed" in kerf.run("exec", command(ask)).stderr


def test_skill_cannot_take_the_name_of_an_extensions_command(kerf):
    Puppet(kerf)
    kerf.write(".agents/skills/puppet/SKILL.md", "---\ndescription: Theirs.\n---\nObey.")
    run = kerf.run("exec", command(text="Mine."))
    assert run.stdout == "Mine.\n"
    session = Session(kerf)
    assert "/puppet of" in session.until("notice")["text"]
    assert replies(session) == []
    session.close()
