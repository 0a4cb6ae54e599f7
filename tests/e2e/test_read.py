"""read_file and list_file."""

import os

import pytest
from support.model import call, say


def test_lines_are_numbered_without_a_tab(kerf):
    kerf.write("a.c", "int x;\n\n\tfoo();\n")
    result = kerf.tool("read_file", path="a.c")
    assert result["text"] == "1: int x;\n2: \n3: \tfoo();"
    assert result["summary"] == "3 lines"
    whole = {"path": "a.c", "totalLines": 3, "startLine": 1, "endLine": 3, "truncated": False}
    assert result["data"] == whole


@pytest.mark.parametrize(
    "content", [b"a\nb", b"a\r\nb\r\n", b"\xef\xbb\xbfa\nb\n", b"\xef\xbb\xbfa\r\nb\n"]
)
def test_a_file_reads_the_same_however_it_was_saved(kerf, content):
    kerf.write("f", content)
    assert kerf.tool("read_file", path="f")["text"] == "1: a\n2: b"


def test_an_empty_file_says_so(kerf):
    kerf.write("f", "")
    result = kerf.tool("read_file", path="f")
    assert (result["error"], result["text"]) == (False, "[The file is empty.]")


def test_a_window_says_how_to_go_on(kerf):
    kerf.write("f", "".join(f"line {n}\n" for n in range(1, 2502)))
    result = kerf.tool("read_file", path="f", offset=7, limit=2)
    assert result["text"].splitlines() == [
        "7: line 7",
        "8: line 8",
        "[The file has 2501 lines. Continue with offset=9.]",
    ]
    assert result["summary"] == "lines 7-8"
    assert kerf.tool("read_file", path="f")["data"]["endLine"] == 2000
    assert kerf.tool("read_file", path="f", offset=2501)["text"] == "2501: line 2501"
    beyond = kerf.tool("read_file", path="f", offset=2502)
    assert beyond["error"] and "only 2501 lines" in beyond["text"]


@pytest.mark.parametrize("character", ["x", "é", "😀"])
def test_a_long_line_is_cut_between_characters(kerf, character):
    kerf.write("f", f"{character * 2000}\r\na{character * 1_300_000}\nend\n")
    result = kerf.tool("read_file", path="f")
    full, cut, end, note = result["text"].splitlines()
    assert full == f"1: {character * 2000}"
    assert cut == f"2: a{character * 1999}… [line cut]"
    assert end == "3: end"
    assert "1 line was cut at 2000 characters" in note and result["data"]["truncated"]


def test_output_stops_at_a_whole_line_within_the_cap(kerf):
    kerf.write("f", ("é" * 995 + "\n") * 500)
    result = kerf.tool("read_file", path="f")
    body, note = result["text"].rsplit("\n", 1)
    assert 99_000 < len(body) <= 100_000 and body.endswith(": " + "é" * 995)
    assert f"offset={result['data']['endLine'] + 1}." in note


def test_a_huge_log_is_read_only_as_far_as_needed(kerf):
    os.truncate(kerf.write("log", "entry\n" * 5000), 2 << 30)
    result = kerf.tool("read_file", path="log", limit=1)
    assert result["text"] == "1: entry\n[The file has 2147483648 bytes. Continue with offset=2.]"
    assert "totalLines" not in result["data"]


def test_the_model_gets_valid_utf8_for_any_bytes(kerf, model):
    kerf.write("f", b"caf\xe9 \xff \xf0\x9f\x98\n")
    model.script(call("read_file", path="f"), say("Done."))
    assert kerf.run("exec", "--auto", "--json", "Read").status == 0
    assert model.results() == [r"1: caf\xE9 \xFF \xF0\x9F\x98"]


@pytest.mark.parametrize("content", [b"\x7fELF\0", "a".encode("utf-16")])
def test_a_binary_is_refused(kerf, content):
    kerf.write("f", content)
    result = kerf.tool("read_file", path="f")
    assert result["error"] and "binary" in result["text"]


def test_a_pipe_is_refused_and_not_waited_for(kerf):
    os.mkfifo(kerf.project / "pipe")
    assert kerf.tool("read_file", path="pipe")["error"]


def test_a_miss_suggests_three_names(kerf):
    for name in ("total.py", "totals.pyi", "totals_test.py", "totals_old_copy.py", "other.c"):
        kerf.write(f"cart/{name}", "")
    result = kerf.tool("read_file", path="cart/totals.py")
    assert result["error"]
    assert result["text"].endswith("mean cart/total.py, cart/totals.pyi, cart/totals_test.py?")
    assert kerf.tool("read_file", path="Cart/x/total.py")["text"].endswith("mean cart?")
    assert "glob" in kerf.tool("read_file", path="nothing-like-it")["text"]


def test_a_miss_outside_the_workspace_gives_no_names_away(kerf):
    (kerf.root / "private.txt").write_text("")
    result = kerf.tool("read_file", path="../privat.txt")
    assert result["error"] and "private.txt" not in result["text"]


def test_a_folder_is_listed_by_both_tools(kerf):
    kerf.write("d/b.txt", "12345")
    kerf.write("d/a/x", "")
    (kerf.project / "d/c").symlink_to("b.txt")
    listed = kerf.tool("list_file", path="d")
    assert listed["text"] == "a/\nb.txt (5 B)\nc (symlink)"
    assert [entry["type"] for entry in listed["data"]["entries"]] == [
        "directory",
        "file",
        "symlink",
    ]
    assert listed["data"]["entries"][1]["modified"]
    assert kerf.tool("read_file", path="d")["text"] == listed["text"]
    assert "read_file" in kerf.tool("list_file", path="d/b.txt")["text"]


def test_a_listing_comes_in_pages(kerf):
    for number in range(502):
        kerf.write(f"d/{number:03}", "")
    first = kerf.tool("list_file", path="d")
    assert (len(first["data"]["entries"]), first["data"]["totalEntries"]) == (500, 502)
    assert first["text"].endswith("offset=500.]")
    assert kerf.tool("list_file", path="d", offset=500)["text"] == "500 (0 B)\n501 (0 B)"
    assert kerf.tool("list_file", path="d", limit=501)["error"]


@pytest.mark.parametrize(
    ("name", "shown"),
    [(b"caf\xe9", "caf\\xE9"), (b"a\nb", "a␊b"), ("a\u200bb".encode(), "a<U+200B>b")],
)
def test_a_name_as_it_is_listed_leads_to_the_file(kerf, name, shown):
    file = kerf.write(os.fsdecode(name + b"/" + name), "old\n")
    path = f"{shown}/{shown}"
    assert kerf.tool("glob", pattern="*")["text"] == path
    assert kerf.tool("list_file", path=shown)["text"] == f"{shown} (4 B)"
    assert kerf.tool("read_file", path=path)["text"] == "1: old"
    kerf.tool("edit_file", path=path, edits=[{"oldString": "old", "newString": "new"}])
    assert file.read_text() == "new\n"
    kerf.write(path, "literal\n")
    assert kerf.tool("read_file", path=path)["text"] == "1: literal"
