import pytest
from support.model import call, say

ONE = {"content": "one", "status": "in_progress", "priority": "high"}
TWO = {"content": "two", "status": "pending"}


def test_the_list_is_replaced_and_comes_back_on_resume(kerf, model):
    done = {**ONE, "status": "completed"}
    model.script(
        call("todo", title="Work", todos=[ONE, TWO, TWO]),
        call("todo", title="Work", todos=[done, TWO]),
        say("Later."),
        say("Hi."),
    )
    kerf.run("exec", "go")
    assert model.results()[1] == "Work\n1. [x] one\n2. [ ] two"
    assert kerf.run("exec", "--continue", "--json", "hi").events("todos") == [
        {"type": "todos", "title": "Work", "todos": [done, TWO]}
    ]


@pytest.mark.parametrize(
    ("todos", "cause"),
    [
        ([], "at least 1"),
        ([TWO] * 31, "at most 30"),
        ([ONE, ONE], "Only one todo may be in_progress"),
        ([{**TWO, "content": " "}], "needs content"),
        ([{**TWO, "status": "done"}], "must be one of"),
    ],
)
def test_a_bad_list_is_refused(kerf, todos, cause):
    result = kerf.tool("todo", title="Work", todos=todos)
    assert result["error"] and cause in result["text"]


def test_a_question_with_nobody_there_does_not_hang(kerf, model):
    model.script(call("ask_user", question="Which?", options=["a", "b"]), say("I took a."))
    assert kerf.run("exec", "go").stdout == "I took a.\n"
    assert "Nobody is here" in model.results()[0]
