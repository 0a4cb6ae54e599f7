"""Finding skills and prompt files, and giving them to the model."""

import json
import os
import re

import pytest
from support.kerf import BINARY
from support.model import call, calls, say
from support.session import Session
from support.skills import BUNDLED, commands, link, put, sent, skill, text


@pytest.fixture
def own(kerf):
    return kerf.project / ".agents/skills"


def system(model):
    return model.requests[-1]["messages"][0]["content"]


def play(kerf, model, *wanted):
    """The results of these calls, and the run."""
    model.script(calls(*wanted), say("ok"))
    run = kerf.run("exec", "--auto", "--allow", "write:.agents/", "go")
    assert run.status == 0, run
    return model.results(), run


def load(name, **more):
    return ("load_skill", {"name": name, **more})


def test_each_folder_is_searched_and_the_first_wins(kerf, model, own):
    kerf.env["AGENT_SKILL_DIRS"] = "~/team, missing"
    homes = [kerf.home / "team", own, kerf.project / ".claude/skills"]
    homes += [kerf.home / name / "skills" for name in (".agents", ".claude", ".config/kerf")]
    for rank, home in enumerate(homes):
        for number in range(rank + 1):
            skill(home / "group", f"s{number}", body=f"From home {rank}.")
    skill(homes[-1], "debugging", body="My way.")
    results, run = play(kerf, model, *[load(f"s{n}") for n in range(6)], load("Debugging"))
    assert [result.split("\n")[-1] for result in results] == [
        *[f"From home {rank}." for rank in range(6)],
        "My way.",
    ]
    assert "- s5: Does a thing." in system(model) and "From home" not in system(model)
    assert run.stderr.count("missing is not a folder") == 1 and "Skipped" not in run.stderr
    assert (
        "Skipped .agents/skills/group/s0/SKILL.md. ~/team/group/s0/SKILL.md is also named s0."
        in kerf.run("exec", "/skills").stdout
    )


def test_files_as_people_save_them(kerf, model, own):
    clean = text("NAME", "Use when: x", "One.\n\nTwo.")
    forms = {
        "clean": clean,
        "crlf": clean.replace("\n", "\r\n"),
        "bom": "\ufeff" + clean,
        "blank": "\n\n" + clean.replace("\ndescription", "\n\ndescription") + "\n\n",
        "unended": clean.rstrip(),
        "upper": clean.replace("name:", "Name:").replace("description:", "DESCRIPTION:"),
        "folded": clean.replace("Use when: x", ">-\n  Use when:\n  x"),
        "literal": clean.replace("Use when: x", "|\n  Use when:\n  x\nmetadata:\n  name: no"),
        "quoted": clean.replace("Use when: x", '"Use when: x"'),
    }
    for name, form in forms.items():
        put(own / f"folder-{name}/SKILL.md", form.replace("NAME", name))
    put(own / "Bare Name/skill.md", "# Its first line\n\nMore.")
    results, run = play(kerf, model, *map(load, forms))
    assert results == [f"Follow the skill {name}:\n\nOne.\n\nTwo." for name in forms]
    assert all(f"- {name}: Use when: x\n" in system(model) for name in forms)
    assert "- bare-name: Its first line\n" in system(model) and "Skipped" not in run.stderr


def test_links_load_and_loops_end(kerf, model, own):
    link(own / "linked", skill(kerf.root / "elsewhere", "linked"))
    link(own / "file/SKILL.md", put(kerf.root / "notes/guide.md", text("file")))
    link(own / "loop/again", own)
    link(kerf.project / ".claude/skills", own)
    link(kerf.home / ".agents/skills/shared", skill(kerf.home / ".claude/skills", "shared"))
    results, run = play(kerf, model, load("linked"), load("file"), load("shared"))
    assert all(result.endswith("Do the thing.") for result in results)
    assert "Skipped" not in run.stderr + kerf.run("exec", "/skills").stdout


def test_each_skipped_skill_is_named_once(kerf, model, own):
    put(own / "open/SKILL.md", "---\nname: open\nNo end.")
    put(own / "empty/SKILL.md", "")
    put(own / "binary/SKILL.md", b"a\0b")
    put(own / "huge/SKILL.md", "x" * 300_000)
    put(own / "nameless/SKILL.md", text("'!!'"))
    put(own / "twin-a/SKILL.md", text("twin"))
    put(own / "twin-b/SKILL.md", text("twin"))
    link(own / "dangling/SKILL.md", "gone")
    skill(own / "1/2/3/4/5/6", "deep")
    (own / "pipe").mkdir()
    os.mkfifo(own / "pipe/SKILL.md")
    results, run = play(kerf, model, load("twin"), load("open"))
    for fault in [
        "open/SKILL.md. Its front matter has no closing",
        "empty/SKILL.md. It has no instructions",
        "binary/SKILL.md. It is not UTF-8",
        "huge/SKILL.md. It is over 256 KiB",
        "nameless/SKILL.md. Its name has no letter",
        "twin-b/SKILL.md. .agents/skills/twin-a/SKILL.md is also named twin",
        "dangling/SKILL.md. It cannot be found",
        "1/2/3/4/5/6/deep. It is nested too deeply",
        "pipe/SKILL.md. It is not a file",
    ]:
        assert run.stderr.count(f"Skipped .agents/skills/{fault}") == 1, run.stderr
    assert results[0].endswith("Do the thing.")
    assert f'no skill "open". There are: twin, {", ".join(BUNDLED)}.' in results[1]


def test_a_link_reads_nothing_private(kerf, model, own):
    key = put(kerf.home / ".ssh/config", text("key", "PRIVATE", "PRIVATE"))
    diary = put(kerf.home / "diary.md", "PRIVATE")
    link(own / "key/SKILL.md", key)
    link(own / "env/SKILL.md", kerf.write(".env.local", "PRIVATE"))
    link(own / "diary/SKILL.md", diary)
    link(kerf.project / ".agents/commands/key.md", key)
    link(skill(own, "plain") / "home", kerf.home)
    hidden = skill(kerf.home / ".claude/skills", "hidden")
    link(hidden / "key.md", key)
    put(hidden / ".env", "PRIVATE")
    files = "home/diary.md", "../../../.env.local", str(diary)
    wanted = [load("plain", file=file) for file in files]
    wanted += [load("hidden", file="key.md"), load("hidden", file=".env")]
    results, run = play(kerf, model, *wanted)
    assert b"PRIVATE" not in b"".join(model.bodies)
    causes = ["outside the skill", "leads out", "leads out", "secret file", "secret file"]
    assert all(cause in result for cause, result in zip(causes, results, strict=True)), results
    assert run.stderr.count("links to, a secret file") == 3
    assert "diary/SKILL.md. It links to a file outside the workspace" in run.stderr


def test_a_skills_files_are_listed_read_and_run(kerf, model, own):
    for folder in skill(own, "near"), skill(kerf.home / ".claude/skills", "hidden"):
        put(folder / "references/api.md", "The API.\r\n")
        put(folder / "scripts/hello", "#!/bin/sh\necho hello\n").chmod(0o755)
    results, _ = play(
        kerf,
        model,
        load("near"),
        load("hidden"),
        load("hidden", file="references/api.md"),
        load("near", file="nothing.md"),
        ("run_command", {"command": f"{own}/near/scripts/hello"}),
    )
    assert results[0].endswith("references/api.md\nscripts/hello")
    assert f"{own}/near. Run its scripts" in results[0]
    assert "Commands cannot see that folder" in results[1]
    assert results[2] == "The API.\n"
    assert "Cannot read nothing.md of the skill near" in results[3]
    assert "Leave out file" in results[3]
    assert results[4].strip() == "hello"


def test_the_list_keeps_to_its_budget(kerf, model, own):
    sent(kerf, model, "hi")
    assert all(f"- {name}: " in system(model) for name in BUNDLED)
    base = len(model.bodies[-1])
    for count, sign in (20, "- skill-number-019: Wordy"), (100, "098, skill"), (300, "more, which"):
        for number in range(count):
            skill(own, f"skill-number-{number:03}", description=f"Wordy x{number}x " * 40)
        sent(kerf, model, "hi")
        assert sign in system(model) and len(model.bodies[-1]) - base < 2600
    found = kerf.tool("list_skills", query="X299x debugging")
    assert found["data"]["names"] == ["debugging", "skill-number-299"]


def test_the_search_of_a_folder_is_bounded(kerf, own):
    for number in range(1001):
        put(own / f"s{number:04}/SKILL.md", "Do it.")
    run = kerf.run("exec", "/skills")
    assert "/s0999" in run.stdout and "/s1000" not in run.stdout and "/debugging" in run.stdout
    assert "ends at 1000 skills" in run.stderr


def test_commands_send_a_skill_with_the_task(kerf, model, own):
    skill(own, "deploy", body="Run awk '{print $1}'.")
    skill(own, "greet", body="Greet $ARGUMENTS warmly.")
    for prompt in "/deploy to 'staging'", "/skill  deploy  to 'staging'":
        assert sent(kerf, model, prompt).endswith("print $1}'.\n\nThe user's task: to 'staging'")
    assert sent(kerf, model, "/greet the team").endswith("Greet the team warmly.")
    run = kerf.run("exec", "/skill nothing")
    assert run.status == 1 and "There are: deploy, greet" in run.stderr


def test_who_may_start_a_skill(kerf, model, own):
    folder = skill(own, "release", body="Tag it.", more="disable-model-invocation: True\n")
    put(folder / "steps.md", "Steps.")
    skill(own, "lore", more="user-invocable: false\n")
    results, _ = play(
        kerf,
        model,
        load("release"),
        load("release", file="./SKILL.md"),
        load("release", file="steps.md"),
        load("lore"),
        ("call_tool", {"name": "list_skills"}),
    )
    assert all("Only the user can start" in result for result in results[:2])
    assert results[2] == "Steps." and results[3].endswith("Do the thing.")
    for listing in system(model), results[4]:
        assert "- lore: " in listing and "- release" not in listing
    assert "Tag it." in sent(kerf, model, "/release")
    assert "only for the model" in kerf.run("exec", "/skill lore").stderr

    session = Session(kerf)
    assert "release" in commands(session) and "lore" not in commands(session)
    options = session.ask("complete_command", name="skill", before="")["result"]
    assert options == ["release", *BUNDLED, "install", "remove"]
    options = session.ask("complete_command", name="skill", before="remove")["result"]
    assert options == ["lore", "release"]
    session.close()


def test_prompt_files_are_commands(kerf, model):
    matter = "\ufeff---\r\ndescription: Fix an issue\r\nargument-hint: [number] [how]\r\n---\r\n"
    kerf.write(".agents/commands/Fix.MD", matter + "Fix #$1 $2$3 for $100: $ARGUMENTS")
    kerf.write(".claude/commands/git/tidy.md", "---\nargument-hint: [what]\n---\n!`touch ran`\n")
    put(kerf.home / ".config/kerf/commands/standup.md", "# Sum up my day\n")
    assert sent(kerf, model, '/fix $2 "with care"').endswith(
        'Fix #$2 with care for $100: $2 "with care"'
    )
    assert sent(kerf, model, "/tidy it's $(touch ran)").endswith(
        "!`touch ran`\n\nThe user's task: it's $(touch ran)"
    )
    assert not (kerf.project / "ran").exists() and "standup" not in system(model)
    session = Session(kerf)
    listed = commands(session)
    assert listed["fix"] == {
        "name": "fix",
        "description": "Fix an issue",
        "usage": "[number] [how]",
    }
    assert listed["tidy"]["usage"] == "[what]"
    assert listed["standup"]["description"] == "Sum up my day"
    session.close()


def test_changes_show_without_a_restart(kerf, model, own):
    session = Session(kerf)
    model.script(say("ok"), say("ok"), say("ok"))
    session.turn("prompt", text="hi")
    skill(own, "late", body="First.")
    session.turn("prompt", text="/late")
    told = json.dumps(model.requests[-1]["messages"][1:])
    assert "First." in told and "New skills" in told and "- late: Does a thing." in told
    folder = skill(own, "late", body="Second.")
    session.turn("prompt", text="/late")
    told = json.dumps(model.requests[-1]["messages"][1:])
    assert "Second." in told and told.count("New skills") == 1
    (folder / "SKILL.md").unlink()
    assert 'no skill "late"' in session.turn("prompt", text="/late")["message"]
    assert "late" not in commands(session)
    session.close()


def test_the_model_hears_that_its_skill_is_broken(kerf, model):
    write = {"path": ".agents/skills/bad/SKILL.md", "content": "---\nname: bad\n"}
    results, _ = play(kerf, model, ("write_file", write))
    assert "Skipped .agents/skills/bad/SKILL.md. Its front matter has no closing" in results[0]


def write(**arguments):
    return ("call_tool", {"name": "write_skill", "arguments": arguments})


def test_writing_a_skill_is_a_changeset(kerf, model, own):
    session = Session(kerf, mode="auto")
    model.script(calls(write(name="notes", content=text("notes"))), say("ok"))
    session.send("prompt", text="go")
    approval = session.until("approval")
    assert ".agents/skills/notes/SKILL.md" in [file["path"] for file in approval["files"]]
    assert not (own / "notes").exists()
    session.turn("answer", id=approval["id"], allow=True)
    assert "notes" in commands(session)
    session.close()
    assert kerf.run("undo", "--yes").status == 0 and not (own / "notes").exists()


def test_writing_checks_and_patches(kerf, model, own):
    file = put(own / "old/SKILL.md", text("old", body="a\nb\nb").replace("\n", "\r\n"))
    cases = {
        "single hyphens": write(name="../up", content=text("up")),
        'must have "name: new"': write(name="new", content=text("other")),
        "must start with front matter": write(name="new", content="Just text."),
        "over 1024": write(name="new", content=text("new", "x" * 1025)),
        "no instructions": write(name="old", oldString="a\nb\nb", newString=""),
        "more than once": write(name="old", oldString="b", newString="c"),
        "not in the file": write(name="old", oldString="zebra", newString="c"),
        "Give content, or": write(name="old", oldString="a"),
        "leads out": write(name="old", file="../x", content="x"),
        "bundled one cannot": write(name="debugging", oldString="Fix", newString="x"),
        "Wrote .agents/skills/old/SKILL.md": write(name="old", oldString="a\nb", newString="a\nc"),
        "Wrote .agents/skills/old/bin/go": write(name="old", file="bin/go", content="#!/bin/sh\n"),
    }
    kerf.settings(guardrails="off")
    results, _ = play(kerf, model, *cases.values())
    for expected, result in zip(cases, results, strict=True):
        assert expected in result
    assert file.read_bytes() == text("old", body="a\nc\nb").replace("\n", "\r\n").encode()
    assert os.access(own / "old/bin/go", os.X_OK) and os.listdir(own) == ["old"]


def test_the_bundled_example_of_an_extension_works(kerf, model):
    guide = (BINARY.parent / "lib/kerf/skills/kerf-extension/SKILL.md").read_text()
    (example,) = re.findall(r"```c\n(.*?)```", guide, re.DOTALL)
    kerf.write("three.txt", "1\n2\n3\n")
    session = Session(kerf, mode="auto", trust="yes")
    session.until("session")
    kerf.write(".agents/extension/example.c", example)
    session.turn("reload")
    model.script(
        call("call_tool", name="count_lines", arguments={"path": "three.txt"}),
        call("call_tool", name="count_lines", arguments={"path": "none.txt"}),
        call("run_command", command="echo npm install"),
        say("ok"),
    )
    session.turn("prompt", text='/explain "undo"')
    assert 'Explain \\"undo\\" to a newcomer.' in json.dumps(model.requests[0])
    counted, missing, refused = model.results()
    assert counted == "3 lines" and "none.txt" in missing and "uses pnpm" in refused
    session.close()
