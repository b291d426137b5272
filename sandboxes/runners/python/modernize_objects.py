"""What a caller can see of an object or an error: its class, its fields and its properties."""

import collections
import opcode
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ROOT = "/app/"
SCALARS = (bool, int, float, str, type(b"".decode()))
PLAIN_SIZE = type("Plain", (object,), {}).__basicsize__
ERROR_CODES = ("errno", "code", "returncode", "status_code")
"""The numbers by which a library's errors are told apart. Their other fields change with its version."""


def is_own_file(path):
    # type: (str) -> bool
    return path.startswith(ROOT) and not path.startswith(ROOT + "vendor/")


def is_own(kind):
    # type: (Any) -> bool
    """Whether the side's own code defines the class, and no library."""
    return is_own_file(getattr(sys.modules.get(kind.__module__), "__file__", None) or "")


def class_of(value):
    # type: (Any) -> Any
    """In Python 2, type() does not know an old-style class, and some objects written in C have no __class__."""
    return getattr(value, "__class__", type(value))


def lineage(kind):
    # type: (Any) -> list[Any]
    """The class and its bases. An old-style class of Python 2 has no __mro__."""
    if hasattr(kind, "__mro__"):
        return list(kind.__mro__)
    return [kind] + [each for base in kind.__bases__ for each in lineage(base)]


def class_behind(value):
    # type: (Any) -> tuple[str, bool] | None
    """For a value that is sent as a plainer one: the name of its class, and whether it serves as that plain one."""
    kind = class_of(value)
    is_subclass = isinstance(value, SCALARS + (bytes, list, tuple, dict, set))
    if hasattr(kind, "__members__") and hasattr(value, "value"):
        return "%s.%s" % (kind.__name__, value.name), is_subclass
    if kind in (frozenset, collections.deque):
        return kind.__name__, False
    if kind in (bytearray, collections.defaultdict, collections.Counter):
        return kind.__name__, True
    if (is_subclass or (hasattr(kind, "keys") and hasattr(kind, "items"))) and is_own(kind):
        return kind.__name__, True
    return None


def fields(value):
    # type: (Any) -> list[tuple[str, Any]] | None
    """None for an object that keeps its state out of sight, as those written in C do."""
    slots = [slot for kind in getattr(type(value), "__mro__", ()) for slot in _slots(kind)]
    if not slots and not hasattr(value, "__dict__"):
        return None
    found = list(getattr(value, "__dict__", {}).items())
    found += [(slot, getattr(value, slot)) for slot in slots if hasattr(value, slot)]
    for name in ("__pydantic_extra__", "__pydantic_private__"):
        found += (dict(found).get(name) or {}).items()
    return [(name, field) for name, field in found if not str(name).startswith("__")]


def has_state_in_c(kind):
    # type: (Any) -> bool
    return bool(getattr(kind, "__basicsize__", 0) > PLAIN_SIZE)


def is_closure(function):
    # type: (Any) -> bool
    """Whether it is a function that its name does not tell from another."""
    if not isinstance(function, type(is_closure)):
        return False
    is_global = getattr(sys.modules.get(function.__module__), function.__name__, None) is function
    return not is_global and bool(function.__closure__ or function.__defaults__ or function.__name__ == "<lambda>")


def _slots(kind):
    # type: (Any) -> list[str]
    declared = vars(kind).get("__slots__", ())
    names = [declared] if isinstance(declared, str) else declared
    mangled = "_" + kind.__name__.lstrip("_")
    return [mangled + name if name.startswith("__") and not name.endswith("__") else name for name in names]


def names_of_libraries(kind):
    # type: (Any) -> set[str]
    """The attributes that only the class's bases in a library mention. They change with the library's version."""
    if all(base is object or is_own(base) for base in lineage(kind)):
        return set()
    own, foreign = set(), set()  # type: tuple[set[str], set[str]]
    for base in lineage(kind):
        if base is not object:
            names = own if is_own(base) else foreign
            names.update(vars(base), vars(base).get("__annotations__", ()))
            for member in vars(base).values():
                names.update(getattr(getattr(member, "__code__", None), "co_names", ()))
    # Python 3.14 keeps no `__annotations__` in a class.
    declared = ("__pydantic_fields__", "__dataclass_fields__")
    return foreign.difference(own, *(vars(kind).get(name, ()) for name in declared))


def properties(value):
    # type: (Any) -> list[tuple[str, Any]]
    """What else a caller reads as it does a field: public properties, and defaults that stand on the class."""
    members = {}  # type: dict[str, Any]
    for kind in reversed(lineage(class_of(value))):
        if is_own(kind):
            members.update(vars(kind))
    names = [
        name
        for name, member in sorted(members.items(), key=lambda pair: pair[0])
        if not name.startswith("_")
        and (isinstance(member, property) or (isinstance(member, SCALARS) and name.islower()))
    ]
    if not names:
        return []
    # The case did not ask for these, so what they print is not its output.
    printing = sys.stdout
    with open(os.devnull, "w") as sys.stdout:
        try:
            return [(name, _attribute(value, name)) for name in names]
        finally:
            sys.stdout = printing


def _attribute(value, name):
    # type: (Any, str) -> Any
    try:
        return getattr(value, name)
    except (Exception, SystemExit):
        return Exception()


def names_that_catch(kind):
    # type: (Any) -> list[str]
    """Each name by which an `except` clause gets this error: those of its class and bases, and their aliases."""
    names = set()
    for base in lineage(kind):
        names.add(base.__name__)
        module = sys.modules.get(base.__module__)
        names.update(name for name, member in list(getattr(module, "__dict__", {}).items()) if member is base)
    return sorted(names)


def bases_of_error(kind):
    # type: (Any) -> list[list[str]]
    """The module and name of each public base that the side's own code chose. A library may rearrange its own."""
    bases = [base for each in lineage(kind) if is_own(each) for base in each.__bases__]
    return [
        [str(base.__module__), base.__name__]
        for base in bases
        if issubclass(base, BaseException) and not base.__name__.startswith("_")
    ]


def fields_of_error(problem, is_from_own_code):
    # type: (Any, bool) -> dict[str, Any]
    """The public ones, less those that the runtime adds and the errors that led to this one."""
    kind = class_of(problem)
    found = {name: getattr(problem, name) for name in ERROR_CODES if isinstance(getattr(problem, name, None), int)}
    if is_own(kind) or is_from_own_code:
        inherited = names_of_libraries(kind)
        found.update(properties(problem))
        found.update(pair for pair in fields(problem) or [] if pair[0] not in inherited)
    return {
        name: field
        for name, field in found.items()
        if not name.startswith("_") and not isinstance(field, BaseException)
    }


def is_raised_by_own_code(frames):
    # type: (Any) -> bool
    while frames.tb_next:
        frames = frames.tb_next
    return is_own_file(frames.tb_frame.f_code.co_filename) and is_raised_on_purpose(frames)


def is_raised_on_purpose(frames):
    # type: (Any) -> bool
    """Whether a traceback ends in a `raise` statement, as opposed to an operation that went wrong."""
    while frames.tb_next:
        frames = frames.tb_next
    instruction = bytearray(frames.tb_frame.f_code.co_code)[frames.tb_lasti]  # type: int
    return instruction == opcode.opmap["RAISE_VARARGS"]
