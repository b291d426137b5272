"""Reads a side's folder, and tells which of its files are its own source and what language they are in."""

import stat
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from modernize.formats.entries import Entries
from modernize.formats.manifest import MANIFEST_NAME, SideName
from modernize.formats.samples import SAMPLES_NAME
from modernize.languages.code import Root, Tools, text_of
from modernize.languages.language import UNKNOWN, Language
from modernize.languages.own_code import NOT_FOR_GUESSING
from modernize.languages.registry import all_languages
from modernize.sandboxes.backend import Backend, Progress
from modernize.sandboxes.choice import SandboxChoice, open_backend
from modernize.sandboxes.runtimes.registry import bare_runtime
from modernize.sandboxes.trees import read_root
from modernize.sandboxes.workshop import Workshop

LARGEST_SOURCE = 2 * 1024**2
"""A larger file is generated or is data, and would take long to parse."""


@dataclass(frozen=True, eq=False)
class SideFolder(Root):
    """A root, with where it lies and its main language."""

    folder: Path
    language: Language[Any]


class SideFolders:
    """The two sides of a bundle, each read once. A sandbox is opened only when a language asks for its tools."""

    def __init__(
        self, bundle: Path, legacy: Path, modern: Path | None, sandbox: SandboxChoice, progress: Progress | None
    ) -> None:
        self.bundle = bundle
        self._sandbox = sandbox
        self._progress = progress or (lambda task, line: None)
        self._backend: Backend | None = None
        others = [bundle / name for name in (MANIFEST_NAME, "cases", SAMPLES_NAME, "bsg.json")]
        self.legacy = self._read("legacy", legacy, [*others, bundle / "modern", *filter(None, [modern])])
        self.modern = self._read("modern", modern, [*others, legacy]) if modern else None
        if self.modern:
            self.legacy = replace(self.legacy, counterpart=self.modern.entries)

    def close(self) -> None:
        """The sandbox is opened again if it is needed again."""
        if self._backend:
            self._backend.close()
            self._backend = None

    def _read(self, side: SideName, folder: Path, others: Collection[Path]) -> SideFolder:
        entries = read_root(folder, self.bundle, others)
        own = own_code(entries)
        readable = {name: each for name, each in own.items() if len(entries[name].content) <= LARGEST_SOURCE}
        sizes: Counter[Language[Any]] = Counter()
        for name, language in readable.items():
            sizes[language] += len(entries[name].content) + 1
        main = max(sizes, key=lambda each: (each.precedence(side, entries), sizes[each]), default=UNKNOWN)
        files = [name for name, each in readable.items() if each is main]
        all_code = [name for name, each in own.items() if each is main or not each.runs_in_browsers]
        return SideFolder(side, entries, files, all_code, partial(self._tools, side, entries), folder, main)

    def _tools(self, side: SideName, entries: Entries, runtime_name: str) -> Tools:
        runtime = bare_runtime(runtime_name, side, entries)
        self._backend = self._backend or open_backend(self._sandbox, self._progress)
        runtime.workshop = Workshop(self._backend, self._backend.install(runtime.toolchain()))
        return runtime


def own_code(entries: Entries) -> dict[str, Language[Any]]:
    """The language of each of a side's own source files."""
    found, languages = {}, all_languages()
    for name, entry in sorted(entries.items()):
        if not stat.S_ISREG(entry.mode) or NOT_FOR_GUESSING.search(name):
            continue
        if suffix := PurePosixPath(name).suffix.lower():
            fitting = [each for each in languages if suffix in each.suffixes]
        else:
            text = text_of(entries, name)
            fitting = [each for each in languages if each.recognizes(text)]
        if fitting:
            found[name] = fitting[0]
    return found
