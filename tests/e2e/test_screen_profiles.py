import fcntl
import json
import os
from pathlib import Path

from support.kerf import wait_until
from support.model import say
from support.screen import Screen


def test_status_line_names_it_and_history_and_settings_go_to_it(screen, model, kerf):
    assert kerf.run("profile", "create", "work").status == 0
    model.script(say("Hello."))
    screen.start("--profile", "work").send("a work prompt")
    screen.wait_idle("Hello.", "[work]  Normal")
    screen.send("/settings icons on")
    own = kerf.home / ".config/kerf/profiles/work/settings.json"
    wait_until(lambda: json.loads(own.read_text()) == {"icons": True})
    state = kerf.home / ".local/state/kerf"
    assert "a work prompt" in (state / "profiles/work/history.jsonl").read_text()
    assert not (state / "history.jsonl").exists()
    assert not (kerf.home / ".config/kerf/settings.json").exists()


def test_two_kerfs_saving_settings_at_once_lose_nothing(screen, kerf):
    file = kerf.settings(max_output=70)
    other = Screen(kerf)
    lock = os.open(file.parent, os.O_RDONLY)
    try:
        screen.start()
        other.start()
        fcntl.flock(lock, fcntl.LOCK_EX)
        screen.send("/settings icons on")
        other.send("/settings vi on")
        waiting = f":{os.fstat(lock).st_ino} "
        wait_until(lambda: Path("/proc/locks").read_text().count(waiting) == 3)
        file.write_text('{"max_output": 80}')
        fcntl.flock(lock, fcntl.LOCK_UN)
        # Each reading parses, so no save is ever seen half made.
        wait_until(lambda: len(json.loads(file.read_text())) == 3)
        assert json.loads(file.read_text()) == {"max_output": 80, "icons": True, "vi": True}
    finally:
        os.close(lock)
        other.close()
