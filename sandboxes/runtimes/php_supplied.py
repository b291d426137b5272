"""Which of the extensions in runners/php/extensions a PHP 5.2 side gets. Each is compiled anew for every request."""

import re
from collections.abc import Collection, Mapping

_CAKE_DRIVER = rb"""['"]driver['"]\s*=>\s*['"]%s['"]"""
_SIGNS = {
    "mysql": rb"\bmysql_(?:p?connect|query|(?:real_)?escape_string)\b|" + _CAKE_DRIVER % b"mysql",
    "mysqli": rb"\bmysqli(?:_(?:connect|init|real_connect)\b|\s*[({;'\"]|\s+implements)",
    "pgsql": rb"\bpg_(?:p?connect|query|exec|escape_string)\b|" + _CAKE_DRIVER % b"postgres",
}
_OF_ENGINE = {"mysql": "mysql", "postgresql": "pgsql"}
_PREFIXES = {"mysql": b"mysql_", "mysqli": b"mysqli_", "pgsql": b"pg_"}


def supplied_extensions(code: Mapping[str, bytes], engine: str | None, named: Collection[str] = ()) -> list[str]:
    """The one for the side's database, and any that its manifest or its code names."""

    def has(pattern: bytes) -> bool:
        return any(re.search(pattern, content, re.IGNORECASE) for content in code.values())

    def is_needed(name: str) -> bool:
        if name in named or name == _OF_ENGINE.get(engine or ""):
            return True
        stand_in = rb"\bfunction\s+&?%s(?:connect|query|(?:real_)?escape_string)\s*\(" % _PREFIXES[name]
        return has(_SIGNS[name]) and not has(stand_in)

    return list(filter(is_needed, _SIGNS))
