"""What kerf and its extensions do with a remote workspace, and what they leave on this machine."""

import json
import shutil
from pathlib import Path

import pytest
from support import mcp
from support.memory import remember, run_tool
from support.model import call, say
from support.planes import contents
from support.skills import put, skill, text

ROOT = Path(__file__).parents[2]
slow = pytest.mark.slow


@pytest.fixture
def far(kerf, planes):
    """Wherever the workspace has a file, the folder of the same path here has one too."""

    def open_session(**options):
        for file in [file for file in kerf.project.rglob("*") if file.is_file()]:
            if ".git" not in file.parts:
                twin = planes.decoy / file.relative_to(kerf.project)
                put(twin, file.read_bytes().replace(b"real", b"decoy"))
        decoy.update(contents(planes.decoy))
        if planes.client is None:
            planes.arrange("env")
        return planes.open(**{"mode": "auto", **options})

    decoy = {}
    yield open_session
    assert contents(planes.decoy) == decoy


def told(session, tool, /, **arguments):
    result = run_tool(session, tool, **arguments)
    assert not result["error"], result["text"]
    return result["text"]


def command(session, line, approve=False):
    session.send("prompt", text=line)
    if approve:
        session.send("answer", id=session.until("approval")["id"], allow=True)
    return session.until("turn_end").get("message") or session.latest("command_end").get("markdown")


def notices(session):
    return "\n".join(event["text"] for event in session.seen if event["type"] == "notice")


def test_the_users_files_are_read_here_and_the_workspaces_there(kerf, model, planes, far):
    for home, word in (kerf.home, "own"), (planes.far_home, "servers"):
        put(home / ".config/kerf/AGENTS.md", f"{word}-instructions")
        put(home / f".agents/agents/{word}-kind.md", "Be brief.")
        skill(home / ".agents/skills", f"{word}-skill")
    remember(kerf, "taste", "own-memory", "Tabs.", user=True)
    remember(kerf, "port", "real-memory", "It is 81.")
    kerf.write("AGENTS.md", "real-instructions")
    kerf.write(".agents/agents/k.md", "---\nname: real-kind\n---\nBe long.")
    kerf.write(".agents/skills/s/SKILL.md", text("real-skill"))
    kerf.write(".agents/skills/s/notes/n.txt", "real-notes")
    kerf.write("deep/AGENTS.md", "real-deeper")
    kerf.write("deep/a.py", "def real_one():\n    return print('real')\n")
    kerf.write("deep/hidden.py", "print('real secret')\n")
    kerf.settings(secret_files=["hidden.py"])
    session = far()

    model.script(say("ok"))
    assert session.turn("prompt", text="See @deep/a.py")["reason"] == "done"
    sent = model.bodies[0].decode()
    for part in "instructions", "kind", "skill", "memory":
        assert f"own-{part}" in sent and f"real-{part}" in sent and f"servers-{part}" not in sent
    assert "real-deeper" in sent and "real_one" in sent and "decoy" not in sent

    listed = told(session, "load_skill", name="real-skill")
    assert f"relative to {kerf.project}/.agents/skills/s. Run" in listed and "notes/n.txt" in listed
    assert told(session, "load_skill", name="real-skill", file="notes/n.txt") == "real-notes"
    found = told(session, "ast_search", pattern="print($A)", language="python")
    assert "print('real')" in found and "secret" not in found
    assert "real_one" in told(session, "code_overview")
    [symbol] = session.ask("describe_file", path="deep/a.py")["result"]["symbols"]
    assert symbol["name"] == "real_one"
    refusal = session.ask("locate_file", path="deep/a.py")["error"]["message"]
    assert "This file is on https://10.99.0.2" in refusal
    session.close()


def test_memories_and_commits_are_made_there(kerf, model, far):
    kerf.write("a.py", "print('real')\n")
    kerf.commit_all()
    session = far()
    memory = kerf.project / ".agents/memory"
    for body in "It is 81.", "It is 82.":
        told(session, "memory_write", name="port", type="project", description="Port", body=body)
    assert "82" in (memory / "port.md").read_text() and "Port" in (memory / "MEMORY.md").read_text()
    assert "81" in next(memory.glob("archive/*-port.md")).read_text()
    told(session, "memory_forget", name="port")
    assert not (memory / "port.md").exists()
    command(session, "/memory restore port")
    assert "It is 82." in told(session, "memory_read", name="port")
    assert "archive" not in kerf.git("status", "--porcelain", "-uall")

    rewrite = {"pattern": "print($A)", "replacement": "log($A)", "language": "python"}
    told(session, "code_rewrite", **rewrite, dry_run=False)
    model.script(say("Log it"))
    session.send("commit")
    approval = session.until("approval", "turn_end")
    assert [file["path"] for file in approval["files"]] == ["a.py"], approval
    session.send("answer", id=approval["id"], allow=True)
    assert session.until("turn_end")["reason"] == "done"
    assert kerf.git("log", "-1", "--format=%s") == "Log it\n"
    assert kerf.git("show", "HEAD:a.py") == "log('real')\n"
    session.close()


def test_trust_and_rules_belong_to_the_servers_folder(kerf, model, planes, far):
    settings = {"system": "real-system", "extension_dirs": str(kerf.home / "code")}
    kerf.write(".agents/settings.json", json.dumps(settings))
    kerf.install("first", kerf.home / "code")
    kerf.install("first", kerf.project / ".agents/extension")
    session = far(trust="ask")
    approval = session.until("approval")
    assert approval["items"] == ['.agents/settings.json: system = "real-system"']
    session.send("answer", id=approval["id"], allow=True)
    session.until("session")
    session.ask("set_rule", rule="read:~/notes", verdict="deny", source="workspace")
    model.script(say("ok"))
    session.turn("prompt", text="Hello.")
    assert b"real-system" in model.bodies[0]
    assert "are not loaded, since it is on another machine" in notices(session)
    assert all(each["bundled"] for each in session.ask("list_extensions")["result"])
    session.close()

    session = far(trust="ask")
    assert session.until("approval", "session")["type"] == "session"
    assert len(session.ask("rules")["result"]["rules"]) == 1
    session.close()

    # The same files at the same path, but on this machine.
    kerf.write(".agents/settings.json", json.dumps({"system": "real-system"}))
    shutil.rmtree(kerf.project / ".agents/extension")
    session = mcp.Session(kerf)
    assert "trusted" not in session.until("session")
    assert session.ask("rules")["result"]["rules"] == []
    session.close()


@slow
def test_secrets_deep_in_it_are_withheld_from_commands(kerf, far):
    kerf.write("a/b/c/.env", "TOKEN=real")
    kerf.write("a/odd\udcff/id_rsa", "real key")
    kerf.write("a/b/plain", "plain words")
    session = far()
    output = run_tool(session, "run_command", command="cat a/b/plain a/b/c/.env a/*/id_rsa")["text"]
    assert "plain words" in output and "real" not in output
    session.close()


@slow
def test_skills_are_written_there_and_the_users_are_left_alone(kerf, far):
    own = skill(kerf.home / ".agents/skills", "mine")
    put(own / "run.sh", "#!/bin/sh\n").chmod(0o755)
    skill(kerf.project / "kit", "nearby", body="real steps")
    kerf.commit_all()
    session = far()
    assert "Commands cannot see that folder" in told(session, "load_skill", name="mine")
    assert "Installed" in command(session, "/skill install kit", approve=True)
    assert b"real steps" in kerf.read(".agents/skills/nearby/SKILL.md")
    patch = {"name": "nearby", "oldString": "steps", "newString": "strides"}
    session.send("run_tool", name="write_skill", arguments=json.dumps(patch))
    session.send("answer", id=session.until("approval")["id"], allow=True)
    session.until("turn_end")
    assert b"real strides" in kerf.read(".agents/skills/nearby/SKILL.md")
    assert "Removed" in command(session, "/skill remove nearby", approve=True)
    assert not (kerf.project / ".agents/skills/nearby").exists()

    for refused in "/skill remove mine", "/skill install kit --user":
        assert "run kerf without --remote-env" in command(session, refused)
    for words in "init -q", "add .", "commit -qm Start":
        kerf.git("-C", str(own), *words.split())
    assert "Installed" in command(session, f"/skill install file://{own}", approve=True)
    assert (kerf.project / ".agents/skills/mine/run.sh").stat().st_mode & 0o100
    session.close()


@slow
def test_the_users_programs_run_here_and_the_workspaces_there(kerf, planes, far):
    mcp.configure(kerf, mine=mcp.small(), about=mcp.small(env={"AT": "${workspaceFolder}"}))
    kerf.write(".mcp.json", json.dumps({"theirs": mcp.small(env={"AT": "${userHome}"})}))
    put(kerf.home / ".agents/extension/example.c", (ROOT / "examples/c/example.c").read_text())
    kerf.write("a.txt", "real")
    session = far(trust="yes")
    for server, home in (
        ("mine", kerf.home),
        ("about", planes.far_home),
        ("theirs", planes.far_home),
    ):
        cwd, _, variables = json.loads(told(session, f"mcp__{server}_env"))
        roots = json.loads(told(session, f"mcp__{server}_ask", method="roots/list"))["roots"]
        assert variables["HOME"] == str(home)
        assert (cwd == str(kerf.project)) == bool(roots) == (server != "mine")
    assert variables["AT"] == str(planes.far_home)
    states = {each["id"]: each["state"] for each in session.ask("list_extensions")["result"]}
    assert states["example"] == "on"
    script = "return (await external_read_file({path: 'a.txt'})).data.lines[0]"
    assert "real" in told(session, "execute_typescript", typescriptCode=script)
    session.close()


@slow
def test_plans_are_saved_there_and_past_sessions_are_searched_here(kerf, model, far):
    session = far(mode="plan")
    plan = {"goal": "Tame the walrus", "steps": ["Feed it"], "verification": "It purrs"}
    model.script(call("call_tool", name="create_plan", arguments=plan), say("Planned."))
    session.turn("prompt", text="What of the walrus?")
    assert "walrus" in kerf.read(".agents/plans/tame-the-walrus.md").decode()
    assert session.ask("plan", action="list")["result"][0]["goal"] == "Tame the walrus"
    session.close()
    model.steps.clear()
    session = far()
    assert "walrus" in told(session, "session_search", query="walrus")
    session.close()
