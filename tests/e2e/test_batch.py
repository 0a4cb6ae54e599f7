"""kerf batch, with real GNU Parallel, git and sshd."""

import contextlib
import json
import random
import shutil
import signal
import threading
from collections import Counter
from pathlib import Path

import pytest
from support.kerf import wait_until
from support.model import Reply, call, failure, say
from support.orphans import Orphans
from support.server import Server
from support.ssh import make_hosts

COMMIT = "git -c user.name=A -c user.email=a@example.org commit -q"


class Agent:
    """A model that runs a prompt as a command, unless it starts with `say`, and then answers."""

    def __init__(self, model):
        self.asked, self.refused = [], set()
        self.holds = lambda prompt: False
        self.held, self.release = [], threading.Event()
        model.script(*[self._answer] * 500)

    def _answer(self, request):
        prompt = [m["content"] for m in request["messages"] if m["role"] == "user"][-1]
        if request["messages"][-1]["role"] == "tool":
            if self.holds(prompt):
                self.held.append(prompt)
                return Reply([self.release, *say("Ran it.").parts])
            return say("Ran it.")
        self.asked.append(prompt)
        if prompt in self.refused:
            return failure(400, "Not today")
        return say(prompt) if prompt.startswith("say") else call("run_command", command=prompt)


@pytest.fixture
def agent(kerf, model):
    kerf.write("a.txt", "one\ntwo\n")
    kerf.write("old.txt", "old\n")
    kerf.write("sub/inner.txt", "inner\n")
    kerf.commit_all()
    return Agent(model)


@pytest.fixture
def hosts(kerf):
    both = make_hosts(kerf, "ash", "elm")
    yield both
    for host in both:
        host.close()


def listing(kerf, *tasks):
    lines = [task if isinstance(task, str) else json.dumps(task) for task in tasks]
    (kerf.root / "tasks.txt").write_text("\n".join(lines) + "\n")
    return kerf.root / "tasks.txt"


def results(kerf):
    return kerf.root / "tasks-results"


def summary(kerf):
    return json.loads((results(kerf) / "summary.json").read_text())["tasks"]


def states(kerf):
    return [task["state"] for task in summary(kerf)]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def leftovers(kerf):
    """Parallel keeps a cache of its own."""
    own = [path for path in kerf.home.rglob("*") if path.is_file() and "kerf" in path.parts]
    return own + list((kerf.root / "tmp").iterdir()) + list(results(kerf).glob(".queue"))


def writers(count):
    return [{"name": f"t{n}", "prompt": f"echo {n} > {n}.txt"} for n in range(count)]


def test_patches_apply_and_running_again_resumes(kerf, agent):
    busy = (
        f"rm old.txt; printf '\\0\\377' > blob; git add -A; {COMMIT} -m x; git branch made;"
        " sed -i s/two/2/ a.txt; git init -q nest; echo egg > 'nest/a b'"
    )
    odd = "say $(touch pwned) `touch pwned` '\" {} {#} {= system 'touch pwned' =} ::: é\nmore"
    kerf.env.update(MODEL_PRICE_INPUT="100", MODEL_PRICE_OUTPUT="1000")
    kerf.write("a.txt", "staged\n")
    kerf.git("add", "a.txt")
    before = snapshot(kerf.project)
    agent.refused.add("say no")
    tasks = listing(kerf, {"name": "busy", "prompt": busy}, {"prompt": odd}, "say no")

    # As under a git hook.
    hooked = {**kerf.env, "GIT_INDEX_FILE": str(kerf.project / ".git/index")}
    run = kerf.run("batch", tasks, env=hooked)
    assert (run.status, states(kerf)) == (1, ["done", "done", "failed"]), run
    assert run.stdout == (results(kerf) / "summary.txt").read_text()
    assert " ".join(run.stdout.split("\n")[1].split()[:7]) == "busy done 4 +2 -2 2020 $0.22"
    assert "Not today" in run.stdout and "1 task is not done" in run.stderr
    assert snapshot(kerf.project) == before and leftovers(kerf) == []
    first, second, _ = summary(kerf)
    assert (results(kerf) / second["name"] / "answer.md").read_text() == odd + "\n"
    assert "patch" not in second and not list(kerf.root.rglob("pwned"))
    events = (results(kerf) / "busy/events.jsonl").read_text().splitlines()
    opened = json.loads(events[0])
    assert (opened["mode"], opened["sandbox"]) == ("auto", "full")
    assert json.loads(events[-1])["type"] == "turn_end"

    kerf.git("reset", "--quiet", "--hard")
    kerf.git("apply", results(kerf) / first["patch"])
    assert [kerf.read(name) for name in ("a.txt", "blob", "nest/a b")] == [
        b"one\n2\n",
        b"\0\xff",
        b"egg\n",
    ]
    assert not (kerf.project / "old.txt").exists()

    # In another order, with one task less, and as Windows would save it.
    agent.refused.clear()
    agent.asked.clear()
    again = json.dumps({"Prompt": busy, "NAME": "busy", "branch": None})
    tasks.write_bytes(f"\ufeff```jsonl\r\n# a\r\n// b\r\n\r\n  say no \r\n{again}\r\n```".encode())
    run = kerf.run("batch", tasks, "--json")
    assert run.status == 0 and agent.asked == ["say no"]
    assert json.loads(run.stdout)["tasks"][1] == first and states(kerf) == ["done", "done"]


def test_ctrl_c_stops_all_and_a_second_run_is_refused(kerf, agent):
    agent.holds = lambda prompt: True
    tasks = listing(kerf, *writers(2))
    with Orphans() as orphans:
        process = kerf.start("batch", "-j", "1", tasks)
        wait_until(lambda: agent.held)
        rival = kerf.run("batch", tasks)
        assert rival.status == 1 and "Another kerf batch is using" in rival.stderr
        process.send_signal(signal.SIGINT)
        assert kerf.finish(process).status == 130
        orphans.wait_gone()
    assert states(kerf) == ["stopped", "waiting"] and leftovers(kerf) == []


def test_a_bad_list_is_refused_by_its_line_before_anything_runs(kerf, agent):
    for line, complaint in [
        (b'{"prompt": "a"', "must be one whole object"),
        (b'[{"prompt": "a"}]', "This is a JSON array"),
        (b'{"prompt": "a", "repo": "b"}', 'but no "repo"'),
        (b'{"prompt": 1}', 'Give "prompt" once, as a string'),
        (b'{"name": "b"}', "has no prompt"),
        (b'{"prompt": "a", "name": "../b"}', "A name has up to 64"),
        (b'{"prompt": "a", "name": "FIRST"}', "Line 1 has the name first too"),
        (b'{"prompt": "a", "repository": "https://me:pw@example.org/a"}', "the password"),
        (b'{"prompt": "a", "repository": "../tmp/none"}', "Cannot use"),
        (b'{"prompt": "a", "branch": "--all"}', "has no commit at --all"),
        (b"https://example.org/a.git", "a repository, not a prompt"),
        (b"../project", "a repository, not a prompt"),
        (b"caf\xe9", "not UTF-8"),
    ]:
        tasks = kerf.root / "tasks.txt"
        tasks.write_bytes(b'{"prompt": "say", "name": "first"}\r\n\r\n' + line)
        run = kerf.run("batch", tasks)
        assert run.status == 2 and "tasks.txt, line 3: " in run.stderr and complaint in run.stderr
    assert agent.asked == []


def test_wrong_usage_is_named(kerf, agent):
    tasks = listing(kerf, "say")
    for words, status, complaint in [
        (["batch"], 2, "takes a list"),
        (["batch", tasks, "--jobs", "0"], 2, "--jobs must be"),
        (["batch", tasks, "--hosts", "a,b;c"], 2, '"b;c" is not HOST'),
        (["batch", tasks, "--hosts", "a", "--api-key", "k"], 2, "sends no key"),
        (["batch", tasks, "--results", "."], 1, "holds other files"),
        (["exec", "a", "--jobs", "2"], 2, "are for kerf batch"),
    ]:
        run = kerf.run(*words)
        assert run.status == status and complaint in run.stderr, run


def test_a_parallel_that_is_missing_or_another_is_named(kerf, agent):
    tasks, programs = listing(kerf, "say"), kerf.project / "bin"
    kerf.write("bin/git", f'#!/bin/sh\nexec {shutil.which("git")} "$@"\n').chmod(0o755)
    kerf.env["PATH"] = str(programs)
    run = kerf.run("batch", tasks)
    assert run.status == 1 and "needs GNU Parallel" in run.stderr
    kerf.write("bin/parallel", "#!/bin/sh\necho 'parallel [OPTIONS] command'\n").chmod(0o755)
    run = kerf.run("batch", tasks)
    assert run.status == 1 and "is not GNU Parallel" in run.stderr
    assert "! parallel    kerf batch needs GNU Parallel" in kerf.run("doctor").stdout


@pytest.mark.slow
def test_one_prompt_runs_in_each_kind_of_repository(kerf, agent):
    kerf.git("checkout", "--quiet", "-b", "side")
    kerf.write("side.txt", "")
    kerf.commit_all()
    kerf.git("checkout", "--quiet", "main")
    address, odd = f"file://{kerf.project}", kerf.root / "it's {} $(shallow)"
    kerf.git("clone", "--quiet", "--depth=1", "--branch=side", address, odd)
    kerf.git("init", "--quiet", "--object-format=sha256", "../new")
    kerf.git("-C", "../new", "commit", "--quiet", "--allow-empty", "--message", "Start")
    sides = [{"repository": place, "branch": "side"} for place in (".", address)]
    tasks = listing(kerf, ".", "sub", str(odd), "../new", *sides, f"{address}/none")
    run = kerf.run("batch", tasks, "git log --oneline | wc -l > seen; ls >> seen")
    assert states(kerf) == ["done"] * 6 + ["failed"], run
    assert "Cannot check out the repository" in summary(kerf)[-1]["message"]
    patches = [(results(kerf) / task["patch"]).read_text() for task in summary(kerf)[:6]]
    assert [("+2\n" in patch, "+side.txt" in patch) for patch in patches] == [
        *[(False, False)] * 2,
        (False, True),
        (False, False),
        *[(True, True)] * 2,
    ]
    assert "+++ b/sub/seen" in patches[1] and leftovers(kerf) == []
    assert "✓ parallel    GNU parallel" in kerf.run("doctor").stdout


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["full", "basic", "none"])
def test_what_the_sandbox_hides_or_git_converts_is_no_change(kerf, agent, sandbox):
    for name in (".env", "test.pem", ".agents/sessions/a.jsonl", ".agents/settings.json"):
        kerf.write(name, "{}\n")
    kerf.write("dos.txt", b"caf\xe9\r\n")
    kerf.commit_all()
    with (kerf.home / ".gitconfig").open("a") as file:
        file.write("[diff]\nnoprefix = true\nexternal = false\n[color]\nui = always\n")
    prompt = "printf 'b\\r\\n' >> dos.txt; chmod +x a.txt; ln -sf a.txt old.txt; seq 500000 > long"
    assert kerf.run("batch", listing(kerf, prompt), "--sandbox", sandbox).status == 0
    (task,) = summary(kerf)
    kerf.git("apply", "--index", "--whitespace=nowarn", results(kerf) / task["patch"])
    changed = kerf.git("diff-index", "--name-only", "HEAD").split()
    assert changed == ["a.txt", "dos.txt", "long", "old.txt"]
    assert (task["files"], task["added"]) == (4, 500002)
    assert kerf.read("dos.txt") == b"caf\xe9\r\nb\r\n" and leftovers(kerf) == []


@pytest.mark.slow
def test_an_edited_task_runs_again_and_a_repeated_one_runs_twice(kerf, agent):
    assert kerf.run("batch", listing(kerf, {"name": "a", "prompt": "say 1"}, "say x")).status == 0
    tasks = listing(kerf, "say x", "say x", {"name": "a", "prompt": "say 2"})
    for _ in range(2):
        piped = kerf.run("batch", "-", "--results", results(kerf), stdin=tasks.read_bytes())
        assert piped.status == 0 and states(kerf) == ["done"] * 3
    assert Counter(agent.asked) == {"say 1": 1, "say 2": 1, "say x": 2}
    answers = sorted(results(kerf).glob("a*/answer.md"))
    assert [answer.read_text() for answer in answers] == ["say 2\n", "say 1\n"]


@pytest.mark.slow
def test_tasks_end_with_a_batch_that_is_killed(kerf, agent):
    agent.holds = lambda prompt: True
    tasks = listing(kerf, *writers(3))
    with Orphans() as orphans:
        process = kerf.start("batch", "-j", "2", tasks)
        wait_until(lambda: len(agent.held) == 2)
        process.kill()
        process.wait()
        orphans.wait_gone()
    assert len(agent.asked) == 2
    agent.release.set()
    assert kerf.run("batch", tasks).status == 0 and leftovers(kerf) == []


def at_work(host):
    return len(list(host.root.glob("tmp/kerf-batch-*/work/[0-9]*.txt")))


def assert_every_patch_applies(kerf, count):
    assert states(kerf) == ["done"] * count
    for number, task in enumerate(summary(kerf)):
        kerf.git("apply", results(kerf) / task["patch"])
        assert kerf.read(f"{number}.txt") == b"%d\n" % number


@pytest.mark.slow
def test_20_tasks_on_two_hosts_finish_on_resume_after_one_is_lost(kerf, model, agent, hosts):
    ash, elm = hosts
    kerf.write("large", random.Random(1).randbytes(1 << 20))
    kerf.commit_all()
    ash.boot()
    elm.boot()
    command = ("batch", listing(kerf, *writers(20)), "--hosts", "ash,elm", "--jobs", "2")
    agent.holds = lambda prompt: int(prompt.split()[1]) >= 8
    process = kerf.start(*command)
    wait_until(lambda: len(agent.held) == 4)
    assert (at_work(ash), at_work(elm)) == (2, 2)
    ash.power_off()

    def lost():
        return [p for p in results(kerf).glob("*/result.json") if '"lost"' in p.read_text()]

    wait_until(lambda: len(lost()) == 2)
    process.send_signal(signal.SIGINT)
    assert kerf.finish(process).status == 130
    assert Counter(states(kerf)) == {"done": 8, "lost": 2, "stopped": 2, "waiting": 8}
    assert {task["host"] for task in summary(kerf)[:8]} == {"ash", "elm"}
    assert elm.files() == []

    agent.release.set()
    agent.asked.clear()
    run = kerf.run(*command)
    assert run.status == 0, run
    assert sorted(agent.asked) == sorted(task["prompt"] for task in writers(20)[8:])
    assert_every_patch_applies(kerf, 20)
    assert {task["host"] for task in summary(kerf)[8:]} == {"elm"}
    assert {headers["Authorization"] for headers in model.headers} == {"Bearer ash", "Bearer elm"}
    assert elm.files() == [] and leftovers(kerf) == []
    assert len((results(kerf) / "joblog.tsv").read_text().splitlines()) == 1 + 12


@pytest.mark.slow
def test_the_tasks_of_a_host_that_goes_silent_move_to_the_other(kerf, agent, hosts):
    ash, elm = hosts
    ash.boot()
    elm.boot()
    agent.holds = lambda prompt: True
    process = kerf.start("batch", listing(kerf, *writers(4)), "--hosts", "ash,elm", "-j", "1")
    wait_until(lambda: len(agent.held) == 2)
    ash.silent = True
    agent.release.set()
    run = kerf.finish(process)
    assert run.status == 0 and "lost (ash). Timeout, server" in run.stderr, run
    assert_every_patch_applies(kerf, 4)
    assert ash.files() == []


@pytest.mark.slow
def test_the_only_host_is_cut_off_dies_and_comes_back(kerf, agent, hosts):
    ash = hosts[0]
    ash.boot()
    agent.holds = lambda prompt: True
    command = ("batch", listing(kerf, *writers(3)), "--hosts", "ash", "--jobs", "2")
    for held, lose in [(2, ash.cut_wires), (4, ash.power_off)]:
        wait_until(lambda: ash.files() == [], ash.files)
        process = kerf.start(*command)
        wait_until(lambda held=held: len(agent.held) == held)
        lose()
        assert (kerf.finish(process).status, states(kerf)) == (1, ["lost", "lost", "waiting"])
    assert kerf.run(*command).status == 1 and at_work(ash) == 2

    ash.boot()
    agent.release.set()
    assert kerf.run(*command).status == 0
    assert ash.files() == []
    assert_every_patch_applies(kerf, 3)


@pytest.mark.slow
def test_a_host_without_kerf_is_named_and_passed_over(kerf, agent, hosts):
    (hosts[0].root / "bin/kerf").unlink()
    for host in hosts:
        host.boot()
    run = kerf.run("batch", listing(kerf, *writers(2)), "--hosts", "ash,elm", "--jobs", "1")
    assert run.status == 0 and "lost (ash)" in run.stderr and "kerf: not found" in run.stderr
    assert hosts[0].files() == []


def command_lines(pid):
    """Of a process and all below it."""
    lines = []
    with contextlib.suppress(OSError):
        lines.append(Path(f"/proc/{pid}/cmdline").read_bytes())
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            lines += [line for child in file.read_text().split() for line in command_lines(child)]
    return lines


@pytest.mark.slow
def test_a_host_with_no_model_uses_a_remote_provider(kerf, model, agent, hosts):
    ash = hosts[0]
    for name in ("MODEL", "BASE_URL", "API_KEY"):
        del ash.env[name]
    ash.boot()
    agent.holds = lambda prompt: True
    long = {"prompt": "say " + "é {} " * 30000}
    command = ("batch", listing(kerf, *writers(1), long), "--hosts", "ash")
    assert kerf.run(*command).status == 1 and states(kerf) == ["failed"] * 2
    with Server(kerf, token=None) as server:
        process = kerf.start(*command, "--remote-provider", server.url)
        wait_until(lambda: agent.held)
        lines = b"\n".join(command_lines(process.pid) + command_lines(ash.process.pid))
        assert b"--batch-link" in lines and b"kerf\0--batch-worker" in lines
        for kept in (lines, *snapshot(results(kerf)).values()):
            assert server.token.encode() not in kept and b"test-key" not in kept
        agent.release.set()
        assert kerf.finish(process).status == 0
    assert long["prompt"].strip() in agent.asked
    assert {headers["Authorization"] for headers in model.headers} == {"Bearer test-key"}


@pytest.mark.slow
def test_a_long_list_ends_once_no_host_is_left(kerf, agent, hosts):
    for host in hosts:
        host.boot()
        host.power_off()
    run = kerf.run("batch", listing(kerf, *writers(2000)), "--hosts", "ash,elm", "--jobs", "9")
    assert run.status == 1 and "No host is left" in run.stderr
    assert set(states(kerf)) == {"lost", "waiting"} and leftovers(kerf) == []
