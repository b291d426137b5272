"""Tells when two sides differ only in the order of something, and finds the narrowest rules that hide that."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import TrialResult
from modernize.engine.triage.symptoms import texts_in
from modernize.formats.errors import BundleError, Place
from modernize.formats.manifest import Manifest
from modernize.formats.paths import PARTS_OF_A_TEXT, Path, spell, unordered_pattern
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.order import in_one_order

_LINES = "lines"
_ROUNDS = 3
"""Once a list is in any order, its items are paired anew, and may show an order of their own."""
_MOST_RULES = 24
_LONGEST_TEXT = 200_000


def rules_for_order(harness: Harness, smallest: TrialResult) -> list[str]:
    """The entries of `unordered` under which the step that differs agrees. None unless there are such."""
    number = smallest.judgement.mismatches[0].step
    step, legacy, modern = smallest.trial.steps[number], *(smallest.traces[n][number] for n in ("legacy", "modern"))
    if not (legacy.is_watched or modern.is_watched):
        return []

    def left_by(rules: Sequence[str]) -> list[Mismatch]:
        patterns = [unordered_pattern(rule, Place("unordered")) for rule in rules]
        return harness.judges[step.operation].with_unordered(patterns).judge(step.inputs, legacy, modern).mismatches

    supplied = list(texts_in([each.inputs for each in smallest.trial.steps]))
    rules: list[str] = []
    left = left_by(rules)
    try:
        for _ in range(_ROUNDS):
            rules = list(dict.fromkeys([*rules, *(rule for each in left for rule in _candidates(each, supplied))]))
            if len(rules) > _MOST_RULES or not (left := left_by(rules)):
                break
    except BundleError:  # A key cannot be written in a path.
        return []
    if left:
        return []
    for rule in sorted(rules, key=len, reverse=True):
        if not left_by(fewer := [each for each in rules if each != rule]):
            rules = fewer
    return rules


def _general(path: Path, supplied: Sequence[str]) -> str:
    """With `*` for each index, and for each key that came from the inputs."""
    keys = (key if isinstance(key, str) and key not in supplied else ... for key in path[1:])
    return spell((path[0], *keys)).replace("[Ellipsis]", "[*]")


def _candidates(mismatch: Mismatch, supplied: Sequence[str]) -> Iterator[str]:
    path = mismatch.path
    yield from (_general(path[:depth], supplied) for depth, key in enumerate(path) if isinstance(key, int))
    texts = [
        each.decode(errors="surrogateescape") if isinstance(each, bytes) else each
        for each in (mismatch.legacy, mismatch.modern)
    ]
    if all(isinstance(each, list) for each in texts):
        yield _general(path, supplied)
    elif all(isinstance(each, str) and len(each) < _LONGEST_TEXT for each in texts):
        for kind in _kinds_of_order(mismatch, texts):
            yield _general(path, supplied) + ("" if kind == _LINES else f" by {kind}")


def _kinds_of_order(mismatch: Mismatch, texts: Sequence[str]) -> Sequence[str]:
    """The fewest that make the texts the same. Where other rules bear on them, only the judge can tell."""
    kinds = (*PARTS_OF_A_TEXT[:2], _LINES, *PARTS_OF_A_TEXT[2:])
    if mismatch.text_rules:
        return kinds
    if sorted(texts[0]) != sorted(texts[1]):
        return ()
    for chosen in (each for count in (1, 2, 3) for each in combinations(kinds, count)):
        lines = [in_one_order(text, chosen).split("\n") for text in texts]
        if (sorted(lines[0]) == sorted(lines[1])) if _LINES in chosen else (lines[0] == lines[1]):
            return chosen
    return ()


def note_on_order(rules: Sequence[str], operation: str, manifest: Manifest) -> str:
    is_journey = operation in manifest.journeys
    own = (manifest.journeys[operation] if is_journey else manifest.operations[operation]).compare
    name = operation if re.fullmatch(r"[A-Za-z0-9_-]+", operation) else json.dumps(operation, ensure_ascii=False)
    table = f"[{'journeys' if is_journey else 'operations'}.{name}]"
    listed = json.dumps([*own.unordered, *rules], ensure_ascii=False)
    line = f"compare.unordered = {listed}"
    if own.model_fields_set:
        table, line = f"the `compare` of {table}", f"unordered = {listed}"
    return f"Only the order differs. If it is that of a dict or a set and does not matter, put in {table}: {line}"
