"""Each wire format against a real server: three on llama.cpp, and Ollama's own."""

import json

from asking import ask, assert_well_formed


def add_to_history(kerf, records):
    with kerf.journals()[0].open("a") as journal:
        journal.writelines(json.dumps(record) + "\n" for record in records)


def test_answer_streams_and_a_repaired_history_extends_it(kerf):
    first = ask(kerf, "Hello! Who are you?")
    assert_well_formed(first)

    calls = [
        {"id": "a", "name": "read_file", "arguments": '{"path": "colour.txt"}'},
        {"id": "b", "name": "read_file", "arguments": '{"path": "cut sho'},
    ]
    records = [
        {"type": "user", "text": "Read colour.txt."},
        {"type": "assistant", "text": "", "calls": calls, "stop": "calls"},
        {"type": "tool_result", "call_id": "a", "text": "1: The colour is teal.", "error": False},
    ]
    add_to_history(kerf, records)
    second = ask(kerf, "What is the colour?", "--continue")
    assert records[-1] in second.events("history")[0]["records"]
    assert_well_formed(second)

    assert len(first.events("delta") + second.events("delta")) > 2
    # Ollama does not say what it had cached.
    if kerf.env["MODEL_STYLE"] != "ollama":
        cached = second.events("assistant")[0]["usage"]["cache_read"]
        assert cached >= first.events("assistant")[0]["usage"]["input"]


def test_a_call_is_run_and_its_result_is_taken(kerf):
    """Even GPT-2 calls a tool, once the history shows the same call several times."""
    kerf.write("colour.txt", "teal\n")
    assert_well_formed(ask(kerf, "Hello."))
    for number in range(4):
        call = {"id": f"c{number}", "name": "read_file", "arguments": '{"path": "colour.txt"}'}
        records = [
            {"type": "user", "text": "Read colour.txt again."},
            {"type": "assistant", "text": "", "calls": [call], "stop": "calls"},
            {"type": "tool_result", "call_id": call["id"], "text": "1\tteal", "error": False},
        ]
        add_to_history(kerf, records)
    kerf.env["MAX_ITERATIONS"] = "2"
    run = ask(kerf, "Read colour.txt again.", "--continue")
    assert_well_formed(run)
    assert "teal" in run.events("tool_result")[0]["text"] and len(run.events("assistant")) == 2


def test_a_reply_at_its_limit_is_marked(kerf):
    kerf.env["MODEL_MAX_OUTPUT"] = "16"
    run = ask(kerf, "Hello.")
    assert_well_formed(run)
    assert run.events("assistant")[0]["stop"] == "length"


def test_a_refusal_is_named(kerf):
    """Ollama takes any key, and llama.cpp any model."""
    if kerf.env["MODEL_STYLE"] == "ollama":
        flags, named = ["--model", "absent"], "absent"
    else:
        flags, named = ["--api-key", "wrong"], "refused the API key"
    assert named in ask(kerf, "Hello.", *flags).events("turn_end")[0]["message"]


def test_overflow_is_named(kerf):
    """The text is dense in tokens, so it is the server that finds it too long, and not kerf."""
    run = ask(kerf, "1;" * 4500)
    assert "too long for the model's context window" in run.events("turn_end")[0]["message"]
