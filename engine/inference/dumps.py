"""Picks the SQL that sets up a site's database, among all that its bundle and its roots hold."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from modernize.engine.inference.roots import SideFolders
from modernize.formats.errors import BundleError, Place
from modernize.formats.sql_files import read_script
from modernize.languages.interfaces.sql_tables import LARGEST_SCRIPT
from modernize.languages.own_code import NOT_FOR_GUESSING
from modernize.languages.sql import SqlScript

_SCRIPT = re.compile(r"(?i)\.sql(\.(gz|bz2|xz|zip))?$")
_OF_THE_FRAMEWORK = re.compile(r"(?i)(^|/)config/(sql|schema)/(db_acl|i18n|sessions)\.sql$|(^|/)plugins?/")
"""Every CakePHP skeleton has these, whether or not the application uses their tables."""
_A_LATER_CHANGE = re.compile(r"(?i)up(grade|date)|migrat|patch|uninstall")
_DIALECTS = {
    "mysql": re.compile(r"(?i)\bAUTO_INCREMENT\b|\bENGINE\s*="),
    "postgresql": re.compile(r"(?i)\b(?:BIG)?SERIAL\b\s+(?:NOT|PRIMARY)|\bnextval\(|\bpg_catalog\b"),
    "sqlite": re.compile(r"(?i)\bAUTOINCREMENT\b|\bPRAGMA\b"),
}


def site_scripts(sides: SideFolders, engine: str, ports_engine: str) -> tuple[dict[str, SqlScript], list[str]]:
    """At most a schema and a seed for both sides, then the same of the port. And the names of the port's."""
    top = sides.bundle.resolve()
    port = sides.modern.folder.resolve() if sides.modern else None
    texts = dict(_texts(sides, top))
    own = {name: text for name, text in texts.items() if port and (top / name).is_relative_to(port)}
    rest = {name: text for name, text in texts.items() if name not in own}
    legacy = sides.legacy.folder.resolve()
    # What was put beside the two roots was put there for this comparison.
    beside = {name: text for name, text in rest.items() if not (top / name).is_relative_to(legacy)}
    shared = _picked(beside, engine)
    if not any(each.is_schema for each in shared.values()):
        shared = _picked({name: text for name, text in rest.items() if name not in beside}, engine, shared)
    ports = _picked(own, ports_engine) or (_picked(beside, ports_engine) if ports_engine != engine else {})
    ports = {name: script for name, script in ports.items() if name not in shared}
    return shared | ports, list(ports)


def _texts(sides: SideFolders, top: Path) -> Iterator[tuple[str, str]]:
    files = [file for pattern in ("*", "*/*", "*/*/*") for file in top.glob(f"{pattern}.[sS][qQ][lL]*")]
    for root in filter(None, (sides.legacy, sides.modern)):
        files += [root.folder.resolve() / name for name in root.entries if ".sql" in name.lower()]
    for file in sorted(filter(lambda file: _SCRIPT.search(file.name), set(files))):
        if file.is_relative_to(top) and file.resolve().is_relative_to(top) and file.is_file():
            name = file.relative_to(top).as_posix()
            # A schema is often kept with the documents.
            if not _OF_THE_FRAMEWORK.search(name) and not NOT_FOR_GUESSING.search(re.sub(r"\bdocs?/", "", name)):
                with suppress(BundleError):
                    yield name, read_script(file, Place(name)).decode(errors="replace")


def _picked(
    texts: Mapping[str, str], engine: str, seeds: Mapping[str, SqlScript] | None = None
) -> dict[str, SqlScript]:
    """The schema with the most tables, and rows for it if it has none. `seeds` go before any others."""
    fitting = {name: SqlScript(text, engine) for name, text in texts.items() if _may_be_for(engine, text)}
    schemas = [name for name, script in fitting.items() if script.is_schema]

    def rank(name: str) -> tuple[bool, int, bool]:
        return not _A_LATER_CHANGE.search(name), texts[name].upper().count("CREATE TABLE"), fitting[name].has_rows

    schema = max(schemas, key=rank, default="")
    picked = {schema: fitting[schema]} if schema else {}
    rows = [name for name, each in fitting.items() if each.has_rows and not each.is_schema]
    rows = [name for name in rows if not _A_LATER_CHANGE.search(posixpath.basename(name))]
    if schema and fitting[schema].has_rows:
        rows = [name for name in rows if "seed" in name.lower()]
    rows.sort(key=lambda name: posixpath.dirname(name) != posixpath.dirname(schema))
    return picked | dict(seeds or {name: fitting[name] for name in rows[:1]})


def _may_be_for(engine: str, text: str) -> bool:
    signs = {name for name, sign in _DIALECTS.items() if sign.search(text, endpos=LARGEST_SCRIPT)}
    return not signs or engine in signs
