"""Which callees of a library the next scripts should call, and which earlier scripts are worth varying."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import TAKEN, Feature, feature_of, site_of
from modernize.formats.manifest import SideName
from modernize.formats.probes import ProbeMap
from modernize.formats.scripts import Script, Term, subject_of
from modernize.formats.values import Value
from modernize.languages.library import Callee, Library, is_in_focus

_RIVALS = 3
_WEIGHT_OF_A_CALLER = 0.4
"""Of a callee that is not in focus, and was seen to lead there."""
_WEIGHT_OF_A_CHANGE, _MORE_FOR_A_SUSPECT = 5, 3
_MOST_SCRIPTS = 400


class Aims:
    """Prefers what has seldom been called, and what has shown something new."""

    def __init__(
        self, library: Library, focus: Sequence[str], probes: Mapping[SideName, ProbeMap], random: Random
    ) -> None:
        self._random = random
        weights = ((callee, _weight(callee, library, focus)) for callee in library.callees)
        self._weights = {callee: weight for callee, weight in weights if weight}
        self.callees = list(self._weights)
        self._summed_weights = list(accumulate(self._weights.values()))
        changed = [callee for callee, weight in self._weights.items() if weight == _WEIGHT_OF_A_CHANGE]
        self._changed_names = {each.reference or each.name for each in changed if not each.pattern}
        self._changed_operators = {_operator_of(each.pattern) for each in changed if each.pattern}
        self._tries: Counter[Callee] = Counter()
        self._finds: Counter[Callee] = Counter()
        self._in_focus: set[Feature] = set()
        """The branches in the functions that the operation is aimed at."""
        for side, each in probes.items() if focus else ():
            aimed_at = (library.changed and each.branches_in(library.changed)) or each.branches_in(focus)
            self._in_focus.update(feature_of(site_of(side, n), TAKEN) for n in aimed_at)
        self._hits: Counter[Feature] = Counter()
        self._scripts: list[tuple[CorpusEntry, Feature]] = []

    def callee(self) -> Callee:
        """There must be one."""
        rivals = self._random.choices(self.callees, cum_weights=self._summed_weights, k=_RIVALS)
        callee = max(rivals, key=self._promise)
        self._tries[callee] += 1
        return callee

    def _promise(self, callee: Callee) -> float:
        worth = self._weights[callee] * (1 + self._finds[callee]) * (0.5 + min(len(callee.parameters), 3))
        return worth / (1 + self._tries[callee]) * self._random.uniform(0.3, 1)

    def credit(self, callee: Callee) -> None:
        self._finds[callee] += 1

    def learn(self, entry: CorpusEntry) -> None:
        if not (reached := entry.observation.features & self._in_focus) or entry.observation.differs:
            return
        self._hits.update(reached)
        rarest = min(sorted(reached, key=repr), key=self._hits.__getitem__)
        if entry.new_features or self._random.random() * self._hits[rarest] < 3:
            self._scripts = [*self._scripts[-_MOST_SCRIPTS:], (entry, rarest)]

    def lines_into_a_change(self, script: Script) -> list[int]:
        """Those that seem to call what a change has edited."""
        return [
            number
            for number, line in enumerate(script)
            if subject_of(line).label in self._changed_names or _operator_of(line) in self._changed_operators
        ]

    def script_in_focus(self) -> CorpusEntry | None:
        """One that reached a branch there which few have."""
        rivals = self._random.choices(self._scripts, k=_RIVALS) if self._scripts else []
        return min(rivals, key=lambda pair: self._hits[pair[1]])[0] if rivals else None


def _operator_of(line: Term) -> tuple[str, Value]:
    return line.kind, subject_of(line).label


def _weight(callee: Callee, library: Library, focus: Sequence[str]) -> float:
    """The focus lists the nearest first."""
    of_its_class = f"{callee.label.partition(':')[0]}:{callee.owner}"
    if not {callee.label, library.names.get(callee.reference)}.isdisjoint(library.changed):
        return _WEIGHT_OF_A_CHANGE
    for rank, label in enumerate(focus):
        if is_in_focus(callee.label, [label]) or label in (of_its_class, library.names.get(callee.reference)):
            return float((rank + 1) ** -0.5)
    return _WEIGHT_OF_A_CALLER * callee.leads_to_the_focus if focus else 1 + callee.is_suspect * _MORE_FOR_A_SUSPECT
