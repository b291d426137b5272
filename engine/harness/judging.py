"""Compares the runs of a whole trial, step by step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from modernize.engine.harness.prefixes import Prefix
from modernize.engine.harness.results import NOT_RUN
from modernize.engine.harness.shared_processes import has_only_one_ended
from modernize.engine.harness.subjects import Trial
from modernize.formats.trace import Trace
from modernize.oracles.differential import Judge
from modernize.oracles.io_errors import have_parted
from modernize.oracles.mismatch import Judgement, Mismatch, built_in


def has_parted(trial: Trial, mismatches: Sequence[Mismatch]) -> bool:
    """Whether later steps would differ because of these."""
    if trial.is_journey:
        return not all(each.is_of_appearance for each in mismatches)
    return bool(mismatches) and (trial.has_leftovers or not all(each.is_in_a_page for each in mismatches))


def judged_steps(
    judges: Mapping[str, Judge],
    trial: Trial,
    legacy: Sequence[Trace],
    modern: Sequence[Trace],
    agreed: Prefix | None = None,
) -> Judgement:
    """Compares the sides step by step, up to the one in which they part."""
    whole = Judgement()
    if agreed:
        whole = replace(agreed.judgement, hidden=agreed.judgement.hidden.copy())
    if legacy[-1] is NOT_RUN or modern[-1] is NOT_RUN:
        return whole
    for number in range(agreed.length if agreed else 0, len(legacy)):
        step = trial.steps[number]
        is_given_up = legacy[number].outcome.is_limit and modern[number].outcome.is_limit
        if is_given_up and legacy[number].outcome is not modern[number].outcome:
            break  # Which limit an endless run passes first is no behaviour.
        if number and legacy[number].cannot_share_process:
            break  # So the legacy side never ran these steps in one process.
        if stop := legacy[number].script_stop:
            rule = built_in(stop.replace(" ", "-"), Mismatch(("error",), str(legacy[number].failure), None))
            whole.hidden[rule._replace(operation=step.operation)] = 1
            break
        judgement = judges[step.operation].judge(step.inputs, legacy[number], modern[number])
        for rule, count in judgement.hidden.items():
            whole.hidden[rule._replace(operation=step.operation)] |= bool(count)
        if judgement.mismatches:
            for mismatch in judgement.mismatches:
                mismatch.step = number
            _name_the_site(judgement.mismatches, legacy[number], modern[number])
            whole.categories = {**whole.categories, number: judgement.category}
            whole.narrow_to([*whole.mismatches, *judgement.mismatches])
            if has_parted(trial, judgement.mismatches):
                break
        if is_given_up or have_parted(whole.hidden) or has_only_one_ended(legacy[number], modern[number]):
            break
        if legacy[number].lacks_offer != modern[number].lacks_offer:
            break  # The offer is ignored, and the sides are now on different pages.
        if modern[number].script_stop:
            break  # The legacy side refused the line with the same error.
    return whole


def _name_the_site(mismatches: Sequence[Mismatch], legacy: Trace, modern: Trace) -> None:
    """A library is one operation, whose faults are told apart by what was called, or by where the port failed."""
    for mismatch in mismatches if legacy.site and not (modern.failure and modern.failure.place) else ():
        mismatch.site = legacy.site


def variation_of(
    judges: Mapping[str, Judge], trial: Trial, first: Sequence[Trace], second: Sequence[Trace]
) -> list[Mismatch]:
    """How two runs of one side differ."""
    found = []
    for number, step in enumerate(trial.steps):
        if first[number].script_stop or second[number].script_stop:
            break
        for mismatch in judges[step.operation].variation(step.inputs, first[number], second[number]):
            mismatch.step, mismatch.site = number, first[number].site
            found.append(mismatch)
    return found
