"""Finds the database that a bundle's code uses, and makes a workflow of operations that share state."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from modernize.engine.inference.dumps import site_scripts
from modernize.engine.inference.roots import SideFolder, SideFolders
from modernize.languages.interfaces.draft import Draft, Guess, unused
from modernize.languages.interfaces.interfaces import Interfaces
from modernize.languages.interfaces.names import listed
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


def _setup(scripts: Mapping[str, SqlScript]) -> dict[str, str]:
    schema = next((name for name, script in scripts.items() if script.is_schema), None)
    seed = next((name for name, script in scripts.items() if script.has_rows and not script.is_schema), None)
    return {key: name for key, name in (("schema", schema), ("seed", seed)) if name}


def _add_database(draft: Draft, engine: str, scripts: Mapping[str, SqlScript], of_the_port: Collection[str]) -> None:
    """A port that brings SQL of its own runs on that, since a changed default or row there is part of the port."""
    ports = _setup({name: script for name, script in scripts.items() if name in of_the_port})
    shared = _setup({name: script for name, script in scripts.items() if name not in of_the_port}) or ports
    draft.tables["database"] = {"engine": engine, **shared}
    draft.guess("Each side starts each case with this database.", "database")
    own = {key: name for key, name in ports.items() if scripts[name].text != scripts[shared.get(key, name)].text}
    own |= {key: name for key, name in ports.items() if key not in shared}

    def scripts_with_rows(setup: Mapping[str, str]) -> int:
        return sum(scripts[name].has_rows for name in setup.values())

    if own and scripts_with_rows(shared | own) == scripts_with_rows(shared):
        draft.tables["database"]["modern"] = own
    elif own:
        doubt = f"The port's {listed(own.values())} would give it other rows to start with, so it is not loaded."
        draft.guesses.append(Guess(("database",), f"{doubt} Give each side its SQL in `[database]`.", is_doubt=True))


def add_database_of_site(
    draft: Draft, sides: SideFolders, own: Interfaces, port: Interfaces | None
) -> dict[str, SqlScript]:
    """For code whose own settings lead to the sandbox's database. Gives the scripts that it picked."""
    engine = own.site.engine if own.site else None
    if not engine and own.reaches_any_server and not _FINDS_THE_SANDBOXS.search(own.text):
        engine = named if (named := engine_of(own.text)) != "sqlite" else None
    if not engine:
        return {}
    ported = port.site if port else None
    ports_engine = ported.engine if ported and ported.engine and not ported.takes_any_database else engine
    scripts, of_the_port = site_scripts(sides, engine, ports_engine)
    if not any(script.is_schema for script in scripts.values()):
        text = f"The code is set up for {engine}, but no SQL file makes its tables. If it needs them, add a dump"
        draft.guess(f"{text} as `schema` under `[database]`.")
        return {}
    _add_database(draft, engine, scripts, of_the_port)
    if ports_engine != engine:
        draft.tables["database"].setdefault("modern", {})["engine"] = ports_engine
    return scripts


def add_state(
    draft: Draft, scripts: Mapping[str, SqlScript], of_the_port: Collection[str], source: str, *, has_session: bool
) -> None:
    """`source` is the legacy side's, and `of_the_port` names the scripts that lie in the modern root."""
    operations = draft.tables.get("operations", {})
    stateful = [name for name, keys in operations.items() if "view" not in {*keys, *keys.get("legacy", ())}]
    engine = engine_of(source) if stateful else None
    if engine and "database" not in draft.tables:
        if _FINDS_THE_SANDBOXS.search(source):
            _add_database(draft, engine, scripts, of_the_port)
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


def add_shared_memory(draft: Draft, legacy: SideFolder) -> None:
    """A workflow in one process for each file whose functions use a variable that one of them changes."""
    if "workflows" in draft.tables:
        return
    operations, by_file = draft.tables.get("operations", {}), defaultdict[str, dict[str, str]](dict)
    for name, keys in operations.items():
        call = keys.get("legacy", {}).get("call") or keys.get("call")
        if call and keys.get("modern", {}).keys().isdisjoint(("program", "command", "http")):
            file, _, function = call.partition(":")
            by_file[file][name] = function.rpartition("::")[2]
    for file, functions in by_file.items():
        variables = legacy.language.changing_variables(legacy.text(file))
        users = Counter(each for function in functions.values() for each in variables.get(function, ()))
        shared = {each for each, count in users.items() if count > 1}
        if steps := [
            name for name, function in functions.items() if not shared.isdisjoint(variables.get(function, ()))
        ]:
            workflows = draft.tables.setdefault("workflows", {})
            name = unused(re.sub(r"\W", "_", f"{PurePosixPath(file).stem}_calls"), {**operations, **workflows})
            workflows[name] = {"operations": steps, "max_steps": _MOST_STEPS, "one_process": True}
            draft.guess(f"These share {listed(sorted(shared))}, so they run in turn in one process.", "workflows", name)
