"""What is particular to comparing the steps of a journey: offers, forged forms and the redirects on the way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from modernize.formats.journeys import described
from modernize.formats.trace import Trace
from modernize.formats.values import Value
from modernize.oracles.channels import SHARED_CHANNELS
from modernize.oracles.headers import comparable_headers
from modernize.oracles.mismatch import ChannelPair, ComparisonRule, Judgement, Mismatch, built_in

_COMPARED_ELSEWHERE = ("location", "set-cookie", "content-type")


def of_a_lacking_offer(inputs: dict[str, Value], legacy: Trace, modern: Trace) -> Judgement:
    if legacy.lacks_offer == modern.lacks_offer or legacy.took_ignored_offer or modern.took_ignored_offer:
        return Judgement()
    old, new = (None if each.lacks_offer else described(inputs) for each in (legacy, modern))
    return Judgement([Mismatch(("outcome",), old or "not offered", new or "not offered")])


def of_a_forgery(
    pairs: Sequence[ChannelPair], legacy: Trace, modern: Trace, hidden: Counter[ComparisonRule], *, are_alike: bool
) -> list[ChannelPair]:
    """What counts of a step with a spoilt token: the port has to refuse what the legacy side refuses.

    Unless the sides `are_alike` in language and framework, each refuses in its own way.
    """
    is_stricter = (legacy.has_stored and not modern.has_stored) or (modern.failed and not legacy.failed)
    if are_alike and not is_stricter:
        return list(pairs)
    counting = set() if is_stricter else {"outcome", *SHARED_CHANNELS}
    if legacy.failed and not modern.failed and modern.channels.get("redirects"):
        counting.add("status")  # A form that is accepted mostly redirects, also where it changes only the session.
    if other := next((each for each in pairs if each.channel not in counting and each.legacy != each.modern), None):
        hidden[built_in("forged-form", Mismatch((other.channel,), other.legacy, other.modern))] = 1
    return [each for each in pairs if each.channel in counting]


def with_redirect_headers(
    legacy: Trace, modern: Trace, hidden: Counter[ComparisonRule], *, same_language: bool
) -> tuple[list[Value], list[Value]]:
    """The channel `redirects` of each side. A redirect has `headers` where the application set any of its own."""
    old, new = list(legacy.channels["redirects"]), list(modern.channels["redirects"])
    for number in range(min(len(old), len(modern.redirect_headers))):
        if not isinstance(old[number], dict):
            continue
        sent = old[number].get("headers", {}) if legacy.is_recorded else legacy.redirect_headers[number]
        responses = _with_headers(legacy, sent), _with_headers(modern, modern.redirect_headers[number])
        compared = comparable_headers(*responses, hidden, same_language=same_language)
        own = [_own(headers) for headers in compared]
        if any(own):
            old[number], new[number] = {**old[number], "headers": own[0]}, {**new[number], "headers": own[1]}
    return old, new


def _own(headers: Value) -> dict[str, Value]:
    named = headers.items() if isinstance(headers, dict) else ()
    return {name: value for name, value in named if name not in _COMPARED_ELSEWHERE}


def _with_headers(trace: Trace, headers: Value) -> Trace:
    return replace(trace, channels={"headers": _own(headers)})
