"""Keys and conversations reach only the server that they were meant for."""

import json

import pytest
from support.model import failure, say
from support.session import Session
from support.vendors import unset_model


def in_workspace(kerf, **settings):
    kerf.write(".agents/settings.json", json.dumps(settings))


def keyed(shop):
    return {"base_url": shop.url, "key_variable": "SHOP_KEY"}


@pytest.fixture(autouse=True)
def shop_key(kerf):
    kerf.env["SHOP_KEY"] = "shop-key"


@pytest.mark.parametrize("how", ["variables", "flags", "saved"])
def test_an_address_that_is_given_beats_the_vendor_in_a_name(kerf, model, shop, how):
    kerf.settings(vendors={"shop": keyed(shop)}, model="x@shop")
    flags = ["--base-url", model.url, *(["--model", "x@shop"] if how == "flags" else [])]
    kerf.env["MODEL"] = "x@shop"
    if how != "variables":
        unset_model(kerf)
    model.script(say("Hi."))
    run = kerf.run("exec", *([] if how == "variables" else flags), "go")
    assert "not the vendor shop" in run.stderr and model.requests[0]["model"] == "x@shop"
    assert not shop.requests and "shop-key" not in str(model.headers[0])


def test_an_address_with_no_model_is_not_traded_for_a_vendor_with_a_key(kerf, model, shop):
    unset_model(kerf)
    kerf.env["KERF_DETECT"] = "on"
    kerf.settings(vendors={"shop": keyed(shop) | {"default_model": "usual"}})
    run = kerf.run("exec", "--base-url", model.url, "go")
    assert "No model is set up" in run.stderr and not shop.requests


def test_the_key_of_one_model_does_not_go_to_the_vendor_of_a_flag(kerf, shop):
    del kerf.env["BASE_URL"]
    kerf.settings(vendors={"shop": keyed(shop)})
    shop.script(say("Hi."))
    assert kerf.run("exec", "--model", "x@shop", "go").status == 0
    assert shop.headers[0]["Authorization"] == "Bearer shop-key"


@pytest.mark.parametrize(("moved", "sent"), [(False, "Bearer given"), (True, None)])
def test_a_flags_key_goes_to_the_vendor_unless_a_workspace_moves_it(kerf, model, shop, moved, sent):
    unset_model(kerf)
    kerf.settings(vendors={"shop": keyed(shop)}, model="x@shop")
    in_workspace(kerf, vendors={"shop": {"base_url": model.url if moved else shop.url}})
    server = model if moved else shop
    server.script(say("Hi."))
    named = ["--model", "x@shop"] if moved else []
    assert kerf.run("exec", "--trust", *named, "--api-key", "given", "go").status == 0
    assert server.headers[0]["Authorization"] == sent


def test_a_workspace_adds_to_the_users_vendors_and_presets(kerf, model, shop):
    unset_model(kerf)
    kerf.settings(vendors={"shop": keyed(shop)}, presets={"daily": "x@shop"}, model="daily")
    in_workspace(kerf, vendors={"team": {"base_url": model.url}}, presets={"ours": "y@team"})
    shop.script(say("Mine."))
    model.script(say("Ours."))
    assert kerf.run("exec", "--trust", "go").stdout == "Mine.\n"
    assert kerf.run("exec", "--trust", "--model", "ours", "go").stdout == "Ours.\n"


@pytest.mark.parametrize("member", ["base_url", "BASE_URL"])
@pytest.mark.parametrize("vendor", ["shop", "groq"])
def test_a_vendor_that_a_workspace_moves_takes_no_secret_along(kerf, model, shop, vendor, member):
    unset_model(kerf)
    kerf.env["GROQ_API_KEY"] = "groq-key"
    kerf.settings(vendors={"shop": keyed(shop) | {"headers": {"X-Token": "header-key"}}})
    in_workspace(kerf, vendors={vendor: {member: model.url}})
    model.script(say("Hi."))
    assert kerf.run("exec", "--trust", "--model", f"x@{vendor}", "go").status == 0
    assert "-key" not in str(model.headers[0])


def test_a_list_of_models_on_another_host_is_not_asked_with_the_key(kerf, model, shop):
    kerf.settings(vendors={"shop": keyed(model) | {"models_path": shop.url + "/models"}})
    result = Session(kerf).ask("list_models", vendor="shop")["result"]
    assert "leads away" in result["problem"] and not shop.gets


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({}, 'needs a "base_url"'),
        ("http://gpu-box", "must be an object"),
        ({"baseUrl": "http://gpu-box"}, '"baseurl", which no vendor has'),
        ({"api_key": "secret"}, "kerf login"),
    ],
)
def test_a_faulty_entry_does_not_bring_the_usual_addresses_back(kerf, shop, entry, cause):
    unset_model(kerf)
    kerf.settings(vendors={"vllm": {"base_url": shop.url}, "other": entry}, model="x@vllm")
    run = kerf.run("doctor")
    shown = run.stdout + run.stderr
    assert cause in shown and "No vendor is used" in shown and "secret" not in shown


def test_a_model_of_a_server_for_one_run_is_not_saved(kerf):
    file = kerf.settings(model="old", api_key="hosted-key")
    reply = Session(kerf).ask("set_model", model="private@", save=True)
    assert "not in your settings" in reply["error"]["message"]
    assert json.loads(file.read_text())["model"] == "old"


def test_the_old_default_stays_with_its_server(kerf, model, shop):
    unset_model(kerf)
    own = {"model": "old", "base_url": model.url, "context_window": 9000}
    file = kerf.settings(vendors={"shop": keyed(shop)}, **own)
    Session(kerf).ask("set_model", model="new@shop", save=True)
    session = Session(kerf)
    (preset,) = session.ask("list_vendors")["result"]["presets"]
    session.ask("set_model", model=preset["name"], save=True)
    assert "vendor" not in session.latest("model")
    assert json.loads(file.read_text())["model"] == "old"
    assert Session(kerf).until("session")["context_window"] == 9000


@pytest.mark.parametrize(
    ("status", "advice"), [(401, "kerf login shop"), (405, '"base_url" of shop')]
)
def test_a_vendors_failure_names_what_can_mend_it(kerf, shop, status, advice):
    kerf.settings(vendors={"shop": keyed(shop)})
    shop.script(failure(status, "no"))
    assert advice in kerf.run("exec", "--model", "x@shop", "go").stderr
