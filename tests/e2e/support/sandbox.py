"""Runs scripts in the sandbox, and sets scenes for it."""

import shlex
import socket
import sys
import textwrap

import pytest

COMMIT = "echo a > a; git add a; git commit -qm one; git mv a b; git commit -qm two"
REFUSAL = {"full": "Read-only file system", "basic": "Permission denied"}

# These choose the values of the `level` fixture, which are otherwise full and basic.
at_every_level = pytest.mark.parametrize("level", ["full", "basic", "none"], indirect=True)
at_full = pytest.mark.parametrize("level", ["full"], indirect=True)
at_basic = pytest.mark.parametrize("level", ["basic"], indirect=True)


def shell(kerf, script, level=None, **options):
    flags = ["--sandbox", level] if level else []
    return kerf.run("sandbox", *flags, "--", "bash", "-c", script, **options)


def works(kerf, script, **options):
    run = shell(kerf, "set -e\n" + textwrap.dedent(script), **options)
    assert run.status == 0, run
    return run.stdout


def python(code):
    return f"{sys.executable} -c {shlex.quote(textwrap.dedent(code))}"


def in_namespaces(script, *kinds):
    """A prefix that starts kerf as root of a user namespace, after `script`."""
    return ["unshare", "--map-root-user", *kinds, "sh", "-ec", f'{script}; exec "$@"', "sh"]


def with_landlock(kerf, answer):
    """A prefix under which the kernel's answer about Landlock is "retval=ABI" or "error=NAME"."""
    kerf.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # LeakSanitizer cannot work under a tracer.
    call = "landlock_create_ruleset"
    return ["strace", "-fqqo", "/dev/null", "-e", call, "-e", f"inject={call}:{answer}:when=1"]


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
        try:
            socket.socket(socket.{family.name}).connect({address!r})
            print("reached")
        except OSError as error:
            print(error.strerror)
    """)
