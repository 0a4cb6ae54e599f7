"""Runs a pattern through ast_search and through ast-grep. A match is (path, start, end)."""

import json
import re
import subprocess

from .npm import TOOLS

AST_GREP = TOOLS / "bin/ast-grep"
MOST = 10_000


def ours(kerf, language, pattern):
    result = kerf.tool("ast_search", pattern=pattern, language=language, max_results=MOST)
    assert not result["error"] and result["data"]["count"] <= MOST, result["text"][:500]
    return {(each["path"], each["start"], each["end"]) for each in result["data"]["matches"]}


def theirs(kerf, language, pattern):
    """ast-grep takes a call in C or Go for something else, unless it is given a context."""
    assert AST_GREP.exists(), "ast-grep is not installed; scripts/test does that"
    options = ["--pattern", pattern]
    if language in ("c", "go") and re.match(r"[\w.]+\(", pattern):
        context = f"void f() {{ {pattern}; }}" if language == "c" else f"func f() {{ {pattern} }}"
        options = ["--pattern", context, "--selector", "call_expression"]
    command = [AST_GREP, "run", "--lang", language, *options, "--no-ignore=hidden", "--json=stream"]
    run = subprocess.run(
        [*command, "."], cwd=kerf.project, env=kerf.env, capture_output=True, check=False
    )
    assert run.returncode in (0, 1), run.stderr
    spans = [
        (m["file"], m["range"]["byteOffset"]) for m in map(json.loads, run.stdout.splitlines())
    ]
    return {(path, span["start"], span["end"]) for path, span in spans}
