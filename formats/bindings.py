"""How one side runs one operation: the manifest's keys, merged and compiled."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Literal, TypeAlias
from urllib.parse import quote

from modernize.formats.errors import Place, suggest
from modernize.formats.expression_semantics import Semantics
from modernize.formats.expressions import EvaluationError, Expression
from modernize.formats.manifest import BindingKeys, Operation, Server, SideKeys, SideName
from modernize.formats.orm_values import ORM_FUNCTIONS
from modernize.formats.recipes import WithRecipes, entries_of, has_recipes
from modernize.formats.templates import Template
from modernize.formats.trace import CHANNELS
from modernize.formats.values import Value, encoded, plain_text
from modernize.formats.zones import check_tz_variable

BindingKind: TypeAlias = Literal["program", "command", "call", "http", "view", "library"]

KEYS_OF_KIND: dict[BindingKind, set[str]] = {
    "program": {"stdin", "argv", "env"},
    "command": {"stdin", "argv", "env"},
    "call": {"args", "kwargs", "instance", "bootstrap", "stdin", "env"},
    "http": {"app", "docroot", "serve", "query", "form", "json_", "headers", "env"},
    "view": {"variables", "helpers", "layout"},
    "library": {"focus", "env"},
}
OPTION_KEYS = set().union(*KEYS_OF_KIND.values())
_SERVER_KEYS = set(Server.model_fields)
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


def key_name(field: str) -> str:
    return BindingKeys.model_fields[field].alias or field


def _in_url(value: Value) -> str:
    return quote(encoded(plain_text(int(value) if isinstance(value, bool) else value)), safe="")


class Binding:
    """How one side runs one operation, from the keys of the side, the operation and that side of the operation."""

    def __init__(
        self, operation: Operation, side: SideName, side_table: SideKeys, place: Place, *, is_journey: bool = False
    ) -> None:
        self.side = side
        self.is_journey = is_journey
        """Its request is only the first. The side's own pages lead to the others."""
        self.input_names = list(operation.inputs)
        self._place = place
        own: BindingKeys = getattr(operation, side)
        if not (kind := self._kind(own, place / side) or self._kind(operation, place)):
            raise (place / side).error(
                f"nothing says how the {side} side runs this operation. Add `{side}.program`, "
                "or one of `command`, `call`, `library`, `http` and `view`."
            )
        self.kind: BindingKind = kind
        allowed = {self.kind, "result", *KEYS_OF_KIND[self.kind]}
        if strays := own.model_fields_set - allowed:
            at = place / side / key_name(min(strays))
            raise at.error(f"this key does not apply to a `{self.kind}` binding. Remove it.")
        self._sources: dict[str, tuple[Value, Place]] = {}
        for table, table_place in ((side_table, Place(place.file) / side), (operation, place), (own, place / side)):
            given = table.model_fields_set & allowed
            # The ways to serve are alternatives, so the nearest table that names one decides.
            if given & _SERVER_KEYS:
                self._sources = {key: source for key, source in self._sources.items() if key not in _SERVER_KEYS}
            self._sources |= {key: (getattr(table, key), table_place / key_name(key)) for key in given}
        self.keys = BindingKeys.model_construct(**{key: value for key, (value, _) in self._sources.items()})
        if self.keys.form and self.keys.json_:
            raise self.place_of("form").error("a request has one body. Keep either `form` or `json`.")

        names = self._names = [*self.input_names, "previous"]
        self.stdin = Template(self.keys.stdin or "", self.place_of("stdin"), names) if self.keys.stdin else None
        self.argv = [Template(text, self.place_of("argv") / n, names) for n, text in enumerate(self.keys.argv or ())]
        self.env = {name: self._setting(name, text) for name, text in (self.keys.env or {}).items()}
        self.is_python_call = self.kind == "call" and side_table.runtime.startswith("python")
        of_args = WithRecipes() if self.is_python_call else Semantics(ORM_FUNCTIONS if side_table.framework else None)
        self.kwargs, self.instance = (self._of_python(key, of_args) for key in ("kwargs", "instance"))
        others = [each for each in (self.kwargs, self.instance) if each]
        if others and self.keys.args is None:
            left = [name for name in self.input_names if not any(name in each.names_read for each in others)]
            self.keys = self.keys.model_copy(update={"args": left})
        self.args = [
            Expression(text, self.place_of("args") / n, names, of_args) for n, text in enumerate(self.keys.args or ())
        ]
        self.call_expressions = [*self.args, *others]
        self.has_recipes = self.is_python_call and any(map(has_recipes, self.call_expressions))
        self.keyword_sources = entries_of(self.kwargs) if self.kwargs else {}
        """By keyword. None if only a case can tell which there are."""
        self.query, self.form, self.json, self.headers = map(self.expression, ("query", "form", "json_", "headers"))
        self.result = self.expression("result", more_names=[*CHANNELS, "trace"])
        self.target: Template | None
        self.method, self.target = self._request_line() if self.kind == "http" else ("", None)

    @staticmethod
    def _kind(table: BindingKeys, place: Place) -> BindingKind | None:
        kinds = [kind for kind in KEYS_OF_KIND if kind in table.model_fields_set]
        if len(kinds) > 1:
            raise (place / kinds[1]).error(f"a side has one binding. Keep either `{kinds[0]}` or `{kinds[1]}`.")
        return kinds[0] if kinds else None

    @property
    def family(self) -> BindingKind:
        """`program` and `command` are one binding, and each line of a `library` is a `call`."""
        if self.kind == "library":
            return "call"
        return "program" if self.kind == "command" else self.kind

    @property
    def has_windows(self) -> bool:
        return self.is_journey and self.kind == "program"

    def place_of(self, key: str) -> Place:
        return self._sources[key][1] if key in self._sources else self._place / self.side / key_name(key)

    def expression(
        self,
        key: str,
        functions: Mapping[str, Callable[..., Value]] | None = None,
        more_names: Collection[str] = (),
    ) -> Expression | None:
        source = getattr(self.keys, key)
        if source is None:
            return None
        return Expression(source, self.place_of(key), [*self._names, *more_names], Semantics(functions))

    @property
    def start(self) -> str:
        """Of a journey."""
        return str(self.keys.http).split(maxsplit=1)[1]

    @property
    def request_path(self) -> str:
        """Of an `http` binding, as it is written, without the method and the query."""
        return str(self.keys.http).split(maxsplit=1)[1].partition("?")[0]

    @property
    def templates(self) -> re.Pattern[str]:
        """Matches the paths at which the template of a `view`, and that of its layout, may lie."""
        layout = f"|layouts?/{re.escape(self.keys.layout)}" if self.keys.layout else ""
        return re.compile(rf"((?:app/)?views|templates)/({re.escape(str(self.keys.view))}{layout})\.\w+")

    def arguments(self, scope: Mapping[str, Value]) -> list[Value]:
        if self.keys.args is None:
            return [scope[name] for name in self.input_names]
        return [argument(scope) for argument in self.args]

    def keyword_arguments(self, scope: Mapping[str, Value]) -> dict[str, Value]:
        try:
            return Semantics().keywords(self.kwargs(scope)) if self.kwargs else {}
        except TypeError as problem:
            raise EvaluationError(self.place_of("kwargs"), f"{problem}. Write it like `{{'rate': rate}}`") from None

    @property
    def argument_sources(self) -> list[str]:
        """The expression behind each item of the channel `args`, in which the keyword arguments come last."""
        positional = self.input_names if self.keys.args is None else self.keys.args
        named = [str(self.keys.kwargs)] if self.keyword_sources is None else self.keyword_sources.values()
        return [text.strip() for text in (*positional, *named)]

    def in_one_list(self, positional: list[Value], named: Mapping[str, Value]) -> list[Value]:
        """As `argument_sources` has them."""
        return [*positional, *([named] if self.keyword_sources is None else map(named.get, self.keyword_sources))]

    def _of_python(self, key: str, semantics: Semantics) -> Expression | None:
        if (source := getattr(self.keys, key)) is None:
            return None
        if not self.is_python_call:
            raise self.place_of(key).error(
                f"only a Python `call` takes `{key}`, and the {self.side} side is not Python. "
                f"Put it under the other side, as in `modern.{key}`."
            )
        if key == "instance" and not re.search(r":.*\w\.\w+\s*$", str(self.keys.call)):
            raise self.place_of("call").error('with an `instance`, this names a method, like "shop.py:Cart.total".')
        return Expression(source, self.place_of(key), self._names, semantics)

    def _setting(self, name: str, text: str) -> Template:
        if not name or re.search("[=\0]", name):
            raise (self.place_of("env") / name).error("this is not a variable's name. Leave out the `=`.")
        if name == "TZ" and "{" not in text:
            try:
                check_tz_variable(text)
            except ValueError as problem:
                raise (self.place_of("env") / name).error(str(problem)) from None
        return Template(text, self.place_of("env") / name, self._names)

    def _request_line(self) -> tuple[str, Template]:
        place = self.place_of("http")
        method, _, target = (self.keys.http or "").strip().partition(" ")
        target = target.strip()
        if not target.startswith(("/", "{{", "{%")):
            raise place.error('this must be a method and a path, such as "POST /orders/{{ id }}".')
        if method.upper() not in _METHODS:
            raise place.error(f"`{method}` is not an HTTP method. {suggest(method, _METHODS)}")
        # A value inside a path is text. One that begins the path, such as the last Location, is a URL already.
        return method.upper(), Template(target, place, self._names, plain_text if target[:2] == "{{" else _in_url)


def view_variables(binding: Binding) -> Expression | None:
    return binding.expression("variables", ORM_FUNCTIONS)
