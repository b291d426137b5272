"""Puts probes into a side's PHP files. Text is only inserted, and never a line's end."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

from modernize.formats.probes import Branch, Comparison
from modernize.languages.php.probes.branches import BranchProbes
from modernize.languages.php.probes.comparisons import ComparisonProbes
from modernize.languages.php.probes.insertions import RECORDER, Insertions
from modernize.languages.php.probes.latches import Latches, LatchMark
from modernize.languages.php.probes.reach import Unit
from modernize.languages.php.syntax.lexer import LexerSettings, PhpSyntaxError
from modernize.languages.php.syntax.nodes import ClassSyntax, FunctionSyntax, PhpNode
from modernize.languages.php.syntax.parser import parse


class Instrumenter:
    """Adds probes to one file after another, and gathers their tables and what each function names."""

    def __init__(self, dialect: LexerSettings, recorder_path: str, sources: Iterable[bytes] = ()) -> None:
        """`sources` are all the files that may run beside the probed ones, libraries too."""
        self._dialect = dialect
        self._mark = LatchMark.for_code(dialect, sources)
        self._load = f"class_exists('{RECORDER}', false) || require '{recorder_path}';"
        self._load += f" @@$latchMark = '{self._mark.name}';"
        self.branches: list[Branch] = []
        self.comparisons: list[Comparison] = []
        self.units: list[Unit] = []
        self.relatives: dict[str, set[str]] = {}
        self.left_out: list[str] = []

    def instrument(self, file: str, content: bytes) -> bytes:
        """A file that cannot be read as PHP comes back as it is, and is noted in `left_out`."""
        source = content.decode("latin-1")
        try:
            parsed = parse(source, self._dialect)
        except PhpSyntaxError as problem:
            self.left_out.append(f"{file} has no probes: at line {problem.line}, {problem}.")
            return content
        tree, first = parsed.tree, parsed.first_code
        if not first:
            return content
        edits = Insertions(file, parsed, first_branch=len(self.branches), first_comparison=len(self.comparisons))
        latches = Latches(edits, tree, self._mark)
        comparisons = ComparisonProbes(edits, latches, has_32_bits=self._dialect.version == (5, 2))
        branches = BranchProbes(edits, latches, comparisons, self._dialect)
        unit = Unit(file, branches=[branches.add_entry(tree, file)])
        start = f"{self._load} @@yes({unit.branches[0]});"
        if source.startswith("<?=", first.start):
            edits.insert_outside_code(first.start, start)
        else:
            # Before any doc comment, which must stay with what it describes.
            edits.insert(first.gap, start)
        self._visit(tree, unit, edits, branches, comparisons)
        # Strings outside the code that runs, as in constants, defaults and attributes, may name callbacks too.
        in_tree = {node.start for node in tree.walk() if node.kind == "string"}
        for token in parsed.tokens:
            if token.kind == "string" and token.start not in in_tree:
                unit.note_text(PhpNode("string", token.start, token.end, token.text))
        self._keep(edits)
        return edits.applied().encode("latin-1")

    def _visit(
        self, tree: PhpNode, top: Unit, edits: Insertions, branches: BranchProbes, comparisons: ComparisonProbes
    ) -> None:
        self.units.append(top)
        pending: list[tuple[PhpNode, Unit, FunctionSyntax | None, ClassSyntax | None]] = [(tree, top, None, None)]
        while pending:
            node, unit, function, owner = pending.pop()
            if isinstance(node, ClassSyntax):
                owner = node
                self.relatives.setdefault(node.text, set()).update(node.relatives)
            elif isinstance(node, FunctionSyntax) and node.kind == "function":
                function, is_method = node, bool(owner and node in owner.parts)
                owner = owner if is_method or not node.text else None
                # Closures and the methods of an anonymous class go with the code around them.
                if node.text and not (owner and not owner.text):
                    unit = Unit(top.file, node.text, owner.text if owner else "")
                    self.units.append(unit)
            unit.note(node)
            # A failed assertion quotes its own source.
            if node.called == "assert":
                for part in node.walk():
                    unit.note(part)
                continue
            count = len(edits.branches)
            branches.visit(node)
            unit.branches += range(edits.first_branch + count, edits.first_branch + len(edits.branches))
            comparisons.visit(node, function, owner)
            pending += ((part, unit, function, owner) for part in reversed(node.parts))

    def _keep(self, edits: Insertions) -> None:
        placed = sorted((offset, probe) for probe, (_, offset) in enumerate(edits.comparisons, edits.first_comparison))
        self.comparisons += (comparison for comparison, _ in edits.comparisons)
        for branch, condition in edits.branches:
            start, end = (condition.start, condition.end) if condition else (0, 0)
            within = placed[bisect_left(placed, (start, 0)) : bisect_left(placed, (end, 0))]
            self.branches.append(replace(branch, comparisons=tuple(probe for _, probe in within)))
