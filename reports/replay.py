"""`replay` in lines of text: each step's two traces, and how they differ."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from modernize.formats.manifest import SIDES, SideName
from modernize.formats.report import Replay, ReplayedStep, TableChange, stored_text
from modernize.formats.trace import BROWSER_CHANNELS
from modernize.formats.values import Value
from modernize.oracles.text import lines_of
from modernize.reports.closing import notice_lines, verdict_line
from modernize.reports.diffs import as_json, printable
from modernize.reports.findings import (
    BRIEF_LINES,
    broken_rule_lines,
    crash_lines,
    difference_lines,
    input_lines,
    other_notes,
)

_MEANINGS = {"pass": "the sides agree", "fail": "the sides differ", "inconclusive": "the case could not be judged"}


def replay_lines(replay: Replay, *, is_brief: bool) -> Iterator[Text]:
    differing = sorted({each.step for each in replay.differences if each.step})
    for number, step in enumerate(replay.steps, 1):
        title = f"step {number}, {step.action or step.operation}" if len(replay.steps) > 1 else step.operation
        if number in differing:
            title += " (differs)"
        yield from input_lines(f"{title}:", dict(step) | step.conditions)
        for side in SIDES:
            yield from _trace_lines(step, side, is_brief=is_brief)
    if replay.differences:
        yield Text("differences", "bold underline")
    yield from crash_lines(replay.crash)
    for differing_step in dict.fromkeys(each.step for each in replay.differences):
        # Step by step, so that one with many differences does not crowd out the later ones.
        own = [each for each in replay.differences if each.step == differing_step]
        yield from difference_lines(own, [], is_brief=is_brief)
    yield from difference_lines([], other_notes(replay.notes, replay.crash), is_brief=is_brief)
    yield from broken_rule_lines(replay.rules)
    yield from notice_lines("Problem", replay.problems)
    where = f" in steps {', '.join(map(str, differing))}" if len(differing) > 1 else ""
    yield verdict_line(replay.verdict, f"{_MEANINGS[replay.verdict]}{where}.")


def _trace_lines(step: ReplayedStep, side: SideName, *, is_brief: bool) -> Iterator[Text]:
    channels = step.legacy if side == "legacy" else step.modern
    yield Text.assemble((side, "bold underline"), "" if channels else " did not run")
    for name, value in channels.items():
        if name == "files" and isinstance(value, dict):
            for file, content in value.items():
                lines = list(map(as_json, content)) if isinstance(content, list) else _lines(content)
                yield _block(f"file {file}", lines, is_brief=is_brief)
        elif name == "db" and isinstance(value, dict):
            yield from _database_lines(step, side, is_brief=is_brief)
        elif name in BROWSER_CHANNELS and not value:
            continue
        elif value not in (None, "") or (name == "result" and not step.action):
            yield _block(name, _lines(value), is_brief=is_brief)


def _database_lines(step: ReplayedStep, side: SideName, *, is_brief: bool) -> Iterator[Text]:
    """Only what the step changed. Rows in which the sides differ are among the differences."""
    if side not in step.changes:
        yield _block("db", ["in replay.json"], is_brief=is_brief)
    elif not step.changes[side]:
        yield _block("db", ["no row changed"], is_brief=is_brief)
    for table, change in step.changes.get(side, {}).items():
        yield _block(f"table {table}", list(_row_lines(change)), is_brief=is_brief)


def _row_lines(change: TableChange) -> Iterator[str]:
    def key_of(row: Value) -> str | None:
        if not (change.key and isinstance(row, dict) and row.keys() >= set(change.key)):
            return None
        return " and ".join(f"{printable(column)} = {as_json(row[column])}" for column in change.key)

    before = {key_of(row): row for row in change.removed if key_of(row)}
    updated = {key_of(row) for row in change.added} & before.keys()
    yield from (f"removed {as_json(row)}" for row in change.removed if key_of(row) not in updated)
    for row in change.added:
        if (key := key_of(row)) in updated:
            cells = [(name, before[key].get(name), cell) for name, cell in row.items() if before[key].get(name) != cell]
            edits = (f"{printable(name)} from {as_json(old)} to {as_json(new)}" for name, old, new in cells)
            yield f"changed {key}: {', '.join(edits)}"
        else:
            yield f"added {as_json(row)}"


def _lines(value: Value) -> list[str]:
    if (text := stored_text(value)) is None:
        return [as_json(value)]
    return [printable(line.removesuffix("\n")) for line in lines_of(text)]


def _block(name: str, lines: Sequence[str], *, is_brief: bool) -> Text:
    shown = list(lines[: BRIEF_LINES if is_brief else None])
    if len(shown) < len(lines):
        shown.append("... the rest is in replay.json")
    body = f" {lines[0]}" if len(lines) == 1 else "".join(f"\n    | {line}" for line in shown)
    return Text.assemble((f"  {printable(name)}:", "bold"), body)
