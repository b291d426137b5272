"""Works out which values of one field can reach each step of the programs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from typing import Generic, TypeVar

from modernize.languages.cobol.syntax.conditions import Test
from modernize.languages.cobol.syntax.flow import FlowNode, Procedure
from modernize.languages.cobol.syntax.statements import CallStatement, ParagraphRange, Statement

T = TypeVar("T", bound=Hashable)
_Frame = tuple[ParagraphRange, T] | None
"""The paragraphs that are being performed, and the value with which they began."""


def nodes_of(procedure: Procedure) -> list[FlowNode]:
    found = [procedure.graph.start]
    seen = set(found)
    for node in found:
        fresh = [each for each in dict.fromkeys(edge.node for edge in node.edges) if each not in seen]
        seen.update(fresh)
        found += fresh
    return found


class Reaching(Generic[T]):
    """Follows each value through the flow graphs. A PERFORM is followed once for each value that enters it."""

    def __init__(
        self, values: Collection[T], truth: Callable[[Test, T], bool | None], reads_anew: Callable[[Statement], bool]
    ) -> None:
        """After a statement that `reads_anew`, the field may hold any of the values."""
        self._values = values
        self._truth = truth
        self._reads_anew = reads_anew
        self._reached: defaultdict[FlowNode, set[T]] = defaultdict(set)
        self._entering: defaultdict[str, set[T]] = defaultdict(set)
        self._callers: defaultdict[_Frame[T], set[tuple[FlowNode, _Frame[T]]]] = defaultdict(set)
        self._returned: defaultdict[_Frame[T], set[T]] = defaultdict(set)

    def in_programs(self, procedures: Sequence[Procedure]) -> dict[FlowNode, set[T]]:
        """Callers come first. A test has only the values that do not settle it, as only they get to its other parts."""
        for procedure in procedures:
            self._callers.clear()
            self._returned.clear()
            first = self._entering[procedure.program.name] or self._values
            pending: list[tuple[FlowNode, T, _Frame[T]]] = [(procedure.graph.start, value, None) for value in first]
            seen = set(pending)
            while pending:
                fresh = set(self._following(*pending.pop())) - seen
                seen |= fresh
                pending += fresh
        return dict(self._reached)

    def _following(self, node: FlowNode, value: T, frame: _Frame[T]) -> Iterator[tuple[FlowNode, T, _Frame[T]]]:
        onward = [edge.node for edge in node.edges]
        if node.kind in ("test", "loop") and (truth := self._truth(node.test, value)) is not None:
            yield onward[not truth], value, frame
            return
        self._reached[node].add(value)
        if node.kind == "perform" and node.paragraphs:
            inner = node.paragraphs, value
            self._callers[inner].add((onward[1], frame))
            yield onward[0], value, inner
            yield from ((onward[1], each, frame) for each in self._returned[inner])
        elif node.kind == "end" and frame and node.paragraphs and frame[0].last == node.paragraphs.last:
            self._returned[frame].add(value)
            yield from ((after, value, outer) for after, outer in self._callers[frame])
        else:
            values: Collection[T] = [value]
            if node.kind == "do" and node.statement:
                if isinstance(node.statement, CallStatement):
                    self._entering[node.statement.likely_target].add(value)
                if self._reads_anew(node.statement):
                    values = self._values
            yield from ((after, each, frame) for after in onward for each in values)
