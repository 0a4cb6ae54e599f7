"""The programs that scripts/test installs from npm. Run one as [NODE, program(NAME)]."""

import shutil
from pathlib import Path

TOOLS = (Path(__file__).parents[3] / "build/tools").resolve()
NODE = shutil.which("node", path=TOOLS / "node/bin") or shutil.which("node")


def program(name):
    """`name` is that of a package's bin, such as mcp-server-everything."""
    path = TOOLS / "npm/node_modules/.bin" / name
    assert path.exists(), f"{name} is not installed; scripts/test does that"
    return str(path.resolve())
