"""Real PostgreSQL, MariaDB and MinIO servers on the loopback address. See `make servers`."""

import contextlib
import os
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest
import sqlalchemy as sa

PASSWORD = "only-for-this-test"
_AS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
_OWNER = {"user": "nobody"} if _AS_ROOT else {}  # the databases refuse to run as root


def program(name):
    places = [
        Path(sys.prefix, "servers/bin"),
        "/usr/sbin",
        *Path("/usr/lib").glob("postgresql/*/bin"),
    ]
    path = os.pathsep.join([os.environ["PATH"], *map(str, places)])
    return shutil.which(name, path=path) or pytest.skip(f"Install {name}: see `make servers`.")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def _folder():
    with tempfile.TemporaryDirectory() as folder:
        if _OWNER:
            shutil.chown(folder, **_OWNER)
        yield folder


@contextlib.contextmanager
def _running(command, ready, **options):
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    try:
        for _ in range(1200):
            assert server.poll() is None, f"{command[0]} stopped"
            with contextlib.suppress(OSError, sa.exc.OperationalError):
                ready()
                break
            time.sleep(0.1)
        yield
    finally:
        server.terminate()
        server.wait()


def run(url, *statements, **parameters):
    """The rows of the last statement, if it has any."""
    url = url.replace("postgresql:", "postgresql+psycopg:").replace("mariadb:", "mysql+pymysql:")
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        results = [connection.execute(sa.text(each), parameters) for each in statements]
        return [tuple(row) for row in results[-1]] if results[-1].returns_rows else None


@contextlib.contextmanager
def postgresql():
    port = free_port()
    url = f"postgresql://shop:{PASSWORD}@127.0.0.1:{port}/postgres"
    with _folder() as folder:
        Path(folder, "password").write_text(PASSWORD)
        create = [program("initdb"), "-D", "data", "-U", "shop", "--pwfile=password", "-A", "md5"]
        own = {"cwd": folder, **_OWNER}
        subprocess.run([*create, "-N", "-E", "UTF8"], check=True, capture_output=True, **own)
        command = [program("postgres"), "-D", "data", "-F", "-h", "127.0.0.1", f"-p{port}", "-k."]
        with _running(command, lambda: run(url, "SELECT 1"), **own):
            yield url


@contextlib.contextmanager
def mariadb():
    port = free_port()
    url = f"mariadb://shop:{PASSWORD}@127.0.0.1:{port}/shop"
    with _folder() as folder:
        Path(folder, "start.sql").write_text(
            "CREATE DATABASE shop CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON shop.* TO shop@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        )
        flags = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        own = {"cwd": folder, **_OWNER}
        create = [program("mariadb-install-db"), *flags, "--skip-test-db"]
        subprocess.run(create, check=True, capture_output=True, **own)
        flags += [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket"]
        command = [program("mariadbd"), *flags, f"--init-file={folder}/start.sql"]
        with _running([*command, "--skip-name-resolve"], lambda: run(url, "SELECT 1"), **own):
            yield url


@contextlib.contextmanager
def minio():
    """Gives the environment that leads the S3 driver to it, and to nowhere else."""
    address = f"127.0.0.1:{(port := free_port())}"
    own = {"MINIO_ROOT_USER": "shop", "MINIO_ROOT_PASSWORD": PASSWORD}
    own |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}
    with tempfile.TemporaryDirectory() as folder:
        command = [program("minio"), "server", "--quiet", "--address", address, f"{folder}/data"]

        def ready():
            socket.create_connection(("127.0.0.1", port)).close()

        with _running(command, ready, env=own | {"HOME": folder}):
            yield {
                "AWS_ENDPOINT_URL": f"http://{address}",
                "AWS_ACCESS_KEY_ID": "shop",
                "AWS_SECRET_ACCESS_KEY": PASSWORD,
                "AWS_DEFAULT_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
                "NO_PROXY": "127.0.0.1",
            }


class Line(socketserver.ThreadingTCPServer):
    """A way to a test's own database. It breaks once `breaks_at` has passed either way."""

    daemon_threads = True
    breaks_at = None

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.far_port = sa.make_url(url).port
        self.url = url.replace(f":{self.far_port}/", f":{self.server_address[1]}/")
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.far_port)) as far:
            threading.Thread(target=self.carry, args=(self.request, far), daemon=True).start()
            self.carry(far, self.request)

    def carry(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                if self.server.breaks_at and self.server.breaks_at in data:
                    break
                target.sendall(data)
        for end in source, target:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def holds(folder, text):
    """The files under the folder in which the text stands."""
    return [f for f in folder.rglob("*") if f.is_file() and text.encode() in f.read_bytes()]
