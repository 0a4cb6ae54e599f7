"""kerf serve itself: who is let in, its limits, and sessions with any number of clients."""

import json
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.kerf import PATIENCE, wait_until
from support.model import Reply, call, chunk, ending, say
from support.requests import last
from support.server import SESSIONS, TOKEN, Client, Server, certify

EDIT = call("write_file", path="new.txt", content="new\n")


@pytest.fixture
def server(kerf):
    with Server(kerf, "--allow-origin", "https://friend.example") as running:
        yield running


def test_only_the_token_from_an_own_host_and_origin_gets_in(server):
    port = server.address[1]
    for status, word, headers in (
        (401, "token", {"Authorization": None}),
        (401, "token", {"Authorization": f"Bearer {TOKEN}x"}),
        (401, "token", {"Authorization": f"Basic {TOKEN}"}),
        (403, "Origin", {"Origin": "https://other.example"}),
        (403, "Origin", {"Origin": "null"}),
        (403, "Origin", {"Origin": f"http://127.0.0.1:{port + 1}"}),
        (403, "Host", {"Host": f"other.example:{port}"}),
        (403, "Host", {"Host": "127.0.0.1.other.example"}),
        (403, "Host", {"Host": "other.example@127.0.0.1"}),
    ):
        for method, path in ("GET", SESSIONS), ("POST", SESSIONS), ("GET", "/api/none"):
            refusal = server.refusal(method, path, **headers)
            assert refusal[0] == status and word in refusal[1], (headers, refusal)
    for headers in (
        {"Origin": server.url},
        {"Origin": "https://friend.example"},
        {"Host": "LocalHost:9", "Origin": "http://localhost:9"},
        {"Authorization": f"bearer {TOKEN}"},
    ):
        assert server.call("GET", SESSIONS, **headers) == []
    assert server.refusal("GET", "/api/none")[0] == 404


def test_a_bad_body_is_refused_and_a_large_one_before_it_is_sent(server):
    assert server.refusal("POST", SESSIONS, "{")[0] == 400
    assert server.refusal("POST", SESSIONS, "[]")[0] == 400
    assert server.refusal("POST", SESSIONS, iter([b"{}"])) == (
        411,
        "A body needs a Content-Length.",
    )
    for headers in {}, {"Expect": "100-continue"}:
        status, reason = server.refusal("POST", SESSIONS, Content_Length=str(1 << 40), **headers)
        assert status == 413 and "1 MB" in reason
    assert server.refusal("POST", SESSIONS, " " * (2 << 20))[0] == 413
    assert server.refusal("POST", SESSIONS, Content_Length="9" * 12, Authorization=None)[0] == 401


def send(server, start, more=""):
    """A connection with just this request on it."""
    connection = socket.create_connection(server.address, PATIENCE)
    head = f"{start}\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n{more}\r\n"
    connection.sendall(head.encode())
    return connection.makefile("rb")


def test_odd_requests_get_whole_answers(server):
    page = server.request("GET", "/")
    whole = page.read()
    for ranges in "0-5,7-9,0-99999999", "-99999999", "0-" + ",0-0" * 1000:
        answer = server.request("GET", "/", Authorization=None, Range=f"bytes={ranges}")
        assert (answer.status, answer.read()) == (200, whole)

    path = server.open().path
    stream = send(server, f"GET {path}/events HTTP/1.0")
    assert stream.readline() == b"HTTP/1.0 200 OK\r\n"
    server.call("DELETE", path)
    head, _, body = stream.read().partition(b"\r\n\r\n")
    assert b"chunked" not in head and body.endswith(b'event: end\ndata: {"result":{}}\n\n')


@pytest.mark.slow
def test_a_body_that_stalls_is_hung_up_on_and_a_quiet_stream_is_not(server):
    client = server.open().watch()
    assert send(server, f"POST {SESSIONS} HTTP/1.1", "Content-Length: 2\r\n").read() == b""
    server.call("DELETE", client.path)
    assert client.until("end")["result"] == {}


def test_the_token_for_the_loopback_goes_to_no_proxy(server, kerf):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        env = {**kerf.env, "http_proxy": proxy, "all_proxy": proxy}
        session = server.open().id
        assert session in kerf.run("sessions", "--remote-session", server.url, env=env).stdout


def test_a_client_cannot_choose_what_is_the_servers(server):
    for wishes in {"cwd": "/"}, {"trust": "yes"}, {"flags": {"base_url": "http://localhost:1"}}:
        status, reason = server.refusal("POST", SESSIONS, wishes)
        assert status == 403 and "cannot choose" in reason
    path = server.open().path + "/commands"
    assert "kerf login" in server.refusal("POST", path, {"type": "add_vendor", "base_url": "x"})[1]


def test_a_token_is_made_and_the_same_user_need_not_give_it(kerf, model):
    model.script(say("Hello."))
    with Server(kerf, token=None) as server:
        assert len(server.token) == 32 and server.call("GET", SESSIONS) == []
        assert kerf.run("exec", "--remote-session", server.url, "hi").stdout == "Hello.\n"
    run = kerf.run("exec", "--remote-session", server.url, "hi")
    assert run.status == 1 and "set KERF_TOKEN" in run.stderr
    run = kerf.run("exec", "--remote-session", server.printed, "hi")
    assert run.status == 1 and f"Cannot reach {server.url}:" in run.stderr
    assert server.token not in run.stderr


def test_tls_and_the_names_of_its_certificate(kerf, model):
    certificate, key = certify(kerf.root, "IP:127.0.0.1", "DNS:box.example")
    model.script(say("Hello."))
    with Server(kerf, "--cert", certificate, "--key", key, authority=certificate) as server:
        silent = [socket.create_connection(server.address, PATIENCE) for _ in range(40)]
        assert server.call("GET", SESSIONS, Host="box.example", Origin="https://box.example") == []
        assert len(os.listdir(f"/proc/{server.process.pid}/task")) < len(silent) / 2
        assert server.refusal("GET", SESSIONS, Host="other.example")[0] == 403
        assert server.refusal("GET", SESSIONS, Authorization=None)[0] == 401
        kerf.env.update(KERF_TOKEN=TOKEN, REMOTE_SESSION=server.url)
        assert "SSL_CERT_FILE" in kerf.run("exec", "hi").stderr
        kerf.env["SSL_CERT_FILE"] = str(certificate)
        assert kerf.run("exec", "hi").stdout == "Hello.\n"


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        ("serve --listen 192.0.2.1", 1, "needs TLS"),
        ("serve --listen box", 1, "numeric address"),
        ("serve --port 70000", 1, "up to 65535"),
        ("serve --cert missing.pem", 1, "missing.pem"),
        ("serve --remote-session http://localhost:1", 2, "runs its sessions itself"),
        ("exec --port 1 hi", 2, "are for kerf serve"),
        ("exec --remote-session http://a.example hi", 1, "unencrypted"),
        ("exec --remote-session a.example hi", 1, "looks like"),
        ("exec --remote-session x --remote-env y hi", 2, "cannot go with"),
        ("exec --remote-session x --remote-provider y hi", 2, "cannot go with"),
    ],
)
def test_a_wrong_set_up_is_named(kerf, arguments, status, words):
    run = kerf.run(*arguments.split())
    assert run.status == status and words in run.stderr


def test_a_session_works_on_with_no_client_and_any_client_may_answer(server, kerf, model):
    go_on = threading.Event()
    model.script(Reply([chunk({"content": "One"}), go_on, *EDIT.parts]), say("Done."))
    first = server.open()
    first.send("prompt", text="Write it")
    first.until("delta")
    first.hang_up()
    assert server.call("DELETE", f"{first.path}?if_idle=true") == {"closed": False}
    go_on.set()
    wait_until(lambda: server.call("GET", SESSIONS)[0]["state"] == "asking")
    assert server.call("POST", SESSIONS, {"resume": "write it"})["id"] == first.id

    second = Client(server, first.id, "second")
    second.send("answer", id=second.until("approval")["id"], allow=True)
    second.until("turn_end")
    first.until("turn_end")
    assert first.seen == second.seen and kerf.read("new.txt") == b"new\n"

    first.send("branch", id="mine")
    second.send("list_folder", id="mine")
    assert second.until("reply")["result"]["entries"] and first.until("reply")["result"] == {}
    assert first.seen[-1]["id"] == "mine"
    assert server.call("DELETE", first.path) == {"closed": True}
    first.until("end")
    assert [(s["title"], s["state"]) for s in server.call("GET", SESSIONS)] == [
        ("Write it", "saved")
    ]
    again = server.open(resume=first.id)
    assert again.until("history")["records"][0]["text"] == "Write it"
    assert server.refusal("GET", f"{first.path}/events", Last_Event_ID=first.last)[0] == 409


def test_a_command_that_is_sent_again_runs_once(server, model):
    model.script(say("One."), say("Two."))
    client = server.open()
    for number in 1, 1, 2, 1:
        path = f"{client.path}/commands?client=a&sequence={number}"
        server.call("POST", path, {"type": "prompt", "text": f"Prompt {number}"})
    assert [client.until("user")["text"] for _ in range(2)] == ["Prompt 1", "Prompt 2"]
    client.until("turn_end")


def test_100_clients_on_20_sessions_lose_nothing_and_a_deaf_one_stalls_no_one(server, model):
    def reply(request):
        name = last(request)
        size = 60_000 if name == "deaf" else 10
        deltas = [chunk({"content": f"{name}-{n} {'x' * size}\n"}) for n in range(100)]
        return Reply([*(part for delta in deltas for part in (delta, 0.003)), *ending()])

    model.script(*[reply] * 20)
    names = ["deaf", *(f"s{n}" for n in range(19))]
    sessions = {name: server.open() for name in names}
    clients = [
        (name, Client(server, sessions[name].id, f"c{n}").watch())
        for name in names
        for n in range(5)
    ]
    deaf = Client(server, sessions["deaf"].id, "deaf").watch()
    for name, session in sessions.items():
        session.send("prompt", text=name)

    def follow(pair):
        name, client = pair
        client.until("delta")
        if client.name == "c0":
            client.hang_up()
        whole = client.until("assistant")["text"]
        assert whole.count(f"{name}-") == 100
        assert "".join(e["text"] for e in client.seen if e["type"] == "delta") == whole
        return client.until("turn_end")["reason"]

    with ThreadPoolExecutor(100) as pool:
        assert list(pool.map(follow, clients)) == ["done"] * 100
    deaf.until("turn_end")
    assert deaf.seen == clients[0][1].seen


def test_connections_and_requests_are_limited_and_given_back(server):
    silent = [socket.create_connection(server.address, PATIENCE) for _ in range(520)]
    assert silent[0].recv(1) == b""
    session = server.open().id
    for connection in silent:
        connection.close()
    watchers = [Client(server, session).watch() for _ in range(256)]
    assert server.refusal("GET", SESSIONS) == (
        503,
        "This kerf serve is at its limit of 256 requests at once.",
    )
    for watcher in watchers:
        watcher.hang_up()
    wait_until(
        lambda: server.lines("GET", SESSIONS)[1][-1].get("result", [{}])[0].get("watchers") == 0
    )


def test_every_described_route_exists_and_needs_the_token(server):
    described = json.load(server.request("GET", "/api/openapi.json"))
    assert described["info"]["version"] and described["openapi"] == "3.1.0"
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            request = method.upper(), path.replace("{", "").replace("}", ""), "not JSON"
            public = operation.get("security") == []
            assert server.refusal(*request)[0] == (413 if public else 400), request
            assert server.refusal(*request, Authorization=None)[0] == (413 if public else 401)
