"""Turns PHP into Python's syntax tree, as far as it bears on how values are used, so that one reader serves both."""

import ast
import re
from contextlib import suppress

from modernize.languages.php.syntax.lexer import NAME, Dialect, PhpSyntaxError, Token
from modernize.languages.php.syntax.nodes import Node
from modernize.languages.php.syntax.parser import Parser

_RELATIONS: dict[str, type[ast.cmpop]] = {
    **dict.fromkeys(("==", "===", "!=", "!==", "<>"), ast.Eq),
    "<": ast.Lt,
    "<=": ast.LtE,
    ">": ast.Gt,
    ">=": ast.GtE,
    "<=>": ast.Gt,
}
_CASTS = {"int": "intval", "integer": "intval", "float": "floatval", "double": "floatval", "bool": "boolval"}
_NAMED_CONSTANTS = {"true": True, "false": False, "null": None}
_INTERPOLATED = re.compile(rf"(?<!\\)(\${NAME})((?:\[['\"]?\w+['\"]?\]|->\w+)*)")
_MODIFIERS = ("public", "private", "protected", "static", "final", "abstract")


class _SignatureParser(Parser):
    """Also keeps the modifiers and the parameters of each function, which the tree leaves out."""

    def __init__(self, source: str, dialect: Dialect) -> None:
        super().__init__(source, dialect)
        self.signatures: dict[Node, tuple[list[str], list[Token]]] = {}

    def function(self) -> Node:
        start = self.position
        modifiers = [token.text for token in self.tokens[max(start - 3, 0) : start] if token.text in _MODIFIERS]
        self.skip_to("(")
        opening = self.position
        self.skip()
        parameters, self.position = self.tokens[opening + 1 : self.position - 1], start
        node = super().function()
        self.signatures[node] = modifiers, parameters
        return node


def lowered(source: str, dialect: Dialect) -> ast.Module | None:
    """None if it does not parse. `source` is decoded as Latin-1."""
    with suppress(PhpSyntaxError, RecursionError):
        parser = _SignatureParser(source, dialect)
        return ast.Module(_Lowering(source, parser).block(parser.file()), [])
    return None


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments), [])


class _Lowering:
    def __init__(self, source: str, parser: _SignatureParser) -> None:
        self._source = source
        self._signatures = parser.signatures
        found = re.search(r"^\s*(?:<\?php\s+)?namespace\s+([\w\\]+)", source, re.MULTILINE)
        self._namespace = f"{found[1]}\\" if found else ""

    def _spelled(self, node: Node) -> str:
        """The tree has names in lower case."""
        found = re.compile(rf"(?<![\w$]){re.escape(node.text)}(?!\w)", re.IGNORECASE).search(self._source, node.start)
        return found[0] if found else node.text

    def block(self, node: Node, *, is_in_class: bool = False) -> list[ast.stmt]:
        parts = node.parts
        match node.kind:
            case "if":
                arms = [self.block(part) for part in parts[1:]]
                return [ast.If(self._value(parts[0]), arms[0], arms[1] if arms[1:] else [])]
            case "loop":
                return [*self._blocks(parts[2:]), ast.While(self._value(parts[0]), self.block(parts[1]), [])]
            case "foreach":
                target = parts[2].parts[-1] if parts[2].text == "item" else parts[2]
                keys = (
                    [ast.Assign([self._value(parts[2].parts[0])], _call("key"))]
                    if parts[2].parts[1:] and parts[2].text == "item"
                    else []
                )
                return [*keys, ast.For(self._value(target), self._value(parts[0]), self.block(parts[1]), [])]
            case "switch":
                return [ast.If(self._label_tests(parts[0], case), self.block(case.parts[0]), []) for case in parts[1:]]
            case "function" if node.text:
                return [self._function(node, self._namespace * (not is_in_class) + self._spelled(node))]
            case "class":
                methods = [
                    each for part in parts if part.kind == "function" for each in self.block(part, is_in_class=True)
                ]
                bases: list[ast.expr] = [ast.Name(part.text) for part in parts if part.kind == "name"]
                return [ast.ClassDef(self._namespace + self._spelled(node), bases, [], methods, [])]
            case "group" if node.text == "return" and parts:
                return [ast.Return(self._value(parts[0]))]
            case "group" if node.text == "echo":
                return [ast.Expr(_call("echo", self._value(part))) for part in parts]
            case "block" | "catch" | "group" if node.text not in ("array", "item"):
                return self._blocks(parts)
            case "call" if node.called == "define" and len(parts) > 2:
                return [ast.Assign([ast.Name(parts[1].text.strip("'\""))], self._value(parts[2]))]
        return [ast.Expr(self._value(node))]

    def _blocks(self, nodes: list[Node]) -> list[ast.stmt]:
        return [statement for node in nodes for statement in self.block(node)]

    def _label_tests(self, subject: Node, case: Node) -> ast.expr:
        tests = (ast.Compare(self._value(subject), [ast.Eq()], [self._value(label)]) for label in case.parts[1:])
        return ast.List(list(tests))

    def _parameters(self, node: Node) -> ast.arguments:
        parameters: list[ast.arg] = []
        defaults: list[ast.expr] = []
        tokens = self._signatures[node][1]
        for index, token in enumerate(tokens):
            if token.kind == "variable":
                before = [each.text for each in tokens[:index] if each.text not in ("&", "...")][-2:]
                hint: ast.expr | None = ast.Name(before[-1]) if before and before[-1] != "," else None
                if hint and before[-1] not in ("int", "float", "string", "bool", "array", "mixed", "iterable"):
                    hint = ast.Name("callable")
                if hint and before[0] == "?":
                    hint = ast.BinOp(hint, ast.BitOr(), ast.Constant(None))
                parameters.append(ast.arg(token.text, hint))
                if defaults or (tokens[index + 2 :] and tokens[index + 1].text == "="):
                    default = tokens[min(index + 2, len(tokens) - 1)]
                    is_alone = all(each.text == "," for each in tokens[index + 3 : index + 4])
                    is_read_exactly = default.kind != "number" or re.fullmatch(r"0|[1-9]\d*|\d*\.\d+", default.text)
                    value = self._value(Node(default.kind, default.start, default.end, default.text))
                    defaults.append(value if is_alone and is_read_exactly else _call("unknown"))
        return ast.arguments([], parameters, None, [], [], None, defaults)

    def _function(self, node: Node, name: str) -> ast.FunctionDef:
        marks = {"private": "private", "protected": "private", "static": "staticmethod"}
        decorators: list[ast.expr] = [ast.Name(marks[word]) for word in self._signatures[node][0] if word in marks]
        return ast.FunctionDef(name, self._parameters(node), self.block(node.parts[0]), decorators, None)

    def _value(self, node: Node) -> ast.expr:
        parts, text = node.parts, node.text
        match node.kind:
            case "variable":
                return ast.Name(text)
            case "name":
                return (
                    ast.Constant(_NAMED_CONSTANTS[text]) if text in _NAMED_CONSTANTS else ast.Name(self._spelled(node))
                )
            case "number":
                return ast.Constant(
                    int(text)
                    if text.isdigit() and len(text) < 20
                    else float(text)
                    if re.fullmatch(r"\d*\.\d+", text)
                    else 1
                )
            case "string" | "heredoc":
                return self._text(node)
            case "parens":
                return self._value(parts[0])
            case "index" if len(parts) == 1:
                return ast.Subscript(self._value(parts[0]), _call("key"))
            case "index":
                return ast.Subscript(self._value(parts[0]), self._value(parts[1]))
            case "member":
                return ast.Attribute(self._value(parts[0]), self._spelled(parts[1]) if parts[1].kind == "name" else "")
            case "call" | "new":
                return self._called(node)
            case "assign" if text == "=":
                return ast.NamedExpr(self._value(parts[0]), self._value(parts[1]))  # type: ignore[arg-type]
            case "assign" | "binary" | "elvis":
                return self._binary(text.removesuffix("=") if node.kind == "assign" else text, node)
            case "ternary":
                return ast.IfExp(*map(self._value, parts))
            case "unary" if text not in ("@", "&", "clone", "print", "throw"):
                return ast.UnaryOp(ast.Not() if text == "!" else ast.USub(), self._value(parts[0]))
            case "cast" if text in _CASTS:
                return _call(_CASTS[text], self._value(parts[0]))
            case "unary" | "cast":
                return self._value(parts[0])
            case "include":
                texts = [each for each in node.walk() if each.kind == "string"]
                return _call("include", *map(self._text, texts[-1:]))
            case "arrow":
                return ast.Lambda(self._parameters(node), self._value(parts[0]))
            case "function":
                return ast.Lambda(
                    self._parameters(node),
                    ast.List(
                        [
                            each.value
                            for statement in self.block(parts[0])
                            for each in ast.walk(statement)
                            if isinstance(each, ast.Expr | ast.Return) and each.value
                        ]
                    ),
                )
            case "match":
                return ast.List(
                    [
                        each
                        for case in parts[1:]
                        for each in (self._label_tests(parts[0], case), self._value(case.parts[0]))
                    ]
                )
            case "group" if text == "array":
                return self._array(parts)
            case "group" if parts:
                return self._value(parts[-1])
        return _call("unknown")

    def _text(self, node: Node) -> ast.expr:
        if node.is_literal:
            body = node.text.lstrip("bB")[1:-1].encode("latin-1").decode(errors="replace")
            return ast.Constant(body.replace("\\t", "\t").replace("\\n", "\n") if node.text[-1] == '"' else body)
        parts: list[ast.expr] = []
        pieces = _INTERPOLATED.split(node.text.strip('"'))
        for before, variable, path in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
            parts += [ast.Constant(before.strip("{}")), ast.Name(variable)]
            for arrow, key in re.findall(r"(->)?['\"]?(\w+)", path):
                index = ast.Constant(int(key) if key.isdigit() and len(key) < 9 else key)
                parts[-1] = ast.Attribute(parts[-1], key) if arrow else ast.Subscript(parts[-1], index)
        return ast.JoinedStr([*parts, ast.Constant(pieces[-1].strip("{}"))])

    def _array(self, items: list[Node]) -> ast.expr:
        pairs = [item.parts for item in items if item.text == "item" and item.kind == "group" and len(item.parts) == 2]
        if not pairs:
            return ast.List([self._value(item) for item in items])
        others = [item for item in items if item.parts not in pairs]
        keys: list[ast.expr | None] = [*(self._value(key) for key, _ in pairs), *(_call("key") for _ in others)]
        return ast.Dict(keys, [self._value(each) for each in (*(value for _, value in pairs), *others)])

    def _called(self, node: Node) -> ast.expr:
        if node.called == "list" and re.match(r"\s*\(\s*,", self._source[node.parts[0].end : node.end]):
            return ast.List([ast.Name("$skipped"), *map(self._value, node.parts[1:])])
        if node.called in ("array", "list"):
            return self._array(node.parts[1:])
        if node.called == "compact":
            return ast.List([ast.Name("$" + each.text.strip("'\"")) for each in node.parts[1:] if each.is_literal])
        callee = ast.Name(node.called) if node.called else self._value(node.parts[0])
        return ast.Call(callee, [self._value(each) for each in node.parts[1:]], [])

    def _binary(self, sign: str, node: Node) -> ast.expr:
        if sign == ".":
            # A long chain is a deep tree.
            pieces = []
            while node.kind in ("binary", "assign") and node.text in (".", ".="):
                pieces.append(node.parts[1])
                node = node.parts[0]
            return ast.JoinedStr([self._value(piece) for piece in (node, *reversed(pieces))])
        left, right = map(self._value, node.parts)
        if sign in _RELATIONS:
            return ast.Compare(left, [_RELATIONS[sign]()], [right])
        if sign in ("&&", "||", "and", "or", "xor"):
            return ast.UnaryOp(ast.Not(), ast.BoolOp(ast.And(), [left, right]))
        if sign in ("?", "??"):
            return ast.IfExp(ast.Constant(True), left, right) if sign == "??" else ast.BoolOp(ast.Or(), [left, right])
        # PHP's `+` never joins texts, so it says as much about its operands as Python's `-` does.
        return _call("unknown", left) if sign == "instanceof" else ast.BinOp(left, ast.Sub(), right)
