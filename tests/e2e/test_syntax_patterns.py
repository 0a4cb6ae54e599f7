"""ast_search and code_rewrite."""

import shutil
from pathlib import Path

import pytest
from support.ast_grep import ours, theirs
from support.model import call, say
from support.requests import tool_names
from support.session import Session

ROOT = Path(__file__).parents[2]


def search(kerf, language, pattern, **more):
    result = kerf.tool("ast_search", language=language, pattern=pattern, **more)
    assert not result["error"], result["text"]
    return result


def found(kerf, language, pattern, **more):
    return [each["text"] for each in search(kerf, language, pattern, **more)["data"]["matches"]]


def rewrite(kerf, language, pattern, replacement, **more):
    arguments = {"language": language, "pattern": pattern, "replacement": replacement, **more}
    return kerf.tool("code_rewrite", **{"dry_run": False, **arguments})


def test_a_search_shows_places_captures_and_the_true_total(kerf):
    kerf.write("b.py", "log(1)\n# log(0)\nlog(2,\n    3)\nlog(4)\n")
    kerf.write("a/z.py", "x = 'log(0)'\nlog(log(5))\n")
    kerf.write("c.js", "log(0)\n")
    result = search(kerf, "Py", "log($$$ARGS)", max_results=4)
    assert result["text"].split("\n") == [
        "5 matches in 2 files. These are the first 4.",
        *("a/z.py:2: log(log(5))", "  $ARGS = log(5)", "a/z.py:2: log(5)", "  $ARGS = 5"),
        *("b.py:1: log(1)", "  $ARGS = 1", "b.py:3: log(2,", "  |     3)", "  $ARGS = 2,…"),
    ]
    assert search(kerf, "js", "log: $X")["text"].endswith("read as one labeled_statement.")


# A file with @ for the code, a pattern, code that matches, and code that does not.
CASES = [
    ("sh", "@\n", "rm -rf $DIR", 'rm -rf "$x"', "rm -r x"),
    ("c", "int f() { @; }", "free($P)", "free(a->b)", "free(a, b)"),
    ("c", "@\n", "int $F($$$) { $$$ }", "int f(int a) { return 1; }", "int g(int a);"),
    ("c", "int x = @;\n", "$A * $B", "a * 2", "a + 2"),
    ("cpp", "void f() { @; }", "std::move($X)", "std::move(*a)", "move(a)"),
    ("css", "a { @ }", "margin: 10px", "margin: 10px;", "margin: 20px;"),
    ("css", "a { @ }", "color: $C", "color: red;", "top: 0;"),
    ("go", "func f() { @ }\n", "fmt.Println($X)", "fmt.Println(1)", "fmt.Print(1)"),
    ("go", "@\n", "func $F() $R { $$$ }", "func f() int { g() }", "func f() { g() }"),
    ("html", "<p>@</p>", "<b>$TEXT</b>", "<b>bold</b>", "<i>not</i>"),
    ("java", "class A { void f() { g(@); } }\n", "$A.equals($A)", "a.equals(a)", "a.equals(b)"),
    ("js", "@\n", "$A === $A", "f(a,b) === f( a, b )", "f('a b') === f('a  b')"),
    ("js", "@\n", "f($_, $_)", "f(a, /* why */ b,)", "f(a)"),
    ("js", "@\n", "f($$$, $X, $X)", "f(a, b, c, c)", "f(a, a, b)"),
    ("js", "class A { @ }", "async $M() { $$$ }", "async m() { x }", "n() { x }"),
    ("json", "{@}\n", '"port": $N', '"port": 80', '"host": 80'),
    ("py", "@\n", 'print("a\\n")', 'print("a\\n")', 'print("b\\n")'),
    ("py", "try: x\n@\n", "except $E: pass", "except OSError: pass", "except: pass"),
    ("py", "@\n", "[$X for $X in y]", "[a for a in y]", "[(a, b) for (a, b) in y]"),
    ("rb", "@\n", "$LIST.each { |$X| $$$ }", "a.each { |b| c }", "a.map { |b| c }"),
    ("rs", "fn f() { @; }", "$X.unwrap()", "a.b().unwrap()", "a.unwrap_or(1)"),
    ("toml", "@\n", "version = $V", "version = 2", "edition = 2"),
    ("tsx", "x = @;", "<Item key={$K} />", "<Item key={1} />", "<Item id={1} />"),
    ("ts", "@;", "let $X: string = $V", 'let a: string = "";', "let a = 1"),
    ("yaml", "@\n", "image: $I", "image: debian", "name: debian"),
]


@pytest.mark.parametrize(("extension", "file", "pattern", "like", "unlike"), CASES)
def test_patterns_in_every_language(kerf, extension, file, pattern, like, unlike):
    kerf.write(f"a.{extension}", file.replace("@", unlike) + file.replace("@", like))
    assert found(kerf, extension, pattern) == [like]


@pytest.mark.parametrize(
    ("language", "pattern"),
    [
        ("c", "g_strdup_printf($FORMAT, $$$REST)"),
        ("c", "if ($X == NULL) return $Y;"),
        ("python", "assert $A == [$$$ITEMS]"),
        ("python", "for $X in $LIST: $$$BODY"),
    ],
)
def test_it_agrees_with_ast_grep_on_these_sources(kerf, language, pattern):
    shutil.copytree(ROOT / "src/base", kerf.project / "base")
    for file in (ROOT / "tests/e2e").glob("test_s[eh]*.py"):
        shutil.copy(file, kerf.project)
    expected = theirs(kerf, language, pattern)
    assert expected and ours(kerf, language, pattern) == expected


@pytest.mark.parametrize(
    ("language", "pattern", "cause"),
    [
        ("js", "f($A", "not valid javascript"),
        ("python", "f($a)", "in capitals"),
        ("python", "def $F($$$)", "does not parse at `def"),
        ("go", "a()\nb()", "several statements"),
        ("c", " \n", "is empty"),
        ("js", "$$$", "needs code around it"),
        ("js", "[" * 300 + "]" * 300, "nested more than 200"),
        ("js", "x" * 10_001, "over 10000 bytes"),
        ("js", str([f"$V{n}" for n in range(33)]), "over 32 variables"),
        ("cobol", "x", 'no grammar for "cobol"'),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_pattern_is_told_why(kerf, language, pattern, cause):
    result = kerf.tool("ast_search", language=language, pattern=pattern)
    assert result["error"] and cause in result["text"]


def test_backtracking_is_bounded_and_says_so(kerf):
    kerf.write("a.js", f"f({'1, ' * 200}); 2")
    result = search(kerf, "js", "f($$$, $A, $$$, $B, $$$, $C, $$$, $D, $$$, $A, $$$, $E, $$$, f)")
    assert "missing in a.js. The pattern can be tried in too many ways" in result["text"]


def test_files_too_long_for_one_parse_are_searched_whole(kerf):
    part = 'def f():\n    """\nhit(0)\n' + "a b c d e f g h\n" * 100 + '"""\n    hit(1)\n'
    kerf.write("a.py", part * 130)
    result = search(kerf, "python", "hit($X)", max_results=1000)
    assert [each["line"] for each in result["data"]["matches"]] == [*range(105, 13651, 105)]
    assert "missing" not in result["text"]


def test_what_cannot_be_searched_whole_is_named(kerf):
    kerf.write("big.py", "hit(1)\n" + "#" * (8 << 20))
    kerf.write("long.py", "def f():\n" + ("    # " + "a " * 500 + "\n    hit(1)\n") * 110)
    result = search(kerf, "python", "hit($X)")
    assert "big.py. It is over 8 MB" in result["text"] and result["data"]["count"] == 110
    assert "long.py. It has a definition so long" in result["text"]


def test_ignored_secret_and_outside_files_are_left_alone(kerf):
    for path in ("a.py", "ignored.py", "node_modules/b.py", "private/c.py", "../outside/d.py"):
        kerf.write(path, "hit(1)\n")
    kerf.write(".gitignore", "ignored.py\n")
    (kerf.project / "link.py").symlink_to("../outside/d.py")
    kerf.settings(permissions={"deny": ["read:private/**"]})
    assert rewrite(kerf, "python", "hit($X)", "miss($X)")["summary"] == "Rewrote 1 match in 1 file"
    assert kerf.read("a.py") == b"miss(1)\n"
    for path in ("private/c.py", "../outside", "link.py", "absent"):
        assert kerf.tool("ast_search", language="py", pattern="hit($X)", path=path)["error"]
    assert found(kerf, "python", "hit($X)", path="ignored.py") == ["hit(1)"]


def test_a_rewrite_is_a_dry_run_by_default_and_takes_outermost_matches(kerf):
    kerf.write("a.js", "old(old(1, 2), 3);\n")
    arguments = {"language": "js", "pattern": "old($A, $B)", "replacement": "now($B, $A)"}
    assert kerf.tool("code_rewrite", **arguments)["text"].split("\n") == [
        "Dry run: dry_run=false would rewrite 1 match in 1 file.",
        *("a.js:1:", "- old(old(1, 2), 3)", "+ now(3, old(1, 2))"),
    ]
    assert kerf.read("a.js") == b"old(old(1, 2), 3);\n"
    rewrite(kerf, **arguments)
    assert kerf.read("a.js") == b"now(3, old(1, 2));\n"


@pytest.mark.parametrize(("start", "newline"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_a_rewrite_keeps_indentation_strings_and_bytes(kerf, start, newline):
    def saved(text):
        return start + text.replace(b"\n", newline)

    before = b'def f(): # \xe9\n  with lock:\n    a("""\xff\n    x""")\n\n    if b:\n      c'
    after = (
        b'def f(): # \xe9\n  if on:\n    with lock:\n      a("""\xff\n    x""")\n\n'
        b"      if b:\n        c"
    )
    kerf.write("a.py", saved(before))
    rewrite(kerf, "python", "with $L:\r\n  $$$BODY", "if on:\n  with $L:\n    $$$BODY")
    assert kerf.read("a.py") == saved(after)


def test_a_rewrite_keeps_what_the_pattern_leaves_out(kerf):
    kerf.write("a.js", "if (a) b(); else if (c) d();\nf(1 // one\n);\n")
    rewrite(kerf, "js", "if ($C) $S", "if (!$C) $S")
    rewrite(kerf, "js", "f($$$ARGS)", "g($$$ARGS)")
    assert kerf.read("a.js") == b"if (!a) b(); else if (!c) d();\ng(1 // one\n);\n"


@pytest.mark.parametrize(
    ("pattern", "plain", "richer", "lost"),
    [
        (
            "for (const $A of $B) $C",
            "for (const a of b) {}",
            "for await (const a of b) {}",
            "await",
        ),
        (
            "if ($A) { if ($B) $C }",
            "if (a) { if (b) c; }",
            "if (a) { if (b) c; else d; }",
            "else d;",
        ),
    ],
)
def test_a_rewrite_does_not_drop_code_inside_a_match(kerf, pattern, plain, richer, lost):
    kerf.write("a.ts", f"{plain}\n{richer}\n")
    result = rewrite(kerf, "ts", pattern, "g($A)")
    assert kerf.read("a.ts").decode() == f"g(a)\n{richer}\n"
    assert f"`{lost}` in the one at line 2" in result["text"]


def test_a_comment_does_not_bring_a_comma_into_a_capture(kerf):
    kerf.write("a.js", "f(a, // why\n  b,)\n")
    rewrite(kerf, "js", "f($$$FIRST, $LAST)", "g($$$FIRST, 0, $LAST)")
    assert kerf.read("a.js") == b"g(a, 0, b)\n"


def test_a_rewrite_cannot_fill_the_memory(kerf):
    kerf.write("a.js", "f(1)\n" * 400)
    result = rewrite(kerf, "js", "f($A)", "x" * 50000)
    assert "grow past 16 MB" in result["text"] and kerf.read("a.js") == b"f(1)\n" * 400


@pytest.mark.parametrize(("replacement", "name"), [("g($B)", "$B"), ("$A_old", "$A_")])
def test_a_replacement_may_use_only_what_is_captured(kerf, replacement, name):
    kerf.write("a.js", "f(1)")
    result = rewrite(kerf, "js", "f($A)", replacement)
    assert result["error"] and f"uses {name}," in result["text"] and kerf.read("a.js") == b"f(1)"


def test_a_rewrite_is_one_changeset_that_fails_whole_if_a_file_changes(kerf, model):
    kerf.write("a.py", "f(1)\n")
    kerf.write("b.py", "f(2)\n")
    arguments = {"language": "py", "pattern": "f($X)", "replacement": "g($X)", "dry_run": False}
    model.script(call("call_tool", name="code_rewrite", arguments=arguments), say("Done."))
    session = Session(kerf)
    session.send("prompt", text="go")
    approval = session.until("approval")
    assert [file["path"] for file in approval["files"]] == ["a.py", "b.py"]
    kerf.write("b.py", "f(3)\n")
    session.turn("answer", id=approval["id"], allow=True)
    assert session.latest("tool_result")["error"]
    assert (kerf.read("a.py"), kerf.read("b.py")) == (b"f(1)\n", b"f(3)\n")
    assert not {"ast_search", "code_rewrite"} & set(tool_names(model.requests[0]))
    session.close()
