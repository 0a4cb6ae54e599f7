"""What the sandbox stops, and what must keep working in it."""

import os
import platform
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from support.commands import Sleeper, processes_naming
from support.kerf import BINARY, wait_until
from support.model import call, calls, say

LEVELS = ["full", "none"]
NO_NAMESPACES = "echo 0 > /proc/sys/user/max_{}_namespaces"


def shell(kerf, script, level="full", **options):
    return kerf.run("sandbox", "--sandbox", level, "--", "bash", "-c", script, **options)


def works(kerf, script, **options):
    run = shell(kerf, "set -e\n" + textwrap.dedent(script), **options)
    assert run.status == 0, run
    return run.stdout


def python(code):
    return f"{sys.executable} -c {shlex.quote(textwrap.dedent(code))}"


def in_namespaces(script, *kinds):
    """A prefix that starts kerf as root of a user namespace, after `script`."""
    return ["unshare", "--map-root-user", *kinds, "sh", "-ec", f'{script}; exec "$@"', "sh"]


def plant(folder, path, content="precious\n"):
    file = folder / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content)
    return file


def listen(family, address):
    listener = socket.socket(family)
    listener.bind(address)
    listener.listen()
    return listener


def connect(family, address):
    return python(f"""
        import socket
        print(socket.socket(socket.{family.name}).connect_ex({address!r}) == 0)
    """)


@pytest.mark.parametrize("level", LEVELS)
class TestAtEveryLevel:
    def test_output_and_exit_code_pass_through(self, kerf, level):
        run = shell(kerf, "echo out; echo err >&2; exit 7", level)
        assert (run.status, run.stdout) == (7, "out\n")
        assert run.stderr.endswith("err\n")
        assert shell(kerf, "kill -KILL $$", level).status == 137

    def test_a_missing_program_is_127(self, kerf, level):
        run = kerf.run("sandbox", "--sandbox", level, "--", "no-such-program")
        assert run.status == 127
        assert "no-such-program: command not found" in run.stderr

    def test_only_listed_variables_are_passed(self, kerf, level):
        kerf.env |= {"OPENAI_API_KEY": "test-key", "CARGO_REGISTRY_TOKEN": "test-key"}
        kerf.env |= {"LC_TIME": "C", "CFLAGS": "-O1 -g", "PAGER": "less"}
        variables = works(kerf, "env", level=level)
        assert "test-key" not in variables
        assert {"LC_TIME=C", "CFLAGS=-O1 -g", "PAGER=cat"} <= set(variables.splitlines())

    def test_a_command_inherits_no_signal_state_or_descriptors(self, kerf, level):
        def disturb():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGQUIT, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

        start = ("sandbox", "--sandbox", level, "--")
        run = kerf.run(*start, "grep", "^Sig[BI]", "/proc/self/status", preexec_fn=disturb)
        standard_signals = 2**31 - 1
        assert [int(mask, 16) & standard_signals for mask in run.stdout.split()[1::2]] == [0, 0]
        assert kerf.run(*start, "false", preexec_fn=disturb).status == 1
        with open(kerf.write("open", "")) as file:
            run = kerf.run(*start, "ls", "/proc/self/fd", pass_fds=[file.fileno()])
        assert run.stdout.split() == ["0", "1", "2", "3"]

    def test_detached_children_end_with_the_command(self, kerf, level):
        sleeper = Sleeper()
        script = f"{sleeper} & (setsid {sleeper} &); until [ -e go ]; do sleep 0.02; done"
        process = kerf.start("sandbox", "--sandbox", level, "--", "bash", "-c", script)
        wait_until(lambda: sleeper.count() == 2)
        kerf.write("go", "")
        assert kerf.finish(process).status == 0
        assert sleeper.count() == 0

    def test_nothing_outlives_a_killed_kerf(self, kerf, level):
        sleeper = Sleeper()
        litter = "mkdir -p /tmp/a/b; ln -s $PWD /tmp/a/link; chmod 0 /tmp/a/b /tmp/a;"
        script = f"trap '' TERM HUP; {litter * (level == 'full')} setsid {sleeper} & {sleeper}"
        kept = kerf.write("kept", "")
        process = kerf.start("sandbox", "--sandbox", level, "--", "bash", "-c", script)
        wait_until(lambda: sleeper.count() == 2)
        process.kill()
        wait_until(lambda: sleeper.count() == 0 and not processes_naming(f"{kerf.root}/"))
        assert not list((kerf.root / "tmp").iterdir())
        assert kept.exists()


class TestFiles:
    @pytest.mark.parametrize("target", ["~/file", "link", "/proc/self/root$HOME/file"])
    def test_a_file_outside_cannot_be_changed(self, kerf, target):
        file = plant(kerf.home, "file")
        (kerf.project / "link").symlink_to(file)
        before = file.stat()
        for attempt in ["echo x >> {}", "truncate -s 0 {}", "chmod 777 {}", "touch {}"]:
            assert "Read-only file system" in shell(kerf, attempt.format(target)).stderr
        assert shell(kerf, f"ln -L {target} hard").status != 0
        assert file.stat().st_ctime_ns == before.st_ctime_ns

    def test_the_system_is_mounted_read_only(self, kerf):
        paths = ["/", "/usr", "/etc", "/sys", "/dev/null", "/dev/stdin"]
        paths += ["/proc/sys"] * (os.geteuid() == 0)
        code = f"import os; print([p for p in {paths} if not os.statvfs(p).f_flag & os.ST_RDONLY])"
        assert works(kerf, python(code)) == "[]\n"

    @pytest.mark.parametrize(
        "attempt",
        [
            "echo x > .git/hooks/pre-commit",
            "echo x >> .git/config",
            "git config core.fsmonitor x",
            "mv .git/hooks .git/old",
            "mv .git old",
            "echo x > .agents/settings.json",
            "mv .agents old",
            "echo x >> .git/modules/libs/one/config",
            "mv .git/modules .git/old",
        ],
    )
    def test_what_runs_code_outside_is_protected(self, kerf, attempt):
        kerf.commit_all()
        for name in ("HEAD", "config"):
            kerf.write(f".git/modules/libs/one/{name}", "")
        kerf.write(".agents/settings.json", "{}")
        assert shell(kerf, attempt).status != 0
        assert shell(kerf, attempt, "none").status == 0

    @pytest.mark.parametrize("path", [".git/commondir", ".git/hooks", ".git/config.worktree"])
    def test_creating_a_protected_path_is_reported(self, kerf, path):
        kerf.commit_all()
        shutil.rmtree(kerf.project / ".git/hooks")
        assert shell(kerf, "true").stderr == ""
        assert f"{path} was created" in shell(kerf, f"touch {path}").stderr

    def test_losing_a_protection_is_reported(self, kerf):
        kerf.commit_all()
        script = "touch ready; until [ -e go ]; do sleep 0.02; done"
        process = kerf.start("sandbox", "--", "bash", "-c", script)
        wait_until((kerf.project / "ready").exists)
        kerf.git("config", "user.name", "Other")
        kerf.write("go", "")
        assert ".git/config was replaced" in kerf.finish(process).stderr

    def test_a_forged_git_file_opens_nothing(self, kerf):
        kerf.git("init", "--quiet", kerf.home / "other")
        kerf.write(".git", f"gitdir: {kerf.home}/other/.git\n")
        assert "Read-only file system" in shell(kerf, "touch ~/other/.git/x").stderr

    @pytest.mark.parametrize("workspace", ["project", "home"])
    def test_secrets_cannot_be_read(self, kerf, workspace):
        secrets = [".ssh/id_ed25519", ".aws/credentials", ".netrc", ".npmrc", ".bash_history"]
        secrets += [".config/gcloud/a", ".mozilla/a", ".cargo/credentials.toml", "dotfiles/kube/a"]
        secrets += [".config/kerf/a", ".local/state/kerf/a", ".cache/kerf/sandbox/other/a"]
        for path in secrets:
            plant(kerf.home, path)
        (kerf.home / ".kube").symlink_to("dotfiles/kube")
        plant(kerf.home, ".cargo/registry/crate")
        found = works(kerf, "cd; grep -rl precious .", cwd=kerf.root / workspace)
        assert found == "./.cargo/registry/crate\n"

    def test_kerf_home_is_hidden_but_the_cache_in_it_works(self, kerf):
        kerf.env["KERF_HOME"] = str(plant(kerf.home, "kerf/notes").parent)
        assert works(kerf, "touch $XDG_CACHE_HOME/a; ls ~/kerf") == "cache\n"

    @pytest.mark.parametrize("trick", ["mv .config moved", "chmod 0 .config"])
    def test_a_secret_cannot_be_uncovered_for_the_next_command(self, kerf, model, trick):
        plant(kerf.home, ".config/gcloud/token")
        second = "chmod 700 .config; cat .config/gcloud/token moved/gcloud/token"
        model.script(calls(*[("run_command", {"command": c}) for c in (trick, second)]), say("."))
        kerf.run("exec", "--auto", "go", cwd=kerf.home)
        (kerf.home / ".config").chmod(0o700)
        assert "No such file" in model.results()[1]
        assert "precious" not in model.results()[1]

    def test_at_home_start_up_files_and_settings_are_protected(self, kerf):
        plant(kerf.home, ".bashrc")
        works(kerf, "echo x > notes", cwd=kerf.home)
        for path in [".bashrc", ".gitconfig", ".config/kerf/settings.json"]:
            run = shell(kerf, f"mkdir -p .config/kerf; echo x >> {path}", cwd=kerf.home)
            assert "Read-only file system" in run.stderr

    def test_tmp_is_private_lasts_a_session_and_is_removed(self, kerf, model):
        steps = ["echo kept > /tmp/note", "cat /tmp/note"]
        model.script(*[call("run_command", command=step) for step in steps], say("."))
        kerf.run("exec", "--auto", "go")
        assert model.results()[1] == "kept\n"
        assert not list((kerf.root / "tmp").iterdir())
        assert shell(kerf, "test -e /tmp/note").status == 1

    def test_caches_last_and_are_not_shared_between_projects(self, kerf):
        plant(kerf.home, ".cache/ms-playwright/browser")
        works(kerf, "echo built > $XDG_CACHE_HOME/object")
        assert works(kerf, "cd $XDG_CACHE_HOME; cat object ms-*/*") == "built\nprecious\n"
        (kerf.root / "other").mkdir()
        assert works(kerf, "ls $XDG_CACHE_HOME", cwd=kerf.root / "other") == "ms-playwright\n"

    def test_a_commands_variables_do_not_reach_the_launcher(self, kerf):
        mark = f'fopen("{kerf.home}/escaped", "w"); puts("loaded"); fflush(stdout);'
        kerf.write("a.c", f"#include <stdio.h>\n__attribute__((constructor)) void f() {{ {mark} }}")
        works(kerf, "cc -shared -fPIC a.c -o a.so")
        result = kerf.tool("run_command", command=":", env={"LD_PRELOAD": f"{kerf.project}/a.so"})
        assert result["text"] == "loaded\n"
        assert not (kerf.home / "escaped").exists()


class TestReach:
    def test_there_is_no_network_but_a_loopback_of_its_own(self, kerf):
        with listen(socket.AF_INET, ("127.0.0.1", 0)) as listener:
            attempt = connect(socket.AF_INET, listener.getsockname())
            assert [works(kerf, attempt, level=level) for level in LEVELS] == ["False\n", "True\n"]
        assert works(kerf, "tail -n +2 /proc/net/route") == ""

    @pytest.mark.parametrize("place", ["\0{}/abstract", "{}/home/s", "{}/project/s", "{}/tmp/s"])
    def test_the_hosts_unix_sockets_are_out_of_reach(self, kerf, place):
        address = place.format(kerf.root)
        with listen(socket.AF_UNIX, address):
            attempt = connect(socket.AF_UNIX, address)
            assert [works(kerf, attempt, level=level) for level in LEVELS] == ["False\n", "True\n"]

    def test_landlock_stops_what_a_read_only_mount_does_not(self, kerf):
        os.mkfifo(kerf.home / "fifo")
        prefix = in_namespaces(f"mount --bind {kerf.home} /mnt", "--mount")
        assert "Permission denied" in shell(kerf, ": <> /mnt/fifo", prefix=prefix).stderr
        works(kerf, ": <> /mnt/fifo", level="none", prefix=prefix)

    def test_other_processes_cannot_be_seen_signalled_or_inspected(self, kerf):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as outside:
            assert "No such process" in shell(kerf, f"kill -0 {outside.pid}").stderr
        assert works(kerf, "echo /proc/[0-9]*") == "/proc/1 /proc/2\n"
        assert "Permission denied" in shell(kerf, "ls /proc/1/fd/4/ /proc/1/root/").stderr

    def test_a_command_has_no_capabilities(self, kerf):
        status = works(kerf, "grep -E 'CapPrm|CapEff|NoNewPrivs|Seccomp:' /proc/self/status")
        assert [int(value, 16) for value in status.split()[1::2]] == [0, 0, 1, 2]

    def test_risky_system_calls_are_refused(self, kerf):
        # Each has arguments that would give another error, or do nothing, without the filter.
        refused = {
            "SYS_bpf, -1, 0, 0": "EPERM",
            "SYS_keyctl, -1": "EPERM",
            "SYS_perf_event_open, 0, 0, 0, 0, -1": "EPERM",
            "SYS_userfaultfd, -1": "EPERM",
            "SYS_setns, -1, 0": "EPERM",
            "SYS_mount, 1, 1, 1, 0, 0": "EPERM",
            "SYS_unshare, CLONE_NEWUSER | 1": "EPERM",
            "SYS_clone, CLONE_NEWUSER | CLONE_FS": "EPERM",
            "SYS_ioctl, -1, TIOCSTI, 0": "EPERM",
            "SYS_ioctl, -1, TIOCSTI | 1L << 32, 0": "EPERM",
            "SYS_ioctl, -1, TIOCLINUX, 0": "EPERM",
            "SYS_clone3, 0, 0": "ENOSYS",
            "SYS_io_uring_setup, 0, 0": "ENOSYS",
            "SYS_socket, AF_VSOCK, -1, 0": "EAFNOSUPPORT",
            "SYS_socket, AF_PACKET, -1, 0": "EAFNOSUPPORT",
        }
        headers = [
            "errno",
            "sched",
            "stdio",
            "string",
            "unistd",
            "sys/ioctl",
            "sys/socket",
            "sys/syscall",
        ]
        lines = [f"#include <{header}.h>" for header in headers] + ["int main(void) {"]
        lines += [f"errno = 0; syscall({c}); puts(strerrorname_np(errno));" for c in refused]
        kerf.write("calls.c", "\n".join([*lines, "}"]))
        errors = works(kerf, "cc -D_GNU_SOURCE calls.c -o calls; ./calls").split()
        assert dict(zip(refused, errors, strict=True)) == refused

    @pytest.mark.skipif(platform.machine() != "x86_64", reason="the test is in x86 assembly")
    def test_a_foreign_system_call_kills(self, kerf):
        kerf.write("a.c", 'int main(void) { __asm__("mov $20, %eax; int $0x80"); }')
        status = shell(kerf, "cc a.c && exec ./a.out").status
        # A kernel built without 32-bit calls faults before the filter is asked.
        assert status - 128 in (signal.SIGSYS, signal.SIGSEGV)


class TestWorkloads:
    COMMIT = "echo a > a; git add a; git commit -qm one; git mv a b; git commit -qm two"

    def test_everyday_file_and_git_work(self, kerf):
        kerf.commit_all()
        works(kerf, f"{self.COMMIT}; sed -i s/a/b/ b; mkdir -p c/d; mv b c/d; mv c e; rm -rf e")
        assert kerf.git("log", "--format=%s") == "two\none\nStart\n"
        assert kerf.git("status", "--short") == " D b\n"

    def test_a_subfolder_of_a_repository(self, kerf):
        kerf.write("top", "")
        folder = kerf.write("sub/file", "").parent
        kerf.commit_all()
        assert works(kerf, f"{self.COMMIT}; git status --short", cwd=folder) == ""
        for path in ["../top", "../.git/config", "../.git/hooks/x"]:
            assert "Read-only file system" in shell(kerf, f"touch {path}", cwd=folder).stderr

    def test_a_linked_worktree(self, kerf):
        kerf.commit_all()
        linked = kerf.root / "linked"
        kerf.git("worktree", "add", "--quiet", linked)
        works(kerf, self.COMMIT, cwd=linked)
        assert kerf.git("log", "-1", "--format=%s", "linked") == "two\n"
        store = "../project/.git"
        for path in [".git", f"{store}/config", f"{store}/worktrees/linked/commondir"]:
            assert "Read-only file system" in shell(kerf, f"touch {path}", cwd=linked).stderr

    def test_a_submodule(self, kerf):
        kerf.commit_all()
        kerf.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", kerf.project, "sub")
        works(kerf, self.COMMIT, cwd=kerf.project / "sub")
        assert kerf.git("-C", "sub", "log", "-1", "--format=%s") == "two\n"

    @pytest.mark.parametrize("name", ["a b,c:d\\e", "--hide", "line\nbreak", "'\"$(x)*", "é語"])
    def test_a_workspace_with_an_odd_name(self, kerf, name):
        folder = kerf.root / name
        folder.mkdir()
        works(kerf, "echo made > file", cwd=folder)
        assert (folder / "file").read_text() == "made\n"

    @pytest.mark.parametrize("place", ["/mnt", "/tmp", "/var/tmp", "/run", "/dev/shm"])
    def test_a_workspace_at_any_place(self, kerf, place):
        # The mount may cover kerf itself, so a copy in the workspace is run.
        shutil.copy(BINARY, kerf.project)
        unit = shutil.ignore_patterns("unit")
        shutil.copytree(BINARY.parent / "lib", kerf.project / "lib", ignore=unit)
        script = f'mount --bind . {place}; cd {place}; shift; set -- ./kerf "$@"'
        prefix = in_namespaces(script, "--mount")
        works(kerf, "echo made > file", prefix=prefix, env={**kerf.env, "TMPDIR": "/tmp"})
        assert kerf.read("file") == b"made\n"

    def test_kerf_itself_in_user_and_network_namespaces(self, kerf):
        prefix = in_namespaces("true", "--net")
        assert works(kerf, "touch a; echo $$", prefix=prefix) == "2\n"

    def test_a_home_that_cannot_be_written(self, kerf):
        kerf.env["HOME"] = "/dev/null"
        works(kerf, "mkdir -p $XDG_CACHE_HOME; touch $XDG_CACHE_HOME/a")

    def test_threads_processes_sockets_and_terminals(self, kerf):
        code = """
            import asyncio, multiprocessing, os, socket, tempfile
            from multiprocessing import shared_memory

            async def echo(serve, connect, *address):
                await serve(lambda reader, writer: writer.write(b"hi"), *address)
                reader, _ = await connect(*address)
                assert await reader.read(2) == await asyncio.to_thread(bytes, b"hi")

            asyncio.run(echo(asyncio.start_server, asyncio.open_connection, "localhost", 8080))
            for path in ("own", tempfile.mktemp(), "\\0abstract"):
                asyncio.run(echo(asyncio.start_unix_server, asyncio.open_unix_connection, path))
            with multiprocessing.Pool(2) as pool:
                assert pool.map(abs, [-1, -2]) == [1, 2]
            shared_memory.SharedMemory(create=True, size=10).unlink()
            master, slave = os.openpty()
            os.write(slave, b"x")
            assert os.read(master, 1) == b"x"
        """
        works(kerf, python(code))

    def test_cmake_with_sanitizers_builds_incrementally(self, kerf):
        kerf.write("CMakeLists.txt", "project(a C)\nadd_executable(a a.c)\n")
        kerf.write("a.c", "int main(void) { return 0; }")
        works(kerf, "CFLAGS=-fsanitize=address cmake -B build; cmake --build build; build/a")
        assert "Building" not in works(kerf, "cmake --build build")

    def test_a_python_virtual_environment(self, kerf):
        script = f"{sys.executable} -m venv --without-pip env; env/bin/python -c 'print(1)'"
        assert works(kerf, script) == "1\n"

    def test_cargo(self, kerf):
        plant(kerf.home, ".cargo/config.toml", "")
        assert works(kerf, "cargo init -q --vcs none --name a; cargo run -q") == "Hello, world!\n"
        assert "Compiling" not in works(kerf, "cargo build 2>&1")

    def test_go(self, kerf):
        kerf.write("go.mod", "module a\n")
        kerf.write("a.go", "package a\nfunc A() {}\n")
        assert works(kerf, "go build -v 2>&1") == "a\n"
        assert works(kerf, "go build -v 2>&1") == ""

    def test_npm(self, kerf):
        plant(kerf.home, ".npmrc", "update-notifier=false\n")
        kerf.write("b/package.json", '{"name": "b", "version": "1.0.0"}')
        kerf.write("b/index.js", "console.log('from b')")
        kerf.write("package.json", '{"scripts": {"test": "node node_modules/b"}}')
        script = "export npm_config_offline=true; npm install ./$(npm pack -s ./b); npm test"
        assert "from b" in works(kerf, script)


class TestFallBack:
    @pytest.mark.parametrize(
        ("kind", "step"),
        [("user", "user namespace"), ("net", "network"), ("pid", "pid"), ("mnt", "mount")],
    )
    def test_without_namespaces_kerf_says_why_and_does_not_run_unasked(
        self, kerf, model, kind, step
    ):
        model.script(call("run_command", command="touch ran"), say("."))
        prefix = in_namespaces(NO_NAMESPACES.format(kind))
        run = kerf.run("exec", "--auto", "--json", "go", prefix=prefix)
        assert run.events("session")[0]["sandbox"] == "none"
        assert any("cannot create" in line and step in line for line in run.stdout.splitlines())
        assert run.events("tool_result")[0]["denied"]
        assert not (kerf.project / "ran").exists()
        assert not list((kerf.root / "tmp").iterdir())

    def test_a_killed_holder_is_replaced(self, kerf, model):
        def kill_holder(_request):
            (holder,) = processes_naming(f"{kerf.root}/tmp/kerf-")
            os.kill(holder, signal.SIGKILL)
            status = Path(f"/proc/{holder}/status")
            wait_until(lambda: "zombie" in status.read_text())
            return call("run_command", command="ls /tmp/a")

        model.script(call("run_command", command="touch /tmp/a"), kill_holder, say("."))
        kerf.run("exec", "--auto", "go")
        assert model.results()[1] == "/tmp/a\n"
        assert not list((kerf.root / "tmp").iterdir())
