"""What a long session puts away, to keep memory flat, comes back whole when it is wanted."""

import json
import re
from pathlib import Path

import pytest
from support.model import call, calls, say
from support.requests import everything, own_requests, route
from support.session import Session

TODO = {"title": "List", "todos": [{"content": "the first item", "status": "pending"}]}


def target_of(link):
    try:
        return str(link.readlink())
    except FileNotFoundError:  # It was closed just now.
        return ""


def spools(pid):
    """The files without a name that a process has in the state folder."""
    links = Path(f"/proc/{pid}/fd").iterdir()
    return [link for link in links if re.search(r"/state/kerf/#\d+ \(deleted\)", target_of(link))]


@pytest.mark.parametrize("writable", [True, False])
def test_a_rewind_past_compactions_sends_what_was_sent_then(kerf, model, writable):
    if not writable:
        kerf.env["XDG_STATE_HOME"] = "/proc/none"
    replies = [say(f"Answer {n}: {'é word ' * 600}", size=5000) for n in range(14)]
    route(model, call("todo", **TODO), *replies, summary=say("The notes."))
    session = Session(kerf)
    for n in range(12):
        session.turn("prompt", text=f"Question {n}")
        if n % 4 == 3:
            session.turn("compact")
    assert len(spools(session.pid)) == writable
    session.turn("prompt", text="Last")
    recap = everything(model.requests[-1])
    assert all(f"Question {n}\n" in recap + "\n" for n in range(12))
    assert recap.count("compact-") == 3 and "Answer 0" not in recap

    points = session.ask("timeline")["result"]
    assert [point["title"] for point in points[:12]] == [f"Question {n}" for n in range(12)]
    then = own_requests(model)[7]
    session.turn("rewind", turn=points[6]["turn"], files=False)
    assert session.latest("rewind")["prompt"] == "Question 6"
    session.turn("prompt", text="Question 6")
    assert model.requests[-1]["messages"] == then["messages"]
    session.turn("rewind", turn=points[0]["turn"], files=False)
    assert session.latest("todos")["todos"] == []
    session.close()


def test_the_screen_shows_old_turns_as_it_did_before_they_were_put_away(screen, kerf, model):
    for name in "abc":
        kerf.write(name, "old\n")
    model.script(
        calls(*(("read_file", {"path": name}) for name in ("a", "b", "missing", "c"))),
        call("run_command", command="seq -f 'row %g.' 30; exit 3"),
        call("edit_file", path="a", edits=[{"oldString": "old", "newString": "new"}]),
        say("The **first** answer.\n\n```\nfirst code\n```"),
    )
    assert kerf.run("exec", "--auto", "The first question").status == 0
    with kerf.journals()[0].open("a") as journal:
        for n in range(200):
            reply = {"type": "assistant", "text": f"Answer {n}. {'word ' * 100}", "stop": "end"}
            print(json.dumps({"type": "user", "text": f"Question {n}"}), file=journal)
            print(json.dumps(reply), file=journal)
    screen.start("--continue", size=(100, 50)).wait_for("Answer 199.")

    def tops():
        seen = []
        for display, sign in ("compact", "3 reads"), ("full", "row 30."):
            screen.send(f"/display {display}")
            screen.wait_for(f"isplay is {display}")
            screen.press("C-Home")
            screen.wait_for(sign, "first code", "Question 0")
            seen.append(screen.text().split("Question 0")[0].split("The first question")[-1])
            screen.press("C-End")
        return seen

    before = tops()
    sizes = []
    for again in range(2):
        model.script(say(f"Done {again}."))
        screen.send("More")
        screen.wait_idle(f"Done {again}.")
        [spool] = spools(screen.pid)
        sizes.append(spool.stat().st_size)
        assert tops() == before
    assert sizes[0] == sizes[1], "rows that were only looked at are not stored again"
    model.script(say("Done again."))
    screen.send("More")
    screen.wait_idle("Done again.")
    screen.press("C-s")
    screen.type("row 3.")
    screen.wait_for("│ row 3.")


def add_turns(kerf, *first):
    """Adds those records to the only session, and then enough to have them put away."""
    with kerf.journals()[0].open("a") as journal:
        for record in first:
            print(json.dumps(record), file=journal)
        for n in range(100):
            print(json.dumps({"type": "user", "text": f"Question {n}"}), file=journal)
            print(json.dumps({"type": "assistant", "text": f"Answer {n}."}), file=journal)


def test_a_rewind_takes_away_rows_that_had_been_put_away(screen, kerf, model):
    model.script(say("The first answer."), say("One more."), say("Anew."), say("Anew again."))
    screen.start()
    screen.send("The first question")
    screen.wait_idle("The first answer.")
    screen.send("/checkpoint early")
    screen.wait_for("Checkpoint early")
    screen.quit()
    add_turns(kerf)
    screen.start("--continue").wait_for("Answer 99.")
    screen.send("More")
    screen.wait_idle("One more.")
    screen.send("/rollback early")
    screen.wait_idle("ewound to here")
    for answer in "Anew.", "Anew again.":
        screen.send("More")
        text = screen.wait_idle("The first answer.", answer)
        assert "Question" not in text


@pytest.mark.slow
def test_rows_come_back_though_together_they_are_past_the_limit_on_json(screen, kerf, model):
    model.script(say("The first answer."), say("One more."))
    assert kerf.run("exec", "The first question").status == 0
    hunk = {"old_start": 0, "new_start": 1, "lines": ["+"] * 200_000}
    file = {"path": "a", "status": "added", "kind": "file", "added": 200_000, "hunks": [hunk]}
    add_turns(kerf, *[{"type": "changes", "call_id": "", "files": [file]}] * 21)
    screen.start("--continue").wait_for("Answer 99.")
    screen.send("More")
    screen.wait_idle("One more.")
    screen.press("C-Home")
    screen.wait_for("The first question", "The first answer.")
