"""How the cases ended, in words."""

from typing import NamedTuple

from modernize.formats.report import CaseCounts
from modernize.reports.wording import STATES

_WORST_FIRST = {
    "differing": ("bad", "A finding stands for each."),
    "unexplained": ("bad", "They keep the run from passing."),
    "over_limit": ("warn", "They were not compared to the end."),
    "not_run": ("warn", "They were not compared."),
    "known": ("plain", ""),
    "accepted": ("plain", ""),
    "agreed": ("good", "They show no difference that counts."),
    "shrinking": ("plain", "They served to make a differing case smaller."),
}


class CaseState(NamedTuple):
    """How many cases ended in one way, with the colour and the words for it."""

    cases: int
    tone: str
    words: str
    meaning: str


def case_states(counts: CaseCounts | None) -> list[CaseState]:
    """Those in which some case ended, worst first. They add up to the total."""
    if counts is None:
        return []
    states = (
        CaseState(getattr(counts, state), tone, STATES[state], meaning)
        for state, (tone, meaning) in _WORST_FIRST.items()
    )
    return [each for each in states if each.cases]
