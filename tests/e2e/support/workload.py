"""A session that does some of everything, over three runs of kerf, to be killed in."""

import json
import time

from .mcp import configure, small
from .model import Reply, call, ending, say
from .requests import everything, is_subagent, is_summary, results

RECORDS = {"user", "assistant", "tool_start", "changes", "tool_result", "note", "turn_end"}
RECORDS |= {"usage", "compaction"}
PATCHED = [f"src/{n:02}.txt" for n in range(24)]
LARGE = "".join(f"line {n} of a large file\n" for n in range(12_000))
AFTERWARDS = "Go on after the kill."

ALLOWED = ["write:*", "tool:mcp__*", "command:mv", "command:rm"]
RUNS = [
    ["exec", "--json", *(f"--allow={rule}" for rule in ALLOWED), "Rework it."],
    ["exec", "--json", "--auto", "--continue", "Finish it."],
    ["undo", "--json", "--yes"],
]


def patch(old, new, *more):
    hunks = [f"*** Update File: {path}\n@@\n-{old}\n+{new}" for path in PATCHED]
    text = "\n".join(["*** Begin Patch", *hunks, *more, "*** End Patch"])
    return call("call_tool", name="apply_patch", arguments={"patch": text})


def command(folder):
    """Each of its steps is atomic, so that a torn file can only be kerf's doing."""
    text = f"mv {folder}/large {folder}/a && rm {folder}/b && mv {folder}/c {folder}/d"
    return call("run_command", command=text)


def filling_the_window(reply):
    usage = {"prompt_tokens": 195_000, "completion_tokens": 10}
    return Reply([*reply.parts[:-2], *ending(usage=usage)[1:]])


def steps():
    """The model's replies, by the name of the phase that each begins."""
    edit = {"oldString": "line 9000 of", "newString": "LINE 9000 of"}
    more = ["*** Add File: new/deep/file\n+added", "*** Delete File: doomed"]
    talk = say("Some words. " * 20).parts
    return {
        "large result": call("read_file", path="large", limit=5000),
        "patch": patch("old", "new", *more),
        "edit of a large file": call("edit_file", path="large", edits=[edit]),
        "large write": call("write_file", path="written", content=LARGE[:60_000]),
        "mcp": call("call_tool", name="mcp__s_pid"),
        "staged command": command("staged"),
        "subagent": filling_the_window(call("task", prompt="Look round.")),
        "first answer": Reply([part for words in talk for part in (0.002, words)]),
        "background command": call(
            "run_command",
            command="trap '' TERM HUP; setsid sleep 600 & sleep 600",
            run_in_background=True,
        ),
        "direct command": command("direct"),
        "delete": call("delete_file", path="folder"),
        "second patch": patch("new", "newer"),
        "second answer": say("Finished."),
    }


class Workload:
    def __init__(self, kerf, model, on_request=lambda: None):
        self.kerf = kerf
        self.events = []
        self.marks = []  # Where each phase began: its name, and the time.
        self._on_request = on_request
        self._replies = list(steps().values())
        self._names = iter(steps())
        self._named = None
        model.script(*[self._answer] * 100)

        kerf.settings(context_window=200_000)
        configure(kerf, s=small("--fault", "stubborn"))
        for path in [*PATCHED, "doomed", "folder/a", "folder/inner/b"]:
            kerf.write(path, f"{path}\nold\n")
        for folder in "staged", "direct":
            for name in "abc":
                kerf.write(f"{folder}/{name}", f"{folder} {name}\n")
            kerf.write(f"{folder}/large", LARGE)
        kerf.write("large", LARGE)
        kerf.commit_all()

    def _answer(self, request):
        if is_summary(request):
            return say("Some files were changed.")
        if AFTERWARDS in everything(request):
            return say("Going on.")
        if is_subagent(request):
            looks = [call("grep", pattern="added"), call("begin_summary"), say("It is there.")]
            return looks[len(results(request))]
        self._on_request()
        return self._replies.pop(0)

    def _phase_begun_by(self, event):
        kind = event["type"]
        if kind == "assistant":
            self._named = next(self._names)
            return self._named if event.get("calls") else "end of a turn"
        if kind == "tool_start" and event["name"] == "undo":
            return "undo"
        if kind == "tool_result":
            return "end of a turn" if event["name"] == "undo" else "streaming"
        return {
            "compaction_start": "compaction",
            "compaction": "streaming",
            "user": "streaming",
        }.get(kind)

    def run(self, on_mark=lambda number, process: None):
        """Returns whether kerf was killed. `on_mark` may see to that, and gives a thread."""
        for arguments in RUNS:
            process = self.kerf.start(*arguments)
            threads = [self._mark("start", process, on_mark)]
            for line in process.stdout:
                if line.endswith(b"\n"):
                    self.events.append(json.loads(line))
                    if phase := self._phase_begun_by(self.events[-1]):
                        threads.append(self._mark(phase, process, on_mark))
            process.wait()
            for thread in filter(None, threads):
                thread.join()
            with process.stdout, process.stderr:
                if process.returncode == -9:
                    return True
                assert process.returncode == 0, process.stderr.read()
        return False

    def _mark(self, phase, process, on_mark):
        self.marks.append((phase, time.monotonic()))
        return on_mark(len(self.marks) - 1, process)
