"""The screen on a served session, beside other clients."""

import re
import signal
import threading

import pytest
from support.kerf import wait_until
from support.model import Reply, call, chunk, ending, say
from support.screen import Screen
from support.server import SESSIONS, Client, Server

EDIT = call("write_file", path="new.txt", content="new\n")


@pytest.fixture
def server(kerf):
    with Server(kerf) as running:
        yield running


def held(text, event):
    return Reply([chunk({"content": text}), event, *ending()])


def test_joining_and_other_clients_leave_the_draft_and_the_queue_alone(kerf, screen, model, server):
    model.script(
        say("Forgotten."), say("Many words. " * 50, size=3), held("Busy.", threading.Event())
    )
    other = server.open()
    other.send("prompt", text="taken back")
    turn = other.until("user")["turn"]
    for command in ("rewind", {"turn": turn}), ("prompt", {"text": "long"}):
        other.until("turn_end")
        other.send(command[0], **command[1])
    other.until("turn_end")
    other.send("review", on=False, id="review")
    other.send("prompt", text="keep busy")
    other.until("delta")

    text = screen.start("attach", ready="Busy.").wait_for("review off", f"on {server.url[7:]}")
    assert "> taken back" not in text and "Forgotten." not in text
    screen.send("mine")
    screen.type("a draft")
    screen.wait_for("next: mine", "> a draft")
    model.script(EDIT, say("Written."))
    other.send("abort")
    other.send("answer", id=other.until("approval")["id"], allow=True)
    text = screen.wait_idle("Written.")
    assert re.search(r"Stopped.\s+> mine\s+✓ write_file.*─\n > a draft\n ─", text, re.S)

    model.script(held("Last.", threading.Event()))
    other.send("prompt", text="from elsewhere")
    screen.wait_for("> from elsewhere", "Last.", "> a draft")
    server.stop()
    assert "goes on" not in screen.wait_idle("> a draft", server.url)
    screen.press("Enter")
    screen.wait_for("Not sent: the session is out of reach.", "> a draft")


def test_a_replay_is_short_and_tells_how_old_a_turn_is(model, server):
    model.script(say("Many words. " * 50, size=3), held("Busy.", threading.Event()))
    other = server.open()
    other.send("prompt", text="long")
    other.send("prompt", text="keep busy")
    other.until("turn_end")
    other.until("delta")
    count = server.call("POST", SESSIONS, {"resume": other.id})["events"]
    late = Client(server, other.id, f"late&replay={count}")
    late.until("caught_up")
    assert [event["text"] for event in late.seen if event["type"] == "delta"] == ["Busy."]
    first, second = (event["age_ms"] for event in late.seen if event["type"] == "turn_start")
    assert first > second >= 0


def test_quitting_leaves_the_turn_and_what_waits_to_the_server(kerf, screen, model, server):
    finish = threading.Event()
    model.script(held("Busy.", finish), say("Second."))
    screen.start("--remote-session", server.url, "go", ready="Busy.")
    outside = kerf.root / "outside.md"
    (kerf.project / "link").symlink_to(kerf.root)
    for count, path in enumerate([outside, "../outside.md", "link/outside.md"], 1):
        screen.send(f"/export {path}")
        screen.wait(lambda text, n=count: text.count("exports only into its workspace") == n)
    screen.send("/export inside.md")
    screen.wait_for("Exported to inside.md")
    screen.send("then this")
    screen.wait_for("next: then this")
    screen.quit()
    assert "The session goes on without you. To return: kerf attach" in screen.text()
    finish.set()
    watcher = Client(server, kerf.journals()[0].stem)
    assert [watcher.until("assistant")["text"] for _ in "12"] == ["Busy.", "Second."]
    assert not outside.exists()


@pytest.mark.slow
def test_two_screens_steer_one_turn_and_joining_rings_no_bell(kerf, screen, model, server):
    step = threading.Event()
    model.script(say("First."), Reply([chunk({"content": "Looking."}), step, *EDIT.parts]))
    model.script(say("Heard."))
    screen.start("--remote-session", server.url, "one").wait_idle("First.")
    screen.send("two")
    screen.wait_for("Writing 2s")
    second = Screen(kerf)
    try:
        second.open_window(80, 24)
        second.start("attach", ready="")
        second.type("\x1b[O")  # It has lost the focus, so news would ring.
        assert not re.search(r"Writing [01]s", second.wait_for("Looking.", "Writing"))
        assert b"\a" not in re.sub(rb"\x1b].*?(\a|\x1b\\)", b"", second.output())
        for window, words in (screen, "from the first"), (second, "from the second"):
            window.send(words)
            window.wait_for(f"next: {words}")
        step.set()
        second.answer("y")
        for window in screen, second:
            text = window.wait_idle("Heard.")
            assert text.count("> from the first") == text.count("> from the second") == 1
            assert "next:" not in text
    finally:
        second.close()


@pytest.mark.slow
def test_a_killed_server_ends_the_turn_on_the_screen(kerf, screen, model):
    model.script(held("Busy.", threading.Event()))
    server = Server(kerf)
    screen.start("--remote-session", server.url, "go", ready="Busy.").send("queued")
    screen.wait_for("next: queued")
    server.process.send_signal(signal.SIGKILL)
    screen.wait_idle("has ended.", "─\n > queued")


@pytest.mark.slow
def test_sessions_are_opened_forked_and_browsed_on_the_server(kerf, screen, model, server):
    kerf.write("notes.txt", "on the server\n")
    model.script(say("First."), say("Second."), say("Third."))
    screen.start("--remote-session", server.url, "one", size=(100, 30)).wait_idle("First.")
    screen.send("two")
    screen.wait_idle("Second.")
    screen.send("/new three")
    screen.wait_idle("Third.", "2 three")
    screen.send("/clear")
    screen.wait_for("2 new", "sandbox:")
    screen.send("/resume three")
    screen.wait_for("Third.")
    screen.press("C-x")
    screen.wait_for("Second.")
    screen.send("/effort high")
    screen.wait_for("with effort high")
    screen.send("/trust")
    screen.wait_for("Trust is the server's.")
    screen.send("/rollback")
    screen.wait_for("Go back to before", "two")
    screen.press("n")
    screen.wait(lambda text: "─\n > two" in text and "First." in text and "Second." not in text)
    screen.press("C-e")
    screen.wait_for("notes.txt")
    wait_until(lambda: len(kerf.journals()) == 3)
