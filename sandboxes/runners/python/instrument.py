"""Usage: instrument.py LIST. Writes the probed code of each listed file, and map.json, in the working folder."""

import json
import marshal
import os
import pickle
import sys

from modernize_branches import BranchProbes
from modernize_latches import add_latches
from modernize_loading import ROOT, native
from modernize_probes import compile_quietly
from modernize_syntax import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEEPEST_RECURSION = 6000
"""A long chain of `elif` or `+` is a deep tree."""


def instrument(file, comparisons, branches):
    # type: (str, list[Any], list[Any]) -> None
    path = os.path.join(ROOT, native(file))
    source = Source(path)
    BranchProbes(source, file, comparisons, branches).visit(source.tree)
    add_latches(source.tree)
    forms = {".tree": pickle.dumps(source.tree, 2), ".code": marshal.dumps(compile_quietly(source.tree, path))}
    if not os.path.isdir("." + os.path.dirname(path)):
        os.makedirs("." + os.path.dirname(path))
    for suffix, content in forms.items():
        with open("." + path + suffix, "wb") as output:
            output.write(content)


def main(listing):
    # type: (str) -> None
    sys.setrecursionlimit(DEEPEST_RECURSION)
    branches, comparisons, failures = [], [], {}  # type: Any, Any, Any
    with open(listing) as listed:
        files = json.load(listed)
    for file in files:
        known_branches, known_comparisons = len(branches), len(comparisons)
        try:
            instrument(file, comparisons, branches)
        except Exception as problem:  # The file then runs as it is.
            del branches[known_branches:], comparisons[known_comparisons:]
            failures[file] = "%s: %s" % (type(problem).__name__, ascii_only(problem))
    with open("map.json", "w") as output:
        json.dump({"branches": branches, "comparisons": comparisons, "failures": failures}, output)


def ascii_only(problem):
    # type: (Exception) -> str
    return "".join(character if " " <= character <= "~" else "?" for character in str(problem))


main(sys.argv[1])
