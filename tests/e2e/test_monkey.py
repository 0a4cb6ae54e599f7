"""Random keys, pastes, commands and resizes, while a model works. A sanitizer's report, a critical,
a leak, a hang or a history that a server would refuse fails it.

A seed fixes the moves, but not where in a reply they land, so a failure may take a few tries.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.monkey import PANES
from support.sandbox import in_namespaces

FIRST_SEED = int(os.environ.get("KERF_FIRST_SEED", "100"))
SEEDS = int(os.environ.get("KERF_SEEDS", "8"))


def let_loose(folder, seed, moves):
    cage = in_namespaces("ip link set lo up", "--net", "--pid", "--kill-child", "--mount-proc")
    run = subprocess.run(
        [*cage, sys.executable, "-m", "support.monkey", folder, str(seed), str(moves)],
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
    )
    if run.returncode != 0:
        pytest.fail(f"seed {seed}:\n{run.stderr}", pytrace=False)
    print(f"seed {seed}: {run.stdout}")
    counts = json.loads(run.stdout)
    assert counts["panes"].keys() == PANES.keys() and counts["moves"] >= moves


def test_every_pane_survives_a_monkey(tmp_path):
    let_loose(tmp_path, seed=1, moves=300)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SEEDS))
def test_many_monkeys(tmp_path, seed):
    let_loose(tmp_path, seed, moves=2000)
