"""Writes skills, and looks at what kerf makes of them."""

from .model import say

BUNDLED = ["debugging", "kerf-extension", "reviewing-code", "scaffolding"]


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def text(name, description="Does a thing.", body="Do the thing.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}\n"


def skill(parent, name, **parts):
    """Returns its folder."""
    return put(parent / name / "SKILL.md", text(name, **parts)).parent


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def sent(kerf, model, prompt):
    """The last message that the model gets for this prompt."""
    model.script(say("ok"))
    run = kerf.run("exec", prompt)
    assert run.status == 0, run
    return model.requests[-1]["messages"][-1]["content"]


def commands(session):
    return {command["name"]: command for command in session.ask("list_commands")["result"]}
