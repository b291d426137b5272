"""A manifest for two versions of one side: from the project's own, or guessed from the old version."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from modernize.engine.changes.checkouts import NEW, OLD, Checkouts
from modernize.engine.changes.versions import Versions
from modernize.engine.inference.inferring import draft_of
from modernize.formats.errors import BuildError, BundleError
from modernize.formats.manifest import (
    MANIFEST_NAME,
    Database,
    DatabaseKeys,
    File,
    Gate,
    Journey,
    Manifest,
    Operation,
    SideKeys,
    SideName,
    load_manifest,
)
from modernize.languages.language import UNKNOWN

_TwoSided = TypeVar("_TwoSided", Operation, Journey, File)


@dataclass
class Plan:
    """All the operations that the two versions could be compared by."""

    manifest: Manifest | None = None
    obstacles: dict[str, str] = field(default_factory=dict)
    """Why a function or a file has no operation. The empty name stands for all."""
    doubts: dict[str, list[str]] = field(default_factory=dict)
    """By operation, or by the empty name."""
    is_guessed: bool = True


class OwnManifest:
    """The project's modernize.toml, and the side of it that the change is to."""

    def __init__(self, checkouts: Checkouts) -> None:
        self.manifest = manifest = load_manifest(checkouts.root)
        tables = {"legacy": manifest.legacy, "modern": manifest.modern}
        named = {side: keys.root or side for side, keys in tables.items() if keys and keys.runtime != "none"}
        roots = {side: root for side, root in named.items() if (checkouts.root / root).is_dir()}
        changed = [PurePosixPath(name) for name in checkouts.changed_files()]
        edited = [side for side, root in roots.items() if any(each.is_relative_to(root) for each in changed)]
        self.side: SideName = "modern" if "modern" in (edited or roots or named) else "legacy"
        if self.side not in roots and getattr(manifest, self.side).root:
            raise BundleError(f"--base: there is no folder {checkouts.root / named[self.side]}. Correct `root`.")
        self.root = roots.get(self.side, ".")
        self.is_of_a_port = len({*roots.values()}) > 1 or manifest.legacy.runtime == "none"
        self.other_root = next((roots[side] for side in edited if roots[side] != self.root), None)
        """That of the other side, if it has changed too."""
        self.keys: SideKeys = getattr(manifest, self.side)

    @property
    def needs_the_legacy_side(self) -> bool:
        """Whether a port's operations are laid out by the COBOL that it replaces, or stand in for what that calls."""
        if self.side == "legacy" or self.keys.runtime == "gnucobol":
            return False
        operations = self.manifest.operations.values()
        return any(each.stubs or _names_a_record(each.model_dump(include={"inputs", "files"})) for each in operations)

    def plan(self, checkouts: Checkouts, copy: Path) -> Plan:
        earlier = self.keys
        with suppress(BundleError):
            earlier = getattr(load_manifest(copy / OLD), self.side) or earlier
        manifest = _mirrored(self.manifest, self.side, (earlier, self.keys), self.root, checkouts)
        if self.is_of_a_port:
            # What may differ from the legacy code may not differ from the port's own last version.
            tables = {name: _without_accept(getattr(manifest, name)) for name in ("operations", "journeys")}
            manifest = manifest.model_copy(update={"accept": [], **tables})
        todos = {name: keys.todo for table in (manifest.operations, manifest.journeys) for name, keys in table.items()}
        doubts = {"": list(self.manifest.gate.doubts) * (not self.is_of_a_port), **todos}
        return Plan(manifest, doubts=doubts, is_guessed=False)

    def changed_setup(self, checkouts: Checkouts, plan: Plan) -> list[str]:
        """The files that set the two versions up differently: the manifest itself, and a database's scripts."""
        assert plan.manifest and plan.manifest.modern
        old, new = (keys.model_dump(exclude={"root"}) for keys in (plan.manifest.legacy, plan.manifest.modern))
        database = plan.manifest.database.modern if plan.manifest.database else DatabaseKeys()
        scripts = {name.partition("/")[2] for name in (database.schema_, database.seed) if name}
        return [MANIFEST_NAME] * (old != new) + [name for name in checkouts.changed_files() if name in scripts]


def guessed_plan(versions: Versions, root: str, checkouts: Checkouts) -> Plan:
    if not versions.old.files or versions.language is UNKNOWN:
        return Plan(obstacles={"": "the base has no code in a language that modernize runs"})
    try:
        draft = draft_of(versions, each_alone=True)
    except (BundleError, BuildError) as problem:
        return Plan(obstacles={"": str(problem).partition("\nWrite ")[0].replace(str(versions.old.folder), "the base")})
    guessed = draft.manifest()
    plan = Plan(obstacles=dict(draft.obstacles))
    sides = (guessed.legacy, guessed.legacy)
    if (runtimes := versions.runtimes()) != (guessed.legacy.runtime,) * 2 and all(runtimes):
        old, new = (_on(guessed.legacy, runtime) for runtime in runtimes)
        sides = old, new
    plan.manifest = _mirrored(guessed, "legacy", sides, root, checkouts)
    for guess in dict.fromkeys(each for each in draft.guesses if each.is_gap or each.is_doubt):
        plan.doubts.setdefault(guess.keys[1] if guess.keys[:1] == ("operations",) else "", []).append(str(guess))
    return plan


def _on(keys: SideKeys, runtime: str) -> SideKeys:
    return keys if keys.runtime == runtime else keys.model_copy(update={"runtime": runtime, "version": None})


def _mirrored(
    manifest: Manifest, side: SideName, keys: tuple[SideKeys, SideKeys], root: str, checkouts: Checkouts
) -> Manifest:
    """Both versions are run as that side is. The changed lines take the place of the gate."""

    def on_both(table: _TwoSided) -> _TwoSided:
        return table.model_copy(update={"legacy": getattr(table, side), "modern": getattr(table, side)})

    update: dict[str, Any] = {"gate": Gate(min_coverage=0)}
    for name, own, folder in zip(("legacy", "modern"), keys, (OLD, NEW), strict=True):
        update[name] = own.model_copy(update={"root": str(PurePosixPath(folder, root))})
    update["operations"] = {
        name: on_both(each).model_copy(update={"files": {path: on_both(file) for path, file in each.files.items()}})
        for name, each in manifest.operations.items()
    }
    update["journeys"] = {name: on_both(each) for name, each in manifest.journeys.items()}
    if manifest.database:
        update["database"] = _database(manifest.database, side, checkouts)
    return manifest.model_copy(update=update)


def _database(database: Database, side: SideName, checkouts: Checkouts) -> Database:
    """Each version gets its own SQL."""
    own: DatabaseKeys = getattr(database, side)
    scripts = {key: name for key in ("schema_", "seed") if (name := getattr(own, key) or getattr(database, key))}
    scripts = {key: re.sub(f"^({OLD}|{NEW})/", "", name) for key, name in scripts.items()}
    update = {}
    for name, folders in (("legacy", (OLD, NEW)), ("modern", (NEW, OLD))):
        files = checkouts.old if name == "legacy" else checkouts.new
        update[name] = own.model_copy(update={key: f"{folders[at not in files]}/{at}" for key, at in scripts.items()})
    return database.model_copy(update=update)


def _without_accept(table: Mapping[str, Operation | Journey]) -> dict[str, Operation | Journey]:
    return {name: keys.model_copy(update={"accept": []}) for name, keys in table.items()}


def _names_a_record(table: object) -> bool:
    if isinstance(table, dict):
        return isinstance(table.get("record"), str) or any(map(_names_a_record, table.values()))
    return isinstance(table, list) and any(map(_names_a_record, table))
