"""The solver on terms and on the graph's conditions, and tracing a compared text back to its fields."""

import ast
from decimal import Decimal
from itertools import islice
from random import Random

import pytest

from modernize.engine.search.operand_sources import OperandSources, changes_for
from modernize.engine.solver.solver import Solver
from modernize.engine.solver.witnesses import UNKNOWN, Witness, WorkCounter, room_for_terms
from modernize.engine.spec.wishes import Wish, WishSolver, bounds_in
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, leaves_of, with_changes
from modernize.formats.domains import NULL, Arrays, Choice, Either, Floats, Objects, Scale, Strings
from modernize.formats.errors import Place
from modernize.formats.expressions import Expression
from modernize.languages.symbolic.inputs import symbol
from modernize.languages.symbolic.operators import equal
from modernize.languages.symbolic.predicate_terms import predicate_term
from modernize.languages.symbolic.terms import const

NUMBERS = {"a": Scale("integer", -500, 500), "b": Scale("decimal", -50_000, 50_000, 2), "c": Scale("integer", 1, 12)}
FORMS = (
    *("({} + {})", "({} - {})", "({} * c)", "({} * 0.35)", "({} // 7)", "({} % 13)", "({} // c)", "abs({})"),
    *("min({}, {})", "max({}, {})", "truncate({} / 3, 1)", "round_half_up({} * 0.125, 2)", "({} if {} < 4 else {})"),
)


def formula(random, depth):
    if not depth:
        return random.choice("aabbc")
    return random.choice(FORMS).format(*(formula(random, random.randrange(depth)) for _ in range(3)))


def test_a_value_that_a_formula_takes_is_found_again_and_always_alike():
    random, symbols = Random(1), {name: symbol(name, domain) for name, domain in NUMBERS.items()}
    with room_for_terms():
        for number in range(120):
            source, meter = formula(random, 3), WorkCounter()
            term = predicate_term(source, symbols)
            point = {symbols[name]: Sampler(random).value(domain) for name, domain in NUMBERS.items()}
            value = Witness(meter, point)(term)
            assert value is not UNKNOWN, source
            goals = [equal(term, const(value))]
            found = Solver(meter, Random(number)).solve(goals, Witness(meter, {}), 300_000)
            assert found and found(term) == value, source
            if number < 20:
                assert Solver(meter, Random(number)).solve(goals, Witness(meter, {}), 300_000).chosen == found.chosen


ROW = Objects({"id": Scale("integer", 0, 9999), "state": Choice(["A", "P", "R"]), "fee": Scale("decimal", 0, 9999, 2)})
INPUTS = Objects(
    {
        "rows": Arrays(ROW, 0, 8, unique_by=[("id",)]),
        "target": Scale("integer", 0, 9999),
        "code": Strings(0, 10),
        "day": Scale("date", 700_000, 750_000),
        "limit": Either([NULL, Scale("integer", 0, 900)]),
        "rate": Floats(0, 1),
    }
)


def solved(source, seed, offset=None):
    sampler, node = Sampler(Random(seed)), ast.parse(source, mode="eval").body
    start = sampler.value(INPUTS)
    pin = None if offset is None else (next(bounds_in(node)), offset)
    return start, WishSolver(INPUTS, sampler).meeting([] if pin else [Wish(node)], start, pin)


@pytest.mark.parametrize(
    "source",
    [
        "any(r.id == target and r.state == 'R' for r in rows) and all(r.fee > 20 for r in rows)",
        "len(rows) > 3 and sum(r.fee for r in rows if r.state != 'P') == 123.45",
        "rows[-1].state in ['P', 'R'] and rows[2].fee * 3 > target + 200",
        "code[2:5].upper() == 'VIP' and not code.startswith('X')",
        "code.startswith(('EMG-', 'URG-')) or len(code) == 9",
        "'2024-02-27' < day < '2024-02-29'",
        "limit is not None and limit > {'A': 10, 'P': 500, 'R': 899}[rows[0].state]",
        "limit is None and 0.3 < rate < 0.3001",
    ],
)
def test_a_condition_of_the_graph_is_met_from_any_case(source):
    for seed in range(5):
        _, inputs = solved(source, seed)
        assert INPUTS.holds(inputs) and Expression(source, Place(""), INPUTS.fields)(inputs)


def test_only_what_stands_in_the_way_is_changed_and_outputs_are_left_to_the_search():
    start, inputs = solved("result.code == 'OK' and target == 4711", 0)
    assert inputs == {**start, "target": 4711}
    with pytest.raises(OutsideDomainError):
        solved("target > 9999", 0)


@pytest.mark.parametrize(("offset", "day", "fee"), [(-1, "28", "9.99"), (0, "29", "10.00"), (1, "01", "10.01")])
def test_a_bound_is_met_and_missed_by_one_unit(offset, day, fee):
    assert solved("day <= '2024-02-29'", 0, offset)[1]["day"].endswith(day)
    assert solved("10.005 < rows[1].fee", 0, offset)[1]["rows"][1]["fee"] == Decimal(fee)


@pytest.mark.parametrize(
    ("transform", "wanted"),
    [
        (lambda t, u, n: t.strip().upper(), "GOLD"),
        (lambda t, u, n: t[4:8], "VIP"),
        (lambda t, u, n: t[-4:], "EU"),
        (lambda t, u, n: t.split("-")[1], "PLATINUM"),
        (lambda t, u, n: t.replace("-", ""), "QZ42"),
        (lambda t, u, n: u.zfill(8), "00004217"),
        (lambda t, u, n: f"ID:{u.upper()}/{n:05}", "ID:K9/00617"),
        (lambda t, u, n: t[:2] + u, "EUW123"),
    ],
)
def test_a_text_is_traced_to_the_fields_that_make_it(transform, wanted):
    domain = Objects({"t": Strings(0, 20), "u": Strings(0, 4), "n": Scale("integer", 0, 999)})
    value = {"t": "abc-def-ghi", "u": "wxyz", "n": 385}
    operand = transform(**value)
    spans = OperandSources(leaves_of(domain, value)).spans(operand)
    guesses = islice(changes_for(spans, operand, wanted), 3)
    assert any(transform(**with_changes(domain, value, each)) == wanted for each in guesses)
