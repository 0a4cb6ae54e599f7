"""Plays the scene of the README's picture. scripts/showcase runs it."""

import sys
import tempfile
from pathlib import Path

from screenshot import render
from support.kerf import Kerf
from support.model import Model, calls
from support.screen import Screen

TOTAL = """from decimal import Decimal


def calc(lines: list[Line], rate: Decimal) -> Decimal:
    net = Decimal(0)
    for line in lines:
        net += round(line.price * line.count, 2)
    return round(net * (1 + rate), 2)
"""
CHECKOUT = """from cart.total import calc


def checkout(cart: Cart) -> Receipt:
    return Receipt(cart, calc(cart.lines, VAT))
"""
EDIT = {"oldString": "round(line.price * line.count, 2)", "newString": "line.price * line.count"}
RENAME = r"sed -i 's/\bcalc\b/gross_total/g' cart/*.py"
STEPS = ["Find the lost cent", "Round once", "Rename calc", "Run the tests"]


def todo(done):
    states = ["completed"] * done + ["in_progress"] + ["pending"] * (len(STEPS) - done - 1)
    items = [{"content": step, "status": state} for step, state in zip(STEPS, states, strict=True)]
    return "todo", {"title": "Totals", "todos": items}


def set_scene(kerf, model):
    kerf.project = kerf.home / "shop"
    kerf.write("cart/total.py", TOTAL)
    kerf.write("cart/checkout.py", CHECKOUT)
    kerf.commit_all()
    kerf.env["MODEL"] = "scripted"
    kerf.settings(theme="dark", colours="direct", context_window=32_000)
    model.script(
        calls(("grep", {"pattern": "calc"}), ("read_file", {"path": "cart/total.py"})),
        calls(
            ("edit_file", {"path": "cart/total.py", "edits": [EDIT]}),
            text="Each line is rounded **before** the sum, so `calc` drifts. It should round once.",
        ),
        calls(
            todo(done=2),
            ("run_command", {"command": RENAME}),
            text="Now the name, wherever it is used.",
        ),
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        model = Model()
        kerf = Kerf(Path(folder), model.url)
        set_scene(kerf, model)
        screen = Screen(kerf)
        try:
            screen.start(
                "Totals are a cent off. Fix that, and give calc a better name.", size=(124, 46)
            )
            screen.answer("y")
            screen.wait_for("Apply what it changed?", "y yes")
            render(screen.colours()).quantize().save(sys.argv[1], optimize=True)
        finally:
            screen.close()
            model.close()


if __name__ == "__main__":
    main()
