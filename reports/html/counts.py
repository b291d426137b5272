"""How the cases ended, in words."""

from typing import NamedTuple

from modernize.formats.report import CaseCounts

_STATES = {
    "differing": ("bad", "differed", "A finding stands for each."),
    "unexplained": ("bad", "differed, unexplained", "No finding stands for them."),
    "over_limit": ("warn", "passed a limit", "Both sides did, so they were not compared to the end."),
    "not_run": ("warn", "could not run", "The legacy side needs something that the sandbox lacks."),
    "known": ("plain", "differed as known", "The baseline has these differences."),
    "accepted": ("plain", "differed as accepted", "An `accept` of the manifest allows it."),
    "agreed": ("good", "agreed", "No difference that counts."),
}


class CaseState(NamedTuple):
    cases: int
    tone: str
    words: str
    meaning: str


def case_states(counts: CaseCounts | None) -> list[CaseState]:
    """Those in which some case ended, worst first. They add up to the total."""
    found = {state: cases for state, cases in counts or () if cases}
    states = [CaseState(found.pop(state), *said) for state, said in _STATES.items() if state in found]
    return [*(CaseState(cases, "warn", state.replace("_", " "), "") for state, cases in found.items()), *states]
