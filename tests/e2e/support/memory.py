"""Memories and past sessions, as files that people and kerf leave."""

import json


def remember(kerf, name, description, body, user=False, **fields):
    folder = kerf.home / ".config/kerf/memory" if user else kerf.project / ".agents/memory"
    folder.mkdir(parents=True, exist_ok=True)
    fields = {"name": name, "description": description, **fields}
    matter = "".join(f"{key}: {value}\n" for key, value in fields.items())
    file = folder / f"{name}.md"
    file.write_text(f"---\n{matter}---\n\n{body}\n")
    return file


def databases(kerf):
    return sorted((kerf.home / ".local/state/kerf/search").glob("*/*.db"))


def lines(*records):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def past(kerf, name, title, *records):
    """A text among `records` is a message, the user's and the assistant's in turn."""
    header = {"type": "header", "format": 1, "title": title, "system": "sysword", "tools": []}
    said = [
        {"type": ("user", "assistant")[at % 2], "text": record} if type(record) is str else record
        for at, record in enumerate(records)
    ]
    return kerf.write(f".agents/sessions/{name}.jsonl", lines(header, *said))


def run_tool(session, name, /, **arguments):
    session.turn("run_tool", name=name, arguments=json.dumps(arguments))
    return session.latest("tool_result")
