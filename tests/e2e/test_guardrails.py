import pytest
from support.model import call, calls, say
from support.requests import is_subagent, route

PRICES = {"price_input": 1000, "price_output": 0}  # A dollar a reply.


def warned(model):
    return [result.partition("[kerf: ")[2].partition(". ")[0] for result in model.results()]


def failing(command="false"):
    return call("run_command", command=command)


def test_the_same_failing_call_is_warned_of_whatever_the_order_of_its_keys(kerf, model):
    turned = calls(("read_file", '{"limit": 1, "path": "no"}'))
    model.script(call("read_file", path="no", limit=1), turned, say("Oh."))
    kerf.run("exec", "go")
    assert warned(model) == ["", "read_file has failed with the same arguments 2 times"]


@pytest.mark.parametrize(
    "change", [call("write_file", path="a", content="x"), failing("echo x > a; false")]
)
def test_a_changed_file_makes_it_another_try(kerf, model, change):
    kerf.commit_all()
    kerf.settings(same_tool_warn=9)
    model.script(failing(), change, failing(), failing(), say("Oh."))
    kerf.run("exec", "--auto", "go")
    assert [bool(warning) for warning in warned(model)] == [False, False, False, True]


def test_one_tool_failing_is_warned_of_until_it_succeeds_or_the_turn_ends(kerf, model):
    steps = [failing(f"exit {n}") for n in (1, 2, 3, 0, 4, 5)]
    model.script(*steps, say("Oh."), failing("exit 6"), say("Oh."))
    kerf.run("exec", "--auto", "go")
    kerf.run("exec", "--auto", "--continue", "go")
    assert warned(model) == ["", "", "run_command has failed in a row 3 times", "", "", "", ""]


def test_a_read_is_warned_of_only_if_its_result_is_the_same(kerf, model):
    kerf.write("a", "one")
    model.script(
        call("read_file", path="a"),
        lambda _: kerf.write("a", "two") and call("read_file", path="a"),
        call("read_file", path="a"),
        say("Oh."),
    )
    kerf.run("exec", "go")
    assert warned(model) == ["", "", "read_file has given this same result 2 times"]


@pytest.mark.parametrize(
    ("step", "count", "setting"),
    [
        (lambda _: failing(), 5, "same_call_stop"),
        (lambda request: failing(f"exit {len(request['messages'])}"), 8, "same_tool_stop"),
        (lambda _: call("list_file"), 5, "same_read_stop"),
    ],
)
@pytest.mark.parametrize("guardrails", ["stop", "warn", "off"])
def test_hard_stops_are_opt_in(kerf, model, step, count, setting, guardrails):
    kerf.settings(guardrails=guardrails)
    model.script(*[step] * 9, say("Oh."))
    (end,) = kerf.run("exec", "--auto", "--json", "go").events("turn_end")
    assert any(warned(model)) == (guardrails != "off")
    if guardrails == "stop":
        assert (end["reason"], len(model.requests)) == ("limit", count) and setting in end[
            "message"
        ]
    else:
        assert end["reason"] == "done"


def test_the_cost_budget_pauses_and_can_be_lifted(kerf, model):
    kerf.settings(max_cost=2.5, **PRICES)
    model.script(*[call("glob", pattern=name) for name in "abcd"], say("Done."))
    run = kerf.run("exec", "go")
    assert run.status == 1 and "$3.00 (max_cost)" in run.stderr and len(model.requests) == 3
    assert kerf.run("exec", "--continue", "continue").stdout == "Done.\n"


def test_subagents_count_towards_it_and_stop_at_it(kerf, model):
    kerf.settings(max_cost=4, **PRICES)

    def subagent(request):
        return say("So far.") if "tool_choice" in request else call("list_file")

    route(model, call("task", prompt="go"), subagent=subagent)
    assert "max_cost" in kerf.run("exec", "go").stderr
    assert 4 <= sum(map(is_subagent, model.requests)) <= 5


def test_a_cost_budget_without_prices_is_pointed_out(kerf, model):
    kerf.settings(max_cost=1)
    model.script(say("Hi."))
    assert "max_cost does nothing" in kerf.run("exec", "go").stderr


def test_a_write_that_changes_nothing_says_so_and_is_warned_of(kerf, model):
    writes = [call("write_file", path="a", content="x", overwrite=True) for _ in range(3)]
    model.script(*writes, say("Oh."))
    kerf.run("exec", "--auto", "go")
    assert [bool(warning) for warning in warned(model)] == [False, False, True]
    assert model.results()[1] == "a has this content already, so nothing changed."
