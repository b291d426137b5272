"""Puts a response's headers and cookies in a form to compare, less what servers and frameworks add by themselves."""

import contextlib
import re
from collections import Counter
from email.message import Message
from email.utils import parsedate_to_datetime
from urllib.parse import quote

from modernize.formats.trace import RequestContext, Trace
from modernize.formats.values import Value
from modernize.oracles.mismatch import ComparisonRule, Mismatch, built_in
from modernize.sandboxes.bindings.cookies import RANDOM, SESSION_COOKIES, Cookie, looks_like_a_token, parse_cookie

Headers = dict[str, Value]

_OF_THE_SERVER = {
    *("date", "server", "x-powered-by", "connection", "keep-alive", "transfer-encoding", "content-length"),
    *("accept-ranges", "via", "age", "alt-svc", "x-cache"),
}
_OF_A_FRAMEWORK = {
    "vary": re.compile(r"((accept-encoding|cookie)(, )?)+"),
    "p3p": re.compile(r'CP="NOI ADM DEV PSAi COM NAV OUR OTRo STP IND DEM"'),
    # Express makes one from the body. Others make one from a file's time and size.
    "etag": re.compile(r'W/"[0-9a-f]+-([\w+/]{27}|[0-9a-f]+)"|"\d+(\.\d+)?-\d+-\d+"'),
}
_OF_A_FILE = re.compile(r"no-cache|max-age=(0|43200), public|inline; filename=.*")
"""The Cache-Control and Content-Disposition with which Flask and Express send a file, unless they are told others."""
_OF_A_PHP_SESSION = {
    "expires": "1981-11-19T08:52:00+00:00",
    "cache-control": "must-revalidate, no-cache, no-store",
    "pragma": "no-cache",
}
_NEW_DEFAULTS = {
    "x-frame-options": ("deny", "sameorigin"),
    "x-content-type-options": ("nosniff",),
    "referrer-policy": ("same-origin",),
    "cross-origin-opener-policy": ("same-origin",),
}
"""What a framework such as Django sends unasked. A port may gain these, and may not lose them."""
_ALWAYS_RECORDED = ("content-type", "location", "set-cookie")
_LISTS = re.compile(r"cache-control|pragma|vary|allow|access-control-(allow|expose)-(headers|methods)")
_ONLY_FOR_OLD_BROWSERS = ("post-check=0", "pre-check=0")

_TOKEN = "a-Token-Made-Anew-by-each-side"


def comparable_headers(
    legacy: Trace, modern: Trace, hidden: Counter[ComparisonRule], *, same_language: bool, is_one_side: bool = False
) -> tuple[Headers, Headers]:
    """Each cookie is a table of its value and attributes, under `set-cookie` and its name."""

    def hide(rule: str, old: Value, new: Value, *keys: str) -> None:
        if old != new:
            hidden[built_in(rule, Mismatch(("headers", *keys), old, new))] = 1

    raw = [_by_name(trace) for trace in (legacy, modern)]
    old, new = (_normalized(each) for each in raw)
    if old["content-type"] == new["content-type"]:
        hide("charset", _charset(raw[0]), _charset(raw[1]), "content-type")
    automatic = _automatic(old, legacy), _automatic(new, modern)
    for name in sorted(old.keys() | new.keys()):
        is_gained = name not in old and new[name] in _NEW_DEFAULTS.get(name, ())
        if is_gained or all(not each.get(name) or name in own for each, own in zip((old, new), automatic, strict=True)):
            hide("automatic-header", old.pop(name, None) or None, new.pop(name, None) or None, name)
        elif legacy.is_recorded and name not in old and name not in _ALWAYS_RECORDED:
            del new[name]

    old_cookies, new_cookies = _cookies(raw[0], _asked(legacy, modern)), _cookies(raw[1], modern.asked)
    for name in sorted(old_cookies.keys() | new_cookies.keys()):
        first, second = old_cookies.get(name), new_cookies.get(name)
        if first is None or second is None:
            if name not in SESSION_COOKIES or same_language:
                continue
            if first is None:
                del new_cookies[name]
                hide("automatic-header", None, name, "set-cookie")
            else:
                del old_cookies[name]
                hide("automatic-header", name, None, "set-cookie")
        elif not first:
            second.clear()  # Only its name was recorded.
        else:
            if "samesite" not in first and second.get("samesite") == "lax":
                hide("automatic-header", None, second.pop("samesite"), "set-cookie", name, "samesite")
            are_tokens = _is_token(name, first) and _is_token(name, second)
            if are_tokens and not _are_steady(name.partition(" ")[0], first, legacy, modern, is_one_side):
                if first["value"] != second["value"]:
                    hide("cookie-token", "one token", "another", "set-cookie", name, "value")
                second["value"] = first["value"]
    rest = {"content-type": "", "location": None}
    return {**rest, **old, "set-cookie": old_cookies}, {**rest, **new, "set-cookie": new_cookies}


def recorded_headers(trace: Trace) -> Headers:
    """What an exported test keeps. It is the same from run to run, and needs no clock to read."""
    raw = _by_name(trace)
    normal = _normalized(raw)
    automatic = _automatic(normal, trace)
    kept = {name: raw[name] for name, value in normal.items() if value and name not in automatic}
    if "content-type" in raw:
        kept["content-type"] = normal["content-type"]
    if cookies := _cookies(raw, trace.asked):
        kept["set-cookie"] = [_spelled(name.partition(" ")[0], cookie, trace) for name, cookie in cookies.items()]
    return kept


def _by_name(trace: Trace) -> Headers:
    headers = trace.channels["headers"]
    return {str(name).lower(): value for name, value in headers.items()} if isinstance(headers, dict) else {}


def _normalized(raw: Headers) -> Headers:
    """All but the cookies, each in one spelling."""
    headers = {name: _value(name, str(text)) for name, text in raw.items() if name != "set-cookie" and text is not None}
    return {"content-type": "", "location": None, **headers}


def _value(name: str, text: str) -> str:
    text = text.strip()
    if name == "content-type":
        return text.partition(";")[0].strip().lower()
    if _LISTS.fullmatch(name):
        items = {item.strip().lower() for item in text.split(",")} - {"", *_ONLY_FOR_OLD_BROWSERS}
        return ", ".join(sorted(items))
    if name in _NEW_DEFAULTS:
        return text.lower()
    if name in ("expires", "last-modified"):
        with contextlib.suppress(ValueError, OverflowError):
            return parsedate_to_datetime(text).isoformat()
    if name == "content-disposition":
        message = Message()
        with contextlib.suppress(ValueError, LookupError):
            message[name] = text
            if (file := message.get_filename()) is not None:
                return f"{message.get_content_disposition()}; filename={file}"
    return text


def _charset(raw: Headers) -> str | None:
    found = re.search(r'charset="?([\w-]+)', str(raw.get("content-type")).lower())
    return found[1] if found else None


def _automatic(headers: Headers, trace: Trace) -> set[str]:
    names = _OF_THE_SERVER | {name for name, form in _OF_A_FRAMEWORK.items() if form.fullmatch(headers.get(name, ""))}
    if "last-modified" in headers and ("etag" in names or "accept-ranges" in headers):
        names |= {"etag", "last-modified", "expires"}
        names |= {name for name, value in headers.items() if _OF_A_FILE.fullmatch(value or "")}
    if headers.get("expires") == _OF_A_PHP_SESSION["expires"]:
        names |= {name for name, value in _OF_A_PHP_SESSION.items() if headers.get(name) == value}
    if headers["content-type"] == "text/html" and trace.channels.get("body") == "":
        names.add("content-type")  # PHP's default, which it also sends with a redirect.
    return names


def _asked(legacy: Trace, modern: Trace) -> RequestContext:
    """The clock is negative where a trace was recorded at a time that it does not give."""
    if not legacy.is_recorded:
        return legacy.asked
    with contextlib.suppress(ValueError, OverflowError):
        return modern.asked._replace(clock=int(parsedate_to_datetime(str(_by_name(legacy).get("date"))).timestamp()))
    return modern.asked._replace(clock=-1)


def _cookies(raw: Headers, asked: RequestContext) -> dict[str, Headers]:
    """Of a recorded cookie only the name may be known, and its table is then empty."""
    lines = raw.get("set-cookie") or []
    last: dict[tuple[str, str, str], Headers] = {}
    for line in map(str, lines if isinstance(lines, list) else [lines]):
        cookie = parse_cookie(line, asked.path, max(asked.clock, 0))
        is_undated = asked.clock < 0 and "expires" in cookie.attributes and "max-age" not in cookie.attributes
        table = {} if "=" not in line or is_undated else _table(cookie, max(asked.clock, 0))
        last[cookie.name, cookie.path, table.get("domain", "")] = table
    counts = Counter(name for name, _, _ in last)
    return {key[0] if counts[key[0]] == 1 else " ".join(key).strip(): table for key, table in last.items()}


def _table(cookie: Cookie, now: int) -> Headers:
    attributes = {name: text.lower() or True for name, text in cookie.attributes.items() if name}
    place: Headers = {"path": cookie.path}
    if domain := cookie.attributes.get("domain"):
        place["domain"] = domain.lower().lstrip(".")
    if cookie.expires is not None and cookie.expires <= now:
        return {"max-age": 0, **place}  # It is deleted, whatever else it says.
    for name in ("path", "domain", "expires", "max-age"):
        attributes.pop(name, None)
    lifetime = None if cookie.expires is None else cookie.expires - now
    return {"max-age": lifetime, "value": cookie.text, **place, **attributes}


def _is_token(name: str, cookie: Headers) -> bool:
    return looks_like_a_token(name, cookie.get("value", ""))


def _are_steady(name: str, first: Headers, legacy: Trace, modern: Trace, is_one_side: bool) -> bool:
    """Whether a cookie that looks like a token has a value to compare after all."""
    if is_one_side:
        # One that is drawn from a few values can pass for steady, and must then be seen to vary.
        return name in legacy.steady_cookies
    is_known = not RANDOM.search(first["value"]) if legacy.is_recorded else name in legacy.steady_cookies
    return is_known and name in modern.steady_cookies


def _spelled(name: str, cookie: Headers, trace: Trace) -> str:
    is_made_anew = _is_token(name, cookie) and name not in trace.steady_cookies
    value = _TOKEN if is_made_anew else quote(cookie.get("value", ""))
    attributes = (
        key if item is True else f"{key}={item}" for key, item in cookie.items() if key != "value" and item is not None
    )
    return "; ".join([f"{name}={value}", *attributes])
