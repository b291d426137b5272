"""What a package manager is given to reach its registry. No other job has a network."""

import contextlib
import os
import re
from dataclasses import replace
from urllib.parse import urlsplit

from modernize.formats.entries import SUPPORT, Entry
from modernize.formats.trace import Outcome
from modernize.sandboxes.backend import host_certificates, network_settings
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.jobs import Job, JobResult

_MORE_PORTS = "MODERNIZE_DOWNLOAD_PORTS"
_HTTP, _HTTPS = 80, 443
_CERTIFICATES = "/tmp/ca.crt"
_TRUST_SETTINGS = ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "COMPOSER_CAFILE")
_GIT_RUNS_NOTHING = {
    "GIT_ALLOW_PROTOCOL": "https:http",
    "GIT_CONFIG_GLOBAL": "/dev/null",
    # A root can be made to look like a bare repository, whose settings name commands.
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "safe.bareRepository",
    "GIT_CONFIG_VALUE_0": "explicit",
}
_REFUSED_PORT = re.compile(rb"modernize refused a connection to port (\d+)")
_NETWORK_TROUBLE = re.compile(
    r"ConnectionError|ConnectTimeout|ProxyError|SSLError|timed out|name resolution|ENOTFOUND|EAI_AGAIN|ETIMEDOUT"
    r"|ECONNRE|SELF_SIGNED|UNABLE_TO_|curl error|could not resolve|getaddrinfo|\b50[234]\b",
    re.IGNORECASE,
)


def as_download(job: Job) -> Job:
    settings = network_settings(for_downloads=True)
    environment = {
        **job.environment,
        **_GIT_RUNS_NOTHING,
        **{_unquotable(name): value for name, value in settings.items()},
        "LD_PRELOAD": f"{SUPPORT}/fence.so",
        "MODERNIZE_OPEN_PORTS": " ".join([*map(str, _ports_of(settings)), os.environ.get(_MORE_PORTS, "")]),
    }
    if not (certificates := host_certificates()):
        return replace(job, environment=environment)
    environment |= dict.fromkeys(_TRUST_SETTINGS, _CERTIFICATES)
    return replace(job, environment=environment, files={**job.files, _CERTIFICATES: Entry(certificates)})


def _unquotable(name: str) -> str:
    """These may hold a password, and pip would put one into any address that has `${NAME}`, in capitals only."""
    return name.lower().replace("pip_", "PIP_")


def _ports_of(settings: dict[str, str]) -> set[int]:
    ports = {_HTTPS}
    for name, value in settings.items():
        if name.lower() in ("no_proxy", "pip_trusted_host"):
            continue
        for address in value.split():
            with contextlib.suppress(ValueError):
                url = urlsplit(address if "://" in address else f"http://{address}")
                ports.add(url.port or (_HTTP if url.scheme == "http" else _HTTPS))
    return ports


def blame_the_network(task: str, result: JobResult, log: str) -> None:
    """Raises SandboxError if a failed download says nothing about the side's code."""
    if refused := _REFUSED_PORT.search(result.stderr):
        raise SandboxError(
            f"{task} needs port {int(refused[1][:5])}, which downloads may not use. "
            f"If you trust that address, list the port in {_MORE_PORTS}.\n{log}"
        )
    if result.outcome is Outcome.TIMED_OUT or _NETWORK_TROUBLE.search(log):
        raise SandboxError(f"{task} failed on the network. Check HTTPS_PROXY and SSL_CERT_FILE.\n{log}")
