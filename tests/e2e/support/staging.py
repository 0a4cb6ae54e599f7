"""Runs commands in Normal mode, and looks at what they leave."""

import json

from support.model import call, say


def staged(kerf, command, *flags, **options):
    """The tool_result of a command that nobody is there to approve."""
    arguments = json.dumps({"command": command})
    run = kerf.run("tool", "--json", *flags, "run_command", arguments, **options)
    assert run.events("tool_result"), run
    return run.events("tool_result")[0]


def ask_about(screen, model, command, *flags):
    """Starts a turn of one command on the screen."""
    model.script(call("run_command", command=command), say("Finished."))
    return screen.start(*flags, "go", size=(100, 40))


def stages(kerf):
    return list(kerf.home.glob(".local/state/kerf/stage/*"))
