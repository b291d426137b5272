"""Hands HTML to the document comparison, with the rules that the two sides' frameworks call for."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from typing import TypeAlias

from modernize.formats.paths import Path
from modernize.formats.values import Value
from modernize.oracles.built_in import BUILT_IN, CAKEPHP, REASONS
from modernize.oracles.html import compare_html
from modernize.oracles.html.addresses import Addresses
from modernize.oracles.html.cakephp import CAKEPHP_RULES, Rewrite, generated_ids
from modernize.oracles.html.own_fields import own_fields
from modernize.oracles.html.script_text import script_text
from modernize.oracles.html.scripted_links import followed_post_links
from modernize.oracles.html.selection import Selection
from modernize.oracles.mismatch import LOST_ESCAPING, ComparisonRule, Mismatch, built_in
from modernize.oracles.scalars import Documents

Frameworks: TypeAlias = tuple[str | None, str | None]

_FRAMEWORK_COOKIES = {"CAKEPHP", "PHPSESSID", "csrfToken"}
_RANDOM_IN_EVERY_VERSION = ("token-fields", "post-links")


def _are_two_versions(frameworks: Frameworks) -> bool:
    return all(frameworks) and frameworks[0] != frameworks[1]


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)


def _rule(name: str, example: Mismatch) -> ComparisonRule:
    return built_in(name, example, CAKEPHP if name in REASONS[CAKEPHP] else BUILT_IN)


def _rewrites(
    frameworks: Frameworks, *, used_ids: Collection[str], is_journey: bool, runs_scripts: bool
) -> dict[str, Rewrite]:
    rules = dict(CAKEPHP_RULES) if any(frameworks) else {}
    if rules and not _are_two_versions(frameworks):
        rules = {name: rules[name] for name in _RANDOM_IN_EVERY_VERSION}
    elif rules:
        rules["generated-ids"] = partial(generated_ids, used=used_ids)
    if is_journey:
        rules.pop("post-links", None)
        rules |= {"own-fields": own_fields, "post-links": followed_post_links}
    return rules | ({"script-text": script_text} if runs_scripts else {})


def document_comparison(
    frameworks: Frameworks,
    inputs: dict[str, Value],
    *,
    is_journey: bool = False,
    selection: Selection | None = None,
    runs_scripts: bool = False,
    used_ids: Collection[str] = (),
    page: str | None = None,
) -> Documents:
    def compare(path: Path, legacy: str, modern: str, hidden: Counter[ComparisonRule]) -> Iterator[Mismatch]:
        comparison = compare_html(
            legacy,
            modern,
            rules=_rewrites(frameworks, used_ids=used_ids, is_journey=is_journey, runs_scripts=runs_scripts),
            inputs=set(_texts(inputs)),
            addresses=Addresses(_are_two_versions(frameworks), is_journey, page),
            selection=selection,
        )
        for key, selector, hid in comparison.left_out:
            example = Mismatch(path, hid.legacy, hid.modern, element=hid.path)
            hidden[ComparisonRule(key, selector.source, example=example)] = 1
        for name in comparison.hidden:
            hidden[_rule(name, Mismatch(path, *comparison.examples[name]))] = 1
        if not (comparison.hidden or comparison.left_out or comparison.differences):
            hidden[built_in("html-spelling", Mismatch(path, legacy, modern))] = 1
        for found in comparison.differences:
            mismatch = Mismatch(path, found.legacy, found.modern, element=found.path)
            if found.category == "feature":
                mismatch.missing = "legacy" if found.legacy is None else "modern"
            if found.is_lost_escaping:
                mismatch.note = LOST_ESCAPING
            yield mismatch

    return compare


def framework_headers(
    frameworks: Frameworks,
    legacy: dict[str, Value],
    modern: dict[str, Value],
    hidden: Counter[ComparisonRule],
    *,
    is_journey: bool = False,
) -> tuple[dict[str, Value], dict[str, Value]]:
    """The compared headers of both sides, less what the frameworks themselves send differently."""
    modern = _located_alike(Addresses(_are_two_versions(frameworks), is_journey), ("headers",), legacy, modern, hidden)
    if not _are_two_versions(frameworks):
        return legacy, modern
    old, new = _without_framework_cookies(legacy), _without_framework_cookies(modern)
    if legacy["set-cookie"] != modern["set-cookie"] and old["set-cookie"] == new["set-cookie"]:
        example = Mismatch(("headers", "set-cookie"), sorted(legacy["set-cookie"]), sorted(modern["set-cookie"]))
        hidden[built_in("cookie-names", example, CAKEPHP)] = 1
    return old, new


def comparable_redirects(
    frameworks: Frameworks,
    legacy: list[Value],
    modern: list[Value],
    hidden: Counter[ComparisonRule],
    channel: str = "redirects",
) -> list[Value]:
    """The port's redirects or requests in a step, each with the legacy side's URL if that is the same address."""
    addresses = Addresses(_are_two_versions(frameworks), is_journey=True)
    pairs = enumerate(zip(legacy, modern, strict=False))
    return [*(_located_alike(addresses, (channel, n), *pair, hidden) for n, pair in pairs), *modern[len(legacy) :]]


def _located_alike(
    addresses: Addresses, path: Path, legacy: Value, modern: Value, hidden: Counter[ComparisonRule]
) -> Value:
    key = "url" if path[0] == "requests" else "location"
    old, new = (each.get(key) if isinstance(each, dict) else None for each in (legacy, modern))
    if old and new and old != new and (name := addresses.excuse(str(old), str(new))):
        hidden[_rule(name, Mismatch((*path, key), old, new))] = 1
        return {**modern, key: old}
    return modern


def _without_framework_cookies(headers: dict[str, Value]) -> dict[str, Value]:
    cookies = {name: each for name, each in headers["set-cookie"].items() if name not in _FRAMEWORK_COOKIES}
    return {**headers, "set-cookie": cookies}
