"""Puts probes behind latches, so that one which has told all it can costs a test and no call.

A counter is skipped once its latch has closed. An expression with observers stands twice, with them and as it was
written, and its latch picks the copy. Whole blocks are not copied, since Python 2's table of lines cannot go backwards.
"""

import ast
import copy

from modernize_probes import PLACEHOLDER
from modernize_syntax import FUNCTIONS, PYTHON_2, kind, literal, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

COMPREHENSIONS = ("ListComp", "SetComp", "DictComp", "GeneratorExp")
REPEATING = FUNCTIONS + COMPREHENSIONS + ("Lambda", "For", "AsyncFor", "While")
NEVER_COPIED = COMPREHENSIONS + ("Lambda", "BoolOp", "IfExp")
"""Their parts run at different rates, so each needs a latch of its own."""
ASSIGNMENTS = ("Assign", "AugAssign", "Delete")
NO_VALUES = ("Starred", "Slice", "FormattedValue", "Interpolation")
"""These mean something only in their place."""


def _observer_of(node):
    # type: (Any) -> str
    """The name of the observer that the node calls, or an empty one."""
    name = text_of(node.func) if kind(node) == "Call" else None
    return str(name[len(PLACEHOLDER) :]) if name and name.startswith(PLACEHOLDER) else ""


def _replace_children(node, change):
    # type: (Any, Callable[[Any], Any]) -> Any
    for name, child in ast.iter_fields(node):
        if isinstance(child, ast.AST):
            setattr(node, name, change(child))
        elif isinstance(child, list):
            setattr(node, name, [change(each) if isinstance(each, ast.AST) else each for each in child])
    return node


def _as_written(node):
    # type: (Any) -> Any
    """A copy without the observers."""
    observer = _observer_of(node)
    if observer:
        return _as_written(node.args[2 if observer == "matched" else -1])
    return _replace_children(copy.copy(node), _as_written)


def _is_open(latches, call, place):
    # type: (str, Any, Any) -> Any
    """The test of the latch for the branch or the site that `call` is given."""
    latch = literal("%s%s %d" % (PLACEHOLDER, latches, ast.literal_eval(call.args[0])))
    ast.copy_location(latch, place)
    if PYTHON_2:  # Python 3 would work out `not` of a constant as it compiles.
        return ast.copy_location(ast.UnaryOp(ast.Not(), latch), place)
    return ast.copy_location(ast.Attribute(latch, "is_open", ast.Load()), place)


def _can_be_chosen(node):
    # type: (Any) -> bool
    """Whether a choice between two copies of the node can stand in its place."""
    if not isinstance(node, ast.expr):
        return kind(node) in ASSIGNMENTS
    is_read = kind(getattr(node, "ctx", ast.Load())) == "Load"
    return is_read and kind(node) not in NO_VALUES and "Slice" not in map(kind, getattr(node, "elts", ()))


class _Subtree(object):
    """What a node holds, with all its descendants."""

    def __init__(self, node, children):
        # type: (Any, list[_Subtree]) -> None
        observer = _observer_of(node)
        calls = [child.first_call for child in children if child.first_call]
        if observer not in ("", "keep", "take"):
            calls.append(node)
        self.first_call = calls[0] if calls else None  # type: Any
        slots = {ast.literal_eval(node.args[0])} if observer in ("keep", "take") else set()
        for child in children:
            slots ^= child.open_slots
        self.open_slots = slots  # type: set[int]
        """Those that it only fills or only empties. The two must go behind the same latch."""
        self.can_be_copied = kind(node) not in NEVER_COPIED and all(child.can_be_copied for child in children)  # type: bool
        if PYTHON_2:
            lines = ({child.line for child in children} | {getattr(node, "lineno", 0)}) - {0}
            self.can_be_copied &= len(lines) <= 1
            self.line = max(lines | {0})  # type: int


class _Latching(object):
    """Gives a latch to each counter, and to each largest expression whose parts all run together."""

    def __init__(self, tree):
        # type: (Any) -> None
        self._contents = {}  # type: dict[Any, _Subtree]
        """Of the nodes that hold a call of an observer."""
        self._survey(tree)

    def _survey(self, node):
        # type: (Any) -> _Subtree
        contents = _Subtree(node, [self._survey(child) for child in ast.iter_child_nodes(node) if child._fields])
        if contents.first_call:
            self._contents[node] = contents
        return contents

    def outside_loops(self, node):
        # type: (Any) -> Any
        """What runs once needs no latch."""
        if node not in self._contents:
            return node
        return _replace_children(node, self._latched if kind(node) in REPEATING else self.outside_loops)

    def _latched(self, node):
        # type: (Any) -> Any
        contents = self._contents.get(node)
        if not contents:
            return node
        if kind(node) == "Expr" and _observer_of(node.value) == "hit":
            latched = ast.If(_is_open("branch", node.value, node), [node], [])  # type: Any
        elif _observer_of(node) == "hit":
            latched = ast.BoolOp(ast.And(), [_is_open("branch", node, node), node])
        elif not self._takes_one_latch(node, contents):
            return _replace_children(node, self._latched)
        elif isinstance(node, ast.expr):
            latched = ast.IfExp(_is_open("site", contents.first_call, node), node, _as_written(node))
        else:
            latched = ast.If(_is_open("site", contents.first_call, node), [node], [_as_written(node)])
        return ast.copy_location(latched, node)

    def _takes_one_latch(self, node, contents):
        # type: (Any, _Subtree) -> bool
        is_whole = contents.can_be_copied and not contents.open_slots
        return is_whole and _observer_of(contents.first_call) != "hit" and _can_be_chosen(node)


def add_latches(tree):
    # type: (Any) -> None
    """To a tree that has its probes."""
    _Latching(tree).outside_loops(tree)
