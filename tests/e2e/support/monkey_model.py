"""A model for the monkey. It plays the scene that a prompt names, or any."""

import itertools
import random
import re

from .model import HANG_UP, Model, Reply, call, calls, chunk, failure, say
from .requests import is_subagent

WORDS = (
    *("total", "round", "cart.py", "the", "a", "of", "1", "0", "-1", "9" * 20),
    *("*", "**", "`", "|", "~~", "#", ">", "-", "%s", "%n", "\\"),
    *("表計算", "한글", "👩‍👩‍👧", "🇵🇹", "é̂̃", "\u200b", "\u202e", "שלום", "\ufffd", "\U0010ffff"),
    *("\t", "\n", "\r\n", "w" * 300, "@cart.py", "@src/", "[Image 1]", "\x1b[31m", "\x07", "\x9b"),
)
CODE = "".join(f"def price_{n}(net):\n\treturn round(net * {n})  # 表\n\n" for n in range(30))


def words(chance, most=12):
    return " ".join(chance.choices(WORDS, k=chance.randint(1, most)))


def markdown(chance):
    shapes = (
        "# {}",
        "{} **{}** [{}](https://example.org) $x^2$",
        "- {}\n  1. {}\n     - [x] {}",
        "> {}\n> > {}",
        "| {} | b |\n|:-|-:|\n| {} | {} |",
        "```python\n" + CODE[:200] + "{}\n```",
        "```\n{}",
        "---",
    )
    picked = chance.choices(shapes, k=chance.randint(1, 8))
    return "\n\n".join(shape.format(*(words(chance) for _ in range(3))) for shape in picked)


def talk(chance):
    thought = chunk({"reasoning_content": words(chance)})
    return Reply([thought, *say(markdown(chance), size=chance.choice([7, 60, 900])).parts])


def edit(chance):
    lines = CODE.splitlines(keepends=True)
    for _ in range(chance.randint(1, 6)):
        lines[chance.randrange(len(lines))] = words(chance) + "\n"
    path = chance.choice(["cart.py", "src/表.py", f"new/{chance.randrange(9)}.py"])
    written = {"path": path, "content": "".join(lines), "overwrite": True}
    return calls(("read_file", {"path": path}), ("write_file", written))


def command(chance):
    script = chance.choice(
        [
            "seq 3000; printf 'a\\rb\\033[31mc\\377'",
            f"echo {chance.random()} | tee -a cart.py log.txt",
            "for n in $(seq 20); do echo $n; sleep .1; done; exit 3",
        ]
    )
    return call("run_command", command=script, run_in_background=chance.random() < 0.3)


def look(_):
    return calls(("grep", {"pattern": "round"}), ("read_file", {"path": "cart.py"}), ("tree", {}))


def question(chance):
    options = [f"{n} {words(chance, 2)[:40]}" for n in range(chance.randint(2, 5))]
    return call(
        "ask_user",
        question=f"Q {words(chance)}",
        options=options,
        multiSelect=chance.random() < 0.5,
    )


def todos(chance):
    states = ["completed", "in_progress", *["pending"] * chance.randrange(12)]
    items = [{"content": f"do {words(chance, 3)[:90]}", "status": state} for state in states]
    return call("todo", title="Chores", todos=items)


def subagents(chance):
    count = chance.randint(1, 5)
    return calls(*[("task", {"prompt": f"look {words(chance)}"}) for _ in range(count)])


def plan(chance):
    steps = [f"step {words(chance)}" for _ in range(chance.randint(1, 9))]
    return call("create_plan", goal="Round once", steps=steps, verification="1. It passes")


def fault(chance):
    broken = Reply([*talk(chance).parts[:3], HANG_UP])
    return chance.choice([broken, failure(400, words(chance)), call("no_such_tool")])


SCENES = {
    scene.__name__: scene
    for scene in (talk, edit, command, look, question, todos, subagents, plan, fault)
}


class Improviser(Model):
    def __init__(self, seed):
        super().__init__()
        self._numbers = itertools.count()
        self._seed = seed
        self.script(*[self._improvise] * 100_000)

    def _improvise(self, request):
        chance = random.Random(f"{self._seed} {next(self._numbers)}")
        since_reply = itertools.takewhile(
            lambda message: message["role"] != "assistant", reversed(request["messages"])
        )
        named = re.search(r"scene-(\w+)", str([m for m in since_reply if m["role"] == "user"]))
        if named and named[1] in SCENES:
            return SCENES[named[1]](chance)
        if not request.get("tools") or chance.random() < 0.5:
            reply = talk(chance)
        else:
            reply = chance.choice([look] if is_subagent(request) else [*SCENES.values()])(chance)
        # Slowly enough for keys and resizes to land in the middle of it.
        pause = min(0.03, 1 / len(reply.parts))
        reply.parts = [piece for part in reply.parts for piece in (pause, part)]
        return reply
