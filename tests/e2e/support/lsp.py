"""Sets up language servers for kerf, and uses them."""

import json
import os
import shutil
import sys
from pathlib import Path

from . import npm
from .session import Session


def configure(kerf, home=None, **members):
    file = (home or kerf.home) / ".config/kerf/lsp.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(members))
    return file


def small(kerf, *quirks, **members):
    """The entry for support/lsp_server.py, copied to where the sandbox shows it."""
    copy = kerf.write(".tools/server", Path(__file__).with_name("lsp_server.py").read_bytes())
    return {"command": sys.executable, "args": ["-SE", str(copy), *quirks], **members}


def use_real_servers(kerf):
    folders = [npm.TOOLS / "gopls/bin", npm.TOOLS / "npm/node_modules/.bin"]
    folders += [Path(program).parent for program in (npm.NODE, shutil.which("go"))]
    kerf.env["PATH"] = os.pathsep.join([*map(str, folders), kerf.env["PATH"]])
    # The sandbox would hide a checkout in /tmp, but for the folders on PATH.
    kerf.settings(add_dirs=[str(npm.TOOLS / "npm")])


class Coder(Session):
    """A session that runs tools, by default in Auto mode."""

    def __init__(self, kerf, **options):
        kerf.env.pop("KERF_LSP", None)
        super().__init__(kerf, **{"mode": "auto", **options})

    def begin(self, tool, /, **arguments):
        self.send("run_tool", name=tool, arguments=json.dumps(arguments))

    def result(self):
        self.until("turn_end")
        return self.latest("tool_result")

    def call(self, tool, /, **arguments):
        self.begin(tool, **arguments)
        return self.result()

    def text(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert not result["error"], result["text"]
        return result["text"]

    def fault(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert result["error"], result["text"]
        return result["text"]

    def edit(self, path, old, new):
        """What is appended to the edit's result."""
        text = self.text("edit_file", path=path, edits=[{"oldString": old, "newString": new}])
        return text.partition("\n\n")[2]

    def command(self, text):
        end = self.turn("prompt", text=text)
        return end.get("message") or self.latest("command_end").get("markdown")
