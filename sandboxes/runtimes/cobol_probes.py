"""Builds a COBOL side's modules a second time, with probes."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path

from pydantic import TypeAdapter

from modernize.formats.probes import Branch, Comparison, ProbeMap
from modernize.languages import cobol
from modernize.languages.cobol.generated import ABEND
from modernize.languages.cobol.probes.instrumentation import Surroundings, instrument
from modernize.languages.cobol.probes.sites import ROUTINE, Table
from modernize.languages.cobol.syntax.statements import ParseError
from modernize.sandboxes.backend import RUNNERS
from modernize.sandboxes.cache import cached_folder, digest
from modernize.sandboxes.jobs import LINK_MODE, Entry
from modernize.sandboxes.runtimes.cobol_sources import C_OPTIONS, Source, Sources
from modernize.sandboxes.runtimes.runtime import Probed, Runtime
from modernize.sandboxes.trees import Tree
from modernize.sandboxes.workshop import Workshop

_MODULES = "/cobol"
_LIBRARY = "probes.so"
_TABLE = "probes.table"
_READS_EXCEPTIONS = re.compile(r"EXCEPTION[- ](STATUS|FILE|LOCATION|STATEMENT)", re.IGNORECASE)
_OUTSIDE_FOLDER = re.compile(r"^\.copybooks-(\d+)")


class _Level(IntEnum):
    PLAIN = 0
    BRANCHES = 1
    FULL = 2


@dataclass
class _Copies:
    """What is kept beside the instrumented texts, so that a later run parses nothing. Sources go by their numbers."""

    branches: list[Branch] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    spans: dict[int, tuple[int, int]] = field(default_factory=dict)
    """The ids of each source's branches."""
    unparsed: dict[int, str] = field(default_factory=dict)


_COPIES = TypeAdapter(_Copies)


class ProbedBuild:
    def __init__(self, runtime: Runtime, sources: Sources, reached: Mapping[str, Sequence[Source]]) -> None:
        """`reached` has the sources that each operation can call."""
        self._runtime = runtime
        self._sources = sources
        self._reached = reached
        self._levels = {source: _Level.FULL for each in reached.values() for source in each}
        stubs = {name for operation in runtime.operations for name in operation.keys.stubs}
        self._abend_ends = ABEND not in stubs and ABEND not in sources.by_name

    def make(self, workshop: Workshop) -> Probed:
        plain = next(tree for tree in self._runtime.trees if tree.mount == _MODULES)
        reasons: dict[Source, str] = {}
        while True:
            folder = cached_folder("probes", self._key(), self._write_copies)
            copies = _COPIES.validate_json((folder / "copies.json").read_bytes())
            tree = self._compile(workshop, plain, folder, copies)
            failed = [source for source in self._levels if f"{source.number}.failed" in tree.names]
            if not failed:
                break
            for source in failed:
                self._levels[source] = _Level(self._levels[source] - 1)
                reasons[source] = _first_error(tree.read(f"{source.number}.failed"))
        left_out = []
        for source, level in self._levels.items():
            if reason := copies.unparsed.get(source.number) or reasons.get(source):
                has = "probes for its branches only" if level and source in reasons else "no probes"
                left_out.append(f"{source.path} has {has}: {reason}.")
        reachable = {
            name: [branch for source in sources for branch in range(*copies.spans.get(source.number, (0, 0)))]
            for name, sources in self._reached.items()
            if any(source.number in copies.spans for source in sources)
        }
        trees = [tree if each is plain else each for each in self._runtime.trees]
        return Probed(trees, ProbeMap(copies.branches, copies.comparisons, reachable, left_out))

    def _key(self) -> str:
        own_code = [path.read_bytes() for path in (Path(__file__), *sorted(Path(cobol.__file__).parent.rglob("*.py")))]
        links = [(name, entry.content) for name, entry in self._sources.files.items() if entry.mode == LINK_MODE]
        settings = repr([self._sources.flags, self._runtime.keys.copybooks, self._abend_ends, sorted(links)])
        texts = [f"{source.number} {level} {source.preprocessed}" for source, level in self._levels.items()]
        return digest(*own_code, settings, *texts)

    def _write_copies(self, folder: Path) -> None:
        table, copies = Table(self._sources.dialect.program_name(ROUTINE)), _Copies()
        called = {
            self._sources.target_of(call) if call.target else None for each in self._levels for call in each.calls
        }
        reads_exceptions = any(_READS_EXCEPTIONS.search(source.preprocessed) for source in self._levels)
        for source, level in self._levels.items():
            if level is _Level.PLAIN:
                continue
            is_called = None in called or not called.isdisjoint(source.names)
            surroundings = Surroundings(reads_exceptions, is_called, self._abend_ends)
            first = len(table.branches)
            try:
                text = instrument(
                    source.preprocessed, source.programs, table, surroundings, with_comparisons=level is _Level.FULL
                )
            except (ParseError, RecursionError) as problem:
                del table.branches[first:]
                copies.unparsed[source.number] = (
                    str(problem) if isinstance(problem, ParseError) else "it nests too deep"
                )
            else:
                copies.spans[source.number] = first, len(table.branches)
                (folder / f"{source.number}.i").write_bytes(text.encode("latin-1"))
        paths = {file: self._path_of(file) for file in {each.file for each in table.branches}}
        paths |= {file: self._path_of(file) for file in {each.file for each in table.comparisons}}
        copies.branches = [replace(each, file=paths[each.file]) for each in table.branches]
        copies.comparisons = [replace(each, file=paths[each.file]) for each in table.comparisons]
        (folder / _TABLE).write_bytes(table.packed())
        (folder / "copies.json").write_bytes(_COPIES.dump_json(copies))

    def _path_of(self, file: str) -> str:
        """The user's name for a file that cobc may have found by an alias, or in a folder from outside the root."""
        path = posixpath.normpath(file)
        entry = self._sources.files.get(path)
        if entry and entry.mode == LINK_MODE:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), entry.content.decode(errors="replace")))
        return _OUTSIDE_FOLDER.sub(lambda found: posixpath.normpath(self._runtime.keys.copybooks[int(found[1])]), path)

    def _compile(self, workshop: Workshop, plain: Tree, folder: Path, copies: _Copies) -> Tree:
        environment = self._runtime.environment()
        library = workshop.make(
            "Compiling the COBOL probes",
            f"cobc -m -A -O2 -o {_LIBRARY} probes.c -lm && rm probes.c",
            {"probes.c": Entry((RUNNERS / "cobol/probes.c").read_bytes())},
            _MODULES,
            environment=environment,
        )
        files = {**plain.entries(), **library.entries(), _TABLE: Entry((folder / _TABLE).read_bytes())}
        # cobc declares a static call without its parameters, which C23 no longer allows.
        linking = ["-K", self._sources.dialect.program_name(ROUTINE), "-A", "-std=gnu17", "-l", f":{_LIBRARY}"]
        linking += ["-L", _MODULES, "-Q", f"-Wl,-rpath,{_MODULES}"]
        commands = []
        for source in self._levels:
            if (number := source.number) in copies.spans:
                files[f"{number}.i"] = Entry((folder / f"{number}.i").read_bytes())
                flags = [*C_OPTIONS, *self._sources.flags, *source.options, *linking, "-w"]
                command = shlex.join(["cobc", "-m", *flags, "-o", f"{number}.so", f"{number}.i"])
                commands.append(f"{command} 2>{number}.log || mv {number}.log {number}.failed; rm -f {number}.i")
        files["probe.sh"] = Entry("\n".join(commands).encode())
        task = f"Compiling the {self._runtime.side} side with probes"
        return workshop.make(task, ". ./probe.sh", files, _MODULES, environment=environment)


def _first_error(log: bytes) -> str:
    lines = log.decode(errors="replace").splitlines()
    error = next((line for line in lines if "error" in line), "it gave no reason")
    return f"cobc refused the copy that has them all ({error.removeprefix('./')[:200]})"
