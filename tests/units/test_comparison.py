import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modernize.formats.errors import Place
from modernize.formats.paths import PathPattern, spell
from modernize.formats.values import FieldNumber, FieldText, Members, OrderedMap, Records, Yielded
from modernize.oracles.alignment import aligned
from modernize.oracles.mismatch import ComparisonRule
from modernize.oracles.scalars import CompareOptions, Types
from modernize.oracles.values import ValueComparison
from modernize.sandboxes.bindings.tagged import dump_request, load_reply
from modernize.sandboxes.jobs import Job, Limits, ProtocolError, decode_results


def pattern(text):
    return PathPattern.parse(text, Place("file"))


def compare(legacy, modern, types=Types.STRICT, **rules):
    comparison = ValueComparison(CompareOptions(**rules), types, None)
    return [spell(each.path) for each in comparison.mismatches(("result",), legacy, modern)], set(comparison.hidden)


@pytest.mark.parametrize(
    ("legacy", "modern", "within_a_language", "across"),
    [
        (2, 2.0, False, True),
        (True, 1, False, False),
        (0.1, Decimal("0.10"), False, True),
        (Decimal("1.10"), Decimal("1.1"), True, True),
        (float("nan"), float("nan"), True, True),
        ([1], (1,), False, True),
        ([1], Yielded([1]), False, True),
        ("a", b"a", False, True),
        ("1", 1, False, False),
        (None, "", False, False),
        ({1: "a"}, {"1": "a"}, False, True),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}, True, True),
        (OrderedMap(a=1, b=2), OrderedMap(b=2, a=1), False, True),
        (Members([1, 2]), Members([2, 1]), True, True),
        (Members([1, 2]), Members([2, 1.0]), False, True),
        (FieldText("ab"), "ab  ", True, True),
        (FieldText("ab"), " ab", False, False),
        (FieldNumber("7.50"), "007.5", True, True),
        (FieldNumber("0"), False, False, False),
        (FieldNumber("0"), "", False, False),
    ],
)
def test_what_counts_as_the_same(legacy, modern, within_a_language, across):
    assert (not compare(legacy, modern)[0]) == within_a_language
    assert (not compare(legacy, modern, Types.IGNORED)[0]) == across


def test_ignore_takes_a_wildcard_and_says_when_it_hid_something():
    rules = {"ignore": [pattern("result.rows[*].at"), pattern("result.extra")]}
    legacy, modern = {"rows": [{"at": 1, "n": 1}]}, {"rows": [{"at": 2, "n": 2}]}
    assert compare(legacy, modern, **rules) == (["result.rows[0].n"], {ComparisonRule("ignore", "result.rows[*].at")})
    assert compare(legacy, {**legacy, "extra": 1}, **rules) == ([], {ComparisonRule("ignore", "result.extra")})
    assert compare(legacy, legacy, **rules) == ([], set())


def test_tolerance_is_exact_at_its_edge():
    rules = {"tolerance": {pattern("result"): Decimal("0.1")}}
    assert compare([0.3], [0.4], **rules)[0] == []
    assert compare([0.3], [0.41], **rules)[0] == ["result[0]"]
    assert compare("took 1.50 s", "took 1.55 s", **rules)[0] == []


def test_unordered_keeps_count_and_works_with_a_tolerance():
    rules = {"unordered": [pattern("result")]}
    assert compare([1, 2, 2], [2, 1, 2], **rules) == ([], {ComparisonRule("unordered", "result")})
    assert compare([1, 2, 2], [2, 1, 1], **rules)[0] != []
    assert compare([2, 1], [2, 3], **rules, tolerance={pattern("result"): Decimal(1)})[0] != []
    assert compare([2, 0], [1, 3], **rules, tolerance={pattern("result"): Decimal(1)})[0] == []


def test_a_mask_hides_only_what_it_matches():
    masks = [re.compile(r"\d\d:\d\d")]
    assert compare("at 10:00 ok", "at 11:30 ok", masks=masks) == ([], {ComparisonRule("mask", r"\d\d:\d\d")})
    assert compare("at 10:00 ok", "at  ok", masks=masks)[0] == ["result"]


@pytest.mark.parametrize(
    ("legacy", "modern", "is_same"),
    [
        ("Total:  001000.50\n", "Total: 1000.5", True),
        ("+00012", "12", True),
        ("   .50", "0.50", True),
        ("1 2", "12", False),
        ("-1", "1", False),
        ("1.05", "1.5", False),
        ("1,005", "1,5", False),
        ("100", "1", False),
    ],
)
def test_loose_text(legacy, modern, is_same):
    assert (not compare(legacy, modern, is_loose=True)[0]) == is_same


@pytest.mark.parametrize("count", [6, 3000])
def test_one_missing_record_is_one_difference(count):
    legacy = Records({"id": n, "sum": n * 2} for n in range(count))
    modern = Records([{"id": 0, "sum": 1}, *legacy[1:3], *legacy[4:-1], {"id": count - 1, "sum": 0}])
    assert compare(legacy, modern)[0] == ["result[0].sum", "result[3]", f"result[{count - 1}].sum"]


@given(st.lists(st.integers(0, 30), max_size=150), st.lists(st.integers(0, 30), max_size=150))
def test_alignment_keeps_every_item_in_order(first, second):
    pairs = list(aligned(first, second, lambda left, right: float(first[left] == second[right])))
    assert [left for left, _ in pairs if left is not None] == list(range(len(first)))
    assert [right for _, right in pairs if right is not None] == list(range(len(second)))


scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.text()
    | st.binary()
    | st.floats(allow_nan=False, allow_infinity=False)
)
values = st.recursive(
    scalars | st.decimals(allow_nan=False, allow_infinity=False, places=2),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.integers() | st.just("$bytes"), inner),
    max_leaves=15,
)


@given(values)
def test_a_value_comes_back_from_the_wire_as_the_same(value):
    back = load_reply(dump_request({"result": value}))["result"]
    assert back == value
    assert compare(value, back)[0] == []


@given(values, values)
def test_values_that_python_tells_apart_differ(first, second):
    assert first == second or compare(first, second)[0]


@given(st.binary(max_size=60))
def test_a_senseless_reply_is_never_a_crash(data):
    assert load_reply(data)["calls"] == []
    with pytest.raises(ProtocolError):
        decode_results(data, [Job([], Limits(1, 1, 1))])
