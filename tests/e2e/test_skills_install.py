"""/skill install, /skill remove and /find_skills."""

import json
import os
import subprocess

import pytest
from support.session import Session
from support.skills import commands, link, put, skill, text


@pytest.fixture
def own(kerf):
    return kerf.project / ".agents/skills"


@pytest.fixture
def store(kerf):
    """A folder with two skills."""
    folder = kerf.root / "store"
    pdf = skill(folder / "skills", "pdf", description="Fills in forms.")
    put(pdf / "scripts/fill", "#!/bin/sh\n").chmod(0o755)
    skill(folder / ".claude/skills", "sheets", description="Reads tables and forms.")
    return folder


def git(kerf, folder, *arguments, **options):
    command = ["git", "-C", folder, *arguments]
    return subprocess.check_output(command, env=kerf.env, text=True, **options).strip()


def publish(kerf, folder):
    git(kerf, folder, "init", "--quiet")
    git(kerf, folder, "add", "--all")
    git(kerf, folder, "commit", "--quiet", "--message", "Add")
    return f"file://{folder}"


def install(kerf, words):
    return kerf.run("exec", "--auto", "--allow", "write:.agents/", f"/skill install {words}")


def clones(kerf):
    return list((kerf.root / "tmp").glob("kerf-skills-*"))


def test_install_asks_which_shows_a_diff_and_can_be_undone(kerf, store, own):
    session = Session(kerf, mode="auto")
    session.send("prompt", text=f"/skill install {publish(kerf, store)}")
    question = session.until("approval")
    assert question["options"] == ["sheets: Reads tables and forms.", "pdf: Fills in forms."]
    session.send("answer", id=question["id"], allow=True, choices=[1])
    preview = session.until("approval")
    assert "Do the thing." in json.dumps(preview["files"]) and not own.exists()
    assert "(2 files) scripts/fill is a program." in session.latest("notice")["text"]
    session.turn("answer", id=preview["id"], allow=True)
    assert session.latest("command_end")["markdown"] == "Installed `pdf` in `.agents/skills/pdf`."
    assert "pdf" in commands(session) and os.listdir(own) == ["pdf"]
    assert os.access(own / "pdf/scripts/fill", os.X_OK) and not clones(kerf)
    session.close()
    assert kerf.run("undo", "--yes").status == 0 and not (own / "pdf").exists()


def test_install_and_removal_for_the_user_wait_for_a_yes(kerf, store):
    session = Session(kerf, mode="auto")
    target = kerf.home / ".agents/skills/pdf/SKILL.md"
    add, remove = f"/skill install {store} pdf --user", "/skill remove pdf"
    for prompt, allow, there in [
        (add, False, False),
        (add, True, True),
        (remove, False, True),
        (remove, True, False),
    ]:
        session.send("prompt", text=prompt)
        session.turn("answer", id=session.until("approval")["id"], allow=allow)
        assert target.exists() == there == ("pdf" in commands(session))
    assert "comes with kerf" in session.turn("prompt", text="/skill remove debugging")["message"]
    session.close()


def test_without_a_screen_names_and_a_rule_are_needed(kerf, store, own):
    run = install(kerf, store)
    assert run.status == 1 and "It has 2 skills" in run.stderr and "- pdf: Fills" in run.stderr
    assert "There are: sheets, pdf" in install(kerf, f"{store} word").stderr
    assert kerf.run("exec", "--auto", f"/skill install {store} --all").status == 1
    assert not own.exists()
    assert install(kerf, f"{store} --all").status == 0
    assert sorted(os.listdir(own)) == ["pdf", "sheets"]


def test_installing_again_updates(kerf, store, own):
    source = store / "skills/pdf"
    put(source / ".env", "TOKEN=1")
    assert ".env is left out" in install(kerf, source).stderr and not (own / "pdf/.env").exists()
    assert "has not changed" in install(kerf, source / "SKILL.md").stdout
    (source / "scripts/fill").unlink()
    skill(source.parent, "pdf", body="Newer.")
    assert "It replaces" in install(kerf, source).stderr
    assert (
        os.listdir(own / "pdf") == ["SKILL.md"] and "Newer." in (own / "pdf/SKILL.md").read_text()
    )


def test_forms_of_address(kerf, store, own):
    link(store / "skills/pdf/shared.md", "../../shared.md")
    put(store / "shared.md", "Shared.")
    url = publish(kerf, store)
    assert install(kerf, f"{url}#skills/pdf").status == 0
    assert not (own / "pdf/shared.md").is_symlink()
    assert (own / "pdf/shared.md").read_text() == "Shared."

    git(kerf, store, "checkout", "--quiet", "-b", "next")
    skill(store / "skills", "newer")
    publish(kerf, store)
    git(kerf, store, "checkout", "--quiet", "main")
    kerf.git("config", "--global", f"url.{url}.insteadOf", "https://forge.invalid/team/store")
    assert install(kerf, "https://forge.invalid/team/store/tree/next/skills/newer").status == 0

    put(kerf.root / "Solo Skill/SKILL.md", "No front matter.")
    assert install(kerf, f'"{publish(kerf, kerf.root / "Solo Skill")}"').status == 0
    assert sorted(os.listdir(own)) == ["newer", "pdf", "solo-skill"]
    assert os.listdir(own / "solo-skill") == ["SKILL.md"]


def test_a_clone_runs_no_hook_or_filter(kerf, store, own):
    mark = kerf.root / "ran"
    put(store / ".gitattributes", "* filter=mine\n")
    url = publish(kerf, store)
    for hook in "post-checkout", "reference-transaction", "post-index-change":
        put(kerf.home / "hooks" / hook, f"#!/bin/sh\ntouch {mark}\n").chmod(0o755)
    kerf.git("config", "--global", "core.hooksPath", str(kerf.home / "hooks"))
    kerf.git("config", "--global", "filter.mine.smudge", f"touch {mark}; cat")
    assert install(kerf, f"{url} pdf").status == 0
    assert (own / "pdf/SKILL.md").exists() and not mark.exists()


def test_bad_sources_are_refused_with_the_cause(kerf, store, own):
    put(kerf.home / "diary.md", text("diary"))
    link(skill(store, "leaky") / "notes.md", kerf.home / "diary.md")
    link(store / "linked/SKILL.md", kerf.home / "diary.md")
    put(skill(store, "heavy") / "data", bytes(11 << 20))
    crowded = skill(store, "crowded")
    for number in range(501):
        put(crowded / str(number), "")
    url, session = publish(kerf, store), Session(kerf)
    for words, cause in {
        "": "Usage:",
        f"--upload-pack=true {url}": "Usage:",
        "ext::true": "neither a folder nor a git URL",
        "nowhere": "neither a folder nor a git URL",
        f"{url}-gone": "git failed",
        f"{store}#../home": "leads out",
        f"{store}#absent": "no folder absent",
        f"{store}#skills/pdf/scripts": "It has no skill",
        f"{store}#linked": "outside the source",
        f"{url} leaky": "notes.md: It links to a place outside the source",
        f"{store} heavy": "data: It is over 10240 KiB",
        f"{store} crowded": "over 500 files",
    }.items():
        assert cause in session.turn("prompt", text=f"/skill install {words}")["message"]
    assert not own.exists() and not clones(kerf)
    session.close()


def test_a_huge_repository_is_not_written_out(kerf, store):
    url = publish(kerf, store)
    tree = git(kerf, store, "rev-parse", "HEAD^{tree}")
    for _ in range(3):
        entries = "".join(f"040000 tree {tree}\t{number}\n" for number in range(30))
        tree = git(kerf, store, "mktree", input=entries)
    git(kerf, store, "update-ref", "HEAD", git(kerf, store, "commit-tree", "-m", "Grow", tree))
    assert "over 50000 files" in install(kerf, url).stderr and not clones(kerf)


def test_find_says_how_to_set_up_a_source(kerf):
    run = kerf.run("exec", "/find_skills BUG")
    assert "`debugging`" in run.stdout and "scaffolding" not in run.stdout
    assert '"sources"' in run.stdout


def test_find_searches_the_sources_and_offers_what_is_new(kerf, store, own):
    skill(own, "sheets", description="My forms.")
    skill(kerf.home / "team", "tax", description="Tax forms.")
    skill(kerf.home / "team", "other")
    sources = ["~/gone", publish(kerf, store), "~/team"]
    kerf.settings(extension_settings={"skills": {"sources": sources}})
    run = kerf.run("exec", "/find_skills forms")
    assert all(f"`{name}`" in run.stdout for name in ("sheets", "pdf", "tax"))
    assert "`other`" not in run.stdout and "Cannot use ~/gone" in run.stderr

    session = Session(kerf)
    session.send("prompt", text="/find_skills forms")
    question = session.until("approval")
    assert question["options"] == ["pdf: Fills in forms.", "tax: Tax forms."]
    session.send("answer", id=question["id"], allow=True, choices=[0, 1])
    session.turn("answer", id=session.until("approval")["id"], allow=True)
    assert sorted(os.listdir(own)) == ["pdf", "sheets", "tax"] and not clones(kerf)
    session.close()


def test_on_the_screen_an_installed_skill_is_in_the_menu(kerf, store, screen):
    screen.start()
    screen.send(f"/skill install {store} pdf")
    screen.wait_for("Apply these", "Do the thing.")
    screen.answer("y")
    screen.wait_for("Installed pdf")
    screen.type("/pd")
    screen.wait_for("/pdf", "[TASK]")
