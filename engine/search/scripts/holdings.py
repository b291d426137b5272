"""The objects that scripts have made on both sides alike, each with the lines that make it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from modernize.engine.search.observations import StepObservation
from modernize.formats.scripts import Script, Term, connected, literal, only, renumbered, size_of, with_sources
from modernize.formats.values import Classed, Instance, Value
from modernize.languages.library import Library

_MOST_KEPT, _FEW = 80, 6
"""Of one class. Past the first few, one is kept only if its script reached something new, or by chance."""
_SHARE_BY_CHANCE = 0.04
_LONGEST = 30
_DEEPEST, _MOST_INNER = 3, 12


class Holding(NamedTuple):
    """After the script, the term is an instance of the class."""

    script: Script
    term: Term
    kind: str


class Holdings:
    """By class, including those that it inherits from."""

    def __init__(self, library: Library, random: Random) -> None:
        self._library = library
        self._random = random
        self._by_class: defaultdict[str, list[Holding]] = defaultdict(list)

    def pick(self, kind: str) -> Holding | None:
        """The shorter of two, so that scripts do not only grow."""
        known = self._by_class.get(kind)
        return min(self._random.choices(known, k=2), key=lambda each: size_of(each.script)) if known else None

    def learn(self, script: Script, steps: Sequence[StepObservation], *, is_novel: bool) -> list[Holding]:
        """Gives all that the script holds, up to its first line that differs."""
        end = next((n for n, step in enumerate(steps) if step.differs or step.legacy.script_stop), len(steps))
        results = ((number, steps[number].legacy.channels.get("result")) for number in range(end))
        held = [
            pair
            for number, result in results
            for pair in islice(self._inside(result, Term("result", number)), _MOST_INNER)
        ]
        is_lucky = is_novel or self._random.random() < _SHARE_BY_CHANCE
        wanted = [(kind, term) for kind, term in held if is_lucky or len(self._by_class[kind]) < _FEW]
        # A line that failed, or only read, has most likely left the objects as they were.
        acting = [n for n in range(end) if not steps[n].legacy.failed and script[n].kind not in ("member", "operator")]
        groups = connected(script[:end]) if wanted else []
        holdings = []
        for kind, term in wanted:
            [own] = term.uses()
            group = next(each for each in groups if own in each)
            kept = with_sources(script, [own, *(number for number in group if number in acting)])
            if len(kept) > _LONGEST:
                kept = with_sources(script, [own])
            holdings.append(Holding(only(script, kept), renumbered(term, {own: kept.index(own)}), kind))
            self._keep(holdings[-1])
        return holdings

    def _keep(self, holding: Holding) -> None:
        for kind in dict.fromkeys(self._library.lineage[holding.kind]):
            known = self._by_class[kind]
            if len(known) == _MOST_KEPT:
                known.pop(self._random.randrange(_FEW, _MOST_KEPT))
            if holding not in known:
                known.append(holding)

    def _inside(self, value: Value, term: Term, depth: int = _DEEPEST) -> Iterator[tuple[str, Term]]:
        if isinstance(value, Classed) and value.kind in self._library.lineage:
            yield value.kind, term
        if not depth:
            return
        if isinstance(value, Instance):
            for name, field in value.items():
                if isinstance(name, str) and name.isidentifier():
                    yield from self._inside(field, Term("member", name, (term,)), depth - 1)
        elif type(value) in (list, tuple) and value:
            for index in dict.fromkeys((0, len(value) - 1)):
                yield from self._inside(value[index], Term("index", None, (term, literal(index))), depth - 1)
