"""Compares the runs of a whole trial, step by step."""

from collections.abc import Mapping, Sequence

from modernize.engine.harness.prefixes import Prefix
from modernize.engine.harness.results import NOT_RUN
from modernize.engine.harness.shared_processes import has_only_one_ended
from modernize.engine.harness.subjects import Trial
from modernize.formats.trace import Trace
from modernize.oracles.differential import Judge
from modernize.oracles.io_errors import have_parted
from modernize.oracles.mismatch import Judgement, Mismatch


def judged_steps(
    judges: Mapping[str, Judge],
    trial: Trial,
    legacy: Sequence[Trace],
    modern: Sequence[Trace],
    agreed: Prefix | None = None,
) -> Judgement:
    """Compares the sides step by step, up to the first that differs. Later ones would differ because of it."""
    whole = Judgement()
    if agreed:
        whole.hidden.update(agreed.hidden)
    if legacy[-1] is NOT_RUN or modern[-1] is NOT_RUN:
        return whole
    for number in range(agreed.length if agreed else 0, len(legacy)):
        step = trial.steps[number]
        is_given_up = legacy[number].outcome.is_limit and modern[number].outcome.is_limit
        if is_given_up and legacy[number].outcome is not modern[number].outcome:
            break  # Which limit an endless run passes first is no behaviour.
        if number and legacy[number].cannot_share_process:
            break  # So the legacy side never ran these steps in one process.
        judgement = judges[step.operation].judge(step.inputs, legacy[number], modern[number])
        for rule, count in judgement.hidden.items():
            whole.hidden[rule._replace(operation=step.operation)] |= bool(count)
        if judgement.mismatches:
            for mismatch in judgement.mismatches:
                mismatch.step = number
            return Judgement(judgement.mismatches, judgement.category, whole.hidden)
        if is_given_up or have_parted(whole.hidden) or has_only_one_ended(legacy[number], modern[number]):
            break
    return whole


def variation_of(
    judges: Mapping[str, Judge], trial: Trial, first: Sequence[Trace], second: Sequence[Trace]
) -> list[Mismatch]:
    """How two runs of one side differ."""
    found = []
    for number, step in enumerate(trial.steps):
        for mismatch in judges[step.operation].variation(step.inputs, first[number], second[number]):
            mismatch.step = number
            found.append(mismatch)
    return found
