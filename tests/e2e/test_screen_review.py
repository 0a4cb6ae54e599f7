"""The diff view: how a change is shown, and taking part of it or amending it."""

import re

import pytest
from support.model import call, say

WIDE, NARROW, TINY = (160, 50), (80, 24), (20, 5)
LINES = [f"line {number}" for number in range(1, 61)]


def edits(path, *pairs):
    return call(
        "edit_file", path=path, edits=[{"oldString": old, "newString": new} for old, new in pairs]
    )


def patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])
    return call("call_tool", name="apply_patch", arguments={"patch": text})


def press(screen, key, when):
    """Presses a key once the screen shows all of `when`, such as the hint for that key."""
    screen.wait_for(*when)
    screen.press(key)


def choose(screen, keys):
    """Goes by hunk, and answers each with one of `keys`."""
    screen.answer("h")
    for number, key in enumerate(keys, 1):
        press(screen, key, when=[f" {number} of {len(keys)}?", "y take"])
    press(screen, "Enter", when=[f"Apply {keys.count('y')} of {len(keys)}?", "Enter"])


def editor(kerf, script):
    file = kerf.root / "editor"
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    return {"EDITOR": file}


@pytest.fixture
def three_hunks(kerf, model):
    kerf.write("f.txt", "\n".join(LINES) + "\n")
    pairs = [("line 10\n", "line ten\n"), ("line 30\n", ""), ("line 60", "line sixty")]
    model.script(edits("f.txt", *pairs), say("Finished."))


@pytest.fixture
def several_files(kerf, model):
    kerf.write("a.txt", "old a\n")
    kerf.write("b.txt", "old b\n")
    kerf.write("c.txt", "old c\n")
    model.script(
        patch(
            *["*** Update File: a.txt", "@@", "-old a", "+new a"],
            "*** Delete File: b.txt",
            *["*** Update File: c.txt", "*** Move to: d.txt", "@@", "-old c", "+new c"],
            *["*** Add File: e/e.txt", "+new e"],
            *["*** Add File: f/f.txt", "+new f"],
        ),
        say("Finished."),
    )


def test_it_is_unified_when_narrow_and_side_by_side_when_wide(screen, three_hunks):
    unified, sides = r"10 - line 10\n +10 \+ line ten", r"10 - line 10 +│ +10 \+ line ten"
    # T6: without colour, the signs still tell the lines apart.
    assert re.search(unified, screen.start("go", env={"NO_COLOR": 1}).wait_for("y yes"))
    screen.resize(*WIDE)
    screen.wait(lambda text: re.search(sides, text))
    screen.answer("v")
    assert re.search(sides, screen.wait_for("Review", "100%"))
    screen.press("s")
    screen.wait(lambda text: re.search(unified, text))


def test_a_changed_line_stands_beside_the_one_that_it_replaces(screen, model, kerf):
    kerf.write("f.txt", "return total - discount\n")
    new = "a remark comes first\nreturn round(total - discount, 2)"
    model.script(edits("f.txt", ("return total - discount", new)))
    text = screen.start("go", size=WIDE).wait_for("y yes")
    assert re.search(r"1 - return total - discount +│ +2 \+ return round", text)
    assert re.search(r"return \x1b\[[\d;]+m(\x1b\[[\d;]+m)*round\(\x1b", screen.colours())


def test_the_page_scrolls_and_y_there_applies_it_all(screen, three_hunks, kerf):
    screen.start("go").answer("v")
    assert "line sixty" not in screen.wait_for("Review  +2 -3   f.txt", "line ten")
    screen.press("End")
    screen.wait_for("line sixty", "100%")
    screen.press("Home")
    screen.wait_gone("line sixty")
    screen.press("]")
    screen.wait_for("line sixty")
    screen.press("Escape")
    screen.wait_for("v view")
    screen.answer("v")
    press(screen, "y", when=["Review", "y yes"])
    screen.wait_idle("Finished.")
    assert b"ten" in kerf.read("f.txt") and b"sixty" in kerf.read("f.txt")


@pytest.mark.parametrize(
    "start, ending, last, size",
    [(b"\xef\xbb\xbf", b"\r\n", b"\r\n", NARROW), (b"caf\xe9 ", b"\n", b"", WIDE)],
    ids=["BOM and CRLF", "Latin-1 and no final newline"],
)
def test_only_the_hunks_taken_are_written(screen, model, kerf, start, ending, last, size):
    before = start + ending.join(line.encode() for line in LINES) + last
    kerf.write("f.txt", before)
    pairs = [("line 2\n", "two\n"), ("line 30", "thirty"), ("line 60", "sixty")]
    model.script(edits("f.txt", *pairs), say("Finished."))
    choose(screen.start("go", size=size), "yny")
    assert "thirty" not in screen.wait_idle("+ sixty", "Finished.")
    expected = before.replace(b"line 2" + ending, b"two" + ending).replace(b"line 60", b"sixty")
    assert kerf.read("f.txt") == expected
    verdicts = re.findall(r"(.*): hunk (\d) of 3 in f.txt", model.results()[0])
    assert verdicts == [("Applied", "1"), ("Left out", "2"), ("Applied", "3")]


def test_a_choice_can_be_changed_and_the_rest_taken_at_once(screen, three_hunks, kerf):
    screen.start("go").answer("h")
    press(screen, "y", when=["hunk 1 of 3?", "y take"])
    press(screen, "[", when=["hunk 2 of 3?"])
    press(screen, "n", when=["hunk 1 of 3?", "✓"])
    press(screen, "a", when=["hunk 2 of 3?"])
    press(screen, "Enter", when=["Apply 2 of 3?"])
    screen.wait_idle("Finished.")
    assert kerf.read("f.txt").decode().splitlines() == [*LINES[:29], *LINES[30:59], "line sixty"]


def test_leaving_every_hunk_is_a_no(screen, three_hunks, model, kerf):
    choose(screen.start("go"), "nnn")
    screen.wait_for("Why not?")
    screen.send("not now")
    screen.wait_idle("declined", "Finished.")
    assert "not now" in model.results()[0]
    assert kerf.read("f.txt").decode().splitlines() == LINES


def test_files_and_a_move_are_taken_apart(screen, several_files, model, kerf):
    choose(screen.start("go", size=WIDE), "nynyyn")
    screen.wait_idle("Finished.")
    left = {path.name: path.read_text() for path in kerf.project.rglob("*.txt")}
    assert left == {"a.txt": "old a\n", "c.txt": "new c\n", "e.txt": "new e\n"}
    assert not (kerf.project / "f").exists()
    assert model.results()[0].splitlines()[1:] == [
        "Left out: all edits to a.txt",
        "Applied: the deletion of b.txt",
        "Left out: the move of c.txt to d.txt",
        "Applied: all edits to c.txt",
        "Applied: the creation of e/e.txt",
        "Left out: the creation of f/f.txt",
    ]


def test_a_file_saved_while_choosing_is_not_overwritten(screen, three_hunks, model, kerf):
    screen.start("go").wait_for("y yes")
    kerf.write("f.txt", "saved by the user\n")
    choose(screen, "ynn")
    screen.wait_idle("✗ edit_file", "Finished.")
    assert kerf.read("f.txt") == b"saved by the user\n"
    assert "Applied" not in model.results()[0]


@pytest.mark.parametrize("how", ["type", "paste"])
def test_words_typed_at_the_page_answer_nothing(screen, three_hunks, how):
    """T8, on the whole screen."""
    screen.start("go").answer("h")
    screen.wait_for("y take")
    getattr(screen, how)("why any\r")
    screen.press("End")
    text = screen.wait_for("100%", "y take")
    assert "✓" not in text and "✗" not in text and "Enter" not in text


def test_an_amendment_is_shown_written_exactly_and_told(screen, model, kerf):
    kerf.write("f.txt", b"caf\xe9\r\none\r\ntwo")
    model.script(
        edits("f.txt", ("one", "1")),
        call("write_file", path="f.txt", content="x", overwrite=True),
        say("Finished."),
    )
    screen.start("go", env=editor(kerf, 'LC_ALL=C sed -i "s/1/1 more/" "$1"')).answer("e")
    screen.wait_for("Apply it as amended?", "+ 1 more")
    screen.answer("e")
    screen.wait_for("+ 1 more more")
    assert kerf.read("f.txt") == b"caf\xe9\r\none\r\ntwo"
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert kerf.read("f.txt") == b"caf\xe9\r\n1 more more\r\ntwo"
    told, blind_write = model.results()
    assert "\n-1\r\n+1 more more\r\n" in told
    assert "changed since you last read it" in blind_write
    assert not list((kerf.root / "tmp").glob("kerf-edit-*"))


@pytest.mark.parametrize(
    "script, remark",
    [
        ('echo spoilt > "$1"; exit 1', "ended with an error"),
        ("true", "Nothing was amended"),
        ('cp f.txt "$1"', "undoes the whole change"),
    ],
)
def test_an_edit_that_comes_to_nothing_leaves_the_proposal(screen, model, kerf, script, remark):
    kerf.write("f.txt", "one\n")
    model.script(edits("f.txt", ("one", "1")), say("Finished."))
    screen.start("go", size=WIDE, env=editor(kerf, script)).answer("e")
    screen.wait_for(remark)
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert kerf.read("f.txt") == b"1\n"
    assert "revised" not in model.results()[0]


def test_one_of_several_files_is_amended_and_then_chosen(screen, several_files, model, kerf):
    screen.start("go", env=editor(kerf, 'echo mine > "$1"'))
    screen.wait_for("? apply_patch", "M a.txt", "D b.txt", "R d.txt", "A e/e.txt")
    screen.answer("e")
    press(screen, "Down", when=["› M a.txt"])
    press(screen, "e", when=["› D b.txt", "e edit"])
    press(screen, "End", when=["Only a text file"])
    press(screen, "e", when=["› A f/f.txt", "e edit"])
    screen.wait_for("+ mine", "Apply it as amended?")
    choose(screen, "nnnnny")
    screen.wait_idle("Finished.")
    assert (kerf.read("a.txt"), kerf.read("f/f.txt")) == (b"old a\n", b"mine\n")
    assert "-new f\n+mine\n" in model.results()[0]


def test_hunks_can_be_chosen_in_a_tiny_window(screen, three_hunks, kerf):
    screen.start("go").wait_for("y yes")
    screen.resize(*TINY)
    screen.answer("h")
    press(screen, "n", when=["- line 10", "y take"])
    press(screen, "y", when=["- line 30", "y take"])
    press(screen, "Enter", when=["- line 60", "y take"])
    screen.wait_for("Finished.")
    assert kerf.read("f.txt").decode().splitlines() == LINES[:29] + LINES[30:]


def test_binary_files_and_strange_names_stay_text(screen, model, kerf):
    kerf.write("odd/a\nb\x1b[31m.bin", b"\0\1\2" * 1000)
    kerf.write("odd/text", "\x1b]0;title\x07\n")
    model.script(call("delete_file", path="odd"))
    shown = ["odd/a␊b␛[31m.bin  deleted file  binary, 3.0", "1 - ␛]0;title␇"]
    screen.start("go").wait_for(*shown)
    screen.answer("v")
    screen.wait_for("Review", *shown)
    press(screen, "f", when=["f files"])
    screen.wait_for("› D odd/a␊b␛[31m.bin")


def test_a_line_of_five_megabytes_can_be_read_to_its_end(screen, model, kerf):
    kerf.write("f.txt", "start " + "x" * 5_000_000 + " old end\n")
    model.script(edits("f.txt", ("old end", "new end")), say("Finished."))
    screen.start("go", size=WIDE).wait_for("1 - start xxx", "1 + start xxx")
    screen.answer("v")
    press(screen, "End", when=["Review"])
    press(screen, "y", when=["old end", "new end", "100%", "y yes"])
    screen.wait_idle("Finished.")
    assert kerf.read("f.txt").endswith(b"x new end\n")


def test_thousands_of_files_are_listed_and_one_can_be_taken(screen, model, kerf):
    for number in range(3000):
        kerf.write(f"many/{number:04}.txt", f"text {number}\n")
    model.script(call("delete_file", path="many"), say("Finished."))
    screen.start("go", size=WIDE).wait_for("Apply these 3000 changes?", "D many/0000.txt")
    screen.answer("h")
    screen.wait_for("file 1 of 3000", "› D many/0000.txt", "- text 0")
    screen.press("f", "End", "Enter")
    press(screen, "y", when=["change 3000 of 3000?", "- text 2999", "y take"])
    press(screen, "Enter", when=["apply 1 taken"])
    screen.wait_idle("Finished.")
    assert len(list((kerf.project / "many").iterdir())) == 2999
    assert not (kerf.project / "many/2999.txt").exists()
    assert model.results()[0].splitlines()[1:] == [
        "Applied: the deletion of many/2999.txt",
        "Left out: the changes to the other 2999 files",
    ]


def test_code_in_a_diff_has_its_syntax_colours(screen, model, kerf):
    kerf.write("f.py", "def context():\n    return 1\n")
    model.script(edits("f.py", ("1", "2")))
    coloured = re.compile(r"\x1b\[[\d;]+mdef\x1b")
    screen.start("go").wait(lambda _: coloured.search(screen.colours()))
    screen.answer("v")
    screen.wait(lambda text: "Review" in text and coloured.search(screen.colours()))
