"""Model calls: the dialects of real servers, repaired histories, retries and clear failures."""

import itertools
import json
import random
import signal
import socket
import ssl
import subprocess
import threading

import pytest
from support.asking import ask, ask_in_vain, interrupt, read_until, tokens
from support.kerf import PATIENCE
from support.model import (
    DONE,
    HANG_UP,
    USAGE,
    Model,
    Reply,
    call,
    calls,
    chunk,
    ending,
    event,
    failure,
    say,
)

AT_ONCE = {"Retry-After": "0"}
READ_A, READ_B = '{"path": "a.txt"}', '{"path": "b.txt"}'


@pytest.fixture(autouse=True)
def files(kerf):
    kerf.write("a.txt", "alpha\n")
    kerf.write("b.txt", "beta\n")


@pytest.fixture
def own_port():
    """A bound socket, which refuses connections until it listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        bound.settimeout(PATIENCE)
        yield bound


def fragment(arguments=None, name=None, **fields):
    function = {"name": name, "arguments": arguments}
    return chunk({"tool_calls": [{**fields, "function": function}]})


def sent(model, role):
    return [message for message in model.requests[-1]["messages"] if message["role"] == role]


def test_request_names_the_model_key_and_tools(kerf, model):
    model.script(say("Hello."))
    kerf.env["MODEL_MAX_OUTPUT"] = "77"
    ask(kerf)
    request = model.requests[0]
    assert model.paths == ["/v1/chat/completions"]
    assert model.headers[0]["Authorization"] == "Bearer test-key"
    assert (request["model"], request["max_tokens"], request["stream"]) == ("test-model", 77, True)
    assert request["stream_options"] == {"include_usage": True}
    assert "read_file" in [tool["function"]["name"] for tool in request["tools"]]
    assert request["messages"][0]["role"] == "system"
    assert request["messages"][-1] == {"role": "user", "content": "go"}


@pytest.mark.parametrize(("key", "header"), [("", None), (" pasted\r\n", "Bearer pasted")])
def test_key_may_be_absent_or_padded(kerf, model, key, header):
    model.script(say("Hello."))
    kerf.env["API_KEY"] = key
    ask(kerf)
    assert model.headers[0]["Authorization"] == header


def test_text_is_handed_on_while_the_stream_is_open(kerf, model):
    rest = threading.Event()
    model.script(Reply([chunk({"content": "One"}), rest, *say(" two").parts]))
    process = kerf.start("exec", "--json", "go")
    assert read_until(process, "delta")["text"] == "One"
    rest.set()
    assert read_until(process, "assistant")["text"] == "One two"


def test_long_stream_arrives_whole(kerf, model):
    text = "".join(f"{number} é😀\n" for number in range(8000))
    first, *rest = say(text, size=7).parts
    model.script(Reply([first, 0.15, *rest]))
    run = ask(kerf)
    assert "".join(delta["text"] for delta in run.events("delta")) == text
    assert run.events("assistant")[0]["text"] == text


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_stream_may_be_split_anywhere(kerf, model, line_end):
    first = 'data:{"choices":[{"delta":{"content":"é😀"}}]}\n\n'.encode()
    noise = b": ping\n\nevent: ping\ndata: alive\n\ndata:\n\n" + event({"unknown": 1})
    stream = b"\xef\xbb\xbf" + b"".join([first, noise, *say("!").parts]).replace(b"\n", line_end)
    cuts = [0, *sorted(random.Random(1).sample(range(1, len(stream)), 150)), len(stream)]
    pieces = [stream[start:end] for start, end in itertools.pairwise(cuts)]
    model.script(Reply([part for piece in pieces for part in (piece, 0.001)]))
    assert ask(kerf).events("assistant")[0]["text"] == "é😀!"


FINISH = {"choices": [{"delta": {}, "finish_reason": "stop"}]}
CACHED = {**USAGE, "prompt_tokens_details": {"cached_tokens": 900}}
USAGE_ENDINGS = {
    "in a last chunk": ending(usage=CACHED),
    "in the finish chunk": [event({**FINISH, "usage": CACHED}), DONE],
    "from groq": [event({**FINISH, "x_groq": {"usage": CACHED}}), DONE],
    "from deepseek": ending(usage={**USAGE, "prompt_cache_hit_tokens": 900}),
}


@pytest.mark.parametrize("end", USAGE_ENDINGS.values(), ids=USAGE_ENDINGS)
def test_usage_is_read(kerf, model, end):
    model.script(Reply([chunk({"content": "Hi"}), *end]))
    usage = tokens(ask(kerf).events("assistant")[0])
    assert usage == {"input": 1000, "output": 10, "cache_read": 900}


ENDINGS = {
    "unknown reason": (ending("eos"), "end"),
    "calls that never came": (ending("tool_calls"), "end"),
    "content filter": (ending("content_filter"), "refusal"),
    "no done": ([event(FINISH)], "end"),
    "no blank line": ([event(FINISH).strip()], "end"),
    "hang-up after the reason": ([event(FINISH), HANG_UP], "end"),
    "left open after done": ([*ending(), threading.Event()], "end"),
}


@pytest.mark.parametrize(("end", "stop"), ENDINGS.values(), ids=ENDINGS)
def test_finish_reason_completes_a_reply(kerf, model, end, stop):
    model.script(Reply([chunk({"content": "Hi"}), *end]))
    reply = ask(kerf).events("assistant")[0]
    assert (reply["text"], reply["stop"]) == ("Hi", stop)


def test_refusal_is_shown_and_its_calls_are_dropped(kerf, model):
    model.script(Reply([chunk({"refusal": "No."}), fragment(READ_A, "read_file"), *ending()]))
    run = ask(kerf)
    assert [(reply["text"], reply["stop"]) for reply in run.events("assistant")] == [
        ("No.", "refusal")
    ]
    assert not run.events("tool_start")


def test_mistral_sends_parts_and_gets_no_prompt_straight_after_a_result(kerf, model):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}
    parts = chunk({"content": [thought, {"type": "text", "text": "Look."}]})
    model.script(Reply([parts, fragment(READ_A, "read_file"), *ending()]), say("Done."))
    kerf.env |= {"MODEL": "Devstral-Small", "MAX_ITERATIONS": "1"}
    (reply,) = kerf.run("exec", "--json", "go").events("assistant")
    assert (reply["thinking"], reply["text"]) == ("Hm", "Look.")
    ask(kerf, "--continue")
    roles = [message["role"] for message in model.requests[-1]["messages"]]
    assert roles[-3:] == ["tool", "assistant", "user"]
    assert sent(model, "assistant")[0]["content"] == [thought, {"type": "text", "text": "Look."}]


def test_server_may_answer_without_streaming(kerf, model):
    def whole(**message):
        body = {"choices": [{"message": message, "finish_reason": "stop"}], "usage": USAGE}
        return Reply([json.dumps(body, indent=1).encode()], 200, {"Content-Type": "text/json"})

    wanted = [{"function": {"name": "read_file", "arguments": text}} for text in (READ_A, READ_B)]
    model.script(whole(content=None, tool_calls=wanted), whole(content="Read both."))
    run = ask(kerf)
    assert len(model.results()) == 2
    assert [delta["text"] for delta in run.events("delta")] == ["Read both."]
    assert run.events("assistant")[1]["usage"]["input"] == 1000


def whole_calls(first, second):
    return [fragment(READ_A, "read_file", **first), fragment(READ_B, "read_file", **second)]


TWO_CALLS = {
    "no index": whole_calls({"id": "a"}, {"id": "b"}),
    "one index": whole_calls({"id": "a", "index": 0}, {"id": "b", "index": 0}),
    "no id": whole_calls({"index": 0}, {"index": 1}),
    "one id": whole_calls({"id": "a", "index": 0}, {"id": "a", "index": 1}),
    "one index, empty ids": whole_calls({"id": "", "index": 0}, {"id": "", "index": 0}),
    "neither": whole_calls({}, {}),
    "objects": [fragment(json.loads(text), "read_file") for text in (READ_A, READ_B)],
    "interleaved by index": [
        fragment(READ_A[:5], "read_file", id="a", index=1),
        fragment(READ_B[:5], "read_file", id="b", index=2),
        fragment(READ_A[5:], index=1, id=None),
        fragment(READ_B[5:], index=2, id=""),
    ],
    "interleaved by id": [
        fragment(READ_A[:5], "read_file", id="a"),
        fragment(READ_B[:5], "read_file", id="b"),
        fragment(READ_A[5:], id="a"),
        fragment(READ_B[5:], id="b"),
    ],
    "name and id repeated": [
        fragment(piece, "read_file", id=f"c{index}", index=index)
        for index, text in enumerate((READ_A, READ_B))
        for piece in ("", *text, "")
    ],
}


@pytest.mark.parametrize("fragments", TWO_CALLS.values(), ids=TWO_CALLS)
def test_two_calls_stay_two(kerf, model, fragments):
    model.script(Reply([*fragments, *ending()]), say("Done."))
    reply = ask(kerf).events("assistant")[0]
    assert reply["stop"] == "calls"
    assert [made["name"] for made in reply["calls"]] == ["read_file"] * 2
    first, second = model.results()
    assert "alpha" in first and "beta" in second
    ids = [made["id"] for made in reply["calls"]]
    assert all(ids) and ids == [result["tool_call_id"] for result in sent(model, "tool")]


def test_braces_in_a_string_do_not_end_a_call(kerf, model):
    pieces = ['{"path": "\\"}', '{\\\\"', "}"]
    fragments = [fragment(piece, "read_file", index=0) for piece in pieces]
    model.script(Reply([*fragments, *ending()]), say("Done."))
    (made,) = ask(kerf).events("assistant")[0]["calls"]
    assert made["arguments"] == "".join(pieces)


@pytest.mark.parametrize("given", [None, "call_0"])
def test_ids_are_new_in_every_reply(kerf, model, given):
    reply = Reply([fragment(READ_A, "read_file", index=0, id=given), *ending()])
    model.script(reply, reply, reply, say("Done."))
    assert len({result["call_id"] for result in ask(kerf).events("tool_result")}) == 3


@pytest.mark.parametrize(
    ("written", "replayed"),
    [
        ("", "{}"),
        ('{"path":"a', "{}"),
        ("{}{}", "{}"),
        ("[1]", "{}"),
        ('{"path": "a\nb"}', '{"path":"a\\nb"}'),
        ('{"path": "c", "limit": 01}', '{"path":"c","limit":1}'),
        ('{ "path": "c" }', '{ "path": "c" }'),
    ],
)
def test_only_valid_arguments_are_replayed(kerf, model, written, replayed):
    model.script(calls(("read_file", written)), say("Done."))
    run = ask(kerf)
    assert run.events("assistant")[0]["calls"][0]["arguments"] == written
    assert run.events("tool_result")[0]["error"]
    assert sent(model, "assistant")[0]["tool_calls"][0]["function"]["arguments"] == replayed


WRITE = '{"path": "new.txt", "content": "text"}'
CUTS = {
    "closed": [],
    "hung up": [HANG_UP],
    "done without a reason": [DONE],
    "inside an event": [event(FINISH)[:30]],
    "garbled": [b"data: {oops\n\n", *ending("tool_calls")],
}


@pytest.mark.parametrize("cut", CUTS.values(), ids=CUTS)
def test_broken_stream_is_retried_and_its_call_never_runs(kerf, model, cut):
    broken = [chunk({"content": "Void"}), fragment(WRITE, "write_file", id="a"), *cut]
    model.script(Reply(broken), say("Fine."))
    run = ask(kerf, "--auto")
    assert [retry["attempt"] for retry in run.events("retry")] == [1]
    assert [reply["text"] for reply in run.events("assistant")] == ["Fine."]
    assert model.bodies[0] == model.bodies[1]
    assert not (kerf.project / "new.txt").exists()


@pytest.mark.parametrize("arguments", [WRITE[:-4], WRITE])
def test_call_cut_by_the_output_limit_never_runs(kerf, model, arguments):
    model.script(Reply([fragment(arguments, "write_file"), *ending("length")]), say("Sorry."))
    run = ask(kerf, "--auto")
    assert run.events("assistant")[0]["stop"] == "length"
    assert run.events("tool_result")[0]["error"]
    assert not (kerf.project / "new.txt").exists()


@pytest.mark.parametrize(
    ("how", "word"), [(signal.SIGINT, "Interrupted"), (signal.SIGKILL, "interrupted")]
)
def test_interrupted_calls_each_get_one_result(kerf, model, how, word):
    slow = ("run_command", {"command": "echo started; sleep 600"})
    model.script(calls(slow, ("read_file", READ_A)), say("Back."))
    process = kerf.start("exec", "--json", "--auto", "go")
    read_until(process, "tool_output")
    process.send_signal(how)
    kerf.finish(process)
    ask(kerf, "--continue")
    running, waiting = model.results()
    assert word in running and "interrupted" in waiting.lower()


@pytest.mark.parametrize("delta", [{}, {"content": " \n"}, {"reasoning": "Hm"}])
def test_empty_reply_is_not_sent_back(kerf, model, delta):
    model.script(Reply([chunk(delta), *ending()]), say("Now."))
    kerf.run("exec", "go")
    ask(kerf, "--continue")
    assert len(model.requests) == 2
    assert not sent(model, "assistant")


def test_tool_output_is_always_sent_as_text(kerf, model):
    commands = ["true", r"printf 'a\377\000b'", "printf x; yes 😀 | tr -d '\\n' | head -c 200002"]
    model.script(calls(*[("run_command", {"command": text}) for text in commands]), say("Done."))
    ask(kerf, "--auto")
    silent, binary, cut = model.results()
    assert silent.strip()
    assert "a\\xFF" in binary
    assert "😀" in cut and "\ufffd" not in cut


def test_invalid_text_from_the_model_is_made_valid(kerf, model):
    raw = b'data: {"choices":[{"delta":{"content":"a\xff\\u0000\\ud83db"}}]}\n\n'
    model.script(Reply([raw, *call("read_file", path="a.txt").parts]), say("Done."))
    ask(kerf)
    assert sent(model, "assistant")[0]["content"] == "a\ufffd\ufffd\ufffdb"


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning", "reasoning_text"])
def test_reasoning_goes_back_only_to_its_origin(kerf, model, field):
    signed = {"google": {"thought_signature": "SIGNED"}}
    text, hidden = {"type": "reasoning.text"}, {"type": "reasoning.encrypted", "data": "SIGNED"}
    parts = [
        chunk({field: "Pon", "reasoning_details": [{**text, "text": "Pon"}]}),
        chunk({field: "der", "reasoning_details": [{**text, "text": "der"}]}),
        chunk({"reasoning_details": [{**text, "signature": "SIGNED"}, hidden]}),
        fragment(READ_A, "read_file", id="functions.read_file:0", extra_content=signed),
    ]
    model.script(Reply([*parts, *ending()]), say("One."), say("Two."), say("Three."))
    run = ask(kerf)
    assert "".join(delta.get("thinking", "") for delta in run.events("delta")) == "Ponder"

    ask(kerf, "--continue")
    replayed = sent(model, "assistant")[0]
    assert replayed[field] == "Ponder"
    assert replayed["reasoning_details"] == [
        {**text, "text": "Ponder", "signature": "SIGNED"},
        hidden,
    ]
    assert replayed["tool_calls"][0]["extra_content"] == signed
    assert replayed["tool_calls"][0]["id"] == "functions.read_file:0"

    ask(kerf, "--continue", "--model", "another")
    assert b"Ponder" not in model.bodies[-1] and b"SIGNED" not in model.bodies[-1]
    assert sent(model, "tool")[0]["tool_call_id"].isalnum()


def test_each_request_extends_the_last(kerf, model):
    model.script(calls(("read_file", READ_A), ("read_file", "{")), say("One."))
    model.script(call("read_file", path="b.txt"), say("Two."))
    ask(kerf)
    ask(kerf, "--continue")
    assert len(model.bodies) == 4
    for earlier, later in itertools.pairwise(model.bodies):
        assert later.startswith(earlier.removesuffix(b"]}"))


def test_connection_is_reused(kerf, model):
    model.script(*[call("read_file", path="a.txt") for _ in range(4)], say("Done."))
    ask(kerf)
    assert len(set(model.client_ports)) < len(model.client_ports)


PASSING = {
    **{status: failure(status, "Busy", AT_ONCE) for status in (408, 409, 429, 500, 503, 529)},
    "told to": failure(400, "Busy", {**AT_ONCE, "X-Should-Retry": "true"}),
    "gateway": Reply([b"<html><title>Busy</title></html>"], 502, AT_ONCE),
    "in the stream": Reply([chunk({"content": "Void"}), event({"error": {"message": "Busy"}})]),
    "after the reason": Reply([event(FINISH), event({"error": "Busy"}), DONE]),
    "named event": Reply([b'event: error\ndata: {"message": "Busy"}\n\n']),
    "with status 200": failure(200, "Busy", code=503),
}


@pytest.mark.parametrize("reply", PASSING.values(), ids=map(str, PASSING))
def test_passing_failure_is_retried(kerf, model, reply):
    model.script(reply, say("Fine."))
    run = ask(kerf)
    (retry,) = run.events("retry")
    assert "Busy" in retry["reason"]
    assert [reply["text"] for reply in run.events("assistant")] == ["Fine."]


def test_retries_are_capped(kerf, model):
    model.script(*[failure(429, "Slow down.", AT_ONCE)] * 4)
    run, message = ask_in_vain(kerf)
    counts = [(retry["attempt"], retry["attempts"]) for retry in run.events("retry")]
    assert counts == [(1, 3), (2, 3), (3, 3)]
    assert message == "The rate limit was reached (429: Slow down); try again later."


@pytest.mark.parametrize(
    ("headers", "delay_ms"),
    [
        ({"Retry-After": "59"}, 59_000),
        ({"Retry-After": "1", "retry-after-ms": "58500"}, 58_500),
        ({"Retry-After": "1e99"}, 60_000),
        ({"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, 60_000),
    ],
)
def test_asked_wait_is_shown_capped_and_can_be_ended(kerf, model, headers, delay_ms):
    model.script(failure(429, "Slow down", headers))
    process = kerf.start("exec", "--json", "go")
    assert read_until(process, "retry")["delay_ms"] == delay_ms
    interrupt(kerf, process)
    assert len(model.requests) == 1


PAGE = b"<!DOCTYPE html>\n<html><head><title>Sign in</title></head><body>...</body></html>"
LASTING = {
    "wrong key": (failure(401, "Incorrect key: test-key."), "refused the API key", "API_KEY"),
    "forbidden": (failure(403, "Not for you"), "Not for you", "API_KEY"),
    "spent quota": (failure(429, "No more", code="insufficient_quota"), "quota", "API_KEY"),
    "no credit": (failure(402, "Pay"), "credit", "API_KEY"),
    "quota in the stream": (Reply([event({"error": "insufficient_quota"})]), "spent", "API_KEY"),
    "wrong model": (failure(404, "model 'x' not found"), "model 'x' not found", "MODEL"),
    "wrong path": (Reply([b"404 page not found"], 404), "/v1/chat/completions", "BASE_URL"),
    "error page": (Reply([PAGE], 403), "HTML error page", "BASE_URL"),
    "page": (Reply([PAGE]), "HTML page", "BASE_URL"),
    "other json": (Reply([b'{"status": "ok"}']), "not a model's reply", "BASE_URL"),
    "overflow": (failure(400, "This model's maximum context length is 8"), "too long", "MODEL"),
    "overflow as 500": (failure(500, "Big", type="exceed_context_size_error"), "too long", "MODEL"),
    "bad request": (failure(400, "Bad\n\x1b[2J" + "x" * 5000), "Bad ␛[2J", "…"),
    "told not to": (failure(500, "Broken", {"X-Should-Retry": "false"}), "Broken", "later"),
    "endless error": (Reply([b"x" * 100_000, threading.Event()], 400), "400", "…"),
}


@pytest.mark.parametrize(("reply", "cause", "remedy"), LASTING.values(), ids=LASTING)
def test_lasting_failure_is_one_clear_sentence(kerf, model, reply, cause, remedy):
    model.script(reply)
    _, message = ask_in_vain(kerf)
    assert cause in message and remedy in message
    assert message.isprintable() and len(message) < 500 and "<" not in message
    assert len(model.requests) == 1


def test_redirect_is_not_followed(kerf, model):
    elsewhere = Model()
    model.script(Reply([], 307, {"Location": f"{elsewhere.url}/chat/completions"}))
    _, message = ask_in_vain(kerf)
    elsewhere.close()
    assert elsewhere.url in message and "BASE_URL" in message
    assert not elsewhere.headers


def test_certificate_must_be_trusted(kerf, model):
    key, certificate = kerf.root / "key.pem", kerf.root / "certificate.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    model.socket = context.wrap_socket(model.socket, server_side=True)
    kerf.env["BASE_URL"] = model.url.replace("http:", "https:")

    run, message = ask_in_vain(kerf)
    assert "certificate" in message and "SSL_CERT_FILE" in message
    assert not run.events("retry") and not model.headers

    model.script(say("Private. " * 2000))
    kerf.env["SSL_CERT_FILE"] = str(certificate)
    assert ask(kerf).events("assistant")[0]["text"] == "Private. " * 2000


def test_dead_endpoint_is_named_after_growing_waits(kerf, own_port):
    address = f"127.0.0.1:{own_port.getsockname()[1]}/v1"
    run, message = ask_in_vain(kerf, "--base-url", f"http://me:secret@{address}")
    assert message.startswith(f"Cannot connect to http://{address}") and "BASE_URL" in message
    assert "secret" not in run.stdout
    delays = [retry["delay_ms"] for retry in run.events("retry")]
    assert delays == pytest.approx([500, 1000, 2000], rel=0.25)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_abort_before_the_server_has_said_anything(kerf, own_port, scheme):
    own_port.listen()
    url = f"{scheme}://127.0.0.1:{own_port.getsockname()[1]}/v1"
    process = kerf.start("exec", "--json", "--base-url", url, "go")
    with own_port.accept()[0]:
        interrupt(kerf, process)


def test_abort_in_the_middle_of_a_stream(kerf, model):
    model.script(Reply([chunk({"content": "One"}), threading.Event()]), say("Again."))
    process = kerf.start("exec", "--json", "go")
    read_until(process, "delta")
    interrupt(kerf, process)
    assert ask(kerf, "--continue").events("assistant")[0]["text"] == "Again."
    assert sent(model, "assistant") == [{"role": "assistant", "content": "One"}]


def test_silent_stream_times_out(kerf, model):
    model.script(*[Reply([chunk({"content": "One"}), threading.Event()])] * 4)
    kerf.env["KERF_IDLE_TIMEOUT"] = "0.2"
    run, message = ask_in_vain(kerf)
    assert len(run.events("retry")) == 3
    assert "silent for 0.2 s" in message and "KERF_IDLE_TIMEOUT" in message


def test_pings_keep_a_stream_alive_past_the_idle_timeout(kerf, model):
    model.script(Reply([*[b": ping\n\n", 0.1] * 40, *say("At last.").parts]))
    kerf.env["KERF_IDLE_TIMEOUT"] = "3"
    assert not ask(kerf).events("retry")


MEGABYTE = "x" * 2**20
FLOODS = {
    "one line": [b"data: ", *[MEGABYTE.encode()] * 17],
    "arguments": [fragment(MEGABYTE, index=0)] * 17,
    "calls": [fragment("{}", "read_file", index=index) for index in range(300)],
    "unstreamed": [b"{", *[f'"{MEGABYTE}",\n'.encode()] * 17],
}


@pytest.mark.parametrize("parts", FLOODS.values(), ids=FLOODS)
def test_endless_reply_is_refused(kerf, model, parts):
    model.script(Reply([*parts, threading.Event()]))
    _, message = ask_in_vain(kerf)
    assert "over the limit of 16 MB or 256 tool calls" in message


BAD_SETTINGS = {
    "no model": ("MODEL", "", ["/model", "MODEL", "API_KEY", "BASE_URL"]),
    "style": ("MODEL_STYLE", "smoke", ['"smoke"', "MODEL_STYLE", '"openai"']),
    "address": ("BASE_URL", "127.0.0.1/v1", ["http://", "BASE_URL"]),
    "key with a header": ("API_KEY", "test-key\r\nX-Extra: 1", ["line break", "API_KEY"]),
}


@pytest.mark.parametrize(("variable", "value", "words"), BAD_SETTINGS.values(), ids=BAD_SETTINGS)
def test_bad_setting_says_what_to_set(kerf, model, variable, value, words):
    kerf.env[variable] = value
    run = kerf.run("exec", "go")
    assert run.status == 1
    assert all(word in run.stderr for word in words), run.stderr
    assert "test-key" not in run.stderr
    assert not model.headers
