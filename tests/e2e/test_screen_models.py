"""The first run, /model, /effort and /usage."""

import json
import re

import pytest
from support.model import call, failure, say
from support.requests import route
from support.vendors import local_vendors_at, unset_model

sizes = pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["80x24", "160x50"])
BIG = {
    "id": "big",
    "context_length": 64000,
    "pricing": {"prompt": "0.000002", "completion": "0.00001"},
}


def newcomer(kerf, shop, /, **vendors):
    unset_model(kerf)
    kerf.env["KERF_DETECT"] = "on"
    return kerf.settings(vendors={**local_vendors_at(shop.url + "/nothing"), **vendors})


@sizes
def test_a_server_on_this_machine_is_found_tried_and_saved(screen, kerf, shop, size):
    file = newcomer(
        kerf, shop.lists({"id": "text-embed"}, {"id": "qwen"}), vllm={"base_url": shop.url}
    )
    shop.script(say("OK"), say("Hello there."))
    screen.start(size=size, ready="running on this machine").press("Enter")
    assert "text-embed" not in screen.wait_for("Models of vLLM", "qwen")
    screen.press("Enter")
    screen.wait_for("The model is qwen@vllm.", "saved as your default")
    screen.send("hi")
    screen.wait_idle("Hello there.")
    assert json.loads(file.read_text())["model"] == "qwen@vllm"


def test_a_key_is_asked_for_tried_and_stored(screen, kerf, shop):
    entry = {
        "base_url": shop.url,
        "key_variable": "SHOP_KEY",
        "key_page": "https://example.org/keys",
    }
    file = newcomer(kerf, shop.lists(BIG), shop=entry)
    shop.key = "right-key"
    shop.script(failure(404, "no such model"), say("OK"))
    screen.start(ready="needs a key").send("shop")
    screen.wait_for("A key for shop", "https://example.org/keys")
    screen.send("wrong-key")
    screen.wait_for("refused the key")
    screen.send("right-key")
    screen.wait_for("The passphrase for your keys")
    screen.send("open sesame")
    screen.wait_for("Type it again")
    screen.send("open sesame")
    screen.wait_for("64k window   $2.00 in, $10.00 out")
    screen.press("Enter")
    screen.wait_for("does not have this model")
    assert "big" not in file.read_text()
    screen.press("Enter")
    screen.wait_for("saved as your default")
    assert shop.headers[-1]["Authorization"] == "Bearer right-key"
    screen.quit()
    for secret in b"right-key", b"sesame":
        assert secret not in screen.output()
        assert not any(secret in f.read_bytes() for f in kerf.home.rglob("*") if f.is_file())


def test_another_server_is_added_by_its_address(screen, kerf, shop):
    file = newcomer(kerf, shop)
    shop.script(say("OK"))
    screen.start(ready="needs a key").send("another")
    screen.wait_for("base URL")
    screen.send("nonsense")
    screen.wait_for("That is no address")
    screen.press("C-u")
    screen.send(shop.url)
    screen.wait_for("answered with status 404")
    screen.send("typed-name")
    screen.wait_for("saved as your default")
    screen.send("/settings vendors")
    screen.wait_for("Settings", "typed-name@127")
    saved, name = json.loads(file.read_text()), f"127-0-0-1-{shop.server_port}"
    assert (saved["model"], saved["vendors"][name]) == (
        f"typed-name@{name}",
        {"base_url": shop.url},
    )


def test_the_picker_can_be_left_and_opened_again(screen, kerf, shop):
    newcomer(kerf, shop)
    screen.start(size=(20, 5), ready="Type to").press("Escape")
    screen.resize(80, 24)
    screen.wait_for("No model is set up")
    screen.send("/model")
    screen.wait_for("Where is your model?", "No account")


@sizes
def test_models_are_switched_and_hidden_and_their_use_is_told_apart(
    screen, kerf, model, shop, size
):
    file = kerf.settings(vendors={"shop": {"base_url": shop.lists({"id": "dud"}, BIG).url}})
    route(
        model,
        call("task", prompt="look", description="the search"),
        say("First."),
        subagent=say("Found."),
    )
    shop.script(say("Second."))
    screen.start(size=size).send("one")
    screen.wait_idle("First.")
    screen.send("/model")
    screen.wait_for("Models of your server")
    screen.press("Tab")
    screen.wait_for("from your settings")
    screen.send("shop")
    screen.wait_for("price unknown")
    screen.press("C-x")
    screen.wait_gone("dud")
    screen.press("Enter")
    screen.wait_for("The model is big@shop.")
    screen.send("/effort HIGH")
    screen.wait_for("with effort high")
    screen.send("/effort lots")
    screen.wait_for("The effort must be")
    screen.send("two")
    screen.wait_idle("Second.", "$0.01+?")
    screen.send("/usage")
    text = screen.wait_for("By subagent")
    for row in (
        r"In all +4,000 +40 +\$0.0021\+\? +0%",
        r"one +3,000 +30 +unknown",
        r"big +1,000 +10 +\$0.0021 ",
        r"the search +1,000 +10 +unknown",
    ):
        assert re.search(row, text), text
    saved = json.loads(file.read_text())
    assert saved["hidden_models"] == ["dud@shop"] and "model" not in saved


def test_a_stand_in_for_an_unusable_model_does_not_replace_the_default(screen, kerf, shop):
    file = newcomer(kerf, shop.lists({"id": "qwen"}), vllm={"base_url": shop.url})
    file.write_text(json.dumps(json.loads(file.read_text()) | {"model": "usual@vllm"}))
    kerf.env["MODEL"] = "x@typo"
    screen.start(ready="running on this machine").press("Enter")
    screen.wait_for("Models of vLLM", "qwen", "make default")
    screen.press("Enter")
    screen.wait_for("The model is qwen@vllm.")
    screen.quit()
    assert json.loads(file.read_text())["model"] == "usual@vllm"


def test_the_settings_show_no_header(screen, kerf):
    headers = {"A": "hunter2"}
    kerf.settings(headers=headers, vendors={"v": {"headers": headers, "base_url": "http://v"}})
    screen.start(size=(160, 50)).send("/settings")
    assert "hunter2" not in screen.wait_for("headers", "vendors", "settings.json")
