"""Reads the edits in a model's reply. They are plain text, since models garble code that they must escape as JSON."""

import codecs
import difflib
import posixpath
import re
import stat
from collections.abc import Iterator

from modernize.agents.changes import Files, changed
from modernize.agents.errors import BadReplyError
from modernize.agents.prompting import fenced
from modernize.formats.entries import FILE_MODE, Entry

_HEADING = re.compile(r"[#*` ]{0,8}(FILE|DELETE|MOVE):[*` ]*(.*)")
_FENCE = re.compile(r"(`{3,})[\w+#. -]*")
_SEARCH, _DIVIDER, _REPLACE = (re.compile(each) for each in ("<{5,9} ?SEARCH", "={7}", ">{5,9} ?REPLACE"))
_MOST_LINES_COMPARED = 5000
"""To name the line nearest to one that an edit misquotes. The search for it is slow on long files."""


def _path(text: str) -> str:
    return posixpath.normpath(text.strip("*`\"' ").replace("\\", "/"))


def edited(files: Files, reply: str, asked_for: str | None = None) -> dict[str, Entry]:
    """The files after the reply's edits. Raises BadReplyError.

    A reply that is one block of code, and names no file, is taken for the file that was `asked_for`.
    """
    result = dict(files)
    lines = reply.replace("\r\n", "\n").split("\n")
    path, position, edits = None, 0, 0
    is_under_heading = False
    bare = [line.rstrip() for line in lines]
    if asked_for and not any(map(_HEADING.fullmatch, bare)) and sum(map(bool, map(_FENCE.fullmatch, bare))) == 2:
        path, is_under_heading = asked_for, True
    while position < len(lines):
        line = lines[position].rstrip()
        position += 1
        if heading := _HEADING.fullmatch(line):
            path, is_under_heading = (_path(heading[2]), True) if heading[1] == "FILE" else (None, False)
            if not path:
                result = changed(result, dict(_deleted_or_moved(result, heading[1], heading[2])))
                edits += 1
        elif _SEARCH.fullmatch(line):
            if not path:
                raise BadReplyError("A SEARCH block has no `FILE: path` line above it.")
            old, position = _until(lines, position, _DIVIDER, "=======")
            new, position = _until(lines, position, _REPLACE, ">>>>>>> REPLACE")
            result[path] = _replaced(path, result.get(path), old, new)
            edits, is_under_heading = edits + 1, False
        elif path and is_under_heading and (fence := _FENCE.fullmatch(line)):
            if position < len(lines) and _SEARCH.fullmatch(lines[position].rstrip()):
                continue
            content, position = _until(lines, position, re.compile(f"{fence[1]}`*"), fence[1])
            result[path] = _like(result.get(path), "".join(f"{each}\n" for each in content))
            edits, is_under_heading = edits + 1, False
    if not edits:
        raise BadReplyError("The reply holds no edit. Each starts with a line `FILE: path`.")
    return result


def _until(lines: list[str], start: int, end: re.Pattern[str], spelled: str) -> tuple[list[str], int]:
    for position in range(start, len(lines)):
        if end.fullmatch(lines[position].rstrip()):
            return lines[start:position], position + 1
    raise BadReplyError(f"A block does not end: the line `{spelled}` is missing.")


def _deleted_or_moved(files: Files, verb: str, operands: str) -> Iterator[tuple[str, Entry | None]]:
    source, _, target = operands.partition("->")
    if (entry := files.get(_path(source))) is None:
        raise BadReplyError(f"{verb}: there is no file `{_path(source)}`.")
    yield _path(source), None
    if verb == "MOVE":
        if not target.strip() or _path(target) in files:
            raise BadReplyError(f"MOVE needs `old -> new`, and no file may be at `new` yet: {operands}")
        yield _path(target), entry


def _like(old: Entry | None, text: str) -> Entry:
    """With the line ends, the byte order mark and the mode of the file that it replaces."""
    content = text.encode(errors="surrogateescape")
    if old and old.content.count(b"\r\n") * 2 > old.content.count(b"\n"):
        content = content.replace(b"\n", b"\r\n")
    if old and old.content.startswith(codecs.BOM_UTF8):
        content = codecs.BOM_UTF8 + content.removeprefix(codecs.BOM_UTF8)
    return _entry(old, content)


def _entry(old: Entry | None, content: bytes) -> Entry:
    mode = old.mode if old and stat.S_ISREG(old.mode) else FILE_MODE
    return Entry(content, mode | 0o111 * content.startswith(b"#!"))


def _replaced(path: str, entry: Entry | None, old: list[str], new: list[str]) -> Entry:
    if not any(map(str.strip, old)):
        if entry and entry.content.strip():
            raise BadReplyError(f"A SEARCH block for `{path}` is empty. Quote the lines to replace.")
        return _like(entry, "".join(f"{line}\n" for line in new))
    if entry is None:
        raise BadReplyError(f"There is no file `{path}` to search. To make one, give all of it in a fenced block.")
    mark = codecs.BOM_UTF8 * entry.content.startswith(codecs.BOM_UTF8)
    lines = entry.content.removeprefix(mark).split(b"\n")
    # As a prompt shows them, so that a line with bytes that are not UTF-8 can be quoted too.
    shown = [line.decode(errors="backslashreplace").removesuffix("\r") for line in lines]
    start, new = _located(path, shown, old, new)
    as_stored = dict(zip(shown[start : start + len(old)], lines[start:], strict=False))
    end = b"\r" * lines[min(start, max(len(lines) - 2, 0))].endswith(b"\r")
    lines[start : start + len(old)] = [as_stored.get(line, line.encode() + end) for line in new]
    return _entry(entry, mark + b"\n".join(lines))


def _located(path: str, lines: list[str], old: list[str], new: list[str]) -> tuple[int, list[str]]:
    """Where the whole lines that `old` quotes begin, and the whole lines to put there."""
    bare, wanted = [line.rstrip() for line in lines], [line.rstrip() for line in old]
    starts = [n for n, line in enumerate(bare) if line == wanted[0] and bare[n : n + len(old)] == wanted]
    if len(starts) == 1:
        return starts[0], new
    text, quoted = "\n".join(lines), "\n".join(old)
    count = len(starts) or text.count(quoted)
    if count == 1:
        before, _, after = text.partition(quoted)
        whole = before.rpartition("\n")[2] + "\n".join(new) + after.partition("\n")[0]
        return before.count("\n"), whole.split("\n")
    if count:
        raise BadReplyError(f"These lines are in `{path}` {count} times. Quote more around them:\n{fenced(quoted)}")
    longest = max(old, key=len)
    nearest = difflib.get_close_matches(longest[:300], lines[:_MOST_LINES_COMPARED], n=1)
    hint = ""
    if nearest:
        start = max(lines.index(nearest[0]) - old.index(longest), 0)
        hint = f"\nThe nearest are:\n{fenced(chr(10).join(lines[start : start + len(old)]))}"
    raise BadReplyError(f"These lines are not in `{path}`. Copy them exactly:\n{fenced(quoted)}{hint}")
