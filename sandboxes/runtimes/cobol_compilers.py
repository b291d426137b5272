"""Which GnuCOBOL a side gets. Versions read files and numbers differently, so the machine has no say in it."""

import re
from pathlib import Path

from modernize.sandboxes.backend import HostInstall, Toolchain
from modernize.sandboxes.host_installs import ask, fits, locate

DEFAULT_VERSION = "3.1.2"
"""Debian 12's, which has indexed files."""
_DEBIAN_PACKAGES = ("gnucobol3", "libcob4-dev", "gcc", "libc6-dev")


def gnucobol(version: str | None) -> Toolchain:
    if version is None or fits(DEFAULT_VERSION, version):
        return Toolchain(
            f"GnuCOBOL {DEFAULT_VERSION}",
            dockerfile="gnucobol",
            find_on_host=lambda: _find_on_host(DEFAULT_VERSION),
            debian_packages=_DEBIAN_PACKAGES,
        )
    return Toolchain(
        f"GnuCOBOL {version}",
        find_on_host=lambda: _find_on_host(version),
        conda_packages=[f"gnucobol={version}", "gcc"],
    )


def _find_on_host(version: str) -> HostInstall | None:
    program = locate("cobc")
    info = (ask(program, "--info") if program else None) or ""
    found = re.search(r"\(GnuCOBOL\) ([3-9][\d.]*\d)", info)
    if not (program and found and fits(found[1], version) and locate("gcc")):
        return None
    # Both are chosen when GnuCOBOL is built, and both show in a program's files and statuses.
    has_usual_records = re.search(r"variable.*format +: 0", info)
    has_debians_indexed_files = re.search(r"(indexed file|ISAM) handler +: BDB", info)
    if not has_usual_records or (version == DEFAULT_VERSION and not has_debians_indexed_files):
        return None
    settings = re.findall(r"^COB_(?:CONFIG|COPY)_DIR +: (\S+)", info, re.MULTILINE)
    prefix = program.parent.parent
    return HostInstall(info, [*(prefix / name for name in ("bin", "lib", "lib64", "include")), *map(Path, settings)])
