"""Operations for web pages and routes, paired by path."""

import posixpath
import re
from collections.abc import Iterator

from modernize.languages.interfaces.calls import INPUTS_ARE_GUESSED, bind_route_of_port, doubt_narrowed
from modernize.languages.interfaces.conversion import FieldMapping, slots_of
from modernize.languages.interfaces.draft import Draft, DraftOperation
from modernize.languages.interfaces.interfaces import Interfaces, SideRoute
from modernize.languages.interfaces.names import best_pairs, identifier, likeness, listed, snake
from modernize.languages.interfaces.requests import bind_request, request_parts, request_slots
from modernize.languages.interfaces.schemas import schema_of
from modernize.languages.interfaces.shapes import Shape

_SAME_PAGE = 0.9
"""Nearly the same path: a port keeps its addresses, and two pages of one site often share a word."""


def _score(old: SideRoute, new: SideRoute) -> float:
    paths = [re.sub(r"\.php$|\{\w*\}", "", route.path).strip("/") or "index" for route in (old, new)]
    return likeness(*paths) + 0.1 * (old.method == new.method) + 0.1 * (old.path == new.path)


def page_operations(legacy: Interfaces, port: Interfaces | None, draft: Draft) -> Iterator[DraftOperation]:
    partners = {id(old): new for old, new in best_pairs(legacy.routes, port.routes if port else [], _score, _SAME_PAGE)}
    for route in legacy.routes:
        partner = partners.get(id(route))
        if port and port.front_controller is not None:
            partner = SideRoute(route.method, route.path, route.name, port.front_controller)
        if port and not partner:
            file = posixpath.normpath(f"{route.server.get('docroot', '.')}/{route.path}")
            is_page = not route.server.keys() - {"docroot"}
            draft.obstacles[file if is_page else f"{route.method} {route.path}"] = "no page of the port fits it"
            continue
        draft.tables["legacy"] |= route.server
        yield _operation(route, partner)
        if partner:
            draft.tables["modern"] |= partner.server
        # A cookie that the code names elsewhere may be its own, with a form that the port is free to change.
        cookies = [name for name in sorted(route.request.cookies) if _is_only_read(name, legacy.text)]
        if cookies and partner:
            yield _with_cookies(_operation(route, partner).with_ending("with_cookies"), cookies)


def _is_only_read(cookie: str, source: str) -> bool:
    is_set = re.search(
        rf"""(?:set(?:raw)?cookie|session_name)\s*\(\s*(?:[^'"\s]|.{re.escape(cookie)}\b)""", source, re.I
    )
    return bool(re.fullmatch(r"\w+", cookie, re.ASCII)) and cookie != "PHPSESSID" and not is_set


def _with_cookies(operation: DraftOperation, cookies: list[str]) -> DraftOperation:
    inputs, pairs = operation.table("inputs"), []
    for cookie in cookies:
        name = identifier(f"{cookie}_cookie", inputs)
        inputs[name] = {"type": "string", "pattern": "[A-Za-z0-9]{1,8}"}
        pairs.append(f"'{cookie}=' + {name}")
    header = " + '; ' + ".join(pairs)
    for side in ("legacy", "modern"):
        operation.table(side)["headers"] = f"{{'Cookie': {header}}}"
    return operation


def _add_uploads(operation: DraftOperation, fields: list[str]) -> None:
    inputs, pairs = operation.table("inputs"), []
    for field in fields:
        name = identifier(field, inputs)
        inputs[name] = {"type": "file", "nullable": True}
        pairs.append(f"{field!r}: {name}")
    for keys in (operation.table("legacy"), operation.table("modern")):
        if "http" in keys and "json" not in keys:
            others = [f"**{keys['form']}"] if "form" in keys else []
            keys["form"] = "{" + ", ".join([*others, *pairs]) + "}"


def _takes_the_same_request(route: SideRoute, partner: SideRoute) -> bool:
    """A PHP page answers any method, and may read a field in ways that cannot be followed."""
    if partner.server.keys() - {"docroot"}:
        return False
    if route.server.keys() - {"docroot"}:
        return (partner.method, partner.path) == (route.method, route.path)
    own, ported = ({*each.request.query.fields, *each.request.form.fields} for each in (route, partner))
    return partner.path == route.path or ported <= own


def _operation(route: SideRoute, partner: SideRoute | None) -> DraftOperation:
    operation = DraftOperation(snake(route.name) or "index", {"legacy": {}, "modern": {}})
    method = route.method.lower()
    operation.longer_names = [f"{operation.name}.{method}", f"{snake(route.path) or 'index'}.{method}"]
    named: dict[str, Shape] = {}
    printed = [*route.parameters.values()]
    for key, part in {"": Shape(fields=route.parameters), **request_parts(route)}.items():
        is_one_value = key == "json" and not part.fields
        shapes = [part] if is_one_value else part.fields.values()
        for shape in shapes:
            named[identifier(shape.name, named)] = shape.settle()
            if key != "json":
                printed.append(shape)
    sources = [slot for name, shape in named.items() for slot in slots_of(name, shape, shape.name)]
    bind_request(operation.table("legacy"), route, FieldMapping(sources, request_slots(route)))
    if partner and _takes_the_same_request(route, partner):
        operation.table("modern").update(operation.table("legacy"))
        if partner.path != route.path:
            operation.table("modern")["http"] = f"{route.method} {partner.path}"
    elif partner and (needed := bind_route_of_port(operation, partner, sources)):
        operation.lacks(f"No parameter of the page was found for the port's {listed(needed)}.", "modern")
    for name, shape in named.items():
        if shape in route.parameters.values():
            shape.used_as("word")
        operation.table("inputs")[name] = schema_of(shape, is_text=shape in printed)
    if route.request.uploads and route.method != "GET" and not route.request.json:
        _add_uploads(operation, sorted(route.request.uploads))
    doubt_narrowed(operation, named.values())
    if named:
        operation.guess(INPUTS_ARE_GUESSED, "inputs")
    return operation
