"""The unusual kinds of value that a finding needs, each with the lines of the manifest that rule it out."""

import json
import re
from collections.abc import Collection

from modernize.engine.harness.subjects import Subject, Trial
from modernize.formats.manifest import Manifest
from modernize.formats.report import Need
from modernize.formats.unusual import KINDS, Unusual, ruling_out


def needs_of(kinds: Collection[Unusual], trial: Trial, subject: Subject, manifest: Manifest) -> list[Need]:
    needs = []
    for kind in sorted(kinds):
        need = Need(kind=kind, words=KINDS[kind].words, line=ruling_out(kind, manifest.run.never))
        if kind == "clock" and "timezone" in subject.varied and "timezone" not in kinds:
            # The one moment would still be another hour, or another day, in each of the other zones.
            need = need.model_copy(update={"line": f"{need.line}\n{KINDS['timezone'].line}"})
        if kind == "io-errors":
            need = _where_it_was_asked_for(need, trial, subject, manifest)
        needs.append(need)
    return needs


def _where_it_was_asked_for(need: Need, trial: Trial, subject: Subject, manifest: Manifest) -> Need:
    """The operation's key wins over `--io-errors`, and that over `[run]`."""
    name = next((step for step in trial.steps if step.conditions.get("io_error")), trial.steps[-1]).operation
    operation = next(each for each in subject.operations if each.name == name)
    if not (operation.keys.io_errors or operation.has_io_errors_by_option):
        return need
    key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)
    update = {"table": f"operations.{key}"}
    if operation.has_io_errors_by_option and not manifest.run.io_errors:
        update["option"] = "--io-errors"
    return need.model_copy(update=update)
