"""Works out constant arithmetic in source text, such as `8 * KB` or `1 << 16`, without parsing the rest of it."""

import ast
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice, product

_NUMBER = r"(?:0[xX][\da-fA-F_]{1,9}|\d[\d_]{0,11})[lL]?"
_NAME = r"(?:\$?[A-Za-z_]\w{0,60}(?:\.|::|->)){0,3}\$?[A-Za-z_]\w{0,60}"
_OPERAND = rf"(?:{_NUMBER}|{_NAME})(?![\w.(])"
_POWER = rf"(?:[Mm]ath\.)?pow\( ?({_OPERAND}) ?, ?({_OPERAND}) ?\)"
_TERM = rf"(?:\( ?){{0,3}}(?:(?:[Mm]ath\.)?pow\( ?{_OPERAND} ?, ?{_OPERAND} ?\)|{_OPERAND})(?: ?\)){{0,3}}"
_OPERATION = rf"[ \t]{{0,4}}(?:\*\*|<<|>>|//|[-+*/])[ \t]{{0,4}}{_TERM}"
EXPRESSION = rf"{_TERM}(?:{_OPERATION}){{0,7}}"
"""Numbers and names with arithmetic between them. It may take in brackets that belong to the code around it."""

_TYPE = r": ?(?:int|Final|Final\[int\]) ?"
_DEFINITION = re.compile(
    rf"""\b([A-Za-z_]\w{{0,60}})(?:[ \t]{{0,40}}(?:{_TYPE})?=[ \t]{{0,40}}|['"], ?)(?=({EXPRESSION}))"""
)
_ARITHMETIC = re.compile(rf"(?<![\w.$])(?:{_TERM}(?:{_OPERATION}){{1,7}}|{_POWER})")
_LARGEST = 2**40
"""Far past any length or count. With no bound, a power could take for ever."""
_MOST_MEANINGS, _LONGEST_CHAIN = 64, 12
"""Values of one name or expression, since a name may be set in many places, and names that lead to further names."""
_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
}


class Constants:
    """The whole numbers that names and expressions in one side's source may stand for."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        self._definitions: defaultdict[str, set[str]] = defaultdict(set)
        for text in self._texts:
            for name, expression in _DEFINITION.findall(text):
                self._definitions[name].add(expression)
        self._known: dict[str, set[int]] = {}
        self._depth = 0

    def computed(self) -> set[int]:
        """The results of all the constant arithmetic in the source."""
        expressions = {match[0] for text in self._texts for match in _ARITHMETIC.finditer(text)}
        return {number for each in sorted(expressions) for number in self.within(each)}

    def within(self, expression: str) -> set[int]:
        """Its values, or else those of its constant parts: `start + 8 * 1024` has 8192."""
        tree, operands = _parsed(expression)

        def parts(node: ast.expr | None) -> set[int]:
            if not isinstance(node, ast.BinOp):
                return self._values(node, operands)
            values = self._values(node, operands)
            # What is added to may be a variable that only starts at a constant.
            if not values or isinstance(node.op, ast.Add | ast.Sub):
                return values | parts(node.left) | parts(node.right)
            return values

        return parts(tree)

    def _values(self, node: ast.expr | None, operands: list[str]) -> set[int]:
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return self._of_operand(operands[node.value])
        if not isinstance(node, ast.BinOp):
            return set()
        pairs = product(sorted(self._values(node.left, operands)), sorted(self._values(node.right, operands)))
        results = (_result(node.op, left, right) for left, right in islice(pairs, _MOST_MEANINGS))
        return {each for each in results if each is not None}

    def _of_operand(self, operand: str) -> set[int]:
        if operand[0].isdecimal():
            digits = operand.lower().replace("_", "").removesuffix("l")
            return {int("0" + digits[2:], 16) if digits.startswith("0x") else int(digits)}
        name = re.split(r"\W", operand)[-1]
        if name not in self._known and self._depth < _LONGEST_CHAIN:
            self._known[name] = set()  # For a definition that leads back to it.
            self._depth += 1
            meanings = [self._values(*_parsed(each)) for each in sorted(self._definitions[name])]
            self._depth -= 1
            self._known[name] = set().union(*meanings)
        return self._known.get(name, set())


def _parsed(expression: str) -> tuple[ast.expr | None, list[str]]:
    """Each number in the tree is the position of an operand in the list. The languages agree on precedence."""
    operands: list[str] = []

    def position(match: re.Match[str]) -> str:
        operands.append(match[0])
        return str(len(operands) - 1)

    text = re.sub(_OPERAND, position, re.sub(_POWER, r"(\1**\2)", expression))
    depth = 0
    for index, character in enumerate(text):
        if character == ")" and not depth:
            text = text[:index]
            break
        depth += (character == "(") - (character == ")")
    try:
        return ast.parse(text + ")" * depth, mode="eval").body, operands
    except SyntaxError:
        return None, operands


def _result(operation: ast.operator, left: int, right: int) -> int | None:
    if isinstance(operation, ast.Pow | ast.LShift) and right > _LARGEST.bit_length():
        return None
    if isinstance(operation, ast.Div | ast.FloorDiv) and not right:
        return None
    result = _OPERATORS[type(operation)](left, right)
    return result if 0 <= result <= _LARGEST else None
