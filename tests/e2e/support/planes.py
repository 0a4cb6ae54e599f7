"""Spreads kerf's planes over two network namespaces, joined by a link that a test can cut."""

import contextlib
import copy
import http.client
import select
import socket
import ssl
import struct
import subprocess
import sys
import threading

from .kerf import PATIENCE
from .server import TOKEN, Client, Server, certify
from .session import Session

IP = ["env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "ip"]

# Keeps its namespaces alive, and makes a socket in them for each byte that it gets.
HOLDER = """
import socket
link = socket.socket(fileno=0)
while link.recv(1):
    with socket.socket() as made:
        socket.send_fds(link, [b"."], [made.fileno()])
"""

# FOLDER PLACE ... -- PROGRAM...: enters the folder anew, since it may have been covered.
COVER = 'while [ "$1" != -- ]; do mount --bind "$1" "$2" || exit; shift 2; done; shift'
COVER += '; cd "$PWD" && exec "$@"'


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


class Side:
    def __init__(self, address, maker):
        self.address = address
        self._link, theirs = socket.socketpair()
        self._lock = threading.Lock()
        with theirs:
            self.holder = subprocess.Popen(
                [*maker, sys.executable, "-SE", "-c", HOLDER], stdin=theirs
            )
        self.socket().close()
        self.entry = ["nsenter", f"--target={self.holder.pid}", "--user", "--preserve-credentials"]

    def socket(self):
        with self._lock:
            self._link.send(b".")
            return socket.socket(fileno=socket.recv_fds(self._link, 1, 1)[1][0])

    def connect(self, address):
        made = self.socket()
        made.connect(address)
        return made

    def listen(self, host, handle):
        """Calls `handle` with each connection, until the result is shut down."""
        listener = self.socket()
        listener.bind((host, 0))
        listener.listen(128)

        def accept():
            with listener, contextlib.suppress(OSError):
                while True:
                    handle(*listener.accept())

        threading.Thread(target=accept, daemon=True).start()
        return listener

    def ip(self, *lines):
        command = [*self.entry, "--net", *IP, "-batch", "-"]
        subprocess.run(command, input="\n".join(lines), text=True, check=True)

    def close(self):
        self._link.close()
        self.holder.wait(PATIENCE)


class Gateway:
    """Passes connections on to a server on its own side, and can reset them all."""

    def __init__(self, side, target):
        self._side, self._target = side, target
        self._alarm, self._bell = socket.socketpair()
        self.listener = side.listen(side.address, self._take)
        self.url = f"https://{side.address}:{self.listener.getsockname()[1]}"

    def _take(self, client, _):
        alarm = self._alarm.dup()
        threading.Thread(target=self._pass_on, args=(client, alarm), daemon=True).start()

    def _pass_on(self, client, alarm):
        with (
            client,
            alarm,
            contextlib.suppress(OSError),
            self._side.connect(self._target) as server,
        ):
            for end in client, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while alarm not in (ready := select.select([client, server, alarm], [], [])[0]):
                if not (data := ready[0].recv(1 << 16)):
                    return
                (client if ready[0] is server else server).sendall(data)
            for end in client, server:
                end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def reset(self):
        old = self._alarm, self._bell
        self._alarm, self._bell = socket.socketpair()
        for end in old:
            end.close()


class SideServer(Server):
    """The test's own requests do not cross the link."""

    def __init__(self, machine, side, certificate, key, *flags):
        tls = ["--listen", side.address, "--cert", certificate, "--key", key]
        super().__init__(machine, *tls, *flags, authority=certificate)
        self._side = side

    def connect(self):
        connection = http.client.HTTPSConnection(*self.address)
        context = ssl.create_default_context(cafile=self._authority)
        made = self._side.connect(self.address)
        made.settimeout(PATIENCE)
        connection.sock = context.wrap_socket(made, server_hostname=self.address[0])
        return connection


class Planes:
    """Each kerf sees only its own home folder. One without the workspace sees `decoy` at the
    project's path, and one without the provider has no key and no way to the model."""

    def __init__(self, kerf, model):
        self.kerf, self._model = kerf, model
        self.near = Side("10.99.0.1", ["unshare", "--map-root-user", "--net"])
        self.far = Side("10.99.0.2", [*self.near.entry, "unshare", "--net"])
        self.near.ip(f"link add wire type veth peer name wire netns {self.far.holder.pid}")
        for side in self.near, self.far:
            side.ip("link set lo up", f"address add {side.address}/24 dev wire", "link set wire up")
        self._tls = certify(kerf.root, f"IP:{self.near.address}", f"IP:{self.far.address}")
        self.decoy, self._nothing = kerf.root / "decoy", kerf.root / "nothing"
        self.far_home, self._middle_home = kerf.root / "far-home", kerf.root / "middle-home"
        for folder in self.decoy, self._nothing, self.far_home, self._middle_home:
            folder.mkdir()
        (self.far_home / ".gitconfig").write_bytes((kerf.home / ".gitconfig").read_bytes())
        self.servers, self._gateways, self._listeners = [], [], []
        self.client, self.options = None, {}

    def _machine(self, side, home, workspace, provider):
        homes = self.kerf.home, self.far_home, self._middle_home
        covers = [path for other in homes if other != home for path in (self._nothing, other)]
        covers += [] if workspace else [self.decoy, self.kerf.project]
        machine = copy.copy(self.kerf)
        machine.home = home
        machine.prefix = [*side.entry, "--net", "unshare", "--mount", "sh", "-c", COVER, "sh"]
        machine.prefix += [*covers, "--"]
        trust = {"SSL_CERT_FILE": str(self._tls[0]), "KERF_TOKEN": TOKEN}
        machine.env = {**self.kerf.env, "HOME": str(home), **trust}
        del machine.env["KERF_LSP"]
        if provider:
            self._listeners.append(side.listen("127.0.0.1", self._model.process_request))
            port = self._listeners[-1].getsockname()[1]
            machine.env["BASE_URL"] = f"http://127.0.0.1:{port}/v1"
        else:
            for name in "MODEL", "BASE_URL", "API_KEY":
                del machine.env[name]
        return machine

    def _serve(self, side, machine, *flags):
        self.servers.append(SideServer(machine, side, *self._tls, *flags))
        self._gateways.append(Gateway(side, self.servers[-1].address))
        self._listeners.append(self._gateways[-1].listener)
        return self._gateways[-1].url

    def arrange(self, layout):
        """`layout` names the remote planes. With "session" and more, that server uses the rest.
        Returns the home folder of the kerf that runs the loop."""
        remote = set(layout.split("+")) - {"local"}
        if "session" not in remote:
            here = "env" not in remote, "provider" not in remote
            self.client = self._machine(self.near, self.kerf.home, *here)
            if remote:
                there = self._machine(self.far, self.far_home, not here[0], not here[1])
                url = self._serve(self.far, there)
                self.options = {"flags": {f"remote_{plane}": url for plane in remote}}
            return self.kerf.home
        self.client = self._machine(self.near, self.kerf.home, False, False)
        if remote == {"session"}:
            loop, flags = self._machine(self.far, self.far_home, True, True), []
        else:
            url = self._serve(self.near, self._machine(self.near, self.far_home, True, True))
            loop = self._machine(self.far, self._middle_home, False, False)
            flags = ["--remote-env", url, "--remote-provider", url]
        self.options = {"remote_session": self._serve(self.far, loop, *flags)}
        return loop.home

    def open(self, **options):
        session = Session(self.client, **self.options, **options)
        if options.get("trust") != "ask":
            assert session.until("session", "fatal")["type"] == "session", session.seen
        return session

    def watch(self, session):
        """Another client of a remote session, beside its server."""
        return Client(self.servers[-1], session.latest("session")["id"], "witness").watch()

    def reset(self):
        for gateway in self._gateways:
            gateway.reset()

    def set_link(self, state):
        self.far.ip(f"link set wire {state}")

    def close(self):
        for server in reversed(self.servers):
            server.stop()
        for listener in self._listeners:
            listener.shutdown(socket.SHUT_RDWR)
        self.far.close()
        self.near.close()
