"""Finds the fields that predicates read and the legacy side never gives. Only a run can tell what it gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from modernize.engine.harness.harness import Harness
from modernize.formats.database import DatabaseSetup
from modernize.formats.errors import BundleError, suggest
from modernize.formats.graph_checks import CHANGED, CheckedGraph
from modernize.formats.predicates import FieldPath, Predicate, spell_field
from modernize.formats.trace import Trace
from modernize.formats.values import Deferred, Value

_CASES_WATCHED = 200
"""After so many, a field that none gave is refused without waiting for the search's end. Fewer may miss a rare one."""
_LAID_OUT = ("result", "args")


@dataclass(eq=False)
class _Unseen:
    """A field that a predicate reads, and the names that the traces had in its place."""

    predicate: Predicate
    path: FieldPath
    operations: set[str] = field(default_factory=set)
    seen_instead: dict[str, None] = field(default_factory=dict)
    is_seen: bool = False


def _holders(value: Value, path: FieldPath) -> Iterator[dict[str, Value]]:
    """The objects at a path."""
    value = value.value if isinstance(value, Deferred) else value
    if not path:
        if isinstance(value, dict):
            yield value
    elif isinstance(value, dict):
        items = value.values() if path[0] is None else [value.get(path[0])]
        for item in items:
            yield from _holders(item, path[1:])
    elif isinstance(value, list | tuple) and not isinstance(path[0], str):
        for item in value:
            yield from _holders(item, path[1:])


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")


class OutputFields:
    """Watches the legacy traces, and refuses a graph whose predicates read a field that does not exist."""

    def __init__(self, harness: Harness, graph: CheckedGraph) -> None:
        self._harness = harness
        self._watched = dict.fromkeys(graph.contracts, 0)
        self._of: dict[str, list[_Unseen]] = {name: [] for name in graph.contracts}
        unseen: dict[tuple[Predicate, FieldPath], _Unseen] = {}
        if "legacy" not in harness.running:
            return
        for name, contract in graph.contracts.items():
            inputs = harness.bundle.operations[name].keys.inputs
            for predicate, path in ((each, path) for each in contract.predicates() for path in each.fields):
                path = path[1:] if path[0] == CHANGED else path
                if len(path) > 1 and path[0] not in inputs and isinstance(path[-1], str):
                    path = path[1:] if path[0] == "trace" else path
                    if len(path) > 1 and path[0] in (*_LAID_OUT, "files", "db"):
                        self._of[name].append(unseen.setdefault((predicate, path), _Unseen(predicate, path)))
                        self._of[name][-1].operations.add(name)

    def watch(self, operation: str, trace: Trace) -> None:
        if not self._of[operation] or trace.is_recorded or not trace.is_complete:
            return
        for each in self._of[operation]:
            for holder in _holders(trace.channels, each.path[:-1]):
                each.is_seen |= each.path[-1] in holder
                if len(each.seen_instead) < 100:
                    each.seen_instead |= dict.fromkeys(map(str, holder))
        self._of[operation] = [each for each in self._of[operation] if not each.is_seen]
        self._watched[operation] += 1
        if self._watched[operation] in (1, _CASES_WATCHED):
            self._refuse(self._of[operation], is_early=self._watched[operation] == 1)

    def finish(self) -> None:
        self._refuse([each for unseen in self._of.values() for each in unseen], is_early=False)

    def _refuse(self, unseen: list[_Unseen], *, is_early: bool) -> None:
        for each in unseen:
            if each.is_seen or not each.seen_instead or not all(self._watched[name] for name in each.operations):
                continue
            key = str(each.path[-1])
            # Elsewhere a field may come only in a rare case, but then the source would at least name it.
            is_unnamed = (
                not is_early and each.path[:-1] != ("files",) and key.isidentifier() and _plain(key) not in self._words
            )
            if is_unnamed or all(self._is_laid_out(name, each.path) for name in each.operations):
                problem = f"the legacy side's `{spell_field(each.path[:-1])}` has no field `{key}`."
                raise BundleError(f"{each.predicate.place}: {problem} {suggest(key, each.seen_instead)}")

    def _is_laid_out(self, operation: str, path: FieldPath) -> bool:
        binding = self._harness.bundle.operations[operation].bindings["legacy"]
        takes_records = self._harness.sides["legacy"].language.has_records and binding.kind == "call"
        return takes_records and not binding.result and path[0] in _LAID_OUT

    @cached_property
    def _words(self) -> set[str]:
        side, manifest = self._harness.running["legacy"], self._harness.bundle.manifest
        texts = [entry.content.decode(errors="replace") for entry in side.runtime.source.values()]
        texts.append(repr(manifest.operations))
        if database := DatabaseSetup.of(self._harness.bundle, "legacy"):
            texts += [script.text for script in database.scripts]
        return {word for text in texts for word in re.findall(r"\w+", f"{text.lower()} {_plain(text)}")}
