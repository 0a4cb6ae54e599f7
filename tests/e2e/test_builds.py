"""Real toolchains fetch a package, build, and then have nothing left to do: staged and direct."""

import hashlib
import io
import json
import subprocess
import sys
import tarfile
import zipfile

import pytest
from support.model import call, say
from support.sandbox import plant
from support.staging import staged
from support.tree import picture

SITE = "http://packages.test"


@pytest.fixture(params=["--review", "--auto"])
def build(request, kerf, web):
    """Runs a command with nobody to ask, so that any question fails the test."""

    def run(command):
        result = staged(kerf, command, request.param, "--allow=domain:packages.test")
        assert not result["error"], result["text"]
        return result["text"]

    return run


def tarball(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def set_up(kerf, files):
    for name, text in files.items():
        kerf.write(name, text)
    kerf.commit_all()


def test_cmake(kerf, build):
    project = "cmake_minimum_required(VERSION 3.10)\nproject(a C)\nadd_executable(a a.c b.c)\n"
    sources = {"a.c": "int main(void) { return 0; }", "b.c": "int b;"}
    set_up(kerf, {".gitignore": "build/", "CMakeLists.txt": project, **sources})
    build("cmake -B build && cmake --build build && build/a")
    assert "Building" not in build("cmake --build build")
    kerf.write("b.c", "int b = 1;")
    assert build("cmake --build build").count("Building") == 1
    outside = subprocess.check_output(["cmake", "--build", "build"], cwd=kerf.project, env=kerf.env)
    assert b"Building" not in outside


def test_cargo(kerf, web, build):
    manifest = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    crate = web.pages["/b/1.0.0/download"] = tarball(
        {"b-1.0.0/Cargo.toml": manifest.format("b"), "b-1.0.0/src/lib.rs": "pub const B: u8 = 7;"}
    )
    entry = {"name": "b", "vers": "1.0.0", "deps": [], "features": {}, "yanked": False}
    index = plant(kerf.home, "index/config.json", json.dumps({"dl": SITE})).parent
    plant(index, "1/b", json.dumps({**entry, "cksum": hashlib.sha256(crate).hexdigest()}))
    for arguments in ("init", "-q"), ("add", "."), ("commit", "-qm", "Index"):
        kerf.git("-C", index, *arguments)
    plant(kerf.home, ".cargo/config.toml", f'[registries.own]\nindex = "file://{index}"\n')
    plant(kerf.home, ".cargo/credentials.toml", "# precious\n")
    needs = '[dependencies]\nb = { version = "1", registry = "own" }\n'
    main = 'fn main() { println!("{}", b::B); }'
    files = {"Cargo.toml": manifest.format("a") + needs, "src/main.rs": main}
    set_up(kerf, {".gitignore": "target\nCargo.lock\n", **files})
    before = picture(kerf.home / ".cargo")
    assert build("cargo run -q; cat ~/.cargo/credentials.toml") == "7\n"
    assert "Compiling" not in build("cargo build") and len(web.seen) == 1
    assert picture(kerf.home / ".cargo") == before


def test_go(kerf, web, build):
    module, at = "module packages.test/b\n", "/packages.test/b/@v/v1.0.0"
    files = {"go.mod": module, "b.go": "package b\nconst B = 7\n"}
    web.pages[f"{at}.zip"] = zipped({f"packages.test/b@v1.0.0/{n}": t for n, t in files.items()})
    web.pages.update({f"{at}.mod": module.encode(), f"{at}.info": b'{"Version":"v1.0.0"}'})
    kerf.env.update(GOPROXY=SITE, GOSUMDB="off")
    needs = "module a\n\ngo 1.19\n\nrequire packages.test/b v1.0.0\n"
    source = 'package a\nimport "packages.test/b"\nconst A = b.B\n'
    set_up(kerf, {".gitignore": "go.sum", "go.mod": needs, "a.go": source})
    assert "packages.test/b\na\n" in build("go mod tidy && go build -v")
    assert build("go build -v") == "(no output)"
    assert not list((kerf.home / "go/pkg").iterdir())


def test_npm(kerf, web, build):
    package = {"name": "b", "version": "1.0.0"}
    files = {"package/package.json": json.dumps(package), "package/index.js": "console.log(7)"}
    web.pages["/b.tgz"] = tarball(files)
    versions = {"1.0.0": {**package, "dist": {"tarball": f"{SITE}/b.tgz"}}}
    web.pages["/b"] = json.dumps({"name": "b", "versions": versions}).encode()
    kerf.env["npm_config_registry"] = SITE
    own = {"dependencies": {"b": "1"}, "scripts": {"test": "node node_modules/b"}}
    ignored = "node_modules/\npackage-lock.json\n"
    set_up(kerf, {".gitignore": ignored, "package.json": json.dumps(own)})
    assert build("npm install --no-audit > /dev/null && npm test -s") == "7\n"
    assert "up to date" in build("npm install --no-audit")
    assert build("npm ci --no-audit > /dev/null && npm test -s") == "7\n"


@pytest.mark.slow
def test_pip(kerf, web, build):
    about = {
        "METADATA": "Metadata-Version: 2.1\nName: b\nVersion: 1.0\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    wheel = {"b.py": "print(7)", **{f"b-1.0.dist-info/{n}": text for n, text in about.items()}}
    web.pages["/b-1.0-py3-none-any.whl"] = zipped(wheel)
    web.pages["/simple/b/"] = b'<!DOCTYPE html><a href="/b-1.0-py3-none-any.whl">b</a>'
    kerf.env.update(PIP_INDEX_URL=f"{SITE}/simple", PIP_TRUSTED_HOST="packages.test")
    set_up(kerf, {".gitignore": ".venv/"})
    build(f"{sys.executable} -m venv .venv")
    assert build(".venv/bin/pip -q install b && .venv/bin/python -m b") == "7\n"
    assert "already satisfied" in build(".venv/bin/pip install b")


def test_fixing_a_bug_asks_once_for_the_edit_and_for_nothing_else(kerf, model, screen):
    makefile = "test: build/sum\n\tbuild/sum\nbuild/sum: sum.c\n\tmkdir -p build; cc -o $@ $<\n"
    source = "int sum(int a, int b) { return a - b; }\nint main(void) { return sum(2, 2) != 4; }\n"
    set_up(
        kerf, {".gitignore": "build/\n.env\n", ".env": "A=b", "Makefile": makefile, "sum.c": source}
    )
    model.script(
        call("run_command", command="git status --short; git log --oneline; make test"),
        call("grep", pattern="sum"),
        call("read_file", path="sum.c"),
        call("edit_file", path="sum.c", edits=[{"oldString": "a - b", "newString": "a + b"}]),
        call("run_command", command="make test && git diff --stat && rm -r build"),
        say("Fixed."),
    )
    screen.start("fix it", size=(100, 50)).wait_for("Apply this change?")
    screen.answer("y")
    screen.wait_idle("Fixed.")
    results = model.results()
    assert "Exit code" in results[0] and "1 file changed" in results[4]
    assert "Exit code" not in results[4] and not (kerf.project / "build").exists()
