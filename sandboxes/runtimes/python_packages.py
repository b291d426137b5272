"""Installs packages. What has a network runs no package's code, and what runs it has no network."""

import os
import re
from collections.abc import Mapping, Sequence

from modernize.formats.entries import SUPPORT, Entries, Entry
from modernize.formats.errors import BuildError
from modernize.sandboxes.backend import RUNNERS
from modernize.sandboxes.cache import digest
from modernize.sandboxes.trees import Tree
from modernize.sandboxes.workshop import Workshop

PACKAGES = "/deps"

_FETCHER = "python/fetch_wheels.py"
_UNBUILT = ".unbuilt"
_MOST_BUILDS = 60
"""Each takes seconds and a package can ask for ever more, so there must be an end. Few projects need ten."""
_USUAL_TOOLS = ("setuptools", "wheel")
_MISSING_TOOL = re.compile(r"Could not find a version that satisfies the requirement (.+?) \(from ")
_NAMES_LOCAL_FILES = re.compile(
    rb"^\s*(-[rcef]|--(requirement|constraint|editable|find-links)|\.)|file:|^[\w.-]+/", re.M
)
_QUIETLY = "-q --no-cache-dir --disable-pip-version-check"
_FETCH = f"""\
mv source built /tmp/ && mkdir /tmp/wheels && cd /tmp/source
sed -i -e 's/^-e  *//' -e 's/^--editable  *//' requirements.txt
$PYTHON -Es {SUPPORT}/{_FETCHER} /tmp/built {PACKAGES}/{_UNBUILT} {_QUIETLY} --retries 2 -w /tmp/wheels \\
    -r requirements.txt
cd {PACKAGES}
if [ -d {_UNBUILT} ] || [ -z "$(ls /tmp/wheels)" ]; then exit; fi
"""
_INSTALL = f"cd / && $PYTHON -Esm pip install {_QUIETLY} --no-index --no-deps --target {PACKAGES} /tmp/wheels/*"
_KEEP_WHEELS = "mv /tmp/wheels/* ."
_BUILD = f"""\
mv source tools /tmp/
$PYTHON -Esm pip wheel {_QUIETLY} --no-index --no-deps --use-pep517 --find-links /tmp/tools -w . /tmp/source
"""


def _under(folder: str, entries: Entries) -> dict[str, Entry]:
    return {f"{folder}/{name}": entry for name, entry in entries.items()}


class Requirements:
    """One installation of some requirements, with the wheels that were built for it so far."""

    def __init__(self, workshop: Workshop, python: str, task: str) -> None:
        self._workshop = workshop
        self._task = task
        self._environment = {
            "PYTHON": python,
            # Bytecode is then checked by hash, and survives the copy into the cache, which changes file times.
            "SOURCE_DATE_EPOCH": "315532800",
            # The cache would not otherwise notice another version of the script.
            "MODERNIZE_RUNNERS": digest((RUNNERS / _FETCHER).read_bytes()),
        }
        self._built = {"built/.keep": Entry()}
        self._builds = 0

    def installed(self, source: Entries) -> Tree:
        listed = source["requirements.txt"]
        files = source if _NAMES_LOCAL_FILES.search(listed.content) else {"requirements.txt": listed}
        return self._fetched(files, _INSTALL)

    def pinned(self, wanted: Sequence[str], pins: Sequence[str]) -> Tree:
        """`pins` bound the versions of whatever comes to be installed."""
        texts = {"requirements.txt": [*wanted, "-c pins.txt"], "pins.txt": pins}
        return self._fetched({name: Entry("\n".join(lines).encode()) for name, lines in texts.items()}, _INSTALL)

    def _fetched(self, files: Entries, then: str) -> Tree:
        """Each round ends at a package that has no wheel, which is built for the next."""
        while True:
            given = _under("source", files) | self._built
            tree = self._workshop.make(
                self._task, _FETCH + then, given, PACKAGES, environment=self._environment, downloads=True
            )
            if not (tree.folder / _UNBUILT).is_dir():
                return tree
            self._build(tree)

    def _build(self, fetched: Tree) -> None:
        key = min(os.listdir(fetched.folder / _UNBUILT), default="")
        folder = f"{_UNBUILT}/{key}/"
        inner = ((name, entry) for name, entry in fetched.entries().items() if name.startswith(folder))
        source = {name.removeprefix(folder): entry for name, entry in inner}
        self._built |= _under(f"built/{key}", self.built(source, _USUAL_TOOLS, {}))

    def built(self, source: Entries, known_tools: Sequence[str], settings: Mapping[str, str]) -> Entries:
        """The wheel of a package's source, which is built with no network."""
        tools, environment = list(known_tools), {**self._environment, **settings}
        while self._builds < _MOST_BUILDS:
            self._builds += 1
            given = _under("source", source) | _under("tools", {".keep": Entry(), **self._wheels(tools)})
            try:
                return _wheels_in(
                    self._workshop.make(self._task, _BUILD, given, PACKAGES, environment=environment, needs_pip=True)
                )
            except BuildError as problem:
                # Only a package's own code can say all that it needs for its build.
                if not (missing := [name for name in _MISSING_TOOL.findall(str(problem)) if name not in tools]):
                    raise
                tools.append(missing[0])
        raise BuildError(f"{self._task} took over {_MOST_BUILDS} builds. Put the packages in vendor/.")

    def _wheels(self, requirements: Sequence[str]) -> Entries:
        return _wheels_in(self._fetched({"requirements.txt": Entry("\n".join(requirements).encode())}, _KEEP_WHEELS))


def _wheels_in(tree: Tree) -> Entries:
    """Its wheels, as plain files whatever a build made of them."""
    return {name: Entry(tree.read(name)) for name in tree.names if name.endswith(".whl") and "/" not in name}
