"""A template for standard input that answers a COBOL program's questions in the order in which it asks them."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from decimal import Decimal
from itertools import groupby
from typing import Any

from modernize.languages.cobol.interfaces.fields import Fields
from modernize.languages.cobol.interfaces.input_walk import InputWalk, TooTangledError, typed_item
from modernize.languages.cobol.interfaces.lines import InputLines
from modernize.languages.cobol.interfaces.questions import Answers, Question, Questions
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.interfaces.draft import DraftOperation, Table
from modernize.languages.interfaces.names import listed
from modernize.languages.interfaces.templates import TemplateScope, literal_text

_UNKNOWN_TURNS = 6
"""For a loop whose count could not be worked out, so that more answers may well go unread."""
_MOST_CHOICES = 12
"""Numbers that are listed one by one. A range reads better for more."""
_LONGEST_TEMPLATE = 20_000
"""Characters. Nobody could check a longer guess, so it gives way to one line for each ACCEPT."""
_SPARE_ENDINGS = 3
"""Repeats of the last answer. Lines that are left over do no harm, but each clutters the template."""


def add_dialogue(operation: DraftOperation, fields: Fields, scope: TemplateScope) -> str:
    """Gives the template, and adds its inputs to the scope."""
    facts, lines = fields.facts, InputLines(fields)
    asked = [item for statement in facts.statements if (item := typed_item(statement))]
    if not asked:
        return ""
    before = dict(scope.schemas)
    try:
        questions = Questions(InputWalk(facts), lines, facts.literals, remembers=False)
        if any(each.is_uncertain for each in questions.all) or not _TemplateWriter(questions, lines).can_end:
            with suppress(TooTangledError):
                questions = Questions(InputWalk(facts), lines, facts.literals, remembers=True)
        text = _TemplateWriter(questions, lines).write(operation, scope)
    except TooTangledError:
        scope.schemas = before
        text = "".join(lines.text(item, scope)[0] + "\n" for item in asked)
        operation.guess("The order of its questions could not be followed. This has one line for each ACCEPT.", "stdin")
    if lines.unwritable:
        operation.lacks(f"No line of text can fill the binary fields {listed(lines.unwritable)}.", "stdin")
    if lines.narrowed:
        operation.guess(f"{listed(lines.narrowed)}: only numbers that can be typed within the field's width.", "inputs")
    return text


def _plain(value: Any) -> Any:
    return int(value) if isinstance(value, Decimal) and value.as_tuple().exponent == 0 else value


def _ranges(answers: Iterable[Answers], every: list[Answers]) -> list[tuple[Any, Any]]:
    """Neighbours are joined."""
    wanted = set(answers)
    runs = (list(run) for is_wanted, run in groupby(every, wanted.__contains__) if is_wanted)
    return [(_plain(run[0].low), _plain(run[-1].high)) for run in runs]


def _values(answers: list[Answers], every: list[Answers]) -> list[Any] | None:
    """If they are few."""
    if isinstance(answers[0].low, str):
        return [each.low for each in answers]
    ranges = _ranges(answers, every)
    if all(low == high for low, high in ranges):
        return [low for low, _ in ranges]
    if all(type(low) is int for low, _ in ranges) and sum(high - low + 1 for low, high in ranges) <= _MOST_CHOICES:
        return [number for low, high in ranges for number in range(low, high + 1)]
    return None


class _TemplateWriter:
    """Writes a graph of questions as a template with loops and conditions."""

    def __init__(self, questions: Questions, lines: InputLines) -> None:
        self._questions = questions
        self._lines = lines
        self._said: dict[tuple[int, Item], str] = {}
        self._counts: dict[str, str] = {}
        self._notes: list[str] = []
        self._gaps: list[str] = []
        self._length = 0
        self.can_end = questions.end in self._reached([questions.first], ())

    def write(self, operation: DraftOperation, scope: TemplateScope) -> str:
        questions = self._questions
        if not self.can_end:
            raise TooTangledError
        text = self._talk(questions.first, questions.end, frozenset(), scope)
        for name, array in self._counts.items():
            text = re.sub(rf"(?<![\w.]){re.escape(name)}(?= [|}}=<i])", f"{array} | length", text)
        if uncertain := [
            each.point.item.name for each in questions.all if each.is_uncertain and each.point and each.point.item
        ]:
            operation.guess(f"What is asked after {listed(uncertain)} depends on more than the answers.", "stdin")
            ending = text.rpartition("{% endfor %}")[2]
            # After a wrong turn, the answer that ends the program may be taken for something else.
            text += ending * _SPARE_ENDINGS if ending != text and "{" not in ending else ""
        for note in self._notes:
            operation.guess(note, "stdin")
        for gap in self._gaps:
            operation.lacks(gap, "stdin")
        return text

    @staticmethod
    def _usual(question: Question) -> list[Question]:
        return list(dict.fromkeys(map(question.usual, question.following)))

    def _reached(self, starts: Iterable[Question], walls: Collection[Question]) -> list[Question]:
        """A wall is reached, and not passed."""
        found = list(dict.fromkeys(starts))
        for each in found:
            found += [other for other in self._usual(each) if other not in found] if each not in walls else []
        return found

    def _talk(self, question: Question, goal: Question, closed: frozenset[Question], scope: TemplateScope) -> str:
        """All that is typed from the question up to the goal, without coming to one that is closed."""
        text = ""
        while question is not goal:
            walls = closed | {goal, question}
            if question in self._reached(self._usual(question), walls):
                text += self._loop(question, closed | {goal}, scope)
            closed |= {question}
            said, question = self._step(question, goal, closed, scope)
            text += said
        return text

    def _loop(self, question: Question, closed: frozenset[Question], scope: TemplateScope) -> str:
        inner, point = scope.inner("turn"), question.point
        assert point
        body, following = self._step(question, question, closed, inner)
        body += self._talk(following, question, closed, inner)
        if not point.is_count:
            assert point.item
            self._notes.append(
                f"The loop at ACCEPT {point.item.name} gets any number of turns, then an answer that ends it."
            )
            return scope.loop("turns", inner, body)
        times = point.times or (int(point.item.value) if point.item and isinstance(point.item.value, Decimal) else 0)
        name = self._said.get((id(scope), point.item)) if point.item else None
        if not name:
            self._gaps += ["A loop with questions has a count that could not be worked out."] * (not times)
            return scope.loop("turns", inner, body, minItems=times, maxItems=times or _UNKNOWN_TURNS)
        schema = scope.schemas.pop(name.removeprefix(scope.prefix))
        allowed = schema.get("enum") or [schema.get("minimum", 0), schema.get("maximum", _UNKNOWN_TURNS)]
        fewest = max(int(min(allowed)), 0)
        text = scope.loop("turns", inner, body, minItems=fewest, maxItems=max(fewest, int(max(allowed))))
        self._counts[name] = scope.prefix + list(scope.schemas)[-1]
        return text

    def _step(
        self, question: Question, goal: Question, closed: frozenset[Question], scope: TemplateScope
    ) -> tuple[str, Question]:
        """The answer to one question and what depends on it. Then the question at which the ways meet again."""
        walls = closed | {goal}
        ways: dict[Question, list[Answers]] = {}
        for answers in question.following:
            following = question.usual(answers)
            if goal in self._reached([following], walls):
                ways.setdefault(following, []).append(answers)
        allowed = [answers for answers in question.following if question.usual(answers) in ways]
        if len(ways) > 1 and not any(self._is_in_a_loop(each) for each in closed):
            ways.pop(self._questions.end, None)  # Lines that are left over do no harm.
        text, name = self._answer(question, allowed, scope, has_ways=len(ways) > 1)
        self._length += len(text)
        if self._length > _LONGEST_TEMPLATE or not ways:
            raise TooTangledError
        if len(ways) == 1 or not name:
            return text, next(iter(ways))
        meeting = next(
            (
                each
                for each in self._reached(ways, walls)
                if each is not goal and each not in walls and goal not in self._reached(ways, walls | {each})
            ),
            goal,
        )
        branches = [
            (self._condition(name, answers, question), self._talk(way, meeting, walls - {meeting}, scope))
            for way, answers in ways.items()
            if way is not meeting
        ]
        arms = "".join(f"{{% {'elif' if n else 'if'} {test} %}}{said}" for n, (test, said) in enumerate(branches))
        return f"{text}{arms}{{% endif %}}", meeting

    def _is_in_a_loop(self, question: Question) -> bool:
        return question in self._reached(self._usual(question), [question])

    def _answer(
        self, question: Question, allowed: list[Answers], scope: TemplateScope, *, has_ways: bool
    ) -> tuple[str, str]:
        point, subject, every = question.point, question.subject, list(question.following)
        if not point or not point.item or point.is_count:
            return "", ""
        chosen: dict[Item, Table] = {}
        if subject and allowed and (has_ways or len(allowed) < len(every)):
            values = _values(allowed, every)
            if values and len(values) == 1 and subject is point.item and not allowed[0].is_any_other:
                return literal_text(str(values[0])) + "\n", ""
            chosen[subject] = _narrowing(allowed, every, subject)
        text, named = self._lines.text(point.item, scope, chosen)
        self._said |= {(id(scope), item): name for item, name in named.items()}
        return text + "\n", named.get(subject, "") if subject else ""

    @staticmethod
    def _condition(name: str, answers: list[Answers], question: Question) -> str:
        every = list(question.following)
        if any(each.is_any_other for each in answers):
            return f"{name} not in {[each.low for each in every if each not in answers]}"
        if values := _values(answers, every):
            spelled = [repr(value) if isinstance(value, str) else str(value) for value in values]
            if not any(isinstance(value, Decimal) for value in values):
                return f"{name} == {spelled[0]}" if len(values) == 1 else f"{name} in [{', '.join(spelled)}]"
        # Jinja reads 0.01 as a float, which no decimal equals.
        return " or ".join(f"{low} <= {name} | float <= {high}" for low, high in _ranges(answers, every))


def _narrowing(allowed: list[Answers], every: list[Answers], subject: Item) -> Table:
    if isinstance(allowed[0].low, str):
        if len(allowed) > 1 or not allowed[0].is_any_other or subject.length == 1:
            return {"enum": [each.low for each in allowed]}
        known = [each.low for each in every[:-1]]
        # A program may fold the case of an answer, and a random text would hardly ever show that.
        near = [re.escape(each.swapcase()) for each in known if each.swapcase() not in known]
        return {"pattern": f"(?!({'|'.join(map(re.escape, known))})$)({'|'.join([*near, '.+'])})"}
    if (values := _values(allowed, every)) and all(type(value) is int for value in values):
        return {"enum": values}
    ranges = _ranges(allowed, every)
    if len(ranges) > 1 and all(type(low) is int for low, _ in ranges) and len(every) > 5:
        # A menu: each of its choices, and one value from each stretch between them.
        return {"enum": [int(each.low) for each in allowed]}
    low, high = max(ranges, key=lambda pair: (pair[1] - pair[0], pair[1]))
    return {"minimum": low, "maximum": high}
