"""Python."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from modernize.formats.entries import Entries
from modernize.formats.manifest import SideKeys
from modernize.languages.code import Root, SideCode, interpreter_named_by
from modernize.languages.faults import Fault
from modernize.languages.language import Heading, Instrumented, Language
from modernize.languages.python.outline import headings_in
from modernize.languages.python.side import ParsedPython
from modernize.languages.request_reads import RequestRead

if TYPE_CHECKING:
    from modernize.languages.interfaces.interfaces import Interfaces
    from modernize.languages.interfaces.pieces import Piece, Upgrade
    from modernize.languages.rules import RuleReader
    from modernize.languages.statements import Listing


class Python(Language[ParsedPython]):
    """Python 2.7 and 3, which all readers get as one kind of tree. See syntax.py."""

    name = "Python"
    suffixes = (".py",)
    has_rules = True
    has_faults = True
    needs_tools = True
    uncaught_exit = 1

    def parse(self, code: SideCode) -> ParsedPython:
        return ParsedPython(code)

    def instrument(self, parsed: ParsedPython) -> Instrumented:
        return parsed.instrumented

    def may_keep_state(self, source: Entries) -> bool:
        from modernize.languages.python.state import may_keep_state

        return may_keep_state(source)

    def changing_variables(self, text: str) -> dict[str, set[str]]:
        from modernize.languages.python.state import changing_variables

        return changing_variables(text)

    def rules(self, parsed: ParsedPython) -> "RuleReader":
        from modernize.languages.python.rules.reader import PythonReader

        return PythonReader(parsed)

    def faults(self, parsed: ParsedPython) -> list[Fault]:
        from modernize.languages.python.faults import python_faults

        faults: list[Fault] = []
        for file, lines in parsed.reachable_lines().items():
            if not isinstance(tree := parsed.trees.of(file), str):
                faults += python_faults(file, parsed.code.built[file].content, tree, lines)
        return faults

    def headings(self, parsed: ParsedPython) -> dict[str, list[Heading]]:
        return {file: headings_in(tree) for file, tree in parsed.trees}

    def request_reads(self, source: bytes, keys: SideKeys) -> Iterable[RequestRead]:
        from modernize.languages.python.request_reads import request_reads

        return request_reads(source.decode(errors="replace"))

    def recognizes(self, text: str) -> bool:
        return interpreter_named_by(text).startswith("python")

    def interfaces(self, root: Root) -> "Interfaces":
        from modernize.languages.python.interfaces.side import python_interfaces

        return python_interfaces(root)

    def doubt(self, root: Root) -> str:
        from modernize.languages.python.interfaces.side import source_of

        return source_of(root).doubt

    def listing(self, root: Root, file: str) -> "Listing | None":
        from modernize.languages.python.interfaces.side import source_of
        from modernize.languages.python.interfaces.statements import python_listing

        module = source_of(root).modules.get(file)
        return python_listing(file, module) if module else None

    def runtime(self, root: Root) -> str:
        from modernize.languages.python.interfaces.side import source_of

        return source_of(root).runtime

    def needs_an_old_runtime(self, root: Root) -> bool:
        from modernize.languages.python.interfaces.python_2 import needs_python_2

        return needs_python_2(root)

    def pieces(self, root: Root, *, ported_from: str = "") -> "list[Piece]":
        from modernize.languages.python.interfaces.side import pieces_of_side

        return pieces_of_side(root, ported_from)

    def outdated(self, piece: "Piece", counterparts: "list[Piece]", upgrade: "Upgrade") -> set[str]:
        if upgrade.old != "python2.7":
            return set()
        return {each for other in counterparts for each in piece.outdated & other.outdated}
