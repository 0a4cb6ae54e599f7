"""Runs commands in Normal mode, and looks at what they leave."""

import json
import os
import stat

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


def picture(root, skipped=(".agents",)):
    """Every path's mode, and its content or target."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in skipped]
        for name in folders + files:
            path = os.path.join(folder, name)
            mode, content = os.lstat(path).st_mode, None
            if stat.S_ISLNK(mode):
                content = os.readlink(path)
            elif stat.S_ISREG(mode) and mode & stat.S_IRUSR:
                with open(path, "rb") as file:
                    content = file.read()
            found[os.path.relpath(path, root)] = (mode, content)
    return found


def stages(kerf):
    return list(kerf.home.glob(".local/state/kerf/stage/*"))
