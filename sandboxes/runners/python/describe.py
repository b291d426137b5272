"""Writes described.json for a side that has no manifest yet.

Usage: describe.py trees FILE...    the syntax tree of each file that this interpreter can parse
       describe.py api MODULE:NAME  an application's OpenAPI document
"""

import ast
import json
import os
import sys

from modernize_loading import ROOT, Entry, native
from modernize_syntax import Source, is_literal, kind, text_of, value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEEPEST_RECURSION = 3000


def plain(node):
    # type: (Any) -> Any
    if isinstance(node, list):
        return [plain(each) for each in node]
    if not isinstance(node, ast.AST):
        return node
    if is_literal(node):
        value = value_of(node) if text_of(node) is None else text_of(node)
        is_plain = text_of(node) is not None or isinstance(value, (int, float, type(2**64)))
        return {"_": "Constant", "value": value if is_plain else None}
    fields = {name: plain(getattr(node, name, None)) for name in node._fields}
    return dict(fields, _=kind(node), lineno=getattr(node, "lineno", 0))


def trees(files):
    # type: (list[str]) -> Any
    found = {}
    for file in files:
        try:
            found[file] = plain(Source(os.path.join(ROOT, native(file))).tree)
        except (SyntaxError, ValueError, TypeError, RuntimeError):
            continue
    return found


def api(reference):
    # type: (str) -> Any
    file, name = reference.split(":")
    entry = Entry(file, is_script=False)
    sys.path[:0] = entry.folders
    application = getattr(entry.module(), name.rstrip("()"))
    return (application() if name.endswith("()") else application).openapi()


sys.setrecursionlimit(DEEPEST_RECURSION)
with open("described.json", "w") as output:
    json.dump(trees(sys.argv[2:]) if sys.argv[1] == "trees" else api(sys.argv[2]), output)
