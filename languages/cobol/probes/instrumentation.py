"""Makes the instrumented copy of one source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from modernize.languages.cobol.probes.devices import device_ways
from modernize.languages.cobol.probes.guards import Guards
from modernize.languages.cobol.probes.insertion import Edit, Insertion
from modernize.languages.cobol.probes.sites import Table
from modernize.languages.cobol.syntax.names import Names
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.statements import parse_procedure


@dataclass(frozen=True)
class Surroundings:
    """What the other programs of the side mean for this source."""

    reads_exceptions: bool
    """One of them asks which exception was the last."""
    is_called: bool
    """It may run several times in one case, and so find its files open."""
    abend_ends: bool
    """CEE3ABD does not return."""


def instrument(
    text: str, programs: Sequence[Program], table: Table, surroundings: Surroundings, *, with_comparisons: bool
) -> str:
    """Adds the source's probes to the table. Raises ParseError, before it has added any."""
    every = [Names(program, text) for program in programs]
    edits: list[Edit] = []
    for names, paragraphs in [(names, parse_procedure(names)) for names in every]:
        guards = Guards(names, keeps_exceptions=surroundings.reads_exceptions)
        insertion = Insertion(table, names, guards, with_comparisons=with_comparisons)
        for paragraph in paragraphs:
            insertion.paragraph(paragraph)
        edits += insertion.edits
        is_called = surroundings.is_called or names.program.nested or names.program.is_function
        for way in device_ways(
            names, paragraphs, insertion.ways, is_called=is_called, abend_ends=surroundings.abend_ends
        ):
            table.branches[insertion.ways[way]] = replace(table.branches[insertion.ways[way]], kind="device")
    pieces, position = [], 0
    for start, end, inserted in edits:
        pieces += [text[position:start], inserted]
        position = end
    return "".join([*pieces, text[position:]])
