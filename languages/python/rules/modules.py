"""Which file an import means, and where each kind of binding enters the code."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from modernize.languages.python.outline import ROUTING_CALLS
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.structure import Conventions

_PARAMETER = re.compile(r"\{[^/]*\}|<[^/]*>|:\w+")


class PythonModules:
    """The lowered files of a side, as seen from the one in which an operation starts."""

    def __init__(self, files: Mapping[str, tree.ScriptFunction], entry: str) -> None:
        self.files = files
        self._entry_folder = posixpath.dirname(entry)

    def find(self, importer: str, name: str) -> str | None:
        """None for a module that is not the side's own."""
        bare, folder = name.lstrip("."), posixpath.dirname(importer)
        if level := len(name) - len(bare):
            folders = [posixpath.join(folder, *[".."] * (level - 1))]
        else:
            folders = [self._entry_folder, "", folder]
        stems = (posixpath.join(each, *bare.split(".")) for each in folders)
        paths = (
            posixpath.normpath(path) for stem in stems for path in (posixpath.join(stem, "__init__.py"), f"{stem}.py")
        )
        return next((path for path in paths if path in self.files and (level or path != importer)), None)

    def conventions(self) -> Conventions:
        def loaded(importer: str, path: tree.ScriptNode) -> list[str]:
            found = self.find(importer, path.value.detail) if isinstance(path, tree.FixedValue) else None
            return [found] if found else []

        launchers = frozenset(["system", "popen", "Popen", "check_call", "check_output"])
        return Conventions("__init__", {"open": "", "file": ""}, launchers, loaded)

    def named(self, path: str, name: str) -> list[tree.ScriptFunction]:
        """The function that a `call` names, which its file may have imported."""
        *owners, own = name.removesuffix("()").split(".")
        for files in ([self.files[path]], self.files.values()):
            every = (
                each for file in files for each in tree.definitions(file.body) if isinstance(each, tree.ScriptFunction)
            )
            wanted = [each for each in every if each.name == own or (each.owner, each.name) == (own, "__init__")]
            if wanted:
                return ([each for each in wanted if each.owner in (owners[-1:] or [""])] or wanted)[-1:]
        return []

    def routed(self, method: str, target: str) -> list[tree.ScriptFunction]:
        """The functions whose decorator names the path, or the end of it under some prefix."""
        wanted = re.sub(r"{[{%].*?[%}]}", "\0", target).partition("?")[0].strip().rstrip("/").split("/")
        found = []
        for function, verb, route in self._routes():
            steps = route.rstrip("/").split("/")[1:]
            pairs = list(zip(reversed(steps), reversed(wanted), strict=False))
            fits = len(steps) < len(wanted) and all(a == b or "\0" in b or _PARAMETER.search(a) for a, b in pairs)
            if fits and (verb.endswith("route") or verb == method.lower()):
                found.append((len(steps), sum(a == b for a, b in pairs), function))
        best = max((each[:2] for each in found), default=None)
        return [function for *rank, function in found if tuple(rank) == best]

    def _routes(self) -> Iterator[tuple[tree.ScriptFunction, str, str]]:
        for file in self.files.values():
            for scope in (file, *tree.definitions(file.body)):
                for node in scope.body.walk():
                    match node:
                        case tree.ScriptOperation(
                            "decorate", [tree.ScriptCall(callee, [tree.FixedValue(route), *_]), inner]
                        ):
                            function = next(
                                (e for e in reversed([*inner.walk()]) if isinstance(e, tree.ScriptFunction)), None
                            )
                            if function and tree.last_name(callee) in ROUTING_CALLS and isinstance(route.detail, str):
                                yield function, tree.last_name(callee), route.detail
