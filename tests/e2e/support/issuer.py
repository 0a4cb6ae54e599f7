"""An MCP server with one tool that is its own OAuth issuer, and a browser that says yes to it."""

import base64
import contextlib
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from .web import Web, _Handler


class Issuer(Web):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Issuing
        self.origin = self.url  # Another, if it is reached as a proxy.
        self.resource, self.metadata = {}, {}  # Members that replace those of each document.
        self.replies = {}  # By path: a (status, body, headers) in place of its own.
        self.scope_to_call, self.withheld, self.life = "read", "", 3600
        self.asked, self.grants, self.issued = [], [], []
        self.access, self.refresh = {}, {}  # The scopes of each token that works.

    def paths(self):
        return [urlsplit(target).path for _, target, _ in self.seen]

    def answer(self, path, fields, headers):
        if path in self.replies:
            return self.replies[path]
        if path == "/.well-known/oauth-protected-resource/mcp":
            document = {"resource": f"{self.origin}/mcp", "authorization_servers": [self.origin]}
            return 200, document | self.resource, {}
        if path == "/.well-known/oauth-authorization-server":
            document = {
                "issuer": self.origin,
                "authorization_endpoint": f"{self.origin}/authorize",
                "token_endpoint": f"{self.origin}/token",
                "registration_endpoint": f"{self.origin}/register",
                "code_challenge_methods_supported": ["S256"],
            }
            return 200, document | self.metadata, {}
        if path == "/register":
            return 201, {"client_id": "registered"}, {}
        if path == "/authorize":
            self.asked.append(fields)
            query = urlencode({"code": "one/time+code", "state": fields["state"]})
            return 302, {}, {"Location": f"{fields['redirect_uri']}?{query}"}
        if path == "/token":
            return self._redeem(fields)
        return self._serve(fields, headers) if path == "/mcp" else (404, {}, {})

    def _redeem(self, fields):
        self.grants.append(fields["grant_type"])
        if fields["grant_type"] == "refresh_token":
            scopes = self.refresh.pop(fields["refresh_token"], None)
        else:
            digest = hashlib.sha256(fields["code_verifier"].encode()).digest()
            proof = base64.urlsafe_b64encode(digest).decode().rstrip("=")
            valid = fields["code"] == "one/time+code" and proof == self.asked[-1]["code_challenge"]
            scopes = (
                set(self.asked[-1].get("scope", "").split()) - {self.withheld} if valid else None
            )
        if scopes is None or fields["resource"] != f"{self.origin}/mcp":
            return 400, {"error": "invalid_grant"}, {}
        access, refresh = secrets.token_hex(), secrets.token_hex()
        self.issued += [access, refresh]
        self.access[access] = self.refresh[refresh] = scopes
        tokens = {"access_token": access, "refresh_token": refresh, "token_type": "Bearer"}
        return 200, tokens | {"expires_in": self.life, "scope": " ".join(scopes)}, {}

    def _serve(self, message, headers):
        method = message.get("method")
        scopes = self.access.get(headers.get("Authorization", "").removeprefix("Bearer "))
        if scopes is None:
            return 401, {}, {"WWW-Authenticate": 'Bearer scope="read"'}
        if method == "tools/call" and self.scope_to_call not in scopes:
            challenge = f'Bearer error="insufficient_scope", scope="{self.scope_to_call}"'
            return 403, {}, {"WWW-Authenticate": challenge}
        result = {
            "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}},
            "tools/list": {"tools": [{"name": "greet", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": "hello"}]},
        }[method]
        return 200, {"jsonrpc": "2.0", "id": message["id"], "result": result}, {}


class _Issuing(_Handler):
    def do_GET(self):
        self.server.seen.append((self.command, self.path, self.headers))
        target = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = json.loads(body) if body[:1] == "{" else dict(parse_qsl(body or target.query))
        status, answer, headers = self.server.answer(target.path, fields, self.headers)
        text = json.dumps(answer).encode()
        self.send_response(status)
        framing = {"Content-Type": "application/json", "Content-Length": len(text)}
        for name, value in (framing | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        with contextlib.suppress(OSError):  # kerf does not read the body of a refusal.
            self.wfile.write(text)

    do_POST = do_GET
