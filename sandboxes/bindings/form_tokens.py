"""Carries CakePHP's CSRF and form tokens from the pages that a side has served to its next request."""

import re
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from modernize.formats.values import encoded
from modernize.sandboxes.bindings.http import HttpRequest

_CSRF = "_csrfToken"
_TOKEN_NAME = re.compile(rf"{_CSRF}|(_Token|data\[_Token\])\[\w+\]")
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class FormTokens:
    """The hidden fields of the forms that one side has served during a case."""

    def __init__(self) -> None:
        self._by_action: dict[str, dict[str, str]] = {}
        self._latest: dict[str, str] = {}

    def take_from(self, page: str, path: str) -> None:
        if "Token" not in page:
            return
        document = LexborHTMLParser(page)
        if (meta := document.css_first("meta[name=csrfToken]")) is not None:
            self._latest = {_CSRF: meta.attributes.get("content") or ""}
        for form in document.css("form"):
            fields = (field.attributes for field in form.css("input[type=hidden]"))
            named = ((field.get("name") or "", field.get("value") or "") for field in fields)
            if tokens := {name: value for name, value in named if _TOKEN_NAME.fullmatch(name)}:
                self._by_action[_place(form.attributes.get("action") or path)] = self._latest = tokens

    def add_to(self, request: HttpRequest) -> None:
        """What the manifest sends itself stays as it is."""
        tokens = self._by_action.get(_place(request.path), self._latest)
        if request.method in _SAFE_METHODS or not tokens:
            return
        if request.body and not request.form:
            if _CSRF in tokens:
                request.headers.setdefault("x-csrf-token", tokens[_CSRF])
            return
        given = {name for name, _ in request.form}
        added = [(encoded(name), encoded(value)) for name, value in tokens.items() if encoded(name) not in given]
        request.set_form([*request.form, *added])
        request.headers["content-length"] = str(len(request.body))


def _place(url: str) -> str:
    try:
        return unquote(urlsplit(url).path).rstrip("/")
    except ValueError:
        return url
