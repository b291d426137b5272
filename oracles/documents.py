"""Hands HTML to the document comparison, with the rules that the two sides' frameworks call for."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from modernize.formats.paths import Path
from modernize.formats.values import Value
from modernize.oracles.built_in import BUILT_IN, CAKEPHP
from modernize.oracles.html import compare_html
from modernize.oracles.html.cakephp import CAKEPHP_RULES, plain_url
from modernize.oracles.html.own_fields import own_fields
from modernize.oracles.mismatch import ComparisonRule, Mismatch, built_in
from modernize.oracles.scalars import Documents

Frameworks: TypeAlias = tuple[str | None, str | None]

_FRAMEWORK_COOKIES = {"CAKEPHP", "PHPSESSID", "csrfToken"}
_RANDOM_IN_EVERY_VERSION = "token-fields"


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


def document_comparison(frameworks: Frameworks, inputs: dict[str, Value], *, is_journey: bool = False) -> Documents:
    def compare(path: Path, legacy: str, modern: str, hidden: Counter[ComparisonRule]) -> Iterator[Mismatch]:
        rules = CAKEPHP_RULES if any(frameworks) else {}
        if rules and not _are_two_versions(frameworks):
            rules = {_RANDOM_IN_EVERY_VERSION: rules[_RANDOM_IN_EVERY_VERSION]}
        if is_journey:
            rules = {**rules, "own-fields": own_fields}
        comparison = compare_html(legacy, modern, rules=rules, inputs=set(_texts(inputs)))
        for name in comparison.hidden:
            key = CAKEPHP if name in CAKEPHP_RULES else BUILT_IN
            hidden[built_in(name, Mismatch(path, *comparison.examples[name]), key)] = 1
        if not (comparison.hidden or comparison.differences):
            hidden[built_in("html-spelling", Mismatch(path, legacy, modern))] = 1
        for found in comparison.differences:
            mismatch = Mismatch(path, found.legacy, found.modern, element=found.path)
            if found.category == "feature":
                mismatch.missing = "legacy" if found.legacy is None else "modern"
            if found.is_lost_escaping:
                mismatch.note = "the modern side writes raw what the legacy side escapes"
            yield mismatch

    return compare


def framework_headers(
    frameworks: Frameworks, legacy: dict[str, Value], modern: dict[str, Value], hidden: Counter[ComparisonRule]
) -> tuple[dict[str, Value], dict[str, Value]]:
    """The compared headers of both sides, less what the frameworks themselves send differently."""
    if not _are_two_versions(frameworks):
        return legacy, modern
    old, new = _without_framework_parts(legacy), _without_framework_parts(modern)
    if legacy["set-cookie"] != modern["set-cookie"] and old["set-cookie"] == new["set-cookie"]:
        example = Mismatch(("headers", "set-cookie"), sorted(legacy["set-cookie"]), sorted(modern["set-cookie"]))
        hidden[built_in("cookie-names", example, CAKEPHP)] = 1
    if legacy["location"] != modern["location"] and old["location"] == new["location"]:
        example = Mismatch(("headers", "location"), legacy["location"], modern["location"])
        hidden[built_in("url-spelling", example, CAKEPHP)] = 1
    return old, new


def _without_framework_parts(headers: dict[str, Value]) -> dict[str, Value]:
    cookies = {name: each for name, each in headers["set-cookie"].items() if name not in _FRAMEWORK_COOKIES}
    return {**headers, "set-cookie": cookies, "location": headers["location"] and plain_url(str(headers["location"]))}
