"""Makes a comparison of text come out equal, by putting one operand where the other stands in the case."""

import contextlib
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from modernize.engine.search.atlas import Atlas, Entry
from modernize.engine.search.observations import EQUAL, PATTERN, Feature, Observer, Site, feature_of
from modernize.engine.search.strategies.numbers import Submit
from modernize.engine.values.mutation import fitted
from modernize.engine.values.patterns import random_match
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, Part, leaves_of, with_changes
from modernize.formats.domains import Choice, Domain, Strings
from modernize.formats.values import Value, plain_text
from modernize.sandboxes.private_values import PrivateValues

_GOALS_AT_ONCE = 8
_CASES_FOR_A_GOAL = 3
_WELL_TRIED = 25
_NEIGHBOURHOODS, _COST_OF_NO_HOLDER = 16, 0.2
_LONGEST_MATCH = 200
_NEIGHBOURS: tuple[Callable[[str, str], str], ...] = (
    lambda text, _: text + "1",
    lambda text, _: text + "A",
    lambda text, _: text[:-1],
    lambda text, _: "A" + text,
    lambda text, _: text.swapcase(),
    lambda _, constant: constant,
)
_MARKUP = "<&\"'"
_PATTERNS_FOR_A_SITE, _MARKED_UP_FOR_A_SITE = 200, 8


class TextSolver:
    def __init__(
        self,
        domain: Domain,
        atlas: Atlas,
        sampler: Sampler,
        reader: Observer,
        submit: Submit,
        private: PrivateValues,
    ) -> None:
        self._private = private
        self._domain = domain
        self._atlas = atlas
        self._random = sampler.random
        self._reader = reader
        self._keys = reader.sites_of("key")
        self._submit = submit
        self._attempts: Counter[Feature] = Counter()
        self._neighbourhoods: defaultdict[bytes, float] = defaultdict(float)
        self._last_followed: dict[bytes, Entry] = {}
        self._patterns: defaultdict[Site, set[bytes]] = defaultdict(set)
        self._marked_up: Counter[Site] = Counter()
        self.withheld: set[Site] = set()
        """Comparisons with a private value, which was not copied."""

    def learn(self, entry: Entry) -> None:
        """Follows up what has just matched."""
        for site, flags, left, right in entry.observation.texts:
            if flags & PATTERN:
                self._try_markup(entry, site, left, right)
            elif flags & EQUAL and site not in self._keys:
                goal = self._reader.text_goal(site, right)
                if goal != feature_of(site, EQUAL) and self._neighbourhoods[right] < _NEIGHBOURHOODS:
                    self._try_neighbours(entry, right)

    def solve(self, base: Entry) -> None:
        random, hits = self._random, self._atlas.hits
        goals = []
        for site, flags, left, right in base.observation.texts:
            goal = self._reader.text_goal(site, right)
            effort = hits[goal] + self._attempts[goal]
            if site not in self._keys and not flags & EQUAL and effort < _WELL_TRIED * (1 if hits[goal] else 4):
                goals.append((effort + random.random(), site, goal, flags, left, right))
        leaves = leaves_of(self._domain, base.value) if goals else []
        for _, site, goal, flags, left, right in sorted(goals, key=lambda each: each[0])[:_GOALS_AT_ONCE]:
            self._attempts[goal] += 1
            if right in self._private:
                self.withheld.add(site)
                continue
            old, new = left.decode(errors="ignore"), right.decode(errors="ignore")
            random.shuffle(leaves)
            new = self._matching(new, random.choice((0, 0.1, 0.2))) if flags & PATTERN else new
            is_left_private = left in self._private
            if is_left_private and goal == feature_of(site, EQUAL):  # Against a constant, no input is involved.
                self.withheld.add(site)
            changes = self._changes(leaves, old, new, is_one_way=bool(flags & PATTERN) or is_left_private)
            for leaf, value in islice(changes, _CASES_FOR_A_GOAL):
                with contextlib.suppress(OutsideDomainError):
                    self._submit(with_changes(self._domain, base.value, {leaf.path: value}), None)

    def _try_neighbours(self, base: Entry, matched: bytes) -> None:
        """What is to a magic text as one more and one less are to a threshold.

        It may matter only along with something else, so a longer text and one other are tried in many cases.
        """
        random, constant = self._random, matched.decode(errors="ignore")
        if self._last_followed.get(matched) is base:
            return
        self._last_followed[matched] = base
        if matched in self._private:
            return
        is_first = not self._neighbourhoods[matched]
        texts = (leaf for leaf in leaves_of(self._domain, base.value) if isinstance(leaf.domain, Strings) and constant)
        holders = [leaf for leaf in texts if (constant in leaf.value if is_first else constant == leaf.value.strip())]
        self._neighbourhoods[matched] += 1 if holders else _COST_OF_NO_HOLDER
        steps = _NEIGHBOURS if is_first else (random.choice(_NEIGHBOURS[:2]), random.choice(_NEIGHBOURS[2:]))
        # All change at once, since there is no telling which of them was compared.
        for step in steps:
            nears = ((leaf, step(leaf.value, constant)) for leaf in holders)
            if changes := {leaf.path: near for leaf, near in nears if near != leaf.value and leaf.domain.holds(near)}:
                with contextlib.suppress(OutsideDomainError):
                    self._submit(with_changes(self._domain, base.value, changes), None)

    def _try_markup(self, base: Entry, site: Site, subject: bytes, pattern: bytes) -> None:
        """What a wildcard matches is often written out by code of its own, which may not escape it."""
        known = self._patterns[site]
        if pattern in known or len(known) >= _PATTERNS_FOR_A_SITE or self._marked_up[site] >= _MARKED_UP_FOR_A_SITE:
            return
        known.add(pattern)
        if pattern in self._private:
            return
        for mark in _MARKUP:
            if mark in (match := self._matching(pattern.decode(errors="ignore"), 0.1, mark)):
                leaves, old = leaves_of(self._domain, base.value), subject.decode(errors="ignore")
                for leaf, value in islice(self._changes(leaves, old, match, is_one_way=True), 1):
                    self._marked_up[site] += 1
                    with contextlib.suppress(OutsideDomainError):
                        self._submit(with_changes(self._domain, base.value, {leaf.path: value}), None)

    def _matching(self, pattern: str, stretch: float, favoured: str = "") -> str:
        """The pattern comes from the code under test, and may be in PCRE's dialect, or cut short."""
        with warnings.catch_warnings(), contextlib.suppress(re.error, OverflowError, RecursionError, KeyError):
            warnings.simplefilter("ignore")
            if not re.search(r"\{\d*,?\d{3}|\}\)*\{", pattern):
                compiled = re.compile(re.sub(r"\(\?<(\w+)>", r"(?P<\1>", pattern))
                return random_match(compiled, self._random, stretch, favoured)[:_LONGEST_MATCH]
        return ""

    def _changes(self, leaves: list[Part], left: str, right: str, *, is_one_way: bool) -> Iterator[tuple[Part, Value]]:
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
