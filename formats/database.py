"""`[database]` as it holds for one side, with its files read."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError, Place
from modernize.formats.manifest import DatabaseKeys, Engine, SideName
from modernize.formats.sql_files import read_script
from modernize.formats.user_files import inside
from modernize.formats.zones import UTC_NAME


@dataclass(frozen=True)
class SetupScript:
    """The file of a schema or a seed."""

    file: Path
    content: bytes
    place: Place

    @cached_property
    def text(self) -> str:
        """For reading. A server gets the bytes."""
        try:
            return self.content.decode()
        except UnicodeDecodeError:
            return self.content.decode("latin-1")

    def does_not_load(self, engine: str, reason: str) -> BundleError:
        return self.place.error(f"{self.file} does not load into {engine}. Correct its SQL.\n{reason}")


@dataclass(frozen=True)
class DatabaseSetup:
    """The engine of one side's database, and the SQL that gives it its first state."""

    engine: Engine
    scripts: list[SetupScript]
    """In the order in which they are loaded."""
    clock: datetime
    timezone: str
    across_engines: bool
    """The other side has another engine."""
    name: str | None = None
    """Of the database on a server. With none, it takes the name that the side asks for."""
    sql_mode: str | None = None
    has_mysql5_defaults: bool = False
    """The legacy side is PHP 5 on MySQL, and a port keeps its database."""

    @classmethod
    def of(cls, bundle: Bundle, side: SideName) -> "DatabaseSetup | None":
        if not (shared := bundle.manifest.database):
            return None
        place = bundle.place / "database"
        own: DatabaseKeys = getattr(shared, side)
        if not (engine := own.engine or shared.engine):
            raise (place / "engine").error(f'the {side} side has none. Add "sqlite", "postgresql" or "mysql".')
        scripts = []
        for key, mine, common in (("schema", own.schema_, shared.schema_), ("seed", own.seed, shared.seed)):
            if path := mine or common:
                at = place / side / key if mine else place / key
                file = inside(bundle.folder, path, at)
                scripts.append(SetupScript(file, read_script(file, at), at))
        engines = {keys.engine or shared.engine for keys in (shared.legacy, shared.modern)}
        run = bundle.manifest.run
        if own.sql_mode is not None and engine != "mysql":
            raise (place / side / "sql_mode").error('this is only for the engine "mysql". Remove it.')
        if shared.sql_mode is not None and "mysql" not in engines:
            raise (place / "sql_mode").error('this is only for the engine "mysql". Remove it.')
        is_php5 = bundle.sides["legacy"].runtime.startswith("php5")
        return cls(
            engine,
            scripts,
            run.clock,
            run.timezone or UTC_NAME,
            across_engines=len(engines) > 1,
            name=own.name or shared.name,
            sql_mode=shared.sql_mode if own.sql_mode is None else own.sql_mode,
            has_mysql5_defaults=is_php5 and (shared.legacy.engine or shared.engine) == "mysql",
        )
