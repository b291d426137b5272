"""layouts.json: what an exported suite keeps of the legacy COBOL, so that it can still write and read its records."""

from pathlib import Path

from modernize.formats.manifest import StrictModel, Version
from modernize.formats.user_files import load_model

DESCRIPTIONS_NAME = "layouts.json"


class Description(StrictModel):
    """The divisions of one source that describe data, with their copybooks copied in."""

    flags: list[str] = []
    lines: list[str]


class Descriptions(StrictModel):
    """The whole of layouts.json."""

    version: Version = 1
    flags: list[str] = []
    sources: list[Description] = []
    operations: dict[str, list[int]] = {}
    """The sources whose files each operation opens, the entry's first."""


def load_descriptions(file: Path) -> Descriptions:
    return load_model(Descriptions, file)
