"""What a run must say, and must have, where the legacy side is `none`."""

import contextlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from modernize.engine.events import Listener, progress_to
from modernize.engine.search.exploration import Exploration
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, WorkflowCase
from modernize.formats.graph import GRAPH_NAME
from modernize.formats.report import Notice
from modernize.sandboxes.choice import SandboxChoice, open_backend
from modernize.sandboxes.unrun_side import UnrunSide

if TYPE_CHECKING:
    from modernize.engine.spec.graph_run import GraphRun

NO_LEGACY_RUN = "No legacy code ran."


def require_records(bundle: Bundle, cases: Iterable[Case | WorkflowCase]) -> None:
    """For a bundle with no graph."""
    steps = (step for case in cases for step in case.all_steps)
    if not any(step.legacy for step in steps):
        raise (bundle.place / "legacy" / "runtime").error(
            f"with `none`, there is nothing to check the port against. Add a {GRAPH_NAME}, "
            "or cases with a recorded trace: `modernize record` makes them."
        )


def read_legacy(bundle: Bundle, sandbox: SandboxChoice, listener: Listener | None) -> UnrunSide:
    """The legacy side's record layouts, for a command that runs nothing."""
    legacy = UnrunSide(bundle, "legacy", list(bundle.operations.values()))
    if legacy.needs_reading:
        backend = open_backend(sandbox, progress_to(listener))
        with contextlib.closing(backend):
            legacy.build(backend)
    return legacy


def notices_without_legacy(
    explorations: Sequence[Exploration], graph: "GraphRun | None"
) -> tuple[list[Notice], list[Notice]]:
    """What keeps the run from passing, and its warnings."""
    recorded = {each: sum(bool(trial.recorded) for trial in each.saved) for each in explorations}
    count = sum(recorded.values())
    grounds = ["the graph"] if graph else []
    if count:
        grounds.append("1 recorded case" if count == 1 else f"{count} recorded cases")
    message = f"{NO_LEGACY_RUN} The port was checked only against {' and '.join(grounds) or 'nothing'}."
    warnings = [Notice(name="no-legacy-run", message=message)]
    unchecked = [each for each in explorations if not (recorded[each] or (graph and graph.has_checks(each)))]
    if not count and not (graph and graph.has_checked_anything):
        message = "No case exercised a predicate of the graph, and none has a recorded trace. Add either."
        return [Notice(name="nothing-checked", message=message)], warnings
    message = (
        "It has no recorded case, and the graph has no predicate for it, so it was not checked. "
        "Add either, or name the others with `--operation`."
    )
    return [Notice(name="not-checked", operation=each.subject.name, message=message) for each in unchecked], warnings
