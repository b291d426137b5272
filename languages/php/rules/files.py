"""Which files an include or a template's name may mean."""

import posixpath
import re
from collections.abc import Collection

from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.structure import Conventions, spelled

_OPENERS = {"fopen": "", "file": "read", "file_get_contents": "read", "readfile": "read", "parse_ini_file": "read"}
_LAUNCHERS = frozenset(["system", "exec", "shell_exec", "passthru", "popen", "proc_open"])
_MOST_GUESSES = 30
"""Files that one computed path is taken to mean. More would fill the graph with code that never runs."""


def conventions(files: Collection[str]) -> Conventions:
    def loaded(including: str, path: tree.ScriptNode) -> list[str]:
        """A computed start is taken for a folder. The file beside the including one goes before its namesakes."""
        relative = re.sub(r"^\?+/?|^/app/", "", spelled(path))
        beside = (posixpath.normpath(posixpath.join(folder, relative)) for folder in (posixpath.dirname(including), ""))
        if exact := next((each for each in beside if each in files), None):
            return [exact]
        tail = re.sub(r"^/?(\.\.?/)*", "", relative)
        pattern = re.compile("(^|/)" + "[^/]*".join(map(re.escape, tail.split("?"))) + "$")
        return [each for each in files if pattern.search(each)][:_MOST_GUESSES] if re.search(r"\w.*[./]", tail) else []

    def elsewhere(file: str, call: tree.ScriptCall) -> list[str]:
        is_element = isinstance(call.callee, tree.FieldAccess) and call.callee.name in ("element", "renderelement")
        name = re.escape(spelled(call.arguments[0])) if is_element else ""
        return [each for each in files if re.search(rf"/elements?/{name}\.\w+$", each, re.IGNORECASE)] if name else []

    openers = _OPENERS | {"file_put_contents": "write", "unlink": "delete"}
    return Conventions("__construct", openers, _LAUNCHERS, loaded, elsewhere, callbacks_are_text=True)
