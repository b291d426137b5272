"""The ports at which a side may look for its database. The preloaded library leads them to the server."""

import re
from collections.abc import Iterator

from modernize.formats.entries import Entries

_OF_OTHER_SERVICES = frozenset(
    {1025, 1433, 1521, 2525, 3000, 4444, 5000, 5672, 6379, 8000, 8080, 8443, 8888, 8983, 9000, 9200, 9222, 9312}
    | {11211, 11300, 27017}
)
_LIBRARIES = re.compile(r"(?:^|/)(?:vendors?|node_modules|cake|lib/Cake|site-packages)/")
_LARGEST_FILE = 256 * 1024
_PORT = re.compile(
    rb"(?i)(?:port\w*\W{1,12}|port['\"],\s*['\"]?|[\w.]:|(?:mysqli\w*|connect)\s*\([^()\n]*,\s*['\"]?)([1-9]\d{3,4})\b"
)
_ABOUT_A_DATABASE = re.compile(rb"(?i)mysql|maria|pgsql|postgres|pg_|database|datasource|(?<![a-z])db")
_NEARBY = 400
_LAST_PORT = 65535


def ports_in(source: Entries) -> set[int]:
    """Those that the side's own files write near a word for a database."""
    own = (entry.content for name, entry in source.items() if not _LIBRARIES.search(name))
    found = {port for content in own if len(content) <= _LARGEST_FILE for port in _ports(content)}
    return {port for port in found if port <= _LAST_PORT} - _OF_OTHER_SERVICES


def _ports(content: bytes) -> Iterator[int]:
    if b"\0" not in content and _ABOUT_A_DATABASE.search(content):
        for found in _PORT.finditer(content):
            if _ABOUT_A_DATABASE.search(content, max(0, found.start() - _NEARBY), found.end() + _NEARBY):
                yield int(found[1])
