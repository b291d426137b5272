"""Syntax trees, in the ways that differ between Python 2.7 and 3."""

import ast
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PYTHON_2 = sys.version_info[0] == 2
LONGEST_EXCERPT = 160
FUNCTIONS = ("FunctionDef", "AsyncFunctionDef")
NO_VALUE = object()
_OPERATORS = "Add Sub Mult Div FloorDiv Mod Pow LShift RShift BitOr BitXor BitAnd And Or Eq NotEq Lt LtE Gt GtE Is In"
_SIGNS = "+ - * / // % ** << >> | ^ & and or == != < <= > >= is in"
_SYMBOLS = dict(zip(_OPERATORS.split(), _SIGNS.split()), IsNot="is not", NotIn="not in")
_SYMBOLS.update(Not="not ", USub="-", UAdd="+", Invert="~")
_BINDING_ORDER = ("IfExp", "BoolOp", "Compare", "BinOp")


def kind(node):
    # type: (Any) -> str
    return type(node).__name__


def symbol(operator):
    # type: (Any) -> str
    return _SYMBOLS.get(kind(operator), "?")


def value_of(node):
    # type: (Any) -> Any
    """Of a literal. NO_VALUE for any other node."""
    if kind(node) == "Name":
        return {"None": None, "True": True, "False": False}.get(node.id, NO_VALUE)
    if kind(node) == "UnaryOp" and kind(node.op) == "USub" and type(value_of(node.operand)) in (int, float):
        return -value_of(node.operand)
    return getattr(node, {"Constant": "value", "Num": "n", "Str": "s"}.get(kind(node), ""), NO_VALUE)


def is_literal(node):
    # type: (Any) -> bool
    return value_of(node) is not NO_VALUE


def text_of(node):
    # type: (Any) -> Any
    """Of a string literal. None for any other node."""
    value = value_of(node)
    if PYTHON_2 and isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    return value if isinstance(value, type(b"".decode("ascii"))) else None


def literal(value):
    # type: (Any) -> Any
    if not PYTHON_2:
        return ast.Constant(value)
    return ast.Name("None", ast.Load()) if value is None else ast.Str(value) if type(value) is str else ast.Num(value)


def dotted(node):
    # type: (Any) -> str
    """`a.b.c` for a name with attributes, or for a call or an item of one. Empty if it starts with no name."""
    if kind(node) == "Attribute":
        return dotted(node.value) and dotted(node.value) + "." + node.attr
    if kind(node) in ("Call", "Subscript"):
        return dotted(node.func if kind(node) == "Call" else node.value)
    return node.id if kind(node) == "Name" else ""


def last_line(node):
    # type: (Any) -> int
    return getattr(node, "end_lineno", None) or max(getattr(each, "lineno", 0) for each in ast.walk(node))


def is_main_test(node):
    # type: (Any) -> bool
    operands = [node.left] + node.comparators if kind(node) == "Compare" and kind(node.ops[0]) == "Eq" else []
    return "__name__" in map(dotted, operands) and "__main__" in map(text_of, operands)


def is_fixed(test):
    # type: (Any) -> bool
    """Whether a condition is of a kind that no input can sway."""
    if kind(test) == "UnaryOp":
        return is_fixed(test.operand)
    subject = dotted(test.left if kind(test) == "Compare" else test)
    return is_literal(test) or is_main_test(test) or subject.endswith(("TYPE_CHECKING", "sys.version_info"))


def _spelled(node, within=""):
    # type: (Any, str) -> str
    """Python 2 does not say where a node ends, so its text is written anew."""
    name = kind(node)

    def each(nodes):
        # type: (Any) -> list[str]
        return [_spelled(part, name) if part else "" for part in nodes]

    if name in _BINDING_ORDER and within in _BINDING_ORDER[_BINDING_ORDER.index(name) :] + ("UnaryOp", "Attribute"):
        return "(%s)" % _spelled(node)
    if is_literal(node):
        return repr(value_of(node))
    if name == "Call":
        keywords = ["%s=%s" % (keyword.arg, _spelled(keyword.value)) for keyword in node.keywords]
        return "%s(%s)" % (_spelled(node.func), ", ".join(each(node.args) + keywords))
    if name == "Compare":
        rest = zip(map(symbol, node.ops), each(node.comparators))
        return " ".join(each([node.left]) + ["%s %s" % pair for pair in rest])
    spellings = {
        "Name": lambda: node.id,
        "Attribute": lambda: "%s.%s" % (_spelled(node.value, name), node.attr),
        "Subscript": lambda: "%s[%s]" % (_spelled(node.value, "Attribute"), _spelled(node.slice)),
        "Index": lambda: _spelled(node.value),
        "Slice": lambda: ":".join(each([node.lower, node.upper] + [node.step] * bool(node.step))),
        "BoolOp": lambda: (" %s " % symbol(node.op)).join(each(node.values)),
        "BinOp": lambda: (" %s " % symbol(node.op)).join(each([node.left, node.right])),
        "AugAssign": lambda: (" %s= " % symbol(node.op)).join(each([node.target, node.value])),
        "UnaryOp": lambda: symbol(node.op) + _spelled(node.operand, name),
        "IfExp": lambda: "%s if %s else %s" % tuple(each([node.body, node.test, node.orelse])),
        "Tuple": lambda: "(%s)" % ", ".join(each(node.elts)),
        "List": lambda: "[%s]" % ", ".join(each(node.elts)),
    }  # type: dict[str, Any]
    return spellings.get(name, lambda: "...")()  # type: ignore[no-any-return]


class Source(object):
    def __init__(self, path):
        # type: (str) -> None
        with open(path, "rU" if PYTHON_2 else "rb") as file:
            content = file.read()
        self.tree = ast.parse(content, path)  # type: Any
        if not PYTHON_2:
            from importlib.util import decode_source

            self._lines = decode_source(content).encode("utf-8", "replace").split(b"\n")

    def excerpt(self, node):
        # type: (Any) -> str
        """On one line. In Python 2 it must be asked for before the node is rewritten."""
        if PYTHON_2:
            text = _spelled(node)
        else:
            lines = self._lines[node.lineno - 1 : node.end_lineno]
            lines[-1] = lines[-1][: node.end_col_offset]
            lines[0] = lines[0][node.col_offset :]
            text = re.sub(r"\s*\\?\n\s*", " ", b"\n".join(lines).decode("utf-8", "replace"))
        return text if len(text) <= LONGEST_EXCERPT else text[: LONGEST_EXCERPT - 3] + "..."
