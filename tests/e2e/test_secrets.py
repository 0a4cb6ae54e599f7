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
