"""Which class serves each `runtime` of the manifest."""

import pkgutil
from pathlib import Path

from modernize.formats.bundle import Bundle
from modernize.formats.entries import Entries
from modernize.formats.manifest import Manifest, SideName
from modernize.languages.registry import family_of
from modernize.sandboxes.runtimes.driven import DrivenRuntime

_RUNTIMES = {
    "gnucobol": "modernize.sandboxes.runtimes.cobol:CobolRuntime",
    "python": "modernize.sandboxes.runtimes.python:PythonRuntime",
    "php": "modernize.sandboxes.runtimes.php:PhpRuntime",
    "node": "modernize.sandboxes.runtimes.node:NodeRuntime",
    "java": "modernize.sandboxes.runtimes.java:JavaRuntime",
}
"""By name, so that a run loads only those that it uses."""


def runtime_class(name: str) -> type[DrivenRuntime]:
    found: type[DrivenRuntime] = pkgutil.resolve_name(_RUNTIMES[family_of(name)])
    return found


def bare_runtime(name: str, side: SideName, source: Entries) -> DrivenRuntime:
    """One with no manifest and no operations, which serves only for its toolchain and its tools."""
    keys = {"runtime": name, "root": "."}
    manifest = Manifest.model_validate({"legacy": keys, "modern": keys, "operations": {"none": {"command": ["true"]}}})
    return runtime_class(name)(Bundle(Path("/"), manifest=manifest), side, source, [])
