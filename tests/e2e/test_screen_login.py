import json

import pytest
from support.keys import KEY, PASSPHRASE, login, use_vendor
from support.model import say


@pytest.mark.parametrize("name", ["test-model@acme", "daily"])
def test_passphrase_is_asked_for_before_the_screen_opens(screen, model, kerf, name):
    file = use_vendor(kerf, model)
    kerf.settings(**json.loads(file.read_text()), presets={"daily": "test-model@acme"})
    kerf.env["MODEL"] = name
    kerf.env["KERF_PASSPHRASE"] = PASSPHRASE
    assert login(kerf).status == 0
    del kerf.env["KERF_PASSPHRASE"]
    model.script(say("Unlocked."))
    screen.start(ready="Passphrase of your keys").send(PASSPHRASE)
    screen.wait_for("sandbox:")
    screen.send("hi")
    screen.wait_idle("Unlocked.")
    assert model.headers[-1]["Authorization"] == f"Bearer {KEY}"
    screen.quit()
    screen.assert_restored()
    assert PASSPHRASE.encode() not in screen.output()
