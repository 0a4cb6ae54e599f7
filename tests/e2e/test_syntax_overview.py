"""code_overview, the browser's outline, and the stand-ins for a language server."""

import json
import os

from support.puppet import Puppet, replies
from support.session import Session

STORE = '''class Store:
    """Keeps things."""

    def fetch_one(self, key,
                  default=None):
        found = 1
        return found

# Opens the store.
def open_store(path: str) -> Store:
    return Store()

def forgotten():
    pass
'''


def project(kerf):
    kerf.write("pkg/store.py", STORE)
    kerf.write("pkg/aaa.py", "def rarely_used():\n    pass\n\ndef key():\n    pass\n")
    for name in "abc":
        text = f"from pkg.store import open_store\n\ndef {name}(key):\n    open_store(key)\n"
        kerf.write(f"app/views/{name}.py", text)
    kerf.write("app/odd.py", "from pkg import aaa\n\ndef odd():\n    aaa.rarely_used()\n")


def overview(session, **arguments):
    session.turn("run_tool", name="code_overview", arguments=json.dumps(arguments))
    return session.latest("tool_result")


def mapped(result):
    """The files of the map, in its order."""
    lines = result["text"].split("line: signature\n")[1].splitlines()
    return [line for line in lines if not line.startswith(" ")]


def test_map_has_folders_manifests_and_the_most_used_first(kerf):
    project(kerf)
    manifest = '{"name": "shop", "scripts": {"test": "x"}, "dependencies": {"left": "1"}}'
    kerf.write("package.json", "\ufeff" + manifest)
    kerf.write("go.mod", "module a/b\r\n\r\nrequire (\r\n\tc/d v1.0.0\r\n\te v1 // indirect\r\n)")
    kerf.write(".gitignore", "ignored.py\n")
    kerf.write("pkg/ignored.py", "def ignored(): pass\n")
    kerf.write("pkg/huge.py", "def huge(): pass\n" + "#" * 2**20)
    session = Session(kerf)
    result = overview(session)
    text = result["text"]
    assert (
        "go.mod: module a/b, c/d\npackage.json: shop; scripts: test; dependencies: left\n" in text
    )
    assert "  app/ 4\n    views/ 3\n  pkg/ 2\nFiles left out, as unreadable or over 1 MB: 1" in text
    assert mapped(result)[:2] == ["pkg/store.py", "pkg/aaa.py"]
    assert "  1: class Store\n    4: def fetch_one(self, key, default=None)\n" in text
    assert "  10: def open_store(path: str) -> Store\n" in text
    assert "ignored" not in text and "found" not in text
    assert "  views/" not in overview(session, depth=1)["text"]
    assert mapped(overview(session, path="./pkg/")) == ["pkg/store.py", "pkg/aaa.py"]

    assert mapped(overview(session, focus=["./app/odd.py"]))[:2] == ["app/odd.py", "pkg/aaa.py"]
    result = overview(session, focus=["b", "nowhere"])
    assert mapped(result)[0] == "app/views/b.py" and "not in focus: nowhere\n" in result["text"]
    result = overview(session, path="missing")
    assert result["error"] and "missing does not exist" in result["text"]
    session.close()


def test_map_keeps_to_its_budget(kerf):
    project(kerf)
    for i in range(60):
        kerf.write(f"f{i}/m.py", "".join(f"def f{i}_{j}(): pass\n" for j in range(5)))
    session = Session(kerf)
    small = overview(session, max_tokens=200)["text"]
    assert 600 < len(small.encode()) <= 800 and "def open_store" in small
    assert 198 <= len(overview(session, max_tokens=20000)["text"].splitlines()) <= 200
    session.close()


def test_repeated_call_parses_only_changed_files(kerf):
    project(kerf)
    session = Session(kerf)
    assert overview(session)["data"]["parsed"] == 6
    assert overview(session, path="app")["data"]["parsed"] == 0

    file = kerf.project / "pkg/store.py"
    was = file.stat()
    file.write_text(STORE.replace("forgotten", "recovered"))
    os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    (kerf.project / "app/odd.py").unlink()
    (kerf.project / "pkg/aaa.py").touch()
    result = overview(session)
    assert (result["data"]["files"], result["data"]["parsed"]) == (5, 1)
    assert "def recovered" in result["text"] and "odd" not in result["text"]
    session.close()


OUTLINES = {
    "a.py": (
        STORE,
        "class Store 1, .method fetch_one 4, function open_store 10, function forgotten 13",
    ),
    "a.c": (
        "#define N 1\ntypedef struct { int a; } T;\nint g(void);\nchar *\nf(void) { int b = 1; }\n",
        "constant N 1, type T 2, prototype g 3, function f 5",
    ),
    "a.cpp": (
        "namespace n {\nclass A { void f(); };\n}\nvoid A::f() { B b(c); }\n",
        "module n 1, .class A 2, ..method f 2, method f 4",
    ),
    "a.go": (
        "package a\nconst A, B = 1, 2\ntype T struct{}\nfunc (t T) M() { var c int }\n",
        "constant A 2, constant B 2, struct T 3, method M 4",
    ),
    "a.tsx": (
        "interface I { m(): void }\nexport const F = () => <a />;\nrun(() => { const b = 1 })\n",
        "interface I 1, .method m 1, function F 2",
    ),
    "a.ts": ("type T = 1\nenum E {}\n", "type T 1, enum E 2"),
    "a.js": ("class A {\n  m() {}\n}\nlet b = 1\n", "class A 1, .method m 2, variable b 4"),
    "a.rs": (
        "struct S;\nimpl S {\n  fn m() {}\n}\n",
        "struct S 1, implementation S 2, .method m 3",
    ),
    "A.java": ("class A {\n  @B\n  void m() {}\n}\n", "class A 1, .method m 3"),
    "a.rb": ("class A\n  def m\n  end\nend\n", "class A 1, .method m 2"),
    "script": ("#!/bin/sh\nf() { :; }\n", "function f 2"),
    "notes.txt": ("def f(): pass", ""),
}


def outline(session, path):
    symbols = session.ask("describe_file", path=path)["result"].get("symbols", [])
    return [
        f"{'.' * each['depth']}{each['kind']} {each['name']} {each['line']}" for each in symbols
    ]


def test_outline_of_each_language(kerf):
    session = Session(kerf)
    for path, (text, expected) in OUTLINES.items():
        kerf.write(path, text)
        assert ", ".join(outline(session, path)) == expected
    kerf.write("B.PY", "\ufeff" + STORE.replace("\n", "\r\n").rstrip())
    assert outline(session, "B.PY") == outline(session, "a.py")
    kerf.write("long.py", "".join(f"def f{i}(a, b):\n    return [a, b]\n\n" for i in range(3500)))
    assert outline(session, "long.py") == [f"function f{i} {3 * i + 1}" for i in range(3500)]
    session.close()


def stand_in(session, tool, **arguments):
    event = {"event": "syntax.standin", "data": {"tool": tool, "arguments": arguments}}
    return replies(session, ["events.emit", event])[0]["appendText"].strip()


def test_stand_ins(kerf):
    project(kerf)
    kerf.write("use.py", "\ufeffx = ['😀😀', open_store]\r\n")
    kerf.write("many.py", "".join(f"def many{i}(): pass\n" for i in range(300)))
    Puppet(kerf)
    session = Session(kerf)
    place = "pkg/store.py:10: def open_store(path: str) -> Store"
    for character in 12, 22:
        assert (
            stand_in(session, "lsp_definition", path="use.py", line=1, character=character) == place
        )
    for line, character in (1, 11), (1, 99), (9, 1):
        said = stand_in(session, "lsp_hover", path="use.py", line=line, character=character)
        assert said == f"There is no name at use.py:{line}:{character}."
    assert stand_in(session, "lsp_hover", query="open_store") == place + "\n  # Opens the store."
    assert stand_in(session, "lsp_hover", query="Store").endswith('Store\n  """Keeps things."""')
    assert stand_in(session, "lsp_definition", query="Store.fetch_one").startswith(
        "pkg/store.py:4:"
    )
    assert stand_in(session, "lsp_definition", query="found").startswith("No definition of found")
    assert stand_in(session, "lsp_definition").startswith("Give query, or path")

    assert (
        stand_in(session, "lsp_symbols", query="Store") == "pkg/store.py:1: class Store\n" + place
    )
    assert "\n    4: def fetch_one(" in stand_in(session, "lsp_symbols", path="pkg/store.py")
    lines = stand_in(session, "lsp_symbols", query="many").splitlines()
    assert len(lines) == 198 and lines[-1] == "103 more lines were left out."

    assert stand_in(session, "lsp_diagnostics", path="*").startswith("No syntax errors in 8 files.")
    kerf.write("pkg/aaa.py", "\ndef f(:\n    pass\n")
    for path in "*", "pkg/aaa.py":
        said = stand_in(session, "lsp_diagnostics", path=path)
        assert said == "pkg/aaa.py:2: syntax error: missing ')'"
    kerf.write("a.txt", "(")
    assert "cannot be checked" in stand_in(session, "lsp_diagnostics", path="a.txt")
    session.close()


def test_secret_and_denied_files_give_nothing(kerf):
    for path in "open.py", "private/a.py", ".env.py":
        kerf.write(path, f"def {'shown' if path == 'open.py' else 'withheld'}(:\n    pass\n")
    kerf.write("go.mod", "module withheld\n")
    Puppet(kerf, permissions={"deny": ["read:private/**", "read:go.mod"]})
    session = Session(kerf)
    said = [
        overview(session)["text"],
        stand_in(session, "lsp_symbols", query="h"),
        stand_in(session, "lsp_diagnostics", path="*"),
    ]
    assert all("open.py" in text and "a.py" not in text and ".env" not in text for text in said)
    for path in "private/a.py", ".env.py":
        said.append(stand_in(session, "lsp_hover", path=path, line=1, character=6))
        said.append(str(session.ask("describe_file", path=path)))
    said.append(stand_in(session, "lsp_symbols", path="private/a.py"))
    assert "withheld" not in "".join(said)
    session.close()


def test_lsp_tools_use_the_stand_ins(kerf):
    kerf.write("a.rb", "# Says hello.\ndef greet(name)\nend\n\ngreet(1)\n")
    kerf.write("b.rb", "".join(f"def many{i}\nend\n" for i in range(300)))
    hover = kerf.tool("lsp_hover", path="a.rb", line=5, character=2)
    assert hover["text"].startswith("a.rb:2: def greet(name)\n  # Says hello.\n")
    assert len(kerf.tool("lsp_symbols", path="b.rb")["text"].splitlines()) == 200
