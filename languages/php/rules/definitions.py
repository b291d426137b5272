"""Finds a side's functions, classes and methods by their names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from modernize.languages.symbolic.scripts import tree

_Defined = TypeVar("_Defined", tree.ScriptFunction, tree.Class)


class PhpDefinitions:
    """All that a side's files define, and which of the files have been loaded."""

    def __init__(self, files: Mapping[str, tree.ScriptFunction]) -> None:
        self.loaded: set[str] = set()
        self.unfollowed = {name for file in files.values() for name in file.unfollowed}
        """The global variables that may change where the tree does not show it."""
        self._functions: defaultdict[str, list[tree.ScriptFunction]] = defaultdict(list)
        self._classes: defaultdict[str, list[tree.Class]] = defaultdict(list)
        for file in files.values():
            for each in tree.definitions(file.body):
                if isinstance(each, tree.ScriptFunction):
                    self._functions[each.name].append(each)
                else:
                    self._classes[each.name].append(each)

    def named(self, name: str) -> list[tree.ScriptFunction]:
        """Every function and method of that name."""
        return self._functions.get(name) or []

    def function(self, name: str) -> tree.ScriptFunction | None:
        return self._only([each for each in self.named(name) if not each.owner])

    def _only(self, found: Sequence[_Defined]) -> _Defined | None:
        """Of several with one name, the one whose file has been loaded."""
        if len(found) > 1:
            found = [each for each in found if each.lines and each.lines.file in self.loaded]
        return found[0] if len(found) == 1 else None

    def lineage(self, name: str) -> Iterator[tree.Class | None]:
        """The class, its traits and its parents. None stands for one that is not the side's own."""
        names = [name]
        for each in names:
            if class_ := self._only(self._classes.get(each, [])):
                names += [base for base in map(tree.last_name, reversed(class_.bases)) if base not in names]
            yield class_

    def members(self, class_name: str) -> Iterator[tree.ScriptNode]:
        return (member for class_ in self.lineage(class_name) if class_ for member in class_.body.parts)

    def method(self, class_name: str, name: str) -> tree.ScriptFunction | None:
        methods = (each for each in self.members(class_name) if isinstance(each, tree.ScriptFunction))
        return next((each for each in methods if each.name == name), None)

    def class_meant(self, name: str, within: str) -> str:
        """Resolves `self`, `parent` and `static` in a method of `within`. Nothing if the class is not known."""
        if name == "parent":
            own = next(self.lineage(within))
            return tree.last_name(own.bases[0]) if own and own.bases else ""
        bases = (tree.last_name(base) for found in self._classes.values() for each in found for base in each.bases)
        if name == "static" and within in bases:
            return ""
        return within if name in ("self", "static") else name
