"""Judges one trace by what the graph says of its operation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial

from modernize.formats.expressions import EvaluationError
from modernize.formats.graph_checks import CHANGED, CheckedNode, ClaimCheck, Contract
from modernize.formats.predicates import COMPARED, FieldPath, Predicate, spell_field
from modernize.formats.trace import CHANNELS, Trace
from modernize.formats.values import Deferred, Value, to_stored

Compared = list[tuple[Predicate, int, Value, Value]]
"""Each comparison that a predicate made: the predicate, the comparison's number in it, and the two operands."""

_SPELLS_A_NUMBER = re.compile(r"\s*[-+]?\d{1,60}(\.\d{1,60})?\s*", re.ASCII)
_HOLD_FIELDS = ("result", "args", "files", "db", "calls")
_MOST_OBSERVED = 12
"""Outputs that are kept beside a broken claim. A predicate over a whole record would bury the one that matters."""


class _NumericText(Decimal):
    """Text that spells a number. It counts as that number, and still equals its own text."""

    text: str

    def __eq__(self, other: object) -> bool:
        return self.text == other if isinstance(other, str) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __format__(self, *specification: Value) -> str:
        return self.text

    __hash__ = Decimal.__hash__


def _as_fields(value: Value, *, strips: bool) -> Value:
    if isinstance(value, str):
        text = value.rstrip(" ") if strips else value
        if not _SPELLS_A_NUMBER.fullmatch(text):
            return text
        figure = _NumericText(text)
        figure.text = text
        return figure
    if isinstance(value, Deferred):
        return Deferred(value.data, partial(_decoded, value, strips), value.form)
    if isinstance(value, dict):
        return {key: _as_fields(item, strips=strips) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_fields(item, strips=strips) for item in value]
    return value


def _decoded(file: Deferred, strips: bool, _: bytes) -> Value:
    return _as_fields(file.value, strips=strips) if isinstance(file.value, list | dict) else file.value


@dataclass(frozen=True)
class Spelling:
    """How far a trace may spell its values otherwise than the code that the graph was written for."""

    numbers_as_text: bool = False
    padded_text: bool = False


class Reading:
    """Evaluates the graph's predicates on one step of one side."""

    def __init__(
        self,
        inputs: dict[str, Value],
        trace: Trace,
        previous: Trace | None = None,
        spelling: Spelling | None = None,
        compared: Compared | None = None,
    ) -> None:
        self.problem = ""
        """Why the last predicate that had no value had none."""
        self._unrecorded: set[str] = set()
        if trace.is_recorded:
            self._unrecorded = set(CHANNELS) - trace.channels.keys() - inputs.keys()
            if "result" in trace.channels:
                self._unrecorded.discard("error")
        extra = {"previous": previous and previous.channels, COMPARED: compared}
        self.scopes = [{**extra, **trace.scope(inputs)}]
        """A predicate is tried in each, until it has a value."""
        if spelling and spelling.numbers_as_text:
            fields = {
                name: _as_fields(trace.channels[name], strips=spelling.padded_text)
                for name in _HOLD_FIELDS
                if name in trace.channels
            }
            self.scopes.insert(0, {**extra, **Trace(trace.channels | fields).scope(inputs)})

    def beside(self, name: str, other: "Reading") -> "Reading":
        """Gives its predicates a second case, under that name."""
        for number, scope in enumerate(self.scopes):
            scope[name] = other.scopes[min(number, len(other.scopes) - 1)]
        return self

    def truth(self, predicate: Predicate | None) -> bool | None:
        """None where it has no value."""
        if predicate is None:
            return True
        if self._unrecorded and (missing := self._unrecorded & predicate.names_read):
            self.problem = f"`{min(missing)}` was not recorded"
            return None
        for scope in self.scopes:
            try:
                return bool(predicate(scope))
            except EvaluationError as problem:
                self.problem = problem.problem
        return None

    def observed(self, predicate: Predicate | None, inputs: Mapping[str, Value]) -> dict[str, Value]:
        """The outputs that a predicate reads, each as far along its path as there is anything."""
        if not predicate:
            return {}
        found: dict[FieldPath, Value] = {}
        for path in predicate.leaves:
            depth, value = _follow(self.scopes[-1], path)
            channel = path[1] if path[0] in (CHANGED, "trace", "previous") and depth > 1 else path[0]
            if channel in CHANNELS and (channel not in inputs or path[0] == "trace"):
                found[path[:depth]] = value
        return {spell_field(path): to_stored(found[path]) for path in list(found)[:_MOST_OBSERVED]}


def _follow(value: Value, path: FieldPath) -> tuple[int, Value]:
    """How many keys of the path lead somewhere, and to what."""
    for depth, key in enumerate(path):
        is_item = isinstance(value, list | tuple) and isinstance(key, int) and -len(value) <= key < len(value)
        if not (is_item or (isinstance(value, dict) and key in value)):
            return depth, value
        value = value[key].value if isinstance(value[key], Deferred) else value[key]
    return len(path), value


@dataclass
class CheckResults:
    """What became of each check of a contract, on one step of one side."""

    applied: list[CheckedNode] = field(default_factory=list)
    held: list[ClaimCheck] = field(default_factory=list)
    failed: list[ClaimCheck] = field(default_factory=list)
    valueless: dict[ClaimCheck, str] = field(default_factory=dict)
    """Those that applied but whose `then` had no value, with the reason."""
    undecided: dict[ClaimCheck, str] = field(default_factory=dict)
    """Those of which it could not be told whether they applied."""
    without_pre: dict[ClaimCheck, Predicate] = field(default_factory=dict)
    """Those among them whose node has this `pre`, which had no value."""

    def add(self, check: ClaimCheck, reading: Reading) -> None:
        applies = reading.truth(check.when)
        if applies is None:
            self.undecided[check] = reading.problem
        if not applies:
            return
        holds = reading.truth(check.then)
        if holds is None:
            self.valueless[check] = reading.problem
        elif holds:
            self.held.append(check)
        else:
            self.failed.append(check)


def judge_contract(contract: Contract, reading: Reading) -> CheckResults:
    results = CheckResults()
    for node in contract.nodes:
        for predicate in node.pre:
            if not (applies := reading.truth(predicate)):
                if applies is None:
                    results.undecided |= dict.fromkeys(node.checks, reading.problem)
                    results.without_pre |= dict.fromkeys(node.checks, predicate)
                break
        else:
            results.applied.append(node)
            for check in node.checks:
                results.add(check, reading)
    for check in contract.invariants:
        results.add(check, reading)
    return results


def broken_beside(legacy: CheckResults, modern: CheckResults) -> list[ClaimCheck]:
    """What the port breaks on a step where the legacy code gives no ground to doubt it."""
    doubtful = {*legacy.failed, *legacy.valueless, *legacy.undecided}
    lost = (check for check in (*modern.valueless, *modern.undecided) if check.then and check in legacy.held)
    return [*(check for check in modern.failed if check not in doubtful), *lost]


def evaded_beside(legacy: CheckResults, modern: CheckResults, reading: Reading) -> dict[ClaimCheck, str]:
    """What held on the legacy side and is false of the port, whose outputs turn a `pre` or a `when` false."""
    judged = {*modern.held, *modern.failed, *modern.valueless, *modern.undecided}
    skipped = (check for check in legacy.held if check not in judged and not reading.truth(check.then))
    return dict.fromkeys(
        skipped, "a `pre` or a `when` holds on the legacy side alone, and the `then` is false of the port"
    )


def evaded_alone(modern: CheckResults, trace: Trace) -> dict[ClaimCheck, str]:
    """What a port that did its work escapes by lacking a field that a `pre` reads. A first step has no `previous`."""
    status = trace.channels.get("status")
    if trace.failed or (isinstance(status, int) and status >= 400):
        return {}
    return {
        check: f"a `pre` has no value: {modern.undecided[check].rstrip('.')}"
        for check, pre in modern.without_pre.items()
        if check.then and "previous" not in pre.names_read
    }


def broken_alone(modern: CheckResults, trace: Trace, *, is_only_operation: bool) -> list[ClaimCheck]:
    """What the port breaks where no legacy code can say what should have a value.

    A rule or a postcondition promises an outcome. An invariant speaks only of the steps that have its fields.
    """
    has_crashed = not trace.is_complete or trace.is_server_error
    must_have_value = has_crashed or (is_only_operation and not trace.failed)
    promised = (check for check in modern.valueless if must_have_value or check.claim.kind in ("rule", "post", "error"))
    return [*modern.failed, *promised]
