"""A side whose code does not run: legacy code with `runtime = "none"`, or a side that a command has no use for."""

from collections.abc import Sequence
from functools import cached_property

from modernize.formats.bundle import Bundle
from modernize.formats.descriptions import Descriptions
from modernize.formats.entries import Entries
from modernize.formats.manifest import SideName
from modernize.formats.operations import CheckedOperation, records_named_by
from modernize.formats.probes import Measured, ProbeMap
from modernize.formats.report import SideRecord
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.cobol.suffixes import PROGRAM_SUFFIXES
from modernize.languages.language import UNKNOWN
from modernize.languages.registry import language_of
from modernize.sandboxes.backend import Backend
from modernize.sandboxes.side import Group
from modernize.sandboxes.trees import read_root
from modernize.sandboxes.workshop import Workshop

_COBOL_SUFFIXES = (*PROGRAM_SUFFIXES, ".cpy", ".copy", ".cpb", ".cbk", ".dcl")


class UnrunSide:
    """Stands in for a `Side`, with no more than the layouts of its records."""

    def __init__(
        self,
        bundle: Bundle,
        name: SideName,
        operations: Sequence[CheckedOperation],
        descriptions: Descriptions | None = None,
    ) -> None:
        """`descriptions` stand in for the legacy root."""
        self.name = name
        self.probes = ProbeMap()
        self.record = (
            SideRecord(runtime="none", version="", root=str(bundle.roots.get(name, ""))) if name == "legacy" else None
        )
        self.descriptions = descriptions
        self._bundle = bundle
        self._operations = operations
        self._source: Entries = {}
        runtime = bundle.sides[name].runtime if name in bundle.sides else "none"
        self.language = language_of(runtime)
        may_have_records = self.language is UNKNOWN or self.language.has_records
        if name == "legacy" and may_have_records and name in bundle.roots and not descriptions:
            self._source = read_root(bundle.roots[name], bundle.folder, bundle.private_paths(name))
        if descriptions or any(file.lower().endswith(_COBOL_SUFFIXES) for file in self._source):
            self.language = language_of("gnucobol")

    @property
    def needs_reading(self) -> bool:
        """Whether the manifest relies on a layout in its source."""
        operations = self._operations
        has_files = any(each.files or "legacy" in each.bindings for each in operations)
        return self.language.has_records and bool(self._source) and bool(has_files or records_named_by(operations))

    def build(self, backend: Backend, *, probed: bool = False) -> None:
        if self.needs_reading:
            from modernize.sandboxes.runtimes.cobol import UnrunCobolRuntime  # Here, to keep start-up quick.

            runtime = UnrunCobolRuntime(self._bundle, self.name, self._source, self._operations)
            runtime.workshop = Workshop(backend, backend.install(runtime.toolchain()))
            self.descriptions = runtime.descriptions()

    def layouts(self, operation: CheckedOperation) -> Layouts:
        return self._layouts[operation.name]

    @cached_property
    def _layouts(self) -> dict[str, Layouts]:
        from modernize.languages.cobol.descriptions import layouts_in  # Here, to keep start-up quick.

        return layouts_in(self.descriptions or Descriptions(), [each.name for each in self._operations])

    def measure(self, groups: Sequence[Group]) -> list[Measured] | None:
        return None
