"""The records and files that the COBOL programs of one operation describe."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from modernize.formats.domains import Objects
from modernize.formats.errors import Place, suggest
from modernize.formats.manifest import Schema
from modernize.formats.operations import CheckedOperation, DeclaredFile, records_named_by
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.schema import record_schema
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item, LayoutError

if TYPE_CHECKING:  # Every side has layouts, and only COBOL should wait for its parser to load.
    from modernize.languages.cobol.records.telling import LayoutTeller
    from modernize.languages.cobol.syntax.programs import Program

_WAY_OUT = re.compile(r"^(?:/|\.\.(?:/|$))+")
_IN_EVERY_SANDBOX = ("/tmp/", "/dev/")


@dataclass
class Layouts:
    """Empty for a side that is not COBOL."""

    dialect: Dialect = field(default_factory=Dialect)
    programs: Sequence["Program"] = ()
    """The operation's entry first, then all that it can call."""
    other_programs: Callable[[], Iterable["Program"]] = tuple

    def record(self, name: str, place: Place) -> Item:
        wanted = name.upper().replace("_", "-")
        known: list[str] = []
        for programs in (lambda: self.programs, self.other_programs):
            for program in programs():
                if item := program.records.get(wanted) or program.records.get(name.upper()):
                    try:
                        item.check()
                    except LayoutError as problem:
                        raise place.error(str(problem)) from None
                    return item
                known += program.records
        if not self.programs:
            raise place.error("a record's layout comes from COBOL source, and the legacy side has none. Remove it.")
        raise place.error(f"the legacy source has no level-01 item `{name}`. {suggest(name, known)}")

    def schema(self, name: str, place: Place) -> Schema:
        return Schema.model_validate(record_schema(self.record(name, place)))

    def inputs_of(self, operation: CheckedOperation) -> Objects:
        """With each record in all the layouts that the programs expect, which `schema` leaves out."""
        if not records_named_by([operation]):
            return operation.inputs(self.schema)
        from modernize.languages.cobol.records.inputs import record_inputs  # Here, to keep start-up quick.

        return record_inputs(operation, self)

    def teller_of(self, record: Item, select: CobolFile | None, *, as_inputs: bool) -> "LayoutTeller | None":
        """None where the record has one layout."""
        from modernize.languages.cobol.records.telling import teller_of  # Here, to keep start-up quick.

        return teller_of(record, select, self.programs, as_inputs=as_inputs)

    def files(self) -> list[CobolFile]:
        return [file for program in self.programs for file in program.files if not file.is_sort]

    def file_names(self) -> list[str]:
        """What the programs open. Devices and scratch files stay where they are, unless the manifest names them."""
        files = (file for file in self.files() if not (file.assign or "").startswith(_IN_EVERY_SANDBOX))
        return list(dict.fromkeys(name for file in files if (name := path_of(file))))

    def select_of(self, declared: DeclaredFile) -> CobolFile | None:
        """The SELECT that opens a file: by its name or, where the name is made at run time, by its record."""
        # One program may leave out an alternate key that another one reads by.
        files = sorted(self.files(), key=lambda file: -len(file.alternate_keys))
        for file in files:
            if path_of(file) == declared.name:
                return file
        record = (declared.keys.record or "").upper()
        unnamed = (file for file in files if file.assign_item)
        return next((file for file in unnamed if any(item.name == record for item in file.records)), None)


def path_of(file: CobolFile) -> str | None:
    """Where the file lies in the working folder. A path that leads out of it loses its leading `/` or `..`."""
    path = _WAY_OUT.sub("", posixpath.normpath((file.assign or "").strip().replace("\\", "/")))
    return None if path in ("", ".") or "\0" in path else path
