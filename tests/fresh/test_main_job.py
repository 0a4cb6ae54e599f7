"""kerf's main job, for tests/fresh/prove to run on an installed kerf that $KERF names."""

from support.model import call, say
from test_highlighting import MAGENTA, wait_coloured


def test_the_set_up_is_sound(kerf):
    checks = {c["name"]: c for c in kerf.run("doctor", "--json").events("reply")[0]["result"]}
    assert checks["sandbox"]["detail"] == "full"
    assert [checks[name]["state"] for name in ("extensions", "grammars", "rg", "git")] == ["ok"] * 4


def test_an_edit_and_a_command_are_shown_applied_and_undone(kerf, model, screen):
    kerf.write("total.py", "def total():\n    return 1\n")
    kerf.commit_all()
    model.script(
        call("read_file", path="total.py"),
        call("write_file", path="total.py", content="def total():\n    return 2\n", overwrite=True),
        call("run_command", command="echo staged > made.txt; touch ~/escaped"),
        say("```python\nwhile ready: pass\n```\n\nFinished."),
    )
    screen.start("mend the total").wait_for("sandbox: full", "return 2")
    screen.answer("y")
    screen.wait_for("made.txt", "y yes")
    assert b"return 2" in kerf.read("total.py") and not (kerf.project / "made.txt").exists()
    screen.answer("y")
    screen.wait_idle("Finished.")
    wait_coloured(screen, "while", MAGENTA)
    assert kerf.read("made.txt") == b"staged\n" and not (kerf.home / "escaped").exists()

    screen.send("/quit")
    assert screen.wait_exit() == 0
    assert kerf.run("undo", "--yes").status == 0
    assert kerf.git("status", "--porcelain") == ""
