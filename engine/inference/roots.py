"""A side's folder: its own source files, their language, and a sandbox in which to have them read."""

import re
import stat
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from pathlib import Path, PurePosixPath

from modernize.formats.errors import BundleError
from modernize.formats.manifest import SideName
from modernize.languages.cobol.raw_source import program_ids
from modernize.sandboxes.backend import Backend, Progress, Toolchain
from modernize.sandboxes.choice import SandboxChoice, open_backend
from modernize.sandboxes.runtimes.registry import RUNTIMES
from modernize.sandboxes.trees import read_folder
from modernize.sandboxes.workshop import Workshop

LARGEST_SOURCE = 2 * 1024**2
"""A larger file is generated or is data."""

_NOT_OWN_CODE = re.compile(
    r"(^|/)(_?vendor(s|ed)?|third_?party|(site|dist)-packages|node_modules|cake|tests?|__tests__|docs?|\.[^/]*)/"
    r"|(^|/)(test_[^/]*|[^/]*[_.](test|spec)|[^/]*Tests?|[^/]*\.(min|config|d))\.\w+$"
    r"|(^|/)(conftest|setup|six)\.py$"
)


class Workshops:
    """The back end is opened only if some source needs it."""

    def __init__(self, choice: SandboxChoice, progress: Progress) -> None:
        self._choice = choice
        self._progress = progress
        self._backend: Backend | None = None

    def of(self, toolchain: Toolchain) -> Workshop:
        self._backend = self._backend or open_backend(self._choice, self._progress)
        return Workshop(self._backend, self._backend.install(toolchain))

    def close(self) -> None:
        if self._backend:
            self._backend.close()


class Root:
    def __init__(self, side: SideName, folder: Path, bundle: Path, others: Collection[Path]) -> None:
        self.side = side
        self.folder = folder
        is_in_bundle = folder.resolve().is_relative_to(bundle.resolve())
        try:
            self.entries = read_folder(folder, within=bundle if is_in_bundle else folder, without=others)
        except OSError as problem:
            raise BundleError(f"{problem.filename} cannot be read: {problem.strerror}.") from None
        self._own = [
            name
            for name, entry in sorted(self.entries.items())
            if stat.S_ISREG(entry.mode) and len(entry.content) <= LARGEST_SOURCE and not _NOT_OWN_CODE.search(name)
        ]

    def text(self, name: str) -> str:
        return self.entries[name].content.decode("utf-8-sig", "replace") if name in self.entries else ""

    def _language_of(self, name: str) -> str | None:
        if suffix := PurePosixPath(name).suffix.lower():
            return next((language for language, runtime in RUNTIMES.items() if suffix in runtime.suffixes), None)
        if found := re.match(r"#!.*(python|php|node)", self.text(name)):
            return found[1]
        return "gnucobol" if program_ids(self.text(name)) else None

    @cached_property
    def _languages(self) -> dict[str, str]:
        return {name: language for name in self._own if (language := self._language_of(name))}

    @cached_property
    def language(self) -> str | None:
        """As RUNTIMES names it. Pages come with scripts for the browser, and COBOL with tools, so those count less."""
        sizes: Counter[str] = Counter()
        for name, language in self._languages.items():
            sizes[language] += len(self.entries[name].content) + 1
        if self.side == "legacy" and "gnucobol" in sizes:
            return "gnucobol"
        if len(sizes) > 1 and "package.json" not in self.entries:
            del sizes["node"]
        return max(sorted(sizes), key=sizes.__getitem__, default=None)

    @cached_property
    def files(self) -> list[str]:
        return [name for name, language in self._languages.items() if language == self.language]

    @cached_property
    def all_code(self) -> list[str]:
        """Its own files in any language and of any size, less scripts for the browser."""
        files = (name for name, entry in sorted(self.entries.items()) if stat.S_ISREG(entry.mode))
        languages = {name: self._language_of(name) for name in files if not _NOT_OWN_CODE.search(name)}
        return [name for name, each in languages.items() if each and (each != "node" or self.language == "node")]

    @cached_property
    def source(self) -> str:
        return "\n".join(map(self.text, self.files))
