"""Tests that are taken to hold, and what a term comes to under them."""

from collections.abc import Iterable
from decimal import Decimal
from functools import cache

from modernize.formats.values import Value
from modernize.languages.symbolic.operators import MEANINGS, equal, rebuilt
from modernize.languages.symbolic.terms import FALSE, TRUE, Term, const, not_, or_

_ANY_OTHER_TEXT = "\0another"
_TINY = Decimal("1e-60")
"""The step beside a constant where a number's places are not known: less than any gap between two real constants."""


def _subject(test: Term) -> Term | None:
    """The one value that the test compares with constants, if that is all it does."""
    if test.op in ("not", "and", "or"):
        subjects = {_subject(part) for part in test.args}
        return subjects.pop() if len(subjects) == 1 else None
    if test.op in ("==", "<", "<=") and test.args[0].is_constant != test.args[1].is_constant:
        subject, other = sorted(test.args, key=lambda part: part.is_constant)
        is_text = subject.kind == other.kind == "text" and (test.op == "==" or bool(subject.options))
        return subject if is_text or (subject.is_number and other.is_number) else None
    return None


def _holds(test: Term, value: Value) -> bool:
    match test.op:
        case "not":
            return not _holds(test.args[0], value)
        case "and" | "or":
            answers = [_holds(part, value) for part in test.args]
            return all(answers) if test.op == "and" else any(answers)
    return bool(MEANINGS[test.op](*[part.detail if part.is_constant else value for part in test.args]))


def _constants(test: Term) -> list[Value]:
    if test.op in ("not", "and", "or"):
        return [value for part in test.args for value in _constants(part)]
    return [part.detail for part in test.args if part.is_constant]


def _samples(subject: Term, tests: Iterable[Term]) -> Iterable[Value]:
    """A value from each stretch on which none of the tests changes."""
    if subject.options:
        return subject.options
    constants = {value for test in tests for value in _constants(test)}
    if subject.kind == "text":
        return {*constants, _ANY_OTHER_TEXT}
    step = _TINY if subject.places is None else Decimal(1).scaleb(-subject.places)
    if step != _TINY and any(value % step for value in constants):
        step = _TINY
    near = (value + offset for value in constants for offset in (-step, 0, step))
    return {min(max(value, subject.low), subject.high) for value in near}


def _answer(test: Term, subject: Term, given: list[Term]) -> bool | None:
    values = [value for value in _samples(subject, [test, *given]) if all(_holds(each, value) for each in given)]
    answers = {_holds(test, value) for value in values}
    return answers.pop() if len(answers) == 1 else None


class Assumptions:
    """A conjunction of tests that are assumed, under which terms can be simplified."""

    def __init__(self) -> None:
        self.tests: dict[Term, Term | None] = {}
        """In the order in which they were added, each with its subject."""
        self.work = 0
        self._subjects = cache(_subject)
        self._simplified: dict[Term, Term] = {}

    def add(self, test: Term) -> None:
        if test.op == "and":
            for part in test.args:
                self.add(part)
        elif test.op == "not" and test.args[0].op == "or":
            for part in test.args[0].args:
                self.add(not_(part))
        elif test is not TRUE and test not in self.tests:
            self.tests[test] = self._subjects(test)
            self._simplified = {}

    def keep_first(self, count: int) -> None:
        self.tests = dict(list(self.tests.items())[:count])
        self._simplified = {}

    def simplify(self, term: Term) -> Term:
        """Also takes out the marks."""
        if not term.args and term.kind != "bool":
            return self._pinned(term)
        if (found := self._simplified.get(term)) is None:
            self.work += 4
            found = self._simplified[term] = self._simplify(term)
        return found

    def _simplify(self, term: Term) -> Term:
        if term.op == "mark":
            return self.simplify(term.args[0])
        if term.op == "ite" and (test := self.simplify(term.args[0])).is_constant:
            return self.simplify(term.args[1 if test.detail else 2])
        if term.kind == "bool" and (decided := self._decided(term)):
            return decided
        plain = rebuilt(term, [self.simplify(part) for part in term.args])
        if plain.kind == "bool" and plain is not term:
            return self._decided(plain) or plain
        return plain

    def _pinned(self, leaf: Term) -> Term:
        for test, subject in self.tests.items():
            if subject is leaf and test.op == "==" and test.args[1].kind == leaf.kind != "decimal":
                return test.args[1]
        return leaf

    def _decided(self, test: Term) -> Term | None:
        if test in self.tests or not_(test) in self.tests:
            return TRUE if test in self.tests else FALSE
        if test.size < 100 and (subject := _subject(test)):
            given = [each for each, own in self.tests.items() if own is subject]
            if (given or test.op in ("and", "or")) and (answer := _answer(test, subject, given)) is not None:
                return const(answer)
        return None

    def tidy(self) -> None:
        """Shortens each test by what the others say. Together they still mean the same."""
        for test in list(self.tests):
            order = list(self.tests)
            if test in self.tests:
                del self.tests[test]
                self._simplified = {}
                short = self.simplify(test)
                # The length of a list must be tested before an item is read, so the stricter test takes this place.
                stricter = [each for each, own in self.tests.items() if own and own is _subject(test)]
                self._replace(order, test, [short, *stricter])
        for subject in dict.fromkeys(self.tests.values()):
            tests = [test for test, own in self.tests.items() if own is subject]
            if subject and subject.kind == "int" and (only := _only_value(subject, tests)) is not None:
                self._replace(
                    [each for each in self.tests if each not in tests[1:]], tests[0], [equal(subject, const(only))]
                )
            elif subject and len(tests) > 1 and (listed := next((t for t in tests if _is_list(t)), None)):
                kept = [part for part in listed.args if all(_holds(test, part.args[1].detail) for test in tests)]
                self._replace([each for each in self.tests if each not in tests[1:]], tests[0], [or_(*kept)])

    def _replace(self, order: list[Term], old: Term, new: list[Term]) -> None:
        self.tests, self._simplified = {}, {}
        for test in order:
            if test is old:
                for each in new:
                    self.add(each)
            else:
                self.add(test)


def _only_value(subject: Term, tests: list[Term]) -> int | None:
    """If the tests leave an integer just one."""
    values = [value for value in _samples(subject, tests) if all(_holds(test, value) for test in tests)]
    if len(values) != 1 or values[0] % 1:
        return None
    neighbours = (value for value in (values[0] - 1, values[0] + 1) if subject.low <= value <= subject.high)
    return None if any(all(_holds(test, value) for test in tests) for value in neighbours) else int(values[0])


def _is_list(test: Term) -> bool:
    return test.op == "or" and all(part.op == "==" for part in test.args)
