"""Probes that record operands. Each hands its value on as it came, so the source's own operator still decides."""

from modernize.formats.probes import Comparison, ComparisonKind
from modernize.languages.php.probes.insertions import Insertions
from modernize.languages.php.probes.latches import Latches
from modernize.languages.php.syntax.nodes import ClassSyntax, FunctionSyntax, PhpNode

_EQUALITIES = {"==", "!=", "===", "!=="}
_OBSERVED_OPERATORS = {*_EQUALITIES, "<", "<=", ">", ">=", "<=>", "%"}
_LOGICAL = {"&&", "||", "xor"}
_STORED = ("variable", "index", "member")
_MAX_HELD = 6
"""Arguments of `min` or `max` that are observed. Each costs a call, and few calls have more."""

_CALLS = {
    name: (recorder, holders.split())
    for names, recorder, holders in (
        ("in_array array_search", "among", "hold holdValues"),
        ("array_key_exists key_exists", "among", "hold holdKeys"),
        ("strpos stripos strrpos strripos strstr stristr strrchr substr_count", "compared", "hold hold"),
        ("mb_strpos mb_stripos str_contains str_starts_with str_ends_with", "compared", "hold hold"),
        ("strcmp strcasecmp strncmp strncasecmp strnatcmp strnatcasecmp strcoll bccomp", "compared", "hold hold"),
        ("preg_match preg_match_all", "matchedDelimited", "hold hold"),
        ("preg_split", "wasSplit", "hold hold"),
        ("preg_replace preg_replace_callback", "wasReplaced", "hold hold hold"),
        ("ereg eregi", "matched", "hold hold"),
        ("min max", "ties", "holdValues " * _MAX_HELD),
        ("substr mb_substr array_slice", "cut", "holdLength hold hold"),
        ("round number_format", "rounded", "hold hold"),
        ("floor ceil intval", "truncated", "hold"),
        ("intdiv", "divided", "hold hold"),
    )
    for name in names.split()
}
"""For each built-in function, the recorder's method that sees its result, and those that keep its arguments."""


def _peek(node: PhpNode) -> str | None:
    """Code that gives the same value again with no effect, not even a notice."""
    if node.kind == "variable" and node.text != "$GLOBALS":
        return f"isset({node.text}) ? {node.text} : null"
    # A copy must not add a line, nor hold the mark that stands for the recorder.
    return node.text if node.is_literal and not any(part in node.text for part in ("\n", "\r", "@@")) else None


def _tested(condition: PhpNode) -> PhpNode:
    """Without the brackets and negations around it."""
    while condition.kind == "parens" or condition.is_("unary", "!"):
        condition = condition.parts[0]
    return condition


def _read_as_values(node: PhpNode) -> list[PhpNode]:
    """Parts that nothing takes a reference to. Elsewhere PHP tells a call's result from any other expression's."""
    if node.kind in ("binary", "cast") or node.is_("unary", "!"):
        return node.parts
    if node.kind in ("if", "loop", "ternary"):
        return node.parts[:1]
    return node.parts[1:] if node.kind == "assign" else []


def _is_judged_by_its_use(operator: PhpNode) -> bool:
    """PHP 5.2's host tells by the next instruction whether the width of these matters, and a probe would be that."""
    has_false = any(each.is_("name", "false") for each in operator.parts)
    return any(each.is_("name", "php_int_max") or (has_false and each.called == "ip2long") for each in operator.parts)


class ComparisonProbes:
    """Adds a probe to each comparison, rounding and look-up."""

    def __init__(self, insertions: Insertions, latches: Latches, *, has_32_bits: bool) -> None:
        self._has_32_bits = has_32_bits
        self._edits = insertions
        self._latches = latches
        self._in_arms: set[PhpNode] = set()
        self._values: set[PhpNode] = set()
        self._read_late: set[PhpNode] = set()

    def _add(self, node: PhpNode, text: str = "", kind: ComparisonKind = "test") -> int:
        edits = self._edits
        return edits.add_comparison(
            Comparison(edits.file, edits.line(node.start), text or edits.shown(node), kind), node.start
        )

    def visit(self, node: PhpNode, function: FunctionSyntax | None, owner: ClassSyntax | None) -> None:
        """`function` and `owner` are the function and the class that the node stands in."""
        self._values.update(part.bare() for part in _read_as_values(node))
        match node.kind:
            case "binary" if node.text in _OBSERVED_OPERATORS:
                self._operator(node)
            case "binary" if node.text in _LOGICAL:
                for operand in node.parts:
                    self._truth(operand, (*_STORED, "call"))
            case "if" | "loop" | "ternary" | "elvis":
                self._truth(node.parts[0], _STORED, is_only_tested=node.kind != "elvis")
            case "arrow" if isinstance(node, FunctionSyntax):
                self._difference(node, node)
            case "statement" if node.text == "return":
                self._difference(node, function)
            case "switch" | "match":
                self._labels(node)
            case "cast" if node.text == "int" and self._edits.can_pass(node):
                probe = self._add_rounding(node)
                self._latches.bypass(node, probe)
                self._edits.wrap(node.parts[0], f"@@cast({probe}, ", ")")
            case "call" if node.called == "empty" and len(node.parts) == 2:
                self._emptiness(node)
            case "call" if node.called in _CALLS:
                self._call(node)
            case "assign":
                self._read_late.update(node.parts[0].walk())
            case "index" if len(node.parts) == 2:
                self._look_up(node, owner)

    def take_into_arms(self, condition: PhpNode) -> str:
        """One more argument for the counters in the arms, if the operands can be read again there. Else nothing.

        The condition then needs neither a probe nor a latch.
        """
        node = _tested(condition)
        if node.kind == "variable" and (value := _peek(node)):
            probe = f"@@truth({self._add(node)}, {value})"
        elif node.is_("binary", *_OBSERVED_OPERATORS) and all(map(_peek, node.parts)) and self._is_observed(node):
            probe = self._both(node, *self._add_operator(node))
        else:
            return ""
        self._in_arms.add(node)
        return f", {probe}"

    def _is_observed(self, operator: PhpNode) -> bool:
        is_constant = all(operand.is_literal for operand in operator.parts)
        return not is_constant and operator not in self._in_arms and self._edits.can_pass(*operator.parts)

    def _add_operator(self, node: PhpNode) -> tuple[int, str]:
        """Its id, and the last argument of its probe if it has a second id."""
        probe = self._add(node, kind="limit" if node.text == "%" else "test")
        if node.text not in _EQUALITIES or any(operand.is_literal for operand in node.parts):
            return probe, ""
        return probe, f", {self._add(node, f'{self._edits.shown(node)}, for numbers that are written differently')}"

    def _both(self, node: PhpNode, probe: int, spelling: str) -> str:
        first, second = map(_peek, node.parts)
        if node.parts[0].kind == "string":
            first, second = second, first
        return f"@@both({probe}, {first}, {second}{spelling})"

    def _operator(self, node: PhpNode) -> None:
        if not self._is_observed(node):
            return
        edits, (left, right) = self._edits, node.parts
        probe, spelling = self._add_operator(node)
        if self._has_32_bits and _is_judged_by_its_use(node):
            return
        self._latches.bypass(node, probe)
        # PHP reads a plain variable only after the other operand, so it stays where it is and is looked at then.
        first, second = _peek(left), _peek(right)
        if first and second:
            edits.wrap(node, f"({self._both(node, probe, spelling)} ? ", " : 0)")
        elif first:
            edits.wrap(right, f"@@{'left' if left.kind == 'string' else 'right'}({probe}, ", f", {first}{spelling})")
        elif second:
            edits.wrap(left, f"@@left({probe}, ", f", {second}{spelling})")
        else:
            edits.wrap(left, f"@@hold({probe}, ", ")")
            edits.wrap(right, f"@@against({probe}, ", f"{spelling})")

    def _difference(self, returning: PhpNode, function: FunctionSyntax | None) -> None:
        """A sort callback may compare by subtracting."""
        if function and len(function.parameters) == 2 and returning.parts:
            result = returning.parts[0].bare()
            if result.kind == "binary" and result.text == "-":
                self._operator(result)

    def _truth(self, condition: PhpNode, kinds: tuple[str, ...], *, is_only_tested: bool = True) -> None:
        node = _tested(condition)
        if node.kind not in kinds or node.called in (*_CALLS, "exit", "die") or node in self._in_arms:
            return
        if self._edits.can_pass(node):
            probe = self._add(node)
            if is_only_tested:
                self._latches.bypass(node, probe, "(bool) ")  # PHP 5 would copy an array that a `?:` gives.
            self._edits.wrap(node, f"@@truth({probe}, ", ")")

    def _emptiness(self, call: PhpNode) -> None:
        """Follows a variable through its keys beside the `empty`, which stays as it is."""
        node = call.parts[1]
        path: list[str | None] = []
        while node.kind == "index" and len(node.parts) == 2:
            node, path = node.parts[0], [_peek(node.parts[1]), *path]
        path.insert(0, _peek(node))
        if all(path):
            probe = self._add(call.parts[1])
            look = f"@@emptiness({probe}, {path[0]}, array({', '.join(map(str, path[1:]))}))"
            self._latches.bypass(call, probe)
            self._edits.wrap(call, f"((@@wants({probe}) && {look}) || ", ")")

    def _labels(self, node: PhpNode) -> None:
        edits, (subject, *cases) = self._edits, node.parts
        labels = [label for case in cases for label in case.parts[1:]]
        if not labels or subject.is_literal or not edits.can_pass(subject, *labels):
            return
        probes = [self._add(label, f"{edits.shown(subject)} == {edits.shown(label)}") for label in labels]
        if not (value := _peek(subject)):
            # The last label is the last to be spent.
            self._latches.bypass(subject, probes[-1])
            edits.wrap(subject, f"@@subject({probes[0]}, {probes[-1]}, ", ")")
            value = f"@@$subjects[{probes[0]}]"
        for probe, label in zip(probes, labels, strict=True):
            self._latches.bypass(label, probe)
            edits.wrap(label, f"@@right({probe}, ", f", {value})")

    def _add_rounding(self, node: PhpNode) -> int:
        probe = self._add(node, kind="half")
        self._add(node, f"{self._edits.shown(node)}, within a rounding error of a whole number", "float")
        return probe

    def _call(self, call: PhpNode) -> None:
        (recorder, holders), arguments = _CALLS[call.called], call.parts[1:]
        # An `&` may pass a reference. One between two operands counts too, since stored probe numbers depend on it.
        is_plain = not any(argument.kind in ("named", "spread") or argument.text == "&" for argument in arguments)
        if not arguments or not is_plain or not self._edits.can_pass(call, *arguments):
            return
        if recorder == "truncated":
            probe = self._add_rounding(call)
        else:
            probe = self._add(call, kind="half" if recorder in ("rounded", "divided") else "test")
        held = list(zip(holders, arguments, strict=False))
        if call in self._values:
            self._latches.bypass(call, probe)
        self._edits.wrap(call, f"@@called({probe}, '{recorder}', {len(held)}, ", ")")
        for holder, argument in held:
            self._edits.wrap(argument, f"@@{holder}({probe}, ", ")")

    def _look_up(self, node: PhpNode, owner: ClassSyntax | None) -> None:
        table, key = node.parts
        if table.kind == "index" and not _peek(key):
            self._read_late.update(table.walk())
        # In `$seen[$n] = $n++` the key is read last, and a probe would read it first.
        if key.is_literal or (key.bare().kind == "variable" and node in self._read_late):
            return
        if (found := self._table(table, owner)) and self._edits.can_pass(key):
            probe, (is_there, value) = self._add(node), found
            self._latches.bypass(key, probe)
            # PHP 5 copies the table here, so only the first few look-ups pay for that.
            self._edits.wrap(key, f"@@lookUp({probe}, ", f", @@wants({probe}) && {is_there} ? {value} : null)")

    def _table(self, node: PhpNode, owner: ClassSyntax | None) -> tuple[str, str] | None:
        """A test and a way to read the array, if reading it runs none of the side's code."""
        if node.kind == "variable" and _peek(node):
            return f"isset({node.text})", node.text
        if node.kind != "member" or not owner:
            return None
        holder, name = node.parts
        text = self._edits.shown(node)
        if node.text == "::" and holder.text in ("self", "static") and name.kind in ("name", "variable"):
            return ("true" if name.kind == "name" else f"isset({text})", text) if " " not in text else None
        properties = (each.text for each in owner.declared("property"))
        is_declared = holder.text == "$this" and name.kind == "name" and f"${text[len('$this->') :]}" in properties
        is_magic = any(part.text in ("__get", "__isset") for part in owner.parts)
        return (f"isset({text})", text) if is_declared and not is_magic else None
