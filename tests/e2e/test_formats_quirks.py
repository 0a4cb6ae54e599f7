"""What only one wire format or vendor does."""

import json

import pytest
from support.asking import ask, ask_in_vain, tokens
from support.formats import SIGNATURE, named, speak
from support.model import USAGE, Reply, event, failure, say

READ = (("read_file", {"path": "a.txt"}),)


def configure(kerf, **settings):
    """The server goes in the settings too, since headers count only beside theirs."""
    names = ("MODEL", "BASE_URL", "API_KEY", "MODEL_STYLE")
    kerf.settings(**{n.lower(): kerf.env.pop(n) for n in names if n in kerf.env}, **settings)


def test_ollama_is_given_the_window_that_kerf_budgets_to(kerf, model):
    wire = speak(kerf, model, "ollama")
    model.script(*[wire.reply(text="Hi.")] * 2)
    windows = [kerf.run("exec", "--json", "word " * 10_000).events("session")[0]["context_window"]]
    configure(kerf, context_window=65536)
    windows.append(ask(kerf).events("session")[0]["context_window"])
    assert [request["options"]["num_ctx"] for request in model.requests] == windows
    assert windows == [32768, 65536]
    assert all(r["truncate"] is False and r["shift"] is False for r in model.requests)


def test_ollama_at_the_wrong_address_is_not_told_to_add_v1(kerf, model):
    speak(kerf, model, "ollama")
    model.script(Reply([b"<html>\n<title>Hi</title>\n</html>\n"]))
    assert "usually has no path" in ask_in_vain(kerf)[1]


def test_anthropic_gets_its_blocks_back_in_order_with_cache_marks(kerf, model):
    wire = speak(kerf, model, "anthropic")
    usage = {"output_tokens": 7, "cache_creation_input_tokens": 50}
    end = [named("message_delta", delta={"stop_reason": "tool_use"}, usage=usage)]
    model.script(wire.reply(thinking="Hm", text="Look.", calls=READ, after=lambda _: end))
    model.script(wire.reply(text="Done."))
    counted = tokens(ask(kerf).events("assistant")[0])
    assert counted == {"input": 1050, "output": 7, "cache_read": 900, "cache_write": 50}
    prompt, reply, results = [message["content"] for message in model.requests[1]["messages"]]
    assert [(block["type"], block.get("thinking")) for block in reply] == [
        ("thinking", "Hm"),
        ("redacted_thinking", None),
        ("thinking", ""),
        ("text", None),
        ("tool_use", None),
    ]
    for blocks in (model.requests[1]["system"], prompt, results):
        assert blocks[-1]["cache_control"] == {"type": "ephemeral"}
    assert model.headers[0]["anthropic-version"] == "2026-10-21"


def test_responses_gets_its_finished_items_back_and_stores_nothing(kerf, model):
    wire = speak(kerf, model, "responses")
    model.script(wire.reply(thinking="Hm", text="Look.", calls=READ), wire.reply(text="Done."))
    session = ask(kerf).events("session")[0]["id"]
    request = model.requests[1]
    reasoning, message, call, _ = request["input"][-4:]
    assert (reasoning["encrypted_content"], message["phase"]) == (SIGNATURE, "commentary")
    assert call["id"] != call["call_id"]
    assert (request["store"], request["prompt_cache_key"]) == (False, session)


@pytest.mark.parametrize(("output", "stop"), [(20, "length"), (19, "end")])
def test_responses_reply_that_fills_its_limit_counts_as_cut(kerf, model, output, stop):
    wire = speak(kerf, model, "responses")
    kerf.env["MODEL_MAX_OUTPUT"] = "20"
    response = {"usage": {"input_tokens": 1, "output_tokens": output}}
    end = [named("response.completed", response=response)]
    model.script(wire.reply(text="Half", after=lambda _: end), wire.reply(text="The rest."))
    assert kerf.run("exec", "--json", "go").events("assistant")[0]["stop"] == stop


def test_gemini_gets_signed_parts_and_its_ids_back_untouched(kerf, model):
    wire = speak(kerf, model, "gemini")
    signed = {"text": "c", "thoughtSignature": SIGNATURE}
    call = {"functionCall": {"id": "own", "name": "list_file", "args": {}}}
    call["thoughtSignature"] = SIGNATURE
    parts = [{"text": "a"}, {"text": "b"}, signed, {"text": "d"}, call]
    candidate = {"content": {"parts": parts}, "finishReason": "STOP"}
    malformed = {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}
    model.script(Reply([event(malformed)]), Reply([event({"candidates": [candidate]})]))
    model.script(wire.reply(text="Done."))
    assert "MALFORMED" in ask(kerf).events("retry")[0]["reason"]
    reply, results = model.requests[-1]["contents"][-2:]
    assert reply["parts"] == [{"text": "ab"}, *parts[2:]]
    assert results["parts"][0]["functionResponse"]["id"] == "own"


def test_gemini_is_asked_to_continue_by_its_token(kerf, model):
    wire = speak(kerf, model, "gemini")
    pause = {"finishReason": "CONTINUATION", "continuationToken": "bW9yZQ=="}
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 5}
    end = [event({"candidates": [pause], "usageMetadata": usage})]
    model.script(wire.reply(text="One", after=lambda _: end), wire.reply(text=" two"))
    (reply,) = ask(kerf).events("assistant")
    assert (reply["text"], reply["stop"], reply["usage"]["output"]) == ("One two", "end", 15)
    assert model.requests[1] == {**model.requests[0], "continuationToken": "bW9yZQ=="}


MESSAGE = {"type": "message", "content": [{"type": "output_text", "text": "No."}]}
UNSTREAMED_REFUSALS = {
    "anthropic": {**MESSAGE, "stop_reason": "refusal"},
    "responses": {"output": [MESSAGE], "incomplete_details": {"reason": "content_filter"}},
    "gemini": [
        {"candidates": [{"content": {"parts": [{"text": "No."}]}, "finishReason": "SAFETY"}]}
    ],
}


@pytest.mark.parametrize("style", UNSTREAMED_REFUSALS)
def test_server_may_refuse_without_streaming(kerf, model, style):
    speak(kerf, model, style)
    model.script(Reply([json.dumps(UNSTREAMED_REFUSALS[style], indent=1).encode()]))
    (reply,) = ask(kerf).events("assistant")
    assert (reply["text"], reply["stop"]) == ("No.", "refusal")


def test_cost_and_cache_writes_are_read(kerf, model):
    usage = {**USAGE, "cost": 0.25, "prompt_tokens_details": {"cache_write_tokens": 800}}
    model.script(say("Hi.", usage=usage))
    counted = ask(kerf).events("assistant")[0]["usage"]
    assert (counted["cost"], counted["cache_write"]) == (0.25, 800)


def test_custom_headers_replace_kerfs_and_are_never_quoted(kerf, model):
    configure(kerf, headers={"authorization": "Token hush-1", "X-Team": "hush-2"})
    model.script(failure(400, "Who are hush-1 and hush-2?"))
    run, message = ask_in_vain(kerf)
    assert model.headers[0].get_all("Authorization") == ["Token hush-1"]
    assert model.headers[0]["X-Team"] == "hush-2"
    assert "Who are" in message and "hush" not in run.stdout


@pytest.mark.parametrize(
    "headers", [{"X-A": "hush\r\nX-B: 1"}, {"X-A: hush": ""}, {"X-A": 1}, {"Content-Length": "1"}]
)
def test_bad_header_is_refused(kerf, model, headers):
    configure(kerf, headers=headers)
    run = kerf.run("exec", "go")
    assert run.status == 1 and '"headers"' in run.stderr and "hush" not in run.stderr
    assert not model.headers
