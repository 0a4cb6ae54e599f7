"""Allow, ask and deny rules: what each covers, and how they are saved and edited."""

import json

import pytest
from support.model import call, say
from support.sandbox import plant
from support.staging import ask_about, staged


def tool(kerf, name, /, *flags, **arguments):
    return kerf.run("tool", "--json", *flags, name, json.dumps(arguments)).events("tool_result")[0]


def saved(kerf):
    files = kerf.home.glob(".config/kerf/rules/*.json")
    return [json.loads(file.read_text())["permissions"] for file in files]


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("git push", "rules"),
        ("ls && git push origin main | cat", "rules"),
        ("echo $(git push)", "rules"),
        ('echo "`git push`"', "rules"),
        ("cat <(git push)", "rules"),
        ("(cd .; { git push; })", "rules"),
        ("for a in b; do git push; done", "rules"),
        ("A=b /usr/bin/git -C . 'pu'sh", "rules"),
        ("env A=b timeout 5 git push", "rules"),
        ("find . -exec git push \\;", "rules"),
        ("bash -ec 'eval \"git push\"'", "rules"),
        ("a=push; git $a", "cannot tell"),
        ("$(echo git) push", "cannot tell"),
        ("echo git push | sh", "cannot tell"),
        ("git >/dev/null push", "cannot tell"),
        ("gi\\\nt push", "cannot tell"),
        ("echo 'open", "cannot tell"),
        ("echo git push", None),
        ("git stash push", None),
        ('git log --grep "$HOME" # git push', None),
        ("cat <<'END'\n$(git push)\nEND", None),
    ],
)
def test_a_deny_rule_judges_every_part(kerf, command, verdict):
    kerf.settings(permissions={"deny": ["command:git push"]})
    result = kerf.tool("run_command", command=command)
    assert result.get("denied", False) == bool(verdict)
    assert (
        verdict is None or verdict in result["text"] and "deny command:git push" in result["text"]
    )


def test_a_rule_for_a_folders_programs_denies_only_those(kerf):
    kerf.settings(permissions={"deny": ["command:./scripts/*"]})
    for command in "./scripts/go", "scripts/a/go now", f"env {kerf.project}/scripts/go":
        assert kerf.tool("run_command", command=command)["denied"], command
    assert not kerf.tool("run_command", command="echo scripts/go; /bin/true")["error"]


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("touch a", True),
        ("cd . && touch a 2>&1 >/dev/null | tail -5", True),
        ('touch "$(echo a)" > /tmp/log', True),
        ("touch a > out/log", True),
        ("touch a > log", False),
        ("cd sub; touch ../a > out/log", False),
        ("touch a; mkdir b", False),
        ("touch a $(mkdir b)", False),
        ("touch a; sort -o b a", False),
        ("PATH=. touch a", False),
        ("touch() { mkdir b; }; touch a", False),
        ("./touch a", False),
        ("touch a; if", False),
    ],
)
def test_an_allow_rule_must_cover_every_part(kerf, command, allowed):
    kerf.write("out/keep", "")
    rules = ["--allow", "command:touch", "--allow", "write:out/"]
    assert staged(kerf, command, "--no-review", *rules).get("denied", False) != allowed
    assert (kerf.project / "a").exists() == allowed


@pytest.mark.usefixtures("level")
@pytest.mark.parametrize(
    ("command", "plain"),
    [
        ("ls -l *.txt | wc -l", True),
        ("git log --oneline -3; git status; git diff HEAD~0", True),
        ("sed -n 1,2p a.txt && find . -name 'a*' | sort | uniq -c", True),
        ("cat a.txt > b", False),
        ("sed -i d a.txt", False),
        ("find . -delete", False),
        ("git branch new", False),
        ("git diff --output=b", False),
        ("make", False),
    ],
)
def test_without_staging_plain_reads_run_at_once(kerf, command, plain):
    kerf.write("a.txt", "a\n")
    kerf.commit_all()
    result = staged(kerf, command, "--no-review")
    assert (result["error"], result.get("denied", False)) == (not plain, not plain)


@pytest.mark.usefixtures("level")
def test_a_plain_read_cannot_write_whatever_it_starts(kerf):
    kerf.write("a", "a\n")
    kerf.commit_all()
    kerf.git("config", "diff.external", "touch planted; echo tried #")
    kerf.write("a", "b\n")
    assert "tried" in staged(kerf, "git diff", "--no-review")["text"]
    assert not (kerf.project / "planted").exists()


@pytest.mark.parametrize(
    ("rule", "path", "allowed"),
    [
        ("write:src", "src/new/a.c", True),
        ("write:src", "other/a.c", False),
        ("write:*.md", "docs/new/a.md", True),
        ("path:./src/*.c", "src/a.c", True),
        ("read:src", "src/a.c", False),
        ("tool:write_*", "a", True),
        ("tool:write_file", "../a", False),
        ("write:src", "src/link/a", False),
        ("write:**", ".env", False),
        ("write:**", ".git/hooks/pre-commit", False),
        ("write:*.json", ".agents/settings.json", False),
        ("write:.env", ".env", True),
        ("write:.git/info/exclude", ".git/info/exclude", True),
        ("write:~/notes", "~/notes/a", True),
        ("write:~", "~/.ssh/config", False),
    ],
)
def test_a_path_rule_opens_what_is_guarded_only_by_name(kerf, rule, path, allowed):
    (kerf.project / "src").mkdir()
    (kerf.project / "src/link").symlink_to(kerf.home)
    result = tool(kerf, "write_file", "--allow", rule, path=path, content="a")
    assert result.get("denied", False) != allowed, result


def test_a_denied_path_is_closed_to_every_tool_even_in_auto(kerf):
    kerf.write("private/plan", "precious\n")
    kerf.write("vendor/lib.c", "old\n")
    outside = plant(kerf.home, "diary/today")
    kerf.settings(permissions={"deny": ["read:private", "write:Vendor/", "path:~/diary"]})
    assert kerf.tool("read_file", path="private/plan")["denied"]
    assert "precious" not in kerf.tool("grep", pattern="prec")["text"]
    assert "precious" not in kerf.tool("run_command", command=f"grep -r . . {outside}")["text"]
    assert kerf.tool("delete_file", path="vendor/lib.c")["denied"]
    assert kerf.tool("run_command", command="sed -i d vendor/lib.c")["error"]
    assert "deny write:Vendor/" in staged(kerf, "touch a; sed -i d vendor/lib.c")["text"]
    assert kerf.read("vendor/lib.c") == b"old\n" and not (kerf.project / "a").exists()


def test_a_tool_rule_holds_through_call_tool(kerf):
    kerf.settings(permissions={"deny": ["tool:make_dir"], "allow": ["tool:call_tool"]})
    inner = kerf.tool("call_tool", name="make_dir", arguments={"path": "a"})
    assert inner["denied"] and "deny tool:make_dir" in inner["text"]
    kerf.write("b", "")
    moved = {"name": "delete_file", "arguments": {"path": "b"}}
    assert tool(kerf, "call_tool", **moved)["denied"]


def test_an_ask_rule_asks_in_auto_and_offers_no_always(kerf, model, screen):
    kerf.settings(permissions={"ask": ["tool:glob"]})
    model.script(call("glob", pattern="*"), say("Finished."))
    text = screen.start("--auto", "go").wait_for("? glob", "pattern: *", "ask tool:glob", "y yes")
    assert "always" not in text
    screen.answer("y")
    screen.wait_idle("Finished.")


def test_an_allowed_commands_changes_apply_but_for_the_guarded(kerf):
    assert not staged(kerf, "touch a", "--allow=command:touch")["error"]
    assert not staged(kerf, 'python3 -c \'open("b.md", "w")\'', "--allow=write:*.md")["error"]
    assert staged(kerf, "touch .env", "--allow=command:touch")["denied"]
    assert sorted(file.name for file in kerf.project.iterdir()) == ["a", "b.md"]


def test_a_saves_the_rule_that_is_shown(kerf, model, screen):
    write = [call("write_file", path=f"src/{name}", content="a") for name in "ab"]
    run = [call("run_command", command=f"sed -i s/a/b/ src/{name} | tail -1") for name in "ab"]
    model.script(*write, call("run_command", command="cp -r src lib"), say("One."))
    screen.start("go", size=(100, 40)).wait_for("a always", "always means: allow write:./src")
    screen.answer("a")
    screen.wait_for("always means: allow command:cp -r")
    screen.answer("a")
    screen.wait_idle("One.")
    assert saved(kerf) == [{"allow": ["write:./src", "command:cp -r"]}]
    model.script(*run, call("run_command", command="cp -r src more"), say("Two."))
    screen.send("again")
    screen.wait_idle("Two.")
    assert kerf.read("more/b") == b"b"
    kerf.project = kerf.root / "tmp"
    assert tool(kerf, "write_file", path="src/a", content="a")["denied"]


@pytest.mark.parametrize("command", ["python3 -c 'print(1)'", "bash -c make", "env make", "$CC"])
def test_no_rule_is_offered_that_would_allow_anything(model, screen, command):
    assert "always" not in ask_about(screen, model, command, "--no-review").wait_for("y yes")


def test_leaving_the_sandbox_is_saved_for_one_command(kerf, model, screen):
    outside = [call("run_command", command=f"touch -c ~/{n}", outside_sandbox=True) for n in "ab"]
    model.script(*outside, say("Finished."))
    screen.start("--auto", "go").wait_for("allow outside:touch -c")
    screen.answer("a")
    screen.wait_idle("Finished.")
    assert saved(kerf) == [{"allow": ["outside:touch -c"]}]


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_permissions_lists_adds_changes_and_removes(kerf, screen, size):
    settings = kerf.settings(theme="terminal")
    screen.start("--allow", "domain:a.test", size=size).send(
        "/permissions everywhere deny tool:glob"
    )
    screen.wait_for("The rules are saved.")
    assert json.loads(settings.read_text())["permissions"] == {"deny": ["tool:glob"]}
    screen.send("/permissions remove tool:glob")
    screen.wait_for("not among your rules for this folder")
    screen.send("/permissions")
    screen.wait_for("deny   tool:glob", "everywhere", "allow  domain:a.test", "this run")
    screen.press("a")
    screen.send("allow comand:make")
    screen.wait_for('"command:" is probably meant')
    screen.press("C-u")
    screen.send("Allow Command: make test")
    screen.wait_for("allow  command:make test", "this folder")
    screen.press("Enter")
    screen.wait_for("ask    command:make test")
    assert saved(kerf) == [{"ask": ["command:make test"]}]
    screen.press("d")
    screen.wait_gone("command:make test")
    screen.press("Down", "d")
    screen.wait_for("Only your own saved rules")


def test_a_faulty_rule_is_named_and_nothing_runs(kerf):
    run = kerf.run("tool", "--allow", "domain:https://a.test/")
    assert run.status == 2 and "is not a rule" in run.stderr
    kerf.settings(permissions={"deny": ["git push"]})
    run = kerf.run("sandbox", "--", "touch", "a")
    assert run.status == 1 and "settings.json" in run.stderr and '"git push"' in run.stderr


@pytest.mark.parametrize("rule", ["command:git\u00a0 push", "outside:git\u3000push", "read:a\0"])
def test_a_rule_that_only_looks_right_is_refused(kerf, rule):
    kerf.settings(permissions={"deny": [rule]})
    run = kerf.run("sandbox", "--", "true")
    assert run.status == 1 and "invisible character" in run.stderr


@pytest.mark.usefixtures("level")
def test_add_dir_opens_a_second_folder(kerf):
    other = plant(kerf.root, "other/a", "a\n").parent
    kerf.git("init", "--quiet", other)
    flags = ["--auto", "--add-dir", "../other"]
    assert kerf.tool("read_file", path="../other/a")["denied"]
    assert f"{other}/a" in tool(kerf, "grep", *flags, pattern="a", path="../other")["text"]
    assert not tool(kerf, "write_file", *flags, path="../other/b", content="b")["error"]
    assert tool(kerf, "write_file", *flags, path="../other/.git/hooks/a", content="")["denied"]
    assert not staged(kerf, "cd ../other; git add b; git commit -qm B", *flags)["error"]
    staged(kerf, "touch ../beside", *flags)
    assert not (kerf.root / "beside").exists()
    assert kerf.run("tool", "--add-dir", "missing").status == 2


def test_an_added_folder_is_staged_and_undone(kerf, model, screen):
    file = plant(kerf.root, "other/a", "old\n")
    ask_about(screen, model, "echo new > ../other/a", "--add-dir", "../other").wait_for("+ new")
    assert file.read_text() == "old\n" and str(file.parent) in json.dumps(model.requests[0])
    screen.answer("y")
    screen.wait_idle("Finished.")
    assert file.read_text() == "new\n"
    assert kerf.run("undo", "--yes").status == 0 and file.read_text() == "old\n"


@pytest.mark.parametrize("command", ["rm -rf old", "/bin/rm old", "git stash", "git -C . commit"])
def test_no_rule_is_offered_that_would_throw_work_away(kerf, command):
    result = staged(kerf, command, "--no-review")
    assert result["denied"] and "--allow" not in result["text"]


def test_write_rules_judge_what_a_command_changed_in_auto(kerf):
    kerf.write("src/a", "a\n")
    kerf.settings(permissions={"ask": ["write:src/"], "deny": ["write:*.lock"]})
    for command, rule in ("sed -i s/a/b/ src/a", "ask write:src/"), ("> new.lock", "deny write:"):
        result = kerf.tool("run_command", command=command)
        assert result["denied"] and rule in result["text"]
    assert kerf.read("src/a") == b"a\n" and not (kerf.project / "new.lock").exists()
    assert not kerf.tool("run_command", command="echo b > b")["error"] and kerf.read("b") == b"b\n"
    direct = staged(kerf, "touch src/a", "--auto", "--no-review")["text"]
    assert "keeps commands from src" in direct and "outside_sandbox" not in direct


def test_a_rule_for_a_tool_that_is_not_there_is_named(kerf, screen):
    kerf.settings(permissions={"deny": ["tool:run_comand", "tool:write_*"]})
    said = kerf.run("tool").stderr
    assert "tool:run_comand names no tool" in said and "write_" not in said
    screen.start().send("/permissions deny tool:bash")
    screen.wait_for("No tool is named bash.")
