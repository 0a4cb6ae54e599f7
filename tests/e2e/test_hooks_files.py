"""The hooks changes:before and file:describe."""

import base64

from support.model import call, say
from support.puppet import Puppet, command, replies
from support.session import Session

WARNS = {"changes:before": {"appendText": "a.txt:1: missing ;"}}


def write(path, content):
    return {"op": "write", "path": path, "base64": base64.b64encode(content).decode()}


def heard(puppet, name):
    return [event for event in puppet.events() if event["event"] == name]


def test_hook_gets_the_texts_and_its_warnings_change_nothing_that_is_asked(kerf):
    for name in "a.txt", "gone.txt", "old.txt":
        kerf.write(name, f"{name}\r\n")
    puppet = Puppet(kerf, WARNS)
    changes = [
        write("a.txt", "é\n".encode()),
        write("dir/empty.txt", b""),
        {"op": "delete", "path": "gone.txt"},
        {"op": "move", "path": "old.txt", "to": "new.txt"},
        write(".env", b"KEY=1"),
        write("binary", b"a\0b"),
    ]
    session = Session(kerf)
    session.send("prompt", text=command(["changes.propose", {"changes": changes}]))
    approval = session.until("approval")
    assert approval["warnings"] == "a.txt:1: missing ;" and approval["kind"] == "changes"
    assert kerf.read("a.txt") == b"a.txt\r\n"
    session.send("answer", id=approval["id"], allow=True)
    session.until("turn_end")
    session.send("undo")
    assert "warnings" not in session.until("approval")
    session.close()
    [event] = heard(puppet, "changes:before")
    assert event["changes"] == [
        {"path": "a.txt", "before": "a.txt\r\n", "after": "é\n"},
        {"path": "dir/empty.txt", "after": ""},
        {"path": "gone.txt", "before": "gone.txt\r\n"},
        {"path": "new.txt", "before": "old.txt\r\n", "after": "old.txt\r\n"},
        {"path": "old.txt", "before": "old.txt\r\n"},
    ]


def test_shell_hook_warns_in_auto_mode_and_cannot_write(kerf, model):
    hook = "touch side 2>/dev/null; ! grep -o TODO"
    kerf.settings(hooks={"changes:before": hook})
    model.script(call("write_file", path="a.txt", content="TODO\n"))
    model.script(call("write_file", path="b.txt", content="fine\n"), say("Done."))
    assert kerf.run("exec", "--auto", "go").status == 0
    warned, clean = model.results()
    assert warned.endswith("exited with 1:\nTODO") and "hook" not in clean
    assert kerf.read("a.txt") == b"TODO\n" and not (kerf.project / "side").exists()


def test_staged_command_is_examined_without_large_files_and_a_no_passes_warnings_on(kerf, model):
    puppet = Puppet(kerf, WARNS, hooks={"changes:before": "echo also; false"})
    model.script(call("run_command", command="echo x > a.txt; seq 200000 > big"), say("Done."))
    session = Session(kerf)
    session.send("prompt", text="go")
    approval = session.until("approval")
    assert approval["warnings"].startswith("a.txt:1") and approval["warnings"].endswith("\nalso")
    session.send("answer", id=approval["id"], allow=False)
    assert "as it was proposed:\na.txt:1: missing ;" in session.until("tool_result")["text"]
    session.close()
    assert heard(puppet, "changes:before")[0]["changes"] == [{"path": "a.txt", "after": "x\n"}]


def test_descriptions_are_joined_cleaned_and_bounded(kerf):
    kerf.write("a.txt", "int a;\n")
    kerf.write(".env", "KEY=1\n")
    (kerf.project / "link").symlink_to("a.txt")
    (kerf.project / "hidden").symlink_to(".env")
    symbol = {"name": "a", "kind": "variable", "line": 1, "depth": 0}
    odd = [7, {"line": 0, "message": "m"}, {"line": 1}, {"line": 2, "message": "one\ntwo"}]
    many = """printf '{"symbols":[%s]}' "$(seq -s, -f '{"name":"s","line":%g}' 6000)" """
    answers = {"file:describe": {"symbols": [symbol], "diagnostics": odd}}
    puppet = Puppet(kerf, answers, hooks={"file:describe": many})
    session = Session(kerf)
    result = session.ask("describe_file", path="link")["result"]
    assert result["path"] == "a.txt" and result["symbols"][0] == symbol
    assert len(result["symbols"]) == 5000
    assert result["diagnostics"] == [
        {"line": 2, "character": 1, "severity": "error", "message": "one…"}
    ]
    for path in ".env", "hidden":
        assert session.ask("describe_file", path=path)["result"] == {"secret": True}
    assert session.ask("describe_file", path="..")["error"]["code"] == "denied"
    assert session.ask("describe_file", path="missing")["result"] == {}
    assert [event["path"] for event in heard(puppet, "file:describe")] == ["a.txt"]

    replies(session, ["ui.refresh", {"path": str(kerf.project / "a.txt")}], ["ui.refresh", {}])
    sent = [event.get("path") for event in session.seen if event["type"] == "description_changed"]
    assert sent == ["a.txt", None]
    session.close()
