"""Opens the bundle that a call names."""

import os
from collections.abc import Callable
from pathlib import Path

from modernize.engine.events import Preparing
from modernize.formats.bundle import Bundle
from modernize.formats.manifest import MANIFEST_NAME, Manifest
from modernize.sandboxes.choice import SandboxChoice


def open_bundle(
    folder: str | os.PathLike[str],
    modern: str | os.PathLike[str] | None,
    sandbox: SandboxChoice,
    listener: Callable[[Preparing], None] | None,
) -> Bundle:
    """One with no manifest gets the one that `init` would write. Reading its code can raise what a build can."""
    path, port = Path(folder), None if modern is None else Path(modern)
    written = None
    if os.path.lexists(path / MANIFEST_NAME) or not (path / "legacy").is_dir():
        written = Bundle(path, modern_root=port)
        if not _has_marks_of_init(written.manifest):
            return written
    # Only such a bundle pays for loading it.
    from modernize.engine.inference.guessed_bundle import DraftedBundle, GuessedBundle

    def progress(task: str, line: str) -> None:
        if listener:
            listener(Preparing(task, line))

    if not written:
        return GuessedBundle(path, port, sandbox, progress)
    return DraftedBundle(path, port, written.manifest, sandbox, progress)


def _has_marks_of_init(manifest: Manifest) -> bool:
    gate = manifest.gate
    return gate.leave_out is not None or bool(gate.doubts) or any(keys.todo for keys in manifest.operations.values())
