"""Java."""

import re
from typing import TYPE_CHECKING

from modernize.languages.code import Root
from modernize.languages.language import Language

if TYPE_CHECKING:
    from modernize.languages.interfaces.interfaces import Interfaces

_MAIN = re.compile(r"\bvoid\s+main\s*\(")


class Java(Language[None]):
    """Java. Its source is searched for programs, and not parsed."""

    name = "Java"
    has_c_comments = True
    suffixes = (".java",)
    uncaught_exit = 1

    def interfaces(self, root: Root) -> "Interfaces":
        from modernize.languages.interfaces.interfaces import Interfaces, Script

        scripts = [Script(file) for file in root.files if _MAIN.search(root.text(file))]
        return Interfaces({"runtime": "java"}, root.source, scripts=scripts)
