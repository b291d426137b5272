"""Scripts to and from the lines that a case holds, and how they shrink."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modernize.engine.values.script_shrinking import shrink_script
from modernize.formats.errors import BundleError, Place
from modernize.formats.script_text import script_in, text_of
from modernize.formats.scripts import Term, call, literal

PLACE = Place("case.json")
LITERALS = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(-1e9, 1e9), st.text(), st.binary()).map(literal)


def compound(inner):
    parts = st.lists(inner, min_size=1, max_size=3).map(tuple)
    return st.one_of(
        st.builds(Term, st.sampled_from(["list", "tuple", "set"]), st.none(), parts),
        st.builds(lambda key, value: Term("dict", None, (Term("pair", None, (key, value)),)), inner, inner),
        st.builds(lambda a, b: call("shop.cart:Cart.of", a, Term("keyword", "size", (b,))), inner, inner),
        st.builds(Term, st.just("operator"), st.sampled_from(["+", "**", "<", "in"]), st.tuples(inner, inner)),
        st.builds(lambda a, b: Term("index", None, (call(":list"), Term("slice", None, (a, b, a)))), inner, inner),
    )


@given(st.lists(st.recursive(LITERALS, compound, max_leaves=8), min_size=1, max_size=3))
def test_a_script_is_read_as_it_was_written(arguments):
    script = (call("shop.cart:Cart", *arguments), call(Term("member", "add", (Term("result", 0),)), *arguments))
    assert script_in(text_of(script), PLACE) == script


def test_what_has_no_term_keeps_its_variables_and_imports():
    lines = ["from shop import Cart as C", "import os.path", "c = C()", "[{x: os.path.sep} for x in c.items]"]
    assert text_of(script_in(lines, PLACE)) == [
        "import os.path",
        "import shop",
        "cart = shop.Cart()",
        "[{x: os.path.sep} for x in cart.items]",
    ]


@pytest.mark.parametrize("lines", ["a()", [], ["import a"], ["for a in b: c"], ["a("], ["[" * 99 + "]" * 99], [1]])
def test_bad_lines_are_refused_with_a_mend(lines):
    with pytest.raises(BundleError, match=r"case\.json"):
        script_in(lines, PLACE)


def test_shrinking_keeps_only_what_the_test_needs():
    lines = ["import s", "a = s.A(70, deep=True)", "b = s.B()", "a.put([9, 'xyz', 3])", "b.put(a)", "a.get(-40)"]

    def shows(script):
        text = " ".join(text_of(script))
        return "y" in text.partition(".get(")[0] and ".get(" in text

    assert text_of(shrink_script(script_in(lines, PLACE), shows)) == [
        "import s",
        "a = s.A()",
        "a.put(['y'])",
        "a.get()",
    ]
