"""Says of each finding which of the graph's claims it breaks."""

from collections.abc import Callable, Collection, Iterator, Sequence

from modernize.engine.harness.results import TrialResult
from modernize.engine.spec.assessing import Breach
from modernize.engine.spec.ledger import Counterexample
from modernize.engine.spec.monitor import Monitor, Violation
from modernize.engine.spec.results import brief, broken_rule
from modernize.engine.triage.causes import Cause
from modernize.engine.triage.clipping import clipped_difference
from modernize.engine.triage.crashes import crash_of
from modernize.engine.triage.findings import notes_on, steps_of
from modernize.engine.triage.messages import differing_first
from modernize.formats.graph_checks import Claim
from modernize.formats.report import Category, Difference, Finding
from modernize.formats.rule_results import RULES_NAMED, BrokenRule
from modernize.formats.values import to_stored
from modernize.sandboxes.cache import digest

_NEARLY_ALL = 0.9
"""Of the cases that run a rule's lines, the share that must differ for it to be blamed. Lower blames bystanders."""


def _exhibits(monitor: Monitor, breaches: Sequence[Breach]) -> dict[Claim, Counterexample]:
    return {breach.check.claim: monitor.exhibit(breach) for breach in breaches}


def rules_broken_by(monitor: Monitor, breaches: Sequence[Breach]) -> list[BrokenRule]:
    exhibits = _exhibits(monitor, breaches)
    return [broken_rule(claim, exhibits[claim]) for claim in monitor.ledger.binding(exhibits)]


def with_rules(
    finding: Finding,
    cause: Cause,
    breaches: Sequence[Breach],
    monitor: Monitor,
    cause_of: Callable[[TrialResult], Cause | None],
    *,
    is_final: bool,
) -> Finding:
    """`breaches` are those on the finding's own case. Others of its cases may break more."""
    exhibits = _exhibits(monitor, breaches)
    for breach in monitor.settled:
        if cause in map(cause_of, filter(None, [breach.result, breach.second])):
            exhibits.setdefault(breach.check.claim, monitor.exhibit(breach))
    # How the cases that ran a rule's lines fared is known only once the search is over.
    if is_final and finding.case:
        for claim in _in_words(finding, cause, monitor):
            standing = monitor.ledger.standings[claim]
            exhibits[claim] = Counterexample(finding.case, {})
            standing.breach = standing.breach or exhibits[claim]
    own = {breach.check.claim for breach in breaches}
    return _naming(finding, monitor, exhibits, own)


def _naming(
    finding: Finding, monitor: Monitor, exhibits: dict[Claim, Counterexample], own: Collection[Claim]
) -> Finding:
    """The finding with the few rules that bear most on it, and the ids of the rest. `own` are broken by its case."""
    ledger = monitor.ledger

    def rank(claim: Claim) -> tuple[bool, bool, float, int]:
        standing = ledger.standings[claim]
        # Of two rules that always fail, the one that applies to fewer cases says more about this one.
        share = standing.differing / standing.cases if standing.cases else 0
        return claim not in own, not _is_at_a_suspect(claim, finding), -round(share, 1), standing.cases

    claims = sorted(ledger.binding(exhibits), key=rank)
    rules = [broken_rule(claim, exhibits[claim]) for claim in claims[:RULES_NAMED]]
    return finding.model_copy(update={"rules": rules, "other_rules": [claim.id for claim in claims[RULES_NAMED:]]})


def _is_at_a_suspect(claim: Claim, finding: Finding) -> bool:
    if not (source := claim.source):
        return False
    suspects = (each for each in finding.suspects if each.side == "legacy" and each.file == source.file)
    return any(source.lines[0] <= each.line <= source.lines[1] for each in suspects)


def _in_words(finding: Finding, cause: Cause, monitor: Monitor) -> Iterator[Claim]:
    """The rules with no `then` that the case exercises, and whose lines go with failing."""
    ledger = monitor.ledger
    exercised = monitor.exercised_by(cause.smallest, cause.observation)
    for claim in (each for each in ledger.graph.claims if not each.then):
        standing = ledger.standings[claim]
        nearly_always_fails = standing.cases and standing.differing >= _NEARLY_ALL * standing.cases
        if _is_at_a_suspect(claim, finding) or (claim in exercised and nearly_always_fails):
            yield claim


def differences_in(monitor: Monitor, breaches: Sequence[Breach]) -> list[Difference]:
    differences = []
    for breach in breaches:
        claim, exhibit = breach.check.claim, monitor.exhibit(breach)
        if len(exhibit.observed) == 1:
            [(path, value)] = exhibit.observed.items()
            expected, shown = exhibit.on_legacy and exhibit.on_legacy.get(path), value
        else:
            path, value = "rules", exhibit.observed
            expected, shown = exhibit.on_legacy, differing_first(value, exhibit.on_legacy)
        failure = breach.result.traces["modern"][breach.step].failure
        what = failure.message if failure else None
        if claim.then:
            what = f"`{claim.then}` is false for {brief(shown)}"
        difference = Difference(
            path=path,
            legacy=claim.then if exhibit.on_legacy is None else expected,
            modern=value,
            step=breach.step + 1 if len(breach.result.trial.steps) > 1 else None,
            message=to_stored(f"{claim.id}: {exhibit.problem or what}"),
            rule=claim.id,
        )
        differences.append(clipped_difference(difference))
    return differences


def category_of(breach: Breach) -> Category:
    trace = breach.result.traces["modern"][breach.step]
    if trace.failure and trace.failure.is_fatal:
        return "fatal"
    if trace.failure or not trace.is_complete or trace.is_server_error:
        return "runtime"
    return "content" if breach.reading.truth(breach.check.then) is not None else "feature"


def notes_about(monitor: Monitor, breach: Breach) -> list[str]:
    notes = notes_on(breach.result)
    if breach.second:
        changed = to_stored(breach.second.trial.steps[breach.step].inputs)
        notes.append(f"The relation's second case has the inputs {brief(changed, 2000)}.")
    if monitor.assessor.legacy_reading(breach):
        notes.append("The manifest lets these values differ, but the graph says what must still hold of them.")
    return notes


def finding_of_violation(monitor: Monitor, violation: Violation) -> Finding | None:
    """None if the legacy side has since refuted all its claims."""
    ledger, name = monitor.ledger, monitor.subject.name
    if not (breaches := [each for each in violation.breaches if ledger.binding([each.check.claim])]):
        return None
    first, differences = breaches[0], differences_in(monitor, breaches)
    crash = crash_of("modern", first.result.traces["modern"][first.step])
    finding = Finding(
        id=digest(name, "claim", violation.breaches[0].check.claim.id)[:6],
        category=category_of(first),
        case=monitor.subject.stored(first.result.trial),
        differences=differences,
        summary=f"{name}: {differences[0].message}",
        cases=ledger.quietly_failing(name, claim=first.check.claim),
        strategy=violation.strategy,
        notes=notes_about(monitor, first),
        steps=steps_of(first.result)[: first.step + 1],
        crash=None if first.result.traces["legacy"][first.step].failure else crash,
    )
    exhibits = _exhibits(monitor, breaches)
    return _naming(finding, monitor, exhibits, exhibits)
