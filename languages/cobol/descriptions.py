"""Reads the data descriptions of COBOL that is not going to run, and may not even compile."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from modernize.formats.descriptions import Description, Descriptions
from modernize.formats.entries import LINK_MODE, Entry
from modernize.formats.operations import CheckedOperation, records_named_by
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.cobol.side import ParsedCobol, examined
from modernize.languages.cobol.sources import CobolSource, Sources
from modernize.languages.cobol.suffixes import COPYBOOK_SUFFIXES
from modernize.languages.cobol.syntax.programs import Program, parse_programs
from modernize.languages.cobol.syntax.tokens import QUOTED
from modernize.languages.code import SideCode

_CODE = r"^(?![^\n]{6}[*/])(?:(?!\*>)[^\n])*?(?<![-\w])"
"""The start of a line, up to a word that is not in a comment."""
_FLAGS = re.IGNORECASE | re.MULTILINE | re.DOTALL
_RAW_PROCEDURE = re.compile(rf"{_CODE}PROCEDURE\s+DIVISION.*", _FLAGS)
_EXEC = re.compile(rf"{_CODE}EXEC\s+(?:SQL|CICS|DLI)\b.*?(?:END-EXEC[^\n]*|\Z)", _FLAGS)
_COPY = re.compile(rf"""{_CODE}COPY\s+["']?([-\w$#@]+)[^\n]*""", _FLAGS)
_PROCEDURE = re.compile(
    rf"({QUOTED})|(?<![-\w])PROCEDURE\s+DIVISION(?:{QUOTED}|.)*?"
    r"(?=(?<![-\w])(?:END\s+(?:PROGRAM|FUNCTION)|PROGRAM-ID|FUNCTION-ID)(?![-\w])|\Z)",
    _FLAGS,
)


def _data_alone(entry: Entry, members: Collection[str]) -> Entry:
    """Without the procedure, embedded statements, and copybooks that only the mainframe has, such as DFHAID."""
    text = _RAW_PROCEDURE.sub("", entry.content.decode("latin-1"))
    text = _EXEC.sub(lambda found: "\n" * found[0].count("\n"), text)
    text = _COPY.sub(lambda found: found[0] if found[1].upper() in members else "", text)
    return Entry(text.encode("latin-1"))


def describe_unrun(code: SideCode) -> Descriptions:
    """Only cobc's reading of the source takes place in a sandbox. Nothing is compiled."""
    sources = examined(code)
    if unsound := [path for path, source in sources.by_path.items() if source.problem]:
        files = code.built
        members = {PurePosixPath(name).stem.upper() for name in files}
        copybooks = (name for name in files if name.lower().endswith(COPYBOOK_SUFFIXES))
        readable = (name for name in (*unsound, *copybooks) if files[name].mode != LINK_MODE)
        code = replace(code, built={**files, **{name: _data_alone(files[name], members) for name in readable}})
        sources = examined(code)
    return descriptions_of(ParsedCobol(code, sources, {}))


def descriptions_of(parsed: ParsedCobol) -> Descriptions:
    operations, flags = parsed.code.operations, parsed.code.keys.flags
    sound = [source for source in parsed.sources.by_path.values() if not source.problem]
    reached = {each.name: _reached(parsed.sources, each) or sound for each in operations}
    records = records_named_by(operations)
    holders = (source for source in (*sound, *parsed.copybook_readers) if any(map(source.has_record, records)))
    sources = list(dict.fromkeys([*(source for own in reached.values() for source in own), *holders]))
    return Descriptions(
        flags=flags,
        sources=[_description(source, flags) for source in sources],
        operations={name: [sources.index(source) for source in own] for name, own in reached.items()},
    )


def _description(source: CobolSource, flags: list[str]) -> Description:
    text = _PROCEDURE.sub(lambda found: found[1] or "\n", source.preprocessed)
    lines = [line.strip() for line in text.split("\n") if line.strip() and not line.startswith("#line")]
    return Description(flags=[*flags, *source.options], lines=lines)


def _reached(sources: Sources, operation: CheckedOperation) -> list[CobolSource]:
    """Nothing where the manifest does not say which program the operation starts."""
    if not (binding := operation.bindings.get("legacy")):
        return []
    by_name = {name.upper(): source for name, source in sources.by_name.items()}
    entry = sources.by_path.get(binding.keys.program or "") or by_name.get(str(binding.keys.call).strip().upper())
    unsound = [name for name, source in sources.by_name.items() if source.problem]
    return sources.reached_from(entry, [*operation.keys.stubs, *unsound]) if entry and not entry.problem else []


def layouts_in(descriptions: Descriptions, operations: Collection[str]) -> dict[str, Layouts]:
    @cache
    def programs(number: int) -> list[Program]:
        source = descriptions.sources[number]
        return parse_programs("\n".join(source.lines), Dialect.from_flags(source.flags))

    everything = range(len(descriptions.sources))
    return {
        name: Layouts(
            Dialect.from_flags(descriptions.flags),
            [each for n in descriptions.operations.get(name, everything) if n in everything for each in programs(n)],
            lambda: (each for number in everything for each in programs(number)),
        )
        for name in operations
    }
