"""The execute_typescript tool, and the isolation that it runs in."""

import json
import re
import shutil
import socket
from pathlib import Path

import pytest
from support.model import call, say
from support.npm import NODE
from support.session import Session


def script(kerf, code):
    return kerf.tool("execute_typescript", typescriptCode=code)


def result_of(kerf, code):
    result = script(kerf, code)
    assert not result["error"], result["text"]
    return result["data"]["result"]


def asks_for(code):
    return call("call_tool", name="execute_typescript", arguments={"typescriptCode": code})


def limit_time(kerf, seconds):
    kerf.settings(extension_settings={"codemode": {"seconds": seconds}})


def test_200_files_become_one_small_result(kerf, model):
    for number in range(200):
        kerf.write(f"data/{number}.json", f'{{\r\n"n": {number}}}')
    code = """
        const { paths } = (await external_glob({ pattern: "data/*.json" })).data;
        const files = await Promise.all(paths.map((path: string) => external_read_file({ path })));
        console.log("read", files.length);
        return { sum: files.reduce((sum, f) => sum + JSON.parse(f.data.lines.join("")).n, 0) };
    """
    model.script(asks_for(code), say("Done."))
    run = kerf.run("exec", "--json", "Add them up")
    assert model.results() == ['{"sum":19900}\n\nLogs:\nread 200\n']
    assert run.events("tool_result")[0]["summary"] == "201 calls"
    assert run.events("tool_output")[-1]["text"] == "call 201: read_file\n"


def test_inner_results_are_not_cut_to_the_window(kerf, model):
    kerf.settings(context_window=16000)
    kerf.write("long.txt", ("x" * 80 + "\n") * 1000)
    code = 'return (await external_read_file({ path: "long.txt" })).data.lines.length'
    model.script(asks_for(code), call("read_file", path="long.txt"), say("Done."))
    kerf.run("exec", "Count")
    assert model.requests[1]["messages"][-1]["content"] == "1000"
    assert "Continue with offset" in model.results()[-1]


def test_a_script_reaches_nothing_by_itself(kerf, level):
    kept = kerf.write("kept.txt", "kept")
    (kerf.home / "notes.txt").write_text("notes")
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"""
            const fs = require("fs"), kept = "{kept}", home = "{kerf.home}";
            const shell = 'echo x >$TMPDIR/mine; printf $TMPDIR/mine';
            const mine = (await external_run_command({{ command: shell }})).data.stdout;
            const tries = {{
                system: () => fs.readdirSync("/usr/bin"),
                read: () => fs.readFileSync(kept),
                list: () => fs.readdirSync("{kerf.project}"),
                write: () => fs.writeFileSync(kept, "lost"),
                create: () => fs.writeFileSync(kept + ".new", "new"),
                home: () => fs.readFileSync(home + "/notes.txt"),
                tmp: () => fs.readFileSync(mine),
                tmpWrite: () => fs.writeFileSync(mine, "lost"),
                spawn: () => require("child_process")
                    .execFileSync("/bin/true", {{stdio: "ignore"}}),
                connect: () => new Promise((yes, no) => require("net")
                    .connect({server.getsockname()[1]}, "127.0.0.1", yes).on("error", no)),
            }};
            const codes = {{}};
            for (const [name, attempt] of Object.entries(tries))
                try {{ await attempt(); codes[name] = "done" }} catch (e) {{ codes[name] = e.code }}
            return [codes, Object.keys(process.env)];
        """
        codes, variables = result_of(kerf, code)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert [codes.pop(name) for name in ("system", "spawn", "connect")] == ["done", *["EPERM"] * 2]
    assert set(codes.values()) <= {"EACCES", "ENOENT", "EROFS"}, codes
    assert variables == ["OPENSSL_CONF"]
    assert kept.read_text() == "kept"
    assert not kept.with_suffix(".txt.new").exists()


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("for (;;);", "1 s"),
        ("const all = []; for (;;) all.push(new Array(1e5).fill(1.5));", "128 MB"),
        ("globalThis.held = Buffer.alloc(150 << 20, 1); for (;;);", "128 MB"),
    ],
    ids=["loop", "heap", "buffer"],
)
def test_a_script_is_stopped_at_a_limit(kerf, level, code, limit):
    limit_time(kerf, 1 if limit == "1 s" else 30)
    result = script(kerf, code)
    assert result["error"]
    assert f"stopped at its limit of {limit}" in result["text"]


def test_the_kernel_refuses_a_huge_buffer_at_once(kerf):
    assert "allocation failed" in script(kerf, "Buffer.alloc(1 << 30)")["text"]


def test_waiting_for_a_call_is_not_counted(kerf):
    limit_time(kerf, 3)
    code = 'return (await external_run_command({ command: "sleep 3.2; echo up" })).text'
    assert result_of(kerf, code) == "up\n"


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("const = 1;", "SyntaxError: Expected identifier"),
        ("if (a) {", "SyntaxError"),
        ('throw new RangeError("no");', "RangeError: no"),
        ('Promise.reject(new Error("unheard"));', "Error: unheard"),
        ('await external_read_file({ path: "gone" });', "Error: read_file: "),
    ],
)
def test_an_error_names_its_line(kerf, last, message):
    result = script(kerf, f"interface A {{\r\n  b: 1\r\n}}\n\nconst a = '😀';\n{last}\n")
    assert result["text"].startswith(f"Line 6: {message}")
    assert (result["data"]["success"], result["data"]["error"]["line"]) == (False, 6)


def test_rules_judge_each_call_and_a_script_cannot_run_one(kerf):
    kerf.settings(permissions={"allow": ["tool:execute_typescript"], "deny": ["tool:make_dir"]})
    code = """
        const again = { name: "execute_typescript", arguments: { typescriptCode: "return 1" } };
        const all = [external_make_dir({ path: "new" }), external("call_tool", again)];
        return (await Promise.allSettled(all)).map((each) => each.reason.message);
    """
    denied, nested = result_of(kerf, code)
    assert "tool:make_dir" in denied
    assert "cannot run a script" in nested
    assert not (kerf.project / "new").exists()


WRITER = """
    console.log((await external_read_file({ path: "a.txt" })).text);
    await external_write_file({ path: "b.txt", content: "b" });
"""


def test_plan_mode_lets_a_script_read_only(kerf, model):
    kerf.write("a.txt", "a")
    model.script(asks_for(WRITER), say("Done."))
    kerf.run("exec", "--plan", "Go")
    assert re.fullmatch(r"(?s)Line 3: .*Plan mode.*Logs:\n1: a\n", model.results()[0])
    assert not (kerf.project / "b.txt").exists()


def test_the_user_can_deny_a_call_and_abort_a_script(kerf, model):
    kerf.write("a.txt", "a")
    model.script(asks_for(WRITER), asks_for("await external_glob({ pattern: '*' }); for (;;);"))
    limit_time(kerf, 3600)
    session = Session(kerf)
    session.send("prompt", text="Go")
    session.send("answer", id=session.until("approval")["id"], allow=False, reason="Not that.")
    assert re.match(r"(?s)Line 3: .*Not that", session.until("tool_result")["text"])
    session.until("tool_output")
    assert session.turn("abort")["reason"] == "aborted"
    session.close()
    assert not (kerf.project / "b.txt").exists()


def test_what_is_printed_stays_a_log_and_what_is_long_is_saved(kerf):
    line = json.dumps({"type": "call", "name": "make_dir", "arguments": {"path": "new"}})
    result = script(kerf, f"process.stdout.write('{line}\\n'); return 'é'.repeat(50000)")
    assert (result["summary"], result["data"]["logs"]) == ("0 calls", line + "\n")
    assert len(json.dumps(result["data"], ensure_ascii=False)) < 10000
    saved = re.search(r"\S*\.agents/cache/tool-output/[^\]]+", result["text"])[0]
    assert kerf.read(saved).decode() == "é" * 50000


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("for (;;) await external_none().catch(() => {});", "limit of 5 calls"),
        ("return 'x'.repeat(9 << 20)", "over 8 MB"),
        ("await new Promise(() => {})", "can never happen"),
    ],
)
def test_other_dead_ends_are_named(kerf, code, message):
    kerf.settings(extension_settings={"codemode": {"calls": 5}})
    result = script(kerf, code)
    assert result["error"]
    assert message in result["text"]


def test_node_may_be_in_the_home_folder(kerf, level):
    """A copy of the newest node at hand, with the libraries beside it if it is conda's."""
    source, prefix = Path(NODE).resolve(), kerf.home / ".nvm/node"
    for folder in ("bin", "lib"):
        (prefix / folder).mkdir(parents=True)
    shutil.copy(source, prefix / "bin/node")
    if not source.is_relative_to("/usr"):
        for library in (source.parents[1] / "lib").glob("*.so.*"):
            shutil.copy(library, prefix / "lib", follow_symlinks=False)
    kerf.env["PATH"] = f"{prefix}/bin:{kerf.env['PATH']}"
    assert result_of(kerf, "return process.execPath") == f"{prefix}/bin/node"
    shutil.rmtree(prefix)


def test_the_transcript_shows_the_script(kerf, model, screen):
    model.script(asks_for("const fence = `\\``;\nreturn 6 * 7;"), say("Done."))
    screen.start()
    screen.send("Go")
    screen.wait_idle("Done.", "return 6 * 7;")


def test_it_says_what_it_lacks(kerf):
    assert re.search(r"✓ node +v\d.*\n✓ esbuild +\d", kerf.run("doctor").stdout)
    kerf.env["KERF_SANDBOX"] = "none"
    assert "needs a sandbox" in script(kerf, "return 1")["text"]
    kerf.env["PATH"] = str(kerf.home)
    assert "apt install nodejs esbuild" in script(kerf, "return 1")["text"]
    (kerf.home / "node").symlink_to(NODE)
    assert "apt install esbuild" in script(kerf, "return 1")["text"]
