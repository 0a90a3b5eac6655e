"""Sign-in behind nginx with TLS, configured by the very text of docs/operations.md."""

import contextlib
import re
import shutil
import socket
import subprocess
import sysconfig

import pytest
from playwright.sync_api import expect

from botsieve.workspace.access.people import set_role
from browser.driving import ROOT, download, go_to, open_tab
from browser.signing_in import provider, serving_team, sign_in
from builders import clicks, store

NGINX = shutil.which("nginx") or shutil.which("nginx", path=sysconfig.get_path("scripts"))

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),  # the provider's
]

CERTIFICATE = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -days 1"


@contextlib.contextmanager
def nginx(folder, port, console):
    files = ["-out", "botsieve.pem", "-keyout", "botsieve.key"]
    subprocess.run([*CERTIFICATE.split(), *files], cwd=folder, check=True, capture_output=True)
    [server] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.S)
    server = server.replace("443", f"127.0.0.1:{port}").replace("/etc/ssl", str(folder))
    temporary = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off; "
        + "".join(f"{name}_temp_path {name}; " for name in temporary)
        + server.replace("http://127.0.0.1:8501", console)
        + "}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            while proxy.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
            yield
        finally:
            proxy.terminate()


def test_a_person_signs_in_downloads_and_signs_out_over_tls(workspace, chromium, tmp_path):
    store(workspace, "clicks", clicks("10:00 192.0.2.1 s1"))
    set_role(workspace, "admin@example.com", "admin")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    origin = f"https://127.0.0.1:{port}"
    with (
        provider() as running,
        serving_team(workspace, tmp_path, running.server_port, origin) as console,
        nginx(tmp_path, port, console),
    ):
        page = open_tab(chromium, origin, [], ignore_https_errors=True)
        sign_in(page, "unverified")
        expect(page.get_by_text("no verified e-mail address")).to_be_visible()
        page.context.clear_cookies()
        page.goto(origin)
        sign_in(page, "admin@example.com")
        go_to(page, "Exports")
        assert page.url.startswith(origin)
        assert "click_id" in download(page, "Spam ids").read_text()
        assert page.request.get(f"{origin}/api/v1/status").status == 401
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url("**/oauth2/end_session*")
        page.context.close()
