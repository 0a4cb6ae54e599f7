"""Input far past a limit of docs/limits.md is refused under a memory cap.

The inputs are endless or sparse, so that without its limit kerf would hang or hit the cap."""

import functools
import itertools
import json
import os
import sys

import pytest
from support import lsp, mcp
from support.kerf import BINARY
from support.model import Reply, calls, chunk, event, say
from support.session import Session

MB = 1 << 20
CAP_MB = 1024
CONFIG = ".config/kerf"
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def capped(kerf):
    """AddressSanitizer reserves terabytes, so it must keep the cap itself."""
    if b"__asan_init" in BINARY.read_bytes():
        kerf.env["ASAN_OPTIONS"] += (
            f":hard_rss_limit_mb={CAP_MB}:max_allocation_size_mb={CAP_MB}:quarantine_size_mb=16"
        )
    else:
        kerf.env["MALLOC_ARENA_MAX"] = "2"  # Each reserves 64 MB, and there are 8 for each core.
        kerf.start = functools.partial(kerf.start, prefix=["prlimit", f"--as={CAP_MB * MB}"])


def sparse(path):
    path.write_text("{ " * 5000)
    os.truncate(path, 64 << 30)


ENDLESS = {
    "sparse": sparse,
    "pipe": os.mkfifo,
    "device": lambda path: path.symlink_to("/dev/zero"),
    # A regular file that claims to be empty, and has 8 bytes for each page of the address space.
    "proc": lambda path: path.symlink_to("/proc/self/pagemap"),
}
endless_files = pytest.mark.parametrize("make", ENDLESS.values(), ids=ENDLESS)


def place(folder, *names, make):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        make(folder / name)


def nested(depth):
    return "[" * depth + "]" * depth


def crowded(values):
    return "[" + "0," * (values - 1) + "0]"


def warnings(run):
    return "\n".join(notice["text"] for notice in run.events("notice"))


def failure(kerf):
    run = kerf.run("exec", "--json", "hi")
    assert run.status == 1 and not run.events("retry"), run
    return run.events("turn_end")[0]["message"]


@pytest.mark.parametrize(
    "arguments, limit",
    [(["exec", "-"], 16), (["tool", "read_file", "-"], 128), (["login", "openai"], 1)],
)
def test_endless_standard_input(kerf, arguments, limit):
    with open("/dev/zero") as zeros:
        run = kerf.finish(kerf.start(*arguments, stdin=zeros))
    assert run.status != 0 and f"Standard input is over {limit} MB." in run.stderr


@slow
def test_the_largest_prompt(kerf, model):
    kerf.settings(context_window=10_000_000)
    model.script(say("Read."))
    assert kerf.run("exec", "-", stdin=b"x" * 16 * MB).stdout == "Read.\n"
    assert "x" * 16 * MB in model.requests[0]["messages"][-1]["content"]
    session = Session(kerf)
    assert session.turn("prompt", text="x" * (16 * MB + 1))["message"].endswith("over 16 MB.")
    session.close()


def test_a_flood_of_queries_shares_threads(kerf):
    """They all wait for the session to open, which waits for the question of trust."""
    kerf.write(".agents/settings.json", '{"max_iterations": 5}')
    session = Session(kerf, trust="ask")
    question = session.until("approval")
    for number in range(2000):
        session.send("list_folder", id=number)
    assert len(os.listdir(f"/proc/{session.pid}/task")) < 100
    session.send("answer", id=question["id"], allow=False)
    assert {session.until("reply")["id"] for _ in range(2000)} == set(range(2000))
    session.close()


@endless_files
def test_endless_settings(kerf, make):
    place(kerf.home, f"{CONFIG}/settings.json", make=make)
    run = kerf.run("exec", "hi")
    assert run.status != 0 and "settings.json must be a file of at most 1 MB." in run.stderr


def test_the_largest_settings(kerf, model):
    file = kerf.settings()
    file.write_text(f'{{"system": "Be terse.", "later": {nested(999)}}}'.ljust(MB))
    model.script(say("Yes."))
    assert kerf.run("exec", "hi").status == 0
    assert "Be terse." in model.requests[0]["messages"][0]["content"]
    file.write_text(f'{{"later": {nested(1000)}}}')
    assert "settings.json is JSON nested over 1000 deep." in kerf.run("exec", "hi").stderr


@pytest.mark.parametrize("make", [sparse, ENDLESS["proc"]], ids=["sparse", "proc"])
@pytest.mark.parametrize(
    "name, limit",
    [
        (".agents/settings.json", 1),
        (".mcp.json", 1),
        pytest.param(".lsp.json", 1, marks=slow),
        pytest.param(".agents/extension/data", 256, marks=slow),
    ],
)
def test_endless_files_that_need_trust(kerf, name, limit, make):
    place(kerf.project, name, make=make)
    run = kerf.run("exec", "--trust", "hi")
    assert run.status == 1 and f"{name} must be a file of at most {limit} MB." in run.stderr


@endless_files
def test_a_turn_goes_on_past_endless_files(kerf, model, make):
    told = [f"{CONFIG}/{name}" for name in ("mcp.json", "lsp.json", "AGENTS.md")]
    told += [".agents/skills/big/SKILL.md", ".agents/agents/big.md"]
    place(kerf.home, *told, make=make)
    place(kerf.project, ".env", ".agents/memory/big.md", make=make)
    model.script(say("Hello."))
    run = kerf.run("exec", "--json", "hi")
    assert run.events("assistant")[0]["text"] == "Hello."
    said = warnings(run)
    assert all(name in said for name in told), said
    assert "mcp.json must be a file of at most 1 MB" in said


@endless_files
def test_an_endless_manifest_is_passed_over(kerf, make):
    library = kerf.home / ".agents/extension/empty.so"
    place(library.parent, "empty.json", make=make)
    library.touch()
    os.utime(library, (0, 0))  # A manifest that is older than its library is not read.
    assert "empty" in kerf.run("extension", "list").stdout


def test_an_endless_source_is_not_compiled(kerf):
    place(kerf.home, ".agents/extension/big.c", make=sparse)
    run = kerf.run("extension", "list")
    assert "big.c must be a file of at most 64 MB." in " ".join((run.stdout + run.stderr).split())


def test_a_theme_that_is_a_pipe(kerf, screen):
    place(kerf.home, f"{CONFIG}/themes/mine.json", make=os.mkfifo)
    kerf.settings(theme="mine")
    screen.start(size=(250, 24))
    screen.wait_for("mine.json must be a file of at most 1 MB.")
    screen.quit()


def test_front_matter_with_too_many_fields(kerf, model):
    for name, count in ("full", 999), ("over", 25_000):
        fields = "".join(f"f{number}: 1\n" for number in range(count))
        kerf.write(
            f".agents/skills/{name}/SKILL.md", f"---\n{fields}description: Is {name}.\n---\nGo"
        )
    model.script(say("Hello."))
    said = warnings(kerf.run("exec", "--json", "hi"))
    assert "over/SKILL.md. Its front matter has over 1000 fields." in said
    assert "Is full." in model.requests[0]["messages"][0]["content"]


def test_an_endless_session_is_listed_but_not_opened(kerf):
    place(kerf.project, ".agents/sessions/big.jsonl", make=sparse)
    session = Session(kerf)
    assert [found["id"] for found in session.ask("list_sessions")["result"]] == ["big"]
    session.close()
    run = kerf.run("exec", "--continue", "hi")
    assert run.status == 1 and "The file of session big is over 1 GB." in run.stderr
    assert kerf.journals()[0].stat().st_size == 64 << 30


def repeated(piece):
    return itertools.repeat(piece * max(1, MB // len(piece)))


NOTHING_NEW = "over 48 MB that added nothing to the reply"
STREAMS = {
    "text": (lambda: repeated(chunk({"content": "x" * 100_000})), "16 MB"),
    "keep-alives": (lambda: repeated(b": " + b"." * 10_000 + b"\n\n"), NOTHING_NEW),
    "unknown events": (lambda: repeated(event({"padding": "." * 100_000})), NOTHING_NEW),
    "nesting": (lambda: repeated(f"data: {nested(100_000)}\n\n".encode()), "over 1000 deep"),
    "values": (lambda: repeated(f"data: {crowded(8_000_000)}\n\n".encode()), "4 million values"),
}


@pytest.mark.parametrize("stream, words", STREAMS.values(), ids=STREAMS)
def test_an_endless_stream(kerf, model, stream, words):
    model.script(Reply(itertools.chain([chunk({"content": "A"})], stream())))
    assert words in failure(kerf)


MANY = 100_000
CALLS = {
    "openai": {"choices": [{"message": {"tool_calls": [{"id": "a"}] * MANY}}]},
    "responses": {"output": [{"type": "function_call"}] * MANY},
    "anthropic": {"type": "message", "content": [{"type": "tool_use"}] * MANY},
    "gemini": {
        "candidates": [
            {"content": {"parts": [{"functionCall": {}}] * MANY}, "finishReason": "STOP"}
        ]
    },
    "ollama": {"message": {"tool_calls": [{}] * MANY}, "done": True},
}


@pytest.mark.parametrize("style", CALLS)
def test_a_hundred_thousand_calls(kerf, model, style):
    kerf.env["MODEL_STYLE"] = style
    model.find_fault = lambda _: None
    model.script(Reply([json.dumps(CALLS[style]).encode() + b"\n"]))
    assert "256 tool calls" in failure(kerf)


@slow
def test_the_largest_replies(kerf, model):
    kerf.settings(context_window=10_000_000, guardrails="off")
    kerf.write("a", "A")
    text = "x" * (16 * MB)
    model.script(calls(*[("read_file", {"path": "a"})] * 256), say(text, size=MB))
    assert kerf.run("exec", "hi").stdout == text + "\n"
    assert len(model.results()) == 256


def test_a_flood_of_headers(kerf, model):
    headers = {"Retry-After": "0", **{f"A{number}": "a" * 1000 for number in range(2000)}}
    model.script(*[Reply(say("Hello.").parts, headers=headers)] * 4)
    assert "Too large response headers" in kerf.run("exec", "hi").stderr


def test_an_endless_list_of_models(kerf, shop):
    def list_models(handler):
        handler.send_response(200)
        handler.end_headers()
        for piece in repeated(b'{"id": "model"},'):
            handler.wfile.write(piece)

    shop.RequestHandlerClass = type("Lister", (shop.RequestHandlerClass,), {"do_GET": list_models})
    kerf.settings(vendors={"shop": {"base_url": shop.url}})
    session = Session(kerf)
    assert "sent over 16 MB" in json.dumps(session.ask("list_models", vendor="shop"))
    session.close()


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda: nested(1_000_000), "JSON nested over 1000 deep"),
        (lambda: crowded(15_000_000), "JSON of over 4 million values"),
    ],
    ids=["nesting", "values"],
)
def test_bulky_arguments(kerf, make, words):
    run = kerf.run("tool", "read_file", "-", stdin=f'{{"path": {make()}}}'.encode())
    assert run.status == 1 and f"The arguments are {words}, so nothing was run." in run.stderr


def test_commas_and_brackets_in_a_string_do_not_count(kerf):
    content = '\\"' + "[," * 2_100_000
    assert not kerf.tool("write_file", path="a", content=content)["error"]
    assert kerf.read("a").decode() == content


def test_tools_on_an_endless_file(kerf, model):
    sparse(kerf.project / "big")
    for name, start in ("big.png", b"\x89PNG\r\n\x1a\n"), ("big.pdf", b"%PDF-1.4\n"):
        os.truncate(kerf.write(name, start), 64 << 30)
    patch = "*** Begin Patch\n*** Update File: big\n-a\n+b\n*** End Patch\n"
    wanted = [
        ("read_file", {"path": "big.png"}, "over 3.75 MB"),
        ("read_file", {"path": "big.pdf"}, "over 10 MB"),
        ("edit_file", {"path": "big", "edits": [{"oldString": "a", "newString": "b"}]}, "32 MiB"),
        ("apply_patch", {"patch": patch}, "over 32 MiB"),
        ("file_diff", {"path": "big", "against": "big.pdf"}, "over 64 MB"),
        ("glob", {"pattern": "{a,b}" * 200}, "over 256 alternatives"),
        ("glob", {"pattern": "{" * 100_000}, "over 1024 bytes"),
        ("grep", {"pattern": "(" * 100_000}, "over 10000 bytes"),
    ]
    model.script(calls(*[each[:2] for each in wanted]), say("No."))
    assert kerf.run("exec", "--auto", "hi").status == 0
    for (_, _, words), result in zip(wanted, model.results(), strict=True):
        assert words in result


@pytest.mark.parametrize("depth", [200, 30_000])
def test_a_rule_allows_no_deeply_nested_command(kerf, depth):
    command = json.dumps({"command": "( " * depth + "touch ran" + " )" * depth})
    flags = ["--no-review", "--allow", "command:touch *", "run_command"]
    assert kerf.run("tool", *flags, "-", stdin=command.encode()).status == 1
    assert not (kerf.project / "ran").exists()
    assert kerf.run("tool", *flags, '{"command": "( ( touch ran ) )"}').status == 0


def test_a_hook_whose_answer_is_too_large_still_guards(kerf):
    kerf.write("a", "inside")
    answer = """printf '{"skip": true, "reason": "'; yes | tr -d '\\n' | head -c 2M; echo '"}'"""
    kerf.settings(hooks={"tool:before:read_file": answer})
    assert "The hook's answer is over 1 MB." in kerf.tool("read_file", path="a")["text"]


def test_an_endless_key(kerf):
    del kerf.env["BASE_URL"], kerf.env["API_KEY"]
    kerf.env["MODEL"] = "m@shop"
    kerf.settings(vendors={"shop": {"base_url": "http://shop.test/v1", "key_command": "yes"}})
    assert "printed over 64 KB" in kerf.run("exec", "hi").stderr


def program(code):
    """A server that runs `code` once it has been spoken to."""
    start = "import sys, json; sys.stdin.readline(); out = sys.stdout.write\n"
    return {"command": sys.executable, "args": ["-SEuc", start + code]}


@pytest.mark.parametrize(
    "bulk, words",
    [("'[' * 10**5", "nested over 1000 deep"), ("'[' + '0,' * 15 * 10**6", "4 million values")],
    ids=["nesting", "values"],
)
def test_a_bulky_mcp_message(kerf, bulk, words):
    mcp.configure(kerf, big=program(f"print({bulk})\nfor _ in sys.stdin: print({bulk})"))
    assert words in kerf.run("exec", "/mcp").stdout


def framed(body):
    return f"body = {body}; out(f'Content-Length: {{len(body)}}\\r\\n\\r\\n' + body)"


LANGUAGE_SERVERS = {
    "message": ("out('Content-Length: 99999999999\\r\\n\\r\\n')", "over 64 MB"),
    "line": ("while True: out('x' * 4096)", "not the protocol"),
    "lines": ("while True: print('x' * 4096)", "not the protocol"),
    "nesting": (framed("'[' * 10**5"), "nested over 1000 deep"),
    "values": (framed("'[' + '0,' * 15 * 10**6"), "4 million values"),
}


@pytest.mark.parametrize("code, words", LANGUAGE_SERVERS.values(), ids=LANGUAGE_SERVERS)
def test_a_language_server_that_floods(kerf, code, words):
    server = program(f"{code}\nsys.stdin.read()")
    lsp.configure(kerf, servers={"toy": {**server, "timeoutMs": 3_600_000}})
    kerf.write("a.toy", "word\n")
    assert words in kerf.tool("lsp_hover", path="a.toy", line=1, character=1)["text"]


@slow
def test_a_flood_of_progress_is_not_kept(kerf):
    begin = "json.dumps({'method': '$/progress', 'params': {'token': str(n) + 'x' * 2**20}})"
    code = f"for n in range({CAP_MB + 100}): {framed(begin)}\nsys.exit(7)"
    lsp.configure(kerf, servers={"toy": {**program(code), "timeoutMs": 3_600_000}})
    kerf.write("a.toy", "word\n")
    assert "exited with code 7" in kerf.tool("lsp_hover", path="a.toy", line=1, character=1)["text"]


@slow
def test_a_flood_of_edits(kerf):
    lsp.configure(kerf, servers={"toy": lsp.small(kerf, "flooding", timeoutMs=3_600_000)})
    for name in "a.toy", "old.toy", "gone.toy":
        kerf.write(name, "word\n")
    result = kerf.tool("lsp_code_actions", path="a.toy", line=1, character=1, apply="Reorganise")
    assert "asked for over 64 MB of edits" in result["text"] and kerf.read("a.toy") == b"word\n"
