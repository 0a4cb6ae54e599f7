"""The manual page and the shells' completion, which both come from the tables in src/cli."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support.kerf import BINARY
from support.model import say
from support.tree import picture

ROOT = Path(__file__).parents[2]
SCRIPTS = ROOT / "data/completions"
TITLE = "a:b $(touch ran) `touch ran` %F{red}\x1b]0;x\x07\tc"


def offers(kerf, *words):
    run = kerf.run("--complete", *words)
    kind, *lines = run.stdout.splitlines()
    assert (run.status, run.stderr) == (0, "")
    return dict(line.split("\t") for line in lines) if kind == "words" else kind


def plant_session(kerf, name, title):
    header = {"type": "header", "format": 1, "title": title}
    kerf.write(f".agents/sessions/{name}.jsonl", json.dumps(header) + "\n")


def test_help_page_completion_and_docs_agree(kerf):
    summary, source = kerf.run("--help").stdout, kerf.run("--manual").stdout
    man = subprocess.run(
        ["man", "--warnings=w", "--local-file", "-"],
        input=source,
        env=kerf.env | {"MANWIDTH": "80"},
        capture_output=True,
        text=True,
    )
    assert (man.returncode, man.stderr) == (0, "")
    assert "sandbox, $KERF_SANDBOX" in man.stdout and "~/.config/kerf/settings.json" in man.stdout
    assert max(map(len, summary.splitlines())) <= 80

    names = set(re.findall(r"(?m)^  kerf ([a-z-]+)", summary))
    flags = set(re.findall(r"(?m)^  (?:-\w, )?(--[a-z-]+)", summary))
    assert {"exec", "profile"} < names == set(offers(kerf, ""))
    assert {"--yes", "--list"} < flags == {f for name in names for f in offers(kerf, name, "-")}
    for text in (man.stdout, (ROOT / "docs/cli.md").read_text()):
        assert [word for word in [*flags, *(f"kerf {n}" for n in names)] if word not in text] == []


def test_what_is_offered_depends_on_the_words_before(kerf):
    kerf.settings(presets={"quick": {"model": "m"}}, vendors={"zed": {"base_url": "http://a.test"}})
    (kerf.home / ".config/kerf/profiles/work").mkdir(parents=True)
    for line, expected in {
        "--auto ex": ["exec", "extension"],
        "--model exec un": ["undo"],
        "--local ex": "files",
        "--local exec --js": ["--json"],
        "--js": [],
        "login --": ["--profile", "--list", "--help", "--manual", "--version"],
        "undo --rev": ["--review"],
        "--resume --pl": ["--plan"],
        "--sandbox ": ["full", "basic", "none"],
        "exec --sandbox=b": ["--sandbox=basic"],
        "--profile ": ["default", "work"],
        "--model ": ["quick"],
        "--profile=work --model ": [],
        "logout z": ["zed"],
        "profile e": ["export"],
        "profile export w": ["work"],
        "profile export work ": "files",
        "profile export work file ": [],
        "profile nonsense ": [],
        "extension off sh": ["shell"],
        "--add-dir ": "folders",
        "fix the ": [],
        "exec -- --au": [],
        "sandbox --plan -- ls -": "command 3",
    }.items():
        answer = offers(kerf, *line.split(" "))
        assert (answer if isinstance(answer, str) else list(answer)) == expected, line


def test_offered_values_are_those_that_kerf_knows(kerf):
    tools = [line.split()[0] for line in kerf.run("tool").stdout.splitlines()]
    assert sorted(offers(kerf, "tool", "")) == sorted(tools)
    for flag in ("--style", "--sandbox"):
        refusal = kerf.run("exec", flag, "odd", "hi").stderr
        choices = re.search(r"(?:--style to|one of) (.*?)(\.|, not)", refusal)[1]
        assert list(offers(kerf, flag, "")) == re.findall(r"\b(?!or\b)\w+", choices)


def test_sessions_are_offered_with_titles_that_stay_text(kerf, model):
    model.script(say("Hello."))
    kerf.run("exec", "greet me")
    (real,) = (journal.stem for journal in kerf.journals())
    plant_session(kerf, "abc", TITLE + "\nsecond line")
    for name in ("$(touch ran)", "a b", "a\nb", "a\x1bb"):
        plant_session(kerf, name, "hostile")
    answer = offers(kerf, "-r", "")
    assert sorted(answer) == sorted(["abc", real]) and answer[real] == "greet me"
    assert "$(touch ran)" in answer["abc"] and answer["abc"].isprintable()


def test_completing_loads_no_engine_writes_nothing_and_ignores_the_workspace(kerf):
    kerf.write(".agents/settings.json", '{"presets": {"planted": {"model": "m"}}}')
    kerf.write(".agents/extension/planted.c", "")
    kerf.env["LD_DEBUG"] = "files"
    before = picture(kerf.root, skipped=())
    for words in (
        ["tool"],
        ["--resume"],
        ["--model"],
        ["extension", "on"],
        ["login"],
        ["--profile"],
    ):
        run = kerf.run("--complete", "--trust", *words, "")
        assert run.stdout.startswith("words\n") and "planted" not in run.stdout
        assert "libkerf-base.so" in run.stderr and "libkerf.so" not in run.stderr
    assert picture(kerf.root, skipped=()) == before


SHELLS = {
    "bash": ("bash --norc", f"PS1='ready> '; source {shlex.quote(str(SCRIPTS))}/kerf.bash"),
    "zsh": (
        "zsh -f",
        "fpath+=(~/functions); autoload compinit; compinit -Du; PS1='ready> '",
    ),
    "fish": (
        "fish --no-config",
        "set fish_autosuggestion_enabled 0; function fish_prompt; echo 'ready> '; end; "
        f"source {shlex.quote(str(SCRIPTS))}/kerf.fish",
    ),
}


@pytest.mark.parametrize(
    "shell", ["bash", *(pytest.param(name, marks=pytest.mark.slow) for name in ("zsh", "fish"))]
)
def test_tab_in_a_real_shell(kerf, screen, shell):
    (kerf.home / "functions").mkdir()
    (kerf.home / "functions/_kerf").symlink_to(SCRIPTS / "kerf.zsh")
    kerf.env["PATH"] = f"{BINARY.parent}:{kerf.env['PATH']}"
    kerf.write("my servers.json", "")
    kerf.write("my things/a", "")
    plant_session(kerf, "abc111", TITLE)
    plant_session(kerf, "abd222", "the other")
    screen.open_window(160, 24)
    program, set_up = SHELLS[shell]
    screen.send(program)
    screen.send(f"{set_up}; clear; echo 4''2")
    screen.wait_for("42\nready>")

    for typed, completed in {
        "kerf doc": "kerf doctor",
        "kerf exec --sandb": "kerf exec --sandbox",
        "kerf --sandbox b": "kerf --sandbox basic",
        "kerf --sandbox=n": "kerf --sandbox=none",
        "kerf --allow domain:a.test --system 'a b' tool read_f": "'a b' tool read_file",
        "kerf --resume abc": "kerf --resume abc111",
        r"kerf --mcp-config my\ s": r"kerf --mcp-config my\ servers.json",
        "kerf --add-dir=my": r"kerf --add-dir=my\ things/",
        "kerf sandbox -- sha256s": "kerf sandbox -- sha256sum",
    }.items():
        screen.type(typed + "\t")
        screen.wait_for(completed)
        screen.press("C-u")
        screen.wait_gone(completed)

    screen.type("kerf -r ab\t\t")
    screen.wait_for("the other", "a:b $(touch ran) `touch ran` %F{red}␛]0;x")
    assert not (kerf.project / "ran").exists() and b"\x1b]0;x" not in screen.output()
