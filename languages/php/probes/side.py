"""Puts probes in a PHP side's own files, and tells from them what each operation can reach."""

import posixpath
import re

from modernize.formats.bindings import Binding
from modernize.formats.entries import CODE, SUPPORT
from modernize.formats.probes import ProbeMap
from modernize.languages.faults import Fault
from modernize.languages.language import Instrumented
from modernize.languages.php.faults import php_faults
from modernize.languages.php.probes.instrumenter import Instrumenter
from modernize.languages.php.probes.reach import PhpReach, Unit
from modernize.languages.php.side import ParsedPhp

_CONSOLE_CODE = re.compile(r"(^|/)(Command|Console|Shell|shells|Tests?|tests?)/")


def instrumented(parsed: ParsedPhp) -> Instrumented:
    """The whole root, with probes in the side's own files."""
    files = dict(parsed.code.built)
    instrumenter = Instrumenter(parsed.dialect, f"{SUPPORT}/php/probes.php", [each.content for each in files.values()])
    for name in parsed.own_files:
        files[name] = files[name]._replace(content=instrumenter.instrument(name, files[name].content))
    starts = _Starts(parsed, instrumenter)
    reachable = {name: found for name, binding in parsed.code.bindings.items() if (found := starts.branches(binding))}
    probes = ProbeMap(instrumenter.branches, instrumenter.comparisons, reachable, instrumenter.left_out)
    return Instrumented(files, probes)


def reachable_faults(parsed: ParsedPhp) -> list[Fault]:
    """A line goes with the innermost function around it, or else with its file."""
    probes = instrumented(parsed).map
    is_all_mapped = len(probes.reachable) == len(parsed.code.operations)
    reached = {branch for branches in probes.reachable.values() for branch in branches}
    found = []
    for file in {branch.file for branch in probes.branches}:
        content = parsed.code.built[file].content
        entries = [
            (branch.line, branch.body[1], at in reached or not is_all_mapped)
            for at, branch in enumerate(probes.branches)
            if branch.file == file and branch.kind == "entry" and branch.body
        ]
        for fault in php_faults(file, content, parsed.dialect):
            line = fault.line(content)
            around = [is_reached for first, last, is_reached in entries if first <= line <= last]
            # The file's entry comes first. A class's constants count once any of its methods does.
            if around[-1] if len(around) > 1 else any(is_reached for _, _, is_reached in entries):
                found.append(fault)
    return found


class _Starts:
    """Where each kind of binding enters the code."""

    def __init__(self, parsed: ParsedPhp, instrumenter: Instrumenter) -> None:
        self._parsed = parsed
        self._source = parsed.code.built
        self._units = instrumenter.units
        self._reach = PhpReach(instrumenter.units, instrumenter.relatives)

    def branches(self, binding: Binding) -> list[int]:
        """Nothing for a server of the side's own, whose record has no way to the runner."""
        keys, entry = binding.keys, Unit("")
        if keys.serve:
            return []
        if binding.kind == "http":
            return self._reach.branches(entry, self._page(binding))
        if binding.kind == "view":
            entry.words = {"appview", *(helper.lower() for helper in keys.helpers or ())}
            files = list(filter(binding.templates.fullmatch, self._source))
        elif binding.kind == "call":
            file, _, name = str(keys.call).strip().partition(":")
            owner, _, name = name.lower().rpartition("\\")[2].rpartition("::")
            (entry.methods if owner else entry.functions).add(name)
            entry.words.add(owner)
            files = [file]
        elif keys.program:
            files = [keys.program]
        else:
            files = [word.removeprefix(f"{CODE}/") for word in keys.command or ()]
        return self._reach.branches(entry, self._files(files))

    def _files(self, names: list[str]) -> list[Unit]:
        wanted = set(map(posixpath.normpath, names))
        return [unit for unit in self._units if unit.file in wanted and not unit.name]

    def _page(self, binding: Binding) -> list[Unit]:
        if self._parsed.code.keys.framework:
            return [unit for unit in self._units if not _CONSOLE_CODE.search(unit.file)]
        root = self._parsed.document_root(binding)
        if binding.is_journey:
            prefix = "" if root == "." else f"{posixpath.normpath(root)}/"
            served = [unit for unit in self._units if unit.file.startswith(prefix) and not unit.name]
            return [unit for unit in served if not _CONSOLE_CODE.search(unit.file)]
        path = binding.request_path
        script = re.sub(r"(?<=\.php)/.*", "", path)
        if pages := self._files([f"{root}/{script}", f"{root}/{path}/index.php"]):
            return pages
        if posixpath.normpath(f"{root}/{path}") in self._source:
            return []
        # A front controller may load any class. A path that is computed may also lead to any page.
        classes = [unit for unit in self._units if unit.owner]
        pattern = re.compile(".*".join(map(re.escape, re.split(r"\{[{%].*?[%}]\}", script))))
        prefix = "" if root == "." else posixpath.normpath(root)
        named = [name for name in self._source if pattern.fullmatch("/" + name.removeprefix(prefix).lstrip("/"))]
        pages = self._files([name for name in named if name.startswith(prefix)])
        return pages or [*self._files([f"{root}/index.php"]), *classes]
