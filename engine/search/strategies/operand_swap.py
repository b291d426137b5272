"""Makes a comparison of text come out equal, by putting one operand where the other stands in the case."""

import contextlib
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nsmallest
from itertools import islice
from operator import itemgetter
from random import Random

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import EQUAL, PATTERN, Feature, Site, TextOperands, feature_of
from modernize.engine.search.operand_sources import is_private
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.binary import swapped_bytes
from modernize.engine.values.mutation import fitted
from modernize.engine.values.patterns import random_match
from modernize.engine.values.trees import OutsideDomainError, Part, leaves_of
from modernize.formats.domains import Choice, Strings
from modernize.formats.values import Value, plain_text

_GOALS_AT_ONCE = 8
"""Of one case, the least tried first. The others wait for a case that has got further."""
_CASES_FOR_A_GOAL = 3
"""Several fields may hold the same text, and only one of them was compared."""
_TRIES_IF_MET, _TRIES_IF_UNMET = 25, 100
"""For one goal. One that is never met most likely compares nothing that an input sets."""
_PAIRS_AT_ONCE, _TRIES_FOR_PAIRS = 3, 150
"""A code word may matter only along with something else, so it is also put into cases with features new to it."""
_RANK = itemgetter(0)
_STRETCHES = (0, 0.1, 0.2)
"""How far the repeats of a pattern are drawn out. Short matches are the likeliest to fit a field."""
_LONGEST_MATCH = 200
_MARKUP = "<&\"'"
_PATTERNS_FOR_A_SITE, _MARKED_UP_FOR_A_SITE = 200, 8
"""Bounds for a site that tries a whole table of patterns, or builds them from the input."""


class OperandSwap(Strategy):
    """Proposes cases in which a field holds what it was compared with, or matches the pattern that it was held to."""

    name = "operand-swap"
    weight = 16

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._keys = context.observer.sites_of("key")
        self._unexplored: list[CorpusEntry] = []
        self._attempts: Counter[Feature] = Counter()
        self._patterns: defaultdict[Site, set[bytes]] = defaultdict(set)
        self._marked_up: Counter[Site] = Counter()

    def learn(self, entry: CorpusEntry) -> Iterator[Proposal]:
        if entry.new_features and entry.observation.texts:
            self._unexplored.append(entry)
        for site, flags, left, right in entry.observation.texts:
            if flags & PATTERN:
                yield from self._with_markup(entry, site, left, right)

    def propose(self) -> Iterator[Proposal]:
        if not self.corpus.cases:
            return
        base = self._unexplored.pop() if self._unexplored else self.corpus.pick()
        if goals := self._goals(base):
            leaves = leaves_of(self.domain, base.value)
            for goal, compared in goals:
                self._attempts[goal] += 1
                self.random.shuffle(leaves)
                for leaf, value in islice(self._swaps(leaves, goal, compared), _CASES_FOR_A_GOAL):
                    yield from self.changed(base.value, {leaf.path: value})

    def _goals(self, base: CorpusEntry) -> list[tuple[Feature, TextOperands]]:
        """The comparisons that were not equal: those least tried, and those never equal in such company."""
        fresh, unpaired = [], []
        for compared in base.observation.texts:
            site, flags, _, right = compared
            if site in self._keys or flags & EQUAL:
                continue
            goal = self.context.observer.text_goal(site, right)
            hits = self.corpus.hits[goal]
            effort = hits + self._attempts[goal]
            if effort < (_TRIES_IF_MET if hits else _TRIES_IF_UNMET):
                fresh.append((effort + self.random.random(), goal, compared))
            elif self._attempts[goal] < _TRIES_FOR_PAIRS and (worth := self.corpus.unpaired_rarity(goal, base)):
                unpaired.append((self._attempts[goal] * self.random.uniform(0.5, 1) / worth, goal, compared))
        best = [*nsmallest(_GOALS_AT_ONCE, fresh, key=_RANK), *nsmallest(_PAIRS_AT_ONCE, unpaired, key=_RANK)]
        return [(goal, compared) for _, goal, compared in best]

    def _swaps(self, leaves: list[Part], goal: Feature, compared: TextOperands) -> Iterator[tuple[Part, Value]]:
        site, flags, left, right = compared
        private = self.context.private
        if is_private(right, private):
            self.corpus.withheld.add(site)
            return
        old, new = left.decode(errors="ignore"), right.decode(errors="ignore")
        if flags & PATTERN:
            new = _matching(new, self.random, self.random.choice(_STRETCHES))
        is_left_private = is_private(left, private)
        if is_left_private and goal == feature_of(site, EQUAL):  # Against a constant, no input is involved.
            self.corpus.withheld.add(site)
        if not flags & PATTERN:
            yield from swapped_bytes(leaves, left, right)
        yield from _changes(leaves, old, new, is_one_way=bool(flags & PATTERN) or is_left_private)

    def _with_markup(self, base: CorpusEntry, site: Site, subject: bytes, pattern: bytes) -> Iterator[Proposal]:
        """What a wildcard matches is often written out by code of its own, which may not escape it."""
        known = self._patterns[site]
        if pattern in known or len(known) >= _PATTERNS_FOR_A_SITE or self._marked_up[site] >= _MARKED_UP_FOR_A_SITE:
            return
        known.add(pattern)
        if pattern in self.context.private:
            return
        for mark in _MARKUP:
            if mark in (match := _matching(pattern.decode(errors="ignore"), self.random, _STRETCHES[1], mark)):
                leaves, old = leaves_of(self.domain, base.value), subject.decode(errors="ignore")
                for leaf, value in islice(_changes(leaves, old, match, is_one_way=True), 1):
                    self._marked_up[site] += 1
                    yield from self.changed(base.value, {leaf.path: value})


def _matching(pattern: str, random: Random, stretch: float, favoured: str = "") -> str:
    """The pattern comes from the code under test, and may be in PCRE's dialect, or cut short."""
    with warnings.catch_warnings(), contextlib.suppress(re.error, OverflowError, RecursionError, KeyError):
        warnings.simplefilter("ignore")
        if not re.search(r"\{\d*,?\d{3}|\}\)*\{", pattern):
            compiled = re.compile(re.sub(r"\(\?<(\w+)>", r"(?P<\1>", pattern))
            return random_match(compiled, random, stretch, favoured)[:_LONGEST_MATCH]
    return ""


def _changes(leaves: list[Part], left: str, right: str, *, is_one_way: bool) -> Iterator[tuple[Part, Value]]:
    """The likeliest first: an operand that is a whole field, then part of one, then any field that has room."""
    texts = [(leaf, plain_text(leaf.value)) for leaf in leaves]
    directions = [(left, right)] if is_one_way else [(left, right), (right, left)]
    for old, new in directions:
        for leaf, text in texts:
            if text.strip().lower() == old.strip().lower() or (old.isdigit() and text == old.lstrip("0")):
                yield from _held(leaf, [new])
                if isinstance(leaf.domain, Strings) and len(text) > len(new):
                    yield from _held(leaf, [new + text[len(new) :]])
    for old, new in directions:
        for leaf, text in texts:
            at = text.lower().find(old.lower()) if old and isinstance(leaf.domain, Strings) else -1
            if at >= 0 and len(old) < len(text):
                yield from _held(leaf, [text[:at] + new + text[at + len(old) :], text[:at] + new, new])
    for leaf, text in texts:
        if isinstance(leaf.domain, Strings | Choice):
            yield from _held(
                leaf, [right, right + text[len(right) :], text[: -len(right) or None] + right, text + right]
            )


def _held(leaf: Part, texts: list[str]) -> Iterator[tuple[Part, Value]]:
    """The first of the texts that the field can hold, in any letter case."""
    for text in (form for each in texts for form in (each, each.rstrip(" "), each.upper(), each.lower())):
        with contextlib.suppress(OutsideDomainError):
            value = fitted(leaf.declared, text)
            if value != leaf.value and (not isinstance(value, str) or len(value) >= len(text)):
                yield leaf, value
                return
