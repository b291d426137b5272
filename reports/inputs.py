"""An input's stored value in one line, kept short where it is long only by repeating itself."""

import re
from collections.abc import Mapping
from itertools import groupby

from modernize.formats.raw_bytes import stored_bytes, with_raw_bytes
from modernize.formats.values import Value
from modernize.reports.diffs import as_json

_FEWEST_REPEATS = 13
"""Up to a dozen are quicker to read than to count."""
_RUN = re.compile(r"(.)\1{39,}", re.DOTALL)
_MANY_ITEMS = 40
"""A longer list says how long it is, since its line may be cut short."""


def shown_inputs(inputs: dict[str, Value], sample: Mapping[str, Value] | None) -> dict[str, Value]:
    """What the sides got. Of a file in `samples/` that ran as it is, the inputs hold only a cleaned reading."""
    if not sample:
        return inputs
    given = {"sample": sample["name"]} if sample.get("name") else dict(inputs)
    given |= {name: sample[name] for name in ("argv", "stdin") if sample.get(name) is not None}
    return given | {f"file {name}": content for name, content in (sample.get("files") or {}).items()}


def spelled_input(stored: Value) -> str:
    if (data := stored_bytes(stored)) is not None:
        return _text(with_raw_bytes(data))
    if isinstance(stored, dict):
        return "{" + ", ".join(f"{as_json(key)}: {spelled_input(item)}" for key, item in stored.items()) + "}"
    if isinstance(stored, list):
        return _items(stored)
    return _text(stored) if isinstance(stored, str) else as_json(stored)


def _items(items: list[Value]) -> str:
    pieces = []
    for text, alike in groupby(map(spelled_input, items)):
        count = len(list(alike))
        pieces += [f"{text} ({count:,} times)"] if count >= _FEWEST_REPEATS else [text] * count
    length = f"{len(items):,} items: " if len(pieces) > _MANY_ITEMS else ""
    return f"{length}[{', '.join(pieces)}]"


def _text(text: str) -> str:
    pieces, start = [], 0
    for run in _RUN.finditer(text):
        if run.start() > start:
            pieces.append(as_json(text[start : run.start()]))
        pieces.append(f"{as_json(run[1])} ({len(run[0]):,} times)")
        start = run.end()
    if start < len(text) or not pieces:
        pieces.append(as_json(text[start:]))
    return " + ".join(pieces)
