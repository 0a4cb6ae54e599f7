"""kerf login's OAuth, against a server that keeps to OpenRouter's documents."""

import base64
import hashlib
import json
import re
import socket
import sys
from http.client import HTTPConnection
from urllib.parse import parse_qsl, urlsplit

import pytest
from support.keys import KEY, PASSPHRASE, Dialogue, key_sent, use_vendor

CODE = "one/time+code"
QUERY = "?code=one%2Ftime%2Bcode"


@pytest.fixture
def vendor(kerf, model):
    """The scripted model's server also signs users in."""
    asked = {}

    class Handler(model.RequestHandlerClass):  # type: ignore[name-defined]
        def reply(self, status, body=b"", **headers):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            asked.update(parse_qsl(urlsplit(self.path).query))
            self.reply(302, Location=asked["callback_url"] + QUERY)

        def do_POST(self):
            if self.path != "/keys":
                return super().do_POST()
            given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            digest = hashlib.sha256(given["code_verifier"].encode()).digest()
            valid = (
                given["code"] == CODE
                and self.headers["Content-Type"] == "application/json"
                and re.fullmatch(r"[\w-]{43,128}", given["code_verifier"])
                and given["code_challenge_method"] == asked["code_challenge_method"] == "S256"
                and base64.urlsafe_b64encode(digest).decode().rstrip("=") == asked["code_challenge"]
            )
            return self.reply(200, json.dumps({"key": KEY}).encode()) if valid else self.reply(403)

    model.RequestHandlerClass = Handler
    origin = model.url.removesuffix("/v1")
    use_vendor(kerf, model, oauth={"authorize_url": f"{origin}/auth", "key_url": f"{origin}/keys"})
    kerf.env["KERF_PASSPHRASE"] = PASSPHRASE


def visit(url):
    parts = urlsplit(url)
    connection = HTTPConnection("127.0.0.1", parts.port)
    connection.request("GET", f"{parts.path}?{parts.query}")
    return connection.getresponse()


def begin(kerf):
    """The dialogue, and the address that the vendor sends the browser back to."""
    talk = Dialogue(kerf, "login", "acme").answer("press Enter to sign in: ", "")
    talk.expect("If your browser")
    return talk, visit(re.findall(r"http://\S+", talk.shown)[0]).headers["Location"]


def test_browser_is_opened_and_the_key_stored(kerf, model, vendor):
    browser = kerf.home / "browser"
    browser.write_text(
        f"#!{sys.executable}\nimport sys, urllib.request\nurllib.request.urlopen(sys.argv[1])\n"
    )
    browser.chmod(0o755)
    kerf.env["BROWSER"] = str(browser)
    talk = Dialogue(kerf, "login", "acme").answer("press Enter to sign in: ", "")
    assert talk.finish() == 0 and KEY not in talk.shown
    assert key_sent(kerf, model) == KEY


def test_silent_and_stray_visitors_do_not_end_it(kerf, vendor):
    talk, back = begin(kerf)
    port = urlsplit(back).port
    with socket.create_connection(("127.0.0.1", port)):
        assert visit(f"http://localhost:{port}/callback/other?code=x").status == 404
        assert b"go back to kerf" in visit(back).read()
        assert talk.finish() == 0


def test_address_can_be_pasted(kerf, vendor):
    talk, back = begin(kerf)
    talk.answer("ends on.", "what?").answer("That is not the address", back)
    assert talk.finish() == 0


@pytest.mark.parametrize(
    ("query", "cause"), [("?error=access_denied", "was refused"), ("?code=stale", "status 403")]
)
def test_failure_stores_nothing(kerf, vendor, query, cause):
    talk, back = begin(kerf)
    visit(back.replace(QUERY, query))
    assert talk.finish() == 1 and cause in talk.shown
    assert kerf.run("login", "--list").stdout == ""


def test_openrouter_offers_it_unless_it_has_been_moved(kerf, model):
    assert (
        Dialogue(kerf, "login", "openrouter").answer("Enter to sign in: ", "\x03").finish() == 130
    )
    kerf.settings(vendors={"openrouter": {"base_url": model.url}})
    assert Dialogue(kerf, "login", "openrouter").answer("hidden): ", "\x03").finish() == 130
