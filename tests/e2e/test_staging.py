"""Staged commands: what asks, what does not, and what is left after each answer."""

import json
import os
import stat
from functools import partial
from pathlib import Path

import pytest
from support import tree
from support.commands import Sleeper
from support.kerf import wait_until
from support.model import call, say
from support.staging import ask_about, staged, stages

picture = partial(tree.picture, skipped=[".agents"])
LINES = "".join(f"line {number}\n" for number in range(30))


@pytest.fixture(autouse=True)
def project(kerf):
    kerf.write(".gitignore", "build/\n*.log\n.env\n.agents/\n")
    kerf.write("notes.txt", LINES)
    kerf.write("src/deep/a.c", "a\n")
    kerf.write("src/b.c", "b\n")
    kerf.commit_all()


def labels(kerf):
    records = sorted(kerf.home.glob(".local/state/kerf/undo/*/applied/*"))
    return [json.loads(record.read_bytes().partition(b"\n")[0]) for record in records]


def short_id(kerf, name="HEAD"):
    return kerf.git("rev-parse", name)[:7]


def test_sed_shows_its_diff_and_applies(kerf, model, screen):
    ask_about(screen, model, "sed -i 's/line 3$/three/' notes.txt; echo > out.log")
    screen.wait_for("- line 3", "+ three", "also changes 1 ignored file", "Apply what it changed?")
    assert kerf.read("notes.txt").decode() == LINES
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert kerf.read("notes.txt").decode() == LINES.replace("line 3\n", "three\n")
    assert kerf.read("out.log") == b"\n"
    assert labels(kerf)[0]["asked"] and not stages(kerf)


def test_a_refusal_leaves_no_trace_and_the_model_is_told(kerf, model, screen):
    before = picture(kerf.project)
    ask_about(screen, model, "rm -rf src; echo > out.log; git commit -qam Gone; echo removed $?")
    screen.answer("n")
    screen.send("keep the sources")
    screen.wait_idle("Finished.", "declined")
    assert picture(kerf.project) == before
    for told in "removed 0", "none of its changes", "keep the sources", "src/b.c", "git: main":
        assert told in model.results()[0]
    assert not labels(kerf) and not stages(kerf)


def test_an_abort_leaves_no_trace(kerf, model, screen):
    before = picture(kerf.project)
    ask_about(screen, model, f"echo > out.log; rm notes.txt; echo begun$((1)); {Sleeper()}")
    screen.wait_for("begun1")
    screen.press("Escape")
    screen.wait_idle("aborted")
    screen.send("next")
    screen.wait_idle("Finished.")
    assert picture(kerf.project) == before and not stages(kerf)
    assert "begun1" in model.results()[0] and "none of its changes" in model.results()[0]


def test_a_failed_command_shows_its_changes_and_output(kerf, model, screen):
    ask_about(screen, model, "echo half > new.txt; echo broke$((1)); exit 3")
    screen.wait_for("│ broke1", "+ half", "It failed. Apply what it changed?")
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert kerf.read("new.txt") == b"half\n" and "Exit code 3" in model.results()[0]


@pytest.mark.parametrize("all_of_it", [False, True])
def test_by_hunk_keeps_the_rest_only_with_every_hunk(kerf, model, screen, all_of_it):
    kerf.write("old.log", "old\n")
    edit = "sed -i 's/line 1$/one/; s/line 28$/last/' notes.txt"
    ask_about(screen, model, f"{edit}; echo new > old.log").answer("h")
    screen.wait_for("Take hunk 1 of 2?", "y take", "also changes 1 ignored file")
    screen.press("y")
    screen.wait_for("Take hunk 2 of 2?")
    screen.press("y" if all_of_it else "n")
    screen.wait_for(" of 2?", "apply")
    screen.press("Enter")
    screen.wait_idle("Finished.")
    assert b"\none\n" in kerf.read("notes.txt")
    assert (b"last" in kerf.read("notes.txt")) == all_of_it
    assert kerf.read("old.log") == (b"new\n" if all_of_it else b"old\n")
    assert ("to git were not kept" in model.results()[0]) != all_of_it


def test_what_it_wrote_can_be_edited_first(kerf, model, screen):
    editor = kerf.root / "editor"
    editor.write_text('#!/bin/sh\nfor file; do :; done; echo mine > "$file"\n')
    editor.chmod(0o755)
    kerf.env["EDITOR"] = str(editor)
    ask_about(screen, model, "echo theirs > src/b.c").answer("e")
    screen.wait_for("+ mine")
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert kerf.read("src/b.c") == b"mine\n" and "user edited" in model.results()[0]


@pytest.mark.parametrize(
    "command",
    [
        "cat notes.txt; ls -R; git log; git diff; git status",
        "python3 -c \"open('notes.txt', 'r+').close()\"",
        "cp -p notes.txt copy; mv copy notes.txt",
        "mv src moved; mv moved src",
        "echo > scratch; rm scratch; mkdir empty; rmdir empty",
        "chmod +x notes.txt; chmod -x notes.txt",
    ],
)
def test_what_changes_nothing_asks_nothing(kerf, command):
    os.utime(kerf.project / "src/b.c", (1, 1))  # So that git status rewrites the index.
    before, inode = picture(kerf.project), (kerf.project / "notes.txt").stat().st_ino
    assert not staged(kerf, command)["error"]
    assert picture(kerf.project) == before and not labels(kerf)
    assert (kerf.project / "notes.txt").stat().st_ino == inode


def test_a_touch_applies_without_a_question(kerf):
    assert not staged(kerf, "touch -d @5 notes.txt")["error"]
    assert (kerf.project / "notes.txt").stat().st_mtime == 5
    assert kerf.read("notes.txt").decode() == LINES and not os.listxattr(kerf.project / "notes.txt")


def test_ignored_output_applies_with_its_times_and_may_be_deleted_again(kerf):
    make = "mkdir -p build/empty logs; echo 1 | tee build/a logs/x.log; ln -s a build/l"
    assert not staged(kerf, f"{make}; touch -d @7 build/a build")["error"]
    assert [(kerf.project / name).stat().st_mtime for name in ("build", "build/a")] == [7, 7]
    assert "asked" not in labels(kerf)[0]
    assert not staged(kerf, "echo 2 >> build/a")["error"]
    assert kerf.read("build/l") == b"1\n2\n"
    assert not staged(kerf, "rm -r build logs")["error"]
    assert not (kerf.project / "build").exists() and not (kerf.project / "logs").exists()


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("echo x >> notes.txt", "Files: notes.txt"),
        ("printf X | dd of=notes.txt conv=notrunc; touch -d @9 notes.txt", "Files: notes.txt"),
        ("chmod +x notes.txt", "Files: notes.txt"),
        ("chmod 700 .", "Files: ."),
        ("mkdir empty", "Files: empty"),
        ("ln -s notes.txt link", "Files: link"),
        ("echo x > $'odd\\n\\xff:name'", "\\xFF:name"),
        ("echo '*' > src/.gitignore; echo x > src/hidden", "src/hidden"),
        ("echo x > tracked.log", "Files: tracked.log"),
        ("echo x > src/keep.log", "Files: src/keep.log"),
        ("echo x > .env", ".env may hold secrets"),
        ("mkdir .agents; echo {} > .agents/settings.json", "kerf's own"),
        ("rm mine.log", "Ignored files to delete: mine.log"),
        ("ln -sf notes.txt mine.log", "Ignored files to delete: mine.log"),
        ("rm -r build", "Ignored files to delete: 2 files in build/"),
        ("git branch topic", "git: topic: new, at "),
        ("git rm -q --cached notes.txt", "git: index: notes.txt"),
        ("git update-index --assume-unchanged notes.txt", "git: index: notes.txt"),
        ("git checkout -q --detach", "git: HEAD: main → "),
        ("git repack -adq", "removed or rewritten"),
        ("rmdir .git/refs/tags", "metadata: refs/tags"),
        ("echo x > .git/odd", "metadata: odd"),
        ("echo '*' >> .git/info/exclude", "git's own data"),
        ("git init -q nested", "nested/.git/config"),
    ],
)
def test_without_the_screen_what_would_ask_is_denied(kerf, command, told):
    for name in "mine.log", "build/a", "build/b", "tracked.log":
        kerf.write(name, "mine\n")
    kerf.write("src/.gitignore", "!keep.log\n")
    kerf.git("add", "--force", "tracked.log")
    os.utime(kerf.project / "notes.txt", (9, 9))
    before = picture(kerf.project, skipped=())
    result = staged(kerf, f"{command}; echo > other.log; echo ran")
    assert result["denied"] and result["error"]
    assert told in result["text"] and "ran\n" in result["text"]
    assert picture(kerf.project, skipped=()) == before


def test_a_file_of_the_users_is_still_theirs_after_a_command_changed_it(kerf):
    kerf.write("mine.log", "mine\n")
    assert not staged(kerf, "echo more >> mine.log; echo made > made.log")["error"]
    assert staged(kerf, "rm mine.log")["denied"]
    kerf.write("made.log", "now mine\n")
    assert staged(kerf, "rm made.log")["denied"]


def test_a_tagged_cache_may_be_tidied_but_not_removed(kerf):
    kerf.write("build/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n")
    kerf.write("build/old/part", "")
    assert staged(kerf, "rm -r build")["denied"]
    assert not staged(kerf, "rm -r build/old")["error"]


def test_certificates_that_come_with_a_package_are_no_secret(kerf):
    assert not staged(kerf, "mkdir -p build/certifi; echo > build/certifi/cacert.pem")["error"]
    assert staged(kerf, "echo > .env")["denied"]


def test_outside_a_repository_nothing_is_ignored_and_git_init_is_shown(kerf, model, screen):
    kerf.project = kerf.root / "plain"
    kerf.write(".gitignore", "*.log\n")
    assert staged(kerf, "echo > out.log")["denied"]
    ask_about(screen, model, "git init -q && git add . && git commit -qm First")
    screen.wait_for("main: new, at ", " First", "is git's own data", ".git/config")
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert kerf.git("log", "--format=%s") == "First\n" and kerf.git("fsck") == ""


@pytest.mark.parametrize("place", ["top", "subfolder", "worktree"])
def test_a_commit_is_summed_up(kerf, model, screen, place):
    top = kerf.project
    if place == "worktree":
        kerf.git("worktree", "add", "--quiet", "-b", "topic", "../linked")
    kerf.project = {"top": top, "subfolder": top / "src", "worktree": kerf.root / "linked"}[place]
    branch, start = "topic" if place == "worktree" else "main", short_id(kerf)
    kerf.write("new.c", "new\n")
    command = "git add new.c && git commit -qm 'Fix totals'"
    before = picture(top)
    assert staged(kerf, command)["denied"] and picture(top) == before

    text = ask_about(screen, model, command).wait_for("y yes", "index: ")
    assert "by hunk" not in text and text.count(" → ") == 1
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert f"git  {branch}: {start} → {short_id(kerf)} Fix totals" in text
    assert kerf.git("status", "--short") == "" and kerf.git("fsck") == ""


@pytest.mark.parametrize(
    "command",
    [
        "git mv src lib",
        "python3 -c \"import os; os.rename('src/', 'lib')\"",
        "cd src && node -e \"fs.renameSync(process.cwd(), '../lib')\"",
    ],
)
def test_folders_can_be_renamed(kerf, model, screen, command):
    (kerf.project / "src/deep").chmod(0o750)
    before, modified = picture(kerf.project / "src"), (kerf.project / "src/b.c").stat().st_mtime_ns
    ask_about(screen, model, command).wait_for(
        "lib/b.c  moved from src/b.c", "Apply what it changed?"
    )
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert picture(kerf.project / "lib") == before and not (kerf.project / "src").exists()
    assert (kerf.project / "lib/b.c").stat().st_mtime_ns == modified


def test_a_rename_that_fails_fails_as_it_would_direct(kerf):
    kerf.write("full/file", "")
    result = staged(kerf, "python3 -c \"import os; os.rename('src', 'full')\"")
    assert "Directory not empty" in result["text"] and "denied" not in result
    assert not labels(kerf)


@pytest.mark.parametrize(
    ("command", "meanwhile"),
    [
        ("echo agent >> mine.log", lambda file: file.write_text("user\n")),
        ("rm mine.log", lambda file: file.write_text("user\n")),
        ("echo agent >> mine.log", Path.unlink),
    ],
)
def test_what_the_user_changes_while_it_runs_is_never_overwritten(kerf, command, meanwhile):
    file = kerf.write("mine.log", "old\n")
    wait = "touch /tmp/ready; until [ -e /tmp/go ]; do sleep 0.02; done"
    process = kerf.start("tool", "run_command", json.dumps({"command": f"{command}; {wait}"}))
    [ready] = wait_until(lambda: list(kerf.root.glob("tmp/*/ready")))
    meanwhile(file)
    theirs = picture(kerf.project)
    ready.with_name("go").touch()
    assert "mine.log was changed by someone else" in kerf.finish(process).stderr
    assert picture(kerf.project) == theirs


def test_what_the_user_changes_during_the_question_is_never_overwritten(kerf, model, screen):
    ask_about(screen, model, "rm -r src; echo > out.log").wait_for("y yes")
    kerf.write("src/deep/mine.c", "mine\n")
    theirs = picture(kerf.project)
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert picture(kerf.project) == theirs and "changed by someone else" in model.results()[0]


def test_sockets_and_pipes_are_left_out(kerf):
    bind = "python3 -c \"import socket; socket.socket(socket.AF_UNIX).bind('sock')\""
    result = staged(kerf, f"mkfifo pipe; {bind}; echo > out.log")
    assert not result["error"] and "Sockets and pipes are not kept" in result["text"]
    assert {"pipe", "sock", "out.log"} & set(os.listdir(kerf.project)) == {"out.log"}


def test_modes_that_forbid_reading_and_writing_are_applied(kerf):
    def mode(name):
        return stat.S_IMODE((kerf.project / name).stat().st_mode)

    make = "mkdir -p build/shut build/fixed; echo x | tee build/shut/a build/fixed/b build/c"
    assert not staged(kerf, f"{make}; chmod 0 build/shut build/c; chmod -R a-w build/fixed")[
        "error"
    ]
    assert (mode("build/shut"), mode("build/c"), mode("build/fixed")) == (0, 0, 0o555)
    assert not staged(kerf, "chmod -R u+w build/fixed; rm -rf build/fixed build/c")["error"]
    assert os.listdir(kerf.project / "build") == ["shut"] and not stages(kerf)
    (kerf.project / "build/shut").chmod(0o700)
    assert kerf.read("build/shut/a") == b"x\n"


def test_a_name_with_commas_and_colons_can_be_staged(kerf):
    kerf.project = kerf.project.rename(kerf.root / "a,b:c\\d")
    assert not staged(kerf, "echo x > out.log")["error"]
    assert kerf.read("out.log") == b"x\n"


def test_where_staging_cannot_work_it_says_why_and_offers_to_run_direct(kerf, model, screen):
    (kerf.home / ".local/state/kerf").mkdir(parents=True)
    (kerf.home / ".local/state/kerf/stage").touch()
    result = staged(kerf, "touch new")
    assert result["denied"] and "Cannot make a folder in" in result["text"]
    ask_about(screen, model, "touch new").wait_for(
        "! Cannot make a folder", "Run it on your files?"
    )
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert (kerf.project / "new").exists()


def test_a_mount_inside_the_workspace_is_named_as_the_obstacle(kerf):
    mount = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs none src && exec "$@"', "sh"]
    assert "notes.txt" in staged(kerf, "ls", prefix=mount)["text"]
    result = staged(kerf, "sleep 0", prefix=mount)
    assert result["denied"] and "a mount inside it" in result["text"]


def test_a_failure_that_staging_may_have_caused_offers_a_direct_run(kerf, model, screen):
    fail = "echo 'cannot touch: Value too large for defined data type'; exit 1"
    ask_about(screen, model, f"echo x >> count; test -e /tmp/ran || {{ touch /tmp/ran; {fail}; }}")
    screen.wait_for("another user or group", "Run it again, on your files?")
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert kerf.read("count") == b"x\n" and "Exit code" not in model.results()[0]


def test_changes_too_deep_to_read_are_an_obstacle_and_are_cleaned_up(kerf):
    nest = "import os\nfor _ in range(30): os.mkdir('d' * 200); os.chdir('d' * 200)"
    result = staged(kerf, f'python3 -c "{nest}"')
    assert result["denied"] and "cannot be read" in result["text"] and not stages(kerf)


def test_without_the_full_sandbox_a_command_asks_first(kerf, model, screen):
    ask_about(screen, model, "true", "--sandbox", "none")
    screen.wait_for("Only the full sandbox", "Run this command?")


def test_the_stage_of_a_killed_kerf_is_removed_and_a_live_one_is_not(kerf):
    sleeper = Sleeper()
    process = kerf.start("tool", "run_command", json.dumps({"command": f"rm -r src; {sleeper}"}))
    wait_until(sleeper.count)
    assert not staged(kerf, "true")["error"] and len(stages(kerf)) == 1
    process.kill()
    process.wait()
    wait_until(lambda: not sleeper.count())
    kerf.run("tool")
    assert not stages(kerf) and kerf.read("src/b.c") == b"b\n"


def test_review_is_a_setting_and_two_flags(kerf):
    assert staged(kerf, "sleep 0", "--no-review")["denied"]
    kerf.settings(review=False)
    assert staged(kerf, "sleep 0")["denied"]
    assert not staged(kerf, "sleep 0", "--review")["error"]


def test_review_is_switched_on_the_screen(kerf, model, screen):
    model.script(call("run_command", command="sleep 0"), say("One."))
    assert "review off" not in screen.start().text()
    screen.send("/review maybe")
    screen.wait_for("/review takes on or off.")
    screen.send("/review off")
    screen.wait_for("Review is off", "Normal  review off")
    screen.send("go")
    screen.wait_for("Run this command?")
    screen.answer("y")
    screen.wait_idle("One.")
    screen.send("/review ON")
    assert "review off" not in screen.wait_for("Review is on")
    model.script(call("run_command", command="sleep 0"), say("Two."))
    screen.send("go")
    screen.wait_idle("Two.")


def test_auto_and_the_users_own_commands_run_direct(kerf, screen):
    where = "echo on-$(stat -f -c %T .)"
    assert "on-overlay" in staged(kerf, where)["text"]
    real = f"on-{os.popen(f'stat -f -c %T {kerf.project}').read().strip()}"
    assert real in staged(kerf, where, "--auto")["text"]
    screen.start().send(f"!touch new; {where}")
    screen.wait_idle(real)
    assert (kerf.project / "new").exists()


@pytest.mark.parametrize(("meanwhile", "commits"), [("status", 1), ("add", 0)])
def test_a_refresh_of_the_index_during_the_question_is_no_conflict(
    kerf, model, screen, meanwhile, commits
):
    kerf.write("one", "1\n")
    kerf.write("two", "2\n")
    kerf.commit_all()
    shown = ask_about(screen, model, "echo >> one; git commit -qam agent").wait_for("y yes")
    assert "by hunk" not in shown
    os.utime(kerf.project / "two", (1, 1))
    kerf.write("three", "3\n")
    index = kerf.read(".git/index")
    kerf.git(meanwhile, ".")
    assert kerf.read(".git/index") != index
    before = int(kerf.git("rev-list", "--count", "HEAD"))
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert int(kerf.git("rev-list", "--count", "HEAD")) == before + commits


def test_ignored_files_are_counted_on_the_row_and_named_by_undo(kerf):
    kerf.write(".gitignore", "*.log\n")
    kerf.commit_all()
    kerf.write("run.log", "mine\n")
    kerf.tool("write_file", path="older", content="stays")
    assert staged(kerf, ": > run.log")["summary"] == "no output, changed 1 ignored file"
    assert "goes back too: run.log" in kerf.run("undo", "--yes").stderr
    assert kerf.read("run.log") == b"mine\n" and kerf.read("older") == b"stays"
