"""Reads a text back into the inputs that a template would print it from.

It matches as a regular expression does, going back where it has to. It is lenient, and whoever calls it fills the
template again to see whether the text came out exactly.
"""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from modernize.engine.samples.nearest import nearest
from modernize.engine.samples.template_parts import Arm, Fork, Hole, Loop, Part, Reference, Wording, parts_of_template
from modernize.engine.values.trees import Path
from modernize.formats.domains import NULL, Arrays, Domain, Either, Floats, Objects, Scale
from modernize.formats.pictures import NEGATIVE_OVERPUNCH, Picture, parse_picture
from modernize.formats.templates import Template
from modernize.formats.values import Value, check_depth, plain_text

_FIRST_STEPS, _STEPS_FOR_A_CHARACTER = 20_000, 4
"""Past these, a text counts as one that does not fit. Going back over every choice could take any time."""
_MOST_ENDS = 200
"""That are tried for one hole."""
_END_OF_WORD = "\0"
_NUMBER = re.compile(r"[ \t]*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)", re.ASCII)
_LINE = re.compile("[^\n\0]*")
_ROW = re.compile('(?:"[^"\0]*"|[^"\n\0])*+')
_JSON = json.JSONDecoder(parse_float=Decimal)


class MismatchError(Exception):
    """A text is not one that the template gives."""


class _Read(NamedTuple):
    """A value that was read, and those before it."""

    path: Path
    value: Value
    earlier: "_Read | None"


class _State(NamedTuple):
    """How far the text is matched."""

    at: int
    latest: _Read | None
    known: Mapping[Path, Value]
    """What later parts depend on: the texts of single values, and the lengths that were announced for lists."""

    def having(self, path: Path | None, value: Value, end: int) -> "_State":
        if path is None:
            return self._replace(at=end)
        known = {**self.known, path: value} if isinstance(value, str) else self.known
        return _State(end, _Read(path, value, self.latest), known)


def read_text(template: Template, text: str, inputs: Objects) -> dict[str, Value]:
    """What the text says of each input, for `nearest`. Raises MismatchError."""
    parts = parts_of_template(template)
    try:
        return _Matcher(text, inputs).read(parts)
    except MismatchError:
        if (without_blank_rows := re.sub(r"(?m)^[ \t]*\n", "", text)) == text:
            raise
    return _Matcher(without_blank_rows, inputs).read(parts)


def read_words(templates: Sequence[Template], words: Sequence[str], inputs: Objects) -> dict[str, Value]:
    """For a command line, from which an empty entry is left out."""
    parts: list[Part] = []
    for own in map(parts_of_template, templates):
        arms = [Arm([*own, Wording(_END_OF_WORD)])]
        if not any(isinstance(part, Wording) for part in own):
            arms.append(Arm([]))
        parts.append(Fork(arms))
    return _Matcher("".join(word + _END_OF_WORD for word in words), inputs).read(parts)


@lru_cache(maxsize=4096)
def _lenient(wording: str) -> re.Pattern[str]:
    """Spaces come in any number, and the last line end may be missing."""
    pieces = re.split(r"( *\n| +)", wording)
    gaps = [r"[ \t]*(?:\n|\Z)" if "\n" in gap else r"[ \t]+" for gap in pieces[1::2]]
    return re.compile("".join(re.escape(text) + gap for text, gap in zip(pieces[::2], [*gaps, ""], strict=True)))


def _options(domain: Domain) -> list[Domain]:
    if isinstance(domain, Either):
        return [each for option in domain.options for each in _options(option)]
    return [domain]


def _stored_number(text: str, picture: Picture) -> str:
    """Digits with no point are in the picture's units, where they fill it."""
    plain = text.replace(",", "").replace("$", "").strip(" *")
    if plain[-1:] and plain[-1] in NEGATIVE_OVERPUNCH:
        plain = f"-{plain[:-1]}{NEGATIVE_OVERPUNCH.index(plain[-1])}"
    elif plain[-1:] in ("-", "+"):
        plain = plain[-1] + plain[:-1].strip()
    if len(text) == picture.size and re.fullmatch(r"[-+]?[0-9]{1,40}", plain):
        return plain_text(picture.number(int(plain)))
    return plain


class _Matcher:
    """Matches one text. Each method gives the states in which its part can end, the likeliest first."""

    def __init__(self, text: str, inputs: Objects) -> None:
        self._text = text
        self._inputs = inputs
        self._steps_left = _FIRST_STEPS + _STEPS_FOR_A_CHARACTER * len(text)
        self._furthest = 0

    def read(self, parts: Sequence[Part]) -> dict[str, Value]:
        end = len(self._text.rstrip(" \t\n"))
        try:
            ends = self._sequence(parts, 0, _State(0, None, {}), {}, "\n")
            state = next((each for each in ends if each.at >= end), None)
        except RecursionError:
            state = None
        if not state:
            raise self._mismatch()
        return _assembled(state.latest)

    def _mismatch(self) -> MismatchError:
        if _END_OF_WORD in self._text:
            return MismatchError(f"argument {self._text.count(_END_OF_WORD, 0, self._furthest) + 1}")
        return MismatchError(f"line {self._text.count(chr(10), 0, self._furthest) + 1}")

    def _sequence(
        self, parts: Sequence[Part], index: int, state: _State, variables: Mapping[str, Path | None], after: str
    ) -> Iterator[_State]:
        """`after` is the character that most likely follows the last part, or empty."""
        self._steps_left -= 1
        self._furthest = max(self._furthest, state.at)
        if self._steps_left < 0:
            raise self._mismatch()
        if index == len(parts):
            yield state
            return
        following = after
        if index + 1 < len(parts):
            neighbour = parts[index + 1]
            following = neighbour.text[:1] if isinstance(neighbour, Wording) else ""
        for reached in self._part(parts[index], state, variables, following):
            yield from self._sequence(parts, index + 1, reached, variables, after)

    def _part(self, part: Part, state: _State, variables: Mapping[str, Path | None], after: str) -> Iterator[_State]:
        match part:
            case Wording(text):
                if self._text.startswith(text, state.at):
                    yield state._replace(at=state.at + len(text))
                elif found := _lenient(text).match(self._text, state.at):
                    yield state._replace(at=found.end())
            case Hole():
                yield from self._hole(part, self._path(part.reference, variables), state, after)
            case Loop():
                yield from self._loop(part, state, variables)
            case Fork(arms):
                for arm in arms:
                    if entered := self._entered(arm, self._path(arm.reference, variables), state):
                        yield from self._sequence(arm.body, 0, entered, variables, after)

    def _path(self, reference: Reference, variables: Mapping[str, Path | None]) -> Path | None:
        if reference and reference[0] in variables:
            start = variables[str(reference[0])]
            return start and (*start, *reference[1:])
        return reference if reference and reference[0] in self._inputs.fields else None

    def _domains_at(self, path: Path) -> list[Domain]:
        found: list[Domain] = [self._inputs]
        for key in path:
            inner = [each.items for each in found if isinstance(each, Arrays)]
            inner += [each.fields[str(key)] for each in found if isinstance(each, Objects) and key in each.fields]
            found = [option for each in inner for option in _options(each)]
        return found

    @staticmethod
    def _entered(arm: Arm, path: Path | None, state: _State) -> _State | None:
        if path is None:
            return state
        if path not in state.known:
            return state._replace(latest=_Read(path, arm.values[0], state.latest))
        text = str(state.known[path]).strip()
        is_taken = bool(text) if arm.values[0] is True else text in map(plain_text, arm.values)
        return state if is_taken else None

    def _loop(self, loop: Loop, state: _State, variables: Mapping[str, Path | None]) -> Iterator[_State]:
        """A turn takes the first way that fits, so that a long file needs no deep stack."""
        path = self._path(loop.reference, variables)
        count = state.known.get((*path, "length")) if path else None
        turns = [state.having(path, [], state.at)]
        while len(turns) - 1 != count and turns[-1].at < len(self._text):
            inner = {**variables, loop.variable: path and (*path, len(turns) - 1)}
            ends = self._sequence(loop.body, 0, turns[-1], inner, "")
            if not (end := next((each for each in ends if each.at > turns[-1].at), None)):
                break
            turns.append(end._replace(known=state.known))
        yield from reversed(turns)

    def _hole(self, hole: Hole, path: Path | None, state: _State, after: str) -> Iterator[_State]:
        text, start = self._text, state.at
        line_end = _end_of(_LINE, text, start)
        if hole.filter in ("length", "count"):
            if (found := _NUMBER.match(text, start)) and found[1].isdigit() and len(found[1]) < 10:
                yield _State(found.end(), state.latest, {**state.known, (*(path or ()), "length"): int(found[1])})
        elif hole.filter == "pic" and hole.setting:
            picture = parse_picture(str(hole.setting))
            field = text[start : min(start + picture.size, line_end)]
            value = _stored_number(field, picture) if picture.is_numeric else field.rstrip(" ")
            yield state.having(path, value, start + len(field))
        elif hole.filter in ("json", "tojson"):
            yield from self._json(path, state)
        elif hole.filter == "csv":
            end = max(_end_of(_ROW, text, start), line_end)
            yield state.having(path, _cells(text[start:end], hole.setting or ","), end)
        elif hole.filter in ("words", "join"):
            separator = " " if hole.filter == "words" else hole.setting
            for end in reversed(list(self._ends(start, line_end, after))):
                yield state.having(path, _split(text[start:end], separator), end)
        else:
            yield from self._plain(None if hole.filter else path, state, line_end, after)

    def _json(self, path: Path | None, state: _State) -> Iterator[_State]:
        start = _end_of(re.compile(r"\s*"), self._text, state.at)
        try:
            value, end = _JSON.raw_decode(self._text, start)
            check_depth(value)
        except (ValueError, ArithmeticError, RecursionError):
            return
        yield state.having(path, value, end)

    def _ends(self, start: int, line_end: int, after: str) -> Iterator[int]:
        """Where in the line the next part could start."""
        if not after:
            yield from range(start, min(line_end, start + _MOST_ENDS))
        elif after not in "\n\0":
            found = re.compile(re.escape(after)).finditer(self._text, start, line_end)
            yield from (each.start() for each in islice(found, _MOST_ENDS))
        yield line_end

    def _plain(self, path: Path | None, state: _State, line_end: int, after: str) -> Iterator[_State]:
        text, start = self._text, state.at
        domains = self._domains_at(path) if path else []
        if domains and all(_is_number(each) or each is NULL for each in domains):
            if found := _NUMBER.match(text, start):
                yield state.having(path, found[1], found.end())
            if NULL in domains:
                yield state.having(path, "", start)
            return
        misfitting = []
        for end in self._ends(start, line_end, after):
            self._steps_left -= 1
            if all(nearest(each, text[start:end]).misfits for each in domains):
                misfitting.append(end)
            else:
                yield state.having(path, text[start:end], end)
        # One input may be a whole text of several lines.
        for end in (len(text) - 1, len(text)):
            if start == 0 and end > line_end and any(each.holds(text[:end]) for each in domains):
                yield state.having(path, text[:end], end)
        yield from (state.having(path, text[start:end], end) for end in misfitting)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _is_number(domain: Domain) -> bool:
    return isinstance(domain, Floats) or (isinstance(domain, Scale) and domain.kind != "date")


def _split(text: str, separator: str | None) -> list[str]:
    if not separator or not text:
        return list(text)
    return text.split(None if separator == " " else separator)


def _cells(row: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([row], delimiter=separator))
    except (csv.Error, TypeError):
        return [row]


def _assembled(latest: _Read | None) -> dict[str, Value]:
    reads = []
    while latest:
        reads.append(latest)
        latest = latest.earlier
    whole: dict[str, Value] = {}
    for path, value, _ in reversed(reads):
        _put(whole, path, value)
    return whole


def _put(owner: Value, path: Path, value: Value) -> None:
    key: Value = path[0]
    rest = path[1:]
    if isinstance(owner, list):
        if not isinstance(key, int) or not 0 <= key <= len(owner):
            return
        owner += [None] * (key == len(owner))
    inner = owner[key] if isinstance(owner, list) else owner.get(key)
    if not rest:
        # A second loop over a list adds to what the first has read.
        owner[key] = inner if value == [] and isinstance(inner, list) else value
        return
    if not isinstance(inner, list | dict):
        inner = owner[key] = [] if isinstance(rest[0], int) else {}
    _put(inner, rest, value)
