"""Which PHP, and which framework, a side's code is for."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from modernize.languages.code import Root, once_per_root
from modernize.languages.interfaces.draft import Table
from modernize.languages.php.cakephp.layout import old_layout_of
from modernize.languages.php.cakephp.settings import database_engine
from modernize.languages.php.interfaces.constraints import Allowed, allowed_by
from modernize.languages.php.interfaces.guards import behind_version_tests
from modernize.languages.php.interfaces.library import (
    AFTER_8_2,
    CONSTANTS,
    CONSTANTS_OF_8,
    LATER_ARGUMENTS,
    LIBRARY_SINCE,
)
from modernize.languages.php.syntax.features import LATE_5, OLDEST, PHP_7, PHP_8, Version, every_node, version_needed
from modernize.languages.php.syntax.lexer import LexerSettings, PhpSyntaxError
from modernize.languages.php.syntax.nodes import CatchSyntax, ClassSyntax, Declarator, FunctionSyntax, PhpNode
from modernize.languages.php.syntax.parser import PhpFile, parse
from modernize.languages.php.syntax.php5 import line_beyond_php5

DIALECTS = {
    "php5.2": LexerSettings((5, 2), True),
    "php5.6": LexerSettings((5, 6), True),
    "php7.4": LexerSettings((7, 4), False),
    "php8": LexerSettings((8, 2), False),
}

_DIALECTS_TRIED = (
    (DIALECTS["php5.2"], OLDEST),
    (DIALECTS["php5.6"], LATE_5),
    (LexerSettings((5, 2), False), OLDEST),
    (DIALECTS["php7.4"], PHP_7),
    (DIALECTS["php8"], PHP_8),
)
"""In order, each with what a file needs if it is the first that reads it. The third is for a page with `<?xml`."""
_ATTRIBUTE = re.compile(r"(?:^|[(,])[ \t]*#\[\\?[A-Z][\w\\]*[](,]", re.MULTILINE)
_IMPORTED = re.compile(r"([\w\\]++)\s*+[,;}]")
_DATE_METHODS_OF_LATE_5 = {"->diff", "->sub", "->add", "->gettimestamp", "->settimestamp"}
_GONE_FROM_7 = re.compile(r"mysql_\w+|mssql_\w+|eregi?(_replace)?|spliti?|set_magic_quotes_runtime|=& new")
_GONE_FROM_5_4 = re.compile(r"session_(register|unregister|is_registered)|import_request_variables|sqlite_p?open")
_DAY_OF_A_MONTH = re.compile(r"""['"](first|last) day of (this|next|last|previous|[-+]\d+) month""", re.IGNORECASE)
_LAST_5 = (5, 6)


@dataclass(frozen=True)
class _Needs:
    """What a side's code shows of the PHP that it is for."""

    syntax: Version
    """The oldest that has the syntax that its trees show."""
    library: Version
    """The oldest that has the functions, classes and constants that it uses."""
    not_php5_at: str
    """The file and the line, where phply refuses code that is otherwise PHP 5."""
    gone_from_7: str
    """A thing that it uses and PHP 7 lacks."""
    gone_from_5_4: str

    @property
    def version(self) -> Version:
        return max(self.syntax, self.library)


@once_per_root
def parser_of(root: Root) -> Callable[[str, LexerSettings], PhpFile]:
    """Parses each text once for the side's version, its interfaces and its pieces. Raises PhpSyntaxError."""
    return cache(parse)


def php_keys(root: Root) -> Table:
    """The side's `runtime` and `framework`."""
    if old_cake := old_layout_of(root.entries):
        runtime = _runtime(root)
        if old_cake.needs_php_5:
            # CakePHP 2 goes through PDO, for which the embedded PHP has only SQLite's driver.
            needs_a_driver = old_cake.framework == "cakephp2" and database_engine(root, old_cake) not in (
                None,
                "sqlite",
            )
            is_late = needs_a_driver or max(_needs(root).version, _allowed(root).oldest) >= LATE_5
            runtime = "php5.6" if is_late else "php5.2"
        elif runtime.startswith("php5"):
            # From 2.8 on the framework runs on PHP 7, so only the application can rule that out.
            runtime = "php5.6" if _needs(root).gone_from_7 or _allowed(root).newest < PHP_7 else "php7.4"
        return {"runtime": runtime, "framework": old_cake.framework}
    if "cakephp/cakephp" in root.text("composer.json") or "vendor/cakephp" in root.entries or "Cake\\" in root.source:
        return {"runtime": "php8" if _runtime(root) == "php8" else "php7.4", "framework": "cakephp4"}
    return {"runtime": _runtime(root)}


def needs_php_5(root: Root) -> bool:
    return bool(old_layout_of(root.entries) or _needs(root).gone_from_7) or _allowed(root).newest < PHP_7


def _allowed(root: Root) -> Allowed:
    return allowed_by(root.text("composer.json"))


def _runtime(root: Root) -> str:
    """The oldest that can run the code. A function of a later PHP may come from a polyfill, where syntax cannot."""
    needs, allowed = _needs(root), _allowed(root)
    is_of_5 = root.may_be_old and needs.gone_from_7 and max(needs.syntax, allowed.oldest) < PHP_7
    newest = min(allowed.newest, _LAST_5) if is_of_5 else allowed.newest
    signs = max(needs.library, PHP_7 if needs.not_php5_at else OLDEST)
    if signs > newest:
        signs = needs.library if needs.library <= newest else newest
    least = allowed.oldest if allowed.is_platform else max(allowed.oldest, needs.syntax, signs)
    if least >= PHP_8:
        return "php8"
    if least >= PHP_7 or not root.may_be_old:
        return "php7.4"
    return "php5.6" if least >= LATE_5 else "php5.2"


def doubt_about_php(old: Root) -> str:
    """Why the runtime that the old code is given cannot be, or may well not be, the one that it ran on."""
    runtime, needs, allowed = php_keys(old)["runtime"], _needs(old), _allowed(old)
    version = DIALECTS[runtime].version
    mend = "Give [legacy] an `image` with the PHP that it ran on"
    if LATE_5 <= allowed.newest < version and runtime != "php8":
        newest = ".".join(map(str, allowed.newest)).removesuffix(".99")
        return f"The old code would run on {runtime}, but its composer.json allows PHP {newest} at most. {mend}."
    if runtime == "php5.6" and needs.gone_from_5_4:
        return (
            f"The old code needs more than PHP 5.2, but `{needs.gone_from_5_4}` is gone from 5.4 on. "
            f"{mend}, such as php:5.3-cli."
        )
    if needs.not_php5_at and allowed.oldest < PHP_7 and runtime == "php7.4" and needs.version == OLDEST:
        return (
            f"The old code would run on PHP 7.4, since {needs.not_php5_at} is not PHP 5, but the rest looks older. "
            "That line may be a mistake that never ran. Set `runtime` under [legacy] to the PHP that it ran on."
        )
    if needs.not_php5_at and needs.gone_from_7 and allowed.oldest < PHP_7 <= allowed.newest:
        return (
            f"The old code would run on {runtime}, but {needs.not_php5_at} is not PHP 5, and `{needs.gone_from_7}` "
            "is gone from PHP 7. One of them never ran. Set `runtime` under [legacy] to the PHP that it ran on."
        )
    return ""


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
    since = OLDEST
    if not root.may_be_old:
        # PHP 7 runs these without an error, but not as they are meant. Old code may have them to be ready for PHP 8.
        signs |= {name.lstrip("\\") for node in unguarded for name in _types_named(node)} - own - optional
        if signs & AFTER_8_2 or any(_ATTRIBUTE.search(parsed.source) for parsed in parsed_files.values()):
            since = PHP_8
    if signs & CONSTANTS_OF_8:
        since = PHP_8
    since = max([since, *(LIBRARY_SINCE.get(name, OLDEST) for name in signs), *_later_calls(unguarded, own | optional)])
    types = {name.lstrip("\\") for node in unguarded for name in _types_named(node)} - own
    if {"datetime", "date_create"} & (library | types) and _DATE_METHODS_OF_LATE_5 & library:
        since = max(since, LATE_5)
    syntax = max([version, *map(version_needed, nodes)])
    used = set(map(_name_used, unguarded)) - own - optional
    gone = [min(filter(each.fullmatch, used), default="") for each in (_GONE_FROM_7, _GONE_FROM_5_4)]
    if root.may_be_old and syntax < PHP_7:
        for file, parsed in parsed_files.items():
            if line := line_beyond_php5(parsed):
                return _Needs(syntax, since, f"line {line} of {file}", *gone)
    return _Needs(syntax, since, "", *gone)


def _later_calls(nodes: list[PhpNode], own: set[str]) -> Iterator[Version]:
    """Of old functions, with an argument that came later."""
    for node in nodes:
        if (name := node.called) and name not in own:
            count, since = LATER_ARGUMENTS.get(name, (len(node.parts), OLDEST))
            if len(node.parts) - 1 >= count:
                yield since
        if node.kind == "string" and _DAY_OF_A_MONTH.match(node.text):
            yield LATE_5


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
        case PhpNode(kind="name") if node.text.lstrip("\\") in CONSTANTS:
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
