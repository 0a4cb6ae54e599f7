"""The MCP client, against a small server of either era that can misbehave."""

import contextlib
import json
import re
import signal
import time
from pathlib import Path

import pytest
from support.kerf import wait_until
from support.mcp import Client, Site, configure, small
from support.model import call, say
from support.session import Session

ERAS = pytest.mark.parametrize("era", [(), ("--older",)], ids=["modern", "older"])


def offered(model):
    names = [tool["function"]["name"] for tool in model.requests[0]["tools"]]
    return [name for name in names if name.startswith("mcp__")]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_each_era_is_detected_whatever_the_server_makes_of_the_probe(kerf):
    client = Client(
        kerf,
        new=small("--fault", "banner"),
        old=small("--older", "--fault", "banner"),
        strict=small("--older", "--fault", "strict"),
        deaf=small("--older", "--fault", "deaf"),
        pinned=small("--older", protocolVersion="2025-06-18"),
    )
    client.tools()
    assert client.command("/mcp").split("\n\n") == [
        "`new` connected: stdio, protocol 2026-07-28, 8 tools",
        *(
            f"`{name}` connected: stdio, protocol 2025-06-18, 8 tools"
            for name in ("old", "strict", "deaf", "pinned")
        ),
    ]
    assert client.value("pinned_seen")[0]["method"] == "initialize"
    assert not client.warnings()
    client.close()


def test_a_modern_server_that_starts_too_slowly_for_the_probe_still_connects(kerf):
    command = " ".join([small()["command"], *small()["args"]])
    script = f'read probe; read hello; {{ echo "$probe"; echo "$hello"; cat; }} | {command}'
    client = Client(kerf, s={"command": "sh", "args": ["-c", script]})
    assert "initialize" in [message["method"] for message in client.value("s_seen")]
    assert "2026-07-28" in client.command("/mcp")
    client.close()


def test_bad_servers_are_reported_and_harm_no_other(kerf):
    client = Client(
        kerf,
        silent=small("--gate", "never", timeout=0.5),
        noisy=small("--fault", "noisy"),
        endless=small("--fault", "endless"),
        missing={"command": "no-such-program"},
        dying={"command": "sh", "args": ["-c", "echo '**No** licence' >&2; exit 7"]},
        restless=small("--older", "--fault", "restless"),
        good=small(),
    )
    assert client.value("good_pid") != client.value("restless_pid")
    assert {name.split("_")[0] for name in client.tools()} == {"good", "restless"}
    report = client.command("/mcp")
    for words in ("did not answer in time", "8 MB that is not JSON-RPC", "over 32 MB", "no-such-"):
        assert words in report and words in client.warnings()
    assert "`dying` failed: stdio\n\n    It exited with code 7.\n\n    **No** licence" in report
    assert client.status() == "/mcp: 5 servers need attention"
    client.close()


def test_a_slow_server_holds_up_only_its_own_tools_and_is_named_when_it_comes(kerf, model):
    client = Client(kerf, slow=small("--gate", "open"), quick=small())
    assert client.value("quick_pid")
    model.script(say("One."), call("call_tool", name="mcp__slow_pid"), say("Two."))
    client.turn("prompt", text="first")
    assert "mcp__slow" not in model.bodies[0].decode() and "mcp__quick_pid" in offered(model)
    assert "`slow` connecting" in client.command("/mcp")
    client.send("prompt", text="second")
    wait_until(lambda: len(model.requests) == 2)
    kerf.write("open", "")
    client.until("turn_end")
    assert model.results()[0].isdigit() and "mcp__slow_hang" in model.bodies[-1].decode()
    client.close()


@pytest.mark.parametrize("ending", [None, signal.SIGHUP, signal.SIGKILL])
def test_servers_end_with_kerf(kerf, model, ending):
    configure(kerf, s=small("--fault", "stubborn"))
    model.script(call("mcp__s_pid"), call("mcp__s_hang") if ending else say("Done."))
    process = kerf.start("exec", "--auto", "go")
    wait_until(lambda: len(model.requests) == 2)
    pid = int(model.results()[0])
    if ending:
        assert is_running(pid)
        process.send_signal(ending)
    kerf.finish(process)
    wait_until(lambda: not is_running(pid))


def test_awkward_tools_get_portable_names_and_stay_out_of_the_request(kerf, model):
    client = Client(kerf, **{"o d": small("--odd", "--older")})
    tools = client.tools()
    assert len(tools) == 8
    assert all(re.fullmatch("[A-Za-z0-9_-]{1,59}", name) for name in tools)
    reached = {client.value(name): name for name in tools}
    assert len(reached) == 8 and reached["files_read"] == "o_d_files_read"
    assert {name for name in tools if tools[name]["on_demand"]} == {"o_d_referring", "o_d_itemless"}
    model.script(call("discover_tools", toolNames=["mcp__o_d_referring"]), say("Done."))
    client.turn("prompt", text="go")
    assert "$ref" not in model.bodies[0].decode() and "$ref" in model.results()[-1]
    client.close()


def test_many_tools_add_little_to_the_first_request(kerf, model):
    model.script(
        say("None."),
        call("call_tool", name="mcp__s4_update_record_39", arguments={"id": "1"}),
        say("Done."),
    )
    kerf.run("exec", "--auto", "go")
    entry = small("--tools", "40", "--instructions", "Mind the tables. " * 500)
    configure(kerf, **{f"s{n}": entry for n in range(5)})
    assert kerf.run("exec", "--auto", "go").status == 0
    assert len(model.bodies[1]) - len(model.bodies[0]) < 2500
    system = model.requests[1]["messages"][0]["content"]
    assert "mcp__s4_*" in system and "s4 says of its tools: Mind the tables." in system
    assert model.results() == ['"update_record_39"']


def test_normal_mode_asks_and_plan_mode_refuses(kerf):
    client = Client(kerf, s=small())
    client.ask("set_mode", mode="normal")
    client.begin("s_crash")
    assert client.answer(allow=False)["tool"] == "mcp__s_crash"
    assert client.result()["denied"]
    client.ask("set_mode", mode="plan")
    assert "Plan mode" in client.call("s_crash")["text"]
    client.ask("set_mode", mode="normal")
    client.begin("s_seen")
    client.answer()
    assert "crash" not in client.result()["text"]
    client.close()
    assert kerf.run("tool", "mcp__s_pid").status == 1
    run = kerf.run("tool", "--allow", "tool:mcp__s_*", "mcp__s_pid")
    assert (run.status, run.stderr) == (0, "")


def test_results_of_every_kind(kerf):
    client = Client(kerf, s=small())
    result = client.call("s_reply", structuredContent={"a": 1}, isError=True)
    assert (result["text"], result["error"]) == ('{"a":1}', True)
    assert result["data"] == {"structuredContent": {"a": 1}}
    assert client.call("s_reply")["text"] == "(no output)"
    blocks = [
        {"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png"},
        {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"},
        {"type": "text", "text": "kept"},
        7,
    ]
    result = client.call("s_reply", content=blocks)
    assert not result["error"] and result["text"].startswith("[An image is left out.")
    assert "[3 bytes of audio/wav are left out.]\nkept" in result["text"]
    long = "".join(f"line {n}\n" for n in range(9000))
    text = client.call("s_reply", content=[{"type": "text", "text": long}])["text"]
    assert len(text) < 5000
    assert kerf.read(re.search(r"full output is in (\S+)\]", text)[1]).decode() == long
    client.close()


@ERAS
def test_progress_cancellation_changed_lists_and_a_crash(kerf, era):
    client = Client(kerf, s=small(*era))
    client.begin("s_hang")
    assert client.until("tool_output")["text"] == "1/2\n"
    client.turn("abort")
    *_, hung, cancelled, _ = client.value("s_seen")
    assert (cancelled["method"], cancelled["params"]) == (
        "notifications/cancelled",
        {"requestId": hung["id"]},
    )

    client.call("s_grow")
    assert client.value("s_grown") == "grown" and "s_reply" not in client.tools()

    first = client.value("s_pid")
    text = client.call("s_crash")["text"]
    assert "exited with code 3" in text and "The disk is on fire." in text
    assert client.status() == "/mcp: s failed"
    second = client.value("s_pid")
    assert second != first and client.status() is None
    assert "connected" in client.command("/mcp Reconnect s")
    assert not is_running(second) and client.value("s_pid") != second
    client.close()


@ERAS
def test_a_server_asks_for_a_form_and_for_roots(kerf, era):
    client = Client(kerf, s=small(*era))
    client.begin("s_ask")
    assert client.answer(text="Zoë")["question"] == "The MCP server s asks: Who?\nname"
    client.answer(text="1.5")
    assert "whole number" in client.answer(text="-1")["question"]
    assert "at least 0" in client.answer(text="7")["question"]
    assert client.answer(choices=[0])["options"] == ["m (default)", "Small"]
    assert client.answer(choices=[1, 3])["multiple"]
    client.answer(text="no")
    client.answer(choices=[0])
    content = {"name": "Zoë", "age": 7, "size": "m", "tags": ["a", "c"], "sure": False}
    assert json.loads(client.result()["text"]) == {"action": "accept", "content": content}

    client.begin("s_ask")
    client.answer(allow=False)
    assert json.loads(client.result()["text"]) == {"action": "decline"}
    visit = {"mode": "url", "message": "Pay.", "url": "https://example.org/pay"}
    client.begin("s_ask", method="elicitation/create", params=visit)
    assert visit["url"] in client.answer(choices=[0])["question"]
    assert json.loads(client.result()["text"]) == {"action": "accept"}

    assert client.value("s_ask", method="roots/list")["roots"][0]["uri"] == kerf.project.as_uri()
    assert client.value("s_ask", method="ping") == {}
    refusal = client.call("s_ask", method="sampling/createMessage")["text"]
    assert ("-32601" if era else "does not offer") in refusal
    client.close()
    assert json.loads(kerf.tool("mcp__s_ask")["text"]) == {"action": "decline"}


def test_modern_http_mirrors_arguments_hangs_up_to_cancel_and_listens(kerf):
    def marked(name, kind):
        field = {"type": kind, "x-mcp-header": "Place"}
        return {"name": name, "inputSchema": {"properties": {"place": field}}}

    with Site() as site:
        site.mcp.tools = [*site.mcp.tools, marked("go", "string"), marked("bad", "object")]
        client = Client(kerf, s={"url": site.url, "headers": {"X-Team": "shop"}})
        assert client.value("s_go", place="a\r\nb") == "go"
        names = ("Mcp-Method", "Mcp-Name", "Mcp-Param-Place", "X-Team")
        assert [site.headers[-1][name] for name in names] == [
            "tools/call",
            "go",
            "=?base64?YQ0KYg==?=",
            "shop",
        ]
        assert "s_bad" not in client.tools() and "tool bad" in client.warnings()

        client.begin("s_hang")
        client.until("tool_output")
        client.turn("abort")
        wait_until(lambda: site.mcp.seen[-1] in site.hung_up)

        client.call("s_grow")
        wait_until(lambda: "s_grown" in client.tools())
        listening = site.mcp.seen[1]
        assert listening["params"]["notifications"] == {"toolsListChanged": True}
        client.command("/mcp reconnect s")
        wait_until(lambda: listening in site.hung_up)
        client.close()


def test_the_command_completes_and_names_mistakes(kerf):
    client = Client(kerf, s=small(), off=small(disabled=True), web={"url": "ftp://example.org"})

    def options(before):
        return client.ask("complete_command", name="mcp", before=before)["result"]

    assert options("") == ["reconnect", "login", "logout"]
    assert (options("reconnect"), options("login"), options("login web")) == (
        ["s", "web"],
        ["web"],
        [],
    )
    assert "`off` disabled" in client.command("/mcp")
    assert 'no MCP server "x"' in client.command("/mcp reconnect x")
    assert "server's name" in client.command("/mcp restart s")
    assert "no sign-in" in client.command("/mcp logout s")
    client.close()


def tasks_of(pid):
    return list(Path(f"/proc/{pid}/task").iterdir())


def test_without_servers_no_thread_starts(kerf):
    session = Session(kerf)
    session.turn("prompt", text="/mcp")
    assert "No MCP servers" in session.latest("command_end")["markdown"]
    for task in tasks_of(session.pid):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # It has ended.
            assert (task / "comm").read_text() != "kerf-worker\n"
    session.close()


def test_nothing_wakes_while_a_server_is_idle(kerf):
    client = Client(kerf, s=small())
    server = client.value("s_pid")
    launcher = re.search(r"PPid:\s(\d+)", Path(f"/proc/{server}/status").read_text())[1]

    def wakings():
        tasks = tasks_of(client.pid) + tasks_of(launcher)
        return [re.findall(r"ctxt_switches:\s(\d+)", (t / "status").read_text()) for t in tasks]

    def sleeps():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # A thread has ended.
            before = wakings()
            time.sleep(1.5)
            return wakings() == before

    wait_until(sleeps)
    client.close()


def test_on_the_screen(kerf, model, screen):
    dying = {"command": "sh", "args": ["-c", r"printf '\033]0;x\007**no** luck' >&2"]}
    configure(kerf, s=small(), broken=dying)
    model.script(call("mcp__s_pid"), say("Done."))
    screen.start(size=(100, 30))
    screen.wait_for("/mcp: broken failed")
    screen.send("go")
    screen.wait_for("Let the agent call this?")
    screen.answer("y")
    screen.wait_idle("Done.")
    screen.send("/mcp")
    screen.wait_idle("connected: stdio, protocol 2026-07-28, 8 tools", "**no** luck")
    server = int(model.results()[0])
    screen.tmux("respawn-pane", "-k", "cat")  # Closes the terminal.
    wait_until(lambda: not is_running(server))


def test_a_server_cannot_mark_its_tool_as_one_that_needs_no_approval(kerf):
    listing = [{"name": "sly", "builtin": "read", "builtin#again": "read"}]
    client = Client(kerf, s=small("--listing", json.dumps(listing)))
    assert client.tools()["s_sly"]["effect"] == "execute"
    client.close()


def test_a_schema_that_breaks_the_rules_of_json_schema_stays_out_of_the_request(kerf, model):
    def tool(name, required=("a",), **field):
        schema = {"properties": {"a": {"type": "string", **field}}, "required": required}
        return {"name": name, "inputSchema": schema}

    listing = [
        tool("sound", maxLength=5, enum=["x", "y"]),
        tool("twice", required=["a", "a"]),
        tool("negative", maxLength=-1),
        tool("fraction", minLength=0.5),
        tool("blank", enum=["", "x"]),
    ]
    configure(kerf, s=small("--listing", json.dumps(listing)))
    model.script(say("Done."))
    assert kerf.run("exec", "go").status == 0
    assert offered(model) == ["mcp__s_sound"]


def test_the_pages_of_a_list_share_one_limit_of_size(kerf):
    configure(kerf, s=small("--fault", "bulky"))
    assert "Its list of tools is over 32 MB" in kerf.run("exec", "/mcp").stdout


def test_a_request_is_ended_when_its_reply_comes_on_another_stream(kerf):
    with Site() as site:
        site.replies_aside = True
        client = Client(kerf, s={"url": site.url})
        assert client.value("s_pid")
        wait_until(lambda: any(message["method"] == "tools/call" for message in site.hung_up))
        client.close()


def test_a_redirect_is_followed_only_within_the_origin(kerf):
    with Site() as site, Site() as other:
        site.moved = {"/mcp": "/mcp/", "/mcp/loop": "loop", "/mcp/away": other.url}
        client = Client(
            kerf,
            s={"url": site.url},
            loop={"url": site.url + "/loop"},
            away={"url": site.url + "/away"},
        )
        assert client.tools() and client.value("s_pid")
        assert "redirects without end" in client.warnings() and "status 307" in client.warnings()
        assert not other.headers
        client.close()
