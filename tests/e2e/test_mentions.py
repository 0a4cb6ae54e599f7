"""@file in a prompt, without the screen."""

import pytest
from support.model import call, say


def attached(kerf, model, prompt):
    """What the model got after the prompt, and the run."""
    model.script(say("Done."))
    run = kerf.run("exec", "--json", prompt)
    assert run.status == 0, run
    sent = [message["content"] for message in model.requests[-1]["messages"][1:]]
    assert sent[0] == prompt
    return sent[1:], run


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        ("a.py", "@a.py"),
        ("a.py", "what is in @a.py? And @a.py's end (@a.py)."),
        ("a.py", "see\n@a.py:1"),
        ("src/日本.c", "see @src/日本.c, please"),
        ("a b.txt", 'see @"a b.txt".'),
        ('say "x"\n.txt', r'see @"say \"x\"\n.txt"'),
        ("odd!", "see @odd!"),
    ],
)
def test_a_mentioned_file_comes_once_with_the_prompt(kerf, model, name, prompt):
    kerf.write(name, "the content\n")
    (text,), run = attached(kerf, model, prompt)
    assert "1: the content" in text
    assert [event["name"] for event in run.events("tool_start")] == ["read_file"]


def test_a_folder_is_listed_and_a_range_is_cut_out(kerf, model):
    kerf.write("src/n.txt", "".join(f"line {n}\n" for n in range(1, 10)))
    (listing, lines), _ = attached(kerf, model, "@src/ and @src/n.txt:3-4")
    assert "n.txt" in listing
    assert [n for n in range(1, 10) if f"line {n}" in lines] == [3, 4]


def test_words_that_name_nothing_are_left_alone(kerf, model):
    kerf.write("a.py", "x\n")
    prompt = 'ask @someone, me@a.py, `@a.py`, @ 5, @... @/ @" @' + "x" * 5000
    sent, run = attached(kerf, model, prompt)
    assert sent == run.events("tool_start") == []


def test_secrets_and_outside_paths_still_need_a_yes(kerf, model):
    kerf.write(".env", "TOKEN=hunter2\n")
    (kerf.root / "outside.txt").write_text("hunter2\n")
    sent, _ = attached(kerf, model, "@.env @../outside.txt")
    assert [("Denied" in text, "hunter2" in text) for text in sent] == [(True, False)] * 2


@pytest.mark.parametrize(("lines", "count"), [(1, 20), (1500, 5)])
def test_too_many_or_too_large_are_cut_off_with_a_warning(kerf, model, lines, count):
    kerf.settings(context_window=1_000_000)
    for n in range(25):
        kerf.write(f"f{n}", ("x" * 55 + "\n") * lines)
    sent, run = attached(kerf, model, " ".join(f"@f{n}" for n in range(25)))
    assert len(sent) == count
    assert any(f"f{count} and later" in event["text"] for event in run.events("notice"))


def test_each_request_extends_the_last_and_a_later_mention_is_read_afresh(kerf, model):
    kerf.write("a.py", "old\n")
    model.script(
        call("write_file", path="a.py", content="new\n", overwrite=True), say("Done."), say("Yes.")
    )
    assert kerf.run("exec", "--auto", "rewrite @a.py").status == 0
    assert kerf.read("a.py") == b"new\n"
    assert kerf.run("exec", "--continue", "and @a.py now?").status == 0
    first, second, third = (request["messages"] for request in model.requests)
    assert (second[: len(first)], third[: len(second)]) == (first, second)
    assert "1: new" in third[-1]["content"]
