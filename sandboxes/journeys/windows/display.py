"""Debian's Xvfb as a tree that brings its own C library, and the job that keeps it running in a sandbox."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from modernize.formats.entries import SUPPORT
from modernize.formats.errors import last_lines
from modernize.sandboxes.backend import Backend, SandboxLayout
from modernize.sandboxes.cache import cached_folder, digest
from modernize.sandboxes.debian_packages import SUITE, unpack_packages
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.jobs import Flag, Job, JobResult, Limits
from modernize.sandboxes.sandbox import Sandbox
from modernize.sandboxes.trees import Tree

_TREE, _STATE = "/display", "/display-state"
_PACKAGES = ("xvfb", "xkb-data", "x11-xkb-utils", "fonts-dejavu-core")
_FOLLOWED = r"lib(?!llvm|glx-mesa|gl1-mesa)|zlib"
"""The server links to OpenGL's dispatcher, and never asks it for a driver."""
_TOOLS = b"/usr/bin\0"
"""Where the server looks for the compiler of its keyboard. The tree's path is just as long."""
_FONTS = f"{_TREE}/usr/share/fonts/truetype/dejavu"
_LAUNCHER = f'#!/bin/sh\nexec {_TREE}/loader --inhibit-cache --library-path {_TREE}/libraries {_TREE}/usr/bin/%s "$@"\n'
_FACES = [
    f"DejaVu{face}{suffix}.ttf -misc-{family}-{weight}-r-normal--0-0-0-0-{spacing}-0-iso8859-1"
    for face, family, spacing in (("Sans", "helvetica", "p"), ("SansMono", "courier", "m"), ("Serif", "times", "p"))
    for suffix, weight in (("", "medium"), ("-Bold", "bold"))
]
_FILES = {
    "Xvfb": _LAUNCHER % "Xvfb",
    "xkbcomp": _LAUNCHER % "xkbcomp",
    # Tk draws with the server's fonts, or with fontconfig's, as it was built.
    f"{_FONTS.removeprefix(_TREE + '/')}/fonts.dir": "\n".join([str(len(_FACES)), *_FACES, ""]),
    "fonts.conf": f"<fontconfig><dir>{_FONTS}</dir><cachedir>{_STATE}/fonts</cachedir></fontconfig>",
}
_SERVER = (
    f"{_TREE}/Xvfb",
    *(":99", "-screen", "0", "1280x1024x24", "-dpi", "96", "-fbdir", _STATE, "-fp", f"{_FONTS},built-ins"),
    *("-xkbdir", f"{_TREE}/usr/share/X11/xkb", "-extension", "GLX", "-noreset", "-nocursor", "-s", "0"),
    # /tmp is the program's, and is compared. That leaves the abstract socket, which only this sandbox can reach.
    *("-nolisten", "tcp", "-nolisten", "unix"),
)
ENVIRONMENT = {"DISPLAY": ":99", "FONTCONFIG_FILE": f"{_TREE}/fonts.conf", "XCOMPOSEFILE": "/dev/null"}
"""For the program. To read the usual table of composed keys would slow each start."""
_LIMITS = Limits(seconds=30, output_bytes=16 * 1024**2, memory_bytes=1024**3)
"""The screen is a file, and so counts as output."""


def with_display(layout: SandboxLayout, backend: Backend) -> SandboxLayout:
    def fill(root: Path) -> None:
        progress = partial(backend.progress, "Installing a display server from Debian")
        versions = unpack_packages(
            _PACKAGES, backend.architecture, root, progress, following=_FOLLOWED, apt_settings=backend.apt_settings
        )
        libraries = next(root.glob("usr/lib/*/libc.so.6")).parent.relative_to(root)
        (root / "libraries").symlink_to(libraries)
        (root / "loader").symlink_to(next((root / libraries).glob("ld*.so.*")).relative_to(root))
        server = root / "usr/bin/Xvfb"
        server.write_bytes(server.read_bytes().replace(_TOOLS, f"{_TREE}\0".encode()))
        for name, text in {**_FILES, "versions": "\n".join(versions)}.items():
            (root / name).write_text(text)
            (root / name).chmod(0o755 if text.startswith("#!") else 0o644)

    recipe = digest(SUITE, backend.architecture, *_FILES.values(), *_PACKAGES)
    folder = backend.unless_closed(lambda: cached_folder("runtimes", recipe, fill))
    tree = Tree(digest(recipe, (folder / "versions").read_text()), folder, _TREE)
    return replace(layout, trees=[tree, *layout.trees], kept_folders=[*layout.kept_folders, _STATE])


def display_job() -> Job:
    """Starts the server if this sandbox has none. It is a host of its own, so a program's new host finds it running."""
    return Job(["sh", f"{SUPPORT}/display/host.sh", *_SERVER], _LIMITS, flags=Flag.HOSTED, is_aside=True)


def why_no_display(result: JobResult) -> str:
    reason = last_lines(result.stderr, 4) or str(result.outcome)
    return f"The display server does not start in the sandbox: {reason}\nTry the other `--sandbox` or fewer `--jobs`."


def start_display(sandbox: Sandbox) -> None:
    if not (result := sandbox.run_one(display_job())).succeeded:
        raise SandboxError(why_no_display(result))
