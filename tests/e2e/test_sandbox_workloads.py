"""What must keep working in the sandbox."""

import ctypes
import shutil
import sys

import pytest
from support.kerf import BINARY
from support.sandbox import (
    COMMIT,
    REFUSAL,
    at_full,
    in_namespaces,
    plant,
    python,
    shell,
    works,
)

pytestmark = pytest.mark.usefixtures("level")


def test_everyday_file_and_git_work(kerf):
    kerf.commit_all()
    works(kerf, f"{COMMIT}; sed -i s/a/b/ b; mkdir -p c/d; mv b c/d; mv c e; rm -rf e")
    assert kerf.git("log", "--format=%s") == "two\none\nStart\n"
    assert kerf.git("status", "--short") == " D b\n"


def test_a_subfolder_of_a_repository(kerf, level):
    kerf.write("top", "")
    folder = kerf.write("sub/file", "").parent
    kerf.commit_all()
    assert works(kerf, f"{COMMIT}; git status --short", cwd=folder) == ""
    for path in ["../top"] + ["../.git/config", "../.git/hooks/x"] * (level == "full"):
        assert REFUSAL[level] in shell(kerf, f"echo >> {path}", cwd=folder).stderr


def test_a_linked_worktree(kerf, level):
    kerf.commit_all()
    linked = kerf.root / "linked"
    kerf.git("worktree", "add", "--quiet", linked)
    works(kerf, COMMIT, cwd=linked)
    assert kerf.git("log", "-1", "--format=%s", "linked") == "two\n"
    store = "../project/.git"
    for path in [".git", f"{store}/config", f"{store}/worktrees/linked/commondir"]:
        told = REFUSAL[level] if level == "full" else "was changed"
        assert told in shell(kerf, f"touch {path}", cwd=linked).stderr
    shell(kerf, "touch ../project/new", cwd=linked)
    assert not (kerf.project / "new").exists()


def test_a_submodule(kerf):
    kerf.commit_all()
    kerf.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", kerf.project, "sub")
    works(kerf, COMMIT, cwd=kerf.project / "sub")
    assert kerf.git("-C", "sub", "log", "-1", "--format=%s") == "two\n"


@pytest.mark.parametrize("name", ["a b,c:d\\e", "--hide", "line\nbreak", "'\"$(x)*", "é語"])
def test_a_workspace_with_an_odd_name(kerf, name):
    folder = kerf.root / name
    folder.mkdir()
    works(kerf, "echo made > file", cwd=folder)
    assert (folder / "file").read_text() == "made\n"


@pytest.mark.parametrize("place", ["/mnt", "/tmp", "/var/tmp", "/run", "/dev/shm"])
def test_a_workspace_at_any_place(kerf, place):
    # The mount may cover kerf itself, so a copy in the workspace is run.
    shutil.copy(BINARY, kerf.project)
    unit = shutil.ignore_patterns("unit")
    shutil.copytree(BINARY.parent / "lib", kerf.project / "lib", ignore=unit)
    script = f'mount --bind . {place}; cd {place}; shift; set -- ./kerf "$@"'
    prefix = in_namespaces(script, "--mount")
    kerf.env |= {"TMPDIR": "/tmp", "HOME": "/dev/null"}
    works(kerf, "echo made > file", prefix=prefix)
    assert kerf.read("file") == b"made\n"


def test_kerf_itself_in_user_and_network_namespaces(kerf):
    prefix = in_namespaces("true", "--net")
    assert shell(kerf, "touch a", prefix=prefix).stderr == ""
    assert kerf.read("a") == b""


def test_a_home_that_cannot_be_written(kerf):
    kerf.env["HOME"] = "/dev/null"
    works(kerf, "mkdir -p $XDG_CACHE_HOME; touch $XDG_CACHE_HOME/a")


ECHO = """
    import asyncio

    async def echo(serve, connect, *address):
        await serve(lambda reader, writer: writer.write(b"hi"), *address)
        reader, _ = await connect(*address)
        assert await reader.read(2) == await asyncio.to_thread(bytes, b"hi")
"""


def test_threads_processes_and_shared_memory(kerf):
    code = """
        import asyncio, multiprocessing, socket
        from multiprocessing import shared_memory

        assert asyncio.run(asyncio.to_thread(abs, -1)) == 1
        with multiprocessing.Pool(2) as pool:
            assert pool.map(abs, [-1, -2]) == [1, 2]
        shared_memory.SharedMemory(create=True, size=10).unlink()
        one, other = socket.socketpair()
        one.send(b"x")
        assert other.recv(1) == b"x"
    """
    works(kerf, f"{python(code)}; cat <(echo a) > /dev/stdout; head -c 1 /dev/urandom > /dev/null")


def test_its_own_unix_servers(kerf, level):
    code = """
    import os
    for path in ("own", os.environ["TMPDIR"] + "/own", f"\\0{os.getcwd()[-99:]}"):
        asyncio.run(echo(asyncio.start_unix_server, asyncio.open_unix_connection, path))
    """
    landlock_abi = ctypes.CDLL(None).syscall(444, 0, 0, 1)
    assert (shell(kerf, python(ECHO + code)).status == 0) == (level == "full" or landlock_abi >= 9)


@at_full
def test_its_own_tcp_server_and_terminals(kerf):
    code = """
    import os
    asyncio.run(echo(asyncio.start_server, asyncio.open_connection, "localhost", 8080))
    master, slave = os.openpty()
    os.write(slave, b"x")
    assert os.read(master, 1) == b"x"
    """
    works(kerf, python(ECHO + code))


def test_cmake_with_sanitizers_builds_incrementally(kerf):
    kerf.write("CMakeLists.txt", "project(a C)\nadd_executable(a a.c)\n")
    kerf.write("a.c", "int main(void) { return 0; }")
    works(kerf, "CFLAGS=-fsanitize=address cmake -B build; cmake --build build; build/a")
    assert "Building" not in works(kerf, "cmake --build build")


def test_a_python_virtual_environment(kerf):
    script = f"{sys.executable} -m venv --without-pip env; env/bin/python -c 'print(1)'"
    assert works(kerf, script) == "1\n"


def test_cargo(kerf):
    plant(kerf.home, ".cargo/config.toml", "")
    assert works(kerf, "cargo init -q --vcs none --name a; cargo run -q") == "Hello, world!\n"
    assert "Compiling" not in works(kerf, "cargo build 2>&1")


def test_go(kerf):
    kerf.write("go.mod", "module a\n")
    kerf.write("a.go", "package a\nfunc A() {}\n")
    assert works(kerf, "go build -v 2>&1") == "a\n"
    assert works(kerf, "go build -v 2>&1") == ""


def test_npm(kerf):
    plant(kerf.home, ".npmrc", "update-notifier=false\n")
    kerf.write("b/package.json", '{"name": "b", "version": "1.0.0"}')
    kerf.write("b/index.js", "console.log('from b')")
    kerf.write("package.json", '{"scripts": {"test": "node node_modules/b"}}')
    script = "export npm_config_offline=true; npm install ./$(npm pack -s ./b); npm test"
    assert "from b" in works(kerf, script)
