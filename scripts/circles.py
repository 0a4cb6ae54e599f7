"""Fails if C files call or include each other in a circle, or if two export the same name.

Usage: circles.py BUILD_FOLDER. Calls are read from the objects there, so build it first. A call
through a function pointer does not count: that is how a lower file reaches a higher one.
"""

import graphlib
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("src", "ui", "extensions")
ENTRY_POINTS = {"main", "kerf_extension"}

# For each file, the files that it needs, each with one name that it needs it for.
Graph = dict[str, dict[str, str]]
Symbols = dict[str, list[str]]


def read_objects(build: Path) -> dict[str, str]:
    """The source of each object. Unit tests compile some sources a second time."""
    objects: dict[str, str] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = os.path.relpath(os.path.realpath(entry["file"]), ROOT)
        output = entry["command"].split(" -o ")[1].split()[0]
        if source.startswith(FOLDERS):
            objects.setdefault(source, output)
    return {output: source for source, output in objects.items()}


def read_symbols(build: Path) -> tuple[Symbols, Symbols]:
    """The files that define each name, and those that use it."""
    sources = read_objects(build)
    listing = subprocess.check_output(["nm", "-APg", *sources], cwd=build, text=True)
    definers: Symbols = defaultdict(list)
    users: Symbols = defaultdict(list)
    for line in listing.splitlines():
        output, name, kind = line.split()[:3]
        if not name.startswith("_") and name not in ENTRY_POINTS:
            (users if kind == "U" else definers)[name].append(sources[output.rstrip(":")])
    return definers, users


def namespace(source: str) -> str:
    """Each extension has its own, and so has each program in a subfolder."""
    folder = os.path.dirname(source)
    is_apart = source.startswith("extensions") or (ROOT / folder / "main.c").exists()
    return folder if is_apart and folder != "src/cli" else ""


def clashes(definers: Symbols) -> Iterator[str]:
    for name, sources in definers.items():
        if len(sources) > 1 and len({namespace(source) for source in sources}) < len(sources):
            yield f"{name} is defined in {' and '.join(sources)}"


def calls(definers: Symbols, users: Symbols) -> Graph:
    graph: Graph = defaultdict(dict)
    for name, sources in definers.items():
        for user in users.get(name, []):
            for source in sources:
                if len(sources) == 1 or namespace(source) == namespace(user):
                    graph[user][source] = name
    return graph


def includes() -> Graph:
    headers = {
        str(path.relative_to(ROOT)): path for top in FOLDERS for path in (ROOT / top).rglob("*.h")
    }
    graph: Graph = defaultdict(dict)
    for header, path in headers.items():
        for name in re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.MULTILINE):
            for folder in (os.path.dirname(header), "src", "src/cli", "src/include", "ui"):
                if f"{folder}/{name}" in headers:
                    graph[header][f"{folder}/{name}"] = "#include"
    return graph


def circles(graph: Graph) -> Iterator[str]:
    """Cuts each one that it reports, to find the next."""
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
        steps = list(zip(circle, circle[1:], strict=False))
        yield "A circle:" + "".join(f"\n  {a} needs {b} ({graph[a][b]})" for a, b in steps)
        del graph[circle[0]][circle[1]]


def main() -> int:
    definers, users = read_symbols(Path(sys.argv[1]))
    faults = [*clashes(definers), *circles(calls(definers, users)), *circles(includes())]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
