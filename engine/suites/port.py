"""What an exported suite calls: the port in its sandbox, judged by recorded traces."""

import os
from pathlib import Path
from types import TracebackType
from typing import Self

from modernize.engine.harness.harness import Harness, SideDoesNotBuildError
from modernize.engine.harness.selection import Selection, checked_case
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.findings import differences_of, notes_on
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, parse_case
from modernize.formats.descriptions import DESCRIPTIONS_NAME, load_descriptions
from modernize.formats.errors import BundleError, Place
from modernize.formats.user_files import without_links_out
from modernize.formats.values import Value
from modernize.sandboxes.choice import SandboxChoice, open_backend

_MOST_SHOWN = 20
"""Differences in a failing test's message. The later ones are mostly effects of the first."""


class Port:
    """Builds the port in `modern` as the manifest in `suite` says, and keeps it ready until it is closed."""

    def __init__(
        self, suite: str | os.PathLike[str], modern: str | os.PathLike[str], *, sandbox: SandboxChoice = "auto"
    ) -> None:
        if not Path(modern).is_dir():
            raise BundleError(f"There is no folder {modern}. Say where the port is, in {Path(suite, 'conftest.py')}.")
        bundle = Bundle(Path(suite), modern_root=Path(modern), unneeded=["legacy"])
        layouts = without_links_out(bundle.folder, DESCRIPTIONS_NAME)
        descriptions = load_descriptions(layouts) if layouts.is_file() else None
        self._harness = Harness(Selection.of_names(bundle, ()), jobs=1, only="modern", descriptions=descriptions)
        self._confirmers: dict[tuple[bool, str], Confirmer] = {}
        self._backend = open_backend(sandbox, lambda task, line: None)
        try:
            self._harness.build(self._backend)
        except BaseException as problem:
            self.close()
            if isinstance(problem, SideDoesNotBuildError):
                raise AssertionError(str(problem)) from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, at: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self._backend.close()
        self._harness.close()

    def check(self, **case: Value) -> None:
        """Raises AssertionError unless the port does what the case's `legacy` says. The keywords are a case's keys."""
        __tracebackhide__ = True
        harness, place = self._harness, Place("The test's case")
        stored = checked_case(harness.bundle, parse_case(case, place), place)
        subject = harness.subject_of(stored)
        if not (trial := subject.read(stored, place)).recorded:
            raise place.error("it has no expected values. Add `legacy`, with the channels to compare.")
        key = isinstance(stored, Case), subject.name
        confirmer = self._confirmers[key] = self._confirmers.get(key) or Confirmer(harness, subject)
        if not harness.run(trial, confirmer.modes).judgement.mismatches:
            return
        # As in a search, a difference counts only if fresh processes show it.
        if differences := differences_of(result := confirmer.run_fresh(trial)):
            lines = [f"{f'step {each.step}: ' * bool(each.step)}{each.path}: {each.message}" for each in differences]
            heading = "The port differs from the legacy trace. Each line has the legacy value first."
            raise AssertionError("\n".join([heading, *lines[:_MOST_SHOWN], *notes_on(result)]))
