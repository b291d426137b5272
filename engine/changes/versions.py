"""Reads the two versions of a root, in the language of the change and each for its runtime."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from modernize.engine.changes.checkouts import changes_the_setup
from modernize.engine.inference.roots import LARGEST_SOURCE, SideFolder, SideFolders, own_code
from modernize.languages.language import UNKNOWN, Language
from modernize.sandboxes.backend import Progress
from modernize.sandboxes.choice import SandboxChoice


class Versions(SideFolders):
    """A root as it was and as it is. `changed` are the files in which they differ."""

    def __init__(
        self,
        bundle: Path,
        roots: tuple[Path, Path],
        changed: Collection[str],
        sandbox: SandboxChoice,
        progress: Progress,
        language: Language[Any] | None = None,
    ) -> None:
        super().__init__(bundle, *roots, sandbox, progress)
        old, new = self.legacy, self.modern
        assert new
        self.languages = own_code(old.entries) | own_code(new.entries)
        """Of each source file."""
        self.changed = [name for name in changed if name in old.entries or name in new.entries]
        counts = Counter(self.languages[name] for name in self.changed if name in self.languages)
        beside = (each for each, _ in counts.most_common() if not each.runs_in_browsers)
        self.language = language or (old.language if old.language in counts else next(beside, old.language))
        if self.language is UNKNOWN:
            self.language = new.language
        self.has_another_setup = any(changes_the_setup(name, old.entries, new.entries) for name in self.changed)
        self.old, self.new = (self._in_the_language(root, is_old=False) for root in (old, new))
        self._is_old = self.language.needs_an_old_runtime(self.old)
        if self._is_old:
            self.old, self.new = (self._in_the_language(root, is_old=True) for root in (old, new))
        # A guess is made from the old version alone, so that a function is never paired with another.
        self.legacy, self.modern = self.old, None

    def _in_the_language(self, root: SideFolder, *, is_old: bool) -> SideFolder:
        """The changed files come first, since a guess follows only so many functions."""
        own = [name for name in sorted(root.entries) if self.languages.get(name) is self.language]
        files = [name for name in own if len(root.entries[name].content) <= LARGEST_SOURCE]
        files.sort(key=lambda name: name not in self.changed)
        return replace(root, files=files, all_code=own, language=self.language, is_old=is_old)

    def runtimes(self) -> tuple[str, str]:
        """One for both, unless the change declares another, or leaves a runtime that the old version cannot."""
        old, new = (self.language.runtime(root) for root in (self.old, self.new))
        if old == new or self.has_another_setup:
            return old, new
        older, newer = sorted((old, new), key=_version)
        if self._is_old and _version(older)[0] != _version(newer)[0] and old == older:
            return old, new
        return newer, newer


def _version(runtime: str) -> list[int]:
    return [int(part) for part in runtime.lstrip("abcdefghijklmnopqrstuvwxyz").split(".")]
