"""Judges requests by the types of the vendors' SDKs. Run it with the Python in build/tools.

Reads [[style, request], ...] on stdin, and prints a list with each one's fault, or null.
"""

import functools
import json
import sys
import types
import typing
import warnings
from collections import abc

import ollama._types
import typing_extensions as extensions
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from google.genai import types as gemini
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming


@functools.cache
def members(kind):
    return extensions.get_type_hints(kind, include_extras=True)


def check_object(value, kind, at):
    hints = members(kind)
    required = {key for key, hint in hints.items() if typing.get_origin(hint) is typing.Required}
    if wrong := (required - value.keys()) | (value.keys() - hints.keys()):
        raise ValueError(f"{at}: missing or unknown {sorted(wrong)}")
    for key, item in value.items():
        check(item, hints[key], f"{at}.{key}")


def check(value, kind, at="request"):
    """The SDKs of OpenAI and Anthropic declare TypedDicts, and check nothing as they run."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        check(value, arguments[0], at)
    elif origin in (typing.Union, types.UnionType):
        faults = [fault_of(check, value, option, at) for option in arguments]
        if all(faults):
            raise ValueError(max(faults, key=lambda fault: fault.index(":")))
    elif origin in (typing.Literal, extensions.Literal):
        if value not in arguments:
            raise ValueError(f"{at}: {value!r} is none of {arguments}")
    elif extensions.is_typeddict(kind) and isinstance(value, dict):
        check_object(value, kind, at)
    elif origin is dict and isinstance(value, dict):
        for key, item in value.items():
            check(item, arguments[1], f"{at}.{key}")
    elif origin in (list, abc.Iterable, abc.Sequence) and isinstance(value, list):
        for index, item in enumerate(value):
            check(item, arguments[0], f"{at}[{index}]")
    elif kind is not object and type(value) is not kind:
        raise ValueError(f"{at}: a {type(value).__name__} does not fit")


def strictly(model, value):
    model.model_validate_json(json.dumps(value), extra="forbid")


def check_gemini(request):
    """The SDK has a type for each member of the body, but none for the body."""
    models = {
        "contents": gemini.Content,
        "systemInstruction": gemini.Content,
        "tools": gemini.Tool,
        "toolConfig": gemini.ToolConfig,
        "generationConfig": gemini.GenerationConfig,
    }
    for key, value in request.items():
        for item in value if key in ("contents", "tools") else [value]:
            strictly(models[key], item)


def check_ollama(request):
    ollama._types.ChatRequest.model_validate({**request, "messages": []})
    # The server's own ChatRequest has these two, which the SDK cannot send.
    if unknown := request.keys() - {*ollama._types.ChatRequest.model_fields, "truncate", "shift"}:
        raise ValueError(f"request: unknown {sorted(unknown)}")
    strictly(ollama.Options, request["options"])
    for message in request["messages"]:
        images = [{"value": image} for image in message.get("images", [])]
        strictly(ollama.Message, {**message, "images": images})


def fault_of(judge, *arguments):
    try:
        judge(*arguments)
    except (ValueError, KeyError, Warning) as error:
        return str(error)
    return None


JUDGES = {
    "openai": lambda request: check(request, CompletionCreateParamsStreaming),
    "responses": lambda request: check(request, ResponseCreateParamsStreaming),
    "anthropic": lambda request: check(request, MessageCreateParamsStreaming),
    "gemini": check_gemini,
    "ollama": check_ollama,
}

if __name__ == "__main__":
    warnings.simplefilter("error", UserWarning)  # Gemini's only warns of an unknown enum value.
    json.dump([fault_of(JUDGES[style], body) for style, body in json.load(sys.stdin)], sys.stdout)
