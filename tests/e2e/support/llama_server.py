"""Stands in for llama-server. It notes how it was started, and passes calls to the scripted model.

Its model file is "GGUF" and then JSON: {record, upstream, last_words?}.
"""

import argparse
import http.client
import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

parser = argparse.ArgumentParser()
for flag in ("--model", "--host", "--port", "--api-key-file"):
    parser.add_argument(flag, required=True)
parser.add_argument("--jinja", action="store_true")
options = parser.parse_args()
orders = json.loads(Path(options.model).read_bytes().removeprefix(b"GGUF"))
record, key = Path(orders["record"]), Path(options.api_key_file).read_text()
facts = {"pid": os.getpid(), "key": key, "argv": sys.argv, "env": dict(os.environ)}
record.with_suffix(".new").write_text(json.dumps(facts | vars(options)))
record.with_suffix(".new").rename(record)
if "last_words" in orders:
    sys.exit(orders["last_words"])


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body):
        self.send_response(status if self.headers["Authorization"] == f"Bearer {key}" else 401)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        window = int(os.environ["LLAMA_ARG_CTX_SIZE"])
        status = 503 if record.with_name("loading").exists() else 200
        self.answer(status, json.dumps({"default_generation_settings": {"n_ctx": window}}).encode())

    def do_POST(self):
        upstream = http.client.HTTPConnection("127.0.0.1", orders["upstream"])
        upstream.request("POST", self.path, self.rfile.read(int(self.headers["Content-Length"])))
        response = upstream.getresponse()
        self.answer(response.status, response.read())


HTTPServer((options.host, int(options.port)), Handler).serve_forever()
