"""Guesses the operation that uses a library through scripts."""

from collections.abc import Collection

from modernize.languages.interfaces.draft import Draft, DraftOperation
from modernize.languages.interfaces.interfaces import Interfaces

LIBRARY_NAME = "library"
_MOST_CALLED_APART = 25
"""Functions that get an operation each. One search of a larger library takes less time, and feeds one from another."""


def is_one_library(own: Interfaces, port: Interfaces | None) -> bool:
    """Whether that operation stands in for those of all its functions."""
    if not own.library or not port or not port.library or own.routes or not own.library.files & port.library.files:
        return False
    public = sum(not each.is_private and each.file in own.library.files for each in own.functions)
    return own.library.is_tested or public > _MOST_CALLED_APART


def whole_library(own: Interfaces, port: Interfaces) -> DraftOperation:
    assert own.library and port.library
    operation = DraftOperation(LIBRARY_NAME, {"legacy": {"library": own.library.paths}})
    operation.table("modern")["library"] = port.library.paths
    operation.guess("Its cases call what is public here. Types come from hints, from the tests, and from use.")
    return operation


def rest_of_a_library(
    own: Interfaces, port: Interfaces, draft: Draft, covered: Collection[str], *, even_with_no_focus: bool
) -> list[DraftOperation]:
    """For what the port has kept in its place, and the other operations cannot run or run only on a new instance.

    `even_with_no_focus` is for a change, which may lie in any class or constant, or in the name of a parameter.
    """
    if not own.library or not port.library:
        return []
    ported = {function.label for function in port.functions if function.file in port.library.files}
    # A script has no standard input to give.
    functions = (each for each in own.functions if each.obstacle and "standard input" not in each.obstacle)
    stopped = [each.label for each in functions if each.label in draft.obstacles]
    labels = dict.fromkeys([*own.library.beyond_plain_calls, *stopped])
    focus = [each for each in labels if each in ported and each not in covered]
    focus = [label for label in focus if label.partition(":")[0] in own.library.files]
    if not focus and (own.routes or not even_with_no_focus):
        return []
    files = sorted(own.library.files & port.library.files)
    for label in focus:
        draft.obstacles.pop(label, None)
    operation = DraftOperation(LIBRARY_NAME, {"library": files, "focus": focus})
    operation.guess("These need objects, keyword arguments or values that are no plain data.", "focus")
    return [operation]
