"""Every mismatch makes a symptom, since a case with none would have no finding."""

from hypothesis import given
from hypothesis import strategies as st
from support import manifest

from modernize.engine.harness.subjects import Trial
from modernize.engine.triage.symptoms import symptoms_of
from modernize.formats.trace import CHANNELS
from modernize.formats.values import Html
from modernize.oracles.mismatch import Mismatch
from modernize.sandboxes.bindings.driver import Step

TRIAL = Trial(None, [Step("op", {})])
TEXTS = st.text("a1.\n ", max_size=6)
SCALARS = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.decimals(), TEXTS, TEXTS.map(str.encode), TEXTS.map(Html)
)
VALUES = SCALARS | st.lists(SCALARS, max_size=2)
PAIRS = st.tuples(VALUES, VALUES) | TEXTS.map(lambda text: (text, text.encode())) | VALUES.map(lambda one: (one, one))


@given(st.sampled_from(CHANNELS), PAIRS, st.sampled_from([None, "legacy", "modern"]), st.booleans())
def test_every_mismatch_makes_a_symptom(channel, pair, missing, strict_overflow):
    assert symptoms_of(TRIAL, [Mismatch((channel,), *pair, missing)], strict_overflow=strict_overflow)


def test_bytes_in_place_of_the_same_text_fail(bundle):
    files = {
        "modernize.toml": manifest('call = "f.py:f"\ninputs.n = { type = "integer", minimum = 0, maximum = 9 }'),
        "legacy/f.py": "def f(n):\n    return str(n)",
        "modern/f.py": "def f(n):\n    return str(n).encode()",
    }
    assert bundle.write(files).verify().finding["differences"][0]["path"] == "result"
