"""Usage: syntax_trees.py LIST. Writes N.json for the Nth listed file: its syntax tree, or why it has none."""

import ast
import json
import os
import sys

from modernize_loading import ROOT, native, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

POSITIONS = ("lineno", "col_offset", "end_lineno")
LITERALS = (("Constant", "value"), ("Num", "n"), ("Str", "s"))


def literal(value):
    # type: (Any) -> dict[str, str]
    if isinstance(value, bytes):
        return {"type": "bytes", "text": value.decode("latin-1")}
    if isinstance(value, type(b"".decode("ascii"))):
        return {"type": "text", "text": value}
    if type(value).__name__ in ("int", "long"):
        return {"type": "int", "text": "%x" % value}  # Python limits the length of a decimal one.
    return {"type": type(value).__name__, "text": repr(value)}


def rows_of(tree):
    # type: (ast.AST) -> list[Any]
    """A row for each node, which names its parts by their rows. A long chain of `elif` is too deep to nest."""
    nodes, rows = [tree], []

    def plain(value):
        # type: (Any) -> Any
        if isinstance(value, ast.AST):
            nodes.append(value)
            return {"row": len(nodes) - 1}
        return [plain(each) for each in value] if isinstance(value, list) else value

    for node in nodes:
        kind, fields = type(node).__name__, {}
        for name in node._fields + POSITIONS:
            if hasattr(node, name):
                fields[name] = (literal if (kind, name) in LITERALS else plain)(getattr(node, name))
        rows.append([kind, fields])
    return rows


def main(listing):
    # type: (str) -> None
    with open(listing) as listed:
        files = json.load(listed)
    for number, file in enumerate(files):
        try:
            found = rows_of(parse(os.path.join(ROOT, native(file))))  # type: Any
        except (EnvironmentError, SyntaxError, ValueError, TypeError, RuntimeError, MemoryError) as problem:
            found = "%s on line %s" % (type(problem).__name__, getattr(problem, "lineno", None) or 1)
        with open("%d.json" % number, "w") as output:
            output.write(json.dumps(found, separators=(",", ":")))


main(sys.argv[1])
