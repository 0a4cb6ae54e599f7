"""The input: pastes, history, $EDITOR, vi's keys, the menus, @file and !command."""

import json
import threading

import pytest
from support.kerf import wait_until
from support.model import Reply, chunk, ending, say
from support.screen import Screen

SIZES = [(80, 24), (160, 50), (20, 5)]
LINES = "".join(f"line {n}\n" for n in range(30))


def prompts(model):
    return [m["content"] for m in model.requests[-1]["messages"] if m["role"] == "user"]


def start(screen, size):
    """A tiny window has no room for the status that shows the session to be open."""
    screen.start().resize(*size)
    return screen


def submit(screen, model, text=""):
    """Types `text` and Enter, and returns the last thing that the model was told."""
    reply = f"Reply {len(model.requests)}."
    model.script(say(reply))
    screen.send(text)
    screen.wait_idle(reply)
    return prompts(model)[-1]


def wait_draft(screen, text):
    """Waits until the row with the cursor starts with `text`."""
    screen.wait(lambda _: screen.lines()[screen.cursor()[1]][3:].startswith(text), repr(text))


def history_file(kerf, name="history.jsonl"):
    folder = kerf.home / ".local/state/kerf"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def entries(*texts, cwd="/elsewhere"):
    return "".join(json.dumps({"text": text, "cwd": str(cwd)}) + "\n" for text in texts)


def saved(kerf, name="history.jsonl"):
    return [json.loads(line)["text"] for line in history_file(kerf, name).read_text().splitlines()]


@pytest.mark.parametrize("enter", ["\r", "\x1b[13u", "\x1b[27;5;109~"])
def test_enter_inside_a_paste_is_a_newline(screen, model, enter):
    screen.start().type(f"\x1b[200~a{enter}b\x1b[201~")
    screen.wait_for("> a\n   b")
    assert submit(screen, model) == "a\nb"
    assert len(model.requests) == 1


def test_wide_characters_keep_the_cursor_at_the_caret_in_three_columns(screen):
    screen.start().type("日本語😀")
    screen.wait_for("😀")
    screen.resize(3, 24)
    for character in "😀語本日":
        screen.press("Left")
        screen.wait(lambda _, c=character: screen.lines()[screen.cursor()[1]] == c, character)
        assert screen.cursor()[0] == 0


@pytest.mark.parametrize("undo", ["\x1f", "\x1b[45;6u", "\x1b[27;6;95~", "\x1b[47;5u"])
def test_undo_goes_by_words_in_each_keyboard_protocol(screen, model, undo):
    screen.start()
    assert submit(screen, model, f"one two three{undo}{undo}\x1b/four") == "one two four"


@pytest.mark.parametrize("alt_shift_t", ["\x1bT", "\x1b[116;4u", "\x1b[27;4;84~"])
def test_shift_tells_two_alt_keys_apart(screen, model, alt_shift_t):
    assert submit(screen.start(), model, f"one two\x1bt{alt_shift_t}") == "two oen"


@pytest.mark.parametrize("size", SIZES)
def test_a_large_paste_is_folded_and_sent_whole(screen, model, size):
    start(screen, size).paste(LINES)
    assert "line 2" not in screen.wait_for("lines]")
    assert submit(screen, model, "why?") == LINES + "why?"


@pytest.mark.parametrize("unit", ["x", "日本語 words\n"])
def test_five_megabytes_can_be_pasted_opened_edited_and_sent(screen, model, unit):
    text = unit * (5_000_000 // len(unit.encode()))
    screen.start().paste(text)
    screen.wait_for("[Paste 1: ")
    screen.type("\x1boEND")
    assert "[Paste" not in screen.wait_for("END")
    screen.type("\x1b<START")
    screen.wait_for("> START")
    assert submit(screen, model) == f"START{text}END"


@pytest.mark.parametrize("first", ["!touch made\n", "/quit\n"])
def test_a_folded_paste_is_never_a_command_even_when_recalled(screen, kerf, model, first):
    screen.start().paste(first + LINES)
    assert submit(screen, model).strip() == (first + LINES).strip()
    screen.press("Up")
    assert submit(screen, model).strip() == (first + LINES).strip()
    assert not (kerf.project / "made").exists()


def test_history_outlasts_kerf_and_the_draft_outlasts_a_walk(screen, kerf, model):
    screen.start()
    for text in ("first", " not kept", "two\nrows"):
        submit(screen, model, text)
    screen.quit()
    assert saved(kerf) == ["first", "two\nrows"]
    assert history_file(kerf).stat().st_mode & 0o777 == 0o600
    screen.start().type("draft")
    for key, shown in [("Up", "rows"), ("Up", "first"), ("Up", "first"), ("Down", "rows")]:
        screen.press(key)
        wait_draft(screen, shown)
    screen.press("Down")
    assert submit(screen, model) == "draft"


@pytest.mark.parametrize("size", SIZES)
def test_ctrl_r_finds_this_folders_prompts_first(screen, kerf, model, size):
    here = entries("Fix É here", "other", cwd=kerf.project)
    history_file(kerf).write_text(here + entries("fix é \x1b[2J", "fix é \x1b[2J"))
    start(screen, size).type("draft\x12fix é")
    assert "other" not in screen.wait_for("? fix é", "› Fix É here")
    screen.type("?")
    screen.wait_for("No earlier")
    screen.press("Escape")
    screen.wait_for("> draft")
    screen.type("\x12fix\x12")
    screen.wait_for("› fix é ␛[2J")
    screen.press("Enter")
    screen.wait_for("> fix é ␛[2J")
    assert not model.requests


def test_a_damaged_history_gives_what_it_can(screen, kerf, model):
    lines = ["\ufeff" + entries("oldest"), "\n[1]\n\0\n", entries("newest"), '{"text": "cut']
    history_file(kerf).write_text("".join(lines).replace("\n", "\r\n"))
    submit(screen.start(), model, "added")
    screen.quit()
    screen.start().type("\x12")
    screen.wait_for("› added\n   newest\n   oldest\n")


def test_history_that_cannot_be_saved_warns_once_and_still_recalls(screen, kerf, model):
    history_file(kerf).mkdir()
    submit(screen.start(), model, "one")
    screen.press("Up")
    assert submit(screen, model, " more") == "one more"
    assert screen.text().count("Prompts are not kept") == 1


def test_two_kerfs_share_a_bounded_history_and_lose_nothing(screen, kerf):
    history_file(kerf, "history.1.jsonl").write_text(entries("ancient"))
    history_file(kerf).write_text(entries("x" * (512 * 1024 - 500)))
    other = Screen(kerf)
    try:
        windows = {"a": screen.start(), "b": other.start()}
        for name, window in windows.items():
            window.type("".join(f"!: {name}{n}\r" for n in range(10)))
        for name, window in windows.items():
            window.wait_idle(f"  : {name}9")
    finally:
        other.close()
    kept = saved(kerf, "history.1.jsonl")[1:] + saved(kerf)
    assert sorted(kept) == [f"!: {name}{n}" for name in "ab" for n in range(10)]
    assert history_file(kerf).stat().st_size < 5000


def test_ctrl_g_edits_the_whole_draft_outside(screen, kerf, model):
    editor = r"sed -i -e '1s/^/\xef\xbb\xbf/; s/line/row/; s/$/\r/'"
    screen.start(env={"EDITOR": editor}).paste(LINES)
    screen.press("C-g")
    screen.wait_for("row 29")
    assert submit(screen, model) == LINES.replace("line", "row").strip()
    assert not list((kerf.root / "tmp").glob("kerf-edit-*"))


@pytest.mark.parametrize(("editor", "said"), [("false", "an error"), ("nosuch", "no editor")])
def test_an_editor_that_fails_leaves_the_draft(screen, editor, said):
    screen.start(env={"EDITOR": editor}).type("draft\x07")
    screen.wait_for(said, "> draft")


def test_vi_is_a_setting_and_escape_leaves_insert_before_it_stops_a_turn(screen, kerf, model):
    model.script(Reply([chunk({"content": "Partly"}), threading.Event()]))
    screen.start("go").wait_for("Partly")
    screen.send("/vi")
    screen.type("one two")
    screen.wait_for("one two", "INSERT")
    screen.press("Escape")
    screen.wait_for("NORMAL", "Writing")
    screen.press("Escape")
    screen.wait_idle("Stopped.")
    assert submit(screen, model, "0dwA!\x1bx") == "two"
    screen.quit()
    screen.start().type("\x1bk")
    screen.wait_for(": two", "NORMAL")


@pytest.mark.parametrize("size", SIZES)
def test_the_palette_completes_a_command_and_its_argument(screen, size):
    start(screen, size).type("/expo")
    screen.wait_for("› /export")
    screen.press("Tab")
    screen.wait_for("› md")
    screen.press("Down")
    screen.wait_for("› json")
    screen.press("Tab")
    screen.wait_for("> /export json")


def test_a_long_menu_scrolls_and_goes_round(screen):
    screen.start().type("/")
    screen.wait_for("› /help", "┃")
    screen.press("Up")
    screen.wait_gone("› /help")
    screen.press("Down")
    screen.wait_for("› /help")


def test_enter_runs_the_command_that_is_shown(screen):
    screen.start().type("/qui")
    screen.wait_for("› /quit", "leave")
    screen.press("Enter")
    assert screen.wait_exit() == 0


@pytest.mark.parametrize(("typed", "shown"), [("/sto", "› /stop"), ("@zzz", "No file matches")])
def test_escape_closes_a_menu_and_the_turn_goes_on(screen, model, typed, shown):
    hold = threading.Event()
    model.script(Reply([chunk({"content": "Partly"}), hold, chunk({"content": " all"}), *ending()]))
    screen.start("go").wait_for("Partly")
    screen.type(typed)
    screen.wait_for(shown)
    screen.press("Escape")
    screen.wait_gone(shown)
    hold.set()
    screen.wait_idle("Partly all", f"> {typed}")


@pytest.mark.parametrize("size", SIZES)
def test_a_file_is_found_by_a_few_letters_and_reaches_the_model(screen, kerf, model, size):
    kerf.write("src/my cart.py", "the content\n")
    kerf.write("README.md", "")
    start(screen, size).type("see @mcart")
    assert "README" not in screen.wait_for("@mcart", "› src/my cart.py")
    screen.press("Tab")
    assert "1: the content" in submit(screen, model, "now")
    assert prompts(model)[0] == 'see @"src/my cart.py" now'


def test_a_name_with_control_characters_is_shown_safely_and_read(screen, kerf, model):
    kerf.write("odd\n\x1b[2J.txt", "the content\n")
    screen.start().type("@odd")
    screen.wait_for("› odd", "␛[2J.txt")
    screen.press("Tab")
    assert "1: the content" in submit(screen, model)


def test_a_mentioned_secret_asks_first_and_again_after_a_resume(screen, kerf, model):
    kerf.write(".env", "TOKEN=hunter2\n")
    screen.start("see @.env").wait_for("may hold secrets", "y yes")
    screen.quit()
    assert not model.requests
    model.script(say("Seen."))
    screen.start("--continue").answer("y")
    screen.wait_idle("Seen.")
    assert "hunter2" in prompts(model)[-1]


@pytest.mark.parametrize("size", SIZES[:2])
def test_a_shell_command_runs_unasked_and_the_model_sees_it_later(screen, kerf, model, size):
    screen.start(size=size).type("!echo $((6 * 7)) | tee made")
    screen.wait_for("shell")
    screen.press("Enter")
    screen.wait_idle("✓ you ran", "│ 42")
    assert (kerf.read("made"), model.requests) == (b"42\n", [])
    submit(screen, model, "and?")
    assert "echo $((6 * 7))" in prompts(model)[0]
    assert "42" in prompts(model)[0]


def test_a_shell_commands_output_is_shown_even_in_the_compact_display(screen, kerf):
    kerf.settings(display="compact")
    screen.start().send("!seq 12")
    screen.wait_idle("│ 1\n", "│ 12\n")


def test_a_shell_command_is_sandboxed_and_needs_no_model(screen, kerf):
    for name in ("MODEL", "BASE_URL", "API_KEY"):
        del kerf.env[name]
    screen.start().send(f"!touch {kerf.home}/made; echo tried $((1 + 1))")
    screen.wait_idle("tried 2")
    assert not (kerf.home / "made").exists()


def test_escape_stops_a_shell_command_and_returns_what_waits(screen, kerf):
    screen.start().send("!touch begun; sleep 1000")
    wait_until((kerf.project / "begun").exists)
    screen.send("!touch later")
    screen.wait_for("next: !touch later")
    screen.press("Escape")
    screen.wait_idle("Stopped.", "> !touch later")
    assert not (kerf.project / "later").exists()
