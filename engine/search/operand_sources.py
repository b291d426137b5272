"""Traces a compared text back to the fields that it was made of, and works out what they must be for another.

Code seldom compares a field as it came. It changes the case, strips or pads it, cuts a part out, takes separators out,
or joins several fields. None of that is known here: the parts of the operand are simply looked for in the case.
"""

import contextlib
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from modernize.engine.values.mutation import fitted
from modernize.engine.values.trees import OutsideDomainError, Part, Path
from modernize.formats.domains import Strings
from modernize.formats.values import Value, plain_text
from modernize.sandboxes.private_values import PrivateValues

_MOST_SPANS = 4
"""Fields in one operand. More are mostly chance, and each multiplies the ways in which a text can be shared out."""
_WIDEST_GAP = 2
"""Characters between two parts of one field that may have been replaced or taken out."""
_LONGEST_FIELD = 400
"""That is searched. An operand is far shorter, and would be found in a longer text by chance."""
_MOST_SEPARATORS = 6
"""Each is tried in every text, and a source that prints reports has dozens of such constants."""
_PADDING = "0 "


class Span(NamedTuple):
    """Some characters of a field, and where in an operand they ended up."""

    leaf: Part
    start: int
    stop: int
    at: int
    end: int

    @property
    def text(self) -> str:
        return plain_text(self.leaf.value)


def is_private(operand: bytes, private: PrivateValues) -> bool:
    """A member of a list of numbers is recorded as its digits, which the source may spell in another way."""
    return operand in private or (operand.isdigit() and int(operand) in private)


def separators_among(constants: Sequence[str]) -> list[str]:
    """Those that the code may split a text at, or take out of it."""
    found = [each for each in constants if len(each) <= 2 and not any(map(str.isalnum, each))]
    return [*found[:_MOST_SEPARATORS], " "]


def folded(text: str) -> str:
    """In one letter case, and with every character in its place."""
    lower = text.lower()
    return lower if len(lower) == len(text) else text


class OperandSources:
    """The fields of one case, among which operands are looked for. Of two that fit, the first is taken."""

    def __init__(self, leaves: Sequence[Part]) -> None:
        texts = [(leaf, folded(plain_text(leaf.value))) for leaf in leaves if isinstance(leaf.value, str | int)]
        self._wholes = {text.strip(): leaf for leaf, text in reversed(texts) if text.strip()}
        """A number or a listed value can only be replaced, so it counts only where all of it is found."""
        self._texts = [(leaf, text[:_LONGEST_FIELD]) for leaf, text in texts if isinstance(leaf.domain, Strings)]
        self._joined = "\0".join(text for _, text in self._texts)
        self._starts = list(accumulate((len(text) + 1 for _, text in self._texts), initial=0))

    def holds(self, operand: str) -> bool:
        return folded(operand).strip() in self._wholes

    def spans(self, operand: str) -> list[Span]:
        """In the order of the operand. None of it may have come from the case."""
        operand, spans, at = folded(operand), list[Span](), 0
        while at < len(operand):
            last = spans[-1] if spans else None
            found, further = self._longest(operand, at), last and _continued(last, operand, at)
            if further and (not found or further.end >= found.end):
                spans[-1] = further
            elif found:
                spans.append(found)
            at = max(at + 1, spans[-1].end if spans else 0)
        longest = sorted(spans, key=lambda span: span.at - span.end)[:_MOST_SPANS]
        return [span for span in spans if span in longest]

    def _longest(self, operand: str, at: int) -> Span | None:
        end = at
        while end < len(operand) and operand[end] != "\0" and operand[at : end + 1] in self._joined:
            end += 1
        for stop in range(len(operand), max(end - 1, at), -1):
            # One character is found anywhere, so it counts only as all of the operand, or all but its padding.
            is_telling = stop - at > 1 or (stop == len(operand) and not operand[:at].strip(_PADDING))
            if is_telling and (leaf := self._wholes.get(operand[at:stop])):
                return Span(leaf, 0, len(plain_text(leaf.value)), at, stop)
        if end - at < min(2, len(operand)):
            return None
        position = self._joined.index(operand[at:end])
        number = bisect(self._starts, position) - 1
        start = position - self._starts[number]
        return Span(self._texts[number][0], start, start + end - at, at, end)


def _continued(span: Span, operand: str, at: int) -> Span | None:
    """The span, made longer by what comes a little later in its field."""
    text = folded(span.text)
    start = text.find(operand[at], span.stop, span.stop + _WIDEST_GAP + 1)
    if start < 0 or at - span.end > _WIDEST_GAP:
        return None
    length = 1
    while at + length < len(operand) and text[start + length : start + length + 1] == operand[at + length]:
        length += 1
    return span._replace(stop=start + length, end=at + length)


def changes_for(spans: Sequence[Span], operand: str, wanted: str) -> Iterator[dict[Path, Value]]:
    """Changes to the case that may turn the operand into the wanted text, the likeliest first."""
    given: list[dict[Path, Value]] = []
    for pieces in _shared_out(spans, operand, wanted):
        for way in range(len(_WAYS)):
            with contextlib.suppress(OutsideDomainError):
                changes = _written(pieces, way)
                if changes not in given:
                    given.append(changes)
                    yield changes


def _shared_out(spans: Sequence[Span], operand: str, wanted: str) -> Iterator[list[tuple[Span, str]]]:
    """What each span would have to give. What lies between them in the operand is taken for the code's own."""
    if not spans:
        return
    ends = [0, *(span.end for span in spans)]
    gaps = [operand[end:at] for end, at in zip(ends, [*(span.at for span in spans), len(operand)], strict=True)]
    same_widths = [re.escape(gap) + f"(.{{{span.end - span.at}}})" for gap, span in zip(gaps, spans, strict=False)]
    any_widths = [_gap_pattern(gap) + "(.*?)" for gap in gaps[:-1]]
    for pattern in ("".join(same_widths) + re.escape(gaps[-1]), "".join(any_widths) + _gap_pattern(gaps[-1])):
        if match := re.fullmatch(pattern, wanted, re.IGNORECASE | re.DOTALL):
            yield list(zip(spans, match.groups(), strict=True))
            break
    yield [(widened(spans, operand), wanted)]


def widened(spans: Sequence[Span], operand: str) -> Span:
    """The longest span, as if the rest of the operand had come from beside it in the same field."""
    span = max(spans, key=lambda each: each.end - each.at)
    stop = min(span.stop + len(operand) - span.end, len(span.text))
    return Span(span.leaf, max(span.start - span.at, 0), stop, 0, len(operand))


def _gap_pattern(gap: str) -> str:
    return f"{gap[0]}*" if gap and gap[0] in _PADDING and len(set(gap)) == 1 else re.escape(gap)


_WAYS = (
    lambda before, own, after, piece: before + piece + after,
    lambda before, own, after, piece: before + piece + after * (len(piece) == len(own)),
    lambda before, own, after, piece: before + piece.ljust(len(own)) + after,
    lambda before, own, after, piece: before * (len(piece) == len(own)) + piece + after,
    lambda before, own, after, piece: before + piece,
    lambda before, own, after, piece: piece,
)
"""Of putting a piece into a field. One that is shorter than a slice must end the field, be padded, or start it."""


def _written(pieces: list[tuple[Span, str]], way: int) -> dict[Path, Value]:
    texts: dict[Path, tuple[Part, str]] = {}
    for span, piece in sorted(pieces, key=lambda pair: -pair[0].start):
        _, text = texts.get(span.leaf.path, (span.leaf, span.text))
        before, own, after = text[: span.start], text[span.start : span.stop], text[span.stop :]
        texts[span.leaf.path] = span.leaf, _WAYS[way](before, own, after, piece)
    return {path: _held(leaf, text) for path, (leaf, text) in texts.items()}


def _held(leaf: Part, text: str) -> Value:
    """The text as the field can hold it, in any letter case. Raises OutsideDomainError."""
    for form in (text, text.rstrip(" "), text.upper(), text.lower(), text.lstrip("0") or "0"):
        with contextlib.suppress(OutsideDomainError):
            value = fitted(leaf.declared, form)
            if not isinstance(value, str) or len(value) >= len(form):
                return value
    raise OutsideDomainError
