"""Which PHP, and which framework, a side's code is for."""

import json
import re
from contextlib import suppress

from modernize.languages.code import Root
from modernize.languages.interfaces.draft import Table
from modernize.languages.php.syntax.lexer import Dialect

DIALECTS = {"php5.2": Dialect((5, 2), True), "php7.4": Dialect((7, 4), False), "php8": Dialect((8, 2), False)}

_SINCE_5_3 = re.compile(
    r"^\s*(namespace|trait)\s+\w|\bfunction\s*\(|\b__DIR__\b|([=(,>?:]|\breturn)\s*\[|\?:|\bstatic::|\byield\s"
    r"|\}\s*finally\b|\)\[|\(new\s+[\w\\]+(\([^()]*\))?\)->|\bnew\s+Date(Interval|Period|TimeImmutable)\b"
    r"|\bDateTime::createFromFormat\(|(?<![\w>:$])(?<!function )(date_diff|lcfirst|str_getcsv|array_replace"
    r"|array_column|hex2bin|boolval|password_hash|password_verify|http_response_code|json_last_error)\(",
    re.MULTILINE,
)
_SINCE_7 = re.compile(
    r"\?\?|<=>|\bdeclare\s*\(\s*strict_types|\bfn\s*\(|\bnew\s+class\b|(?<![\w>:$])(intdiv|random_int|random_bytes)\("
    r"|\bfunction\b[^{};]*(\)\s*:\s*\??\w|[(,]\s*\??(int|float|string|bool)\s+&?\$)"
)
_SINCE_8 = re.compile(
    r"\?->|(?<![\w>:$])(?<!function )match\s*\(.*\)\s*\{[^;]*=>|^\s*enum\s+\w|\breadonly\s+\w+\s"
    r"|(?<![\w>:$])(?<!function )str_(contains|starts_with|ends_with)\("
    r"|__construct\(\s*(public|private|protected)\b|function\b[^{;]*\b(mixed|\w+\|\w+)\s+(\$|\{)",
    re.MULTILINE,
)
_GONE_FROM_7 = re.compile(
    r"(?<![\w>:$])(?<!function )(mysql_\w+|mssql_\w+|eregi?(_replace)?|spliti?|set_magic_quotes_runtime)\("
    r"|=\s*&\s*new\b"
)
_FILLED_IN = re.compile(r"\bfunction\s+(str_contains|str_starts_with|str_ends_with|intdiv|lcfirst|array_column)\b")


def php_keys(root: Root) -> Table:
    """The side's `runtime` and `framework`."""
    files = "\n".join(root.entries)
    if "cake/bootstrap.php" in root.entries or re.search(r"^app/views/.*\.ctp$", files, re.M):
        return {"runtime": "php5.2", "framework": "cakephp1.2"}
    uses_cake = (
        "cakephp/cakephp" in root.text("composer.json") or "vendor/cakephp" in root.entries or "Cake\\" in root.source
    )
    framework = {"framework": "cakephp4"} if uses_cake else {}
    code, least = _code_alone(root), _least_version(root)
    if least >= (8, 0) or _SINCE_8.search(code):
        return {"runtime": "php8", **framework}
    has_newer_code = _SINCE_5_3.search(code) or _SINCE_7.search(code) or _uses_newer_dates(code)
    is_newer = uses_cake or least >= (5, 3) or has_newer_code
    return {"runtime": "php5.2" if root.side == "legacy" and not is_newer else "php7.4", **framework}


def doubt_about_php(old: Root, port_runtime: str | None) -> str:
    """Why the runtime that the old code is given cannot be, or may well not be, the one that it ran on."""
    keys, code = php_keys(old), _code_alone(old)
    if keys != {"runtime": "php7.4"} or _least_version(old) >= (7, 0) or _SINCE_7.search(code):
        return ""
    if found := _GONE_FROM_7.search(code):
        sign = f"`{found[0].rstrip('(')}` is gone from PHP 7"
    elif port_runtime == "php7.4":
        sign = "nothing in it needs PHP 7, on which the port runs too"
    else:
        return ""
    return (
        f"The old code would run on PHP 7.4, since it is newer than PHP 5.2, but {sign}. If it ran on PHP 5.3 to 5.6, "
        'set `runtime = "php5.2"` and `image = "php:5.6-cli"` under [legacy].'
    )


def _uses_newer_dates(code: str) -> bool:
    """Whether it calls a method that DateTime got in PHP 5.3, and defines none of that name."""
    called = set(re.findall(r"->(diff|sub|add|getTimestamp|setTimestamp)\(", code))
    own = set(re.findall(r"\bfunction\s+(\w+)", code))
    return bool(called - own) and bool(re.search(r"\bnew\s+DateTime\(|\bdate_create\(", code))


def _least_version(root: Root) -> tuple[int, int]:
    """The oldest that composer.json allows."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        wanted = json.loads(root.text("composer.json"))["require"]["php"]
        versions = re.findall(r"(<?)[=\s]*(\d+)(?:\.(\d+))?[\d.*]*", wanted)
        return min((int(major), int(minor or 0)) for is_upper, major, minor in versions if not is_upper)
    return 0, 0


def _code_alone(root: Root) -> str:
    """Without pages' own scripts, comments and texts, any of which may look like newer PHP."""
    blocks = (block for file in root.files for block in re.findall(r"<\?(.*?)(?:\?>|\Z)", root.text(file), re.DOTALL))
    code = re.sub(
        r"""/\*.*?\*/|(?://|#)[^\n]*|<<<\s*['"]?(\w+)['"]?\r?\n.*?^\s*\1\b"""
        r"""|'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\"""",
        "''",
        "\n".join(blocks),
        flags=re.DOTALL | re.MULTILINE,
    )
    for name in set(_FILLED_IN.findall(code)):
        code = code.replace(name, "own")  # The code brings its own, so it needs no PHP that has it.
    return code
