"""The run_command tool."""

import json
import os
import re
import signal

import pytest
from support.commands import Sleeper
from support.kerf import wait_until
from support.model import call, say


def command(kerf, text, **arguments):
    return kerf.tool("run_command", command=text, **arguments)


def start(kerf, text):
    return kerf.start("tool", "--auto", "--json", "run_command", json.dumps({"command": text}))


def live_text(process):
    """Yields all the live output so far, each time there is more."""
    text = ""
    for line in process.stdout:
        event = json.loads(line)
        if event["type"] == "tool_output":
            text += event["text"]
            yield text


def saved_output(kerf, result):
    return kerf.read(re.search(r"\S*\.agents/cache/tool-output/[^\]]+", result["text"])[0])


def test_a_success_gives_its_output_alone(kerf):
    result = command(kerf, "echo one; echo two")
    assert (result["text"], result["summary"], result["error"]) == ("one\ntwo\n", "2 lines", False)


def test_a_failure_gives_both_streams_and_the_code(kerf):
    result = command(kerf, "printf out; printf err >&2; exit 3")
    assert result["error"]
    assert result["text"] == "out\nerr\n[Exit code 3]\n"
    assert result["data"] == {"exitCode": 3, "stdout": "out", "stderr": "err"}


@pytest.mark.parametrize("text", ["true", "echo", r"printf '\e[0m'"])
def test_silence_has_a_placeholder(kerf, text):
    assert command(kerf, text)["text"] == "(no output)"


def test_folder_and_variables_are_taken_literally(kerf):
    kerf.write("a b/file", "")
    result = command(kerf, 'ls; echo "$A $PAGER"', cwd="a b", env={"A": "$(x)=1", "PAGER": "mine"})
    assert result["text"] == "file\n$(x)=1 mine\n"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"command": ""}, "command"),
        ({"cwd": "missing"}, "missing is not one. Leave cwd out"),
        ({"timeout": 5}, "timeout"),
        ({"command": "touch ran #" + "x" * 3_000_000}, "too long"),
    ],
    ids=["empty", "folder", "timeout", "long"],
)
def test_bad_arguments_are_named(kerf, arguments, named):
    result = kerf.tool("run_command", **{"command": "touch ran", **arguments})
    assert result["error"]
    assert named in result["text"]
    assert not (kerf.project / "ran").exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cat; read -r line || echo ended", "ended"),
        ("git --paginate log", "Start"),
        ("git commit --allow-empty", "empty commit message"),
        ("git rebase --interactive --root --keep-empty", "Successfully rebased"),
        ("read -rsp Password: word < /dev/tty", "No such device"),
        ("echo url=https://example.org | git credential fill", "prompts disabled"),
    ],
)
def test_nothing_waits_for_a_person(kerf, text, expected):
    kerf.commit_all()
    kerf.git("config", "core.editor", "sleep 600;:")
    kerf.git("config", "core.pager", "sleep 600")
    kerf.env |= {"EDITOR": "vi", "VISUAL": "vi", "PAGER": "less"}
    assert expected in command(kerf, text)["text"]


@pytest.mark.parametrize("background", ["sleep 600", "yes >&2", "setsid sleep 600"])
def test_it_returns_when_the_shell_exits(kerf, background):
    data = command(kerf, f"{background} & echo hi")["data"]
    assert (data["exitCode"], data["stdout"]) == (0, "hi\n")


def test_a_timeout_kills_what_ignores_term_and_keeps_the_output(kerf):
    sleeper = Sleeper()
    result = command(kerf, f"trap '' TERM; printf begun; {sleeper} & wait", timeout=3000)
    assert result["error"]
    assert result["text"].startswith("begun\n[Timed out after 3 s")
    assert sleeper.count() == 0


def test_an_abort_kills_what_ignores_term_and_keeps_the_output(kerf, model):
    sleeper = Sleeper()
    model.script(call("run_command", command=f"trap '' TERM; echo begun; {sleeper} & wait"))
    process = kerf.start("exec", "--auto", "--json", "go")
    wait_until(sleeper.count)
    process.send_signal(signal.SIGINT)
    run = kerf.finish(process)
    assert run.status == 130
    assert run.events("tool_result")[0]["text"] == "begun\n[Interrupted by the user.]\n"
    assert sleeper.count() == 0


@pytest.mark.parametrize("level", ["full", "none"])
def test_an_abort_lets_children_clean_up(kerf, level):
    sleeper = Sleeper()
    script = f"(trap ': > cleaned' TERM; {sleeper} & wait) & wait"
    process = kerf.start("sandbox", "--sandbox", level, "--", "bash", "-c", script)
    wait_until(sleeper.count)
    process.send_signal(signal.SIGINT)
    kerf.finish(process)
    assert (kerf.project / "cleaned").exists()


def test_output_is_shown_while_the_command_runs(kerf):
    os.mkfifo(kerf.project / "go")
    process = start(kerf, r"echo a; echo b; printf 10%%; read < go; printf '\r100%%\e[K\n'")
    shown = live_text(process)
    assert any(text.endswith("10%") for text in shown)
    kerf.write("go", "\n")
    *_, text = shown
    assert [line.split("\r")[-1] for line in text.split("\n")] == ["a", "b", "100%", ""]


def test_the_model_gets_plain_valid_text(kerf, model):
    text = r"printf '10%%\r100%%\e[K\n\e[31mred\e[0m\e]0;title\a \xFF\0 \xF0\x9F'"
    model.script(call("run_command", command=text), say("."))
    kerf.run("exec", "--auto", "go")
    assert model.results() == ["100%\nred \\xFF\\x00 \\xF0\\x9F"]


def test_long_output_is_saved_whole(kerf):
    result = command(kerf, "seq 20000")
    assert result["text"].startswith("1\n2\n")
    assert result["text"].endswith("19999\n20000\n")
    assert len(result["text"]) < 10_000
    assert saved_output(kerf, result).split() == [b"%d" % n for n in range(1, 20001)]


@pytest.mark.parametrize("flood", ["yes", "yes 😀 | tr -d '\\n'"])
def test_a_flood_keeps_head_and_tail_in_bounded_space(kerf, flood):
    arguments = {"command": f"printf first; {flood} | head -c 8000000; echo last"}
    run = kerf.run("tool", "--auto", "--json", "run_command", json.dumps(arguments))
    (result,) = run.events("tool_result")
    saved = saved_output(kerf, result).decode()
    for text in (result["text"], result["data"]["stdout"], saved):
        assert text.startswith("first")
        assert text.endswith("last\n")
        assert "\ufffd" not in text and "\\x" not in text
    assert len(saved.encode()) < 1_100_000
    assert len(json.dumps(result)) < 200_000
    assert len(run.events("tool_output")) <= result["duration_ms"] / 8 + 2


def test_an_endless_flood_still_times_out(kerf):
    assert "[Timed out" in command(kerf, "yes", timeout=1000)["text"]
