"""discover_tools and call_tool."""

import json

from support.crowd import crowd
from support.model import call, say

EVERYDAY = {"read_file", "write_file", "edit_file", "delete_file", "glob", "grep", "tree"}
EVERYDAY |= {"list_file", "discover_tools", "call_tool"}
ON_DEMAND = {"apply_patch", "move_file", "make_dir", "file_diff"}


def test_a_model_discovers_a_tool_and_calls_it(kerf, model):
    kerf.write("a", "1")
    model.script(
        call("discover_tools", toolNames=["move_file"]),
        call("call_tool", name="move_file", arguments={"path": "a", "to": "b"}),
        say("Done."),
    )
    run = kerf.run("exec", "--auto", "--json", "Rename a")
    described, moved = model.results()
    assert '"required":["path","to"]' in described and moved == "Moved a to b."
    assert kerf.read("b") == b"1"
    assert run.events("tool_start")[-1]["subject"] == "move_file a"
    result = run.events("tool_result")[-1]
    assert (result["summary"], result["data"]) == ("to b", {"path": "a", "to": "b"})


def test_only_everyday_tools_are_sent_and_they_are_small(kerf, model):
    model.script(say("Hello."))
    kerf.run("exec", "Hi")
    tools = {tool["function"]["name"]: tool for tool in model.requests[0]["tools"]}
    assert tools.keys() >= EVERYDAY and not tools.keys() & ON_DEMAND
    assert len(json.dumps([tools[name] for name in EVERYDAY], separators=",:")) < 5000


def test_an_unknown_name_does_not_spoil_the_others(kerf):
    result = kerf.tool("discover_tools", toolNames=["make_dir", "nonsense"])
    assert not result["error"] and "nonsense" in result["text"]
    (tool,) = result["data"]["tools"]
    assert (tool["name"], tool["inputSchema"]["required"]) == ("make_dir", ["path"])
    assert len(result["data"]["errors"]) == 1
    assert kerf.tool("discover_tools", toolNames=["nonsense"])["error"]
    assert kerf.tool("discover_tools", toolNames=["make_dir"] * 51)["error"]


def test_the_inner_tools_failures_come_through(kerf):
    assert kerf.tool("call_tool", name="nonsense")["error"]
    unchecked = kerf.tool("call_tool", name="make_dir")
    assert unchecked["error"] and "path" in unchecked["text"]
    failed = kerf.tool("call_tool", name="move_file", arguments={"path": "a", "to": "b"})
    assert failed["error"] and "a does not exist" in failed["text"]


def test_the_inner_tool_still_needs_approval(kerf, model):
    model.script(call("call_tool", name="make_dir", arguments={"path": "d"}), say("Done."))
    run = kerf.run("exec", "--json", "Make d")
    assert run.events("tool_result")[-1]["error"]
    assert not (kerf.project / "d").exists()


def test_first_request_stays_small_with_many_servers_and_skills(kerf, model):
    model.script(say("1"), call("discover_tools", toolNames=["mcp__*"]), say("2"))
    kerf.run("exec", "hi")
    crowd(kerf)
    kerf.run("exec", "hi")
    bare, crowded = map(len, model.bodies[:2])
    assert bare <= 12_000 and 0 < crowded - bare <= 6_000
    assert b"skill-number-" in model.bodies[1] and model.results()[0].count("\nmcp__") == 200


def test_upper_bounds_are_checked_but_not_sent(kerf, model):
    model.script(call("ask_user", question="?" * 2001), say("Done."))
    kerf.run("exec", "hi")
    assert b"maxLength" not in model.bodies[0] and b"maxItems" not in model.bodies[0]
    assert "at most 2000" in model.results()[0]
