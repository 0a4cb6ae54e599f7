"""--remote-provider, and the routes below /api/provider."""

import base64
import json
import signal
import socket
import threading
from types import SimpleNamespace

import pytest
from support.asking import ask, ask_in_vain, read_until
from support.formats import PICTURE, speak
from support.kerf import wait_until
from support.memory import remember
from support.model import Reply, call, calls, chunk, ending, failure, say
from support.relay import Relay
from support.requests import everything, is_subagent, is_summary, route
from support.server import TOKEN, Server
from support.session import Session
from support.vendors import unset_model

API = "/api/provider"
HELLO = [{"type": "user", "text": "hello"}]
BUSY = failure(503, "overloaded", {"Retry-After": "0"})
BIG = {"id": "big", "context_length": 64000, "pricing": {"prompt": "2e-6", "completion": "1e-5"}}


@pytest.fixture
def serve(kerf):
    """Starts a server with a home of its own, which takes the model away from `kerf`."""
    servers = []

    def start(*flags, env=None, **settings):
        home = kerf.root / f"server-{len(servers)}"
        home.mkdir()
        (home / "settings.json").write_text(json.dumps(settings))
        own = {**kerf.env, "KERF_HOME": str(home), **(env or {})}
        servers.append(Server(kerf, *flags, env=own))
        for name in "MODEL", "BASE_URL", "API_KEY", "MODEL_STYLE":
            kerf.env.pop(name, None)
        kerf.env |= {"REMOTE_PROVIDER": servers[-1].url, "KERF_TOKEN": TOKEN}
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


def behind(server):
    return Relay(SimpleNamespace(server_address=server.address))


def vendor(shop, **more):
    return {"shop": {"base_url": shop.url, "key_command": "echo shop-key", **more}}


def test_a_client_with_nothing_set_up_uses_the_servers_model(kerf, model, serve):
    facts = {"context_window": 50000, "price_input": 2, "price_output": 10, "multimodal": False}
    server = serve(effort="low", **facts)
    kerf.write("a.txt", "the client's file")
    model.script(call("read_file", path="a.txt"), say("Read it, in several pieces.", size=5))
    run = ask(kerf)
    (session,) = run.events("session")
    assert (session["model"], session["context_window"]) == ("test-model", 50000)
    assert (session["provider_server"], session["effort"]) == (server.url, "low")
    assert session["prices"] == {"input": 2, "output": 10, "cache_read": 2}
    assert "".join(delta.get("text", "") for delta in run.events("delta")) == (
        "Read it, in several pieces."
    )
    assert run.events("assistant")[-1]["usage"]["cost"] == pytest.approx(0.0021)
    assert "the client's file" in model.results()[0]
    assert model.headers[0]["Authorization"] == "Bearer test-key"
    assert model.requests[0]["reasoning_effort"] == "low"
    assert "test-key" not in run.stdout + kerf.journals()[0].read_text()
    assert f"test-model through kerf serve at {server.url}" in kerf.run("doctor").stdout


def test_what_the_client_has_of_its_own_is_neither_sent_nor_used(kerf, model, shop, serve):
    server = serve()
    kerf.settings(model="mine@shop", small_model="mine@shop", vendors=vendor(shop), effort="max")
    kerf.env |= {"OPENAI_API_KEY": "own-vendor-key", "API_KEY": "own-key", "BASE_URL": shop.url}
    model.script(say("One."), say("Two."))
    with behind(server) as link:
        kerf.env["REMOTE_PROVIDER"] = link.url.removesuffix("/v1")
        ask(kerf)
        kerf.env["MODEL_REASONING_EFFORT"] = "high"
        ask(kerf, "--model", "other", "--api-key", "own-flag-key")
    assert [(r["model"], r.get("reasoning_effort")) for r in model.requests] == [
        ("test-model", None),
        ("other", "high"),
    ]
    assert b"/api/provider/complete" in link.sent and not shop.requests
    for private in b"own-", b"shop-key", b"mine", shop.url.encode():
        assert private not in link.sent


def test_signed_reasoning_and_the_cache_key_come_through_two_servers(kerf, model, shop, serve):
    wire = speak(kerf, model, "anthropic")
    serve(vendors=vendor(shop, dialect={"cache_key": True}))
    serve()
    kerf.write("a.txt", "text")
    reading = [("read_file", {"path": "a.txt"})]
    model.script(wire.reply(thinking="Hm.", calls=reading), wire.reply(text="Done."))
    assert ask(kerf).events("assistant")[0]["thinking"] == "Hm."
    assert model.requests[1]["messages"][1]["content"][0]["signature"]
    shop.script(say("Hi."))
    (session,) = ask(kerf, "--model", "big@shop").events("session")
    assert (shop.requests[0]["prompt_cache_key"], session["vendor"]) == (session["id"], "shop")


def test_models_are_listed_and_switched_on_the_server(kerf, model, shop, serve):
    presets = {"deep": {"model": "big@shop", "effort": "high"}}
    serve(vendors=vendor(shop.lists(BIG)), presets=presets)
    session = Session(kerf)
    assert session.until("session")["presets"] == ["deep"]
    offer = session.ask("list_vendors")["result"]
    assert [entry["id"] for entry in offer["vendors"]] == ["shop"]
    assert offer["presets"] == [{"name": "deep", "model": "big@shop"}]
    assert session.ask("list_models", vendor="shop")["result"]["models"][0]["name"] == "big"
    session.ask("set_model", effort="low")
    session.ask("set_model", model="deep")
    told = session.latest("model")
    assert (told["model"], told["effort"], told["context_window"]) == ("big", "high", 64000)
    shop.script(say("OK"), say("Hi."))
    assert session.ask("test_model", model="big@shop")["result"] == {}
    assert session.turn("prompt", text="go")["reason"] == "done"
    assert shop.requests[1]["reasoning_effort"] == "high"
    assert shop.headers[1]["Authorization"] == "Bearer shop-key"
    assert "says: There is no key" in session.ask("set_model", model="x@openai")["error"]["message"]
    assert "not saved" in session.ask("set_model", model="deep", save=True)["error"]["message"]
    for kind in "store_key", "unlock_keys", "add_vendor", "list_models":
        reply = session.ask(kind, vendor="shop", key="k", passphrase="p", base_url=shop.url)
        assert "set up where kerf serve runs" in reply["error"]["message"]
    shop.key = "another"
    refused = session.ask("list_models", vendor="shop")["result"]
    assert "where kerf serve runs" in refused["problem"] and "needs" not in refused
    session.close()


def test_a_model_saved_beside_the_servers_address_is_the_next_default(kerf, model, serve):
    file = kerf.settings(remote_provider=serve().url)
    del kerf.env["REMOTE_PROVIDER"]
    assert "run kerf login where it runs" in kerf.run("login", "--list").stderr
    session = Session(kerf)
    assert "result" in session.ask("set_model", model="other@", save=True)
    session.close()
    model.script(say("Hi."))
    ask(kerf)
    assert model.requests[0]["model"] == "other" and "other@" in file.read_text()


def test_the_servers_roles_are_used(kerf, model, shop, serve):
    roles = {f"{role}_model": f"{role}@shop" for role in ("small", "fallback", "embedding")}
    serve(vendors=vendor(shop), **roles)
    model.script(*[BUSY] * 4)
    shop.script(say("I stand in."), say("A title"))
    session = Session(kerf)
    assert session.turn("prompt", text="go")["reason"] == "done"
    assert [e["attempt"] for e in session.seen if e["type"] == "retry"] == [1, 2, 3, 1]
    assert session.ask("rename")["result"] == {"title": "A title"}
    assert [request["model"] for request in shop.requests] == ["fallback", "small"]
    session.close()
    remember(kerf, "fleet", "Our boat", "It is red.")

    def embed(body):
        assert json.loads(body)["model"] == "embedding"
        texts = json.loads(body)["input"]
        ships = [int("boat" in text or "vessel" in text) for text in texts]
        return Reply([json.dumps({"data": [{"embedding": [n, 1 - n]} for n in ships]}).encode()])

    remember(kerf, "tabs", "Indentation", "Tabs.")
    shop.answer = embed
    found = kerf.tool("memory_search", query="vessel")["data"]["found"]
    assert [hit["id"] for hit in found] == ["fleet"]


def test_a_blind_model_has_the_servers_vision_model_describe_an_image(kerf, model, shop, serve):
    serve(vendors=vendor(shop), multimodal=False, vision_model="eye@shop")
    kerf.write("a.png", base64.b64decode(PICTURE))
    model.script(say("Seen."))
    shop.script(say("One dot."))
    assert kerf.run("exec", "Look at @a.png").stdout == "Seen.\n"
    assert PICTURE.encode() in shop.bodies[0] and PICTURE.encode() not in model.bodies[0]
    assert b"One dot." in model.bodies[0]


def test_an_overflow_is_compacted(kerf, model, serve):
    serve()
    kerf.write("a.txt", "a line of text\n" * 400)
    reading = [call("read_file", path="a.txt") for _ in range(3)]
    too_long = failure(400, "This model's maximum context length is 9000 tokens.")
    route(model, *reading, too_long, say("Done."), summary=say("The notes."))
    ask(kerf)
    assert any(map(is_summary, model.requests)) and "The notes." in everything(model.requests[-1])


def test_a_task_starts_while_its_reply_streams_and_an_abort_reaches_the_vendor(kerf, model, serve):
    serve()
    two = calls(*[("task", {"description": name, "prompt": name}) for name in "ab"])
    hung_up = []

    def endless(*parts):
        try:
            yield from parts
            while True:
                yield from (b": still here\n\n", 0.02)
        finally:
            hung_up.append(True)

    route(model, lambda _: Reply(endless(*two.parts[:3])), subagent=lambda _: Reply(endless()))
    session = Session(kerf)
    session.send("prompt", text="go")
    wait_until(lambda: any(map(is_subagent, model.requests)))
    assert session.turn("abort")["reason"] == "aborted"
    wait_until(lambda: len(hung_up) == 2)
    session.close()


def test_a_lost_link_is_retried_and_the_reply_appears_once(kerf, model, serve):
    seen = threading.Event()
    with behind(serve()) as link:
        link.cut_at = b"second"

        def again(_):
            link.cut_at = None
            return say("first second")

        model.script(
            Reply([chunk({"content": "first "}), seen, chunk({"content": "second"}), *ending()]),
            again,
        )
        kerf.env["REMOTE_PROVIDER"] = link.url.removesuffix("/v1")
        process = kerf.start("exec", "--json", "go")
        assert read_until(process, "delta")["text"] == "first "
        seen.set()
        assert "Lost the link" in read_until(process, "retry")["reason"]
        assert read_until(process, "assistant")["text"] == "first second"
        assert kerf.finish(process).status == 0
    records = [json.loads(line) for line in kerf.journals()[0].read_text().splitlines()]
    assert [r["text"] for r in records if r.get("type") == "assistant"] == ["first second"]


def test_a_server_that_is_stopped_and_started_again_carries_on(kerf, model):
    own = dict(kerf.env)
    unset_model(kerf)
    model.script(Reply([chunk({"content": "Lost"}), threading.Event()]), say("Whole."))
    with Server(kerf, env=own, token=None) as first:
        process = kerf.start("exec", "--json", "--remote-provider", first.url, "go")
        read_until(process, "delta")
        process.send_signal(signal.SIGSTOP)  # However long the next start takes.
    with Server(kerf, "--port", str(first.address[1]), env=own, token=None):
        process.send_signal(signal.SIGCONT)
        assert first.url in read_until(process, "retry")["reason"]
        assert read_until(process, "assistant")["text"] == "Whole."
        assert kerf.finish(process).status == 0


def test_no_secret_that_a_vendor_echoes_gets_out(kerf, model, serve):
    address = model.url.replace("//", "//user:pass-word@") + "?key=query%2Bsecret&api-version=2030"
    headers = {"X-Team": "Token header-secret"}
    unset_model(kerf)
    server = serve(model="m", base_url=address, api_key="test-key", headers=headers)
    basic = base64.b64encode(b"user:pass-word").decode()
    secrets = ["test-key", "pass-word", basic, "query%2Bsecret", "query+secret", "header-secret"]
    echo = " ".join([*secrets, "2030"])
    model.script(failure(500, echo, {"Retry-After": "0"}), failure(401, echo))
    run, message = ask_in_vain(kerf)
    assert message.startswith(f"{server.url} says: The server refused the API key")
    assert "2030" in message and run.events("retry")
    routes = "model", "vendors", "models", "embed"
    model.answer = lambda _: failure(401, echo)
    answers = [server.lines("POST", f"{API}/{name}", {"texts": ["a"]}) for name in routes]
    for secret in secrets:
        assert secret not in run.stdout + run.stderr + json.dumps(answers)


def test_a_request_can_set_nothing_but_the_model(kerf, model, shop, serve):
    server = serve()
    for name in "model", "complete", "embed", "vendors", "models":
        for member in "base_url", "api_key", "key", "headers", "dialect", "model_style":
            body = {"history": HELLO, "texts": ["a"], member: shop.url}
            status, message = server.refusal("POST", f"{API}/{name}", body)
            assert (status, f'cannot choose "{member}"' in message) == (403, True)
    for member, value in [
        ("model", "m" * 257),
        ("model", {"base_url": shop.url}),
        ("effort", "utmost"),
        ("history", "hello"),
        ("tools", [{"name": 1}]),
    ]:
        status, message = server.refusal("POST", f"{API}/complete", {member: value})
        assert (status, member in message) == (400, True)
    model.script(say("Hi."))
    damaged = [1, None, {"type": "assistant", "calls": 2, "opaque": []}, *HELLO]
    body = {"model": f"m@{shop.url}", "history": damaged}
    _, lines = server.lines("POST", f"{API}/complete", body)
    assert [line["news"]["type"] for line in lines[:-1]] == ["start", "delta"]
    assert lines[-1]["result"]["text"] == "Hi." and not shop.headers and not shop.gets


def test_the_server_keeps_only_the_latest_models(kerf, shop, serve):
    log = kerf.root / "lookups"
    server = serve(vendors=vendor(shop, key_command=f"echo >> {log}; echo shop-key"))
    shop.script(*[say("Hi.")] * 3)

    def lookups_for(name, session):
        before = log.stat().st_size
        body = {"model": name, "cache_key": session, "history": HELLO}
        server.call("POST", f"{API}/complete", body)
        return log.stat().st_size - before

    for number in range(33):
        server.call("POST", f"{API}/model", {"model": f"m{number}@shop"})
    assert [lookups_for("m1@shop", "a"), lookups_for("m1@shop", "b")] == [0, 0]
    assert lookups_for("m0@shop", "a") == 1


def test_what_is_wrong_with_the_server_is_said(kerf, serve):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    serve("--port", str(port), remote_provider=address)
    assert "have itself as its remote_provider" in kerf.run("exec", "go").stderr
    run = kerf.run("doctor", env={**kerf.env, "KERF_TOKEN": "not-the-right-token"})
    assert run.status == 1 and f"{address} says: " in run.stdout and "token" in run.stdout
    run = kerf.run("exec", "--local", "--remote-provider", address, "go")
    assert run.status == 2 and "--local" in run.stderr


def test_only_a_reply_is_taken_from_the_server(kerf, shop):
    results = [{"name": "m", "model": "m"}, {"type": "changes", "text": "", "stop": "end"}]
    shop.answer = lambda _: Reply([json.dumps({"result": results.pop(0)}).encode() + b"\n"])
    _, message = ask_in_vain(kerf, "--remote-provider", f"{shop.url}#token={TOKEN}")
    assert "not a model's reply" in message


def test_a_workspace_cannot_name_the_server_that_gets_the_token(kerf, model, shop):
    kerf.write(".agents/settings.json", json.dumps({"remote_provider": shop.url}))
    kerf.env["KERF_TOKEN"] = TOKEN
    model.script(say("Hi."))
    assert "counts only in your own settings" in ask(kerf, "--trust").stdout
    assert not shop.headers


def test_the_screen_chooses_among_the_servers_models(kerf, screen, shop, serve):
    serve(vendors=vendor(shop.lists(BIG)), presets={"deep": "huge@shop"})
    screen.start()
    screen.wait_for("test-model")
    screen.send("/model deep")
    screen.wait_for("The model is huge@shop.")
    screen.send("/model")
    screen.wait_for("big", "64k")
    screen.press("Enter")
    screen.wait_for("The model is big@shop.")
    screen.quit()
