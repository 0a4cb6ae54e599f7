"""The official conformance suite, with the real engine as its client."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.npm import NODE, program

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "mcp-expected-failures.json").read_text())


@pytest.mark.parametrize(
    ("selection", "count", "expected"),
    [
        ("--requirements=2026-07-28", 39, EXPECTED),
        ("--requirements=2025-11-25", 25, EXPECTED),
        ("--suite=backcompat", 2, {}),
    ],
    ids=["2026-07-28", "2025-11-25", "2025-03-26"],
)
def test_client_conforms(tmp_path, selection, count, expected):
    client = f"{sys.executable} -S -m support.mcp_user {tmp_path}"
    options = [selection, "--command", client, "--timeout=600000", "-o", tmp_path / "results"]
    run = subprocess.run(
        [NODE, program("conformance"), "client", *options], cwd=HERE, capture_output=True, text=True
    )
    # A warning also earns a cross.
    marks = dict(re.findall(r"^([✓✗] \S+): (.*)", run.stdout, re.MULTILINE))
    assert len(marks) == count, run.stdout + run.stderr
    assert {name[2:] for name in marks if name[0] == "✗"} == set(expected), run.stdout
    assert run.returncode == 0, run.stdout

    # The suite overlooks a client that hangs or that a sanitizer reports.
    outputs = list(tmp_path.glob("results/**/stdout.txt"))
    assert len(outputs) == count
    for output in outputs:
        assert output.read_text().endswith("finished\n"), output.with_stem("stderr").read_text()
