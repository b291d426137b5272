"""Puts the parts of a text in one order, for a rule such as `unordered = ["stdout by braces"]`."""

import re
from collections.abc import Collection

_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|(?<![^\W_ub])'(?:\\.|[^'\\\n])*'|[^"'(){}\[\],]+|.""", re.DOTALL)
_CLOSING = {"{": "}", "[": "]", "(": ")"}
_OPENING = {"braces": "{", "brackets": "["}
_SEPARATORS = {"ampersands": "&", "semicolons": ";", "commas": ",", "spaces": " "}
_HEADING = re.compile(r".*(?:: |\?|= )")
_DEEPEST = 100
"""Each level copies its text once more."""


def in_one_order(text: str, kinds: Collection[str]) -> str:
    """Two texts give the same if they differ only in the order of those kinds of part."""
    if opening := {sign for kind, sign in _OPENING.items() if kind in kinds}:
        text = _with_sorted_items(text, opening)
    for separator in (sign for kind, sign in _SEPARATORS.items() if kind in kinds):
        text = "\n".join(_with_sorted_parts(line, separator) for line in text.split("\n"))
    return text


def _sorted_in_place(parts: list[str]) -> list[str]:
    """The white space around each part stays where it was."""
    ordered = sorted(part.strip() for part in parts)
    return [
        part[: len(part) - len(part.lstrip())] + new + part[len(part.rstrip()) :] * bool(part.strip())
        for part, new in zip(parts, ordered, strict=True)
    ]


def _with_sorted_items(text: str, opening: Collection[str]) -> str:
    """Quoted text is left as it is, and so is all that follows a bracket which never closes."""
    levels: list[tuple[str, list[list[str]]]] = [("", [[]])]
    for token in _TOKEN.findall(text):
        sign, items = levels[-1]
        if token in _CLOSING and len(levels) < _DEEPEST:
            levels.append((token, [[]]))
        elif sign and token == _CLOSING[sign]:
            levels.pop()
            parts = list(map("".join, items))
            levels[-1][1][-1].append(sign + ",".join(_sorted_in_place(parts) if sign in opening else parts) + token)
        elif token == ",":
            items.append([])
        else:
            items[-1].append(token)
    return "".join(sign + ",".join(map("".join, items)) for sign, items in levels)


def _with_sorted_parts(line: str, separator: str) -> str:
    """A heading stays in front, as in `Tags: a, b` or `/find?a=1&b=2`, unless each part has one, as in `a: 1, b: 2`."""
    first, *others = line.split(separator)
    if not others:
        return line
    heading = found[0] if (found := _HEADING.match(first)) else ""
    if heading and all(map(_HEADING.match, others)):
        heading = found[0] if (found := _HEADING.match(heading[:-1])) else ""
    return heading + separator.join(_sorted_in_place([first[len(heading) :], *others]))
