"""Sandboxes as Docker containers."""

import contextlib
import socket
import struct
from collections.abc import Iterator, Sequence
from typing import Any

import docker
from docker.errors import APIError, NotFound
from docker.types import LogConfig, Mount

from modernize.sandboxes.backend import (
    HOSTS_FILE,
    MAX_PROCESSES,
    NOBODY,
    RECEIVED_BYTES,
    RUNNER,
    Backend,
    Connection,
    Installed,
    Progress,
    SandboxLayout,
    Toolchain,
)
from modernize.sandboxes.cache import digest
from modernize.sandboxes.claims import Lease, abandoned
from modernize.sandboxes.debian_mirror import APT_FILES
from modernize.sandboxes.debian_packages import SUITE, architecture_of
from modernize.sandboxes.docker_engine import ENGINE_ERRORS, Engine
from modernize.sandboxes.docker_images import LABEL, RUN_LABEL, Images
from modernize.sandboxes.errors import SandboxError, is_disk_full
from modernize.sandboxes.support import support_tree, zones_in_their_usual_place
from modernize.sandboxes.trees import Tree

_SPARE_MEMORY = 1024**3
"""The runner enforces a case's limit, as it does locally. The container's is a backstop, with room for idle hosts."""
_STDERR = 2
_FRAME_HEAD = struct.Struct(">B3xI")
"""In an attached container's output: the number of a stream, and the size of what follows."""


@contextlib.contextmanager
def _engine_errors() -> Iterator[None]:
    try:
        yield
    except ENGINE_ERRORS as problem:
        if is_disk_full(problem):
            raise SandboxError(f"A file cannot be written: {problem}. Free some space.") from None
        reason = problem.explanation if isinstance(problem, APIError) else problem
        raise SandboxError(
            f"The Docker engine failed: {reason}. Check `docker info`, or use --sandbox local."
        ) from None


class DockerBackend(Backend):
    """Starts each sandbox as a container, on a Docker or Podman engine."""

    name = "docker"

    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        engine = Engine()
        self._api, version = engine.api, engine.version
        with _engine_errors():
            info = self._api.info()
        if version["Os"] != "linux":
            raise SandboxError("The Docker engine does not run Linux containers. Switch it to them.")
        self._is_podman = engine.is_podman
        self.architecture = architecture_of(version["Arch"])
        protections = " ".join(info.get("SecurityOptions") or ())
        # SELinux would refuse the mounts only once the runner reads them.
        self._can_mount = engine.is_on_this_machine and "selinux" not in protections
        kind = f"docker-{digest(info.get('ID') or self._api.base_url)[:12]}"
        with contextlib.suppress(*ENGINE_ERRORS):  # A later run tries again.
            for run in abandoned(kind):
                self._remove_containers_of(run)
        self._claim = Lease(kind)
        self._images = Images(engine, self.progress, self._claim.name)

    def _remove_containers_of(self, run: str) -> None:
        """A running one ends with its run. One that was not yet started, or is paused, does not."""
        for container in self._api.containers(all=True, quiet=True, filters={"label": f"{RUN_LABEL}={run}"}):
            _remove(self._api, container["Id"])

    def close(self) -> None:
        super().close()
        try:
            self._remove_containers_of(self._claim.name)
        except ENGINE_ERRORS:
            self._claim.give_up(is_cleared=False)
        else:
            self._claim.give_up()

    def _make_support(self) -> Tree:
        return support_tree(f"docker-{self.architecture}", _engine_errors()(self._images.compile_runner))

    def apt_settings(self) -> str:
        """Those of the base image, which every host has, whatever its system."""
        with _engine_errors():
            return self._images.texts_in(self._images.pulled(f"debian:{SUITE}-slim"), APT_FILES)

    def _install(self, toolchain: Toolchain) -> Installed:
        with _engine_errors():
            if toolchain.image:
                return Installed(self._images.pulled(toolchain.image))
            arguments = dict(toolchain.build_arguments)
            if toolchain.dockerfile == "conda-forge":
                arguments["PACKAGES"] = " ".join([*toolchain.conda_packages, *toolchain.conda_compilers])
            return Installed(self._images.built(toolchain.dockerfile, toolchain.name, arguments))

    def _connect(self, layout: SandboxLayout) -> Connection:
        with _engine_errors():
            image, trees = (
                layout.installed.identity,
                [self.support, zones_in_their_usual_place(self.support), *layout.trees],
            )
            if self._can_mount:
                try:
                    return self._start(layout, image, trees)
                except APIError:  # Most likely an engine that is nested or in a VM, and does not see our cache.
                    self._can_mount = False
            return self._start(layout, self.unless_closed(lambda: self._images.with_trees(image, trees)), ())

    def _start(self, layout: SandboxLayout, image: str, mounted: Sequence[Tree]) -> Connection:
        # Podman refuses `uid=`. Its `U` gives the folder to the container's user.
        owner = "U,notmpcopyup" if self._is_podman else f"uid={NOBODY},gid={NOBODY}"
        writable = f"rw,exec,nosuid,nodev,mode=1777,size={layout.disk_bytes},{owner}"
        folders = dict.fromkeys((layout.work_folder, "/tmp", *layout.kept_folders), writable)
        # Podman adds writable ones of its own, in which a case could leave something for the next.
        closed = ["/dev/mqueue", *(("/run", "/var/tmp") if self._is_podman else ())]
        memory = layout.memory_bytes + layout.disk_bytes + _SPARE_MEMORY
        mounts = [Mount(tree.mount, str(tree.folder), "bind", read_only=True) for tree in mounted]
        # Setting up the network `none` takes Docker half of a container's start, and adds only /etc/hosts.
        skips_network_setup = bool(mounted) and not layout.has_network and not self._is_podman
        if skips_network_setup:
            mounts.append(Mount("/etc/hosts", str(self.support.folder / HOSTS_FILE), "bind", read_only=True))
        container = self._api.create_container(
            image,
            entrypoint=[RUNNER],
            command=["run", "0", "0"],
            user=f"{NOBODY}:{NOBODY}",
            hostname="sandbox",
            working_dir=layout.work_folder,
            stdin_open=True,  # It closes when we die, however we die. The runner then ends, and is removed.
            labels={LABEL: "sandbox", RUN_LABEL: self._claim.name},
            healthcheck={"test": ["NONE"]},
            use_config_proxy=False,
            network_disabled=skips_network_setup,
            host_config=self._api.create_host_config(
                auto_remove=True,
                init=False,
                network_mode="host" if layout.has_network else "none",
                read_only=True,
                mounts=mounts,
                tmpfs=folders | dict.fromkeys(closed, "ro"),
                cap_drop=["ALL"],
                security_opt=["no-new-privileges"],
                mem_limit=memory,
                memswap_limit=memory,
                pids_limit=MAX_PROCESSES,
                log_config=LogConfig(type="none"),
            ),
        )
        return _AttachedContainer(self._api, container["Id"])


class _AttachedContainer(Connection):
    """A running container, attached to."""

    def __init__(self, api: docker.APIClient, container: str) -> None:
        self._api = api
        self._id = container
        self._errors = b""
        self._unread = bytearray()
        try:
            self._attachment: Any = api.attach_socket(container, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            self._socket: socket.socket = getattr(self._attachment, "_sock", self._attachment)
            api.start(container)
        except BaseException:
            self._remove()
            raise

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def receive(self, seconds: float) -> bytes:
        # Each call on a socket gives up the interpreter's lock, and may wait milliseconds to get it back.
        if self._socket.gettimeout() != seconds:
            self._socket.settimeout(seconds)
        while data := self._socket.recv(RECEIVED_BYTES):
            self._unread += data
            if output := self._take_frames():
                return output
        return b""

    def _take_frames(self) -> bytes:
        """The standard output in the whole frames that have come. The engine makes none larger than its buffer."""
        output = []
        while len(self._unread) >= _FRAME_HEAD.size:
            stream, size = _FRAME_HEAD.unpack_from(self._unread)
            if len(self._unread) < (end := _FRAME_HEAD.size + size):
                break
            content = self._unread[_FRAME_HEAD.size : end]
            del self._unread[:end]
            if stream == _STDERR:
                self._errors = (self._errors + content)[-4096:]
            else:
                output.append(content)
        return b"".join(output)

    def complaint(self) -> str:
        return self._errors.decode(errors="replace")

    def close(self) -> None:
        self._remove()
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        # The reply that the socket came from would flush it when collected, and Python 3.15 prints that failure.
        self._attachment._response.close()
        self._attachment.close()
        self._socket.close()

    def _remove(self) -> None:
        with contextlib.suppress(*ENGINE_ERRORS):
            _remove(self._api, self._id)


def _remove(api: docker.APIClient, container: str) -> None:
    with contextlib.suppress(NotFound):
        try:
            api.remove_container(container, force=True, v=True)
        except APIError:  # The engine has begun to remove it by itself.
            api.wait(container, timeout=30, condition="removed")
