"""Tells kerf's kinds of request apart, and answers those that come in no fixed order."""

import json

from .model import ending, failure


def system(request):
    return request["messages"][0]["content"]


def is_summary(request):
    return system(request).startswith("You write the working notes")


def is_subagent(request):
    return "You are a subagent" in system(request)


def task_of(request):
    """A subagent's prompt."""
    return request["messages"][1]["content"]


def last(request):
    return request["messages"][-1]["content"]


def results(request):
    return [m["content"] for m in request["messages"] if m["role"] == "tool"]


def everything(request):
    return "\n".join(message["content"] or "" for message in request["messages"])


def tool_names(request):
    return [tool["function"]["name"] for tool in request["tools"]]


def own_requests(model):
    return [r for r in model.requests if not is_summary(r) and not is_subagent(r)]


def extends(earlier, later):
    count = len(earlier["messages"])
    return later["tools"] == earlier["tools"] and later["messages"][:count] == earlier["messages"]


def route(model, *steps, subagent=None, summary=None, window=None):
    """The main agent's requests get `steps` in order, the others their function.

    With `window`, a request of more tokens is refused as a server does, and usage is counted.
    """
    queue = list(steps)

    def answer(request):
        # Denser than kerf assumes, as code is.
        tokens = len(json.dumps([request["messages"], request.get("tools")])) // 3
        if window and tokens > window:
            request["refused"] = True
            return failure(400, f"This model's maximum context length is {window} tokens.")
        step = (
            summary if is_summary(request) else subagent if is_subagent(request) else queue.pop(0)
        )
        reply = step(request) if callable(step) else step
        if window and reply.status == 200:
            usage = {"prompt_tokens": tokens, "completion_tokens": 10}
            reply = type(reply)([*reply.parts[:-2], *ending(usage=usage)[1:]])
        return reply

    model.steps.clear()
    model.script(*[answer] * 5000)
