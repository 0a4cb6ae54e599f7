"""edit_file, write_file and the tools that take files whole."""

import os
import random

import pytest
from support.model import call, calls, say

BOM = b"\xef\xbb\xbf"
MAX_SIZE = 32 << 20


def edits(old, new, path="f", **options):
    return {"path": path, "edits": [{"oldString": old, "newString": new, **options}]}


def edit(kerf, old, new, **options):
    return kerf.tool("edit_file", **edits(old, new, **options))


def converse(kerf, model, *steps, flags=()):
    model.script(*steps, say("Done."))
    run = kerf.run("exec", "--auto", "--json", *flags, "Go")
    assert run.status == 0, run
    return run.events("tool_result")


def after_saving(kerf, content, reply):
    """The user saves f, with its size and time as they were, before the model replies."""

    def step(_):
        before = (kerf.project / "f").stat()
        os.utime(kerf.write("f", content), ns=(before.st_atime_ns, before.st_mtime_ns))
        return reply

    return step


EXACT = {
    "crlf": (b"a\r\nb\r\n", "a\nb", "a\nx\nb", b"a\r\nx\r\nb\r\n"),
    "crlf, one line quoted": (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
    "crlf, quoted as crlf": (b"a\r\nb\r\n", "a\r\nb", "x\r\ny", b"x\r\ny\r\n"),
    "crlf, a line removed": (b"a\r\nb\r\nc\r\n", "\nb", "", b"a\r\nc\r\n"),
    "crlf sent for an lf file": (b"a\nb\n", "a\r\nb", "x\r\ny", b"x\ny\n"),
    "mixed": (b"a\nb\r\nc\nd\r\n", "a\nb\nc\nd\n", "x\nb\nc\ny\n", b"x\nb\r\nc\ny\r\n"),
    "mixed, the local ending": (b"a\nb\r\nc\n", "b", "b\nx", b"a\nb\r\nx\r\nc\n"),
    "a lone cr": (b"a\rb\nc\n", "c", "d", b"a\rb\nd\n"),
    "bom": (BOM + b"a\n", "a", "b", BOM + b"b\n"),
    "bom quoted": (BOM + b"a\n", "\ufeffa", "\ufeffb", BOM + b"b\n"),
    "latin-1": (b"caf\xe9\nx\n", "x", "y", b"caf\xe9\ny\n"),
    "latin-1 as it was shown": (b"caf\xe9 1\n", r"caf\xE9 1", r"caf\xE9 2", b"caf\xe9 2\n"),
    "an escape in utf-8 source": (b's = ""\n', '""', r'"\xE9"', b's = "\\xE9"\n'),
    "spaces for a tab": (b"\tfoo();\n", "    foo();", "    bar();", b"\tbar();\n"),
    "spaces for tabs, nested": (
        b"\tif (a)\n\t\tb();\n",
        "  if (a)\n    b();",
        "  if (a) {\n    b();\n      c();\n  }",
        b"\tif (a) {\n\t\tb();\n\t\t\tc();\n\t}\n",
    ),
    "tabs for spaces": (b"    a\n", "\ta", "\ta\n\t\tb", b"    a\n        b\n"),
    "indent left out": (b"    a\n    b\n", "a\nb", "a\nx\nb", b"    a\n    x\n    b\n"),
    "indent left out, swapped": (b"  a\n  b\n", "a\nb", "b\na", b"  b\n  a\n"),
    "trailing blanks": (b"k  \nx  \ny\n", "x\ny", "z\ny", b"k  \nz\ny\n"),
    "trailing blanks in context": (b"x  \ny\n", "x\ny", "x\nz", b"x  \nz\n"),
    "no final newline": (b"a\nb", "a", "c", b"c\nb"),
    "surplus escapes": (b'p("a")\nq\n', r"p(\"a\")\nq", r"p(\"b\")\nq", b'p("b")\nq\n'),
    "real escapes": (b'"a\\n"\n', r"a\n", r"b\n", b'"b\\n"\n'),
    "typography": (
        "“a” – b\u00a0c\nd\n‘e’\n".encode(),
        '"a" - b c\nd',
        '"a" - b c\nx',
        "“a” – b\u00a0c\nx\n‘e’\n".encode(),
    ),
    "exact before loose": ('“a”\n"a"\n'.encode(), '"a"', "x", "“a”\nx\n".encode()),
    "nothing is a pattern": (b"a.*\n", ".*", r"$& \1 %s", b"a$& \\1 %s\n"),
}


@pytest.mark.parametrize(("before", "old", "new", "after"), EXACT.values(), ids=EXACT)
def test_an_edit_changes_only_what_it_names(kerf, before, old, new, after):
    kerf.write("f", before)
    result = edit(kerf, old, new)
    assert not result["error"], result
    assert kerf.read("f") == after


def test_replace_all_counts_and_keeps_each_ending(kerf):
    kerf.write("f", b"a\r\nb\r\na\nb\n")
    result = edit(kerf, "a\nb", "a\nx\nb", replaceAll=True)
    assert kerf.read("f") == b"a\r\nx\r\nb\r\na\nx\nb\n"
    assert (result["data"], result["summary"]) == ({"path": "f", "replacements": 2}, "+2 -0")


def test_line_endings_change_when_that_is_the_edit(kerf):
    kerf.write("f", b"a\r\nb\r\n")
    edit(kerf, "\r\n", "\n", replaceAll=True)
    assert kerf.read("f") == b"a\nb\n"


@pytest.mark.parametrize(
    ("before", "old", "new", "advice"),
    [
        ("a\n", "", "b", "oldString is empty"),
        ("a\n", "a", "a", "changes nothing"),
        ("a\nb\na\n", "a", "c", "2 times, at lines 1, 3"),
        ("aaa\n", "aa", "b", "2 times"),
        ("x\n\ttotal = sum(lines)\n", "total = sum(line)", "y", "\n2: \ttotal = sum(lines)"),
        ("x\ntotal = 1\n", "2: total = 1", "y", "without the numbers:\n2: total = 1"),
        ("if a:\n    b\nc\n", "if a:\n    b\n    c", "d", "1: if a:\n2:     b\n3: c"),
        ("a\n", "something else", "b", "Read the file again"),
        ("a\0b", "a", "c", "binary"),
    ],
)
def test_a_bad_edit_gets_advice_and_changes_nothing(kerf, before, old, new, advice):
    kerf.write("f", before)
    result = edit(kerf, old, new)
    assert result["error"] and advice in result["text"]
    assert kerf.read("f") == before.encode()


def test_start_line_picks_the_nearest_hit_within_twenty_lines(kerf):
    gap = "\n" * 50
    kerf.write("f", f"a{gap}a\n\na\n")
    assert "within 20 lines" in edit(kerf, "a", "b", startLine=22)["text"]
    assert "equally near" in edit(kerf, "a", "b", startLine=52)["text"]
    edit(kerf, "a", "b", startLine=31)
    assert kerf.read("f") == f"a{gap}b\n\na\n".encode()


def test_edits_apply_in_order_or_not_at_all(kerf):
    kerf.write("f", "a\n")
    chain = [{"oldString": old, "newString": new} for old, new in ("ab", "bc", "xy")]
    assert "Edit 3 failed" in kerf.tool("edit_file", path="f", edits=chain)["text"]
    assert kerf.tool("edit_file", path="f", edits=chain[:1] * 101)["error"]
    assert kerf.read("f") == b"a\n"
    kerf.tool("edit_file", path="f", edits=chain[:2])
    assert kerf.read("f") == b"c\n"


def test_two_edits_in_one_reply_both_survive(kerf, model):
    kerf.write("f", "a\nb\n")
    converse(kerf, model, calls(("edit_file", edits("a", "x")), ("edit_file", edits("b", "y"))))
    assert kerf.read("f") == b"x\ny\n"


def test_a_link_and_its_targets_mode_stay(kerf):
    script = kerf.write("run.sh", "a\n")
    script.chmod(0o755)
    (kerf.project / "f").symlink_to("run.sh")
    edit(kerf, "a", "b")
    assert script.read_text() == "b\n"
    kerf.tool("write_file", path="f", content="c\n", overwrite=True)
    assert script.read_text() == "c\n"
    assert (kerf.project / "f").is_symlink() and script.stat().st_mode & 0o777 == 0o755


def test_a_link_is_judged_by_where_it_leads(kerf):
    outside = kerf.root / "outside"
    outside.write_text("a\n")
    (kerf.project / "f").symlink_to(outside)
    assert edit(kerf, "a", "b")["error"]
    assert kerf.tool("write_file", path="f", content="b", overwrite=True)["error"]
    assert outside.read_text() == "a\n"


def test_a_huge_line_of_near_misses_is_edited(kerf):
    kerf.write("f", "a" * 3_000_000 + "b")
    assert edit(kerf, "a" * 100_000 + "c", "x")["error"]
    assert "2900001 times" in edit(kerf, "a" * 100_000, "x")["text"]
    edit(kerf, "a" * 100_000 + "b", "x")
    assert kerf.read("f") == b"a" * 2_900_000 + b"x"


def test_a_file_past_the_size_limit_is_refused(kerf):
    os.truncate(kerf.write("f", "a\n" * 5000), MAX_SIZE + 1)
    assert "over 32 MiB" in edit(kerf, "a", "b")["text"]
    kerf.write("f", "a" * 1000)
    assert "past 32 MiB" in edit(kerf, "a", "b" * 40_000, replaceAll=True)["text"]
    assert "over 32 MiB" in kerf.tool("write_file", path="g", content="a" * (MAX_SIZE + 1))["text"]


def test_random_edits_match_a_list_of_lines(kerf, model):
    rng = random.Random(7)
    wanted, batch = {}, []
    for number in range(60):
        texts = [rng.choice(["", "\t", "  "]) + f"line {n} é;" for n in range(12)]
        lines = [text.encode() + rng.choice([b"\n", b"\r\n"]) for text in texts]
        head, tail = rng.choice([b"", BOM]), rng.choice([b"", b"\xe9\n", b"open"])
        kerf.write(f"{number}", head + b"".join(lines) + tail)
        start, end = sorted(rng.sample(range(13), 2))
        old = "\n".join(texts[start:end])
        for at in {start, rng.randrange(start, end)}:
            texts[at] = texts[at].replace("line", "LINE")
            lines[at] = lines[at].replace(b"line", b"LINE")
        wanted[f"{number}"] = head + b"".join(lines) + tail
        batch.append(("edit_file", edits(old, "\n".join(texts[start:end]), f"{number}")))
    converse(kerf, model, calls(*batch))
    assert {path: kerf.read(path) for path in wanted} == wanted


def overwrite(content):
    return call("write_file", path="f", content=content, overwrite=True)


def test_a_file_saved_since_it_was_read_is_not_overwritten_until_read_again(kerf, model):
    kerf.write("f", "old\n")
    read = call("read_file", path="./f")
    _, refused, reread, written, again = converse(
        kerf,
        model,
        read,
        after_saving(kerf, "new\n", overwrite("mine\n")),
        call("read_file", path="f"),
        overwrite("both\n"),
        overwrite("more\n"),
    )
    assert refused["error"] and "Read it again" in refused["text"]
    assert reread["text"] == "1: new"
    assert not written["error"] and not again["error"]


def test_an_edit_keeps_the_users_change_and_does_not_count_as_reading_it(kerf, model):
    kerf.write("f", "a\nold\n")
    _, edited, written, deleted = converse(
        kerf,
        model,
        call("read_file", path="f"),
        after_saving(kerf, "a\nnew\n", call("edit_file", **edits("a", "b"))),
        overwrite("b\nold\n"),
        call("delete_file", path="f"),
    )
    assert "They were kept" in edited["text"]
    assert written["error"] and deleted["error"]
    assert kerf.read("f") == b"b\nnew\n"


def test_what_was_read_is_remembered_across_a_resume(kerf, model):
    kerf.write("f", "old\n")
    converse(kerf, model, call("read_file", path="f"))
    kerf.write("f", "new\n")
    assert converse(kerf, model, overwrite("mine\n"), flags=["--continue"])[-1]["error"]
    assert kerf.read("f") == b"new\n"


def test_write_creates_folders_and_needs_leave_to_overwrite(kerf):
    assert kerf.tool("write_file", path="d/f", content="", createDirectories=False)["error"]
    result = kerf.tool("write_file", path="d/f", content="é\r\nb")
    assert result["data"] == {"path": "d/f", "bytesWritten": 5, "created": True}
    assert "overwrite: true" in kerf.tool("write_file", path="d/f", content="x")["text"]
    assert "folder" in kerf.tool("write_file", path="d", content="x", overwrite=True)["text"]
    assert kerf.read("d/f") == "é\r\nb".encode()
    assert not kerf.tool("write_file", path="d/f", content="", overwrite=True)["data"]["created"]
    assert kerf.read("d/f") == b""


def test_overwriting_keeps_what_the_model_was_not_shown(kerf):
    kerf.write("f", BOM + b"caf\xe9\r\nb\r\n")
    kerf.tool("write_file", path="f", content="caf\\xE9\nx\ny\n", overwrite=True)
    assert kerf.read("f") == BOM + b"caf\xe9\r\nx\r\ny\r\n"


def test_delete_takes_a_folder_whole_and_a_link_alone(kerf):
    kerf.write("d/e/f", "x")
    (kerf.project / "link").symlink_to("d")
    kerf.tool("delete_file", path="link")
    assert kerf.read("d/e/f") == b"x" and not (kerf.project / "link").is_symlink()
    assert kerf.tool("delete_file", path=".")["error"]
    assert kerf.tool("delete_file", path="d")["data"] == {"path": "d"}
    assert not (kerf.project / "d").exists()
    assert "does not exist" in kerf.tool("delete_file", path="d")["text"]


def test_move_never_overwrites(kerf):
    kerf.write("a", "1")
    kerf.write("b", "2")
    assert "already exists" in kerf.tool("move_file", path="a", to="b")["text"]
    kerf.tool("move_file", path="a", to="d/c")
    assert (kerf.read("b"), kerf.read("d/c")) == (b"2", b"1")
    assert not (kerf.project / "a").exists()


def test_make_dir_may_be_repeated(kerf):
    assert kerf.tool("make_dir", path="a/b")["data"]["created"]
    assert (kerf.project / "a/b").is_dir()
    assert not kerf.tool("make_dir", path="a/b")["data"]["created"]
    kerf.write("f", "")
    assert kerf.tool("make_dir", path="f")["error"]


def test_file_diff_compares_with_head_or_another_file(kerf):
    kerf.write("f", "a\n")
    kerf.commit_all()
    assert kerf.tool("file_diff", path="f")["text"] == "No differences."
    kerf.write("f", "b\n")
    kerf.write("g", "c\n")
    result = kerf.tool("file_diff", path="f")
    assert "-a\n+b" in result["text"] and result["summary"] == "+1 -1"
    assert "-c\n+b" in kerf.tool("file_diff", path="f", against="g")["text"]
