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
