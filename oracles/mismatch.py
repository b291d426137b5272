"""What the oracles find."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from modernize.formats.manifest import SideName
from modernize.formats.paths import Path
from modernize.formats.report import Category, TextRules
from modernize.formats.trace import BROWSER_CHANNELS
from modernize.formats.values import Value
from modernize.oracles.built_in import BUILT_IN, REASONS

LOST_ESCAPING = "the modern side writes raw what the legacy side escapes"


@dataclass
class Mismatch:
    """One place at which the two traces differ. A report stores it as a `Difference`."""

    path: Path
    legacy: Value
    modern: Value
    missing: SideName | None = None
    element: str = ""
    """The CSS path, within a document."""
    field: str = ""
    """Within a file of records: the record and the field, as the legacy source names it."""
    site: str = ""
    """In a script: what the line called."""
    note: str = ""
    step: int = 0
    text_rules: TextRules | None = None
    """For two texts: the rules under which some of what differs between them may not count."""

    @property
    def is_of_appearance(self) -> bool:
        """It lies in what a side shows or says, and in nothing that it keeps. A journey goes on past such a one."""
        shown = ("body", "windows", "offers", "headers", "redirects", "result", "mail", *BROWSER_CHANNELS)
        return self.path[0] in shown

    @property
    def is_in_a_page(self) -> bool:
        """It lies in an element of a document. A workflow goes on past such a one."""
        return self.path[0] == "body" and bool(self.element)


class ChannelPair(NamedTuple):
    """A channel of each side, ready to be compared."""

    channel: str
    legacy: Value
    modern: Value
    note: str = ""
    """For a difference between them."""


class ComparisonRule(NamedTuple):
    """A way to make a difference not count: one of the manifest's, or a built-in one."""

    key: str
    value: str
    reason: str | None = None
    operation: str = ""
    example: Mismatch | None = None
    """A difference that it hid. It does not tell rules apart, so a count of rules keeps the first of each."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ComparisonRule) and self[:-1] == other[:-1]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self[:-1])


WHOLE_MASK = "whole-mask"
"""The key that is counted beside a mask's own where the mask left nothing of a channel."""
NOTHING_LEFT = ComparisonRule(WHOLE_MASK, "*")
"""Counted for a step of which the manifest's rules, taken together, left nothing to compare."""
A_PAGE, A_PICKED_PAGE = (ComparisonRule(WHOLE_MASK, "*", reason) for reason in ("a page", "a picked page"))
"""Under `only`: counted for a page of the legacy side, and for one in which it matched something."""


def built_in(name: str, example: Mismatch, key: str = BUILT_IN) -> ComparisonRule:
    return ComparisonRule(key, name, REASONS[key][name], example=example)


@dataclass
class Judgement:
    """The result of comparing two traces: their mismatches, and the rules that hid others."""

    mismatches: list[Mismatch] = field(default_factory=list)
    category: Category = "content"
    hidden: Counter[ComparisonRule] = field(default_factory=Counter)
    """The rules that hid a difference."""
    categories: dict[int, Category] = field(default_factory=dict)
    """In a journey, whose mismatches may lie in several steps: the category of each."""

    def narrow_to(self, mismatches: list[Mismatch]) -> None:
        self.mismatches = mismatches
        if mismatches:
            self.category = self.categories.get(mismatches[0].step, self.category)
