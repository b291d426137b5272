"""Compares two HTML texts."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from modernize.oracles.html.addresses import Addresses
from modernize.oracles.html.cakephp import Rewrite
from modernize.oracles.html.differences import DocumentWalk, HtmlDifference
from modernize.oracles.html.escaping import became_markup
from modernize.oracles.html.selection import Hidden, Selection
from modernize.oracles.html.tokens import GUARD
from modernize.oracles.html.tree import ESCAPED, HtmlNode, is_whole_page, unmarked
from modernize.oracles.html.white_space import collapse_white_space
from modernize.oracles.html.wrappers import take_rewrapped

_ADDRESSES = ("[href]", "[action]", "[formaction]")


@dataclass
class HtmlComparison:
    """The differences between two documents, and those that a framework's rules hid."""

    differences: list[HtmlDifference] = field(default_factory=list)
    hidden: Counter[str] = field(default_factory=Counter)
    """How many differences each named rule hid."""
    examples: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)
    """For each of those rules, something that it changed on each side and not on the other."""
    left_out: list[Hidden] = field(default_factory=list)
    """The manifest's selectors that hid a difference."""


def compare_html(
    legacy: str,
    modern: str,
    *,
    rules: Mapping[str, Rewrite] | None = None,
    inputs: Collection[str] = (),
    addresses: Addresses | None = None,
    selection: Selection | None = None,
) -> HtmlComparison:
    """`inputs` are the texts that the case supplied, which tell lost escaping from an author's spelling."""
    comparison = HtmlComparison()
    if legacy == modern:
        return comparison
    as_page = is_whole_page(legacy) or is_whole_page(modern)
    selection = selection or Selection()
    old, new = selection.parse(legacy, as_page=as_page), selection.parse(modern, as_page=as_page)
    comparison.left_out += selection.drop_hidden_fields(old, new)
    for name, rule in (rules or {}).items():
        old_edits, new_edits = Counter(rule(old, new)), Counter(rule(new, old))
        # An edit that both sides needed hid nothing.
        if count := max((old_edits - new_edits).total(), (new_edits - old_edits).total()):
            comparison.hidden[name] = count
            first, second = (next(map(str, own), None) for own in (old_edits - new_edits, new_edits - old_edits))
            comparison.examples[name] = first and unmarked(first), second and unmarked(second)
    comparison.left_out += [*selection.drop_ignored(old, new), *selection.keep_only(old, new)]
    collapse_white_space(old)
    collapse_white_space(new)
    found = []
    for each in _differences(old, new, inputs):
        if excuse := _excuse(each, rules or {}, addresses):
            comparison.hidden[excuse] += 1
            comparison.examples.setdefault(excuse, (each.legacy, each.modern))
        else:
            found.append(replace(each, category="feature") if each.path.endswith(f"[{GUARD}]") else each)
    if found and any(became_markup(value, legacy, modern) for value in _lost_values(old, new)):
        # The elements that such a value makes or swallows are its effects, and no features.
        found = [replace(each, category="content", is_lost_escaping=True) for each in found]
    comparison.differences = found
    return comparison


def _differences(legacy: HtmlNode, modern: HtmlNode, inputs: Collection[str]) -> list[HtmlDifference]:
    found = list(DocumentWalk(inputs).differences(legacy, modern))
    if not any(each.category == "feature" for each in found):
        return found
    old, new = legacy.copy(), modern.copy()
    if not (rewrapped := list(take_rewrapped(old, new))):
        return found
    walk = DocumentWalk(inputs)
    return [each for path, *pair in [("", old, new), *rewrapped] for each in walk.differences(pair[0], pair[1], path)]


def _excuse(difference: HtmlDifference, rules: Collection[str], addresses: Addresses | None) -> str | None:
    """The rule that hides it, of those that need to know which side has what."""
    path, old, new = difference.path, difference.legacy, difference.modern
    if path.endswith(f"[{GUARD}]") and old is None:
        return "token-fields" if "token-fields" in rules else "own-fields"
    if addresses and path.endswith(_ADDRESSES) and old and new and not difference.is_lost_escaping:
        return addresses.excuse(old, new)
    return None


def _lost_values(legacy: HtmlNode, modern: HtmlNode) -> Collection[str]:
    """Values that needed escaping, and that the modern side's document no longer has."""

    def delicate(root: HtmlNode) -> Counter[str]:
        texts = (node.text for node in root.walk() if f"{ESCAPED}<" in node.text)
        attributes = (value for node in root.walk() for value in node.attributes.values() if '"' in value)
        return Counter(map(unmarked, (*texts, *attributes)))

    return delicate(legacy) - delicate(modern)
