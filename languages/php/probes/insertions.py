"""The text that probes add to one PHP file, and the ids that they take."""

from modernize.formats.probes import Branch, Comparison
from modernize.languages.php.syntax.nodes import PhpNode
from modernize.languages.php.syntax.parser import PhpFile
from modernize.languages.php.syntax.strings import readable

RECORDER = "ModernizeProbes"

_MAX_TEXT = 120
"""Of the code that a report shows for a probe. Longer tells more, and wraps in a terminal."""
_NOT_AS_ARGUMENTS = ("func_get_args", "func_get_arg", "func_num_args")


class Insertions:
    """The edits to one file.

    What surrounds a node must be added before what lies within it. `@@` stands for the recorder's class.
    """

    def __init__(self, file: str, parsed: PhpFile, *, first_branch: int, first_comparison: int) -> None:
        self.file = file
        self.branches: list[tuple[Branch, PhpNode | None]] = []
        """Each with its condition."""
        self.comparisons: list[tuple[Comparison, int]] = []
        """Each with its offset."""
        self.first_branch = first_branch
        self.first_comparison = first_comparison
        self.line, self.lines = parsed.line, parsed.lines
        self._source = parsed.source
        self._texts: list[tuple[int, int, str]] = []
        nodes = list(parsed.tree.walk())
        self._heredoc_ends = {node.end for node in nodes if node.kind == "heredoc"}
        self._fragile = [node.start for node in nodes if node.called in _NOT_AS_ARGUMENTS]
        has_namespace = any(node.kind == "namespace" for node in parsed.tree.parts)
        self._class = ("\\" if has_namespace else "") + f"{RECORDER}::"

    def text(self, start: int, end: int) -> str:
        """For people to read."""
        text = " ".join(readable(self._source[start : min(end, start + 10 * _MAX_TEXT)]).split())
        return text if len(text) <= _MAX_TEXT else text[: _MAX_TEXT - 3] + "..."

    def shown(self, node: PhpNode) -> str:
        return self.text(node.start, node.end)

    def add_branch(self, branch: Branch, condition: PhpNode | None = None) -> int:
        self.branches.append((branch, condition))
        return self.first_branch + len(self.branches) - 1

    def add_comparison(self, comparison: Comparison, offset: int) -> int:
        self.comparisons.append((comparison, offset))
        return self.first_comparison + len(self.comparisons) - 1

    def can_wrap(self, node: PhpNode) -> bool:
        """Before PHP 7.3, nothing may follow the end of a heredoc on its line."""
        return node.end not in self._heredoc_ends

    def can_pass(self, *nodes: PhpNode) -> bool:
        """PHP 5.2 stops if a function asks for its own arguments while those of another call are being gathered."""
        return all(
            self.can_wrap(node) and not any(node.start <= offset < node.end for offset in self._fragile)
            for node in nodes
        )

    def insert(self, offset: int, text: str) -> None:
        self._texts.append((offset, len(self._texts) + 1, " " + text.replace("@@", self._class)))

    def wrap(self, node: PhpNode, before: str, after: str) -> None:
        self.insert(node.start, before)
        self._texts.append((node.end, -len(self._texts), after.replace("@@", self._class)))

    def insert_outside_code(self, offset: int, text: str) -> None:
        self._texts.append((offset, len(self._texts) + 1, f"<?php {text.replace('@@', self._class)} ?>"))

    def applied(self) -> str:
        pieces, done = [], 0
        for offset, _, text in sorted(self._texts):
            pieces += [self._source[done:offset], text]
            done = offset
        return "".join([*pieces, self._source[done:]])
