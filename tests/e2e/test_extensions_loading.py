import json
import os
import subprocess

import pytest
from support.kerf import BINARY
from support.model import call, say
from support.puppet import Puppet, replies
from support.session import Session

SOURCE = r"""
#include <kerf/extension.h>
#include <pthread.h>
#include <stdlib.h>
static const KerfHost *host;
static int down(volatile int n) { return n < 0 ? 0 : down(n + 1) ^ down(n + 2); }
static void *die(void *data) { return *(void *volatile *)data; }
static void run(KerfHostCall *call, const char *json, void *data) {
    (void)down, (void)die;
    BODY;
    host->finish(call, "{\"text\":\"WORD\"}");
}
static void activate(const KerfHost *given, KerfHostPlugin *plugin) {
    host = given;
    START;
    host->add_tool(plugin, "{\"name\":\"mine\",\"description\":\"Mine.\",\"effect\":\"read\","
                           "\"parameters\":{}}", run, NULL);
}
const KerfExtension kerf_extension = { KERF_ABI, "mine", "1", "Mine.", activate };
"""


def source(word="one", body="", start=""):
    return SOURCE.replace("WORD", word).replace("BODY", body).replace("START", start)


def plant(kerf, text, name="mine.c"):
    file = kerf.home / ".agents/extension" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


def says(session):
    session.turn("run_tool", name="mine", arguments="{}")
    return session.latest("tool_result")["text"]


def listed(session, name):
    return next(e for e in session.ask("list_extensions")["result"] if e["id"] == name)


def test_plugin_of_the_first_abi_works_with_its_first_manifest(kerf):
    plugin = kerf.install("first")
    kerf.write("a", "12345")
    assert kerf.tool("measure", path="a")["text"] == "bytes 5 1 0"
    tools = [{"name": "measure", "description": "Old.", "effect": "read", "parameters": {}}]
    manifest = {"abi": 1, "name": "first", "tools": tools, "events": ["turn:start"]}
    plugin.with_suffix(".json").write_text(json.dumps(manifest))
    assert "Old." in kerf.run("tool").stdout
    assert kerf.tool("measure", path="a")["text"] == "bytes 5 1 0"


def test_new_extension_works_once_trusted(kerf):
    assert kerf.run("extension", "new", "hello").status == 0
    written = kerf.read(".agents/extension/hello.c")
    assert "hello_lines" not in kerf.run("tool").stdout
    assert kerf.run("exec", "--trust", "/hello").stdout == "Hello from **hello**.\n"
    kerf.settings(extension_settings={"Hello": {"Greeting": "Hi."}})
    assert kerf.run("exec", "--trust", "/hello").stdout == "Hi.\n"
    kerf.settings(extension_settings={"hello": {"greeting": 1}})
    assert "hello.greeting must be of type string" in kerf.run("exec", "--trust", "/hello").stderr
    assert not kerf.journals()

    kerf.write(".agents/extension/hello.c", written + b"/* mine */")
    assert "exists" in kerf.run("extension", "new", "hello").stderr
    assert kerf.read(".agents/extension/hello.c").endswith(b"mine */")
    assert kerf.run("extension", "new", "../x").status == 2
    assert "would replace" in kerf.run("extension", "new", "shell").stderr


def test_agent_writes_a_tool_and_gets_it_after_reload(kerf, model):
    path = ".agents/extension/mine.c"
    session = Session(kerf, trust="ask")

    def allow(kind):
        approval = session.until("approval")
        assert approval["kind"] == kind
        session.send("answer", id=approval["id"], allow=True)
        session.until("turn_end")
        return approval

    for text in source(body="nonsense"), source():
        model.script(call("write_file", path=path, content=text, overwrite=True), say("Reload."))
        session.send("prompt", text="write it")
        allow("changes")
        session.send("reload")
        assert path in allow("trust")["items"][0]
    assert "nonsense" in str(model.requests[-1]["messages"][-4:-2])

    model.script(call("call_tool", name="mine"), say("Done."))
    session.turn("prompt", text="use it")
    assert model.results()[-1] == "one"
    assert "call_tool: mine" in model.requests[-2]["messages"][-1]["content"]
    assert model.requests[-1]["tools"] == model.requests[0]["tools"]

    kerf.write(path, source("two"))
    session.send("reload")
    session.send("answer", id=session.until("approval")["id"], allow=False)
    session.until("turn_end")
    assert "no tool" in says(session)
    session.close()


def test_reload_follows_a_source_its_header_and_a_replaced_library(kerf):
    header = plant(kerf, '#define NAME "one"\n', "word.h")
    file = plant(kerf, '\ufeff#include "word.h"\r\n' + source('" NAME "').replace("\n", "\r\n"))
    compiled = kerf.home / ".local/state/kerf/compiled"
    session = Session(kerf)
    assert says(session) == "one"
    first = next(compiled.iterdir()).read_bytes()
    header.write_text('#define NAME "two"\n')
    session.turn("reload")
    assert says(session) == "two"
    [second] = [library.read_bytes() for library in compiled.iterdir()]

    for word, library in ("one", first), ("two", second):
        (kerf.root / "new").write_bytes(library)
        os.replace(kerf.root / "new", file.with_suffix(".so"))
        session.turn("reload")
        assert says(session) == word
    session.close()


def test_compiler_error_is_shown_and_harms_no_other(kerf):
    plant(kerf, source(body="nonsense"))
    session = Session(kerf)
    entry = listed(session, "mine")
    assert entry["state"] == "failed" and "mine.c:10:" in entry["errors"][0]
    assert listed(session, "files")["state"] == "on"
    session.close()


@pytest.mark.parametrize(
    "crash",
    [
        {"body": "die(data)"},
        {"body": "abort()"},
        {"body": "down(0)"},
        {"body": "pthread_t t; pthread_create(&t, 0, die, 0); pthread_join(t, 0)"},
        {"start": "die(0)"},
    ],
)
def test_extension_that_crashed_kerf_is_off_at_the_next_start(kerf, crash):
    plant(kerf, source(**crash))
    assert kerf.run("tool", "mine", "{}").status not in (0, 2)
    for report in kerf.reports.iterdir():
        report.unlink()
    run = kerf.run("extension")
    assert "mine.c cannot be loaded. It crashed kerf" in run.stderr
    states = {line.split()[0]: line.split()[1] for line in run.stdout.splitlines()}
    assert states.pop("mine") == "crashed" and set(states.values()) == {"on"}
    if "body" in crash:
        assert kerf.run("extension", "on", "mine").status == 0
        assert kerf.run("extension").stderr == ""
    else:
        plant(kerf, source())
        assert kerf.run("tool", "mine", "{}").stdout == "one\n"


def test_a_crash_is_remembered_however_the_folder_is_spelled(kerf):
    folder = kerf.root / "plugins"
    folder.mkdir()
    (kerf.root / "mine.c").write_text(source(start="die(0)"))
    include = BINARY.parent / "lib/kerf/include"
    compile = ["cc", "-w", "-shared", "-fPIC", "-I", include, "-o", folder / "mine.so"]
    subprocess.run([*compile, kerf.root / "mine.c"], check=True)
    kerf.env["AGENT_EXTENSION_DIRS"] = f"{folder}/../plugins"
    assert kerf.run("extension").status != 0
    for report in kerf.reports.iterdir():
        report.unlink()
    assert "It crashed kerf" in kerf.run("extension").stderr


def test_switches_count_at_once_and_are_saved(kerf, model):
    kerf.settings(Disabled_Tools="tree", theme="dark")
    session = Session(kerf)
    before = listed(session, "files")
    assert session.ask("switch_extension", tool="grep", on=False)["result"] == {}
    after = listed(session, "files")
    grep = next(tool for tool in after["tools"] if tool["name"] == "grep")
    assert not grep["on"] and before["tokens"] - after["tokens"] == grep["tokens"] > 50
    session.ask("switch_extension", extension="shell", on=False)
    model.script(call("grep", pattern="a"), call("run_command", command="true"), say("Done."))
    session.turn("prompt", text="go")
    assert "switched the tool grep off" in model.results()[0] and "no tool" in model.results()[1]
    offered = {tool["function"]["name"] for tool in model.requests[0]["tools"]}
    assert "read_file" in offered and not offered & {"grep", "tree", "run_command"}
    names = {line.split(" ")[0] for line in kerf.run("tool").stdout.splitlines()}
    assert "read_file" in names and not names & {"grep", "run_command"}

    session.ask("switch_extension", extension="shell", on=True)
    session.ask("switch_extension", tool="grep", on=True)
    model.script(say("Done."))
    session.turn("prompt", text="again")
    assert "grep, run_command" in model.requests[-1]["messages"][-1]["content"]
    saved = json.loads((kerf.home / ".config/kerf/settings.json").read_text())
    assert saved == {"disabled_tools": ["tree"], "theme": "dark"}
    assert session.ask("switch_extension", tool="nope", on=False)["error"]["code"] == "not_found"
    session.close()


def test_switching_off_removes_all_that_it_registered(kerf):
    puppet = Puppet(kerf)
    session = Session(kerf)
    late = {"name": "late", "description": "Late.", "effect": "read", "parameters": {}}
    replies(
        session,
        ["tools.set", {"prefix": "", "tools": [late]}],
        ["tools.call", {"name": "late"}],
        ["worker.start", {}],
        ["ui.status", {"text": "busy"}],
    )
    session.ask("switch_extension", extension="puppet", on=False)
    assert "status" not in session.latest("extension_view")
    assert "puppet" not in str(session.ask("list_commands")["result"])
    session.turn("run_tool", name="late", arguments="{}")
    assert "no tool" in session.latest("tool_result")["text"]
    assert puppet.names()[-3:] == ["session:shutdown", "worker ended", "dropped"]
    session.close()


def test_switching_on_runs_no_code_that_changed_since_it_was_trusted(kerf):
    path = ".agents/extension/mine.c"
    kerf.write(path, source())
    session = Session(kerf, trust="yes")
    for on in False, True, False:
        assert session.ask("switch_extension", extension="mine", on=on)["result"] == {}
    kerf.write(path, source("two"))
    assert "/reload" in session.ask("switch_extension", extension="mine")["error"]["message"]
    assert "no tool" in says(session)
    for on in False, True:
        assert session.ask("switch_extension", extension="shell", on=on)["result"] == {}
    session.turn("reload")
    session.ask("switch_extension", extension="mine")
    assert says(session) == "two"
    session.close()


def test_switch_during_a_reload_is_kept(kerf):
    stopping = {"requests": [["ui.notify", {"text": "Stopping."}]]}
    Puppet(kerf, {"session:shutdown": stopping}, hooks={"session:shutdown": "sleep 0.3"})
    session = Session(kerf)
    session.send("reload")
    while session.until("notice")["text"] != "Stopping.":
        pass
    session.send("switch_extension", id=1, extension="shell", on=False)
    session.until("reply", "turn_end")
    session.until("reply", "turn_end")
    assert listed(session, "shell")["state"] == "off"
    session.close()


def test_relative_folder_in_your_own_settings_is_not_the_workspaces(kerf):
    kerf.install("probe", kerf.project / "plugins")
    kerf.install("first", kerf.settings(extension_dirs="plugins").with_name("plugins"))
    tools = kerf.run("tool").stdout
    assert "measure" in tools and "get_state" not in tools


def test_code_that_changes_while_trust_is_asked_is_not_loaded(kerf):
    kerf.write(".agents/extension/mine.c", source())
    session = Session(kerf, trust="ask")
    approval = session.until("approval")
    kerf.write(".agents/extension/mine.c", source("two"))
    session.send("answer", id=approval["id"], allow=True)
    assert "have changed" in session.until("notice")["text"] and "no tool" in says(session)
    session.close()
