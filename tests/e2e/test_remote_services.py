"""The services for servers and sign-ins, as any extension has them."""

import json
import socket

import pytest

URL = "https://crm.test/mcp"


@pytest.fixture
def request_all(kerf):
    kerf.install("puppet")
    kerf.env["PUPPET_LOG"] = str(kerf.root / "log")

    def run(*requests):
        return json.loads(kerf.run("exec", "/puppet " + json.dumps({"requests": requests})).stdout)

    return run


def test_secret_is_bound_to_its_origin(request_all, keyring):
    slot = {"name": "token", "url": URL}
    assert request_all(["secret.set", slot | {"value": "two\nlines é"}]) == [{"place": "keyring"}]
    assert request_all(
        ["secret.get", slot | {"url": "https://CRM.test:443/other"}],
        ["secret.get", slot | {"url": "http://crm.test/mcp"}],
        ["secret.set", slot],
        ["secret.set", slot],
    ) == [{"value": "two\nlines é"}, {}, {"removed": True}, {"removed": False}]


def test_damaged_store_is_left_alone(kerf, request_all):
    file = kerf.home / ".local/state/kerf/keys.json"
    file.parent.mkdir(parents=True)
    file.write_text('{"format": 2}')
    kerf.env["KERF_PASSPHRASE"] = "open"
    slot = {"name": "token", "url": URL}
    stored, found = request_all(["secret.set", slot | {"value": "x"}], ["secret.get", slot])
    assert stored["place"] == "memory" and "newer kerf" in stored["why"]
    assert found == {"value": "x"} and file.read_text() == '{"format": 2}'


def test_bad_requests_are_refused_unsent(request_all, web):
    replies = request_all(
        ["secret.get", {"name": "../openai", "url": URL}],
        ["secret.set", {"name": "big", "url": URL, "value": "x" * 33_000}],
        ["server.http", {"url": "file:///nothing"}],
        ["server.http", {"url": web.url, "method": "GET / HTTP/1.1\r\nX:"}],
        ["server.http", {"url": web.url, "headers": {"Content-Length": "1"}}],
        ["user.sign_in", {"name": "crm", "url": "--help", "state": "s", "port": 20000}],
    )
    assert [reply["code"] for reply in replies] == ["invalid"] * 6 and not web.seen


def test_silent_server_is_named_without_its_path(request_all):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        origin = f"http://127.0.0.1:{silent.getsockname()[1]}"
        [reply] = request_all(["server.http", {"url": f"{origin}/key", "idle_timeout_ms": 50}])
    assert reply["message"] == f"{origin} did not answer in time."
