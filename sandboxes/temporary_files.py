"""Tells temporary files from output. A name is random if it does not come back when the case runs again."""

import re
from collections.abc import Iterable, Sequence

from modernize.formats.trace import Trace

_MAY_BE_TEMPORARY = re.compile(r"^/|(?:^|/)(?:\.?te?mp|php)[^/]*(?:/|$)|\.te?mp(?: \(mode\))?$")
"""All outside the working folder. Inside it, a random name is more often an output, and the run says that it varies."""
_UNIQUE_ID = re.compile(r"(?<![0-9a-f])(?=\d*[a-f])[0-9a-f]{13}(?:\d\.\d{8})?(?![0-9a-f])")
"""From PHP's uniqid(). That reads the clock, which stands still in a sandbox, so running again would not tell."""
_MOST_REMEMBERED = 100_000
"""It bounds the memory. Past it, each new steady name costs a second run every time."""


def _doubtful(traces: Iterable[Trace]) -> set[str]:
    return {name for trace in traces for name in trace.channels["files"] if _MAY_BE_TEMPORARY.search(name)}


class TemporaryFiles:
    """The names in doubt that one side's second runs have shown to be steady."""

    def __init__(self, declared: Iterable[str]) -> None:
        self._steady = set(declared)

    def are_in_doubt(self, traces: Sequence[Trace]) -> bool:
        return any(not _UNIQUE_ID.search(name) for name in _doubtful(traces) - self._steady)

    def take_out(
        self, traces: Sequence[Trace], again: Sequence[Trace] = (), others: Sequence[Sequence[Trace]] = ()
    ) -> None:
        """`again` is a second run of the case, if its names were in doubt. `others` are two runs with other seeds."""
        new = _doubtful(traces) - self._steady
        if not new:
            return
        recurring = {name for name in new & _doubtful(again) if not _UNIQUE_ID.search(name)}
        if others:
            first, second = map(_doubtful, others)
            # A file that only some draws lead to is an output. A drawn name gives way to a new one on each run.
            if first - second - _doubtful(traces) and second - first - _doubtful(traces):
                recurring &= first | second
        if len(self._steady) < _MOST_REMEMBERED:
            self._steady |= recurring
        for trace in traces:
            trace.temporary_files = sorted((new - recurring) & trace.channels["files"].keys())
            for name in trace.temporary_files:
                del trace.channels["files"][name]
