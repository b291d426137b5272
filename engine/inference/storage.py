"""Finds the database that a bundle's code uses, and makes a workflow of operations that share state."""

import re
from collections.abc import Mapping

from modernize.languages.interfaces.draft import Draft
from modernize.languages.sql import SqlScript

_ENGINES = {
    "sqlite": re.compile(
        r"""["']sqlite:(?!:memory:)|sqlite3\.connect\((?!["']:memory:)|\bsqlite_p?open\(|new SQLite3"""
    ),
    "postgresql": re.compile(r"""psycopg|\bpg_connect\(|["']pgsql:"""),
    "mysql": re.compile(r"""MySQLdb|pymysql|\bmysqli?_p?connect\(|new mysqli|["']mysql:"""),
}
_MOST_STEPS = 6
"""Enough to make, change and read something. Each further step makes every case slower."""
_FINDS_THE_SANDBOXS = re.compile(r"""DATABASE_URL|["':/]app\.db["']""")


def engine_of(source: str) -> str | None:
    """The database engine to which the code connects."""
    return next((name for name, sign in _ENGINES.items() if sign.search(source)), None)


def add_state(draft: Draft, scripts: Mapping[str, SqlScript], source: str, *, has_session: bool) -> None:
    """`source` is the legacy side's."""
    operations = draft.tables["operations"]
    stateful = [name for name, keys in operations.items() if "view" not in {*keys, *keys.get("legacy", ())}]
    engine = engine_of(source) if stateful else None
    if engine:
        schema = next((name for name, script in scripts.items() if script.is_schema), None)
        seed = next((name for name, script in scripts.items() if script.inserts and not script.is_schema), None)
        if _FINDS_THE_SANDBOXS.search(source):
            keys = {"engine": engine, "schema": schema, "seed": seed}
            draft.tables["database"] = {key: value for key, value in keys.items() if value}
            draft.guess("Each side starts each case with this database.", "database")
        else:
            draft.guess(
                f"The code uses {engine}, but not through DATABASE_URL or app.db. See `[database]` in the docs."
            )
    if (engine or has_session) and stateful:
        draft.tables["workflows"] = {"session": {"operations": stateful, "max_steps": _MOST_STEPS}}
        draft.guess(
            "These share state, so they run in sequences. Add a `setup` step if a user must sign in.",
            "workflows",
            "session",
        )
