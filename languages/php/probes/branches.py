"""Probes that record which way the code went."""

from modernize.formats.probes import Branch
from modernize.languages.php.probes.comparisons import ComparisonProbes
from modernize.languages.php.probes.insertions import Insertions
from modernize.languages.php.probes.latches import Latches
from modernize.languages.php.probes.loops import is_never_empty, loops_over_filled_arrays
from modernize.languages.php.syntax.lexer import LexerSettings
from modernize.languages.php.syntax.nodes import PhpNode


def _guards_a_definition(choice: PhpNode) -> bool:
    """Whether it is `if (!function_exists('f')) { function f() ... }`, whose way no input decides."""
    condition, body = choice.parts[0].bare(), choice.parts[1]
    if condition.kind != "unary" or condition.text != "!" or choice.parts[2:]:
        return False
    asks = condition.parts[0].bare().called in ("function_exists", "class_exists", "interface_exists")
    return asks and any(part.kind in ("function", "class") for part in (body, *body.parts))


def _takes_braces(statement: PhpNode) -> bool:
    """Not a block that opens with a colon, nor a statement that a closing tag ends."""
    return not statement.source.startswith(":", statement.start) and not statement.source.startswith(
        "?>", statement.end
    )


def _ends_with_a_jump(block: PhpNode) -> bool:
    return bool(block.parts) and block.parts[-1].is_("statement", "break", "continue", "return")


class BranchProbes:
    """Adds a probe to each arm of a decision, and to the start of each function."""

    def __init__(
        self, insertions: Insertions, latches: Latches, comparisons: ComparisonProbes, dialect: LexerSettings
    ) -> None:
        self._edits = insertions
        self._latches = latches
        self._comparisons = comparisons
        self._dialect = dialect
        self._always_entered: set[PhpNode] = set()

    def _add(self, condition: PhpNode, arm: str, body: PhpNode | None, text: str = "") -> int:
        edits = self._edits
        lines = edits.lines(body) if body else None
        branch = Branch(edits.file, edits.line(condition.start), text or edits.shown(condition), arm, lines)
        return edits.add_branch(branch, condition)

    def add_entry(self, node: PhpNode, name: str) -> int:
        lines = self._edits.lines(node)
        return self._edits.add_branch(Branch(self._edits.file, lines[0], name, "start", lines, "entry"))

    def visit(self, node: PhpNode) -> None:
        edits = self._edits
        match node.kind:
            case "block":
                self._always_entered.update(loops_over_filled_arrays(node))
            case "function":
                probe = self.add_entry(node, f"function {node.text}".strip())
                edits.insert(node.parts[0].inside, self._counter(probe))
            case "if" if _guards_a_definition(node):
                pass
            case "if" | "loop" | "ternary" if not node.parts[0].bare().is_literal and self._can_wrap_condition(node):
                self._decision(node)
            case "elvis" if self._can_wrap_condition(node):
                probe = self._add(node.parts[0], "true", None)
                self._add(node.parts[0], "false", node.parts[1])
                edits.wrap(node.parts[0], f"@@either({probe}, ", ")")
            case "binary" | "assign" if node.text in ("??", "??=") and edits.can_wrap(node):
                probe = self._add(node.parts[0], "set", None)
                self._add(node.parts[0], "null", node.parts[1])
                edits.wrap(node, f"@@unlessReplaced({probe}, ", ")")
                edits.wrap(node.parts[1], f"@@replacement(@@yes({probe + 1}), ", ")")
            case "foreach":
                self._foreach(node)
            case "switch" if node.parts[1:]:
                self._switch(node)
            case "match":
                for case in node.parts[1:]:
                    probe = self._add_case(node, case)
                    edits.wrap(case.parts[0], f"({self._latches.is_closed(probe)} || @@yes({probe}) ? (", ") : null)")
            case "catch":
                body = node.parts[0]
                head = PhpNode("head", node.start, body.start)
                edits.insert(body.inside, f"@@yes({self._add(head, 'caught', body)});")

    def _counter(self, branch: int, operands: str = "") -> str:
        return self._latches.statement(branch, f"@@yes({branch}{operands})")

    def _open_with(self, body: PhpNode, statement: str) -> None:
        if body.kind == "block":
            self._edits.insert(body.inside, statement)
        else:
            self._edits.wrap(body, f"{{{statement}", ";}")

    def _decision(self, node: PhpNode) -> None:
        """A counter costs least as a statement in its arm, since the condition then stays as it is."""
        edits, latches, (condition, chosen, *rest) = self._edits, self._latches, node.parts
        other = rest[0] if rest and node.kind != "loop" else None
        true, false = self._add(condition, "true", chosen), self._add(condition, "false", other)
        if not latches.is_repeated(node):
            edits.wrap(condition, "((", f") ? @@yes({true}) : @@no({false}))")
        elif node.kind == "if" and _takes_braces(chosen) and _takes_braces(other or chosen):
            operands = self._comparisons.take_into_arms(condition)
            self._add_else(node, other, self._counter(false, operands))
            self._open_with(chosen, self._counter(true, operands))
        elif node.is_("loop", "for", "while") and (chosen.kind == "block" or _takes_braces(chosen)):
            operands = self._comparisons.take_into_arms(condition)
            edits.wrap(condition, "((", f") || (!{latches.is_closed(false)} && @@no({false}{operands})))")
            self._open_with(chosen, self._counter(true, operands))
        else:
            yes, no = f"{latches.is_closed(true)} || @@yes({true})", f"!{latches.is_closed(false)} && @@no({false})"
            edits.wrap(condition, "((", f") ? {yes} : {no})")

    def _add_else(self, choice: PhpNode, other: PhpNode | None, counter: str) -> None:
        if not other:
            self._edits.wrap(choice, "", f" else {{{counter}}}")
        elif other.kind == "if" and other.source[other.start] in "eE":
            # The brace splits `elseif` into its two words.
            self._open_with(PhpNode("head", other.start + len("else"), other.end), counter)
        else:
            self._open_with(other, counter)

    def _can_wrap_condition(self, node: PhpNode) -> bool:
        """Brackets around the first half of `a ? b : c ? d : e` would hide PHP's complaint about it."""
        condition = node.parts[0]
        is_chain = node.kind in ("ternary", "elvis") and condition.kind in ("ternary", "elvis")
        is_refused = is_chain and "ternary" in (node.kind, condition.kind) and self._dialect.version >= (7, 4)
        return self._edits.can_wrap(condition) and not is_refused

    def _foreach(self, node: PhpNode) -> None:
        """The subject is not touched: in PHP 5, one more reference to an array changes where its pointer ends."""
        edits, (subject, body, *_) = self._edits, node.parts
        if body.start == body.end:
            return
        text = f"foreach ({edits.shown(subject)})"
        probe = self._add(subject, "entered", body, text)
        counter = self._counter(probe)
        if node not in self._always_entered and not is_never_empty(subject):
            self._add(subject, "not entered", None, text)
            is_unentered = f"@@$unentered[{probe}]"
            after = f"if ({is_unentered}) {{{is_unentered} = false; {self._counter(probe + 1)}}}"
            edits.wrap(node, f"{{{is_unentered} = true;", f";{after}}}")
            counter += f"{is_unentered} = false;"
        self._open_with(body, counter)

    def _add_case(self, choice: PhpNode, case: PhpNode) -> int:
        edits, (body, *labels) = self._edits, case.parts
        arm = f"case {', '.join(map(edits.shown, labels))}" if labels else "default"
        head = PhpNode("head", case.start, body.start) if labels else choice.parts[0]
        branch = Branch(edits.file, edits.line(case.start), edits.shown(choice.parts[0]), arm, edits.lines(body))
        return edits.add_branch(branch, head)

    def _switch(self, node: PhpNode) -> None:
        """A case counts when the switch jumps to it, and not when the case above falls into it."""
        edits, (subject, *cases) = self._edits, node.parts
        for above, case in zip([None, *cases], cases, strict=False):
            probe, body = self._add_case(node, case), case.parts[0]
            counter = self._counter(probe)
            if above and not _ends_with_a_jump(above.parts[0]):
                edits.insert(case.start, "@@$isPassing = true;")
                counter = self._latches.statement(probe, f"@@arrive({probe})", otherwise="@@$isPassing = false")
            # After `case 1 ?>` the statement needs an end of its own.
            ending = ";" if body.inside == body.start else ""
            edits.insert(body.inside, ending + counter)
        if all(case.parts[1:] for case in cases):
            edits.insert(cases[0].start, f"default: {self._counter(self._add(subject, 'default', None))} break; ")
