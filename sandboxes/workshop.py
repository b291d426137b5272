"""Runs build steps in sandboxes of their own, and keeps what they make."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from modernize.formats.entries import Entries
from modernize.formats.errors import BuildError, last_lines
from modernize.formats.trace import Outcome
from modernize.sandboxes.backend import Backend, Installed, SandboxLayout
from modernize.sandboxes.cache import cached_folder, digest
from modernize.sandboxes.downloading import as_download, blame_the_network
from modernize.sandboxes.jobs import Job, Limits
from modernize.sandboxes.sandbox import Sandbox
from modernize.sandboxes.trees import Tree, key_of, write_entries

BUILD_LIMITS = Limits(seconds=900, output_bytes=1536 * 1024**2, memory_bytes=4 * 1024**3, stream_bytes=32 * 1024**2)

BASE_ENVIRONMENT = {"LANG": "C.UTF-8", "LC_ALL": "C.UTF-8", "TZ": "UTC", "HOME": "/tmp", "HOSTNAME": "sandbox"}


class Workshop:
    """Runs the build steps of one runtime."""

    def __init__(self, backend: Backend, installed: Installed) -> None:
        self._backend = backend
        self._installed = installed
        self.is_local = installed.on_host is not None

    def make(
        self,
        task: str,
        script: str,
        files: Entries,
        mount: str,
        *,
        trees: Sequence[Tree] = (),
        environment: Mapping[str, str] | None = None,
        downloads: bool = False,
        needs_pip: bool = False,
    ) -> Tree:
        """Runs a shell script in a folder at `mount` that holds the files. What it leaves there is the tree.

        A script that `downloads` has a network, and must run none of the side's code or of its dependencies'.
        """
        settings = {**BASE_ENVIRONMENT, **(environment or {})}
        inputs = (self._installed.identity, script, key_of(files), mount, repr(sorted(settings.items())))
        key = digest(*inputs, *(tree.key for tree in trees))

        def fill(folder: Path) -> None:
            self._backend.progress(task, "")
            job = Job(["sh", "-ec", script], BUILD_LIMITS, settings, files=files)
            layout = SandboxLayout(self._installed, trees, BUILD_LIMITS.memory_bytes, 2 * 1024**3, mount, downloads)
            sandbox = Sandbox(self._backend, replace(layout, needs_pip=needs_pip or downloads))
            try:
                result = sandbox.run_one(as_download(job) if downloads else job)
            finally:
                sandbox.close()
            if result.succeeded:
                return write_entries(result.files, folder)
            log = last_lines(result.stdout + result.stderr, 30)
            if downloads:
                blame_the_network(task, result, log)
            ending = f"exit {result.status}" if result.outcome is Outcome.FINISHED else result.outcome
            raise BuildError(f"{task} failed ({ending}):\n{log}".rstrip(":\n"))

        return Tree(key, cached_folder("trees", key, fill), mount)
