"""The stand-ins declare no less order than GLib gives, and no more."""

import subprocess
from pathlib import Path

import pytest

PROBE = Path(__file__).parents[2] / "build/races/lib/kerf/race-probe"


@pytest.mark.parametrize("way", ["condition", "queue", "pool", "context", "cancellable"])
def test_only_a_write_after_the_handover_is_reported(way):
    in_order, late = (
        subprocess.run([PROBE, way, *flag], env={}, capture_output=True, text=True, timeout=60)
        for flag in ([], ["late"])
    )
    assert (in_order.returncode, in_order.stderr) == (0, "")
    assert "data race" in late.stderr and "g_hash_table_add" in late.stderr
