"""`record`: saved cases from a file of real inputs and outputs."""

import json
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from modernize.engine.conclusion.without_legacy import read_legacy
from modernize.engine.events import Listener
from modernize.engine.harness.selection import checked_case, members_of
from modernize.engine.harness.subjects import OperationSubject, Subject, WorkflowSubject
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, conditions_in, parse_case
from modernize.formats.cells import CellReader
from modernize.formats.errors import BundleError, Place, suggest
from modernize.formats.operations import records_named_by
from modernize.formats.recorded_cases import RowReader
from modernize.formats.recordings import RecordedRow, read_rows
from modernize.formats.values import Value, dump_json
from modernize.sandboxes.cache import digest
from modernize.sandboxes.choice import SandboxChoice
from modernize.sandboxes.unrun_side import UnrunSide

_MOST_PROBLEMS = 10
"""Wrong rows that are named. A file with more usually has one fault in every row."""


@dataclass(frozen=True)
class Recorded:
    """What `record` wrote."""

    folder: Path
    written: list[Path]
    repeated: int
    """Rows that gave a case which was there already."""


def record(
    bundle: str | os.PathLike[str],
    file: str | os.PathLike[str],
    *,
    operation: str | None = None,
    columns: Mapping[str, str] | None = None,
    skip: Collection[str] = (),
    text: Collection[str] = (),
    decimal_mark: str | None = None,
    date_format: str | None = None,
    sandbox: SandboxChoice = "auto",
    listener: Listener | None = None,
) -> Recorded:
    """Writes a case into the bundle's cases/ for each row. Raises BundleError, and writes none, if any row is wrong."""
    opened = Bundle(Path(bundle), unneeded=["modern"])
    if operation is not None and operation not in opened.operations:
        mend = suggest(operation, opened.operations)
        raise BundleError(f"--operation: {opened.place} has no operation `{operation}`. {mend}")
    cells = CellReader(decimal_mark, date_format)
    members = _operations(opened, sandbox, listener)
    only = next(iter(members)) if len(members) == 1 else None
    inputs = {name: member.readable for name, member in members.items()}
    reader = RowReader(inputs, cells, operation=operation or only, renamed=columns or {}, skipped=skip, texts=text)
    rows = list(reader.typed(read_rows(Path(file), reader.is_known)))
    folder = opened.folder / "cases"
    new = {path: text for path, text in _cases(opened, members, reader, rows, folder).items() if not path.exists()}
    try:
        folder.mkdir(exist_ok=True)
        for path, text in new.items():
            draft = path.with_suffix(".draft")
            draft.write_text(text, encoding="utf-8")
            draft.replace(path)
    except OSError as problem:
        raise BundleError(f"{folder} cannot be written: {problem.strerror}.") from None
    return Recorded(folder, list(new), len(rows) - len(new))


def _operations(bundle: Bundle, sandbox: SandboxChoice, listener: Listener | None) -> dict[str, OperationSubject]:
    operations = list(bundle.operations.values())
    needs_layouts = records_named_by(operations)
    legacy = read_legacy(bundle, sandbox, listener) if needs_layouts else UnrunSide(bundle, "legacy", operations)
    return {each.name: OperationSubject(each, legacy.layouts(each).inputs_of(each)) for each in operations}


def _cases(
    bundle: Bundle, members: dict[str, OperationSubject], reader: RowReader, rows: list[RecordedRow], folder: Path
) -> dict[Path, str]:
    files: dict[Path, str] = {}
    origins: dict[Path, Place] = {}
    problems: dict[str, str] = {}
    for row in rows:
        try:
            name, case = _checked(bundle, members, reader.case(row), row.place)
            steps = [{key: step[key] for key in step if key != "legacy"} for step in case.get("steps", [case])]
            if "steps" in case and (whole := conditions_in(case)):
                steps.append(whole)
            key = digest(name, json.dumps(steps, sort_keys=True))[:12]
            path = folder / f"{re.sub(r'[^A-Za-z0-9_-]', '_', name):.80}-{key}.json"
            text = dump_json({"version": 1, **case}) + "\n"
            earlier = files.get(path) or (
                path.read_text(encoding="utf-8", errors="replace") if path.is_file() else text
            )
            if earlier != text:
                raise row.place.error(
                    f"{origins.get(path, path)} has the same inputs and other outputs. Remove one, "
                    "or leave out what varies with --skip and `compare.ignore`."
                )
            files[path], origins[path] = text, origins.get(path, row.place)
        except BundleError as problem:
            # A wrong column is wrong in every row, whatever number it holds there.
            problems.setdefault(re.sub(r"`[^`]*\d`", "", str(problem).removeprefix(str(row.place))), str(problem))
            if len(problems) >= _MOST_PROBLEMS:
                break
    if problems:
        raise BundleError("\n".join([*problems.values(), "No case was written."]))
    return files


def _checked(
    bundle: Bundle, members: dict[str, OperationSubject], stored: dict[str, Value], place: Place
) -> tuple[str, dict[str, Value]]:
    """The name of its operation or workflow, and the case with its inputs spelled the usual way."""
    case = checked_case(bundle, parse_case(stored, place), place)
    subject: Subject
    if isinstance(case, Case):
        subject, steps = members[case.operation], [case]
    else:
        own = {name: members[name] for name in members_of(bundle, case.workflow)}
        at = bundle.place / "workflows" / case.workflow
        subject, steps = WorkflowSubject(case.workflow, bundle.manifest.workflows[case.workflow], at, own), case.steps
    if not (trial := subject.read(case, place)).recorded:
        raise place.error("this has no outputs. Add `legacy`, with the channels that were recorded.")
    checked = subject.stored(trial)
    # As a string, a number would no longer match a port that spells it with other digits.
    for step, given in zip(checked.get("steps", [checked]), steps, strict=True):
        step["legacy"] = given.legacy
    return subject.name, checked
