"""Several sessions work at once in one process, each on many threads. `scripts/test --races` runs
this under ThreadSanitizer, where any report fails it."""

import itertools
import threading

import pytest
from support.kerf import wait_until
from support.mcp import configure, small
from support.model import Reply, call, calls, say
from support.requests import everything, is_subagent, is_summary, results, task_of

SESSIONS = ("ash", "birch", "cedar")
CODE = "".join(f"def price_{n}(net):\n    return round(net * {n})\n" for n in range(20))
LOOKS = [
    ("read_file", {"path": "cart.py"}),
    ("read_file", {"path": "cart.c"}),
    ("grep", {"pattern": "round"}),
    ("glob", {"pattern": "*.py"}),
    ("tree", {}),
]


class Crowd:
    """The model for every session. Each first waits at a gate, so that they all set off at once."""

    def __init__(self, model):
        self.gate, self.hold = threading.Event(), threading.Event()
        self.waiting, self.held, self.finished = set(), set(), {}
        model.script(*[self.answer] * 5000)

    def answer(self, request):
        if is_summary(request) or not request.get("tools"):
            return say("A summary.")
        if is_subagent(request):
            return self.subagent(task_of(request), len(results(request)))
        name = next(name for name in SESSIONS if f"{name}-work" in everything(request))
        if f"{name}-hang" in everything(request):
            return calls(
                *[("task", {"prompt": f"hang {name} {n}"}) for n in range(2)],
                ("run_command", {"command": "sleep 600"}),
            )
        step = sum(message["role"] == "assistant" for message in request["messages"])
        if step == 0:
            self.waiting.add(name)
        if step < len(work := self.work(name)):
            return Reply([self.gate, *work[step].parts])
        self.finished[name] = request
        return say(f"```python\n{CODE[:90]}\n```\n\n{name} is done.")

    def subagent(self, task, step):
        if task.startswith("hang"):
            self.held.add(task)
            return Reply([say("Looking.").parts[0], self.hold])
        return calls(*LOOKS[:3]) if step == 0 else say(f"Report on {task}.")

    def work(self, name):
        background = {"command": "seq 2000; sleep 600", "run_in_background": True}
        echo = {"content": [{"type": "text", "text": f"echo for {name}"}]}
        return [
            calls(*[("task", {"prompt": f"{name} {n}"}) for n in range(3)], *LOOKS),
            calls(
                ("run_command", background),
                ("write_file", {"path": f"{name}.py", "content": CODE}),
                ("run_command", {"command": f"echo {name} > {name}.txt"}),
                ("call_tool", {"name": "mcp__small_reply", "arguments": echo}),
            ),
            call("todo", title=name, todos=[{"content": "look", "status": "completed"}]),
        ]


def work_at_once(screen, kerf, model):
    kerf.write("cart.py", CODE)
    kerf.write("cart.c", "int round_up(int n) { return n + 1; }\n")
    kerf.commit_all()
    configure(kerf, small=small())
    crowd = Crowd(model)
    screen.start("--auto", size=(130, 40))
    screen.type("".join(f"/new {name}-work\r" for name in SESSIONS))
    wait_until(lambda: len(crowd.waiting) == len(SESSIONS), screen.text)
    # Ctrl+X goes round the sessions.
    screen.type("".join(f"\x18steer {name}\r" for name in SESSIONS))
    crowd.gate.set()
    queries = itertools.cycle(["/context\r", "/export json\r", "\x05jjq", "/resume\r\x1b[27u"])
    for query in itertools.islice(queries, 9):
        screen.type(f"\x18\x15{query}")
    wait_until(lambda: len(crowd.finished) == len(SESSIONS), screen.text)
    for name, request in crowd.finished.items():
        assert {f"Report on {name} {n}." for n in range(3)} <= set(results(request))
        assert f"echo for {name}" in results(request)
        assert kerf.read(f"{name}.txt") == f"{name}\n".encode()

    # One reloads while the others' subagents stream, and then they are aborted.
    screen.type("".join(f"\x18{name}-hang\r" for name in SESSIONS[:2]) + "\x18")
    wait_until(lambda: len(crowd.held) == 4, screen.text)
    screen.wait_idle("cedar is done.")
    screen.send("/reload")
    screen.type("\x18/now\r/stop\r")
    screen.wait_idle("ash-hang")
    screen.type("\x18\x18")
    screen.wait_idle("cedar is done.")
    assert all(f"steer {name}" in str(model.requests) for name in SESSIONS)
    screen.quit()  # With a turn and three background commands running.


def test_sessions_work_at_once(screen, kerf, model):
    work_at_once(screen, kerf, model)


@pytest.mark.slow
@pytest.mark.parametrize("attempt", range(10))
def test_sessions_work_at_once_again_and_again(screen, kerf, model, attempt):
    work_at_once(screen, kerf, model)
