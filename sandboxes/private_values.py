"""Tells which values stand only in private files. What goes into a case ends up in reports, so these must not."""

import binascii
import contextlib
import re
import stat
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path, PurePosixPath
from urllib.parse import unquote_to_bytes

from modernize.formats.entries import Entries
from modernize.sandboxes.private_files import LIBRARIES, PrivateFiles

_NOT_OWN = LIBRARIES | {"site-packages", "__pycache__"}
_SHORTEST = 4
"""Chance finds a shorter value anyway, and codes and small thresholds must keep guiding the search."""
_STRETCH = 6
"""So many bytes in a row give a value away, whatever was joined to it."""
_MOST_SEARCHED = 512 * 1024
"""Bytes of private files, smallest first. Of the rest only the words are kept, so that a log slows no case."""
_MOST_SHORT_NUMBERS, _DIGITS_IN_DATA = 200, 7
"""A file with more numbers is data. Its short ones are so dense that ordinary comparisons would be lost."""
_LONGEST_READ = 256
"""Of a value. The probes record far less of any operand, and more would slow each search of the files."""
_MOST_REMEMBERED = 50_000
"""Answers, since the same operands come back in case after case. They take a few megabytes."""
_SPELLING = b"\\'\"\0"
"""Escapes, doubled quotes and UTF-16 put these in a file, and not in the value that the code reads from it."""
_WORD = re.compile(rb"[a-z0-9\x80-\xff]+")
_START_OF_A_LONG_WORD = re.compile(rb"([a-z0-9]{6,16})[a-z0-9]*")
_BASE64 = re.compile(rb"[A-Za-z0-9+/]{8,}")
_NUMBER = re.compile(rb"\d[\d_]{0,40}(?:\.\d{1,20})?")
_LONG_NUMBER = re.compile(rb"(?=[\d_.]{4})" + _NUMBER.pattern)


class PrivateValues:
    """The set of values that a private file holds and no public one does."""

    def __init__(self, roots: Mapping[Path, Entries]) -> None:
        private: set[bytes] = set()
        self._public_files: set[bytes] = set()
        for root, entries in roots.items():
            names = PrivateFiles(root)
            for name, entry in entries.items():
                if not stat.S_ISREG(entry.mode) or not _NOT_OWN.isdisjoint(PurePosixPath(name).parts):
                    continue
                if name in names:
                    private.add(entry.content)
                elif b"\0" not in entry.content:  # A compiled copy of a private file does not make it public.
                    self._public_files.add(entry.content)
        self._private_files = sorted(filter(None, private), key=lambda content: (len(content), content))
        searched = sum(size <= _MOST_SEARCHED for size in accumulate(map(len, self._private_files)))
        small, self._large_files = self._private_files[:searched], self._private_files[searched:]
        self._private = b"\n".join(_plain(form) for content in small for form in _encodings(content))
        self._holds_text = lru_cache(_MOST_REMEMBERED)(self._is_private_text)

    def __bool__(self) -> bool:
        return bool(self._private_files)

    def __contains__(self, value: object) -> bool:
        """Whether it is such a value, is a piece of one, or holds one."""
        if not self:
            return False
        if isinstance(value, str):
            return self._holds_text(value[:_LONGEST_READ].encode(errors="replace"))
        if isinstance(value, bytes):
            return self._holds_text(value[:_LONGEST_READ])
        if isinstance(value, int | float | Decimal) and (number := Decimal(value)).is_finite():
            return abs(float(number)) in self.numbers
        return False

    @cached_property
    def numbers(self) -> frozenset[float]:
        """Without their signs."""
        found = {number for content in self._private_files for number in _long_numbers(content)}
        return frozenset(found and found - set(map(_number, set(_NUMBER.findall(self._public)))))

    @cached_property
    def _public(self) -> bytes:
        return b"\n".join(map(_plain, self._public_files))

    @cached_property
    def _stretches(self) -> set[bytes]:
        return set(_stretches_of(self._private))

    @cached_property
    def _long_words(self) -> set[bytes]:
        return {word for content in self._large_files for word in _START_OF_A_LONG_WORD.findall(content.lower())}

    def _is_private_text(self, text: bytes) -> bool:
        return any(self._gives_away(_plain(form).strip()) for form in {text, *_decodings(text)})

    def _gives_away(self, text: bytes) -> bool:
        pieces = [each for each in {text, *_WORD.findall(text)} if len(each) >= _SHORTEST and each in self._private]
        pieces += self._stretches.intersection(_stretches_of(text))
        pieces += self._long_words.intersection(_START_OF_A_LONG_WORD.findall(text))
        return bool(pieces) and text not in self._public and any(each not in self._public for each in pieces)


def _plain(text: bytes) -> bytes:
    return text.translate(None, _SPELLING).lower()


def _number(spelled: bytes) -> float:
    return float(spelled.replace(b"_", b""))


def _long_numbers(content: bytes) -> Iterator[float]:
    spelled = set(_LONG_NUMBER.findall(content))
    fewest = _SHORTEST if len(spelled) <= _MOST_SHORT_NUMBERS else _DIGITS_IN_DATA
    return (_number(each) for each in spelled if len(each.translate(None, b"._").lstrip(b"0")) >= fewest)


def _stretches_of(text: bytes) -> Iterator[bytes]:
    return (text[start : start + _STRETCH] for start in range(len(text) - _STRETCH + 1))


def _encodings(content: bytes) -> Iterator[bytes]:
    """The file, and also as UTF-8, which is how a probe records text that the code has decoded."""
    yield content
    try:
        text = content.decode()
    except UnicodeDecodeError:
        text = content.decode("utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "latin-1", "ignore")
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    if (recoded := text.encode(errors="ignore")) != content:
        yield recoded


def _decodings(text: bytes) -> Iterator[bytes]:
    """A password is often compared in the form in which it travels, as in a URL or a Basic authorization."""
    yield unquote_to_bytes(text)
    for run in _BASE64.findall(text):
        with contextlib.suppress(binascii.Error):
            yield binascii.a2b_base64(run[: len(run) - (len(run) % 4 == 1)] + b"==")
