"""The programs and routes of a Node side. They run as processes, so their names are all that is needed."""

import json
import posixpath
import re
from contextlib import suppress

from modernize.languages.code import Root
from modernize.languages.interfaces.interfaces import Interfaces, Script, SideRoute, new_input
from modernize.languages.interfaces.shapes import Shape

_IMPORT = re.compile(r"""(?:require\s*\(|from|import)\s*["'](\.[^"']*)["']""")
_NODE_MAIN = re.compile(r"process\.(stdin|argv)|require\.main|readline|readFileSync|^#!|^main\(", re.MULTILINE)
_ROUTE = re.compile(r"""\b(?:app|router|server)\.(get|post|put|patch|delete)\(\s*["'`](/[^"'`]*)""")
_BODY_FIELDS = re.compile(r"\{([\w\s,]*)\}\s*=\s*\w+\.(body|query)\b|\b\w+\.(body|query)\.(\w+)")
_REPLY = re.compile(r"\.(?:json|send)\(\s*\{([^{}]*)\}")


def node_interfaces(root: Root) -> Interfaces:
    found = Interfaces({"runtime": "node"}, root.source)
    files = [file for file in root.files if not file.endswith(".ts")]
    imported = {
        posixpath.splitext(posixpath.normpath(posixpath.join(posixpath.dirname(file), path)))[0]
        for file in files
        for path in _IMPORT.findall(root.text(file))
    }
    named = ""
    with suppress(ValueError, AttributeError, RecursionError):
        package = json.loads(root.text("package.json"))
        named = json.dumps([package.get("main"), package.get("bin"), package.get("scripts", {}).get("start")])
    for file in files:
        text = root.text(file)
        if ".listen(" in text and "PORT" in text:
            found.routes = found.routes or [route for each in files for route in _routes(root.text(each), file)]
        elif posixpath.splitext(file)[0] not in imported or file in named:
            found.scripts.append(Script(file, is_certain=file in named or bool(_NODE_MAIN.search(text))))
    return found


def _routes(text: str, server: str) -> list[SideRoute]:
    routes, starts = [], list(_ROUTE.finditer(text))
    for found, end in zip(starts, [*(each.start() for each in starts[1:]), len(text)], strict=False):
        route = SideRoute(found[1].upper(), re.sub(r":(\w+)", r"{\1}", found[2]), found[2], {"serve": f"node {server}"})
        route.parameters = {name: new_input(name) for name in re.findall(r":(\w+)", found[2])}
        handler = text[found.end() : end]
        route.request.json = new_input("body") if ".body" in handler else None
        for names, table, other_table, name in _BODY_FIELDS.findall(handler):
            owner = route.request.json if "body" in (table, other_table) else route.request.query
            if owner:
                for key in re.findall(r"\w+", names or name):
                    owner.field(key)
        replies = [re.findall(r"(?:^|,)\s*(\w+)\s*(?=[:,]|$)", entries) for entries in _REPLY.findall(handler)]
        route.result.fields = {key: Shape(key) for key in max(replies, key=len, default=[])}
        routes.append(route)
    return routes
