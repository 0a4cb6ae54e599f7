"""The workspace browser: its tree, preview and diff, and what it hands to the agent."""

import os
import re
import threading

import pytest
from support.browser import browse, find, rows, select, wait_rows
from support.model import Reply, call, say

SIZES = [(80, 24), (160, 50)]
TOTAL = "def total(lines):\n    t = 0\n    for line in lines:\n        t += line\n    return t\n"


@pytest.fixture
def shop(kerf):
    """A repository with a change of each kind."""
    kerf.write("cart/total.py", TOTAL)
    kerf.write("cart/old.py", "gone = True\n")
    kerf.write("README.md", "# Shop\n")
    kerf.write(".gitignore", "*.log\n")
    kerf.commit_all()
    kerf.write("cart/total.py", TOTAL.replace("t += line", "t += line.net"))
    (kerf.project / "cart/old.py").unlink()
    kerf.write("staged.txt", "staged\n")
    kerf.git("add", "staged.txt")
    kerf.write("notes.txt", "a note\n")
    kerf.write("run.log", "ignored\n")


@pytest.mark.parametrize("size", SIZES)
def test_the_tree_has_marks_and_arrows_lead_to_a_file_and_back(screen, shop, size):
    browse(screen, size=size)
    wait_rows(
        screen, "▸ cart •", ".gitignore", "README.md", "notes.txt ?", "run.log", "staged.txt A"
    )
    select(screen, "cart")
    screen.press("Right")
    wait_rows(screen, "▾ cart •", "old.py D", "total.py M")
    screen.press("Down", "Down", "Enter")
    screen.wait_for("cart/total.py", "▌  1  def total(lines):", "5      return t", "4 changed")
    screen.press("Down")
    screen.wait_for("▌  2")
    screen.press("Left", "Left", "Left")
    wait_rows(screen, "▸ cart •", ".gitignore")
    screen.press("Escape")
    screen.wait_for("sandbox:")


@pytest.mark.parametrize("size", SIZES)
def test_tab_swaps_the_file_and_its_diff(screen, shop, size):
    find(browse(screen, size=size), "total")
    screen.press("Tab")
    text = screen.wait_for("against HEAD", "+1 -1", "t += line.net")
    assert re.search(r"4 - +t \+= line\b(?!\.)", text)
    screen.press("Tab")
    screen.wait_for("4          t += line.net", "bytes")


def test_the_preview_is_highlighted(screen, shop):
    find(browse(screen), "total")
    screen.wait(lambda _: re.search(r"\x1b\[[\d;]+mreturn\x1b", screen.colours()))


def test_a_tiny_window_shows_one_pane_at_a_time(screen, shop):
    browse(screen).resize(20, 5)
    screen.wait_for("Files", "Esc close")
    screen.type("/total")
    screen.wait_for("› total.py")
    screen.press("Enter")
    screen.wait_for("total.py", "1  def total")
    screen.press("Tab")
    screen.wait_for("total.py", "▌  def total")
    screen.type("cwhy")
    screen.wait_for("> why")
    for size in (1, 1), (3, 2), (61, 3), (20, 5):
        screen.resize(*size)
    screen.press("Escape")
    screen.wait_gone("why")
    screen.press("Left")
    screen.wait_for("Files", "total.py")


def test_only_changed_files_are_listed_with_their_diffs(screen, shop):
    browse(screen).wait_for("4 changed")
    screen.press("m")
    wait_rows(screen, "old.py cart D", "total.py cart M", "notes.txt ?", "staged.txt A")
    assert "README" not in screen.wait_for("- gone = True")
    screen.press("Down", "m")
    screen.wait_for("README.md", "cart/total.py", "bytes")


def test_a_search_can_fail_and_be_left(screen, shop):
    select(browse(screen), "README.md")
    screen.type("/zzz")
    screen.wait_for("No file matches.")
    screen.press("Escape")
    screen.wait_for("Files", "# Shop")


def test_it_opens_where_it_was_closed(screen, shop):
    find(browse(screen), "total")
    screen.press("Down", "Down", "C-e")
    screen.wait_for("sandbox:")
    screen.press("C-e")
    screen.wait_for("cart/total.py", "▌  3")


def test_f1_opens_help_over_it(screen, shop):
    browse(screen).press("F1")
    screen.wait_for("/help")
    screen.press("Escape")
    screen.wait_for("Files", "4 changed")


def test_the_mouse_selects_and_scrolls(screen, kerf):
    kerf.write("long.txt", "".join(f"line {n}\n" for n in range(1, 100)))
    browse(screen).wait_for("long.txt")
    row = 1 + next(n for n, line in enumerate(screen.lines()) if "long.txt" in line[:25])
    screen.type(f"\x1b[<0;8;{row}M")
    screen.wait_for("line 1\n")
    screen.type("\x1b[<65;50;10M" * 10)
    screen.wait_for("line 31")


@pytest.mark.parametrize("name, mention", [("notes.txt", "@notes.txt"), ("a b", '@"a b"')])
def test_a_file_is_attached_to_the_draft(screen, kerf, name, mention):
    kerf.write(name, "text\n")
    screen.start().type("look at")
    screen.press("C-e")
    select(screen, name)
    screen.press("a", "q")
    screen.wait_for(f"> look at {mention}")


@pytest.mark.parametrize(
    "downs, expected",
    [
        (3, "Comment on cart/total.py:4 of HEAD, a line now removed\n>         t += line\n\nwhy?"),
        (4, "Comment on cart/total.py:4\n>         t += line.net\n\nwhy?"),
    ],
)
def test_a_comment_on_a_diff_line_goes_to_the_agent(screen, shop, model, downs, expected):
    model.script(say("Because."))
    find(browse(screen), "total")
    screen.press("Tab")
    screen.wait_for("against HEAD")
    screen.press(*["Down"] * downs, "c")
    screen.wait_for("Comment on total.py:4")
    screen.send("why?")
    screen.wait_for("Sent to the agent.")
    screen.press("q")
    screen.wait_idle("Because.")
    assert model.requests[0]["messages"][-1]["content"] == expected


def test_the_editor_gets_the_file_and_line_and_its_change_is_shown(screen, kerf):
    kerf.write("-odd\n$(name)", "one\ntwo\n")
    editor = kerf.root / "vim"
    editor.write_text('#!/bin/sh\necho "edited at $1" >> "$2"\n')
    editor.chmod(0o755)
    find(browse(screen, env={"EDITOR": editor}), "odd")
    screen.press("Down", "e")
    screen.wait_for("3  edited at +2")


def test_a_missing_editor_is_named(screen, shop):
    find(browse(screen, env={"EDITOR": "absent-editor"}), "notes")
    screen.press("e")
    screen.wait_for("There is no editor absent-editor.")


@pytest.mark.parametrize(
    "step",
    [
        call("edit_file", path="notes.txt", edits=[{"oldString": "user", "newString": "agent"}]),
        call("run_command", command="echo by the agent > notes.txt"),
    ],
    ids=["tool", "command"],
)
def test_it_follows_the_agent(screen, kerf, model, step):
    kerf.write("notes.txt", "by the user\n")
    kerf.commit_all()
    hold = threading.Event()
    model.script(Reply([hold, *step.parts]), call("write_file", path="a.txt", content=""), say("."))
    find(browse(screen, "--auto", "go"), "notes")
    hold.set()
    wait_rows(screen, "a.txt ?", "notes.txt M")
    screen.wait_for("1  by the agent")


def test_an_approval_is_announced_and_takes_no_keys_from_here(screen, kerf, model):
    hold = threading.Event()
    model.script(Reply([hold, *call("write_file", path="new.txt", content="x\n").parts]))
    browse(screen, "go")
    hold.set()
    screen.wait_for("An approval is waiting.")
    screen.press("y", "Escape")
    screen.wait_for("y yes")
    assert not (kerf.project / "new.txt").exists()


def test_r_reads_everything_again(screen, kerf):
    kerf.write("a.txt", "before\n")
    find(browse(screen), "a.txt")
    kerf.write("a.txt", "after\n")
    kerf.write("b.txt", "")
    screen.press("R")
    screen.wait_for("1  after", "b.txt")


def test_icons_are_a_setting(screen, shop, kerf):
    kerf.settings(icons=True)
    wait_rows(browse(screen), "\uf07b cart •", "\ue702 .gitignore")


def test_a_secret_is_shown_only_on_request(screen, kerf):
    kerf.write(".env", "TOKEN=hidden\n")
    kerf.commit_all()
    kerf.write(".env", "TOKEN=hidden2\n")
    (kerf.project / "alias").symlink_to(".env")
    select(browse(screen), "alias")
    assert "hidden" not in screen.wait_for("→ .env", "may hold secrets")
    select(screen, ".env")
    screen.press("Tab")
    assert "hidden" not in screen.wait(lambda s: "may hold secrets" in s and "bytes" not in s)
    screen.press("v")
    screen.wait_for("+ TOKEN=hidden2")


def test_odd_files_are_described(screen, kerf):
    kerf.write("binary", b"\x7fELF\0\1")
    kerf.write("empty", "")
    kerf.write("line", "x" * 5_000_000 + "\nnext line\n")
    kerf.write("windows", b"\xef\xbb\xbfone\r\ncaf\xe9 \x1b[2J\r\n")
    os.mkfifo(kerf.project / "fifo")
    (kerf.project / "dangling").symlink_to("nowhere")
    (kerf.project / "loop").symlink_to("loop")
    (kerf.project / "outside").symlink_to(kerf.home / ".gitconfig")
    kerf.git("init", "--quiet")
    browse(screen)
    for name, shown, diff in [
        ("binary", ["A binary file.", "6 bytes"], "new file  binary"),
        ("dangling", ["→ nowhere", "The link leads nowhere."], "+ nowhere"),
        ("empty", ["An empty file."], "Against HEAD"),
        ("fifo", ["A pipe, socket or device."], "new pipe, socket or device"),
        ("line", ["xxx…", "2  next line", "5.0 MB"], "gainst HEAD"),
        ("loop", ["links"], "+ loop"),
        ("outside", ["This leads outside the workspace"], "against HEAD"),
        ("windows", ["1  one\n", "2  caf\\xE9 ␛[2J\n"], "against HEAD"),
    ]:
        select(screen, name)
        screen.wait(lambda text, shown=shown: all(s in text.replace("\xa0", " ") for s in shown))
        screen.press("Tab")
        screen.wait_for(diff, "Tab file")
        screen.press("Tab")


def test_a_long_file_is_read_in_parts(screen, kerf):
    kerf.write("long.log", "".join(f"entry {n}\n" for n in range(1, 100_001)))
    find(browse(screen), "long")
    screen.press("End")
    screen.wait_for("▌100000  entry 100000")
    screen.press("Home")
    screen.wait_for("1  entry 1\n")
    screen.press("End", "Home", "Down")
    screen.wait(lambda text: re.search(r"▌ +2  entry 2\n", text) and "reading" not in text)


def test_a_huge_log_holds_nothing_up(screen, kerf):
    os.truncate(kerf.write("huge.log", "an entry\n" * 1000), 2 << 30)
    kerf.write("other.txt", "other text\n")
    kerf.git("init", "--quiet")
    find(browse(screen), "huge")
    screen.wait_for("1  an entry", "2.1")
    screen.press("End", "Tab")
    screen.wait_for("huge.log is over")
    screen.press("Left", "Down")
    screen.wait_for("+ other text")


def test_long_lines_shift_sideways(screen, kerf):
    kerf.write("wide.txt", "start" + "." * 60 + "finish\n")
    find(browse(screen), "wide")
    screen.press("Right", "Right")
    screen.wait_for("finish")
    screen.press("Left", "Left", "Left")
    screen.wait_for("start", "m changed")


def test_odd_names_stay_text_and_lead_to_their_files(screen, kerf):
    names = {"a\nb": "a␊b", "c\x1b[2J": "c␛[2J", "d\udce9": "d\\xE9", "~": "~"}
    for number, name in enumerate(names):
        kerf.write(f"{name}/{name}", f"content {number}\n")
    kerf.git("init", "--quiet")
    browse(screen)
    for number, shown in enumerate(names.values()):
        select(screen, shown)
        screen.press("Enter")
        wait_rows(screen, f"▾ {shown} •", f"{shown} ?")
        screen.press("Down")
        screen.wait_for(f"1  content {number}")


def test_a_big_folder_is_listed_whole_in_natural_order(screen, kerf):
    for number in range(1, 1001):
        kerf.write(f"f{number}", "")
    wait_rows(browse(screen), "f9", "f10")
    screen.wait(lambda _: screen.press("End") or rows(screen)[-2:] == ["f999", "f1000"])
