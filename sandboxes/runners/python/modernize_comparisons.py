"""Puts observers around the operands of comparisons, look-ups, orderings and roundings."""

import ast
import re

from modernize_probes import PLACEHOLDER
from modernize_syntax import PYTHON_2, dotted, is_literal, kind, literal, symbol, text_of, value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from modernize_syntax import Source

TEST = (("test", "%s"),)
LIMIT = (("limit", "%s"),)
TIES = (("test", "%s"), ("test", "the first parts of the keys in %s"))
MODULUS = (("limit", "%s"), ("limit", "the sign in %s"))
HALF = (
    ("half", "%s"),
    ("limit", "the sign in %s"),
    ("limit", "an even, odd or negative half in %s"),
    ("float", "%s, within a rounding error of a whole number"),
    ("float", "%s, within a rounding error of a half"),
)
"""The kind and the text of each site that an observer fills."""

NEVER_REWRITTEN = ("annotation", "returns", "type_params", "pattern")
"""Libraries read annotations as text or as types, and a pattern takes no calls."""
TO_WHOLE_NUMBER = ("int", "long", "round", "floor", "ceil", "trunc", "math.floor", "math.ceil", "math.trunc")
PATTERN_METHODS = {"match": 0, "search": 0, "fullmatch": 0, "findall": 0, "split": 0, "sub": 1}
"""Where the text stands among a compiled pattern's arguments."""
GIVE_BOOLEANS = ("isinstance", "hasattr", "callable", "any", "all", "bool", "startswith", "endswith", "has_key")


def observer_call(name, arguments, place):
    # type: (str, list[Any], Any) -> Any
    """It stands where `place` does, so that tracebacks do not change."""
    parts = [PLACEHOLDER + name] + arguments
    nodes = [each if isinstance(each, ast.AST) else literal(each) for each in parts]  # type: Any
    call = ast.Call(func=nodes[0], args=nodes[1:], keywords=[])
    for node in nodes + [call]:
        if not hasattr(node, "lineno"):
            ast.copy_location(node, place)
    return call


def _looks_constant(node):
    # type: (Any) -> bool
    return is_literal(node) or (kind(node) in ("Name", "Attribute") and dotted(node).rpartition(".")[2].isupper())


def _places_in_format(text, shape):
    # type: (Any, str) -> int | None
    found = re.match(shape, text or "")
    return int(found.group(1)) if found else None


class ComparisonProbes(object):
    """Adds the observers of one file, and lists its comparisons.

    Each `visit_` method rewrites a node's children and then the node, and returns what stands in its place.
    """

    def __init__(self, source, file, comparisons):
        # type: (Source, str, list[dict[str, Any]]) -> None
        self.source = source
        self.file = file
        self.comparisons = comparisons
        self._slots = 0
        imports = [node for node in source.tree.body if kind(node) == "ImportFrom" and node.module == "__future__"]
        self._has_old_division = PYTHON_2 and all(alias.name != "division" for node in imports for alias in node.names)

    def visit(self, node):
        # type: (Any) -> Any
        return getattr(self, "visit_" + kind(node), self.visit_children)(node)

    def visit_children(self, node):
        # type: (Any) -> Any
        for name, child in ast.iter_fields(node):
            if isinstance(child, ast.AST) and name not in NEVER_REWRITTEN:
                setattr(node, name, self.visit(child))
            elif isinstance(child, list) and name not in NEVER_REWRITTEN:
                child[:] = [self.visit(each) if isinstance(each, ast.AST) else each for each in child]
        return node

    def sites(self, node, text, forms=TEST):
        # type: (Any, str, Any) -> int
        """The id of the first."""
        for site_kind, form in forms:
            self.comparisons.append({"file": self.file, "line": node.lineno, "text": form % text, "kind": site_kind})
        return len(self.comparisons) - len(forms)

    def _twice(self, node):
        # type: (Any) -> tuple[Any, Any]
        """What to put in the place of an operand, and an expression that gives its value again with no effect."""
        if kind(node) == "Name" or is_literal(node):
            return node, node
        self._slots += 1
        slot = (len(self.comparisons) << 8) + self._slots % 256
        return observer_call("keep", [slot, node], node), observer_call("take", [slot, None], node)

    def _pair(self, observer, site, left, right):
        # type: (str, int, Any, Any) -> tuple[Any, Any]
        left, again = self._twice(left)
        return left, observer_call(observer, [site, again, right], right)

    def condition(self, node):
        # type: (Any) -> Any
        """Rewrites an expression whose truth is asked for."""
        if kind(node) == "BoolOp":
            node.values = [self.condition(value) for value in node.values]
            return node
        is_boolean = kind(node) == "Call" and dotted(node).rpartition(".")[2] in GIVE_BOOLEANS
        if is_boolean or is_literal(node) or kind(node) in ("Compare", "UnaryOp", "IfExp"):
            return self.visit(node)
        site = self.sites(node, self.source.excerpt(node))
        return observer_call("truth", [site, None, self.visit(node)], node)

    def visit_TypeAlias(self, node):
        # type: (Any) -> Any
        return node

    def visit_BoolOp(self, node):
        # type: (Any) -> Any
        node.values = [self.condition(value) for value in node.values[:-1]] + [self.visit(node.values[-1])]
        return node

    def visit_UnaryOp(self, node):
        # type: (Any) -> Any
        node.operand = (self.condition if kind(node.op) == "Not" else self.visit)(node.operand)
        return node

    def visit_Compare(self, node):
        # type: (Any) -> Any
        written = [node.left] + node.comparators
        texts = [self.source.excerpt(operand) for operand in written]
        is_constant = [_looks_constant(operand) for operand in written]
        operands = [self.visit(operand) for operand in written]
        for at, operator in enumerate(node.ops):
            if kind(operator) in ("Is", "IsNot"):
                continue
            is_reversed = is_constant[at] and not is_constant[at + 1]
            if kind(operator) in ("In", "NotIn"):
                observer = "constant_member" if is_reversed else "member"
            else:
                observer = "compare_constant" if is_reversed else "compare"
            site = self.sites(written[at], " ".join([texts[at], symbol(operator), texts[at + 1]]))
            operands[at : at + 2] = self._pair(observer, site, operands[at], operands[at + 1])
        node.left, node.comparators = operands[0], operands[1:]
        return node

    def _arithmetic(self, operator):
        # type: (Any) -> Any
        """The observer and its sites, if the operator has one."""
        if kind(operator) == "Div" and self._has_old_division:
            return "old_division", HALF
        return {"FloorDiv": ("floor_division", HALF), "Mod": ("modulus", MODULUS)}.get(kind(operator))

    def visit_BinOp(self, node):
        # type: (Any) -> Any
        watched = self._arithmetic(node.op)
        if not watched or (is_literal(node.left) and is_literal(node.right)):
            return self.visit_children(node)
        text, template = self.source.excerpt(node), text_of(node.left)
        self.visit_children(node)
        if template is None:
            site = self.sites(node, text, watched[1])
            node.left, node.right = self._pair(watched[0], site, node.left, node.right)
        elif kind(node.right) != "Tuple":
            node.right = self._rounded(node.right, _places_in_format(template, r"[^%]*%[-+ 0-9]*\.(\d)f[^%]*$"), text)
        return node

    def visit_AugAssign(self, node):
        # type: (Any) -> Any
        watched = kind(node.target) == "Name" and self._arithmetic(node.op)
        if not watched:
            return self.visit_children(node)
        site = self.sites(node, self.source.excerpt(node), watched[1])
        node.value = observer_call(
            watched[0], [site, ast.Name(node.target.id, ast.Load()), self.visit(node.value)], node.value
        )
        return node

    def visit_FormattedValue(self, node):
        # type: (Any) -> Any
        parts = node.format_spec.values if kind(node.format_spec) == "JoinedStr" else []
        places = _places_in_format(text_of(parts[0]), r".*\.(\d)f$") if len(parts) == 1 else None
        text = "the format %s" % text_of(parts[0]) if places is not None else ""
        node.value = self._rounded(self.visit(node.value), places, text)
        return node

    def _rounded(self, number, places, text):
        # type: (Any, int | None, str) -> Any
        if places is None or is_literal(number):
            return number
        return observer_call("rounding_to", [self.sites(number, text, HALF), places, number], number)

    def visit_Subscript(self, node):
        # type: (Any) -> Any
        text = self.source.excerpt(node)
        self.visit_children(node)
        if kind(node.slice) == "Slice":
            for end in ("lower", "upper"):
                limit = getattr(node.slice, end)
                if limit and value_of(limit) not in (0, None):
                    node.value, limit = self._pair("bound", self.sites(node, text, LIMIT), node.value, limit)
                    setattr(node.slice, end, limit)
            return node
        holder, field = (node.slice, "value") if kind(node.slice) == "Index" else (node, "slice")
        key = getattr(holder, field)
        has_slices = any(kind(part) == "Slice" for part in getattr(key, "elts", ()))
        if isinstance(key, ast.expr) and not is_literal(key) and not has_slices:
            node.value, key = self._pair("look_up", self.sites(node, text), node.value, key)
            setattr(holder, field, key)
        return node

    def visit_Call(self, node):
        # type: (Any) -> Any
        text, name = self.source.excerpt(node), dotted(node.func) if kind(node.func) != "Call" else ""
        is_constant = bool(node.args) and _looks_constant(node.args[0])
        self.visit_children(node)
        if getattr(node, "starargs", None) or any(kind(each) == "Starred" for each in node.args):
            return node
        method = node.func.attr if kind(node.func) == "Attribute" else ""
        if (name in ("sorted", "min", "max") and kind(node.func) == "Name") or method == "sort":
            self._ordering(node, name if not method else "sorted", text)
        elif method in PATTERN_METHODS:
            return self._pattern(node, method, text)
        elif not method or name.startswith("math."):
            self._function(node, name, text)
        else:
            self._method(node, method, text, is_constant)
        return node

    def _function(self, node, name, text):
        # type: (Any, str, str) -> None
        arguments = node.args
        pairs = {"cmp": ("compare", TEST), "round": ("rounding", HALF), "divmod": ("floor_division", HALF)}
        if len(arguments) == 2 and name in pairs:
            arguments[:] = self._pair(pairs[name][0], self.sites(node, text, pairs[name][1]), *arguments)
        elif len(arguments) == 1 and name in TO_WHOLE_NUMBER:
            places = [value_of(each.value) for each in node.keywords if each.arg == "ndigits"] or [0]
            arguments[0] = self._rounded(arguments[0], places[0] if type(places[0]) is int else None, text)
        elif len(arguments) == 1 and name in ("abs", "bool", "math.fabs"):
            arguments[0] = observer_call("truth", [self.sites(node, text), None, arguments[0]], arguments[0])

    def _method(self, node, method, text, is_constant):
        # type: (Any, str, str, bool) -> None
        look_up = "look_up_constant" if is_constant else "look_up"
        observers = {"get": look_up, "has_key": look_up, "setdefault": look_up, "pop": look_up, "quantize": "quantize"}
        if len(node.args) == 1:
            observers.update(startswith="startswith", endswith="endswith")
        if method in observers and node.args:
            site = self.sites(node, text, HALF if method == "quantize" else TEST)
            node.func.value, node.args[0] = self._pair(observers[method], site, node.func.value, node.args[0])
        elif method.startswith("to_integral"):
            node.func.value = self._rounded(node.func.value, 0, text)

    def _ordering(self, node, function, text):
        # type: (Any, str, str) -> None
        is_method = kind(node.func) == "Attribute"
        keywords = {keyword.arg: keyword for keyword in node.keywords}
        if "key" in keywords:
            orderer = node.func
            if is_method:
                node.func.value, orderer = self._twice(node.func.value)
            key = keywords["key"].value
            keywords["key"].value = observer_call("keyed", [self.sites(node, text, TIES), function, orderer, key], key)
        elif is_method:
            if not node.args and "cmp" not in keywords:
                arguments = [self.sites(node, text, TIES), function, node.func.value]
                node.func.value = observer_call("among", arguments, node.func.value)
        elif len(node.args) == 2 and function != "sorted":
            node.args[:] = self._pair("compare", self.sites(node, text), *node.args)
        elif len(node.args) == 1 or (node.args and function != "sorted"):
            site, last = self.sites(node, text, TIES), node.args[-1]
            earlier = [self._twice(argument) for argument in node.args[:-1]]
            observed = observer_call("among", [site, function] + [again for _, again in earlier] + [last], last)
            node.args[:] = [argument for argument, _ in earlier] + [observed]

    def _pattern(self, node, method, text):
        # type: (Any, str, str) -> Any
        is_of_module = kind(node.func.value) == "Name" and node.func.value.id == "re"
        position = PATTERN_METHODS[method] + is_of_module
        if len(node.args) <= position or (method == "split" and is_literal(node.args[position])):
            return node
        site = self.sites(node, text)
        if is_of_module:
            node.args[0], pattern = self._twice(node.args[0])
        else:
            node.func.value, pattern = self._twice(node.func.value)
        node.args[position], subject = self._twice(node.args[position])
        return observer_call("matched", [site, "re." * is_of_module + method, node, pattern, subject], node)
