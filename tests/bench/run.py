"""Measures a release build. docs/performance.md gives the method; scripts/bench runs it."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from pathlib import Path

from checking import checking
from driver import Pty
from memory import memory
from patterns import patterns
from scale import SECTION, flood, growth, marathon, sessions, store_session
from support.commands import Sleeper
from support.crowd import crowd
from support.kerf import Kerf, wait_until
from support.model import Model, Reply, call, calls, chunk, ending, say
from support.requests import route


def launch(kerf, model):
    for _ in range(20):
        with Pty(kerf) as pty:
            pty.until("kerf")
            pty.delay("§", "§")
            yield "launch to input ready (ms)", (time.perf_counter() - pty.started) * 1000
            arrivals = []
            model.script(lambda _, log=arrivals: log.append(time.perf_counter()) or say("¶"))
            pty.delay("\r", "¶")
            yield "launch to prompt sent (ms)", (arrivals[0] - pty.started) * 1000


def crowded(kerf, model):
    crowd(kerf)
    for figure, value in launch(kerf, model):
        yield f"200 tools, 100 skills: {figure}", value


def idle(kerf, model):
    model.script(say(SECTION.format(1) + "¶"))
    with Pty(kerf) as pty:
        pty.settle(2)
        yield "idle PSS (MB)", pty.pss_mb()
        pty.delay("hello\r", "¶")
        pty.settle(2)
        before = pty.wakes()
        time.sleep(10)
        yield "wakes in 10 s of idling after a turn", pty.wakes() - before


def keys(kerf, _):
    for count in 10, 10_000:
        store_session(kerf, count)
        with Pty(kerf, "--resume", str(count)) as pty:
            yield f"resume {count:,} messages (ms)", (pty.until("¶") - pty.started) * 1000
            pty.settle()
            for _ in range(60):
                yield f"keystroke to echo, {count:,} messages (ms)", pty.delay("§", "§")
                pty.settle(0.03)


def stream(kerf, model):
    text = "".join(SECTION.format(number) for number in range(300))[:100_000] + "\n\n¶"
    deltas = [chunk({"content": text[at : at + 20]}) for at in range(0, len(text), 20)]
    for _ in range(3):
        model.script(Reply([part for delta in deltas for part in (delta, 0.002)] + ending()))
        with Pty(kerf) as pty:
            pty.settle()
            cpu, received = pty.cpu_seconds(), pty.received
            pty.delay("go\r", "¶")
            pty.settle()
            yield "CPU to stream 100 KB (s)", pty.cpu_seconds() - cpu
            yield "drawn for it (KB)", (pty.received - received) / 1000


def browse(kerf, _):
    for shape, per_folder in ("in 500 folders", 100), ("in one folder", 50_000):
        kerf.project = kerf.root / f"tree-{per_folder}"
        for number in range(50_000):
            folder = f"§{number // per_folder:03}/" if per_folder < 50_000 else ""
            kerf.write(f"{folder}§{number:05}.txt", "text\n")
        kerf.commit_all()
        kerf.write("new.txt", "text\n")
        for _ in range(7):
            with Pty(kerf) as pty:
                pty.settle()
                yield f"Ctrl+E to the tree, 50,000 files {shape} (ms)", pty.delay("\x05", "§")
                began = time.perf_counter()
                took = pty.until("1 changed") - began
                yield f"and on to git's marks, {shape} (ms)", took * 1000


def timed(kerf, *command):
    began = time.perf_counter()
    subprocess.run(command, cwd=kerf.project, env=kerf.env, check=True, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - began) * 1000


def steps(kerf, model, flag, count, thinking, name, **arguments):
    """Milliseconds from each reply that calls the tool to the next request."""
    asked, answered = [], []

    def reply(_):
        asked.append(time.perf_counter())
        time.sleep(thinking)
        answered.append(time.perf_counter())
        return call(name, **arguments) if len(asked) <= count else say("Done.")

    model.script(*[reply] * (count + 1))
    results = kerf.run("exec", flag, "--json", "go").events("tool_result")
    assert len(results) == count and not any(result["error"] for result in results), results
    return [(end - start) * 1000 for start, end in zip(answered, asked[1:], strict=False)]


def commands(kerf, model):
    for files, thinking in (10, 0.02), (50_000, 0.3):
        kerf.project = kerf.root / f"tree-{files}"
        for number in range(files):
            kerf.write(f"{number // 100}/{number}", "text\n")
        time.sleep(1)  # git reads a file again if it is as new as the index.
        kerf.commit_all()
        os.sync()
        for _ in range(40):
            time.sleep(thinking)
            yield f"{files:,} files: bash -c true (ms)", timed(kerf, "bash", "-c", "true")
            yield f"{files:,} files: git status (ms)", timed(kerf, "git", "status", "--porcelain")
        for what, flag, name, arguments in (
            ("a step that runs no command", "--auto", "read_file", {"path": "0/0"}),
            ("a step with a staged true", "--review", "run_command", {"command": "true"}),
            ("a step with a direct true", "--auto", "run_command", {"command": "true"}),
        ):
            for took in steps(kerf, model, flag, 40, thinking, name, **arguments):
                yield f"{files:,} files: {what} (ms)", took


def escape(kerf, model):
    """From Esc until the screen says that the turn has stopped and no command's process is left."""
    sleeper, never = Sleeper(), threading.Event()
    endless = Reply([chunk({"content": "¶"}), never])
    sleep = call("run_command", command=f"echo ¶; {sleeper}")
    four = calls(*[("task", {"prompt": f"{n}", "agent": "review"}) for n in range(4)])
    streaming_four = Reply([*four.parts[:-3], *endless.parts])
    for what, reply, subagent, requests, sleeps in (
        ("a stream", endless, None, 1, 0),
        ("a command", sleep, None, 1, 1),
        ("four subagents that stream", four, endless, 5, 0),
        ("a stream and four subagents in commands", streaming_four, sleep, 5, 4),
    ):
        for _ in range(15):
            route(model, reply, say("§"), subagent=subagent)
            model.requests.clear()
            with Pty(kerf) as pty:
                pty.settle()
                # Until a terminal has told its attributes, an Esc may be the start of that.
                os.write(pty.fd, b"\x1b[?62cgo\r")
                wait_until(lambda n=(requests, sleeps): (len(model.requests), sleeper.count()) == n)
                pty.drain(0.2)
                took = pty.delay("\x1b", "·")  # Of "Stopped.", only what differs is sent.
                assert sleeper.count() == 0
                pty.delay("more\r", "§")
                yield f"Esc ends {what} (ms)", took


def main():
    every = (
        launch,
        crowded,
        idle,
        keys,
        stream,
        browse,
        commands,
        escape,
        flood,
        sessions,
        marathon,
        growth,
        memory,
        patterns,
        checking,
    )
    scenarios = {f.__name__: f for f in every}
    for name in sys.argv[1:] or scenarios:
        samples = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder:
            model = Model()
            kerf = Kerf(Path(folder), model.url)
            del kerf.env["G_SLICE"]
            for figure, value in scenarios[name](kerf, model):
                samples[figure].append(value)
            model.close()
        for figure, values in samples.items():
            spread = f"median of {len(values)}, at most {max(values):.2f}"
            print(f"{figure:<58} {statistics.median(values):8.2f}  {spread}")


if __name__ == "__main__":
    main()
