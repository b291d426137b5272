"""Finds the branches that only a failing device can reach.

The program is followed twice through all its paths, knowing only its file statuses and the flags that they set. In the
first pass a statement gives only the statuses that an input can cause, and in the second any status. What the second
pass alone reaches needs a device error. A condition on anything else goes both ways, so doubt marks fewer branches.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeAlias

from modernize.languages.cobol.generated import ABEND
from modernize.languages.cobol.probes.file_statuses import FILE_VERBS, FileState, statuses_after, watched_files
from modernize.languages.cobol.probes.insertion import Way
from modernize.languages.cobol.probes.knowledge import FlagMemory, FlagValues
from modernize.languages.cobol.syntax.conditions import simple_tests
from modernize.languages.cobol.syntax.expressions import Identifier
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.flow import FlowEdge, FlowNode, Procedure
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import (
    CallStatement,
    FileStatement,
    ParagraphRange,
    PerformStatement,
    RecordStatement,
    SortStatement,
    Statement,
)

_MAX_STEPS = 60_000
"""Statements followed in one pass. More would serve programs with more flags, and delay their first build."""
_ROUNDS = (3, 1, 0)
"""How far flags are followed from a status. A pass that runs out of steps is tried again with fewer flags."""
_STATUS_OF_PHRASE = {"AT END": "1", "INVALID KEY": "2"}
_WITHOUT_EFFECT = ("DISPLAY", "CONTINUE", "IF", "EVALUATE")


class _FlagState(NamedTuple):
    """What is known at one point of one path."""

    facts: FlagValues = frozenset()
    files: frozenset[tuple[CobolFile, FileState]] = frozenset()
    """Those that are open."""


_Activation: TypeAlias = tuple[ParagraphRange, _FlagState] | None
"""The innermost PERFORM and the state in which it began. Each is followed once, whoever performs it."""


class _Unfollowable(Exception):
    """The program has too many states, or does something whose effect is not known."""


def device_ways(procedure: Procedure, *, is_called: bool, abend_ends: bool) -> set[Way]:
    files = watched_files(procedure.program.files)
    if not files or not _is_self_contained(procedure):
        return set()
    memory = FlagMemory(procedure.scope)
    for rounds in _ROUNDS:
        followed = _flags(procedure, set(files.values()), memory, rounds)
        watch = _Watch(procedure, files, memory, followed, is_called, abend_ends)
        try:
            by_inputs, by_anything = (_Pass(watch, devices_fail=fail).run() for fail in (False, True))
        except _Unfollowable:
            continue
        return by_anything - by_inputs
    return set()


def _is_self_contained(procedure: Procedure) -> bool:
    """It runs only from its start, and no other program can reach its data."""
    return not (
        any(each.verb in ("ALTER", "ENTRY") for each in procedure.statements())
        or any(each.serves == "other" for each in procedure.paragraphs)
        or procedure.scope.words & {"GLOBAL", "RECURSIVE"}
        or any(each.is_external for each in procedure.scope.visible_items())
        or any(each.is_external for each in procedure.program.files)
    )


def _flags(procedure: Procedure, statuses: set[Item], memory: FlagMemory, rounds: int) -> set[Item]:
    """The tested items that get a value from a status, or because of one, in so many steps."""
    followed = set(statuses)
    tested = {statement: _tested_by(statement) for statement in procedure.statements()}
    for _ in range(rounds):
        places = {memory.place(item) for item in followed}
        is_followed = cache(lambda item, places=places: any(map(memory.place(item).overlaps, places)))
        for statement, items in tested.items():
            for value, item in statement.moves or ():
                if isinstance(value, Identifier) and value.item and is_followed(value.item):
                    followed.add(item)
            if statement.verb in FILE_VERBS or (statement.verb != "PERFORM" and any(map(is_followed, items))):
                moves = (move for arm in statement.arms for inner in arm.statements for move in inner.moves or ())
                followed.update(item for value, item in moves if not isinstance(value, Identifier))
    tested_places = {memory.place(item) for items in tested.values() for item in items}
    return {item for item in followed if any(map(memory.place(item).overlaps, tested_places))}


def _tested_by(statement: Statement) -> list[Item]:
    operands = (each for test in statement.tests for simple in simple_tests(test) for each in simple.operands)
    return [each.item for each in operands if isinstance(each, Identifier) and each.item]


@dataclass(frozen=True)
class _Watch:
    """What both passes over a program follow."""

    procedure: Procedure
    statuses: dict[CobolFile, Item]
    memory: FlagMemory
    followed: set[Item]
    is_called: bool
    abend_ends: bool

    def without(self, state: _FlagState, items: list[Item]) -> _FlagState:
        return _FlagState(self.memory.without(state.facts, items), state.files)

    def without_statuses(self, state: _FlagState) -> _FlagState:
        return self.without(state, list(self.statuses.values()))

    def changed(self, statement: Statement, state: _FlagState) -> _FlagState:
        """To be safe, a statement is taken to change all that it names, unless it is a plain MOVE or a test."""
        words, moves, facts = self.procedure.scope.words, statement.moves, state.facts
        if statement.verb in _WITHOUT_EFFECT and not ("REPOSITORY" in words and statement.calls_function):
            return state
        if isinstance(statement, PerformStatement) and statement.counters == []:
            return state
        items = [use.item for use in statement.uses if use.item] if moves is None else [item for _, item in moves]
        if "ADDRESS" in words and (statement.verb == "CALL" or any(item.may_lack_storage for item in items)):
            return _FlagState(files=state.files)
        if moves is None:
            return self.without(state, items)
        for source, item in moves:
            value = None
            if source and item in self.followed:
                value = self.memory.value(facts, source, as_bytes=not (item.picture and item.picture.is_numeric))
            facts = self.memory.moved(facts, value, item)
        return _FlagState(facts, state.files)


class _Pass:
    """One walk through the flow graph, which takes each node once in each state."""

    def __init__(self, watch: _Watch, *, devices_fail: bool) -> None:
        self._watch = watch
        self._graph = watch.procedure.graph
        self._devices_fail = devices_fail
        self._reached: set[Way] = set()
        self._steps = 0
        self._seen: set[tuple[_Activation, FlowNode, _FlagState]] = set()
        self._pending: list[tuple[_Activation, FlowNode, _FlagState]] = []
        self._waiting: defaultdict[_Activation | int, set[tuple[_Activation, FlowNode]]] = defaultdict(set)
        """Where PERFORMs go on when they return: by their activation, and also by their last paragraph."""
        self._returned: defaultdict[_Activation | int, set[_FlagState]] = defaultdict(set)

    def run(self) -> set[Way]:
        """The ways that it reaches."""
        self._visit(None, self._graph.start, _FlagState())
        while self._pending:
            self._step(*self._pending.pop())
        return self._reached

    def _visit(self, within: _Activation, node: FlowNode, state: _FlagState) -> None:
        if (within, node, state) not in self._seen:
            self._seen.add((within, node, state))
            self._pending.append((within, node, state))

    def _take(self, within: _Activation, node: FlowNode, edge: FlowEdge, state: _FlagState) -> None:
        if edge.way and node.statement:
            self._reached.add((node.statement, edge.way))
        self._visit(within, edge.node, state)

    def _step(self, within: _Activation, node: FlowNode, state: _FlagState) -> None:
        watch, statement, edges = self._watch, node.statement, node.edges
        self._steps += bool(statement)
        if self._steps > _MAX_STEPS or node.kind == "unknown":
            raise _Unfollowable
        if statement and node.kind in ("do", "test", "loop"):
            state = watch.changed(statement, state)
        match node.kind, statement:
            case "test" | "loop", _ if (holds := watch.memory.outcome(state.facts, node.test)) is not None:
                edges = [edges[0] if holds else edges[1]]
            case "perform", _ if node.paragraphs:
                self._perform(within, node.paragraphs, edges[1].node, state)
                # A SORT that fails skips its procedures.
                edges = edges[1:] if isinstance(statement, SortStatement) else []
            case "end", _ if within and node.paragraphs:
                (first, last), here = within[0], node.paragraphs.last
                if not first <= here <= last:
                    # The path has left the innermost PERFORM. In some dialects an outer one returns here.
                    self._return(here, state)
                if here == last:
                    self._return(within, state)
                    return
            case "return", _ if watch.is_called:
                self._visit(None, self._graph.start, _FlagState(files=state.files))
            case "do", CallStatement(target=target) if watch.abend_ends and target == ABEND:
                return
            case "do", SortStatement():
                state = watch.without_statuses(state)
                self._handle(within, edges[0].node, state)
            case "do", FileStatement() as access if access.verb in FILE_VERBS:
                self._access_files(within, access, edges[0].node, state)
                return
        for edge in edges:
            self._take(within, node, edge, state)

    def _perform(self, within: _Activation, paragraphs: ParagraphRange, after: FlowNode, state: _FlagState) -> None:
        for key in ((paragraphs, state), paragraphs.last):
            self._waiting[key].add((within, after))
            for returned in self._returned[key]:
                self._visit(within, after, returned)
        self._visit((paragraphs, state), self._graph.starts[paragraphs.first], state)

    def _return(self, key: _Activation | int, state: _FlagState) -> None:
        if state not in self._returned[key]:
            self._returned[key].add(state)
            for within, after in self._waiting[key]:
                self._visit(within, after, state)

    def _handle(self, within: _Activation, after: FlowNode, state: _FlagState) -> None:
        """Any of the declaratives may run."""
        for paragraphs in self._watch.procedure.handlers:
            self._perform(within, paragraphs, after, state)

    def _access_files(self, within: _Activation, statement: FileStatement, after: FlowNode, state: _FlagState) -> None:
        watch, verb, options = self._watch, statement.verb, statement.options
        if (verb == "CLOSE" and options & {"LOCK", "REEL", "UNIT", "REWIND"}) or (
            verb == "DELETE" and "FILE" in options
        ):
            raise _Unfollowable
        used = [(file, mode) for file, mode in statement.files if file in watch.statuses]
        is_all_watched = (
            bool(used) and used == statement.files and (isinstance(statement, RecordStatement) or not options)
        )
        # Only the latest status is kept, or the states would multiply with each file.
        outcomes: set[tuple[str | None, _FlagState]] = {(None, watch.without_statuses(state))}
        may_fail = not is_all_watched
        for file, mode in used:
            outcomes = {each for _, before in outcomes for each in self._outcomes(statement, file, mode, before)}
            may_fail |= any(status != "00" for status, _ in outcomes)
        for status, outcome in outcomes:
            if may_fail and (len(used) > 1 or not is_all_watched):
                self._handle(within, after, watch.without_statuses(outcome))
            elif status != "00":
                self._handle(within, after, outcome)
            self._take_phrase(within, statement, after, status, outcome)

    def _take_phrase(
        self, within: _Activation, statement: Statement, fork: FlowNode, status: str | None, state: _FlagState
    ) -> None:
        arms = statement.arms
        failure = _STATUS_OF_PHRASE.get(arms[0].label.removeprefix("NOT ")) if arms else None
        if not failure or not status:
            self._visit(within, fork, state)
            return
        for arm, edge in zip(arms, fork.edges, strict=False):
            if status[0] == ("0" if arm.is_success else failure):
                self._take(within, fork, edge, state)
                return
        # A failure of another kind passes an AT END, and would pass a NOT AT END too.
        unwritten = fork.edges[-1] if arms[0].is_success or status[0] == "0" else FlowEdge(fork.edges[-1].node)
        self._take(within, fork, unwritten, state)

    def _outcomes(
        self, statement: FileStatement, file: CobolFile, mode: str, state: _FlagState
    ) -> list[tuple[str | None, _FlagState]]:
        if self._devices_fail:
            return [(None, state)]
        watch, open_files = self._watch, dict(state.files)
        outcomes: list[tuple[str | None, _FlagState]] = []
        for status, after in statuses_after(statement, file, mode, open_files.pop(file, FileState())):
            files = frozenset([*open_files.items(), (file, after)] if after.mode else open_files.items())
            facts = watch.memory.moved(state.facts, status.encode(), watch.statuses[file])
            outcomes.append((status, _FlagState(facts, files)))
        return outcomes
