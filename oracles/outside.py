"""Makes the calls and the figures of two Python traces ready to be compared."""

from collections import Counter
from dataclasses import replace

from modernize.formats.trace import Trace
from modernize.formats.values import ErrorName, Records
from modernize.oracles.mismatch import ChannelPair, ComparisonRule, Mismatch, built_in

_CLIENTS = {"urllib", "urllib2", "urllib3", "httplib", "http", "requests", "httpx", "socket"}
_OF_A_STATUS = {"HTTPError", "HTTPStatusError"}
_OF_A_CONNECTION = {"URLError", "ConnectionError", "ConnectTimeout", "ConnectError", "MaxRetryError"}
_OF_A_SOCKET = {"ConnectionRefusedError", "TimeoutError", "timeout", "error", "IOError"}


def with_outside_on_both(legacy: Trace, modern: Trace) -> tuple[Trace, Trace]:
    """A side that was watched and lacks one of the channels had nothing to put in it."""
    for name in ("calls", "figures"):
        if name in legacy.channels and name not in modern.channels and modern.is_watched:
            modern = replace(modern, channels={**modern.channels, name: Records()})
        elif name in modern.channels and name not in legacy.channels and legacy.is_watched:
            legacy = replace(legacy, channels={**legacy.channels, name: Records()})
    return legacy, modern


def up_to_the_unanswered(legacy: Trace, modern: Trace) -> list[ChannelPair]:
    """What each side did after a call that no stub answers is the sandbox's doing, so only the calls so far count."""
    assert legacy.unanswered is not None
    old, new = legacy.channels["calls"][: legacy.unanswered + 1], modern.channels.get("calls")
    if new is None or (len(new) < len(old) and "program" in old[-1]):
        return []  # The port may do that program's work itself.
    return [ChannelPair("calls", old, new[: len(old)])]


def _failure_of_a_request(trace: Trace) -> str | None:
    error, calls = trace.channels.get("error"), trace.channels.get("calls")
    if not (isinstance(error, ErrorName) and calls and isinstance(calls[-1], dict) and "url" in calls[-1]):
        return None
    if error.module.partition(".")[0] in _CLIENTS and error in _OF_A_STATUS | _OF_A_CONNECTION:
        return "status" if error in _OF_A_STATUS else "connection"
    is_built_in = error.module in ("builtins", "exceptions", "socket")
    return "connection" if is_built_in and error in _OF_A_SOCKET and _is_from_the_socket(trace) else None


def _is_from_the_socket(trace: Trace) -> bool:
    return trace.failure is not None and trace.failure.message.endswith(("timed out", "Connection refused"))


def with_the_same_client_error(legacy: Trace, modern: Trace, hidden: Counter[ComparisonRule]) -> Trace:
    """The port's trace. Where both sides let the same failure of a request through, it has the legacy side's error."""
    failure = _failure_of_a_request(legacy)
    if not failure or failure != _failure_of_a_request(modern):
        return modern
    old, new = legacy.channels["error"], modern.channels["error"]
    if (old, old.module) != (new, new.module):
        hidden[built_in("client-error", Mismatch(("error",), f"{old.module}.{old}", f"{new.module}.{new}"))] = 1
    return replace(modern, channels={**modern.channels, "error": old}, failure=legacy.failure)
