"""kerf against a real model. How well the model does is printed; only kerf's part is asserted."""

import json
import subprocess

from support.kerf import Run

PATIENCE = 1800
BROKEN = "def add(a, b):\n    return a - b\n"
CHECK = "from calc import add\n\nassert add(2, 3) == 5\n"


def ask(kerf, prompt, *flags):
    process = kerf.start("exec", "--json", *flags, "-", stdin=subprocess.PIPE)
    stdout, stderr = process.communicate(prompt.encode(), timeout=PATIENCE)
    run = Run(process.returncode, stdout.decode(), stderr.decode())
    print(f"\n> {prompt[:200]}")
    for event in run.events():
        if event["type"] == "assistant":
            print(f"model: {event['text']!r} [{event['stop']}, {event.get('usage')}]")
            for call in event.get("calls", []):
                print(f"call: {call['name']} {call['arguments']}")
        elif event["type"] == "tool_result":
            print(f"{'error' if event['error'] else 'result'}: {event['text'][:200]!r}")
        elif event["type"] in ("retry", "turn_end"):
            print(json.dumps(event))
    return run


def assert_well_formed(run):
    """The server took every request, deltas add up to replies, and each call has its result."""
    assert run.events("turn_end")[0]["reason"] in ("done", "limit"), run
    streamed, waiting = "", set()
    for event in run.events():
        if event["type"] == "delta":
            streamed += event.get("text", "")
        elif event["type"] == "retry":
            streamed = ""
        elif event["type"] == "assistant":
            assert event["text"] == streamed and not waiting
            assert event["usage"]["input"] > 0 and event["usage"]["output"] > 0
            streamed, waiting = "", {call["id"] for call in event.get("calls", [])}
        elif event["type"] == "tool_result":
            waiting.remove(event["call_id"])
    assert run.events("assistant") and not waiting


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
    with kerf.journals()[0].open("a") as journal:
        journal.writelines(json.dumps(record) + "\n" for record in records)
    second = ask(kerf, "What is the colour?", "--continue")
    assert records[-1] in second.events("history")[0]["records"]
    assert_well_formed(second)

    assert len(first.events("delta") + second.events("delta")) > 2
    cached = second.events("assistant")[0]["usage"]["cache_read"]
    assert cached >= first.events("assistant")[0]["usage"]["input"]


def test_small_repair_task(kerf):
    kerf.write("calc.py", BROKEN)
    kerf.write("check.py", CHECK)
    kerf.commit_all()
    kerf.env["MAX_ITERATIONS"] = "4"
    prompt = "The function add in calc.py has a bug. Read calc.py, then edit it to fix the bug."
    assert_well_formed(ask(kerf, prompt, "--auto"))
    print(kerf.git("diff") or "No file was changed.")
    check = kerf.run("sandbox", "--", "python3", "-B", "check.py")
    print(f"The model {'fixed' if check.status == 0 else 'did not fix'} the bug.")


def test_wrong_key_is_named(kerf):
    run = ask(kerf, "Hello.", "--api-key", "wrong")
    assert "refused the API key" in run.events("turn_end")[0]["message"]


def test_overflow_is_named(kerf):
    run = ask(kerf, "one two " * 5000)
    assert "too long for the model's context window" in run.events("turn_end")[0]["message"]
