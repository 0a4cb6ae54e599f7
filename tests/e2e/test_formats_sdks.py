"""One session through every format, whose requests the vendors' own SDKs then judge."""

import json
import subprocess
from pathlib import Path

from support.asking import ask
from support.formats import FORMATS, SIGNATURE, speak, store_pictures

PYTHON = Path(__file__).parents[2] / "build/tools/bin/python"
MODELS = {
    "openai": "gpt-4.1",
    "responses": "gpt-6-sol",
    "anthropic": "claude-opus-5-5",
    "gemini": "gemini-3.8-flash",
    "ollama": "gpt-oss:20b",
}
# Each spoils the body that it is found in, in a way that its SDK must notice.
SPOILERS = [
    ("openai", '"tool_call_id"', '"call_id"'),
    ("openai", '"reasoning_effort":"high"', '"reasoning_effort":"huge"'),
    ("responses", '"detail":"auto"', '"detail":1'),
    ("responses", '"role":"user",', ""),
    ("anthropic", '"media_type"', '"mime_type"'),
    ("anthropic", '"ephemeral"', '"lasting"'),
    ("gemini", '"parametersJsonSchema"', '"schema"'),
    ("gemini", '"HIGH"', '"HUGE"'),
    ("ollama", '"num_ctx"', '"context"'),
    ("ollama", '"tool_name"', '"name"'),
]


def judge(requests):
    program = Path(__file__).parent / "support/sdk_check.py"
    return json.loads(
        subprocess.check_output([PYTHON, "-P", program], input=json.dumps(requests), text=True)
    )


def test_session_goes_through_every_format_in_requests_that_fit_the_sdks(kerf, model):
    kerf.write("a.txt", "alpha\n")
    kerf.env |= {"MODEL_REASONING_EFFORT": "high", "MODEL_MAX_OUTPUT": "8000"}
    reads = (("read_file", {"path": "a.txt"}), ("read_file", {"path": "missing"}))
    sent = []

    def turn(style, *flags):
        wire = speak(kerf, model, style)
        # OpenAI's own Chat Completions shows no reasoning, so its SDK has no member for any.
        thinking = "" if style == "openai" else f"{style} ponders"
        model.script(wire.reply(thinking=thinking, text=f"{style} looks", calls=reads))
        model.script(wire.reply(thinking=thinking, text="Done."))
        ask(kerf, "--model", MODELS[style], *flags)
        sent.extend((style, body.decode()) for body in model.bodies[-2:])
        return wire, sent[-2][1]

    for count, style in enumerate([*FORMATS, *FORMATS]):
        wire, body = turn(style, *["--continue"][:count])
        assert len(wire.results(json.loads(body))) == 2 * count
        assert body.count(" looks") == count
        assert not any(f"{other} ponders" in body for other in FORMATS if other != style)
        assert (SIGNATURE in body) == (count >= 5 and style not in ("openai", "ollama"))

    store_pictures(kerf)
    for style in FORMATS:
        turn(style, "--resume", "0123456789ab")
    latest = dict(sent)
    assert all(old in latest[style] for style, old, _ in SPOILERS)
    spoiled = [(style, latest[style].replace(old, new)) for style, old, new in SPOILERS]

    faults = judge([(style, json.loads(body)) for style, body in sent + spoiled])
    assert faults[: len(sent)] == [None] * len(sent)
    assert all(faults[len(sent) :]), faults[len(sent) :]
