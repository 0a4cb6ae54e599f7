"""The user's key bindings, and the pages that list commands and keys."""

import re

import pytest
from support.model import call, say


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_help_and_shortcuts_are_in_columns_and_scroll(screen, size):
    screen.start(size=size).press("F1")
    assert re.search(r"\n +/help +show commands and keys\n", screen.wait_for("Esc close"))
    screen.press("Escape")
    screen.wait_for("sandbox:")
    screen.send("/shortcuts")
    assert re.search(r"\n +Ctrl\+L +redraw +draw the screen again\n", screen.wait_for("Esc close"))
    screen.press("NPage")
    screen.wait_gone("Everywhere")
    screen.press("PPage")
    screen.wait_for("Everywhere")


@pytest.mark.parametrize("command, first", [("/help", "Commands"), ("/shortcuts", "Everywhere")])
def test_the_pages_fit_a_tiny_window(screen, command, first):
    screen.start(size=(20, 5), ready="> ").send(command)
    assert screen.wait_for(first, "Esc close").splitlines()[-1] == "Esc close"
    screen.press("Down", "Down")
    screen.wait_gone(first)
    screen.press("Escape")
    screen.wait_for("> ")


def test_enter_and_newline_can_swap(screen, kerf, model):
    kerf.settings(keys={"send": "ctrl-j", "NewLine": ["<CR>"], "help": None})
    model.script(say("Got it."))
    assert "In the setting" not in screen.start().text()
    screen.type("one\rtwo\n")
    screen.wait_for("Got it.")
    assert model.requests[-1]["messages"][-1]["content"] == "one\ntwo"


def test_an_approval_shows_and_takes_only_the_bound_key(screen, kerf, model):
    kerf.settings(keys={"approve": "o"})
    kerf.write("notes.txt", "one\n")
    change = {"oldString": "one", "newString": "two"}
    model.script(call("edit_file", path="notes.txt", edits=[change]), say("Finished."))
    screen.start("go").wait_for("o yes")
    screen.press("y")
    screen.wait_for("> y")
    assert kerf.read("notes.txt") == b"one\n"
    screen.press("BSpace")
    screen.wait(lambda text: "> y" not in text and "o yes" in text)
    screen.press("o")
    screen.wait_idle("Finished.")
    assert kerf.read("notes.txt") == b"two\n"


def test_hints_and_shortcuts_follow_the_bindings(screen, kerf):
    bindings = {"cancel": "F9", "interrupt": "F8", "previous": "k", "next": "j", "page_down": []}
    kerf.settings(keys=bindings)
    screen.start(size=(100, 250)).send("/shortcuts")
    page = screen.wait_for("F9 close   k/j scroll\n")
    assert re.search(r"F9 +cancel ", page)
    assert re.search(r"\(no key\) +page-down ", page)
    screen.press("F9")
    screen.wait_for("sandbox:")
    screen.press("F8")
    screen.wait_for("Press F8 again to quit.")


def test_bindings_saved_from_the_screen_count_at_once(screen):
    screen.start().send('/settings keys {"help": "F2"}')
    screen.wait_for("Saved.")
    screen.press("F2")
    screen.wait_for("Commands", "Esc close")


@pytest.mark.parametrize(
    "bindings, message",
    [
        ({"sned": "F5"}, '"sned" is no action. Did you mean "send"?'),
        ({"\x1b[2Jxxxxxxxx": "F5"}, "is no action. /shortcuts lists them."),
        ({"send": "Ctrl+Entr"}, '"Ctrl+Entr" for send is no key.'),
        ({"send": {"key": "F5"}}, "for send is no key."),
        ({"send": "x"}, '"x" for send is needed for typing.'),
        ({"send": ["F5"] * 17}, "send has more than 16 keys."),
        ({"help": "Ctrl+K"}, "help takes Ctrl+K from cut-to-end."),
        ({"help": "Ctrl+O"}, "help takes Ctrl+O from expand."),
        ({"approve": "j"}, "approve takes j from diff-down."),
        ({"help": "Ctrl+R"}, "help takes Ctrl+R from search-history."),
        ({"search": "/"}, '"/" for search is needed for typing.'),
        ({"help": "F5", "redraw": "F5"}, "redraw takes F5 from help."),
        ({f"nothing-{n}": "F5" for n in range(3000)}, "too many mistakes"),
    ],
)
def test_a_mistake_is_explained_and_enter_still_sends(screen, kerf, model, bindings, message):
    kerf.settings(keys=bindings)
    model.script(say("Got it."))
    screen.start(size=(160, 24)).wait_for('In the setting "keys", ', message)
    screen.send("hello")
    screen.wait_for("Got it.")
