"""Reading the conversation: Markdown, folding, search, copying and the mouse."""

import base64
import json
import re
import threading

import pytest
from support.kerf import wait_until
from support.model import Reply, call, calls, chunk, ending, say
from support.screen import Screen

SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["80x24", "160x50"])
CODE = "def total(lines):\n\treturn sum(lines)  # 合計"
MARKDOWN = f"""## The plan
Round **once**; see [the note](https://example.org/n) and $a_1*b_2*c$.

1. read `total.py`
   - twice

| file | lines |
|-|-:|
| cart.py | 7 |

> Mind the cents.

```python
{CODE}
```
"""
WHEEL_UP = "\x1b[<64;1;1M"


def resume(screen, kerf, *records, **options):
    header = {"type": "header", "format": 1, "system": "", "tools": []}
    kerf.write(
        ".agents/sessions/old.jsonl", "".join(json.dumps(r) + "\n" for r in (header, *records))
    )
    return screen.start("--resume", "old", **options)


def exchange(prompt, reply):
    return {"type": "user", "text": prompt}, {"type": "assistant", "text": reply, "stop": "end"}


def many_exchanges(count):
    return [r for n in range(count) for r in exchange(f"question {n}.", f"**answer** {n}.")]


def copied(screen, count):
    """The text of the `count`th OSC 52 that kerf has sent."""
    pattern = re.compile(rb"\x1b]52;c?;([^\a]*)\a")
    wait_until(lambda: len(pattern.findall(screen.output())) == count, screen.text)
    return base64.b64decode(pattern.findall(screen.output())[-1]).decode()


def saved_settings(kerf):
    return json.loads((kerf.home / ".config/kerf/settings.json").read_text())


@SIZES
def test_a_reply_is_shown_as_markdown(screen, model, size):
    model.script(say(MARKDOWN, size=3))
    screen.start("go", size=size).wait_idle(
        "   Round once; see the note (https://example.org/n) and $a_1*b_2*c$.\n",
        "   1. read total.py\n      ◦ twice\n",
        "   file    │ lines\n   ────────┼──────\n   cart.py │     7\n",
        "   ▎ Mind the cents.\n",
        "   ╭ python\n   │ def total(lines):\n   │     return sum(lines)  # 合計\n",
    )
    assert "\x1b[1monce" in screen.colours()


def test_everything_works_in_a_tiny_window(screen, model):
    model.script(say(MARKDOWN))
    screen.start("go", size=(20, 5), ready="↪ sum(lines)")
    screen.press("C-s")
    screen.type("cart")
    screen.wait_for("cart.py │     7", "Find cart")
    screen.press("Escape")
    screen.wait_gone("Find")
    screen.press("M-c", "Enter")
    assert copied(screen, 1) == MARKDOWN


def test_thinking_folds_when_it_ends_and_can_be_expanded(screen, model):
    hold = threading.Event()
    thinking = "\n\n".join(f"thought {n}" for n in range(5))
    model.script(Reply([chunk({"reasoning_content": thinking}), hold, *say("Done.").parts]))
    assert "thought 0" not in screen.start("go").wait_for("┆ thought 4")
    hold.set()
    assert "thought 4" not in screen.wait_idle("┆ thought 0 …", "Done.")
    screen.press("C-o")
    screen.wait_for(*(f"┆ thought {n}\n" for n in range(5)))
    screen.press("C-o")
    screen.wait_gone("thought 4")


@SIZES
def test_output_shows_its_tail_and_expands(screen, model, size):
    model.script(call("run_command", command="seq -f 'row %g.' 100"), say("Done."))
    screen.start("--auto", "go", size=size)
    assert "row 94." not in screen.wait_idle("… 94 more lines", "│ row 95.", "│ row 100.", "Done.")
    screen.press("C-o")
    screen.wait_for("│ row 94.", "Done.")
    screen.press("C-Home")
    screen.wait_for("✓ run_command", "│ row 1.")
    screen.press("PPage", "NPage", "C-o")
    screen.wait_for("… 94 more lines", "Done.")


def test_compact_display_folds_reads_and_is_saved(screen, model, kerf):
    for name in "abc":
        kerf.write(name, "text\n")
    model.script(
        calls(*(("read_file", {"path": name}) for name in ("a", "b", "missing", "c"))),
        call("run_command", command="echo out$((1))"),
        calls(("read_file", {"path": "a"}), ("read_file", {"path": "b"})),
        say("Done."),
    )
    screen.start("--auto", "go", size=(100, 30)).wait_idle("│ out1", "read_file  c", "Done.")
    screen.send("/display COMPACT")
    text = screen.wait_for("3 reads  a, b, c\n ✗ read_file  missing")
    assert "out1" not in text
    assert text.count("✓ read_file") == 2
    screen.send("/display sideways")
    screen.wait_for("✗", "sideways")
    assert saved_settings(kerf) == {"display": "compact"}
    screen.quit()
    screen.start("--continue").wait_for("3 reads")
    screen.send("/display")
    screen.wait_for("read_file  c", "out1")


def test_compact_display_still_shows_what_is_to_be_approved(screen, model, kerf):
    kerf.settings(display="compact")
    model.script(call("write_file", path="a", content="the new line\n"), say("Done."))
    screen.start("go").wait_for("the new line")
    screen.answer("y")
    assert "the new line" not in screen.wait_idle("✓ write_file", "Done.")


@SIZES
def test_search_steps_through_matches_and_keeps_the_draft(screen, kerf, size):
    resume(screen, kerf, *many_exchanges(200), size=size).wait_for("answer 199.")
    screen.type("my draft")
    screen.press("C-s")
    screen.type("ANSWER 7")
    screen.wait_for("answer 79.")
    screen.press(*["Up"] * 10)
    screen.wait_for("answer 7.")
    screen.press("Up")
    screen.wait_for("wrapped", "answer 79.")
    screen.type("x")
    screen.wait_for("no match")
    screen.press("Escape")
    assert re.search(r"answer 79\..*more below.*> my draft", screen.wait_gone("Find"), re.DOTALL)


def test_search_opens_folded_output_while_the_match_is_in_it(screen, model):
    model.script(call("run_command", command="seq -f 'row %g.' 100"), say("Done."))
    screen.start("--auto", "go").wait_idle("Done.")
    screen.press("C-s")
    screen.type("row 33")
    screen.wait_for("│ row 33.")
    screen.press("C-u")
    screen.type("done.")
    screen.wait_for("… 94 more lines")


def test_a_resize_keeps_the_same_words_in_view(screen, kerf):
    resume(screen, kerf, *exchange("go", " ".join(f"w{n:03}" for n in range(800))))
    screen.wait_for("w799")
    screen.press("PPage")
    before = screen.wait_for("more below").splitlines()[1]
    screen.resize(40, 24)
    screen.wait(lambda text: before.split()[0] in text.splitlines()[1] and "─\n" in text)
    screen.resize(80, 24)
    screen.wait(lambda text: text.splitlines()[1] == before)


def test_copying_sends_the_source_and_claims_no_more(screen, kerf):
    resume(screen, kerf, *exchange("first", "an \x1b[31mold one"), *exchange("second", MARKDOWN))
    screen.send("/copy")
    assert copied(screen, 1) == MARKDOWN
    assert "copied" not in screen.wait_for("Sent the reply").lower()
    screen.send("/copy code")
    assert copied(screen, 2) == CODE
    screen.send("/copy 2")
    assert copied(screen, 3) == "an ␛[31mold one"
    screen.send("/copy code 2")
    screen.wait_for("no such code block")
    screen.send("/copy 0")
    screen.wait_for("Use /copy")


@SIZES
def test_a_message_or_code_block_is_chosen_and_copied(screen, kerf, size):
    resume(screen, kerf, *exchange("the question", MARKDOWN), size=size).wait_for("合計")
    screen.press("M-c")
    screen.wait_for("copy the reply")
    screen.press("Down")
    assert "▌  ▎ Mind" not in screen.wait_for("copy the code block", "▌  │ def total")
    screen.press("Enter")
    assert copied(screen, 1) == CODE
    screen.press("M-c", "Up")
    screen.wait_for("▌> the question")
    screen.press("Enter")
    assert copied(screen, 2) == "the question"


def test_a_copy_gets_through_tmux_as_it_comes(screen, kerf):
    """The inner tmux has its defaults. The outer one stands for the user's terminal."""
    resume(screen, kerf, *exchange("go", "the reply")).wait_for("the reply")
    outer = Screen(kerf)
    try:
        outer.watch(screen)
        outer.send("/copy")
        assert copied(outer, 1) == "the reply"
    finally:
        outer.close()


def test_the_mouse_can_be_left_to_the_terminal_for_good(screen, kerf):
    resume(screen, kerf, *many_exchanges(20)).wait_for("answer 19.")
    screen.type(WHEEL_UP)
    screen.wait_for("more below")
    screen.send("/mouse off")
    screen.wait_for("left to the terminal")
    assert screen.show("#{mouse_any_flag}") == "0"
    screen.quit()
    screen.start().send("/mouse maybe")
    screen.wait_for("Use /mouse")
    assert screen.show("#{mouse_any_flag}") == "0"
    screen.send("/mouse")
    screen.wait_for("The wheel scrolls")
    assert screen.show("#{mouse_any_flag}") == "1"


def test_a_long_session_draws_only_what_changes(screen, model, kerf):
    holds = [threading.Event() for _ in range(3)]
    parts = [p for n, hold in enumerate(holds) for p in (chunk({"content": f"w{n} "}), hold)]
    model.script(Reply(parts + ending()))
    resume(screen, kerf, *many_exchanges(500)).send("go")
    screen.wait_for("✦ w0")
    wait_until(lambda: b"w0" in screen.output())
    already = len(screen.output())
    holds[0].set()
    screen.type("§")
    screen.wait_for("✦ w0 w1", "> §")
    wait_until(lambda: b"w1" in screen.output() and "§".encode() in screen.output())
    assert not re.search(rb"\x1b\[2?J|answer|question", screen.output()[already:])
    screen.resize(50, 16)
    for hold in holds:
        hold.set()
    screen.wait_idle("answer 499.", "✦ w0 w1 w2", "> §")
    assert b"question 400" not in screen.output()


def test_a_huge_line_in_a_reply_can_be_read_and_searched(screen, model):
    line = "START" + "x" * 2_500_000 + "\x1b[2Jneedle" + "y" * 2_500_000 + "FINISH"
    model.script(say(line, size=100_000))
    screen.start("go").wait_idle("yyyy", "H\n")
    screen.press("C-Home")
    screen.wait_for("✦ STARTxxx")
    screen.press("C-s")
    screen.type("needle")
    screen.wait(lambda text: "x␛[2Jneedley" in re.sub(r"\s", "", text))
    screen.press("Escape")
    screen.wait_gone("Find")
    screen.send("/copy")
    screen.wait_for("Nothing was sent", "limit")


def test_a_huge_line_of_output_takes_one_row_until_expanded(screen, model):
    command = r"head -c 5000000 /dev/zero | tr '\0' z; printf '\n\033]0;title\007last\n'"
    model.script(call("run_command", command=command), say("Done."))
    assert screen.start("--auto", "go").wait_idle("zzz…\n", "│ last", "Done.").count("│ zzz") == 1
    screen.press("C-o")
    screen.wait(lambda text: text.count("│ zzz") > 5)
    assert b"\x1b]0;title" not in screen.output()
