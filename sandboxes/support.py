"""The tree that every sandbox has at /modernize: the runner, the preloaded libraries and the hosts."""

from collections.abc import Callable
from pathlib import Path

from modernize.formats.entries import SUPPORT, Entries
from modernize.sandboxes.backend import RUNNERS
from modernize.sandboxes.cache import cached_folder, digest
from modernize.sandboxes.trees import Tree, key_of, read_folder, write_entries

_COMPILED = ("native", "clock", "fence", "build.sh")


def support_tree(platform: str, compile_runner: Callable[[Entries, Path], None]) -> Tree:
    everything = read_folder(RUNNERS)
    sources = {name: entry for name, entry in everything.items() if name.split("/")[0] in _COMPILED}
    hosts = {name: entry for name, entry in everything.items() if name not in sources}
    binaries_key = digest(platform, key_of(sources))
    key = digest(binaries_key, key_of(hosts))

    def fill(folder: Path) -> None:
        binaries = cached_folder("runners", binaries_key, lambda into: compile_runner(sources, into))
        write_entries({**read_folder(binaries), **hosts}, folder)

    return Tree(key, cached_folder("trees", key, fill), SUPPORT)
