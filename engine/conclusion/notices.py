"""The problems and warnings of one search, in words. Each gives its cause, a case where there is one, and the mend."""

from collections.abc import Iterator

from modernize.engine.harness.journey_subject import JourneySubject
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.search.exploration import Exploration
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.findings import difference_of
from modernize.engine.triage.sandbox_gaps import Gap
from modernize.formats.report import Notice
from modernize.formats.trace import Outcome
from modernize.formats.values import to_stored

_MOST_WARNINGS_LISTED = 20
"""Different texts, the commonest first. A warning that quotes an input is a new text for every case."""
_MOST_PLACES = 6
"""Named in one sentence. The mend is the same for all."""
_NEARLY_ALL, _FEWEST_FOR_A_SHARE = 0.95, 20
"""When cases count as ending alike. With less of either, a function that rightly has one usual answer is doubted."""
_SETTING_OF = {Outcome.TIMED_OUT: "timeout", Outcome.FLOODED: "output", Outcome.OUT_OF_MEMORY: "memory"}


def _notice(subject: Subject, name: str, message: str, case: Trial | None = None) -> Notice:
    return Notice(name=name, operation=subject.name, message=message, case=case and subject.stored(case))


def _cases(count: int) -> str:
    return "1 case" if count == 1 else f"{count:,} cases"


def unsteadiness_of(subject: Subject, confirmer: Confirmer) -> Iterator[Notice]:
    if by_luck := [each for each in confirmer.unsteady.values() if each.luck]:
        seeds = min(each.luck.seeds for each in by_luck if each.luck)
        differences = [difference_of(each.mismatch) for each in by_luck]
        yield Notice(
            name="unsteady-legacy",
            operation=subject.name,
            message=f"The sides use their random numbers in different ways, and so differ at {differences[0].path}: "
            f"{differences[0].message}. {seeds} other seeds did not show the port to be wrong, nor can they "
            "show it to be right. Draw in the same way, or leave that out with `compare.mask` or `compare.ignore`.",
            paths=[difference.path for difference in differences],
            case=subject.stored(by_luck[0].trial),
        )
    if unsteady := [each for each in confirmer.unsteady.values() if not each.luck]:
        differences = [difference_of(each.mismatch, names=("one run's", "another's")) for each in unsteady]
        yield Notice(
            name="unsteady-legacy",
            operation=subject.name,
            message=f"The legacy side disagrees with itself at {differences[0].path}: {differences[0].message}. "
            "That is not held against the port. Leave it out with `compare.mask` or `compare.ignore`.",
            paths=[difference.path for difference in differences],
            case=subject.stored(unsteady[0].trial),
        )


def gap_notice(subject: Subject, gap: Gap, trial: Trial) -> Notice:
    if gap.kind == "offer":
        message = f"The legacy side does not offer {gap.quote} at step {gap.step + 1} of a saved journey. {gap.mend}"
        return _notice(subject, "step-not-offered", message, trial)
    message = f"The {gap.side} side needs something that the sandbox lacks, so nothing is known beyond it: {gap.quote}"
    if gap.kind == "integers":
        message = f"The sides differ, but the {gap.side} side's 32-bit integers may be the cause: {gap.quote}."
    notice = _notice(subject, "sandbox-lacks", f"{message}\n{gap.mend}", trial)
    return notice.model_copy(update={"operation": trial.steps[gap.step].operation})


def limit_notice(subject: Subject, outcome: Outcome, trial: Trial, who: str = "Both sides") -> Notice:
    message = (
        f"{who} {outcome}, also without probes, so the case was not compared to its end. "
        f"Raise `run.{_SETTING_OF[outcome]}`, or keep such cases out with `assume`."
    )
    return _notice(subject, "both-passed-a-limit", message, trial)


def problems_of(exploration: Exploration) -> Iterator[Notice]:
    """What keeps any run from passing, even one that only checks a graph against the legacy side."""
    subject = exploration.subject
    yield from unsteadiness_of(subject, exploration.confirmer)
    if exploration.account.false_start and not exploration.account.has_legacy_finished:
        trace = exploration.account.false_start.traces["legacy"][0]
        if trace.outcome.is_limit:
            mend = f"Check that its input lets it end, or raise `run.{_SETTING_OF[trace.outcome]}`."
            message = f"The legacy side {trace.outcome} on every case, and never finished. {mend}"
        else:
            reason = to_stored(trace.failure and trace.failure.message)
            mends = (gap.mend for gap, _ in exploration.account.gaps.values())
            message = f"The legacy side does not start on any case: {reason}\n{next(mends, '')}".strip()
        yield _notice(subject, "legacy-does-not-run", message, exploration.account.false_start.trial)
    if exploration.stopped == "exhausted" and not exploration.searched:
        message = "No input was found that meets `assume`. Loosen it, narrow the inputs towards it, or save a case."
        yield _notice(subject, "no-cases", message)


def uncompared_cases(exploration: Exploration) -> Iterator[Notice]:
    """One for each reason why a case did not come to a comparison that stands."""
    subject, confirmer, account = exploration.subject, exploration.confirmer, exploration.account
    if not account.has_legacy_finished:
        return  # `legacy-does-not-run` says it all.
    who = "Both sides" if len(confirmer.running) > 1 else f"The {account.side} side"
    for outcome, trial in account.limits.items():
        yield limit_notice(subject, outcome, trial, who)
    for gap, trial in account.gaps.values():
        yield gap_notice(subject, gap, trial)
    if confirmer.unreproduced:
        message = (
            f"The sides differed in {_cases(len(confirmer.unreproduced))}, and agreed when those ran again. "
            "The legacy side held still, so look in the port for a race, a clock or chance."
        )
        yield _notice(subject, "not-reproduced", message, confirmer.unreproduced[0])


def sameness_of(exploration: Exploration, *, is_total: bool = False) -> Iterator[Notice]:
    """Where nearly all cases ended alike or, with `is_total`, all."""
    endings = exploration.account.endings
    total = endings.total()
    if total < _FEWEST_FOR_A_SHARE or not exploration.account.has_legacy_finished:
        return
    [(ending, count)] = endings.most_common(1)
    if count >= (1 if is_total else _NEARLY_ALL) * total:
        how = to_stored(ending.partition("\0")[0])
        message = (
            f"{count} of the first {total} cases ended on the {exploration.account.side} side with {how}, "
            "which proves little. Narrow the inputs to what it accepts, or save a case that it does."
        )
        yield _notice(exploration.subject, "same-rejection", message)


def warnings_of(exploration: Exploration) -> Iterator[Notice]:
    """What a reader should know, and what cannot make a verdict wrong."""
    subject, confirmer = exploration.subject, exploration.confirmer
    if exploration.stopped == "limits" and exploration.account.has_legacy_finished:
        message = f"The search ended after {exploration.searched} cases: too many passed a limit."
        yield _notice(subject, "stopped-early", message)
    if isinstance(subject, JourneySubject) and subject.unused_values and exploration.stopped != "fail-fast":
        names = ", ".join(f"`{name}`" for name in subject.unused_values)
        message = f"No field that the search came to is called {names}. Give `values` a field's label or its name."
        yield _notice(subject, "unused-value", message)
    for side in sorted(confirmer.slowed):
        message = f"The {side} side keeps state between cases, so it was started anew for each."
        yield _notice(subject, "cold-start", message)
    for side in sorted(confirmer.unprobed):
        message = f"Probes changed what the {side} side did, so it went on unguided and unmeasured."
        yield _notice(subject, "no-probes", message)
    for side, count in sorted(confirmer.limits_from_probes.items()):
        later = "" if confirmer.modes[side].probed else ", as were all later ones"
        message = f"Probes took the {side} side past a limit in {_cases(count)}. Those were compared without{later}."
        yield _notice(subject, "no-probes", message)
    if places := exploration.private_comparisons():
        message = (
            f"No case matched the value from a private file that is compared at {', '.join(places[:_MOST_PLACES])}. "
            "The search copies no such value. Put a made-up one in that file, and save a case that has it."
        )
        yield _notice(subject, "private-value", message)
    if count := exploration.triage.investigator.passed_over:
        message = f"{count} more differing cases were not looked into. Mend these and run again."
        yield _notice(subject, "more-causes", message)
    # A port moves its code, so the place of a warning does not tell it from the old one.
    known = {text.rsplit(" in ", 1)[0] for text in exploration.account.warnings["legacy"]}
    counts = exploration.account.warnings["modern"].most_common()
    only_modern = [(text, count) for text, count in counts if text.rsplit(" in ", 1)[0] not in known]
    only = "only " if len(confirmer.running) > 1 else ""
    for text, count in only_modern[:_MOST_WARNINGS_LISTED]:
        yield _notice(subject, "modern-warning", f"In {count} cases, {only}the modern side warned: {to_stored(text)}")
