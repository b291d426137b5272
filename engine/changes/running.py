"""A run on a change: the usual search, with the changed lines as its gate."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from modernize.engine.changes.change import Demand
from modernize.engine.changes.checkouts import Checkouts
from modernize.engine.changes.comparison import Comparison
from modernize.engine.changes.findings import findings_without_a_case, gate_problems, unrun_lines
from modernize.engine.changes.watching import WatchingHarness
from modernize.engine.conclusion.origin import bare_origin
from modernize.engine.events import FindingMade, RunFinished, progress_to
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.selection import Selection
from modernize.engine.options import RunOptions
from modernize.engine.running import Run
from modernize.engine.search.budget import budget_in_words
from modernize.engine.search.exploration import Exploration
from modernize.engine.triage.causes import Cause
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError
from modernize.formats.report import CUT_SHORT, ChangeResult, Finding, LeftOut, Notice, Report
from modernize.languages.interfaces.names import listed

_CASES_TO_LOAD = 30
"""Enough to show that the files still load, where no old code can have changed."""


def verify_change(
    path: Path, base: str, options: RunOptions, accept: Collection[str], without: Collection[Path]
) -> Report:
    """`without` are folders that the caller writes to."""
    started, listener = time.monotonic(), options.listener or (lambda _: None)
    checkouts = Checkouts(path, base, [*without, *([Path(options.corpus)] if options.corpus else [])])
    comparison = Comparison(checkouts, accept, options.sandbox, progress_to(listener), options.operations)
    change, ending = comparison.change, _Ending(comparison, options, started)
    for finding in ending.findings:
        listener(FindingMade(finding))
    has_failed = any(not each.is_known for each in ending.findings)
    if comparison.bundle and not (options.fail_fast and has_failed):
        for operation in comparison.bundle.operations.values():
            if options.io_errors and operation.keys.io_errors is None:
                operation.has_io_errors = operation.has_io_errors_by_option = True
        if not (change.targets or change.setup or options.cases or options.time or options.operations):
            options = replace(options, cases=_CASES_TO_LOAD)
        return _ChangeRun(comparison, comparison.bundle, options, ending).execute()
    if options.operations and not has_failed:
        raise BundleError(f"--operation: there is no operation `{options.operations[0]}` in {path}. Leave it out.")
    report = ending.completed(ending.without_cases(), ending.gated, {})
    listener(RunFinished(report))
    return report


class _Ending:
    """Adds to a report what is known of the change."""

    def __init__(self, comparison: Comparison, options: RunOptions, started: float) -> None:
        self._comparison, self._options, self._started = comparison, options, started
        self.findings = list(findings_without_a_case(comparison.change))
        self.gated = [each for each in comparison.change.demands if not (each.accepted_by or each.is_a_mark)]

    def without_cases(self) -> Report:
        options, problems = self._options, []
        if (setup := self._comparison.change.setup) and not self.findings:
            why = self._comparison.plan.obstacles.get("", "no operation is left")
            message = f"{listed(setup)} may change what any code does, and nothing could be run: {why}."
            problems.append(Notice(name="no-cases", message=f"{message} Write a modernize.toml, or --accept each."))
        budget = budget_in_words(options.cases, options.time)
        return Report(verdict="pass", seed=options.seed, cases=0, seconds=0, ber=None, budget=budget, problems=problems)

    def completed(self, report: Report, unrun: Sequence[Demand], reasons: dict[str, str]) -> Report:
        """It can only make the verdict worse. A change that has failed is spared the gate."""
        comparison, change, checkouts = self._comparison, self._comparison.change, self._comparison.checkouts
        findings, lines = [*self.findings, *report.findings], unrun_lines(unrun)
        problems = [*report.problems, *comparison.problems]
        has_failed = any(not each.is_known for each in findings)
        if not has_failed:
            problems += gate_problems(lines, self._obstacles(unrun, has_run=bool(report.sides)) | reasons)
        warnings = [*comparison.warnings, *(each for each in report.warnings if each.name != "no-coverage")]
        if (unused := change.acceptances.unused()) and not has_failed:
            message = f"{listed(unused)} names no changed code and no finding. Correct it, or remove it."
            warnings.append(Notice(name="idle-accept", message=message))
        options = [
            "--base",
            checkouts.commit,
            *(["--sandbox", self._options.sandbox] * (self._options.sandbox != "auto")),
        ]
        origin = bare_origin().model_copy(
            update={
                "bundle": str(checkouts.path),
                "modern_root": str(comparison.root),
                "entry_files": report.origin.entry_files,
                "selected": sorted(self._options.operations),
                "replay_options": options,
            }
        )
        sides = dict(report.sides)
        if "modern" in sides:
            sides["modern"] = sides["modern"].model_copy(update={"root": str(comparison.root)})
        result = ChangeResult(
            base=checkouts.ref,
            commit=checkouts.commit,
            changed=change.changed,
            added=change.added,
            lines=len(unrun_lines(self.gated)),
            unrun=lines,
            accepted=change.acceptances.used(),
        )
        update: dict[str, object] = {
            "verdict": "fail" if has_failed else "inconclusive" if problems else report.verdict,
            "seconds": round(time.monotonic() - self._started, 2),
            "left_out": [*change.left_out, *comparison.left_out, *report.left_out],
            "change": result,
            # Old code that no case reached is not in question, and a baseline does not apply.
            "unreached": [],
            "fingerprints": {},
            "port_sha256": None,
        }
        named = {"findings": findings, "problems": problems, "warnings": warnings, "origin": origin, "sides": sides}
        return report.model_copy(update=update | named)

    def _obstacles(self, unrun: Sequence[Demand], *, has_run: bool) -> dict[str, str]:
        known, found = self._comparison.plan.obstacles, {}
        for demand in unrun:
            if demand.obstacle:
                found[demand.label] = f"They cannot be seen to run: {demand.obstacle}."
            elif why := known.get(demand.label) or known.get(demand.spots[0].piece.file) or known.get(""):
                found[demand.label] = f"It has no operation: {why.rstrip('.')}. Add one in a modernize.toml."
            elif not has_run:
                found[demand.label] = "No operation leads there. Add one in a modernize.toml."
        return found


class _ChangeRun(Run):
    """A run whose harness knows the change."""

    _harness: WatchingHarness

    def __init__(self, comparison: Comparison, bundle: Bundle, options: RunOptions, ending: _Ending) -> None:
        self._comparison, self._ending = comparison, ending
        self._set_aside: list[LeftOut] = []
        super().__init__(bundle, None, replace(options, on_case=lambda *case: self._harness.watch(*case)))

    def _harness_for(self, selection: Selection, jobs: int) -> Harness:
        return WatchingHarness(selection, self._comparison.change, jobs=jobs)

    def after_the_search(self, harness: Harness, explorations: Sequence[Exploration]) -> None:
        """Withdraws each guessed operation that the old code only refused. The gate then asks for another way in."""
        idle = [each for each in explorations if self._did_no_work(each)]
        if not self._comparison.plan.is_guessed or (len(idle) == len(explorations) and self._ending.gated):
            return
        reason = "The old code got through none of the guessed inputs."
        self._set_aside = [LeftOut(kind="code", name=each.subject.name, reason=reason) for each in idle]
        self._explorations = [each for each in explorations if each not in idle]
        names = {each.name for each in self._set_aside}
        harness.selection = replace(harness.selection, alone=[n for n in harness.selection.alone if n not in names])

    @staticmethod
    def _did_no_work(exploration: Exploration) -> bool:
        if exploration.subject.is_workflow or exploration.failing or exploration.stopped in (None, *CUT_SHORT):
            return False
        return not exploration.account.work[exploration.subject.name].is_real

    def _finding(self, exploration: Exploration, cause: Cause, *, is_final: bool = True) -> Finding:
        finding, change = super()._finding(exploration, cause, is_final=is_final), self._comparison.change
        labels = self._harness.labels_met_by(cause.observation)
        is_accepted = bool(change.acceptances.of(finding.id))
        notes = [f"Its case runs the changes to {listed(labels)}."] * (len(labels) > 1)
        accept = labels[0] if len(labels) == 1 else finding.id
        return finding.model_copy(update={"is_known": is_accepted, "accept": accept, "notes": finding.notes + notes})

    def _report(self, *, is_interrupted: bool) -> Report:
        report = super()._report(is_interrupted=is_interrupted)
        if self._set_aside and not self._explorations and not is_interrupted:
            report = self._ending.without_cases().model_copy(update={"sides": report.sides, "sandbox": report.sandbox})
        report = report.model_copy(update={"left_out": [*self._set_aside, *report.left_out]})
        tested = self._harness.tested_by(each.subject.name for each in self._explorations)
        unrun = [each for each in self._ending.gated if each not in tested]
        return self._ending.completed(report, unrun, dict(self._reasons(unrun)))

    def _reasons(self, unrun: Sequence[Demand]) -> Iterator[tuple[str, str]]:
        for demand in (each for each in unrun if not each.obstacle):
            spot = demand.spots[0]
            probes = self._harness.sides[spot.side].probes
            own = (each for each in probes.left_out if not probes.reachable or each.startswith(spot.piece.file))
            if demand in self._harness.entangled:
                yield demand.label, "They ran only beside an accepted change, which may hide what they do."
            elif why := next(own, None):
                yield demand.label, f"They cannot be seen to run: {why.rstrip('.')}."
