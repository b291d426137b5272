"""Whether the manifest's rules leave anything of a step to compare."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from modernize.formats.paths import Path, PathPattern
from modernize.formats.values import Deferred, Html, Value
from modernize.oracles.html.selection import Selection, remains_of
from modernize.oracles.mismatch import A_PAGE, A_PICKED_PAGE, ChannelPair, ComparisonRule
from modernize.oracles.text import is_all_masked

_SAYS_NOTHING = {"exit": 0, "status": 200}


def less_empty_pages(
    pairs: Iterable[ChannelPair], selection: Selection, hidden: Counter[ComparisonRule]
) -> list[ChannelPair]:
    """Without the legacy side's pages of which the selectors leave nothing. It counts whether `only` matched."""
    left = []
    for pair in pairs:
        if isinstance(pair.legacy, Html) and pair.legacy.strip():
            remains = remains_of(pair.legacy, selection)
            if selection.only:
                hidden[A_PAGE] = 1
            if remains.is_picked:
                hidden[A_PICKED_PAGE] = 1
            if remains.is_empty:
                continue
        left.append(pair)
    return left


@dataclass(frozen=True)
class Remainder:
    """The paths and masks that an operation hides. It tells whether they leave anything of a trace."""

    hidden: Sequence[PathPattern]
    masks: Sequence[re.Pattern[str]]

    def is_empty(self, pairs: Iterable[ChannelPair], inputs: dict[str, Value]) -> bool:
        """An exit code of 0, an empty output or an argument as it was given tell nothing of what the code does."""
        for name, value, _, _ in pairs:
            if name == "args" and isinstance(value, list | dict):
                items = value.items() if isinstance(value, dict) else enumerate(value)
                value = {position: item for position, item in items if item not in inputs.values()}
            elif name == "headers":
                value = {key: item for key, item in value.items() if key != "content-type"}
            if not (name in _SAYS_NOTHING and value == _SAYS_NOTHING[name]) and self._has_content((name,), value):
                return False
        return True

    def _has_content(self, path: Path, value: Value) -> bool:
        if value is None or any(pattern.covers(path) for pattern in self.hidden):
            return False
        if isinstance(value, Deferred):
            return True
        if isinstance(value, dict | list | tuple):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            return any(self._has_content((*path, key), item) for key, item in items)
        if isinstance(value, str):
            return bool(value) and not is_all_masked(value, self.masks)
        return True
