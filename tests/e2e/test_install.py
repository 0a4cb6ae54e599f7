"""Extensions that are built outside the tree, against an installed kerf."""

import os
import shutil
import subprocess
from pathlib import Path

from support.kerf import BINARY

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_c_and_go_extensions_build_against_the_installed_header(kerf):
    prefix, plugins = kerf.root / "prefix", kerf.home / ".agents/extension"
    subprocess.run(["cmake", "--install", BINARY.parent, "--prefix", prefix], check=True)
    program = prefix / "bin/kerf"
    assert str(prefix) in (prefix / "lib/kerf/kerf-sandbox.apparmor").read_text()
    assert not (prefix / "lib/kerf/test-plugins").exists()
    plugins.mkdir(parents=True)
    assert kerf.run("extension", "new", "hello", kerf.root / "c", program=program).status == 0
    shutil.copytree(EXAMPLES / "go", kerf.root / "go")

    env = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig"), "OUT": str(plugins)}
    for folder, command in (
        (
            "c",
            "cc -shared -fPIC hello.c -o $OUT/hello.so $(pkg-config --cflags --libs kerf libcjson)",
        ),
        ("go", "go build -buildmode=c-shared -buildvcs=false -o $OUT/words.so"),
    ):
        subprocess.run(command, shell=True, cwd=kerf.root / folder, env=env, check=True)

    kerf.write("a.txt", "one\ntwo\n")
    for name, arguments, answer in (
        ("hello_lines", '{"path":"a.txt"}', "Lines: 2\n"),
        ("count_words", '{"text":"a b c"}', "Words: 3\n"),
        ("run_command", '{"command":"echo installed"}', "installed\n"),
    ):
        run = kerf.run("tool", "--auto", name, arguments, program=program)
        assert (run.stdout, run.stderr) == (answer, "")
