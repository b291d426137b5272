"""Tells which fields of WORKING-STORAGE could count calls, and at which numbers those would wrap.

It errs one way only: a field may count unless it is plainly worked out from constants and the call's own arguments.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from modernize.languages.cobol.syntax.expressions import Identifier
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.procedure_division import ParseError
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.statements import Statement, walk
from modernize.languages.cobol.syntax.uses import ARITHMETIC

_PLAIN_VERBS = {"MOVE", "INITIALIZE", *ARITHMETIC}
"""What these write comes only from the operands that they read."""
_UNFOLLOWED_WORDS = {"ADDRESS", "RENAMES"}
"""With these, a field may change under another name."""


def counter_limits(programs: Sequence[Program]) -> set[int]:
    records = [record for program in programs for record in program.records.values()]
    items = {item for record in records if record.section == "working-storage" for item in record.walk()}
    items -= _unable_to_count(programs)
    pictures = [item.picture for item in items if item.picture and item.picture.digits]
    binary = {256**item.size for item in items if item.storage is Storage.BINARY}
    return binary | {10 ** max(each.digits - each.places, 0) for each in pictures}


def _unable_to_count(programs: Sequence[Program]) -> set[Item]:
    """The fields that are neither made from themselves, by any chain of statements, nor from one that is."""
    if any(_UNFOLLOWED_WORDS & program.scope.words for program in programs):
        return set()
    try:
        sorter = TopologicalSorter(_sources(programs))
    except ParseError:
        return set()
    with suppress(CycleError):  # The sorter then gives all that no cycle leads to.
        sorter.prepare()
    found: set[Item] = set()
    while ready := sorter.get_ready():
        found.update(ready)
        sorter.done(*ready)
    return found


def _sources(programs: Sequence[Program]) -> dict[Item, set[Item]]:
    """For each field, those that its value is made from. One whose origin is not followed is its own source."""
    sources: defaultdict[Item, set[Item]] = defaultdict(set)
    for program in programs:
        redefined = {record.redefines for record in program.records.values()}
        for record in program.records.values():
            is_shared = record.name in redefined or record.is_external or any(each.redefines for each in record.walk())
            is_filled = record.section == "file" or (record.section == "linkage" and len(programs) > 1)
            for field in _fields([record]):
                sources[field] |= {field} if is_shared or is_filled else set()
        paragraphs = Procedure(program).paragraphs if program.procedure_tokens else []
        for statement in walk(each for paragraph in paragraphs for each in paragraph.statements):
            read = set(_fields(statement.reads)) if _is_followed(statement) else None
            for field in _fields(statement.writes):
                sources[field] |= {field} if read is None else read
    # A record with no name is in no program's list, and may redefine another.
    named = {record for program in programs for record in program.records.values()}
    if any(field.record not in named for pair in sources.items() for field in (pair[0], *pair[1])):
        return {}
    return sources


def _is_followed(statement: Statement) -> bool:
    """An index or a register is no item, and may count too."""
    names = (use for use in statement.uses if isinstance(use.operand, Identifier))
    return statement.verb in _PLAIN_VERBS and all(use.item for use in names)


def _fields(items: Iterable[Item]) -> Iterator[Item]:
    return (each for item in items for each in item.walk() if not each.children)
