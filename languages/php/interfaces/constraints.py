"""The versions of PHP that a composer.json allows."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from modernize.languages.php.syntax.features import Version

_LAST_MINOR = 99
_ANY: tuple[Version, Version] = (0, 0), (99, _LAST_MINOR)
_TERM = re.compile(r"(\^|~|[<>!=]=?|<>|-\s)?\s*v?(\d{1,4})(?:\.(\d{1,4}))?(?:\.(\d{1,4}))?[\d.*x]*")


class Allowed(NamedTuple):
    """Both ends are included."""

    oldest: Version
    newest: Version
    is_platform: bool = False
    """It is the one that the code is said to run on."""


def allowed_by(composer_json: str) -> Allowed:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        named = json.loads(composer_json)["config"]["platform"]["php"]
        if found := re.match(r"v?(\d+)(?:\.(\d+))?", named):
            return Allowed((int(found[1]), int(found[2] or 0)), (int(found[1]), int(found[2] or _LAST_MINOR)), True)
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        ranges = [_range(each) for each in re.split(r"\|+", json.loads(composer_json)["require"]["php"])]
        return Allowed(min(oldest for oldest, _ in ranges), max(newest for _, newest in ranges))
    return Allowed(*_ANY)


def _range(terms: str) -> tuple[Version, Version]:
    oldest, newest = _ANY
    is_from_to = " - " in terms
    for sign, major, minor, patch in _TERM.findall(terms):
        first, last = (int(major), int(minor or 0)), (int(major), int(minor or _LAST_MINOR))
        if sign in ("!=", "<>"):
            continue
        if sign == "<" and not int(patch or 0):
            newest = min(newest, (first[0], first[1] - 1) if first[1] else (first[0] - 1, _LAST_MINOR))
        elif sign.startswith(("<", "-")):
            newest = min(newest, last)
        else:
            oldest = max(oldest, first)
            if not sign.startswith(">") and not is_from_to:
                is_whole_major = sign == "^" or (sign == "~" and not patch)
                newest = min(newest, (first[0], _LAST_MINOR) if is_whole_major else last)
    return oldest, newest
