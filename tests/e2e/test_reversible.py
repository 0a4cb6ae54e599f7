"""Seeded mixes of edits and commands, beside a plain copy on which bash does the same."""

import json
import os
import random
import shlex
import shutil
import subprocess

import pytest
from support.staging import staged
from support.tree import picture

# KERF_SEEDS=200 tries more. The chosen ones rewrite a command's output in a later turn.
SEEDS = sorted({*range(int(os.environ.get("KERF_SEEDS", "2"))), 11, 18, 40})
NAMES = ["a", "b c", "é.txt", "-d", "e\nf", "out.log"]
FOLDERS = ["", "", "src/", "src/deep/", "lib/", "build/"]


def random_path(rng, root, existing):
    known = [name for name in sorted(picture(root)) if name not in (".gitignore", "turn")]
    if existing and known:
        return rng.choice(known)
    return rng.choice(FOLDERS) + rng.choice(NAMES)


def random_step(rng, root, modes):
    old, new = (shlex.quote("./" + random_path(rng, root, there)) for there in (True, False))
    data = rng.choice(["one\\n", "two\\r\\nthree", "\\0\\377", ""])
    return rng.choice(
        [
            f"mkdir -p \"$(dirname {new})\"; printf '{data}' > {new}",
            f"test -L {old} || printf '{data}' >> {old}",
            f"sed -i s/o/0/ {old}",
            f"rm -rf {old}",
            f"mv -T {old} {new}",
            f"test -L {old} || test -d {old} || chmod {rng.choice(modes)} {old}",
            f"ln -sfT {rng.choice(['a', 'missing', 'src'])} {new}",
            f"rm -rf {old}; mkdir {old}; echo inner > {old}/a",
            f"rm -rf {old}; echo flat > {old}",
            # A copy into itself stops at a point that depends on the order of the listing.
            f"case {new} in {old}/*) ;; *) cp -aT {old} {new};; esac",
        ]
    )


def random_command(rng, root, modes):
    steps = [random_step(rng, root, modes) for _ in range(rng.randint(1, 5))]
    return "; ".join(steps) + "; true"


def random_edit(rng, kerf):
    old, new = (random_path(rng, kerf.project, there) for there in (True, False))
    name, arguments = rng.choice(
        [
            ("write_file", {"path": new, "content": "written\n"}),
            ("delete_file", {"path": old}),
            ("move_file", {"path": old, "to": new}),
        ]
    )
    kerf.tool(name, **arguments)


def set_up(kerf, ignored):
    kerf.write(".gitignore", ignored)
    for name in "a", "b c", "src/a", "src/deep/é.txt", "build/a", "out.log":
        kerf.write(name, f"original {name}\n")
    kerf.commit_all()


def undo_each(kerf, pictures, view):
    """`pictures` are from before each turn that changed something."""
    for wanted in reversed(pictures):
        run = kerf.run("undo", "--yes")
        assert view(kerf.project) == wanted, run


@pytest.mark.parametrize("seed", SEEDS)
def test_discard_changes_nothing_apply_equals_the_staged_view_and_undo_restores(kerf, seed):
    rng, mirror, pictures = random.Random(seed), kerf.root / "mirror", []
    set_up(kerf, "build/\n*.log\n")
    for _ in range(6):
        before = picture(kerf.project)
        if rng.random() < 0.3:
            random_edit(rng, kerf)
        else:
            command = random_command(rng, kerf.project, ["600", "755", "444", "640"])
            whole = picture(kerf.project, skipped=())
            assert staged(kerf, f"{command}; echo > must-ask")["denied"]
            assert picture(kerf.project, skipped=()) == whole, command

            shutil.rmtree(mirror, ignore_errors=True)
            shutil.copytree(kerf.project, mirror, symlinks=True)
            plain = ["setpriv", "--no-new-privs", *without_root(), "bash", "-c", command]
            subprocess.run(plain, cwd=mirror, env=kerf.env, capture_output=True, check=True)
            result = staged(kerf, f"{command}; echo {len(pictures)} > turn", "--allow=tool:*")
            (mirror / "turn").write_text(f"{len(pictures)}\n")
            assert picture(kerf.project) == picture(mirror), (command, result["text"])
        if picture(kerf.project) != before:
            pictures.append(before)
    assert pictures
    undo_each(kerf, pictures, picture)


def without_root():
    """Root has no special rights in the sandbox."""
    return ["--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def files(root):
    """What git can hold: no empty folders."""
    return {name: entry for name, entry in picture(root).items() if entry[1] is not None}


@pytest.mark.parametrize("seed", range(6))
def test_direct_commands_are_undone_within_their_limits(kerf, seed):
    rng, pictures = random.Random(seed), []
    set_up(kerf, "")
    for number in range(6):
        pictures.append(files(kerf.project))
        command = random_command(rng, kerf.project, ["644", "755"])
        kerf.tool("run_command", command=f"{command}; echo {number} > turn")
    undo_each(kerf, pictures, files)


@pytest.mark.parametrize("nth", [1, 40, 150])
def test_a_kill_while_a_staged_command_is_applied_is_rolled_back(kerf, nth):
    for number in range(100):
        kerf.write(f"src/{number}", "old\n")
        kerf.write(f"build/{number}", "old\n")
    set_up(kerf, "build/\n")
    before = picture(kerf.project)
    kerf.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # LeakSanitizer cannot work under a tracer.
    calls = "renameat"
    killer = [
        "strace",
        "-fqqo",
        "/dev/null",
        "-e",
        calls,
        "-e",
        f"inject={calls}:signal=KILL:when={nth + 1}",
    ]
    command = json.dumps({"command": "for f in {src,build}/{0..99}; do echo new > $f; done"})
    run = kerf.run("tool", "--json", "--allow=tool:*", "run_command", command, prefix=killer)
    assert not run.events("tool_result") and picture(kerf.project) != before
    assert "back as they were" in kerf.run("tool").stderr
    assert picture(kerf.project) == before
