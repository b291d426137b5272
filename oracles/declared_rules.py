"""The manifest's rules, by the names under which a report counts them."""

from collections.abc import Iterable

from modernize.formats.manifest import Accept, Compare
from modernize.oracles.mismatch import ComparisonRule


def declared_rules(compare: Compare, accept: Iterable[Accept]) -> list[ComparisonRule]:
    listed = {"ignore": compare.ignore, "only": compare.only, "mask": compare.mask, "unordered": compare.unordered}
    listed |= {"tolerance": list(compare.tolerance), "text": ["loose"] * (compare.text == "loose")}
    rules = [ComparisonRule(key, value) for key, values in listed.items() for value in values]
    return [*rules, *map(accepting_rule, accept)]


def accepting_rule(accept: Accept) -> ComparisonRule:
    return ComparisonRule("accept", " when ".join(filter(None, [accept.path or "*", accept.when])), accept.reason)
