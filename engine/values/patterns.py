"""Texts that a regular expression matches.

Look-arounds and anchors are passed over, so the caller checks each text. \\d, \\w and \\s give ASCII alone, since that
is what people mean by them.
"""

import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, takewhile
from random import Random
from typing import Any

from modernize.formats.patterns import REPEATS, parsed, parser

PRINTABLE = string.ascii_lowercase + string.digits + string.ascii_uppercase + " " + string.punctuation
BEYOND_ASCII = "éßñÉüøıİſΩж中ﬁ€\u00a0\u0301\u2028\u3000٣²😀"
LATIN_1_E = "\udce9"
"""The simplest of the bytes that are not UTF-8, since it is the one that people meet: é in Latin-1."""
_CATEGORIES = {"DIGIT": string.digits, "WORD": string.ascii_letters + string.digits + "_", "SPACE": " \t"}
_WIDEST_RANGE = 256
"""A wider range of characters is sampled at even steps."""
_MOST_EXTRA_REPEATS = 12
"""For `*` and `+`. Longer texts come from a larger `stretch`."""
_SHARE_OF_ENDS = 0.12
"""The first and last character of a class are its boundaries, so they are taken more often."""
_UNBOUNDED = 1 << 30
_MOST_OPTIONAL, _MOST_COPIED = 25_000, 1_000_000
"""Nested repeats multiply, and so do back-references. Past so many parts or characters, one text takes no more."""


@dataclass(frozen=True)
class _Characters:
    choices: str
    is_all: bool
    """False where they are only a sample of what matches."""

    @cached_property
    def weighted(self) -> str:
        """The choices, with the two ends of the class making up about `_SHARE_OF_ENDS` more."""
        ends = self.choices[0] + self.choices[-1]
        return self.choices + ends * round(len(self.choices) * _SHARE_OF_ENDS / 2)


@dataclass(frozen=True)
class _Run:
    parts: Sequence["_Node"]
    group: int | None = None


@dataclass(frozen=True)
class _Branches:
    options: Sequence["_Node"]


@dataclass(frozen=True)
class _Repeat:
    part: "_Node"
    fewest: int
    most: int


@dataclass(frozen=True)
class _Again:
    group: int


_Node = _Characters | _Run | _Branches | _Repeat | _Again


def character_rank(character: str) -> int:
    if (rank := PRINTABLE.find(character)) >= 0:
        return rank
    return len(PRINTABLE) + (0xDC00 if character == LATIN_1_E else ord(character))


def _class(members: Sequence[tuple[Any, Any]]) -> _Characters:
    found: set[str] = set()
    is_all, is_negated = True, False
    for code, argument in members:
        if code is parser.NEGATE:
            is_negated = True
        elif code is parser.LITERAL:
            found.add(chr(argument))
        elif code is parser.RANGE:
            low, high = argument
            step = 1 + (high - low) // _WIDEST_RANGE
            is_all &= step == 1
            found |= {*map(chr, range(low, high, step)), chr(high)} | {c for c in PRINTABLE if low <= ord(c) <= high}
        else:
            name = str(argument).removeprefix("CATEGORY_")
            named = set(_CATEGORIES[name.removeprefix("NOT_")])
            found |= set(PRINTABLE) - named if name.startswith("NOT_") else named
    choices = set(PRINTABLE + BEYOND_ASCII) - found if is_negated else found
    return _Characters("".join(sorted(choices, key=character_rank)) or "\0", is_all and not is_negated)


def _node(code: Any, argument: Any, ignores_case: bool) -> _Node:
    if code in (parser.LITERAL, parser.IN):
        found = _class([(code, argument)] if code is parser.LITERAL else argument)
        both = "".join(dict.fromkeys(found.choices + found.choices.swapcase()))
        return _Characters(both, found.is_all) if ignores_case else found
    if code in (parser.ANY, parser.NOT_LITERAL):
        return _class([(parser.NEGATE, None), (parser.LITERAL, argument or 0)])
    if code is parser.BRANCH:
        return _Branches([_run(option, ignores_case) for option in argument[1]])
    if code is parser.SUBPATTERN:
        return _Run(_run(argument[3], ignores_case or bool(argument[1] & re.IGNORECASE)).parts, argument[0])
    if code is parser.ATOMIC_GROUP:
        return _run(argument, ignores_case)
    if code in REPEATS:
        return _Repeat(_run(argument[2], ignores_case), argument[0], min(argument[1], _UNBOUNDED))
    if code is parser.GROUPREF_EXISTS:
        return _Branches([_run(option or (), ignores_case) for option in argument[1:]])
    return _Again(argument) if code is parser.GROUPREF else _Run(())


def _run(items: Any, ignores_case: bool) -> _Run:
    return _Run([_node(code, argument, ignores_case) for code, argument in items])


@cache
def _tree(pattern: re.Pattern[str]) -> _Node:
    return _run(parsed(pattern), bool(pattern.flags & re.IGNORECASE))


class _Writer:
    def __init__(self, favoured: str = "") -> None:
        self._favoured = favoured
        self._groups: dict[int, str] = {}
        self._room = _MOST_OPTIONAL

    def text(self, node: _Node, random: Random | None, stretch: float) -> str:
        self._room -= 1
        match node:
            case _Characters(choices):
                if self._favoured:
                    choices = "".join(each for each in self._favoured if each in choices) or choices
                if random and random.random() < _SHARE_OF_ENDS:
                    return random.choice((choices[0], choices[-1]))
                return random.choice(choices) if random else choices[0]
            case _Run(parts, group):
                text = "".join([self.text(part, random, stretch) for part in parts])
                self._groups[group or 0] = text
                return text
            case _Branches(options) if random:
                return self.text(random.choice(options), random, stretch)
            case _Branches(options):
                return min((self.text(option, None, stretch) for option in options), key=len)
            case _Repeat(part, fewest, most):
                room = most - fewest if most < _UNBOUNDED else _MOST_EXTRA_REPEATS
                extra = random.randint(0, room) if random and stretch == 1 else room
                count = min(fewest + int(min(extra, 10_000) * stretch), most)
                if isinstance(part, _Characters) and random and not self._favoured and count <= self._room:
                    self._room -= count  # Most repeats are of one class, and this is several times as quick.
                    return "".join(random.choices(part.weighted, k=count))
                turns = takewhile(lambda turn: turn < fewest or self._room > 0, range(count))
                return "".join([self.text(part, random, min(stretch, 1)) for _ in turns])
            case _Again(group):
                text = self._groups.get(group, "") if self._room > -_MOST_COPIED else ""
                self._room -= len(text)
                return text


def shortest_match(pattern: re.Pattern[str]) -> str:
    return _Writer().text(_tree(pattern), None, 0)


def random_match(pattern: re.Pattern[str], random: Random, stretch: float = 1, favoured: str = "") -> str:
    """At a `stretch` of 1 each repeat has a random count. Any other is the share of its range that each takes.

    The `favoured` characters are taken wherever one of them may stand.
    """
    return _Writer(favoured).text(_tree(pattern), random, stretch)


def alphabet_of(pattern: re.Pattern[str]) -> str:
    def characters(node: _Node) -> Iterator[str]:
        match node:
            case _Characters(choices):
                yield from choices
            case _Run(parts) | _Branches(parts):
                yield from (character for part in parts for character in characters(part))
            case _Repeat(part):
                yield from characters(part)

    return "".join(sorted(set(characters(_tree(pattern))), key=character_rank))


def every_match(pattern: re.Pattern[str], most: int) -> list[str] | None:
    """None if there are more than `most`."""

    def joined(heads: list[str] | None, tails: list[str] | None) -> list[str] | None:
        if heads is None or tails is None or len(heads) * len(tails) > most:
            return None
        return [head + tail for head in heads for tail in tails]

    def texts(node: _Node) -> list[str] | None:
        found: list[str] | None = [""]
        match node:
            case _Characters(choices, True):
                return list(choices)
            case _Run(parts):
                for part in parts:
                    found = joined(found, texts(part))
                return found
            case _Branches(options):
                lists = list(map(texts, options))
                return None if None in lists else [text for each in lists for text in each or ()]
            case _Repeat(part, fewest, most_repeats) if most_repeats <= most:
                every: list[str] = []
                once = texts(part)
                for count in range(most_repeats + 1):
                    found = joined(found, once) if count else found
                    if found is None or len(every) > most:
                        return None
                    every += found if count >= fewest else []
                return every
        return None

    found = texts(_tree(pattern))
    return None if found is None or len(found) > most else list(islice(dict.fromkeys(found), most))
