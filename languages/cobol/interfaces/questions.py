"""The questions that a COBOL program asks on standard input, as a graph: each answer leads to the next question."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from modernize.languages.cobol.interfaces.input_walk import InputPoint, InputWalk, Known, Stack, TooTangledError, common
from modernize.languages.cobol.interfaces.lines import InputLines
from modernize.languages.cobol.syntax.flow import FlowNode
from modernize.languages.cobol.syntax.items import Item

_MOST_QUESTIONS = 300
"""Each is explored once for each kind of answer, and the template of more would be too long."""
_MOST_LITERALS = 30
"""Answers told apart at one question. It is more than a menu has, and bounds the walks."""


@dataclass(frozen=True)
class Answers:
    """Values that the program cannot tell apart: a range of numbers, one text, or any text that it does not name."""

    low: Any
    high: Any
    is_any_other: bool = False


ANY = Answers(None, None, True)
AGAIN, DONE = Answers("again", "again"), Answers("done", "done")


@dataclass(eq=False)
class Question:
    """A place at which the program asks, and the questions that may follow each answer."""

    point: InputPoint | None
    """None for the program's end."""
    order: int
    subject: Item | None = None
    """The part of the line that decides what follows."""
    following: "dict[Answers, set[Question]]" = field(default_factory=dict)

    def usual(self, answers: Answers) -> "Question":
        """Where more than the answer decides, the program is taken to go on."""

        def rank(other: Question) -> tuple[bool, bool, bool, int]:
            return other is self, other.point is None, other.order < self.order, other.order

        return min(self.following[answers], key=rank)

    @property
    def is_uncertain(self) -> bool:
        return any(
            len(found) > 1 and (self in found or all(each.point for each in found) or len(found) > 2)
            for found in self.following.values()
        )


def answers_to(item: Item, lines: InputLines, literals: list[Any]) -> list[Answers]:
    literals = literals[:_MOST_LITERALS]
    if not (picture := lines.number_in(item)):
        spelled = (
            each.rstrip(" ") if isinstance(each, str) else str(each) for each in literals if not isinstance(each, bytes)
        )
        texts = [text for text in dict.fromkeys(spelled) if text.isprintable() and len(text) <= item.length]
        other = next(text for text in "XZ9?~" if text not in texts or text == "~")
        return [*(Answers(text, text) for text in texts), Answers(other, other, True)]
    unit = Decimal(1).scaleb(-max(picture.places, 0))
    numbers = {
        each.quantize(unit)
        for each in literals
        if isinstance(each, Decimal) and picture.minimum <= each <= picture.maximum
    }
    ranges, low = [], picture.minimum
    for number in sorted(numbers):
        ranges += [(low, number - unit), (number, number)]
        low = number + unit
    return [Answers(low, high) for low, high in (*ranges, (low, picture.maximum)) if low <= high]


class Questions:
    """All the questions of a program, found by trying each kind of answer to each."""

    def __init__(self, flow: InputWalk, lines: InputLines, literals: Any, *, remembers: bool) -> None:
        """With `remembers`, a question counts as another one after other answers. Raises TooTangledError."""
        self._flow, self._lines, self._literals, self._remembers = flow, lines, literals, remembers
        self.end = Question(None, _MOST_QUESTIONS + 1)
        self._found: dict[Any, Question] = {}
        self._states: dict[Question, tuple[Stack, Known]] = {}
        self._subjects: set[Item] = set()
        self._pending: list[Question] = []
        self._start = Question(None, -1)
        self._start.following[ANY] = self._next(flow.start, (), flow.initial)
        while self._pending:
            self._explore(self._pending.pop(0))
        self.all = self._without_twins()
        self.first = self._start.usual(ANY)

    def _next(self, node: FlowNode, stack: Stack, known: Known) -> set[Question]:
        found = set()
        for stop, there in self._flow.next_stops(node, stack, known).items():
            if stop is None:
                found.add(self.end)
                continue
            remembered = {
                (item, value) for item, value in there.items() if item in self._subjects and item is not stop[0].item
            }
            key = (*stop, frozenset(remembered) if self._remembers else None)
            if key not in self._found:
                if len(self._found) == _MOST_QUESTIONS:
                    raise TooTangledError
                self._found[key] = Question(stop[0], len(self._found))
            found.add(question := self._found[key])
            before = self._states.get(question)
            if before is None or (there := common(before[1], there)) != before[1]:
                self._states[question] = stop[1], there
                self._pending += [question] * (question not in self._pending)
        # A loop that never ends asks nothing more, as the end does not.
        return found or {self.end}

    def _explore(self, question: Question) -> None:
        point, (stack, known) = question.point, self._states[question]
        assert point
        if point.is_count:
            question.following = {
                AGAIN: self._next(point.after[0], stack, known),
                DONE: self._next(point.after[1], stack, known),
            }
            return
        assert point.item
        known = self._flow.stored(known, point.item, None)
        question.subject = None
        for subject in self._lines.subjects(point.item):
            self._subjects.add(subject)
            answers = answers_to(subject, self._lines, self._literals(subject))
            following = {
                each: self._next(point.after[0], stack, self._flow.stored(known, subject, each.low)) for each in answers
            }
            question.subject, question.following = subject, following
            if len(set(map(frozenset, following.values()))) > 1:
                return
        if not question.subject:
            question.following = {ANY: self._next(point.after[0], stack, known)}

    def _without_twins(self) -> list[Question]:
        """Two places that ask for one item and go on alike are one, as are a loop's first read and its later one."""
        questions = [self._start, self.end, *self._found.values()]
        labels: dict[Question, Any] = {
            each: each.point and (each.point.is_count, each.point.item, each.point.times) for each in questions
        }
        labels[self._start] = "start"
        count = 0
        while True:
            firsts: dict[Any, Question] = {}
            twin = {each: firsts.setdefault(labels[each], each) for each in questions}
            if len(firsts) == count:
                break
            count = len(firsts)
            labels = {
                each: (
                    twin[each],
                    *((answers, frozenset(map(twin.get, found))) for answers, found in each.following.items()),
                )
                for each in questions
            }
        for question in firsts.values():
            question.following = {
                answers: {twin[each] for each in found} for answers, found in question.following.items()
            }
        return [question for question in firsts.values() if question.point]
