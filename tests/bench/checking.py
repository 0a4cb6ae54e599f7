"""The scenario `checking`: what a language server adds to a clean edit, and to idling."""

import time

from driver import Pty
from support.lsp import Coder, configure, small
from support.model import call, say


def edits(kerf, path):
    coder = Coder(kerf)
    coder.text("lsp_diagnostics", path=path)
    for number in range(20):
        began = time.perf_counter()
        assert coder.edit(path, f"= {number};", f"= {number + 1};") == ""
        yield (time.perf_counter() - began) * 1000
    coder.close()


def checking(kerf, model):
    for what, path, checked in (
        ("unchecked", "a.toy", False),
        ("a server that answers at once", "a.toy", True),
        ("clangd", "a.c", True),
    ):
        kerf.write(path, "int count = 0;\n")
        configure(kerf, autoInjectDiagnostics=checked, servers={"toy": small(kerf)})
        for took in edits(kerf, path):
            yield f"a clean edit, {what} (ms)", took

    model.script(call("call_tool", name="lsp_diagnostics", arguments={"path": "a.toy"}), say("¶"))
    with Pty(kerf) as pty:
        pty.settle()
        pty.delay("go\r", "¶")
        pty.drain(25)
        before = pty.wakes()
        time.sleep(10)
        yield "wakes in 10 s of idling with a server", pty.wakes() - before
