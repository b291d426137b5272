"""A port may lack one code of a list, or have one more, and that shows only on a path where the list matters."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import islice

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import PATTERN, Site, side_and_id
from modernize.engine.search.operand_sources import OperandSources, Span, changes_for, folded, is_private
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.trees import general, leaves_of
from modernize.formats.domains import Choice
from modernize.formats.manifest import SIDES, SideName

_TRIES, _TRIES_IF_DISPUTED = 8, 80
"""For one member, each on another path. A disputed one is in a list of one side, and not in its twin on the other."""
_CASES_FOR_MORE_TRIES = 1500
"""After each so many, a member gets its tries again, since the search has got further by then."""
_MEMBERS_AT_ONCE, _OPERANDS_AT_ONCE = 4, 12
"""Of one case. The next case takes the members that have then been tried least."""
_SHARE_OF_UNMATCHED = 0.3
"""Of the cases that hold no member, those that are given one. A case that holds one has shown that the list is read."""
_MOST_MEMBERS, _MOST_LISTS = 400, 60
"""For one field. More are data that the code has stored, and no list of codes."""
_SHORT_CHOICE = 8
"""Chance tries each of so few listed values on every path."""
_LEAST_OVERLAP = 0.5
"""The share of two lists' members that they must have in common to be twins."""
_SEPARATORS = re.compile(r"[ ,;|/:]+")

_Line = tuple[SideName, str, int]


@dataclass
class _Codes:
    """All that one field has been compared with."""

    spellings: dict[str, str] = field(default_factory=dict)
    """By `_plain` form, which is the same on both sides."""
    lists: defaultdict[_Line, set[str]] = field(default_factory=lambda: defaultdict(set))
    tried: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    """For each, a hash of the features of every case that it was put into."""
    disputed: set[str] = field(default_factory=set)

    def add(self, line: _Line, member: str) -> bool:
        """Whether it is news."""
        plain = _plain(member)
        is_full = len(self.spellings) >= _MOST_MEMBERS or (len(self.lists) >= _MOST_LISTS and line not in self.lists)
        if is_full or plain in self.lists[line]:
            return False
        self.spellings.setdefault(plain, member)
        self.lists[line].add(plain)
        return True

    def find_disputes(self) -> None:
        legacy, modern = ([each for line, each in self.lists.items() if line[0] == side] for side in SIDES)
        self.disputed = set()
        if not (legacy and modern):
            return
        # A list may be a chain of tests, each on a line of its own, so the whole of each side is compared too.
        self.disputed = set().union(*legacy) ^ set().union(*modern)
        for own, others in ((legacy, modern), (modern, legacy)):
            for members in own:
                overlap, twin = max((len(members & each) / len(members | each), n) for n, each in enumerate(others))
                if overlap >= _LEAST_OVERLAP:
                    self.disputed |= members ^ others[twin]

    def effort(self, member: str) -> float:
        """The share of its tries that it has had."""
        return len(self.tried[member]) / (_TRIES_IF_DISPUTED if member in self.disputed else _TRIES)


class ListMembers(Strategy):
    """Gives a case that holds one code each of the others that either side compares that field with."""

    name = "list-members"
    weight = 16

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._keys = context.observer.sites_of("key")
        self._unexplored: list[CorpusEntry] = []
        self._codes: defaultdict[tuple[tuple[str, ...], int], _Codes] = defaultdict(_Codes)
        """By field, and by where in it the code starts."""

    def applies(self) -> bool:
        return self.context.harness is not None

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        if entry.new_features and entry.observation.texts:
            self._unexplored.append(entry)
        return ()

    def propose(self) -> Iterator[Proposal]:
        if not self.corpus.cases:
            return
        base = self._unexplored.pop() if self._unexplored else self.corpus.pick()
        if not (compared := self._compared(base)):
            return
        leaves = leaves_of(self.domain, base.value)
        self.random.shuffle(leaves)
        sources = OperandSources(leaves)
        for operand in self.random.sample(list(compared), min(len(compared), _OPERANDS_AT_ONCE)):
            if not (spans := sources.spans(operand)):
                continue
            span = max(spans, key=lambda each: each.end - each.at)
            codes = self._codes[general(span.leaf.path), span.start]
            constants = self.context.observer.constants
            # Another field of the case is no code, as when two records' keys are compared.
            pairs = (pair for pair in compared[operand] if pair[1].encode() in constants or not sources.holds(pair[1]))
            if sum(codes.add(line, member) for line, member in pairs):
                codes.find_disputes()
            yield from self._with_others(base, operand, spans, codes)

    def _compared(self, base: CorpusEntry) -> dict[str, list[tuple[_Line, str]]]:
        """Each operand that may come from the case, with what it was compared with, and where."""
        constants, private = self.context.observer.constants, self.context.private
        compared: defaultdict[str, list[tuple[_Line, str]]] = defaultdict(list)
        for site, flags, left, right in base.observation.texts:
            if flags & PATTERN or site in self._keys or not (line := self._line_of(site)):
                continue
            operand, member = left.decode(errors="ignore"), right.decode(errors="ignore")
            if left in constants and right not in constants and len(left) > len(right) > 0:
                # A code is looked for in a text that lists them all.
                listed = _SEPARATORS.split(operand) if _SEPARATORS.search(operand) else _cut(operand, len(member))
                compared[member] += [(line, each) for each in listed if each and not is_private(left, private)]
            elif member.strip() and not is_private(right, private):
                compared[operand].append((line, member))
        return compared

    def _line_of(self, site: Site) -> _Line | None:
        """None for a comparison of the graph."""
        assert self.context.harness
        side, identity = side_and_id(site)
        for each in self.context.harness.sides[side].probes.comparisons[identity : identity + 1]:
            return side, each.file, each.line
        return None

    def _with_others(self, base: CorpusEntry, operand: str, spans: list[Span], codes: _Codes) -> Iterator[Proposal]:
        own, path, domain = _plain(operand), hash(base.reached), spans[0].leaf.domain
        if own not in codes.spellings and self.random.random() > _SHARE_OF_UNMATCHED:
            return
        most = 1 + self.corpus.cases / _CASES_FOR_MORE_TRIES
        is_short = isinstance(domain, Choice) and len(domain.values) <= _SHORT_CHOICE
        waiting = [
            (codes.effort(member) + self.random.random() / _TRIES_IF_DISPUTED, member)
            for member in codes.spellings
            if member != own and codes.effort(member) < most and path not in codes.tried[member]
            if member in codes.disputed or not is_short
        ]
        for _, member in nsmallest(_MEMBERS_AT_ONCE, waiting):
            codes.tried[member].add(path)
            wanted = codes.spellings[member]
            # Where a code is shorter than the slice that holds it, there are two ways to put it in.
            is_cut = len(wanted) != len(operand) and len(spans[0].text) > len(operand)
            for changes in islice(changes_for(spans, operand, wanted), 1 + is_cut):
                yield from self.changed(base.value, changes)


def _plain(code: str) -> str:
    code = folded(code).strip()
    return (code.lstrip("0") or "0") if code.isdigit() else code


def _cut(text: str, width: int) -> list[str]:
    return [text[start : start + width] for start in range(0, len(text), width)]
