"""The service net.fetch, here and with --remote-env, and the route /api/fetch."""

import base64
import json
import threading

import pytest
from support.model import Reply
from support.puppet import Puppet, command, replies, tool
from support.server import TOKEN, Server
from support.session import Session
from support.web import Web

BINARY = bytes(range(256)) * 4000


@pytest.fixture(params=["local", "remote"])
def place(request, kerf, web):
    """Only the workspace's machine has `web` as its proxy."""
    Puppet(kerf)
    kerf.env["http_proxy"] = web.url.replace("//", "//user:proxy-secret@")
    kerf.env["SSL_CERT_FILE"] = str(web.certify("site.test", kerf.root))
    if request.param == "local":
        yield
        return
    wrong = Web()
    with Server(kerf) as server:
        kerf.env |= {"REMOTE_ENV": server.url, "KERF_TOKEN": TOKEN}
        kerf.env |= {"http_proxy": wrong.url, "https_proxy": wrong.url}
        yield
    wrong.close()
    assert not wrong.seen


def fetch(url, **more):
    return ["net.fetch", {"url": url, **more}, "streamed"]


def heard(result):
    """The head and the body."""
    pieces = [piece.split(" ") for piece in result["heard"]]
    assert [channel for channel, _ in pieces] == ["0"] + ["1"] * (len(pieces) - 1)
    head, *body = [base64.b64decode(encoded) for _, encoded in pieces]
    return json.loads(head), b"".join(body)


def allowing(kerf, *rules, deny=()):
    permissions = {"allow": [f"domain:{rule}" for rule in rules], "deny": list(deny)}
    return Session(kerf, mode="auto", flags={"permissions": permissions})


def answered(session, request, *answers):
    """The questions that came, and the reply."""
    session.send("prompt", text=command(request))
    questions = []
    for answer in answers:
        questions.append(session.until("approval", "turn_end"))
        session.send("answer", id=questions[-1]["id"], **answer)
    assert session.until("approval", "turn_end")["type"] == "turn_end"
    return questions, json.loads(session.latest("command_end")["markdown"])[0]


def test_a_new_domain_asks_and_a_private_address_asks_again(kerf, web, place):
    session = Session(kerf, mode="auto")
    yes, no, port = {"allow": True}, {"allow": False}, web.server_port
    (question,), reply = answered(session, fetch("http://Site.TEST./"), no)
    assert (question["kind"], question["host"]) == ("network", "site.test:80")
    assert reply["code"] == "denied"
    questions, reply = answered(session, fetch(f"http://localhost:{port}/"), yes, no)
    assert [question["host"] for question in questions] == [
        f"localhost:{port}",
        f"127.0.0.1:{port}",
    ]
    assert "leads to 127.0.0.1, which is this machine" in questions[1]["why"]
    assert reply["code"] == "denied" and not web.seen

    _, reply = answered(session, fetch(f"http://localhost:{port}/"), yes, yes)
    assert heard(reply)[1] == b"welcome\n" and web.seen[0][2]["Host"] == f"localhost:{port}"
    answered(session, fetch("http://site.test/"), yes | {"always": True})
    assert answered(session, fetch("http://site.test/"))[1]["status"] == 200

    session.send("prompt", text=command(fetch("http://other.test/")))
    session.until("approval")
    assert session.turn("abort")["reason"] == "aborted" and len(web.seen) == 3
    session.close()


def test_an_answer_is_streamed_up_to_its_cap_and_no_redirect_is_followed(kerf, web, model, place):
    web.pages |= {"/binary": BINARY, "/long": b"ENOUGH" + BINARY}
    model.find_fault = lambda _: None
    model.script(Reply([b"moved"], 302, {"Location": web.url}))
    session = allowing(kerf, "site.test", f"127.0.0.1:{model.server_port}")
    whole, cut, exact, stopped, posted, missing, moved = replies(
        session,
        fetch("https://site.test/binary"),
        fetch("http://site.test/binary?a=%20#b", max_bytes=1000),
        fetch("http://site.test", max_bytes=8),
        fetch("http://site.test/long"),
        fetch("https://site.test/echo", body="é", headers={"X-Mine": "1"}),
        fetch("http://site.test/missing"),
        fetch(model.url, body="{}"),
    )
    assert heard(whole)[1] == BINARY and (whole["size"], whole["truncated"]) == (len(BINARY), False)
    assert heard(whole)[0]["headers"]["content-length"] == str(len(BINARY))
    assert heard(cut)[1] == BINARY[:1000] and cut["truncated"]
    assert (heard(exact)[1], exact["truncated"]) == (b"welcome\n", False)
    assert (stopped["status"], stopped["truncated"], len(stopped["heard"])) == (200, True, 2)
    assert (heard(posted)[1].decode(), missing["status"]) == ("é", 404)
    assert (moved["status"], heard(moved)[0]["headers"]["location"]) == (302, web.url)
    assert [target for _, target, _ in web.seen] == [
        "site.test:443",
        "/binary",
        "http://site.test/binary?a=%20",
        "http://site.test/",
        "http://site.test/long",
        "site.test:443",
        "/echo",
        "http://site.test/missing",
    ]
    assert web.seen[2][2]["Proxy-Authorization"].startswith("Basic ")
    usual = {"Host", "User-Agent", "Accept", "Content-Length", "Content-Type"}
    assert set(web.seen[6][2]) == usual | {"X-Mine"} and set(model.headers[0]) == usual
    session.close()


def test_what_is_malformed_or_forbidden_is_not_sent(kerf, web, model, place):
    model.find_fault = lambda _: None
    model.script(Reply([b"part", threading.Event()]))
    session = allowing(kerf, "*", f"127.0.0.1:{model.server_port}", deny=["domain:bad.test"])
    site = "http://site.test/"
    malformed = replies(
        session,
        *map(fetch, ["file:///nothing", "http://site.test:0/", f"{site}a b\r\nX: y", "site.test"]),
        *[fetch(site, headers={name: "x"}) for name in ("host", "Proxy-Authorization", "a b")],
        *[fetch(site, max_bytes=most) for most in (-1, 2**26 + 1, "all")],
        fetch(site, method="TRACE"),
    )
    assert {reply["code"] for reply in malformed} == {"invalid"}
    denied, stranger, silent = replies(
        session,
        fetch("http://site.test@bad.test/"),
        fetch("https://other.test/"),
        fetch(model.url, body="{}", idle_timeout_ms=100),
    )
    assert "domain:bad.test" in denied["message"] and "in time" in silent["message"]
    assert stranger["code"] == "failed" and [t for _, t, _ in web.seen] == ["other.test:443"]

    tools = [tool(f"p_{effect}", effect=effect) for effect in ("read", "network")]
    replies(session, ["tools.set", {"prefix": "p_", "tools": tools}])
    for name, member, value in ("p_read", "code", "denied"), ("p_network", "status", 200):
        session.turn("run_tool", name=name, arguments=json.dumps({"requests": [fetch(site)]}))
        assert session.latest("tool_result")["data"][0][member] == value
    assert len(web.seen) == 2
    session.close()


def test_a_caller_without_a_judge_gets_only_what_the_servers_rules_allow(kerf, web):
    port = web.server_port
    with Server(
        kerf, "--auto", "--allow", "domain:*.test", "--allow", "domain:localhost"
    ) as server:
        _, lines = server.lines("POST", "/api/fetch", {"url": "http://site.test/"})
        assert lines[1]["news"]["head"]["status"] == 200
        assert lines[2:] == [
            {"news": {"bytes": "welcome\n"}},
            {"result": {"status": 200, "size": 8, "truncated": False}},
        ]
        for host in "site.example", "localhost", "127.0.0.1", "0x7f.1", "[::ffff:127.0.0.1]":
            _, lines = server.lines("POST", "/api/fetch", {"url": f"http://{host}:{port}/"})
            assert lines[-1]["error"]["code"] == "denied", host
        assert len(web.seen) == 1
        kerf.settings(permissions={"allow": [f"domain:127.0.0.1:{port}"]})
        assert server.call("POST", "/api/fetch", {"url": web.url})["status"] == 200
    assert set(web.seen[1][2]) == {"Host", "User-Agent", "Accept"}
