"""Stands between kerf and a server, and resets the connection."""

import contextlib
import select
import socket
import socketserver
import struct
import threading


class Relay(socketserver.ThreadingTCPServer):
    """While `cut_at` is set, a response ends with a TCP reset just before those bytes."""

    daemon_threads = True

    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target = model.server_address
        self.url = f"http://127.0.0.1:{self.server_address[1]}/v1"
        self.cut_at = None
        self.resets = 0
        self.sent = bytearray()  # by clients
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def shutdown_request(self, request):
        request.close()  # A shutdown first would make it an orderly end.

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        client, relay = self.request, self.server
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with socket.create_connection(relay.target) as server, contextlib.suppress(ConnectionError):
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                if source is server and relay.cut_at and relay.cut_at in data:
                    client.sendall(data.partition(relay.cut_at)[0])
                    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    relay.resets += 1
                    return
                relay.sent += data if source is client else b""
                (client if source is server else server).sendall(data)
