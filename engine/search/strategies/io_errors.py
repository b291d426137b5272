"""Fails each operation on each file, so that the error paths are compared."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from modernize.engine.search.observations import Observation
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.trees import Path, parts_of
from modernize.engine.values.unusual import unusual_kinds
from modernize.formats.domains import Choice, Domain, Either, Objects, Seldom
from modernize.formats.values import Value

_MOST_IN_A_ROW = 6
"""Operations of one kind that are failed in one case, one after another. Later ones mostly repeat earlier ones."""
_ONCE_A_FILE = ("open", "close")
"""A case mostly has one of each for a file, so there is little to gain from failing it in other cases."""
_WORTH_OF_A_SUCCESS = 3
"""For those, in attempts. One that was never met, as its case had ended before it, is then tried again first."""


class _Target(NamedTuple):
    """A case, the step of it that is to fail, and the errors of one operation on one file."""

    value: Value
    path: Path
    option: Domain


class IoErrors(Strategy):
    """Proposes a case of the corpus in which a file's first operation of a kind fails, then its second, and so on."""

    name = "io-errors"
    weight = 80
    """High, as the user has asked for these cases, and they are credited with no yield."""
    may_unmatch_keys = True

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._effort: Counter[Domain] = Counter()
        self._turns: Counter[Domain] = Counter()
        self._met: set[Domain] = set()

    def applies(self) -> bool:
        return "io-errors" in unusual_kinds(self.domain)

    def propose(self) -> Iterator[Proposal]:
        if not self.context.are_ordinary_cases_done:
            return
        value = self.corpus.pick().value
        if places := self._places(value):
            self.random.shuffle(places)
            yield from self._first(_Target(value, *min(places, key=lambda place: self._effort[place[1]])))

    def _places(self, value: Value) -> list[tuple[Path, Domain]]:
        return [
            (part.path, option)
            for part in parts_of(self.domain, value)
            if isinstance(part.declared, Seldom) and isinstance(others := part.declared.others, Either)
            if part.declared.kind == "io-errors"
            for option in others.options
        ]

    def _first(self, target: _Target) -> list[Proposal]:
        option = target.option
        assert isinstance(option, Objects)
        statuses = option.fields["status"]
        assert isinstance(statuses, Choice)
        status = statuses.values[self._turns[option] % len(statuses.values)]
        error = {**self.context.sampler.value(option), "nth": 1, "status": status}
        self._turns[option] += 1
        self._effort[option] += 1
        return self._failing(target, error)

    def _failing(self, target: _Target, error: dict[str, Value]) -> list[Proposal]:
        return self.changed(target.value, {target.path: error}, partial(self._next, target, error))

    def _next(self, target: _Target, error: dict[str, Value], seen: Observation) -> list[Proposal]:
        if not seen.has_met_an_io_error or error["nth"] >= _MOST_IN_A_ROW:
            return []
        if error["on"] in _ONCE_A_FILE:
            self._effort[target.option] += _WORTH_OF_A_SUCCESS
        proposals = self._failing(target, {**error, "nth": error["nth"] + 1})
        if error["on"] == "close" and target.option not in self._met:
            # Few cases get as far as closing their files, and this one does.
            others = (each for each in self._places(target.value) if each[1] not in {*self._met, target.option})
            proposals += [each for place in others for each in self._first(_Target(target.value, *place))]
        self._met.add(target.option)
        return proposals
