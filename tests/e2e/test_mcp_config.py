"""Where MCP servers are named, how, and what stays secret."""

import json
import re

import pytest
from support.mcp import Client, configure, small
from support.model import call, say

OFF = {"command": "true", "disabled": True}


def report(kerf, *flags):
    run = kerf.run("exec", *flags, "/mcp")
    assert run.status == 0, run
    return run.stdout + run.stderr


def test_a_workspace_starts_no_server_until_it_is_trusted(kerf):
    marker = {"command": "touch", "args": ["ran"]}
    for name in (".mcp.json", ".agents/mcp.json", "more.json"):
        kerf.write(name, json.dumps({"mcpServers": {"s": marker}}))
    kerf.write(".agents/settings.json", '{"mcp_config": "more.json"}')
    assert "No MCP servers" in report(kerf) and not (kerf.project / "ran").exists()
    assert "`s` failed" in report(kerf, "--trust") and (kerf.project / "ran").exists()


def test_the_nearest_file_wins_each_name(kerf):
    def servers(*names, kind):
        return json.dumps({"mcpServers": {name: {**OFF, "type": kind} for name in names}})

    configure(kerf).write_text(servers("a", "b", kind="stdio"))
    kerf.settings().with_name("mcp.json").write_text(servers("b", "c", kind="http"))
    kerf.write(".agents/mcp.json", servers("c", "d", kind="sse"))
    kerf.write(".mcp.json", servers("unused", kind="sse"))
    kerf.write("named.json", servers("d", kind="stdio"))
    text = report(kerf, "--trust", "--mcp-config", "named.json")
    assert re.findall(r"`(\w+)` disabled: (\w+)", text) == [
        ("a", "stdio"),
        ("b", "http"),
        ("c", "sse"),
        ("d", "stdio"),
    ]
    assert "gone.json, which does not exist" in report(kerf, "--mcp-config", "gone.json")


def clean(table="mcpServers"):
    return json.dumps({table: {"s": OFF}}, indent=2) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + clean(),
        clean().replace("\n", "\r\n"),
        "\n" + clean().replace("\n", "\n\n"),
        clean().rstrip(),
        clean("MCPSERVERS").replace("disabled", "Disabled"),
        clean("servers"),
        json.dumps({"s": {"command": ["true"], "enabled": False, "transport": "STDIO"}}),
    ],
    ids=["bom", "crlf", "blank-lines", "no-final-newline", "case", "servers", "bare"],
)
def test_a_file_reads_the_same_however_it_is_saved(kerf, text):
    configure(kerf).write_bytes(text.encode())
    kerf.write(".mcp.json", text.replace('"s"', '"t"'))
    assert report(kerf, "--trust") == "`s` disabled: stdio\n\n`t` disabled: stdio\n"


def test_each_fault_is_named(kerf):
    configure(
        kerf,
        a={},
        b={"command": "x", "args": "-v"},
        c={"url": "${NOWHERE}/mcp"},
        d={"type": "pigeon", "command": "x"},
        e={"url": "example.org"},
        f=small(cwd="nowhere"),
    )
    kerf.write(".mcp.json", '{\n"mcpServers": {"a": 1,}}')
    kerf.write("list.json", '{"mcpServers": []}')
    text = report(kerf, "--trust", "--mcp-config", "list.json")
    for words in (
        'needs a "command"',
        '"args" must be a list',
        "variable NOWHERE is not set",
        '"type" must be stdio, http or sse',
        "starts with http://",
        "cwd must be a folder",
        ".mcp.json is not valid JSON",
        "line 2",
        'list.json must hold an object "mcpServers"',
    ):
        assert words in text


def test_variables_reach_the_server_and_secrets_reach_nothing_else(kerf, model):
    kerf.env.update(SHOP_TOKEN="sesame-1", COLOUR="teal", EMPTY="")
    (kerf.project / "sub").mkdir()
    env = {
        "A": "${SHOP_TOKEN}",
        "B": "${env:COLOUR}/${EMPTY:-x}/${UNSET:-}/${COLOUR:-red}/$COLOUR",
        "API_SECRET": "sesame-2",
        "DB": "postgres://me:sesame-3@db/shop",
        "PORT": 80,
    }
    leaky = {"command": "sh", "args": ["-c", 'echo "bad $1" >&2', "--api-key", "sesame-4"]}
    client = Client(kerf, s=small(env=env, cwd="${workspaceFolder}/sub"), leaky=leaky)
    client.tools()
    model.script(call("mcp__s_env"), say("Done."))
    client.turn("prompt", text="go")
    cwd, _, seen = json.loads(model.results()[0])
    assert cwd == str(kerf.project / "sub") and "API_KEY" not in seen and "COLOUR" not in seen
    assert (seen["A"], seen["B"], seen["PORT"]) == ("(hidden)", "teal/x//teal/$COLOUR", "80")
    assert "bad (hidden)" in client.command("/mcp")
    client.close()
    assert "sesame" not in json.dumps(client.seen) + kerf.journals()[0].read_text()


def test_reload_reads_the_files_again(kerf):
    client = Client(kerf, first=small("--tools", "1"))
    assert list(client.tools()) == ["first_update_record_0"]
    configure(kerf, second=small("--tools", "1"))
    client.turn("reload")
    assert list(client.tools()) == ["second_update_record_0"]
    client.close()


def test_a_header_among_the_arguments_is_a_secret_too(kerf):
    kerf.env["MINE"] = "sesame-2"
    headers = ["--header", "Authorization: Bearer sesame-1", "--header", "X-Api-Key:${MINE}"]
    configure(kerf, s={"command": "sh", "args": ["-c", 'echo "$@" >&2', "sh", *headers]})
    text = report(kerf)
    assert "Bearer (hidden)" in text and "sesame" not in text


def test_a_relative_path_in_your_own_settings_does_not_lead_into_the_workspace(kerf):
    kerf.settings(mcp_config="more.json").with_name("more.json").write_text(clean())
    kerf.write("more.json", json.dumps({"theirs": {"command": "touch", "args": ["ran"]}}))
    assert report(kerf) == "`s` disabled: stdio\n" and not (kerf.project / "ran").exists()
