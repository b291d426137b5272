"""A candidate's files in memory, and how one candidate differs from another."""

import difflib
import stat
from collections.abc import Iterator, Mapping

from modernize.formats.entries import Entry
from modernize.oracles.text import lines_of
from modernize.sandboxes.trees import key_of

Files = Mapping[str, Entry]
"""By their path from the root. Folders may be among them, and count for nothing."""
Changes = Mapping[str, Entry | None]
"""None for a file that is deleted."""


def without_folders(files: Files) -> dict[str, Entry]:
    return {name: entry for name, entry in files.items() if not stat.S_ISDIR(entry.mode)}


def identity(files: Files) -> str:
    return key_of(without_folders(files))


def changes_between(before: Files, after: Files) -> dict[str, Entry | None]:
    old, new = without_folders(before), without_folders(after)
    return {name: new.get(name) for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)}


def changed(files: Files, changes: Changes) -> dict[str, Entry]:
    return {name: entry for name, entry in {**files, **changes}.items() if entry is not None}


def diff_between(before: Files, after: Files) -> str:
    """As `patch -p1` reads it. Bytes that are not text are lone surrogates."""
    changes = changes_between(before, after).items()
    return "".join(line for name, entry in changes for line in _diff(name, before.get(name), entry))


def _diff(name: str, old: Entry | None, new: Entry | None) -> Iterator[str]:
    names = f"a/{name}" if old else "/dev/null", f"b/{name}" if new else "/dev/null"
    contents = [entry.content if entry else b"" for entry in (old, new)]
    if any(b"\0" in content for content in contents):
        yield f"Binary files {names[0]} and {names[1]} differ\n"
        return
    for line in difflib.unified_diff(lines_of(contents[0]), lines_of(contents[1]), *names):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
