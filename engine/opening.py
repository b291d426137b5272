"""Opens the bundle that a call names."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from modernize.engine.events import Preparing, progress_to
from modernize.formats.bundle import Bundle
from modernize.formats.manifest import MANIFEST_NAME, Manifest
from modernize.sandboxes.choice import SandboxChoice


def open_bundle(
    folder: str | os.PathLike[str],
    modern: str | os.PathLike[str] | None,
    sandbox: SandboxChoice,
    listener: Callable[[Preparing], None] | None,
    named: Callable[[], Collection[str]] = tuple,
) -> Bundle:
    """Loads the bundle, and guesses a manifest for one that has none.

    `named` gives the operations that the call names, itself or in its files, for a guess to include.
    For a guessed manifest, or a draft by `init`, it may read the code in a sandbox, and raise what a build can.
    """
    path, port = Path(folder), None if modern is None else Path(modern)
    on_disk = None
    if os.path.lexists(path / MANIFEST_NAME) or not (path / "legacy").is_dir():
        on_disk = Bundle(path, modern_root=port)
        if not _is_drafted_by_init(on_disk.manifest):
            return on_disk
    # Imported late, so that a bundle with a finished manifest starts sooner.
    from modernize.engine.inference.guessed_bundle import DraftedBundle, GuessedBundle

    progress = progress_to(listener)
    if not on_disk:
        return GuessedBundle(path, port, sandbox, progress, named())
    return DraftedBundle(path, port, on_disk.manifest, sandbox, progress)


def _is_drafted_by_init(manifest: Manifest) -> bool:
    gate = manifest.gate
    todos = [keys.todo for table in (manifest.operations, manifest.journeys) for keys in table.values()]
    return gate.leave_out is not None or bool(gate.doubts) or any(todos)
