"""Which extensions PHP code needs, going by its composer.json, its calls and its errors."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from modernize.formats.entries import Entries
from modernize.languages.php.extension_names import EXTENSIONS
from modernize.languages.php.syntax.features import every_node
from modernize.languages.php.syntax.lexer import LexerSettings, PhpSyntaxError, line_starts
from modernize.languages.php.syntax.nodes import ClassSyntax, PhpNode
from modernize.languages.php.syntax.parser import parse

_WORD = re.compile(rb"\w+")
_QUESTION = re.compile(rb"""\b(extension_loaded|function_exists|class_exists)\s*\(\s*['"]\\*(\w+)['"]""", re.IGNORECASE)
_UNDEFINED = re.compile(
    r"Call to undefined function:? +(?:\w+\\)*(?P<functions>\w+)"
    r"|(?:Class|Interface) (?:['\"]|&quot;|&#0?39;)\\?(?P<classes>\w+)(?:['\"]|&quot;|&#0?39;) not found"
    r"|[Uu]ndefined constant ['\"]?(?:\w+\\)*(?P<constants>\w+)"
    r"|require the following PHP extensions to be installed: (?P<extension>\w+)"
)


def first_uses(files: Mapping[str, bytes], among: Collection[str], dialect: LexerSettings) -> dict[str, str]:
    """For each of those extensions that is used, a text such as "`mb_strlen` on line 3 of lib.php".

    A name that the files define is their own.
    """
    patterns = [pattern for name in among for pattern in EXTENSIONS[name][:2] if pattern]
    named, nodes = re.compile("|".join(patterns).encode()), {}
    for file, content in sorted(files.items()):
        if patterns and any(map(named.fullmatch, set(_WORD.findall(content.lower())))):
            with suppress(PhpSyntaxError):  # The build says what is wrong with it.
                nodes[file] = list(every_node(parse(content.decode("latin-1"), dialect).tree))
    every = [node for own in nodes.values() for node in own]
    methods = {method for node in every if isinstance(node, ClassSyntax) for method in node.methods}
    defined = {node.text for node in every if node.kind in ("function", "class") and node not in methods}
    uses: dict[str, str] = {}
    for file, own in nodes.items():
        for node in sorted(own, key=lambda each: each.start):
            for name, kind in [(node.called, "functions"), *((each, "classes") for each in _classes_loaded(node))]:
                if name and name not in defined and (found := _owner(name, kind, among)) and found not in uses:
                    uses[found] = f"`{name}` on line {len(line_starts(node.source[: node.start]))} of {file}"
    return uses


def _owner(name: str, kind: str, among: Collection[str] = EXTENSIONS) -> str:
    return next((each for each in among if re.fullmatch(getattr(EXTENSIONS[each], kind), name)), "")


def _classes_loaded(node: PhpNode) -> list[str]:
    if isinstance(node, ClassSyntax):
        return [name.lstrip("\\") for name in node.relatives]
    if node.kind == "new" or node.is_("member", "::"):
        return [part.text.lstrip("\\") for part in node.parts[:1] if part.kind == "name"]
    return []


def asked_about(files: Mapping[str, bytes]) -> set[str]:
    """Those that the code tests for, and so may do without and fail in no way that shows."""
    kinds = {b"function_exists": "functions", b"class_exists": "classes"}
    questions = {found for content in files.values() for found in _QUESTION.findall(content.lower())}
    return {_owner(name.decode(), kinds[test]) if test in kinds else name.decode() for test, name in questions} - {""}


def wanted_by(complaint: str, declared: Collection[str]) -> str:
    """The extension that has what an error calls undefined. One that we do not know goes by its name as a prefix."""
    if not (found := _UNDEFINED.search(complaint)) or not found.lastgroup:
        return ""
    name = found[found.lastgroup].lower()
    if found.lastgroup == "extension":
        return name
    unknown = (each for each in declared if each not in EXTENSIONS and name.startswith(each))
    return _owner(name, found.lastgroup) or next(unknown, "")


def required_by_composer(root: Entries) -> set[str]:
    """By the root's package and by those that it is locked to, less what a polyfill among them provides."""
    packages = list(_packages(root))

    def named(*keys: str) -> set[str]:
        tables = [table for each in packages for key in keys if isinstance(table := each.get(key), dict)]
        return {name[4:].lower() for table in tables for name in table if name.lower().startswith("ext-")}

    return named("require") - named("provide", "replace")


def _packages(root: Entries) -> Iterator[dict[str, Any]]:
    for file in ("composer.json", "composer.lock", "vendor/composer/installed.json"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            read = json.loads(root[file].content)
            listed = [read] if file == "composer.json" else read if isinstance(read, list) else read["packages"]
            yield from (each for each in listed if isinstance(each, dict))
