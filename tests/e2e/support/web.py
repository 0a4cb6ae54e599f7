"""A server of fixed pages that is also a proxy, for hosts that exist nowhere else."""

import contextlib
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Web(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {"/": b"welcome\n"}
        self.seen = []  # (method, target, headers)
        self.tls = None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def certify(self, host, folder):
        """Lets tunnels speak TLS as `host`. Returns the certificate to trust."""
        key, certificate = folder / "site.key", folder / "site.crt"
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        names = ["-subj", f"/CN={host}", "-addext", f"subjectAltName=DNS:{host}"]
        files = ["-keyout", key, "-out", certificate]
        subprocess.run([*request.split(), *names, *files], check=True, capture_output=True)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)
        return certificate

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def _answer(self, page):
        self.server.seen.append((self.command, self.path, self.headers))
        self.send_response(404 if page is None else 200)
        self.send_header("Content-Length", str(len(page or b"")))
        self.send_header("Content-Type", "text/html" if self.path[-1] == "/" else "text/plain")
        self.end_headers()
        self.wfile.write(page or b"")

    def do_GET(self):
        self._answer(self.server.pages.get(urlsplit(self.path).path))

    def do_POST(self):
        self._answer(self.rfile.read(int(self.headers["Content-Length"])))

    def do_CONNECT(self):
        self._answer(b"")
        with (
            contextlib.suppress(OSError),
            self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel,
        ):
            type(self)(tunnel, self.client_address, self.server)

    def log_message(self, *_):
        pass
