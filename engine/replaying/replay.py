"""`replay`: one case on both sides, in fresh processes."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from modernize.engine.conclusion.notices import gap_notice, limit_notice, unsteadiness_of
from modernize.engine.conclusion.without_legacy import NO_LEGACY_RUN, require_records
from modernize.engine.events import Listener, progress_to
from modernize.engine.harness.harness import Harness, SideDoesNotBuildError
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.selection import Selection, checked_case
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.opening import open_bundle
from modernize.engine.options import refuse_with_base
from modernize.engine.replaying.table_changes import table_changes
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.crashes import crash_in
from modernize.engine.triage.findings import differences_of, finding_of_failed_build, notes_on, steps_of
from modernize.engine.triage.runtime_gaps import gap_of
from modernize.engine.triage.screenshots import screenshots_of
from modernize.formats.cases import load_case
from modernize.formats.errors import BundleError, Place
from modernize.formats.manifest import SIDES
from modernize.formats.report import Notice, Replay, ReplayedStep, Verdict
from modernize.formats.trace import Trace
from modernize.formats.values import to_stored
from modernize.oracles.mismatch import WHOLE_MASK
from modernize.sandboxes.choice import SandboxChoice, open_backend
from modernize.sandboxes.errors import SandboxError

if TYPE_CHECKING:
    from modernize.formats.graph_checks import CheckedGraph


def replay(
    bundle: str | os.PathLike[str],
    case: str | os.PathLike[str],
    *,
    modern: str | os.PathLike[str] | None = None,
    base: str | None = None,
    sandbox: SandboxChoice = "auto",
    listener: Listener | None = None,
) -> Replay:
    """Runs the case in that file. Raises BundleError if the call, the bundle or the case is wrong."""
    # The case may come through a pipe, which can be read only once.
    loaded = cache(partial(load_case, Path(case)))
    if base is None:
        opened = open_bundle(bundle, modern, sandbox, listener, lambda: [each.operation for each in loaded().all_steps])
    else:
        from modernize.engine.changes.comparison import bundle_for_a_case  # Only a change pays for loading it.

        refuse_with_base(modern=modern)
        opened = bundle_for_a_case(Path(bundle), base, loaded(), sandbox, progress_to(listener))
    stored = checked_case(opened, loaded(), Place(str(case)))
    graph = opened.graph()
    if not graph and opened.sides["legacy"].runtime == "none":
        require_records(opened, [stored])
    harness = Harness(Selection.of_case(opened, stored), jobs=1)
    backend = None
    try:
        backend = open_backend(sandbox, progress_to(listener))
        harness.build(backend)
        subject = harness.subject_of(stored)
        return _replayed(harness, subject, subject.read(stored, Place(str(case))), graph)
    except SideDoesNotBuildError as problem:
        if problem.side == "modern":
            return Replay(
                verdict="fail", category="fatal", differences=finding_of_failed_build(problem.reason).differences
            )
        return Replay(verdict="inconclusive", problems=[Notice(name="legacy-does-not-build", message=str(problem))])
    except SandboxError as problem:
        return Replay(verdict="inconclusive", problems=[Notice(name="no-sandbox", message=str(problem))])
    finally:
        if backend:
            backend.close()
        harness.close()


def _replayed(harness: Harness, subject: Subject, trial: Trial, graph: "CheckedGraph | None") -> Replay:
    confirmer = Confirmer(harness, subject)
    result = confirmer.run_fresh(trial)
    problems = []
    if gap := gap_of(result, harness.running):
        result.judgement.mismatches = [each for each in result.judgement.mismatches if each.step < gap.step]
        problems.append(gap_notice(subject, gap, trial))
    elif (step := result.step_over_a_limit()) is not None:
        problems.append(limit_notice(subject, result.traces[harness.reference_side][step].outcome, trial))
    elif not result.judgement.mismatches and all(map(_gave_no_response, result.traces["legacy"])):
        message = f"Neither side sent a response, so nothing was compared: {result.traces['legacy'][0].failure}"
        problems.append(Notice(name="legacy-always-fails", operation=subject.name, message=to_stored(message)))
    if result.judgement.mismatches:
        confirmer.check_legacy(replace(result, modes=confirmer.modes), result.traces["legacy"])
        result.judgement.narrow_to(confirmer.steady_mismatches(result))
        problems += unsteadiness_of(subject, confirmer)
    differences = differences_of(result)
    if differences:
        for later in _later_differences(harness, confirmer, result, gap.step if gap else len(trial.steps)):
            differences += differences_of(later)
    hidden = dict.fromkeys(
        f"Hidden by {rule.key}: {rule.value}" for rule in result.judgement.hidden if rule.key != WHOLE_MASK
    )
    verdict: Verdict = "inconclusive" if problems else "pass"
    replayed = Replay(
        verdict="fail" if differences else verdict,
        category=result.judgement.category if differences else None,
        steps=_with_table_changes(harness, result),
        crash=crash_in(result),
        screenshots=screenshots_of(harness, result),
        differences=differences,
        notes=[*notes_on(result), *hidden, *(notice.message for notice in harness.bundle.warnings)],
        problems=problems,
    )
    if "legacy" not in harness.running:
        replayed = replayed.model_copy(update={"notes": [NO_LEGACY_RUN, *replayed.notes]})
    if not graph:
        return replayed
    from modernize.engine.spec.replayed_rules import with_the_graph  # Only a bundle with a graph pays for loading it.

    return with_the_graph(replayed, harness, subject, confirmer, result, graph)


def _gave_no_response(trace: Trace) -> bool:
    return trace.lacks_offer or ("status" in trace.channels and trace.channels["status"] is None)


def _later_differences(harness: Harness, confirmer: Confirmer, result: TrialResult, end: int) -> Iterator[TrialResult]:
    """The result as each step after the first that differs would have it. A search stops at the first."""
    trial, (legacy, modern) = result.trial, (result.traces[side] for side in SIDES)
    for number in range(result.judgement.mismatches[0].step + 1, end):
        if legacy[number - 1].outcome.is_limit or modern[number - 1].outcome.is_limit:
            return  # What a stopped step left for the next is chance.
        # The verdict stands by now, so a step that the manifest's expressions cannot read only goes unshown.
        with contextlib.suppress(BundleError):
            judgement = harness.judge(replace(trial, steps=[trial.steps[number]]), [legacy[number]], [modern[number]])
            for mismatch in judgement.mismatches:
                mismatch.step = number
            judgement.mismatches = confirmer.steady_mismatches(replace(result, judgement=judgement))
            yield replace(result, judgement=judgement)


def _with_table_changes(harness: Harness, result: TrialResult) -> list[ReplayedStep]:
    steps = steps_of(result)
    for side in SIDES:
        changes = table_changes(harness.seeded_tables(side), result.traces[side])
        for number, own in enumerate(changes):
            if own is not None:
                steps[number] = steps[number].model_copy(update={"changes": {**steps[number].changes, side: own}})
    return steps
