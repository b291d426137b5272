"""Makes what pg_dump writes load into the sandbox's one database, where `app` owns everything."""

import re
from collections.abc import Iterator

from modernize.formats.database import DatabaseSetup
from modernize.sandboxes.databases.masked_sql import Script, Statement, blanked, is_utf8, sql_pattern

_LEAD = re.compile(rb"(?:\s++|--[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
_COMMAND = re.compile(rb"\\[^\n]*")
_TOKENS = re.compile(
    rb"""(?P<end>;)|(?P<name>"[^"]*+")|--[^\n]*+|/\*.*?\*/"""
    rb"""|(?P<text>\b[Ee]'(?:[^'\\]++|\\.|'')*+'|'[^']*+'|(?<![\w$])(?P<tag>\$(?:[A-Za-z_]\w*)?\$).*?(?P=tag))""",
    re.DOTALL,
)
_COPY = sql_pattern(rb"COPY\b.*\bFROM stdin\b")
_END_OF_ROWS = re.compile(rb"\n\\\.(?=\n|\Z)|\Z")

_NAME = rb"""(?:"(?:[^"]|"")+"|[\w$]+)"""
_CONNECT = sql_pattern(rb"""\\c(?:onnect)? (?:-reuse-previous=on "dbname='([^']+)'"|("[^"]+"|[^\s;]+))""")
_FOR_THE_OLD_SERVER = sql_pattern(
    rb"\\(?:c|connect|restrict|unrestrict)\b|(?:CREATE|DROP|COMMENT ON) DATABASE\b|(?:CREATE|DROP) TABLESPACE\b"
    rb"|ALTER\b.*\bOWNER TO " + _NAME + rb"\s*;|(?:RE)?SET SESSION AUTHORIZATION\b"
    rb"|SET (?:transaction_timeout|default_with_oids|default_tablespace)\b"
    rb"|CREATE (?:OR REPLACE )?(?:TRUSTED )?(?:PROCEDURAL )?LANGUAGE plpgsql\b"
    rb"|(?:CREATE|ALTER|DROP) (?:ROLE|USER) (?:IF EXISTS )?(?:postgres|app)(?![\w$])(?! SET\b)|DROP ROLE\b"
    rb"|(?:GRANT|REVOKE)\b.*\bON DATABASE\b"
)
_DATABASE_SETTING = sql_pattern(rb"\AALTER DATABASE (?P<old>" + _NAME + rb") SET (?!TABLESPACE\b)")
_ALTER_DATABASE = sql_pattern(rb"ALTER DATABASE\b")
_PUBLIC_SCHEMA = sql_pattern(rb"""\ACREATE SCHEMA(?P<old>) "?public"?\s*;""")
_SCHEMA_OWNER = sql_pattern(
    rb"\ACREATE SCHEMA (?:IF NOT EXISTS )?" + _NAME + rb"(?P<old> AUTHORIZATION " + _NAME + b")"
)
_MAKES_A_ROLE = sql_pattern(rb"CREATE (?:ROLE|USER|GROUP) (" + _NAME + rb")")
_GRANTS = sql_pattern(rb"(?:GRANT|REVOKE|ALTER DEFAULT PRIVILEGES|ALTER (?:ROLE|USER))\b")
_ROLES = sql_pattern(rb"\b(?:TO|FROM|ROLE|USER|GRANTED BY) (" + _NAME + rb"(?:\s*,\s*" + _NAME + rb")*)")
_CLEANS = sql_pattern(rb"DROP\b|ALTER TABLE\b.*\bDROP (?:CONSTRAINT|DEFAULT)\b")
_MAKES = sql_pattern(rb"CREATE (?!DATABASE|ROLE|USER)|DO\b|SELECT\b.*\bINTO\b")
_MAKES_A_TABLE = sql_pattern(rb"CREATE (?:UNLOGGED )?TABLE\b")
_NAMES_ITS_ENCODING = sql_pattern(rb"SET (?:client_encoding|NAMES)\b|\\encoding\b")


def loadable(setup: DatabaseSetup) -> list[bytes]:
    """Raises BundleError if the scripts fill several databases, and `name` picks none of them."""
    scripts = [Script(each.content, list(_statements(each.content))) for each in setup.scripts]
    listed = [(script, *each) for script in scripts for each in _by_database(script)]
    filled = {name for _, name, each in listed if name and _MAKES_A_TABLE.match(each.code)}
    if len(filled) > 1 and setup.name not in filled:
        names = ", ".join(sorted(filled))
        raise setup.scripts[0].place.error(
            f"the scripts fill several databases ({names}), and a side has one. Pick it with `name` in [database]."
        )
    others = filled - {setup.name} if len(filled) > 1 else set()
    roles, is_empty = {"public", "app"}, True
    for script, database, statement in listed:
        code = statement.code
        is_empty = is_empty and not _MAKES.match(code)
        if _DATABASE_SETTING.match(code) and database not in others:
            script.replace(statement, _DATABASE_SETTING, b"seeded")
        elif (
            database in others
            or _FOR_THE_OLD_SERVER.match(code)
            or _ALTER_DATABASE.match(code)
            or (is_empty and _CLEANS.match(code))
            or (_GRANTS.match(code) and not _roles_in(code) <= roles)
        ):
            script.remove(statement)
        elif made := _MAKES_A_ROLE.match(code):
            roles.add(_unquoted(made[1]))
        elif code[:6].upper() == b"CREATE":
            script.replace(statement, _PUBLIC_SCHEMA, b" IF NOT EXISTS")
            script.replace(statement, _SCHEMA_OWNER, b"")
    return [_encoding(script) + script.edited() for script in scripts]


def _statements(content: bytes) -> Iterator[Statement]:
    """The rows of a COPY belong to it."""
    at = 0
    while (lead := _LEAD.match(content, at)) and (at := lead.end()) < len(content):
        command = _COMMAND.match(content, at)
        code = command[0] if command else b"".join(_masked(content, at))
        if _COPY.match(code) and (end := _END_OF_ROWS.search(content, at + len(code))):
            code += blanked(content[at + len(code) : end.end()])
        yield Statement(at, code)
        at += len(code)


def _masked(content: bytes, at: int) -> Iterator[bytes]:
    for token in _TOKENS.finditer(content, at):
        yield content[at : token.start()]
        at = token.end()
        yield token[0] if token["end"] or token["name"] else blanked(token[0])
        if token["end"]:
            return
    yield content[at:]


def _unquoted(name: bytes) -> str:
    return (name[1:-1].replace(b'""', b'"') if name.startswith(b'"') else name.lower()).decode(errors="replace")


def _roles_in(code: bytes) -> set[str]:
    return {_unquoted(name) for found in _ROLES.finditer(code) for name in re.findall(_NAME, found[1])}


def _by_database(script: Script) -> Iterator[tuple[str | None, Statement]]:
    current = None
    for statement in script.statements:
        if (switch := _CONNECT.match(statement.code)) and switch[2] != b"-":
            current = (switch[1] or switch[2]).strip(b'"').decode(errors="replace")
        yield current, statement


def _encoding(script: Script) -> bytes:
    is_named = any(_NAMES_ITS_ENCODING.match(each.code) for each in script.statements)
    return b"" if is_named or is_utf8(script.content) else b"SET client_encoding = 'LATIN1'; "
