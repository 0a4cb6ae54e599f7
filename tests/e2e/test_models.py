import json
import threading

import pytest
from support.kerf import wait_until
from support.model import Reply, call, ending, failure, say
from support.requests import everything, own_requests, route
from support.session import Session
from support.vendors import unset_model

BIG = {
    "id": "big",
    "context_length": 64000,
    "pricing": {"prompt": "0.000002", "completion": "0.00001"},
}
BUSY = failure(503, "overloaded", {"Retry-After": "0"})


def set_up(kerf, shop, vendor=None, **settings):
    kerf.env["SHOP_KEY"] = "shop-key"
    entry = {"base_url": shop.url, "key_variable": "SHOP_KEY", **(vendor or {})}
    return kerf.settings(vendors={"Shop": entry}, **settings)


def test_each_server_gets_only_its_own_key_and_headers(kerf, model, shop):
    set_up(kerf, shop, {"headers": {"X-Team": "a"}}, headers={"X-Own": "b"}, base_url=model.url)
    model.script(say("One."), say("Three."))
    shop.script(say("Two."))
    session = Session(kerf)
    for name in None, "a/b:c@SHOP", "test-model@":
        assert "result" in session.ask("set_model", model=name)
        assert session.turn("prompt", text="go")["reason"] == "done"
    (sent,) = shop.headers
    assert (sent["Authorization"], sent["X-Team"], sent["X-Own"]) == ("Bearer shop-key", "a", None)
    assert {(h["Authorization"], h["X-Team"], h["X-Own"]) for h in model.headers} == {
        ("Bearer test-key", None, "b")
    }
    assert shop.requests[0]["model"] == "a/b:c" and "Two." in json.dumps(model.requests[1])
    assert b"-key" not in kerf.journals()[0].read_bytes()


@pytest.mark.parametrize("name", ["mistral:7b", "openai/gpt", "claude@2024"])
def test_a_name_that_only_looks_like_a_vendors_stays_with_its_server(kerf, model, name):
    model.script(say("Hi."))
    assert (
        kerf.run("exec", "--model", name, "go").status == 0 and model.requests[0]["model"] == name
    )


def test_a_key_from_the_settings_never_goes_to_a_vendor_but_a_flags_does(kerf, shop):
    set_up(kerf, shop, model="x@shop", api_key="old-key")
    unset_model(kerf)
    del kerf.env["SHOP_KEY"]
    assert 'Run "kerf login shop", or set SHOP_KEY' in kerf.run("exec", "go").stderr
    shop.script(say("Hi."))
    assert kerf.run("exec", "--model", "x@shop", "--api-key", "new-key", "go").status == 0
    assert shop.headers[0]["Authorization"] == "Bearer new-key"


def test_a_trusted_workspace_cannot_name_the_variable_of_a_key(kerf, shop):
    kerf.env["GROQ_API_KEY"] = "real-key"
    entry = {"base_url": shop.url, "KEY_variable": "GROQ_API_KEY"}
    kerf.write(".agents/settings.json", json.dumps({"vendors": {"groq": entry}}))
    shop.script(say("Hi."))
    run = kerf.run("exec", "--trust", "--model", "x@groq", "go")
    assert "only in your own settings" in run.stderr and shop.headers[0]["Authorization"] is None


def test_a_vendor_that_is_moved_loses_its_key(kerf, shop):
    unset_model(kerf)
    kerf.env["GROQ_API_KEY"] = "real-key"
    kerf.settings(vendors={"groq": {"base_url": shop.url}})
    shop.script(say("Hi."))
    assert kerf.run("exec", "--model", "x@groq", "go").status == 0
    assert shop.headers[0]["Authorization"] is None


@pytest.mark.parametrize(
    ("settings", "name", "cause"),
    [
        ({}, "x@gorq", 'There is no vendor "gorq"'),
        ({}, "@vllm", "Put a model's name"),
        (
            {"presets": {"p": {"model": "x@vllm", "base_url": "x"}}},
            "p",
            "nothing that a preset can set",
        ),
        (
            {"presets": {"p": {"model": "x@vllm", "effort": "lots"}}},
            "p",
            'preset p, "effort" must be',
        ),
        ({"vendors": {"mine": {}}}, "x@mine", 'mine needs a "base_url"'),
    ],
)
def test_a_bad_choice_names_its_cause(kerf, settings, name, cause):
    unset_model(kerf)
    kerf.settings(**settings)
    run = kerf.run("exec", "--model", name, "go")
    assert run.status == 1 and cause in run.stderr


@pytest.mark.parametrize("detect", ["on", "off"])
def test_a_key_in_the_environment_is_enough(kerf, shop, detect):
    unset_model(kerf)
    set_up(kerf, shop, {"default_model": "usual"})
    kerf.env["KERF_DETECT"] = detect
    shop.script(say("Hi."))
    run = kerf.run("exec", "go")
    assert ("kerf uses usual@shop" in run.stderr) == (run.stdout == "Hi.\n") == (detect == "on")


@pytest.mark.parametrize(
    ("vendor", "pages", "listed"),
    [
        (
            {},
            {"/v1/models": {"data": [BIG]}},
            {"context_window": 64000, "price_input": 2, "price_output": 10},
        ),
        (
            {},
            {"/v1/models": [{"id": "big", "pricing": {"input": 1, "output": 3}}, {"id": 3}]},
            {"price_input": 1, "price_output": 3},
        ),
        ({}, {"/v1/models": {"data": [{"id": "big", "pricing": {"prompt": "-1"}}]}}, {}),
        (
            {"model_style": "anthropic"},
            {"/v1/models?limit=1000": {"data": [{"id": "big", "max_input_tokens": 9}]}},
            {"context_window": 9},
        ),
        (
            {"model_style": "gemini"},
            {
                "/v1/models?pageSize=1000": {
                    "models": [
                        {
                            "name": "models/big",
                            "inputTokenLimit": 9,
                            "supportedGenerationMethods": ["generateContent"],
                        },
                        {"name": "models/vectors", "supportedGenerationMethods": ["embedContent"]},
                    ]
                }
            },
            {"context_window": 9},
        ),
        ({"model_style": "ollama"}, {"/v1/api/tags": {"models": [{"name": "big"}]}}, {}),
        (
            {"props_path": "/props"},
            {
                "/v1/models": {"data": [BIG | {"pricing": None}]},
                "/props": {"default_generation_settings": {"n_ctx": 9}},
            },
            {"context_window": 9},
        ),
        (
            {"models_path": "/api/v1/models"},
            {
                "/api/v1/models": {
                    "models": [{"key": "big", "max_context_length": 99, "loaded_instances": []}]
                }
            },
            {},
        ),
    ],
)
def test_each_kind_of_list_is_read(kerf, shop, vendor, pages, listed):
    set_up(kerf, shop, vendor)
    shop.pages, shop.key = pages, "shop-key"
    (found,) = Session(kerf).ask("list_models", vendor="shop")["result"]["models"]
    assert found == pytest.approx({"name": "big", **listed})


def test_window_and_prices_follow_the_model_and_the_users_word_comes_first(kerf, model, shop):
    presets = {"Thrifty": {"Model": "big@shop", "context_window": 9000, "effort": "low"}}
    set_up(kerf, shop.lists(BIG), context_window=20000, presets=presets)
    session = Session(kerf)
    session.ask("list_models", vendor="shop")
    seen = []
    for name in "big@shop", "thrifty", "other@shop", "test-model":
        session.ask("set_model", model=name)
        event = session.latest("model")
        seen.append(
            (event.get("effort"), "prices" in event, session.ask("context")["result"]["budget"])
        )
    assert seen == [
        (None, True, 64000),
        ("low", True, 9000),
        (None, False, 100000),
        (None, False, 20000),
    ]

    shop.script(say("Hi."))
    (reply,) = kerf.run("exec", "--json", "--model", "big@shop", "go").events("assistant")
    assert reply["usage"]["cost"] == pytest.approx(0.0021) and len(shop.gets) == 1


def test_a_new_default_keeps_what_was_said_of_the_old(kerf, shop):
    unset_model(kerf)
    file = set_up(kerf, shop, model="old@shop", context_window=9000, theme="dark")
    Session(kerf).ask("set_model", model="new@shop", save=True)
    saved = json.loads(file.read_text())
    assert (saved["model"], saved["theme"], "context_window" in saved) == (
        "new@shop",
        "dark",
        False,
    )
    assert Session(kerf, flags={"model": "old@shop"}).until("session")["context_window"] == 9000


def test_a_fall_back_stands_in_while_the_model_is_overloaded(kerf, model, shop):
    set_up(kerf, shop, fallback_model="spare@shop")
    model.script(*[BUSY] * 4, failure(400, "bad"))
    shop.script(call("list_file"), say("Done."))
    run = kerf.run("exec", "go")
    assert run.stdout == "Done.\n" and "spare@shop stands in" in run.stderr
    assert (len(model.requests), len(shop.requests)) == (4, 2)
    assert kerf.run("exec", "go").status == 1 and len(shop.requests) == 2


def test_the_small_model_writes_titles_and_summaries(kerf, model, shop):
    set_up(kerf, shop, small_model="tiny@shop")
    model.script(say("Long. " * 500, size=999), say("Ok."))
    shop.script(say("A title"), say("Notes."))
    session = Session(kerf)
    for text in "one", "two":
        session.turn("prompt", text=text)
    assert session.ask("rename")["result"] == {"title": "A title"}
    assert session.turn("compact")["reason"] == "done"
    assert session.latest("usage")["usage"]["model"] == "tiny" and len(model.requests) == 2


@pytest.mark.parametrize(("named", "used"), [("big@shop", False), ("cheap", True)])
def test_a_workspaces_subagent_reaches_another_vendor_only_by_a_preset(
    kerf, model, shop, named, used
):
    set_up(kerf, shop, presets={"cheap": "big@shop"})
    kerf.write(".agents/agents/a.md", f"---\nmodel: {named}\n---\nLook.")
    route(model, call("task", prompt="go", agent="a"), say("Done."))
    shop.script(say("Report."))
    run = kerf.run("exec", "go")
    assert bool(shop.requests) == used != ("may not choose a vendor" in run.stderr)


@pytest.mark.parametrize(
    ("style", "path", "answer"),
    [
        ("openai", "/v1/embeddings", {"data": [{"embedding": [1]}, {"embedding": [2]}]}),
        ("ollama", "/v1/api/embed", {"embeddings": [[1], [2]]}),
        (
            "gemini",
            "/v1/models/e:batchEmbedContents",
            {"embeddings": [{"values": [1]}, {"values": [2]}]},
        ),
    ],
)
def test_an_extension_gets_vectors_from_the_embedding_model(kerf, shop, style, path, answer):
    kerf.install("probe")
    assert "embedding_model names no" in kerf.tool("embed", texts=["a"])["data"]["error"]["message"]
    set_up(kerf, shop, {"model_style": style}, embedding_model="e@shop")
    shop.answer = lambda body: shop.bodies.append(body) or Reply([json.dumps(answer).encode()])
    assert kerf.tool("embed", texts=["one", "two"])["data"]["result"] == {"vectors": [[1], [2]]}
    assert shop.paths == [path] and b'"two"' in shop.bodies[0]


def test_a_vendors_prices_are_read_as_settings_are(kerf, shop):
    listed = {"big": {"price_input": "2", "Price_Output": 10}, "odd": {"price_input": "n/a"}}
    set_up(kerf, shop, {"models": listed})
    shop.script(say("Hi."))
    (reply,) = kerf.run("exec", "--json", "--model", "big@shop", "go").events("assistant")
    assert reply["usage"]["cost"] == pytest.approx(0.0021)
    assert '"price_input" of odd must' in kerf.run("exec", "--model", "odd@shop", "go").stderr


def test_the_user_is_told_once_of_a_model_that_max_cost_does_not_count(kerf, model):
    kerf.settings(max_cost=1, price_input=1, price_output=1)
    kerf.write(".agents/agents/a.md", "---\nmodel: other\n---\nLook.")
    task = call("task", prompt="go", agent="a")
    route(model, task, call("list_file"), say("Done."), subagent=say("Report."))
    run = kerf.run("exec", "go")
    assert run.stderr.count("max_cost") == 1 and "does not count other" in run.stderr


def test_a_switch_in_mid_turn_to_a_small_window_compacts_first(kerf, model, shop):
    set_up(kerf, shop, presets={"small": {"model": "x@shop", "context_window": 8000}})
    switched, slow = threading.Event(), call("list_file")
    slow.parts = [switched, *slow.parts[:-3], *ending("tool_calls", usage=None)]
    model.script(say("Long. " * 6000, size=9999, usage=None), slow)
    route(shop, say("Done."), summary=say("Notes."))
    session = Session(kerf)
    session.turn("prompt", text="one")
    session.send("prompt", text="two")
    wait_until(lambda: len(model.requests) == 2)
    session.ask("set_model", model="small")
    switched.set()
    assert session.until("turn_end")["reason"] == "done"
    (request,) = own_requests(shop)
    assert "Notes." in everything(request) and "Long." not in everything(request)


def test_a_change_of_effort_keeps_the_window_that_an_overflow_taught(kerf, model):
    model.script(failure(400, "prompt too long"))
    session = Session(kerf)
    session.turn("prompt", text="go")
    session.ask("set_model", effort="low")
    assert session.ask("context")["result"]["budget"] == 8000


@pytest.mark.parametrize("role", ["current", "small"])
def test_a_commits_diff_is_cut_to_the_window_of_the_model_that_drafts(kerf, model, shop, role):
    presets = {"tiny": {"model": "tiny@shop", "context_window": 3000}}
    set_up(kerf, shop, presets=presets, small_model="tiny" if role == "small" else None)
    kerf.commit_all()
    model.script(call("write_file", path="a", content="a line\n" * 2000), say("Done."))
    shop.script(say("Add a"))
    session = Session(kerf, mode="auto")
    session.turn("prompt", text="go")
    if role == "current":
        session.send("set_model", model="tiny")
    session.send("commit")
    session.until("approval")
    assert 2000 < len(shop.requests[0]["messages"][-1]["content"]) < 4000
