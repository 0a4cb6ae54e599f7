"""A turn on the screen: streaming, tools, stopping, scrolling and resuming."""

import re
import threading

from support.kerf import wait_until
from support.model import Reply, call, calls, chunk, ending, failure, say

HOSTILE = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e"
HOSTILE_SHOWN = "␛]0;owned␇␛[2J<U+009B>31m<U+202E>"


def held(text, hold, rest=""):
    return Reply([chunk({"content": text}), hold, chunk({"content": rest}), *ending()])


def test_thinking_and_text_appear_as_they_stream(screen, model):
    thought, said = threading.Event(), threading.Event()
    parts = [chunk({"reasoning_content": "Let me see."}), thought]
    model.script(Reply(parts + held("First half", said, ", second half.").parts))
    screen.start("go").wait_for("┆ Let me see.", "Thinking")
    thought.set()
    screen.wait_for("✦ First half", "Writing")
    said.set()
    assert screen.wait_idle("✦ First half, second half.").count("Let me see.") == 1


def test_a_retry_takes_back_what_was_streamed(screen, model):
    cut = threading.Event()
    model.script(Reply([chunk({"content": "A false start"}), cut]), say("The real answer."))
    screen.start("go").wait_for("A false start")
    cut.set()
    assert "A false start" not in screen.wait_idle("Trying again", "The real answer.")


def test_an_error_is_shown_and_the_session_goes_on(screen, model):
    model.script(failure(401, "That key is wrong"), say("Better now."))
    screen.start("go").wait_idle("✗", "key is wrong")
    screen.send("again")
    screen.wait_idle("Better now.")


def test_a_prompt_sent_mid_turn_waits_its_turn(screen, model):
    hold = threading.Event()
    model.script(held("First answer", hold), say("Second answer"))
    screen.start("first").wait_for("First answer")
    screen.send("second")
    screen.wait_for("next: second")
    assert len(model.requests) == 1
    hold.set()
    text = screen.wait_idle("Second answer")
    assert re.search(r"> first\s+✦ First answer\s+> second\s+✦ Second answer", text)
    assert "next:" not in text


def test_esc_stops_the_stream_and_gives_waiting_prompts_back(screen, model):
    model.script(held("Half an answer", threading.Event()), say("Fresh answer"))
    screen.start("first").wait_for("Half an answer")
    screen.send("second")
    screen.wait_for("next: second")
    screen.press("Escape")
    screen.wait_idle("Half an answer", "Stopped.", "─\n > second\n ─")
    assert len(model.requests) == 1
    screen.press("Enter")
    screen.wait_idle("Fresh answer")


def test_a_command_shows_its_tail_live_and_can_be_stopped(screen, model, kerf):
    command = "seq -f 'row %g' 100; sleep 600; touch finished"
    model.script(call("run_command", command=command))
    text = screen.start("--auto", "go").wait_for("● run_command", "│ row 99", "│ row 100")
    assert "row 50" not in text
    screen.press("Escape")
    assert "●" not in screen.wait_idle("Stopped.")
    assert not (kerf.project / "finished").exists()


def test_progress_output_shows_only_its_last_state(screen, model):
    script = r"printf '%d%%\r' 17; sleep 0.1; printf '\033[32m%d%%\033[K\n' 100"
    model.script(call("run_command", command=script), say("Done."))
    text = screen.start("--auto", "go").wait_idle("Done.")
    assert "│ 100%\n" in text
    assert "17%" not in text


def test_foreign_text_never_reaches_the_terminal_as_codes(screen, model, kerf):
    kerf.write(f"a{HOSTILE}", "text\n")
    model.script(
        calls(
            ("read_file", {"path": f"a{HOSTILE}"}),
            ("write_file", {"path": f"b{HOSTILE}", "content": f"c{HOSTILE}\n"}),
            ("run_command", {"command": f"ls; echo 'd{HOSTILE}'"}),
            text=f"e{HOSTILE}",
        ),
        failure(400, f"f{HOSTILE}"),
    )
    screen.start("--auto", f"g{HOSTILE}", size=(160, 50))
    screen.wait_idle(*(letter + HOSTILE_SHOWN for letter in "abcdeg"), "✗ ")
    screen.quit()
    screen.start("--resume", ready="Resume a session").wait_for("just now")
    for code in ("\x1b]0;", "\x07", "\x9b", "\u202e"):
        assert code.encode() not in screen.output()


def test_the_view_holds_still_while_scrolled_back(screen, model):
    hold = threading.Event()
    model.script(held("".join(f"line {n}\n" for n in range(100)), hold, "more\n" * 30 + "The end"))
    screen.start("go").wait_for("line 99")
    screen.press("PPage")
    before = screen.wait_for("more below").splitlines()[:18]
    hold.set()
    assert screen.wait_idle("more below").splitlines()[:18] == before
    screen.type("\x1b[<64;1;1M" * 40)
    screen.wait_for("> go", "line 0")
    screen.press("C-End")
    screen.wait_for("The end")


def test_streaming_and_typing_never_clear_the_screen(screen, model):
    screen.start()
    model.script(
        Reply([p for n in range(50) for p in (chunk({"content": f"w{n}\n"}), 0.005)] + ending())
    )
    wait_until(lambda: b"sandbox" in screen.output())
    already = len(screen.output())
    screen.send("go")
    screen.type("typed meanwhile")
    screen.wait_idle("w49", "> typed meanwhile")
    assert not re.search(rb"\x1b\[H\x1b\[2?J", screen.output()[already:])


def test_resume_without_an_id_offers_the_saved_sessions(screen, model, kerf):
    screen.start("--resume").wait_for("no saved sessions")
    screen.quit()
    for topic in ("apples", "pears"):
        model.script(say(f"All about {topic}."))
        assert kerf.run("exec", f"ask about {topic}").status == 0
    text = screen.start("--resume", ready="ask about apples").wait_for("ask about pears")
    second = re.findall(r"ask about (\w+)", text)[1]
    screen.press("Down", "Enter")
    screen.wait_for(f"✦ All about {second}.")
    screen.quit()
    assert len(kerf.journals()) == 2
