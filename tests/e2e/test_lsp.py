"""The lsp extension, against a small server that misbehaves on request."""

import json
import os
import time

import pytest
from support.lsp import Coder, configure, small
from support.model import call, say

TOP = {"path": "a.toy", "line": 1, "character": 1}


def start(kerf, *quirks, text="fine\n", options=None, **members):
    kerf.write("a.toy", text)
    configure(kerf, servers={"toy": small(kerf, *quirks, **members)})
    return Coder(kerf, **(options or {}))


def test_an_edit_gains_only_new_errors_and_at_most_ten(kerf):
    coder = start(kerf, text="BAD old\nfine\n")
    assert coder.command("/lsp").endswith("starts on first use\n")
    assert coder.text("lsp_diagnostics", path="a.toy") == "a.toy:1:1: error: bad line | BAD old"
    assert coder.latest("extension_view")["status"] == "lsp: toy"
    assert coder.edit("a.toy", "BAD old", "top\nBAD new\nBAD old") == (
        "New errors:\na.toy:2:1: error: bad line | BAD new"
    )
    assert coder.edit("a.toy", "top", "higher\nstill") == ""
    lines = coder.edit("a.toy", "fine", "BAD\n" * 12).splitlines()
    assert (len(lines), lines[-1]) == (12, "[2 more left out]")
    assert len(coder.text("lsp_diagnostics", path="*").splitlines()) == 14
    assert "may predate" in coder.text("write_file", path="b.toy", content="BAD")
    lines = coder.text("lsp_references", **TOP).splitlines()
    assert (len(lines), lines[-1]) == (200, "[101 more left out]")
    coder.close()


@pytest.mark.parametrize("quirks", ["versioned", "unversioned", "unversioned skipping"])
def test_a_slow_server_is_named_once_and_its_older_errors_are_not_reported(kerf, quirks):
    coder = start(kerf, *quirks.split())
    coder.text("lsp_diagnostics", path="a.toy")
    assert "is still at work" in coder.edit("a.toy", "fine", "BAD SLOW")
    assert coder.edit("a.toy", "BAD SLOW", "mended") == ""
    assert coder.text("lsp_diagnostics", path="a.toy") == "No errors or warnings."
    assert "New errors" in coder.edit("a.toy", "mended", "BAD")
    coder.close()


def test_the_server_hears_of_changes_by_commands_undo_and_the_user(kerf):
    for name in "b.toy", "c.toy", "d.toy":
        kerf.write(name, "fine\n")
    coder = start(kerf)
    coder.text("lsp_diagnostics", path="d.toy")
    coder.text("lsp_hover", **TOP)
    coder.text("run_command", command="echo more >>b.toy; rm c.toy d.toy; touch e.toy")
    assert sorted(coder.text("lsp_hover", **TOP).splitlines()) == [
        *("changed b.toy", "created e.toy", "deleted c.toy", "deleted d.toy", "didClose d.toy")
    ]
    assert "New errors" not in coder.edit("a.toy", "fine", "better")
    assert "New errors" in coder.edit("a.toy", "better", "BAD")
    coder.send("undo")
    coder.send("answer", id=coder.until("approval")["id"], allow=True)
    coder.until("turn_end")
    assert coder.text("lsp_diagnostics", path="*").startswith("No errors")
    kerf.write("a.toy", "🎉\nBAD by hand\n")
    assert coder.text("lsp_diagnostics", path="*").startswith("a.toy:2:1: error")
    coder.close()


def test_the_preview_gets_what_is_known_and_starts_nothing(kerf):
    coder = start(kerf, text="fine\nBAD\n")

    def described():
        return coder.ask("describe_file", path="a.toy")["result"].get("diagnostics") or []

    assert described() == [] and "running" not in coder.command("/lsp")
    coder.text("lsp_diagnostics", path="a.toy")
    assert described() == [{"line": 2, "character": 1, "severity": "error", "message": "bad line"}]
    kerf.write("a.toy", "mended\n")
    assert described() == []
    coder.close()


def test_a_code_action_is_one_changeset(kerf):
    kerf.write("old.toy", "old\n")
    gone = kerf.write("gone.toy", "gone\n")
    coder = start(kerf, text="\ufeffstart\r\n", options={"mode": "normal"})
    assert coder.text("lsp_code_actions", **TOP) == "[refactor] Reorganise"
    assert "[refactor] Reorganise" in coder.fault("lsp_code_actions", **TOP, apply="Other")

    def apply(meanwhile):
        coder.begin("lsp_code_actions", **TOP, apply="Reorganise")
        question = coder.until("approval")
        meanwhile()
        coder.send("answer", id=question["id"], allow=True)
        return coder.result()

    assert apply(lambda: kerf.write("old.toy", "newer\n"))["error"]
    assert gone.exists() and kerf.read("a.toy") == "\ufeffstart\r\n".encode()
    result = apply(lambda: None)
    assert not result["error"], result
    assert kerf.read("a.toy") == "\ufeffone\r\nafter one\r\nstart\r\n".encode()
    assert (kerf.read("new.toy"), kerf.read("sub/moved.toy")) == (b"made", b"moved newer\n")
    assert not gone.exists() and not (kerf.project / "old.toy").exists()
    coder.close()


def test_secret_and_protected_files_are_kept_from_a_server_that_cannot_write(kerf):
    kerf.settings(secret_files=["keys.toy"], permissions={"deny": ["write:fixed.toy"]})
    coder = start(kerf)
    coder.text("lsp_hover", **TOP)
    for name, why in ("keys.toy", "secret"), ("fixed.toy", "protected"):
        kerf.write(name, "fine\n")
        assert why in coder.fault("lsp_diagnostics", path=name)
        assert why in coder.fault("lsp_rename", **TOP, newName=name)
    assert kerf.read("a.toy") == b"fine\n"
    assert ".toy" not in coder.text("lsp_hover", **TOP)
    kerf.write("a.toy", "WRITE\n")
    assert coder.text("lsp_hover", **TOP) == "writable: False"
    coder.close()


def test_bad_places_are_named(kerf):
    kerf.write("latin.toy", b"caf\xe9")
    coder = start(kerf)
    for arguments, why in (
        ({}, "Give line and character, or query."),
        ({"line": 9}, "a.toy ends before line 9."),
        ({"query": "fin"}, "fin is not in a.toy."),
        ({"query": "fine", "line": 2}, "fine is not on line 2 of a.toy."),
        ({"path": "none.toy", "line": 1}, "none.toy does not exist."),
        ({"path": "latin.toy", "line": 1}, "latin.toy is not UTF-8 text."),
    ):
        assert why in coder.fault("lsp_hover", **{"path": "a.toy", **arguments})
    coder.close()


def test_a_missing_server_is_named_by_a_tool_but_not_by_an_edit(kerf):
    coder = start(kerf, command="toy-server")
    assert coder.edit("a.toy", "fine", "BAD") == ""
    assert "Install toy-server" in coder.fault("lsp_references", **TOP)
    assert "`toy-server`, not installed" in coder.command("/lsp")
    coder.close()


def test_a_server_that_crashes_is_restarted_three_times(kerf):
    coder = start(kerf)
    said = coder.edit("a.toy", "fine", "CRASH")
    assert "exited with code 1. It said: out of cheese" in said
    assert coder.edit("a.toy", "CRASH", "CRASH again") == ""
    assert "restarts it" in coder.fault("lsp_diagnostics", path="a.toy")
    assert "/lsp-restart" in coder.fault("lsp_diagnostics", path="a.toy")
    assert coder.latest("extension_view")["status"] == "lsp: toy failed"
    kerf.write("a.toy", "fine\n")
    assert "/lsp-restart" in coder.fault("lsp_diagnostics", path="a.toy")
    coder.command("/lsp-restart toy")
    assert coder.text("lsp_diagnostics", path="a.toy") == "No errors or warnings."
    coder.close()


def test_a_server_that_hangs_is_stopped(kerf):
    coder = start(kerf, text="HANG\n", timeoutMs=3000)
    assert "did not answer in 3 s" in coder.fault("lsp_hover", **TOP)
    kerf.write("a.toy", "fine\n")
    assert "didOpen a.toy" in coder.text("lsp_hover", **TOP)
    configure(kerf, servers={"toy": small(kerf, "mute", timeoutMs=300)})
    coder.command("/lsp-restart toy")
    assert "stays off" in coder.fault("lsp_hover", **TOP)
    configure(kerf, servers={"toy": small(kerf, "mute", timeoutMs=3_600_000)})
    coder.command("/lsp-restart toy")
    coder.begin("lsp_hover", **TOP)
    coder.until("tool_start")
    coder.send("abort")
    assert coder.result()["error"]
    coder.close()


def test_a_workspace_file_counts_once_it_is_trusted(kerf):
    entry = small(kerf, initializationOptions={"deep": 1}, env={"FLAVOUR": "mint"})
    text = json.dumps({"Servers": {"TOY": entry}, "autoStart": 3}, indent=1)
    kerf.write(".lsp.json", "\ufeff" + text.replace("\n", "\r\n"))
    kerf.write("a.toy", "fine\n")
    assert "No language server is set up" in kerf.tool("lsp_references", **TOP)["text"]
    run = kerf.run("tool", "--trust", "lsp_hover", json.dumps(TOP))
    assert '[{"deep": 1}, "mint"]' in run.stdout
    assert '.lsp.json: "autoStart" must be true, false or a list' in run.stderr


def test_commands_save_to_the_users_file(kerf, model):
    entry = small(kerf)
    kerf.write("a.toy", "fine\n")
    jar = kerf.write("lib/lombok.jar", "")
    servers = {"early": entry, "java": False}
    file = configure(kerf, autoStart=["early"], autoInjectDiagnostics=["early"], servers=servers)
    coder = Coder(kerf)
    model.script(say("Hello."))
    coder.turn("prompt", text="hello")
    assert coder.latest("extension_view")["status"].startswith("lsp: early")
    assert "Give a language and a command" in coder.command("/lsp-config toy")
    coder.command(" ".join(["/lsp-config toy", entry["command"], *entry["args"]]))
    assert coder.edit("a.toy", "fine", "BAD") == ""
    assert "bad line" in coder.text("lsp_diagnostics", path="a.toy")
    assert "is no file" in coder.command("/lsp-lombok none.jar")
    coder.command("/lsp-lombok lib/lombok.jar")
    saved = json.loads(file.read_text())
    assert (saved["servers"], saved["lombokJar"]) == ({**servers, "toy": entry}, str(jar))
    file.write_text('{"servers": {},}')
    assert "line 1" in coder.command("/lsp-config toy other")
    assert file.read_text() == '{"servers": {},}'
    coder.close()


def test_a_rename_says_where_the_old_word_remains(kerf):
    kerf.write("b.toy", "other\n")
    kerf.write("c.toy", "fine\n")
    coder = start(kerf)
    *changed, note = coder.text("lsp_rename", **TOP, newName="b.toy").splitlines()
    assert changed == ["modified a.toy (+1 -1)", "modified b.toy (+1 -1)"]
    assert note.startswith("The word fine remains") and "c.toy" in note
    coder.close()


def test_syntax_trees_stand_in_for_a_missing_server(kerf):
    kerf.write("cart.py", "def total(count):\n    return count\n\ntotal(1)\n")
    configure(kerf, servers={"python": {"command": "py-server"}})
    coder = Coder(kerf)
    for tool, arguments, wanted in (
        ("lsp_definition", {"path": "cart.py", "line": 4, "character": 1}, "cart.py:1"),
        ("lsp_hover", {"path": "cart.py", "query": "total"}, "def total(count)"),
        ("lsp_symbols", {"path": "cart.py"}, "total"),
        ("lsp_symbols", {"query": "total"}, "cart.py"),
        ("lsp_diagnostics", {"path": "cart.py"}, "syntax"),
    ):
        text = coder.text(tool, **arguments)
        assert wanted in text and "Install py-server" in text
    coder.close()


def test_a_link_is_neither_edited_twice_nor_taken_for_its_file(kerf):
    kerf.write("old.toy", "old\n")
    coder = start(kerf)
    (kerf.project / "gone.toy").symlink_to("a.toy")
    coder.text("lsp_rename", **TOP, newName="gone.toy")
    assert kerf.read("a.toy") == b"renamed fine\n"
    assert "leads to a.toy" in coder.fault("lsp_code_actions", **TOP, apply="Reorganise")
    assert kerf.read("a.toy") == b"renamed fine\n"
    coder.close()


def test_a_file_whose_lines_servers_count_differently_is_not_changed(kerf):
    coder = start(kerf)
    for text in "one\rtwo\n", "one\u2028two\n":
        kerf.write("b.toy", text.encode())
        assert "b.toy holds a lone CR" in coder.fault("lsp_rename", **TOP, newName="b.toy")
        assert (kerf.read("a.toy"), kerf.read("b.toy")) == (b"fine\n", text.encode())
    coder.close()


def test_a_rename_is_asked_again_if_the_server_may_remember_an_older_text(kerf):
    kerf.write(".gitignore", "b.toy\n")
    kerf.write("b.toy", "very fine\n")
    coder = start(kerf, "remembering")
    coder.text("lsp_rename", **TOP, newName="b.toy")
    assert kerf.read("b.toy") == b"very good\n"
    coder.close()


def test_a_place_is_not_used_in_a_file_that_was_saved_meanwhile(kerf):
    coder = start(kerf, text="BAD AWAIT fine\n")
    coder.begin("lsp_rename", path="a.toy", query="fine", newName="a.toy")
    while not coder.ask("describe_file", path="a.toy")["result"].get("diagnostics"):
        time.sleep(0.05)
    kerf.write("saved", "fine\n").replace(kerf.project / "a.toy")
    assert "changed meanwhile" in coder.result()["text"]
    assert kerf.read("a.toy") == b"fine\n"
    coder.close()


def test_the_server_gets_an_edit_before_the_files_are_listed(kerf):
    coder = start(kerf)
    coder.text("lsp_hover", **TOP)
    assert coder.edit("a.toy", "fine", "better") == ""
    assert coder.text("lsp_hover", **TOP).splitlines() == ["didChange a.toy", "changed a.toy"]
    coder.close()


def test_a_change_that_keeps_the_size_and_the_second_is_noticed(kerf):
    coder = start(kerf, text="BAD\n")
    file = kerf.project / "a.toy"
    os.utime(file, (1, 1))
    assert "bad line" in coder.text("lsp_diagnostics", path="a.toy")
    file.write_text("ok!\n")
    os.utime(file, (1, 1))
    assert not coder.ask("describe_file", path="a.toy")["result"].get("diagnostics")
    assert coder.text("lsp_diagnostics", path="*").startswith("No errors")
    coder.close()


def test_an_edit_lists_the_files_only_if_others_may_have_changed(kerf, model):
    def edit(old, new):
        return call("edit_file", path="a.toy", edits=[{"oldString": old, "newString": new}])

    coder = start(kerf)
    coder.text("lsp_hover", **TOP)
    model.script(
        edit("fine", "one"), edit("one", "two"), call("run_command", command="touch b.toy")
    )
    model.script(edit("two", "three"), say("Done."))
    coder.turn("prompt", text="go")
    heard = coder.text("lsp_hover", **TOP).splitlines()
    assert heard[:4] == ["didChange a.toy", "changed a.toy", "didChange a.toy", "didChange a.toy"]
    assert sorted(heard[4:6]) == ["changed a.toy", "created b.toy"]
    coder.close()
