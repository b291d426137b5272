"""Debian's headless Chromium as a tree that brings its own C library, and the jobs that speak to it."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from modernize.formats.errors import last_lines
from modernize.sandboxes.backend import RUNNER, Backend, SandboxLayout
from modernize.sandboxes.cache import cached_folder, digest
from modernize.sandboxes.debian_packages import SUITE, unpack_packages
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.jobs import Flag, Job, Limits
from modernize.sandboxes.journeys.browser.devtools import DevTools, Exchange
from modernize.sandboxes.sandbox import Sandbox
from modernize.sandboxes.trees import Tree

WIDTH, HEIGHT = 1024, 768
STARTING_SECONDS = 30

_TREE, _STATE = "/browser", "/browser-state"
_PROGRAM = "usr/lib/chromium/chromium-headless-shell"
_PACKAGES = ("chromium-headless-shell", "fonts-liberation")
_FOLLOWED = r"lib(?!llvm)|zlib|chromium-common"
_LOADER = re.compile(rb"/lib(?:64)?/ld[\w.-]+\.so\.\d\0")
_HEAD_BYTES = 4096
"""The path of a program's loader follows its first headers."""
_FAMILIES = {"Serif": ("serif", "Times", "Times New Roman"), "Mono": ("monospace", "Courier", "Courier New")}
_FONTS = "".join(
    [
        f"<fontconfig><dir>{_TREE}/usr/share/fonts</dir><cachedir>{_STATE}/fonts</cachedir>",
        *(
            f'<alias binding="same"><family>{name}</family><accept><family>Liberation {own}</family></accept></alias>'
            for own, names in _FAMILIES.items()
            for name in names
        ),
        '<match><edit name="family" mode="append_last"><string>Liberation Sans</string></edit></match></fontconfig>',
    ]
)
_FLAGS = (
    "--remote-debugging-pipe",
    # Its own sandbox needs user namespaces, which ours refuses. It is as confined as the code that wrote the page.
    "--no-sandbox",
    # The engine answers each request. Whatever it is not asked, as by a WebSocket, fails.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--block-new-web-contents",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    # /tmp and /dev/shm are the application's, and are compared.
    "--disable-dev-shm-usage",
    f"--user-data-dir={_STATE}/profile",
    "--disable-crash-reporter",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--mute-audio",
    # One process for a tab, in which no earlier page lives on.
    "--disable-site-isolation-trials",
    "--disable-back-forward-cache",
    "--disable-features=RenderDocument,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess",
    "--enable-features=NetworkServiceInProcess2",
    "--disable-ipc-flooding-protection",
    "--blink-settings=imageAnimationPolicy=2,lazyLoadEnabled=false",
    "--hide-scrollbars",
    "--lang=en-US",
    "--log-level=2",
)
_ENVIRONMENT = {
    "HOME": _STATE,
    "TMPDIR": _STATE,
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "FONTCONFIG_FILE": f"{_TREE}/fonts.conf",
    "LD_LIBRARY_PATH": f"{_TREE}/libraries:{_TREE}/libraries/pulseaudio",
}
_OUTPUT_BYTES, _MEMORY_BYTES = 128 * 1024**2, 2 * 1024**3


def with_chromium(layout: SandboxLayout, backend: Backend) -> SandboxLayout:
    def fill(root: Path) -> None:
        progress = partial(backend.progress, "Installing Chromium from Debian")
        versions = unpack_packages(
            _PACKAGES, backend.architecture, root, progress, following=_FOLLOWED, apt_settings=backend.apt_settings
        )
        _relocate(root)
        for name, text in {"versions": "\n".join(versions), "fonts.conf": _FONTS}.items():
            (root / name).write_text(text)
            (root / name).chmod(0o644)

    recipe = digest(SUITE, backend.architecture, _FONTS, *_PACKAGES)
    folder = backend.unless_closed(lambda: cached_folder("runtimes", recipe, fill))
    tree = Tree(digest(recipe, (folder / "versions").read_text()), folder, _TREE)
    return replace(layout, trees=[tree, *layout.trees], kept_folders=[*layout.kept_folders, _STATE])


def _relocate(root: Path) -> None:
    """Chromium finds its files and starts its children by /proc/self/exe, so it has to name the loader itself."""
    libraries = next(root.glob("usr/lib/*/libc.so.6")).parent.relative_to(root)
    (root / "libraries").symlink_to(libraries)
    (root / "ld").symlink_to(next((root / libraries).glob("ld*.so.*")).relative_to(root))
    with (root / _PROGRAM).open("r+b") as program:
        if not (found := _LOADER.search(program.read(_HEAD_BYTES))):
            raise cannot_start("Debian's program names no loader")
        program.seek(found.start())
        program.write(f"{_TREE}/ld".encode().ljust(len(found[0]), b"\0"))


def job_for(exchange: Exchange, seconds: float) -> Job:
    return Job(
        [RUNNER, "browse", f"{_TREE}/{_PROGRAM}", *_FLAGS],
        Limits(seconds, _OUTPUT_BYTES, _MEMORY_BYTES),
        _ENVIRONMENT,
        request=(b"w" if exchange.awaits_a_message else b"-") + exchange.messages,
        flags=Flag.HOSTED | Flag.SERVICE,
        is_aside=True,
    )


def cannot_start(reason: str) -> SandboxError:
    return SandboxError(
        f"Chromium does not start in the sandbox: {reason}\n"
        "Try the other `--sandbox` or fewer `--jobs`, or remove `browser = true` to compare the pages as served."
    )


def start_chromium(sandbox: Sandbox) -> str:
    """Gives a note with its version."""
    devtools = DevTools()
    number = devtools.post("Browser.getVersion")
    result = sandbox.run_one(job_for(devtools.next_exchange(awaits_a_message=True), STARTING_SECONDS))
    devtools.take(result.reply)
    if not result.succeeded or not (product := devtools.replies.get(number, {}).get("product")):
        raise cannot_start(last_lines(result.stderr, 4) or str(result.outcome))
    return f"Its browser is Chromium {str(product).rpartition('/')[2]:.30}."
