"""Makes dumps of MySQL 4 to 8, MariaDB and phpMyAdmin load into the sandbox's one database, whatever its name."""

import re
from collections.abc import Iterator, Sequence

from modernize.formats.database import DatabaseSetup
from modernize.sandboxes.databases.masked_sql import Script, Statement, blanked, is_utf8, sql_pattern

SYSTEM_DATABASES = frozenset({"mysql", "sys", "information_schema", "performance_schema"})

_TEXT = rb"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_COMMENT = rb"\#[^\n]*+|--(?=\s|\Z)[^\n]*+|/\*(?!M?!).*?\*/"
_LEAD = re.compile(rb"(?:\s++|--[^\n]*+|\#[^\n]*+|/\*M!999999.*?\*/|/\*(?!M?!).*?\*/)*+", re.DOTALL)
_COMMAND = re.compile(rb"(?i)DELIMITER[ \t]+(\S+)[^\n]*|USE[ \t]+(?:`[^`\n]+`|[\w$-]+)[ \t]*(?=\n|\Z)(?!\s*;)")

_NAME = rb"(?:`(?:[^`]|``)+`|[\w$-]+)"
_ACCOUNT_PART = rb"""(?:`[^`]*`|'[^']*'|"[^"]*"|[\w$.%-]+)"""
_USE = sql_pattern(rb"\s*USE\b\s*(" + _NAME + rb")")
_CREATE_DATABASE = sql_pattern(
    rb"\s*CREATE (?:OR REPLACE )?(?:DATABASE|SCHEMA)\b\s*(?:IF NOT EXISTS\s*)?(?P<name>" + _NAME + rb")"
)
_UP_TO_THE_END = sql_pattern(rb"\A(?P<old>[^;]*)")
_ALTER_DATABASE = sql_pattern(
    rb"\A\s*ALTER (?:DATABASE|SCHEMA) (?!(?:DEFAULT|CHARACTER|CHARSET|COLLATE)\b)(?P<old>" + _NAME + rb")"
)
_CHARACTER_SET = sql_pattern(rb"\b(CHARACTER SET|CHARSET|COLLATE)\b\s*=?\s*(\w+|'\s*'|\"\s*\")")
_FOR_THE_OLD_SERVER = sql_pattern(
    rb"\s*(?:DROP (?:DATABASE|SCHEMA)|(?:CREATE(?: OR REPLACE)?|ALTER|DROP|RENAME) (?:USER|ROLE)|GRANT|REVOKE|FLUSH"
    rb"|SET (?:PASSWORD|DEFAULT ROLE|(?:@@GLOBAL\.|GLOBAL )GTID_\w+|(?:@@SESSION\.)?GTID_NEXT)"
    rb"|CHANGE (?:MASTER|REPLICATION)|(?:START|STOP|RESET) (?:ALL )?(?:SLAVES?|REPLICA|MASTER))\b"
)
_SETTING = sql_pattern(rb"\s*SET\b")
_NAMES_ITS_ENCODING = sql_pattern(rb"\s*SET (?:NAMES|CHARACTER SET|CHARSET)\b")
_MAKES_A_TABLE = sql_pattern(rb"\s*CREATE TABLE\s*(?:IF NOT EXISTS\s*)?(?:" + _NAME + rb"\.)?(" + _NAME + rb")")
_WRITES = sql_pattern(rb"\s*(?:CREATE (?:TABLE|VIEW)|INSERT|REPLACE)\b")
_ROWS = sql_pattern(rb"\s*(?:INSERT|REPLACE)\b[^']{0,8000}?\bVALUES\b")
_QUALIFIED_TARGET = sql_pattern(
    rb"\s*(?:CREATE TABLE(?: IF NOT EXISTS)?|(?:INSERT|REPLACE)(?: IGNORE)? INTO|CREATE\b[^(]{0,300}?\bVIEW) ("
    + _NAME
    + rb")\."
)
_PHPMYADMIN_HEADING = re.compile(rb"^-- [^`\n]{1,40}: `([^`\n]+)`\n--\n", re.MULTILINE)
_BEFORE_A_TABLE = rb"\b(?:TABLES?|EXISTS|INTO|FROM|JOIN|UPDATE|REFERENCES|VIEW|TRIGGER|PROCEDURE|FUNCTION)[\s(]+"

_TABLE_DEFINITION = sql_pattern(rb"\s*(?:CREATE|ALTER) (?:TEMPORARY )?TABLE\b")
_OLD_TABLE_SYNTAX = (
    (rb"\bTYPE\s*=\s*(?P<old>ISAM|BDB|BerkeleyDB)\b", b"MyISAM"),
    (rb"\b(?P<old>TYPE)\s*=?\s*(?:(?:MRG_)?(?:My)?ISAM|InnoDB|HEAP|MEMORY|MERGE|BDB|BerkeleyDB)\b", b"ENGINE"),
    (rb"\bTIMESTAMP(?P<old>\s*\((?:8|10|12|14|19)\))", b""),
    (rb"(?P<old>\bDEFAULT (?:'\s*'|0))(?: NOT NULL)? AUTO_INCREMENT\b(?!\s*=)", b""),
    (rb"\bAUTO_INCREMENT (?P<old>DEFAULT (?:'\s*'|0))", b""),
)
_OLD_TABLE_EDITS = [(sql_pattern(pattern), new) for pattern, new in _OLD_TABLE_SYNTAX]
_DEFINER = sql_pattern(
    rb"\A\s*(?:CREATE|ALTER)(?: OR REPLACE)?(?: ALGORITHM\s*=\s*\w+)? (?P<old>DEFINER\s*=\s*"
    + _ACCOUNT_PART
    + rb"(?:\(\)|\s*@\s*"
    + _ACCOUNT_PART
    + rb")?)"
)
_COLLATION = sql_pattern(rb"""(?P<old>\butf8mb4_(?:\w+_)?0900_(?:bin|a[is]_c[is])(?:_ks)?\b)""")
_COLLATION_AS_TEXT = sql_pattern(rb"""(?:\bCOLLATE|\bcollation_\w+)\s*=?\s*(?P<old>'\s*'|"\s*")""")


def loadable(setup: DatabaseSetup) -> list[bytes]:
    """Raises BundleError if the scripts fill several databases, and `name` picks none of them."""
    scripts = [Script(each.content, list(_statements(each.content))) for each in setup.scripts]
    filled = {name for script in scripts for name, each in _by_database(script) if name and _WRITES.match(each.code)}
    filled -= SYSTEM_DATABASES
    if len(filled) > 1 and setup.name not in filled:
        listed = ", ".join(sorted(filled))
        raise setup.scripts[0].place.error(
            f"the scripts fill several databases ({listed}), and a side has one. Pick it with `name` in [database]."
        )
    others = SYSTEM_DATABASES | (filled - {setup.name} if len(filled) > 1 else set())
    qualifier = _qualifier(scripts, others, setup.name)
    for script in scripts:
        script.remove_comments_between_statements()  # Old dumps have rules of dashes, which are no comments today.
        for database, statement in _by_database(script):
            if database in others and not _SETTING.match(statement.code) and not _is_delimiter(statement):
                script.remove(statement)
            else:
                _edit(script, statement, qualifier)
    return [_encoding(script) + script.edited() for script in scripts]


def _statements(content: bytes) -> Iterator[Statement]:
    """As the client cuts them. What lies in `/*!40101 ... */` counts as code."""
    at, tokens = 0, _tokens(b";")
    while (lead := _LEAD.match(content, at)) and (at := lead.end()) < len(content):
        if command := _COMMAND.match(content, at):
            tokens = _tokens(command[1]) if command[1] else tokens
            code = command[0]
        else:
            code = b"".join(_masked(content, at, tokens))
        yield Statement(at, code)
        at += len(code)


def _tokens(delimiter: bytes) -> re.Pattern[bytes]:
    # Looking at the first byte alone lets the search skip the bulk of a dump.
    first = rb"""(?=['"`#/*\-%s])""" % re.escape(delimiter[:1])
    kinds = rb"(?:(?P<end>%s)|(?P<text>%s)|(?P<name>`[^`]*+`)|%s|/\*M?!\d*|\*/)"
    return re.compile(first + kinds % (re.escape(delimiter), _TEXT, _COMMENT), re.DOTALL)


def _masked(content: bytes, at: int, tokens: re.Pattern[bytes]) -> Iterator[bytes]:
    for token in tokens.finditer(content, at):
        yield content[at : token.start()]
        text, at = token[0], token.end()
        if token.lastgroup == "text":
            yield text[:1] + blanked(text[1:-1]) + text[-1:]
        else:
            yield text if token.lastgroup else blanked(text)
        if token.lastgroup == "end":
            return
    yield content[at:]


def _is_delimiter(statement: Statement) -> bool:
    return statement.code[:9].upper() == b"DELIMITER"


def _unquoted(name: bytes) -> str:
    return name.strip(b"`").replace(b"``", b"`").decode(errors="replace")


def _by_database(script: Script) -> Iterator[tuple[str | None, Statement]]:
    """Each statement, with the database that it is about where the script says."""
    current = None
    for statement in script.statements:
        if used := _USE.match(statement.code):
            current = _unquoted(used[1])
        elif made := _CREATE_DATABASE.match(statement.code):
            yield _unquoted(made["name"]), statement
            continue
        target = _QUALIFIED_TARGET.match(statement.code)
        yield _unquoted(target[1]) if target else current, statement


def _qualifier(scripts: Sequence[Script], others: frozenset[str], name: str | None) -> re.Pattern[bytes]:
    """Matches the database's old name before that of a table. A table may have the same name, before a column's."""
    names = {"app", name, *(each for script in scripts for each, _ in _by_database(script))} - others
    names |= {_unquoted(found[1]) for script in scripts if (found := _PHPMYADMIN_HEADING.search(script.content[:2000]))}
    made = (_MAKES_A_TABLE.match(each.code) for script in scripts for each in script.statements)
    tables = {_unquoted(found[1]) for found in made if found}

    def any_of(chosen: set[str | None]) -> bytes:
        spelled = b"|".join(re.escape(each.encode()).replace(b"\\ ", rb"\x20") for each in chosen if each) or rb"(?!)"
        return rb"(?<![\w$.`@])(?-i:`(?:%s)`|(?:%s))\." % (spelled, spelled)

    anywhere = rb"(?=%s)" % any_of(names - tables - {"app"})
    before_two_names = rb"(?=%s\.%s\.)" % (_NAME, _NAME)
    return sql_pattern(rb"(?:%s|%s|%s)(?P<old>%s)" % (_BEFORE_A_TABLE, anywhere, before_two_names, any_of(names)))


def _edit(script: Script, statement: Statement, qualifier: re.Pattern[bytes]) -> None:
    code = statement.code
    if rows := _ROWS.match(code):
        script.replace(Statement(statement.start, rows[0]), qualifier, b"")
    elif _USE.match(code) or _FOR_THE_OLD_SERVER.match(code):
        script.remove(statement)
    elif _CREATE_DATABASE.match(code):
        # Tables that name no character set get the database's.
        options = [found[1] + b" " + script.original(statement, found, 2) for found in _CHARACTER_SET.finditer(code)]
        altered = _COLLATION.sub(_collation, b"ALTER DATABASE " + b" ".join(options)) if options else b"DO 0"
        script.replace(statement, _UP_TO_THE_END, altered)
    else:
        script.replace(statement, qualifier, b"")
        script.replace(statement, _ALTER_DATABASE, b"")
        script.replace(statement, _COLLATION, _collation)
        script.replace(
            statement,
            _COLLATION_AS_TEXT,
            lambda found: _COLLATION.sub(_collation, script.original(statement, found, "old")),
        )
        if _TABLE_DEFINITION.match(code):
            for pattern, new in _OLD_TABLE_EDITS:
                script.replace(statement, pattern, new)
        else:
            script.replace(statement, _DEFINER, b"")


def _collation(found: re.Match[bytes]) -> bytes:
    """MariaDB's nearest to one of MySQL 8."""
    ending = found[0].lower().removesuffix(b"_ks").partition(b"0900_")[2]
    return b"utf8mb4_nopad_bin" if ending == b"bin" else b"utf8mb4_uca1400_nopad_" + ending


def _encoding(script: Script) -> bytes:
    """A dump from before MySQL 4.1 names none."""
    is_named = any(_NAMES_ITS_ENCODING.match(each.code) for each in script.statements)
    return b"" if is_named or is_utf8(script.content) else b"SET NAMES latin1; "
