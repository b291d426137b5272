"""Decides where a search tries what earlier steps leave behind: in memory, or in the legacy side's files."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property

from modernize.engine.harness.repetition import RepeatableSubject
from modernize.engine.harness.selection import Selection
from modernize.engine.harness.stored_data import lenient_paths, may_hide_stored_data
from modernize.engine.harness.subjects import OperationSubject, Varied
from modernize.formats.bindings import Binding
from modernize.formats.domains import NULL, Choice, Objects, Seldom
from modernize.formats.expressions import Expression
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.operations import CheckedOperation
from modernize.formats.templates import Template
from modernize.formats.unusual import Unusual
from modernize.sandboxes.side import Side

_ONE_PROCESS = Seldom([NULL, Choice([True])], "repeated-calls")
_CUT_OVER = Seldom([NULL, Choice([True])], "stored-data")


class Leftovers:
    """Knows which operations of a run may share a process, and which may be handed stored data."""

    def __init__(self, selection: Selection, running: Mapping[SideName, Side]) -> None:
        self._selection = selection
        self._running = running

    def repeatable(self, singles: Mapping[str, OperationSubject]) -> dict[str, RepeatableSubject]:
        subjects: dict[str, RepeatableSubject] = {}
        subjects |= {name: RepeatableSubject(single, subjects) for name, single in singles.items()}
        alone = [singles[name] for name in self._selection.alone]
        kinds = {each.name: list(self._kinds(each.operations[0])) for each in alone}
        for single in (each for each in alone if kinds[each.name]):
            alike = (each for each in alone if each is not single and kinds[each.name] == kinds[single.name])
            partners = [each for each in alike if self._can_meet(single.operations[0], each.operations[0])]
            subjects[single.name].vary(kinds[single.name], _read_once(single.operations[0]), partners)
        return subjects

    def _kinds(self, operation: CheckedOperation) -> Iterator[Unusual]:
        is_called = any(binding.kind == "call" for binding in operation.bindings.values())
        if is_called and self._may_keep_memory([operation]):
            yield "repeated-calls"
        if self._may_cut_over([operation]):
            yield "stored-data"

    def in_a_workflow(self, name: str, members: dict[str, OperationSubject]) -> tuple[tuple[str, ...], Varied]:
        """The operations that share a process where one is shared, and the conditions that are varied for a whole case.

        Each of `members` is replaced where its steps may follow a cut-over.
        """
        bundle, operations = self._selection.bundle, [member.operations[0] for member in members.values()]
        if self._may_cut_over(operations):
            members |= {each: _after_a_cut_over(member) for each, member in members.items()}
        if bundle.manifest.workflows[name].one_process:
            if reason := self._reason_not_to_share(operations):
                place = bundle.place / "workflows" / name / "one_process"
                raise place.error(f"these steps cannot share a process, since {reason}. Change that, or remove this.")
            return tuple(each.name for each in operations if self._sides_that_stay(each)), {}
        sharing = [each for each in operations if "modern" in self._sides_that_stay(each)]
        varied = {"one_process": _ONE_PROCESS} if sharing and self._may_keep_memory(sharing) else {}
        return tuple(each.name for each in sharing), varied

    def _sides_that_stay(self, operation: CheckedOperation) -> list[SideName]:
        """Those on which one process can answer several steps."""

        def stays(side: SideName, binding: Binding) -> bool:
            if side not in self._running:
                return binding.kind == "call" or bool(binding.keys.app or binding.keys.serve)
            return bool(self._running[side].drivers[operation.name].shared_host or binding.keys.serve)

        return [side for side, binding in operation.bindings.items() if stays(side, binding)]

    def _reason_not_to_share(self, operations: Sequence[CheckedOperation]) -> str | None:
        reasons = (side.runtime.reason_not_to_share(operations) for side in self._running.values())
        return next(filter(None, reasons), None)

    def _may_keep_memory(self, operations: Sequence[CheckedOperation]) -> bool:
        """A port that is started for each step could not remember, however it were written, and is not asked to."""
        if "legacy" not in self._running or any("repeated-calls" in each.never for each in operations):
            return False
        staying = [self._sides_that_stay(each) for each in operations]
        if not all("modern" in sides for sides in staying) or self._reason_not_to_share(operations):
            return False
        # A server keeps its memory in every sequence, so only the legacy side's would be new.
        served = {side for each in operations for side, binding in each.bindings.items() if binding.keys.serve}
        return any(side in self._stateful and side not in served for sides in staying for side in sides)

    @cached_property
    def _stateful(self) -> set[SideName]:
        sides = self._running.values()
        return {side.name for side in sides if side.language.may_keep_state(side.runtime.built_source())}

    def _may_cut_over(self, operations: Sequence[CheckedOperation]) -> bool:
        """A server would hold its own files open, and `previous` may name what only the port's own files have."""
        bindings = [binding for each in operations for binding in each.bindings.values()]
        return (
            len(self._running) == len(SIDES)
            and any(map(may_hide_stored_data, operations))
            and not any("stored-data" in each.never for each in operations)
            and not any(binding.keys.serve or _reads_previous(binding) for binding in bindings)
        )

    def _can_meet(self, one: CheckedOperation, other: CheckedOperation) -> bool:
        """Whether they are calls into one module or program, and neither leaves what the other's rules would show."""
        pair = one, other
        if any(each.files or _read_once(each) for each in pair) or self._reason_not_to_share(pair):
            return False
        if _rules_for_files(one) != _rules_for_files(other):
            return False
        calls = [[each.bindings[side].keys.call or "" for each in pair] for side in one.bindings]
        if not all(map(all, calls)):
            return False
        # Two files may not load together, where two programs always do.
        is_same = [first.partition(":")[0] == second.partition(":")[0] for first, second in calls]
        return any(is_same) and all(same or ":" not in first for same, (first, _) in zip(is_same, calls, strict=True))


def _after_a_cut_over(member: OperationSubject) -> OperationSubject:
    wider = copy(member)
    wider.varied = {**member.varied, "cut_over": _CUT_OVER}
    wider.domain = Objects({**member.domain.fields, "cut_over": _CUT_OVER})
    return wider


def _names_read(sources: Sequence[Expression | Template | None]) -> set[str]:
    return {name for source in sources if source for name in source.names_read}


def _read_once(operation: CheckedOperation) -> set[str]:
    """The inputs that fill a file or the environment."""
    contents = [source for file in operation.files for source in (file.input, file.template)]
    return _names_read([*contents, *(each for binding in operation.bindings.values() for each in binding.env.values())])


def _reads_previous(binding: Binding) -> bool:
    request = [binding.target, binding.query, binding.form, binding.json, binding.headers]
    given = [binding.stdin, *binding.argv, *binding.call_expressions, *binding.env.values()]
    return "previous" in _names_read([*given, *request])


def _rules_for_files(operation: CheckedOperation) -> object:
    """Those that bear on what lasts from step to step."""
    lasting = {
        pattern.keys for pattern in lenient_paths(operation) if pattern.keys[0] in ("files", "db", "headers", None)
    }
    return lasting, operation.keys.compare.mask, operation.keys.compare.text
