"""Tells when two URLs are each side's way to write one address."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from modernize.oracles.html.tokens import is_named_as_a_token, is_token
from modernize.sandboxes.bindings.http import HOST_NAME

_NAMED = re.compile(r"([A-Za-z_][\w.\[\]-]*):(.*)", re.DOTALL)
_SHORTEST_TOKEN = 8

_Parameters = dict[str, list[str]]


def plain_url(url: str) -> str:
    """The URL with its path decoded, but for the characters that would then mean something else."""
    path, rest = re.split(r"(?=[?#]|\Z)", url, maxsplit=1)
    path = re.sub(r"(?:%(?!2[35Ff]|3[Ff])[\dA-Fa-f]{2})+", lambda run: unquote(run[0], errors="backslashreplace"), path)
    return re.sub(r"(?<=[^/])/\Z", "", path) + rest


class _Address(NamedTuple):
    path: str
    parameters: _Parameters
    fragment: str


def _within_the_site(url: str) -> _Address | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if (parts.scheme, parts.netloc) not in (("", ""), ("http", HOST_NAME)):
        return None
    parameters: _Parameters = {}
    for name, value in parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace"):
        parameters.setdefault(name, []).append(value)
    return _Address(parts.path, parameters, parts.fragment)


def _as_a_query(address: _Address) -> _Address:
    """With its named parameters in the query, and less the action and the page that go without saying."""
    parameters, segments = dict(address.parameters), []
    for segment in plain_url(address.path).split("/"):
        if named := _NAMED.fullmatch(segment):
            parameters[named[1]] = [*parameters.get(named[1], ()), unquote(named[2], errors="backslashreplace")]
        else:
            segments.append(segment)
    if parameters.get("page") == ["1"]:
        del parameters["page"]
    if "direction" in parameters:
        parameters["direction"] = [each.lower() for each in parameters["direction"]]
    path = re.sub(r"(?<=[^/])/index\Z", "", "/".join(segments))
    return _Address(path or "/" * address.path.startswith("/"), parameters, address.fragment)


def plurals(word: str) -> tuple[str, ...]:
    return word, f"{word}s", f"{word}es", f"{word[:-1]}ies"


def _is_same_column(one: str, other: str, path: str) -> bool:
    """`Post.title` is `Posts.title`, and on the pages under /posts it is `title`."""
    (short, column), (long, other_column) = sorted(each.lower().rpartition(".")[::2] for each in (one, other))
    if column != other_column:
        return False
    if short:
        return long in plurals(short) or short in plurals(long)
    return not set(plurals(long)).isdisjoint(re.sub("[_-]", "", path.lower()).split("/"))


def _are_tokens(name: str, values: list[str]) -> bool:
    is_named = is_named_as_a_token(name)
    return all(len(value) >= _SHORTEST_TOKEN and (is_named or is_token(name, value)) for value in values)


@dataclass(frozen=True)
class Addresses:
    """The rules for URLs that hold between two sides."""

    are_two_versions: bool = False
    """Of CakePHP."""
    is_journey: bool = False
    page: str | None = None
    """In a journey: the URL from which relative ones start."""

    def excuse(self, legacy: str, modern: str) -> str | None:
        """The built-in rule by which two unequal URLs match, if there is one."""
        if self.are_two_versions and plain_url(legacy) == plain_url(modern):
            return "url-spelling"
        old, new = _within_the_site(legacy), _within_the_site(modern)
        if not old or not new:
            return None
        if self.page and len({urljoin(f"http://{HOST_NAME}{self.page}", each) for each in (legacy, modern)}) == 1:
            return "same-target"
        rule = None
        if self.are_two_versions:
            old, new, rule = self._of_two_versions(old, new)
        if self.is_journey and old != new:
            for name, values in list(new.parameters.items()):
                theirs = old.parameters.get(name)
                if theirs is None and is_named_as_a_token(name) and _are_tokens(name, values):
                    del new.parameters[name]
                    rule = "link-tokens"
                elif theirs and theirs != values and _are_tokens(name, [*theirs, *values]):
                    new.parameters[name], rule = theirs, "link-tokens"
        return rule if old == new else None

    def _of_two_versions(self, legacy: _Address, modern: _Address) -> tuple[_Address, _Address, str]:
        old, new, rule = _as_a_query(legacy), _as_a_query(modern), "named-parameters"
        sorts = [*old.parameters.get("sort", ()), *new.parameters.get("sort", ())]
        if "sort" in old.parameters and len(sorts) == 2 and _is_same_column(sorts[0], sorts[1], old.path):
            new.parameters["sort"] = old.parameters["sort"]
        if self.is_journey and new.path in ("/", "") and re.search(r"/index/\w+:", legacy.path):
            # An old router cannot put named parameters on the home page's route. Following the link checks it.
            new = new._replace(path=old.path)
        way_back = new.parameters.get("redirect", [""])[0]
        if "redirect" not in old.parameters and re.match(r"/(?!/)", way_back) and new.path.endswith("login"):
            del new.parameters["redirect"]
            rule = "login-redirect"
        return old, new, rule
