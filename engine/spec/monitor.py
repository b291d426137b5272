"""Watches the search of one operation or workflow on the graph's behalf."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import NOT_RUN, TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.search.observations import Feature, Observation
from modernize.engine.spec.aiming import Aims
from modernize.engine.spec.assessing import Assessor, Breach, CaseAssessment
from modernize.engine.spec.challenging import EXERCISED, FAILED, NEAR_MISS, Challenger
from modernize.engine.spec.examining import Examiner
from modernize.engine.spec.goals import Goals
from modernize.engine.spec.ledger import Counterexample, Ledger
from modernize.engine.spec.tallying import Exercised, LedgerWriter
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.values.sampling import Sampler
from modernize.formats.graph_checks import Claim, ClaimCheck
from modernize.formats.values import Value
from modernize.oracles.contracts import Compared
from modernize.oracles.mismatch import Judgement, Mismatch

_MOST_UNCONFIRMED = 3
"""Breaches of one claim that fresh runs did not repeat. Each costs a shrinking, so no more are looked into."""
_SAMPLES_OF_A_CLAIM = 8
"""Cases kept for an exported suite to choose from."""
_EARLY_PAIRS, _CASES_FOR_A_LATER_PAIR = 60, 10
"""A relation costs a second run, so after its first pairs it gets one only now and then."""


@dataclass(frozen=True)
class Violation:
    """Claims that the port breaks on one case, where no difference between the sides shows it."""

    breaches: Sequence[Breach]
    strategy: str
    """Of the case that first broke one."""


class Monitor:
    """Holds each case of one search against the graph's claims, and tells the ledger what it showed."""

    def __init__(
        self,
        harness: Harness,
        subject: Subject,
        ledger: Ledger,
        confirmer: Confirmer,
        deadline: float | None = None,
        on_activity: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.subject = subject
        self.ledger = ledger
        self.assessor = Assessor(harness, subject, ledger.graph)
        self._harness = harness
        self._confirmer = confirmer
        self._deadline = deadline
        self._examiner = Examiner(harness, subject, self.assessor, confirmer, on_activity)
        self._tally = LedgerWriter(subject, ledger)
        contracts = [ledger.graph.contracts[each.name] for each in subject.operations]
        predicates = [predicate for contract in contracts for predicate in contract.predicates()]
        self.literals: list[Value] = [each for predicate in predicates for each in predicate.literals]
        self._goals = Goals(predicates)
        self.relations = [check for contract in contracts for check in contract.relations]
        self._chances: Counter[ClaimCheck] = Counter()
        self._pairs: list[tuple[ClaimCheck, TrialResult, Trial, int]] = []
        self._latest: tuple[TrialResult, CaseAssessment, Exercised] | None = None
        self._known: set[Feature] = set()
        self.novelties: list[Trial] = []
        self.samples: list[Trial] = []
        """The first few cases that exercised each claim."""
        self.is_novel = False
        """Whether the latest case exercised anything for the first time."""
        self._waiting: dict[Claim, Breach] = {}
        """Breaches by the port. They are looked into last, as the legacy side may yet refute their claims."""
        self.settled: list[Breach] = []
        """Those of them that come with a difference."""

    def aims(self, sampler: Sampler) -> tuple[Iterator[Value], Challenger]:
        """The cases to start with, and the source of those that follow from what the search finds."""
        graph = self.ledger.graph
        aims = Aims(self._harness, self.subject, graph, sampler)
        nodes = (node for each in self.subject.operations for node in graph.contracts[each.name].nodes)
        claims = (check.claim for node in nodes for check in node.checks if check.then)
        branches = {claim: self.ledger.own_branches.get(claim, frozenset()) for claim in claims}
        return aims.values(self.ledger.routes.paths), Challenger(self.subject.domain, aims, branches)

    def read_records(self, trials: Sequence[Trial]) -> None:
        """What the real system did refutes a claim before the port can be blamed for it."""
        for trial in trials:
            if trial.recorded:
                unrun = [NOT_RUN] * len(trial.steps)
                result = TrialResult(trial, {}, {"legacy": trial.recorded, "modern": unrun}, Judgement())
                self._refute(self.assessor.first_look(result))

    def look(self, result: TrialResult, observation: Observation) -> Observation:
        """The observation for the strategies, with what the case reached of the graph."""
        compared: Compared = []
        assessment = self.assessor.first_look(result, compared)
        reach = self._tally.reach(assessment, observation)
        self._latest = result, assessment, reach
        reached = [*reach.features, *((EXERCISED, claim.id) for claim in reach.claims)]
        made = [each[:2] for each in compared]
        self.is_novel = not (self._known.issuperset(reached) and self._known.issuperset(made))
        self._known.update(reached, made)
        self.novelties += [result.trial] * self.is_novel
        if any(self.ledger.standings[claim].cases < _SAMPLES_OF_A_CLAIM for claim in reach.claims):
            self.samples.append(result.trial)
        reached += [(NEAR_MISS, claim.id) for claim in self.assessor.near_misses(result, assessment)]
        reached += [(FAILED, claim.id) for claim, _ in assessment.breaches]
        return self._goals.added_to(observation, compared, reached)

    def judge(
        self, result: TrialResult, observation: Observation, mismatches: Sequence[Mismatch]
    ) -> Iterator[Violation]:
        """`mismatches` are those that count."""
        if not self._latest or self._latest[0] is not result:
            self.look(result, observation)
        assert self._latest
        _, assessment, reach = self._latest
        for step, trace in zip(result.trial.steps, result.traces["legacy"], strict=True):
            self.ledger.fields.watch(step.operation, trace)
        self.assessor.look_at_the_port(result, assessment, mismatches)
        self._tally.count(result, assessment, reach, observation)
        self._tally.count_failures(assessment, reach, mismatches)
        for check in self.relations:
            self._pair(check, result)
        yield from self._act_on(assessment)

    def observed_in_breaches(self, result: TrialResult) -> dict[str, Value]:
        """By the id of each binding claim that the port breaks on this case: the outputs that it reads."""
        if self._latest and self._latest[0] is result:
            breaches = [each for each in self._latest[1].breaches.values() if each.side == "modern"]
        else:
            breaches = self.breaches_on(result)
        binding = (each for each in breaches if self.ledger.binding([each.check.claim]))
        return {each.check.claim.id: self.exhibit(each).observed for each in binding}

    def _pair(self, check: ClaimCheck, result: TrialResult) -> None:
        standing = self.ledger.standings[check.claim]
        is_early = self._chances[check] < _EARLY_PAIRS
        self._chances[check] += not is_early
        is_due = is_early or self.is_novel or not self._chances[check] % _CASES_FOR_A_LATER_PAIR
        if is_due and not standing.refutation and (second := self.assessor.second_case(check, result)):
            self._chances[check] += is_early
            self._pairs.append((check, result, *second))

    def follow_up(self) -> Iterator[TrialResult | Violation]:
        """Runs the second cases of the relations. It gives those on which the sides differ, to be judged like any."""
        pairs, self._pairs = self._pairs, []
        seconds = list(self._harness.stream([trial for _, _, trial, _ in pairs], self._confirmer.modes))
        for (check, first, _, number), second in zip(pairs, seconds, strict=True):
            if second.judgement.mismatches:
                yield second
            assessment = self.assessor.relation(check, first, second, number)
            self._tally.count(first, assessment, self._tally.reach(assessment, Observation()), Observation())
            if not (first.judgement.mismatches or second.judgement.mismatches):
                self._tally.count_failures(assessment, Exercised(set(), (), []), ())
            yield from self._act_on(assessment)

    def _act_on(self, assessment: CaseAssessment) -> Iterator[Violation]:
        if not assessment.breaches:
            return
        self._refute(assessment)
        for breach in assessment.breaches.values():
            if breach.side == "modern" and assessment.side == "modern":
                yield from self._violation(breach)
            elif breach.side == "modern":
                self._waiting.setdefault(breach.check.claim, breach)

    def _confirmed(self, breach: Breach) -> list[Breach]:
        unconfirmed = self.ledger.standings[breach.check.claim].unconfirmed
        if len(unconfirmed.get(breach.side, ())) >= _MOST_UNCONFIRMED:
            return []
        if not (found := self._examiner.confirmed(breach, self._deadline)):
            unconfirmed.setdefault(breach.side, []).append(self.subject.stored(breach.result.trial))
        return found

    def _refute(self, assessment: CaseAssessment) -> None:
        for breach in assessment.breaches.values():
            if breach.side == "legacy" and not self.ledger.standings[breach.check.claim].refutation:
                for each in self._confirmed(breach):
                    standing = self.ledger.standings[each.check.claim]
                    standing.refutation = standing.refutation or self.exhibit(each)

    def _is_open(self, claim: Claim) -> bool:
        standing = self.ledger.standings[claim]
        return standing.binds_the_port and not standing.breach

    def _violation(self, breach: Breach) -> Iterator[Violation]:
        if self._is_open(breach.check.claim) and (found := self._confirmed(breach)):
            binding = [each for each in found if self.ledger.standings[each.check.claim].binds_the_port]
            self.note(binding)
            yield Violation(binding, breach.result.trial.strategy)

    def note(self, breaches: Sequence[Breach]) -> None:
        """For breaches on a case that is small already."""
        for breach in breaches:
            standing = self.ledger.standings[breach.check.claim]
            standing.breach = standing.breach or self.exhibit(breach)

    def breaches_on(self, result: TrialResult) -> list[Breach]:
        """Those of the port, on a case with only the mismatches that count."""
        assessment = self.assessor.first_look(result)
        self._refute(assessment)
        self.assessor.look_at_the_port(result, assessment, result.judgement.mismatches)
        return [each for each in assessment.breaches.values() if each.side == "modern"]

    def exercised_by(self, result: TrialResult, observation: Observation) -> set[Claim]:
        return self._tally.reach(self.assessor.first_look(result), observation).claims

    def comparisons_made(self, result: TrialResult) -> set[Feature]:
        """Those in a `then`. One such as `status != 'OK' or total > 0` says little until its last is made."""
        compared: Compared = []
        steps = self.assessor.first_look(result, compared).steps
        promises = {check.then for step in steps for check in step.held if self.ledger.binding([check.claim])}
        return {each[:2] for each in compared if each[0] in promises}

    def settle_differences(self) -> None:
        """Shrinks a case for each claim that a difference breaks, though not on a finding's own case."""
        for claim, breach in self._waiting.items():
            if breach.is_difference and self._is_open(claim):
                self.settled.append(self._examiner.shrunk(breach, self._deadline))
                self.note(self.settled[-1:])

    def settle_the_rest(self) -> Iterator[Violation]:
        for breach in self._waiting.values():
            if not breach.is_difference:
                yield from self._violation(breach)

    def exhibit(self, breach: Breach) -> Counterexample:
        then, inputs = breach.check.then, breach.result.trial.steps[breach.step].inputs
        legacy = self.assessor.legacy_reading(breach) if breach.side == "modern" else None
        return Counterexample(
            self.subject.stored(breach.result.trial),
            breach.reading.observed(then, inputs),
            legacy.observed(then, inputs) if legacy else None,
            breach.reading.problem if breach.reading.truth(then) is None else "",
        )
