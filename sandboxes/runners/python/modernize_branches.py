"""Puts a counter in each arm of each decision. The conditions stay where they are, so truth is asked for once."""

import ast

from modernize_comparisons import ComparisonProbes, observer_call
from modernize_syntax import PYTHON_2, dotted, is_fixed, is_literal, kind, last_line, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from modernize_syntax import Source

DEVICE_ERRORS = frozenset(["MemoryError", "KeyboardInterrupt", "BrokenPipeError", "PermissionError"])
SYSTEM_ERRORS = frozenset(["IOError", "OSError", "EnvironmentError"])
OUTPUT_CALLS = frozenset(["write", "writelines", "writerow", "writerows", "flush", "close", "fsync", "print"])


def _needs_device_error(handler, guarded):
    # type: (Any, list[Any]) -> bool
    """An absent file is an input, so OSError counts only where nothing is called but to write."""
    names = set(map(dotted, getattr(handler.type, "elts", [handler.type])))
    calls = [node for statement in guarded for node in ast.walk(statement) if kind(node) in ("Call", "Raise")]
    only_writes = all(dotted(call).rpartition(".")[2] in OUTPUT_CALLS for call in calls)
    return names <= (DEVICE_ERRORS | SYSTEM_ERRORS if only_writes else DEVICE_ERRORS)


def _is_irrefutable(pattern):
    # type: (Any) -> bool
    if kind(pattern) == "MatchOr":
        return any(map(_is_irrefutable, pattern.patterns))
    return kind(pattern) == "MatchAs" and (pattern.pattern is None or _is_irrefutable(pattern.pattern))


def _lines(nodes):
    # type: (list[Any]) -> list[int] | None
    return [nodes[0].lineno, last_line(nodes[-1])] if nodes else None


class BranchProbes(ComparisonProbes):
    """Adds the counters of one file, and lists its branches."""

    def __init__(self, source, file, comparisons, branches):
        # type: (Source, str, list[dict[str, Any]], list[dict[str, Any]]) -> None
        ComparisonProbes.__init__(self, source, file, comparisons)
        self._branches = branches
        self._statement, self._is_in_function = (0, 0), False
        """Each branch says where it is, by which the engine tells the operations that can reach it."""

    def visit(self, node):
        # type: (Any) -> Any
        outer = self._statement, self._is_in_function
        if isinstance(node, ast.stmt):
            self._statement = node.lineno, node.col_offset
        self._is_in_function |= kind(node) in ("FunctionDef", "AsyncFunctionDef", "Lambda")
        node = ComparisonProbes.visit(self, node)
        self._statement, self._is_in_function = outer
        return node

    def _hit(self, decision, arm, body, place, branch_kind="branch"):
        # type: (dict[str, Any], str, list[int] | None, Any, str) -> Any
        where = dict(decision, statement=self._statement, is_in_function=self._is_in_function)
        self._branches.append(dict(where, arm=arm, body=body, kind=branch_kind))
        return observer_call("hit", [len(self._branches) - 1], place)

    def _decision(self, node, text, comparisons=()):
        # type: (Any, str, Any) -> dict[str, Any]
        return {"file": self.file, "line": node.lineno, "condition": text, "comparisons": list(comparisons)}

    def _tested(self, test):
        # type: (Any) -> tuple[Any, dict[str, Any]]
        text, first = self.source.excerpt(test), len(self.comparisons)
        return self.condition(test), self._decision(test, text, range(first, len(self.comparisons)))

    def _arm(self, decision, arm, statements, owner, branch_kind="branch"):
        # type: (dict[str, Any], str, list[Any], Any, str) -> list[Any]
        place = statements[0] if statements else owner
        if PYTHON_2 and not statements:  # Its table of lines cannot go backwards.
            place = ast.Pass(lineno=last_line(owner), col_offset=0)
        counter = ast.copy_location(ast.Expr(self._hit(decision, arm, _lines(statements), place, branch_kind)), place)
        return [counter] + [self.visit(statement) for statement in statements]

    def visit_If(self, node):
        # type: (Any) -> Any
        if is_fixed(node.test):
            node.body, node.orelse = [list(map(self.visit, arm)) for arm in (node.body, node.orelse)]
            return node
        node.test, decision = self._tested(node.test)
        node.body = self._arm(decision, "true", node.body, node)
        node.orelse = self._arm(decision, "false", node.orelse, node)
        return node

    visit_While = visit_If

    def visit_For(self, node):
        # type: (Any) -> Any
        decision = self._decision(node, "for %s in %s" % tuple(map(self.source.excerpt, (node.target, node.iter))))
        node.iter = self.visit(node.iter)
        node.body = self._arm(decision, "entered", node.body, node)
        node.orelse = self._arm(decision, "exhausted", node.orelse, node)
        return node

    visit_AsyncFor = visit_For

    def visit_IfExp(self, node):
        # type: (Any) -> Any
        if is_fixed(node.test):
            return self.visit_children(node)
        node.test, decision = self._tested(node.test)
        for field, arm in (("body", "true"), ("orelse", "false")):
            value = getattr(node, field)
            counted = ast.BoolOp(ast.Or(), [self._hit(decision, arm, _lines([value]), value), self.visit(value)])
            setattr(node, field, ast.copy_location(counted, value))
        return node

    def visit_comprehension(self, node):
        # type: (Any) -> Any
        node.iter = self.visit(node.iter)
        for at, written in enumerate(node.ifs):
            if not is_fixed(written):
                test, decision = self._tested(written)
                passed = ast.copy_location(ast.UnaryOp(ast.Not(), self._hit(decision, "true", None, test)), test)
                node.ifs[at] = ast.copy_location(
                    ast.IfExp(test, passed, self._hit(decision, "false", None, test)), test
                )
        return node

    def visit_Try(self, node):
        # type: (Any) -> Any
        needs_device = [_needs_device_error(handler, node.body) for handler in node.handlers]
        node.body = [self.visit(statement) for statement in node.body]
        for handler, is_device in zip(node.handlers, needs_device):
            text = "except " + self.source.excerpt(handler.type) if handler.type else "except"
            branch_kind = "device" if is_device else "branch"
            handler.body = self._arm(self._decision(handler, text), "caught", handler.body, handler, branch_kind)
        for statements in (node.orelse, getattr(node, "finalbody", [])):
            statements[:] = [self.visit(statement) for statement in statements]
        return node

    visit_TryExcept = visit_TryStar = visit_Try

    def visit_Match(self, node):
        # type: (Any) -> Any
        text = "match " + self.source.excerpt(node.subject)
        patterns = [part for case in node.cases for part in getattr(case.pattern, "patterns", [case.pattern])]
        values = [part.value for part in patterns if kind(part) == "MatchValue" and is_literal(part.value)]
        sites = [self.sites(node, text)] if values else []
        node.subject = self.visit(node.subject)
        if values:
            node.subject = observer_call("cases", [sites[0], ast.Tuple(values, ast.Load()), node.subject], node.subject)
        for case in node.cases:
            arm, decision = "case " + self.source.excerpt(case.pattern), self._decision(case.pattern, text, sites)
            if case.guard:
                case.guard, guard = self._tested(case.guard)
                arm += " if " + guard["condition"]
                decision["comparisons"] += guard["comparisons"]
            case.body = self._arm(decision, arm, case.body, node)
        if node.cases[-1].guard or not _is_irrefutable(node.cases[-1].pattern):
            otherwise = self._arm(self._decision(node, text, sites), "no case", [], node)
            node.cases.append(ast.match_case(ast.copy_location(ast.MatchAs(None, None), node), None, otherwise))
        return node

    def visit_FunctionDef(self, node):
        # type: (Any) -> Any
        has_docstring = int(kind(node.body[0]) == "Expr" and text_of(node.body[0].value) is not None)
        docstring, statements = node.body[:has_docstring], node.body[has_docstring:]
        decision = self._decision(node, "def " + node.name)
        node.body = docstring + self._arm(decision, "called", statements, node, "entry")
        return node

    visit_AsyncFunctionDef = visit_FunctionDef
