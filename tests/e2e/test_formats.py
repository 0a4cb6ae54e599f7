"""The contract that every wire format keeps."""

import itertools
import json
import threading

import pytest
from support.asking import ask, ask_in_vain, interrupt, read_until, tokens
from support.formats import (
    FORMATS,
    PICTURE,
    SIGNATURE,
    speak,
    store_pictures,
    without_marks,
)
from support.model import Reply
from support.session import Session

READS = (("read_file", {"path": "a.txt"}), ("read_file", {"path": "b.txt"}))
WRITE = (("write_file", {"path": "new.txt", "content": "text"}),)


@pytest.fixture(params=FORMATS)
def wire(request, kerf, model):
    kerf.write("a.txt", "alpha\n")
    kerf.write("b.txt", "beta\n")
    return speak(kerf, model, request.param)


def streamed(run, key):
    return "".join(delta.get(key, "") for delta in run.events("delta"))


def assert_each_extends_the_last(wire, requests):
    for earlier, later in itertools.pairwise(map(without_marks, requests)):
        count = len(earlier[wire.history])
        assert len(later[wire.history]) > count
        assert {**later, wire.history: later[wire.history][:count]} == earlier


def test_text(kerf, model, wire):
    model.script(wire.reply(text="Hello, é😀."))
    run = ask(kerf)
    (reply,) = run.events("assistant")
    assert (streamed(run, "text"), reply["text"], reply["stop"]) == ("Hello, é😀.",) * 2 + ("end",)
    assert tokens(reply) == {"input": 1000, "output": 10, "cache_read": 900}
    assert model.paths == [wire.path]
    assert model.headers[0][wire.key_header[0]] == wire.key_header[1]


def test_parallel_calls_in_a_stream_split_at_every_byte(kerf, model, wire):
    def split(request):
        whole = wire.reply(thinking="Hm é", text="😀 Both.", calls=READS)(request)
        return Reply([bytes([byte]) for byte in b"".join(whole.parts)])

    model.script(split, wire.reply(text="Done."))
    reply = ask(kerf).events("assistant")[0]
    assert (reply["thinking"], reply["text"], reply["stop"]) == ("Hm é", "😀 Both.", "calls")
    assert tuple((made["name"], json.loads(made["arguments"])) for made in reply["calls"]) == READS
    first, second = wire.results(model.requests[-1])
    assert "alpha" in first and "beta" in second


def test_reasoning_goes_back_only_to_its_origin(kerf, model, wire):
    model.script(wire.reply(thinking="Ponder", calls=READS))
    model.script(*[wire.reply(thinking="Again", text="Done.")] * 3)
    assert streamed(ask(kerf), "thinking") == "PonderAgain"
    ask(kerf, "--continue")
    assert_each_extends_the_last(wire, model.requests)
    kept = SIGNATURE if wire.is_signed else "Ponder"
    assert 0 < model.bodies[1].count(kept.encode()) <= model.bodies[2].count(kept.encode())

    ask(kerf, "--continue", "--model", "another")
    assert not any(word.encode() in model.bodies[-1] for word in (SIGNATURE, "Ponder", "Again"))
    assert len(wire.results(model.requests[-1])) == 2


def test_overflow_compacts_and_drops_only_the_signatures_from_before(kerf, model, wire):
    kerf.write("long.txt", "some words\n" * 1500)
    long_read = (("read_file", {"path": "long.txt"}),)
    model.script(*[wire.reply(thinking="Old", calls=made) for made in (long_read, READS)])
    model.script(wire.error(400, wire.overflow), wire.reply(text="The summary."))
    model.script(wire.reply(thinking="New", calls=READS[:1]), wire.reply(text="Done."))
    assert [event["reason"] for event in ask(kerf).events("compaction")] == ["overflow"]
    compacted, later = model.bodies[4:]
    assert "beta" in wire.results(model.requests[4])[-1]
    assert SIGNATURE.encode() not in compacted
    assert (SIGNATURE.encode() in later) == wire.is_signed

    model.script(wire.reply(text="Resumed."))
    ask(kerf, "--continue")
    assert_each_extends_the_last(wire, model.requests[4:])


def test_images_are_sent_unless_the_model_cannot_see(kerf, model, wire):
    store_pictures(kerf)
    model.script(*[wire.reply(text="Seen.")] * 2)
    ask(kerf, "--continue")
    kerf.env["MODEL_MULTIMODAL"] = "false"
    ask(kerf, "--continue")
    assert [body.count(PICTURE.encode()) for body in model.bodies] == [2, 0]
    assert [body.count(b"cannot see images") for body in model.bodies] == [0, 2]


def test_abort(kerf, model, wire):
    model.script(wire.reply(thinking="Hm", text="So far", after=lambda _: [threading.Event()]))
    model.script(wire.reply(text="Again."))
    process = kerf.start("exec", "--json", "go")
    while not read_until(process, "delta").get("text", "").endswith("far"):
        pass
    interrupt(kerf, process)
    ask(kerf, "--continue")
    assert b"So far" in model.bodies[-1] and SIGNATURE.encode() not in model.bodies[-1]


def test_rate_limit_is_waited_out_as_asked_and_then_named(kerf, model, wire):
    model.script(*[wire.rate_limit()] * 4)
    run, message = ask_in_vain(kerf)
    assert [retry["delay_ms"] for retry in run.events("retry")] == [0, 0, 0]
    assert message.startswith("The rate limit was reached (429: Slow down")


def test_server_that_stays_busy_gives_way_to_the_fall_back(kerf, model, wire):
    kerf.settings(fallback_model="spare")
    model.script(*[wire.rate_limit()] * 4, wire.reply(text="Here."))
    assert ask(kerf).events("assistant")[0]["text"] == "Here."
    assert "spare" in model.requests[-1].get("model", model.paths[-1])


def test_calls_of_a_failed_or_cut_reply_never_run(kerf, model, wire):
    model.script(
        wire.reply(text="Void", calls=WRITE, after=lambda _: [wire.overloaded]),
        wire.reply(text="Void", calls=WRITE, after=lambda _: []),
        wire.reply(calls=WRITE, cut=True),
        wire.reply(text="Sorry."),
    )
    run = ask(kerf, "--auto")
    in_stream, unfinished = [retry["reason"] for retry in run.events("retry")]
    assert "Overloaded" in in_stream and "ended before" in unfinished
    assert [reply["stop"] for reply in run.events("assistant")] == ["length", "end"]
    assert model.bodies[0] == model.bodies[2] and b"Void" not in model.bodies[3]
    assert not (kerf.project / "new.txt").exists()


def test_a_call_is_told_of_while_the_stream_is_open(kerf, model, wire):
    began = threading.Event()
    task = (("task", {"description": "Early", "prompt": "Look around."}),)
    model.script(
        wire.reply(calls=task, after=lambda end: [began, *end]),
        lambda request: began.set() or wire.reply(text="Report.")(request),
        wire.reply(text="Done."),
    )
    ask(kerf)
    assert wire.results(model.requests[-1]) == ["Report."]


def test_calls_can_be_forbidden(kerf, model, wire):
    slow = (("run_command", {"command": "echo started; sleep 600"}),)
    model.script(wire.reply(thinking="Hm", calls=slow), wire.reply(text="So far."))
    session = Session(kerf, mode="auto")
    session.send("prompt", text="go")
    session.until("tool_output")
    assert session.turn("now")["reason"] == "done"
    session.close()
    free, forbidden = model.requests
    changes = {key: forbidden.get(key) for key in free | forbidden if key != wire.history}
    changes = {key: value for key, value in changes.items() if value != free.get(key)}
    assert changes == {
        "anthropic": {"tool_choice": {"type": "none"}},
        "gemini": {"toolConfig": {"functionCallingConfig": {"mode": "NONE"}}},
        "ollama": {"tools": None},
    }.get(wire.style, {"tool_choice": "none"})
