"""What is typed while a saved session is still being read."""

import base64
import json

from support.kerf import wait_until
from support.session import Session


def save(kerf):
    records = (
        {"type": "header", "format": 1, "system": "", "tools": []},
        {"type": "user", "text": "an old prompt"},
        {"type": "assistant", "text": "an old reply", "stop": "end"},
    )
    kerf.write(".agents/sessions/old.jsonl", "".join(json.dumps(r) + "\n" for r in records))


def test_a_command_that_reads_the_conversation_waits_for_it(screen, kerf):
    save(kerf)
    screen.start().type("/resume old\r/copy\r")
    wait_until(
        lambda: b"]52;c;" + base64.b64encode(b"an old reply") in screen.output(), screen.text
    )


def test_the_session_event_says_whether_a_history_follows(kerf):
    save(kerf)
    fresh, old = Session(kerf), Session(kerf, resume="old")
    assert "resumed" not in fresh.until("session")
    assert old.until("session")["resumed"] is True
    assert old.until("history") is old.seen[-1] and old.seen[-2]["type"] == "session"
    fresh.close()
    old.close()
