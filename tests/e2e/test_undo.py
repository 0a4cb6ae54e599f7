import os
import pty
import subprocess
import time

import pytest
from support.model import call, calls, say
from support.tree import picture

LINES = "".join(f"line {number}\n" for number in range(30))


def edit(path, old, new):
    return "edit_file", {"path": path, "edits": [{"oldString": old, "newString": new}]}


def shell(command):
    return "run_command", {"command": command}


def turn(kerf, model, *wanted, prompt="go", flags=()):
    model.script(calls(*wanted), say("Done."))
    run = kerf.run("exec", "--auto", "--json", *flags, prompt)
    assert not any(result["error"] for result in run.events("tool_result")), run
    return run


def undo(kerf, status=0):
    run = kerf.run("undo", "--yes")
    assert run.status == status, run
    return run


def test_turns_are_undone_one_by_one_across_sessions(kerf, model):
    kerf.write("a", b"caf\xe9\r\none\r\n").chmod(0o750)
    kerf.write("old/b", "b\n")
    start = picture(kerf.project)
    new = "write_file", {"path": "new/deep/c", "content": "c\n"}
    turn(kerf, model, edit("a", "one", "two"), new, prompt="first")
    middle = picture(kerf.project)
    turn(kerf, model, ("delete_file", {"path": "old"}), edit("a", "two", "three"), prompt="second")
    run = undo(kerf)
    assert "Undoing: second" in run.stderr and "-three" in run.stdout
    assert picture(kerf.project) == middle
    assert "Undoing: first" in undo(kerf).stderr
    assert picture(kerf.project) == start
    assert "nothing to undo" in undo(kerf, 1).stderr


def test_g1_only_the_agents_changes_are_undone(kerf, model):
    for name in "abc":
        kerf.write(name, LINES)
    made = "write_file", {"path": "new/made", "content": "x"}
    turn(kerf, model, edit("a", "line 1\n", "one\n"), edit("b", "line 1\n", "one\n"), made)
    mine = kerf.read("b") + b"mine\n"
    for name in "b", "c", "new/mine":
        kerf.write(name, mine)
    assert "Left alone, as changed since: b." in undo(kerf, 1).stderr
    assert kerf.read("a") == LINES.encode() and not (kerf.project / "new/made").exists()
    assert kerf.read("b") == kerf.read("c") == kerf.read("new/mine") == mine


@pytest.mark.parametrize(("typed", "status"), [(b"y\n", 0), (b"\n", 1)])
def test_g1_a_terminal_is_asked_and_a_later_edit_is_merged(kerf, model, typed, status):
    kerf.write("a", LINES)
    turn(kerf, model, edit("a", "line 1\n", "one\n"))
    both = kerf.write("a", kerf.read("a") + b"mine\n").read_bytes()
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    run = kerf.run("undo", preexec_fn=lambda: os.dup2(terminal, 0))
    os.close(keyboard), os.close(terminal)
    assert run.status == status and "not by the agent: a." in run.stderr and "[y/N]" in run.stderr
    assert kerf.read("a") == (both if status else LINES.encode() + b"mine\n")


def test_with_nobody_to_ask_it_only_shows_the_diff(kerf, model):
    turn(kerf, model, ("write_file", {"path": "a", "content": "\x1b[2Jtext\n"}))
    process = kerf.start("undo", stdin=subprocess.PIPE)
    assert process.wait(60) == 1
    run = kerf.finish(process)
    assert "--yes" in run.stderr and "-␛[2Jtext" in run.stdout and (kerf.project / "a").exists()
    assert kerf.run("exec", "--yes", "go").status == kerf.run("undo", "it").status == 2


def test_the_model_is_told_once(kerf, model):
    turn(kerf, model, ("write_file", {"path": "made.txt", "content": "x"}))
    undo(kerf)
    for _ in range(2):
        model.script(say("Fine."))
        kerf.run("exec", "--continue", "next")
        assert str(model.requests[-1]["messages"]).count("rely on them: made.txt") == 1


DIRECT = {
    "sed": "sed -i s/line/row/ clean dirty untracked src/inner",
    "remove": "rm -r clean dirty untracked src run link",
    "create": "mkdir -p a/b && echo x > a/b/c && ln -s clean l && echo x > src/$'odd\\n\\xff'",
    "modes": "chmod -x run && chmod +x clean dirty",
    "kinds": "rm -r src clean link && mkdir clean && touch src clean/x link",
    "rename": "git mv src moved && mv untracked other",
    "commit": "echo more >> clean && echo x > new && git add -A && git commit -qm All",
    "discard": "git reset -q --hard && git clean -qfd",
}


@pytest.fixture
def repository(kerf):
    for name in "clean", "dirty", "src/inner":
        kerf.write(name, LINES)
    kerf.write("run", "#!/bin/sh\n").chmod(0o755)
    kerf.write(".gitignore", ".env\nbuild/\n")
    (kerf.project / "link").symlink_to("clean")
    kerf.commit_all()
    kerf.write("dirty", b"line \xff\r\n").chmod(0o640)
    kerf.write("untracked", "line\n")
    kerf.write(".env", "KEY=1\n")
    kerf.write("build/out", "out\n")
    return picture(kerf.project)


@pytest.mark.parametrize("command", DIRECT.values(), ids=DIRECT)
def test_a_direct_command_is_shown_and_undone(kerf, model, repository, command):
    run = turn(kerf, model, shell(command))
    assert run.events("changes")[0]["call_id"] == run.events("tool_start")[0]["call_id"]
    assert picture(kerf.project) != repository
    git_data = picture(kerf.project / ".git")
    assert "ignored files" in undo(kerf).stderr
    assert picture(kerf.project) == repository
    assert picture(kerf.project / ".git") == git_data


def test_files_that_were_ignored_do_not_pass_for_new(kerf, model, repository):
    turn(kerf, model, shell("rm .gitignore"))
    undo(kerf)
    assert picture(kerf.project) == repository


def test_a_turn_that_only_looked_is_passed_over(kerf, model, repository):
    turn(kerf, model, shell("echo x > clean"), edit("dirty", "line", "row"), shell("rm dirty"))
    turn(kerf, model, shell("touch clean"), shell("true"), flags=["--continue"])
    undo(kerf)
    assert picture(kerf.project) == repository


def test_what_cannot_be_restored_is_named(kerf, model, repository):
    os.truncate(kerf.write("huge.log", ""), 1 << 30)
    kerf.write(".gitattributes", "clean filter=lfs\n")
    turn(kerf, model, shell("rm huge.log clean dirty"))
    assert "in the way: clean, huge.log." in undo(kerf).stderr
    assert kerf.read("dirty") == repository["dirty"][1] and not (kerf.project / "clean").exists()


def test_in_a_subfolder_and_before_the_first_commit(kerf, model):
    kerf.git("init", "--quiet")
    kerf.write("sub/a", "a\n")
    kerf.project /= "sub"
    turn(kerf, model, shell("rm a; echo b > b; git add b; git commit -qm B"))
    undo(kerf)
    assert list(picture(kerf.project)) == ["a"]


def test_g2_outside_git_edits_are_undone_and_the_tree_is_not_copied(kerf, model):
    kerf.write("a", "one\n")
    kerf.write("bystander", "unrelated text\n")
    turn(kerf, model, edit("a", "one", "two"), shell("echo x > b"))
    assert "not recorded. This is not a git repository." in undo(kerf).stderr
    assert kerf.read("a") == b"one\n" and kerf.read("b") == b"x\n"
    assert not any(b"unrelated" in p.read_bytes() for p in kerf.home.rglob("*") if p.is_file())


def test_a_save_after_the_command_is_not_the_agents(kerf, model, repository):
    def save_then_reply(_):
        time.sleep(0.02)  # File times are coarser than the clock.
        kerf.write("src/inner", "mine\n")
        return say("Done.")

    model.script(call("run_command", command="echo x > clean"), save_then_reply)
    # git waits here on its second status, until the save has been made.
    slow = kerf.write("../bin/git", SLOW_GIT)
    slow.chmod(0o755)
    env = {**kerf.env, "PATH": f"{slow.parent}:{kerf.env['PATH']}"}
    kerf.run("exec", "--auto", "go", env=env)
    undo(kerf)
    assert kerf.read("clean") == LINES.encode() and kerf.read("src/inner") == b"mine\n"


SLOW_GIT = """#!/bin/sh
if [ "$(cat clean)" = x ]; then until grep -q mine src/inner; do sleep 0.02; done; fi
exec /usr/bin/git "$@"
"""


def records(kerf):
    return sorted(kerf.home.glob(".local/state/kerf/undo/*/applied/*"))


def test_the_store_is_bounded_and_says_so(kerf, model):
    kerf.settings(undo_mb=1)
    writes = [("write_file", {"path": name, "content": name * 200_000}) for name in "abcde"]
    turn(kerf, model, *writes)
    assert sum(record.stat().st_size for record in records(kerf)) <= 1 << 19
    assert "have been dropped" in undo(kerf).stderr
    assert sorted(picture(kerf.project)) == ["a", "b", "c"]


def test_a_damaged_record_writes_nothing(kerf, model):
    kerf.write("a", "one\n")
    turn(kerf, model, edit("a", "one", "two"))
    [record] = records(kerf)
    record.write_bytes(record.read_bytes().replace(b"one\n", b"0ne\n"))
    assert "is damaged" in undo(kerf, 1).stderr
    assert kerf.read("a") == b"two\n"
