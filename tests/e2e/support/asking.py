"""One prompt through `kerf exec --json`, for tests of the model call itself."""

import json
import signal


def ask(kerf, *flags):
    run = kerf.run("exec", "--json", *flags, "go")
    assert run.status == 0, run
    return run


def ask_in_vain(kerf, *flags):
    """The run, and the message that it ended with."""
    run = kerf.run("exec", "--json", *flags, "go")
    assert run.status == 1, run
    assert not run.events("assistant")
    assert "test-key" not in run.stdout + run.stderr
    return run, run.events("turn_end")[0]["message"]


def read_until(process, kind):
    for line in process.stdout:
        if (seen := json.loads(line))["type"] == kind:
            return seen
    raise AssertionError(f"kerf ended without a {kind} event")


def interrupt(kerf, process):
    process.send_signal(signal.SIGINT)
    assert kerf.finish(process).status == 130


def tokens(reply):
    """Its usage as the server gave it."""
    return {key: value for key, value in reply["usage"].items() if key not in ("model", "ms")}
