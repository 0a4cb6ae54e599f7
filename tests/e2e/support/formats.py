"""The five wire formats as their servers speak them: streams, errors, and what they refuse."""

import base64
import hashlib
import itertools
import json
from dataclasses import dataclass

from .model import DONE, Reply, chunk, event, history_fault

SIGNATURE = base64.b64encode(b"signed by the mock").decode()
INPUT, CACHED, OUTPUT = 1000, 900, 10
_numbers = itertools.count(1)


@dataclass
class Says:
    """A reply in no format. `calls` are (name, arguments) pairs; `cut` is the output limit."""

    text: str = ""
    calls: tuple = ()
    thinking: str = ""
    cut: bool = False


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]] if text else []


def named(kind, **members):
    data = json.dumps({"type": kind, **members}, ensure_ascii=False)
    return f"event: {kind}\ndata: {data}\n\n".encode()


class Format:
    base = "/v1"
    key_header = ("Authorization", "Bearer test-key")
    history = "messages"
    is_signed = True

    def reply(self, *, after=None, **says):
        """A step of a script. With `after`, those parts take the place of the stream's end."""

        def step(request):
            body, end = self.stream(Says(**says), request)
            return Reply([*body, *(end if after is None else after(end))])

        return step

    def error(self, status, body, headers=None):
        return Reply([json.dumps(body).encode()], status, headers or {})

    def rate_limit(self):
        return self.error(429, self.busy, {"Retry-After": "0"})

    def fault(self, request):
        return None


class Chat(Format):
    style, path = "openai", "/v1/chat/completions"
    busy = {"error": {"message": "Slow down", "code": "rate_limit_exceeded"}}
    overflow = {"error": {"message": "Too much", "code": "context_length_exceeded"}}
    overloaded = event({"error": {"message": "Overloaded"}})

    def stream(self, says, _):
        body = [chunk({"reasoning": piece}) for piece in halves(says.thinking)]
        if says.thinking:
            detail = {"type": "reasoning.encrypted", "data": SIGNATURE}
            body.append(chunk({"reasoning_details": [detail]}))
        body += [chunk({"content": piece}) for piece in halves(says.text)]
        for index, (name, arguments) in enumerate(says.calls):
            head = {"index": index, "id": f"call_{next(_numbers)}", "function": {"name": name}}
            pieces = [{"arguments": piece} for piece in halves(json.dumps(arguments))]
            fragments = [head, *({"index": index, "function": piece} for piece in pieces)]
            body += [chunk({"tool_calls": [fragment]}) for fragment in fragments]
        usage = {
            "prompt_tokens": INPUT,
            "completion_tokens": OUTPUT,
            "prompt_tokens_details": {"cached_tokens": CACHED},
        }
        finish = chunk({}, "length" if says.cut else "stop")
        return body, [finish, event({"choices": [], "usage": usage}), DONE]

    def fault(self, request):
        return history_fault(request["messages"])

    def results(self, request):
        return [m["content"] for m in request["messages"] if m["role"] == "tool"]


class Responses(Format):
    style, path, history = "responses", "/v1/responses", "input"
    busy, overflow = Chat.busy, Chat.overflow
    overloaded = named(
        "response.failed",
        response={
            "status": "failed",
            "error": {"code": "server_error", "message": "Overloaded"},
            "instructions": "These words are not the error's: maximum context length.",
            "output": [],
        },
    )

    def item(self, kind, deltas, first, last):
        first = {"type": kind, "id": f"{kind[:2]}_{next(_numbers)}", **first}
        return [
            named("response.output_item.added", item=first),
            *deltas,
            named("response.output_item.done", item={**first, **last}),
        ]

    def stream(self, says, _):
        def deltas(kind, text):
            return [named(f"response.{kind}.delta", delta=piece) for piece in halves(text)]

        body = [named("response.created", response={"status": "in_progress", "error": None})]
        if says.thinking:
            summary = [{"type": "summary_text", "text": says.thinking}]
            body += self.item(
                "reasoning",
                deltas("reasoning_summary_text", says.thinking),
                {"summary": [], "encrypted_content": "partial"},
                {"summary": summary, "encrypted_content": SIGNATURE},
            )
        if says.text:
            content = [{"type": "output_text", "text": says.text, "annotations": []}]
            body += self.item(
                "message",
                deltas("output_text", says.text),
                {"role": "assistant", "content": [], "status": "in_progress"},
                {"content": content, "status": "completed", "phase": "commentary"},
            )
        for name, arguments in says.calls:
            body += self.item(
                "function_call",
                deltas("function_call_arguments", json.dumps(arguments)),
                {"call_id": f"call_{next(_numbers)}", "name": name, "arguments": ""},
                {"arguments": json.dumps(arguments)},
            )
        usage = {
            "input_tokens": INPUT,
            "output_tokens": OUTPUT,
            "input_tokens_details": {"cached_tokens": CACHED},
        }
        status = "incomplete" if says.cut else "completed"
        return body, [named(f"response.{status}", response={"status": status, "usage": usage})]

    def fault(self, request):
        items = request["input"]
        for item, following in itertools.pairwise([*items, {}]):
            if item["type"] == "reasoning" and "id" not in following:
                return "a reasoning item lacks its following item"
        ids = {
            kind: [item["call_id"] for item in items if item["type"] == kind]
            for kind in ("function_call", "function_call_output")
        }
        return "calls and outputs differ" if len(set(map(tuple, ids.values()))) > 1 else None

    def results(self, request):
        return [item["output"] for item in request["input"] if "output" in item]


def without_marks(value):
    if isinstance(value, dict):
        return {key: without_marks(item) for key, item in value.items() if key != "cache_control"}
    return [without_marks(item) for item in value] if isinstance(value, list) else value


class Anthropic(Format):
    style, path, key_header = "anthropic", "/v1/messages", ("x-api-key", "test-key")
    busy = {"type": "error", "error": {"type": "rate_limit_error", "message": "Slow down"}}
    overflow = {
        "type": "error",
        "error": {"type": "invalid_request_error", "message": "prompt is too long: 9 > 8 maximum"},
    }
    overloaded = named("error", error={"type": "overloaded_error", "message": "Overloaded"})

    def sign(self, request, count=None):
        """Binds all that came before, as the newest models do."""
        prefix = [request.get("system"), request.get("tools"), request["messages"][:count]]
        return SIGNATURE + hashlib.sha1(json.dumps(without_marks(prefix)).encode()).hexdigest()

    def stream(self, says, request):
        def deltas(kind, key, text):
            return [{"type": f"{kind}_delta", key: piece} for piece in halves(text)]

        blocks = []
        if says.thinking:
            signature = deltas("signature", "signature", self.sign(request))
            start = {"type": "thinking", "thinking": "", "signature": ""}
            blocks.append((start, [*deltas("thinking", "thinking", says.thinking), *signature]))
            blocks += [({"type": "redacted_thinking", "data": SIGNATURE}, []), (start, signature)]
        if says.text:
            blocks.append(({"type": "text", "text": ""}, deltas("text", "text", says.text)))
        for name, arguments in says.calls:
            start = {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": name, "input": {}}
            blocks.append((start, deltas("input_json", "partial_json", json.dumps(arguments))))
        usage = {"input_tokens": INPUT - CACHED, "cache_read_input_tokens": CACHED}
        body = [named("message_start", message={"usage": usage}), named("ping")]
        for index, (start, pieces) in enumerate(blocks):
            body.append(named("content_block_start", index=index, content_block=start))
            body += [named("content_block_delta", index=index, delta=piece) for piece in pieces]
            body.append(named("content_block_stop", index=index))
        stop = {"stop_reason": "max_tokens" if says.cut else "end_turn"}
        end = named("message_delta", delta=stop, usage={"output_tokens": OUTPUT})
        return body, [end, named("message_stop")]

    def fault(self, request):
        waiting = []
        for at, message in enumerate(request["messages"]):
            blocks = message["content"]
            if message["role"] != ("user", "assistant")[at % 2] or not blocks:
                return "roles do not alternate, or a message is empty"
            if [block.get("tool_use_id") for block in blocks[: len(waiting)]] != waiting:
                return "results do not come first in the next message"
            waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
            if any(b["signature"] != self.sign(request, at) for b in blocks if "signature" in b):
                return "a thinking block is bound to another prefix"
        return "too many marks" if json.dumps(request).count('"cache_control"') > 4 else None

    def results(self, request):
        blocks = [block for message in request["messages"] for block in message["content"]]
        return [block["content"] for block in blocks if block["type"] == "tool_result"]


class Gemini(Format):
    style, base, history = "gemini", "/v1beta", "contents"
    path = "/v1beta/models/test-model:streamGenerateContent?alt=sse"
    key_header = ("x-goog-api-key", "test-key")
    overflow = {"error": {"code": 400, "message": "The input token count (9) exceeds the maximum"}}
    overloaded = event({"error": {"code": 503, "message": "Overloaded", "status": "UNAVAILABLE"}})

    def rate_limit(self):
        message = "Slow down: you exceeded your quota, please check your plan and billing details."
        return self.error(429, {"error": {"message": message, "details": [{"retryDelay": "0s"}]}})

    def stream(self, says, _):
        parts = [{"text": piece, "thought": True} for piece in halves(says.thinking)]
        parts += [{"text": piece} for piece in halves(says.text)]
        made = [{"functionCall": {"name": name, "args": args}} for name, args in says.calls]
        if says.thinking:
            made = made or [{"text": ""}]
            made[0]["thoughtSignature"] = SIGNATURE
        body = [event({"candidates": [{"content": {"parts": [part]}}]}) for part in parts + made]
        usage = {
            "promptTokenCount": INPUT,
            "cachedContentTokenCount": CACHED,
            "candidatesTokenCount": OUTPUT - 3,
            "thoughtsTokenCount": 3,
        }
        finish = {"finishReason": "MAX_TOKENS" if says.cut else "STOP"}
        return body, [event({"candidates": [finish], "usageMetadata": usage})]

    def fault(self, request):
        for turn, following in itertools.pairwise([*request["contents"], {"parts": []}]):
            made = [part for part in turn["parts"] if "functionCall" in part]
            if made and "thoughtSignature" not in made[0]:
                return "a call lacks its signature"
            answered = [part.get("functionResponse", {}).get("name") for part in following["parts"]]
            if made and answered != [part["functionCall"]["name"] for part in made]:
                return "the next turn is not just the calls' responses"
        return None

    def results(self, request):
        parts = [part for turn in request["contents"] for part in turn["parts"]]
        answers = [p["functionResponse"]["response"] for p in parts if "functionResponse" in p]
        return [answer.get("output") or answer["error"] for answer in answers]


def line(data):
    return json.dumps(data, ensure_ascii=False).encode() + b"\n"


class Ollama(Format):
    style, base, path, is_signed = "ollama", "", "/api/chat", False
    busy = {"error": "Slow down"}
    overflow = {"error": "the input length exceeds the context length"}
    overloaded = line({"error": "Overloaded"})
    results = Chat.results

    def stream(self, says, _):
        messages = [{"thinking": piece} for piece in halves(says.thinking)]
        messages += [{"content": piece} for piece in halves(says.text)]
        for name, arguments in says.calls:
            messages.append({"tool_calls": [{"function": {"name": name, "arguments": arguments}}]})
        end = {
            "done": True,
            "done_reason": "length" if says.cut else "stop",
            "prompt_eval_count": INPUT,
            "prompt_eval_cached_count": CACHED,
            "eval_count": OUTPUT,
        }
        return [line({"message": message, "done": False}) for message in messages], [line(end)]


FORMATS = {each.style: each() for each in (Chat, Responses, Anthropic, Gemini, Ollama)}


def speak(kerf, model, style):
    """Has both kerf and the server use this format from now on."""
    wire = FORMATS[style]
    model.find_fault = wire.fault
    kerf.env |= {"MODEL_STYLE": style, "BASE_URL": model.url.removesuffix("/v1") + wire.base}
    return wire


PICTURE = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA"
    "DUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def store_pictures(kerf):
    """A session in which a prompt and the first of two results each have an image."""
    images = [{"mime": "image/png", "base64": PICTURE}]
    made = [{"id": name, "name": "read_file", "arguments": "{}"} for name in "ab"]
    tool = {"name": "read_file", "description": "Read.", "parameters": {"type": "object"}}
    records = [
        {"type": "header", "format": 1, "created": 1, "system": "You are kerf.", "tools": [tool]},
        {"type": "user", "text": "Look.", "images": images},
        {"type": "assistant", "text": "", "calls": made, "stop": "calls"},
        {"type": "tool_result", "call_id": "a", "text": "A picture.", "images": images},
        {"type": "tool_result", "call_id": "b", "text": "No picture.", "error": True},
        {"type": "turn_end", "reason": "done"},
    ]
    kerf.write(".agents/sessions/0123456789ab.jsonl", b"".join(map(line, records)))
