"""Puts a cause into the report's words."""

import json
import os.path
from collections.abc import Sequence

from modernize.engine.bench import Result
from modernize.engine.causes import Cause
from modernize.engine.clipping import clipped_difference, clipped_step, enough_of
from modernize.engine.exploration import Exploration
from modernize.engine.symptoms import texts_in
from modernize.formats.not_text import not_text_paths
from modernize.formats.paths import spell
from modernize.formats.report import Difference, Finding, ReplayedStep
from modernize.formats.trace import CHANNELS, Outcome, Trace
from modernize.formats.values import Html, Value, dump_json, to_stored
from modernize.oracles.diagnosis import diagnose
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.text import differing_lines, lines_of
from modernize.sandboxes.bindings.driver import Step
from modernize.sandboxes.cache import digest

_LONGEST_IN_A_MESSAGE = 80


def finding_of(exploration: Exploration, cause: Cause, *, is_php: bool) -> Finding:
    subject, spectrum, result = exploration.subject, exploration.spectrum, cause.smallest
    supplied = {text for step in result.trial.steps for text in texts_in(step.inputs)}
    rounded = spectrum.rounded(cause.evidence, cause.failing)
    # Two causes can have the same symptoms, if each shows on a boundary of its own.
    twins = [each for each in exploration.investigator.causes.found if each.symptoms == cause.symptoms]
    turn = next(number for number, each in enumerate(twins) if each is cause)
    differences = differences_of(result)
    notes = notes_on(result)
    if cause.is_intermittent:
        notes.append("The modern side does not do the same on every run, so a replay may need several tries.")
    return Finding(
        id=digest(subject.name, json.dumps(cause.symptoms), str(turn))[:6],
        category=result.judgement.category,
        case=subject.stored(result.trial),
        differences=differences,
        summary=f"{subject.name}: {differences[0].path}: {differences[0].message}",
        cases=cause.cases,
        notes=notes,
        diagnosis=diagnose(result.judgement.mismatches, supplied, is_php=is_php, rounded=rounded),
        suspects=spectrum.suspects(cause.evidence, cause.failing),
        steps=steps_of(result)[: result.judgement.mismatches[0].step + 1],
    )


def build_finding(reason: str) -> Finding:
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


def _step(step: Step, legacy: Trace, modern: Trace) -> ReplayedStep:
    old, new = _channels(legacy), _channels(modern)
    return ReplayedStep(
        operation=step.operation,
        inputs=to_stored(step.inputs),
        absent=list(step.absent),
        after_days=step.after_days,
        legacy=to_stored(old),
        modern=to_stored(new),
        not_text=not_text_paths({"inputs": step.inputs, "legacy": old, "modern": new}),
        is_html=any(isinstance(trace.channels.get("body"), Html) for trace in (legacy, modern)),
    )


def steps_of(result: Result) -> list[ReplayedStep]:
    steps = zip(result.trial.steps, result.traces["legacy"], result.traces["modern"], strict=True)
    return [clipped_step(_step(*each)) for each in steps]


def notes_on(result: Result) -> list[str]:
    mismatches = result.judgement.mismatches
    step = mismatches[0].step if mismatches else -1
    failures = ((side, traces[step].failure) for side, traces in result.traces.items())
    notes = [f"The {side} side failed: {to_stored(str(failure))}" for side, failure in failures if failure]
    return [*notes, *dict.fromkeys(each.caveat for each in mismatches if each.caveat)]


def differences_of(result: Result) -> list[Difference]:
    is_sequence = len(result.trial.steps) > 1
    return [difference_of(each, each.step + 1 if is_sequence else None) for each in result.judgement.mismatches]


def difference_of(mismatch: Mismatch, step: int | None = None) -> Difference:
    old, new = enough_of(mismatch.legacy), enough_of(mismatch.modern)
    whole = Difference(
        path=to_stored(" ".join(filter(None, [spell(mismatch.path), mismatch.element]))),
        legacy=to_stored(old),
        modern=to_stored(new),
        missing=mismatch.missing,
        step=step,
        message=to_stored(_message(mismatch, old, new)),
        place=to_stored(mismatch.field) or None,
        note=to_stored(mismatch.note) or None,
    )
    return clipped_difference(whole)


def _brief(value: Value, start: int = 0) -> str:
    text = (
        repr(value[start:])
        if isinstance(value, bytes)
        else dump_json(value[start:] if isinstance(value, str) else value)
    )
    text = "..." * bool(start) + text
    return text if len(text) <= _LONGEST_IN_A_MESSAGE else text[:_LONGEST_IN_A_MESSAGE] + "..."


def _message(mismatch: Mismatch, old: Value, new: Value) -> str:
    missing, where, start = mismatch.missing, mismatch.field, 0
    if isinstance(old, str | bytes) and isinstance(new, str | bytes):
        lines: Sequence[str] = lines_of(old)
        if len(lines) > 1 or len(lines_of(new)) > 1:
            same = os.path.commonprefix(["".join(lines), "".join(lines_of(new))])
            where = where or f"line {same.count(chr(10)) + 1}"
            old, new = next(differing_lines(old, new), (old, new))
            missing = "legacy" if old is None else "modern" if new is None else None
        if type(old) is type(new):
            start = max(len(os.path.commonprefix([old, new])) - _LONGEST_IN_A_MESSAGE // 2, 0)
    if missing:
        what = f"the {missing} side lacks {_brief(new if missing == 'legacy' else old)}"
    else:
        what = f"{_brief(old, start)} against {_brief(new, start)}"
    return (f"{where}: " if where else "") + what + (f" ({mismatch.note})" if mismatch.note else "")
