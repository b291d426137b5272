"""A small set of cases that reaches all that a search of the legacy side did, with the legacy traces."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from modernize.engine.events import Searching
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.options import RunOptions
from modernize.engine.running import Run
from modernize.engine.search.exploration import Exploration
from modernize.engine.search.observations import EQUAL, TAKEN, Feature, Observation, side_and_id, site_and_outcome
from modernize.engine.triage.confirmation import fresh_mode
from modernize.engine.triage.findings import steps_of
from modernize.engine.values.trees import general, leaves_of
from modernize.formats.bundle import Bundle
from modernize.formats.graph import Graph
from modernize.formats.graph_checks import Claim
from modernize.formats.paths import spell
from modernize.formats.report import Notice, Report
from modernize.formats.trace import Outcome, Trace
from modernize.formats.values import Value

_MOST_UNSTEADY = 10
"""Cases that may be dropped for varying. Each costs a fresh run, and after so many the rest will vary too."""
_NEARLY_AS_FILLED = 0.85
"""Of the share of non-blank inputs in a rule's fullest case. At 1, nearly every rule would need a case of its own."""
_WITHOUT_PROBES = 20
"""Cases to keep of an operation of which nothing tells one case from another."""


@dataclass(frozen=True)
class Example:
    """A chosen case with its legacy traces, from which a test or a prompt is written."""

    subject: str
    case: dict[str, Value]
    traces: list[dict[str, Value]]
    """For each of the case's steps, the legacy channels as they are stored."""
    rules: list[str]
    """The ids of the rules and error behaviours that it exercises, those that no earlier example does first."""
    first_reached: list[str]
    """Those, and branches, in words."""
    run: Sequence[Trace]


@dataclass
class Covering:
    """The chosen cases, and the report of the search that they came from."""

    report: Report
    examples: list[Example] = field(default_factory=list)


@dataclass(eq=False)
class _Candidate:
    """A case that may be chosen. `goals` are what it covers, and `bounds` the comparisons that it meets exactly."""

    result: TrialResult
    goals: set[Feature]
    bounds: set[Feature]
    size: int


class CoveringRun(Run):
    """A run that, after its search, picks the fewest cases that cover what the search reached."""

    def __init__(
        self, bundle: Bundle, graph: Graph | None, options: RunOptions, most: int | None, with_bounds: bool
    ) -> None:
        super().__init__(bundle, bundle.graph(graph), options)
        self.examples: list[Example] = []
        self._most = most
        self._with_bounds = with_bounds
        self._notices: list[Notice] = []

    def covering(self) -> Covering:
        report = self.execute()
        return Covering(report.model_copy(update={"warnings": [*report.warnings, *self._notices]}), self.examples)

    def after_the_search(self, harness: Harness, explorations: Sequence[Exploration]) -> None:
        for exploration in explorations:
            self.listener(Searching(exploration.subject.name, exploration.searched, exploration.most_cases, "choosing"))
            self.examples += self._chosen(harness, exploration)

    def _candidates(self, harness: Harness, exploration: Exploration) -> list[_Candidate]:
        monitor = exploration.monitor
        pool = [*exploration.spectrum.novelties, *exploration.first_trials, *exploration.triage.with_leftovers]
        if monitor:
            pool += [*monitor.novelties, *monitor.samples]
        trials = {repr(trial.value): trial for trial in (*pool, *exploration.saved)}.values()
        candidates: list[_Candidate] = []
        for result in harness.stream(trials, exploration.confirmer.modes, use_cache=True):
            if all(map(_is_worth_keeping, result.traces["legacy"])):
                observation = exploration.observation_of(result)
                goals = _of_kind(observation, TAKEN) | {each for each in observation.features if _is_an_ending(each)}
                is_wanted_anyway = len(candidates) < _WITHOUT_PROBES and not _has_history(result)
                if is_wanted_anyway and not harness.sides["legacy"].probes.reachable:
                    goals.add(("case", len(candidates)))
                if monitor:
                    goals |= set(monitor.ledger.binding(monitor.exercised_by(result, observation)))
                    goals |= monitor.comparisons_made(result)
                    observation = monitor.look(result, observation)
                bounds = _of_kind(observation, EQUAL)
                goals.add("any")  # So that one case is chosen where there is nothing else to cover.
                if self._with_bounds:
                    goals |= bounds
                candidates.append(_Candidate(result, goals, bounds, len(repr(result.trial.value))))
        _ration_histories(harness, candidates, exploration.triage.with_leftovers)
        _favour_filled_cases(exploration.subject, candidates)
        return candidates

    def _chosen(self, harness: Harness, exploration: Exploration) -> Iterator[Example]:
        candidates, subject = self._candidates(harness, exploration), exploration.subject
        fresh: dict[_Candidate, Sequence[Trace]] = {}
        unsteady = 0
        while True:
            cover = _smallest_cover(candidates)[: self._most]
            for each in (each for each in cover if each not in fresh):
                trial, seen = each.result.trial, each.result.traces["legacy"]
                fresh[each] = trial.recorded or harness.repeat(trial, "legacy", fresh_mode(each.result, "legacy"), 1)[0]
                if not trial.recorded and (varying := harness.variation(trial, seen, fresh[each])):
                    candidates.remove(each)
                    unsteady += 1
                    if unsteady == 1:
                        self._notices.append(_unsteady(subject.name, spell(varying[0].path)))
            steady = [each for each in cover if each in candidates]
            if len(steady) == len(cover) or unsteady >= _MOST_UNSTEADY:
                break
        reached: set[Feature] = set()
        for each in steady:
            yield _example(harness, subject, each, fresh[each], reached)
            reached |= each.goals
        searched = Observation(set(exploration.spectrum.first))
        if self._most is None and (lost := _of_kind(searched, TAKEN) - reached):
            self._notices.append(_untested(harness, subject.name, lost))


def _is_worth_keeping(trace: Trace) -> bool:
    """A record would not say that a shared process ended, after which the port's later calls are not compared."""
    is_in_its_process = not (trace.ends_shared_process or trace.cannot_share_process)
    return trace.is_complete and trace.outcome is Outcome.FINISHED and is_in_its_process


def _has_history(result: TrialResult) -> bool:
    return result.trial.has_leftovers and not result.trial.recorded


def _ration_histories(harness: Harness, candidates: Sequence[_Candidate], short: Sequence[Trial]) -> None:
    """A case of several calls is long to read, so it counts only for what no other reaches, and for memory.

    One that shows no memory is wanted too, for a port that remembers what the legacy side does not.
    """
    histories = [each for each in candidates if _has_history(each.result)]
    ordinary = set().union(*(each.goals for each in candidates if not _has_history(each.result)))
    short_values = [trial.value for trial in short]
    forgetful: dict[_Candidate, int] = {}
    for each in histories:
        reached, each.goals, each.bounds = each.goals, each.goals - ordinary, set()
        outputs = _remembering_outputs(harness, each.result)
        each.goals |= {("memory", output) for output in outputs}
        if each.result.trial.value not in short_values:
            continue
        if outputs:
            each.goals |= {("memory", goal) for goal in _of_kind(Observation(reached), TAKEN)}
        else:
            forgetful[each] = len(reached)
    if forgetful:
        max(forgetful, key=forgetful.__getitem__).goals.add("no memory")


def _remembering_outputs(harness: Harness, result: TrialResult) -> list[str]:
    """Those of the legacy side's last step that change when each step has a process of its own."""
    apart = replace(result.trial, steps=[replace(step, process=None) for step in result.trial.steps])
    [run] = harness.repeat(apart, "legacy", result.modes["legacy"], 1)
    varying = harness.variation(replace(apart, steps=apart.steps[-1:]), run[-1:], result.traces["legacy"][-1:])
    return [spell(general(each.path)) for each in varying]


def _favour_filled_cases(subject: Subject, candidates: Sequence[_Candidate]) -> None:
    """Among zeros and blanks a port can break a rule unseen, so each rule also wants a case with few of them."""
    shares = {each: _filled_share(subject, each.result.trial.value) for each in candidates}
    for claim in {goal for each in candidates for goal in each.goals if isinstance(goal, Claim)}:
        holders = [each for each in candidates if claim in each.goals]
        enough = _NEARLY_AS_FILLED * max(shares[each] for each in holders)
        for each in (each for each in holders if shares[each] >= enough):
            each.goals.add(("filled", claim))


def _filled_share(subject: Subject, value: Value) -> float:
    leaves = leaves_of(subject.domain, value) if subject.domain.holds(value) else []
    return sum(bool(leaf.value) for leaf in leaves) / max(len(leaves), 1)


def _example(
    harness: Harness, subject: Subject, chosen: _Candidate, run: Sequence[Trace], reached: set[Feature]
) -> Example:
    case = subject.stored(chosen.result.trial)
    own = len(run) if subject.is_journey or subject.has_scripts else len(case.get("steps", [case]))
    steps = steps_of(replace(chosen.result, traces={**chosen.result.traces, "legacy": run}))
    claims = [goal for goal in chosen.goals if isinstance(goal, Claim) and goal.kind in ("rule", "error")]
    claims.sort(key=lambda claim: (claim in reached, claim.kind != "rule", claim.id))
    sites = sorted(site_and_outcome(goal) for goal in chosen.goals - reached if isinstance(goal, int))
    arms = (harness.sides["legacy"].probes.branches[side_and_id(site)[1]] for site, kind in sites if kind == TAKEN)
    words = [f"{claim.id}: {claim.text or claim.then}" for claim in claims if claim not in reached]
    words += [f"{arm.file}:{arm.line}: {arm.condition} ({arm.arm})" for arm in arms if arm.kind != "entry"]
    traces = [step.legacy for step in steps[-own:]]
    return Example(subject.name, case, traces, [claim.id for claim in claims], words, run[-own:])


def _unsteady(name: str, path: str) -> Notice:
    message = (
        f"The legacy side disagrees with itself at {path}, so such cases were left out. "
        "Cover it with `compare.mask` or `compare.ignore`."
    )
    return Notice(name="unsteady-legacy", operation=name, message=message)


def _untested(harness: Harness, name: str, lost: set[Feature]) -> Notice:
    numbers = sorted(side_and_id(site_and_outcome(each)[0])[1] for each in lost if isinstance(each, int))
    arms = (harness.sides["legacy"].probes.branches[number] for number in numbers)
    places = ", ".join(dict.fromkeys(f"{arm.file}:{arm.line}" for arm in arms))
    message = f"Only cases that crash, pass a limit or vary reached some branches, so no test does: {places:.300}."
    return Notice(name="untested-branches", operation=name, message=message)


def _of_kind(observation: Observation, outcome: int) -> set[Feature]:
    return {each for each in observation.features if isinstance(each, int) and site_and_outcome(each)[1] == outcome}


def _is_an_ending(feature: Feature) -> bool:
    return isinstance(feature, tuple) and feature[0] == "ending"


def _smallest_cover(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """Greedy, then rid of those that later ones made needless. Of equals it takes the one on more bounds."""
    left = set().union(*(each.goals for each in candidates))
    bounds: set[Feature] = set()
    chosen: list[_Candidate] = []
    while left:
        chosen.append(max(candidates, key=lambda each: (len(each.goals & left), len(each.bounds - bounds), -each.size)))
        left -= chosen[-1].goals
        bounds |= chosen[-1].bounds
    holders = Counter(goal for each in chosen for goal in each.goals)
    for each in reversed(chosen.copy()):
        if all(holders[goal] > 1 for goal in each.goals):
            chosen.remove(each)
            holders.subtract(each.goals)
    return chosen
