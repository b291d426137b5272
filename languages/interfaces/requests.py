"""Writes the keys of an `http` binding."""

from modernize.languages.interfaces.conversion import FieldMapping, Slot, slots_of
from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.interfaces import SideRoute
from modernize.languages.interfaces.shapes import Shape


def request_parts(route: SideRoute) -> dict[str, Shape]:
    request = route.request
    if request.json:
        return {"json": request.json, "query": request.query}
    return {"query": request.query, "form": request.form}


def request_slots(route: SideRoute) -> list[Slot]:
    slots = [Slot(name, shape, name) for name, shape in route.parameters.items()]
    for key, shape in request_parts(route).items():
        if shape.fields or key == "json":
            slots += slots_of(key, shape, shape.name)
    return slots


def bind_request(keys: Table, route: SideRoute, mapping: FieldMapping) -> None:
    path = route.path
    for name, shape in route.parameters.items():
        # A template has no `str`, and prints a number anyway.
        given = (mapping.argument(shape, is_python=False) or "0").removeprefix("str")
        path = path.replace(f"{{{name}}}", f"{{{{ {given} }}}}")
    keys["http"] = f"{route.method} {path}"
    for key, shape in request_parts(route).items():
        if given_part := mapping.argument(shape, is_python=False):
            keys[key] = given_part
