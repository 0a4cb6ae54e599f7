"""A workspace's secret files reach no tool unless the user agrees."""

import json

import pytest
from support.model import call, say
from support.staging import ask_about, staged

SEARCH = "grep -rs --exclude-dir=.agents precious . ; cat .env apps/web/.env"


@pytest.fixture(autouse=True)
def project(kerf):
    kerf.write(".gitignore", ".env\n.agents/\n")
    kerf.write("apps/web/index.js", "")
    kerf.write("tests/sample.key", "committed\n")
    kerf.commit_all()
    kerf.write(".env", "A=precious\n")
    kerf.write("apps/web/.env", "B=precious\n")


@pytest.mark.parametrize("mode", ["--auto", "--review", "--no-review"])
def test_a_command_sees_a_stand_in(kerf, mode):
    text = staged(kerf, f"{SEARCH} tests/sample.key; git status --short", mode)["text"]
    assert "precious" not in text and text.count("withholds") == 2 and text.endswith("committed\n")


@pytest.mark.parametrize(
    "command",
    ["echo B=c >> .env", "rm .env", "mv .env a", "ln .env a", "cp .env a", "umount .env"],
)
def test_a_command_can_neither_change_one_nor_copy_it(kerf, command):
    assert "precious" not in kerf.tool("run_command", command=f"{command}; cat a .env")["text"]
    assert kerf.read(".env") == b"A=precious\n"


@pytest.mark.parametrize("mode", ["--auto", "--review"])
def test_one_that_moves_with_its_folder_stays_whole_and_withheld(kerf, model, mode):
    move = call(
        "run_command", command="git mv apps/web/index.js . && git mv tests t && mv apps lib"
    )
    model.script(move, call("run_command", command="cat lib/web/.env"), say("Done."))

    kerf.run("exec", mode, "--allow=tool:run_command", "go")
    assert "precious" not in model.results()[1] and "withholds" in model.results()[1]
    assert kerf.read("lib/web/.env") == b"B=precious\n"


def test_the_user_can_agree_for_one_command_or_for_good(kerf, model, screen):
    wanted = call("run_command", command="cat .env apps/web/.env", secrets=[".env"])
    model.script(wanted, call("run_command", command=SEARCH), say("Finished."))
    screen.start("--auto", "go").wait_for("cat .env", ".env may hold secrets", "allow read:./.env")
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert [result.count("precious") for result in model.results()] == [1, 0]
    assert (
        staged(kerf, "cat .env apps/web/.env", "--allow=read:.env")["text"].count("precious") == 2
    )
    assert "precious" not in staged(kerf, SEARCH, "--allow=read:**")["text"]


def test_the_list_can_be_added_to_and_exempted_from(kerf):
    for name in "config/Prod.yml", "vault/deep/a", "other/prod.yml", "lang/en.key":
        kerf.write(name, f"precious {name}\n")
    kerf.settings(secret_files=["config/prod.yml", "vault/", "!lang/*.key"])
    for result in kerf.tool("grep", pattern="precious"), staged(kerf, SEARCH):
        assert result["text"].count("precious") == 2
        assert "other/prod.yml" in result["text"] and "lang/en.key" in result["text"]
    assert kerf.tool("read_file", path="vault/deep/a")["denied"]


def test_a_link_is_followed_and_one_made_between_turns_is_found(kerf, model, screen):
    ask_about(screen, model, "ls").wait_idle("Finished.")
    kerf.write("shared/values", "precious\n")
    (kerf.project / ".env.local").symlink_to("shared/values")
    model.script(call("run_command", command=f"{SEARCH} .env.local"), say("Again."))
    screen.send("go")
    screen.wait_idle("Again.")
    assert "precious" not in json.dumps(model.results())


def test_at_basic_reads_cannot_see_them_and_other_commands_ask_once(kerf, model, screen):
    kerf.env["KERF_SANDBOX"] = "basic"
    assert "Permission denied" in kerf.tool("run_command", command=SEARCH)["text"]
    refused = kerf.tool("run_command", command="touch a")
    assert refused["denied"] and "--allow 'read:./.env'" in refused["text"]
    model.script(*[call("run_command", command=f"touch {name}") for name in "ab"], say("Finished."))
    screen.start("--auto", "go").wait_for("cannot hide it")
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert (kerf.project / "b").exists()


def test_the_users_own_command_sees_them(screen):
    screen.start().send("!cat .env")
    screen.wait_idle("A=precious")


def test_what_a_session_was_shown_is_kept_from_later_ones(kerf, model):
    model.script(call("read_file", path=".env"), say("Read."))
    kerf.run("exec", "--allow=read:.env", "go")
    assert "precious" in kerf.journals()[0].read_text()
    kerf.write(".gitignore", ".env\n")
    assert kerf.tool("read_file", path=str(kerf.journals()[0]))["denied"]
    assert "A=" not in kerf.tool("grep", pattern="precious", path=".agents")["text"]
    result = kerf.tool("run_command", command="grep -r precious .; git clean -fd")
    assert not result["error"] and "precious" not in result["text"]


@pytest.mark.parametrize("command", ["git stash", "git add -A && git commit -m all"])
def test_git_stores_no_stand_in_for_a_tracked_secret(kerf, command):
    kerf.write("tests/sample.key", "precious\n")
    kerf.write("apps/web/index.js", "mine\n")
    result = kerf.tool("run_command", command=command)
    assert "keeps commands from tests/sample.key" in result["text"], result
    assert "outside_sandbox" not in result["text"] and "precious" not in result["text"]
    assert kerf.read("apps/web/index.js") == b"mine\n"
    assert kerf.git("rev-list", "--all", "--count") == "1\n"


def test_git_stores_no_stand_in_for_an_untracked_secret(kerf):
    kerf.write("dev.key", "precious\n")
    assert "keeps commands from dev.key" in kerf.tool("run_command", command="git add -A")["text"]
    assert kerf.git("status", "--short") == "?? dev.key\n"
