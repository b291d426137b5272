"""Puts probes in all the sources that a COBOL side's operations can call."""

import posixpath
import re
from dataclasses import replace
from functools import cache, partial

from modernize.formats.entries import LINK_MODE, Entry
from modernize.formats.probes import ProbeMap
from modernize.languages.cobol.generated import ABEND
from modernize.languages.cobol.probes.instrumentation import OtherPrograms, instrument
from modernize.languages.cobol.probes.sites import ROUTINE, Table
from modernize.languages.cobol.side import ParsedCobol
from modernize.languages.cobol.sources import CobolSource
from modernize.languages.cobol.syntax.procedure_division import ParseError
from modernize.languages.language import Instrumented

_TABLE = "probes.table"
_READS_EXCEPTIONS = re.compile(r"EXCEPTION[- ](STATUS|FILE|LOCATION|STATEMENT)", re.IGNORECASE)
_OUTSIDE_FOLDER = re.compile(r"^\.copybooks-(\d+)")


def instrumented(parsed: ParsedCobol) -> Instrumented:
    """The table of sites, and `N.i` for each source N that has probes.

    A source that cobc has refused once gets probes for its branches only, and one refused twice gets none.
    """
    sources = dict.fromkeys(source for unit in parsed.units.values() for source in unit.sources)
    stubs = {name for operation in parsed.code.operations for name in operation.keys.stubs}
    abend_ends = ABEND not in stubs and ABEND not in parsed.sources.by_name
    called = {parsed.sources.target_of(call) if call.target else None for each in sources for call in each.calls}
    reads_exceptions = any(_READS_EXCEPTIONS.search(source.preprocessed) for source in sources)
    table = Table(parsed.sources.dialect.program_name(ROUTINE))
    files, left_out = {}, []
    spans: dict[CobolSource, range] = {}
    for source in sources:
        refusals = parsed.refusals[source]
        if len(refusals) > 1:
            left_out.append(f"{source.path} has no probes: {refusals[-1]}.")
            continue
        is_called = None in called or not called.isdisjoint(source.names)
        surroundings = OtherPrograms(reads_exceptions, is_called, abend_ends)
        first = len(table.branches)
        try:
            text = instrument(source.preprocessed, source.programs, table, surroundings, with_comparisons=not refusals)
        except (ParseError, RecursionError) as problem:
            del table.branches[first:]
            reason = str(problem) if isinstance(problem, ParseError) else "it nests too deep"
            left_out.append(f"{source.path} has no probes: {reason}.")
            continue
        if refusals:
            left_out.append(f"{source.path} has probes for its branches only: {refusals[-1]}.")
        spans[source] = range(first, len(table.branches))
        files[f"{source.number}.i"] = Entry(text.encode("latin-1"))
    reachable = {
        name: [branch for source in unit.sources for branch in spans.get(source, ())]
        for name, unit in parsed.units.items()
        if any(source in spans for source in unit.sources)
    }
    path_of = cache(partial(_path_of, parsed))
    branches = [replace(each, file=path_of(each.file)) for each in table.branches]
    comparisons = [replace(each, file=path_of(each.file)) for each in table.comparisons]
    return Instrumented({**files, _TABLE: Entry(table.packed())}, ProbeMap(branches, comparisons, reachable, left_out))


def _path_of(parsed: ParsedCobol, file: str) -> str:
    """The user's name for a file that cobc may have found by an alias, or in a folder from outside the root."""
    path = posixpath.normpath(file)
    entry = parsed.sources.files.get(path)
    if entry and entry.mode == LINK_MODE:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), entry.content.decode(errors="replace")))
    return _OUTSIDE_FOLDER.sub(lambda found: posixpath.normpath(parsed.code.keys.copybooks[int(found[1])]), path)
