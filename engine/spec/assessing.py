"""What a case that has run says of the graph: which claims the legacy side refutes, and which the port breaks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import NOT_RUN, TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.values.trees import OutsideDomainError, with_changes
from modernize.formats.domains import value_at
from modernize.formats.errors import BundleError
from modernize.formats.expressions import EvaluationError
from modernize.formats.graph_checks import CHANGED, CheckedGraph, Claim, ClaimCheck
from modernize.formats.manifest import SideName
from modernize.formats.moments import has_own_time
from modernize.formats.paths import PathPattern
from modernize.formats.predicates import FieldPath
from modernize.formats.raw_bytes import stored_inputs
from modernize.formats.trace import CHANNELS
from modernize.formats.values import Value
from modernize.oracles.contracts import (
    CheckResults,
    Compared,
    Reading,
    Spelling,
    broken_alone,
    broken_beside,
    evaded_alone,
    evaded_beside,
    judge_contract,
)
from modernize.oracles.mismatch import Mismatch

STARTS = ClaimCheck(Claim("starts", "invariant", "The port loads, and uses nothing that does not exist."), None, None)
"""Goes without saying, and is checked where no legacy side would show it."""

_LEAVE_THE_RULES_STANDING = ("ignore", "mask", "whole-mask", "cakephp", "built-in", "cut")
"""These say that a value may differ. The manifest's other ways to compare say that it is near enough, or intended."""
_END_A_STEP = ("outcome", "error", "status")


@dataclass(frozen=True)
class Breach:
    """A claim that did not hold on one side."""

    check: ClaimCheck
    side: SideName
    result: TrialResult
    step: int
    reading: Reading
    is_difference: bool = False
    """The two sides also differ there."""
    second: TrialResult | None = None
    """For a relation."""


@dataclass
class CaseAssessment:
    """What one case showed of the graph's claims."""

    side: SideName
    """The one that `steps` are of: the legacy side wherever it has a trace."""
    steps: list[CheckResults] = field(default_factory=list)
    breaches: dict[tuple[Claim, SideName], Breach] = field(default_factory=dict)
    evasions: dict[Claim, str] = field(default_factory=dict)
    """The claims that the port's own outputs kept from applying, and how."""

    def add_evasions(self, checks: Mapping[ClaimCheck, str]) -> None:
        self.evasions |= {check.claim: how for check, how in checks.items()}

    def add(self, breaches: Iterable[Breach]) -> None:
        for breach in breaches:
            self.breaches.setdefault((breach.check.claim, breach.side), breach)


def touches(path: Sequence[Value], mismatch: Mismatch) -> bool:
    """Whether one of the two paths lies within the other. Records may have moved, so any index meets any other."""
    pairs = zip(path[1:] if path[0] == "trace" else path, mismatch.path, strict=False)
    return all(not isinstance(key, str) or key == other for key, other in pairs)


def _outputs_read(check: ClaimCheck) -> list[FieldPath]:
    """The paths into a trace that its `then` reads."""
    paths = check.then.leaves if check.then else []
    bare = (path[1:] if path[0] in ("trace", CHANGED) else path for path in paths)
    return [path for path in bare if path and path[0] in CHANNELS]


def reads_what_is_ignored(check: ClaimCheck, ignored: Sequence[PathPattern]) -> bool:
    return any(pattern.covers(path) for path in _outputs_read(check) for pattern in ignored)


def _speaks_of(result: TrialResult) -> bool:
    """A claim cannot name the clock or the zone, so it is about the manifest's. Nor can it name what a call left."""
    return not (has_own_time(result.trial.steps[0].conditions) or result.trial.has_leftovers)


def ends_the_step(mismatch: Mismatch) -> bool:
    return mismatch.path[0] in _END_A_STEP


class Assessor:
    """Evaluates the graph on cases that have run. It runs none itself."""

    def __init__(self, harness: Harness, subject: Subject, graph: CheckedGraph) -> None:
        self._harness = harness
        self._subject = subject
        self._contracts = graph.contracts
        is_padded = harness.sides["legacy"].language.has_records
        self._lenient = Spelling(numbers_as_text=True, padded_text=is_padded)
        self._of_the_port = self._lenient if is_padded else None

    def first_look(self, result: TrialResult, compared: Compared | None = None) -> CaseAssessment:
        """Of the one side that is always evaluated."""
        side: SideName = "modern" if result.traces["legacy"][-1] is NOT_RUN else "legacy"
        assessment = CaseAssessment(side)
        # A claim speaks of texts and numbers in named fields. Raw bytes are no text, and blanks no number.
        is_beyond_claims = not self._subject.unusual_in(result.trial).isdisjoint(
            ("not-utf8", "blank-numbers", "filler")
        )
        for number, (step, trace) in enumerate(zip(result.trial.steps, result.traces[side], strict=True)):
            is_unreadable = is_beyond_claims or not (trace.is_complete and trace.channels)
            if not _speaks_of(result) or (side == "legacy" and is_unreadable):
                assessment.steps.append(CheckResults())
                continue
            reading = self._reading(result, side, number, compared)
            assessment.steps.append(results := judge_contract(self._contracts[step.operation], reading))
            failed = results.failed
            if side == "modern":
                failed = broken_alone(results, trace, is_only_operation=len(self._contracts) == 1)
                if trace.failure and trace.failure.is_fatal:
                    failed = [STARTS]
                assessment.add_evasions(evaded_alone(results, trace))
            assessment.add(Breach(check, side, result, number, reading) for check in failed)
            if side == "modern" and not trace.is_complete:
                break
        return assessment

    def near_misses(self, result: TrialResult, assessment: CaseAssessment) -> list[Claim]:
        """The claims that do not apply to the last step, and would be false if they did."""
        results, number = assessment.steps[-1], len(result.trial.steps) - 1
        if len(assessment.steps) <= number or not result.traces[assessment.side][number].is_complete:
            return []
        if not _speaks_of(result):
            return []
        reading, applied = self._reading(result, assessment.side, number), {*results.held, *results.failed}
        nodes = self._contracts[result.trial.steps[number].operation].nodes
        others = (check for node in nodes for check in node.checks if check.then and check not in applied)
        return [check.claim for check in others if reading.truth(check.then) is False]

    def look_at_the_port(self, result: TrialResult, assessment: CaseAssessment, mismatches: Sequence[Mismatch]) -> None:
        """A port that gave what the legacy side gave needs no look."""
        if assessment.side == "modern" or not (mismatches or result.judgement.hidden):
            return
        last = mismatches[0].step if mismatches else len(result.trial.steps) - 1
        for number, step in enumerate(result.trial.steps[: last + 1]):
            own = mismatches if number == last else ()
            legacy = assessment.steps[number]
            if (own or self._may_hide_a_breach(result, number)) and (legacy.applied or legacy.held):
                reading = self._view(result, number)
                modern = judge_contract(self._contracts[step.operation], reading)
                for check in broken_beside(legacy, modern):
                    if _reads_one_of(check, own) or not self._is_excused(check, result, number):
                        assessment.add([Breach(check, "modern", result, number, reading, bool(own))])
                if not own:
                    evaded = evaded_beside(legacy, modern, reading).items()
                    assessment.add_evasions({k: how for k, how in evaded if not self._is_excused(k, result, number)})

    def _hiding(self, result: TrialResult, number: int) -> list[str]:
        return [rule.key for rule in result.judgement.hidden if rule.operation == result.trial.steps[number].operation]

    def _is_excused(self, check: ClaimCheck, result: TrialResult, number: int) -> bool:
        """That one value is near enough says nothing for a claim which reads only ignored ones."""
        excuses = set(self._hiding(result, number)).difference(_LEAVE_THE_RULES_STANDING)
        if not excuses or "accept" in excuses:
            return bool(excuses)
        ignored = self._harness.bundle.operations[result.trial.steps[number].operation].ignore
        outputs = _outputs_read(check)
        return not outputs or not all(any(pattern.covers(path) for pattern in ignored) for path in outputs)

    def _may_hide_a_breach(self, result: TrialResult, number: int) -> bool:
        return bool({"ignore", "mask"} & set(self._hiding(result, number)))

    def _reading(self, result: TrialResult, side: SideName, number: int, compared: Compared | None = None) -> Reading:
        traces = result.traces[side]
        spelling = self._lenient if side == "modern" or traces[number].is_recorded else None
        previous = traces[number - 1] if number else None
        return Reading(result.trial.steps[number].inputs, traces[number], previous, spelling, compared)

    def _view(self, result: TrialResult, number: int) -> Reading:
        """The port's step in the legacy side's terms, which are those of the graph."""
        steps, (legacy, modern) = result.trial.steps, result.traces.values()
        *before, view = (
            self._harness.judges[steps[n].operation].view(legacy[n], modern[n])
            for n in range(max(number - 1, 0), number + 1)
        )
        spelling = self._lenient if view.is_recorded else self._of_the_port
        return Reading(steps[number].inputs, view, before[0] if before else None, spelling)

    def second_case(self, check: ClaimCheck, result: TrialResult) -> tuple[Trial, int] | None:
        """The case that a relation pairs with this one, and the number of the step that it changes."""
        subject, trial = self._subject, result.trial
        paths = subject.step_paths(trial.value)
        owning = [n for n, (_, name) in enumerate(paths) if check in self._contracts[name].relations]
        if not owning or trial.recorded or not _speaks_of(result) or not subject.domain.holds(trial.value):
            return None
        (path, operation), number = paths[owning[-1]], len(trial.steps) - len(paths) + owning[-1]
        if not self._reading(result, self._harness.reference_side, number).truth(check.when):
            return None
        inputs = value_at(trial.value, path)["inputs"]
        member = self._harness.operation_subject(operation)
        given = member.given(inputs)
        stored = stored_inputs(given)
        try:
            for target, expression in check.change.items():
                _put(stored, target, stored_inputs(expression(given)))
            changed = member.read_inputs(stored, subject.place)
            value = with_changes(subject.domain, trial.value, {(*path, "inputs"): changed})
        except (EvaluationError, BundleError, OutsideDomainError, LookupError, TypeError):
            return None
        return (subject.trial(value, "rules"), number) if changed != inputs and subject.admits(value) else None

    def relation(self, check: ClaimCheck, first: TrialResult, second: TrialResult, number: int) -> CaseAssessment:
        side, results = self._harness.reference_side, CheckResults()
        assessment = CaseAssessment(side, [results])
        if not all(each.traces[side][number].is_complete for each in (first, second)):
            return assessment
        reading = self._reading(first, side, number).beside(CHANGED, self._reading(second, side, number))
        results.add(check, reading)
        assessment.add(Breach(each, side, first, number, reading, second=second) for each in results.failed)
        differs = bool(first.judgement.mismatches or second.judgement.mismatches)
        is_excused = self._is_excused(check, first, number) or self._is_excused(check, second, number)
        may_be_broken = differs or any(self._may_hide_a_breach(each, number) for each in (first, second))
        if results.held and may_be_broken and not is_excused:
            modern, view = CheckResults(), self._view(first, number).beside(CHANGED, self._view(second, number))
            modern.add(check, view)
            broken = broken_beside(results, modern)
            assessment.add(Breach(each, "modern", first, number, view, differs, second) for each in broken)
        return assessment

    def legacy_reading(self, breach: Breach) -> Reading | None:
        if breach.result.traces["legacy"][breach.step] is NOT_RUN:
            return None
        reading = self._reading(breach.result, "legacy", breach.step)
        if breach.second:
            return reading.beside(CHANGED, self._reading(breach.second, "legacy", breach.step))
        return reading


def _reads_one_of(check: ClaimCheck, mismatches: Sequence[Mismatch]) -> bool:
    paths = [path for predicate in check.predicates for path in predicate.leaves]
    return any(ends_the_step(each) or any(touches(path, each) for path in paths) for each in mismatches)


def _put(stored: Value, path: FieldPath, value: Value) -> None:
    for key in path[:-1]:
        stored = stored[key]
    stored[path[-1]] = value
