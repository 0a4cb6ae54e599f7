"""Scripted servers that also list their models, set up as vendors."""

import json

from .kerf import BINARY
from .model import Model, _Handler

BUNDLED = json.loads((BINARY.parent / "lib/kerf/vendors.json").read_text())


class _Lister(_Handler):
    def do_GET(self):
        self.server.gets.append((self.path, self.headers))
        key = self.server.key
        refused = key and not any(key in value for value in self.headers.values())
        page = self.server.pages.get(self.path)
        body = json.dumps(page).encode()
        self.send_response(401 if refused else 404 if page is None else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Vendor(Model):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Lister
        self.pages, self.gets, self.key = {}, [], None

    def lists(self, *entries):
        self.pages["/v1/models"] = {"data": list(entries)}
        return self


def unset_model(kerf):
    for name in "MODEL", "BASE_URL", "API_KEY":
        del kerf.env[name]


def local_vendors_at(url):
    """So that kerf looks for no server but the test's own."""
    return {name: {"base_url": url} for name, vendor in BUNDLED.items() if vendor.get("local")}
