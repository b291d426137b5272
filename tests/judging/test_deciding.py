"""The deciding function against the claims of each exit code."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modernize.engine.verdict import OperationSummary, RunSummary, decide
from modernize.formats.report import CaseCounts

ALLOWED = ("agreed", "accepted", "known", "shrinking")
FORBIDDEN = sorted(CaseCounts.model_fields.keys() - set(ALLOWED))

seldom = st.sampled_from([0] * 12 + [1, 7])
counts = st.builds(
    CaseCounts, **dict.fromkeys(ALLOWED, st.sampled_from([0, 1, 50])), **dict.fromkeys(FORBIDDEN, seldom)
)
gates = st.sampled_from(["met", "met", "not-asked", "missed", "unmeasured"])
operations = st.builds(OperationSummary, counts, st.sampled_from([True] * 5 + [False]), gates)
clean_counts = st.builds(CaseCounts, agreed=st.integers(1, 99), **dict.fromkeys(ALLOWED[1:], st.integers(0, 9)))
clean_operations = st.builds(OperationSummary, clean_counts, st.just(True), st.sampled_from(["met", "not-asked"]))


def summed(parts, lost=0, findings=0, problems=0):
    whole = sum((each.counts for each in parts), CaseCounts())
    return RunSummary(whole.total + lost, whole, parts, findings, problems)


summaries = st.builds(summed, st.lists(operations | clean_operations, max_size=3), seldom, seldom, seldom)
clean_summaries = st.builds(summed, st.lists(clean_operations, min_size=1, max_size=4))


@given(summaries)
def test_each_verdict_claims_no_more_than_the_summary_shows(summary):
    verdict = decide(summary)
    assert (verdict == "fail") == (summary.new_findings > 0)
    if verdict == "pass":
        assert sum(getattr(summary.counts, state) for state in ALLOWED) == summary.cases > 0
        assert not summary.problems
        for operation in summary.operations:
            assert operation.counts.agreed + operation.counts.accepted + operation.counts.known > 0
            assert operation.did_real_work
            assert operation.gate not in ("missed", "unmeasured")


@given(clean_summaries)
def test_a_run_with_nothing_against_it_passes(summary):
    assert decide(summary) == "pass"


@pytest.mark.parametrize("state", FORBIDDEN)
@given(summary=clean_summaries)
def test_one_case_that_was_not_compared_or_explained_takes_the_pass(summary, state):
    first, *rest = summary.operations
    spoiled = replace(first, counts=first.counts + CaseCounts(**{state: 1}))
    assert decide(summed([spoiled, *rest])) == "inconclusive"


@pytest.mark.parametrize(
    "doubt", [{"did_real_work": False}, {"gate": "missed"}, {"gate": "unmeasured"}, {"counts": CaseCounts(shrinking=3)}]
)
@given(summary=clean_summaries)
def test_one_operation_in_doubt_takes_the_pass_whatever_the_others_show(summary, doubt):
    assert decide(summed([*summary.operations, replace(summary.operations[0], **doubt)])) == "inconclusive"


@given(clean_summaries, st.sampled_from([-1, 1]))
def test_counts_that_do_not_add_up_take_the_pass(summary, lost):
    assert decide(summed(summary.operations, lost)) == "inconclusive"


def test_an_empty_run_does_not_pass():
    assert decide(summed([])) == "inconclusive"
