"""The evaluation of tests/bench/eval is sound: its checks tell right from wrong, and are hidden."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from support.kerf import BINARY
from support.model import call, calls, failure, say

EVAL = Path(__file__).resolve().parents[1] / "bench/eval"
TASKS = runpy.run_path(EVAL / "tasks.py")["read_all"]()


def evaluate(kerf, *arguments):
    kerf.env["KERF"] = str(BINARY)
    logs = ["--logs", kerf.root / "logs"]
    return kerf.run("-B", EVAL / "run.py", *logs, *arguments, program=sys.executable)


@pytest.mark.parametrize("name", TASKS)
def test_check_fails_on_the_start_and_passes_on_the_solution(kerf, name):
    task = TASKS[name]
    task.lay_out(kerf.project)
    assert task.fault(BINARY, kerf.project, kerf.env)

    kerf.project = kerf.root / "solved"
    task.lay_out(kerf.project)
    subprocess.run(["bash", "-e", "-c", task.solution], cwd=kerf.project, check=True)
    assert task.fault(BINARY, kerf.project, kerf.env) is None


def test_run_counts_what_was_solved_and_hides_the_checks(kerf, model):
    file = EVAL / "tasks/search-question.task"
    model.script(
        call("run_command", command=TASKS["json-config"].solution),
        say("Done."),
        calls(("read_file", {"path": str(file)}), ("run_command", {"command": f"cat {file}"})),
        say("I have solved it."),
    )
    run = evaluate(kerf, "json-config", "search-question", "--output", "99", "--", "--model", "m")
    rows = [line.split() for line in run.stdout.splitlines()]
    assert rows[1][:7] == ["json-config", "pass", "2", "1", "0", "2000", "20"], run
    assert rows[2][:4] == ["search-question", "fail", "2", "2"]
    assert "1 of 2 passed" in run.stdout
    assert "memory_write" not in json.dumps(model.requests[0])
    assert "UPLOAD__ATTEMPTS" not in json.dumps(model.requests)
    assert model.requests[0]["model"] == "m" and 99 in model.requests[0].values()
    assert "answer.txt" in (kerf.root / "logs/search-question.check").read_text()


def test_run_stops_where_a_score_would_mislead(kerf, model):
    model.script(failure(401, "no"))
    run = evaluate(kerf)
    assert run.status == 1 and "refused the API key" in run.stderr and "passed" not in run.stdout

    kerf.env["KERF_SANDBOX"] = "none"
    run = evaluate(kerf)
    assert run.status == 1 and "cannot be hidden" in run.stderr
    assert "there is no task typo" in evaluate(kerf, "typo").stderr
