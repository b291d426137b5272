"""The content of a folder, held in memory, and where a sandbox shows it."""

import stat
from collections.abc import Mapping
from typing import NamedTuple

FILE_MODE = stat.S_IFREG | 0o644
FOLDER_MODE = stat.S_IFDIR | 0o755
LINK_MODE = stat.S_IFLNK | 0o777

CODE = "/app"
"""Where a side's code finds itself."""
SUPPORT = "/modernize"
"""Where it finds our runners."""


class Entry(NamedTuple):
    """A file, a folder, or a link with its target as content."""

    content: bytes = b""
    mode: int = FILE_MODE


Entries = Mapping[str, Entry]
"""By the path from the folder."""
