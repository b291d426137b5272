"""Reaches the engine that DOCKER_HOST names, or says why it cannot."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import docker
from docker.auth import AuthConfig, load_config
from docker.credentials.errors import StoreError
from docker.errors import DockerException, TLSParameterError
from urllib3.exceptions import HTTPError

from modernize.formats.errors import last_lines
from modernize.sandboxes.errors import SandboxError

ENGINE_ERRORS = (DockerException, OSError, HTTPError)
"""The last comes from a reply that breaks off while it is streamed."""

_PING_SECONDS = 5
"""For the first answer. `--sandbox auto` waits this long before it falls back."""
_SSH_SECONDS = 30
"""For the first answer through ssh, which has to log in first."""
_API_SECONDS = 600
"""For all later calls. A pull or a build can be silent for minutes."""
_CONNECTIONS = 64
"""Kept open at most. Each sandbox holds one, and a run with eight workers has a few dozen."""
_TLS_MEND = "Check DOCKER_TLS_VERIFY, and that DOCKER_CERT_PATH holds this engine's ca.pem, cert.pem and key.pem."


class Engine:
    """A Docker or Podman engine that has answered."""

    def __init__(self) -> None:
        address = os.environ.get("DOCKER_HOST", "")
        tunnel = _SshTunnel(address) if address.startswith("ssh://") else None
        try:
            if tunnel:
                self.api = docker.APIClient(tunnel.url, timeout=_SSH_SECONDS, max_pool_size=_CONNECTIONS)
                weakref.finalize(self.api, tunnel.close)
            else:
                self.api = docker.from_env(timeout=_PING_SECONDS, max_pool_size=_CONNECTIONS).api
            self.version: dict[str, Any] = self.api.version()
        except (*ENGINE_ERRORS, ValueError) as problem:
            raise SandboxError(tunnel.give_up() if tunnel else _explained(problem, address)) from None
        self.api.timeout = _API_SECONDS
        self.is_on_this_machine = not tunnel and self.api.base_url.startswith("http+docker://localhost")
        self.is_podman = any("Podman" in part["Name"] for part in self.version.get("Components") or ())
        # The SDK has no public way to replace these, and lets a helper's failure end any build.
        self.api._auth_configs = self.logins = Logins()  # type: ignore[attr-defined]


def _explained(problem: BaseException, address: str) -> str:
    cause = problem
    while inner := cause.__cause__ or cause.__context__:
        cause = inner
    text = str(problem)
    if isinstance(problem, TLSParameterError):
        return f"The files for TLS to the Docker engine at {address} are missing. {_TLS_MEND}"
    if "SSL" in text or "HTTPS server" in text:
        return f"TLS to the Docker engine at {address} fails: {last_lines(str(cause), 1)} {_TLS_MEND}"
    if "Permission denied" in text:
        return "The Docker engine's socket may not be used by you. Join the `docker` group, or set DOCKER_HOST."
    if address:
        return f"No Docker engine answers at {address} ({cause}). Start it, or set DOCKER_HOST to another."
    return "No Docker engine answers. Install and start one, or set DOCKER_HOST."


class Logins(AuthConfig):
    """The user's logins to registries, less those whose helper is missing or fails. Public images need none."""

    def __init__(self) -> None:
        settings = dict(load_config())
        helpers = settings.get("credHelpers") or {}
        programs = {
            name: f"docker-credential-{name}" for name in (settings.get("credsStore"), *helpers.values()) if name
        }
        missing = {name for name, program in programs.items() if not shutil.which(program)}
        settings["credHelpers"] = {registry: name for registry, name in helpers.items() if name not in missing}
        if settings.get("credsStore") in missing:
            del settings["credsStore"]
        super().__init__(settings)
        self._troubles = {f"{programs[name]} is not on the PATH" for name in missing}

    @property
    def is_empty(self) -> bool:
        """Never, or the SDK would read the settings again, with the missing helpers."""
        return False

    def get_all_credentials(self) -> dict[str, Any]:
        try:
            return dict(super().get_all_credentials())  # type: ignore[no-untyped-call]
        except (StoreError, DockerException, ValueError):
            self._troubles.add("a credential helper fails")
            return dict(self.auths)

    def resolve_authconfig(self, registry: str | None = None) -> Any:
        try:
            return super().resolve_authconfig(registry)
        except (StoreError, DockerException, ValueError):
            self._troubles.add("a credential helper fails")
            return None

    def advice(self) -> str:
        """What to add to the message of a pull that failed."""
        if not self._troubles:
            return ""
        reasons = " and ".join(sorted(self._troubles))
        return f" A login may have been left out, since {reasons}: check Docker's config.json."


class _SshTunnel:
    """A socket here whose connections each go through the user's own `ssh`, as those of the `docker` command do."""

    def __init__(self, address: str) -> None:
        self._address = address
        try:
            url = urlsplit(address)
            port = ["-p", str(url.port)] if url.port else []
        except ValueError as problem:
            raise SandboxError(f"DOCKER_HOST is not of the form ssh://USER@HOST:PORT: {problem}.") from None
        if not shutil.which("ssh"):
            raise SandboxError(f"The Docker engine at {address} needs the command `ssh`. Install OpenSSH's client.")
        user = ["-l", url.username] if url.username else []
        remote = ["docker", "system", "dial-stdio"]
        self._command = ["ssh", "-T", "-o", "BatchMode=yes", *user, *port, "--", url.hostname or "", *remote]
        self._folder = Path(tempfile.mkdtemp(prefix="modernize-ssh-"))
        self._log = self._folder / "log"
        self._log.touch()
        self.url = f"unix://{self._folder}/socket"
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(f"{self._folder}/socket")
        self._listener.listen(_CONNECTIONS)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                with self._listener.accept()[0] as connection, self._log.open("ab") as log:
                    # It ends when the connection closes. Its own session keeps Ctrl-C for us to handle.
                    end = connection.fileno()
                    ssh = subprocess.Popen(self._command, stdin=end, stdout=end, stderr=log, start_new_session=True)
                threading.Thread(target=ssh.wait, daemon=True).start()

    def give_up(self) -> str:
        """Closes it, and says why it led to no engine."""
        reason = last_lines(self._log.read_bytes(), 2) or f"no answer in {_SSH_SECONDS} s."
        self.close()
        return (
            f"ssh does not reach the Docker engine at {self._address}: {reason} "
            "Check that `ssh` logs in there with no prompt, and that `docker version` works there."
        )

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        shutil.rmtree(self._folder, ignore_errors=True)
