"""Sandboxes made with bubblewrap, for machines with no Docker engine. They need no root."""

import contextlib
import errno
import os
import platform
import re
import secrets
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from modernize.formats.entries import Entries
from modernize.formats.errors import last_lines
from modernize.sandboxes.backend import (
    HOSTS_FILE,
    MAX_PROCESSES,
    NOBODY,
    RECEIVED_BYTES,
    RUNNER,
    Backend,
    Connection,
    HostInstall,
    Installed,
    Progress,
    SandboxLayout,
    Toolchain,
)
from modernize.sandboxes.cache import cache_root
from modernize.sandboxes.claims import scratch_folder
from modernize.sandboxes.debian_packages import architecture_of
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.host_installs import ask, from_conda_forge, from_debian, locate
from modernize.sandboxes.support import support_tree, zones_in_their_usual_place
from modernize.sandboxes.trees import Tree, write_entries
from modernize.sandboxes.user_namespaces import obstacle_to_user_namespaces

# Not the whole of /usr: bundles and secrets are often kept in /usr/src and /usr/local.
_SYSTEM = (
    *("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/include", "/usr/share"),
    *("/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"),
)
_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf")
_COMMANDS = "/runtime/bin"
_OLDEST_BUBBLEWRAP = (0, 8)
"""The first with --disable-userns."""
_KERNEL_THAT_COUNTS_BY_NAMESPACE = (5, 14)
"""Before it, a limit on processes would count all those of the user, outside the sandbox too."""


def _version(text: str | None) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text or "")[:2]))


class LocalBackend(Backend):
    """Starts each sandbox in namespaces of its own, with runtimes from this machine or the cache."""

    name = "local"

    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        if sys.platform != "linux":
            raise SandboxError("The local sandbox needs Linux.")
        self.architecture = architecture_of(platform.machine())
        self._is_root = os.geteuid() == 0
        self._bubblewrap = self._find_bubblewrap()
        command = [
            str(self._bubblewrap),
            *self._isolation(has_network=False),
            *_system_mounts(),
            "--proc",
            "/proc",
            "true",
        ]
        trial = subprocess.run(command, capture_output=True, env={"PATH": os.defpath}, check=False)
        if trial.returncode:
            mend = obstacle_to_user_namespaces() or "Allow unprivileged user namespaces, or use Docker."
            raise SandboxError(f"bubblewrap cannot make a sandbox here ({last_lines(trial.stderr, 2)}). {mend}")

    def _find_bubblewrap(self) -> Path:
        if (found := locate("bwrap")) and _version(ask(found, "--version")) >= _OLDEST_BUBBLEWRAP:
            return found
        return from_conda_forge("bubblewrap", ["bubblewrap"], self.progress).folders[-1] / "bwrap"

    def _isolation(self, *, has_network: bool) -> list[str]:
        options = ["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--new-session"]
        options += [] if has_network else ["--unshare-net"]
        if self._is_root:
            # In a user namespace root would still be root to the kernel, and above the limit on processes.
            # So the runner keeps just enough privilege to become someone else, which is the first thing it does.
            return [*options, "--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        return [*options, "--unshare-user", "--disable-userns", "--uid", str(NOBODY), "--gid", str(NOBODY)]

    def _make_support(self) -> Tree:
        return support_tree(f"local-static-{self.architecture}", self._compile_runner)

    def _compile_runner(self, sources: Entries, into: Path) -> None:
        def compile_with(compiler: Path) -> subprocess.CompletedProcess[bytes]:
            environment = {"CC": str(compiler), "PATH": f"{compiler.parent}:{os.defpath}", "TMPDIR": str(folder)}
            # Static, since a sandbox's C library may be older than the host's.
            return subprocess.run(["sh", folder / "build.sh", into, "-static"], env=environment, capture_output=True)

        self.progress("Compiling the runner", "")
        with scratch_folder() as folder:
            write_entries(sources, folder)
            if compiler := locate("cc") or locate("gcc"):
                if not (done := compile_with(compiler)).returncode:
                    return
                if os.strerror(errno.ENOSPC).encode() in done.stderr:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            done = compile_with(from_conda_forge("a C compiler", ["gcc"], self.progress).folders[-1] / "gcc")
        if done.returncode:
            raise SandboxError(f"The runner does not compile here. Use --sandbox docker.\n{last_lines(done.stderr)}")

    def _install(self, toolchain: Toolchain) -> Installed:
        if toolchain.image:
            raise SandboxError(f"The image {toolchain.image} needs Docker. Start an engine, or remove `image`.")
        compilers = (
            () if os.path.exists("/usr/bin/gcc") and os.path.exists("/usr/bin/g++") else toolchain.conda_compilers
        )
        found = None if compilers else toolchain.find_on_host()
        if not found and toolchain.debian_packages:
            found = from_debian(toolchain.name, toolchain.debian_packages, self.architecture, self.progress)
        if not found and not toolchain.conda_packages:
            cause = f" It is needed for {toolchain.needed_for}." if toolchain.needed_for else ""
            raise SandboxError(
                f"{toolchain.name} cannot be had without Docker.{cause} Start an engine: --sandbox docker."
            )
        found = found or from_conda_forge(toolchain.name, [*toolchain.conda_packages, *compilers], self.progress)
        return Installed(found.identity, found)

    def _connect(self, layout: SandboxLayout) -> Connection:
        install = layout.installed.on_host or HostInstall("")
        # The kernel counts processes by user, so under root each sandbox gets a user of its own.
        user = 2**30 + secrets.randbelow(2**29) if self._is_root else NOBODY
        counts_apart = self._is_root or _version(platform.release()) >= _KERNEL_THAT_COUNTS_BY_NAMESPACE
        options = [*self._isolation(has_network=layout.has_network), "--as-pid-1", "--hostname", "sandbox"]
        options += ["--proc", "/proc", "--dev", "/dev"]
        writable = (layout.work_folder, "/tmp", "/dev/shm", *layout.kept_folders)
        for folder in writable:
            options += ["--perms", "1777", "--size", str(layout.disk_bytes), "--tmpfs", folder]
        options += _mounts_in_place_of_system(install.system) if install.system else _system_mounts()
        private = [folder.resolve() for folder in (cache_root(), *layout.installed.private)]
        holders = _holders(install, writable)
        options += [word for folder in holders for word in ("--tmpfs", folder)]
        options += _runtime_mounts(install, [*private, *(() if layout.needs_pip else install.hidden)])
        options += [word for folder in holders for word in ("--remount-ro", folder)]
        trees = [self.support, *layout.trees]
        zones = zones_in_their_usual_place(self.support)
        # /usr is read-only here, so no place to mount them can be made.
        if (place := (install.system or Path("/")) / zones.mount.lstrip("/")).is_dir() and not place.is_symlink():
            trees.append(zones)
        for tree in trees:
            options += ["--ro-bind", str(tree.folder), tree.mount]
        files = {"/etc/passwd": f"nobody:x:{user}:{user}::/tmp:/bin/sh\n", "/etc/group": f"nogroup:x:{user}:\n"}
        if layout.has_network:
            options += [word for path in _NETWORK for word in ("--ro-bind-try", path, path)]
        else:
            options += ["--ro-bind", str(self.support.folder / HOSTS_FILE), "/etc/hosts"]
        path = [_COMMANDS, *(str(folder) for folder in install.folders if folder.name == "bin"), "/usr/bin", "/bin"]
        with contextlib.ExitStack() as pipes:
            descriptors = [pipes.enter_context(_pipe_holding(text)) for text in files.values()]
            for descriptor, name in zip(descriptors, files, strict=True):
                options += ["--perms", "0644", "--file", str(descriptor), name]
            options += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", layout.work_folder]
            runner = [RUNNER, "run", str(user if self._is_root else 0), str(MAX_PROCESSES if counts_apart else 0)]
            try:
                return _BubblewrapProcess([str(self._bubblewrap), *options, *runner], ":".join(path), descriptors)
            except OSError as problem:
                raise SandboxError(f"bubblewrap cannot be started: {problem.strerror}. Try fewer --jobs.") from None


def _system_mounts() -> list[str]:
    options = ["--dir", "/etc", "--dir", "/usr"]
    for path in _SYSTEM:
        options += ["--symlink", os.readlink(path), path] if os.path.islink(path) else ["--ro-bind-try", path, path]
    return options


def _mounts_in_place_of_system(system: Path) -> list[str]:
    options = ["--dir", "/etc", "--ro-bind", str(system / "usr"), "/usr"]
    for link in sorted(filter(Path.is_symlink, system.iterdir())):
        options += ["--symlink", os.readlink(link), f"/{link.name}"]
    for folder in sorted(filter(Path.is_dir, (system / "etc").iterdir())):
        options += ["--ro-bind", str(folder), f"/etc/{folder.name}"]
    return options


def _holders(install: HostInstall, writable: Sequence[str]) -> list[str]:
    """The entries of writable folders that lead to the runtime. Each must be a mount, or the runner would remove it."""
    pairs = ((root, folder) for root in writable for folder in install.folders if folder.is_relative_to(root))
    return sorted({str(Path(root, *folder.relative_to(root).parts[:1])) for root, folder in pairs} - set(writable))


def _runtime_mounts(install: HostInstall, hidden: Sequence[Path]) -> list[str]:
    options = []
    mounted = [] if install.system else [Path(path) for path in _SYSTEM]
    for folder in install.folders:
        if folder.exists() and not any(map(folder.is_relative_to, mounted)):
            # bubblewrap would make the parents itself, but closed to the sandbox's user.
            options += [word for parent in reversed(folder.parents[:-1]) for word in ("--dir", str(parent))]
            options += ["--ro-bind", str(folder), str(folder)]
            mounted.append(folder)
    for folder in sorted(set(hidden), reverse=True):  # Inner ones first, while they can still be reached.
        holds_the_runtime = any(each.is_relative_to(folder) for each in (*mounted, *install.folders))
        if folder.is_dir() and any(map(folder.is_relative_to, mounted)) and not holds_the_runtime:
            options += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
    options += ["--dir", _COMMANDS]
    for name, target in install.commands.items():
        options += ["--symlink", str(target), f"{_COMMANDS}/{name}"]
    return options


@contextlib.contextmanager
def _pipe_holding(text: str) -> Iterator[int]:
    read_end, write_end = os.pipe()
    os.write(write_end, text.encode())
    os.close(write_end)
    try:
        yield read_end
    finally:
        os.close(read_end)


class _BubblewrapProcess(Connection):
    """A running bubblewrap, with a socket for its input and output."""

    def __init__(self, command: list[str], path: str, descriptors: list[int]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # The runner ends when its input closes, however we die. Its own session keeps Ctrl-C for us to handle.
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.PIPE,
                env={"PATH": path},
                pass_fds=descriptors,
                start_new_session=True,
            )
        self._errors = b""

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def receive(self, seconds: float) -> bytes:
        if self._socket.gettimeout() != seconds:
            self._socket.settimeout(seconds)
        return self._socket.recv(RECEIVED_BYTES)

    def complaint(self) -> str:
        return self._errors.decode(errors="replace")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        try:
            self._errors = self._process.communicate(timeout=10)[1]
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._socket.close()
