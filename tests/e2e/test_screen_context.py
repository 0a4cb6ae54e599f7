"""Compaction, /context, /usage, and the commands that start a turn of their own."""

import re
import threading

import pytest
from support.model import Reply, call, chunk, ending, failure, say

sizes = pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["80x24", "160x50"])


def long_session(screen, model, kerf, size=(80, 24)):
    kerf.settings(context_window=100_000, price_input=1, price_output=10)
    used = {"prompt_tokens": 50_000, "completion_tokens": 0}
    used["prompt_tokens_details"] = {"cached_tokens": 20_000}
    model.script(say("filler " * 20_000 + "\n\nThe end.", size=10_000, usage=used))
    screen.start("go", size=size).wait_idle("The end.", "context 50%", "$0.05")


@sizes
def test_compact_streams_its_summary_and_leaves_a_marker(screen, model, kerf, size):
    long_session(screen, model, kerf, size)
    hold = threading.Event()
    used = {"prompt_tokens": 70_000, "completion_tokens": 0}
    model.script(Reply([chunk({"content": "The **gist** of it."}), hold, *ending(usage=used)]))
    screen.send("/compact the rounding")
    screen.wait_for("Compacting", "┆ The gist of it.")
    assert "the rounding" in str(model.requests[-1])
    hold.set()
    for _ in ("live", "resumed"):
        text = screen.wait_idle("Compacted", "/compact-1.md", "$0.12")
        after = float(re.search(r"Compacted  50k → ([\d.]+)k tokens", text)[1])
        assert abs(int(re.search(r"context (\d+)%", text)[1]) - after) <= 1
        assert after < 25 and "gist" not in text
        screen.press("C-o")
        screen.wait_for("┆ The gist of it.")
        screen.quit()
        screen.start("--continue")


def test_a_failed_or_stopped_compaction_leaves_no_marker(screen, model, kerf):
    long_session(screen, model, kerf)
    model.script(failure(401, "No summary today"))
    model.script(Reply([chunk({"content": "Half a gist"}), threading.Event()]))
    screen.send("/compact")
    assert screen.wait_idle("was not compacted").count("summary today") == 1
    screen.send("/compact")
    screen.wait_for("Half a gist")
    screen.press("Escape")
    text = screen.wait_idle("Stopped.", "context 50%")
    assert "Compact" not in text and "gist" not in text


@sizes
def test_context_and_usage(screen, model, kerf, size):
    long_session(screen, model, kerf, size)
    screen.send("/context")
    text = screen.wait_for("Context  50k of 100k tokens", "compacted at 80k")
    assert "█" * 30 + "░" * 18 + "·" * 12 in text
    assert re.search(r"Free +50k +50%", text)
    shares = re.findall(r"■ .* (\d+)%", text)
    assert 47 <= sum(map(int, shares)) <= 53
    screen.send("/usage")
    screen.wait(lambda text: re.search(r"In all +50,000 .* \$0\.0500 +40%", text))


@sizes
def test_clarify_init_and_code_review_start_their_turns(screen, model, kerf, size):
    kerf.write("a.py", "x = 1\n")
    kerf.commit_all()
    kerf.write("a.py", "x = 2\n")
    model.script(call("ask_user", question="How fast?"), say("Understood."))
    screen.start(size=size).send("/clarify make it fast")
    screen.wait_for("> /clarify make it fast", "? How fast?", "Enter skip")
    screen.send("/init")
    screen.wait_for("This session is working")
    screen.send("very")
    screen.wait_idle("Understood.")
    model.script(say("Drafted."), say("a.py:1: the value is wrong"))
    screen.send("/init")
    screen.wait_idle("> /init", "Drafted.")
    assert "AGENTS.md" in str(model.requests[-1]["messages"][-1])
    screen.send("/code-review nowhere")
    screen.wait_idle('no branch "nowhere"')
    screen.send("/code-review")
    screen.wait_idle("> /code-review", "the value is wrong")
    assert "x = 2" in str(model.requests[-1])
