"""Hands the port the files that the legacy side stored, as on the day of a cut-over.

The port runs the steps before that too. So it has its own tables, and whatever it keeps in files of other names. The
files are passed from sandbox to sandbox as bytes, and nothing here looks into them.
"""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from modernize.formats.entries import Entry
from modernize.formats.operations import CheckedOperation
from modernize.formats.paths import PathPattern
from modernize.formats.trace import Trace
from modernize.formats.values import Deferred
from modernize.sandboxes.bindings.driver import Step


def lenient_paths(operation: CheckedOperation) -> list[PathPattern]:
    """Those at which a rule lets the sides differ."""
    accepted = (each.path for each in operation.accept if each.path)
    return [*operation.ignore, *operation.unordered, *operation.tolerance, *accepted]


def may_hide_stored_data(operation: CheckedOperation) -> bool:
    """Whether a rule lets a file pass whose content differs. Otherwise the port has written the same itself."""
    return any(pattern.keys[0] in ("files", None) for pattern in lenient_paths(operation))


def with_stored_data(
    steps: Sequence[Step],
    legacy: Sequence[Trace],
    modern: Sequence[Trace],
    operations: Mapping[str, CheckedOperation],
) -> list[Step] | None:
    """The steps, with the files for each cut-over. None if the port would find nothing that it has not written."""
    handed: list[Step] = []
    for number, step in enumerate(steps):
        if number and step.conditions.get("cut_over") and not any(map(_sets_a_cookie, modern[:number])):
            used = [operations[name] for name in {each.operation for each in steps}]
            step = replace(step, handed_over=_differing_files(legacy[number - 1], modern[number - 1], used))
        handed.append(step)
    return handed if any(step.handed_over for step in handed) else None


def _sets_a_cookie(trace: Trace) -> bool:
    """It may name a session in a file, and the legacy side's file knows only the legacy side's."""
    return "set-cookie" in (trace.channels.get("headers") or ())


def _differing_files(legacy: Trace, modern: Trace, operations: Iterable[CheckedOperation]) -> dict[str, Entry]:
    """By the port's path. A file to which the manifest gives two paths or forms is migrated, and stays the port's."""
    old, new = legacy.channels.get("files", {}), modern.channels.get("files", {})
    declared = {file.name: file.keys for operation in operations for file in operation.files}
    # An index or a checksum beside a file would not fit the legacy side's.
    with_companions = {_stem(name) for name in new.keys() - old.keys() if isinstance(new[name], Deferred)}
    files = {}
    for name, own in new.items():
        stored, keys = old.get(name), declared.get(name)
        if not (isinstance(stored, Deferred) and isinstance(own, Deferred)) or stored.data == own.data:
            continue
        if _stem(name) not in with_companions and (not keys or keys.legacy == keys.modern):
            files[posixpath.normpath((keys and keys.modern.path) or name)] = Entry(stored.data)
    return files


def _stem(path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(folder, name.lstrip(".").partition(".")[0])
