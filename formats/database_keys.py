"""The values that `name` and `sql_mode` take in `[database]`. Both end up in the server's commands."""

import re

_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_$.-]{0,62}")
_RESERVED = frozenset(
    {"mysql", "sys", "information_schema", "performance_schema", "modernize", "seeded", "template0", "template1"}
)
_SQL_MODES = frozenset(
    """ALLOW_INVALID_DATES ANSI ANSI_QUOTES DB2 EMPTY_STRING_IS_NULL ERROR_FOR_DIVISION_BY_ZERO HIGH_NOT_PRECEDENCE
    IGNORE_BAD_TABLE_OPTIONS IGNORE_SPACE MAXDB MSSQL MYSQL323 MYSQL40 NO_AUTO_CREATE_USER NO_AUTO_VALUE_ON_ZERO
    NO_BACKSLASH_ESCAPES NO_DIR_IN_CREATE NO_ENGINE_SUBSTITUTION NO_FIELD_OPTIONS NO_KEY_OPTIONS NO_TABLE_OPTIONS
    NO_UNSIGNED_SUBTRACTION NO_ZERO_DATE NO_ZERO_IN_DATE ONLY_FULL_GROUP_BY PAD_CHAR_TO_FULL_LENGTH PIPES_AS_CONCAT
    POSTGRESQL REAL_AS_FLOAT SIMULTANEOUS_ASSIGNMENT STRICT_ALL_TABLES STRICT_TRANS_TABLES TIME_ROUND_FRACTIONAL
    TRADITIONAL""".split()  # noqa: SIM905
)


def is_database_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name.lower() not in _RESERVED


def database_name(name: str) -> str:
    if not is_database_name(name):
        raise ValueError("give up to 63 letters, digits and `_$.-`, and no name of the server's own databases.")
    return name


def known_sql_mode(text: str) -> str:
    modes = [mode.strip().upper() for mode in text.split(",") if mode.strip()]
    if unknown := [mode for mode in modes if mode not in _SQL_MODES]:
        raise ValueError(f'MariaDB has no SQL mode {unknown[0]}. Give "", or modes such as "STRICT_TRANS_TABLES".')
    return ",".join(modes)
