"""PHP."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from modernize.formats.entries import Entries
from modernize.formats.manifest import SideKeys
from modernize.languages.code import Root, SideCode, interpreter_named_by
from modernize.languages.faults import Fault
from modernize.languages.language import Instrumented, Language
from modernize.languages.request_reads import RequestRead

if TYPE_CHECKING:
    from modernize.languages.interfaces.interfaces import Interfaces
    from modernize.languages.interfaces.pieces import Piece, Upgrade
    from modernize.languages.php.side import ParsedPhp
    from modernize.languages.rules import RuleReader
    from modernize.languages.statements import Listing

_KEEPS_STATE = re.compile(
    rb"\bstatic\s++(?!function\b)|\bglobal\s|\$GLOBALS|\$_(?-i:[A-Z]{3})|\b(include|require)(_once)?\b"
    rb"|\b(define|eval|strtok|putenv|chdir|bcscale|ob_start|mb_\w+_encoding|(json|preg|error)_\w*last\w*|\w*rand"
    rb"|(?!isset|unset)\w*set\w*)\s*\(",
    re.IGNORECASE,
)
"""All that outlives a function in one request: statics, globals, files that are loaded late, and PHP's own settings."""
_FUNCTION = re.compile(r"\bfunction\s+&?(\w+)")
_OUTER = re.compile(r"""(?<=\bglobal)\s[$\w,\s]+;|(?<=\$GLOBALS\[['"])\w+|(?<=::\$)\w+""")
_ASSIGNED = re.compile(r"""[$'"](\w+)(?:['"]\])?(?:\[[^\n;]{0,200}?\])?\s*(?:[-+*.]?=(?![=>])|\+\+|--)""")


class Php(Language["ParsedPhp"]):
    """PHP from 5.2 on, read by our own parser."""

    name = "PHP"
    has_c_comments = True
    suffixes = (".php", ".ctp", ".inc", ".phtml", ".thtml")
    has_rules = True
    has_faults = True
    compares_loosely = True
    uncaught_exit = 255

    def parse(self, code: SideCode) -> "ParsedPhp":
        from modernize.languages.php.side import ParsedPhp

        return ParsedPhp(code, self.suffixes)

    def instrument(self, parsed: "ParsedPhp") -> Instrumented:
        from modernize.languages.php.probes.side import instrumented

        return instrumented(parsed)

    def may_keep_state(self, source: Entries) -> bool:
        return any(_KEEPS_STATE.search(entry.content) for path, entry in source.items() if path.endswith(self.suffixes))

    def changing_variables(self, text: str) -> dict[str, set[str]]:
        _, *parts = _FUNCTION.split(text)
        bodies = dict(zip(parts[::2], parts[1::2], strict=True))
        used = {name: set(re.findall(r"\w+", " ".join(_OUTER.findall(body)))) for name, body in bodies.items()}
        changed = {each for name, body in bodies.items() for each in used[name].intersection(_ASSIGNED.findall(body))}
        return {name: variables & changed for name, variables in used.items()}

    def rules(self, parsed: "ParsedPhp") -> "RuleReader":
        from modernize.languages.php.rules.reader import PhpReader

        return PhpReader(parsed)

    def faults(self, parsed: "ParsedPhp") -> list[Fault]:
        from modernize.languages.php.probes.side import reachable_faults

        return reachable_faults(parsed)

    def request_reads(self, source: bytes, keys: SideKeys) -> Iterable[RequestRead]:
        from modernize.languages.php.request_reads import request_reads
        from modernize.languages.php.side import dialect_of

        return request_reads(source.decode("latin-1"), dialect_of(keys))

    def recognizes(self, text: str) -> bool:
        return interpreter_named_by(text).startswith("php")

    def interfaces(self, root: Root) -> "Interfaces":
        from modernize.languages.php.interfaces.side import php_interfaces

        return php_interfaces(root)

    def doubt(self, root: Root) -> str:
        from modernize.languages.php.interfaces.versions import doubt_about_php

        return doubt_about_php(root)

    def listing(self, root: Root, file: str) -> "Listing | None":
        from modernize.languages.php.interfaces.side import listing_of

        return listing_of(root, file)

    def runtime(self, root: Root) -> str:
        from modernize.languages.php.interfaces.versions import php_keys

        return str(php_keys(root)["runtime"])

    def needs_an_old_runtime(self, root: Root) -> bool:
        from modernize.languages.php.interfaces.versions import needs_php_5

        return needs_php_5(root)

    def pieces(self, root: Root, *, ported_from: str = "") -> "list[Piece]":
        from modernize.languages.php.interfaces.side import pieces_of_side

        return pieces_of_side(root)

    def outdated(self, piece: "Piece", counterparts: "list[Piece]", upgrade: "Upgrade") -> set[str]:
        from modernize.languages.php.interfaces.changes import outdated_in

        return outdated_in(piece, upgrade)
