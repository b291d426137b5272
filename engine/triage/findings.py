"""Puts a cause into the report's words."""

import json
from collections.abc import Sequence
from dataclasses import replace

from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject
from modernize.engine.search.exploration import Exploration
from modernize.engine.triage.causes import Cause
from modernize.engine.triage.clipping import LONGEST_VALUE, clipped_difference, clipped_step, enough_of
from modernize.engine.triage.crashes import crash_in, crash_in_words
from modernize.engine.triage.divergences import divergence_of
from modernize.engine.triage.messages import SIDE_NAMES, message_of, twin_of
from modernize.engine.triage.needs import needs_of
from modernize.engine.triage.order import note_on_order
from modernize.engine.triage.spectrum import Spectrum
from modernize.engine.triage.symptoms import contrasts_of
from modernize.formats.journeys import described
from modernize.formats.not_text import not_text_paths
from modernize.formats.paths import spell
from modernize.formats.raw_bytes import stored_inputs
from modernize.formats.report import Difference, Finding, ReplayedStep
from modernize.formats.script_text import statements_of
from modernize.formats.trace import CHANNELS, Outcome, Trace
from modernize.formats.values import Html, Value, to_stored
from modernize.oracles.diagnosis import diagnose
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.moves import with_moves_named
from modernize.sandboxes.bindings.driver import Step
from modernize.sandboxes.cache import digest


def finding_of(exploration: Exploration, cause: Cause, *, compares_loosely: bool) -> Finding:
    subject, spectrum, result = exploration.subject, exploration.spectrum, cause.smallest
    # Two causes can have the same symptoms, if each shows on a boundary of its own.
    alike = [each for each in exploration.triage.investigator.causes.found if each.symptoms == cause.symptoms]
    ordinal = next(number for number, each in enumerate(alike) if each is cause)
    differences = differences_of(result)
    notes = notes_on(result)
    if cause.reordered_input:
        notes.append(
            f"The modern side takes the items of {cause.reordered_input} in an order of its own: "
            "given in that order, the sides agree."
        )
    if cause.order_rules:
        operation = result.trial.steps[result.judgement.mismatches[0].step].operation
        notes.append(note_on_order(cause.order_rules, operation, exploration.manifest))
    if cause.is_intermittent:
        notes.append("The modern side does not do the same on every run, so a replay may need several tries.")
    crash = crash_in(result)
    headline = crash_in_words(crash) if crash else f"{differences[0].path}: {differences[0].message}"
    if not crash and (site := result.judgement.mismatches[0].site):
        headline = f"{site}, {headline}"  # A library's one operation does not tell which function it is.
    return Finding(
        id=digest(subject.name, json.dumps(cause.symptoms), str(ordinal))[:6],
        category=result.judgement.category,
        case=subject.stored(result.trial),
        differences=differences,
        summary=f"{subject.name}: {headline}",
        crash=crash,
        cases=cause.cases,
        strategy=cause.strategy,
        needs=needs_of(cause.observation.unusual, result.trial, subject, exploration.manifest),
        stdin=_stdin(subject, result.trial.steps[0]),
        notes=notes,
        diagnosis=None
        if crash or cause.order_rules
        else _diagnosis(cause, spectrum, compares_loosely=compares_loosely),
        suspects=spectrum.suspects(cause.observation, cause.failing),
        steps=steps_of(result)[: result.judgement.mismatches[0].step + 1],
    )


def _stdin(subject: Subject, step: Step) -> str | None:
    """A user who gave samples knows the input as a text, and may never have seen the template."""
    binding = subject.operations[0].bindings.get("legacy")
    if not (subject.samples and binding and binding.stdin) or "sample" in step.conditions:
        return None
    text = binding.stdin({"previous": None, **step.inputs})
    return text if len(text) <= LONGEST_VALUE and isinstance(to_stored(text), str) else None


def _diagnosis(cause: Cause, spectrum: Spectrum, *, compares_loosely: bool) -> str | None:
    trial = cause.smallest.trial
    first = contrasts_of(trial, cause.smallest.judgement.mismatches)[0]
    others = cause.divergences.at(first.symptom.place)
    return diagnose(
        divergence_of(trial, first),
        others,
        spectrum.clues(cause.observation, cause.failing),
        compares_loosely=compares_loosely,
    )


def finding_of_failed_build(reason: str) -> Finding:
    difference = Difference(path="build", modern=reason, message="the modern side does not build")
    return Finding(
        id=digest("build")[:6],
        category="fatal",
        case=None,
        differences=[difference],
        summary="the modern side does not build",
    )


def _channels(trace: Trace) -> dict[str, Value]:
    ending = {} if trace.outcome is Outcome.FINISHED else {"outcome": str(trace.outcome)}
    channels = dict(trace.channels)
    if isinstance(files := channels.get("files"), dict):
        channels["files"] = {name: enough_of(content) for name, content in files.items()}
    return ending | {name: channels[name] for name in CHANNELS if name in channels}


def _step(step: Step, legacy: Trace, modern: Trace, action: str | None) -> ReplayedStep:
    inputs = step.inputs.get("fields", {}) if action else step.inputs
    old, new = _channels(legacy), _channels(modern)
    return ReplayedStep(
        operation=step.operation,
        action=to_stored(action),
        inputs=stored_inputs(inputs),
        absent=list(step.absent),
        after_days=step.after_days,
        conditions=to_stored(dict(step.conditions)),
        legacy=to_stored(old),
        modern=to_stored(new),
        not_text=not_text_paths({"inputs": inputs, "legacy": old, "modern": new}),
        is_html=any(isinstance(trace.channels.get("body"), Html) for trace in (legacy, modern)),
    )


def steps_of(result: TrialResult) -> list[ReplayedStep]:
    steps = zip(result.trial.steps, result.traces["legacy"], result.traces["modern"], _actions(result), strict=True)
    return [clipped_step(_step(*each)) for each in steps]


def _actions(result: TrialResult) -> Sequence[str | None]:
    """Each step of a journey or a script in words."""
    steps = result.trial.steps
    if steps[0].line:
        return statements_of(tuple(step.line for step in steps if step.line))
    return [described(step.inputs) if result.trial.is_journey else None for step in steps]


def notes_on(result: TrialResult) -> list[str]:
    mismatches = result.judgement.mismatches
    step = mismatches[0].step if mismatches else -1
    failures = ((side, traces[step].failure) for side, traces in result.traces.items())
    return [f"The {side} side failed: {to_stored(str(failure))}" for side, failure in failures if failure]


def differences_of(result: TrialResult) -> list[Difference]:
    is_sequence = len(result.trial.steps) > 1
    mismatches = result.judgement.mismatches
    differences = [
        difference_of(each, each.step + 1 if is_sequence else None, twin=twin_of(each, mismatches))
        for each in mismatches
    ]
    return with_moves_named(differences)


def difference_of(
    mismatch: Mismatch, step: int | None = None, *, twin: Value = None, names: tuple[str, str] = SIDE_NAMES
) -> Difference:
    """`twin` is the record that the other side has in place of a missing one. `names` say who gave the two values."""
    old, new = enough_of(mismatch.legacy), enough_of(mismatch.modern)
    whole = Difference(
        path=to_stored(" ".join(filter(None, [spell(mismatch.path), mismatch.element]))),
        legacy=to_stored(old),
        modern=to_stored(new),
        missing=mismatch.missing,
        step=step,
        message=to_stored(message_of(replace(mismatch, legacy=old, modern=new), twin, names)),
        place=to_stored(mismatch.field) or None,
        note=to_stored(mismatch.note) or None,
        text_rules=mismatch.text_rules,
    )
    return clipped_difference(whole)
