"""Starts the real servers, one at a time. Run these tests with scripts/test --live."""

import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))

from support.kerf import Kerf, wait_until  # noqa: E402

WEIGHTS = Path(os.environ["LIVE_WEIGHTS"])
THREADS = os.environ.get("LLAMA_ARG_THREADS", "1")
WINDOW = "8192"
KEY = "live-key"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(name, arguments, health, env=None):
    log = WEIGHTS.with_name(f"{name}.log")

    def is_ready():
        assert process.poll() is None, log.read_text(errors="replace")
        try:
            urllib.request.urlopen(health).close()
        except OSError:
            return False
        return True

    with log.open("wb") as output:
        process = subprocess.Popen(
            ["nice", name, *arguments], env=env, stdout=output, stderr=output
        )
    try:
        wait_until(is_ready)
        yield
    finally:
        process.terminate()
        process.wait()


@contextmanager
def llama_cpp(_folder):
    port = free_port()
    arguments = ["--model", WEIGHTS, "--jinja", "--api-key", KEY, "--threads", THREADS]
    arguments += ["--host", "127.0.0.1", "--port", str(port)]
    arguments += ["--ctx-size", WINDOW, "--parallel", "1", "--temp", "0"]
    with serving("llama-server", arguments, f"http://127.0.0.1:{port}/health"):
        yield f"http://127.0.0.1:{port}/v1"
    # It would then serve on, with nothing to keep the model's calls valid.
    assert b"failed to parse grammar" not in WEIGHTS.with_name("llama-server.log").read_bytes()


@contextmanager
def ollama(folder):
    url = f"http://127.0.0.1:{free_port()}"
    env = {"PATH": os.environ["PATH"], "HOME": folder, "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}
    template = Path(__file__).with_name(f"{WEIGHTS.stem}.modelfile")
    (folder / "Modelfile").write_text(
        f"FROM {WEIGHTS}\n{template.read_text() if template.exists() else ''}"
        f"PARAMETER temperature 0\nPARAMETER repeat_penalty 1\nPARAMETER num_thread {THREADS}\n"
    )
    with serving("ollama", ["serve"], f"{url}/api/version", env):
        subprocess.run(
            ["ollama", "create", WEIGHTS.stem], cwd=folder, env=env, check=True, capture_output=True
        )
        yield url


@pytest.fixture(scope="module", params=["openai", "responses", "anthropic", "ollama"])
def server(request, tmp_path_factory):
    start = ollama if request.param == "ollama" else llama_cpp
    with start(tmp_path_factory.mktemp("server")) as url:
        yield {"MODEL_STYLE": request.param, "BASE_URL": url, "MODEL_CONTEXT_WINDOW": WINDOW}


@pytest.fixture
def weights():
    return WEIGHTS


@pytest.fixture
def serverless(tmp_path):
    runner = Kerf(tmp_path, "")
    # On a few cores, the server is silent for minutes while it reads a prompt.
    runner.env |= {"MODEL": WEIGHTS.stem, "API_KEY": KEY, "KERF_IDLE_TIMEOUT": "900"}
    runner.env |= {"MODEL_MAX_OUTPUT": "60", "MAX_ITERATIONS": "1"}
    runner.env |= {"PATH": os.environ["PATH"], "LLAMA_ARG_THREADS": THREADS}
    yield runner
    runner.close()


@pytest.fixture
def kerf(serverless, server):
    serverless.env |= server
    return serverless
