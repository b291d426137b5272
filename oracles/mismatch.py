"""What the oracles find."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from modernize.formats.manifest import SideName
from modernize.formats.paths import Path
from modernize.formats.report import Category, TextRules
from modernize.formats.values import Value


@dataclass
class Mismatch:
    path: Path
    legacy: Value
    modern: Value
    missing: SideName | None = None
    element: str = ""
    """The CSS path, within a document."""
    field: str = ""
    """Within a file of records: the record and the field, as the legacy source names it."""
    note: str = ""
    step: int = 0
    caveat: str = ""
    """Why the sandbox, and not the port, may be the cause."""
    text_rules: TextRules | None = None
    """For two texts: the rules under which some of what differs between them may not count."""


class Rule(NamedTuple):
    """One of the manifest's ways to make a difference not count."""

    key: str
    value: str
    reason: str | None = None
    operation: str = ""


@dataclass
class Judgement:
    mismatches: list[Mismatch] = field(default_factory=list)
    category: Category = "content"
    hidden: Counter[Rule] = field(default_factory=Counter)
    """The rules that hid a difference."""
