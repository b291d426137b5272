"""The functions with which an expression makes the values of a framework's ORM."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta

from modernize.formats.values import Value


def _entity(fields: Value) -> Value:
    if fields is not None and not isinstance(fields, dict):
        raise TypeError(f"entity() takes a dict of fields, not {fields!r:.40}")
    return None if fields is None else {"@entity": fields}


def _result_set(rows: Value) -> Value:
    if not isinstance(rows, list | tuple):
        raise TypeError(f"resultset() takes a list of rows, not {rows!r:.40}")
    return {"@resultset": rows}


def _moment(given: Value, function: str) -> datetime:
    try:
        if type(given) is int:
            return datetime.fromtimestamp(given, UTC).replace(tzinfo=None)
        if (moment := datetime.fromisoformat(given)).tzinfo is None:
            return moment
    except (TypeError, ValueError, OverflowError, OSError):
        pass
    raise ValueError(
        f"{function}() takes a date, a text like '2009-02-13 23:31:30' or seconds since 1970, not {given!r:.40}"
    )


def _date(given: Value) -> Value:
    return None if given is None else {"@date": _moment(given, "date").date().isoformat()}


def _datetime(given: Value, of_the_day: Value = 0) -> Value:
    """`of_the_day` is in seconds, or a text like 13:05."""
    if given is None:
        return None
    if isinstance(of_the_day, str):
        later = datetime.combine(date.min, time.fromisoformat(of_the_day)) - datetime.min
    else:
        later = timedelta(seconds=of_the_day)
    return {"@datetime": (_moment(given, "datetime") + later).isoformat(" ", "seconds")}


ORM_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "entity": _entity,
    "resultset": _result_set,
    "date": _date,
    "datetime": _datetime,
}
