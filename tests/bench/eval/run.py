"""Gives small coding tasks to your model through kerf exec, and counts how many it solves."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tasks

ROOT = Path(__file__).resolve().parents[3]
KERF = Path(os.environ.get("KERF", ROOT / "build/kerf")).resolve()
PROGRAMS = ("git", "python3", "node", "gcc", "make")
ROW = "{:<22}{:<6}{:>8}{:>7}{:>8}{:>11}{:>12}{:>9}  {}"


def parse_arguments(known):
    parser = argparse.ArgumentParser(
        prog="scripts/eval", description=__doc__, epilog="What follows -- goes to kerf exec."
    )
    parser.add_argument("names", nargs="*", metavar="TASK", help=", ".join(known))
    parser.add_argument("--steps", type=int, default=20, help="replies for a task (20)")
    parser.add_argument("--output", type=int, default=4096, help="tokens in a reply (4096)")
    parser.add_argument("--seconds", type=int, default=1800, help="time for a task (1800)")
    parser.add_argument("--logs", type=Path, default=ROOT / "build/eval", help="(build/eval)")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:end])
    for name in set(options.names) - set(known):
        parser.error(f"there is no task {name}. They are {', '.join(known)}.")
    # kerf runs in another folder.
    options.flags = [
        os.path.abspath(flag) if flag.endswith(".gguf") and os.path.isfile(flag) else flag
        for flag in sys.argv[end + 1 :]
    ]
    return options


def hiding_places(logs):
    """The checks are in the tasks and in git's copy of them, and the logs quote them."""
    command = ["git", "-C", ROOT, "rev-parse", "--path-format=absolute", "--git-common-dir"]
    git = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    return [tasks.FOLDER, logs.resolve(), *git]


def prepare(task, project, hidden):
    task.lay_out(project)
    git = ["git", "-C", project, "-c", "user.name=kerf", "-c", "user.email=kerf@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-nm", "Start"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    with (project / ".git/info/exclude").open("a") as excluded:
        excluded.write(".agents/\n")
    (project / ".agents").mkdir()
    rules = {"permissions": {"deny": [f"path:{place}" for place in hidden]}}
    # Memories would pass from task to task, and into the user's own.
    settings = rules | {"disabled_extensions": ["memory"]}
    (project / ".agents/settings.json").write_text(json.dumps(settings))

    look = ["sh", "-c", '! grep -qs -e "-- check --" "$0"', tasks.FOLDER / f"{task.name}.task"]
    run = subprocess.run([KERF, "sandbox", "--trust", "--", *look], cwd=project)
    if run.returncode != 0:
        sys.exit("The checks cannot be hidden from the model without the full sandbox.")


def attempt(task, project, options):
    """Returns kerf's events. Its standard error is ours, so that its questions can be answered."""
    log = options.logs / f"{task.name}.jsonl"
    caps = {"MAX_ITERATIONS": str(options.steps), "MODEL_MAX_OUTPUT": str(options.output)}
    command = [KERF, "exec", "--auto", "--trust", "--json", *options.flags, "--", task.prompt]
    with (
        log.open("wb") as output,
        subprocess.Popen(command, cwd=project, env=os.environ | caps, stdout=output) as kerf,
    ):
        try:
            kerf.wait(options.seconds)
        except subprocess.TimeoutExpired:
            kerf.terminate()
    return [json.loads(line) for line in log.read_bytes().splitlines()]


def figures(events):
    replies = [event for event in events if event["type"] == "assistant"]
    results = [event for event in events if event["type"] == "tool_result"]
    usages = [event.get("usage", {}) for event in events if event["type"] in ("assistant", "usage")]
    tokens = [sum(usage.get(kind, 0) for usage in usages) for kind in ("input", "output")]
    return len(replies), len(results), sum(result["error"] for result in results), *tokens


def solves(task, options, hidden):
    with tempfile.TemporaryDirectory(prefix="kerf-eval-") as folder:
        project = Path(folder)
        prepare(task, project, hidden)
        began = time.monotonic()
        events = attempt(task, project, options)
        seconds = round(time.monotonic() - began)
        ending = next((e["reason"] for e in events if e["type"] == "turn_end"), "error")
        spoke = any(event["type"] in ("assistant", "note") for event in events)
        if ending == "error" and not spoke:
            sys.exit("The model gave no reply, so there is nothing to judge.")
        fault = task.fault(KERF, project)
    (options.logs / f"{task.name}.check").write_text(f"{fault or 'Passed.'}\n")
    verdict = "fail" if fault else "pass"
    print(ROW.format(task.name, verdict, *figures(events), seconds, ending), flush=True)
    return fault is None


def main():
    known = tasks.read_all()
    options = parse_arguments(known)
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        sys.exit(f"The tasks need {', '.join(missing)}.")
    options.logs.mkdir(parents=True, exist_ok=True)
    hidden = hiding_places(options.logs)
    heads = ("task", "", "replies", "calls", "failed", "tokens in", "tokens out", "seconds", "end")
    print(ROW.format(*heads), flush=True)
    solved = [solves(known[name], options, hidden) for name in options.names or known]
    print(f"{sum(solved)} of {len(solved)} passed. Events and checks are in {options.logs}.")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
