"""`--corpus`: the cases that reached something, kept as case files to start the next run."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from modernize.engine.harness.subjects import Subject, Trial
from modernize.formats.cases import WorkflowCase, load_case
from modernize.formats.errors import BundleError, Place
from modernize.formats.values import Value
from modernize.sandboxes.cache import digest
from modernize.sandboxes.errors import is_disk_full


class CorpusFolder:
    """The folder of `--corpus`, with a folder of case files for each operation and workflow."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as problem:
            if is_disk_full(problem):
                raise
            raise BundleError(f"--corpus: {folder} cannot be made: {problem.strerror}. Give another folder.") from None
        self.stale = 0
        """Cases that the manifest no longer admits. They are left where they are."""

    def _folder_of(self, name: str) -> Path:
        return self._folder / quote(name, safe="").replace(".", "%2E")

    def values(self, subject: Subject) -> Iterator[Value]:
        for file in sorted(file for name in subject.names for file in self._folder_of(name).glob("*.json")):
            try:
                case = load_case(file)
                is_its_kind = isinstance(case, WorkflowCase) == subject.is_workflow
                value = subject.read(case, Place(str(file))).value if is_its_kind else None
            except BundleError:
                value = None
            if value is not None and subject.domain.holds(value):
                yield value
            else:
                self.stale += 1

    def keep(self, subject: Subject, trials: Iterable[Trial]) -> None:
        folder = self._folder_of(subject.name)
        try:
            folder.mkdir(exist_ok=True)
            for trial in trials:
                text = json.dumps({"version": 1, **subject.stored(trial)}, ensure_ascii=False)
                (folder / f"{digest(text)[:16]}.json").write_text(text + "\n", encoding="utf-8")
        except OSError as problem:
            if is_disk_full(problem):
                raise
            raise BundleError(
                f"--corpus: {folder} cannot be written: {problem.strerror}. Give another folder."
            ) from None
