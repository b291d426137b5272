"""Measures plain code with coverage.py: in the host, and as a script that turns the cases' arcs into branches."""

import importlib
import json
import os
import sys

from modernize_loading import ROOT, native
from modernize_probes import write_at_exit, write_record
from modernize_syntax import Source, kind, last_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = "/coverage"


def _new_coverage():
    # type: () -> Any
    sys.path.insert(0, FOLDER)
    try:
        coverage = importlib.import_module("coverage")
        made = coverage.Coverage(data_file=None, config_file=False, branch=True, include=[ROOT + "/*"])
        made.set_option("run:disable_warnings", ["no-data-collected", "already-imported", "trace-changed"])
        if sys.version_info >= (3, 14):
            # The default there reports each branch once, and keeps its arcs in another form.
            made.set_option("run:core", "ctrace")
        return made
    finally:
        sys.path.remove(FOLDER)


class Meter(object):
    """Stands in the host where `Probes` would. A fork goes on with the host's tracer, and with what it has seen."""

    def __init__(self):
        # type: () -> None
        self._coverage = _new_coverage()
        self._coverage.get_data()  # Finishes its imports before the side's modules can hide any.
        write_at_exit(self._take)

    def before_preloading(self):
        # type: () -> None
        self._coverage.start()

    def before_cases(self):
        # type: () -> None
        self._host = os.getpid()

    def after_case(self):
        # type: () -> None
        write_record(self._take())

    def _take(self):
        # type: () -> bytes
        """Read from the collector, since the public way builds an SQLite database, which takes longer than a case."""
        if os.getpid() == getattr(self, "_host", os.getpid()):
            return b""
        seen = list(self._coverage._collector.data.items())
        return json.dumps({path: list(map(_unpacked, list(arcs))) for path, arcs in seen}).encode("ascii") + b"\n"


def _unpacked(arc):
    # type: (Any) -> Any
    """The C tracer of coverage.py 7 keeps an arc in one integer: two lines of 20 bits, then their signs."""
    if isinstance(arc, tuple):
        return arc
    return [(arc >> 20 * end & 0xFFFFF) * (-1 if arc >> 40 + end & 1 else 1) for end in (0, 1)]


def _decisions(source):
    # type: (Source) -> dict[int, tuple[str, Any, str, str]]
    """By line: the text of a decision, its first arm, and the names of the ways into that arm and past it."""
    found = {}
    for node in importlib.import_module("ast").walk(source.tree):
        if kind(node) in ("If", "While"):
            found[node.lineno] = source.excerpt(node.test), node.body, "true", "false"
        elif kind(node) in ("For", "AsyncFor"):
            text = "for %s in %s" % (source.excerpt(node.target), source.excerpt(node.iter))
            found[node.lineno] = text, node.body, "entered", "exhausted"
        elif kind(node) == "ExceptHandler" and node.type:
            found[node.lineno] = "except " + source.excerpt(node.type), node.body, "caught", "not caught"
        elif kind(node) == "match_case":
            found[node.pattern.lineno] = "case " + source.excerpt(node.pattern), node.body, "matched", "not matched"
    return found


class _Narrowed(object):
    """Shows coverage.py only some lines of a file, so that an analysis costs what those do, and not the whole."""

    def __init__(self, file, lines):
        # type: (_File, set[int]) -> None
        self._file, self._lines = file, lines

    def __getattr__(self, name):
        # type: (str) -> Any
        return getattr(self._file.reporter, name)

    def arcs(self):
        # type: () -> set[tuple[int, int]]
        return {(start, end) for start in self._lines for end in self._file.targets.get(start, ())}

    def exit_counts(self):
        # type: () -> dict[int, int]
        return {line: self._file.exit_counts[line] for line in self._lines if line in self._file.exit_counts}

    def no_branch_lines(self):
        # type: () -> set[int]
        return self._file.no_branch_lines


class _File(object):
    """A file is parsed once, however many operations reach it."""

    def __init__(self, coverage, file):
        # type: (Any, str) -> None
        self.name, self.path = file, os.path.join(ROOT, native(file))
        self.reporter = coverage._get_file_reporter(self.path)
        self._decisions, self._lines = _decisions(Source(self.path)), self.reporter.source().split("\n")
        self.exit_counts = self.reporter.exit_counts()  # type: dict[int, int]
        self.no_branch_lines = self.reporter.no_branch_lines()  # type: set[int]
        self.targets = {}  # type: dict[int, list[int]]
        for start, end in self.reporter.arcs():
            self.targets.setdefault(start, []).append(end)

    def branches(self, coverage, wanted):
        # type: (Any, set[int]) -> list[dict[str, Any]]
        # The public reports of 5.5 count the branches, but do not list them.
        narrowed = _Narrowed(self, wanted)
        coverage._get_file_reporter = lambda *_: narrowed
        analysis, excluded = coverage._analyze(self.path), self.reporter.excluded_lines()
        totals, missing = analysis.branch_stats(), analysis.missing_branch_arcs()
        return [
            {"branch": self._branch(start, end), "target": end, "is_covered": end not in missing.get(start, ())}
            for start, end in sorted(narrowed.arcs())
            if start in totals and end not in excluded
        ]

    def _branch(self, start, end):
        # type: (int, int) -> dict[str, Any]
        text, body, into, past = self._decisions.get(start) or (self._lines[start - 1].strip(), [], "", "")
        span = body and [body[0].lineno, last_line(body[-1])]  # type: Any
        is_into = bool(span) and span[0] - len(getattr(body[0], "decorator_list", ())) <= end <= span[1]
        way = "to line %d" % end if end > 0 else "leaves the function of line %d" % -end
        arm = (into if is_into else past) if span and (end > 0 or -end != start) else way
        return {"file": self.name, "line": start, "condition": text, "arm": arm, "body": span if is_into else None}


def _analyse():
    # type: () -> None
    """Reads, for each group of operations and by file, the lines that it can reach and the arcs that it took."""
    groups, coverage = json.load(sys.stdin), _new_coverage()
    coverage.get_data()  # Until then it is not set up to read files.
    files = {name: _File(coverage, name) for name in {name for group in groups for name in group}}
    found = []
    for group in groups:
        coverage = _new_coverage()  # Data that is kept in memory cannot be erased.
        data = coverage.get_data()
        data.add_arcs({files[name].path: dict.fromkeys(map(tuple, group[name]["arcs"])) for name in group})
        found.append(
            [arc for name in sorted(group) for arc in files[name].branches(coverage, set(group[name]["lines"]))]
        )
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    _analyse()
