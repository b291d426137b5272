"""Imports a library, and lists what it offers its callers."""

import importlib
import inspect
import os
import re
import sys
import types

from modernize_terms import PYTHON_2, Indescribable, call, term, term_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Fields = dict[str, Any]

ABOUT_THE_PACKAGE = re.compile(
    r"(?i)version|^(log|logger|type_checking|annotations|py\d\w*|is_py\w*|\w*(dir|path|root))$"
)
"""Such a constant changes with each release, or tells where and on what the code runs."""
DATA = (bool, int, type(2**64), float, str, bytes, type(b"".decode()), tuple, list, dict, set, frozenset)
PASSING = ("position", "either", "rest", "keyword", "options")
"""In the order of the kinds of `inspect.Parameter`."""
MIXINS = ("collections.abc", "_abcoll")
"""The methods that a class gets from these run its own."""
hints = None if PYTHON_2 else importlib.import_module("modernize_hints")  # type: Any


def unwrapped(function):
    # type: (Any) -> Any
    """What a decorator was given. One without `wraps` mostly keeps it in its closure."""
    for _ in range(8):
        inner = getattr(function, "__func__", None) or getattr(function, "__wrapped__", None)
        code = getattr(function, "__code__", None)
        if not inner and code and code.co_flags & inspect.CO_VARARGS and code.co_argcount < 2:
            cells = [cell.cell_contents for cell in function.__closure__ or () if "empty" not in repr(cell)]
            inner = next((each for each in cells if isinstance(each, types.FunctionType)), None)
        if not inner:
            break
        function = inner
    return function


class Surface(object):
    """`callees` are as in languages/library.py. `by_code` has them for each code object that they run."""

    def __init__(self, root, module_names):
        # type: (str, list[str]) -> None
        self._root = root + "/"
        self.notes = []  # type: list[str]
        self.references = {}  # type: dict[int, str]
        """The shortest public name of each function, class and constant object, by its id."""
        self.names = {}  # type: dict[str, str]
        self.facts = []  # type: list[tuple[str, list[Any]]]
        """What else callers rely on in a class, each as its label and a term that reads it."""
        self.callees = []  # type: list[Fields]
        self.by_code = {}  # type: dict[Any, list[Fields]]
        self.lineage = {}  # type: dict[str, list[str]]
        self.members = {}  # type: dict[str, list[int]]
        self.modules = [module for module in map(self._imported, module_names) if module]
        self._methods = {}  # type: dict[tuple[Any, str, str], int]
        offered = [pair for module in self.modules for pair in self._offered_by(module)]
        added = set()  # Under each of its names, since a change may part them.
        for reference, thing in offered:
            self.references.setdefault(id(thing), reference)
        for reference, thing in offered:
            name = reference.rpartition(":")[2]
            if (id(thing), name) not in added and not inspect.isclass(thing):
                added.add((id(thing), name))
                self._add("function", name, thing, reference)
        classes = [each for module in self.modules for each in vars(module).values() if self._is_own_class(each)]
        for kind in sorted(set(classes), key=lambda each: (each.__module__, each.__name__)):
            self._add_class(kind)

    def _imported(self, name):
        # type: (str) -> Any
        try:
            return importlib.import_module(str(name))
        except (Exception, SystemExit) as problem:
            self.notes.append("%s cannot be imported: %s: %.200s" % (name, type(problem).__name__, problem))
            return None

    def file_of(self, thing):
        # type: (Any) -> str
        """Under the root, and empty for what is not the project's own."""
        home = thing if inspect.ismodule(thing) else sys.modules.get(getattr(thing, "__module__", None) or "")
        path = os.path.abspath(getattr(home, "__file__", None) or "/")
        is_own = path.startswith(self._root) and "/vendor/" not in path
        return re.sub(r"\.pyc$", ".py", path[len(self._root) :]) if is_own else ""

    def _is_own_class(self, thing):
        # type: (Any) -> bool
        return inspect.isclass(thing) and bool(self.file_of(thing))

    def _offered_by(self, module):
        # type: (Any) -> Iterator[tuple[str, Any]]
        if any(part.startswith("_") for part in module.__name__.split(".")):
            return
        file, listed = self.file_of(module), getattr(module, "__all__", None)
        self.names[module.__name__ + ":"] = file
        for name, thing in sorted(vars(module).items(), key=lambda pair: pair[0]):
            if name.startswith("_") or inspect.ismodule(thing):
                continue
            is_code = inspect.isclass(thing) or (callable(thing) and hasattr(unwrapped(thing), "__name__"))
            home = self.file_of(unwrapped(thing) if is_code else getattr(thing, "__class__", None))
            is_exported = name in listed if listed is not None else hasattr(module, "__path__")
            is_constant = isinstance(thing, DATA) and not ABOUT_THE_PACKAGE.search(name)
            reference = "%s:%s" % (module.__name__, name)
            if home and (home == file or is_exported) and (listed is None or is_exported or is_code):
                self.names[reference] = "%s:%s" % (home, name)
                yield reference, thing
            elif is_constant and (is_exported or (listed is None and name.isupper())):
                self.names[reference] = "%s:%s" % (file, name)

    def _add_class(self, kind):
        # type: (Any) -> None
        lineage, reference = inspect.getmro(kind), self.references.get(id(kind))
        self.lineage.setdefault(kind.__name__, []).extend(each.__name__ for each in lineage)
        members, seen = self.members.setdefault(kind.__name__, []), set()
        for base in (each for each in lineage if self.file_of(each) or each.__module__ in MIXINS):
            for name, member in sorted(vars(base).items(), key=lambda pair: pair[0]):
                is_special = name.startswith("__") and name.endswith("__")
                if name in seen or name in ("__init__", "__new__") or (name.startswith("_") and not is_special):
                    continue
                seen.add(name)
                count = len(members)
                if isinstance(member, (staticmethod, classmethod)):
                    if reference and not is_special:
                        self._add("function", name, member, "%s.%s" % (reference, name), kind, base)
                else:
                    members += self._of_an_instance(base if self.file_of(base) else kind, name, member)
                if reference and base is kind and not is_special and (len(members) > count or isinstance(member, DATA)):
                    self.names["%s.%s" % (reference, name)] = "%s:%s.%s" % (self.file_of(kind), kind.__name__, name)
        if reference:
            label = "%s:%s" % (self.file_of(kind), kind.__name__)
            self.facts += [(label, each) for each in self._facts_of(kind, reference)]
        is_plain_error = issubclass(kind, BaseException) and not members and "__init__" not in vars(kind)
        if reference and not hasattr(kind, "__members__") and not is_plain_error and not inspect.isabstract(kind):
            starts = [(base, name) for base in lineage for name in ("__init__", "__new__") if name in vars(base)]
            base, name = next(iter([pair for pair in starts if pair[0] is not object]), (kind, ""))
            self._add("constructor", name, vars(base).get(name), reference, kind, base)

    def _facts_of(self, kind, reference):
        # type: (Any, str) -> Iterator[list[Any]]
        """The values of an enum, and the classes by which an error can be caught."""
        for name in sorted(getattr(kind, "__members__", None) or ()):
            yield term("name", "%s.%s.value" % (reference, name))
        for base in inspect.getmro(kind)[1:-2] if issubclass(kind, BaseException) else ():
            if self.named(base) and base.__name__ != "StandardError":
                yield call(":issubclass", term("name", reference), self.named(base))

    def _of_an_instance(self, base, name, member):
        # type: (Any, str, Any) -> list[int]
        forms = {"method": member}
        if hasattr(member, "fget"):
            forms = {"getter": member.fget, "setter": getattr(member, "fset", None)}
        elif type(member).__name__ == "cached_property":
            forms = {"getter": getattr(member, "func", None)}
        for form, function in sorted(forms.items()):
            if (base, name, form) not in self._methods and hasattr(unwrapped(function), "__code__"):
                self._methods[base, name, form] = len(self.callees)
                self._add(form, name, function, "", base, base)
        return [self._methods[base, name, form] for form in sorted(forms) if (base, name, form) in self._methods]

    def _add(self, form, name, thing, reference, kind=None, base=None):
        # type: (str, str, Any, str, Any, Any) -> None
        function = unwrapped(thing)
        if form == "function" and not (callable(function) and hasattr(function, "__name__")):
            return
        is_bound = bool(kind) and (form == "constructor" or not isinstance(thing, staticmethod))
        home = base if kind and self.file_of(base) else kind
        instance = None if kind or not inspect.ismethod(thing) else thing.__self__
        if instance is not None:  # As in `seed = _generator.seed`.
            is_bound, home = True, instance if inspect.isclass(instance) else instance.__class__
        path = "%s.%s" % (home.__name__, name if kind else function.__name__) if home else function.__name__
        callee = {
            "label": "%s:%s" % (self.file_of(home or function), path.rstrip(".")),
            "form": form,
            "name": name,
            "reference": reference,
            "owner": kind.__name__ if kind else "",
            "parameters": self._parameters(function, is_bound, kind if form == "constructor" else None),
        }
        self.callees.append(callee)
        if hasattr(function, "__code__") and (not kind or self.file_of(base)) and function.__module__ not in MIXINS:
            self.by_code.setdefault(function.__code__, []).append(
                {"callee": callee, "function": function, "class": kind, "is_bound": is_bound, "instance": instance}
            )

    def _parameters(self, function, is_bound, made):
        # type: (Any, bool, Any) -> list[Fields]
        """`made` is the class of a constructor, whose fields may be all that tells of them."""
        try:
            listed = list(_listed(function))[is_bound:] if hasattr(function, "__code__") else []
            if made and hints and not any(passing in PASSING[:2] for _, passing, _ in listed):
                listed = list(_listed(made))
        except (TypeError, ValueError):
            listed = []
        hinted = {}  # type: Fields
        for owner in [made, function] if hints else ():
            hinted.update(hints.hints_of(owner) if hasattr(owner, "__annotations__") else {})
        parameters = []
        for name, passing, default in listed:
            parameter = {"name": name, "passing": passing, "is_optional": bool(default), "examples": []}  # type: Fields
            parameter["patterns"] = hints.patterns_of(hinted[name], self.references) if name in hinted else []
            try:
                parameter["examples"] += [term_of(each, self.example_of) for each in default]
            except Exception:  # Besides Indescribable, a default may raise anything when it is looked at.
                pass
            parameters.append(parameter)
        return parameters

    def named(self, value):
        # type: (Any) -> list[Any] | None
        """A term for what has a public name, here or in the standard library."""
        if id(value) in self.references:
            return term("name", self.references[id(value)])
        kind = getattr(value, "__class__", None)
        if hasattr(kind, "__members__") and id(kind) in self.references and value.name in kind.__members__:  # type: ignore[union-attr]
            return term("name", "%s.%s" % (self.references[id(kind)], value.name))
        owner = getattr(value, "__objclass__", None)
        home = str(getattr(owner or value, "__module__", "")).lstrip("_")
        name = getattr(value, "__name__", "") if callable(value) else ""
        if name and home in ("builtins", "builtin__") and (owner or getattr(sys.modules[type.__module__], name, 0)):
            return term("name", ":%s.%s" % (owner.__name__, name) if owner else ":" + name)
        is_common = name and home in ("operator", "math", "itertools", "datetime", "decimal", "collections")
        return term("name", "%s:%s" % (home, name)) if is_common and hasattr(sys.modules.get(home), name) else None

    def example_of(self, value, depth):
        # type: (Any, int) -> list[Any]
        named, kind = self.named(value), getattr(value, "__class__", None)
        if not named and not (self.file_of(kind) and not callable(value)):
            raise Indescribable
        return named or term("any", kind.__name__)  # type: ignore[union-attr]


def _listed(function):
    # type: (Any) -> Iterator[tuple[str, str, list[Any]]]
    """The name of each parameter, how it is passed, and its default as a list of one or none."""
    if not PYTHON_2:
        for each in inspect.signature(function).parameters.values():
            yield each.name, PASSING[each.kind], [] if each.default is each.empty else [each.default]
        return
    names, rest, options, defaults = getattr(inspect, "getargspec")(function)  # noqa: B009
    required = len(names) - len(defaults or ())
    for number, name in enumerate(names):
        yield str(name), "either", [defaults[number - required]] if number >= required else []
    for name, passing in ((rest, "rest"), (options, "options")):
        if name:
            yield name, passing, []
