"""Highlighting: colours on the screen, users' grammars, and builds that cannot get a grammar."""

import hashlib
import os
import re
import shutil
import socket
import subprocess
import tarfile
from pathlib import Path

import pytest
from support.kerf import BINARY, PATIENCE, wait_until
from support.model import call, say

LIBRARY = BINARY.parent / "lib/kerf"
SOURCES = Path(__file__).parents[2] / "grammars"
PINS = [line.split() for line in (SOURCES / "pins").read_text().splitlines() if line[0] != "#"]
YELLOW, BLUE, MAGENTA = "33", "34", "35"


def colour_of(screen, text):
    """The SGR code of the foreground in which `text` begins, or None for the terminal's own."""
    before, found, _ = screen.colours().rpartition(text)
    assert found, screen.text()
    sequences = ";".join(re.findall(r"\x1b\[([\d;]*)m", before))
    codes = re.findall(r"[34]8;5;\d+|\d+", sequences)
    last = next((code for code in reversed(codes) if re.match(r"0|3\d", code)), "0")
    return None if last in ("0", "39") else last


def wait_coloured(screen, text, colour):
    wait_until(lambda: colour_of(screen, text) == colour, lambda: repr(screen.colours()))


def show_code(screen, model, language, code):
    model.script(say(f"```{language}\n{code}\n```\n\nFinished."))
    screen.start("go").wait_idle("Finished.")


def compile_parser(folder, source, *libraries):
    command = ["cc", "-xc", "-", "-xnone", *libraries, "-shared", "-fPIC", "-o", "parser.so"]
    subprocess.run(command, input=source, text=True, cwd=folder, check=True)


@pytest.fixture
def grammar(kerf):
    """A user's grammar for *.dat, which is JSON by another name, with numbers as keywords."""
    folder = kerf.home / ".config/kerf/grammars/data"
    folder.mkdir(parents=True)
    source = "void *tree_sitter_json(); void *tree_sitter_data() { return tree_sitter_json(); }"
    compile_parser(folder, source, LIBRARY / "grammars/json/parser.so")
    (folder / "grammar.json").write_text('{"extensions": [".dat "]}')
    (folder / "highlights.scm").write_text("; Saved on an old Mac.\r(number) @keyword\r")
    return folder


def test_a_code_block_is_coloured(screen, model):
    show_code(screen, model, "python", "def greet():\n    return 4711")
    wait_coloured(screen, "def", MAGENTA)
    wait_coloured(screen, "greet", BLUE)
    wait_coloured(screen, "4711", YELLOW)


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_both_sides_of_a_diff_are_coloured(screen, model, kerf, size):
    # Changed lines show syntax only on a tint, which this theme has in 256 colours.
    kerf.settings(theme="light", colours="256")
    kerf.write("a.py", "def greet():\n    assert 1234\n    middle()\n")
    old, new = "assert 1234\n    middle()", "middle()\n    yield 4711"
    model.script(call("edit_file", path="a.py", edits=[{"oldString": old, "newString": new}]))
    screen.start("go", size=size).wait_for("y yes")
    for words in (("def", "greet"), ("assert", "1234"), ("yield", "4711")):
        wait_until(
            lambda words=words: len({colour_of(screen, word) for word in words}) == 2,
            lambda: repr(screen.colours()),
        )


def test_doctor_lists_every_pinned_grammar_and_the_users(kerf, grammar):
    names = ", ".join(name for name, *_ in PINS)
    assert f"✓ grammars    data (yours), {names}\n" in kerf.run("doctor").stdout


def test_a_users_grammar_colours_its_code(screen, model, grammar):
    show_code(screen, model, "DAT", "[4711]")
    wait_coloured(screen, "4711", MAGENTA)


@pytest.mark.parametrize(
    "file, content, reason",
    [
        ("parser.so", b"text", "parser.so is not a shared library"),
        ("parser.so", None, "parser.so has ABI 99"),
        ("highlights.scm", b"\n(nomber) @type", "highlights.scm:2: The grammar has no such node"),
        ("highlights.scm", "(number) @type".encode("utf-16-le"), "highlights.scm is not UTF-8"),
        ("grammar.json", b'{"extension": ["dat"]}', 'grammar.json: "extension" is not one of'),
    ],
)
def test_a_broken_grammar_is_named_and_its_text_plain(
    screen, model, kerf, grammar, file, content, reason
):
    if content is None:
        compile_parser(grammar, "int *tree_sitter_data() { static int abi = 99; return &abi; }")
    else:
        (grammar / file).write_bytes(content)
    doctor = kerf.run("doctor")
    assert doctor.status == 0 and "! grammars    bash, c," in doctor.stdout
    assert f"Your data grammar is not used: {grammar}/{reason}" in doctor.stdout

    show_code(screen, model, "dat", "[4711]")
    assert screen.wait_for("Your data grammar is not used:").count("is not used") == 1
    assert colour_of(screen, "4711") != MAGENTA


def build(kerf, *pins, **env):
    """Runs the build's step for grammars, with an empty cache. Returns its folder and messages."""
    output = kerf.root / "lib/kerf/grammars"
    run = subprocess.run(
        [SOURCES / "build", output, *pins],
        env={**kerf.env, **env},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert run.returncode == 0, run.stderr
    return output, run.stderr


def test_a_wrong_checksum_is_refused_and_the_next_build_tries_again(kerf):
    kerf.write("package/package.json", '{"name": "sample", "version": "1.0.0"}')
    for name in ("src/parser.c", "LICENSE", "queries/highlights.scm"):
        kerf.write(f"package/{name}", "/* A sample. */\n")
    tarball = kerf.project / "sample.tgz"
    with tarfile.open(tarball, "w:gz") as archive:
        archive.add(kerf.project / "package", "package")
    good = hashlib.sha256(tarball.read_bytes()).hexdigest()

    def build_with(checksum):
        pins = kerf.write("pins", f"go {tarball} src {checksum}\njson {tarball} src {good}\n")
        output, said = build(kerf, pins, npm_config_offline="true")
        return sorted(os.listdir(output)), said

    made, said = build_with("0" * 64)
    assert made == [".missing", "json"]
    assert f"Refused {tarball}: its SHA-256 is not the pinned one" in said
    assert "plain text: go\n" in said
    assert build_with(good) == ([".complete", "go", "json"], "")


def test_a_registry_out_of_reach_is_tried_once(kerf):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        output, said = build(
            kerf, npm_config_registry=f"http://127.0.0.1:{closed.getsockname()[1]}"
        )
    assert said.count("npm could not fetch") == 1 and "ECONNREFUSED" in said
    assert os.listdir(output) == [".missing"]


def test_kerf_built_without_grammars_says_so_and_shows_plain_text(screen, model, kerf, monkeypatch):
    programs = kerf.root / "all-but-npm"
    programs.mkdir()
    for name in ("cc", "dirname", "flock", "grep", "mkdir", "mktemp", "readlink", "rm"):
        (programs / name).symlink_to(shutil.which(name))
    output, said = build(kerf, PATH=str(programs))
    advice = ["Install the package npm", "plain text: " + " ".join(name for name, *_ in PINS)]
    assert all(text in said for text in advice)

    # A link to a library counts as where the library is, but a link to a program does not.
    for part in LIBRARY.iterdir():
        if part.name != "grammars":
            (output.parent / part.name).symlink_to(part)
    binary = Path(shutil.copy(BINARY, kerf.root))
    monkeypatch.setattr("support.kerf.BINARY", binary)
    monkeypatch.setattr("support.screen.BINARY", binary)

    doctor = kerf.run("doctor")
    assert doctor.status == 0 and "! grammars    None, so code is shown as plain" in doctor.stdout
    assert all(text in doctor.stdout for text in advice)
    show_code(screen, model, "python", "import os")
    assert colour_of(screen, "import") != MAGENTA
