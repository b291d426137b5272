"""Tells a cookie that is made anew on each run, as a token is, from one that only looks like a token."""

from collections.abc import Sequence

from modernize.formats.trace import Trace
from modernize.sandboxes.bindings.cookies import SESSION_COOKIES, looks_like_a_token, parse_cookie

_MOST_REMEMBERED = 10_000
"""It bounds the memory. Past it, each new steady cookie costs a second run every time."""


class SteadyCookies:
    """What the second runs of one side's cases have shown."""

    def __init__(self) -> None:
        # A framework's session is its own affair, even where it is signed in the same way every time.
        self._tokens = set(SESSION_COOKIES)
        self._steady: set[tuple[str, str]] = set()

    def are_in_doubt(self, traces: Sequence[Trace]) -> bool:
        return any(name not in self._tokens for trace in traces for name, _ in _token_like(trace) - self._steady)

    def mark(self, traces: Sequence[Trace], again: Sequence[Trace]) -> None:
        """`again` is a second run of the case, if its cookies were in doubt."""
        for first, second in zip(traces, again, strict=False):
            if not second.outcome.is_limit:
                self._tokens |= {name for name, _ in _token_like(first) - _token_like(second)}
            if len(self._steady) < _MOST_REMEMBERED:
                self._steady |= _token_like(first) & _token_like(second)
        for trace in traces:
            trace.steady_cookies = {name for name, _ in _token_like(trace)} - self._tokens


def _token_like(trace: Trace) -> set[tuple[str, str]]:
    headers = trace.channels.get("headers") or {}
    cookies = (parse_cookie(line, "/", 0) for line in headers.get("set-cookie", ()))
    return {(each.name, each.value) for each in cookies if looks_like_a_token(each.name, each.text)}
