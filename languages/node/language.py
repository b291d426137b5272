"""JavaScript."""

from typing import TYPE_CHECKING

from modernize.formats.entries import Entries
from modernize.languages.code import Root, interpreter_named_by
from modernize.languages.language import Language

if TYPE_CHECKING:
    from modernize.languages.interfaces.interfaces import Interfaces


class JavaScript(Language[None]):
    """JavaScript for Node.js. Its source is searched for programs and routes, and not parsed."""

    name = "JavaScript"
    has_c_comments = True
    suffixes = (".js", ".mjs", ".cjs", ".ts")
    runs_in_browsers = True
    uncaught_exit = 1

    def recognizes(self, text: str) -> bool:
        return interpreter_named_by(text).startswith("node")

    def precedence(self, side: str, entries: Entries) -> int:
        return 0 if "package.json" in entries else -1

    def interfaces(self, root: Root) -> "Interfaces":
        from modernize.languages.node.interfaces import node_interfaces

        return node_interfaces(root)
