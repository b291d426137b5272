"""Scripts as lines of Python, which is how a case holds them. Reading one runs nothing."""

import ast
import builtins
import keyword
import math
import re
from collections.abc import Callable, Mapping, Sequence

from modernize.formats.errors import Place
from modernize.formats.scripts import MOST_LINES, NONE, Script, Term, literal, subject_of
from modernize.formats.values import Value

_SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.MatMult: "@",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.USub: "-",
    ast.UAdd: "+",
    ast.Invert: "~",
}
_BRACKETS = {"list": "[{}]", "tuple": "({})", "set": "{{{}}}", "dict": "{{{}}}"}
_LONGEST_LINE, _DEEPEST = 200_000, 60
_PART = "modernize_part_"


def spelled(term: Term, names: Mapping[int, str], text: Callable[[Term], str] | None = None) -> str:
    """`names` are the variables of the results. `text` spells literal texts, for a side that needs another way."""
    kind, label = term.kind, term.label
    parts = [spelled(part, names, text) for part in term.parts]
    match kind:
        case "str" | "unicode":
            return text(term) if text else "u" * (kind == "unicode") + repr(label)
        case "float" if not math.isfinite(label):
            return f"float('{label}')"
        case "name":
            return str(label).strip(":").replace(":", ".")
        case "result":
            return names[label]
        case "set" if not parts:
            return "set()"
        case "list" | "tuple" | "set" | "dict":
            return _BRACKETS[kind].format(", ".join(parts) + "," * (kind == "tuple" and len(parts) == 1))
        case "pair":
            return ": ".join(parts)
        case "keyword":
            return f"{label}={parts[0]}"
        case "slice":
            bounds = ["" if part == NONE else own for part, own in zip(term.parts, parts, strict=True)]
            return ":".join(bounds).removesuffix(":" * (not bounds[2]))
        case "call":
            return f"{_closed(term.parts[0], parts[0])}({', '.join(parts[1:])})"
        case "member":
            return f"{_closed(term.parts[0], parts[0])}.{label}"
        case "index":
            return f"{_closed(term.parts[0], parts[0])}[{parts[1]}]"
        case "operator":
            operands = list(map(_closed, term.parts, parts))
            return f" {label} ".join(operands) if len(operands) > 1 else label + operands[0]
        case "assign":
            return " = ".join(parts)
        case "delete":
            return f"del {parts[0]}"
        case "source":
            return str(label).format(*map(_closed, term.parts, parts))
    return repr(label)


def _closed(term: Term, text: str) -> str:
    is_open = term.kind in ("operator", "source") or (term.kind in ("int", "float") and text.startswith("-"))
    return f"({text})" if is_open else text


def modules_in(terms: Sequence[Term]) -> list[str]:
    named = (each.label.partition(":")[0] for term in terms for each in term.walk() if each.kind == "name")
    return sorted(set(named) - {""})


def statements_of(script: Script) -> list[str]:
    """One for each line. Only a result that is used gets a variable."""
    used = {number for line in script for number in line.uses()}
    taken = {module.partition(".")[0] for module in modules_in(script)}
    names: dict[int, str] = {}
    statements = []
    for number, line in enumerate(script):
        statements.append(spelled(line, names))
        if number in used:
            names[number] = _variable_for(line, taken)
            taken.add(names[number])
            statements[-1] = f"{names[number]} = {statements[-1]}"
    return statements


def text_of(script: Script) -> list[str]:
    """Lines that can be pasted into a test."""
    return [*(f"import {module}" for module in modules_in(script)), *statements_of(script)]


def _variable_for(line: Term, taken: set[str]) -> str:
    subject = subject_of(line)
    words = re.findall(r"\w+", subject.label) if subject.kind == "name" else []
    named = next((word for word in reversed(words) if word[0].isupper()), "result")
    stem = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", named).lower()
    if keyword.iskeyword(stem) or hasattr(builtins, stem) or stem in ("exec", "unicode") or stem in taken:
        return next(name for count in range(2, len(taken) + 3) if (name := f"{stem}_{count}") not in taken)
    return stem


def script_in(lines: Value, place: Place) -> Script:
    if not isinstance(lines, list) or not all(isinstance(each, str) for each in lines):
        raise place.error('give a list of lines of Python, such as ["import cart", "cart.Cart().total()"].')
    reader = _Reader()
    for number, line in enumerate(lines):
        try:
            if len(line) > _LONGEST_LINE:
                raise ValueError(f"it is longer than {_LONGEST_LINE:,} characters")
            for statement in ast.parse(line.strip()).body:
                reader.read(statement)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as problem:
            raise (place / number).error(f"this line cannot be read: {problem}. Correct it.") from None
    if not 0 < len(reader.lines) <= MOST_LINES:
        raise place.error(f"a case has from 1 to {MOST_LINES} lines besides its imports. Add one, or split it.")
    return tuple(reader.lines)


class _Reader(ast.NodeTransformer):
    """Turns statements into terms. What has no term of its own stays source."""

    def __init__(self) -> None:
        self.lines: list[Term] = []
        self._bound: dict[str, Term] = {}
        self._modules: set[str] = set()
        self._parts: list[Term] = []

    def read(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Import(names=aliases):
                for alias in aliases:
                    self._modules.add(alias.name)
                    top = alias.name if alias.asname else alias.name.partition(".")[0]
                    self._bound[alias.asname or top] = Term("name", f"{top}:")
            case ast.ImportFrom(module=str(module), names=aliases, level=0) if aliases[0].name != "*":
                self._bound |= {each.asname or each.name: Term("name", f"{module}:{each.name}") for each in aliases}
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                self.lines.append(self._term(value, 0))
                self._bound[name] = Term("result", len(self.lines) - 1)
            case ast.Assign(targets=[ast.Attribute() | ast.Subscript() as target], value=value):
                self.lines.append(Term("assign", None, (self._term(target, 0), self._term(value, 0))))
            case ast.Delete(targets=[ast.Attribute() | ast.Subscript() as target]):
                self.lines.append(Term("delete", None, (self._term(target, 0),)))
            case ast.Expr(value=value):
                self.lines.append(self._term(value, 0))
            case _:
                raise ValueError("it is no import of names, expression, assignment or `del`")

    def _term(self, node: ast.expr | None, depth: int) -> Term:
        def of(kind: str, label: Value, *nodes: ast.expr | None) -> Term:
            return Term(kind, label, tuple(self._term(each, depth + 1) for each in nodes))

        if depth > _DEEPEST:
            raise ValueError(f"it nests more than {_DEEPEST} deep")
        match node:
            case None:
                return NONE
            case ast.Constant(value=str(text), kind="u"):
                return Term("unicode", text)
            case ast.Constant(value=None | int() | float() | str() | bytes() as value):
                return literal(value)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
                return literal(-number)
            case ast.Name(id=name):
                return self._bound.get(name, Term("name", f":{name}"))
            case ast.Attribute(value=owner, attr=name):
                return self._member(self._term(owner, depth + 1), name)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items) if _are_plain(items):
                return of(type(node).__name__.lower(), None, *items)
            case ast.Dict(keys=keys, values=values) if None not in keys:
                return Term("dict", None, tuple(of("pair", None, *pair) for pair in zip(keys, values, strict=True)))
            case ast.Call(func=callee, args=args, keywords=named) if _are_plain(args) and all(k.arg for k in named):
                positional = of("call", None, callee, *args)
                return positional.with_parts([*positional.parts, *(of("keyword", k.arg, k.value) for k in named)])
            case ast.Subscript(value=owner, slice=key):
                return of("index", None, owner, key)
            case ast.Slice():
                return of("slice", None, node.lower, node.upper, node.step)
            case ast.BinOp(left=left, op=sign, right=right):
                return of("operator", _SIGNS[type(sign)], left, right)
            case ast.Compare(left=left, ops=[test], comparators=[right]) if type(test) in _SIGNS:
                return of("operator", _SIGNS[type(test)], left, right)
            case ast.UnaryOp(op=prefix, operand=operand) if type(prefix) in _SIGNS:
                return of("operator", _SIGNS[type(prefix)], operand)
        return self._source(node)

    def _member(self, owner: Term, name: str) -> Term:
        if owner.kind != "name":
            return Term("member", name, (owner,))
        module, _, path = owner.label.partition(":")
        if not path and any(f"{each}.".startswith(f"{module}.{name}.") for each in self._modules):
            return Term("name", f"{module}.{name}:")
        return Term("name", f"{module}:{path}{'.' * bool(path)}{name}")

    def _source(self, node: ast.expr) -> Term:
        own = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
        own |= {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        outer, self._parts = self._bound, []
        self._bound = {name: term for name, term in outer.items() if name not in own}
        text = ast.unparse(self.visit(node)).replace("{", "{{").replace("}", "}}")
        self._bound = outer
        return Term("source", re.sub(rf"{_PART}(\d+)", r"{\1}", text), tuple(self._parts))

    def visit(self, node: ast.AST) -> ast.AST:
        """Takes the results and the imported names out of source."""
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        if isinstance(root, ast.Name) and root.id in self._bound and isinstance(node, ast.expr):
            self._parts.append(self._term(node, 0))
            return ast.Name(f"{_PART}{len(self._parts) - 1}")
        return self.generic_visit(node)


def _are_plain(items: Sequence[ast.expr]) -> bool:
    return not any(isinstance(each, ast.Starred) for each in items)
