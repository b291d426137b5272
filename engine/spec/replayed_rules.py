"""The graph's part in `replay`."""

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.selection import load_checked_case
from modernize.engine.harness.subjects import Subject, Trial, WorkflowSubject
from modernize.engine.spec.assessing import Breach
from modernize.engine.spec.blame import category_of, differences_in, notes_about, rules_broken_by
from modernize.engine.spec.ledger import Ledger
from modernize.engine.spec.monitor import Monitor
from modernize.engine.triage.confirmation import Confirmer
from modernize.formats.cases import Case
from modernize.formats.errors import Place
from modernize.formats.graph_checks import CheckedGraph
from modernize.formats.report import Replay


def with_the_graph(
    replayed: Replay, harness: Harness, subject: Subject, confirmer: Confirmer, result: TrialResult, graph: CheckedGraph
) -> Replay:
    ledger = Ledger(harness, graph)
    ledger.prepare()
    for step, trace in zip(result.trial.steps, result.traces["legacy"], strict=True):
        ledger.fields.watch(step.operation, trace)
    monitor = Monitor(harness, subject, ledger, confirmer)
    monitor.read_records(_saved(harness, subject) if "legacy" not in harness.running else [])
    breaches = _breaches(monitor, confirmer, result)
    refuted = {each.check.claim: None for each in breaches if each.side == "legacy"}
    breaches = [each for each in breaches if each.check.claim not in refuted and ledger.binding([each.check.claim])]
    notes = [f"The legacy side breaks {claim.id} here, so that is not held against the port." for claim in refuted]
    update = {"rules": rules_broken_by(monitor, breaches), "notes": [*replayed.notes, *notes]}
    if not breaches or replayed.differences:
        return replayed.model_copy(update=update)
    notes = list(dict.fromkeys([*replayed.notes, *notes, *notes_about(monitor, breaches[0])]))
    failing = {
        "verdict": "fail",
        "category": category_of(breaches[0]),
        "differences": differences_in(monitor, breaches),
    }
    return replayed.model_copy(update={**update, **failing, "notes": notes})


def _breaches(monitor: Monitor, confirmer: Confirmer, result: TrialResult) -> list[Breach]:
    assessor = monitor.assessor
    assessment = assessor.first_look(result)
    assessor.look_at_the_port(result, assessment, result.judgement.mismatches)
    for check in monitor.relations:
        if pair := assessor.second_case(check, result):
            assessment.add(assessor.relation(check, result, confirmer.run_fresh(pair[0]), pair[1]).breaches.values())
    return list(assessment.breaches.values())


def _saved(harness: Harness, subject: Subject) -> list[Trial]:
    cases = {file: load_checked_case(harness.bundle, file) for file in harness.bundle.saved_case_files()}
    return [
        subject.read(case, Place(str(file)))
        for file, case in cases.items()
        if isinstance(case, Case) != isinstance(subject, WorkflowSubject)
        and (case.operation if isinstance(case, Case) else case.workflow) == subject.name
    ]
