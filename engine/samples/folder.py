"""Opens `samples/`, less its private files and those that the manifest has another use for."""

from collections.abc import Collection
from pathlib import Path

from modernize.formats.bundle import Bundle
from modernize.formats.manifest import SIDES
from modernize.formats.report import Notice
from modernize.formats.samples import SAMPLES_NAME, SampleFolder
from modernize.sandboxes.private_files import PrivateFiles


def open_samples(folder: Path, other_uses: Collection[Path], *, is_for_a_model: bool = False) -> SampleFolder:
    """Real data is often ignored as a whole. It then runs, as the files of such a root do, but no model sees it."""
    in_the_bundle, in_the_folder = PrivateFiles(folder), PrivateFiles(folder / SAMPLES_NAME)

    def is_private(name: str) -> bool:
        return name in in_the_folder or (is_for_a_model and f"{SAMPLES_NAME}/{name}" in in_the_bundle)

    return SampleFolder(folder, is_private, other_uses)


def samples_of(bundle: Bundle, *, is_for_a_model: bool) -> SampleFolder:
    named = [name for side in bundle.sides.values() for name in side.copybooks]
    if database := bundle.manifest.database:
        tables = [database, *(getattr(database, side) for side in SIDES)]
        named += [name for table in tables for name in (table.schema_, table.seed) if name]
    sources = [file.source for operation in bundle.operations.values() for file in operation.files if file.source]
    other_uses = [*bundle.roots.values(), *sources, *(bundle.folder / name for name in named)]
    return open_samples(bundle.folder, other_uses, is_for_a_model=is_for_a_model)


def private_samples(names: list[str]) -> Notice:
    more = f" and {len(names) - 1} more" if names[1:] else ""
    message = (
        f"{names[0]}{more} did not run. A sample that git ignores, or that is named like a key, is private, and a "
        "finding would quote it. Where all of samples/ is ignored, only the runs of agents go without it."
    )
    return Notice(name="private-samples", message=message)
