"""`spec extract`: reads a graph out of the legacy source, with no model and without running that source."""

import copy
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

from modernize.engine.events import Preparing, progress_to
from modernize.engine.extraction.assembly import Analyzed, Assembly, reached
from modernize.engine.extraction.outputs import channel_source, outputs_of, shared_channels
from modernize.engine.extraction.predicates import Prover, Survival
from modernize.engine.solver.witnesses import room_for_terms
from modernize.formats.bundle import Bundle
from modernize.formats.graph import MOST_ITEMS, Graph
from modernize.formats.operations import CheckedOperation
from modernize.languages.registry import all_languages, in_words, language_of
from modernize.languages.rules import NoEntry, RuleReader, traced
from modernize.languages.symbolic.analysis import Analysis, Given
from modernize.languages.symbolic.inputs import symbol
from modernize.sandboxes.choice import SandboxChoice, open_backend
from modernize.sandboxes.side import Side
from modernize.sandboxes.workshop import Workshop


@dataclass(frozen=True)
class Extraction:
    """A graph that was read from source."""

    graph: Graph
    notes: list[str]
    """What was left out, and why."""


def extract_graph(
    bundle: Bundle, *, sandbox: SandboxChoice = "auto", listener: Callable[[Preparing], None] | None = None
) -> Extraction:
    """Writes nothing, and needs no modern side. Raises BundleError, BuildError or SandboxError.

    A sandbox is opened only where the language's own tools read the source, or the side has a `build`.
    """
    if not language_of(name := bundle.manifest.legacy.runtime).has_rules:
        names = in_words([each for each in all_languages() if each.has_rules])
        mend = "Name the source's own runtime while you extract" if name == "none" else "Write bsg.json yourself"
        raise (bundle.place / "legacy" / "runtime").error(f"rules are read from {names}. {mend}.")
    bundle = copy.copy(bundle)
    bundle.will_run = False
    side = Side(bundle, "legacy", list(bundle.operations.values()))
    runtime = side.runtime
    with ExitStack() as sandboxes, room_for_terms():
        if side.language.needs_tools or runtime.keys.build:
            backend = open_backend(sandbox, progress_to(listener))
            sandboxes.callback(backend.close)
            runtime.build(Workshop(backend, backend.install(replace(runtime.toolchain(), image=runtime.keys.image))))
        reader = side.rule_reader
    return _extract_with(side, reader)


def _extract_with(side: Side, reader: RuleReader) -> Extraction:
    analyzed, notes = [], [f"{path} was left out: {reason}." for path, reason in reader.unread.items()]
    with room_for_terms():
        for operation in side.bundle.operations.values():
            try:
                analyzed.append(_analyze(side, operation, reader))
            except NoEntry:
                notes.append(f"{operation.name} was left out: its binding names no source file to start from.")
        assembly = Assembly(analyzed)
    notes += [f"{each.operation}: {note}" for each in analyzed for note in each.analysis.notes]
    if assembly.is_cut_short:
        notes.append(
            f"A graph holds {MOST_ITEMS:,} of each kind of thing, and the rest was left out. Split the bundle."
        )
    return Extraction(assembly.graph(), notes)


def _analyze(side: Side, operation: CheckedOperation, reader: RuleReader) -> Analyzed:
    bundle, domains = side.bundle, side.layouts(operation).inputs_of(operation).fields
    in_workflow = any(
        operation.name in (*workflow.operations, *(step.operation for step in workflow.setup))
        for workflow in bundle.manifest.workflows.values()
    )
    given = Given(operation, {name: symbol(name, domain) for name, domain in domains.items()}, in_workflow)
    analysis: Analysis = reader.analyze(given)
    if analysis.run.ran_out:
        analysis.notes.append("the code is too long to follow to its end, so some rules have no predicate.")
    guards = [
        guard
        for routine in reached(analysis.entry)[0]
        for guard in routine.guards
        if analysis.run.visits.get(guard.key)
    ]
    prover = Prover(analysis.run, outputs_of(bundle, given, analysis.run), _survival(bundle, given), len(guards))
    predicates = {
        guard: predicate
        for guard in guards
        if (predicate := traced(partial(prover.predicate, guard), None, analysis.notes))
    }
    return Analyzed(operation.name, analysis, predicates)


def _survival(bundle: Bundle, given: Given) -> Survival | None:
    shared, uncaught_exit = shared_channels(bundle, given), language_of(bundle.manifest.legacy.runtime).uncaught_exit
    if "error" in shared:
        return Survival(f"{channel_source('error', given)} is None", channel_source("error", given))
    if "status" in shared:
        return Survival(f"{channel_source('status', given)} < 500")
    if "exit" in shared and uncaught_exit is not None:
        return Survival(f"{channel_source('exit', given)} != {uncaught_exit}")
    return None
