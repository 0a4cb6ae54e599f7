import json
import threading

import pytest
from support.kerf import wait_until
from support.model import Reply, call, chunk, ending, say

SIZES = [(80, 24), (160, 50)]
BLUR, FOCUS = "\x1b[O", "\x1b[I"


def talk(screen, model, prompt, answer):
    model.script(say(answer))
    screen.send(prompt)
    screen.wait_idle(answer)


def saved(kerf, model, prompt, answer):
    model.script(say(answer))
    return kerf.run("exec", "--json", prompt).events("session")[0]["id"]


def wait_header(screen, *texts):
    screen.wait(lambda shown: all(text in shown.splitlines()[0] for text in texts), texts)


@pytest.mark.parametrize("size", SIZES)
def test_live_sessions_are_marked_and_cycled(screen, model, size):
    release = threading.Event()
    model.script(Reply([release, chunk({"content": "Slow answer."}), *ending()]))
    screen.start(size=size).send("slow")
    wait_until(lambda: model.requests)
    model.script(call("write_file", path="a", content="a\n"), say("Written."))
    screen.send("/new edit")
    wait_header(screen, "1 slow ◐", "2 edit ?")
    release.set()
    wait_header(screen, "1 slow ●")
    screen.type("half a draft")
    screen.press("C-x")
    text = screen.wait_for("Slow answer.")
    assert "●" not in text and "half a draft" not in text and "y yes" not in text
    screen.press("C-x")
    screen.wait_for("half a draft")
    screen.answer("y")
    screen.wait_idle("Written.")
    assert [message["content"] for message in model.requests[1]["messages"][1:]] == ["edit"]


def test_a_key_cannot_answer_a_question_that_it_brought_into_view(screen, model, kerf):
    model.script(call("write_file", path="a", content="a\n"))
    screen.start().send("edit")
    screen.wait_for("y yes")
    screen.send("/new")
    screen.wait_for("What should kerf do?")
    screen.type("\x18y")
    screen.wait_for("> y", "y yes")
    assert not (kerf.project / "a").exists()


def test_clear_close_and_resume_by_title(screen, model):
    talk(screen.start(), model, "first", "One.")
    screen.send("/rename Größe fix")
    wait_header(screen, "Größe fix")
    screen.send("/clear")
    screen.wait_gone("One.")
    talk(screen, model, "second", "Two.")
    assert len(model.requests[-1]["messages"]) == 2
    screen.send("/resume GRÖSSE FIX")
    screen.wait_for("One.", "1 second", "2 Größe fix")
    screen.send("/resume second")
    assert "3 " not in screen.wait_for("Two.").splitlines()[0]
    screen.send("/close")
    screen.wait_for("One.")
    screen.wait_gone("second")


def test_a_working_session_is_not_closed(screen, model):
    model.script(Reply([threading.Event()]))
    screen.start().send("slow")
    wait_until(lambda: model.requests)
    screen.send("/clear")
    screen.wait_for("This session is working", "> slow")


def test_titles_from_the_model_and_before_the_first_prompt(screen, model, kerf):
    screen.start().send("/rename")
    screen.wait_for("Nothing has been saved")
    screen.send("/rename early")
    wait_header(screen, "early")
    assert not kerf.journals()
    talk(screen, model, "about apples", "Red.")
    screen.quit()
    model.script(say('**"Apple colours."**\nMore.'))
    screen.start("--resume", "early").send("/rename")
    wait_header(screen, "kerf  Apple colours ─")
    assert "about apples" in model.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize("size", SIZES)
def test_picker_searches_and_previews(screen, model, kerf, size):
    saved(kerf, model, "about apples", "They are Crisp.")
    saved(kerf, model, "about pears", "They are soft.")
    screen.start(size=size).wait_for("Recent", "just now  about pears", "about apples")
    screen.send("/resume")
    screen.wait_for("Resume a session", "They are soft.")
    screen.press("Down")
    screen.wait_for("They are Crisp.")
    screen.type("nothing")
    screen.wait_for("No saved session matches")
    screen.press("C-u")
    screen.send("crisp about")
    screen.wait_gone("Resume a session")
    wait_header(screen, "kerf  about apples")


def test_export_in_each_format_and_never_over_a_file(screen, model, kerf):
    content = "```\n\x1b[2J\n"
    model.script(call("write_file", path="a.md", content=content), say("**Done.**"))
    screen.start("--auto", "write it").wait_idle("Done.")
    for arguments, name in [("out.md", "out.md"), ("TXT out", "out"), ("json", ".json")]:
        screen.send(f"/export {arguments}")
        screen.wait(lambda text, name=name: f"{name}\n" in text.replace(" \n", "\n"))
    wait_until(lambda: list(kerf.project.glob("kerf-*.json")))
    markdown, text = kerf.read("out.md").decode(), kerf.read("out").decode()
    assert markdown.startswith("# write it\n\n## You:\n\nwrite it\n\n````diff\nadded a.md\n")
    assert markdown.endswith("## kerf:\n\n**Done.**\n")
    assert "    +␛[2J\n" in text and "    ✓ write_file  a.md\n" in text
    events = json.loads(next(kerf.project.glob("kerf-*.json")).read_text())["events"]
    assert json.loads(events[1]["calls"][0]["arguments"])["content"] == content
    screen.send("/export a.md")
    screen.wait_for("a.md already exists")
    screen.send("/export pdf")
    screen.wait_for("must be md, json or txt")


def test_side_pane_lists_changes_when_wide(screen, model, kerf):
    kerf.write("src/old.py", "a\nb\n")
    kerf.write("gone", "x\n")
    model.script(
        call("edit_file", path="src/old.py", edits=[{"oldString": "a", "newString": "c\nd"}]),
        call("write_file", path="brief", content="x\n"),
        call("delete_file", path="brief"),
        call("delete_file", path="gone"),
        say("Done."),
    )
    screen.start("--auto", "go", size=(160, 50)).wait_idle("Done.")
    pane = [" ".join(line[120:].split()) for line in screen.lines()[1:4]]
    assert pane == ["│ Changed 2", "│ D gone -1", "│ M src/old.py +2 -1"]
    screen.resize(80, 24)
    screen.wait_gone("Changed")


def test_the_branch_shows_during_a_turn_that_starts_with_kerf(screen, model, kerf):
    kerf.commit_all()
    model.script(call("write_file", path="a", content="b"))
    screen.start("go").wait_for("Apply this change?", "main  Normal")


@pytest.mark.parametrize("size", SIZES)
def test_status_line(screen, model, kerf, size):
    kerf.commit_all()
    kerf.settings(context_window=200_000, price_input=3, price_output=15, price_cache_read=0.3)
    cached = {"prompt_tokens_details": {"cached_tokens": 40_000}}
    model.script(say("Hi.", usage={"prompt_tokens": 50_000, "completion_tokens": 2000, **cached}))
    screen.start("hello", size=size).wait_for("test-model  context 26%", "$0.07", "main  Normal")
    assert size[0] == 80 or "cache 80%" in screen.lines()[-1]
    kerf.git("checkout", "--quiet", "--detach")
    screen.type(FOCUS)
    screen.wait_for(kerf.git("rev-parse", "--short", "HEAD").strip())


@pytest.mark.parametrize(("how", "bells"), [("bell", 1), ("desktop", 2), ("off", 0)])
def test_only_an_unfocused_kerf_calls(screen, model, kerf, how, bells):
    kerf.settings(notify=how)
    screen.start().type(FOCUS)
    start = len(screen.output())
    talk(screen, model, "watched", "One.")
    screen.type(BLUR)
    talk(screen, model, "unwatched", "Two.")
    screen.quit()
    output = wait_until(lambda: b"To resume" in screen.output() and screen.output())[start:]
    assert output.count(b"\a") == bells
    assert (b"]9;kerf has finished: watched\a" in output) == (how == "desktop")


@pytest.mark.parametrize("size", SIZES)
def test_settings_show_their_source_and_are_saved(screen, kerf, size):
    file = kerf.settings(Max_Output=7, later="kept")
    screen.start("--model", "flagged", size=size).send("/settings max_output")
    rows = [line.split() for line in screen.wait_for("Settings", "tokens in one").splitlines()]
    assert ["model", "flagged", "flag"] in rows and ["model_style", "openai", "default"] in rows
    assert ["›", "max_output", "7", "settings.json"] in rows
    assert ["api_key", "••••••••", "environment"] in rows
    screen.send("\rx")
    screen.wait_for("must be a whole number")
    screen.send("\x7f0")
    screen.wait_for("It counts from the next session")
    assert json.loads(file.read_text()) == {"later": "kept", "max_output": 70}
    screen.press("DC")
    wait_until(lambda: json.loads(file.read_text()) == {"later": "kept"})


def test_saving_keeps_a_link_and_spares_a_broken_file(screen, kerf):
    target = kerf.settings().rename(kerf.home / "dotfile")
    link = kerf.home / ".config/kerf/settings.json"
    link.symlink_to(target)
    screen.start().send("/settings model other")
    screen.wait_for("Saved, but the environment overrides it")
    assert link.is_symlink() and json.loads(target.read_text()) == {"model": "other"}
    target.write_text('{"a":1,}')
    screen.resize(200, 24)
    screen.send("/settings icons on")
    screen.wait_for("not valid JSON at line 1")
    assert target.read_text() == '{"a":1,}'


@pytest.mark.parametrize(("command", "shown"), [("/settings", "theme"), ("/resume", "just now")])
def test_panes_in_a_tiny_window(screen, model, kerf, command, shown):
    saved(kerf, model, "apples", "Red.")
    screen.start(size=(20, 5), ready="Normal").send(command)
    screen.wait_for(shown, "›")
