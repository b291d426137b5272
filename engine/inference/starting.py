"""`init`: writes a bundle's first manifest."""

import itertools
import os
import shlex
import shutil
from pathlib import Path

from modernize.engine.inference.inferring import infer
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError, suggest
from modernize.formats.manifest import MANIFEST_NAME, SideName
from modernize.formats.manifest_schema import SCHEMA_NAME, manifest_schema
from modernize.formats.user_files import OWN_FOLDER, make_folder, without_links_out
from modernize.languages.interfaces.draft import Draft
from modernize.sandboxes.backend import Progress
from modernize.sandboxes.choice import SandboxChoice

_SCHEMA = f"{OWN_FOLDER}/{SCHEMA_NAME}"
_HEADING = f"""\
#:schema ./{_SCHEMA}
# Written by `modernize init` from the code. Check what is marked GUESS, and complete what is marked TODO.
# Then narrow each input to the values that really occur, with `enum`, `minimum`, `maximum` or `pattern`.

"""


def initialize(
    folder: Path, legacy: Path | None, modern: Path | None, *, force: bool, sandbox: SandboxChoice, progress: Progress
) -> tuple[Draft, Path | None]:
    """Gives what it wrote, and the copy of the manifest that this replaced."""
    file = folder / MANIFEST_NAME
    if not folder.is_dir():
        raise BundleError(f"There is no folder {folder}. Give the folder that holds the old code and the new.")
    if os.path.lexists(file) and not force:
        raise BundleError(f"{file} exists already. Give --force to replace it.")
    old = _root(folder, "legacy", legacy)
    new = _root(folder, "modern", modern) if modern or (folder / "modern").is_dir() else None
    if old == new:
        raise BundleError(f"--legacy and --modern are both {folder / old}. Give each side a folder of its own.")
    draft = infer(folder, legacy=old, modern=folder / new if new else None, sandbox=sandbox, progress=progress)
    if draft.obstacles:
        draft.guess(f"{len(draft.obstacles)} functions or files have no operation. The manifest says why for each.")
    try:
        copy = _keep_a_copy(file) if file.is_file() else None
        make_folder(without_links_out(folder, OWN_FOLDER))
        for path, text in ((folder / _SCHEMA, manifest_schema()), (file, _HEADING + draft.text())):
            path.unlink(missing_ok=True)  # It may be a link, which could lead anywhere.
            path.write_text(text, encoding="utf-8")
    except OSError as problem:
        raise BundleError(f"{problem.filename} cannot be written: {problem.strerror}.") from None
    Bundle(folder)  # If a guess does not load, the message names the key, and the rest of the file is there to keep.
    return draft, copy


def _keep_a_copy(file: Path) -> Path:
    """Beside it, and never in place of an earlier copy."""
    copies = (file.with_name(f"{file.name}.bak{turn if turn > 1 else ''}") for turn in itertools.count(1))
    copy = next(each for each in copies if not os.path.lexists(each))
    shutil.copy2(file, copy, follow_symlinks=False)
    return copy


def _root(folder: Path, side: SideName, given: Path | None) -> str:
    """As a path from the bundle. One that is given may start there, or in the current folder."""
    top = folder.resolve()
    found = [path.resolve() for path in ((given, folder / given) if given else (folder / side,)) if path.is_dir()]
    if not found:
        others = sorted(each.name for each in folder.iterdir() if each.is_dir() and not each.name.startswith("."))
        what = "the old code" if side == "legacy" else "the port"
        raise BundleError(
            f"There is no folder {given or folder / side}. Name the one that holds {what} with --{side}. "
            + (suggest(given or side, others) if others else "")
        )
    if inner := next((path for path in found if path.is_relative_to(top)), None):
        return inner.relative_to(top).as_posix()
    common = shlex.quote(os.path.commonpath([top, found[0]]))
    raise BundleError(
        f"--{side}: {found[0]} is not inside {folder}, and a manifest names nothing outside its own folder. "
        f"Move it there, or give a BUNDLE that holds both sides, such as {common}."
    )
