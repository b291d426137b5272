"""Which PHP, and which framework, a side's code is for."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from modernize.languages.code import Root, once_per_root
from modernize.languages.interfaces.draft import Table
from modernize.languages.php.cakephp.layout import old_layout_of
from modernize.languages.php.interfaces.guards import behind_version_tests
from modernize.languages.php.interfaces.library import AFTER_8_2, CONSTANTS_OF_8, LIBRARY_SINCE
from modernize.languages.php.syntax.features import LATE_5, OLDEST, PHP_7, PHP_8, Version, every_node, version_needed
from modernize.languages.php.syntax.lexer import LexerSettings, PhpSyntaxError
from modernize.languages.php.syntax.nodes import CatchSyntax, ClassSyntax, Declarator, FunctionSyntax, PhpNode
from modernize.languages.php.syntax.parser import PhpFile, parse
from modernize.languages.php.syntax.php5 import line_beyond_php5

DIALECTS = {
    "php5.2": LexerSettings((5, 2), True),
    "php7.4": LexerSettings((7, 4), False),
    "php8": LexerSettings((8, 2), False),
}

_DIALECTS_TRIED = (
    (DIALECTS["php5.2"], OLDEST),
    (LexerSettings((5, 6), True), LATE_5),
    (LexerSettings((5, 2), False), OLDEST),
    (DIALECTS["php7.4"], PHP_7),
    (DIALECTS["php8"], PHP_8),
)
"""In order, each with what a file needs if it is the first that reads it. The third is for a page with `<?xml`."""
_ATTRIBUTE = re.compile(r"(?:^|[(,])[ \t]*#\[\\?[A-Z][\w\\]*[](,]", re.MULTILINE)
_IMPORTED = re.compile(r"([\w\\]++)\s*+[,;}]")
_DATE_METHODS_OF_LATE_5 = {"->diff", "->sub", "->add", "->gettimestamp", "->settimestamp"}
_GONE_FROM_7 = re.compile(r"mysql_\w+|mssql_\w+|eregi?(_replace)?|spliti?|set_magic_quotes_runtime|=& new")


@dataclass(frozen=True)
class _Needs:
    """What a side's code shows of the PHP that it is for."""

    version: Version
    """The oldest that has the syntax and the library that its trees show."""
    not_php5_at: str
    """The file and the line, where phply refuses code that is otherwise PHP 5."""
    gone_from_7: str
    """A thing that it uses and PHP 7 lacks."""


@once_per_root
def parser_of(root: Root) -> Callable[[str, LexerSettings], PhpFile]:
    """Parses each text once for the side's version, its interfaces and its pieces. Raises PhpSyntaxError."""
    return cache(parse)


def php_keys(root: Root) -> Table:
    """The side's `runtime` and `framework`."""
    old_cake = old_layout_of(root.entries)
    if old_cake and old_cake.needs_php_5:
        return {"runtime": "php5.2", "framework": old_cake.framework}
    uses_cake = (
        "cakephp/cakephp" in root.text("composer.json") or "vendor/cakephp" in root.entries or "Cake\\" in root.source
    )
    framework = {"framework": old_cake.framework if old_cake else "cakephp4"} if old_cake or uses_cake else {}
    needs = _needs(root)
    least = _platform(root) or max(_least_version(root), PHP_7 if needs.not_php5_at else needs.version)
    if least >= PHP_8:
        return {"runtime": "php8", **framework}
    is_oldest = root.side == "legacy" and least < LATE_5 and not framework
    return {"runtime": "php5.2" if is_oldest else "php7.4", **framework}


def doubt_about_php(old: Root, port_runtime: str | None) -> str:
    """Why the runtime that the old code is given cannot be, or may well not be, the one that it ran on."""
    platform = _platform(old)
    if php_keys(old) != {"runtime": "php7.4"} or (platform or _least_version(old)) >= PHP_7:
        return ""
    if platform:
        return _doubt_about_late_5(f"its composer.json names PHP {platform[0]}.{platform[1]} as the platform")
    needs = _needs(old)
    if needs.not_php5_at and (needs.gone_from_7 or needs.version == OLDEST):
        return (
            f"The old code would run on PHP 7.4, since {needs.not_php5_at} is not PHP 5, but the rest looks older. "
            "That line may be a mistake that never ran. Set `runtime` under [legacy] to the PHP that it ran on."
        )
    if needs.not_php5_at or needs.version >= PHP_7:
        return ""
    if needs.gone_from_7:
        sign = f"`{needs.gone_from_7}` is gone from PHP 7"
    elif port_runtime == "php7.4":
        sign = "nothing in it needs PHP 7, on which the port runs too"
    else:
        return ""
    return _doubt_about_late_5(sign)


def _doubt_about_late_5(sign: str) -> str:
    return (
        f"The old code would run on PHP 7.4, since it is newer than PHP 5.2, but {sign}. If it ran on PHP 5.3 to 5.6, "
        'set `runtime = "php5.2"` and `image = "php:5.6-cli"` under [legacy].'
    )


def _platform(root: Root) -> Version | None:
    """The PHP that composer.json says the code runs on."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        named = json.loads(root.text("composer.json"))["config"]["platform"]["php"]
        if found := re.match(r"v?(\d+)(?:\.(\d+))?", named):
            return int(found[1]), int(found[2] or 0)
    return None


def _least_version(root: Root) -> Version:
    """The oldest that composer.json allows."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        wanted = json.loads(root.text("composer.json"))["require"]["php"]
        versions = re.findall(r"(<?)[=\s]*(\d+)(?:\.(\d+))?[\d.*]*", wanted)
        return min((int(major), int(minor or 0)) for is_upper, major, minor in versions if not is_upper)
    return 0, 0


@once_per_root
def _needs(root: Root) -> _Needs:
    version, parsed_files = OLDEST, {}
    for file in root.files:
        if found := _first_reading(root, file):
            parsed_files[file], version = found[0], max(version, found[1])
    nodes = [node for parsed in parsed_files.values() for node in every_node(parsed.tree)]
    guarded = behind_version_tests(nodes)
    unguarded = [node for node in nodes if node not in guarded]
    # Code that brings its own function, or asks whether there is one, needs no PHP that has it.
    own, optional = _names_defined(nodes), _names_asked_about(nodes)
    library = {name for node in unguarded for name in _names_needed(node)} - own
    signs = library - optional
    if root.side != "legacy":
        # PHP 7 runs these without an error, but not as they are meant. Old code may have them to be ready for PHP 8.
        signs |= {name.lstrip("\\") for node in unguarded for name in _types_named(node)} - own - optional
        if signs & AFTER_8_2 or any(_ATTRIBUTE.search(parsed.source) for parsed in parsed_files.values()):
            version = PHP_8
    if signs & CONSTANTS_OF_8:
        version = PHP_8
    version = max([version, *map(version_needed, nodes), *(LIBRARY_SINCE.get(name, OLDEST) for name in signs)])
    if {"datetime", "date_create"} & library and _DATE_METHODS_OF_LATE_5 & library:
        version = max(version, LATE_5)
    gone = min(filter(_GONE_FROM_7.fullmatch, set(map(_name_used, nodes)) - own), default="")
    if root.side == "legacy" and version < PHP_7:
        for file, parsed in parsed_files.items():
            if line := line_beyond_php5(parsed):
                return _Needs(version, f"line {line} of {file}", gone)
    return _Needs(version, "", gone)


def _first_reading(root: Root, file: str) -> tuple[PhpFile, Version] | None:
    """None for a file that is broken in every version, and so says nothing."""
    source = root.entries[file].content.decode("latin-1")
    for dialect, version in _DIALECTS_TRIED:
        with suppress(PhpSyntaxError):
            return parser_of(root)(source, dialect), version
    return None


def _names_defined(nodes: list[PhpNode]) -> set[str]:
    """Also those imported from a namespace, which hide PHP's own."""
    methods = {method for node in nodes if isinstance(node, ClassSyntax) for method in node.methods}
    names = set()
    for node in nodes:
        if node in methods:
            names.add(f"->{node.text}")
        elif node.kind in ("function", "class") or isinstance(node, Declarator):
            names.add(node.text)
        elif node.called == "define":
            names.update(each.text[1:-1].lower() for each in node.parts[1:2])
        elif node.kind == "use":
            names.update(name.rpartition("\\")[2] for name in _imports(node) if "\\" in name or "{" in node.code)
    return names


def _imports(use: PhpNode) -> list[str]:
    return [name.lstrip("\\") for name in _IMPORTED.findall(use.code.lower())]


def _names_asked_about(nodes: list[PhpNode]) -> set[str]:
    names = set()
    for node in nodes:
        if node.called in ("function_exists", "class_exists", "interface_exists", "is_callable", "defined"):
            for asked in node.parts[1:2]:
                name = asked.parts[0].text if asked.is_("member", "::") else asked.text[1:-1].lower()
                names.add(name.lstrip("\\"))
    return names


def _names_needed(node: PhpNode) -> list[str]:
    """Those without which it cannot run."""
    match node:
        case ClassSyntax():
            return node.relatives
        case PhpNode(kind="name") if node.text.lstrip("\\") in CONSTANTS_OF_8:
            return [node.text.lstrip("\\")]
        case PhpNode(kind="member", text="::", parts=[owner, name]) if name.text != "class":
            return [owner.text.lstrip("\\")]
    return [_name_used(node).lstrip("\\")]


def _types_named(node: PhpNode) -> list[str]:
    """The classes that it names without loading them."""
    match node:
        case Declarator():
            return list(node.types)
        case FunctionSyntax():
            return list(node.result_types)
        case CatchSyntax():
            return [name.lower() for name in node.classes]
        case PhpNode(kind="use"):
            return _imports(node)
        case PhpNode(kind="binary", text="instanceof", parts=[_, named]):
            return [named.text]
    return []


def _name_used(node: PhpNode) -> str:
    """The function, the class or the method that it calls, if that is named."""
    match node:
        case PhpNode(kind="call" | "new", parts=[PhpNode(kind="name", text=text), *_]):
            return text.lstrip("\\")
        case PhpNode(kind="call", parts=[PhpNode(kind="member", text=sign, parts=[owner, name]), *_]):
            return f"{owner.text}::{name.text}" if sign == "::" else f"->{name.text}"
        case PhpNode(kind="unary", text="&", parts=[PhpNode(kind="new")]):
            return "=& new"
    return ""
