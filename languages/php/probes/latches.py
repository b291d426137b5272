"""The inline tests that skip a PHP probe once the recorder has closed its latch.

Code is only ever copied within one line, since a copy of a block would give its warnings other line numbers.
"""

import re
from collections.abc import Iterable
from enum import Enum

from modernize.languages.php.probes.insertions import Insertions
from modernize.languages.php.syntax.lexer import LexerSettings
from modernize.languages.php.syntax.nodes import PhpNode

_REPEATING = ("function", "arrow", "loop", "endless", "foreach")
_NEVER_COPIED = ("function", "arrow", "class", "ternary", "elvis", "match", "heredoc", "yield")
_SHORT_CIRCUITS = ("&&", "||", "??", "??=")
_NEVER_IN_A_COPY = ("\n", "\r", "@@", "${")
"""A line's end, the recorder's mark, and a form that PHP 8 warns of as it compiles, which it would then do twice."""
_LASTING_CASTS = ("(int)", "(float)", "(string)", "(bool)", "(array)", "(object)")
"""No PHP warns of these spellings."""
_MOST_COPIED = 400
"""Characters. A longer expression does enough work to pay for a call, and each request would parse it twice."""
_LISTS_CONSTANTS = re.compile(rb"get_defined_constants")
_LISTS_GLOBALS = re.compile(rb"get_defined_vars|set_error_handler|\$GLOBALS(?!\[)")
"""PHP 5 gives an error handler all the variables in scope."""


class LatchMark(Enum):
    """How the recorder shows that a latch is closed, with the test for it."""

    CONSTANT = "\\defined('MODERNIZE_LATCH_{}')"
    """One cached instruction from PHP 7, and a slow call before."""
    GLOBAL = "isset($GLOBALS['MODERNIZE_LATCH_{}'])"
    """The quickest in PHP 5, which looks a class up anew for each use of its property."""
    PROPERTY = "isset(@@$closed[{}])"
    """About twice as slow as those, but no list of the program's own names shows it."""

    @staticmethod
    def for_code(dialect: LexerSettings, sources: Iterable[bytes]) -> "LatchMark":
        """The quickest that none of the sources could notice."""
        if dialect.version >= (7, 0):
            mark, noticing = LatchMark.CONSTANT, _LISTS_CONSTANTS
        else:
            mark, noticing = LatchMark.GLOBAL, _LISTS_GLOBALS
        return LatchMark.PROPERTY if any(map(noticing.search, sources)) else mark


def _can_be_copied(node: PhpNode) -> bool:
    """Not if it holds a branch, or a part that runs less often than the whole. Those need latches of their own."""
    if node.end - node.start > _MOST_COPIED or any(text in node.code for text in _NEVER_IN_A_COPY):
        return False
    for part in node.walk():
        is_short_circuit = part.kind in ("binary", "assign") and part.text in _SHORT_CIRCUITS
        is_deprecated = part.is_("index", "{") or (part.kind == "cast" and not part.code.startswith(_LASTING_CASTS))
        if part.kind in _NEVER_COPIED or is_short_circuit or is_deprecated:
            return False
    return True


class Latches:
    """Writes the tests of one file's latches. A branch's latch is twice its id, and a comparison's is one more."""

    def __init__(self, insertions: Insertions, tree: PhpNode, mark: LatchMark) -> None:
        self._edits = insertions
        self._test = mark.value
        self._repeated: set[PhpNode] = set()
        for node in tree.walk():
            if node.kind in _REPEATING and node not in self._repeated:
                self._repeated.update(node.walk())
        self._copied: set[PhpNode] = set()

    def is_repeated(self, node: PhpNode) -> bool:
        """What stands in no function or loop needs no latch."""
        return node in self._repeated

    def is_closed(self, branch: int) -> str:
        return self._test.format(2 * branch)

    def statement(self, branch: int, call: str, otherwise: str = "") -> str:
        """Makes the call while the branch's latch is open. A `!` would cost one more instruction than the `else`."""
        return f"if ({self.is_closed(branch)}) {otherwise}; else {call};"

    def bypass(self, node: PhpNode, comparison: int, cast: str = "") -> None:
        """Runs the node as it is written, without the probes that are yet to be added, once the latch is closed."""
        if self.is_repeated(node) and node not in self._copied and _can_be_copied(node):
            self._copied.update(node.walk())
            self._edits.wrap(node, f"({self._test.format(2 * comparison + 1)} ? {cast}({node.code}) : ", ")")
