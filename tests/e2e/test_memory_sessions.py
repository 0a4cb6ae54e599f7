"""session_search and session_read."""

import os

from support.memory import databases, lines, past, run_tool
from support.model import call, say
from support.session import Session


def found(session, query):
    result = run_tool(session, "session_search", query=query)
    return [hit["id"] for hit in result["data"]["found"]]


def test_a_real_conversation_is_found_but_not_its_tool_output(kerf, model):
    kerf.write("a", "walrus")
    long = "Filler words here. " * 2000 + "The coupon rounding drifts."  # Kept as a blob.
    model.script(call("read_file", path="a"), say(long, size=9000), say("Fine."))
    kerf.run("exec", "Why are totals off?")
    (journal,) = kerf.journals()
    os.utime(journal, (1_700_000_000, 1_700_000_000))
    assert not databases(kerf)
    session = Session(kerf)
    session.turn("prompt", text="This one is about coupons too")
    text = run_tool(session, "session_search", query="rounded coupons")["text"]
    assert text.startswith(f"- {journal.stem} (2023-11-14): Why are totals off?\n  Message 2, ")
    assert text.endswith("The coupon rounding drifts.") and len(text) < 400
    assert found(session, "coupon") == [journal.stem] and found(session, "walrus") == []

    read = run_tool(session, "session_read", session=journal.stem, message=2)["text"]
    assert "Message 1, user:\nWhy" in read and read.endswith("goes on at offset 4000.]")
    rest = run_tool(session, "session_read", session=journal.stem, message=2, offset=37_000)
    assert rest["text"].endswith("drifts.")
    beyond = run_tool(session, "session_read", session=journal.stem, message=3)
    assert "has 2 messages" in beyond["text"]
    assert run_tool(session, "session_read", session=f"../sessions/{journal.stem}")["error"]


def test_ranking_and_queries_that_look_like_syntax(kerf):
    past(kerf, "aside", "Chat", "Other things " * 50 + "and a cache", "No.")
    past(kerf, "about", "Cache eviction", "The cache is stale", "Call evictOldest in 缓存模块.")
    past(kerf, "none", "Else", "Nothing to make", "No.")
    session = Session(kerf, saved=False)
    assert found(session, "cache") == found(session, 'cache" OR body:* NEAR(') == ["about", "aside"]
    assert found(session, "stale cache") == found(session, "evict_oldest") == ["about"]
    assert found(session, "缓存") == found(session, "模") == ["about"]
    assert found(session, "sysword") == [] and found(session, "make") == ["none"]
    assert "has all the words" in run_tool(session, "session_search", query="stale yak")["text"]
    assert "Give a word" in run_tool(session, "session_search", query='"*')["text"]
    assert "- about (" in kerf.run("exec", "/memory sessions stale").stdout


def test_the_index_follows_the_journals(kerf):
    def user(text, turn):
        return {"type": "user", "text": text, "turn": turn}

    file = past(kerf, "a", "First", user("apple", "1"), "pear", user("plum", "2"), "fig")
    gone = past(kerf, "b", "Second", "apple quince")
    (file.parent / "link.jsonl").symlink_to(gone)
    session = Session(kerf, saved=False)
    assert sorted(found(session, "apple")) == ["a", "b"] and found(session, "fig") == ["a"]
    (index,) = databases(kerf)
    written = index.stat().st_mtime_ns
    assert found(session, "plum") == ["a"] and index.stat().st_mtime_ns == written

    with file.open("a") as journal:
        journal.write('{"type":"user","text":"cut off\n')
        journal.write(lines({"type": "rewind", "turn": "2", "prompt": "plum"}, user("lime", "3")))
        journal.write(lines({"type": "checkpoint", "turn": "4"}, user("date", "5")))
        journal.write(lines({"type": "rewind", "turn": "4"}, {"type": "title", "title": "Fruit"}))
    gone.unlink()
    assert found(session, "apple") == found(session, "fruit pear lime") == ["a"]
    assert found(session, "plum fig date quince first") == []
    index.write_bytes(b"junk" * 999)
    assert found(session, "lime") == ["a"]


def test_of_very_many_matches_the_newest_are_ranked(kerf):
    for number in range(1010):
        file = past(kerf, f"{number}", "Chat", "apple", "pear" if number == 0 else "plum")
        os.utime(file, (1_700_000_000 + number,) * 2)
    session = Session(kerf, saved=False)
    assert found(session, "apple")[:2] == ["1009", "1008"]
    assert found(session, "apple pear") == found(session, "apple pear yak") == ["0"]
