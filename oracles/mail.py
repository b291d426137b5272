"""Makes the channel `mail` of two traces ready to be compared."""

from collections import Counter
from dataclasses import replace

from modernize.formats.trace import Trace
from modernize.formats.values import Html, Value
from modernize.oracles.mismatch import ChannelPair, ComparisonRule, Mismatch, built_in


def with_mail_on_both(legacy: Trace, modern: Trace) -> tuple[Trace, Trace]:
    """A side that has no way to send mail lacks the channel, and sent none. A record that lacks it says nothing."""
    if "mail" in legacy.channels and "mail" not in modern.channels:
        return legacy, replace(modern, channels={**modern.channels, "mail": []})
    if "mail" in modern.channels and "mail" not in legacy.channels and not legacy.is_recorded:
        return replace(legacy, channels={**legacy.channels, "mail": []}), modern
    return legacy, modern


def mail_pair(legacy: Trace, modern: Trace, hidden: Counter[ComparisonRule]) -> ChannelPair:
    old, new = legacy.channels["mail"], modern.channels["mail"]
    if legacy.is_recorded and isinstance(old, list):
        old = list(map(_with_a_document, old))
    if isinstance(old, list):
        new = [*map(_with_charsets_as_bad, old, new), *new[len(old) :]]
    if not legacy.is_recorded and old == new and legacy.mail_as_sent != modern.mail_as_sent:
        sent = [each.mail_as_sent.decode(errors="replace").replace("\0", " ") for each in (legacy, modern)]
        hidden[built_in("mail-transport", Mismatch(("mail",), sent[0], sent[1]))] = 1
    return ChannelPair("mail", old, new)


def _with_charsets_as_bad(legacy: Value, modern: Value) -> Value:
    """A port may name a charset where the legacy side left its reader to guess. It may not lose one."""
    guessed = legacy.get("no_charset") if isinstance(legacy, dict) else None
    if not isinstance(guessed, list) or not all(each in guessed for each in modern.get("no_charset", ())):
        return modern
    return {**modern, "no_charset": guessed}


def _with_a_document(message: Value) -> Value:
    has_html = isinstance(message, dict) and isinstance(message.get("html"), str) and message["html"]
    return {**message, "html": Html(message["html"])} if has_html else message
