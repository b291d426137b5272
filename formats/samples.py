"""A bundle's `samples/`: real inputs as people have them."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator

from modernize.formats.errors import BundleError
from modernize.formats.manifest import InnerPath, StrictModel
from modernize.formats.raw_bytes import stored_bytes
from modernize.formats.values import Value, encoded

SAMPLES_NAME = "samples"
MAX_SAMPLE_BYTES = 16 * 1024**2
"""For one run. Its case holds it, in Base64 if need be, and has to stay within the limit for a case."""
MAX_FOLDER_BYTES, MAX_FILES = 256 * 1024**2, 5000
"""All are held in memory, and run before the search."""

_STDIN, _ARGV = "stdin", "argv"
_LITTER = re.compile(r"\..*|__MACOSX|(README|LICEN[CS]E)(\.\w+)?|Thumbs\.db|desktop\.ini|.*(~|\.(bak|orig|swp))", re.I)

IsDataFile = Callable[[str | None, str], bool]
"""Whether an operation, or with None any operation, has a data file of that name."""


@dataclass(frozen=True)
class Sample:
    """One run of an operation. What it does not give is None."""

    name: str
    """Its path from the bundle."""
    operation: str | None
    """Where it lies in the folder of one."""
    stdin: bytes | None = None
    argv: list[str] | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    is_folder: bool = False
    """It has a folder to itself, so its files are all that the run had."""


def bytes_of(stored: Value) -> bytes:
    """Of a text or of `{"$bytes": BASE64}`."""
    data = encoded(stored) if isinstance(stored, str) else stored_bytes(stored)
    if data is None:
        raise ValueError('this must be a text, or {"$bytes": "BASE64"}.')
    return data


def _content(stored: Value) -> Value:
    bytes_of(stored)
    return stored


def _argument(word: str) -> str:
    if "\0" in word:
        raise ValueError("a process cannot be given a NUL. Remove it.")
    return word


class VerbatimSample(StrictModel):
    """In a case: what both sides are given in place of what the manifest would make of the inputs."""

    name: str = ""
    stdin: Annotated[Any, AfterValidator(_content)] = None
    argv: list[Annotated[str, AfterValidator(_argument)]] | None = None
    files: dict[InnerPath, Annotated[Any, AfterValidator(_content)]] | None = None


def declared_name(name: str, declared: Collection[str]) -> str | None:
    """The data file that a sample's file stands for. Letter case does not count, nor a folder that one name lacks."""
    if name in declared:
        return name
    last = PurePosixPath(name).name.casefold()
    alike = [each for each in declared if PurePosixPath(each).name.casefold() == last]
    return alike[0] if len(alike) == 1 else None


class SampleFolder:
    """The files under `samples/`. Raises BundleError for a link that leads out of it, and for too much data."""

    def __init__(self, bundle: Path, is_private: Callable[[str], bool], other_uses: Collection[Path]) -> None:
        """`is_private` goes by paths from the folder. `other_uses` are the files and folders that are no samples."""
        self._top = bundle / SAMPLES_NAME
        self._real_top = bundle.resolve() / SAMPLES_NAME
        self._other_uses = [path.resolve() for path in other_uses]
        self._files: dict[PurePosixPath, bytes] = {}
        self.private: list[str] = []
        """The files that were not read, by their paths from the bundle."""
        room = MAX_FOLDER_BYTES
        for count, path in enumerate(self._paths(), 1):
            name, target = path.relative_to(self._top), path.resolve().relative_to(self._real_top)
            if is_private(str(name)) or is_private(str(target)) or any(map(_LITTER.fullmatch, target.parts)):
                self.private.append(f"{SAMPLES_NAME}/{name}")
                continue
            size = path.stat().st_size
            room -= size
            if size > MAX_SAMPLE_BYTES:
                raise BundleError(f"{path} is over {MAX_SAMPLE_BYTES >> 20} MB. Keep a part of it.")
            if room < 0 or count > MAX_FILES:
                raise BundleError(
                    f"{self._top} holds over {MAX_FOLDER_BYTES >> 20} MB or {MAX_FILES:,} files. Keep some of them."
                )
            try:
                self._files[PurePosixPath(name)] = path.read_bytes()
            except OSError as problem:
                raise _unreadable(problem) from None

    def _paths(self) -> Iterator[Path]:
        def refuse(problem: OSError) -> None:
            raise _unreadable(problem)

        if not (self._top.is_dir() and self._is_wanted(self._top)):
            return
        for parent, folders, files in os.walk(self._top, onerror=refuse):
            folders[:] = [name for name in sorted(folders) if self._is_wanted(Path(parent, name))]
            for path in filter(self._is_wanted, (Path(parent, name) for name in sorted(files))):
                if not path.is_file():
                    raise BundleError(f"{path} is neither a file nor a link to one. Remove it.")
                yield path

    def _is_wanted(self, path: Path) -> bool:
        target = Path(os.path.realpath(path))
        if _LITTER.fullmatch(path.name) or target in self._other_uses:
            return False
        # Elsewhere in the bundle lie the legacy code, its answers and its private files.
        if not target.is_relative_to(self._real_top):
            raise BundleError(f"{path} is a link that leads out of {SAMPLES_NAME}/. Put a copy in its place.")
        return True

    def __bool__(self) -> bool:
        return bool(self._files)

    def samples(self, operations: Mapping[str, str], is_data_file: IsDataFile) -> list[Sample]:
        """`operations` has the operation for each name that its folder may have."""
        names = {name.casefold(): operation for name, operation in operations.items()} | dict(operations)
        groups: defaultdict[tuple[str, str | None], dict[PurePosixPath, bytes]] = defaultdict(dict)
        for path, content in self._files.items():
            folder, *rest = path.parts
            operation = names.get(folder) or names.get(folder.casefold())
            if operation and rest:
                groups[f"{SAMPLES_NAME}/{folder}", operation][PurePosixPath(*rest)] = content
            else:
                groups[SAMPLES_NAME, None][path] = content
        found = [each for key, files in groups.items() for each in _samples_in(*key, files, is_data_file)]
        for sample in found:
            if len(sample.stdin or b"") + sum(map(len, sample.files.values())) > MAX_SAMPLE_BYTES:
                raise BundleError(f"{sample.name} is one run of over {MAX_SAMPLE_BYTES >> 20} MB. Keep a part of it.")
        return found


def _unreadable(problem: OSError) -> BundleError:
    return BundleError(f"{problem.filename} cannot be read: {problem.strerror}. Make it readable, or move it out.")


def _samples_in(
    place: str, operation: str | None, files: Mapping[PurePosixPath, bytes], is_data_file: IsDataFile
) -> Iterator[Sample]:
    """The data files that lie side by side are one run, or are shared by the inputs that lie beside them."""
    loose = {path.name: content for path, content in files.items() if len(path.parts) == 1}
    folders: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
    for path, content in files.items():
        if path.parts[1:]:
            folders[path.parts[0]][str(PurePosixPath(*path.parts[1:]))] = content
    argv = _words(_taken(loose, _ARGV), place)
    data = {name: each for name, each in loose.items() if is_data_file(operation, name) or _names(argv, name)}
    inputs = {name: content for name, content in loose.items() if name not in data}
    for name, content in inputs.items():
        yield Sample(f"{place}/{name}", operation, content, argv, data)
    if not inputs and (data or argv is not None):
        yield Sample(f"{place}/{next(iter(data), _ARGV)}", operation, None, argv, data)
    for folder, own in folders.items():
        stdin, words = _taken(own, _STDIN), _words(_taken(own, _ARGV), f"{place}/{folder}")
        yield Sample(f"{place}/{folder}", operation, stdin, words, own, is_folder=True)


def _names(argv: list[str] | None, file: str) -> bool:
    return any(word.rpartition("=")[2] == file for word in argv or ())


def _taken(files: dict[str, bytes], wanted: str) -> bytes | None:
    """Some editors add `.txt` to every name."""
    name = next((each for each in files if each.casefold() in (wanted, f"{wanted}.txt")), None)
    return None if name is None else files.pop(name)


def _words(argv: bytes | None, place: str) -> list[str] | None:
    if argv is None:
        return None
    try:
        text = argv.decode("utf-8-sig")
        if "\0" in text:
            raise ValueError("it holds a NUL")
        return shlex.split(text)
    except ValueError as problem:
        raise BundleError(f"{place}/{_ARGV}: {problem}. Write the arguments as for a shell, in UTF-8.") from None
