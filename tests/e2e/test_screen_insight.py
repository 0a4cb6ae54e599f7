"""What hooks know, on the screen: warnings about a change, and a file's problems and symbols."""

import json

import pytest
from support.browser import browse, find, rows, select, wait_rows
from support.model import call, say
from support.puppet import Puppet

TEXT = "".join(f"line {number}\n" for number in range(1, 201))


def problem(line, message, severity="error"):
    return {"line": line, "character": 3, "severity": severity, "message": message}


def symbol(name, line, depth=0):
    return {"name": name, "kind": "function", "line": line, "depth": depth}


DESCRIPTION = {
    "diagnostics": [
        problem(150, "far \x1b[2J away, and much too long for one row of a narrow pane. Indeed"),
        problem(4, "unused", "warning"),
        problem(4, "undeclared"),
        problem(4, "undeclared"),
    ],
    "symbols": [symbol("add_item", 90, 1), symbol("Cart", 2), symbol("total", 180)] * 2,
}


def below(text, first):
    lines = [line.strip() for line in text.splitlines()]
    return lines[lines.index(first) + 1]


@pytest.mark.parametrize("columns", [120, 60])
def test_warnings_stay_beside_the_question_of_a_long_diff(screen, kerf, model, columns):
    Puppet(kerf, {"changes:before": {"appendText": "a.txt:9: no ;\r\n\nclear \x1b[2J"}})
    model.script(call("write_file", path="a.txt", content=TEXT), say("Finished."))
    screen.start("go", size=(columns, 24), ready="y yes")
    for key, shown in ("PPage", "v view"), ("v", "Esc back"), ("End", "line 200"):
        screen.press(key)
        text = screen.wait_for(shown, "y yes", "! a.txt:9: no ;")
        assert below(text, "! clear ␛[2J").startswith("Apply this change?")
    screen.answer("y")
    assert "! a.txt:9" not in screen.wait_idle("Finished.")
    assert "a.txt:9: no ;" in model.results()[0]


def test_many_warnings_are_counted_and_leave_room_for_the_diff(screen, kerf, model):
    Puppet(kerf, {"changes:before": {"appendText": TEXT.replace("line", "fault")}})
    model.script(call("write_file", path="a.txt", content="content\n"), say("Finished."))
    text = screen.start("go", ready="y yes").wait_for("+ content", "! fault 1")
    assert f"… {200 - text.count('! fault')} more lines of warnings" in text
    screen.resize(40, 7)
    screen.wait(lambda text: "! fault 1" in text and "fault 2" not in text and "y yes" in text)


def test_an_amendment_is_examined_afresh(screen, kerf, model):
    kerf.settings(hooks={"changes:before": "! grep -o 'BAD[0-9]'"})
    editor = kerf.root / "editor"
    editor.write_text('#!/bin/sh\nsed -i "s/BAD2/good/; s/BAD1/BAD2/" "$1"\n')
    editor.chmod(0o755)
    model.script(call("write_file", path="a.txt", content="BAD1\n"), say("Finished."))
    screen.start("go", env={"EDITOR": editor}).wait_for("! BAD1")
    screen.answer("e")
    assert "! BAD1" not in screen.wait_for("as amended?", "! BAD2")
    screen.answer("e")
    assert "BAD" not in screen.wait_for("+ good")


@pytest.mark.parametrize(("columns", "count"), [(120, "2 errors  1 warning"), (60, "✗ 2  ! 1")])
def test_problems_are_marked_counted_and_stepped_through(screen, kerf, columns, count):
    kerf.write("a.txt", TEXT)
    kerf.commit_all()
    Puppet(kerf, {"file:describe": DESCRIPTION})
    browse(screen, size=(columns, 24))
    select(screen, "a.txt")
    screen.wait_for(count, "4✗ line 4   undeclared", "n next problem")
    screen.press("n")
    screen.wait_for("▌  4✗", "✗ 4:3 undeclared", "! 4:3 unused")
    screen.press("n")
    screen.wait_for("▌150✗", "✗ 150:3 far ␛[2J away", "Indeed")
    screen.press("n")
    screen.wait_for("▌  4✗")
    screen.press("Tab")
    screen.wait_for("No changes", count)
    screen.press("N")
    screen.wait_for("▌150✗")


def test_outline_and_go_to_symbol_move_the_preview(screen, kerf):
    kerf.write("a.txt", TEXT)
    Puppet(kerf, {"file:describe": DESCRIPTION}, keys={"browser-outline": "O"})
    find(browse(screen, size=(120, 24)), "a.txt")
    screen.wait_for("O outline", "t symbol")
    screen.press("O")
    wait_rows(screen, "Cart function 2", "add_item function 90", "total function 180")
    screen.press("Down")
    screen.wait_for("›   add_item", "▌ 90  line 90")
    screen.press("Enter", "End")
    screen.wait_for("› total", "▌200")
    screen.press("O")
    screen.wait_for("› ", "Files")

    screen.type("tadit")
    screen.wait_for("# adit", "▌ 90")
    assert rows(screen) == ["add_item function 90"]
    screen.type("zz")
    screen.wait_for("No symbol matches.")
    screen.press("Escape")
    screen.wait_for("Files", "line 200")
    screen.type("tcart")
    screen.wait_for("# cart")
    screen.press("Enter")
    screen.wait_for("Files", "▌  2", "c comment")
    for size in (20, 5), (1, 1), (61, 3), (40, 12):
        screen.press("O", "n", "O")
        screen.resize(*size)
    screen.press("O")
    screen.wait_for("Outline", "add_item")


def test_files_that_are_passed_over_or_secret_are_not_described(screen, kerf):
    for name in ".env", *(f"f{number:02}" for number in range(30)):
        kerf.write(name, f"in {name}\n")
    puppet = Puppet(kerf, {"file:describe": {"diagnostics": [problem(1, "wrong")]}})
    browse(screen)
    select(screen, ".env")
    screen.press("o")
    screen.wait_for("No symbols are known", "may hold secrets")
    screen.press("n")
    screen.wait_for("No errors or warnings are known here.")
    screen.type("o" + "j" * 30)
    screen.wait_for("in f29   wrong")
    described = [event["path"] for event in puppet.events() if event["event"] == "file:describe"]
    assert described == ["f29"]


def test_a_late_answer_about_another_file_is_dropped_and_news_is_followed(screen, kerf, model):
    for name in "a.txt", "b.txt":
        kerf.write(name, "code\n")
    kerf.write("z-answer", json.dumps({"diagnostics": [problem(1, "first")]}))
    late = json.dumps({"diagnostics": [problem(1, "late")]})
    hook = f"if grep -q a.txt; then until test -e z-go; do sleep .05; done; echo '{late}'"
    hook += "; else cat z-answer; fi"
    answers = {"turn:start": {"requests": [["ui.refresh", {"path": "b.txt"}]]}}
    puppet = Puppet(kerf, answers, hooks={"file:describe": hook})
    model.script(say("Done."))
    browse(screen)
    select(screen, "a.txt")
    screen.wait(lambda _: "file:describe" in puppet.names())
    screen.press("Down")
    screen.wait_for("code   first")
    kerf.write("z-go", "")
    kerf.write("z-answer", json.dumps({"diagnostics": [problem(1, "second", "warning")]}))
    screen.type("cwhy")
    assert "late" not in screen.wait_for("> why", "first")
    screen.press("Enter")
    screen.wait_for("1! code   second")


def test_real_error_is_warned_of_then_shown_in_the_preview_until_it_is_mended(screen, kerf, model):
    del kerf.env["KERF_LSP"]
    broken = "int total(void)\n{\n    return 1\n}\n"
    mend = call("edit_file", path="cart.c", edits=[{"oldString": "1", "newString": "1;"}])
    model.script(call("write_file", path="cart.c", content=broken), say("Written."))
    screen.start("go", size=(120, 24)).wait_for("! cart.c:3: this edit adds a syntax error")
    screen.answer("y")
    screen.wait_idle("Written.")
    screen.send("/auto")
    screen.wait_for("Auto")
    screen.press("C-e")
    select(screen, "cart.c")
    screen.press("o")
    screen.wait_for("1 error", "4✗ }   Expected ';'", "› total  function")
    model.script(mend, say("Mended."))
    screen.type("ncmend it")
    screen.wait_for("> mend it", "✗ 4:1 ")
    screen.press("Enter")
    screen.wait(lambda text: "3      return 1;" in text and "✗" not in text)
