"""What the comparison rules hid, and which of them deserve a second look."""

from collections import Counter
from collections.abc import Iterator, Sequence

from modernize.engine.harness.harness import Harness
from modernize.engine.search.exploration import Exploration
from modernize.engine.triage.clipping import clipped_difference
from modernize.engine.triage.findings import difference_of
from modernize.formats.errors import Place
from modernize.formats.paths import spell
from modernize.formats.report import CUT_SHORT, Difference, Notice, OperationResult, RuleUse
from modernize.formats.selectors import Selector, path_or_selector
from modernize.oracles.built_in import CUT, REASONS, UNREAD_RESULT
from modernize.oracles.declared_rules import declared_rules
from modernize.oracles.mismatch import A_PAGE, A_PICKED_PAGE, NOTHING_LEFT, WHOLE_MASK, ComparisonRule, Mismatch

_WATCHED = ("ignore", "only", "mask", "accept")
_NEVER_COMPARED = "stderr"
_LONGEST_EXAMPLE = 400
"""Characters of each value. Every rule of every operation has an example, also in the report of a pass."""


def rule_uses(counts: Counter[ComparisonRule], declared: Sequence[ComparisonRule]) -> list[RuleUse]:
    """The manifest's rules, whether or not they hid anything, and then the built-in ones that did.

    `counts` has the cases in which each rule hid a difference and, as `whole-mask`, those with nothing left.
    """
    examples = {rule: rule.example for rule in counts}
    return [
        RuleUse(
            rule=rule.key,
            value=rule.value,
            cases=counts[rule],
            reason=rule.reason,
            is_whole_channel=_is_whole_channel(rule, counts),
            is_built_in=rule.key in REASONS,
            example=_shown(examples.get(rule)),
        )
        for rule in dict.fromkeys([*declared, *counts])
        if rule.key != WHOLE_MASK
    ]


def _shown(example: Mismatch | None) -> Difference | None:
    return clipped_difference(difference_of(example), _LONGEST_EXAMPLE) if example else None


def _is_whole_channel(rule: ComparisonRule, counts: Counter[ComparisonRule]) -> bool:
    if rule.key == "mask":
        return counts[rule._replace(key=WHOLE_MASK)] * 2 > counts[rule]
    if rule.key == "ignore" or (rule.key == "accept" and " when " not in rule.value):
        if isinstance(pattern := path_or_selector(rule.value, Place(rule.key)), Selector):
            return False
        channel, *keys = pattern.keys
        return channel != _NEVER_COMPARED and not any(keys)
    return False


def hiding_warnings(operations: Sequence[OperationResult], harness: Harness) -> Iterator[Notice]:
    """A rule that stands once for all operations is idle only if it hid nothing in any of them."""
    manifest = harness.bundle.manifest
    shared = [(rule.key, rule.value) for rule in declared_rules(manifest.compare, manifest.accept)]
    for operation in operations:
        for use in operation.hidden:
            is_own = (use.rule, use.value) not in shared
            if use.is_whole_channel and (is_own or use.cases):
                message = (
                    f"The `{use.rule}` of `{use.value}` leaves nothing of a channel to compare. "
                    "Narrow it to the part that may differ."
                )
                yield Notice(name="whole-channel-hidden", operation=operation.name, message=message)
            elif is_own and use.rule in _WATCHED and not use.cases and operation.stopped not in CUT_SHORT:
                yield _idle(use.rule, use.value, operation.name)
    if {each.name for each in operations if each.stopped not in CUT_SHORT} >= harness.bundle.operations.keys():
        used = {(use.rule, use.value) for operation in operations for use in operation.hidden if use.cases}
        yield from (_idle(key, value) for key, value in shared if key in _WATCHED and (key, value) not in used)


def _idle(key: str, value: str, operation: str | None = None) -> Notice:
    message = f"The `{key}` of `{value}` hid nothing in any case. Correct it, or remove it."
    return Notice(name="idle-rule", operation=operation, message=message)


def unmet_io_errors(harness: Harness) -> Iterator[Notice]:
    for name, judge in harness.judges.items():
        if judge.have_met_io_errors == {"legacy"} and harness.injects_io_errors(name):
            message = (
                "The port met none of the I/O errors, so no error path was compared. They reach only files that it "
                "opens with Python's `open` or `os.open`. Put `io_errors = false` on this operation."
            )
            yield Notice(name="io-errors-not-met", operation=name, message=message)


def hiding_problems(explorations: Sequence[Exploration]) -> Iterator[Notice]:
    """Where the sides agreed only because too little was compared."""
    counted = dict.fromkeys(rule for each in explorations for rule in each.account.hidden)
    with_pages = [rule.operation for rule in counted if rule._replace(operation="") == A_PAGE]
    unpicked = [name for name in with_pages if A_PICKED_PAGE._replace(operation=name) not in counted]
    for name in unpicked:
        message = (
            "`compare.only` matches nothing on any page of the legacy side, so no page was compared. "
            'Correct the selector, or give this operation one of its own, such as `only = "body"`.'
        )
        yield Notice(name="everything-hidden", operation=name, message=message)
    for exploration in explorations:
        name = exploration.subject.name
        if (
            name not in unpicked
            and 0 < exploration.cases <= exploration.account.hidden[NOTHING_LEFT._replace(operation=name)]
        ):
            message = (
                "The rules in `compare` and `accept` leave nothing to compare, in any case. "
                "Narrow them to the part that may differ."
            )
            yield Notice(name="everything-hidden", operation=name, message=message)
        for rule in exploration.account.hidden:
            if rule.key == CUT and rule.value == UNREAD_RESULT and rule.example:
                message = (
                    f"The result, `{rule.example.legacy!s:.200}`, was not compared: nothing of it can be read. "
                    "Bind a function that uses it, or name `result` in `compare.ignore` if only the effects count."
                )
                yield Notice(name="result-unread", operation=rule.operation, message=message, paths=["result"])
            elif rule.key == CUT and rule.example:
                path = spell(rule.example.path)
                message = (
                    f"`{path:.200}` and what follows it were not compared: {rule.example.legacy}. "
                    "Bound the inputs, or name that path in `compare.ignore` to leave the rest out."
                )
                yield Notice(name="result-cut", operation=rule.operation, message=message, paths=[path])
