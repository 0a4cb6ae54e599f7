"""How a command starts and ends, which is the same at every level."""

import os
import signal

import pytest
from support.commands import Sleeper, processes_naming
from support.kerf import wait_until
from support.sandbox import at_every_level, shell, works

pytestmark = [pytest.mark.usefixtures("level"), at_every_level]


def test_output_and_exit_code_pass_through(kerf):
    run = shell(kerf, "echo out; echo err >&2; exit 7")
    assert (run.status, run.stdout) == (7, "out\n")
    assert run.stderr.endswith("err\n")
    assert shell(kerf, "kill -KILL $$").status == 137


def test_a_missing_program_is_127(kerf):
    run = kerf.run("sandbox", "--", "no-such-program")
    assert run.status == 127
    assert "no-such-program: command not found" in run.stderr


def test_only_listed_variables_are_passed(kerf):
    kerf.env |= {"OPENAI_API_KEY": "test-key", "CARGO_REGISTRY_TOKEN": "test-key"}
    kerf.env |= {"LC_TIME": "C", "CFLAGS": "-O1 -g", "PAGER": "less"}
    variables = works(kerf, "env")
    assert "test-key" not in variables
    assert {"LC_TIME=C", "CFLAGS=-O1 -g", "PAGER=cat"} <= set(variables.splitlines())


def test_named_variables_are_passed_but_never_the_key(kerf):
    kerf.env |= {"DATABASE": "shop", "OTHER": "no", "COPY": "test-key"}
    kerf.settings(pass_env=["DATABASE", "UNSET", "API_KEY", "COPY", "OTH*"])
    run = shell(kerf, "echo $DATABASE ${UNSET-unset} $API_KEY $COPY $OTHER")
    assert run.stdout == "shop unset\n"
    for notice in ["API_KEY holds a model's key", "COPY holds", "OTH* is not the name"]:
        assert notice in run.stderr


def test_the_key_cannot_be_read_from_kerfs_process(kerf, level):
    script = """
        until [ -e pid ]; do sleep 0.02; done; cd /proc/$(cat pid) || exit 0
        cat environ cmdline task/*/environ /proc/$PPID/environ
        : < mem && echo opened $((6 * 7))
    """
    process = kerf.start("sandbox", "--api-key", "test-key", "--", "bash", "-c", script)
    kerf.write("new", str(process.pid)).rename(kerf.project / "pid")
    seen = kerf.finish(process).stdout
    assert "test-key" not in seen
    assert ("--api-key" in seen) == (level != "full")
    assert ("opened 42" in seen) <= (level == "none" and os.geteuid() == 0)


def test_a_command_inherits_no_signal_state_or_descriptors(kerf):
    def disturb():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGQUIT, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    start = ("sandbox", "--")
    run = kerf.run(*start, "grep", "^Sig[BI]", "/proc/self/status", preexec_fn=disturb)
    standard_signals = 2**31 - 1
    assert [int(mask, 16) & standard_signals for mask in run.stdout.split()[1::2]] == [0, 0]
    assert kerf.run(*start, "false", preexec_fn=disturb).status == 1
    with open(kerf.write("open", "")) as file:
        run = kerf.run(*start, "ls", "/proc/self/fd", pass_fds=[file.fileno()])
    assert run.stdout.split() == ["0", "1", "2", "3"]


def test_detached_children_end_with_the_command(kerf):
    sleeper = Sleeper()
    script = f"{sleeper} & (setsid {sleeper} &); until [ -e go ]; do sleep 0.02; done"
    process = kerf.start("sandbox", "--", "bash", "-c", script)
    wait_until(lambda: sleeper.count() == 2)
    kerf.write("go", "")
    assert kerf.finish(process).status == 0
    assert sleeper.count() == 0


def test_nothing_outlives_a_killed_kerf(kerf, level):
    sleeper = Sleeper()
    litter = "(cd $TMPDIR; mkdir -p a/b; ln -s $OLDPWD a/link; chmod 0 a/b a);"
    script = f"trap '' TERM HUP; {litter * (level != 'none')} setsid {sleeper} & {sleeper}"
    kept = kerf.write("kept", "")
    process = kerf.start("sandbox", "--", "bash", "-c", script)
    wait_until(lambda: sleeper.count() == 2)
    process.kill()
    wait_until(lambda: sleeper.count() == 0 and not processes_naming(f"{kerf.root}/"))
    assert not list((kerf.root / "tmp").iterdir())
    assert kept.exists()
