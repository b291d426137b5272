"""Names the well-known migration fault that a difference looks like, where the evidence bears that out.

The smallest case alone proves little: 0 against 0.5 looks like integer division, and 5 against 105 like an overflow,
whatever made them. So a guess must also fit the cause's other cases, or what the probes saw in them.
"""

import html
import math
import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal, localcontext
from itertools import combinations
from typing import Literal, NamedTuple, TypeAlias

from modernize.formats.domains import exact_number
from modernize.formats.manifest import SideName
from modernize.formats.values import EXACT, Value
from modernize.oracles.scalars import is_number

_NUMBER = re.compile(r"(-\s*\$?)?(\d{1,3}(?:,\d{3})+(?:\.\d{1,30})?|\d{1,40}(?:\.\d{1,30})?)(-(?!\d)|CR|DB)?", re.ASCII)
_FEWEST_WRAPPED_DIGITS = 2
"""With one, every tenth pair of unrelated numbers would look like an overflow."""
_FLOAT_DIGITS = 16
"""Every decimal with fewer digits comes through a double unchanged."""
_FLOAT_GAP = Decimal("1e-11")
"""Relative. Python 2 prints 12 digits of a float."""
_FEWEST_DIVERGENCES = 3
"""Distinct pairs of values, for a guess that no probe backs."""
_SHARE_IF_UNBACKED = 0.9
"""Of a cause's cases, that must fit a guess which no probe backs. Lower, and a coincidence is given as the cause."""
_SHARE_IF_BACKED = 0.5
"""The same for a guess that is backed. Errors add up, so a large case need not look like the smallest."""

Clue: TypeAlias = tuple[Literal["half", "fraction", "float", "limit", "test"], SideName]
"""What a side's probes saw in the failing cases and seldom in the others: an exact half being rounded, more than a half
being rounded or dropped, a float that is off by a rounding error, a value that its field cannot hold, or the outcome of
any test in the source."""


class Divergence(NamedTuple):
    """What one case gave at the place that differs: two values, or one line of each of two texts."""

    legacy: Value
    modern: Value
    supplied: Collection[str] = ()
    """The case's texts."""
    numbers: Collection[str] = ()
    """Its numbers, as they are written."""


class _Guess(NamedTuple):
    """A diagnosis that one case suggests, before the others are asked."""

    sentence: str
    is_backed: bool = False
    """By a probe, or by values that nothing else would give."""


def differing_numbers(old: str, new: str) -> tuple[Decimal, Decimal] | None:
    """The first two numbers that differ, in lines that differ in nothing else. Edited signs are understood."""
    if _words(old) != _words(new):
        return None
    pairs = [(a, b) for a, b in zip(_numbers(old), _numbers(new), strict=False) if a.as_tuple() != b.as_tuple()]
    # One whose value differs comes before one that is only written with other places.
    return min(pairs, key=lambda pair: pair[0] == pair[1], default=None)


def _words(line: str) -> str:
    """Without numbers, and without the spaces and asterisks that pad them."""
    return "".join(_NUMBER.sub("", line).split()).replace("*", "")


def _numbers(line: str) -> Iterator[Decimal]:
    for sign_before, digits, sign_after in _NUMBER.findall(line):
        number = Decimal(digits.replace(",", ""))
        yield number.copy_negate() if sign_before or sign_after else number


def _last_place(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(number.as_tuple().exponent))


def is_overflow(old: Decimal, new: Decimal) -> bool:
    """Whether one is the other without its leading digits, give or take a rounding."""
    small, large = sorted((old.copy_abs(), new.copy_abs()))
    digits = max(small.adjusted() + 1, _FEWEST_WRAPPED_DIGITS)
    if large.adjusted() > 60 or large < 10**digits:
        return False
    slack = min(_last_place(small), Decimal(1)) % 1
    with localcontext(EXACT):
        return (large - small + slack) % 10**digits <= 2 * slack < large - small


def diagnose(
    smallest: Divergence, others: Sequence[Divergence], clues: Collection[Clue], *, compares_loosely: bool
) -> str | None:
    """One sentence. `others` are the same place in more of the cause's cases."""
    divergences = [smallest, *others]
    if guess := _guess(smallest, clues):
        agreeing = [each for each in divergences if _guess(each, clues) == guess]
        if guess.is_backed:
            is_borne_out = len(agreeing) >= _SHARE_IF_BACKED * len(divergences)
        else:
            is_borne_out = len(agreeing) >= _SHARE_IF_UNBACKED * len(divergences) and _are_varied(agreeing)
        if is_borne_out:
            return guess.sentence
    if compares_loosely and len(divergences) >= _FEWEST_DIVERGENCES and any(kind == "test" for kind, _ in clues):
        return _loose_comparison(smallest, others)
    return None


def _numbers_in(divergence: Divergence) -> tuple[Decimal, Decimal] | None:
    old, new = divergence.legacy, divergence.modern
    if isinstance(old, str) and isinstance(new, str):
        return differing_numbers(old, new)
    if is_number(old) or is_number(new):
        first, second = exact_number(old), exact_number(new)
        if first is not None and second is not None:
            return first, second
    return None


def _are_varied(divergences: Sequence[Divergence]) -> bool:
    """One gap throughout is a term that was added or left out, and one value throughout may be a constant."""
    pairs = [numbers for numbers in map(_numbers_in, divergences) if numbers]
    gaps = {EXACT.subtract(old, new) for old, new in pairs}
    smaller = {min(old.copy_abs(), new.copy_abs()) for old, new in pairs}
    # Halving leaves only the one fraction, which is no term of the sum. With no gap at all, nothing was lost.
    return len(smaller) >= _FEWEST_DIVERGENCES and (len(gaps) > 1 or all(0 < abs(gap) < 1 for gap in gaps))


def _guess(divergence: Divergence, clues: Collection[Clue]) -> _Guess | None:
    if numbers := _numbers_in(divergence):
        return _about_size(*numbers, clues) or _about_last_digits(*numbers, divergence, clues)
    if isinstance(divergence.legacy, str) and isinstance(divergence.modern, str):
        return _about_escaping(divergence.legacy, divergence.modern)
    return None


def _unescaped(text: str) -> str:
    # Only whole entities: `html.unescape` would also take the `&copy` of `?a=1&copy=2`.
    return re.sub(r"\\(['\"\\])", r"\1", re.sub(r"&#?\w{1,32};", lambda found: html.unescape(found[0]), text))


def _about_escaping(old: str, new: str) -> _Guess | None:
    if old == new:
        return None
    for side, escaped, plain in (("legacy", old, new), ("modern", new, old)):
        if _unescaped(escaped) == plain:
            sentence = f"This looks like a change in escaping: the {side} side escapes what the other does not."
            return _Guess(sentence, True)
    if _unescaped(old) == _unescaped(new):
        return _Guess("This looks like a change in escaping: the two sides escape the same text differently.", True)
    return None


def _about_size(old: Decimal, new: Decimal, clues: Collection[Clue]) -> _Guess | None:
    if old and old == new.copy_negate():
        side = "legacy" if old > 0 else "modern"
        sentence = f"This looks like a lost sign: the {side} side keeps only the magnitude."
        return _Guess(sentence, ("limit", side) in clues)
    if is_overflow(old, new):
        side = "legacy" if old.copy_abs() < new.copy_abs() else "modern"
        sentence = f"This looks like an overflow: the {side} side drops the leading digits that do not fit its field."
        return _Guess(sentence, ("limit", side) in clues)
    return None


def _about_last_digits(old: Decimal, new: Decimal, divergence: Divergence, clues: Collection[Clue]) -> _Guess | None:
    gap = EXACT.subtract(old, new).copy_abs()
    if (_is_a_long_float(old) or _is_a_long_float(new)) and 0 < gap < max(abs(old), Decimal(1)) * _FLOAT_GAP:
        return _Guess("This looks like binary floating point: the numbers differ only in a float's last digits.", True)
    kinds = {kind for kind, _ in clues}
    lower: SideName = "legacy" if old.copy_abs() < new.copy_abs() else "modern"
    # A field that is too short for an input also loses the last digits, and nothing was rounded there.
    was_rounded = ("fraction", lower) in clues or ("half", lower) in clues
    if not was_rounded and _is_a_cut_input(min(abs(old), abs(new)), max(abs(old), abs(new)), divergence):
        kinds -= {"fraction"}
        if _last_place(old) != _last_place(new):
            return None
    for side, whole, part in (("legacy", old, new), ("modern", new, old)):
        if _last_place(whole) >= 1 > _last_place(part) and whole in (math.floor(part), int(part)):
            return _Guess(f"This looks like integer division: only the {side} side gives a whole number.")
    if gap == min(_last_place(old), _last_place(new)) and "float" in kinds:
        sentence = "This looks like binary floating point: a float just misses its exact value, and is then rounded."
        return _Guess(sentence, True)
    if gap == _last_place(old) == _last_place(new) and "half" in kinds:
        return _Guess("This looks like an exact half that the two sides round in different ways.", True)
    if gap == _last_place(old) == _last_place(new) and "fraction" in kinds:
        sentence = f"This looks like truncation against rounding: the {lower} side is one unit lower in the last place."
        return _Guess(sentence, True)
    return None


def _is_a_long_float(number: Decimal) -> bool:
    """Whether it is what a double prints as, with more digits than a decimal amount keeps in one."""
    is_long = len(number.normalize(EXACT).as_tuple().digits) >= _FLOAT_DIGITS
    return is_long and number != number.to_integral_value() and Decimal(repr(float(number))) == number


def _is_a_cut_input(lower: Decimal, higher: Decimal, divergence: Divergence) -> bool:
    """Whether one side has only the first characters of an input, where the other has about all of it."""
    for text in (*divergence.supplied, *divergence.numbers):
        number = exact_number(text)
        if number is None or abs(number) == lower or abs(abs(number) - higher) > _last_place(higher):
            continue
        starts = (exact_number(text[:end]) for end in range(1, min(len(text), 40)))
        if any(start is not None and abs(start) == lower for start in starts):
            return True
    return False


def _loose_comparison(smallest: Divergence, others: Sequence[Divergence]) -> str | None:
    """Every failing case must hold such texts. The smallest often has a "0" only because that is simple."""
    for trait in (_equal_as_numbers, _hexadecimal, _zero):
        if (text := trait(smallest.supplied)) and all(trait(each.supplied) for each in others):
            return f"This looks like loose comparison: to PHP's `==` or `empty`, {text}."
    return None


def _equal_as_numbers(texts: Collection[str]) -> str | None:
    numeric = sorted(text for text in texts if re.fullmatch(r"\d{1,40}\.?\d*(e\d{1,2})?", text, re.ASCII))[:50]
    for one, other in combinations(numeric, 2):
        if Decimal(one) == Decimal(other):
            return f'"{one}" and "{other}" are the same'
    return None


def _hexadecimal(texts: Collection[str]) -> str | None:
    for text in sorted(texts):
        if re.fullmatch(r"0[xX][0-9a-fA-F]+", text):
            return f'"{text}" is a number in PHP 5 and not in PHP 7'
    return None


def _zero(texts: Collection[str]) -> str | None:
    return '"0" is false and empty' if "0" in texts else None
