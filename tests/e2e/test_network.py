"""The proxy, and forwarded ports. Every host here is one of the test's own servers."""

import base64
import re
import socket
import sys
import time
import urllib.request

import pytest
from support.kerf import wait_until
from support.model import call, say
from support.sandbox import python, shell
from support.staging import ask_about, staged

FETCH = "curl -sSf http://docs.test/"


def fetch(kerf, script, *rules):
    flags = [f"--allow=domain:{rule}" for rule in rules]
    return kerf.run("sandbox", *flags, "--", "bash", "-c", script)


def test_a_refused_domain_is_a_403_that_names_its_cure(kerf, web):
    result = kerf.tool("run_command", command=FETCH)
    assert result["summary"] == "blocked by the sandbox: a host was refused"
    assert "403" in result["text"] and "--allow 'domain:docs.test'" in result["text"]
    assert "outside_sandbox" not in result["text"] and web.seen == []


@pytest.mark.parametrize(
    ("rule", "url", "allowed"),
    [
        ("docs.test", "http://docs.test/", True),
        ("docs.test", "http://DOCS.test.:8080/", True),
        ("docs.test", "http://a.docs.test/", False),
        ("docs.test", "http://docs.test.other.test/", False),
        ("docs.test", "http://docs.test@other.test/", False),
        ("*.docs.test", "http://a.b.docs.test/", True),
        ("*.docs.test", "http://xdocs.test/", False),
        ("docs.test:443", "http://docs.test/", False),
    ],
)
def test_a_rule_opens_just_its_hosts(kerf, web, rule, url, allowed):
    assert (fetch(kerf, f"curl -sSf {url}", rule).stdout == "welcome\n") == allowed
    assert bool(web.seen) == allowed


def test_deny_wins_and_the_host_header_cannot_lead_elsewhere(kerf, web):
    kerf.settings(permissions={"allow": ["domain:*"], "deny": ["domain:other.test"]})
    assert "deny domain:other.test" in shell(kerf, "curl -sS http://other.test/").stdout
    assert shell(kerf, f"{FETCH} -H 'Host: other.test'").status == 0
    assert [headers["Host"] for _, _, headers in web.seen] == ["docs.test"]


def test_tls_passes_through_the_users_proxy_with_their_certificate(kerf, web):
    kerf.env["SSL_CERT_FILE"] = kerf.env["CURL_CA_BUNDLE"] = str(
        web.certify("docs.test", kerf.root)
    )
    kerf.env["https_proxy"] = web.url.replace("//", "//me:p%40ss@")
    run = fetch(kerf, f"curl -sSf https://docs.test/; env; cat {kerf.root}/site.key", "docs.test")
    assert run.stdout.startswith("welcome\n") and "p%40ss" not in run.stdout
    assert "PRIVATE KEY" not in run.stdout
    method, target, headers = web.seen[0]
    assert (method, target) == ("CONNECT", "docs.test:443")
    assert headers["Proxy-Authorization"] == "Basic " + base64.b64encode(b"me:p@ss").decode()


def test_a_large_body_goes_both_ways(kerf, web):
    script = f"head -c 5000000 /dev/urandom > a; {FETCH} --data-binary @a | cmp - a"
    assert fetch(kerf, script, "docs.test").status == 0


def test_a_proxy_that_cannot_be_used_is_named_and_not_gone_around(kerf):
    kerf.env["http_proxy"] = "socks5://127.0.0.1:1"
    run = fetch(kerf, FETCH, "docs.test")
    assert "502" in run.stderr and "http_proxy" in run.stderr


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_this_machine_needs_a_rule_with_its_address(kerf, web, host):
    script = f"curl -sS --noproxy '' http://{host}:{web.server_port}/"
    assert "is this machine" in fetch(kerf, script, "*", "localhost").stdout and web.seen == []
    assert fetch(kerf, script, "localhost", f"127.0.0.1:{web.server_port}").stdout == "welcome\n"


@pytest.mark.parametrize(
    ("request_text", "status"),
    [
        ("nonsense\r\n\r\n", 400),
        ("GET / HTTP/1.1\r\n\r\n", 400),
        ("CONNECT docs.test HTTP/1.1\r\n\r\n", 400),
        ("CONNECT docs.test:99999 HTTP/1.1\r\n\r\n", 400),
        ("GET http://docs.test/ HTTP/1.1\r\nA: \x1b\r\n\r\n", 400),
        ("GET http://docs.test/ HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n", 400),
        ("GET http://docs.test/ HTTP/1.1\r\nA: " + "a" * 70_000, 431),
    ],
    ids=range(7),
)
def test_a_malformed_request_is_refused(kerf, web, request_text, status):
    kerf.write("request", request_text)
    code = """
        import os, socket
        proxy = socket.create_connection(os.environ["http_proxy"][7:].split(":"))
        proxy.sendall(open("request", "rb").read())
        print(proxy.makefile().readline())
    """
    assert fetch(kerf, python(code), "*").stdout.startswith(f"HTTP/1.1 {status} ")
    assert web.seen == []


def test_the_basic_level_has_no_network_whatever_the_rules(kerf, web):
    kerf.env["KERF_SANDBOX"] = "basic"
    assert fetch(kerf, FETCH, "*").status != 0 and web.seen == []


def test_once_always_and_refuse(kerf, web, model, screen):
    twice = call("run_command", command=f"{FETCH} & {FETCH}; wait; {FETCH}")
    model.script(twice, call("run_command", command=FETCH), call("run_command", command=FETCH))
    model.script(call("run_command", command=f"{FETCH} -I -X GET"), say("Finished."))
    screen.start("--auto", "go", size=(100, 40)).wait_for("connect to docs.test:80")
    screen.answer("y")
    screen.wait_for("3 lines", "Let this command connect?")
    screen.answer("n")
    screen.send("not now")
    screen.wait_for("a host was refused", "always means: allow domain:docs.test")
    screen.answer("a")
    screen.wait_idle("Finished.")
    assert "not now" in model.results()[1] and len(web.seen) == 5
    assert staged(kerf, FETCH)["text"] == "welcome\n"


def test_time_spent_asking_is_not_the_commands(web, model, screen):
    model.script(call("run_command", command=FETCH, timeout=3000), say("Finished."))
    screen.start("go").wait_for("y yes")
    time.sleep(3.2)
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert model.results() == ["welcome\n"]


def test_a_question_goes_when_its_command_does(web, model, screen):
    ask_about(screen, model, f"{FETCH} --max-time 2")
    assert "y yes" not in screen.wait_idle("Finished.") and web.seen == []


def test_esc_during_a_question_stops_the_command(web, model, screen):
    ask_about(screen, model, FETCH).answer("Escape")
    screen.wait_idle("aborted")
    assert web.seen == []


def test_a_dev_server_is_forwarded(kerf, model, screen):
    kerf.write("index.html", "from inside")
    ask_about(screen, model, f"{sys.executable} -m http.server --bind localhost 8123")
    screen.wait_for("Serving HTTP")
    screen.send("/forward")
    screen.wait_for("Port 8123 has a server")
    screen.send("/forward 8123 0")
    url = re.search(r"http://127.0.0.1:(\d+)", screen.wait_for("is at").rpartition("is at")[2])
    assert (
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url[0]).read()
        == b"from inside"
    )
    for arguments, answer in [
        ("8123", "already forwarded"),
        (f"9 {url[1]}", "Address already in use"),
        ("70000", "from 1 to 65535"),
        ("web", "takes a port"),
        ("9 off", "Port 9 is not forwarded"),
    ]:
        screen.send(f"/forward {arguments}")
        screen.wait_for(answer)
    screen.send("/forward 8123 OFF")

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(url[1]))) != 0

    wait_until(is_closed)
