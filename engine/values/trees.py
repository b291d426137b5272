"""A value as a tree: its parts with their domains, and changes that keep it in its domain."""

from typing import NamedTuple

from modernize.formats.domains import Arrays, Domain, Either, Objects
from modernize.formats.values import Value

Path = tuple[str | int, ...]

CONTAINERS = (Objects, Arrays)


class OutsideDomainError(Exception):
    """No value could be made, or a change would leave the domain."""


class Part(NamedTuple):
    """A value inside a case, and where it stands."""

    path: Path
    domain: Domain
    """Of the value as it is, so never an Either."""
    declared: Domain
    value: Value


def narrowed(domain: Domain, value: Value) -> Domain:
    while isinstance(domain, Either):
        domain = domain.option_of(value)
    return domain


def parts_of(declared: Domain, value: Value) -> list[Part]:
    """The value, then all that it holds, outer before inner."""
    parts: list[Part] = []
    _add_parts(parts, declared, value, ())
    return parts


def _add_parts(parts: list[Part], declared: Domain, value: Value, path: Path) -> None:
    # This runs for most cases that are proposed, and nested generators are slower.
    domain = narrowed(declared, value) if isinstance(declared, Either) else declared
    parts.append(Part(path, domain, declared, value))
    if isinstance(domain, Objects):
        for name, inner in domain.fields.items():
            _add_parts(parts, inner, value[name], (*path, name))
    elif isinstance(domain, Arrays):
        for index, item in enumerate(value):
            _add_parts(parts, domain.items, item, (*path, index))


def leaves_of(domain: Domain, value: Value) -> list[Part]:
    return [part for part in parts_of(domain, value) if not isinstance(part.domain, CONTAINERS)]


def tidied(domain: Domain, value: Value) -> Value:
    """Restores what holds between the parts of a container, whose parts are each in their own domain."""
    if isinstance(domain, Arrays):
        value = domain.tidy(value)
        if not domain.allows(len(value)):
            raise OutsideDomainError
    elif isinstance(domain, Objects) and domain.counters:
        value = domain.tidy(value)
        if not domain.holds(value):
            raise OutsideDomainError
    return value


def with_changes(declared: Domain, value: Value, changes: dict[Path, Value]) -> Value:
    """A copy with new values at some paths, which are those of the value as it is. The rest is shared."""
    if () in changes:
        return changes[()]
    domain = narrowed(declared, value)
    by_key: dict[str | int, dict[Path, Value]] = {}
    for path, new in changes.items():
        by_key.setdefault(path[0], {})[path[1:]] = new
    changed = value.copy()
    for key, inner in by_key.items():
        assert isinstance(domain, CONTAINERS)
        inner_domain = domain.items if isinstance(domain, Arrays) else domain.fields[str(key)]
        changed[key] = with_changes(inner_domain, value[key], inner)
    return tidied(domain, changed)


def general(path: Path) -> tuple[str, ...]:
    """The path without its indexes."""
    return tuple(key for key in path if isinstance(key, str))
