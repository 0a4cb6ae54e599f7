"""The scenario `memory`: searching 10,000 sessions, and what memories add to a prompt."""

import itertools
import json
import os
import random
import time

from support.memory import databases, lines, past, remember
from support.model import call, say

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
WORDS = ["".join(parts) for parts in itertools.product(SYLLABLES, repeat=3)][::5]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def cpu_ms(pid):
    return time.clock_gettime(~pid << 3 | 2) * 1000  # Linux's clock for all of a process


def steps(kerf, model, replies):
    """The wall and CPU time from each reply to the next request."""
    marks = []

    def step(reply):
        return lambda _: marks.append((time.perf_counter() * 1000, cpu_ms(process.pid))) or reply

    model.script(*map(step, [*replies, say("Done.")]))
    process = kerf.start("exec", "--json", "go")
    results = kerf.finish(process).events("tool_result")
    assert all(result["data"]["found"] for result in results), json.dumps(results)
    return [(b[0] - a[0], b[1] - a[1]) for a, b in itertools.pairwise(marks)]


def memory(kerf, model):
    chance = random.Random(1)

    def text(count):
        return " ".join(chance.choices(WORDS, cum_weights=ZIPF, k=count))

    output = {"type": "tool_result", "text": text(300)}
    for number in range(10_000):
        said = [text(count) for _ in range(5) for count in (20, 80)]
        past(kerf, f"{number:012x}", text(5), *said, *[output] * 5)
    os.sync()

    def search(tool, query):
        return call("call_tool", name=tool, arguments={"query": query})

    ((wall, cpu),) = steps(kerf, model, [search("session_search", WORDS[0])])
    yield "first indexing of 10,000 sessions (ms)", wall
    yield "first indexing, CPU (ms)", cpu
    yield "the index (MB)", databases(kerf)[0].stat().st_size / 1e6
    os.sync()
    for what, queries in {
        "a rare word": WORDS[9000:9015],
        "three words": [" ".join(WORDS[at : at + 3]) for at in range(100, 115)],
        "a word in every session": [WORDS[at % 5] + " " * at for at in range(15)],
    }.items():
        for query in queries:
            # Each search has a new kerf, and a session that has grown, to catch up with.
            with (kerf.project / f".agents/sessions/{0:012x}.jsonl").open("a") as journal:
                journal.write(lines({"type": "user", "text": text(20)}))
            ((wall, cpu),) = steps(kerf, model, [search("session_search", query)])
            yield f"session_search, {what} (ms)", wall
            yield f"session_search, {what}, CPU (ms)", cpu

    for number in range(200):
        remember(kerf, f"note-{number}", text(10), text(100))
    for wall, cpu in steps(kerf, model, [search("memory_search", text(20)) for _ in range(9)]):
        yield "ranking 200 memories (ms)", wall
        yield "ranking 200 memories, CPU (ms)", cpu
