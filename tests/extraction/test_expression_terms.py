"""An expression means the same on values and on symbols, and again once its term is written out."""

from decimal import Decimal, localcontext

from hypothesis import given, settings
from hypothesis import strategies as st

from modernize.engine.extraction.rendering import render
from modernize.engine.solver.witnesses import UNKNOWN, Witness, WorkCounter
from modernize.formats.domains import Scale
from modernize.formats.errors import Place
from modernize.formats.expressions import EvaluationError, Expression
from modernize.formats.values import EXACT
from modernize.languages.symbolic.inputs import symbol
from modernize.languages.symbolic.manifest_terms import expression_term

PLACE = Place("modernize.toml")
SYMBOLS = {"a": symbol("a", Scale("integer", -50, 50)), "b": symbol("b", Scale("decimal", -5000, 5000, 2))}
ORDERINGS = st.sampled_from(["<", "<=", "==", "!=", ">", ">="])


def spelled(template, *parts):
    return st.tuples(*parts).map(lambda drawn: template.format(*drawn))


def larger(number):
    test = spelled("({} {} {})", number, ORDERINGS, number) | spelled("({} < {} <= {})", number, number, number)
    joined = spelled("(not {} {} {})", test, st.sampled_from(["and", "or"]), test)
    return st.one_of(
        spelled("({} {} {})", number, st.sampled_from(["+", "-", "*", "//", "%"]), number),
        spelled("({} if {} else {})", number, test | joined, number),
        spelled("(-{})", number),
        spelled("[n + 1 for n in [{}, {}]][1]", number, number),
        spelled("{{**{{'x': {}}}, 'y': {}}}.x", number, number),
    )


SOURCES = st.recursive(st.sampled_from(["a", "b", "0", "2", "7", "0.1", "12.50"]), larger, max_leaves=8)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(SOURCES, st.integers(-50, 50), st.integers(-5000, 5000))
def test_a_term_has_the_value_of_its_expression(source, a, cents):
    values = {"a": a, "b": Decimal(cents).scaleb(-2)}
    try:
        expected = Expression(source, PLACE, values)(values)
    except EvaluationError:
        return  # A division by zero.
    term = expression_term(source, SYMBOLS)
    with localcontext(EXACT):
        found = Witness(WorkCounter(), {SYMBOLS[name]: value for name, value in values.items()})(term)
    assert found is not UNKNOWN and found == expected
    assert term.low <= expected <= term.high
    if term.is_known:
        assert Expression(render(term), PLACE, values)(values) == expected


def test_what_cannot_be_followed_is_unknown():
    for source in ("sorted([a, b], reverse=True)", "previous.total", "[n for n in [a] if n]", "entity(a)", "a in [1]"):
        assert not expression_term(source, SYMBOLS).is_known
