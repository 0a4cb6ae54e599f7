"""Real language servers, on files with CRLF, a BOM, and emoji before the names."""

from dataclasses import dataclass

import pytest
from support.lsp import Coder, configure, use_real_servers

BOM = "\ufeff"


@dataclass
class Project:
    """`library` declares `total`. `user` calls it on its one line with an emoji."""

    library: str
    user: str
    files: dict


PROJECTS = {
    "clangd": Project(
        "cart.h",
        "main.c",
        {
            "cart.h": "/* 🛒🛒 */ int total(int count);\nstruct box { int width; };\n",
            "compile_flags.txt": "-xc\n",
            "cart.c": '#include "cart.h"\nint total(int count) { return count; }\n',
            "main.c": '#include "cart.h"\nstruct box crate;\nint main(void) {\n'
            "    /* 🎉🎉 */ return total(1) + crate.width;\n}\n",
        },
    ),
    "pyright": Project(
        "cart.py",
        "main.py",
        {
            "cart.py": "def total(count: int):\n    return count\nclass Box:\n    width = 1\n",
            "other.py": 'import cart\nprint("🛒", cart.total(2))\n',
            "main.py": "from cart import Box, total\ncrate = Box()\n"
            'print("🎉🎉", total(1) + crate.width)\n',
        },
    ),
    "typescript": Project(
        "cart.ts",
        "main.ts",
        {
            "tsconfig.json": '{"compilerOptions": {"lib": ["es5"], "types": []}}',
            "cart.ts": "/* 🛒🛒 */ export function total(count: number) { return count; }\n",
            "main.ts": 'import { total } from "./cart";\nconst crate = { width: 1 };\n'
            'export const all = ["🎉🎉", total(1) + crate.width];\n',
        },
    ),
    "gopls": Project(
        "cart.go",
        "main.go",
        {
            "go.mod": "module shop\n\ngo 1.19\n",
            "cart.go": "package main\n\nfunc /* 🛒🛒 */ total(count int) int { return count }\n",
            "main.go": "package main\n\nvar crate struct{ width int }\n\n"
            'func main() {\n\tprintln("🎉🎉", total(1)+crate.width)\n}\n',
        },
    ),
}


def place(text, word):
    """Of the last `word`, in characters from 1."""
    before = text[: text.rindex(word)]
    return before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1


@pytest.mark.parametrize("name", PROJECTS)
def test_a_session_with(kerf, name):
    project = PROJECTS[name]
    library, user, files = project.library, project.user, project.files

    def saved(path, text):
        return (BOM * (path == library) + text.replace("\n", "\r\n")).encode()

    for path, text in files.items():
        kerf.write(path, saved(path, text))
    use_real_servers(kerf)
    configure(
        kerf, servers={id: {"timeoutMs": 55_000} for id in ("c", "python", "typescript", "go")}
    )
    coder = Coder(kerf)
    clean = "No errors or warnings."
    assert coder.text("lsp_diagnostics", path=user) == clean
    assert coder.text("lsp_diagnostics", path=library) == clean

    line, character = place(files[user], "total")
    at = {"path": user, "line": line, "character": character}
    declared = "{}:{}:{} | ".format(library, *place(files[library], "total"))
    assert coder.text("lsp_definition", **at).startswith(declared)
    assert "count" in coder.text("lsp_hover", **at)
    source = files[user].splitlines()[line - 1].strip()
    uses = coder.text("lsp_references", path=library, query="total")
    assert f"{user}:{line}:{character} | {source}" in uses.splitlines()
    assert "function total | " in coder.text("lsp_symbols", path=library)
    assert "total | " in coder.text("lsp_symbols", query="total")
    assert "width" in coder.text("lsp_completions", path=user, line=line, query="crate")

    # On a busy machine the edit may not be checked in time, but it never gets another's errors.
    located = f"{user}:{line}:{character + len('total(')}: error: "
    appended = coder.edit(user, "total(1)", "total(missing)")
    assert appended.startswith((f"New errors:\n{located}", "Not checked")), appended
    found = coder.text("lsp_diagnostics", path=user)
    assert found.startswith(located) and "missing" in found
    assert "error:" not in coder.edit(user, "total(missing)", "total(1)")
    assert coder.text("lsp_diagnostics", path=user) == clean

    coder.text("run_command", command=f"sed -i s/total/vanished/ {library}")
    assert "total" in coder.text("lsp_diagnostics", path=user)
    kerf.write(library, saved(library, files[library]))
    assert coder.text("lsp_diagnostics", path=user) == clean

    coder.text("lsp_rename", path=library, query="total", newName="sum_up")
    for path, text in files.items():
        assert kerf.read(path) == saved(path, text.replace("total", "sum_up"))
    assert coder.text("lsp_diagnostics", path=user) == clean
    coder.close()
