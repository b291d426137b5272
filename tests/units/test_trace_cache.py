"""The form in which the cache keeps a case's results."""

from hypothesis import given
from hypothesis import strategies as st

from modernize.formats.trace import Outcome
from modernize.sandboxes.jobs import Entry, JobResult
from modernize.sandboxes.trace_cache import pack, unpack

CONTENTS = st.builds(bytes.__mul__, st.binary(max_size=8), st.sampled_from([1, 500]))
RESULTS = st.builds(
    JobResult,
    outcome=st.sampled_from(Outcome),
    status=st.integers(0, 255),
    stdout=CONTENTS,
    probes=CONTENTS,
    files=st.dictionaries(st.text(max_size=4), st.builds(Entry, CONTENTS), max_size=2),
)


@given(st.lists(RESULTS, max_size=3))
def test_results_come_back_as_they_were_whether_or_not_they_are_compressed(results):
    assert unpack(pack(results)) == results
