"""Follows names backwards, from a piece to those that may use it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from modernize.engine.inference.following import PieceGraph
from modernize.languages.interfaces.pieces import ANY_OBJECT, Piece
from modernize.languages.statements import PieceKey

_PROSE = (".md", ".rst", ".adoc")


class Users:
    """Who may use each piece of one version. In doubt it counts a use, so that no change goes untested."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.graph = PieceGraph(pieces)
        self._by_key = {(piece.file, piece.key): piece for piece in pieces}
        self._naming: defaultdict[str, list[Piece]] = defaultdict(list)
        self._loading: defaultdict[str, list[Piece]] = defaultdict(list)
        for piece in pieces:
            if piece.name != "__all__":
                for name in {each.name for each in piece.mentions} | piece.texts:
                    self._naming[name].append(piece)
            for file in piece.loads:
                self._loading[file].append(piece)

    def find(self, file: str, key: PieceKey) -> Piece | None:
        return self._by_key.get((file, key))

    def naming(self, name: str) -> list[Piece]:
        return self._naming.get(name, [])

    def loading(self, file: str) -> list[Piece]:
        return [piece for piece in self._loading.get(file, ()) if piece.file != file]

    def naming_the_file(self, file: str) -> list[Piece]:
        """Those with a text that names a data file or, failing that, its stem, its folder or its kind."""
        path = PurePosixPath(file.lower())
        vaguer = () if path.suffix in _PROSE else (path.stem, path.parent.name, path.suffix and f"*{path.suffix}")
        for word in filter(None, (path.name, *vaguer)):
            named = re.compile(rf"(?<![\w.-]){re.escape(word)}(?![\w-])(?!\.\w)", re.IGNORECASE)
            if found := [piece for piece in self.graph.pieces if any(map(named.search, _texts_of(piece)))]:
                return found
        return []

    def by_name(self, piece: Piece) -> list[Piece]:
        """Those that name it, or that may compute its name."""
        name, beside = piece.folded(piece.name), self.graph.in_file[piece.file]
        found = [each for each in self.naming(name) if self._may_mean(each, piece)]
        for user in (each for each in beside if each.computes_names):
            starts = [match[0] for text in user.texts if (match := re.match(r"\w{2,}", text))]
            if name.startswith(tuple(starts)) or not (starts or found):
                found.append(user)
        return [each for each in found if each is not piece]

    def _may_mean(self, user: Piece, piece: Piece) -> bool:
        """A module's own function hides one of the same name elsewhere."""
        if user.file == piece.file or piece.ignores_case or piece.name in user.texts:
            return True
        qualifiers = {each.qualifier for each in user.mentions if each.name == piece.name}
        if piece.owner:
            return ANY_OBJECT in qualifiers
        return qualifiers != {""} or not self.find(user.file, piece.key)

    def of(self, piece: Piece) -> list[Piece]:
        if piece.kind == "file":
            return [*self.graph.in_file[piece.file], *self.loading(piece.file)]
        if piece.kind == "main":
            return []
        found = self.by_name(piece)
        if piece.kind == "class":
            found += self.graph.methods_of(piece)
        elif piece.owner and (piece.name.endswith("_") or piece.name.startswith("__") or not found):
            # The language or a base class calls it, on any instance.
            owner = self.find(piece.file, ("class", "", piece.folded(piece.owner)))
            found = [owner] if owner and piece.name.startswith("__") else [*found, *filter(None, [owner])]
        elif not found and piece.called_on_loading and not piece.is_public:
            found += self.graph.in_file[piece.file]  # A decorator has put it somewhere.
        return found

    def nearest(self, starts: Iterable[Piece], is_end: Callable[[Piece], bool]) -> list[Piece]:
        """The first ends on every way up from the starts, the nearest first."""
        return [piece for piece in self.outwards(starts, lambda piece: not is_end(piece)) if is_end(piece)]

    def outwards(self, starts: Iterable[Piece], goes_on: Callable[[Piece], bool] = lambda _: True) -> Iterator[Piece]:
        """The starts, their users and so on."""
        found = list(dict.fromkeys(starts))
        seen = set(found)
        for piece in found:
            yield piece
            for user in self.of(piece) if goes_on(piece) else ():
                if user not in seen:
                    seen.add(user)
                    found.append(user)


def _texts_of(piece: Piece) -> Iterable[str]:
    """A language that does not list a piece's strings has them in its text."""
    return piece.texts or ([piece.text] if piece.kind in ("program", "copybook", "file") else [])
