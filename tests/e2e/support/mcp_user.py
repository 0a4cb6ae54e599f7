"""A user of kerf with one MCP server, `crm`. As a program, the client of the conformance suite."""

import fcntl
import json
import os
import sys
import tempfile
from pathlib import Path

from .kerf import Kerf
from .session import Session

PREFIX = "mcp__crm_"


def give_browser(kerf):
    browser = kerf.home / "browser"
    browser.write_text('#!/bin/sh\nexec curl --silent --location "$1"\n')
    browser.chmod(0o755)
    kerf.env["BROWSER"] = str(browser)


class User(Session):
    def __init__(self, kerf, url, **members):
        file = kerf.home / ".agents/mcp.json"
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"mcpServers": {"crm": {"url": url, **members}}}))
        super().__init__(kerf)
        self.until("session")

    def finish_turn(self):
        """Allows tools, takes each form's first option, and leaves a sign-in to the browser."""
        while (event := self.until("approval", "turn_end"))["type"] == "approval":
            if "in your browser" not in event["question"]:
                self.send("answer", id=event["id"], allow=True, choices=[0])
        return event

    def command(self, text):
        """Why it failed, or None."""
        self.send("prompt", text=text)
        return self.finish_turn().get("message")

    def call(self, name, **arguments):
        self.send("run_tool", name=PREFIX + name, arguments=json.dumps(arguments))
        self.finish_turn()
        return self.latest("tool_result")

    def tools(self):
        listed = self.ask("list_tools")["result"]
        return {
            tool["name"].removeprefix(PREFIX): tool["parameters"]
            for tool in listed
            if tool["name"].startswith(PREFIX)
        }

    def notices(self):
        return "\n".join(event["text"] for event in self.seen if event["type"] == "notice")


def oauth_for(scenario, context):
    """What the issuer's operator would have told the user to set."""
    if scenario == "auth/basic-cimd":
        return {"clientMetadataUrl": "https://conformance-test.local/client-metadata.json"}
    names = {"client_id": "clientId", "client_secret": "clientSecret", "issuer": "issuer"}
    oauth = {ours: context[theirs] for theirs, ours in names.items() if theirs in context}
    return oauth | ({"grantType": "client_credentials"} if "client-credentials" in scenario else {})


def use_server(kerf, url, scenario, context):
    """Signs in if kerf says to, and calls every tool that kerf then offers."""
    user = User(kerf, url, oauth=oauth_for(scenario, context), timeout=300)
    user.call("unknown")  # This waits for the server.
    if "/mcp login" in user.notices():
        print(user.command("/mcp login crm"))
    tools = user.tools()
    arguments = {
        "add_numbers": {"a": 2, "b": 3},
        "valid_tool": {"region": "north"},
        "read_resource": {"uri": "file:///path/to/file%20name.txt"},
        "json_schema_echo": {"schema": tools.get("json_schema_2020_12_tool")},
    } | {call["name"]: call["arguments"] for call in context.get("toolCalls", [])}
    for name, schema in tools.items():
        required = dict.fromkeys(schema.get("required", []), "text")
        print(name, user.call(name, **arguments.get(name, required))["text"])
    for command in user.ask("list_commands")["result"]:
        if command["name"].startswith(PREFIX):
            print(user.command("/" + command["name"]))
    print(user.notices())
    user.close()


def main(folder, url):
    """The suite starts all its scenarios at once, so they take turns on a few locks."""
    lock = open(Path(folder, f"lock-{hash(url) % 4}"), "w")  # noqa: SIM115
    fcntl.flock(lock, fcntl.LOCK_EX)
    kerf = Kerf(Path(tempfile.mkdtemp(dir=folder)), "http://unused.invalid")
    give_browser(kerf)
    try:
        context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
        use_server(kerf, url, os.environ["MCP_CONFORMANCE_SCENARIO"], context)
    finally:
        kerf.close()
    print("finished")


if __name__ == "__main__":
    main(*sys.argv[1:])
