"""The text that probes add to one PHP file, and the ids that they take."""

from bisect import bisect_right

from modernize.formats.probes import Branch, Comparison
from modernize.languages.php.syntax.lexer import line_starts
from modernize.languages.php.syntax.nodes import Node

RECORDER = "ModernizeProbes"

_MAX_TEXT = 120
_NOT_AS_ARGUMENTS = ("func_get_args", "func_get_arg", "func_num_args")


class Insertions:
    """What surrounds a node must be added before what lies within it. `@@` stands for the recorder's class."""

    def __init__(self, file: str, source: str, tree: Node, *, first_branch: int, first_comparison: int) -> None:
        self.file = file
        self.branches: list[tuple[Branch, Node | None]] = []
        """Each with its condition."""
        self.comparisons: list[tuple[Comparison, int]] = []
        """Each with its offset."""
        self.first_branch = first_branch
        self.first_comparison = first_comparison
        self._source = source
        self._line_starts = line_starts(source)
        self._texts: list[tuple[int, int, str]] = []
        nodes = list(tree.walk())
        self._heredoc_ends = {node.end for node in nodes if node.kind == "heredoc"}
        self._fragile = [node.start for node in nodes if node.called in _NOT_AS_ARGUMENTS]
        has_namespace = any(node.kind == "group" and node.text == "namespace" for node in tree.parts)
        self._class = ("\\" if has_namespace else "") + f"{RECORDER}::"

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def lines(self, node: Node) -> tuple[int, int]:
        return self.line(node.start), self.line(max(node.start, node.end - 1))

    def text(self, start: int, end: int) -> str:
        """For people to read."""
        raw = self._source[start : min(end, start + 10 * _MAX_TEXT)].encode("latin-1")
        text = " ".join(raw.decode(errors="replace").split())
        return text if len(text) <= _MAX_TEXT else text[: _MAX_TEXT - 3] + "..."

    def shown(self, node: Node) -> str:
        return self.text(node.start, node.end)

    def add_branch(self, branch: Branch, condition: Node | None = None) -> int:
        self.branches.append((branch, condition))
        return self.first_branch + len(self.branches) - 1

    def add_comparison(self, comparison: Comparison, offset: int) -> int:
        self.comparisons.append((comparison, offset))
        return self.first_comparison + len(self.comparisons) - 1

    def can_wrap(self, node: Node) -> bool:
        """Before PHP 7.3, nothing may follow the end of a heredoc on its line."""
        return node.end not in self._heredoc_ends

    def can_pass(self, *nodes: Node) -> bool:
        """PHP 5.2 stops if a function asks for its own arguments while those of another call are being gathered."""
        return all(
            self.can_wrap(node) and not any(node.start <= offset < node.end for offset in self._fragile)
            for node in nodes
        )

    def insert(self, offset: int, text: str) -> None:
        self._texts.append((offset, len(self._texts) + 1, " " + text.replace("@@", self._class)))

    def wrap(self, node: Node, before: str, after: str) -> None:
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
