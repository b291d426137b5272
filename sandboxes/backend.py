"""What the Docker and the local back end both provide."""

import os
import ssl
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from modernize.formats.entries import SUPPORT
from modernize.sandboxes.claims import clear_abandoned_files
from modernize.sandboxes.debian_mirror import apt_settings_of_the_host
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.trees import WORK, Tree

RUNNERS = Path(__file__).parent / "runners"
DOCKERFILES = Path(__file__).parent.parent / "dockerfiles"
RUNNER = f"{SUPPORT}/runner"
NOBODY = 65534
"""The user and the group that own nothing, on Linux."""
HOSTS_FILE = "hosts"
"""In the support tree: the /etc/hosts of a sandbox with no network."""

RECEIVED_BYTES = 256 * 1024
"""At a time. Most replies to a batch fit, and a buffer this large is allocated for each call."""

MAX_PROCESSES = 512
"""Threads count too, and a JVM on a large machine starts over a hundred."""

Progress = Callable[[str, str], None]
"""Told the slow task at hand, and its latest line of output or nothing."""

_PROXY_SETTINGS = ("http_proxy", "https_proxy", "no_proxy")
_MIRROR_SETTINGS = ("pip_index_url", "npm_config_registry", "modernize_conda_channel")
_DOWNLOAD_SETTINGS = ("pip_extra_index_url", "pip_trusted_host")
_ENDED = "The run has ended."

T = TypeVar("T")


@dataclass(frozen=True)
class HostInstall:
    """A runtime as the local back end sees it on this machine."""

    identity: str
    """Changes when the runtime does, so that builds are done again."""
    folders: Sequence[Path] = ()
    """To mount beside the system's own. Those named bin go on the PATH."""
    commands: Mapping[str, Path] = field(default_factory=dict)
    """Names that must mean this install, whatever else is on the PATH."""
    hidden: Sequence[Path] = ()
    """The host's own packages, which a side must not come to rely on."""
    system: Path | None = None
    """A folder that stands in for the whole of the host's system."""


@dataclass(frozen=True)
class Toolchain:
    """Every way to have one runtime."""

    name: str
    dockerfile: str = "conda-forge"
    build_arguments: Mapping[str, str] = field(default_factory=dict)
    image: str | None = None
    """The user's own, in place of the Dockerfile."""
    find_on_host: Callable[[], HostInstall | None] = lambda: None
    conda_packages: Sequence[str] = ()
    """Empty where conda-forge has none that will do."""
    conda_compilers: Sequence[str] = ()
    """Added to those, unless the sandbox has the host's own."""
    debian_packages: Sequence[str] = ()
    """What its Dockerfile installs, where the local back end is to unpack the same."""
    needed_for: str = ""
    """The place in the code that a plainer one could not run."""
    otherwise: str = ""
    """What to do where it cannot be had."""


@dataclass(frozen=True)
class Installed:
    """A toolchain that a back end has ready."""

    identity: str
    on_host: HostInstall | None = None
    private: Sequence[Path] = ()
    """Folders of the host that its sandboxes must not show, even if they lie among the runtime's."""


@dataclass(frozen=True)
class SandboxLayout:
    """All that one sandbox holds."""

    installed: Installed
    trees: Sequence[Tree]
    memory_bytes: int
    disk_bytes: int
    """For each writable folder."""
    work_folder: str = WORK
    has_network: bool = False
    kept_folders: Sequence[str] = ()
    """Writable, and not emptied between cases."""
    needs_pip: bool = False
    """A runtime from the host then keeps its own packages."""


class Connection(ABC):
    """The standard input and output of a runner in its sandbox. Broken ones raise OSError."""

    @abstractmethod
    def send(self, data: bytes) -> None: ...

    @abstractmethod
    def receive(self, seconds: float) -> bytes:
        """Some of the runner's output, or none once it has ended."""

    @abstractmethod
    def complaint(self) -> str:
        """What the runner or its sandbox wrote to standard error."""

    @abstractmethod
    def close(self) -> None:
        """Ends the sandbox and waits until nothing of it is left. Any thread may call it."""


class Backend(ABC):
    """A way to make sandboxes. It installs runtimes, and keeps track of the sandboxes until it is closed."""

    name: str
    architecture: str
    """Of its sandboxes' processor, by Debian's name."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._connections: set[Connection] = set()
        self._changed = threading.Condition()
        self._in_flight = 0
        self.is_closed = False
        clear_abandoned_files()

    @cached_property
    def support(self) -> Tree:
        return self.unless_closed(self._make_support)

    @abstractmethod
    def _make_support(self) -> Tree: ...

    def apt_settings(self) -> str:
        """The text of apt's files that name a mirror of Debian."""
        return apt_settings_of_the_host()

    def install(self, toolchain: Toolchain) -> Installed:
        try:
            return self.unless_closed(lambda: self._install(toolchain))
        except SandboxError as problem:
            if not toolchain.otherwise or self.is_closed:
                raise
            raise SandboxError(f"{problem}\n{toolchain.otherwise}") from None

    @abstractmethod
    def _install(self, toolchain: Toolchain) -> Installed: ...

    def progress(self, task: str, line: str) -> None:
        """Passes on the news of a slow task, or ends the task if the run has ended."""
        if self.is_closed:
            raise SandboxError(_ENDED)
        self._progress(task, line)

    def unless_closed(self, task: Callable[[], T]) -> T:
        """Waits for a download or an image's build, which may be silent for minutes, only as long as the run lasts.

        A task that is left behind ends at its next news, or with the process.
        """
        outcome: Future[T] = Future()

        def work() -> None:
            try:
                outcome.set_result(task())
            except BaseException as problem:
                outcome.set_exception(problem)
            with self._changed:
                self._changed.notify_all()

        threading.Thread(target=work, daemon=True).start()
        with self._changed:
            self._changed.wait_for(lambda: outcome.done() or self.is_closed)
        if not outcome.done():
            raise SandboxError(_ENDED)
        return outcome.result()

    @abstractmethod
    def _connect(self, layout: SandboxLayout) -> Connection: ...

    def connect(self, layout: SandboxLayout) -> Connection:
        with self._changed:
            if self.is_closed:
                raise SandboxError(_ENDED)
            self._in_flight += 1
        try:
            connection = self._connect(layout)
            with self._changed:
                self._connections.add(connection)
            return connection
        finally:
            self._landed()

    def disconnect(self, connection: Connection) -> None:
        with self._changed:
            if connection not in self._connections:
                return
            self._connections.remove(connection)
            self._in_flight += 1
        try:
            connection.close()
        finally:
            self._landed()

    def _landed(self) -> None:
        with self._changed:
            self._in_flight -= 1
            self._changed.notify_all()

    def close(self) -> None:
        """Ends every sandbox, those that other threads are starting or ending just now included."""
        with self._changed:
            self.is_closed = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._in_flight)
            connections, self._connections = self._connections, set()
        with ThreadPoolExecutor(max_workers=8) as pool:
            list(pool.map(lambda connection: connection.close(), connections))


def host_certificates() -> bytes:
    """The authorities that this machine trusts. Behind a proxy that opens TLS, downloads need them too."""
    named = (
        os.environ.get(name) for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS")
    )
    files = dict.fromkeys(Path(file) for file in (*named, ssl.get_default_verify_paths().cafile) if file)
    return b"\n".join(dict.fromkeys(file.read_bytes() for file in files if file.is_file()))


def network_settings(*, for_downloads: bool = False) -> dict[str, str]:
    """The host's proxies and mirrors. No case ever sees them."""
    wanted = _PROXY_SETTINGS + _MIRROR_SETTINGS + (_DOWNLOAD_SETTINGS if for_downloads else ())
    return {name: value for name, value in os.environ.items() if name.lower() in wanted}
