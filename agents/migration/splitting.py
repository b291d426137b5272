"""Chooses the legacy files that belong to an operation, and cuts them into parts along their structure."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from modernize.agents.excerpts import Excerpt, ShownSource, is_code, lines_at
from modernize.formats.graph import Source
from modernize.languages.language import Heading

_NUMBER_WIDTH = 8
"""What a listing puts before each line."""
_COBOL_MARGIN = r"(?:[ \d]{6} {1,4}| {0,3})"
_BOUNDARIES = (
    re.compile(rf"{_COBOL_MARGIN}(?:[\w-]+\s+(?:DIVISION|SECTION)\b)|(?:abstract |final )?class\s", re.IGNORECASE),
    re.compile(rf"{_COBOL_MARGIN}(?:[\w-]+\.\s*(?:\d{{8}})?$|(?:01|77|FD|SD)\s)|function\s|//\w+\s+EXEC|#+ |CREATE\s"),
    re.compile(r"\s+(?:(?:public|private|protected|static)\s+)*function\s"),
    re.compile(r"\s*$"),
)
"""Where a passage may begin in a file with no headings, from the best place to the worst. A heading's rank counts as a
position here. After the last, any line will do."""
_ROUTINE = re.compile(
    rf"{_COBOL_MARGIN}([\w-]+)(?:\s+SECTION)?\.\s*(?:\d{{8}})?$|\s*(?:\w+\s+){{0,2}}(?:function|class)\s+&?(\w+)"
)
_COMMENT = re.compile(r"[ \d]{6}[*/]|\s*(?:#|//|/?\*|@)")


@dataclass(frozen=True)
class Passage:
    """Consecutive lines of one file."""

    file: str
    first: int
    lines: Sequence[str]
    is_whole: bool
    headings: Sequence[Heading] | None
    """Of the whole file. None if its language gave none."""

    @property
    def last(self) -> int:
        return self.first + len(self.lines) - 1

    @property
    def size(self) -> int:
        return sum(map(len, self.lines)) + _NUMBER_WIDTH * len(self.lines)

    def cut(self, start: int, end: int) -> "Passage":
        is_whole = self.is_whole and end - start == len(self.lines)
        return replace(self, first=self.first + start, lines=self.lines[start:end], is_whole=is_whole)

    def routines(self) -> list[str]:
        if self.headings is not None:
            return [each.name for each in self.headings if self.first <= each.line <= self.last]
        return [match[1] or match[2] for match in map(_ROUTINE.match, self.lines) if match]

    def boundaries(self, rank: int) -> list[int]:
        """As positions in `lines`."""
        if self.headings is None or rank == len(_BOUNDARIES) - 1:
            return [n for n, line in enumerate(self.lines) if _BOUNDARIES[rank].match(line)]
        lines = (each.line for each in self.headings if each.rank == rank)
        return [line - self.first for line in lines if self.first <= line <= self.last]


@dataclass(frozen=True)
class PromptPart:
    """As much source as one prompt takes."""

    pieces: Sequence[Passage]

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)

    @property
    def text(self) -> str:
        return "\n".join(line for piece in self.pieces for line in piece.lines)

    @property
    def title(self) -> str:
        places = (each.file + f":{each.first}-{each.last}" * (not each.is_whole) for each in self.pieces)
        return ", ".join(places)

    @property
    def routines(self) -> list[str]:
        return list(dict.fromkeys(name for piece in self.pieces for name in piece.routines()))

    def holds(self, source: Source | None) -> bool:
        return source is not None and any(
            each.file == source.file and each.first <= source.lines[0] <= each.last for each in self.pieces
        )

    def listing(self) -> ShownSource:
        shown = []
        for each in self.pieces:
            text = "\n" * (each.first - 1) + "".join(f"{line}\n" for line in each.lines)
            shown.append(Excerpt(each.file, lines_at(text, range(each.first, each.last + 1)), each.is_whole))
        return ShownSource(shown, [])


def whole(texts: Mapping[str, str], headings: Mapping[str, Sequence[Heading]] = {}) -> PromptPart:
    lines = {name: text.removesuffix("\n").split("\n") for name, text in texts.items()}
    return PromptPart([Passage(name, 1, lines[name], True, headings.get(name)) for name in texts])


def split(part: PromptPart, room: int) -> list[PromptPart]:
    """No line is lost, and none is in two parts."""
    parts: list[list[Passage]] = [[]]
    size = 0
    for unit in (unit for piece in part.pieces for unit in _units(piece, room, 0)):
        if parts[-1] and size + unit.size > room:
            parts.append([])
            size = 0
        size += unit.size
        if parts[-1] and (last := parts[-1][-1]).file == unit.file and last.last + 1 == unit.first:
            unit = replace(parts[-1].pop(), lines=[*last.lines, *unit.lines], is_whole=False)
        parts[-1].append(unit)
    return [PromptPart(pieces) for pieces in parts]


def _units(piece: Passage, room: int, depth: int) -> Iterator[Passage]:
    if piece.size <= room or len(piece.lines) == 1:
        yield piece
        return
    starts = {0, len(piece.lines) // 2}
    if depth < len(_BOUNDARIES):
        starts = {0, *(_with_its_comments(piece, start) for start in piece.boundaries(depth))}
    for start, end in pairwise([*sorted(starts), len(piece.lines)]):
        yield from _units(piece.cut(start, end), room, depth + 1)


def _with_its_comments(piece: Passage, start: int) -> int:
    while start and _COMMENT.match(piece.lines[start - 1]):
        start -= 1
    return start


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", text.lower()))


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.lower()


def code_reached(texts: Mapping[str, str], known: Iterable[str], *, follows_names: bool) -> dict[str, str]:
    """The known files, and if asked those that they name in turn. All the code where nothing is known."""
    code = {name: text for name, text in texts.items() if is_code(name, text)}
    reached = [name for name in dict.fromkeys(known) if name in code]
    if follows_names:
        for name in reached:
            words = _words(code[name])
            reached += [each for each in code if _stem(each) in words and each not in reached]
    return {name: code[name] for name in reached} or code


def context_of(texts: Mapping[str, str], code: Iterable[str]) -> dict[str, str]:
    """Configuration, jobs, schemas and documents. Those that name some of the code come first."""
    stems = set(map(_stem, code))
    others = {name: text for name, text in texts.items() if not is_code(name, text)}
    return dict(sorted(others.items(), key=lambda pair: stems.isdisjoint(_words(pair[1]))))
