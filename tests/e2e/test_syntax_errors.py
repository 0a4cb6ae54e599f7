"""An edit that adds a syntax error says so, and no other edit does."""

import base64

from support.model import call, say
from support.puppet import Puppet, command
from support.session import Session

ADDS = ": this edit adds a syntax error: "
C = "int f(void)\n{\n    g(1);\n    return 0;\n}\n"
MACROS = """#define BEGIN {
G_DEFINE_TYPE(A, a)
static int f(int a G_GNUC_UNUSED, struct b *b) /* ( */
{
    g_autoptr(GString) text = g("(\\"", '{', 1'000); // don't [
    g_autofree char *name = va_arg(list, const char *);
    list_for_each(item, list)
        g(item);
    UNLOCK(a)
#ifdef A
    if (a) {
#else
    if (b) {
#endif
    }
#if 0
    Not code :-)
#endif
}
"""
LONG = "".join(f"def f{i}(a, b):\n    return [a, b, {i}]\n\n" for i in range(3000))


def warnings(kerf, cases):
    """For each (path, before, after), the warnings in the approval of that change."""
    Puppet(kerf)
    session = Session(kerf)
    found = {}
    for path, before, after in cases:
        if before is not None:
            kerf.write(path, before)
        change = {"op": "write", "path": path, "base64": base64.b64encode(after.encode()).decode()}
        session.send("prompt", text=command(["changes.propose", {"changes": [change]}]))
        approval = session.until("approval")
        session.send("answer", id=approval["id"], allow=False)
        session.until("turn_end")
        if "warnings" in approval:
            found[path] = approval["warnings"].removeprefix(path + ":").replace(ADDS, " ")
    session.close()
    return found


def test_warning_is_in_the_approval_and_the_result(kerf, model):
    kerf.write("a.py", "def f():\n    return g(1)\n")
    edits = [{"oldString": "g(1)", "newString": "g(1"}]
    model.script(
        call("read_file", path="a.py"), call("edit_file", path="a.py", edits=edits), say(".")
    )
    session = Session(kerf)
    session.send("prompt", text="go")
    approval = session.until("approval")
    assert approval["warnings"] == f"a.py:2{ADDS}missing ')'"
    session.send("answer", id=approval["id"], allow=True)
    session.until("turn_end")
    session.close()
    assert approval["warnings"] in session.latest("tool_result")["text"]
    assert kerf.read("a.py").endswith(b"g(1\n")


def test_added_errors_are_found(kerf):
    old = "x = = 1\n\ndef f():\n    pass\n\n\ndef g():\n    pass\n"
    saved = "\ufeff" + C.replace("\n", "\r\n").rstrip()
    cases = {
        ("paren.c", C, C.replace("(1)", "(1")): "3 missing ')'",
        ("SAVED.C", saved, saved.replace("(1)", "(1")): "3 missing ')'",
        ("semicolon.c", C, C.replace("0;", "0")): "4 missing ';'",
        ("brace.cpp", C, C + "}\n"): "6 unexpected '}'",
        ("string.h", C, C.replace("1", '"1')): "3 unclosed string",
        ("macros.c", MACROS, MACROS.replace("(item);", "(item;")): "8 missing ')'",
        ("colon.py", None, "def f()\n"): "1 cannot parse 'def f()'",
        ("second.py", old, old + "\ndef h(:\n    pass\n"): "10 missing ')'",
        ("long.py", LONG, LONG.replace("f2000(a, b)", "f2000(a, b")): "6001 missing ')'",
        ("a.go", None, "package a\n\nfunc f() {\n\tg(1\n}\n"): "4 missing ')'",
        ("a.ts", None, "function f(): void {\n  g(1;\n}\n"): "2 missing ')'",
        ("a.rs", None, "fn f() {\n    g(1;\n}\n"): "2 missing ')'",
        ("A.java", None, "class A {\n  int a = 1\n}\n"): "2 missing ';'",
        ("a.json", "[1]", "[1"): "1 missing ']'",
        ("escape.json", "1", "\x1b[2J"): "1 ",
    }
    found = warnings(kerf, cases)
    assert "\x1b" not in found["escape.json"]
    found["escape.json"] = found["escape.json"][:2]
    assert found == {case[0]: warning for case, warning in cases.items()}


def test_old_errors_and_what_a_grammar_cannot_read_are_passed_over(kerf):
    broken = "def f(:\n    pass\n"
    prose = '"""A.\n\nx = = 1\ny = 1\n\nEnd."""\n' + LONG
    cases = [
        ("prose.py", prose, prose.replace("y = 1\n", "y = 1\nwords, (like) these?\n")),
        ("moved.py", broken, "import os\n\n" + broken + "x = 1\n"),
        ("mended.py", broken + "x = = 1\n", broken),
        ("same_line.py", broken, broken.replace("f(", "g(")),
        ("long.py", LONG, LONG.replace("f2000", "g")),
        ("new.py", None, "def f[T = int](a):\n    return t'{a}'\n"),
        ("new.go", None, "package a\n\nvar a = new(1 + 2)\n"),
        ("new.rs", None, 'unsafe extern "C" {\n    pub safe fn f();\n}\n'),
        ("new.ts", None, 'export type * from "a";\n'),
        ("macros.c", None, MACROS),
        ("crlf.c", None, MACROS.replace("\n", "\r\n")),
        ("class.h", None, 'template <class T> class API A : B<T> {};\nauto a = R"x(")x";\n'),
        ("comments.json", None, '{\n  // why\n  "a": 1,\n}\n'),
        ("tsconfig.json", None, '{"a": 1,}'),
        ("flow.js", None, "// @flow\nfunction f(a: number): ?string {}\n"),
        ("chart.yaml", None, "{{- if .a }}\na: 1\n{{- end }}\n"),
        ("saved.toml", None, "\ufeff[a]\r\nb = 1"),
        ("notes.txt", None, "def f(:"),
    ]
    assert warnings(kerf, cases) == {}
