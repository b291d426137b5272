"""The tree that every sandbox has at /modernize: the runner, the preloaded libraries, the hosts and the zone data."""

from collections.abc import Callable
from pathlib import Path

from modernize.formats.entries import SUPPORT, Entries
from modernize.sandboxes.backend import RUNNERS
from modernize.sandboxes.cache import cached_folder, digest
from modernize.sandboxes.trees import Tree, key_of, read_folder, write_entries
from modernize.sandboxes.zone_data import FOLDER, USUAL_PLACE, key_of_zone_data, zone_data

_COMPILED = ("native", "front", "php_drivers", "clock", "fence", "mail", "sendmail", "build.sh")


def support_tree(platform: str, compile_runner: Callable[[Entries, Path], None]) -> Tree:
    everything = read_folder(RUNNERS)
    sources = {name: entry for name, entry in everything.items() if name.split("/")[0] in _COMPILED}
    hosts = {name: entry for name, entry in everything.items() if name not in sources}
    binaries_key = digest(platform, key_of(sources))
    zones_key = key_of_zone_data()
    key = digest(binaries_key, key_of(hosts), zones_key)

    def fill(folder: Path) -> None:
        binaries = cached_folder("runners", binaries_key, lambda into: compile_runner(sources, into))
        zones = cached_folder("runners", zones_key, lambda into: write_entries(zone_data(), into))
        write_entries({**read_folder(binaries), **read_folder(zones), **hosts}, folder)

    return Tree(key, cached_folder("trees", key, fill), SUPPORT)


def zones_in_their_usual_place(support: Tree) -> Tree:
    return Tree(digest(support.key, USUAL_PLACE), support.folder / FOLDER, USUAL_PLACE)
