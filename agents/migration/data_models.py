"""Writes pydantic models that hold exactly the values of an operation's inputs."""

import keyword
from collections.abc import Iterator, Mapping
from decimal import Decimal

from pydantic import BaseModel

from modernize.agents.migration.bindings import identifiers
from modernize.formats.batches import OneLayout, Redefinition, as_one_object
from modernize.formats.domains import NULL, Arrays, Choice, Domain, Either, Floats, Objects, Scale, Seldom, Strings
from modernize.formats.values import Value

_WOULD_HIDE = {*dir(BaseModel), "datetime", "int", "str", "float", "bool", "list"}


def _constrained(kind: str, **limits: Value) -> str:
    spelled = (
        f"{name}={f'Decimal({str(value)!r})' if isinstance(value, Decimal) else repr(value)}"
        for name, value in limits.items()
        if value is not None
    )
    return f"Annotated[{kind}, Field({listed})]" if (listed := ", ".join(spelled)) else kind


def _is_usable(name: str) -> bool:
    is_plain = name.isidentifier() and name.isascii() and name[0].islower() and not name.startswith("model_")
    return is_plain and not keyword.iskeyword(name) and name not in _WOULD_HIDE


class DataModels:
    """Writes the source of the port's data classes."""

    def __init__(self) -> None:
        self._classes: dict[str, str] = {}
        """Each after those that it uses."""

    def source(self) -> str:
        return "\n\n\n".join(self._classes.values())

    def add(self, name: str, fields: Mapping[str, Domain | None]) -> str:
        """A field whose values are not known is None. Gives the name of the class."""
        body = "\n".join(self._fields(name, fields)) or "    pass"
        while name in self._classes:
            name += "_"
        self._classes[name] = f"class {name}(Model):\n{body}"
        return name

    def _fields(self, owner: str, fields: Mapping[str, Domain | None]) -> Iterator[str]:
        renamed = identifiers((f"field {name}" for name in fields if not _is_usable(name)), fields)
        for name, domain in fields.items():
            own = renamed.get(f"field {name}", name)
            kind = self._type(owner.removesuffix("Request") + own.title().replace("_", ""), domain)
            default = "None, " * isinstance(domain, Redefinition)
            if own != name:
                yield f"    {own}: {kind} = Field({default}alias={name!r})"
            else:
                yield f"    {own}: {kind}" + " = None" * bool(default)

    def _type(self, name: str, domain: Domain | None) -> str:
        match domain:
            case Scale(kind="date"):
                return "datetime.date"
            case Scale(kind=scale, low=low, high=high):
                bounds = [None if units is None else domain.value(units) for units in (low, high)]
                return _constrained("int" if scale == "integer" else "Decimal", ge=bounds[0], le=bounds[1])
            case Floats(low=low, high=high):
                return _constrained("float", ge=low, le=high)
            case Strings(shortest=shortest, longest=longest):
                return _constrained("str", min_length=shortest or None, max_length=longest)
            case Choice(values=values) if all(type(each) is bool for each in values):
                return "bool"
            case Choice(values=values) if all(each is None or type(each) in (str, int) for each in values):
                return f"Literal[{', '.join(map(repr, values))}]"
            case Choice(values=values) if all(isinstance(each, Decimal) for each in values):
                return "Decimal"
            case Seldom():
                return self._type(name, domain.usual)
            case OneLayout():
                return self._type(name, as_one_object(domain))
            case Either(options=options) if len(options) == 2 and NULL in options:
                return f"{self._type(name, next(each for each in options if each is not NULL))} | None"
            case Arrays(items=items, fewest=fewest, most=most):
                kind = f"list[{self._type(f'{name}Item', items)}]"
                return _constrained(kind, min_length=fewest or None, max_length=most)
            case Objects(fields=fields):
                named = {key: inner for key, inner in fields.items() if key not in domain.implied}
                return self.add(f"{name}Data" if name.endswith("Request") else name, named)
        return "Any"
