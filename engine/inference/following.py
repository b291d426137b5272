"""Follows names from piece to piece."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from modernize.languages.interfaces.pieces import ANY_OBJECT, Mention, Piece

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__construct")


class PieceGraph:
    """Which pieces of one side each piece uses. In doubt it leaves a use out, so that nothing passes for tested."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        self.in_file: defaultdict[str, list[Piece]] = defaultdict(list)
        self._named: defaultdict[str, list[Piece]] = defaultdict(list)
        self._methods: defaultdict[tuple[str, str], list[Piece]] = defaultdict(list)
        self._tops = {piece.file: piece for piece in pieces if piece.kind == "file"}
        for piece in pieces:
            self.in_file[piece.file].append(piece)
            if piece.owner:
                self._methods[piece.file, piece.owner].append(piece)
            elif piece.name:
                self._named[piece.folded(piece.name)].append(piece)

    def methods_of(self, owner: Piece) -> list[Piece]:
        return self._methods[owner.file, owner.name]

    def meant_by(self, mention: Mention, user: Piece) -> list[Piece]:
        """The functions, classes, variables or programs that a name can stand for."""
        found = self._named.get(mention.name, [])
        if mention.qualifier:
            modules = [each for each in found if PurePosixPath(each.file).stem == mention.qualifier]
            return modules or [each for each in found if mention.qualifier in PurePosixPath(each.file).parent.parts]
        own = [each for each in found if each.file == user.file]
        if own or not user.ignores_case:
            return own
        # PHP and COBOL have one name space for all files.
        loaded = user.loads | (self._tops[user.file].loads if user.file in self._tops else set())
        return [each for each in found if each.file in loaded] or found

    def used_by(self, piece: Piece) -> Iterator[Piece]:
        yield from (self._tops[file] for file in (piece.file, *piece.loads) if file in self._tops)
        callbacks = [Mention(text) for text in piece.texts if piece.ignores_case or piece.computes_names]
        for mention in (*piece.mentions, *callbacks, Mention(piece.folded(piece.owner))):
            yield from self.meant_by(mention, piece)

    def reached(self, starts: Iterable[Piece], may_enter: Callable[[Piece], bool] = lambda _: True) -> set[Piece]:
        """A method counts once its class is reached and some reached code has its name."""
        reached: set[Piece] = set()
        members: set[str] = set()
        prefixes: set[str] = set()
        found = set(starts)
        while found:
            reached |= found
            used = {each for piece in found for each in self.used_by(piece)}
            for piece in found:
                members.update(each.name for each in piece.mentions if each.qualifier == ANY_OBJECT)
                members.update(piece.texts)
                if piece.kind == "class":
                    members.update(each.name for each in piece.mentions)
                if piece.computes_names:
                    prefixes.update(match[0] for text in piece.texts if (match := re.match(r"\w{3,}", text)))
            starts_of_names = tuple(prefixes)
            for owner in (piece for piece in reached if piece.kind == "class"):
                for method in self.methods_of(owner):
                    name = method.folded(method.name)
                    is_constructor = name in (*_CONSTRUCTORS, method.folded(method.owner))
                    if is_constructor or name in members or name.startswith(starts_of_names):
                        used.add(method)
            found = {piece for piece in used - reached if may_enter(piece)}
        return reached

    def in_use(self) -> set[Piece]:
        """All that a caller outside the side could lead to. The rest is dead code, which a port may drop."""
        found = self.reached(piece for piece in self.pieces if piece.is_public and piece.text)
        while True:
            more = {each for piece in found if piece.kind == "class" for each in self._open_methods(piece)}
            more |= {each for piece in found if piece.computes_names for each in self.in_file[piece.file]}
            if more <= found:
                return found
            found = self.reached(found | more)

    def _open_methods(self, owner: Piece) -> list[Piece]:
        """Those that whoever is given an instance can call, although its class be private."""
        if owner.is_public:
            return []
        return [each for each in self.methods_of(owner) if not each.name.startswith("_") or each.name.endswith("__")]

    def run_on_loading(self, loaded: Iterable[Piece]) -> set[Piece]:
        """What loading the files of these pieces calls, at any depth."""
        callers = (piece for file in {each.file for each in loaded} for piece in self.in_file[file])
        return self.reached(
            each for piece in callers for mention in piece.called_on_loading for each in self.meant_by(mention, piece)
        )
