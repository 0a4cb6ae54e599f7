"""Runs the C test programs and the check of the objects, so that one command counts every test."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.kerf import BINARY

PROGRAMS = sorted(source.stem for source in (Path(__file__).parents[1] / "unit").glob("*.c"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_unit(name):
    program = BINARY.parent / "lib/kerf/unit" / name
    env = {**os.environ, "G_SLICE": "always-malloc"}
    run = subprocess.run([program], env=env, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout + run.stderr
    assert "\nok " in run.stdout


def test_no_files_form_a_circle_or_share_a_name():
    script = Path(__file__).parents[2] / "scripts/circles.py"
    run = subprocess.run([sys.executable, script, BINARY.parent], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
