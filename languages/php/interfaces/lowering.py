"""Turns PHP into Python's syntax tree, as far as it bears on how values are used, so that one reader serves both."""

import ast

from modernize.languages.php.syntax.nodes import NAMED_VALUES, ClassSyntax, Declarator, FunctionSyntax, PhpNode
from modernize.languages.php.syntax.parser import PhpFile
from modernize.languages.php.syntax.strings import pieces_of, readable

_RELATIONS: dict[str, type[ast.cmpop]] = {
    **dict.fromkeys(("==", "===", "!=", "!=="), ast.Eq),
    "<": ast.Lt,
    "<=": ast.LtE,
    ">": ast.Gt,
    ">=": ast.GtE,
    "<=>": ast.Gt,
}
_CASTS = {"int": "intval", "float": "floatval", "bool": "boolval"}
_DATA_TYPES = ("int", "float", "string", "bool", "array", "mixed", "iterable")
_SEQUENCES = (
    "block", "statement", "try", "catch", "endless", "declare", "global", "static", "const", "use", "label", "goto",
)  # fmt: skip
"""The statements that mean no more here than their parts in order."""
_DECORATORS = {"private": "private", "protected": "private", "static": "staticmethod"}


def lowered(parsed: PhpFile) -> ast.Module:
    return ast.Module(_Statements().of(parsed.tree), [])


class _Statements:
    """Lowers statements in order, keeping track of their namespace."""

    def __init__(self) -> None:
        self._namespace = ""

    def of(self, *nodes: PhpNode) -> list[ast.stmt]:
        return [statement for node in nodes for statement in self._of_one(node)]

    def _of_one(self, node: PhpNode) -> list[ast.stmt]:
        parts = node.parts
        match node:
            case PhpNode(kind="if"):
                return [ast.If(_value(parts[0]), self._of_one(parts[1]), self._of_one(parts[2]) if parts[2:] else [])]
            case PhpNode(kind="loop"):
                return [*self.of(*parts[2:]), ast.While(_value(parts[0]), self.of(parts[1]), [])]
            case PhpNode(kind="foreach"):
                key, target = parts[2].entry
                keys = [ast.Assign([_value(key)], _call("key"))] if key else []
                return [*keys, ast.For(_value(target), _value(parts[0]), self.of(parts[1]), [])]
            case PhpNode(kind="switch"):
                return [ast.If(_label_tests(parts[0], case), self.of(case.parts[0]), []) for case in parts[1:]]
            case FunctionSyntax() if node.text:
                return [self._function(node, self._namespace)]
            case ClassSyntax():
                methods: list[ast.stmt] = [self._function(each, "") for each in node.methods]
                bases: list[ast.expr] = [ast.Name(name) for name in node.relatives]
                return [ast.ClassDef(self._namespace + node.spelling, bases, [], methods, [])]
            case PhpNode(kind="namespace"):
                self._namespace = f"{node.text}\\" if node.text else ""
            case PhpNode(kind="statement", text="return") if parts:
                return [ast.Return(_value(parts[0]))]
            case PhpNode(kind="statement", text="echo"):
                return [ast.Expr(_call("echo", _value(part))) for part in parts]
            case PhpNode(called="define") if len(parts) > 2:
                return [ast.Assign([ast.Name(parts[1].text.strip("'\""))], _value(parts[2]))]
            case _ if node.kind not in _SEQUENCES:
                return [ast.Expr(_value(node))]
        return self.of(*parts)

    def _function(self, node: FunctionSyntax, namespace: str) -> ast.FunctionDef:
        decorators: list[ast.expr] = [ast.Name(_DECORATORS[word]) for word in node.modifiers if word in _DECORATORS]
        return ast.FunctionDef(namespace + node.spelling, _parameters(node), self.of(*node.parts), decorators, None)


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments), [])


def _label_tests(subject: PhpNode, case: PhpNode) -> ast.expr:
    return ast.List([ast.Compare(_value(subject), [ast.Eq()], [_value(label)]) for label in case.parts[1:]])


def _parameters(function: FunctionSyntax) -> ast.arguments:
    defaults: list[ast.expr] = []
    for each in function.parameters:
        if each.value and each.value.kind in ("name", "number", "string"):
            defaults.append(_value(each.value))
        elif each.value or defaults:
            defaults.append(_call("unknown"))
    parameters = [ast.arg(each.text, _hint(each)) for each in function.parameters]
    return ast.arguments([], parameters, None, [], [], None, defaults)


def _hint(parameter: Declarator) -> ast.expr | None:
    """Any class counts as `callable`, which no input can be."""
    names = [name for name in parameter.types if name not in ("?", "null")]
    if not names:
        return None
    hint = ast.Name(names[-1] if names[-1] in _DATA_TYPES else "callable")
    return ast.BinOp(hint, ast.BitOr(), ast.Constant(None)) if len(names) < len(parameter.types) else hint


def _value(node: PhpNode) -> ast.expr:
    parts, text = node.parts, node.text
    if node.items is not None:
        return _array(node.items)
    match node.kind:
        case "variable":
            return ast.Name(text)
        case "skipped":
            return ast.Name("$skipped")
        case "name":
            return ast.Constant(NAMED_VALUES[text]) if text in NAMED_VALUES else ast.Name(node.code)
        case "number" if node.number is not None:
            return ast.Constant(node.number)
        case "string" | "heredoc":
            pieces = [ast.Constant(readable(one)) if isinstance(one, str) else _value(one) for one in pieces_of(node)]
            return ast.JoinedStr(pieces) if pieces[1:] else pieces[0]
        case "unread":
            return ast.JoinedStr([*map(_value, parts)])
        case "index":
            return ast.Subscript(_value(parts[0]), _value(parts[1]) if parts[1:] else _call("key"))
        case "member":
            return ast.Attribute(_value(parts[0]), parts[1].code if parts[1].kind == "name" else "")
        case "call" if node.called == "compact":
            return ast.List([ast.Name("$" + each.text.strip("'\"")) for each in parts[1:] if each.is_literal])
        case "call" | "new":
            return ast.Call(ast.Name(node.called) if node.called else _value(parts[0]), [*map(_value, parts[1:])], [])
        case "assign" if text == "=":
            return ast.NamedExpr(_value(parts[0]), _value(parts[1]))  # type: ignore[arg-type]
        case "assign" if text == ".=":
            return ast.JoinedStr([*map(_value, parts)])
        case "binary" if text == ".":
            return ast.JoinedStr([*map(_value, node.joined())])
        case "assign" | "binary" | "elvis":
            return _binary(text.removesuffix("=") if node.kind == "assign" else text, *map(_value, parts))
        case "ternary":
            return ast.IfExp(*map(_value, parts))
        case "unary" if text not in ("@", "&", "clone", "print", "throw"):
            return ast.UnaryOp(ast.Not() if text == "!" else ast.USub(), _value(parts[0]))
        case "cast" if text in _CASTS:
            return _call(_CASTS[text], _value(parts[0]))
        case "include":
            texts = [each for each in node.walk() if each.kind == "string"]
            return _call("include", *map(_value, texts[-1:]))
        case "arrow" | "function" if isinstance(node, FunctionSyntax):
            return ast.Lambda(_parameters(node), _value(parts[0]) if node.kind == "arrow" else _values_in(parts[0]))
        case "match":
            arms = ((_label_tests(parts[0], case), _value(case.parts[0])) for case in parts[1:])
            return ast.List([each for arm in arms for each in arm])
    return _value(parts[-1]) if parts and node.kind != "class" else _call("unknown")


def _values_in(body: PhpNode) -> ast.expr:
    """A lambda holds no statements, so a closure's body becomes a list of what it computes."""
    nodes = (each for statement in _Statements().of(body) for each in ast.walk(statement))
    return ast.List([each.value for each in nodes if isinstance(each, ast.Expr | ast.Return) and each.value])


def _array(items: list[PhpNode]) -> ast.expr:
    if not any(item.kind == "pair" for item in items):
        return ast.List([*map(_value, items)])
    entries = [item.entry for item in sorted(items, key=lambda item: item.kind != "pair")]
    return ast.Dict([_value(key) if key else _call("key") for key, _ in entries], [_value(each) for _, each in entries])


def _binary(sign: str, left: ast.expr, right: ast.expr) -> ast.expr:
    if sign in _RELATIONS:
        return ast.Compare(left, [_RELATIONS[sign]()], [right])
    match sign:
        case "&&" | "||" | "xor":
            return ast.UnaryOp(ast.Not(), ast.BoolOp(ast.And(), [left, right]))
        case "??":
            return ast.IfExp(ast.Constant(True), _call("??", left), right)
        case "?":
            return ast.BoolOp(ast.Or(), [left, right])
        case "instanceof":
            return _call("unknown", left)
    # PHP's `+` never joins texts, so it says as much about its operands as Python's `-` does.
    return ast.BinOp(left, ast.Sub(), right)
