"""A workspace's own settings and code count only once the user trusts them."""

import json
import os
import shutil
from pathlib import Path

import pytest
from support.model import say


def offer(kerf, **values):
    return kerf.write(".agents/settings.json", json.dumps(values))


def model_of(kerf, *flags):
    return kerf.run("tool", "--json", *flags).events("session")[0].get("model")


def test_nothing_counts_without_trust_and_all_of_it_with(kerf):
    offer(kerf, sandbox="none", permissions={"allow": ["tool:*"]})
    kerf.install("probe", kerf.project / ".agents/extension")
    kerf.env["PROBE_ANNOUNCES"] = "1"
    write = ("tool", "--json", "write_file", '{"path": "a", "content": ""}')
    run = kerf.run(*write)
    assert run.events("session")[0]["sandbox"] == "full" and run.events("tool_result")[0]["denied"]
    assert "--trust" in run.events("notice")[0]["text"] and "probe opened" not in run.stderr
    run = kerf.run(*write, "--trust")
    assert run.events("session")[0]["sandbox"] == "none" and "probe opened" in run.stderr
    assert (kerf.project / "a").exists()
    assert kerf.run(*write).events("session")[0]["sandbox"] == "full"


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_the_screen_asks_first_and_holds_the_prompt(kerf, model, screen, size):
    offer(kerf, system="Speak \x1b[31mLatin.", api_key="precious", theme="dark")
    model.script(say("Salve."))
    screen.start("hello", size=size, ready="Trust this folder?")
    text = screen.wait_for('settings.json: system = "Speak \\u001b[31mLatin."', "y yes")
    assert "precious" not in text and model.requests == []
    screen.answer("y")
    assert "Trust" not in screen.wait_idle("Salve.", '"theme" counts only in your own')
    assert "Latin" in model.requests[0]["messages"][0]["content"]
    screen.send("/settings system")
    screen.wait_for("set by folder")


@pytest.mark.parametrize("changed", ["settings", "extension", "named extension", ".env"])
def test_it_is_asked_again_when_they_change(kerf, screen, changed):
    offer(kerf, sandbox="basic", extension_dirs="tools")
    plugins = [kerf.install("probe", kerf.project / f) for f in (".agents/extension", "tools")]
    kerf.write(".env", "MODEL=a\nOTHER=b\n")
    screen.start(ready="Trust this folder?").answer("y")
    screen.wait_for("sandbox: basic")
    screen.quit()
    kerf.write(".env", "MODEL=a\nOTHER=c\n")
    assert kerf.run("tool", "--json").events("session")[0]["sandbox"] == "basic"
    if changed == "settings":
        offer(kerf, sandbox="none", extension_dirs="tools")
    elif changed == ".env":
        kerf.write(".env", "MODEL=a\nBASE_URL=http://other.test\n")
    else:
        plugin = plugins[changed != "extension"]
        plugin.write_bytes(plugin.read_bytes() + b"\0")
    run = kerf.run("tool", "--json")
    assert run.events("session")[0]["sandbox"] == "full" and "have changed" in run.stdout
    screen.start(ready="has changed since you trusted it")


def test_a_no_is_remembered_until_trust_asks_again(kerf, screen):
    offer(kerf, sandbox="basic")
    screen.start(ready="Trust this folder?").answer("n")
    screen.wait_for("sandbox: full", "/trust asks again")
    screen.quit()
    screen.start().send("/trust")
    screen.answer("y")
    screen.wait_for("sandbox: basic")
    screen.send("/trust")
    screen.answer("n")
    screen.wait_for("sandbox: full")
    assert kerf.run("tool", "--json").events("session")[0]["sandbox"] == "full"


def test_quitting_at_the_question_decides_nothing(kerf, screen):
    offer(kerf, sandbox="none")
    screen.start(ready="y yes").press("C-c", "C-c")
    screen.wait_exit()
    screen.start(ready="Trust this folder?")


def test_a_copy_of_a_trusted_folder_is_not_trusted(kerf, screen):
    offer(kerf, sandbox="basic")
    screen.start(ready="Trust this folder?").answer("y")
    screen.wait_for("sandbox: basic")
    kerf.project = Path(shutil.copytree(kerf.project, kerf.root / "copy"))
    assert kerf.run("tool", "--json").events("session")[0]["sandbox"] == "full"


@pytest.mark.parametrize(
    "text",
    [
        "MODEL=own",
        "\ufeffMODEL=own\r\nA=b\r\n",
        "\n# MODEL=old\n  export model = 'own'  # why\r",
        'MODEL=old\nMODEL="own"\nNOTE="one\nMODEL=inside\n"\nnonsense\n',
        "MODEL=own   # why\nA=\xff",
    ],
)
def test_a_dotenv_as_people_write_it(kerf, text):
    del kerf.env["MODEL"]
    kerf.write(".env", text)
    assert (model_of(kerf), model_of(kerf, "--trust")) == (None, "own")
    assert model_of(kerf, "--trust", "--model", "flagged") == "flagged"


def test_another_programs_dotenv_asks_nothing(kerf):
    kerf.write(".env", "BASE_URL=http://shop.test\nAPI_KEY=shop\nKERF_SANDBOX=none\n")
    run = kerf.run("tool", "--json", "--trust")
    assert run.events("session")[0]["sandbox"] == "full"
    assert kerf.run("tool", "--json").events("notice") == []


def test_the_users_key_never_goes_to_the_workspaces_server(kerf, model):
    offer(kerf, base_url=kerf.env.pop("BASE_URL"))
    kerf.settings(api_key="stored")
    model.script(say("Hello."))
    assert "key is not sent" in kerf.run("exec", "--trust", "hi").stderr
    assert model.headers[0]["Authorization"] is None


@pytest.mark.parametrize("make", [lambda path: path.write_text("{,"), os.mkfifo])
def test_a_faulty_file_is_named_and_stops_only_a_run_that_wants_it(kerf, make):
    (kerf.project / ".agents").mkdir()
    make(kerf.project / ".agents/settings.json")
    os.mkfifo(kerf.project / ".env")
    for flags, status in ([], 0), (["--trust"], 1):
        run = kerf.run("tool", *flags)
        assert run.status == status and ".agents/settings.json" in run.stderr
