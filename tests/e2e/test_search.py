"""glob, grep and tree."""

import os
import re

import pytest
from support.model import call, say


def rows(result):
    assert not result["error"], result
    return [row for row in result["text"].split("\n") if not row.startswith("[")]


def grep(kerf, pattern, **options):
    return rows(kerf.tool("grep", pattern=pattern, **options))


def glob(kerf, pattern, **options):
    return rows(kerf.tool("glob", pattern=pattern, **options))


def touch(kerf, *paths, content=""):
    for path in paths:
        kerf.write(path, content)


@pytest.mark.parametrize(
    ("pattern", "options", "paths"),
    [
        ("*.c", {}, ["a.c", "src/b.c", "src/lib/c.c"]),
        ("./*.c", {}, ["a.c"]),
        ("src/*", {}, ["src/b.c", "src/b.h"]),
        ("src/**/*.{c,{h,x}}", {}, ["src/b.c", "src/b.h", "src/lib/c.c"]),
        ("[ab].?", {}, ["a.c", "src/b.c", "src/b.h"]),
        ("app/[id]/*", {}, ["app/[id]/page.js"]),
        ("*.yml", {}, [".ci/job.yml"]),
        ("lib/*.c", {"path": "src"}, ["src/lib/c.c"]),
        ("*.c", {"exclude": "lib"}, ["a.c", "src/b.c"]),
        ("src/**", {"type": "directory"}, ["src/empty/", "src/lib/"]),
        ("src/*", {"type": "all"}, ["src/b.c", "src/b.h", "src/empty/", "src/lib/"]),
    ],
)
def test_glob_patterns(kerf, pattern, options, paths):
    touch(kerf, "a.c", "src/b.c", "src/b.h", "src/lib/c.c", ".ci/job.yml", "app/[id]/page.js")
    (kerf.project / "src/empty").mkdir()
    assert glob(kerf, pattern, **options) == paths


@pytest.mark.parametrize(
    ("pattern", "advice"),
    [
        ("*.{c", "without a }"),
        ("{a,b}" * 30, "256 alternatives"),
        ("a" * 1025, "1024 bytes"),
        ("/src/*.c", "relative to path"),
    ],
)
def test_a_bad_glob_gets_advice(kerf, pattern, advice):
    result = kerf.tool("glob", pattern=pattern)
    assert result["error"] and advice in result["text"]


def test_a_glob_of_many_stars_ends(kerf):
    touch(kerf, "a/" * 40 + "a" * 200)
    assert kerf.tool("glob", pattern="**/" * 30 + "*a" * 30 + "b")["data"]["total"] == 0


def test_glob_comes_in_pages(kerf):
    touch(kerf, *(f"{number:03}.c" for number in range(502)))
    first = kerf.tool("glob", pattern="*.c")
    assert len(first["data"]["paths"]) == 500 and first["text"].endswith("offset=500.]")
    assert glob(kerf, "*.c", offset=500) == ["500.c", "501.c"]
    assert glob(kerf, "*.c", offset=7, limit=1) == ["007.c"]


@pytest.mark.parametrize("repository", [True, False])
def test_ignored_files_are_skipped_whatever_the_pattern(kerf, repository):
    kerf.write(".gitignore", "ignored.c\n/src/gen/out\n")
    if repository:
        kerf.commit_all()
    skipped = ["node_modules", "dist", "coverage", ".cache", ".next", ".output", "x/.git"]
    skipped += [".agents/cache", ".agents/sessions", "gen/out"]
    touch(kerf, "src/ignored.c", "src/a.c", *(f"src/{d}/a.c" for d in skipped), content="hit\n")
    for path in (".", "src"):
        assert glob(kerf, "*.c", path=path) == ["src/a.c"]
        assert grep(kerf, "hit", include="*.c", path=path) == ["src/a.c:1:hit"]
    assert rows(kerf.tool("tree")) == ["src/", "  a.c"]
    assert grep(kerf, "hit", path="src/dist") == ["src/dist/a.c:1:hit"]


def test_ignore_rules_above_a_repository_do_not_count(kerf):
    (kerf.root / ".gitignore").write_text("*\n")
    touch(kerf, "a.c")
    kerf.commit_all()
    assert glob(kerf, "*.c") == ["a.c"]


def test_grep_modes(kerf):
    kerf.write("b.c", "one\nTwo\ntwo two\n")
    kerf.write("d/a.h", "two\n")
    result = kerf.tool("grep", pattern="tw.")
    assert rows(result) == ["b.c:3:two two", "d/a.h:1:two"]
    assert result["summary"] == "2 matches"
    assert grep(kerf, "two", outputMode="files_with_matches") == ["b.c", "d/a.h"]
    assert grep(kerf, "two", outputMode="count", ignoreCase=True) == ["b.c:2", "d/a.h:1"]
    assert grep(kerf, "two", include="*.{h,x}") == ["d/a.h:1:two"]
    assert grep(kerf, "two", include="d/[a-z].?") == ["d/a.h:1:two"]
    assert grep(kerf, "two", path="d/a.h") == ["d/a.h:1:two"]
    assert grep(kerf, "three") == ["No matches."]


def test_grep_pages_count_matches_and_keep_their_context(kerf):
    kerf.write("f", "a\nhit\nb\nc\nd\nhit\nhit\ne\nf\n")
    first, second = ["f-1-a", "f:2:hit", "f-3-b"], ["f-5-d", "f:6:hit", "f:7:hit", "f-8-e"]
    assert grep(kerf, "hit", context=1) == [*first, "--", *second]
    page = kerf.tool("grep", pattern="hit", context=1, limit=1)
    assert rows(page) == first and "offset=1." in page["text"]
    assert grep(kerf, "hit", context=1, offset=1) == second
    assert "smaller offset" in kerf.tool("grep", pattern="hit", offset=3)["text"]


def test_grep_limits(kerf):
    kerf.write("f", "hit\n" * 1_000_000)
    assert kerf.tool("grep", pattern="hit")["data"] == {"count": 100, "truncated": True}
    assert len(grep(kerf, "hit", limit=500)) == 500
    assert kerf.tool("grep", pattern="hit", limit=501)["error"]
    assert kerf.tool("grep", pattern="hit", context=21)["error"]
    assert "10000 bytes" in kerf.tool("grep", pattern="a" * 10_001)["text"]


def test_long_results_are_capped_and_spilled(kerf):
    kerf.write("f", ("é" * 400 + "\n") * 500)
    result = kerf.tool("grep", pattern="é", limit=500)
    saved = re.search(r"output is in (\S+)]", result["text"])[1]
    whole = (kerf.project / saved).read_text()
    assert 49_000 < len(whole) <= 50_000 and len(result["text"]) < 10_000
    assert f"offset={len(whole.splitlines())}." in result["text"]


def test_a_long_line_is_cut_around_its_match(kerf):
    kerf.write("f", f"hit{'😀' * 1_300_000}\n{'😀' * 5000}hit{'😀' * 5000}\n")
    start, middle = grep(kerf, "hit")
    assert start == f"f:1:hit{'😀' * 497}… [line cut]"
    assert re.fullmatch(r"f:2:…😀+hit😀+… \[line cut]", middle) and len(middle) < 520


def test_a_huge_file_is_searched_only_until_the_page_is_full(kerf):
    os.truncate(kerf.write("log", "entry\n" * 100_000), 2 << 30)
    assert grep(kerf, "entry", path="log", limit=1) == ["log:1:entry"]


def test_grep_reads_files_as_they_were_saved(kerf, model):
    kerf.write("bom", b"\xef\xbb\xbfhit\n")
    kerf.write("crlf", b"hit\r\n")
    kerf.write("latin", b"hit \xff\xf0\x9f\n")
    kerf.write("object", b"hit\n\0")
    kerf.write("tail", b"hit")
    model.script(call("grep", pattern="^hit( |$)"), say("Done."))
    assert kerf.run("exec", "--auto", "--json", "hit").status == 0
    found = ["bom:1:hit", "crlf:1:hit", r"latin:1:hit \xFF\xF0\x9F", "tail:1:hit"]
    assert model.results()[0].splitlines()[:-1] == found
    assert "binary" in kerf.tool("grep", pattern="hit", path="object")["text"]


def test_text_is_never_an_option_and_a_name_never_two_rows(kerf):
    touch(kerf, "--files/a:1\nb", content="--version\n")
    assert grep(kerf, "--version", path="--files") == ["--files/a:1␊b:1:--version"]
    assert glob(kerf, "*", path="--files") == ["--files/a:1␊b"]
    kerf.write("-", "hit\n")
    assert grep(kerf, "hit", path="-") == ["-:1:hit"]
    assert grep(kerf, "hit", path=str(kerf.project)) == ["-:1:hit"]


def test_a_bad_regex_gets_advice(kerf):
    result = kerf.tool("grep", pattern="round(")
    assert result["error"] and "Put \\ before" in result["text"] and "unclosed" in result["text"]


@pytest.mark.parametrize("mode", ["content", "count", "files_with_matches"])
def test_grep_tells_nothing_of_secret_files(kerf, mode):
    touch(kerf, ".env", "keys/id_rsa", content="KEY=sesame\n")
    (kerf.project / "link").symlink_to(".env")
    right, wrong = (kerf.tool("grep", pattern=p, outputMode=mode) for p in ("KEY=s", "KEY=x"))
    assert right["text"] == wrong["text"] and "secret files are left out" in right["text"]
    assert kerf.tool("grep", pattern="KEY", path="keys", outputMode=mode)["text"] == wrong["text"]
    for path in (".env", "link"):
        assert kerf.tool("grep", pattern="KEY", path=path, outputMode=mode)["error"]


@pytest.mark.parametrize("tool", ["grep", "glob", "tree"])
def test_a_search_outside_the_workspace_needs_approval(kerf, tool):
    (kerf.root / "outside").mkdir()
    (kerf.root / "outside/private").write_text("private\n")
    (kerf.project / "link").symlink_to("../outside")
    for path in ("../outside", "link"):
        assert kerf.tool(tool, pattern="private", path=path)["error"]
    assert "private" not in kerf.tool(tool, pattern="private")["text"]


def test_tree_options(kerf):
    touch(kerf, "a/b/c/d.c", "a/e.h", "a.txt", ".hidden")
    (kerf.project / "empty").mkdir()
    (kerf.project / "link").symlink_to("a")

    def tree(**options):
        return "|".join(rows(kerf.tool("tree", **options)))

    assert tree() == "a/|  b/|    c/|  e.h|a.txt|empty/|link (symlink)"
    assert tree(maxDepth=1, ignore=["link", "*.txt"]) == "a/|empty/"
    assert tree(dirsOnly=True) == "a/|  b/|    c/|empty/"
    assert tree(pattern="*.h") == "a/|  e.h"
    assert tree(pattern=".hid*", showHidden=True) == ".hidden"
    assert tree(path="a/b") == "c/|  d.c"
    assert kerf.tool("tree", maxDepth=11)["error"]


def test_a_large_folder_does_not_crowd_out_the_rest_of_a_tree(kerf):
    touch(kerf, "z.txt", *(f"a/{number}" for number in range(600)))
    result = kerf.tool("tree")
    assert len(rows(result)) == 500 and rows(result)[-1] == "z.txt"
    assert "of 602 entries" in result["text"]


def test_glob_may_start_with_the_workspaces_full_path(kerf):
    for name in "a.c", "sub/b.c":
        kerf.write(name, "")
    assert kerf.tool("glob", pattern=f"{kerf.project}/*.c")["text"] == "a.c"
    assert kerf.tool("glob", pattern=f"{kerf.project}/**/*.c")["text"] == "a.c\nsub/b.c"
    assert kerf.tool("glob", pattern=f"{kerf.project}x/*.c")["error"]
