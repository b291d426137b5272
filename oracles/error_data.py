"""What a handler can tell of an error beside its class and its words: the bases that catch it, and its fields."""

from collections.abc import Iterator

from modernize.formats.values import ErrorName, Value
from modernize.oracles.mismatch import ChannelPair

_PYTHON_2_NAMES = {
    ("exceptions", "StandardError"): "Exception",
    ("socket", "error"): "OSError",
    ("select", "error"): "OSError",
    ("mmap", "error"): "OSError",
    ("socket", "timeout"): "TimeoutError",
}
"""What Python 3 calls the errors whose old names do not stand in the module of their new class."""
_MESSAGES = ("message", "msg")
_MAY_BE_WORDS = ("message", "msg", "reason", "description", "detail", "text", "error", "explanation", "traceback")
_LOST_BASE = "a handler of the legacy side's base class does not catch the port's error"


def catches(name: str, module: str | None, error: ErrorName) -> bool:
    """Whether a handler of the legacy side's class gets the port's error. A recorded class has no module."""
    renamed = [new for (home, old), new in _PYTHON_2_NAMES.items() if old == name and module in (home, None)]
    return any(each in error.caught_by for each in (name, name.lower(), *renamed))


def _is_words(name: str, value: Value, message: str) -> bool:
    """A code such as "LIMIT" is data, even where it is the whole message. A sentence is not."""
    if not isinstance(value, str):
        return False
    name = name.lower().lstrip("_")
    if name in _MESSAGES:
        return True
    is_the_message = message.partition(": ")[2].removeprefix("u'").strip("'\"") == value
    return " " in value.strip() and (is_the_message or any(word in name for word in _MAY_BE_WORDS))


def differing_data(legacy: ErrorName, modern: ErrorName, message: str) -> Iterator[ChannelPair]:
    """`message` is the legacy side's. No handler of that side reads a field that only the port's error has."""
    if lost := [name for module, name in legacy.bases if not catches(name, module, modern)]:
        kept = [name for _, name in modern.bases]
        yield ChannelPair("error", {"__bases__": ", ".join(lost)}, {"__bases__": ", ".join(kept)}, _LOST_BASE)
    shared = {name: value for name, value in legacy.details.items() if name in modern.details}
    old = {name: value for name, value in {**shared, **legacy.fields}.items() if not _is_words(name, value, message)}
    given = {**modern.details, **modern.fields}
    new = {name: given[name] for name in old if name in given}
    if old != new:
        yield ChannelPair("error", old, new)
