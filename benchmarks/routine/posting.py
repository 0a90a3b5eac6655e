"""The server's peak memory while files are posted for scoring."""

import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx


def peak_gb(workspace: Path, file: Path, at_once: int) -> float:
    """Of a new server. It reads Linux's own account of the process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    command = [
        sys.executable,
        "-m",
        "botsieve",
        "--workspace",
        str(workspace),
        "serve",
        "--port",
        port,
    ]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", timeout=None, trust_env=False)

    def post(_: int) -> None:
        client.post(
            "/score/clicks", files={"file": (file.name, file.read_bytes())}
        ).raise_for_status()

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(httpx.ConnectError):
                    client.get("/health")
                    break
                time.sleep(0.2)
            with ThreadPoolExecutor(at_once) as threads:
                list(threads.map(post, range(at_once)))
            status = Path(f"/proc/{server.pid}/status").read_text()
        finally:
            server.terminate()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 2**20
