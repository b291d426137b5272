"""Ways to reach an engine, against the real one and against stand-ins."""

import contextlib
import json
import os
import signal
import socketserver
import ssl
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from conftest import require
from support import COMMAND, Bundle, manifest, modernize, wait_until

from modernize.sandboxes import checkup, user_namespaces
from modernize.sandboxes.backend import Installed, SandboxLayout, Toolchain
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.trees import Tree

SHELL = 'runtime = "node"\nimage = "debian:bookworm-slim"'
DIFFERENT = {
    "modernize.toml": manifest('command = ["sh", "f.sh"]', legacy=SHELL, modern=SHELL),
    "legacy/f.sh": "echo old",
    "modern/f.sh": "echo new",
}


def on_the_path(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}")
    (folder / name).chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


@contextlib.contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class StandIn(BaseHTTPRequestHandler):
    """An engine that has no image. Its builds say nothing until they are let go, and all else fails."""

    def respond(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        name = url.path.rpartition("/")[2]
        self.server.requests.setdefault(name, (parse_qs(url.query), body))
        status, reply = 404, {"message": "No such image"}
        if name == "version":
            status, reply = 200, {"ApiVersion": "1.41", "Os": "linux", "Arch": "amd64", "Components": self.server.parts}
        elif name == "info":
            status, reply = 200, {"ID": "stand-in"}
        elif url.path.endswith("containers/json"):
            status, reply = 200, []
        elif name == "build":
            self.server.let_go.wait()
            status, reply = 200, {"error": "pull access denied"}
        with contextlib.suppress(OSError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = respond

    def log_message(self, *arguments):
        pass


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # A socket's path has about 100 characters.
        monkeypatch.setenv("DOCKER_HOST", f"unix://{short}/engine")
        monkeypatch.setenv("MODERNIZE_CACHE", str(tmp_path / "cache"))
        server = socketserver.ThreadingUnixStreamServer(f"{short}/engine", StandIn)
        server.requests, server.parts, server.let_go = {}, [], threading.Event()
        with serving(server):
            try:
                yield server
            finally:
                server.let_go.set()


def failed_build(stand_in):
    stand_in.let_go.set()
    with contextlib.closing(open_backend("docker", lambda task, line: None)) as backend:
        with pytest.raises(SandboxError, match="pull access denied") as failure:
            backend.install(Toolchain("PHP 5.2", "php5.2"))
        with pytest.raises(SandboxError, match="cannot be pulled"):
            backend.install(Toolchain("PHP", image="example/php"))
    return str(failure.value)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("settings", [{"credsStore": "lost"}, {"credHelpers": {"registry.example": "lost"}}])
@pytest.mark.parametrize("is_installed", [False, True])
def test_a_build_goes_on_without_its_credential_helper(stand_in, tmp_path, monkeypatch, settings, is_installed):
    (tmp_path / "config.json").write_text(json.dumps(settings))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    if is_installed:
        monkeypatch.setenv("PATH", on_the_path(tmp_path, "docker-credential-lost", "echo locked; exit 1"))
    assert ("helper fails" if is_installed else "docker-credential-lost is not on the PATH") in failed_build(stand_in)


@pytest.mark.parametrize("name", ["NPM_CONFIG_REGISTRY", "npm_config_registry"])
def test_npms_mirror_reaches_the_build_of_php_5(stand_in, monkeypatch, name):
    for spelling in (name.upper(), name.lower()):
        monkeypatch.delenv(spelling, raising=False)
    monkeypatch.setenv(name, "https://mirror.example/npm")
    failed_build(stand_in)
    query, context = stand_in.requests["build"]
    assert json.loads(query["buildargs"][0])["NPM_CONFIG_REGISTRY"] == "https://mirror.example/npm"
    assert b"\nARG NPM_CONFIG_REGISTRY\n" in context


def test_podman_is_given_only_options_that_it_knows(stand_in, tmp_path):
    stand_in.parts = [{"Name": "Podman Engine"}]
    with contextlib.closing(open_backend("docker", lambda task, line: None)) as backend, pytest.raises(SandboxError):
        backend.support = Tree("support", tmp_path, "/modernize")
        backend.connect(SandboxLayout(Installed("image"), [], 1 << 28, 1 << 28))
    folders = json.loads(stand_in.requests["create"][1])["HostConfig"]["Tmpfs"]
    options = {option.partition("=")[0] for each in folders.values() for option in each.split(",")}
    assert options == {"rw", "ro", "exec", "nosuid", "nodev", "mode", "size", "U", "notmpcopyup"}
    assert folders["/var/tmp"] == "ro"


def ended_while(is_busy, bundle):
    bundle.write({"modernize.toml": manifest('program = "a.php"', legacy="php8", modern="php8")})
    bundle.write(dict.fromkeys(("legacy/a.php", "modern/a.php"), "<?php echo 1;"))
    with subprocess.Popen(
        [COMMAND, "verify", bundle.folder, "--sandbox", bundle.sandbox], stderr=subprocess.PIPE
    ) as run:
        try:
            wait_until(lambda: is_busy() or run.poll() is not None)
            run.send_signal(signal.SIGTERM)
            errors = run.communicate(timeout=120)[1]
        finally:
            run.kill()
    assert b"Traceback" not in errors
    return run.returncode


def test_sigterm_does_not_wait_for_an_images_build(stand_in, tmp_path):
    assert ended_while(lambda: "build" in stand_in.requests, Bundle(tmp_path / "bundle", "docker")) == 130


def test_sigterm_does_not_wait_for_a_download(tmp_path, monkeypatch):
    require("local")
    asked = threading.Event()

    class Silent(socketserver.BaseRequestHandler):
        def handle(self):
            asked.set()
            while self.request.recv(4096):
                pass

    channel = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Silent)
    channel.daemon_threads = True
    with serving(channel):
        monkeypatch.setenv("MODERNIZE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("MODERNIZE_CONDA_CHANNEL", f"http://127.0.0.1:{channel.server_address[1]}/channel")
        assert ended_while(asked.is_set, Bundle(tmp_path / "bundle", "local")) == 130


def test_an_engine_is_reached_through_ssh(docker_bundle, tmp_path):
    script = f"""
        echo "$@" >{tmp_path}/arguments
        while [ "$1" != -- ]; do shift; done
        shift 2
        DOCKER_HOST='{os.environ.get("DOCKER_HOST", "")}' exec "$@"
    """
    environment = {"PATH": on_the_path(tmp_path, "ssh", script), "DOCKER_HOST": "ssh://ada@builds.example:2222"}
    run = docker_bundle.write(DIFFERENT).replay({"operation": "op"}, environment=environment)
    assert (run.code, run.replay["steps"][0]["modern"]["stdout"]) == (1, "new\n"), run.output
    assert "-l ada -p 2222 -- builds.example docker" in (tmp_path / "arguments").read_text()


def doctor(**environment):
    code, output = modernize("doctor", "--sandbox", "docker", environment=environment)
    assert code == 3 and "No Docker engine answers" not in output and "Traceback" not in output, output
    return " ".join(output.split())


def test_what_ssh_said_is_passed_on(tmp_path):
    path = on_the_path(tmp_path, "ssh", "echo 'Host key verification failed.' >&2; exit 255")
    assert "Host key verification failed." in doctor(PATH=path, DOCKER_HOST="ssh://builds.example")
    assert "needs the command `ssh`" in doctor(PATH=str(tmp_path / "empty"), DOCKER_HOST="ssh://builds.example")
    assert "ssh://USER@HOST:PORT" in doctor(PATH=path, DOCKER_HOST="ssh://builds.example:port")


def test_a_fault_of_tls_is_named(tmp_path):
    def certify(certificate, key):
        options = [
            "-x509",
            "-nodes",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:prime256v1",
            "-subj",
            f"/CN={key}",
        ]
        command = ["openssl", "req", *options, "-out", certificate, "-keyout", key]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    certify("engine.pem", "engine.key")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "engine.pem", tmp_path / "engine.key")
    server = HTTPServer(("127.0.0.1", 0), StandIn)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with serving(server):
        address = f"tcp://127.0.0.1:{server.server_port}"
        settings = {"DOCKER_HOST": address, "DOCKER_TLS_VERIFY": "1", "DOCKER_CERT_PATH": str(tmp_path)}
        assert "files for TLS" in doctor(**settings)
        certify("ca.pem", "ca.key")
        certify("cert.pem", "key.pem")
        assert "certificate verify failed" in doctor(**settings)


def test_closing_a_sandbox_leaves_no_reply_to_fail_when_collected():
    """Python prints such a failure from 3.15 on."""
    with contextlib.closing(open_backend(require("docker"), lambda task, line: None)) as backend:
        installed = backend.install(Toolchain("sh", image="debian:bookworm-slim"))
        connection = backend.connect(SandboxLayout(installed, [], 1 << 28, 1 << 28))
    reply = connection._attachment._response.raw._fp
    reply.close()
    assert reply.closed


@pytest.mark.skipif(sys.platform != "linux", reason="The local sandbox needs Linux.")
@pytest.mark.parametrize("has_bubblewrap", [True, False])
def test_doctor_names_ubuntus_setting(tmp_path, monkeypatch, has_bubblewrap):
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel/apparmor_restrict_unprivileged_userns").write_text("1\n")
    refusing = '[ "$1" = --version ] && echo bubblewrap 0.9.0 || { echo "uid map: Permission denied" >&2; exit 1; }'
    monkeypatch.setenv("PATH", on_the_path(tmp_path, "bwrap", refusing if has_bubblewrap else "exit 127"))
    monkeypatch.setenv("MODERNIZE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(user_namespaces, "SETTINGS", tmp_path)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    [problem] = [check for check in checkup.check_machine("local") if check.status == "problem"]
    assert "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0" in problem.text
