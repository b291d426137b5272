"""`audit`: measures the search itself, by planting small faults in a port that passes."""

import random
import time as clock
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Unpack

from modernize.engine.events import Event, Preparing, Searching, progress_to
from modernize.engine.harness.selection import Selection
from modernize.engine.opening import open_bundle
from modernize.engine.options import PathName, SearchKeywords, SearchOptions
from modernize.engine.verification import verify
from modernize.formats.audit import Audit, FaultOutcome, PlantedFault
from modernize.formats.entries import Entries
from modernize.formats.errors import BuildError, BundleError
from modernize.formats.report import Notice, Report, Verdict
from modernize.languages.faults import Fault
from modernize.languages.registry import all_languages, in_words, language_of
from modernize.sandboxes.choice import SandboxChoice, open_backend
from modernize.sandboxes.claims import scratch_folder
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.side import Side
from modernize.sandboxes.trees import write_entries

DEFAULT_FAULTS = 20
"""A survivor costs a whole search, so more would take many minutes."""


@dataclass(frozen=True)
class AuditStarted:
    """The port is about to be verified as it is."""


@dataclass(frozen=True)
class Planting:
    """A fault is about to be tried."""

    number: int
    total: int


@dataclass(frozen=True)
class FaultTried:
    """A fault was searched for."""

    fault: PlantedFault


@dataclass(frozen=True)
class AuditFinished:
    """The last event. It also comes when the audit is interrupted."""

    audit: Audit


AuditEvent = Preparing | Searching | AuditStarted | Planting | FaultTried | AuditFinished
AuditListener = Callable[[AuditEvent], None]


def audit(
    bundle: PathName,
    *,
    modern: PathName | None = None,
    faults: int = DEFAULT_FAULTS,
    min_caught: float = 1.0,
    listener: AuditListener | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Audit:
    """Plants faults in copies of the port, one at a time, and searches for each. The options are those of the command.

    Raises BundleError if the call or the bundle is wrong. It prints nothing and writes no report.
    """
    if faults < 1:
        raise BundleError(f"--faults must be above 0, not {faults}.")
    if not 0 <= min_caught <= 1:
        raise BundleError(f"--min-caught is a share from 0 to 1, such as 0.9, not {min_caught}.")
    options = SearchOptions(**keywords)
    opened = open_bundle(bundle, modern, options.sandbox, listener)
    if "modern" not in opened.sides:
        raise opened.place.error("there is no port to audit. Add a [modern] table.")
    if not language_of(runtime := opened.sides["modern"].runtime).has_faults:
        names = in_words([each for each in all_languages() if each.has_faults])
        raise BundleError(f"Faults can be planted in {names} ports, not in {runtime}. Use `modernize verify`.")
    selection = Selection.of_names(opened, options.operations)
    search = partial(verify, bundle, **keywords)
    run = _Audit(Side(opened, "modern", selection.operations), search, options.seed, listener or (lambda _: None))
    return run.execute(modern, options.sandbox, faults, min_caught)


def in_seeded_order(faults: Iterable[Fault], seed: int) -> list[Fault]:
    """The kinds take turns, or the many constants would crowd out the few roundings."""
    kinds: dict[str, list[Fault]] = defaultdict(list)
    for fault in sorted(faults, key=lambda fault: (fault.kind, fault.file, fault.start)):
        kinds[fault.kind].append(fault)
    for own in kinds.values():
        random.Random(seed).shuffle(own)
    return [fault for turn in zip_longest(*kinds.values()) for fault in turn if fault]


def _outcome(report: Report) -> FaultOutcome:
    if report.verdict == "fail":
        return "caught" if report.findings[0].case else "does-not-build"
    return "survived" if report.verdict == "pass" else "inconclusive"


class _Audit:
    """One audit under way."""

    def __init__(self, port: Side, search: Callable[..., Report], seed: int, listener: AuditListener) -> None:
        self._started = clock.monotonic()
        self._port = port
        self._search = partial(search, fail_fast=True, listener=self._pass_on)
        self._seed = seed
        self._listener = listener
        self._candidates: list[Fault] = []
        self._tried: list[PlantedFault] = []
        self._problems: list[Notice] = []

    def _pass_on(self, event: Event) -> None:
        if isinstance(event, Preparing | Searching):
            self._listener(event)

    @property
    def _planted(self) -> int:
        return sum(fault.outcome != "does-not-build" for fault in self._tried)

    def execute(self, modern: object, sandbox: SandboxChoice, wanted: int, min_caught: float) -> Audit:
        self._listener(AuditStarted())
        try:
            if self._passes(self._search(modern=modern)):
                self._find_candidates(sandbox)
            for fault in self._candidates:
                if self._planted < wanted:
                    self._listener(Planting(self._planted + 1, min(wanted, len(self._candidates))))
                    self._tried.append(self._try(fault, self._port.runtime.source))
                    self._listener(FaultTried(self._tried[-1]))
        except KeyboardInterrupt:
            self._problems.append(Notice(name="interrupted", message="The audit was interrupted."))
            self._finish(min_caught)
            raise
        return self._finish(min_caught)

    def _passes(self, report: Report) -> bool:
        if report.verdict != "pass":
            state = "fails" if report.verdict == "fail" else "is inconclusive"
            message = f"The port {state} with no fault planted. Make `modernize verify` pass first."
            case = report.findings[0].case if report.findings else None
            self._problems += [Notice(name="port-does-not-pass", message=message, case=case), *report.problems]
        return report.verdict == "pass"

    def _find_candidates(self, sandbox: SandboxChoice) -> None:
        backend = None
        try:
            backend = open_backend(sandbox, progress_to(self._listener))
            self._port.build(backend)
            self._candidates = in_seeded_order(self._port.faults(), self._seed)
        except (BuildError, SandboxError) as problem:
            self._problems.append(Notice(name="no-faults", message=f"No fault could be planted: {problem}"))
        finally:
            if backend:
                backend.close()

    def _try(self, fault: Fault, source: Entries) -> PlantedFault:
        entry = source[fault.file]
        with scratch_folder() as copy:
            write_entries({**source, fault.file: entry._replace(content=fault.planted(entry.content))}, copy)
            report = self._search(modern=copy)
        return PlantedFault(
            kind=fault.kind,
            file=fault.file,
            line=fault.line(entry.content),
            diff=fault.diff(entry.content),
            outcome=_outcome(report),
            cases=report.cases,
            seconds=report.seconds,
            case=report.findings[0].case if report.findings else None,
            problems=report.problems,
        )

    def _finish(self, min_caught: float) -> Audit:
        outcomes = [fault.outcome for fault in self._tried]
        caught, planted = outcomes.count("caught"), self._planted
        if not planted and not self._problems:
            message = "The code that the operations reach has no place for a fault that builds."
            self._problems.append(Notice(name="no-faults", message=message))
        verdict: Verdict = "inconclusive"
        if not self._problems and caught / planted >= min_caught:
            verdict = "pass"
        elif not self._problems and (caught + outcomes.count("inconclusive")) / planted < min_caught:
            verdict = "fail"
        finished = Audit(
            verdict=verdict,
            seed=self._seed,
            seconds=round(clock.monotonic() - self._started, 2),
            candidates=len(self._candidates),
            planted=planted,
            caught=caught,
            min_caught=min_caught,
            faults=self._tried,
            problems=self._problems,
        )
        self._listener(AuditFinished(finished))
        return finished
