"""Sends a request of the manifest as a browser would send the form that the side served for it.

The manifest names a side's fields, and the comparison of pages lets each side spell them in its own way. Without this,
a form and its handler could disagree and nothing would show it.
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode

from modernize.formats.bindings import Binding
from modernize.formats.bundle import Bundle
from modernize.formats.manifest import SideName
from modernize.formats.operations import CheckedOperation
from modernize.formats.request_names import ANY_NAME, FieldPath, fields_of, keys_in, path_pattern
from modernize.formats.trace import Trace
from modernize.formats.values import Html, encoded, plain_text
from modernize.sandboxes.bindings.driver import Visit
from modernize.sandboxes.bindings.http import HttpRequest
from modernize.sandboxes.journeys.pages import Form, forms_at, sort_of

_CSRF = "_csrfToken"
_TOKEN_NAME = re.compile(rf"{_CSRF}|(_Token|data\[_Token\])\[\w+\]")
_META_TOKEN = re.compile(r"""<meta\s+name=["']csrfToken["']\s+content=["']([^"']*)""")
_HAS_A_FORM = re.compile(r"<form\b|csrfToken", re.IGNORECASE)
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_PAGES_KEPT = 16


class _Served(NamedTuple):
    """A page that has a form or a token. It is parsed only if a later step asks."""

    path: str
    html: str


def _keys(path: FieldPath) -> FieldPath:
    """Less what frameworks spell differently: `data`, letter case, and the plural of a model's name."""
    keys = [key.lower() for key in (path[1:] if path[:1] == ("data",) and path[1:] else path)]
    return (*(re.sub(r"_|(?:ies|y|es|e|s)$", "", key) for key in keys[:-1]), *keys[-1:])


def _ends_with(whole: FieldPath, end: FieldPath) -> bool:
    return bool(end) and whole[-len(end) :] == end


def _place(target: str) -> str:
    return unquote(target.partition("?")[0]).rstrip("/")


class _Naming:
    """What one side of an operation calls its fields, and what the other side calls the same values."""

    def __init__(self, operation: CheckedOperation, side: SideName, *, has_framework: bool) -> None:
        self.binding = operation.bindings[side]
        self._has_framework = has_framework
        self.own = {path: ast.dump(value) for path, value in self._fields(self.binding)}
        others = (each for each in operation.bindings.values() if each is not self.binding and each.kind == "http")
        self._others = {path: ast.dump(value) for each in others for path, value in self._fields(each)}

    @staticmethod
    def _fields(binding: Binding) -> list[tuple[FieldPath, ast.expr]]:
        return fields_of(binding.query if binding.method in _SAFE_METHODS else binding.form)

    def _is_served_as(self, sent: FieldPath, served: FieldPath) -> bool:
        if not self._has_framework and (sent in self._others or sent not in self.own):
            return False  # No rule hides a name that differs, and the manifest may mean to send what no form does.
        aliases = (path for path, value in self._others.items() if value == self.own.get(sent))
        names = {_keys(path) for path in (sent, *aliases)}
        fullest = (name for name in names if not any(name != other and _ends_with(other, name) for other in names))
        return any(_ends_with(name, _keys(served)) or _ends_with(_keys(served), name) for name in fullest)

    def in_form(self, sent: Collection[str], form: Form) -> dict[str, str]:
        """The form's name for each of those fields that it has."""
        served = dict.fromkeys(control.name for control in form.controls)
        names = {name: name for name in sent if name in served}
        for name in (each for each in sent if each not in served):
            free = (each for each in served if each not in names.values())
            if len(fitting := [each for each in free if self._is_served_as(keys_in(name), keys_in(each))]) == 1:
                names[name] = fitting[0]
        return names


class ServedForms:
    """For one side of an operation that is no journey."""

    def __init__(self, bundle: Bundle, operation: CheckedOperation, side: SideName) -> None:
        self._bundle, self._operation, self._side = bundle, operation, side
        self._has_framework = bool(bundle.sides[side].framework)
        self._naming = _Naming(operation, side, has_framework=self._has_framework)

    def as_served(self, request: HttpRequest, visit: Visit) -> HttpRequest:
        """With the names of the served form, and the hidden fields that its framework checks."""
        pages: Sequence[_Served] = visit.carried.get("pages", ())
        visit.carried["is_as_served"] = False
        if not pages or (request.method in _SAFE_METHODS and "?" not in request.target):
            return request
        forms = [form for page in pages for form in forms_at(*page)]
        if request.method in _SAFE_METHODS:
            return self._with_served_query(request, forms, visit)
        request, form = replace(request, headers={**request.headers}), None
        if request.body and not request.form:
            if self._has_framework and (token := _latest_tokens(pages).get(_CSRF)):
                request.headers.setdefault("x-csrf-token", token)
            return request
        fields = request.form
        if found := self._form_for(request, [plain_text(name) for name, _ in fields], forms):
            form, names = found
            fields = [(encoded(names.get(plain_text(name), name)), value) for name, value in fields]
            visit.carried["is_as_served"] = True
        if self._has_framework:
            given = {plain_text(name) for name, _ in fields}
            lent = _lent(request, form, pages).items()
            fields = [*fields, *((encoded(name), encoded(value)) for name, value in lent if name not in given)]
        if fields != request.form:
            request.set_form(fields)
        return request

    def _with_served_query(self, request: HttpRequest, forms: Sequence[Form], visit: Visit) -> HttpRequest:
        pairs = parse_qsl(request.target.partition("?")[2], keep_blank_values=True, errors="surrogateescape")
        if not (found := self._form_for(request, [name for name, _ in pairs], forms)):
            return request
        visit.carried["is_as_served"] = True
        if (renamed := [(found[1].get(name, name), value) for name, value in pairs]) == pairs:
            return request
        return replace(request, target=f"{request.path}?{urlencode(renamed, errors='surrogateescape')}")

    def _form_for(
        self, request: HttpRequest, sent: Sequence[str], forms: Sequence[Form]
    ) -> tuple[Form, dict[str, str]] | None:
        """Of the forms for that path, the one that fits best. Of equals, the latest."""
        place, names = _place(request.path), dict.fromkeys(sent)
        own = [each for each in forms if each.method == request.method and _place(each.target) == place]

        def fit(pair: tuple[Form, dict[str, str]]) -> tuple[int, int]:
            return len(pair[1]), -sum(
                bool(each.field) and each.name not in pair[1].values() for each in pair[0].controls
            )

        return max(((form, self._naming.in_form(names, form)) for form in own), key=fit, default=None)

    def note(self, trace: Trace, visit: Visit) -> None:
        trace.is_as_served = visit.carried.pop("is_as_served", False)
        if isinstance(html := trace.channels.get("body"), Html) and _HAS_A_FORM.search(html):
            page = _Served(visit.carried.get("path", "/"), str(html))
            if visit.is_sequence:
                earlier = (each for each in visit.carried.get("pages", ()) if each != page)
                visit.carried["pages"] = (page, *earlier)[:_PAGES_KEPT]
            if self._senders:
                trace.unlike_forms = dict(self._unlike_forms(page))

    @cached_property
    def _senders(self) -> list[tuple[str, _Naming, re.Pattern[str]]]:
        """The operations whose requests the port's forms should fit."""
        operations = self._bundle.operations.values() if self._side == "modern" else ()
        bound = [each for each in operations if self._side in each.bindings and not each.journey]
        named = [(each.name, _Naming(each, self._side, has_framework=self._has_framework)) for each in bound]
        return [(name, naming, path_pattern(naming.binding)) for name, naming in named if naming.own]

    def _unlike_forms(self, page: _Served) -> Iterator[tuple[str, str]]:
        for form in forms_at(*page):
            for operation, naming, pattern in self._senders:
                if form.method != naming.binding.method or not pattern.fullmatch(_place(form.target)):
                    continue
                paths = [path for path in naming.own if path and ANY_NAME not in path]
                sent = [path[0] + "".join(f"[{key}]" for key in path[1:]) for path in paths]
                for name, served in naming.in_form(sent, form).items():
                    if keys_in(name) != keys_in(served):
                        yield operation, f"The port's form in `{self._operation.name}` sends `{served}` for `{name}`"


def _tokens_of(form: Form) -> dict[str, str]:
    return {
        each.name: str(each.served[0]) for each in form.controls if _TOKEN_NAME.fullmatch(each.name) and each.served
    }


def _latest_tokens(pages: Sequence[_Served]) -> dict[str, str]:
    for page in pages:
        if tokens := next(filter(None, map(_tokens_of, reversed(forms_at(*page)))), None):
            return tokens
        if meta := _META_TOKEN.search(page.html):
            return {_CSRF: meta[1]}
    return {}


def _lent(request: HttpRequest, form: Form | None, pages: Sequence[_Served]) -> dict[str, str]:
    """A form sends only its own tokens. A script can read any, and so may a form that the case has not come to."""
    is_scripted = request.method != "POST" or "x-requested-with" in request.headers
    if form:
        method = {each.name: str(each.served[0]) for each in form.controls if each.name == "_method" and each.served}
        return method | (_tokens_of(form) or (_latest_tokens(pages) if is_scripted else {}))
    sort = sort_of(_place(request.path))
    forms = (each for page in pages for each in forms_at(*page) if each.method == request.method)
    if not is_scripted and (alike := next((each for each in forms if sort_of(_place(each.target)) == sort), None)):
        return _tokens_of(alike)  # The form for another row.
    return _latest_tokens(pages)
