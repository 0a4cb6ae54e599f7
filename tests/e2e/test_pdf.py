"""The text of a PDF, by read_file and by a mention."""

import os
from pathlib import Path

import pytest
from support.media import pdf, words
from support.model import say
from support.session import Session

REPORT = pdf(["Café sales", "rose"], [], ["The end"])


@pytest.mark.parametrize("sandbox", ["full", "basic", "none"])
def test_pages_are_marked_and_lines_numbered(kerf, sandbox):
    kerf.env["KERF_SANDBOX"] = sandbox
    kerf.write("-v", REPORT)
    assert kerf.tool("read_file", path="-v")["text"].split("\n") == [
        *["1: [Page 1]", "2: Café sales", "3: rose"],
        *["4: [Page 2 has no text]", "5: [Page 3]", "6: The end"],
    ]


def test_a_mention_reads_some_lines_of_a_large_one(kerf, model):
    kerf.write("a.pdf", pdf(["one", "two", "three"], padding=9 << 20))
    model.script(say("Read."))
    kerf.run("exec", "See @a.pdf:2-3")
    assert "\n2: one\n3: two\n[The file has 4 lines. Continue with offset=4.]" in words(
        model.requests[0]
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: pdf([], []), "no text, probably a scan"),
        (lambda: pdf(["x"], locked=True), "encrypted"),
        (lambda: b"%PDF-1.4\nnonsense", "damaged PDF. pdftotext said: Syntax Error"),
        (lambda: pdf(["x"], padding=10 << 20), "over 10 MB"),
    ],
)
def test_one_that_cannot_be_read_says_why(kerf, content, cause):
    kerf.write("a.pdf", content())
    result = kerf.tool("read_file", path="a.pdf")
    assert result["error"] and "a.pdf" in result["text"] and cause in result["text"]


def test_a_missing_program_is_named_here_and_by_doctor(kerf):
    assert "✓ pdftotext   pdftotext version" in kerf.run("doctor").stdout
    kerf.write("a.pdf", REPORT)
    (folder := kerf.project / "bin").mkdir()
    for program in ("sh", "bash", "rg", "git"):
        os.symlink(Path("/usr/bin", program), folder / program)
    kerf.env["PATH"] = str(folder)
    assert "poppler-utils" in kerf.tool("read_file", path="a.pdf")["text"]
    doctor = kerf.run("doctor")
    assert doctor.status == 0 and "! pdftotext   Reading a PDF needs it" in doctor.stdout


@pytest.mark.parametrize("path", ["../outside.pdf", "paper.key"])
def test_one_that_is_outside_or_secret_needs_a_yes(kerf, path):
    kerf.write(path, REPORT)
    refused = kerf.tool("read_file", path=path)
    assert refused["denied"] and "sales" not in refused["text"]
    session = Session(kerf)
    session.send("run_tool", name="read_file", arguments=f'{{"path": "{path}"}}')
    session.send("answer", id=session.until("approval")["id"], allow=True)
    assert "Café sales" in session.until("tool_result")["text"]
    session.close()
