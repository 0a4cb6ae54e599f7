"""What a released kerf left in its folders must keep opening, so stored/ is never made again.

The themes and the workspace's settings in it are as a user writes them; kerf wrote the rest.
"""

import hashlib
import json
import os
import re
import time
from pathlib import Path

import pytest
from support import media
from support.kerf import wait_until
from support.model import say
from support.requests import everything, system
from support.session import Session
from support.tree import picture

STORED = Path(__file__).parent / "stored"
MICROSECONDS = re.compile(r"\b\d{16}\b")


def restore_times(store):
    """Files that a record does not hold are known by their time, which git does not keep."""
    for record in store.glob("applied/*"):
        changes = record.read_text().partition("\n\n")[0].split("\n")[1:]
        for index, change in enumerate(map(json.loads, changes)):
            if change.get("bulk"):
                [held] = store.glob(f"held/{record.name[:16]}-*/{index}")
                for file, image in (held, "before"), (change["path"], "after"):
                    os.utime(file, ns=(int(change[image]["modified"]),) * 2)


@pytest.fixture
def stored(kerf):
    """Unpacks folders-1 as if it had been written here a minute ago, since undo records expire."""
    sample = STORED / "folders-1"
    state = kerf.home / ".local/state/kerf"
    key = hashlib.sha256(bytes(kerf.project)).hexdigest()[:16]
    newest = max(int(file.name[:16]) for file in sample.glob("state/undo/KEY/applied/*"))
    shift = int((time.time() - 60) * 1e6) - newest

    def localised(text):
        text = MICROSECONDS.sub(lambda found: str(int(found[0]) + shift), text)
        return text.replace("@ROOT@", str(kerf.root))

    places = {"config": kerf.home / ".config/kerf", "state": state, "project": kerf.project}
    for name, place in places.items():
        for file in filter(Path.is_file, (sample / name).rglob("*")):
            path = localised(str(file.relative_to(sample / name)))
            target = place / path.replace("KEY", key).replace("dot-", ".")
            target.parent.mkdir(parents=True, exist_ok=True)
            if file.is_symlink():
                target.symlink_to(file.readlink())
            else:
                target.write_text(localised(file.read_text()))
                target.chmod(0o644)
    restore_times(state / "undo" / key)


def finish(session):
    session.close()
    assert [event for event in session.seen if event["type"] == "notice"] == []


def test_a_session_with_every_record(kerf, model, stored):
    session = Session(kerf, resume="Every record", flags={"model": "gpt-4o", "base_url": model.url})
    records = session.until("history")["records"]
    on_file = [json.loads(line)["type"] for line in kerf.journals()[0].read_text().splitlines()]
    assert len(set(on_file)) == 15
    hidden = ("header", "state", "waiting")
    assert [record["type"] for record in records] == [t for t in on_file if t not in hidden]
    prompts = [record for record in records if record["type"] == "user"]
    assert prompts[3]["text"] == "A long prompt. " * 2300
    assert [(image["name"], image["width"]) for image in prompts[4]["images"]] == [("dot.png", 4)]
    assert session.until("todos")["todos"] == [{"content": "edit a", "status": "in_progress"}]
    points = [p.get("checkpoint") or p["title"][:14] for p in session.ask("timeline")["result"]]
    assert points == ["Edit the files", "edited", "Build.", "A long prompt.", "Edit again."]

    model.script(say("Here."))
    assert session.turn("prompt", text="Go on.")["reason"] == "done"
    request = model.requests[-1]
    assert "The files were edited and built." in str(request) and "Forget this" not in str(request)
    assert len(media.images(request)) == 1
    finish(session)


def test_undo_records(kerf, stored):
    session = Session(kerf, resume=True)

    def after(command):
        session.send(command)
        approval = session.until("approval", "turn_end")
        assert approval["type"] == "approval" and "changed_since" not in approval
        session.send("answer", id=approval["id"], allow=True)
        session.until("turn_end")
        found = picture(kerf.project)
        return {path: found[path][1] for path in found.keys() - {".gitignore", "out"}}

    edited = {"a.txt": b"two\n", "new é%.txt": b"new\n", "out/built": b"old build\n"}
    built = {**edited, "out/built": b"new build\n", "link": "a.txt"}
    assert after("redo") == {**built, "a.txt": b"three\n"}
    assert after("undo") == built
    assert after("undo") == edited
    assert after("undo") == {"a.txt": b"one\n", "gone.txt": b"gone\n", "out/built": b"old build\n"}
    assert session.turn("undo")["message"] == "There is nothing to undo."
    finish(session)


def test_settings_rules_trust_and_memories(kerf, model, stored):
    session = Session(kerf)
    assert [tuple(rule.values()) for rule in session.ask("rules")["result"]["rules"]] == [
        ("command:make test", "allow", "workspace"),
        ("command:git push", "deny", "user"),
        ("path:private/", "deny", ".agents/settings.json"),
    ]
    kerf.write("vault/a", "a")
    assert session.ask("read_part", path="vault/a")["result"]["secret"]
    model.script(say("Here."))
    session.turn("prompt", text="How does the shop ship, and what of indentation?")
    assert "Answer briefly." in system(model.requests[0])
    assert "Run ship.sh from main." in everything(model.requests[0])
    assert "Indent with tabs." in everything(model.requests[0])
    finish(session)


def test_theme_keys_and_prompt_history(screen, stored):
    screen.start(env={"COLORTERM": "truecolor"})
    wait_until(lambda: "48;2;32;16;8m" in screen.colours())
    screen.send("/settings max_iterations")
    screen.wait_for("77")
    screen.press("Escape")
    screen.wait_gone("77")
    screen.press("C-r")
    screen.type("prompt with")
    screen.wait_for("a prompt with é and 表")
    screen.press("Escape")
    screen.wait_gone("表")
    screen.press("F5")
    screen.wait_for("/shortcuts")


def test_a_profile_and_its_export(kerf, stored):
    assert kerf.run("profile", "import", "--yes", STORED / "profile-1.json", "copy").status == 0
    for name in "work", "copy":
        run = kerf.run("--profile", name, "tool", "--json")
        assert run.events("session")[0]["sandbox"] == "basic"
