import pytest
from support.model import calls, say


def test_headless_denies_what_would_ask_and_says_so(kerf, model):
    write = ("write_file", {"path": "a", "content": "a"})
    model.script(calls(write, ("run_command", {"command": "touch b"})), say("I could not."))
    run = kerf.run("exec", "hi")
    assert [file.name for file in kerf.project.iterdir()] == [".agents"]
    assert ["--auto" in result for result in model.results()] == [True, True]
    assert run.stderr.count("needs the user's approval") == 2


@pytest.mark.parametrize(
    ("path", "why"),
    [
        ("../outside", "outside the workspace"),
        ("~/notes", "outside the workspace"),
        ("exit/file", "outside the workspace"),
        ("dangling", "outside the workspace"),
        ("missing/../../outside", "outside the workspace"),
        ("../project-two/file", "outside the workspace"),
        (".git/hooks/pre-commit", "git's own data"),
        ("hooks/pre-commit", "git's own data"),
        ("nested/.git/config", "git's own data"),
        (".agents/settings.json", "kerf's own"),
        ("app/.env.local", "secrets"),
        ("KEY.PEM", "secrets"),
    ],
)
def test_auto_still_guards_writes(kerf, path, why):
    kerf.commit_all()
    (kerf.project / "exit").symlink_to(kerf.home)
    (kerf.project / "dangling").symlink_to(kerf.root / "new")
    (kerf.project / "hooks").symlink_to(".git/hooks")
    before = set(kerf.root.rglob("*"))
    result = kerf.tool("write_file", path=path, content="x")
    assert result["denied"] and why in result["text"]
    assert {file for file in set(kerf.root.rglob("*")) - before if file.is_file()} == set()


@pytest.mark.parametrize("path", ["../home/diary", ".env", "innocent", "deploy/id_rsa"])
def test_auto_still_guards_reads(kerf, path):
    for file in ("../home/diary", ".env", "deploy/id_rsa"):
        kerf.write(file, "<private>")
    (kerf.project / "innocent").symlink_to(".env")
    kerf.write("empty", "")
    for result in kerf.tool("read_file", path=path), kerf.tool("file_diff", path=path):
        assert result["denied"] and "<private>" not in str(result)


@pytest.mark.parametrize("path", [".env.example", ".env/bin/activate", "id_rsa.pub"])
def test_lookalikes_are_not_secret(kerf, path):
    assert not kerf.tool("write_file", path=path, content="plain")["error"]
    assert "plain" in kerf.tool("read_file", path=path)["text"]


def test_secret_cannot_be_moved_into_view(kerf):
    kerf.install("probe")
    kerf.write("app/.env", "<private>")
    for source in "app", "app/.env":
        assert kerf.tool("propose", changes=[{"op": "move", "path": source, "to": "b"}])["denied"]


def test_own_files_are_guarded_when_home_is_the_workspace(kerf):
    kerf.settings(api_key="<private>")
    kerf.project = kerf.home
    assert kerf.tool("read_file", path=".config/kerf/settings.json")["denied"]


def test_command_outside_the_workspace_asks(kerf):
    assert kerf.tool("run_command", command="true", cwd="..")["denied"]
    assert "not one" in kerf.tool("run_command", command="true", cwd="missing")["text"]
