"""A bundle on disk, checked as far as it can be without running anything."""

import contextlib
import os
import re
import string
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from modernize.formats.cases import Case
from modernize.formats.errors import BundleError, Place, suggest
from modernize.formats.graph import GRAPH_NAME, Graph, load_graph
from modernize.formats.manifest import MANIFEST_NAME, Manifest, SideKeys, SideName, load_manifest
from modernize.formats.operations import CheckedOperation
from modernize.formats.report import LeftOut, Notice
from modernize.formats.samples import SAMPLES_NAME
from modernize.formats.user_files import MAX_DOCUMENT_BYTES, inside, without_links_out

if TYPE_CHECKING:
    from modernize.formats.graph_checks import CheckedGraph
    from modernize.formats.probes import Branch

_LIKE_A_CASE = re.compile(rb'[^\w{]*\{.*?"(?:operation|workflow|journey)"\s*:', re.DOTALL)
_RUNTIMES_OF_KEY = {"flags": "gnucobol", "copybooks": "gnucobol", "strings": "python2.7", "framework": "php"}


class Bundle:
    """A folder with a manifest, the two sides' code, and perhaps saved cases and a graph."""

    def __init__(
        self,
        folder: Path,
        *,
        modern_root: Path | None = None,
        manifest: Manifest | None = None,
        unneeded: Collection[SideName] = (),
    ) -> None:
        """`manifest` stands in for the folder's own. The root of an `unneeded` side may be missing."""
        self.folder = folder.parent if folder.name == MANIFEST_NAME else folder
        if not self.folder.is_dir():
            raise BundleError(f"There is no folder {folder}. Give the bundle: the folder that holds {MANIFEST_NAME}.")
        self.manifest = manifest or load_manifest(self.folder)
        file = self.folder / MANIFEST_NAME
        self.place = Place(str(file) if file.is_file() else f"The manifest guessed for {self.folder}")
        self.sides: dict[SideName, SideKeys] = {"legacy": self.manifest.legacy}
        if self.manifest.modern:
            self.sides["modern"] = self.manifest.modern
        self.roots = {
            name: self._root(name, modern_root if name == "modern" else None)
            for name, side in self.sides.items()
            if not (name in unneeded or side.runtime == "none") or (self.folder / (side.root or name)).is_dir()
        }
        self._check_names()
        self.operations = {
            name: CheckedOperation(name, self.manifest, self.folder, self.place / table / name)
            for table in ("operations", "journeys")
            for name in getattr(self.manifest, table)
        }
        """A journey is one too."""
        self.warnings: list[Notice] = []
        """For the report of any run on it."""
        self.problems: list[Notice] = []
        """Why no run on it can pass, whatever its cases show."""
        self.left_out: list[LeftOut] = []
        """The legacy code that no operation runs, and the inputs that are not tried, as far as that is known."""
        self.will_run = True
        """False where its source is only read, so that a framework may be missing."""
        self._check_sides()
        self._check_workflows()

    def _root(self, name: SideName, override: Path | None) -> Path:
        if override is None:
            return inside(self.folder, self.sides[name].root or name, self.place / name / "root", is_folder=True)
        if not override.is_dir():
            raise BundleError(f"--modern: there is no folder {override}. Give the root of the candidate's code.")
        return override

    def _check_names(self) -> None:
        manifest = self.manifest
        if not manifest.operations and not manifest.journeys:
            raise (self.place / "operations").error("there is nothing to compare. Add an operation or a journey.")
        for name in manifest.journeys:
            if name in manifest.operations or name in manifest.workflows:
                raise (self.place / "journeys" / name).error("an operation or a workflow has this name. Rename one.")

    def _check_sides(self) -> None:
        for name, side in self.sides.items():
            if side.runtime == "none" and name == "modern":
                raise (self.place / name / "runtime").error("only the legacy side can be `none`. Name the port's.")
            if side.runtime == "none":
                continue  # Its other keys may stay, for the day when it can run.
            for key, runtime in _RUNTIMES_OF_KEY.items():
                if key in side.model_fields_set and not side.runtime.startswith(runtime):
                    raise (self.place / name / key).error(f"this key is for {runtime}, not {side.runtime}. Remove it.")
            named = side.runtime.lstrip(string.ascii_lowercase)
            if named and side.version and not f"{side.version}.".startswith(f"{named}."):
                raise (self.place / name / "version").error(f"{side.runtime} has no version {side.version}. Remove it.")

    def _check_workflows(self) -> None:
        for name, workflow in self.manifest.workflows.items():
            place = self.place / "workflows" / name
            named = {place / "operations" / n: operation for n, operation in enumerate(workflow.operations)}
            named |= {place / "setup" / n / "operation": step.operation for n, step in enumerate(workflow.setup)}
            for at, operation in named.items():
                if operation not in (declared := self.manifest.operations):
                    raise at.error(f"there is no operation `{operation}`. {suggest(operation, declared)}")

    def graph(self, given: Graph | None = None) -> "CheckedGraph | None":
        """Its bsg.json, if it has one. `given` stands in for that."""
        file = self.folder / GRAPH_NAME
        if not given and not os.path.lexists(file):
            return None
        from modernize.formats.graph_checks import CheckedGraph  # Only a bundle with a graph pays for loading it.

        graph = given or load_graph(inside(self.folder, file.name, Place(str(file))))
        return CheckedGraph(graph, self.operations, str(file))

    def account_for(self, taken: Collection["Branch"] | None, only: Collection[str] = ()) -> None:
        """Told which legacy branches a run took, a bundle that answers for all its code updates what it left out.

        `only` are the operations of a run that was asked for some of them.
        """

    def private_paths(self, side: SideName) -> list[Path]:
        """What this side must not be given, even if its root holds it."""
        roots = [self.folder / (table.root or name) for name, table in self.sides.items() if name != side]
        roots += [root for name, root in self.roots.items() if name != side]
        return [*roots, *(self.folder / name for name in (MANIFEST_NAME, "cases", SAMPLES_NAME, GRAPH_NAME))]

    def in_its_terms(self, step: Case) -> Case:
        """A stored case, for a bundle whose inputs may have had another form when it was stored."""
        return step

    def saved_case_files(self) -> list[Path]:
        """All under cases/, at any depth. One that could be missed is refused, since it may be the one that differs."""
        top = without_links_out(self.folder, "cases")
        if not os.path.lexists(top):
            return []

        def refuse(problem: OSError) -> None:
            raise BundleError(f"{problem.filename} cannot be read: {problem.strerror}. Make it a readable folder.")

        found, walked = [], set()
        for parent, folders, files in os.walk(top, onerror=refuse, followlinks=True):
            if (real := os.path.realpath(parent)) in walked:
                folders.clear()
                continue
            walked.add(real)
            folders[:] = sorted(name for name in folders if name != "__MACOSX" and not name.startswith("."))
            found += [Path(parent, name) for name in files if _is_case_file(Path(parent, name))]
        return [inside(self.folder, str(path.relative_to(self.folder)), Place(str(path))) for path in sorted(found)]


def _is_case_file(path: Path) -> bool:
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        raise BundleError(f"{path} would not be run. Make cases of it with `modernize record`, and move it out.")
    # macOS leaves a `._` twin beside each file that it copies, and editors leave backups.
    if path.name.startswith("._") or path.name.endswith(("~", ".bak", ".orig", ".swp")):
        return False
    if path.suffix.lower() == ".json":
        return True
    with contextlib.suppress(OSError):
        if path.is_file() and path.stat().st_size <= MAX_DOCUMENT_BYTES and _LIKE_A_CASE.match(path.read_bytes()):
            raise BundleError(f"{path} holds a case, and would not be run. End its name in .json, or move it out.")
    return False
