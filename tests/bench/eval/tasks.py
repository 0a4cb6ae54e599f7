"""Reads the tasks, whose format docs/evaluation.md gives, and judges what was made of one."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().with_name("tasks")
CHECK_SECONDS = 60


@dataclass
class Task:
    name: str
    prompt: str
    files: dict[str, str]
    solution: str
    check: str

    def lay_out(self, project: Path) -> None:
        for path, text in self.files.items():
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            (project / path).write_text(text)

    def fault(self, kerf: Path, project: Path, env: dict[str, str] | None = None) -> str | None:
        """Why the check fails, or None. It runs the model's code, and so runs in the sandbox."""
        limit = ["timeout", "--verbose", "--kill-after=1", str(CHECK_SECONDS)]
        run = subprocess.run(
            [kerf, "sandbox", "--", *limit, "bash", "-e", "-c", self.check],
            cwd=project,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output = run.stdout.decode(errors="replace")
        return None if run.returncode == 0 else f"{output}Exit status {run.returncode}."


def read(file: Path) -> Task:
    prompt, *rest = re.split(r"^-- (\S+) --\n", file.read_text(), flags=re.MULTILINE)
    parts = dict(zip(rest[::2], rest[1::2], strict=True))
    solution, check = parts.pop("solution"), parts.pop("check")
    files = {name.removeprefix("start/"): text for name, text in parts.items()}
    return Task(file.stem, prompt.strip(), files, solution, check)


def read_all() -> dict[str, Task]:
    return {file.stem: read(file) for file in sorted(FOLDER.glob("*.task"))}
