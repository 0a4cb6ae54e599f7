"""Runs a turn on a real model, prints what the model did, and asserts only kerf's part."""

import json
import subprocess

from support.kerf import Run

PATIENCE = 1800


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
