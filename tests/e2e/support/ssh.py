"""Real ssh servers, each with its own files and processes, that a test can lose."""

import contextlib
import socket
import subprocess
import threading

from .kerf import BINARY, PATIENCE

# A host sees its own folder as /mnt, and nothing else of the test's. sshd runs as a plain user.
BOOT = """
mount --bind "$1" /mnt
mount --bind "$2/reports" /mnt/reports
mount --bind /mnt/passwd /etc/passwd
mount -t tmpfs none "$2"
cd /
exec unshare --map-user=1000 --map-group=1000 /usr/sbin/sshd -D -e -f /mnt/sshd_config
"""
APART = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]


def _make_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


class Host:
    """Its model's key is its name. Clients reach it through a wire that can go silent."""

    def __init__(self, kerf, name, client_key):
        self.kerf, self.name, self.root = kerf, name, kerf.root / name
        for folder in ("home", "tmp", "bin", "reports"):
            (self.root / folder).mkdir(parents=True)
        (self.root / "bin/kerf").symlink_to(BINARY)
        (self.root / "passwd").write_text("tester:x:1000:1000::/mnt/home:/bin/sh\n")
        (self.root / "authorized_keys").write_text(client_key)
        self.key = _make_key(self.root / "key")
        self.env = {
            **{key: text.replace(str(kerf.root), "/mnt") for key, text in kerf.env.items()},
            "PATH": "/mnt/bin:/usr/bin:/bin",
            "API_KEY": name,
        }
        self.silent, self.process, self._sockets = False, None, []
        self._wire = socket.create_server(("127.0.0.1", 0))
        self.port = self._wire.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def boot(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._own_port = probe.getsockname()[1]
        variables = " ".join(f"{key}={text}" for key, text in self.env.items())
        (self.root / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self._own_port}\nHostKey /mnt/key\nPidFile none\n"
            "AuthorizedKeysFile /mnt/authorized_keys\nStrictModes no\nLogLevel INFO\n"
            f"PasswordAuthentication no\nKexAlgorithms curve25519-sha256\nSetEnv {variables}\n"
        )
        command = [*APART, "sh", "-ec", BOOT, "sh", self.root, self.kerf.root]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE)
        said = self.process.stderr.readline()
        assert b"Server listening" in said, said
        threading.Thread(target=self.process.stderr.read, daemon=True).start()

    def power_off(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait(PATIENCE)

    def cut_wires(self):
        for end in self._sockets:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def files(self):
        """What is in its home and temporary folders, but for empty folders of kerf's own."""
        kept = [path for path in (self.root / "home").rglob("*") if not path.is_dir()]
        return kept + list((self.root / "tmp").iterdir())

    def close(self):
        self.power_off()
        self._sockets.append(self._wire)
        self.cut_wires()
        for end in self._sockets:
            end.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._wire.accept()[0]
                far = socket.socket()
                self._sockets += [near, far]
                if far.connect_ex(("127.0.0.1", self._own_port)) != 0:
                    near.close()
                    continue
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if not self.silent:
                    sink.sendall(data)
        with contextlib.suppress(OSError):
            if not self.silent:
                sink.shutdown(socket.SHUT_WR)


def make_hosts(kerf, *names):
    """Not yet booted. kerf's ssh gets a configuration that names only the test's own files."""
    folder = kerf.root / "ssh"
    folder.mkdir()
    client_key = _make_key(folder / "id")
    hosts = [Host(kerf, name, client_key) for name in names]
    (folder / "known_hosts").write_text("".join(f"{host.name} {host.key}" for host in hosts))
    (folder / "config").write_text(
        "".join(f"Host {h.name}\nPort {h.port}\nHostKeyAlias {h.name}\n" for h in hosts)
        + f"Host *\nHostName 127.0.0.1\nUser tester\nIdentityFile {folder}/id\nIdentitiesOnly yes\n"
        f"IdentityAgent none\nUserKnownHostsFile {folder}/known_hosts\n"
        "GlobalKnownHostsFile /dev/null\nStrictHostKeyChecking yes\nUpdateHostKeys no\n"
    )
    kerf.env["PARALLEL_SSH"] = f"ssh -F {folder}/config"
    return hosts
