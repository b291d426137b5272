"""A database server as a tree that brings its own C library, so that every sandbox gets the same one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from modernize.sandboxes.backend import Backend
from modernize.sandboxes.cache import cached_folder, digest
from modernize.sandboxes.debian_packages import SUITE, unpack_packages
from modernize.sandboxes.trees import Tree

SERVER = "/server"
_LIBRARIES = r"lib(?!llvm)|zlib"
"""Other dependencies serve Debian's own scripts, and LLVM serves PostgreSQL's JIT compiler, which is off."""
_PROGRAMS = ("usr/bin/*", "usr/sbin/*", "usr/lib/postgresql/*/bin/*")
_LAUNCHER = f"""\
#!/bin/sh
LOCPATH={SERVER}/usr/lib/locale GCONV_PATH={SERVER}/libraries/gconv \\
    exec {SERVER}/loader --inhibit-cache --library-path {SERVER}/libraries --argv0 "$0" {{program}} "$@"
"""
"""The settings are on its command line, since the system's own programs could not use these libraries."""
_ZONES = b"/usr/share/zoneinfo\0"
"""PostgreSQL has this path compiled in, and a sandbox may have other time zones there, or none."""


def server_tree(name: str, packages: Sequence[str], backend: Backend) -> Tree:
    def fill(root: Path) -> None:
        progress = partial(backend.progress, f"Installing {name} from Debian")
        versions = unpack_packages(
            packages, backend.architecture, root, progress, following=_LIBRARIES, apt_settings=backend.apt_settings
        )
        _relocate(root)
        (root / "versions").write_text("\n".join(versions))

    recipe = digest(SUITE, backend.architecture, _LAUNCHER, *packages)
    folder = backend.unless_closed(lambda: cached_folder("runtimes", recipe, fill))
    return Tree(digest(recipe, (folder / "versions").read_text()), folder, SERVER)


def _relocate(root: Path) -> None:
    """Puts a script in the place of each program, which starts it with the tree's own loader and libraries."""
    libraries = next(root.glob("usr/lib/*/libc.so.6")).parent.relative_to(root)
    (root / "libraries").symlink_to(libraries)
    (root / "loader").symlink_to(next((root / libraries).glob("ld*.so.*")).relative_to(root))
    (root / "zoneinfo").symlink_to("usr/share/zoneinfo")
    own_zones = f"{SERVER}/zoneinfo".encode().ljust(len(_ZONES), b"\0")
    for path in [path for pattern in _PROGRAMS for path in root.glob(pattern) if not path.is_symlink()]:
        content = path.read_bytes()
        if content.startswith(b"\x7fELF"):
            program = path.with_name(f"{path.name}.elf")
            program.write_bytes(content.replace(_ZONES, own_zones))
            program.chmod(0o755)
            path.write_text(_LAUNCHER.format(program=f"{SERVER}/{program.relative_to(root)}"))
