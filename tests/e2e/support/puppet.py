"""Drives tests/plugins/puppet.c."""

import json


class Puppet:
    def __init__(self, kerf, answers=None, **settings):
        kerf.install("puppet")
        self._log = kerf.root / "puppet.log"
        kerf.env["PUPPET_LOG"] = str(self._log)
        kerf.settings(extension_settings={"puppet": {"answers": answers or {}}}, **settings)

    def events(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    def names(self):
        return [event["event"] for event in self.events()]


def command(*requests, **result):
    return "/puppet " + json.dumps({"requests": requests, **result})


def replies(session, *requests):
    """What these services answer to a command."""
    assert session.turn("prompt", text=command(*requests))["reason"] == "done"
    return json.loads(session.latest("command_end")["markdown"])


def tool(name, **more):
    parameters = {"type": "object"}
    return {
        "name": name,
        "description": "Late.",
        "effect": "read",
        "parameters": parameters,
        **more,
    }
