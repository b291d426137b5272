"""What each comparison rule means, and what it hid."""

from collections import defaultdict
from typing import NamedTuple

from modernize.formats.report import Difference, OperationResult, Report, RuleUse
from modernize.oracles.built_in import REASONS
from modernize.reports.html.rows import Room
from modernize.reports.html.traces import ChannelView, difference_channel

_ROOM = Room(rows=8, characters=200, has_context=False)
_MOST_EXAMPLES = 100
"""Each is a table, and no share of the page is set aside for them. Later rules are listed without one."""
_MEANINGS = {
    "ignore": "The value at this path is not compared.",
    "mask": "Text that matches this pattern is not compared. The text around it is.",
    "unordered": "The order of the items or lines at this path does not count.",
    "tolerance": "Numbers at this path may differ by as much as the manifest allows.",
    "text": "White space, a leading + and padding zeros do not count.",
    "accept": "A difference here is intended.",
}


class HidingRule(NamedTuple):
    """One comparison rule, over all the operations that have it."""

    rule: str
    value: str
    meaning: str
    reason: str | None
    """Its author's."""
    is_built_in: bool
    uses: list[tuple[OperationResult, RuleUse]]
    example: Difference | None
    example_view: ChannelView | None

    @property
    def has_hidden(self) -> bool:
        return any(use.cases for _, use in self.uses)


def hiding_rules(report: Report) -> list[HidingRule]:
    """Those that leave nothing of a channel come first, and then the manifest's before the built-in ones."""
    uses: dict[tuple[str, str, str | None], list[tuple[OperationResult, RuleUse]]] = defaultdict(list)
    for operation in report.operations:
        for use in operation.hidden:
            uses[use.rule, use.value, use.reason].append((operation, use))
    rules = [_rule(listed, shows_example=number < _MOST_EXAMPLES) for number, listed in enumerate(uses.values())]
    return sorted(rules, key=lambda rule: (not any(use.is_whole_channel for _, use in rule.uses), rule.is_built_in))


def _rule(uses: list[tuple[OperationResult, RuleUse]], *, shows_example: bool) -> HidingRule:
    first = uses[0][1]
    is_built_in = first.is_built_in or first.rule in REASONS
    if is_built_in:
        meaning, reason = first.reason or REASONS.get(first.rule, {}).get(first.value, ""), None
        meaning = meaning and meaning.removesuffix(".") + "."
    else:
        meaning, reason = _MEANINGS.get(first.rule, ""), first.reason
    example = next((use.example for _, use in uses if use.example and shows_example), None)
    if example and example.legacy == example.modern and not (example.note or example.missing):
        example = example.model_copy(update={"note": "The values agree. What differs is a name or a type."})
    view = difference_channel("", [example], _ROOM) if example else None
    return HidingRule(first.rule, first.value, meaning, reason, is_built_in, uses, example, view)
