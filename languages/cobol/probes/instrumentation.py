"""Makes the instrumented copy of one source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from modernize.languages.cobol.probes.devices import device_ways
from modernize.languages.cobol.probes.guards import Guards
from modernize.languages.cobol.probes.insertion import Edit, Insertion
from modernize.languages.cobol.probes.sites import Table
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.programs import Program


@dataclass(frozen=True)
class OtherPrograms:
    """What the other programs of the side mean for this source."""

    reads_exceptions: bool
    """One of them asks which exception was the last."""
    is_called: bool
    """It may run several times in one case, and so find its files open."""
    abend_ends: bool
    """CEE3ABD does not return."""


def instrument(
    text: str, programs: Sequence[Program], table: Table, surroundings: OtherPrograms, *, with_comparisons: bool
) -> str:
    """Adds the source's probes to the table. Raises ParseError, before it has added any."""
    edits: list[Edit] = []
    # The statements are not kept: a run needs them no further, and a later one finds the probes in the cache.
    for procedure in [Procedure(program) for program in programs]:
        program = procedure.program
        guards = Guards(program.scope, keeps_exceptions=surroundings.reads_exceptions)
        insertion = Insertion(table, program, guards, with_comparisons=with_comparisons)
        for paragraph in procedure.paragraphs:
            insertion.paragraph(paragraph)
        edits += insertion.edits
        is_called = surroundings.is_called or program.nested or program.is_function
        for way in insertion.ways.keys() & device_ways(
            procedure, is_called=is_called, abend_ends=surroundings.abend_ends
        ):
            table.branches[insertion.ways[way]] = replace(table.branches[insertion.ways[way]], kind="device")
    pieces, position = [], 0
    for start, end, inserted in edits:
        pieces += [text[position:start], inserted]
        position = end
    return "".join([*pieces, text[position:]])
