"""The legacy code that no operation runs, and whether the port still has it as it was."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Literal, TypeAlias

from modernize.engine.inference.following import PieceGraph
from modernize.engine.inference.roots import SideFolder
from modernize.formats.bindings import Binding
from modernize.formats.entries import CODE
from modernize.formats.operations import CheckedOperation
from modernize.formats.probes import Branch
from modernize.formats.recipes import code_named_by
from modernize.formats.report import LeftOut, Notice
from modernize.languages.interfaces.names import listed
from modernize.languages.interfaces.pieces import Kind, Piece, Upgrade
from modernize.languages.library import is_in_focus
from modernize.languages.registry import language_of

Fate: TypeAlias = Literal["unchanged", "changed", "outdated", "missing", "dead", "listed"]

_FATES: dict[Fate, str] = {
    "unchanged": "The port has it unchanged.",
    "changed": "The port has changed it.",
    "outdated": "The port has it unchanged, but the runtime has changed:",
    "missing": "The port lacks it.",
    "dead": "Nothing uses it.",
    "listed": "`gate.leave_out` lists it.",
}
_PROBLEMS: dict[Fate, tuple[str, str]] = {
    "missing": ("missing-code", "The port lacks legacy code that no case ran"),
    "changed": ("changed-code", "The port has changed legacy code that no case ran"),
    "outdated": ("changed-code", "The new runtime may break legacy code that the port kept and no case ran"),
}
_PLACEHOLDER = re.compile(r"\{\{.*?\}\}|\{[^}]*\}|<[^>]*>")


class Omissions:
    """Sets the pieces of the legacy code against those of its port."""

    def __init__(
        self, old: SideFolder, new: SideFolder, runtimes: tuple[str, str], *, has_a_framework: bool = False
    ) -> None:
        """`runtimes` are those of the legacy side and the port."""
        self.legacy_source = old.source
        self._has_a_framework = has_a_framework
        self._graph = PieceGraph(old.language.pieces(old))
        self._entrances = Entrances(self._graph)
        self._in_use = self._graph.in_use()
        self._same_files = {file for file in old.all_code if file in new.entries and old.text(file) == new.text(file)}
        self._ported: defaultdict[tuple[Kind, str, str], list[Piece]] = defaultdict(list)
        own = {(piece.file, piece.key) for piece in self._graph.pieces}
        self._counterparts = {}
        ported = new.language.pieces(new, ported_from=runtimes[0])
        functions = {piece.name.lower() for piece in ported if piece.kind == "function"}
        self._unparsed = {piece.file for piece in ported if piece.is_unparsed}
        for piece in ported:
            if (piece.file, piece.key) in own:
                self._counterparts[piece.file, piece.key] = piece
            else:
                self._ported[piece.key].append(piece)
        self._ported_files = set(new.entries)
        self._upgrade = Upgrade(*runtimes, functions, self._ported.keys())

    def account(
        self,
        bindings: Collection[Binding],
        excused: Collection[str],
        obstacles: Mapping[str, str],
        taken: Collection[Branch] | None = None,
    ) -> tuple[list[LeftOut], list[Notice]]:
        """Each piece that is left out, and the problem that those make which the port lacks or has changed.

        `obstacles` says by label why a piece has no operation. `taken` are the legacy branches that a whole run took.
        """
        exercised = self._exercised(bindings, taken)
        left_out: dict[str, LeftOut] = {}
        at_fault: dict[Fate, list[str]] = {fate: [] for fate in _PROBLEMS}
        for piece in self._graph.pieces:
            if piece in exercised or not piece.text or piece.kind == "copybook":
                continue
            fate = "listed" if _is_listed(piece, excused) else self._fate(piece)
            said = _FATES[fate]
            if fate == "outdated":
                at_fault[fate].append(f"{piece.label} ({self._outdated(piece)})")
                said += f" {self._outdated(piece)}."
            elif fate in at_fault:
                at_fault[fate].append(piece.label)
            elif piece.kind == "variable" or piece.label in left_out:
                continue
            obstacle = obstacles.get(piece.label) or obstacles.get(piece.file)
            why = f"It has no operation: {obstacle}." if obstacle else "No case ran it."
            left_out[piece.label] = LeftOut(kind="code", name=piece.label, reason=f"{why} {said}")
        problems = [
            Notice(name=name, message=f"{text}: {listed(at_fault[fate])}.")
            for fate, (name, text) in _PROBLEMS.items()
            if at_fault[fate]
        ]
        return list(left_out.values()), problems

    def unpassed_arguments(
        self, operations: Collection[CheckedOperation], excused: Collection[str]
    ) -> tuple[list[LeftOut], list[Notice]]:
        """What a called function takes and no operation gives it, and a problem if the port may differ there."""
        most_passed: dict[Piece, int] = {}
        scripted = {piece for each in operations for piece in self._entrances.in_a_library(each.bindings["legacy"])}
        keywords: defaultdict[Piece, set[str]] = defaultdict(set)
        for operation in operations:
            binding = operation.bindings["legacy"]
            if not binding.keys.call:
                continue
            passed = len(operation.keys.inputs if binding.keys.args is None else binding.keys.args)
            for piece in (each for each in self._entrances.of(binding) if each not in scripted):
                most_passed[piece] = max(passed, most_passed.get(piece, 0))
                named = piece.keyword_defaults if binding.keyword_sources is None else binding.keyword_sources
                keywords[piece].update(
                    named, (each for each in piece.extra_arguments if each[:2] == "**" and binding.kwargs)
                )
        left_out, changed = [], []
        for piece, passed in most_passed.items():
            extra = {each for each in piece.extra_arguments if each[:2] == "**" or passed <= piece.named_parameters}
            at_risk = set(extra) if self._in_the_port(piece) != "unchanged" else set()
            for other in self._candidates(piece)[:1]:
                at_risk.update(name for name, _ in piece.keyword_defaults.items() - other.keyword_defaults.items())
            at_risk -= keywords[piece]
            if names := sorted({*extra, *piece.keyword_defaults} - keywords[piece]):
                left_out.append(LeftOut(kind="inputs", name=piece.label, reason=f"any argument for {listed(names)}"))
            if at_risk and not _is_listed(piece, excused):
                changed.append(f"{piece.label} ({listed(sorted(at_risk))})")
        message = f"The port has changed code that takes arguments which no case gave it: {listed(changed)}."
        return left_out, [Notice(name="changed-code", message=message)] if changed else []

    def _fate(self, piece: Piece) -> Fate:
        if piece not in self._in_use:
            return "dead"
        fate = self._in_the_port(piece)
        if fate == "unchanged" and any(map(self._lets_down, self._graph.used_by(piece))):
            return "changed"
        return "outdated" if fate == "unchanged" and self._outdated(piece) else fate

    def _outdated(self, piece: Piece) -> str:
        """Why the same text may do something else on the port's runtime. Nothing if no reason is known."""
        old, new = self._upgrade.old, self._upgrade.new
        if old == new:
            return ""
        if piece.file in self._unparsed and not piece.is_unparsed:
            return f"{new} cannot parse the file"
        found = language_of(old).outdated(piece, self._candidates(piece), self._upgrade)
        return f"{listed(f'`{each}`' for each in sorted(found))} on {new}" if found else ""

    def _candidates(self, piece: Piece) -> list[Piece]:
        """What may be its port."""
        in_place = self._counterparts.get((piece.file, piece.key))
        return [in_place] if in_place else self._ported.get(piece.key, [])

    def _lets_down(self, used: Piece) -> bool:
        """Whether code that uses it can no longer do as it did, whatever the cases showed of it elsewhere."""
        if used.kind == "variable" and used.is_public:
            return self._in_the_port(used) != "unchanged"
        return used.kind in ("function", "class", "variable") and self._in_the_port(used) == "missing"

    def _in_the_port(self, piece: Piece) -> Fate:
        if piece.file in self._same_files:
            return "unchanged"
        candidates = self._candidates(piece)
        if any(map(piece.is_the_same_as, candidates)):
            return "unchanged"
        if piece.name:
            return "changed" if candidates else "missing"
        return "changed" if piece.file in self._ported_files else "missing"

    def _exercised(self, bindings: Collection[Binding], taken: Collection[Branch] | None) -> set[Piece]:
        graph = self._graph
        starts = {piece for binding in bindings for piece in self._entrances.of(binding)}
        if not taken:
            starts.update(piece for binding in bindings for piece in self._entrances.in_a_library(binding))
            return graph.reached(starts | graph.run_on_loading(graph.reached(starts)))
        entered = {(branch.file, branch.line) for branch in taken if branch.kind == "entry"}
        has_a_framework = self._has_a_framework and any(binding.keys.http for binding in bindings)
        for file in {branch.file for branch in taken}:
            for piece in graph.in_file[file]:
                is_entered = piece.kind != "class" and any((file, line) in entered for line in piece.lines)
                # A framework finds a class by its file's name, and reads what it declares.
                if is_entered or piece.kind == "file" or (has_a_framework and piece.kind == "class"):
                    starts.add(piece)
            starts.update(self._entrances.first_program(file))

        def rests_on_its_callers(piece: Piece) -> bool:
            """Others may call a public function in any way, so it is not enough that some path could lead there."""
            return not piece.is_public or piece.kind not in ("function", "method")

        found = graph.reached(starts, rests_on_its_callers)
        # An application's factory runs before any case does.
        of_applications = (piece for binding in bindings if binding.keys.app for piece in self._entrances.of(binding))
        factories = [piece for piece in of_applications if piece.kind == "function" and not piece.routes]
        return found | graph.run_on_loading(found) | graph.reached(factories)


class Entrances:
    """Where a binding enters one side's code."""

    def __init__(self, graph: PieceGraph) -> None:
        self._graph = graph

    def of(self, binding: Binding) -> Iterator[Piece]:
        graph, keys = self._graph, binding.keys
        if keys.library:
            # Each module is imported and each constant is read. A function counts once a case has entered it.
            yield from (piece for piece in self.in_a_library(binding) if piece.kind in ("file", "variable", "class"))
        elif keys.call:
            built = (name for each in binding.call_expressions if binding.has_recipes for name in code_named_by(each))
            for reference in (keys.call, *built):
                yield from self._named(reference)
        elif keys.view:
            yield from (piece for piece in graph.pieces if not piece.name and binding.templates.fullmatch(piece.file))
        elif keys.http and not keys.serve:
            yield from self._handlers(binding)
        else:
            words = [keys.program] if keys.program else keys.command
            for word in words or str(keys.serve).split():
                file = posixpath.normpath(word.removeprefix(f"{CODE}/"))
                pieces = graph.in_file[file]
                yield from (piece for piece in pieces if piece.kind in ("file", "main", "variable") or piece.routes)
                yield from self.first_program(file)

    def _named(self, reference: str) -> Iterator[Piece]:
        file, _, name = reference.strip().rpartition(":") if "::" not in reference else reference.partition(":")
        owner, name = ["", *re.split(r"(?:\(.*\))?\.|::", name.rpartition("\\")[2])][-2:]
        pieces = self._graph.in_file[posixpath.normpath(file)] if file else self._graph.pieces
        yield from (piece for piece in pieces if piece.key[1:] == (piece.folded(owner), piece.folded(name)))

    def in_a_library(self, binding: Binding) -> Iterator[Piece]:
        """What its scripts are aimed at. Nothing for another binding."""
        folders = tuple("" if path == "." else f"{path}/" for path in binding.keys.library or ())
        inner = (piece for piece in self._graph.pieces if f"{piece.file}/".startswith(folders))
        return (piece for piece in inner if is_in_focus(piece.label, binding.keys.focus or ()))

    def first_program(self, file: str) -> list[Piece]:
        return [piece for piece in self._graph.in_file[file] if piece.kind == "program"][:1]

    def _handlers(self, binding: Binding) -> Iterator[Piece]:
        graph, path, root = self._graph, binding.request_path, binding.keys.docroot or "."
        if application := binding.keys.app:
            module, _, name = application.replace("()", "").partition(":")
            own = graph.in_file[f"{module.replace('.', '/')}.py"]
            # What starts a server in development is no part of what the application does.
            yield from (piece for piece in own if piece.name == name or piece.kind in ("file", "main"))
            wanted = _PLACEHOLDER.sub("*", path).rstrip("/")
            routed = {
                piece: _PLACEHOLDER.sub("*", route).rstrip("/") for piece in graph.pieces for route in piece.routes
            }
            yield from (
                piece for piece, route in routed.items() if route == wanted or (route and wanted.endswith(route))
            )
        for page in (path, f"{path}/index.php"):
            yield from (piece for piece in graph.in_file[posixpath.normpath(f"{root}/{page}")] if not piece.name)


def _is_listed(piece: Piece, patterns: Collection[str]) -> bool:
    """A file stands for all that is in it, and a class for its methods."""
    names = piece.label, piece.file, f"{piece.file}:{piece.owner}"
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns for name in names)
