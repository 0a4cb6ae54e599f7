"""ast_search beside ast-grep, on real code: whether they agree, and how long each takes."""

import resource
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import time
from pathlib import Path

from support.ast_grep import ours, theirs

PACKAGES = "rxjs@7.8.1", "effect@3.10.0", "three@0.160.0", "lodash-es@4.17.21"
GO_PACKAGES = "archive", "database", "encoding", "io", "net", "os", "sync", "text"
PATTERNS = {
    "go": (
        'errors.New("$TEXT")',
        "defer $LOCK.RUnlock()",
        "$A && !$B",
        "$A = $A + $B",
        "if $ERR := $X.Close(); $ERR != nil { $$$BODY }",
        "func ($R *$T) Close() error { $$$BODY }",
    ),
    "python": (
        "isinstance($X, ($$$TYPES))",
        "self.$NAME = $NAME",
        "raise ValueError($$$) from None",
        "with open($$$ARGS) as $FILE: $$$BODY",
        "[$X for $X in $LIST if $TEST]",
    ),
    "typescript": (
        "$SOURCE.subscribe($$$ARGS)",
        "throw new Error($MESSAGE)",
        "$A ?? $B",
        "for (const $X of $LIST) { $$$BODY }",
        "$X as unknown as $TYPE",
    ),
    "javascript": (
        "console.warn($FIRST, $$$REST)",
        "new Vector3($X, $X, $X)",
        "typeof $X === 'string'",
        "class $NAME extends Loader { $$$BODY }",
        "$A !== undefined ? $A : $B",
        "Math.max($A, Math.min($$$ARGS))",
    ),
}


def gather(kerf):
    """The installed Python's standard library, part of Go's, and packages from npm. Folders that
    only ast_search skips are left out, and so is what a build has made."""
    skipped = shutil.ignore_patterns(
        "build", "libs", "dist", "coverage", "test", "config-*", "*-packages", "__pycache__"
    )
    go = subprocess.check_output(["go", "env", "GOROOT"], text=True).strip()
    trees = {f"go/{name}": Path(go, "src", name) for name in GO_PACKAGES}
    trees["python"] = sysconfig.get_path("stdlib")
    for package in PACKAGES:
        command = ["npm", "pack", "--silent", "--ignore-scripts", package]
        archive = subprocess.check_output(command, cwd=kerf.root, text=True).strip()
        with tarfile.open(kerf.root / archive) as files:
            files.extractall(kerf.root / package, [f for f in files if "/dist/" not in f.name])
        trees[package] = kerf.root / package / "package"
    for name, tree in trees.items():
        shutil.copytree(tree, kerf.project / name, ignore=skipped, ignore_dangling_symlinks=True)


def timed(search, *arguments):
    """Its matches, and the seconds of wall and processor time of its processes."""

    def clocks():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), used.ru_utime + used.ru_stime

    before = clocks()
    matches = search(*arguments)
    return matches, [end - start for start, end in zip(before, clocks(), strict=True)]


def patterns(kerf, _):
    gather(kerf)
    yield "files in the tree", sum(path.is_file() for path in kerf.project.rglob("*"))
    agreed, found, times = 0, 0, []
    for language, each in PATTERNS.items():
        for pattern in each:
            expected, their_times = timed(theirs, kerf, language, pattern)
            matches, our_times = timed(ours, kerf, language, pattern)
            agreed += len(expected) > 0 and matches == expected
            found += len(expected)
            times.append((our_times, their_times))
            seconds = f"CPU {our_times[1]:.2f} s, ast-grep {their_times[1]:.2f} s"
            print(f"{len(expected):5} {language:<11}{pattern:<48}{seconds}", file=sys.stderr)
            for path, start, end in sorted(matches ^ expected):
                who = "ast_search" if (path, start, end) in matches else "ast-grep"
                text = kerf.read(path)[start:end][:100]
                print(f"      only {who}: {path} at byte {start}: {text}", file=sys.stderr)
    yield f"patterns of {len(times)} on which every match agrees", agreed
    yield "matches that ast-grep finds", found
    for index, clock in enumerate(("wall", "CPU")):
        mine, other = (sum(pair[who][index] for pair in times) for who in (0, 1))
        yield f"{clock} time of ast_search, in all (s)", mine
        yield f"{clock} time of ast-grep, in all (s)", other
        yield f"{clock} time, as a multiple of ast-grep's", mine / other
        for our_times, their_times in times:
            yield f"the same for each pattern, {clock}", our_times[index] / their_times[index]
