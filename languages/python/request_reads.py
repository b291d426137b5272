"""Where Python code reads a request, as Flask, Bottle and Django spell it. The text may be Python 2."""

import re
from collections.abc import Iterator

from modernize.languages.request_reads import Part, RequestRead

_PARTS: dict[str, Part] = {
    **dict.fromkeys(("args", "query", "query_params", "GET"), "query"),
    **dict.fromkeys(("form", "forms", "POST"), "form"),
    **dict.fromkeys(("values", "params"), "field"),
    **dict.fromkeys(("files", "FILES"), "upload"),
    **dict.fromkeys(("cookies", "COOKIES"), "cookie"),
    "headers": "header",
}
_READ = re.compile(rf"""\brequest\.({"|".join(_PARTS)})(?:\[|\.get(?:list|all)?\()\s*u?['"]([^'"\\]+)['"]\s*[\]),]""")
_SETS_A_COOKIE = re.compile(r"""\.set_cookie\(\s*(?:u?['"]([^'"\\]+)['"])?""")


def request_reads(source: str) -> Iterator[RequestRead]:
    for number, line in enumerate(source.split("\n"), 1):
        if not line.lstrip().startswith("#"):
            yield from (RequestRead(_PARTS[table], name, number) for table, name in _READ.findall(line))
            yield from (RequestRead("cookie", name, number, is_written=True) for name in _SETS_A_COOKIE.findall(line))
