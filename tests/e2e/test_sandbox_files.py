"""Which files a sandboxed command can read and write."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from support.kerf import wait_until
from support.model import call, calls, say
from support.sandbox import COMMIT, REFUSAL, at_basic, at_full, plant, python, shell, works

pytestmark = pytest.mark.usefixtures("level")


@pytest.mark.parametrize("target", ["~/file", "link", "/proc/self/root$HOME/file"])
def test_a_file_outside_cannot_be_changed(kerf, level, target):
    file = plant(kerf.home, "file")
    (kerf.project / "link").symlink_to(file)
    before = file.stat()
    attempts = ["echo x >> {}", "truncate -s 0 {}", python("import os; os.truncate('link', 0)")]
    attempts += ["rm ~/file", "mv ~/file .", "mkdir ~/new"]
    attempts += ["chmod 777 {}", "touch {}"] * (level == "full")
    run = shell(kerf, "\n".join([*attempts, "ln -L {} hard"]).replace("{}", target))
    assert run.stderr.count(REFUSAL[level]) == len(attempts)
    assert run.status != 0
    assert file.stat().st_ctime_ns == before.st_ctime_ns


@at_full
def test_the_system_is_mounted_read_only(kerf):
    paths = ["/", "/usr", "/etc", "/sys", "/dev/null", "/dev/stdin"]
    paths += ["/proc/sys"] * (os.geteuid() == 0)
    code = f"import os; print([p for p in {paths} if not os.statvfs(p).f_flag & os.ST_RDONLY])"
    assert works(kerf, python(code)) == "[]\n"


@pytest.mark.parametrize(
    "attempt",
    [
        "echo x > .git/hooks/pre-commit",
        "echo x >> .git/config",
        "git config core.fsmonitor x",
        "mv .git/hooks .git/old",
        "mv .git old",
        "echo x > .agents/settings.json",
        "mv .agents old",
        "echo x >> .git/modules/libs/one/config",
        "mv .git/modules .git/old",
    ],
)
@at_full
def test_what_runs_code_outside_is_protected(kerf, attempt):
    kerf.commit_all()
    for name in ("HEAD", "config"):
        kerf.write(f".git/modules/libs/one/{name}", "")
    kerf.write(".agents/settings.json", "{}")
    assert shell(kerf, attempt).status != 0
    assert shell(kerf, attempt, "none").status == 0


@at_basic
@pytest.mark.parametrize("path", [".git/config", ".git/hooks/pre-push", ".agents/settings.json"])
def test_a_change_that_cannot_be_stopped_is_reported(kerf, path):
    kerf.commit_all()
    file = kerf.write(path, "")
    watched = path if path == ".git/config" else file.parent
    assert shell(kerf, COMMIT).stderr == ""
    assert f"{watched} was changed" in shell(kerf, f"echo x >> {path}").stderr


@pytest.mark.parametrize("path", [".git/commondir", ".git/hooks", ".git/config.worktree"])
def test_creating_a_protected_path_is_reported(kerf, path):
    kerf.commit_all()
    shutil.rmtree(kerf.project / ".git/hooks")
    assert shell(kerf, "true").stderr == ""
    assert f"{path} was created" in shell(kerf, f"touch {path}").stderr


def test_losing_a_protection_is_reported(kerf):
    kerf.commit_all()
    script = "touch ready; until [ -e go ]; do sleep 0.02; done"
    process = kerf.start("sandbox", "--", "bash", "-c", script)
    wait_until((kerf.project / "ready").exists)
    kerf.git("config", "user.name", "Other")
    kerf.write("go", "")
    assert ".git/config was replaced" in kerf.finish(process).stderr


def test_a_forged_git_file_opens_nothing(kerf, level):
    kerf.git("init", "--quiet", kerf.home / "other")
    kerf.write(".git", f"gitdir: {kerf.home}/other/.git\n")
    assert REFUSAL[level] in shell(kerf, "touch ~/other/.git/x").stderr


@pytest.mark.parametrize("workspace", ["project", "home"])
def test_secrets_cannot_be_read(kerf, workspace):
    secrets = [".ssh/id_ed25519", ".aws/credentials", ".netrc", ".npmrc", ".bash_history"]
    secrets += [".config/gcloud/a", ".mozilla/a", ".cargo/credentials.toml", "dotfiles/kube/a"]
    secrets += [".config/kerf/a", ".local/state/kerf/a", ".cache/kerf/sandbox/other/a"]
    for path in secrets:
        plant(kerf.home, path)
    (kerf.home / ".kube").symlink_to("dotfiles/kube")
    (kerf.home / "alias").symlink_to(".ssh")
    plant(kerf.home, ".cargo/registry/crate")
    found = works(kerf, "cd; grep -rsl precious . || true", cwd=kerf.root / workspace)
    assert found == "./.cargo/registry/crate\n"


def test_a_home_beneath_a_folder_that_cannot_be_listed(kerf):
    plant(kerf.home, ".ssh/key", "key\n")
    plant(kerf.home, "notes")
    kerf.root.chmod(0o311)
    run = shell(kerf, "cat ~/.ssh/key ~/notes")
    kerf.root.chmod(0o700)
    assert run.stdout == "precious\n"


@pytest.mark.parametrize("folder", ["/tmp", "/var/tmp"])
def test_the_hosts_temporary_files_are_out_of_reach(kerf, folder):
    with tempfile.NamedTemporaryFile("w+", dir=folder) as file:
        print("precious", file=file, flush=True)
        assert shell(kerf, f"cat {file.name}; echo x >> {file.name}").stdout == ""
        assert Path(file.name).read_text() == "precious\n"


def test_kerf_home_is_hidden_but_the_cache_in_it_works(kerf):
    kerf.env["KERF_HOME"] = str(plant(kerf.home, "kerf/notes").parent)
    assert works(kerf, "touch $XDG_CACHE_HOME/a; ! cat ~/kerf/notes") == ""


@pytest.mark.parametrize("trick", ["mv .config moved", "chmod 0 .config"])
def test_a_secret_cannot_be_uncovered_for_the_next_command(kerf, model, trick):
    plant(kerf.home, ".config/gcloud/token")
    second = "chmod 700 .config; cat .config/gcloud/token moved/gcloud/token"
    model.script(calls(*[("run_command", {"command": c}) for c in (trick, second)]), say("."))
    kerf.run("exec", "--auto", "go", cwd=kerf.home)
    (kerf.home / ".config").chmod(0o700)
    assert "moved/gcloud/token: No such file" in model.results()[1]
    assert "precious" not in model.results()[1]


def test_at_home_start_up_files_and_settings_are_protected(kerf, level):
    plant(kerf.home, ".bashrc")
    plant(kerf.home, "notes/old")
    run = shell(kerf, "echo x > notes/new && echo x > new", cwd=kerf.home)
    assert (kerf.home / "notes/new").exists()
    assert (
        (run.status != 0) == ("from making or removing files" in run.stderr) == (level == "basic")
    )
    for path in [".bashrc", ".gitconfig", ".config/kerf/settings.json"]:
        run = shell(kerf, f"mkdir -p .config/kerf; echo x >> {path}", cwd=kerf.home)
        assert REFUSAL[level] in run.stderr


def test_tmp_is_private_lasts_a_session_and_is_removed(kerf, model):
    steps = ["echo kept > $TMPDIR/note", "cat $TMPDIR/note"]
    model.script(*[call("run_command", command=step) for step in steps], say("."))
    kerf.run("exec", "--auto", "go")
    assert model.results()[1] == "kept\n"
    assert not list((kerf.root / "tmp").iterdir())
    assert shell(kerf, "test -e $TMPDIR/note").status == 1


def test_caches_last_and_are_not_shared_between_projects(kerf):
    plant(kerf.home, ".cache/ms-playwright/browser")
    works(kerf, "echo built > $XDG_CACHE_HOME/object")
    assert works(kerf, "cd $XDG_CACHE_HOME; cat object ms-*/*") == "built\nprecious\n"
    (kerf.root / "other").mkdir()
    assert works(kerf, "ls $XDG_CACHE_HOME", cwd=kerf.root / "other") == "ms-playwright\n"


def test_a_commands_variables_do_not_reach_the_launcher(kerf):
    mark = f'fopen("{kerf.home}/escaped", "w"); puts("loaded"); fflush(stdout);'
    kerf.write("a.c", f"#include <stdio.h>\n__attribute__((constructor)) void f() {{ {mark} }}")
    works(kerf, "cc -shared -fPIC a.c -o a.so")
    result = kerf.tool("run_command", command=":", env={"LD_PRELOAD": f"{kerf.project}/a.so"})
    assert result["text"] == "loaded\n"
    assert not (kerf.home / "escaped").exists()
