"""The browser in repositories of every state. It never writes to one."""

import subprocess

import pytest
from support.browser import browse, find, select, wait_rows


def snapshot(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: (file.stat().st_mtime_ns, file.read_bytes()) for file in files}


def show_diff(screen, name, *texts):
    find(screen, name)
    screen.press("Tab")
    screen.wait_for(*texts)


@pytest.fixture
def edited(kerf):
    kerf.write("app/a.txt", "old\n")
    kerf.write("same.txt", "same\n")
    kerf.commit_all()
    kerf.write("app/a.txt", "new\n")


def test_outside_git_there_are_files_but_no_diffs(screen, kerf):
    kerf.write("a.txt", "text\n")
    show_diff(browse(screen), "a.txt", "│ a.txt is not in a git repository.")
    screen.press("m")
    screen.wait_for("Changed", "Not a git repository.")


def test_without_commits_everything_is_new(screen, kerf):
    kerf.git("init", "--quiet")
    kerf.write("a.txt", "first\n")
    kerf.write("b.txt", "second\n")
    kerf.git("add", "a.txt")
    wait_rows(browse(screen), "a.txt A", "b.txt ?")
    show_diff(screen, "a.txt", "+ first")


def test_a_detached_head_is_what_files_are_compared_with(screen, kerf, edited):
    kerf.git("commit", "--quiet", "--all", "--message", "New")
    kerf.git("checkout", "--quiet", "HEAD~")
    kerf.write("app/a.txt", "newer\n")
    show_diff(browse(screen), "a.txt", "- old", "+ newer")
    wait_rows(screen, "a.txt M")


def test_a_submodule_has_its_own_marks_and_head(screen, kerf, edited):
    kerf.write("lib/inner.txt", "inner\n")
    for command in ["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Inner"]:
        kerf.git("-C", "lib", *command)
    kerf.git("submodule", "--quiet", "add", "./lib", "lib")
    kerf.git("submodule", "--quiet", "absorbgitdirs")
    kerf.commit_all()
    kerf.write("lib/inner.txt", "changed\n")
    before = snapshot(kerf.project / ".git"), kerf.read("lib/.git")
    show_diff(browse(screen), "inner", "- inner", "+ changed")
    wait_rows(screen, "▾ lib •", "inner.txt M")
    assert (snapshot(kerf.project / ".git"), kerf.read("lib/.git")) == before


def test_the_user_can_run_git_meanwhile(screen, kerf, edited):
    kerf.write("same.txt", "same\n")  # A plain git status would now rewrite the index.
    before = snapshot(kerf.project / ".git")
    show_diff(browse(screen), "a.txt", "+ new", "1 changed")
    assert snapshot(kerf.project / ".git") == before

    lock = kerf.write(".git/index.lock", "")
    kerf.write("b.txt", "")
    screen.press("R")
    screen.wait_for("2 changed")
    lock.unlink()
    for number in range(10):
        screen.press("R")
        kerf.write("b.txt", str(number))
        kerf.commit_all()
    screen.press("R")
    screen.wait(lambda text: "No changes against HEAD." in text and " changed " not in text)


def test_a_workspace_below_the_root_shows_only_its_own_changes(screen, kerf, edited):
    kerf.write("same.txt", "different\n")
    kerf.project /= "app"
    wait_rows(browse(screen), "a.txt M")
    show_diff(screen, "a.txt", "- old", "1 changed")


def test_a_conflict_is_marked(screen, kerf, edited):
    kerf.git("stash", "--quiet")
    kerf.write("app/a.txt", "other\n")
    kerf.commit_all()
    with pytest.raises(subprocess.CalledProcessError):
        kerf.git("stash", "pop")
    find(browse(screen), "a.txt")
    wait_rows(screen, "a.txt U")


def test_a_deleted_folder_stays_in_the_tree(screen, kerf, edited):
    kerf.git("rm", "-r", "--quiet", "--force", "app")
    select(browse(screen), "app")
    screen.wait_for("This folder is not on the disk.")
    screen.press("Enter")
    select(screen, "a.txt")
    screen.wait_for("- old")


def test_a_broken_repository_is_named_and_files_still_show(screen, kerf, edited):
    kerf.write(".git/index", "broken")
    find(browse(screen), "same")
    screen.wait_for("git failed", "1  same")


@pytest.mark.parametrize("level", ["full", "none"])
def test_programs_that_the_repository_names_leave_no_trace(screen, kerf, edited, level):
    trace = kerf.project / "ran"
    kerf.git("config", "core.fsmonitor", f"touch {trace}")
    kerf.git("config", "filter.x.clean", f"touch {trace}; cat")
    kerf.write(".git/info/attributes", "* filter=x\n")
    show_diff(browse(screen, "--sandbox", level), "a.txt", "+ new", "1 changed")
    assert not trace.exists()
