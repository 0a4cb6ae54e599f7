"""Replays each fuzz target's seeds, and the inputs with which scripts/fuzz has found a fault."""

import os
import subprocess
from pathlib import Path

import pytest
from support.kerf import BINARY

FUZZ = Path(__file__).parents[1] / "fuzz"
TARGETS = sorted(source.stem for source in (FUZZ / "targets").glob("*.c"))


@pytest.mark.parametrize("name", TARGETS)
def test_corpus(name, tmp_path):
    inputs = sorted((FUZZ / "corpus" / name).iterdir())
    run = subprocess.run(
        [BINARY.parent / "lib/kerf/unit/fuzz" / name, *inputs],
        cwd=tmp_path,
        env={**os.environ, "G_SLICE": "always-malloc", "KERF_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stderr.count("Running: ") == len(inputs) > 0
