"""The cookies that one side has set during a case."""

import re
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple
from urllib.parse import unquote_plus

SESSION_COOKIES = {"PHPSESSID", "CAKEPHP", "JSESSIONID", "connect.sid", "session", "sessionid", "csrftoken"}
_NAME_OF_A_TOKEN = re.compile(r"sess(ion|id|$)|(^|[^a-z])sid$|csrf|xsrf|^cakephp$", re.IGNORECASE)
RANDOM = re.compile(
    r"[0-9a-f]{8}-[0-9a-f-]{27}|(?=[A-Za-z]*\d)[A-Za-z\d]{16}|(?=([a-z_-]{0,20}[A-Z\d]){3})[\w-]{22}", re.ASCII
)


class Cookie(NamedTuple):
    """One Set-Cookie header, as a browser would read it."""

    name: str
    value: str
    path: str
    expires: int | None
    attributes: dict[str, str]
    """As they were sent, with their names in lower case."""

    @property
    def text(self) -> str:
        return unquote_plus(self.value.strip('"'))


def looks_like_a_token(name: str, text: str) -> bool:
    return bool(text and (_NAME_OF_A_TOKEN.search(name) or RANDOM.search(text)))


def parse_cookie(header: str, request_path: str, now: int) -> Cookie:
    pair, *rest = header.split(";")
    name, _, value = pair.partition("=")
    attributes = {key.strip().lower(): text.strip() for key, _, text in (part.partition("=") for part in rest)}
    path = attributes.get("path", "")
    if not path.startswith("/"):
        path = request_path.rpartition("/")[0] or "/"
    return Cookie(name.strip(), value.strip(), path, _expiry(attributes, now), attributes)


class CookieJar:
    """Like a browser's, for one host and on the case's own clock."""

    def __init__(self) -> None:
        self._cookies: dict[tuple[str, str], Cookie] = {}

    def copy(self) -> "CookieJar":
        jar = CookieJar()
        jar._cookies = dict(self._cookies)
        return jar

    def store(self, header: str, request_path: str, now: int) -> None:
        cookie = parse_cookie(header, request_path, now)
        self._cookies[cookie.name, cookie.path] = cookie

    def header(self, request_path: str, now: int) -> str:
        return "; ".join(
            f"{name}={cookie.value}"
            for (name, path), cookie in sorted(self._cookies.items(), key=lambda item: -len(item[0][1]))
            if f"{request_path}/".startswith(path.rstrip("/") + "/")
            and (cookie.expires is None or cookie.expires > now)
        )


def _expiry(attributes: dict[str, str], now: int) -> int | None:
    try:
        if "max-age" in attributes:
            return now + int(attributes["max-age"])
        moment = parsedate_tz(attributes.get("expires", ""))
        return mktime_tz(moment) if moment else None
    except (ValueError, OverflowError):
        return None
