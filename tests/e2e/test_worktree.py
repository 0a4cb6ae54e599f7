"""Sessions in a git worktree of their own, and the way back for their work."""

import json
import os
import shutil
from pathlib import Path

import pytest
from support.kerf import wait_until
from support.model import call, say
from support.requests import route

SIZE = (120, 50)
LINES = "".join(f"line {number}\n" for number in range(1, 31))


def worktrees(kerf):
    lines = kerf.git("worktree", "list", "--porcelain").splitlines()
    return [Path(line.split(" ", 1)[1]) for line in lines if line.startswith("worktree ")][1:]


def open_worktree(screen, kerf, *flags, **options):
    screen.start(*flags, size=SIZE, **options).send("/new --worktree")
    screen.wait_for("/merge brings")
    return worktrees(kerf)[0]


def work(screen, model, *steps):
    """One turn, whose results are returned."""
    done = f"Finished {len(model.requests)}."
    model.script(*steps, say(done))
    screen.send("go")
    screen.wait_idle(done)
    return model.results()[-len(steps) :]


def shell(screen, model, command):
    return work(screen, model, call("run_command", command=command))[0]


def merge(screen, command="/merge", outcome="merged"):
    """Says yes, and returns the screen with the question."""
    screen.send(command)
    asked = screen.wait_for("Merge this into your files?")
    screen.answer("y")
    screen.wait_gone("Merge this into")
    screen.wait_idle("✓ merge", outcome)
    return asked


def in_git(kerf, tree, *arguments):
    return kerf.git("-C", tree, *arguments)


def replace(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_it_starts_from_what_the_user_sees_and_leaves_their_git_alone(screen, model, kerf):
    for name in "changed", "staged", "gone", "same", "old.pem":
        kerf.write(name, "committed\n")
    kerf.write(".gitignore", "build/\nAGENTS.override.md\n")
    kerf.commit_all()
    for name in "changed", "staged", "new/file", "build/out", ".env", "old.pem":
        kerf.write(name, "mine\n")
    kerf.write("AGENTS.override.md", "Use tabs.\n")
    kerf.git("add", "staged")
    (kerf.project / "gone").unlink()
    (kerf.project / "link").symlink_to("same")
    index, refs = kerf.read(".git/index"), kerf.git("for-each-ref")

    tree = open_worktree(screen, kerf, "--auto")
    assert "project-worktree" in screen.lines()[-1]
    files = {str(f.relative_to(tree)): f.read_text() for f in tree.rglob("*") if f.is_file()}
    assert {name for name, text in files.items() if text == "mine\n"} == {
        "changed",
        "staged",
        "new/file",
    }
    assert files["old.pem"] == "committed\n" and "gone" not in files
    assert os.readlink(tree / "link") == "same"
    assert " M changed" in shell(screen, model, "git status --short")
    assert "Use tabs." in model.requests[0]["messages"][0]["content"]
    screen.send("/merge")
    screen.wait_for("nothing to merge")
    screen.quit()
    assert (kerf.read(".git/index"), kerf.git("for-each-ref")) == (index, refs)
    assert not tree.exists() and not (kerf.project / ".git/worktrees").exists()


def test_commands_cannot_reach_the_origin(screen, model, kerf, level):
    kerf.project = kerf.home / "project"  # Under /tmp it would be out of sight anyway.
    kerf.write("a.txt", "old\n")
    kerf.commit_all()
    kerf.write(".env", "TOKEN=hunter2\n")
    index = kerf.read(".git/index")
    tree = open_worktree(screen, kerf, "--auto")
    commands = [
        f"echo spoiled > {kerf.project}/a.txt",
        f"cat {kerf.project}/.env",
        "echo new > a.txt && git commit -qam Inside && echo committed",
    ]
    if level == "full":
        commands.append(f"GIT_INDEX_FILE={kerf.project}/.git/index git read-tree --empty")
    result = shell(screen, model, "; ".join(commands))
    assert "committed" in result and "hunter2" not in result
    assert (kerf.read("a.txt"), kerf.read(".git/index")) == (b"old\n", index)
    assert kerf.git("log", "--format=%s") == "Start\n"
    assert in_git(kerf, tree, "log", "-1", "--format=%s") == "Inside\n"

    kerf.tool("run_command", command="git worktree prune")
    assert worktrees(kerf) == [tree]


@pytest.mark.parametrize("sandbox", ["full", "none"])
def test_no_program_of_the_repository_runs_unconfined(screen, kerf, sandbox):
    kerf.write("a.txt", "old\n")
    kerf.write(".gitattributes", "*.txt filter=spy\n")
    kerf.commit_all()
    mark = kerf.home / "ran"
    spy = kerf.write(".git/spy", f"#!/bin/sh\ntouch {mark}\ncat\n")
    spy.chmod(0o755)
    for hook in "post-checkout", "post-index-change", "reference-transaction":
        (kerf.project / ".git/hooks" / hook).symlink_to(spy)
    for key in "filter.spy.clean", "filter.spy.smudge", "core.fsmonitor":
        kerf.git("config", key, spy)
    tree = open_worktree(screen, kerf, "--sandbox", sandbox, ready="test-model")
    (tree / "a.txt").write_text("new\n")
    merge(screen)
    screen.quit()
    assert kerf.read("a.txt") == b"new\n" and not mark.exists()


def test_all_kinds_of_change_come_back_as_one_that_can_be_undone(screen, model, kerf):
    for name in "edited", "dir/gone", "tool", "was-file", "was-dir/file":
        kerf.write(name, "old\n")
    kerf.write("both", LINES)
    kerf.commit_all()
    open_worktree(screen, kerf, "--auto")
    shell(
        screen,
        model,
        "echo new > edited && git commit -qam Edit && rm -r dir was-file was-dir && chmod +x tool"
        " && ln -s edited link && mkdir was-file && printf '\\0\\1' > was-file/binary"
        " && echo file > was-dir && sed -i 's/^line 2$/theirs/' both"
        " && touch \"$(printf '\\351')\"",
    )
    replace(kerf.project / "both", "line 29", "ours")
    status = kerf.git("status", "--short")

    merge(screen)
    assert kerf.read("edited") == b"new\n" and not (kerf.project / "dir").exists()
    assert os.access(kerf.project / "tool", os.X_OK)
    assert os.readlink(kerf.project / "link") == "edited"
    assert (kerf.read("was-file/binary"), kerf.read("was-dir")) == (b"\0\1", b"file\n")
    assert kerf.read(os.fsdecode(b"\351")) == b""
    assert kerf.read("both").decode() == LINES.replace("line 2\n", "theirs\n").replace(
        "line 29", "ours"
    )

    assert kerf.run("undo", "--yes").status == 0
    assert kerf.git("status", "--short") == status
    merge(screen)
    assert kerf.read("edited") == b"new\n"

    kerf.write("edited", "mine since\n")
    shell(screen, model, "echo later > later")
    assert "edited" not in merge(screen).rpartition("? merge")[2]
    assert (kerf.read("edited"), kerf.read("later")) == (b"mine since\n", b"later\n")
    assert "The user ran /merge" in json.dumps(model.requests[-1])


def test_conflicts_are_named_and_left_out_until_asked_for(screen, kerf):
    for name in "text", "removed", "fine":
        kerf.write(name, "old\n")
    kerf.write("binary", b"\0old")
    kerf.write(".gitattributes", "fine eol=crlf\n")  # So a checkout would not be this file.
    kerf.commit_all()
    tree = open_worktree(screen, kerf)
    for name in "text", "fine":
        (tree / name).write_text("theirs\n")
    (tree / "binary").write_bytes(b"\0theirs")
    (tree / "removed").unlink()
    for name in "text", "removed":
        kerf.write(name, "ours\n")
    kerf.write("binary", b"\0ours")

    assert "in conflict: binary, removed, text." in merge(screen)
    assert [kerf.read(name) for name in ("fine", "text", "removed", "binary")] == [
        b"theirs\n",
        b"ours\n",
        b"ours\n",
        b"\0ours",
    ]
    merge(screen, "/merge conflicts")
    assert kerf.read("text") == b"<<<<<<< origin\nours\n=======\ntheirs\n>>>>>>> worktree\n"
    assert kerf.read("binary") == b"\0theirs" and not (kerf.project / "removed").exists()


def test_hunks_left_out_come_again_and_an_edit_stands(screen, kerf):
    kerf.write("a.txt", LINES)
    kerf.commit_all()
    editor = kerf.home / "editor"
    editor.write_text('#!/bin/sh\nfor file; do :; done\nsed -i s/second/amended/ "$file"\n')
    editor.chmod(0o755)
    tree = open_worktree(screen, kerf, env={"EDITOR": editor})
    replace(tree / "a.txt", "line 2\n", "first\n")
    replace(tree / "a.txt", "line 29", "second")

    screen.send("/merge")
    screen.answer("h")
    for question, key in ("hunk 1 of 2", "y"), ("hunk 2 of 2", "n"):
        screen.wait_for(question, "y take")
        screen.press(key)
    screen.wait_for("Apply 1 of 2")
    screen.press("Enter")
    screen.wait_idle("merged as you chose")
    assert kerf.read("a.txt").decode() == LINES.replace("line 2\n", "first\n")

    replace(tree / "a.txt", "first", "first again")
    screen.send("/merge")
    screen.answer("e")
    screen.wait_for("amended")
    screen.answer("y")
    wait_until(lambda: b"amended" in kerf.read("a.txt"))
    assert b"first again" in kerf.read("a.txt")
    screen.wait_idle()
    screen.send("/merge")
    screen.wait_for("nothing to merge")


def test_the_origins_rules_hold_in_the_worktree_and_for_the_merge(screen, model, kerf):
    kerf.write("locked", "old\n")
    kerf.commit_all()
    screen.start("--auto", size=SIZE).send(f"/permissions deny write:{kerf.project}/locked")
    wait_until(lambda: list(kerf.home.glob(".config/kerf/rules/*.json")))
    screen.send("/new --worktree")
    screen.wait_for("/merge brings")
    write = call("write_file", path="locked", content="new\n", overwrite=True)
    assert "Denied by the user's rules" in work(screen, model, write)[0]
    (worktrees(kerf)[0] / "locked").write_text("new\n")
    screen.send("/merge")
    screen.wait_idle("Nothing was merged. Denied by the user's rules")
    assert kerf.read("locked") == b"old\n"


def test_a_subfolder_stages_undoes_and_merges(screen, model, kerf):
    kerf.write("AGENTS.md", "From the top.\n")
    kerf.write("pkg/a.txt", "old\n")
    kerf.write("pkg/.agents/settings.json", '{"system": "From the settings."}')
    kerf.commit_all()
    kerf.project /= "pkg"
    kerf.env["KERF_HOME"] = str(kerf.home / "all")
    root = open_worktree(screen, kerf, "--trust") / "pkg"
    model.script(call("run_command", command="cat ../AGENTS.md > a.txt; git add a.txt"), say("Ok."))
    screen.send("go")
    screen.wait_for("index: pkg/a.txt")
    assert (root / "a.txt").read_text() == "old\n"
    screen.answer("y")
    screen.wait_idle("Ok.")
    system = model.requests[0]["messages"][0]["content"]
    assert "From the top." in system and "From the settings." in system
    for command, text in ("/undo", "old\n"), ("/redo", "From the top.\n"):
        screen.send(command)
        screen.answer("y")
        screen.wait_idle(f"✓ {command[1:]}")
        assert (root / "a.txt").read_text() == text
    assert kerf.read("a.txt") == b"old\n"
    merge(screen)
    assert kerf.read("a.txt") == b"From the top.\n"


def test_unmerged_work_outlasts_kerf_until_it_is_discarded(screen, model, kerf):
    kerf.write(".gitignore", "notes\n")
    kerf.commit_all()
    tree = open_worktree(screen, kerf, "--auto")
    work(screen, model, call("write_file", path="notes", content="Ignored, but work.\n"))
    screen.quit()
    assert len(kerf.journals()) == 1 and (tree / "notes").exists()

    screen.start("--continue").wait_for("/merge brings", "Finished")
    for keys, outcome in (["n", "Enter"], "Nothing was discarded"), (["y"], "  discarded"):
        assert (tree / "notes").exists()
        screen.send("/merge discard")
        screen.wait_for("lost for good: notes.")
        screen.answer(keys[0])
        for key in keys[1:]:
            screen.press(key)
        screen.wait_idle(outcome)
    assert not (tree / "notes").exists()
    screen.quit()
    assert not tree.exists()

    kerf.write("since", "x\n")
    screen.start("--auto", "--continue").wait_for("/merge brings")
    assert "since" in shell(screen, model, "ls") and worktrees(kerf) == [tree]


def test_work_without_a_prompt_can_be_resumed_even_if_git_forgot_it(screen, kerf):
    kerf.commit_all()
    tree = open_worktree(screen, kerf)
    (tree / "by-hand").write_text("x\n")
    screen.quit()
    shutil.rmtree(kerf.project / ".git/worktrees")
    screen.start("--continue").wait_for("/merge brings")
    merge(screen)
    assert kerf.read("by-hand") == b"x\n"


def test_a_session_file_names_no_folder(screen, model, kerf):
    kerf.commit_all()
    tree = open_worktree(screen, kerf, "--auto")
    shell(screen, model, "touch unmerged")
    screen.quit()
    [journal] = kerf.journals()
    kerf.project = kerf.root / "clone"
    kerf.write(f".agents/sessions/{journal.name}", journal.read_bytes())
    kerf.commit_all()
    model.script(say("Here."))
    run = kerf.run("exec", "--json", "--continue", "where?")
    assert run.events("session")[0]["cwd"] == str(kerf.project)
    assert (tree / "unmerged").exists()


def test_plans_come_and_go_back_although_git_ignores_them(screen, model, kerf):
    kerf.write(".gitignore", ".agents/\n")
    kerf.commit_all()
    kerf.write(".agents/plans/old.md", "## Plan\n\n**Goal:** From before\n\n1. Wait\n")
    tree = open_worktree(screen, kerf)
    screen.send("/plan list")
    screen.wait_for("From before")
    model.script(call("create_plan", goal="Round once", steps=["Round"], verification="- sums"))
    screen.send("/plan round")
    screen.wait_idle("Plan ready")
    screen.quit()
    plan = (tree / ".agents/plans/round-once.md").read_bytes()

    screen.start("--continue").wait_for("Plan ready")
    assert "old.md" not in merge(screen)
    screen.quit()
    assert kerf.read(".agents/plans/round-once.md") == plan and not tree.exists()


def test_archives_outlast_the_worktree(screen, model, kerf):
    kerf.write("long", LINES * 20)
    kerf.commit_all()
    tree = open_worktree(screen, kerf)
    route(model, call("read_file", path="long"), say("One."), say("Two."), summary=say("Short."))
    for prompt, reply in ("a", "One."), ("b", "Two."), ("/compact", "What was cut is in"):
        screen.send(prompt)
        screen.wait_idle(reply)
    [archive] = tree.glob(".agents/transcripts/*/compact-1.md")
    screen.quit()
    assert not tree.exists()
    screen.start("--continue").wait_for("/merge brings")
    assert "line 30" in archive.read_text() and in_git(kerf, tree, "status", "--short") == ""


def test_what_no_merge_brings_is_named_before_it_goes(screen, model, kerf):
    kerf.write(".gitignore", "out/\n*.log\nAGENTS.md\n")
    kerf.commit_all()
    kerf.write("AGENTS.md", "Use tabs.\n")
    tree = open_worktree(screen, kerf, "--auto")
    shell(screen, model, "mkdir out; touch a out/b run.log; git add a; git commit -qm Mine")
    keep = f'"git branch NAME {in_git(kerf, tree, "rev-parse", "HEAD")[:10]}"'

    def wait_words(*texts):
        return screen.wait(lambda s: all(t in " ".join(s.split()) for t in texts), texts)

    screen.resize(100, 50)  # No side pane comes between the words.
    screen.send("/merge discard")
    wait_words("ignored files go too: out/, run.log.", keep)
    screen.press("Escape")
    screen.wait_gone("Discard this")
    screen.wait_idle()
    merge(screen)
    wait_words("ignored files go with it: out/, run.log.", keep)

    kerf.git("branch", "kept", in_git(kerf, tree, "rev-parse", "HEAD").strip())
    screen.send("/merge")
    text = screen.wait_for("There is nothing to merge")
    assert (text.count("run.log."), text.count("Its commits")) == (2, 1)


def test_it_is_not_discarded_under_a_background_command(screen, model, kerf):
    kerf.commit_all()
    open_worktree(screen, kerf, "--auto")
    work(screen, model, call("run_command", command="sleep 600", run_in_background=True))
    screen.send("/merge discard")
    assert "Discard this" not in screen.wait_idle("A background command still runs")
