"""`cmake --install`, and extensions that are built outside the tree against what it leaves."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support.kerf import BINARY

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def search_paths(program):
    table = subprocess.check_output(["readelf", "--dynamic", program], text=True)
    return [path for paths in re.findall(r"path: \[(.*)\]", table) for path in paths.split(":")]


def test_the_built_program_loads_no_library_from_the_workspace(kerf):
    kerf.write("libglib-2.0.so.0", "not a library")
    assert kerf.run("--version").status == 0
    assert search_paths(BINARY) == ["$ORIGIN/lib/kerf"]


def test_a_staged_install_works_wherever_it_is_moved(kerf):
    prefix, stage, moved = "/opt/my [own] tools", kerf.root / "the stage", kerf.root / "moved here"
    subprocess.run(
        ["cmake", "--install", BINARY.parent, "--prefix", prefix, "--strip"],
        env=os.environ | {"DESTDIR": str(stage)},
        umask=0o077,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    Path(f"{stage}{prefix}").rename(moved)
    assert [path.name for path in stage.rglob("*")] == ["opt"]
    profile = (moved / "lib/kerf/kerf-sandbox.apparmor").read_text()
    assert r'"/opt/my \[own\] tools/lib/kerf/kerf-sandbox"' in profile
    assert (moved / "share/man/man1/kerf.1").read_text() == kerf.run("--manual").stdout

    for path in [moved, *moved.rglob("*")]:
        runs = path.is_dir() or re.fullmatch(
            r"bin/kerf|lib/kerf/kerf-[a-z-]+", str(path.relative_to(moved))
        )
        assert path.stat().st_mode & 0o777 == (0o755 if runs else 0o644), path
        content = path.read_bytes() if path.is_file() else b""
        if content.startswith(b"\x7fELF"):
            assert all(folder.startswith("$ORIGIN") for folder in search_paths(path)), path
            assert b".symtab" not in content, path
        else:  # The sanitizers put the names of the sources in the programs.
            assert bytes(BINARY.parent) not in content and bytes(stage) not in content, path

    link = kerf.home / "k"
    link.symlink_to(moved / "bin/kerf")
    run = kerf.run("tool", "--auto", "run_command", '{"command":"echo moved"}', program=link)
    assert (run.stdout, run.stderr) == ("moved\n", "")
    kerf.env["LD_DEBUG"] = "files"
    loaded = kerf.run("tool", program=link).stderr
    assert str(moved) in loaded and str(BINARY.parent) not in loaded
    assert "extensions/files.so" not in loaded, "its manifest was passed over"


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


def test_a_build_without_its_grammars_is_not_packaged(tmp_path):
    command = ["cpack", "--config", BINARY.parent / "CPackConfig.cmake", "-B", tmp_path]
    run = subprocess.run(
        [*command, "-D", f"CPACK_KERF_LIB_DIR={tmp_path}"], capture_output=True, text=True
    )
    assert run.returncode != 0 and "--without-grammars" in run.stderr
    assert not list(tmp_path.glob("*.deb"))
