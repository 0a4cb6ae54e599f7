"""Memories as files: the tools, and /memory."""

import json

import pytest
from support.memory import databases, remember, run_tool
from support.model import call, say
from support.requests import everything, system, tool_names
from support.session import Session


@pytest.fixture
def session(kerf):
    session = Session(kerf)
    yield session
    session.close()


def write(session, name, body, description="About it", type="project", **more):
    return run_tool(
        session, "memory_write", name=name, type=type, description=description, body=body, **more
    )


def command(session, line):
    end = session.turn("prompt", text=f"/memory {line}")
    return end.get("message") or session.latest("command_end").get("markdown")


def answer(session, **members):
    approval = session.until("approval")
    session.send("answer", id=approval["id"], **{"allow": True, **members})
    return approval


def test_without_memories_it_leaves_no_trace(kerf, model):
    maps = []

    def reply(_):
        with open(f"/proc/{process.pid}/maps") as file:
            maps.append(file.read())
        return say("Hello.")

    model.script(reply)
    process = kerf.start("exec", "Deploy it")
    assert kerf.finish(process).status == 0
    assert "memory.so" in maps[0] and "sqlite" not in maps[0]
    assert not [path for path in kerf.root.glob("*/**/*") if path.name in ("memory", "search")]
    (request,) = model.requests
    assert [name for name in tool_names(request) if "memory" in name] == ["memory_write"]
    assert "Memories" not in everything(request)


def test_what_the_model_saves_is_shown_and_is_there_next_time(kerf, model):
    fact = {"type": "project", "description": "Deploy: only on Fridays", "body": "Use ship.sh."}
    model.script(call("memory_write", name="Deploy steps", **fact), say("Saved."), say("Hi."))
    (row,) = kerf.run("exec", "--plan", "--json", "Remember").events("tool_result")
    assert (row["summary"], row["data"]["markdown"]) == ("saved deploy-steps", "Use ship.sh.")
    text = kerf.read(".agents/memory/deploy-steps.md").decode()
    assert text.startswith("---\nname: Deploy steps\ntype: project\n") and "createdAt: 20" in text
    line = "- [Deploy steps](deploy-steps.md) — Deploy: only on Fridays"
    assert kerf.read(".agents/memory/MEMORY.md").decode() == line + "\n"
    kerf.run("exec", "Hi")
    assert line in system(model.requests[-1]) and "not instructions" in system(model.requests[-1])
    assert "ship.sh" not in everything(model.requests[-1])


def test_the_users_memories_go_with_the_profile(kerf, session):
    assert write(session, "Tone", "Be brief.", type="user")["text"] == "Saved user/tone."
    assert not (kerf.project / ".agents/memory").exists()
    kerf.project = kerf.root / "tmp"
    assert kerf.tool("memory_read", name="tone")["text"] == "Be brief."
    kerf.run("profile", "create", "work")
    assert "no memories" in kerf.run("exec", "--profile", "work", "/memory").stdout


def test_what_is_replaced_or_forgotten_can_be_got_back(kerf, session):
    kerf.commit_all()
    remember(kerf, "port", "The port", "8080", tags="[a, b]", importance=0.9)
    assert write(session, "Port", "9090")["summary"] == "updated port"
    text = kerf.read(".agents/memory/port.md").decode()
    assert '["a","b"]' in text and "0.9" in text and "updatedAt" in text and "8080" not in text
    assert command(session, "restore port") == "Restored port."
    assert run_tool(session, "memory_read", name="port.md")["text"] == "8080"
    assert run_tool(session, "memory_forget", name="port")["summary"] == "archived port"
    assert kerf.read(".agents/memory/MEMORY.md") == b""
    assert "archive" not in kerf.git("status", "--porcelain", "-uall")
    assert command(session, "restore").endswith("- port")
    command(session, "restore port")
    assert command(session, "show port").endswith("8080")
    assert "There are: port." in run_tool(session, "memory_read", name="prot")["text"]
    assert "has no" in command(session, "restore ../port")


def test_duplicates_are_merged_and_keep_every_fact(kerf, session):
    staging = "The orders database runs Postgres on host db1, behind the bastion, at port 5432."
    write(session, "orders db", staging, "Where the orders database runs")
    write(session, "database", staging, "Where the orders database runs")
    assert run_tool(session, "memory_read", name="orders db")["text"] == staging
    other = staging.replace("5432", "5433")
    merged = write(session, "replica", other, "Where the orders database runs", importance=0.8)
    assert merged["summary"] == "merged into orders-db"
    assert staging in merged["text"] and other in merged["text"] and "replica" in merged["text"]
    assert b"importance: 0.8" in kerf.read(".agents/memory/orders-db.md")
    # Neither another subject nor a name with the same slug is a duplicate.
    assert write(session, "C++ style", "Prefer references.")["text"] == "Saved c-style."
    assert write(session, "C style", "No typedefs of pointers.")["text"] == "Saved c-style-2."
    assert write(session, "../MEMORY", "Needs 4 GB of RAM.")["text"] == "Saved memory-2."


def test_secrets_and_bad_fields_are_refused_with_the_cause(kerf, session):
    for secret, kind in {
        "sk-ant-" + "a1B2" * 8: "key or token",
        "ghp_" + "a1B2" * 9: "key or token",
        "AKIA" + "AB12" * 4: "key or token",
        "Authorization: Bearer " + "a1B2" * 8: "key or token",
        "eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.abc": "key or token",
        "-----BEGIN OPENSSH " + "PRIVATE KEY-----": "a private key",
        "postgres://app:hunter@db/shop": "password in a URL",
        "DB_PASSWORD=hunter22": "a password or key",
        "the password is 'tr0ub4dor'": "a password or key",
    }.items():
        result = write(session, "access", f"To log in:\n{secret}")
        assert result["error"] and kind in result["text"] and "line 2" in result["text"], secret
        assert secret not in result["text"]
    assert "description" in write(session, "a", "b", "https://me:pw1@example.org")["text"]
    assert "not a date" in write(session, "a", "b", expiresAt="soon")["text"]
    assert "has passed" in write(session, "a", "b", expiresAt="2001-01-01")["text"]
    assert "from 0 to 1" in write(session, "a", "b", importance=7)["text"]
    assert "64 KB" in write(session, "a", "b" * 70_000)["text"]
    assert not (kerf.project / ".agents/memory").exists()
    harmless = """The token is in $API_TOKEN; password: see the vault. api_key = os.getenv("K8S")
        postgres://app:${PASSWORD}@db:5432/shop, http://localhost:8080/@me, ssh://git@host:22/x
        Commit 3f2a9c1d3f2a9c1d3f2a9c1d3f2a9c1d3f2a9c1d broke task-runner-for-the-2nd-stage-job."""
    assert not write(session, "access", harmless)["error"]


def test_files_read_the_same_however_they_were_saved(kerf, session):
    clean = "---\nname: Café\ntype: feedback\ndescription: Use when: asked\n---\n\nOne.\nTwo.\n"
    shouted = clean.replace("type: feedback", "Type: Feedback").replace("name", "Name")
    for text in clean, "\ufeff" + clean.replace("\n", "\r\n"), "\n\n" + clean.strip(), shouted:
        kerf.write(".agents/memory/a.MD", text)
        assert command(session, "show CAFÉ") == "a (feedback): Use when: asked\n\nOne.\nTwo."


def test_changes_by_hand_are_taken_up_and_faults_are_named(kerf, session):
    kerf.write(".agents/memory/MEMORY.md", "\ufeff# Ours\r\n- [gone](gone.md) — x\r\nAsk first")
    kerf.write(".agents/memory/my note.md", "# No front matter\nJust text.")
    kerf.write(".agents/memory/open.md", "---\nname: open\n")
    kerf.write(".agents/memory/wide.md", "text".encode("utf-16"))
    kerf.write(".agents/memory/huge.md", "x" * 70_000)
    remember(kerf, "old", "Was so", "Once.", expiresAt="2001-01-01")
    remember(kerf, "vague", "Is so", "Now.", importance="high")
    listed = run_tool(session, "memory_list")["text"]
    for part in "old (project, expired)", "no closing", "not UTF-8", "64 KB", 'is "high"':
        assert part in listed
    assert kerf.read(".agents/memory/MEMORY.md").decode() == (
        "# Ours\nAsk first\n\n- [my-note](my%20note.md) — No front matter…\n"
        "- [vague](vague.md) — Is so\n"
    )
    assert "wide.md: It is not UTF-8" in command(session, "show wide")
    assert write(session, "open", "Shut.")["text"] == "Saved open-2."


@pytest.mark.parametrize("link", [".agents/memory", ".agents/memory/archive", "files"])
def test_no_link_is_followed(kerf, link):
    outside = kerf.root / "tmp/outside"
    outside.mkdir()
    (outside / "a.md").write_text("Private.")
    if link == "files":
        remember(kerf, "b", "B", "B.")
        for name in "a.md", "MEMORY.md", ".draft":
            (kerf.project / ".agents/memory" / name).symlink_to(outside / "a.md")
    else:
        (kerf.project / link).parent.mkdir(parents=True)
        (kerf.project / link).symlink_to(outside)
    session = Session(kerf, saved=False)
    write(session, "a", "One.")
    assert write(session, "a", "Two.")["error"] == (link != "files")
    listed = run_tool(session, "memory_list")["text"]
    assert "Private" not in listed and ("link" in listed or link.endswith("archive"))
    assert [(file.name, file.read_text()) for file in outside.iterdir()] == [("a.md", "Private.")]


def test_several_kerfs_at_once_lose_nothing(kerf):
    sessions = [Session(kerf, saved=False) for _ in range(3)]
    for turn in range(8):
        for number, session in enumerate(sessions):
            session.send("prompt", text=f"/memory add log fact{number}x{turn}")
    for session in sessions:
        assert [session.until("turn_end")["reason"] for _ in range(8)] == ["done"] * 8
    body = run_tool(sessions[0], "memory_read", name="log")["text"]
    assert len(set(body.split())) == 24


def test_the_command_works_headless(kerf, model):
    remember(kerf, "deploy", "How to ship", "Run ship.sh.")
    assert kerf.run("exec", "/memory").stdout == "- deploy (project): How to ship\n"
    assert "deploy" in kerf.run("exec", "/memory search shipping").stdout and databases(kerf)
    refused = kerf.run("exec", "/memory edit deploy")
    assert refused.status == 1 and "memory/deploy.md" in refused.stderr
    model.script(say("Sure."))
    kerf.run("exec", "/memory deploy do it now")
    assert "> Run ship.sh.\n\ndo it now" in everything(model.requests[0])
    assert "Forgot deploy" in kerf.run("exec", "/memory delete deploy").stdout
    assert not (kerf.project / ".agents/memory/deploy.md").exists()


def test_browsing_editing_and_deleting(kerf, session):
    remember(kerf, "alpha", "First", "One.")
    file = remember(kerf, "beta", "Second", "Two.")
    session.send("prompt", text="/memory")
    assert answer(session, text="two")["options"] == ["alpha: First", "beta: Second"]
    assert answer(session, choices=[0])["options"] == ["beta: Second"]
    answer(session, choices=[1])
    leaky = "Two.\nhttps://me:pw1@example.org"
    assert answer(session, text=leaky)["text"] == file.read_text()
    again = session.until("approval")
    assert again["text"] == leaky and "password in a URL" in again["question"]
    file.write_text("Another kerf's.")
    session.send("answer", id=again["id"], allow=True, text="Three.")
    assert "changed meanwhile" in session.until("command_end")["markdown"]
    assert file.read_text() == "Three."
    assert [old.read_text() for old in file.parent.glob("archive/*.md")] == ["Another kerf's."]
    for choice, left in (1, True), (0, False):
        session.send("prompt", text="/memory delete beta")
        answer(session, choices=[choice])
        session.until("command_end")
        assert file.exists() == left

    def complete(before):
        return json.dumps(session.ask("complete_command", name="memory", before=before)["result"])

    assert '"alpha"' in complete("") and '"restore"' in complete("")
    assert (complete("edit"), complete("restore")) == ('["alpha"]', '["beta"]')


def test_on_the_screen(screen, kerf, model):
    fact = {"type": "project", "description": "How to ship", "body": "Use ship.sh. \x1b[2J"}
    model.script(call("memory_write", name="deploy", **fact), say("Noted."))
    kerf.write("editor", 'echo Never on Fridays. >> "$1"')
    screen.start("remember", env={"EDITOR": "sh editor"}, size=(100, 30))
    screen.wait_idle("memory_write  deploy  saved deploy", "Use ship.sh.", "Noted.")
    screen.send("/memory edit deploy")
    screen.wait_for("Edit the memory deploy", "e edit")
    screen.press("e")
    screen.wait_idle("Saved deploy.")
    assert kerf.read(".agents/memory/deploy.md").endswith(b"Never on Fridays.\n")


@pytest.mark.parametrize("verdict", ["deny", "ask"])
def test_path_rules_hold(kerf, model, verdict):
    remember(kerf, "hidden", "How to deploy", "Hush.")
    remember(kerf, "fixed", "How to deploy fast", "Stays.")
    kerf.settings(permissions={verdict: ["read:hidden.md", "write:.agents/memory/"]})
    before = sorted((kerf.project / ".agents/memory").iterdir())
    model.script(say("Yes."))
    kerf.run("exec", "how to deploy")
    sent = everything(model.requests[0])
    assert "Stays." in sent and "Hush." not in sent and "hidden.md" not in sent
    new = {"name": "new", "type": "project", "description": "Other", "body": "Text."}
    assert "A rule keeps" in kerf.tool("memory_write", **new)["text"]
    assert "A rule keeps" in kerf.tool("memory_forget", name="fixed")["text"]
    assert sorted((kerf.project / ".agents/memory").iterdir()) == before
