"""`replay`: one case on both sides, in fresh processes."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from modernize.engine.bench import Bench, SideDoesNotBuildError
from modernize.engine.confirmation import Confirmer
from modernize.engine.events import Listener, Preparing
from modernize.engine.findings import build_finding, differences_of, notes_on, steps_of
from modernize.engine.notices import gap_notice, limit_notice, unsteadiness_of
from modernize.engine.opening import open_bundle
from modernize.engine.sandbox_gaps import gap_in
from modernize.engine.selection import Selection, load_known_case
from modernize.engine.subjects import Subject, Trial
from modernize.engine.without_legacy import NO_LEGACY_RUN, require_records
from modernize.formats.errors import Place
from modernize.formats.report import Notice, Replay
from modernize.sandboxes.choice import SandboxChoice, open_backend
from modernize.sandboxes.errors import SandboxError

if TYPE_CHECKING:
    from modernize.formats.graph_checks import CheckedGraph


def replay(
    bundle: str | os.PathLike[str],
    case: str | os.PathLike[str],
    *,
    modern: str | os.PathLike[str] | None = None,
    sandbox: SandboxChoice = "auto",
    listener: Listener | None = None,
) -> Replay:
    """Runs the case in that file. Raises BundleError if the call, the bundle or the case is wrong."""
    opened = open_bundle(bundle, modern, sandbox, listener)
    stored = load_known_case(opened, Path(case))
    graph = opened.graph()
    if not graph and opened.sides["legacy"].runtime == "none":
        require_records(opened, [stored])
    bench = Bench(Selection.of_case(opened, stored), jobs=1)
    backend = None
    try:
        backend = open_backend(sandbox, lambda task, line: listener(Preparing(task, line)) if listener else None)
        bench.build(backend)
        subject = bench.subject_of(stored)
        return _replayed(bench, subject, subject.read(stored, Place(str(case))), graph)
    except SideDoesNotBuildError as problem:
        if problem.side == "modern":
            return Replay(verdict="fail", category="fatal", differences=build_finding(problem.reason).differences)
        return Replay(verdict="inconclusive", problems=[Notice(name="legacy-does-not-build", message=str(problem))])
    except SandboxError as problem:
        return Replay(verdict="inconclusive", problems=[Notice(name="no-sandbox", message=str(problem))])
    finally:
        if backend:
            backend.close()
        bench.close()


def _replayed(bench: Bench, subject: Subject, trial: Trial, graph: "CheckedGraph | None") -> Replay:
    confirmer = Confirmer(bench, subject)
    result = confirmer.run_fresh(trial)
    problems = []
    if gap := gap_in(trial, result.traces["legacy"]):
        result.judgement.mismatches = [each for each in result.judgement.mismatches if each.step < gap.step]
        problems.append(gap_notice(subject, gap, trial))
    elif (step := result.step_over_a_limit()) is not None:
        problems.append(limit_notice(subject, result.traces[bench.first_side][step].outcome, trial))
    if result.judgement.mismatches:
        confirmer.check_legacy(replace(result, paces=confirmer.paces), result.traces["legacy"])
        result.judgement.mismatches = confirmer.steady_mismatches(result)
        problems += unsteadiness_of(subject, confirmer)
    differences = differences_of(result)
    hidden = dict.fromkeys(
        f"Hidden by {rule.key}: {rule.value}" for rule in result.judgement.hidden if rule.key != "whole-mask"
    )
    replayed = Replay(
        verdict="fail" if differences else "inconclusive" if problems else "pass",
        category=result.judgement.category if differences else None,
        steps=steps_of(result),
        differences=differences,
        notes=[*notes_on(result), *hidden, *(notice.message for notice in bench.bundle.warnings)],
        problems=problems,
    )
    if "legacy" not in bench.running:
        replayed = replayed.model_copy(update={"notes": [NO_LEGACY_RUN, *replayed.notes]})
    if not graph:
        return replayed
    from modernize.engine.spec.replayed_rules import with_the_graph  # Only a bundle with a graph pays for loading it.

    return with_the_graph(replayed, bench, subject, confirmer, result, graph)
