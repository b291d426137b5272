"""Finds the foreach loops that plainly have something to go through, so that no one is asked to skip them."""

from collections.abc import Iterator

from modernize.languages.php.syntax.nodes import PhpNode


def is_never_empty(node: PhpNode) -> bool:
    if node.items is not None:
        # An item with `&` at its top counts for nothing, like a spread. Stored probe numbers depend on that.
        return any(item.kind != "spread" and item.text != "&" for item in node.items)
    return node.called == "range" or (node.called == "explode" and len(node.parts) == 3)


def loops_over_filled_arrays(block: PhpNode) -> Iterator[PhpNode]:
    """Those over a variable that an earlier statement of the block fills or checks, and to which others only add."""
    for position, loop in enumerate(block.parts):
        if loop.kind == "foreach" and loop.parts[0].kind == "variable":
            name = loop.parts[0].text
            for statement in reversed(block.parts[:position]):
                is_filling = statement.kind == "statement" and any(_fills(part, name) for part in statement.parts)
                if is_filling or _leaves_if_empty(statement, name):
                    yield loop
                    break
                nodes = list(statement.walk())
                uses = sum(node.is_("variable", name) for node in nodes)
                if uses > sum(_fills(node, name) for node in nodes):
                    break


def _leaves_if_empty(statement: PhpNode, name: str) -> bool:
    if statement.kind != "if" or len(statement.parts) != 2:
        return False
    condition, body = statement.parts[0].bare(), statement.parts[1]
    last = body.parts[-1] if body.kind == "block" and body.parts else body
    is_negation = condition.is_("unary", "!")
    tested = condition.parts[-1] if is_negation or condition.called == "empty" else condition
    if is_negation and tested.called == "count":
        tested = tested.parts[-1]
    is_test = tested is not condition and tested.is_("variable", name)
    return is_test and last.is_("statement", "return", "continue", "break", "throw", "exit", "die")


def _fills(node: PhpNode, name: str) -> bool:
    if not node.is_("assign", "="):
        return False
    target, value = node.parts
    if target.kind == "index":
        return target.parts[0].text == name
    return target.text == name and is_never_empty(value)
