"""apply_patch."""

import random
import re
import subprocess

import pytest

HEAD = "--- a/f\n+++ b/f\n"
BOM = b"\xef\xbb\xbf"


def envelope(body):
    return f"*** Begin Patch\n{body}*** End Patch\n"


def update(body):
    return envelope(f"*** Update File: f\n{body}")


def apply(kerf, patch):
    result = kerf.tool("apply_patch", patch=patch)
    assert not result["error"], result["text"]
    return result


def snapshot(kerf):
    return {
        str(path.relative_to(kerf.project)): (path.read_bytes(), path.stat().st_mode & 0o100)
        for path in kerf.project.rglob("*")
        if path.is_file() and not {".git", ".agents"} & set(path.parts)
    }


CHANGE = " a\n-b\n+x\n c\n"
AS_WRITTEN = {
    "wrong numbers": f"{HEAD}@@ -40,9 +40,1 @@\n{CHANGE}",
    "no numbers": f"{HEAD}@@\n{CHANGE}",
    "dots": f"{HEAD}@@ ... @@\n{CHANGE}",
    "no prefixes": f"--- f.orig\t2020-01-01\n+++ f\t2020-01-02\n@@ -1,3 +1,3 @@\n{CHANGE}",
    "fenced": f"Here:\n```diff\n{HEAD}@@ -1,3 +1,3 @@\n{CHANGE}```\n\n- changed b\n",
    "mailed": f"---\n f | 2\ndiff --git a/f b/f\n{HEAD}@@ -1 +1 @@\n{CHANGE}-- \n2.39\n",
    "context without its space": f"{HEAD}@@\na\n-b\n+x\nc\n\n\n",
    "saved with crlf": f"{HEAD}@@\n{CHANGE}".replace("\n", "\r\n"),
    "no last newline": f"{HEAD}@@\n-b\n+x",
    "envelope": update(f"@@\n{CHANGE}"),
    "envelope without @@": update(CHANGE),
    "envelope in a heredoc": f"apply_patch <<'EOF'\n{update(CHANGE)}EOF\n",
    "one file twice": update("-b\n+y\n*** Update File: ./f\n-y\n+x\n"),
    "deleted and added": envelope("*** Delete File: f\n*** Add File: f\n+a\n+x\n+c\n"),
}


@pytest.mark.parametrize("patch", AS_WRITTEN.values(), ids=AS_WRITTEN)
def test_a_patch_is_taken_as_models_write_it(kerf, patch):
    kerf.write("f", "a\nb\nc\n")
    apply(kerf, patch)
    assert kerf.read("f") == b"a\nx\nc\n"


PLACED = {
    "crlf and bom": (BOM + b"a\r\nb\r\n", update("-a\n+x\n+y\n"), BOM + b"x\r\ny\r\nb\r\n"),
    "latin-1": (b"\xe9\nb\n\xe8\n", update(" \\xE9\n-b\n+x\n"), b"\xe9\nx\n\xe8\n"),
    "no final newline": (b"a\nb", update(" b\n+c\n"), b"a\nb\nc"),
    "loose context": (b"\ta  \n\tb\n", update("     a\n-    b\n+    x\n"), b"\ta  \n\tx\n"),
    "blank context": (b"a\n\nb\n", update(" a\n\n-b\n+x\n"), b"a\n\nx\n"),
    "nearest": (b"a\n1\n2\n3\na\n", f"{HEAD}@@ -4 +4 @@\n-a\n+x\n", b"a\n1\n2\n3\nx\n"),
    "anchors": (
        b"class A:\n def f():\n  1\nclass B:\n def f():\n  1\n",
        update("@@ class B\n@@  def f():\n-  1\n+  2\n"),
        b"class A:\n def f():\n  1\nclass B:\n def f():\n  2\n",
    ),
    "end of file": (b"a\nb\na\n", update("-a\n+x\n*** End of File\n"), b"a\nb\nx\n"),
    "appended": (b"a\n", update("@@\n+b\n"), b"a\nb\n"),
    "out of order": (b"a\nb\nc\n", update("@@\n b\n-c\n+y\n@@\n-a\n+x\n b\n"), b"x\nb\ny\n"),
    "lines like a header": (
        b"-- a\nb\n",
        f"diff --git a/f b/f\n{HEAD}@@ -1 +1 @@\n--- a\n+++ a\n@@ -2 +2 @@\n-b\n+x\n",
        b"++ a\nx\n",
    ),
}


@pytest.mark.parametrize(("before", "patch", "after"), PLACED.values(), ids=PLACED)
def test_a_hunk_lands_in_its_place_and_keeps_the_rest(kerf, before, patch, after):
    kerf.write("f", before)
    apply(kerf, patch)
    assert kerf.read("f") == after


def test_one_patch_adds_moves_and_deletes_as_one_changeset(kerf):
    kerf.write("f", "a\n").chmod(0o755)
    kerf.write("old", "gone\n")
    patch = update("*** Move to: d/g\n-a\n+b\n*** Add File: new\n+1\n\n+2\n*** Delete File: old\n")
    assert apply(kerf, patch)["text"] == "Applied the patch:\nR f -> d/g\nA new\nD old"
    assert snapshot(kerf) == {"d/g": (b"b\n", 0o100), "new": (b"1\n\n2\n", 0)}


@pytest.mark.parametrize(
    ("patch", "advice"),
    [
        ("just words", "names no file"),
        ("@@ -1 +1 @@\n-a\n+b\n", "--- a/PATH"),
        (update("-a\n+b\n"), "fits in 2 places, first at lines 1 and 3"),
        (update("-total = 2\n+b\n"), "\n2: total = 1"),
        (update(" total = 1\n"), "changes nothing"),
        (update("@@\n-total = 1\n+x\n@@\n-total = 1\n+y\n"), "changes line 2 too"),
        (update("*** Move to: g\n"), "g already exists"),
        (envelope("*** Add File: new\n+1\n*** Update File: g\n-nope\n"), "g, hunk 1"),
        (envelope("*** Add File: new\nno plus\n"), "Line 3 of the patch"),
        (envelope("*** Add File: g\n+1\n"), "g already exists"),
        (envelope("*** Delete File: g\n*** Update File: g\n+1\n"), "earlier in the patch"),
        (envelope("*** Delete File: gg\n"), "Did you mean g"),
        (envelope("*** Delete File: g\n*** Rename File: f\n"), "Line 3 of the patch"),
        (envelope("*** Delete File: g\n" * 501), "over 500 files"),
        ("--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "holds more"),
        ("diff --git a/g b/g\nBinary files a/g and b/g differ\n", "binary"),
        ("diff --git a/l b/l\nnew file mode 120000\n", "link"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_patch_gets_advice_and_changes_nothing(kerf, patch, advice):
    kerf.write("f", "a\ntotal = 1\na\n")
    kerf.write("g", "g\n")
    before = snapshot(kerf)
    result = kerf.tool("apply_patch", patch=patch)
    assert result["error"] and advice in result["text"]
    assert snapshot(kerf) == before


def test_a_patch_writes_through_a_link_but_does_not_remove_one(kerf):
    kerf.write("target", "a\n")
    (kerf.project / "f").symlink_to("target")
    apply(kerf, update("-a\n+b\n"))
    assert "is a link" in kerf.tool("apply_patch", patch=envelope("*** Delete File: f\n"))["text"]
    assert kerf.read("target") == b"b\n" and (kerf.project / "f").is_symlink()


def test_a_path_outside_the_workspace_stops_the_whole_patch(kerf):
    patch = envelope("*** Add File: in\n+1\n*** Add File: ../out\n+1\n")
    assert kerf.tool("apply_patch", patch=patch)["error"]
    assert not snapshot(kerf) and not (kerf.root / "out").exists()


def test_thousands_of_hunks_apply_to_a_large_file(kerf):
    kerf.write("f", "".join(f"\tline {n}\n" for n in range(100_000)))
    apply(kerf, update("".join(f"@@\n-    line {n}\n" for n in range(0, 100_000, 20))))
    assert kerf.read("f") == "".join(f"\tline {n}\n" for n in range(100_000) if n % 20).encode()


def test_a_search_among_lines_that_are_all_alike_gives_up(kerf):
    kerf.write("f", "a\n" * 100_000)
    assert "look alike" in kerf.tool("apply_patch", patch=update("-a\n" * 20_000))["text"]


def random_lines(rng, endings, count):
    words = ["", "a", "b", "}", "\tc", "  c", "d ", "-- e", "++ f", "@@", "```", "é", "*** g"]
    return [rng.choice(words) + rng.choice(endings) for _ in range(count)]


def random_file(rng, lines):
    text = rng.choice(["", "", "", "\ufeff"]) + "".join(lines)
    return text.removesuffix("\n") if rng.random() < 0.3 else text


def staged_diff(kerf, *options):
    kerf.git("add", "--all")
    command = ["git", "diff", "--cached", *options]
    return subprocess.check_output(command, cwd=kerf.project, env=kerf.env).decode()


@pytest.mark.parametrize("seed", range(4))
def test_what_git_diffs_is_reproduced(kerf, seed):
    rng = random.Random(seed)
    files = {}
    for number in range(60):
        endings = rng.choice([["\n"], ["\n"], ["\r\n"], ["\n", "\r\n"]])
        name = rng.choice(["{}", "d/{}.c", "with space {}", "é{}"]).format(number)
        files[name] = endings, random_lines(rng, endings, rng.randrange(40))
        kerf.write(name, random_file(rng, files[name][1]))
    kerf.commit_all()

    for name, (endings, lines) in files.items():
        for _ in range(rng.randrange(4)):
            at = rng.randint(0, len(lines))
            lines[at : at + rng.randrange(3)] = random_lines(rng, endings, rng.randrange(3))
        (kerf.project / name).unlink()
        if target := rng.choice([name] * 5 + [f"moved/{name}", None]):
            kerf.write(target, random_file(rng, lines)).chmod(rng.choice([0o644] * 5 + [0o755]))
    wanted, patch = snapshot(kerf), staged_diff(kerf)
    kerf.git("reset", "--hard", "--quiet")
    apply(kerf, patch)
    assert snapshot(kerf) == wanted


def test_random_patches_survive_wrong_numbers(kerf):
    rng = random.Random(9)
    for number in range(30):
        kerf.write(f"{number}", "".join(f"line {n}\n" for n in range(80)))
    kerf.commit_all()
    for number in range(30):
        choices = [[f"line {n}\n"] * 30 + ["", f"new\nline {n}\n", "other\n"] for n in range(80)]
        kerf.write(f"{number}", "".join(map(rng.choice, choices)))
    wanted, patch = snapshot(kerf), staged_diff(kerf)
    kerf.git("reset", "--hard", "--quiet")

    def wrong_header(_):
        return "@@ -{},{} +{},{} @@".format(*rng.choices(range(1, 99), k=4))

    apply(kerf, re.sub(r"(?m)^@@.*", wrong_header, re.sub(r"(?m)^(diff|index) .*\n", "", patch)))
    assert snapshot(kerf) == wanted
