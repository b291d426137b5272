"""Picks the operations through which a change can show."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice
from pathlib import PurePosixPath

from modernize.engine.changes.change import Change
from modernize.engine.changes.removals import is_for_callers
from modernize.engine.inference.omissions import Entrances
from modernize.formats.bindings import Binding
from modernize.formats.errors import Place
from modernize.formats.manifest import SIDES, BindingKeys, Manifest, Operation
from modernize.formats.report import LeftOut
from modernize.languages.interfaces.pieces import Piece
from modernize.languages.library import is_in_focus

_MOST_FURTHER_CALLERS = 4
"""Beyond the nearest. They differ only if one of those does, but may bring inputs that no guess gives it."""


class Choice:
    """The operations that are nearest to each changed piece, a few of their callers, and one for each file."""

    def __init__(self, manifest: Manifest, change: Change, *, is_guessed: bool) -> None:
        self._change, self._users = change, change.edits.old.users
        self._is_guessed = is_guessed
        self._entered_by: defaultdict[Piece, list[str]] = defaultdict(list)
        self._anywhere: list[str] = []
        """Those whose way into the code is not known."""
        self._libraries: dict[str, BindingKeys] = {}
        self.left_out: list[LeftOut] = []
        operations = {}
        for name, keys in manifest.operations.items():
            if kept := self._read(name, keys, Binding(keys, "legacy", manifest.legacy, Place(name))):
                operations[name] = kept
        self._whole = manifest.model_copy(update={"operations": operations})

    def _read(self, name: str, keys: Operation, binding: Binding) -> Operation | None:
        """The operation as both versions can run it. None if one of them lacks what it calls."""
        if binding.keys.library:
            self._libraries[name] = binding.keys
            return self._with_the_paths_that_are_left(keys, binding.keys.library)
        edits = self._change.edits
        old, new = (list(Entrances(each.users.graph).of(binding)) for each in edits.sides.values())
        if self._is_guessed and binding.keys.call and not all(is_for_callers(each, edits.old) for each in old[:1]):
            return None
        if not old:
            self._anywhere += [name] * (not new)
            return None if new else keys
        tops = [piece for piece in old if binding.keys.call or piece.routes or piece.kind in ("file", "program")]
        if moved := next(filter(None, map(self._change.new_file_of, tops)), None):
            key = "call" if binding.keys.call else "program"
            if (written := getattr(binding.keys, key) or "").startswith(tops[0].file):
                own = keys.modern.model_copy(update={key: moved + written.removeprefix(tops[0].file)})
                keys = keys.model_copy(update={"modern": own})
        elif any(self._change.lacks(piece) for piece in tops if binding.kind != "program" or not piece.routes):
            return None
        for piece in old:
            self._entered_by[piece].append(name)
        return keys

    def _with_the_paths_that_are_left(self, keys: Operation, paths: list[str]) -> Operation | None:
        """A module may have become a package."""
        files = self._change.edits.new.root.entries
        left = [each for path in paths for each in (path, path.removesuffix(".py")) if each in files or each == "."]
        own = keys.modern.model_copy(update={"library": list(dict.fromkeys(left))})
        return keys.model_copy(update={"modern": own}) if left else None

    def manifest(self, named: Collection[str] = ()) -> Manifest | None:
        """With those that are `named` too. None if there is nothing to run."""
        whole = self._whole
        chosen = dict.fromkeys([*self._affected(), *named])
        steps = {
            name: [*(each.operation for each in keys.setup), *keys.operations] for name, keys in whole.workflows.items()
        }
        workflows = {}
        for name, keys in whole.workflows.items():
            if name in chosen or not chosen.keys().isdisjoint(steps[name]):
                kept = [each for each in keys.operations if self._is_a_step(each, chosen, keys.one_process)]
                setup = [each for each in keys.setup if each.operation in whole.operations]
                if kept:
                    workflows[name] = keys.model_copy(update={"operations": kept, "setup": setup})
        for keys in workflows.values():
            chosen |= dict.fromkeys([*(each.operation for each in keys.setup), *keys.operations])
        operations = {name: self._focused(name, whole.operations[name]) for name in chosen if name in whole.operations}
        journeys = {name: keys for name, keys in whole.journeys.items() if name in chosen}
        if not operations and not journeys:
            return None
        return whole.model_copy(update={"operations": operations, "workflows": workflows, "journeys": journeys})

    def _is_a_step(self, name: str, chosen: Collection[str], has_one_process: bool) -> bool:
        """The other steps set up the state. A guess has every function among them, which its pages do not need."""
        if not (keys := self._whole.operations.get(name)):
            return False
        return name in chosen or has_one_process or not (self._is_guessed and _is_a_call(keys))

    def _affected(self) -> Iterator[str]:
        change, whole = self._change, self._whole
        if change.setup:
            yield from (*whole.operations, *whole.journeys)
            return
        nearest = self._operations_at(self._users.nearest(change.targets, self._entered_by.__contains__))
        reached = list(self._users.outwards(change.targets))
        further = [name for name in self._operations_at(reached) if name not in nearest]
        if self._is_guessed:
            reason = "It leads to the change only through others that were tested."
            self.left_out = [LeftOut(kind="code", name=name, reason=reason) for name in further[_MOST_FURTHER_CALLERS:]]
            further = further[:_MOST_FURTHER_CALLERS]
        yield from (*nearest, *further)
        if change.targets or self._unloaded():
            yield from self._anywhere
            if whole.legacy.framework or not whole.operations or any(each.routes or not each.name for each in reached):
                yield from whole.journeys
        yield from filter(self._needs_the_library, self._libraries)
        if any(map(self._is_stranded, change.targets)):
            # A name that is computed may lead there, and only a run can tell.
            yield from (name for name, keys in whole.operations.items() if not (self._is_guessed and _is_a_call(keys)))
            yield from whole.journeys
        meant = set(self._operations_at(list(self._users.outwards(change.accepted_pieces))))
        for file in sorted(self._unloaded()):
            users = self._users.nearest(self._users.graph.in_file[file], self._entered_by.__contains__)
            yield from islice((name for name in self._operations_at(users) if name not in meant), 1)

    def _is_stranded(self, target: Piece) -> bool:
        """Whether it is a function to which no operation is known to lead."""
        if target.kind not in ("function", "method", "program") or self._change.lacks(target):
            return False
        return not any(
            each in self._entered_by or any(self._is_called_by(name, each) for name in self._libraries)
            for each in self._users.outwards([target])
        )

    def _unloaded(self) -> set[str]:
        """The files that changed in no piece that is tested. Even a new function can keep its file from loading."""
        change = self._change
        return {*change.edits.touched} & change.edits.old.root.entries.keys() - {each.file for each in change.targets}

    def _operations_at(self, pieces: list[Piece]) -> list[str]:
        return list(dict.fromkeys(name for piece in pieces for name in self._entered_by.get(piece, ())))

    def _is_called_by(self, library: str, piece: Piece) -> bool:
        if piece.kind not in ("function", "method") or self._change.lacks(piece):
            return False
        is_inside = any(map(PurePosixPath(piece.file).is_relative_to, self._libraries[library].library or ()))
        return is_inside and is_for_callers(piece, self._change.edits.old)

    def _nearest_in(self, library: str) -> list[Piece]:
        is_called = partial(self._is_called_by, library)
        found = self._users.nearest(self._change.targets, is_called)
        for file in sorted(self._unloaded()):
            found += self._users.nearest(self._users.graph.in_file[file], is_called)[:1]
        return found

    def _needs_the_library(self, name: str) -> bool:
        """Not where plain calls can do all that it could."""
        keys = self._libraries[name]
        values = [each for each in self._change.targets if each.kind in ("variable", "class") and each.is_public]
        if any(PurePosixPath(each.file).is_relative_to(path) for each in values for path in keys.library or ()):
            return True
        if not (pieces := self._nearest_in(name)) or keys.focus is None or self._change.is_beyond_arguments():
            return bool(pieces)
        return any(
            (keys.focus and is_in_focus(each.label, keys.focus)) or each not in self._entered_by for each in pieces
        )

    def _focused(self, name: str, keys: Operation) -> Operation:
        """A library is aimed at the changed pieces, and then at the public ones that reach them."""
        if name not in self._libraries or self._change.setup:
            return keys
        # What a file does as it loads may show in any of its constants.
        targets = [each for each in self._change.targets if each.kind != "main" and not self._change.lacks(each)]
        nearest = self._nearest_in(name)
        callers = (each for each in self._users.outwards(self._change.targets) if self._is_called_by(name, each))
        further = islice((each for each in callers if each not in nearest), _MOST_FURTHER_CALLERS)
        focus = {"focus": list(dict.fromkeys(piece.label for piece in (*targets, *nearest, *further)))}
        return keys.model_copy(update={side: getattr(keys, side).model_copy(update=focus) for side in SIDES})


def _is_a_call(keys: Operation) -> bool:
    return bool(keys.call or keys.legacy.call or keys.library or keys.legacy.library)
