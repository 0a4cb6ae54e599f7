"""A set-up with 5 MCP servers, 200 tools and 100 skills."""

import json
import sys
from pathlib import Path


def crowd(kerf):
    arguments = [str(Path(__file__).with_name("mcp_server.py")), "--tools", "40"]
    servers = {f"server{n}": {"command": sys.executable, "args": arguments} for n in range(5)}
    (kerf.settings().parent / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    for number in range(100):
        matter = f"---\ndescription: {'What it does, and when. ' * 12}\n---\n"
        kerf.write(f".agents/skills/skill-number-{number}/SKILL.md", matter + "A step.\n" * 500)
