"""Picks the engine that the manifest names for a side."""

from modernize.formats.bundle import Bundle
from modernize.formats.database import DatabaseSetup
from modernize.formats.entries import Entries
from modernize.formats.manifest import SideName
from modernize.sandboxes.databases.database import DatabaseEngine
from modernize.sandboxes.databases.sqlite import Sqlite


def database_of(bundle: Bundle, side: SideName, source: Entries) -> DatabaseEngine | None:
    if not (setup := DatabaseSetup.of(bundle, side)):
        return None
    if setup.engine == "sqlite":
        return Sqlite(setup)
    # Imported late, so that a run without a server starts sooner.
    from modernize.sandboxes.databases.ports import ports_in
    from modernize.sandboxes.databases.servers import MARIADB, POSTGRESQL, ServerDatabase

    return ServerDatabase(setup, POSTGRESQL if setup.engine == "postgresql" else MARIADB, ports_in(source))
