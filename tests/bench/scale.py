"""What many sessions, long sessions and large inputs cost."""

import json
import os
import threading
import time
from collections import deque

from driver import Pty
from support.model import Reply, call, calls, ending, say
from support.requests import is_summary

SECTION = """## Step {0}

The **total** is rounded in `cart/total.py`, once for each line, so it drifts by a cent when
a coupon applies. See [the note](https://example.org/{0}) on *half-even* rounding.

- round once, at the end
- keep `Decimal` throughout

```python
def total_{0}(lines: list[Line], rate: float = 0.2) -> Decimal:
    # Rounding happens last.
    net = sum(line.price * line.count for line in lines if line.name != "gift")
    return round(net * (1 + rate), 2)
```

"""


def store_session(kerf, count):
    """A saved session named `count`, of that many messages, which ends in ¶."""
    records = [{"type": "header", "format": 1, "system": "", "tools": []}]
    for number in range(count // 2):
        records.append({"type": "user", "text": f"Question {number}"})
        records.append({"type": "assistant", "text": SECTION.format(number), "stop": "end"})
    records.append({"type": "user", "text": "¶"})
    kerf.write(f".agents/sessions/{count}.jsonl", "\n".join(map(json.dumps, records)))


def work_forever(kerf, model):
    """Each turn reads a file; every tenth also edits and runs a command. Counts turns."""
    kerf.write("source.py", SECTION.format(0) * 4)
    kerf.write("count.txt", "0\n")
    kerf.commit_all()
    done = threading.Semaphore(0)
    turns = [0]

    def answer(request):
        if is_summary(request):
            return say(SECTION.format("summary") * 4, size=2000)
        turn = turns[0]
        if not any(message["role"] == "tool" for message in request["messages"][-3:]):
            wanted = [("read_file", {"path": "source.py", "offset": 1 + turn % 7})]
            if turn % 10 == 0:
                content = {"path": "count.txt", "content": f"{turn + 1}\n", "overwrite": True}
                wanted += [("write_file", content), ("run_command", {"command": "cat count.txt"})]
            reply = calls(*wanted)
        else:
            turns[0] += 1
            done.release()
            reply = say(SECTION.format(turn), size=200)
        usage = {"prompt_tokens": len(model.bodies[-1]) // 4, "completion_tokens": 100}
        return Reply([*reply.parts[:-2], *ending(usage=usage)[1:]])

    for log in "requests", "bodies", "headers":
        setattr(model, log, deque(maxlen=1))
    model.script(*[answer] * 20_000)
    return done


def take_turn(pty, done, text):
    os.write(pty.fd, f"{text}\r".encode())
    while not done.acquire(blocking=False):
        pty.drain(0.002)
    pty.drain(0.04)


def sessions(kerf, model):
    done = work_forever(kerf, model)
    with Pty(kerf, "--auto") as pty:
        pty.settle()
        for number in range(10):
            take_turn(pty, done, f"{'/new ' if number else ''}Look at the source")
            for _ in range(9):
                take_turn(pty, done, "Look again")
        pty.settle(2)
        assert len(kerf.journals()) == 10
        yield "PSS of ten live sessions, of ten turns each (MB)", pty.pss_mb()


def marathon(kerf, model):
    kerf.settings(context_window=32_000)
    done = work_forever(kerf, model)
    with Pty(kerf, "--auto") as pty:
        pty.settle()
        spent = 0
        for turn in range(1, 5001):
            take_turn(pty, done, f"Look at the source again, for the {turn}th time")
            if turn % 500 == 0:
                pty.settle()
                spent, before = pty.cpu_seconds(), spent
                yield f"PSS after {turn:,} turns (MB)", pty.pss_mb()
                yield f"of which kerf's own, after {turn:,} turns (MB)", pty.own_mb()
                yield f"CPU for each of the 500 turns up to {turn:,} (ms)", (spent - before) * 2
    yield "turns on record", kerf.journals()[0].read_text().count('"type":"turn_end"')


def flood(kerf, model):
    peaks = []

    def measure(_):
        peaks.append(pty.peak_mb())
        return say("¶")

    command = "yes 'a line of build output' | head -c 200000000"
    for _ in range(3):
        model.script(call("run_command", command=command), measure)
        with Pty(kerf, "--auto") as pty:
            pty.settle()
            pty.delay("go\r", "¶")
        yield "peak RSS of the screen under 200 MB of output (MB)", peaks[-1]
    yield "first request (KB)", len(model.bodies[0]) / 1000


def grow_session(kerf, model, count):
    store_session(kerf, count)
    with Pty(kerf, "--resume", str(count)) as pty:
        yield "resume", (pty.until("¶") - pty.started) * 1000
        pty.settle()
        yield "search it all", pty.delay("\x13§", "match")


def grow_repository(kerf, model, count):
    if not (kerf.project / ".git").exists():
        for number in range(count):
            kerf.write(f"§{number // 100}/f{number}.py", f"def f{number}(): pass\n")
        time.sleep(1)  # git reads a file again if it is as new as the index.
        kerf.commit_all()
    for what, name, arguments in (
        ("grep", "grep", {"pattern": "f7777\\b"}),
        ("glob", "glob", {"pattern": "**/f7*.py"}),
        ("a direct command", "run_command", {"command": "true"}),
    ):
        yield what, kerf.tool(name, **arguments)["duration_ms"]
    with Pty(kerf) as pty:
        pty.settle()
        yield "complete a mention", pty.delay("@f999", "§")


def grow_diff(kerf, model, count):
    lines = [f"    total += weigh(items[{number}])\n" for number in range(count)]
    kerf.write("big.py", "".join(lines))
    lines[::10] = [line.replace("weigh", "count") for line in lines[::10]]
    write = call("write_file", path="big.py", content="".join(lines), overwrite=True)
    model.script(write, say("¶"))
    with Pty(kerf) as pty:
        pty.settle()
        yield "show it", pty.delay("go\r", "Apply")
        pty.drain(1)
        yield "apply it", pty.delay("y", "¶")
    began = time.perf_counter()
    assert kerf.run("undo", "--yes").status == 0
    yield "undo it", (time.perf_counter() - began) * 1000


def growth(kerf, model):
    for measure, unit, counts in (
        (grow_session, "messages", (1000, 10_000, 100_000)),
        (grow_repository, "files", (1000, 10_000, 100_000)),
        (grow_diff, "lines, a tenth changed", (1000, 10_000, 100_000)),
    ):
        for count in counts:
            kerf.project = kerf.root / f"{measure.__name__}-{count}"
            for _ in range(5):
                for what, took in measure(kerf, model, count):
                    yield f"{count:,} {unit}: {what} (ms)", took
