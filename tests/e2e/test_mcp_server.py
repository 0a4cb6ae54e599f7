"""`kerf mcp-server`, driven by the official SDK of each era."""

import re
from pathlib import Path

import pytest
from support import mcp, media
from support.commands import Sleeper
from support.kerf import wait_until
from support.sdk import Bare
from support.server import Server

eras = pytest.mark.parametrize("era", ["handshake", "modern"])
FORMS = {"elicitation": {"form": {}}}
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": FORMS,
}


def begin(client, name, progress=False, **arguments):
    return client.begin("tools/call", {"name": name, "arguments": arguments}, progress=progress)


def use(client, name, **arguments):
    return client.result(begin(client, name, **arguments))


def words(result):
    return "\n".join(part.get("text", "") for part in result["content"])


@eras
def test_tools_are_listed_and_run_under_the_rules(sdk, kerf, era):
    del kerf.env["MODEL"]
    picture = media.picture()
    kerf.write("a.png", picture)
    mcp.configure(kerf, other={"command": "touch", "args": [str(kerf.root / "started")]})
    sdk.start(era, kerf, "mcp-server", "--allow", "write:notes/**")
    assert sdk.about["server"]["name"] == "kerf"
    assert sdk.about.get("version") == {"modern": "2026-07-28"}.get(era)
    tools = {tool["name"]: tool for tool in sdk.request("tools/list")["tools"]}
    assert not {"task", "todo", "ask_user", "create_plan", "call_tool"} & set(tools)
    assert tools["read_file"]["inputSchema"]["required"] == ["path"]
    hints = {name: [*tools[name]["annotations"].values()] for name in tools}
    assert hints["grep"] == [True, False, False]
    assert hints["apply_patch"] == [False, True, False]
    assert hints["run_command"] == [False, True, True]

    image = {"type": "image", "data": media.encoded(picture), "mimeType": "image/png"}
    assert use(sdk, "read_file", path="a.png")["content"][1] == image
    assert not use(sdk, "write_file", path="notes/a.txt", content="noted")["isError"]
    assert "notes/a.txt:1:noted" in words(use(sdk, "grep", pattern="noted"))
    wrong = use(sdk, "read_file")
    assert wrong["isError"] and "path" in words(wrong)
    denied = use(sdk, "write_file", path="b.txt", content="x")
    assert denied["isError"] and "--auto" in words(denied) and "--allow" in words(denied)
    assert "The user refused" not in words(denied)
    assert "ran" in words(use(sdk, "run_command", command=f"touch {kerf.home}/escaped; echo ran"))
    assert sdk.refusal("tools/call", name="task")[0] == -32602
    sdk.stop()
    made = [kerf.project / "b.txt", kerf.home / "escaped", kerf.root / "started"]
    assert [file for file in made if file.exists()] == kerf.journals() == []


@eras
def test_what_would_ask_is_elicited_with_its_diff(sdk, kerf, era):
    kerf.write("a.txt", "old\n")
    sdk.start(era, kerf, "mcp-server", capabilities=FORMS)
    edit = {"path": "a.txt", "edits": [{"oldString": "old", "newString": "new"}]}
    refusals = [
        {"action": "decline"},
        {"action": "accept", "content": {"decision": "Reject", "reason": "Too bold"}},
    ]
    for refusal in refusals:
        call = begin(sdk, "edit_file", **edit)
        sdk.answer(sdk.question(), **refusal)
        assert sdk.result(call)["isError"] and kerf.read("a.txt") == b"old\n"
    assert "Too bold" in words(sdk.result(call))

    call, form = begin(sdk, "edit_file", **edit), sdk.question()
    assert "modified file a.txt\n@@ -1 +1 @@\n-old\n+new" in form["message"]
    assert "1: old" in words(use(sdk, "read_file", path="a.txt"))
    *_, always = form["requestedSchema"]["properties"]["decision"]["enum"]
    sdk.answer(form, action="accept", content={"decision": always})
    assert not sdk.result(call)["isError"] and kerf.read("a.txt") == b"new\n"
    assert not use(sdk, "write_file", path="a.txt", content="newer\n", overwrite=True)["isError"]
    assert kerf.run("undo", "--yes").status == 0
    assert kerf.read("a.txt") == b"new\n"


@eras
def test_calls_overlap_report_progress_and_can_be_cancelled(sdk, kerf, era):
    sleeper = Sleeper()
    kerf.write("a.txt", "hello")
    sdk.start(era, kerf, "mcp-server", "--auto")
    running = begin(sdk, "run_command", progress=True, command=f"echo begun; {sleeper}")
    dropped = begin(sdk, "write_file", path="dropped.txt", content="x")
    waiting = [begin(sdk, "run_command", command=f"echo {n} >> order.txt") for n in range(3)]
    assert sdk.until(lambda news: "step" in news)["step"]["message"] == "begun\n"
    reads = [begin(sdk, "read_file", path="a.txt") for _ in range(20)]
    assert all("1: hello" in words(sdk.result(read)) for read in reads)
    assert not (kerf.project / "order.txt").exists()

    sdk.order("cancel", request=dropped)
    sdk.order("cancel", request=running)
    assert not any(sdk.result(call)["isError"] for call in waiting)
    assert (sleeper.count(), kerf.read("order.txt")) == (0, b"0\n1\n2\n")
    assert not (kerf.project / "dropped.txt").exists()


def test_cancelled_readers_give_up_their_places(sdk, kerf):
    sleeper = Sleeper()
    sdk.start("handshake", kerf, "mcp-server", "--auto")
    started = words(use(sdk, "run_command", command=str(sleeper), run_in_background=True))
    job = re.search(r"job[\w-]*\d", started)[0]
    readers = [begin(sdk, "get_command_output", jobId=job, wait=600000) for _ in range(16)]
    last = begin(sdk, "list_file")
    sdk.request("tools/list")
    for reader in readers:
        sdk.order("cancel", request=reader)
    assert not sdk.result(last)["isError"]
    wait_until(sleeper.count)
    sdk.stop()
    assert sleeper.count() == 0


def test_a_remote_sessions_tools_are_offered(sdk, kerf):
    with Server(kerf) as server:
        sdk.start("modern", kerf, "mcp-server", "--remote-session", server.url, capabilities=FORMS)
        call = begin(sdk, "write_file", path="a.txt", content="far")
        sdk.answer(sdk.question(), action="accept", content={"decision": "Allow once"})
        assert not sdk.result(call)["isError"]
        assert "1: far" in words(use(sdk, "read_file", path="a.txt"))
        sdk.stop()


def test_bad_requests_and_retries_are_refused(kerf):
    bare = Bare(kerf, "mcp-server")
    assert bare.request("initialize", protocolVersion="1")["result"]["protocolVersion"] == (
        "2025-11-25"
    )
    future = {"_meta": {**META, "io.modelcontextprotocol/protocolVersion": "2099-01-01"}}
    assert "2026-07-28" in bare.request("tools/list", **future)["error"]["data"]["supported"]
    write = {"name": "write_file", "arguments": {"path": "a.txt", "content": "x"}, "_meta": META}
    state = bare.request("tools/call", **write)["result"]["requestState"]
    yes = {"approval": {"action": "accept", "content": {"decision": "Allow once"}}}
    retry = {**write, "requestState": state, "inputResponses": yes}
    requests = [
        ("initialize", {}, -32602),
        ("resources/list", {}, -32601),
        ("tools/call", future, -32022),
        ("tools/call", {}, -32602),
        ("tools/call", {"name": "grep", "arguments": "x"}, -32602),
        ("tools/call", {**retry, "requestState": "forged"}, -32602),
        ("tools/call", {**retry, "arguments": {"path": "b.txt", "content": "x"}}, -32602),
    ]
    for method, params, code in requests:
        assert bare.request(method, **params)["error"]["code"] == code, (method, params)
    bare.write(b"not json\n")
    assert bare.next()["error"]["code"] == -32700

    again = bare.request("tools/call", **write, requestState=state)["result"]
    assert again["resultType"] == "input_required"
    assert "error" in bare.request("tools/call", **retry)
    empty = {"approval": {"action": "accept", "content": {}}}
    retry.update(requestState=again["requestState"], inputResponses=empty)
    assert bare.request("tools/call", **retry)["result"]["isError"]
    assert bare.close() == 0 and not (kerf.project / "a.txt").exists()


def test_a_session_that_cannot_open_says_why(kerf):
    bare = Bare(kerf, "mcp-server", "--remote-session", "ftp://127.0.0.1")
    message = bare.request("tools/list")["error"]["message"]
    assert "The address of a kerf serve" in message
    assert bare.close() == 1 and message in bare.process.stderr.read().decode()


def test_a_script_cannot_reach_the_tools_that_are_left_out(kerf):
    bare = Bare(kerf, "mcp-server", "--auto")
    script = {"typescriptCode": 'return await external("task", {prompt: "Think."});'}
    result = bare.request("tools/call", name="execute_typescript", arguments=script)["result"]
    assert result["isError"] and "has only these tools" in words(result)


@pytest.mark.slow
def test_memory_does_not_grow_with_calls(kerf):
    """Kept results, or kept diffs, would each take over 30 MB."""
    kerf.env["ASAN_OPTIONS"] += ":quarantine_size_mb=0:malloc_context_size=0"
    bare = Bare(kerf, "mcp-server", "--auto")

    def resident_after(rounds):
        for number in rounds:
            content = f"{number:0>999}\n" * 40
            write = {"path": "a.txt", "content": content, "overwrite": True}
            for name, arguments in ("write_file", write), ("read_file", {"path": "a.txt"}):
                reply = bare.request("tools/call", name=name, arguments=arguments)
                assert not reply["result"]["isError"]
                bare.seen.clear()
        status = Path(f"/proc/{bare.process.pid}/status").read_text()
        return int(re.search(r"RssAnon:\s+(\d+)", status)[1])

    settled = resident_after(range(300))
    assert resident_after(range(300, 1300)) - settled < 4096
