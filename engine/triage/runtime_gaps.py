"""Tells when either side's runtime, and not its code, may have made a case differ: by an extension or by its width."""

from collections.abc import Iterator, Mapping

from modernize.engine.harness.results import TrialResult
from modernize.engine.triage.sandbox_gaps import Gap, complaints, gap_in
from modernize.formats.manifest import SideName
from modernize.formats.values import to_stored
from modernize.oracles.narrow_integers import has_narrow_integers, narrow_cause
from modernize.sandboxes.side import Side

_LONGEST_QUOTE = 240
_WIDER = 'Set `runtime = "php5.6"` under [{side}], which has 64 bits, or keep such cases out with `assume`.'


def gap_of(result: TrialResult, sides: Mapping[SideName, Side]) -> Gap | None:
    """The earliest of any kind. Of those in one step, the one with the most exact mend."""
    gaps = [*_lacking_extensions(result, sides), gap_in(result.trial, result.traces["legacy"], result.traces["modern"])]
    first = min(filter(None, [*gaps, *_narrow_integers(result, sides)]), key=lambda gap: gap.step, default=None)
    # Of a step with a call that nothing answers, only the calls up to that one were compared.
    if first and first.kind == "stub" and any(each.step == first.step for each in result.judgement.mismatches):
        return None
    return first


def _lacking_extensions(result: TrialResult, sides: Mapping[SideName, Side]) -> Iterator[Gap]:
    for name, side in sides.items():
        for number, trace in enumerate(result.traces[name]):
            # A constant that is only warned of may never be used.
            is_suspect = trace.failed or trace.channels.get("exit") or (trace.warnings and result.judgement.mismatches)
            if is_suspect and not trace.is_recorded:
                for line in (line for text in complaints(trace) for line in text.splitlines()):
                    if mend := side.runtime.mend_for_lack(line):
                        yield Gap("extension", number, to_stored(line.strip()[:_LONGEST_QUOTE]), name, mend)


def _narrow_integers(result: TrialResult, sides: Mapping[SideName, Side]) -> Iterator[Gap]:
    """Only where the sides differ, and all that differs in the first such step can be explained so."""
    if not (mismatches := result.judgement.mismatches):
        return
    step = mismatches[0].step
    first = [each for each in mismatches if each.step == step]
    inputs = [each.inputs for each in result.trial.steps[: step + 1]]
    for name, side in sides.items():
        own, other = result.traces[name], result.traces["modern" if name == "legacy" else "legacy"]
        # No number makes the other side call what does not exist.
        is_other_broken = bool((failure := other[step].failure) and failure.is_fatal)
        is_narrow = has_narrow_integers(side.runtime.keys) and not own[step].is_recorded
        if is_narrow and not is_other_broken and (cause := narrow_cause(first, inputs, own[: step + 1])):
            yield Gap("integers", step, cause, name, _WIDER.format(side=name))
