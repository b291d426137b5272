"""The limits on an input's regular expression, and a test of texts that cannot backtrack for hours."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

# The standard library has no public parser for its own patterns. Hypothesis uses this one too.
parser: Any = import_module("re._parser")
_compiler: Any = import_module("re._compiler")

MAX_LENGTH = 100_000
"""Characters. The standard library parses a pattern in Python, which is slow for a longer one."""
MAX_NESTING = 50
"""Matching and generating both recurse over the groups, and must stay within Python's stack."""
MAX_REQUIRED = 100_000
"""Characters and repeats that a match must go through. Every value of the input would be that long."""

REPEATS = (parser.MAX_REPEAT, parser.MIN_REPEAT, parser.POSSESSIVE_REPEAT)
_CHARACTERS = (parser.LITERAL, parser.NOT_LITERAL, parser.IN, parser.ANY)
_REGULAR = (*_CHARACTERS, parser.MAX_REPEAT, parser.MIN_REPEAT, parser.BRANCH, parser.SUBPATTERN)

Items = Any
"""A parsed pattern, or a part of one: pairs of a code and its argument."""


class PatternLimitError(re.error):
    """The pattern is past a limit."""


def _parts(code: Any, argument: Any) -> list[Items]:
    if code is parser.BRANCH:
        return list(argument[1])
    if code is parser.GROUPREF_EXISTS:
        return [part or () for part in argument[1:]]
    if code is parser.ATOMIC_GROUP:
        return [argument]
    return [argument[-1]] if code in (*REPEATS, parser.SUBPATTERN, parser.ASSERT, parser.ASSERT_NOT) else []


def _required(items: Items, depth: int, groups: dict[int, int]) -> int:
    """The most that any choice of branches and optional parts must go through."""
    if depth > MAX_NESTING:
        raise PatternLimitError(f"a pattern nests at most {MAX_NESTING} deep. Flatten it.")
    total = 0
    for code, argument in items:
        size = max([1, *(_required(part, depth + 1, groups) for part in _parts(code, argument))])
        if code is parser.SUBPATTERN:
            groups[argument[0]] = size
        elif code is parser.GROUPREF:
            size = groups.get(argument, 1)
        total += size * max(argument[0], 1) if code in REPEATS else size
        if total > MAX_REQUIRED:
            raise PatternLimitError(f"a pattern requires at most {MAX_REQUIRED:,} characters. Lower its repeat counts.")
    return total


@cache
def parsed(pattern: re.Pattern[str]) -> Items:
    """Raises PatternLimitError."""
    if len(pattern.pattern) > MAX_LENGTH:
        raise PatternLimitError(f"a pattern has at most {MAX_LENGTH:,} characters. Shorten it, or use `enum`.")
    items = parser.parse(pattern.pattern)
    _required(items, 0, {})
    return items


def _walk(items: Items) -> Iterator[tuple[Any, Any]]:
    for code, argument in items:
        yield code, argument
        for part in _parts(code, argument):
            yield from _walk(part)


def _is_choice(code: Any, argument: Any) -> bool:
    return code is parser.BRANCH or (code in REPEATS and argument[0] != argument[1])


@cache
def matcher(pattern: re.Pattern[str]) -> Callable[[str], object]:
    """`fullmatch`. With a choice inside a repeat, as in `(\\w+ ?)+`, that takes exponential time to say no."""
    items = parsed(pattern)
    repeated = (argument[2] for code, argument in _walk(items) if code in REPEATS and argument[1] > 1)
    if not any(_is_choice(*item) for part in repeated for item in _walk(part)):
        return pattern.fullmatch

    is_exact = all(code in _REGULAR for code, _ in _walk(items))

    def matches(text: str) -> object:
        return _PositionMatcher(text).ends(items, 1, pattern.flags) >> len(text) and (
            is_exact or pattern.fullmatch(text)
        )

    return matches


@cache
def _character_test(code: Any, argument: Any, flags: int) -> Callable[[str], object]:
    state = parser.State()
    state.flags = flags
    test: Callable[[str], object] = _compiler.compile(parser.SubPattern(state, [(code, argument)])).match
    return test


class _PositionMatcher:
    """Follows all ways through a text at once. A set of positions is an integer with a bit for each.

    Anchors and look-arounds always hold and a back-reference takes any text, so it errs only towards a match.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._matching: dict[object, int] = {}

    def ends(self, items: Items, starts: int, flags: int) -> int:
        for code, argument in items:
            if not starts:
                break
            if code in _CHARACTERS:
                hashable = tuple(argument) if code is parser.IN else argument
                starts = (starts & self._positions(code, hashable, flags)) << 1
            elif code in REPEATS:
                starts = self._repeated(argument, starts, flags)
            elif code is parser.SUBPATTERN:
                starts = self.ends(argument[3], starts, _compiler._combine_flags(flags, argument[1], argument[2]))
            elif code is parser.GROUPREF:
                starts = (2 << len(self._text)) - (starts & -starts)
            elif code in (parser.BRANCH, parser.GROUPREF_EXISTS, parser.ATOMIC_GROUP):
                before, starts = starts, 0
                for part in _parts(code, argument):
                    starts |= self.ends(part, before, flags)
        return starts

    def _positions(self, code: Any, argument: Any, flags: int) -> int:
        if (key := (code, argument, flags)) not in self._matching:
            test = _character_test(*key)
            digits = {ord(character): "1" if test(character) else "0" for character in set(self._text)}
            self._matching[key] = int(self._text[::-1].translate(digits) or "0", 2)
        return self._matching[key]

    def _repeated(self, repeat: Any, starts: int, flags: int) -> int:
        fewest, most, part = repeat
        for _ in range(fewest):
            starts = self.ends(part, starts, flags)
        reached = starts
        for _ in range(most - fewest):
            if not (starts := self.ends(part, starts, flags) & ~reached):
                break
            reached |= starts
        return reached
