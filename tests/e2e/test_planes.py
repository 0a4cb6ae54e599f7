"""One scenario on each combination of planes, and what a cut link does to each."""

import threading

import pytest
from support.kerf import wait_until
from support.lsp import configure, small
from support.model import Reply, call, calls, chunk, ending, say
from support.planes import contents

slow = pytest.mark.slow
LAYOUTS = [
    pytest.param("local", marks=slow),
    pytest.param("env", marks=slow),
    pytest.param("provider", marks=slow),
    "env+provider",
    pytest.param("session", marks=slow),
    "session+env+provider",
]


def answer(session, allow, **members):
    approval = session.until("approval", "turn_end")
    assert approval["type"] == "approval", session.seen[-3:]
    session.send("answer", id=approval["id"], allow=allow, **members)
    return [file["path"] for file in approval["files"]]


def result(session, kind, **members):
    reply = session.ask(kind, **members)
    assert "result" in reply, reply
    return reply["result"]


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_same_work_is_done_wherever_the_planes_are(kerf, model, planes, layout):
    kerf.write("src/a.toy", "the real needle\nfine\n")
    kerf.write("AGENTS.md", "Mind the real rules.")
    toy = small(kerf)
    kerf.commit_all()
    (planes.decoy / "src").mkdir()
    for name in "src/a.toy", "AGENTS.md":
        (planes.decoy / name).write_text("a decoy needle\n")
    decoy = contents(planes.decoy)
    home = planes.arrange(layout)
    configure(kerf, home=home, servers={"toy": toy})

    model.script(
        calls(("read_file", {"path": "src/a.toy"}), ("grep", {"pattern": "needle"})),
        call("call_tool", name="lsp_diagnostics", arguments={"path": "src/a.toy"}),
        call("edit_file", path="src/a.toy", edits=[{"oldString": "fine", "newString": "BAD"}]),
        call("run_command", command="echo made > made.txt"),
        call("run_command", command="rm -r src"),
        call("run_command", command="touch /etc/kerf-was-here"),
        say("All done."),
    )
    session = planes.open()
    assert session.latest("session")["sandbox"] == "full"
    session.send("prompt", text="Do the work.")
    assert answer(session, True) == ["src/a.toy"]
    assert answer(session, True) == ["made.txt"]
    assert "src/a.toy" in answer(session, False, reason="Keep it.")
    assert session.until("turn_end", "approval").get("reason") == "done", session.seen[-1]
    read, grep, clean, edit, _, declined, denied = model.results()
    assert "the real needle" in read and "the real needle" in grep
    assert clean == "No errors or warnings."
    assert "New errors:\nsrc/a.toy:2:1: error: bad line | BAD" in edit
    assert "Keep it." in declined
    assert "Read-only file system" in denied and "sandbox" in denied
    assert kerf.read("src/a.toy") == b"the real needle\nBAD\n"
    assert kerf.read("made.txt") == b"made\n"
    assert b"Mind the real rules." in model.bodies[0]

    assert result(session, "list_folder", path="src")["entries"] == [
        {"name": "a.toy", "kind": "file"}
    ]
    assert result(session, "find_files", pattern="made")[0] == {"path": "made.txt"}
    assert result(session, "read_part", path="src/a.toy")["text"] == "the real needle\nBAD\n"
    states = {file["path"]: file["status"] for file in result(session, "git_status")["files"]}
    assert (states["src/a.toy"], states["made.txt"]) == ("modified", "untracked")
    [diff] = result(session, "diff_file", path="src/a.toy")["files"]
    assert (diff["added"], diff["removed"]) == (1, 1)
    [fault] = result(session, "describe_file", path="src/a.toy")["diagnostics"]
    assert fault["message"] == "bad line"
    session.close()

    session = planes.open(resume=session.latest("session")["id"])
    records = session.until("history")["records"]
    assert of_type(records, "assistant")[-1]["text"] == "All done."
    session.send("undo")
    assert sorted(answer(session, True)) == ["made.txt", "src/a.toy"]
    session.until("turn_end")
    assert kerf.git("status", "--porcelain") == ""
    model.script(say("Yes."))
    assert session.turn("prompt", text="Still there?")["reason"] == "done"
    assert "the real needle" in model.results()[0]
    session.close()

    assert {headers["Authorization"] for headers in model.headers} == {"Bearer test-key"}
    assert not any(b"a decoy" in body for body in model.bodies)
    assert contents(planes.decoy) == decoy


class Cut:
    """A `blip` ends before anyone notices. An `outage` lasts until the client has."""

    def __init__(self, planes, kind):
        self.planes, self.kind = planes, kind

    def begin(self):
        self.planes.reset() if self.kind == "reset" else self.planes.set_link("down")

    def end(self):
        self.planes.set_link("up")


def words(first, last):
    return [f"{number} " for number in range(first, last)]


def halves(gate):
    """A reply that waits for `gate` in its middle."""
    deltas = [chunk({"content": word}) for word in words(0, 200)]
    return Reply([*deltas[:100], gate, *deltas[100:], *ending()])


def streamed(events):
    return "".join(event["text"] for event in of_type(events, "delta"))


def shared(events):
    """Without what tells one client of its own link."""
    kept = [event for event in events if event["type"] not in ("notice", "caught_up")]
    own = {"server", "nearby", "age_ms"}
    return [{key: event[key] for key in event.keys() - own} for event in kept]


WHOLE = "".join(words(0, 200))
CUTS = ["reset", pytest.param("blip", marks=slow), pytest.param("outage", marks=slow)]


@pytest.mark.parametrize("kind", CUTS)
def test_a_remote_session_loses_and_doubles_no_event(model, planes, kind):
    planes.arrange("session")
    cut, gate = Cut(planes, kind), threading.Event()
    model.script(halves(gate), say("Second."))
    session = planes.open()
    witness = planes.watch(session)
    session.send("prompt", text="Count.")
    session.until("delta")
    cut.begin()
    gate.set()
    session.send("prompt", text="Again.")
    witness.until("turn_end")
    if kind == "outage":
        assert "The session goes on there" in session.until("notice")["text"]
    cut.end()
    session.until("turn_end")
    session.until("turn_end")
    witness.until("turn_end")

    notices = [event["text"] for event in of_type(session.seen, "notice")]
    assert (notices[-1:] == ["The link is back, and nothing was lost."]) == (kind != "blip")
    assert shared(session.seen) == shared(witness.seen)
    assert streamed(session.seen) == WHOLE + "Second."
    assert [event["text"] for event in of_type(session.seen, "user")] == ["Count.", "Again."]
    witness.hang_up()
    session.close()


@pytest.mark.parametrize("kind", CUTS)
def test_a_remote_providers_reply_appears_once(kerf, model, planes, kind):
    planes.arrange("provider")
    cut, gate = Cut(planes, kind), threading.Event()
    model.script(halves(gate), halves(gate))
    session = planes.open()
    session.send("prompt", text="Count.")
    session.until("delta")
    cut.begin()
    since = 0
    if kind != "blip":
        session.until("retry")
        since = len(session.seen)
    gate.set()
    cut.end()
    assert session.until("turn_end")["reason"] == "done"
    assert streamed(session.seen[since:]) == WHOLE
    assert [event["text"] for event in of_type(session.seen, "assistant")] == [WHOLE]
    assert len(model.requests) == (1 if kind == "blip" else 2)
    session.close()
    assert kerf.journals()[0].read_text().count(WHOLE) == 1


@pytest.mark.parametrize("kind", CUTS)
def test_a_remote_workspaces_command_runs_once(kerf, model, planes, kind):
    kerf.commit_all()
    planes.arrange("env")
    cut = Cut(planes, kind)
    wait = "echo once >> log; echo begun; until [ -e go ]; do sleep 0.02; done; echo end >> log"
    mended = threading.Event()
    write = call("write_file", path="after.txt", content="written")
    model.script(call("run_command", command=wait), Reply([mended, *write.parts]), say("Done."))
    session = planes.open(mode="auto")
    session.send("prompt", text="Run it.")
    session.until("tool_output")
    cut.begin()
    if kind == "blip":
        kerf.write("go", "")
        wait_until(lambda: b"end" in kerf.read("log"))
        cut.end()
    ended = session.until("tool_result")
    cut.end()
    mended.set()
    assert session.until("turn_end")["reason"] == "done"
    assert ended["error"] == (kind != "blip")
    assert ("Lost the link to https://10.99.0.2" in ended["text"]) == (kind != "blip")
    assert kerf.read("log") == (b"once\nend\n" if kind == "blip" else b"once\n")
    assert kerf.read("after.txt") == b"written"
    session.close()
