"""What the conformance suite leaves out of OAuth: storage, renewal, the user and refusals."""

import base64
import json
import re
import socket
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support.issuer import Issuer
from support.kerf import wait_until
from support.keys import PASSPHRASE, files_with
from support.mcp_user import User, give_browser

LOGIN = "/mcp login crm"
METADATA = "/.well-known/oauth-authorization-server"


@pytest.fixture
def issuer(kerf):
    """It is also the proxy, so that no other host is reached, whatever is named."""
    server = Issuer()
    kerf.env.update(http_proxy=server.url, https_proxy=server.url, no_proxy="127.0.0.1,localhost")
    give_browser(kerf)
    yield server
    server.close()


def start(kerf, issuer, **members):
    return User(kerf, f"{issuer.origin}/mcp", **members)


def signed_in(kerf, issuer, **members):
    user = start(kerf, issuer, **members)
    assert user.command(LOGIN) is None
    return user


def greet(kerf):
    """From a new process, which may not sign in."""
    return kerf.tool("mcp__crm_greet")["text"]


def visit(url):
    parts = urlsplit(url)
    connection = HTTPConnection("127.0.0.1", parts.port)
    connection.request("GET", f"{parts.path}?{parts.query}")
    return connection.getresponse()


def begin_by_hand(kerf, issuer):
    """The user, kerf's question, and the address that the issuer sends the browser back to."""
    del kerf.env["BROWSER"]
    user = start(kerf, issuer)
    user.send("prompt", text=LOGIN)
    question = user.until("approval")
    return user, question, visit(re.findall(r"http://\S+", user.notices())[0]).headers["Location"]


def test_background_never_opens_the_browser(kerf, issuer):
    user = start(kerf, issuer)
    assert LOGIN in user.until("notice")["text"]
    user.close()
    assert set(issuer.paths()) == {"/mcp"}


def test_keyring_keeps_it_until_logout(kerf, issuer, keyring):
    user = signed_in(kerf, issuer)
    assert greet(kerf) == user.call("greet")["text"] == "hello"
    assert issuer.grants == ["authorization_code"]
    assert json.loads(keyring.secrets()[0])["access_token"] == issuer.issued[0]
    listed = kerf.run("login", "--list").stdout
    assert re.fullmatch(rf"mcp/crm-\w+ +keyring +{issuer.url} +\(an extension's\)\n", listed)

    assert user.command("/mcp logout crm") is None
    assert keyring.secrets() == [] and greet(kerf) != "hello"
    assert "not signed in" in user.command("/mcp logout crm")
    user.close()
    for token in issuer.issued:
        assert token not in json.dumps(user.seen) and not files_with(kerf.root, token)


def test_profile_takes_its_sign_ins_with_it(kerf, issuer, keyring):
    assert kerf.run("profile", "create", "work").status == 0
    kerf.env["KERF_PROFILE"] = "work"
    start(kerf, issuer).close()
    assert kerf.run("exec", LOGIN).status == 0 and greet(kerf) == "hello"
    del kerf.env["KERF_PROFILE"]
    assert greet(kerf) != "hello"
    assert kerf.run("profile", "export", "work", "work.json").status == 0
    assert b"mcp/crm" not in kerf.read("work.json") and not files_with(kerf.root, issuer.issued[0])
    assert kerf.run("profile", "delete", "work", "--yes").status == 0
    assert keyring.secrets() == []


def test_file_keeps_it_under_the_passphrase(kerf, issuer):
    start(kerf, issuer).close()
    kerf.env["KERF_PASSPHRASE"] = PASSPHRASE
    assert kerf.run("exec", LOGIN).status == 0 and greet(kerf) == "hello"
    assert not files_with(kerf.root, issuer.issued[0])
    del kerf.env["KERF_PASSPHRASE"]
    assert "is locked" in kerf.run("exec", "/mcp").stderr
    name = kerf.run("login", "--list").stdout.split()[0]
    assert kerf.run("logout", name).status == 0 and kerf.run("login", "--list").stdout == ""


def test_without_a_store_it_lasts_for_the_process(kerf, issuer):
    user = signed_in(kerf, issuer)
    user.turn("reload")
    assert user.call("greet")["text"] == "hello" and len(issuer.asked) == 1
    assert "only until kerf ends" in user.notices() and "KERF_PASSPHRASE" in user.notices()
    user.close()
    assert greet(kerf) != "hello" and not files_with(kerf.root, issuer.issued[0])


def test_refresh_by_one_process_serves_another(kerf, issuer, keyring):
    user = signed_in(kerf, issuer)
    issuer.access.clear()
    assert greet(kerf) == user.call("greet")["text"] == "hello"
    assert issuer.grants == ["authorization_code", "refresh_token"]
    assert len(keyring.secrets()) == 1
    user.close()


def test_expired_token_is_not_sent(kerf, issuer):
    issuer.life = 1
    user = signed_in(kerf, issuer)
    issuer.life, stale = 3600, issuer.issued[-2]
    time.sleep(1)
    issuer.seen.clear()
    assert user.call("greet")["text"] == "hello"
    assert issuer.paths()[0] == "/token" and stale not in issuer.seen[-1][2]["Authorization"]
    user.close()


def test_only_a_refused_refresh_leads_to_the_browser(kerf, issuer):
    user = signed_in(kerf, issuer)
    issuer.access.clear()
    issuer.replies["/token"] = (503, {}, {})
    assert "status 503" in user.call("greet")["text"] and len(issuer.asked) == 1
    issuer.replies.clear()
    issuer.refresh.clear()
    assert user.call("greet")["text"] == "hello" and len(issuer.asked) == 2
    user.close()


def test_withheld_scope_is_asked_for_once_a_call(kerf, issuer):
    user = signed_in(kerf, issuer, oauth={"scopes": ["read", "own"]})
    issuer.scope_to_call = issuer.withheld = "write"
    assert 'scope "write"' in user.call("greet")["text"]
    issuer.withheld = ""
    assert user.call("greet")["text"] == "hello"
    assert [asked["scope"] for asked in issuer.asked] == ["read own", *["read own write"] * 2]
    user.close()


def test_login_signs_in_to_a_server_that_serves_strangers_too(kerf, issuer):
    issuer.access[""] = set()
    user = signed_in(kerf, issuer)
    assert user.command(LOGIN) is None and len(issuer.asked) == 1
    user.close()
    assert issuer.seen[-1][2]["Authorization"] == f"Bearer {issuer.issued[0]}"


def test_script_is_told_how_to_get_a_further_scope(kerf, issuer, keyring):
    signed_in(kerf, issuer).close()
    issuer.scope_to_call = "write"
    assert 'Add that to its "scopes"' in greet(kerf) and len(issuer.asked) == 1
    signed_in(kerf, issuer, oauth={"scopes": "write"}).close()
    assert greet(kerf) == "hello" and issuer.asked[-1]["scope"] == "read write"


def test_options_may_be_spelled_as_people_do(kerf, issuer):
    oauth = {"Client_ID": " mine ", "CLIENTSECRET": "a b", "scope": "read own", "callbackPort": ""}
    signed_in(kerf, issuer, oauth=oauth).close()
    assert (issuer.asked[0]["client_id"], issuer.asked[0]["scope"]) == ("mine", "read own")
    headers = issuer.seen[issuer.paths().index("/token")][2]
    assert base64.b64decode(headers["Authorization"].removeprefix("Basic ")) == b"mine:a%20b"


@pytest.mark.parametrize(
    "oauth",
    [
        {"clientId": 1209876543210987654},
        {"callbackPort": "80a"},
        {"grantType": "password"},
        {"clientSecret": "hush"},
    ],
)
def test_bad_option_is_named(kerf, issuer, oauth):
    user = start(kerf, issuer, oauth=oauth)
    assert f'In "oauth", "{next(iter(oauth))}" must be' in user.command(LOGIN)
    user.close()


@pytest.mark.parametrize("pastes", [True, False])
def test_screen_gives_the_address_and_takes_the_answer(kerf, issuer, screen, pastes):
    del kerf.env["BROWSER"]
    start(kerf, issuer).close()
    screen.start().wait_for(LOGIN)
    screen.send(LOGIN)
    screen.wait_for("Enter skip")
    screen.press("M-c", "Up", "Enter")
    screen.wait_for("clipboard", "Enter skip")
    back = visit(wait_until(lambda: screen.tmux("list-buffers") and screen.tmux("show-buffer")))
    if pastes:
        screen.paste(back.headers["Location"])
        screen.wait_for("Enter answer")
        screen.press("Enter")
    else:
        visit(back.headers["Location"])
    assert "\n ? " not in screen.wait_idle("crm connected")
    screen.quit()


def test_address_can_be_pasted(kerf, issuer):
    user, question, back = begin_by_hand(kerf, issuer)
    forged = back.replace("state=", "state=x")
    assert visit(forged).status == 404
    user.send("answer", id=question["id"], allow=True, text=forged)
    question = user.until("approval")
    assert "That is not the address" in question["question"] and not issuer.grants
    user.send("answer", id=question["id"], allow=True, text=f" {back}\r\n")
    assert user.until("turn_end")["reason"] == "done"
    assert user.call("greet")["text"] == "hello"
    user.close()


@pytest.mark.parametrize("way", ["abort", "decline", "deny", "quit"])
def test_sign_in_can_be_given_up(kerf, issuer, way):
    user, question, back = begin_by_hand(kerf, issuer)
    if way == "abort":
        user.send("abort")
        user.until("approval_end")
    elif way == "decline":
        user.send("answer", id=question["id"], allow=False)
        assert "gave it up" in user.until("turn_end")["message"]
    elif way == "deny":
        visit(re.sub("code=[^&]*", "error=access_denied&error_description=Not+you", back))
        assert "access_denied: Not you" in user.until("turn_end")["message"]
    user.close()
    assert not issuer.grants


def test_with_no_browser_and_no_user_it_fails_at_once(kerf, issuer):
    del kerf.env["BROWSER"]
    start(kerf, issuer).close()
    run = kerf.run("exec", LOGIN)
    assert run.status != 0 and "no browser" in run.stderr


def test_fixed_port_is_used_once_it_is_free(kerf, issuer):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        user = start(kerf, issuer, oauth={"clientId": "mine", "callbackPort": port})
        assert "in use" in user.command(LOGIN)
    assert user.command(LOGIN) is None and "/register" not in issuer.paths()
    assert issuer.asked[0]["redirect_uri"] == f"http://localhost:{port}/callback"
    user.close()


def test_own_client_is_not_shown_to_a_new_issuer(kerf, issuer):
    user = signed_in(kerf, issuer, oauth={"clientId": "mine", "clientSecret": "hush"})
    other = Issuer()
    issuer.resource["authorization_servers"] = [other.url]
    issuer.access.clear()
    issuer.refresh.clear()
    assert "/mcp logout crm" in user.call("greet")["text"]
    assert other.paths() == [METADATA]
    user.close()
    other.close()


def test_faulty_issuers_are_named_and_get_no_browser(kerf, issuer):
    user = start(kerf, issuer)
    for changed, members, cause in [
        (issuer.resource, {"resource": f"{issuer.url}/mc"}, "not to itself"),
        (issuer.resource, {"authorization_servers": ["http://idp.test"]}, "does not use HTTPS"),
        (issuer.resource, {"authorization_servers": []}, "missing"),
        (issuer.metadata, {"token_endpoint": "http://idp.test/token"}, "does not use HTTPS"),
        (issuer.metadata, {"authorization_endpoint": "file:///bin/sh"}, "no web address"),
        (issuer.metadata, {"code_challenge_methods_supported": ["plain"]}, "PKCE"),
        (issuer.metadata, {"registration_endpoint": None}, '"clientId"'),
        (issuer.metadata, {"padding": "x" * 300_000}, "over 256 KB"),
        (issuer.replies, {METADATA: (500, {}, {})}, "status 500"),
        (issuer.replies, {METADATA: (302, {}, {"Location": METADATA})}, "does not say how"),
        (issuer.replies, {"/register": (201, [], {})}, "did not answer in JSON"),
    ]:
        changed.update(members)
        assert cause in user.command(LOGIN)
        changed.clear()
    user.close()
    assert not issuer.asked and not any("idp.test" in target for _, target, _ in issuer.seen)


def test_bad_tokens_end_it(kerf, issuer):
    user = start(kerf, issuer)
    for token, cause in [("a\r\nX-Injected: 1", "no bearer token"), ("unknown", "just gave")]:
        issuer.replies["/token"] = (200, {"access_token": token}, {})
        assert cause in user.command(LOGIN)
    user.close()
    assert len(issuer.asked) == 2 and not any("X-Injected" in seen[2] for seen in issuer.seen)


def test_remote_server_needs_https_and_cannot_name_this_machine(kerf, issuer):
    issuer.origin = "http://crm.test"
    user = start(kerf, issuer)
    assert "http://crm.test does not use HTTPS" in user.command(LOGIN)
    user.close()

    issuer.origin = "https://crm.test"
    certificate = str(issuer.certify("crm.test", kerf.root))
    kerf.env.update(SSL_CERT_FILE=certificate, CURL_CA_BUNDLE=certificate)
    user = start(kerf, issuer)
    issuer.metadata["token_endpoint"] = f"{issuer.url}/token"
    assert "on this machine" in user.command(LOGIN)
    issuer.metadata.clear()
    assert user.command(LOGIN) is None and user.call("greet")["text"] == "hello"
    user.close()


def test_headers_and_tokens_go_only_to_the_server(kerf, issuer):
    user = signed_in(kerf, issuer, headers={"X-Team": "red"})
    issuer.replies["/mcp"] = (307, {}, {"Location": "http://other.test/mcp"})
    assert "307" in user.call("greet")["text"]
    user.close()
    for _, target, headers in issuer.seen:
        assert ("X-Team" in headers) == (target == "/mcp") and "other.test" not in target
        assert target == "/mcp" or "Authorization" not in headers


@pytest.mark.parametrize(
    ("headers", "cause", "paths"),
    [
        ({"authorization": "Bearer mine"}, "refused the Authorization", {"/mcp"}),
        ({"X-Team": "red\r\nX-Injected: 1"}, "one line", set()),
    ],
)
def test_own_headers_are_checked_and_replace_the_sign_in(kerf, issuer, headers, cause, paths):
    user = start(kerf, issuer, headers=headers)
    assert cause in user.command(LOGIN) and set(issuer.paths()) == paths
    user.close()
