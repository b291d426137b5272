"""Chooses what of a side's source goes into a prompt of a given length."""

import re
import stat
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from modernize.agents.changes import Files
from modernize.languages.cobol.suffixes import COPYBOOK_SUFFIXES
from modernize.languages.registry import all_languages

_NOT_OWN = re.compile(
    r"^(vendor|cake|lib/Cake|tmp|app/tmp|logs)/|(^|/)(node_modules/|\.)|\.(lock|min\.js|log)$|-lock\.json$"
)
_SECRETS = re.compile(r"\.(pem|key|env)$|(^|/)(id_rsa|credentials|secrets?\.)", re.IGNORECASE)
_CODE = {*COPYBOOK_SUFFIXES, *(suffix for language in all_languages() for suffix in language.suffixes)}
_CONTEXT = {
    *(".jcl", ".prc", ".proc", ".ctl", ".sh", ".sql", ".ddl", ".html", ".tpl"),
    *(".ini", ".cfg", ".conf", ".properties", ".toml", ".yaml", ".yml", ".json", ".xml", ".md", ".rst"),
}
_NOTES = re.compile(r"(^|/)(requirements|readme|docs?/.*)[^/]*\.txt$|(^|/)(readme|crontab)$", re.IGNORECASE)
_COBOL = re.compile(r"PROGRAM-ID|\bPIC(TURE)?\s", re.IGNORECASE)
_NAME = re.compile(r"[A-Za-z_][\w-]{2,}")
_DECLARES = re.compile(r"(?:^|\s)\d\d\s+([A-Za-z][\w-]*)[\s.]|^\s*(?:const\s+|define\(.)?([A-Z_]{3,})\b.?\s*[=,]")
_FUNCTION = re.compile(r" {0,4}(?:[a-z]+ ){0,3}(?:def|function) +&?\w|\t(?:[a-z]+ ){0,3}(?:def|function) +&?\w")
_LONGEST_FUNCTION = 90
"""In lines. A shorter function is shown whole, and a longer one would crowd out the other suspects."""
_AROUND = (120, 50, 20, 8, 3)
"""Lines shown around each place of interest. The first that fits the prompt is taken."""
_FOR_A_HEADING = 40
"""The characters that a file's name and fences add."""


@dataclass(frozen=True)
class Excerpt:
    """A file, or the parts of it that fit a prompt."""

    path: str
    text: str
    is_whole: bool = True


@dataclass(frozen=True)
class ShownSource:
    """The source that a prompt shows, and the files for which there was no room."""

    shown: list[Excerpt]
    left_out: list[str]

    @property
    def size(self) -> int:
        return sum(len(each.text) + _FOR_A_HEADING for each in self.shown)


def texts_of(files: Files) -> dict[str, str]:
    """A side's own source, then its configuration and documents. Libraries, data and hidden files are left out."""
    texts = {}
    for name, entry in files.items():
        if not stat.S_ISREG(entry.mode) or _NOT_OWN.search(name) or _SECRETS.search(name) or b"\0" in entry.content:
            continue
        suffix = PurePosixPath(name).suffix.lower()
        if suffix in _CODE or suffix in _CONTEXT or not suffix or _NOTES.search(name):
            text = entry.content.decode("utf-8-sig", "backslashreplace").replace("\r\n", "\n")
            if suffix or _NOTES.search(name) or is_code(name, text):
                texts[name] = text
    return dict(sorted(texts.items(), key=lambda pair: (not is_code(*pair), pair[0])))


def is_code(name: str, text: str) -> bool:
    suffix = PurePosixPath(name).suffix.lower()
    return suffix in _CODE or (not suffix and (text.startswith("#!") or bool(_COBOL.search(text))))


def lines_at(text: str, numbers: Iterable[int] | None = None, *, is_numbered: bool = True) -> str:
    lines = text.removesuffix("\n").split("\n")
    rows, last = [], 0
    for number in range(1, len(lines) + 1) if numbers is None else sorted(set(numbers)):
        if 0 < number <= len(lines):
            rows += [f"[... lines {last + 1} to {number - 1} left out ...]"] * (last > 0 and number > last + 1)
            rows.append(f"{number:>4} | {lines[number - 1].rstrip()}" if is_numbered else lines[number - 1])
            last = number
    return "\n".join(rows)


def enclosing(text: str, number: int) -> range:
    """The function around a line, or else the whole file. Empty if that is long."""
    lines = text.removesuffix("\n").split("\n")
    starts = [n for n, line in enumerate(lines, 1) if _FUNCTION.match(line)]
    first = max((n for n in starts if n <= number), default=1)
    last = min((n - 1 for n in starts if n > number), default=len(lines))
    return range(first, last + 1) if last - first < _LONGEST_FUNCTION else range(0)


def listing(
    texts: Mapping[str, str], focus: Mapping[str, Collection[int]], room: int, *, is_numbered: bool
) -> ShownSource:
    """Whole files while they fit, those in `focus` first. Of a longer one, what stands around its lines in `focus`."""
    wanted = [name for name in focus if name in texts]
    mentions = "\n".join(texts[name] for name in wanted).lower()
    others = sorted(
        (name for name in texts if name not in focus),
        key=lambda name: (not is_code(name, texts[name]), PurePosixPath(name).stem.lower() not in mentions),
    )
    shown, left_out = [], []
    for position, name in enumerate([*wanted, *others]):
        text = texts[name]
        whole = lines_at(text, is_numbered=is_numbered) if len(text) <= room else text
        share = room // max(min(len(wanted) - position, 3), 1)
        if len(whole) <= room and (len(whole) <= share or sum(len(texts[each]) for each in wanted[position:]) < room):
            shown.append(Excerpt(name, whole))
        elif (name in focus or not shown) and (part := _around(text, focus.get(name) or [1], share, is_numbered)):
            shown.append(Excerpt(name, part, is_whole=False))
        else:
            left_out.append(name)
            continue
        room -= len(shown[-1].text) + _FOR_A_HEADING
    return ShownSource(shown, left_out)


def declarations(text: str) -> dict[int, str]:
    """The data item or constant that each line declares, in upper case."""
    matches = enumerate((_DECLARES.search(line[:200]) for line in text.split("\n")), 1)
    return {number: (match[1] or match[2]).upper() for number, match in matches if match}


def names_in(text: str) -> set[str]:
    return {name.upper() for name in _NAME.findall(text)}


def _around(text: str, numbers: Collection[int], room: int, is_numbered: bool) -> str | None:
    """With the declarations of the names that those lines use, since a picture is often the whole cause."""
    lines, declared = text.split("\n"), declarations(text)
    for reach in (room // 100, *_AROUND):
        near = {n for number in numbers for n in range(max(number - reach, 1), min(number + reach, len(lines)) + 1)}
        used = names_in("\n".join(lines[n - 1] for n in near))
        part = lines_at(text, near | {n for n, name in declared.items() if name in used}, is_numbered=is_numbered)
        if len(part) <= room:
            return part
    return None
