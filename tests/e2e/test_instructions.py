import pytest
from support.model import call, say


def system_prompt(kerf, model, **options):
    model.script(say("hi"))
    run = kerf.run("exec", "hi", **options)
    return model.requests[-1]["messages"][0]["content"], run.stderr


def test_own_then_root_down_to_the_working_folder(kerf, model):
    (kerf.settings().parent / "AGENTS.md").write_text("<own>")
    (kerf.root / "AGENTS.md").write_text("<above>")
    kerf.write("AGENTS.md", "<root>")
    kerf.write("CLAUDE.md", "<shadowed>")
    kerf.write("a/CLAUDE.md", "<claude>")
    kerf.write("a/AGENTS.override.md", "<override>")
    kerf.write("a/b/AGENTS.md", "<deeper>")
    kerf.commit_all()
    system, _ = system_prompt(kerf, model, cwd=kerf.project / "a")
    found = [word for word in system.split() if word.startswith("<")]
    assert found == ["<own>", "<root>", "<claude>", "<override>"]


@pytest.mark.parametrize("content", ["\ufeffa\nb", "a\r\nb\r\n", "a\rb\r", "\n\na\nb\n\n"])
@pytest.mark.parametrize("name", ["AGENTS.md", "agents.md"])
def test_file_as_people_save_it(kerf, model, name, content):
    kerf.write(name, content)
    assert system_prompt(kerf, model)[0].endswith(f"# Instructions from {name}\n\na\nb")


def test_deeper_file_is_told_once_when_first_touched(kerf, model):
    kerf.write("a/AGENTS.md", "<deeper>")
    kerf.write("a/b/file", "text")
    read = {"path": "a/b/file"}
    model.script(call("read_file", **read), say("1"), call("read_file", **read), say("2"))
    kerf.run("exec", "hi")
    kerf.run("exec", "--continue", "again")
    assert ["<deeper>" in str(request) for request in model.requests[:2]] == [False, True]
    assert str(model.requests[-1]).count("<deeper>") == 1


def test_long_file_is_cut_between_characters(kerf, model):
    kerf.write("AGENTS.md", "x" + "é" * 1_000_000)
    system, warnings = system_prompt(kerf, model)
    assert system.count("é") == 32767 and "\ufffd" not in system
    assert "64 KiB" in warnings


@pytest.mark.parametrize("target", ["../home/diary", ".env"])
def test_link_cannot_leak_a_file(kerf, model, target):
    kerf.write(target, "<private>")
    (kerf.project / "AGENTS.md").symlink_to(target)
    system, warnings = system_prompt(kerf, model)
    assert "<private>" not in system and "AGENTS.md is ignored" in warnings


def test_link_within_the_project_is_followed(kerf, model):
    kerf.write("docs/rules.md", "<rules>")
    (kerf.project / "AGENTS.md").symlink_to("docs/rules.md")
    assert "<rules>" in system_prompt(kerf, model)[0]


def test_file_that_is_not_text_is_named(kerf, model):
    kerf.write("AGENTS.md", "rules".encode("utf-16"))
    assert "AGENTS.md is ignored: it is not UTF-8" in system_prompt(kerf, model)[1]
