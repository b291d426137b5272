"""Which mirror Debian's packages come from: the one that the user names, or else the one that apt knows of."""

import contextlib
import os
import re
from collections.abc import Callable
from pathlib import Path

from modernize.sandboxes.errors import SandboxError

MIRROR_SETTING = "MODERNIZE_DEBIAN_MIRROR"
APT_FILES = (
    "/etc/apt/sources.list",
    "/etc/apt/sources.list.d/debian.sources",
    "/etc/apt/mirrors/debian.list",
    "/usr/share/python-apt/templates/Debian.info",
)
"""The system's own, and no third party's. Ubuntu has the last."""
_ARCHIVE = re.compile(r"^[^#\n]*?https?://([^/\s]+/debian)/?(?:\s|$)", re.MULTILINE)


def apt_settings_of_the_host() -> str:
    texts = []
    for name in APT_FILES:
        with contextlib.suppress(OSError):
            texts.append(Path(name).read_text(errors="replace"))
    return "\n".join(texts)


def debian_mirror(apt_settings: Callable[[], str]) -> str:
    """The address that holds `dists/` and `pool/`."""
    if named := os.environ.get(MIRROR_SETTING):
        return named.rstrip("/")
    if found := _ARCHIVE.search(apt_settings()):
        return f"https://{found[1]}"  # apt checks signatures, where we rely on TLS.
    raise SandboxError(
        f"Debian's packages are needed, and this machine knows of no mirror. Set {MIRROR_SETTING} to one "
        "(the address that holds dists/ and pool/), or use --sandbox docker."
    )
