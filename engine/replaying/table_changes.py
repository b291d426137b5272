"""What each step of a case did to the database, so that `replay` need not show all of it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from modernize.engine.triage.clipping import LONGEST_VALUE, clipped
from modernize.formats.report import TableChange
from modernize.formats.trace import Trace
from modernize.formats.values import Rows, Value, dump_json, to_stored


def table_changes(seeded: Value, traces: Sequence[Trace]) -> Iterator[dict[str, TableChange] | None]:
    """For each step, by table. None where the tables before or after it are not known."""
    before = seeded
    for trace in traces:
        after = trace.channels.get("db")
        if isinstance(before, dict) and isinstance(after, dict):
            changes = {to_stored(name): _change(before.get(name, []), after.get(name, [])) for name in before | after}
            yield {name: change for name, change in changes.items() if change.removed or change.added}
        else:
            yield None
        before = after


def _change(before: Sequence[Value], after: Sequence[Value]) -> TableChange:
    key = list(after.key) if isinstance(after, Rows) else []
    return TableChange(removed=_only_in(before, after), added=_only_in(after, before), key=to_stored(key))


def _only_in(rows: Sequence[Value], others: Sequence[Value]) -> list[Value]:
    """A table with no key can hold one row several times."""
    waiting, found = Counter(map(dump_json, others)), []
    for row in rows:
        text = dump_json(row)
        if waiting[text]:
            waiting[text] -= 1
        else:
            found.append(to_stored(row))
    return list(clipped(found, 2 * LONGEST_VALUE))
