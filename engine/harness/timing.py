"""Decides whether a search varies the clock and the time zone, and how far."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property

from modernize.engine.values.dates import moments_named
from modernize.formats.bundle import Bundle
from modernize.formats.domains import Domain
from modernize.formats.moments import Timing
from modernize.formats.operations import CheckedOperation
from modernize.formats.values import Value
from modernize.formats.zones import UTC_NAME, zone_names
from modernize.languages.time_reads import TimeUse, names_time_in_sql, time_use
from modernize.oracles.narrow_integers import has_narrow_integers
from modernize.sandboxes.side import Side

_ZONES = ("Europe/Berlin", "America/Los_Angeles", "Pacific/Auckland", "Asia/Kolkata", "America/St_Johns")
"""East, west, far east with southern summer time, and half hours on both sides.

None has changed its rules since 2011, so the data of its own that Java, Node or pytz brings says the same.
"""
_MOST_NAMED_ZONES = 2
"""Of those that the code names. A `serve` side keeps a server for each zone."""
_FIRST_YEAR, _LAST = 2020, datetime(2038, 2, 28, tzinfo=UTC)
"""Wide enough for each kind of year and for the end of 32-bit time. Older libraries know no summer time after that."""
_CENTURY = range(2000, 2099)
"""A constant of the code widens the span within it. Outside it, no code with two-digit years would be right."""
_LAST_OF_32_BITS = datetime(2027, 12, 31, tzinfo=UTC)
"""For the built-in PHP 5.2 and for MariaDB, whose time ends in January 2038. It leaves room to add ten years."""


def zones_set(bundle: Bundle, operations: Sequence[CheckedOperation]) -> list[str]:
    """What the manifest gives one side or both as their zone, apart from `[run]`."""
    settings = [(binding.keys.env or {}).get("TZ") for each in operations for binding in each.bindings.values()]
    settings += [keys.ini.get("date.timezone") for keys in bundle.sides.values()]
    return list(dict.fromkeys(str(each).removeprefix(":") for each in settings if each is not None))


class Timings:
    """Gives each operation and workflow of a bundle the domains of its clock and its zone."""

    def __init__(self, bundle: Bundle, sides: Iterable[Side]) -> None:
        self._bundle = bundle
        self._sides = list(sides)

    def varied(self, operations: Sequence[CheckedOperation]) -> dict[str, Domain]:
        """Nothing, where neither side can read the time, or where no legacy side could say what is right then."""
        if all(side.name != "legacy" for side in self._sides):
            return {}
        use = max(self._use_in_files, *self._uses_by(operations))
        if not use:
            return {}
        run, pinned = self._bundle.manifest.run, zones_set(self._bundle, operations)
        literals = [each for side in self._sides for one in operations for each in side.runtime.literals(one)]
        zone = run.timezone or UTC_NAME
        other_zones: tuple[str, ...] = ()
        if pinned:
            zone = next((each for each in pinned if each in zone_names()), zone)
        elif not run.timezone and not self._asks_a_server_the_time:
            named = [each for each in dict.fromkeys(literals) if each in zone_names() and "/" in each]
            other_zones = tuple(dict.fromkeys([*named[:_MOST_NAMED_ZONES], *_ZONES]))
        span = None if "clock" in run.model_fields_set else self._span(literals)
        return Timing(run.clock, zone, bool(pinned), other_zones, span, is_named=use is TimeUse.NAMED).varied()

    @cached_property
    def _use_in_files(self) -> TimeUse:
        if any(map(names_time_in_sql, self._database_scripts())):
            return TimeUse.NAMED
        return max(time_use(side.runtime.source, side.language.suffixes) for side in self._sides)

    def _uses_by(self, operations: Sequence[CheckedOperation]) -> Iterator[TimeUse]:
        """A command, a build and an image can each bring in code that the root does not have."""
        for side in self._sides:
            keys = side.runtime.keys
            bindings = [each.bindings[side.name].keys for each in operations]
            has_other_code = keys.image or keys.build or any(each.command or each.serve for each in bindings)
            yield TimeUse.POSSIBLE if has_other_code else TimeUse.NONE

    def _database_scripts(self) -> list[bytes]:
        return [each.text.encode() for side in self._sides if side.database for each in side.database.setup.scripts]

    @cached_property
    def _engines(self) -> set[str]:
        return {side.database.setup.engine for side in self._sides if side.database}

    @cached_property
    def _asks_a_server_the_time(self) -> bool:
        """A database server stays in one zone. In any other, its now() would disagree with the side's."""
        files = (entry.content for side in self._sides for entry in side.runtime.source.values())
        return bool(self._engines - {"sqlite"}) and any(map(names_time_in_sql, [*self._database_scripts(), *files]))

    def _span(self, literals: Sequence[Value]) -> tuple[datetime, datetime]:
        years = [each.year for each in moments_named(literals) if each.year in _CENTURY]
        first = max(min([_FIRST_YEAR, *(year - 1 for year in years)]), _CENTURY[0])
        last = max([_LAST, *(datetime(year + 1, 12, 30, tzinfo=UTC) for year in years if year >= _LAST.year)])
        if "mysql" in self._engines or any(has_narrow_integers(side.runtime.keys) for side in self._sides):
            last = _LAST_OF_32_BITS
        return datetime(first, 1, 1, tzinfo=UTC), last
