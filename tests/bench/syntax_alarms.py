#!/usr/bin/env python3
"""Replays a git history as edits, and prints the syntax warnings: syntax_alarms.py KERF REPOSITORY

Committed code is nearly always valid, so each warning is likely a false alarm.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ["KERF"], REPOSITORY = sys.argv[1:]
sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))

from support.kerf import Kerf  # noqa: E402
from support.session import Session  # noqa: E402

CHECKED = "c h cc cpp hpp go java js jsx json py rb rs toml ts tsx yaml yml"


def git(*arguments):
    return subprocess.check_output(["git", "-C", REPOSITORY, *arguments], errors="replace")


def main():
    log = git(
        "log",
        "--raw",
        "--no-renames",
        "--diff-filter=AM",
        "--format=",
        "--",
        *(f"*.{ending}" for ending in CHECKED.split()),
    )
    changes = [line.split(maxsplit=5)[2:] for line in log.splitlines() if line]
    alarms = 0
    with tempfile.TemporaryDirectory() as root:
        kerf = Kerf(Path(root), "http://unused.invalid")
        session = Session(kerf, mode="auto", interactive=False)
        for number, (before, after, status, path) in enumerate(changes):
            path = f"{number}/{path}"
            if status == "M":
                kerf.write(path, git("cat-file", "blob", before))
                session.turn(
                    "run_tool", name="read_file", arguments=json.dumps({"path": path, "limit": 1})
                )
            arguments = {"path": path, "content": git("cat-file", "blob", after), "overwrite": True}
            session.turn("run_tool", name="write_file", arguments=json.dumps(arguments))
            result = session.latest("tool_result")
            if result.get("error"):
                sys.exit(result["text"])
            if "adds a syntax error" in result["text"]:
                alarms += 1
                print(result["text"], flush=True)
            session.seen.clear()
        session.close()
    print(f"{alarms} of {len(changes)} edits got a warning")


main()
