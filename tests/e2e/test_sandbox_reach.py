"""The sockets, processes and system calls that a sandboxed command cannot reach."""

import os
import platform
import signal
import socket
import subprocess

import pytest
from support.sandbox import (
    at_basic,
    at_full,
    connect,
    in_namespaces,
    listen,
    python,
    shell,
    with_landlock,
    works,
)

pytestmark = pytest.mark.usefixtures("level")


def test_there_is_no_network(kerf, level):
    with listen(socket.AF_INET, ("127.0.0.1", 0)) as listener:
        attempt = connect(socket.AF_INET, listener.getsockname())
        assert works(kerf, attempt, level="none") == "reached\n"
        assert works(kerf, attempt) != "reached\n"
    if level == "full":
        assert works(kerf, "tail -n +2 /proc/net/route") == ""
    else:
        for kind in ["AF_INET, SOCK_DGRAM", "AF_INET6"]:
            assert (
                "unreachable" in shell(kerf, python(f"from socket import *; socket({kind})")).stderr
            )


@pytest.mark.parametrize("place", ["\0{}/abstract", "{}/home/s", "{}/project/s", "{}/tmp/s"])
def test_the_hosts_unix_sockets_are_out_of_reach(kerf, place):
    address = place.format(kerf.root)
    with listen(socket.AF_UNIX, address):
        attempt = connect(socket.AF_UNIX, address)
        assert works(kerf, attempt, level="none") == "reached\n"
        assert works(kerf, attempt) != "reached\n"


@at_basic
def test_before_landlock_fences_unix_sockets_only_stream_pairs_are_made(kerf):
    code = """
        from socket import *
        for make in [socket, socketpair]:
            for kind in [SOCK_STREAM, SOCK_DGRAM, SOCK_RAW]:
                try:
                    print(bool(make(AF_UNIX, kind)))
                except PermissionError:
                    print(False)
    """
    made = works(kerf, python(code), prefix=with_landlock(kerf, "retval=3")).split()
    assert made == ["False"] * 3 + ["True", "False", "False"]


def test_the_users_terminals_cannot_be_opened(kerf):
    master, slave = os.openpty()
    with open(master), open(slave):
        for attempt in [f": < {os.ttyname(slave)}", f": > {os.ttyname(slave)}"]:
            assert [shell(kerf, attempt, level).status for level in (None, "none")] == [1, 0]


def test_landlock_stops_what_a_read_only_mount_does_not(kerf):
    os.mkfifo(kerf.home / "fifo")
    prefix = in_namespaces(f"mount --bind {kerf.home} /mnt", "--mount")
    assert "Permission denied" in shell(kerf, ": <> /mnt/fifo", prefix=prefix).stderr
    works(kerf, ": <> /mnt/fifo", level="none", prefix=prefix)


def test_other_processes_cannot_be_signalled_traced_or_limited(kerf):
    seize = "import ctypes, sys; sys.exit(ctypes.CDLL(None).ptrace(0x4206, {}, 0, 0))"
    attempts = ["kill -0 {}", "cat /proc/{}/environ", "prlimit --pid {} --core=0", python(seize)]
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=kerf.env) as outside:
        script = "".join(f"{attempt} >&2 && echo yes\n" for attempt in attempts)
        assert shell(kerf, script.format(*[outside.pid] * 4)).stdout == ""
        assert shell(kerf, script.format(*[outside.pid] * 4), "none").stdout.count("yes") >= 3
    assert shell(kerf, "kill -0 $PPID || ls /proc/$PPID/fd/4/ /proc/$PPID/root/").stdout == ""


@at_full
def test_other_processes_cannot_be_seen(kerf):
    assert works(kerf, "echo /proc/[0-9]*") == "/proc/1 /proc/2\n"


def test_the_hosts_shared_memory_is_out_of_reach(kerf):
    prefix = in_namespaces("ipcmk --shmem 1 >&2", "--ipc")
    assert [shell(kerf, "ipcrm -m 0", at, prefix=prefix).status for at in (None, "none")] == [1, 0]


def test_a_command_has_no_capabilities(kerf):
    status = works(kerf, "grep -E 'CapPrm|CapEff|NoNewPrivs|Seccomp:' /proc/self/status")
    assert [int(value, 16) for value in status.split()[1::2]] == [0, 0, 1, 2]


def test_risky_system_calls_are_refused(kerf):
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
def test_a_foreign_system_call_kills(kerf):
    kerf.write("a.c", 'int main(void) { __asm__("mov $20, %eax; int $0x80"); }')
    status = shell(kerf, "cc a.c && exec ./a.out").status
    # A kernel built without 32-bit calls faults before the filter is asked.
    assert status - 128 in (signal.SIGSYS, signal.SIGSEGV)
