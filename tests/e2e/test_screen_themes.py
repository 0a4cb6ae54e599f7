"""Themes: the picker, users' own files, and terminals with few colours or a light page."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from support.kerf import wait_until
from support.model import call, say

ROOT = Path(__file__).parents[2]
DIRECT = {"COLORTERM": "truecolor"}
BUNDLED = sorted(file.stem for file in (ROOT / "themes").glob("*.json"))


def rgb(colour):
    return "8;2;" + ";".join(map(str, bytes.fromhex(colour[1:]))) + "m"


def page_of(theme):
    return "4" + rgb(json.loads((ROOT / f"themes/{theme}.json").read_text())["palette"]["page"])


def wait_for_colour(screen, code):
    wait_until(lambda: code in screen.colours(), lambda: f"no {code} in {screen.colours()!r}")


def kinds_of_colour(screen):
    capture = screen.colours()
    kinds = {"16": r"\[(3|4|9|10)[0-7]m", "256": r"\[[34]8;5;", "direct": r"\[[34]8;2;"}
    return {kind for kind, pattern in kinds.items() if re.search(pattern, capture)}


def write_theme(kerf, name, content):
    file = kerf.home / ".config/kerf/themes" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())


def wait_for_sentence(screen, sentence):
    screen.wait(lambda text: sentence in " ".join(text.split()), sentence)


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_the_picker_previews_and_esc_saves_nothing(screen, kerf, size):
    settings = kerf.settings()
    screen.start(size=size, env=DIRECT).send("/theme")
    screen.wait_for("› terminal ✓", *BUNDLED, "direct colour", "12 + return", "Enter save")
    screen.press(*["Down"] * (BUNDLED.index("dark") + 1))
    screen.wait_for("› dark", "cool and calm")
    assert page_of("dark") in screen.colours()
    screen.press("Escape")
    screen.wait_for("sandbox:")
    assert kinds_of_colour(screen) == {"16"}
    assert json.loads(settings.read_text()) == {}


@pytest.mark.parametrize("size", [(80, 24), (20, 5)])
def test_enter_saves_the_theme_for_the_next_start(screen, kerf, size):
    settings = kerf.settings(notify="off")
    screen.start(size=size, env=DIRECT, ready="> ").send("/theme")
    screen.wait_for("› terminal", "Enter save")
    screen.press(*["Down"] * (BUNDLED.index("paper") + 1))
    screen.wait_for("› paper", "ink on cream")
    screen.press("Enter")
    screen.wait_gone("Enter save")
    assert json.loads(settings.read_text()) == {"notify": "off", "theme": "paper"}
    screen.quit()
    screen.assert_restored()
    assert page_of("paper") not in screen.colours()
    screen.start(env=DIRECT, ready="> ")
    wait_for_colour(screen, page_of("paper"))


def test_a_theme_is_chosen_by_name_and_a_slip_is_not_saved(screen, kerf):
    settings = kerf.settings()
    screen.start(env=DIRECT).send("/theme Colourblind_Dark")
    wait_for_colour(screen, page_of("dark"))
    screen.send("/theme ligth")
    screen.wait_for('There is no theme "ligth". Did you mean "light"?')
    assert json.loads(settings.read_text()) == {"theme": "colourblind-dark"}


def test_settings_that_no_longer_parse_are_not_overwritten(screen, kerf):
    settings = kerf.settings()
    screen.start().send("/theme")
    screen.wait_for("Enter save")
    settings.write_text("{ half an edit")
    screen.press("Down", "Enter")
    screen.wait(lambda text: "12 + return" not in text and "line 1" in " ".join(text.split()))
    assert settings.read_text() == "{ half an edit"


@pytest.mark.parametrize(
    "env, colours, expected",
    [
        (DIRECT, None, {"direct"}),
        ({}, None, {"256"}),
        ({"TERM": "xterm"}, None, {"16"}),
        ({"TERM": "vt220"}, None, set()),
        ({**DIRECT, "NO_COLOR": "1"}, None, set()),
        ({**DIRECT, "NO_COLOR": ""}, None, {"direct"}),
        ({"NO_COLOR": "1"}, "256", {"256"}),
        (DIRECT, 16, {"16"}),
    ],
)
def test_a_theme_uses_only_colours_that_the_terminal_has(screen, kerf, env, colours, expected):
    kerf.settings(theme="dark", colours=colours)
    screen.start(env=env).send("/theme")
    screen.wait_for("12 + return", "Enter save")
    assert kinds_of_colour(screen) == expected


@pytest.mark.parametrize("env, expected", [(DIRECT, {"16"}), ({"NO_COLOR": "1"}, set())])
def test_by_default_colours_are_the_terminals_and_diffs_have_signs(
    screen, kerf, model, env, expected
):
    kerf.write("notes.txt", "one\ntwo\n")
    change = {"oldString": "two", "newString": "three"}
    model.script(call("edit_file", path="notes.txt", edits=[change]), say("Finished."))
    screen.start("go", env=env).wait_for("y yes", "- two", "+ three")
    assert kinds_of_colour(screen) == expected
    # Black or white letters would vanish on some page.
    assert not re.search(r"\[[39][07]m", screen.colours())


def test_the_default_tints_follow_the_terminal_from_light_to_dark(screen):
    def tints():
        return [int(green) for green in re.findall(r"\[48;2;\d+;(\d+);", screen.colours())]

    screen.start(env=DIRECT).send("/theme")
    screen.wait_for("12 + return")
    for page, suits in ("#ffffff", range(180, 255)), ("#101010", range(17, 90)):
        screen.tmux("set", "-g", "window-style", f"bg={page}")  # tmux answers OSC 11 with this.

        def follows(suits=suits):
            screen.type("\x1b[I")
            return (found := tints()) and all(tint in suits for tint in found)

        wait_until(follows, tints)


def test_after_ctrl_z_the_shell_is_plain_and_fg_brings_every_mode_back(screen, kerf):
    kerf.settings(theme="light")
    screen.start(env=DIRECT).type("a draft")
    screen.wait_for("> a draft")
    before, modes = screen.colours(), "#{alternate_on} #{mouse_any_flag} #{mouse_sgr_flag}"
    screen.press("C-z")
    screen.wait_for("Stopped")
    screen.assert_restored()
    assert kinds_of_colour(screen) == set()
    screen.send("fg")
    screen.wait_for("> a draft", "sandbox:")
    assert page_of("light") in before and page_of("light") in screen.colours()
    assert screen.show(modes) == "1 1 1"
    for code in b"?2004h", b"?1004h", b">4;2m", b">1u":
        wait_until(lambda code=code: screen.output().count(code) == 2)
    screen.press("C-w")  # Outside raw mode the terminal would keep this for itself.
    screen.wait_gone("a draft")


def test_the_terminals_answer_does_not_reach_the_shell(screen):
    screen.start(env=DIRECT).tmux("set", "-g", "window-style", "bg=#ffffff")
    screen.type("\x1b[I\x04")  # Focus makes kerf ask, and it quits before the answer can come.
    assert screen.wait_exit() == 0
    screen.send("echo $((6 * 7))")
    assert "rgb:" not in screen.wait_for("42\n")


MINE = {"description": "my own", "extends": "dark", "palette": {"accent": "#ff8800"}}
UNTIDY = '\ufeff\r\n{"Extends": " DARK",\r\n\r\n"PALETTE": {"Accent": "#F80 "}, "roles": null}\r\n'


@pytest.mark.parametrize(
    "file, content", [("mine.json", MINE), ("Mine.JSON", UNTIDY), ("dark.json", MINE)]
)
def test_a_users_theme_recolours_the_one_it_extends(screen, kerf, file, content):
    write_theme(kerf, file, content)
    kerf.settings(theme=Path(file).stem)
    screen.start(env=DIRECT)
    assert page_of("dark") in screen.colours()
    assert "3" + rgb("#ff8800") in screen.colours()


@pytest.mark.parametrize(
    "content, cause",
    [
        ('{\n"roles": }', "line 2"),
        ({"roles": {"acent": "red"}}, 'There is no role "acent". Did you mean "accent"?'),
        ({"roles": {"accent": "#12345"}}, '"#12345" in "accent" is not a colour'),
        ({"roles": {"accent": "red blue"}}, "a word too many"),
        ({"roles": {"accent": "red on"}}, 'no colour after "on"'),
        ({"roles": ["accent"]}, '"roles" must be an object'),
        ({"extends": "mine"}, "goes in a circle"),
        ({"extends": "../settings"}, 'There is no theme "../settings"'),
        ({"palette": {f"c{n}": "red" for n in range(257)}}, "256 entries at most"),
    ],
)
def test_a_broken_theme_is_explained_and_kerf_still_starts(screen, kerf, content, cause):
    write_theme(kerf, "mine.json", content)
    kerf.settings(theme="mine")
    screen.start(size=(200, 24)).wait_for("mine.json")
    wait_for_sentence(screen, cause)
    assert kinds_of_colour(screen) == {"16"}


def test_the_picker_shows_files_as_text_and_will_not_save_a_broken_one(screen, kerf):
    settings = kerf.settings()
    write_theme(kerf, "a\x1b[2J.json", {"description": "odd \x1b]0;title\x07"})
    write_theme(kerf, "broken.json", {"roles": {"text": "nope"}})
    screen.start().send("/theme")
    screen.wait_for("Enter save")
    screen.press("Down")
    screen.wait_for("› a␛[2j", "odd ␛]0;title")
    screen.press("Down", "Enter", "C-l")
    screen.wait_for("› broken", '"nope"')
    screen.press("Escape")
    screen.wait_for("sandbox:")
    assert json.loads(settings.read_text()) == {}


def screenshot(path, capture, *flags):
    command = [sys.executable, ROOT / "scripts/screenshot.py", path, *flags]
    subprocess.run(command, input=capture.encode(), check=True)
    return Image.open(path)


@pytest.mark.parametrize("flags, is_light", [((), False), (("--light",), True)])
def test_the_screenshot_script_draws_each_of_kerfs_glyphs(tmp_path, flags, is_light):
    sources = "".join(file.read_text() for file in (ROOT / "ui/terminal").rglob("*.c"))
    # Nerd Font icons are private characters, and off unless the user has the font.
    glyphs = sorted({c for c in sources if not c.isascii() and c.isprintable()} | set("␛␍␀"))
    image = screenshot(tmp_path / "glyphs.png", "\n".join([" ", "\U0010fffd", *glyphs]), *flags)
    assert (image.getpixel((0, 0))[0] > 128) == is_light
    blank, missing, *drawn = (
        image.crop((16, 16 + 24 * row, 28, 40 + 24 * row)).tobytes()
        for row in range(len(glyphs) + 2)
    )
    assert [g for g, cell in zip(glyphs, drawn, strict=True) if cell in (blank, missing)] == []
