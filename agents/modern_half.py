"""Gives a manifest its modern half, worked out from the legacy one. The user's own text is only ever added to."""

import codecs
import contextlib
import os
import stat
import tomllib
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import tomlkit

from modernize.agents.errors import RunStoppedError
from modernize.agents.events import AgentListener
from modernize.agents.port import write_whole
from modernize.agents.session import AgentSession
from modernize.engine.events import Preparing
from modernize.engine.inference.inferring import legacy_half
from modernize.formats.bindings import KEYS_OF_KIND, BindingKind, key_name
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError
from modernize.formats.manifest import MANIFEST_NAME, BindingKeys, Manifest, load_manifest
from modernize.formats.operations import CheckedOperation
from modernize.formats.user_files import read_text
from modernize.sandboxes.choice import SandboxChoice

Table = dict[str, Any]
Derive = Callable[[Bundle, list[str]], tuple[Table, dict[str, Table]]]
"""From a bundle with no modern side, and its unbound operations: the [modern] table, and what each one gains."""


def keys_like_legacy(operation: CheckedOperation, kind: BindingKind) -> Table:
    """The keys that only the legacy side has, and that a modern binding of this kind needs too."""
    own = operation.keys.legacy
    wanted = {*KEYS_OF_KIND[kind], "result"} - {"app", "serve"}
    return {
        key_name(key): getattr(own, key) for key in BindingKeys.model_fields if key in wanted & own.model_fields_set
    }


def _has_binding(keys: BindingKeys) -> bool:
    return bool(keys.model_fields_set & KEYS_OF_KIND.keys())


def _additions(manifest: Manifest, folder: Path, derive: Derive) -> Table:
    unbound = [
        name
        for name, keys in manifest.operations.items()
        if not _has_binding(keys.modern) and not (manifest.modern and _has_binding(keys))
    ]
    if manifest.modern and not unbound:
        return {}
    side, operations = derive(Bundle(folder, manifest=manifest.model_copy(update={"modern": None})), unbound)
    for name, gains in operations.items():
        keys = manifest.operations[name]
        # What the operation says for both sides need not be said again.
        shared = {key_name(key): getattr(keys, key) for key in BindingKeys.model_fields}
        if own := {key: value for key, value in gains.pop("modern").items() if shared.get(key) != value}:
            gains["modern"] = own
    return {**({} if manifest.modern else {"modern": side}), "operations": operations}


def _add(table: Any, additions: Table) -> None:
    """A key that the user has set stays as it is."""
    for key, value in additions.items():
        if key not in table:
            table[key] = value
        elif isinstance(value, dict):
            _add(table[key], value)


def _dotted(additions: Table, prefix: str = "") -> Iterator[str]:
    for key, value in additions.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"  {prefix}{key} = {tomlkit.item(value).as_string()}"


class ModernHalf:
    """The manifest's keys for the modern side, which `migrate` and `update` add where they are missing."""

    def __init__(self, path: Path, derive: Derive, sandbox: SandboxChoice, listener: AgentListener | None) -> None:
        self._folder = path.parent if path.name == MANIFEST_NAME else path
        self._file = self._folder / MANIFEST_NAME
        self._as_found = self._read()
        if self._as_found is None and self._folder.is_dir():

            def progress(task: str, line: str) -> None:
                if listener:
                    listener(Preparing(task, line))

            draft = legacy_half(self._folder, sandbox=sandbox, progress=progress)
            manifest, text = draft.manifest(), draft.text()
        else:
            manifest, text = load_manifest(self._folder), read_text(self._file)
        self._text = self._with(text, _additions(manifest, self._folder, derive))
        self._is_changed = self._as_found is None or self._text != text
        self.manifest = Manifest.model_validate(tomllib.loads(self._text, parse_float=Decimal))

    def _read(self) -> bytes | None:
        try:
            return self._file.read_bytes() if self._file.is_file() else None
        except OSError as problem:
            raise BundleError(f"{self._file} cannot be read: {problem.strerror}.") from None

    def _with(self, text: str, additions: Table) -> str:
        if not additions:
            return text
        expected = tomllib.loads(text)
        _add(expected, additions)
        with contextlib.suppress(ValueError, tomlkit.exceptions.TOMLKitError):
            document = tomlkit.parse(text.removesuffix("\n") + "\n")
            _add(document, additions)
            if tomllib.loads(edited := tomlkit.dumps(document)) == expected:
                return edited
        keys = "\n".join(_dotted(additions))
        raise BundleError(f"{self._file} is laid out so that keys cannot be added safely. Add these yourself:\n{keys}")

    @contextlib.contextmanager
    def opened(self, modern: str | os.PathLike[str] | None) -> Iterator[Bundle]:
        """A root that has to be made for this is removed again if nothing is written to it."""
        assert self.manifest.modern
        root = self._folder / (self.manifest.modern.root or "modern") if modern is None else Path(modern)
        is_new = not os.path.lexists(root)
        if is_new and (modern is not None or root.resolve().is_relative_to(self._folder.resolve())):
            try:
                root.mkdir(parents=True)
            except OSError as problem:
                raise BundleError(f"{root} cannot be made: {problem.strerror}. Give another with --modern.") from None
        try:
            yield Bundle(self._folder, modern_root=None if modern is None else root, manifest=self.manifest)
        finally:
            with contextlib.suppress(OSError):
                if is_new:
                    root.rmdir()

    def write(self, session: AgentSession) -> None:
        """So that `verify` can run the code that the run leaves."""
        if not self._is_changed:
            return
        if self._read() != self._as_found:
            raise RunStoppedError("changed-on-disk", f"{self._file} changed during the run. Run the command again.")
        content, mode = self._text.encode(), None
        if found := self._as_found:
            write_whole(session.journal.folder / f"original-{MANIFEST_NAME}", found)
            content = content.replace(b"\n", b"\r\n") if b"\r\n" in found else content
            content = codecs.BOM_UTF8 * found.startswith(codecs.BOM_UTF8) + content
            mode = stat.S_IMODE(self._file.stat().st_mode)
        write_whole(self._file.resolve(), content, mode)
        session.say(f"Wrote the modern side's bindings to {self._file}")
