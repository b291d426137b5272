"""Runs given cases, and evaluates a graph's rules on what they gave."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject
from modernize.engine.options import RunOptions
from modernize.engine.running import Run
from modernize.formats import Case, Graph, Report
from modernize.formats.bundle import Bundle
from modernize.formats.graph_checks import CheckedGraph
from modernize.formats.manifest import SideName
from modernize.oracles.contracts import Reading, Spelling, judge_contract
from modernize.oracles.mismatch import Mismatch
from modernize.sandboxes.choice import SandboxChoice
from modernize.sandboxes.errors import SandboxError

_AS_COBOL_SPELLS = Spelling(numbers_as_text=True, padded_text=True)
_NOT_THE_PORTS_DOING = {"no-sandbox", "legacy-does-not-build", "legacy-does-not-run", "unsteady-legacy"}


def key_of(stored: Mapping[str, object]) -> str:
    return json.dumps({"operation": stored["operation"], "inputs": stored["inputs"]}, sort_keys=True)


@dataclass
class Observed:
    results: dict[str, TrialResult] = field(default_factory=dict)
    agreeing: set[str] = field(default_factory=set)

    def add(self, subject: Subject, result: TrialResult, mismatches: list[Mismatch]) -> None:
        if (key := key_of(subject.stored(result.trial))) not in self.results:
            self.results[key] = result
            self.agreeing |= set() if mismatches else {key}


def observe(
    folder: Path, cases: Sequence[Case], sandbox: SandboxChoice, only: SideName | None
) -> tuple[Observed, Report]:
    """A case is missing from the results if the port could not run at all. The bundle's own graph plays no part."""
    seen = Observed()
    options = RunOptions(sandbox=sandbox, cases=1, jobs=1, extra_cases=cases, on_case=seen.add, only=only)
    report = require_sound(Run(Bundle(folder, unneeded=["modern"] if only else []), None, options).execute())
    wanted = {key_of(case.model_dump()) for case in cases}
    return Observed({key: seen.results[key] for key in seen.results.keys() & wanted}, seen.agreeing & wanted), report


def require_sound(report: Report) -> Report:
    for problem in report.problems:
        if problem.name in _NOT_THE_PORTS_DOING:
            raise SandboxError(f"{report.origin.bundle} cannot be scored. {problem.message}")
    return report


@dataclass
class RuleCases:
    applied: set[str] = field(default_factory=set)
    held: set[str] = field(default_factory=set)
    outputs: set[tuple[str | int | None, ...]] = field(default_factory=set)
    """The fields that its `then` reads, less the inputs."""


def rule_cases(
    graph: Graph, folder: Path, results: Iterable[tuple[str, TrialResult]], side: SideName
) -> dict[str, RuleCases]:
    bundle = Bundle(folder, unneeded=["modern"])
    contracts = CheckedGraph(graph, bundle.operations).contracts
    found = {rule.id: RuleCases() for rule in graph.rules}
    for key, result in results:
        [step] = result.trial.steps
        reading = Reading(step.inputs, result.traces[side][0], spelling=_AS_COBOL_SPELLS)
        verdicts = judge_contract(contracts[step.operation], reading)
        for check in (*verdicts.held, *verdicts.failed, *verdicts.valueless):
            if check.claim.kind == "rule":
                cases = found[check.claim.id]
                cases.applied.add(key)
                cases.held |= {key} if check in verdicts.held else set()
                cases.outputs |= {
                    path for path in (check.then.leaves if check.then else ()) if path[0] not in step.inputs
                }
    return found
