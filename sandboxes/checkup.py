"""What `doctor` learns of the cache, the back ends and the runtimes."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from modernize.formats.bundle import Bundle
from modernize.formats.errors import BuildError, last_lines
from modernize.formats.manifest import RuntimeName
from modernize.sandboxes.backend import Backend, Installed, Progress, SandboxLayout
from modernize.sandboxes.cache import cache_root
from modernize.sandboxes.choice import SandboxChoice, open_backend
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.jobs import Job, Limits
from modernize.sandboxes.runtimes.registry import bare_runtime
from modernize.sandboxes.sandbox import Sandbox
from modernize.sandboxes.side import Side
from modernize.sandboxes.user_namespaces import obstacle_to_user_namespaces
from modernize.sandboxes.workshop import BASE_ENVIRONMENT

_USUAL_RUNTIMES: tuple[RuntimeName, ...] = (
    "gnucobol",
    "python2.7",
    "python3.12",
    "php5.2",
    "php5.6",
    "php7.4",
    "php8",
    "node",
    "java",
)
_ROOM_FOR_RUNTIMES = 2 * 1024**3
"""Enough for one runtime on each side. With less, `doctor` warns."""
_TRIAL_BYTES = 256 * 1024**2
"""The memory and the disk for running `true`, with room to spare."""


@dataclass(frozen=True)
class HealthCheck:
    """One line of what `doctor` reports."""

    status: Literal["ok", "note", "problem"]
    """A note keeps nothing that was asked about from working."""
    subject: str
    text: str
    """With the mend, if one is needed."""


class _NotYetError(Exception):
    """What was asked for has still to be downloaded or built."""


def _refuse_slow_steps(task: str, line: str) -> None:
    """A back end announces each download and build before it begins."""
    raise _NotYetError


def check_machine(choice: SandboxChoice) -> Iterator[HealthCheck]:
    """It downloads and builds nothing."""
    yield _check_cache()
    backends: list[Backend] = []
    checks: list[HealthCheck] = []
    names: tuple[SandboxChoice, ...] = ("docker", "local") if choice == "auto" else (choice,)
    for name in names:
        try:
            backends.append(open_backend(name, _refuse_slow_steps))
            checks.append(
                HealthCheck("ok", f"{name} sandbox", "Runs use it." if len(backends) == 1 else "It is the fallback.")
            )
        except _NotYetError:
            if obstacle := obstacle_to_user_namespaces():
                checks.append(HealthCheck("problem", f"{name} sandbox", obstacle))
            else:
                checks.append(HealthCheck("note", f"{name} sandbox", "bubblewrap comes from conda-forge on first use."))
        except SandboxError as problem:
            checks.append(HealthCheck("problem", f"{name} sandbox", str(problem)))
    has_one = any(check.status != "problem" for check in checks)
    yield from (
        HealthCheck("note", each.subject, each.text) if has_one and each.status != "ok" else each for each in checks
    )
    with contextlib.ExitStack() as stack:
        for backend in backends:
            stack.callback(backend.close)
        if backends:
            yield from _check_runtimes(backends[0])


def _check_cache() -> HealthCheck:
    root, mend = cache_root(), "or set MODERNIZE_CACHE to another folder."
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as problem:
        return HealthCheck("problem", "cache", f"{root} cannot be written: {problem.strerror}. Allow that, {mend}")
    free = shutil.disk_usage(root).free
    text = f"{root}, with {free / 1024**3:.1f} GB free."
    if free < _ROOM_FOR_RUNTIMES:
        return HealthCheck("note", "cache", f"{text} A runtime can take 1 GB. Run `modernize clean`, {mend}")
    return HealthCheck("ok", "cache", text)


def _check_runtimes(backend: Backend) -> Iterator[HealthCheck]:
    ready = None
    for name in _USUAL_RUNTIMES:
        try:
            ready = backend.install(bare_runtime(name, "legacy", {}).toolchain())
            yield HealthCheck("ok", name, "It is installed.")
        except _NotYetError:
            yield HealthCheck("note", name, "It is downloaded on first use, which needs a network.")
        except SandboxError as problem:
            yield HealthCheck("note", name, str(problem))
    if ready:
        with contextlib.suppress(_NotYetError):
            yield _check_a_command(backend, ready)


def _check_a_command(backend: Backend, installed: Installed) -> HealthCheck:
    try:
        sandbox = Sandbox(backend, SandboxLayout(installed, [], _TRIAL_BYTES, _TRIAL_BYTES))
        result = sandbox.run_one(Job(["true"], Limits(30, 1024, _TRIAL_BYTES), BASE_ENVIRONMENT))
    except SandboxError as problem:
        return HealthCheck("problem", "trial", str(problem))
    if not result.succeeded:
        return HealthCheck(
            "problem", "trial", f"A command fails: {last_lines(result.stderr, 3)} Try another --sandbox."
        )
    return HealthCheck("ok", "trial", f"A command ran in the {backend.name} sandbox.")


def check_sides(bundle: Bundle, choice: SandboxChoice, progress: Progress) -> Iterator[HealthCheck]:
    """Builds each side, with all that it needs. Raises SandboxError if there is no back end."""
    with contextlib.closing(open_backend(choice, progress)) as backend:
        for name, keys in bundle.sides.items():
            if keys.runtime == "none":
                continue
            side = Side(bundle, name, list(bundle.operations.values()))
            try:
                side.build(backend)
            except (BuildError, SandboxError) as problem:
                yield HealthCheck("problem", f"{name} side", str(problem))
            else:
                assert side.record
                yield HealthCheck("ok", f"{name} side", f"It builds, with {side.record.version}.")
