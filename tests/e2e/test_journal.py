import json
import random
import shutil
import signal
import stat
import threading
from pathlib import Path

import pytest
from support.disk import SmallDisk
from support.kerf import wait_until
from support.model import Reply, call, calls, chunk, say


def spoken(request):
    return [message["content"] for message in request["messages"][1:]]


def begin(kerf, model, prompt="one"):
    model.script(say("1"))
    return kerf.run("exec", "--json", prompt).events("session")[0]["id"]


def go_on(kerf, model, *flags):
    model.script(say("2"))
    run = kerf.run("exec", *(flags or ["--continue"]), "two")
    assert run.status == 0, run
    return run


def test_continue_takes_the_latest_and_resume_an_id(kerf, model):
    first = begin(kerf, model)
    begin(kerf, model, "other")
    go_on(kerf, model)
    assert spoken(model.requests[-1]) == ["other", "1", "two"]
    go_on(kerf, model, "--resume", first[:8].upper())
    assert spoken(model.requests[-1]) == ["one", "1", "two"]


@pytest.mark.parametrize("flags", [["--continue"], ["--resume", "abc"], ["--resume", "../../a"]])
def test_missing_session_is_an_error(kerf, flags):
    kerf.write("a.jsonl", "{}\n")
    run = kerf.run("exec", *flags, "hi")
    assert run.status == 1 and "There is no session" in run.stderr


def test_sessions_are_private_and_ignored_by_git(kerf, model):
    kerf.commit_all()
    begin(kerf, model)
    assert kerf.git("status", "--porcelain") == ""
    assert stat.S_IMODE(kerf.journals()[0].stat().st_mode) == 0o600


def test_history_repeats_the_events(kerf, model):
    model.script(call("write_file", path="a", content="a\n"), say("1"))
    passing = ("session", "turn_start", "delta")
    kept = [
        e for e in kerf.run("exec", "--auto", "--json", "one").events() if e["type"] not in passing
    ]
    assert go_on(kerf, model, "--continue", "--json").events("history")[0]["records"] == kept


def test_large_payload_sits_beside_the_file(kerf, model):
    begin(kerf, model, "é" * 50_000)
    assert kerf.journals()[0].stat().st_size < 20_000
    go_on(kerf, model)
    assert spoken(model.requests[-1])[0] == "é" * 50_000
    shutil.rmtree(kerf.journals()[0].with_suffix(""))
    assert "1 damaged line" in go_on(kerf, model).stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data + b'{"ty',
        lambda data: data + b"\0" * 100,
        lambda data: data.replace(b"\n", b"\n\0\0\0\n", 1),
        lambda data: data.replace(b"\n", b"\n\0\0\0", 1),
        lambda data: data.replace(b"\n", b"\n[1]\n", 1),
        lambda data: b"garbage" + data,
    ],
)
def test_damage_loses_no_good_record(kerf, model, damage):
    begin(kerf, model)
    [file] = kerf.journals()
    damaged = damage(file.read_bytes())
    file.write_bytes(damaged)
    assert "1 damaged line" in go_on(kerf, model).stderr
    go_on(kerf, model)
    assert spoken(model.requests[-1]) == ["one", "1", "two", "2", "two"]
    assert "You are kerf" in model.requests[-1]["messages"][0]["content"]
    assert file.read_bytes().startswith(damaged)


def test_file_that_went_through_an_editor(kerf, model):
    begin(kerf, model)
    [file] = kerf.journals()
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert go_on(kerf, model).stderr == ""
    assert go_on(kerf, model).stderr == ""
    assert spoken(model.requests[-1]) == ["one", "1", "two", "2", "two"]


def test_any_mangling_still_gives_a_valid_request(kerf, model):
    model.script(calls(("list_file", {}), ("write_file", {"path": "a", "content": "a"})), say("1"))
    kerf.run("exec", "--auto", "one")
    [file] = kerf.journals()
    original = file.read_text().splitlines()
    rng = random.Random(1)
    for _ in range(25):
        records = [json.loads(line) for line in rng.choices(original, k=12)]
        for record in rng.sample(records, 6):
            key = rng.choice([*record.keys() - {"format"}, "blobs"])
            record[key] = rng.choice([None, 7, "", [], [7, {}], {"text": "../x"}])
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        go_on(kerf, model)


def test_file_of_a_later_format_is_left_alone(kerf):
    file = kerf.write(".agents/sessions/a.jsonl", '{"type":"header","format":99}\n')
    run = kerf.run("exec", "--continue", "hi")
    assert run.status == 1 and "later version" in run.stderr
    assert file.read_text().count("\n") == 1


def test_first_format_still_opens(kerf, model):
    shutil.copytree(Path(__file__).parent / "stored/sessions-1", kerf.project / ".agents/sessions")
    assert go_on(kerf, model).stderr == ""
    *earlier, news = spoken(model.requests[-1])
    assert earlier[-3:] == ["Created a.txt (6 B).", "Done.", "two"]
    assert "More tools" in news and "ask_user" in news


def test_one_writer_only_and_a_killed_one_lets_go(kerf, model):
    model.script(Reply([chunk({"content": "par"}), threading.Event()]))
    first = kerf.start("exec", "one")
    wait_until(lambda: model.requests)
    second = kerf.run("exec", "--continue", "two")
    assert second.status == 1 and "already open" in second.stderr
    first.kill()
    first.wait()
    go_on(kerf, model)
    assert "one" in str(spoken(model.requests[-1]))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_stopped_during_a_call_resumes_without_running_it_again(kerf, model, number):
    slow = ("run_command", {"command": "echo ran >> log; sleep 99"})
    model.script(calls(slow, ("write_file", {"path": "later", "content": "x"})))
    process = kerf.start("exec", "--auto", "one")
    wait_until((kerf.project / "log").exists)
    process.send_signal(number)
    process.wait()
    go_on(kerf, model, "--continue", "--auto")
    assert ["interrupted" in result.lower() for result in model.results()] == [True, True]
    assert kerf.read("log") == b"ran\n" and not (kerf.project / "later").exists()


def test_file_deleted_while_open_comes_back(kerf, model):
    def clean(_):
        shutil.rmtree(kerf.project / ".agents")
        return say("1")

    model.script(clean)
    kerf.run("exec", "one")
    go_on(kerf, model)
    assert spoken(model.requests[-1]) == ["one", "1", "two"]


def test_planted_link_is_not_written_through(kerf, model):
    (kerf.project / ".agents").symlink_to(kerf.home)
    model.script(say("1"))
    run = kerf.run("exec", "one")
    assert (run.status, run.stdout) == (0, "1\n") and "will not be kept" in run.stderr
    assert not (kerf.home / "sessions").exists()


@pytest.fixture
def disk(kerf):
    with SmallDisk(kerf, kerf.project) as small:
        yield small


def test_full_disk_leaves_no_file_half_written(kerf, disk):
    (disk.folder / "a").write_text("old")
    arguments = json.dumps({"path": "a", "content": "x" * 300_000, "overwrite": True}).encode()
    run = kerf.run("tool", "--auto", "write_file", "-", stdin=arguments, prefix=disk.prefix)
    assert run.status == 1 and "No space left on device. Nothing was changed." in run.stderr
    assert {file.name: file.read_text() for file in disk.folder.iterdir()} == {"a": "old"}


def test_full_disk_stops_the_turn_and_the_session_resumes(kerf, model, disk):
    def fill(_):
        disk.fill()
        return calls(("delete_file", {"path": "filler"}), text="long " * 15_000)

    model.script(fill, say("2"))
    run = kerf.run("exec", "--auto", "one", prefix=disk.prefix)
    assert run.status == 1 and "Cannot save the session" in run.stderr
    assert "No space left on device" in run.stderr
    (disk.folder / "filler").unlink()
    run = kerf.run("exec", "--continue", "two", prefix=disk.prefix)
    assert (run.status, run.stderr) == (0, "")
    assert "one" in str(spoken(model.requests[-1]))


@pytest.mark.parametrize("waiting", ["a", "b"])
def test_reads_beside_a_waiting_one_are_resumed_with_it(kerf, model, screen, waiting):
    begin(kerf, model)
    wanted = [{"id": n, "name": "read_file", "arguments": json.dumps({"path": n})} for n in "ab"]
    records = [
        {"type": "user", "text": "read"},
        {"type": "assistant", "text": "", "stop": "calls", "calls": wanted},
        *({"type": "tool_start", "call_id": n, "name": "read_file", "subject": n} for n in "ab"),
        {"type": "waiting", "call_id": waiting},
    ]
    [file] = kerf.journals()
    file.write_text(file.read_text() + "".join(json.dumps(record) + "\n" for record in records))
    for name in "ab":
        kerf.write(name, name)
    model.script(say("Finished."))
    assert screen.start("--continue").wait_for("Finished.").count("read_file") == 2
    assert model.results() == ["1: a", "1: b"]
    assert file.read_text().count('"tool_start"') == 2


def test_lost_system_prompt_is_made_again(kerf, model):
    kerf.write("AGENTS.md", "A rule.\n" * 6000)
    begin(kerf, model)
    shutil.rmtree(kerf.journals()[0].with_suffix(""))
    go_on(kerf, model)
    assert "A rule." in model.requests[-1]["messages"][0]["content"]
