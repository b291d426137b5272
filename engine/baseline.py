"""`--baseline`: tells the findings that an earlier report had from those that are new.

Two causes can look alike in every output, so looks cannot decide it. The earlier report carries the port as it was,
and each differing case is run on that too.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from modernize.engine.bench import Bench, Result, SideDoesNotBuildError
from modernize.engine.causes import Cause
from modernize.engine.packed_port import UnusablePortError, unpacked_over
from modernize.engine.selection import Selection
from modernize.engine.subjects import Subject, Trial
from modernize.engine.symptoms import symptoms_of
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, WorkflowCase
from modernize.formats.errors import BundleError, Place
from modernize.formats.manifest import SIDES
from modernize.formats.paths import spell
from modernize.formats.report import Finding, Notice, load_report
from modernize.formats.trace import Trace
from modernize.oracles.mismatch import Mismatch
from modernize.sandboxes.backend import Backend
from modernize.sandboxes.bindings.driver import FRESH
from modernize.sandboxes.claims import scratch_folder
from modernize.sandboxes.session import Pace
from modernize.sandboxes.trees import write_entries


class Baseline:
    def __init__(self, file: Path) -> None:
        self._file = file
        report = load_report(file)
        self._findings = [finding for finding in report.finding_parts if finding.case]
        self._packed_port = report.port
        self._listed: dict[int, tuple[Trial, Finding]] = {}
        self._earlier: Bench | None = None
        self._is_partly_mended = False
        self.warnings: list[Notice] = []

    def build(self, bench: Bench, backend: Backend) -> None:
        self._bench = bench
        if not self._findings:
            return
        try:
            source = bench.running["modern"].runtime.source
            if (earlier := unpacked_over(self._packed_port, source)) != source:
                with scratch_folder() as root:
                    write_entries(earlier, root)
                    bundle = Bundle(bench.bundle.folder, modern_root=root, manifest=bench.bundle.manifest)
                    self._earlier = Bench(Selection(bundle, bench.selection.alone, bench.selection.workflows), jobs=1)
                self._earlier.build(backend)
        except (UnusablePortError, BundleError, SideDoesNotBuildError, OSError) as problem:
            self.close()
            message = (
                f"The port of {self._file} cannot be run, so a new cause that shows in the same way as a known one "
                f"may pass for it. Make the baseline again. {str(problem).partition(chr(10))[0]}"
            )
            self.warnings.append(Notice(name="baseline-without-port", message=message))

    def close(self) -> None:
        if self._earlier:
            self._earlier.close()
        self._earlier = None

    def trials(self, subject: Subject) -> Iterator[Trial]:
        """The cases of its findings that still differ. They run first, so that they stand for their causes."""
        for finding in self._of(subject):
            try:
                case: Case | WorkflowCase = TypeAdapter(Case | WorkflowCase).validate_python(finding.case)
                trial = subject.read(case, Place(str(self._file)))
            except (BundleError, ValueError):
                self._warn("stale-baseline", finding, "no longer fits the manifest")
                continue
            result = self._bench.run(trial, dict.fromkeys(SIDES, Pace(FRESH)))
            now = result.judgement.mismatches
            self._is_partly_mended |= not now or not _places(trial, now) >= _places(trial, self._then(result)[1])
            if now:
                self._listed[id(trial)] = trial, finding
                yield trial
            else:
                self._warn("mended", finding, "no longer shows")

    def _of(self, subject: Subject) -> list[Finding]:
        cases = ((finding, finding.case or {}) for finding in self._findings)
        return [finding for finding, case in cases if case.get("workflow", case.get("operation")) == subject.name]

    def _warn(self, name: str, finding: Finding, what: str) -> None:
        message = f"The baseline's finding {finding.id} {what}. Make the baseline again, so that it cannot come back."
        self.warnings.append(Notice(name=name, message=message))

    def lists(self, trial: Trial) -> bool:
        return id(trial) in self._listed

    def _then(self, result: Result) -> tuple[Sequence[Trace], list[Mismatch]]:
        """What the earlier port does with the case, and how that differs from the legacy side."""
        if not self._earlier:
            return result.traces["modern"], result.judgement.mismatches
        [run] = self._earlier.repeat(result.trial, "modern", result.paces["modern"]._replace(probed=False), 1)
        return run, self._bench.judge(result.trial, result.traces["legacy"], run).mismatches

    def is_regression(self, result: Result) -> bool:
        """Whether a case that differs does so in a way that it did not on the earlier port."""
        if not self._earlier:
            return False
        trial, now = result.trial, result.judgement.mismatches
        run, then = self._then(result)
        if not _places(trial, now) <= _places(trial, then):
            return True
        # Wrong in the same places, but in another way. That is also what mending one of two causes leaves.
        if self._is_partly_mended or not self._differ(trial, now[0].step, run, result.traces["modern"]):
            return False
        return not self._differ(trial, now[0].step, run, self._then(result)[0])

    def _differ(self, trial: Trial, last_step: int, one: Sequence[Trace], other: Sequence[Trace]) -> bool:
        return any(each.step <= last_step for each in self._bench.variation(trial, one, other))

    def knows(self, subject: Subject, cause: Cause) -> bool:
        """A cause that is no regression may show with another seed in another place, though hardly another channel."""
        if cause.is_regression or self.lists(cause.smallest.trial):
            return not cause.is_regression
        if any(warning.name == "baseline-without-port" for warning in self.warnings):
            return False
        channels = tuple(spell(each.path[:1]) for each in cause.smallest.judgement.mismatches)
        return any(each.path.startswith(channels) for finding in self._of(subject) for each in finding.differences)


def _places(trial: Trial, mismatches: Sequence[Mismatch]) -> set[tuple[str, ...]]:
    return {symptom.place for symptom in symptoms_of(trial, mismatches)}
