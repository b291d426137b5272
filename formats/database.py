"""`[database]` as it holds for one side, with its files read."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError, Place
from modernize.formats.manifest import DatabaseKeys, Engine, SideName
from modernize.formats.user_files import inside, read_text
from modernize.formats.zones import UTC_NAME


@dataclass(frozen=True)
class SetupScript:
    """The file of a schema or a seed."""

    file: Path
    text: str
    place: Place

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
                if "\0" in (text := read_text(file)):
                    raise at.error(f"{file} is not SQL text. Give a dump of the database, saved as UTF-8.")
                scripts.append(SetupScript(file, text, at))
        engines = {keys.engine or shared.engine for keys in (shared.legacy, shared.modern)}
        run = bundle.manifest.run
        return cls(engine, scripts, run.clock, run.timezone or UTC_NAME, across_engines=len(engines) > 1)
