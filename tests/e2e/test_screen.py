"""The screen by itself: starting, typing, resizing, and giving the terminal back."""

import os
import signal
import threading

import pytest
from support.kerf import wait_until
from support.model import Reply, chunk, ending, say


def prompts(model):
    return [m["content"] for m in model.requests[-1]["messages"] if m["role"] == "user"]


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_start_screen_says_where_and_how_it_runs(screen, size):
    lines = screen.start("--auto", size=size).lines()
    assert lines[0].startswith(" kerf ─")
    for fact in ("project", "Auto", "sandbox: ", "test-model"):
        assert fact in lines[-1]
    assert screen.cursor() == (3, size[1] - 3)


def test_without_a_model_it_says_what_to_set_and_keeps_the_prompt(screen, kerf):
    for name in ("MODEL", "BASE_URL", "API_KEY"):
        del kerf.env[name]
    screen.start("my first prompt").wait_for("MODEL", "no model", "> my first prompt")
    screen.press("Enter")
    screen.wait_for("Not sent", "> my first prompt")


def test_a_session_that_cannot_open_is_explained_on_and_after_the_screen(screen):
    screen.start("--resume", "nosuchsession", ready="could not be opened")
    screen.wait_for("✗", "nosuchsession")
    screen.send("/quit")
    assert screen.wait_exit() == 1
    assert "nosuchsession" in screen.text()


def test_without_a_terminal_it_points_to_exec(kerf):
    run = kerf.run()
    assert run.status == 2
    assert "kerf exec" in run.stderr
    assert run.stdout == ""


def test_a_dumb_terminal_is_refused(screen):
    screen.start(env={"TERM": "dumb"}, ready="kerf exec")
    assert screen.wait_exit() == 2


@pytest.mark.parametrize("env", [{"TERM": "newer-than-terminfo"}, {"LANG": "C"}, {"COLUMNS": "7"}])
def test_odd_environments_draw_the_same(screen, env):
    screen.start(env=env).type("日本語")
    screen.wait_for("> 日本語", "─" * 78)


def test_no_color_is_respected(screen):
    screen.start(env={"NO_COLOR": "1"})
    assert "[36m" not in screen.colours()
    screen.quit()
    assert "[36m" in screen.start().colours()


def test_a_prompt_on_the_command_line_is_sent_once_the_engine_is_there(screen, model):
    model.script(say("Hello back."))
    screen.start("hello").wait_idle("> hello", "✦ Hello back.", "context ")
    assert prompts(model) == ["hello"]


@pytest.mark.parametrize("newline", ["\x1b[13;2u", "\x1b[27;2;13~", "\n", "\x1b\r"])
def test_each_newline_key_breaks_the_line_without_sending(screen, model, newline):
    model.script(say("Got it."))
    screen.start().send(f"one{newline}two")
    screen.wait_for("Got it.")
    assert prompts(model) == ["one\ntwo"]


def test_a_paste_is_inserted_whole_and_sends_nothing(screen, model):
    model.script(say("Got it."))
    screen.start().paste("a\n\tb \x1b[31mc\n/quit\n")
    screen.wait_for("> a", "b ␛[31mc", "/quit")
    screen.send("end")
    screen.wait_for("Got it.")
    assert prompts(model) == ["a\n\tb \x1b[31mc\n/quit\nend"]


def test_a_long_draft_scrolls_to_the_caret(screen):
    screen.start().paste("".join(f"line {n}\n" for n in range(5000)))
    screen.press("M-o")
    assert "line 4900" not in screen.wait_for("line 4999")
    screen.press(*["Up"] * 100)
    assert "line 4999" not in screen.wait_for("line 4900")


def test_the_cursor_is_at_the_caret_in_cells(screen):
    screen.start().type("日本e\u0301😀")
    wait_until(lambda: screen.cursor() == (10, 21), screen.cursor)
    screen.press("Left", "Left")
    wait_until(lambda: screen.cursor() == (7, 21), screen.cursor)
    screen.press("End", "C-u")
    screen.wait_gone("日本")


def test_any_size_keeps_the_draft_and_the_conversation(screen, model):
    hold = threading.Event()
    model.script(Reply([chunk({"content": "many 日本語 words " * 40}), hold, *ending()]))
    screen.start("go").wait_for("words")
    screen.type("日本語😀")
    sizes = [(20, 5), (3, 10), (1, 40), (2, 30), (200, 2), (5, 3), (30, 12)]
    for letter, size in zip("αβγδεζη", sizes, strict=True):
        screen.resize(*size)
        screen.type(letter)
        screen.wait_for(letter)
    already = len(screen.output())
    screen.resize(1, 1)
    wait_until(lambda: len(screen.output()) > already)
    screen.resize(80, 24)
    hold.set()
    screen.wait_idle("> 日本語😀αβγδεζη", "✦ many 日本語 words many", "─" * 78)


def test_help_lists_commands_and_keys_and_closes(screen):
    screen.start(size=(80, 300)).send("/help")
    screen.wait_for("/stop", "/theme [name]", "Ctrl+Z", "Ctrl+K")
    screen.press("Escape")
    screen.wait_for("sandbox:")


def test_a_mistyped_command_is_kept_and_a_path_is_a_prompt(screen, model):
    model.script(say("Got it."))
    screen.start().send("/hlep")
    screen.wait_for("Did you mean /help?", "> /hlep")
    screen.press("C-u")
    screen.send("/usr/bin is odd")
    screen.wait_for("Got it.")
    assert prompts(model) == ["/usr/bin is odd"]


def test_ctrl_c_clears_then_stops_then_quits(screen, model):
    model.script(Reply([chunk({"content": "Partly"}), threading.Event()]))
    screen.start("go").wait_for("Partly")
    screen.type("a draft")
    screen.wait_for("a draft")
    screen.press("C-c")
    assert "Writing" in screen.wait_gone("a draft")
    screen.press("C-c")
    screen.wait_idle("Stopped.")
    screen.press("C-c")
    screen.wait_for("again to quit")
    screen.press("C-c", "C-c")
    screen.wait_for("kerf --resume ")


@pytest.mark.parametrize("keys", ["/quit\r", "/EXIT\r", "\x04", "\x03\x03"])
def test_quitting_restores_the_terminal(screen, keys):
    screen.start().type(keys)
    assert screen.wait_exit() == 0
    screen.assert_restored()
    assert "resume" not in screen.text()


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGSEGV", "SIGABRT"])
def test_signals_and_crashes_restore_the_terminal(screen, kerf, name):
    number = signal.Signals[name]
    options = kerf.env["ASAN_OPTIONS"] + ":handle_segv=0:handle_abort=0"
    screen.start(env={"ASAN_OPTIONS": options})
    os.kill(screen.pid, number)
    assert screen.wait_exit() == 128 + number
    screen.assert_restored()


def test_ctrl_z_gives_the_terminal_back_until_fg(screen):
    screen.start().type("half a draft")
    screen.press("C-z")
    screen.wait_for("Stopped")
    screen.assert_restored()
    screen.resize(60, 20)
    screen.send("fg")
    screen.wait_for("> half a draft", " " + "─" * 58 + "\n")
    screen.paste(", and\nthe rest")
    screen.wait_for("> half a draft, and\n   the rest")
