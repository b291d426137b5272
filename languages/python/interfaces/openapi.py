"""Routes from an OpenAPI document. It comes from a sandbox, so nothing in it is taken on trust."""

from decimal import Decimal
from typing import Any

from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.interfaces import SideRoute
from modernize.languages.interfaces.shapes import DEEPEST, Kind, Shape

METHODS = ("get", "post", "put", "patch", "delete")
_KINDS: dict[Any, Kind] = {"integer": "integer", "number": "number", "string": "string", "boolean": "boolean"}
_MOST_SHAPES = 20_000
"""Schemas that refer to each other multiply at each level. Past this many, the rest are left undescribed."""


def _table(owner: Any, *keys: str) -> Table:
    for key in keys:
        owner = owner.get(key) if isinstance(owner, dict) else None
    return owner if isinstance(owner, dict) else {}


def _list(owner: Table, key: str) -> list[Any]:
    return owner[key] if isinstance(owner.get(key), list) else []


class OpenApi:
    """Reads the routes of one document."""

    def __init__(self, document: Any) -> None:
        self._document = document
        self._shapes_left = _MOST_SHAPES

    def routes(self, server: Table) -> list[SideRoute]:
        paths = _table(self._document, "paths")
        return [
            self._route(SideRoute(method.upper(), path, "", server), operation)
            for path in paths
            for method in METHODS
            if path.startswith("/") and (operation := _table(paths, path, method))
        ]

    def _route(self, route: SideRoute, operation: Table) -> SideRoute:
        route.name = str(operation.get("summary", ""))
        for parameter in map(_table, _list(operation, "parameters")):
            name = str(parameter.get("name"))
            shape = self._shape(_table(parameter, "schema"), name)
            shape.is_optional = not parameter.get("required")
            {"path": route.parameters, "query": route.request.query.fields}.get(str(parameter.get("in")), {})[name] = (
                shape
            )
        content = _table(operation, "requestBody", "content")
        if "application/json" in content:
            route.request.json = self._shape(_table(content, "application/json", "schema"), "body")
        elif form := _table(content, "application/x-www-form-urlencoded", "schema"):
            route.request.form = self._shape(form, "form")
        success = next((code for code in _table(operation, "responses") if code.startswith("2")), "")
        route.result = self._shape(_table(operation, "responses", success, "content", "application/json", "schema"), "")
        return route

    def _shape(self, schema: Table, name: str, depth: int = 2 * DEEPEST) -> Shape:
        self._shapes_left -= 1
        if not depth or self._shapes_left < 0:
            return Shape(name)
        if "$ref" in schema:
            return self._shape(_table(self._document, *str(schema["$ref"]).split("/")[1:]), name, depth - 1)
        if options := list(map(_table, _list(schema, "anyOf") or _list(schema, "oneOf") or _list(schema, "allOf"))):
            kinds = [option.get("type") for option in options]
            shape = self._shape(next((each for each in options if each.get("type") != "null"), {}), name, depth - 1)
            shape.nullable = "null" in kinds
            # So pydantic describes a Decimal.
            shape.declared = "decimal" if "number" in kinds and "string" in kinds else shape.declared
            return shape
        shape = Shape(name, _KINDS.get(str(schema.get("type")), ""), is_input=True, limits=_limits(schema))
        if shape.declared == "string" and schema.get("format") == "date":
            shape.declared = "date"
        elif shape.declared == "string" and "[+-]?" in str(schema.get("pattern")):
            shape.declared, shape.limits = "decimal", {}
        elif schema.get("type") == "array":
            shape.declared, shape.items = "array", self._shape(_table(schema, "items"), "", depth - 1)
        for key, inner in _table(schema, "properties").items():
            shape.declared, shape.fields[key] = "object", self._shape(_table(inner), key, depth - 1)
            shape.fields[key].is_optional = key not in _list(schema, "required")
        return shape


def _limits(schema: Table) -> Table:
    limits: Table = {
        key: schema[key] for key in ("minLength", "maxLength", "minItems", "maxItems") if type(schema.get(key)) is int
    }
    step = 1 if schema.get("type") == "integer" else Decimal("0.01")
    for key, offset in (("minimum", step), ("maximum", -step)):
        for spelled, shift in ((key, 0), (f"exclusive{key.title()}", offset)):
            if isinstance(bound := schema.get(spelled), int | float) and abs(bound) < 1e30:
                limits[key] = (int(bound) if bound == int(bound) else Decimal(repr(bound))) + shift
    choices = _list(schema, "enum") or [schema.get("const")]
    if choices := [choice for choice in choices if type(choice) in (str, int)]:
        limits["enum"] = choices
    if isinstance(pattern := schema.get("pattern"), str) and pattern.startswith("^") and "\\p" not in pattern:
        limits["pattern"] = pattern if pattern.endswith("$") else f"{pattern}.*"
    return limits
