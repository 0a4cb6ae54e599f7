"""Uses the screen at random: `python3 -m support.monkey FOLDER SEED MOVES`, in the namespaces
that test_monkey.py makes. Prints how often it saw each pane."""

import ctypes
import json
import os
import random
import re
import socket
import struct
import subprocess
import sys
from collections import Counter, deque
from pathlib import Path

from .kerf import Kerf
from .media import picture
from .monkey_model import CODE, SCENES, WORDS, Improviser, markdown, words
from .pty_screen import KEY, Ended, PtyScreen, encode

ROOMY = (130, 36)
LARGEST = ((3, 3), (24, 9), (160, 50), (900, 300))  # Each bounds a kind of size.
VISITS_IN_A_RUN = 30
ARROWS = ("Up", "Down", "Left", "Right", "PgUp", "PgDn", "Home", "End", "Tab")
ARGUMENTS = re.findall(
    r"\S+",
    """on off code pick compact full md json txt allow deny ask remove everywhere status execute
    cancel done save load list conflicts discard --worktree main high light vi theme icons colours
    display true false tool:grep write:* cart.py ../x 8080""",
)
BROKEN = (
    *(b"\x1b", b"\x1b[", b"\x1b[1;", b"\x1bO", b"\x1b[<0;", b"\x1b[M", b"\x1b[201~", b"\x1b[200~"),
    *(b"\x1b]11;rgb:ff/ff/ff\x07", b"\x1b]", b"\x1bP", b"\x1b[?62c", b"\x1b[I", b"\x1b[O", b"\0"),
    *(b"\x1b[99999999999;99999999999u", b"\x1b[55296u", b"\xff", b"\xe8\xa1", b"\xed\xa0\x80"),
)
# Each pane, with what only it shows, and the way there. In a way, a line that starts with a slash
# or names a scene is sent, a pattern is waited for, and the rest are keys.
ASKED, ANSWERED = re.compile("y yes"), re.compile(r"context \d")
PANES = {
    "browser": ("/ find m changed", ["Ctrl+E"]),
    "tasks": (r"Tasks .*\d+/\d+ done", ["scene-todos", re.compile("Chores"), "Ctrl+T"]),
    "subagents": (r"Tasks .*subtask", ["scene-subagents", re.compile("subtask"), "Ctrl+T"]),
    "extensions": (r"Extensions .*\d+ of \d+ on", ["Ctrl+Y"]),
    "extension panes": ("next pane|No panes|No extension shows", ["/panes"]),
    "approval": ("y yes", ["scene-edit"]),
    "hunks": (r"Take \w+ \d+ of", ["scene-edit", ASKED, "h"]),
    "amendment": ("Apply it as amended", ["scene-edit", ASKED, "e"]),
    "diff": (r"h by hunk .*\] next hunk", ["scene-edit", ASKED, "v"]),
    "question": ("Type your own answer", ["scene-question"]),
    "plan": ("Type to revise the plan", ["/plan scene-plan"]),
    "timeline": ("Go back to before", ["scene-talk", ANSWERED, "/rollback"]),
    "sessions": (r"kerf .* 1 \S.* 2 \S.* sandbox:", ["/new scene-command"]),
    "resume": ("Resume a session", ["/resume"]),
    "models": ("Type to filter", ["/model"]),
    "themes": ("Themes ·", ["/theme"]),
    "settings": ("Settings .*take out", ["/settings"]),
    "permissions": ("Deny wins over ask", ["/permissions"]),
    "help": ("Help .*Commands", ["/help"]),
    "search": ("Find .*Esc close", ["scene-talk", "Ctrl+S"]),
    "copy": ("copy the ", ["scene-talk", ANSWERED, "Alt+C"]),
    "history": ("Search earlier prompts", ["Ctrl+R"]),
}


def confine(folder):
    """Makes all but `folder` read-only. The only network is this namespace's own loopback."""
    assert [name for _, name in socket.if_nameindex() if is_up(name)] == ["lo"]
    subprocess.run(["mount", "--bind", folder, folder], check=True)
    mount_setattr, here, recursive, read_only = 442, -100, 0x8000, 1
    # The sandbox writes its user mappings in /proc.
    for path, flags, add, drop in (
        ("/", recursive, read_only, 0),
        ("/proc", 0, 0, read_only),
        (folder, 0, 0, read_only),
    ):
        change = struct.pack("4Q", add, drop, 0, 0)
        failed = ctypes.CDLL(None).syscall(
            mount_setattr, here, os.fsencode(path), flags, change, ctypes.c_size_t(len(change))
        )
        assert not failed, f"cannot change the mount {path}"


def is_up(interface):
    return subprocess.check_output(["ip", "link", "show", "dev", interface, "up"])


def furnish(kerf):
    for path in ("cart.py", "src/表.py", "src/deep/a b.md"):
        kerf.write(path, CODE)
    kerf.write("logo.png", picture())
    kerf.write(".env", "KEY=secret\n")
    kerf.commit_all()
    kerf.install("showy")
    stand_ins = {
        "editor": 'echo "edited $$" >> "$1"',
        "wl-paste": 'case "$*" in *list*) [ $(($$ % 2)) = 0 ] && echo image/png; echo STRING;;\n'
        f"*png) cat '{kerf.project}/logo.png';; *) printf 'one\\r\\n\\033two';; esac",
        "xdg-open": "",
    }
    programs = kerf.root / "bin"
    programs.mkdir()
    for name, script in stand_ins.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    kerf.env.update(PATH=f"{programs}:{kerf.env['PATH']}", EDITOR="editor", WAYLAND_DISPLAY="none")


class Monkey:
    def __init__(self, kerf, seed, moves):
        self.kerf, self.chance, self.moves = kerf, random.Random(seed), moves
        self.screen = None
        self.keys, self.commands = [], []
        self.seen, self.done = Counter(), Counter()
        self.trail = deque(maxlen=40)

    def look(self):
        shown = self.screen.look()
        self.seen.update(name for name, (mark, _) in PANES.items() if re.search(mark, shown))
        return shown

    def learn(self):
        """The commands and the keys come from kerf's help, so that new ones are tried too."""
        self.screen.resize(120, 400)
        self.screen.type("/gree")
        self.screen.wait_for("say hello")  # The extensions' commands have come.
        self.calm()
        self.send("/help")
        shown = self.screen.wait_for("/greet")
        self.commands = sorted(set(re.findall(r" (/[a-z-]+)", shown)) - {"/quit", "/exit"})
        self.calm()
        self.send("/shortcuts")
        listed = self.screen.wait_for("browser-close").replace(", ", " ").split()
        self.keys = sorted({word for word in listed if KEY.fullmatch(word)})
        assert len(self.commands) > 40 and len(self.keys) > 90, (self.commands, self.keys)

    def send(self, line):
        self.screen.type(pasted(line) + encode("Enter"))

    def calm(self):
        """Closes what is open and clears the draft. The x keeps presses from being double."""
        self.screen.type(b"\x1b[201~")  # A paste may have been left open.
        self.screen.press(*["Esc", "x"] * 4, "Ctrl+C")
        self.screen.press("i", "Backspace")  # Out of vi's normal mode.

    def press_keys(self):
        pool = self.chance.choice([self.keys, self.keys, [*ARROWS, "Enter", "Space", "y"]])
        return b"".join(map(encode, self.chance.choices(pool, k=self.chance.randint(1, 8))))

    def type_text(self):
        return words(self.chance, 4).encode()

    def paste(self):
        return pasted(self.chance.choice([words, markdown])(self.chance))

    def use_mouse(self):
        button = self.chance.choice([0, 0, 2, 32, 64, 64, 65, 65, 68, 999])
        column, row = (self.chance.choice([0, 1, self.chance.randrange(40), 9999]) for _ in "xy")
        return f"\x1b[<{button};{column};{row}{self.chance.choice('MMm')}".encode() * 3

    def break_sequence(self):
        return self.chance.choice([*BROKEN, self.chance.randbytes(6)])

    def run_command(self):
        pool = self.chance.choice([ARGUMENTS, ARGUMENTS, WORDS])
        arguments = self.chance.choices(pool, k=self.chance.choice([0, 1, 1, 2, 3]))
        line = " ".join([self.chance.choice(self.commands), *arguments])
        return (
            encode("Ctrl+U") + line.encode() + encode(self.chance.choice(["Enter"] * 4 + ["Tab"]))
        )

    def prompt(self):
        line = self.chance.choice([*(f"scene-{name}" for name in SCENES), "!seq 99", "@car"])
        return line.encode() + encode("Enter")

    def resize(self, limits=None):
        limits = limits or self.chance.choices(LARGEST, [6, 12, 12, 1])[0]
        size = tuple(self.chance.randint(1, limit) for limit in limits)
        self.trail.append(size)
        self.screen.resize(*size)
        return b""

    def move(self):
        weights = {
            self.press_keys: 10,
            self.resize: 6,
            self.run_command: 3,
            **dict.fromkeys([self.type_text, self.paste, self.use_mouse, self.prompt], 1.5),
            self.break_sequence: 1,
        }
        move = self.chance.choices([*weights], [*weights.values()])[0]
        self.done.update([move.__name__, "moves"])
        data = move()
        self.trail.append(data[:200])
        self.screen.type(data)
        if self.chance.random() < 0.6:  # Otherwise the next comes before a frame does.
            self.look()

    def give_time(self, mark):
        """The way may be barred by what earlier moves did, so it gives up in the end."""
        for pause in (0.02, 0.05, 0.1, 0.2, 0.35, 0.4, 0.4, 0.8):
            if re.search(mark, self.look()):
                return
            self.screen.rest(pause)

    def visit(self, pane):
        mark, way = PANES[pane]
        self.trail.append(f"to {pane}")
        self.calm()
        self.screen.resize(*ROOMY)
        if "scene-" in way[0] and self.chance.random() < 0.7:
            self.send("/new")  # One whose mode and model are as they were at the start.
        for step in way:
            if isinstance(step, re.Pattern):
                self.give_time(step)
            elif step.startswith(("/", "scene-")):
                self.send(step)
                self.screen.rest(0.1)
            else:
                self.screen.press(step)
        self.give_time(mark)
        # Most panes close at some key before long, so they first get every kind of size.
        for limits in self.chance.sample(LARGEST[:3] * 2, 6):
            self.resize(limits)
            self.screen.press(*self.chance.choices(ARROWS, k=self.chance.randrange(3)))
            self.look()
        for _ in range(self.chance.randint(1, self.chance.choice([12, 12, 60]))):
            self.move()

    def check_and_quit(self):
        # Twice, since a prompt that waited for a stopped turn comes back to the draft.
        for _ in range(2):
            self.screen.rest(0.3)
            self.look()
            self.calm()
        self.screen.resize(*ROOMY)
        self.screen.type(pasted("still-answering"))
        self.screen.wait_for("still-answering")
        self.screen.press("Ctrl+C")
        self.send("/quit")

    def live(self, next_pane):
        """One run of kerf, which may well end early on a key that quits."""
        self.kerf.settings(vi=self.chance.random() < 0.25, icons=self.chance.random() < 0.25)
        resumed = ["--continue"] if self.kerf.journals() and self.chance.random() < 0.5 else []
        self.screen = PtyScreen(self.kerf, "--sandbox", "full", *resumed, size=ROOMY)
        self.done["runs"] += 1
        try:
            self.screen.wait_started()
            if not self.keys:
                self.screen.wait_for("sandbox:")
                self.learn()
            for _ in range(VISITS_IN_A_RUN):
                if (pane := next_pane()) is None:
                    break
                self.visit(pane)
            self.check_and_quit()
            self.done["checks"] += 1
        except Ended:
            pass
        status = self.screen.close()
        self.kerf.close()
        said = self.screen.last_words()
        # As after /resume with a name that no session has.
        explained = status == 1 and " kerf: " in said and "runtime error" not in said
        assert status == 0 or explained, f"kerf exited with {status}: {said}"

    def play(self):
        """Goes on past its moves until it has seen every pane and has checked the screen once."""

        def next_pane():
            unseen = [pane for pane in PANES if not self.seen[pane]]
            assert self.done["moves"] < self.moves + 1500, f"it never reached {unseen}"
            wanted = unseen or [*PANES] * (self.done["moves"] < self.moves)
            return self.chance.choice(wanted) if wanted else None

        while True:
            checks = self.done["checks"]
            self.live(next_pane)
            if self.done["checks"] > checks and next_pane() is None:
                return


def pasted(text):
    return b"\x1b[200~" + text.encode() + b"\x1b[201~"


def main(folder, seed, moves):
    confine(folder)
    model = Improviser(seed)
    kerf = Kerf(Path(folder), model.url)
    furnish(kerf)
    monkey = Monkey(kerf, int(seed), int(moves))
    try:
        monkey.play()
        assert not model.faults, model.faults
    except BaseException:
        print("The last moves:", *monkey.trail, sep="\n  ", file=sys.stderr)
        raise
    totals = {"requests": len(model.requests), "cpu_seconds": round(sum(os.times()[:4]), 1)}
    print(json.dumps({**monkey.done, **totals, "panes": monkey.seen}))


if __name__ == "__main__":
    main(*sys.argv[1:])
