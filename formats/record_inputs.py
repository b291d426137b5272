"""The inputs of an operation that has COBOL records."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from modernize.formats.domains import Objects
from modernize.formats.values import Value


@dataclass(frozen=True, eq=False, kw_only=True)
class RecordInputs(Objects):
    """What the search draws from. Its records have keys that no case stores, and lack some that one may have."""

    readable: Objects
    """All that a stored case may hold."""
    given: Callable[[Mapping[str, Value]], dict[str, Value]]
    """Turns a value of either domain into the inputs of a step."""
