import signal
import threading

import pytest
from support.commands import Sleeper
from support.kerf import wait_until
from support.model import Reply, call, calls, say
from support.requests import everything, last
from support.sandbox import at_every_level, python


def start(command, **more):
    return call("run_command", command=str(command), run_in_background=True, **more)


def output(wait=None, job="job-1"):
    return call("get_command_output", jobId=job, wait=wait)


def after(condition, reply):
    return lambda _: wait_until(condition) and reply


def test_it_returns_at_once_and_its_output_is_read_once(kerf, model):
    script = (
        "echo one; echo oops >&2; touch said; until [ -e go ]; do sleep .02; done; echo two; exit 3"
    )
    model.script(
        start(script),
        after((kerf.project / "said").exists, output(wait=300)),
        lambda _: kerf.write("go", "") and output(wait=60000),
        output(),
        say("Done."),
    )
    run = kerf.run("exec", "--auto", "--json", "go")
    data = [event["data"] for event in run.events("tool_result")]
    assert data == [
        {"jobId": "job-1"},
        {"status": "running", "stdout": "one\n", "stderr": "oops\n"},
        {"status": "exited", "stdout": "two\n", "stderr": "", "exitCode": 3},
        {"status": "exited", "stdout": "", "stderr": "", "exitCode": 3},
    ]
    assert [event["state"] for event in run.events("task")] == ["running", "failed"]
    assert "two\n" in "".join(event["text"] for event in run.events("task_output"))
    assert "have ended" not in everything(model.requests[-1])


def test_the_agent_is_told_once_when_one_ends(kerf, model):
    def look(request):
        return (
            say("Seen.")
            if "have ended" in last(request)
            else Reply([0.05, *call("list_file").parts])
        )

    kerf.settings(guardrails="off")
    model.script(start("exit 7"), *[look] * 150)
    assert kerf.run("exec", "--auto", "go").stdout == "Seen.\n"
    assert "job-1 (exit 7) exited with code 7" in last(model.requests[-1])
    kerf.run(
        "exec", "--continue", "--auto", "--json", "more", env={**kerf.env, "MAX_ITERATIONS": "1"}
    )
    assert everything(model.requests[-1]).count("have ended") == 1


def test_a_server_is_there_for_later_commands_until_it_is_killed(kerf, model):
    kerf.write("page", "served")
    fetch = (
        "curl -s --noproxy '*' --retry 50 --retry-all-errors --retry-delay 1 127.0.0.1:8123/page"
    )
    model.script(
        start(python("import http.server as h; h.test(h.SimpleHTTPRequestHandler, port=8123)")),
        call("run_command", command=fetch),
        call("kill_command", jobId="job-1"),
        call("run_command", command="curl -s --noproxy '*' 127.0.0.1:8123/page"),
        call("kill_command", jobId="job-1"),
        say("Done."),
    )
    _, served, killed, refused, again = kerf.run("exec", "--auto", "--json", "go").events(
        "tool_result"
    )
    assert served["text"] == "served" and refused["error"]
    assert killed["data"] == {"status": "killed", "killed": True} and not again["data"]["killed"]


@at_every_level
@pytest.mark.parametrize("number", [None, signal.SIGHUP, signal.SIGKILL])
def test_none_outlives_kerf(kerf, model, level, number):
    sleeper, end = Sleeper(), threading.Event()
    model.script(
        start(f"trap '' TERM HUP; setsid {sleeper} & {sleeper}"), Reply([end, *say("Bye.").parts])
    )
    process = kerf.start("exec", "--auto", "go")
    wait_until(lambda: sleeper.count() == 2 and len(model.requests) == 2)
    process.send_signal(number) if number else end.set()
    process.wait()
    wait_until(lambda: sleeper.count() == 0)


def test_a_resumed_session_learns_that_they_are_gone_and_gets_new_ids(kerf, model):
    model.script(start(Sleeper()), say("Up."), output(), start(Sleeper()), say("Up again."))
    kerf.run("exec", "--auto", "go")
    kerf.run("exec", "--auto", "--continue", "again")
    assert everything(model.requests[-1]).count("job-1 ended when kerf was closed") == 1
    assert "no background command" in model.results()[1] and '"job-2"' in model.results()[2]


def test_a_flood_is_bounded_and_keeps_its_ends(kerf, model):
    model.script(
        start("echo first; yes | head -c 5000000; echo final"), output(60000), say("Done.")
    )
    run = kerf.run("exec", "--auto", "--json", "go")
    text = model.results()[1]
    assert text.startswith("first\n") and "final\n" in text and len(text) < 10000
    assert len(run.events("tool_result")[1]["data"]["stdout"]) < 40000
    assert sum(f.stat().st_size for f in kerf.project.glob(".agents/cache/tool-output/*")) < 1100000


def test_a_timeout_counts_only_if_it_is_given(kerf, model):
    model.script(start(Sleeper(), timeout=1000), output(60000), say("Done."))
    kerf.run("exec", "--auto", "go")
    assert "killed at its timeout" in model.results()[1]


def test_at_most_sixteen_run(kerf, model):
    wanted = [("run_command", {"command": "exec sleep 99", "run_in_background": True})] * 17
    model.script(calls(*wanted), say("Done."))
    kerf.run("exec", "--auto", "go")
    assert '"job-16"' in model.results()[15] and "16 commands run" in model.results()[16]


def test_normal_mode_asks_first_except_for_a_plain_read(kerf, model):
    kerf.write("log", "line\n")
    model.script(start("touch made"), start("cat log"), output(60000, "job-2"), say("Done."))
    run = kerf.run("exec", "--json", "go")
    assert run.events("tool_result")[0]["denied"] and not (kerf.project / "made").exists()
    assert model.results()[2].startswith("line\n")


def test_undo_says_that_it_does_not_cover_one(kerf, model):
    kerf.commit_all()
    model.script(start("touch made"), output(60000), say("Done."))
    kerf.run("exec", "--auto", "go")
    assert "ran in the background" in kerf.run("undo", "--yes").stderr
