"""Starts llama.cpp's server for the live tests. Run them with scripts/live-model."""

import os
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))

from support.kerf import Kerf, wait_until  # noqa: E402

WEIGHTS = Path(os.environ["LIVE_WEIGHTS"])
LOG = WEIGHTS.with_name("server.log")
KEY = "live-key"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_ready(process, url):
    assert process.poll() is None, LOG.read_text(errors="replace")
    try:
        urllib.request.urlopen(f"{url}/health").close()
    except OSError:
        return False
    return True


@pytest.fixture(scope="session")
def server():
    port = free_port()
    command = ["nice", os.environ["LIVE_SERVER"], "--model", WEIGHTS, "--jinja", "--api-key", KEY]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    command += ["--ctx-size", "8192", "--parallel", "1", "--temp", "0"]
    template = Path(__file__).with_name(f"{WEIGHTS.stem}.jinja")
    if template.exists():
        command += ["--chat-template-file", template]
    with LOG.open("wb") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            wait_until(lambda: is_ready(process, f"http://127.0.0.1:{port}"))
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.fixture
def kerf(tmp_path, server):
    runner = Kerf(tmp_path, server)
    # On a few cores, the server is silent for minutes while it reads a prompt.
    runner.env |= {"MODEL": WEIGHTS.stem, "API_KEY": KEY, "KERF_IDLE_TIMEOUT": "900"}
    runner.env |= {"MODEL_MAX_OUTPUT": "100", "MAX_ITERATIONS": "1"}
    yield runner
    runner.close()
