"""The versions that a lock file pins. Its addresses are never read, so packages come from the configured index."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from modernize.languages.python.project.files import ProjectFiles, Table, lines, table, tables, text
from modernize.languages.python.project.requirements import from_table, name_of, parsed, python_marker

_OF_A_GROUP = re.compile(
    r"""["']([^"']*)["']\s+(not\s+)?in\s+(extras|dependency_groups)|\bextra\s*([=!])=\s*["'][^"']*["']"""
)
_ALWAYS, _NEVER = 'python_version >= "0"', 'python_version < "0"'


@dataclass
class Lock:
    """One lock file."""

    name: str
    python: str = ""
    """The interpreters that it was made for."""
    pins: list[Requirement] = field(default_factory=list)
    """Of every group and platform. They bound what is installed, and install nothing."""
    wanted: list[Requirement] = field(default_factory=list)
    """What the project needs to run, for when no other file says so."""
    wheel_series: list[set[int]] = field(default_factory=list)
    """For each compiled package, the minor versions of Python 3 that it has wheels for."""

    def add(self, package: Table, marker: str = "") -> list[Requirement]:
        name, version = text(package.get("name")), text(package.get("version")).removeprefix("==")
        is_plain = re.fullmatch(r"[\w.-]+", name) and re.fullmatch(r"\d[\w.!+-]*", version)
        pins = parsed([f"{name}=={version}"], marker) if is_plain else []
        self.pins += pins
        wheels = str(package.get("wheels") or package.get("files") or "")
        if not re.search(r"-abi3-|-none-", wheels) and (series := re.findall(r"-cp3(\d\d?)-[\w.-]*linux", wheels)):
            self.wheel_series.append(set(map(int, series)))
        return pins


def lock_of(files: ProjectFiles) -> Lock | None:
    readers = {"uv.lock": _uv, "poetry.lock": _poetry, "pdm.lock": _pdm, "pylock.toml": _pylock}
    for name, read in readers.items():
        if content := files.toml(name):
            return _with_one_pin_each(read(content, Lock(name)))
    try:
        content = table(json.loads(files.text("Pipfile.lock")))
    except (ValueError, RecursionError):
        return None
    return _with_one_pin_each(_pipenv(content, Lock("Pipfile.lock")))


def _with_one_pin_each(lock: Lock) -> Lock:
    """Two versions with nothing to choose between them would contradict each other."""
    distinct = {str(pin): pin for pin in lock.pins}.values()
    count = Counter((name_of(pin), str(pin.marker)) for pin in distinct)
    lock.pins = [pin for pin in distinct if count[name_of(pin), str(pin.marker)] == 1]
    return lock


def _any_of(markers: Iterable[str]) -> str:
    return " or ".join(f"({each})" for each in markers)


def _without_groups(marker: str, groups: Iterable[str] = ()) -> str:
    """pip knows neither the project's extras nor its groups, so each such test is settled here."""

    def settled(test: re.Match[str]) -> str:
        holds = test[4] == "!" if test[4] else (test[3] != "extras" and test[1] in groups) != bool(test[2])
        return _ALWAYS if holds else _NEVER

    return _OF_A_GROUP.sub(settled, marker)


def _uv(content: Table, lock: Lock) -> Lock:
    lock.python = text(content.get("requires-python"))
    packages = tables(content.get("package"))
    own = [each for each in packages if table(each, "source").keys() & {"editable", "virtual", "directory"}]
    for package in packages:
        if package not in own:
            lock.add(package, _without_groups(_any_of(lines(package.get("resolution-markers")))))
    own_names = [each.get("name") for each in own]
    for needed in (each for package in own for each in tables(package.get("dependencies"))):
        if needed.get("name") not in own_names:
            line = f"{text(needed.get('name'))}[{','.join(lines(needed.get('extra')))}]"
            lock.wanted += _by_name([line], _without_groups(text(needed.get("marker"))))
    if not own:
        lock.wanted = _outermost(packages, lock.pins)
    return lock


def _by_name(given: Iterable[str], marker: str) -> list[Requirement]:
    return [each for each in parsed(given, marker) if not each.url]


def _needs(package: Table) -> Iterator[str]:
    """The names of what it needs on some platform."""
    needed = package.get("dependencies")
    yield from (canonicalize_name(name) for name, keys in table(needed).items() if not table(keys).get("optional"))
    yield from (canonicalize_name(text(each.get("name"))) for each in tables(needed))
    yield from map(name_of, parsed(lines(needed)))


def _outermost(packages: list[Table], pins: list[Requirement]) -> list[Requirement]:
    """pip finds the others from these, and knows which of them this platform needs."""
    needs = {str(canonicalize_name(text(package.get("name")))): set(_needs(package)) for package in packages}
    inner = {name for owner, names in needs.items() for name in names if owner not in needs.get(name, ())}
    return [pin for pin in pins if name_of(pin) not in inner]


def _poetry(content: Table, lock: Lock) -> Lock:
    lock.python = text(table(content, "metadata").get("python-versions"))
    packages = tables(content.get("package"))
    count = Counter(text(each.get("name")) for each in packages)
    main, wanted = [], []
    for package in packages:
        if table(package, "source").get("type") == "directory":
            continue
        markers = package.get("markers")
        marker = text(table(markers).get("main") if isinstance(markers, dict) else markers)
        if not marker and count[text(package.get("name"))] > 1:
            marker = python_marker(text(package.get("python-versions")))
        # One that an extra needs is pinned all the same.
        pins = lock.add(package, "" if "extra" in marker else marker)
        if "main" in lines(package.get("groups") or package.get("category") or "main") and not package.get("optional"):
            main.append(package)
            wanted += pins
    lock.wanted = _outermost(main, wanted)
    return lock


def _pdm(content: Table, lock: Lock) -> Lock:
    targets = tables(table(content, "metadata").get("targets"))
    lock.python = " || ".join(text(each.get("requires_python")) for each in targets)
    main, wanted = [], []
    for package in tables(content.get("package")):
        pins = [] if "path" in package else lock.add(package, text(package.get("marker")))
        if "default" in lines(package.get("groups") or "default"):
            main.append(package)
            wanted += pins
    lock.wanted = _outermost(main, wanted)
    return lock


def _pylock(content: Table, lock: Lock) -> Lock:
    lock.python = text(content.get("requires-python"))
    for package in tables(content.get("packages")):
        if "directory" not in package:
            marker = _without_groups(text(package.get("marker")), lines(content.get("default-groups")))
            lock.wanted += lock.add(package, marker)
    return lock


def _pipenv(content: Table, lock: Lock) -> Lock:
    asked = table(content, "_meta", "requires")
    lock.python = text(asked.get("python_full_version") or asked.get("python_version"))
    for name, keys in (table(content, "develop") | table(content, "default")).items():
        if not table(keys).keys() & {"path", "editable"} or "git" in keys:
            pins = lock.add({**table(keys), "name": name}, text(table(keys).get("markers")))
            if name in table(content, "default"):
                lock.wanted += pins or [each for each in from_table({name: "*"}) if not each.url]
    return lock
