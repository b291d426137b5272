"""Branch coverage of a Python side as coverage.py counts it, so that the report agrees with the user's own tools."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import BaseModel, TypeAdapter, ValidationError

from modernize.formats.entries import CODE, SUPPORT
from modernize.formats.errors import BuildError, last_lines
from modernize.formats.probes import Branch, Measured
from modernize.languages.python.side import ParsedPython
from modernize.sandboxes.jobs import JobResult
from modernize.sandboxes.runtimes.runtime import CoverageTool, Metered
from modernize.sandboxes.workshop import Workshop

_MOUNT = "/coverage"
_VERSIONS = {"2.7": "5.5", "3.8": "7.6.1"}
_VERSION = "7.10.7"
"""Pinned, since releases differ in what they call a branch."""
_ARCS = TypeAdapter(dict[str, list[tuple[int, int]]])


class _Arc(BaseModel):
    """A way from one line to another, as coverage.py counts it."""

    branch: Branch
    target: int
    is_covered: bool


class CoverageMeter(CoverageTool):
    """Measures with coverage.py, in the lines that each operation can reach."""

    def __init__(self, workshop: Workshop, python: str, series: str, parsed: ParsedPython) -> None:
        self._python = python
        self._parsed = parsed
        own = parsed.instrumented.map.branches
        self._comparisons = {(each.file, each.line, each.condition): each.comparisons for each in own}
        devices = ((each.file, each.line, each.body[1]) for each in own if each.kind == "device" and each.body)
        self._device_lines = {(file, line) for file, first, last in devices for line in range(first, last + 1)}
        package = f"coverage=={_VERSIONS.get(series, _VERSION)}"
        options = f"-q --no-cache-dir --disable-pip-version-check --retries 1 --no-deps --target {_MOUNT}"
        self.tree = workshop.make(
            "Installing coverage.py",
            f"{python} -m pip install {options} {package}",
            {},
            _MOUNT,
            environment={"SOURCE_DATE_EPOCH": "315532800"},
            downloads=True,
        )

    def measured(self, groups: Sequence[Metered], run: Callable[[list[str], bytes], JobResult]) -> list[Measured]:
        listed = json.dumps([self._taken(*group) for group in groups]).encode()
        result = run([self._python, "-B", "-E", "-s", f"{SUPPORT}/python/modernize_coverage.py"], listed)
        try:
            found = TypeAdapter(list[list[_Arc]]).validate_json(result.stdout)
        except ValidationError:
            found = []
        if len(found) != len(groups):
            raise BuildError(f"coverage.py failed: {last_lines(result.stderr, 3)}")
        return [
            Measured([self._branch(arc) for arc in arcs], {at for at, arc in enumerate(arcs) if arc.is_covered})
            for arcs in found
        ]

    def _taken(self, operations: Sequence[str], records: Sequence[bytes]) -> dict[str, dict[str, object]]:
        reach = self._parsed.reach
        if missing := [name for name in operations if name not in reach]:
            raise BuildError(f"coverage.py cannot follow `{missing[0]}`, which does not run in the Python host")
        if records and not any(records):
            raise BuildError("coverage.py recorded nothing")
        lines: dict[str, set[int]] = defaultdict(set)
        for file, line in (place for name in operations for place in reach[name].lines()):
            lines[file].add(line)
        arcs: dict[str, set[tuple[int, int]]] = {file: set() for file in lines}
        for record in (line for each in records for line in each.splitlines()):
            try:
                taken = _ARCS.validate_json(record)
            except ValidationError:  # The case wrote to the descriptor too.
                continue
            for file, known in arcs.items():
                known.update(taken.get(f"{CODE}/{file}", ()))
        return {file: {"lines": sorted(lines[file]), "arcs": sorted(arcs[file])} for file in lines}

    def _branch(self, arc: _Arc) -> Branch:
        """With what the probes know of the same place: its comparisons, and whether only a device leads there."""
        branch = arc.branch
        if (comparisons := self._comparisons.get((branch.file, branch.line, branch.condition))) is not None:
            branch = replace(branch, comparisons=comparisons)
        is_device = (branch.file, max(branch.line, arc.target)) in self._device_lines
        return replace(branch, kind="device") if is_device else branch
