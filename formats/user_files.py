"""Reading and writing the files that users keep."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from modernize.formats.errors import BundleError, Place, explain, suggest

Model = TypeVar("Model", bound=BaseModel)

OWN_FOLDER = ".modernize"
MAX_DOCUMENT_BYTES = 32 * 1024**2
"""For a manifest or a case. Parsed, a document takes many times its size in memory."""


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_DOCUMENT_BYTES:
            raise BundleError(f"{file} is over {MAX_DOCUMENT_BYTES >> 20} MB. Move bulk data to a `source` file.")
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as problem:
        raise BundleError(f"{file} is not UTF-8 text (byte {problem.start}). Save it as UTF-8.") from None
    except OSError as problem:
        raise BundleError(f"{file} cannot be read: {problem.strerror}.") from None


def load_model(model: type[Model], file: Path) -> Model:
    try:
        return model.model_validate_json(read_text(file))
    except ValidationError as problem:
        raise explain(problem, model, str(file)) from None


def make_folder(folder: Path) -> None:
    """A `.modernize` that it is or lies in gets a .gitignore, which has git pass over all of it. Raises OSError."""
    folder.mkdir(parents=True, exist_ok=True)
    own = next((each for each in (folder, *folder.parents) if each.name == OWN_FOLDER), None)
    if own and not os.path.lexists(own / ".gitignore"):
        (own / ".gitignore").write_text("*\n", encoding="utf-8")


def write_atomically(file: Path, content: str | bytes) -> None:
    """Whole or not at all, so that a reader never meets half a file. Raises OSError."""
    make_folder(file.parent)
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        draft = Path(scratch, file.name)
        if isinstance(content, bytes):
            draft.write_bytes(content)
        else:
            draft.write_text(content, encoding="utf-8", errors="backslashreplace")
        draft.replace(file)


def numbered_names(stem: str) -> Iterator[str]:
    """`stem.json`, `stem-2.json` and so on, for a file that must not replace another."""
    yield f"{stem}.json"
    yield from (f"{stem}-{number}.json" for number in itertools.count(2))


def without_links_out(bundle: Path, name: str) -> Path:
    """A path in the bundle that is read or written by its fixed name. It need not exist."""
    path = bundle / name
    within = (Path(parent, each) for parent, folders, files in os.walk(path) for each in (*folders, *files))
    for link in filter(os.path.islink, itertools.chain([path], within)):
        if not Path(os.path.realpath(link)).is_relative_to(bundle.resolve()):
            raise BundleError(f"{link} is a link that leads out of the bundle. Remove it, or put a copy in its place.")
    return path


def inside(bundle: Path, relative: str, place: Place, *, is_folder: bool = False) -> Path:
    """A file or folder that the manifest names. It must exist, and lie in the bundle even with its links followed."""
    path = bundle / relative
    if not Path(os.path.realpath(path)).is_relative_to(bundle.resolve()):
        raise place.error(f"`{relative}` leads out of the bundle. Put a copy inside it.")
    if not (path.is_dir() if is_folder else path.is_file()):
        neighbours = [str(each.relative_to(bundle)) for each in path.parent.glob("*") if each.is_dir() == is_folder]
        mend = suggest(relative, sorted(neighbours)) if neighbours else "Correct the path, which starts at the bundle."
        raise place.error(f"there is no {'folder' if is_folder else 'file'} {path}. {mend}")
    return path
