"""What a change does to the code: the pieces that it edits, and their statements that are new or gone."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from modernize.engine.changes.checkouts import changes_the_setup, is_setup
from modernize.engine.changes.users import Users
from modernize.engine.changes.versions import Versions
from modernize.engine.inference.roots import SideFolder
from modernize.formats.manifest import MANIFEST_NAME, SIDES, SideName
from modernize.formats.report import ACCEPT_NAME
from modernize.languages.interfaces.pieces import Piece
from modernize.languages.own_code import A_LIBRARY, NOT_FOR_GUESSING
from modernize.languages.statements import TOP, Listing, PieceKey, Statement, listing_by_lines

_DOCUMENT = re.compile(
    r"(^|/)(readme|licen[cs]e|copying|notice|authors|change(s|log)|history|news|contributing)[^/]*$|\.pyi$",
    re.IGNORECASE,
)
_BESIDE_THE_PRODUCT = re.compile(r"^(examples?|benchmarks?|testing)/|^(noxfile|tasks|fabfile)\.py$")
_MAY_BE_A_SUITE = re.compile(r"(^|/)test[^/]*$")
_TEST_FRAMEWORK = re.compile(r"\b(unittest|pytest|PHPUnit)")
_COMPILED = (".c", ".h", ".cc", ".cpp", ".hpp", ".pyx", ".pxd", ".rs", ".go", ".rb", ".cs", ".kt", ".f90")
"""Source in a language that modernize does not read."""


@dataclass(eq=False)
class Edit:
    """One piece that differs between the versions. A data file is a piece too."""

    old: Piece | None
    new: Piece | None
    statements: dict[SideName, list[Statement]] = field(default_factory=dict)
    """Those that only that side has. One that moved is not among them."""
    users: dict[SideName, list[Piece]] = field(default_factory=dict)
    """For a value, an import or a data file: the pieces through which it can show."""
    word: str = ""
    """By which those name it."""
    obstacle: str = ""
    """Why its lines cannot be seen to run."""

    @property
    def piece(self) -> Piece:
        piece = self.new or self.old
        assert piece
        return piece

    def on(self, side: SideName) -> Piece | None:
        return self.old if side == "legacy" else self.new


class Version:
    """The pieces and the statements of one side."""

    def __init__(self, root: SideFolder) -> None:
        self.root = root
        self.users = Users(root.language.pieces(root))
        self._listings: dict[str, Listing | None] = {}
        self._statements: dict[str, dict[PieceKey, list[Statement]]] = {}

    def is_code(self, file: str) -> bool:
        return bool(self.users.graph.in_file.get(file)) or file in self.root.all_code

    def is_parsed(self, file: str) -> bool:
        if file not in self._listings:
            self._listings[file] = self.root.language.listing(self.root, file) if self.is_code(file) else Listing()
        return self._listings[file] is not None

    def listing(self, file: str) -> Listing:
        self.is_parsed(file)
        return self._listings[file] or listing_by_lines(self.root.text(file), has_c_comments=False)

    def statements(self, file: str) -> dict[PieceKey, list[Statement]]:
        if file not in self._statements:
            by_piece = self._statements.setdefault(file, {})
            for statement in self.listing(file).statements:
                key = statement.piece if self.users.find(file, statement.piece) else TOP
                by_piece.setdefault(key, []).append(statement)
        return self._statements[file]

    def of(self, piece: Piece | None) -> list[Statement]:
        return self.statements(piece.file).get(piece.key, []) if piece else []

    def piece(self, file: str, key: PieceKey) -> Piece | None:
        """Any file that is there has a top, also where its language gives it no piece."""
        found = self.users.find(file, key)
        return found or (Piece(file, "file") if key == TOP and file in self.root.entries else None)


class Edits:
    """Sets the two versions against each other."""

    def __init__(self, versions: Versions) -> None:
        self.sides: dict[SideName, Version] = {"legacy": Version(versions.old), "modern": Version(versions.new)}
        self.old, self.new = self.sides.values()
        self.all: list[Edit] = []
        self.touched: list[str] = []
        """The source files that differ in more than comments and layout. Each should at least load."""
        self.broken: list[str] = []
        """Those that can no longer be parsed."""
        self.unnamed: list[str] = []
        """The data files that no code seems to read."""
        self.setup: list[str] = []
        """The files that bear on all the code."""
        for file in versions.changed:
            self._read(file, versions)
        self._pair_moved_pieces()
        self._drop_moved_statements()

    def _read(self, file: str, versions: Versions) -> None:
        is_beside = _BESIDE_THE_PRODUCT.search(file) and not self._is_loaded_from_elsewhere(file)
        if is_setup(file):
            self.setup += [file] * changes_the_setup(file, versions.old.entries, versions.new.entries)
        elif file in (MANIFEST_NAME, ACCEPT_NAME) or is_beside or self._is_a_suite(file):
            return
        elif A_LIBRARY.search(file):
            self.setup.append(file)
        elif self.old.is_code(file) or self.new.is_code(file):
            self._read_code(file)
        elif NOT_FOR_GUESSING.search(file) or _DOCUMENT.search(file):
            return
        elif file in versions.languages or file.lower().endswith(_COMPILED):
            self._read_foreign(file, versions)
        elif any((users := {side: each.users.naming_the_file(file) for side, each in self.sides.items()}).values()):
            pieces = (Piece(file, "file") if file in each.root.entries else None for each in self.sides.values())
            self.all.append(Edit(next(pieces), next(pieces), users=users))
        else:
            (self.setup if file.lower().endswith(".sql") else self.unnamed).append(file)

    def _is_a_suite(self, file: str) -> bool:
        """A program may be called test.py too."""
        texts = (each.root.text(file) for each in self.sides.values() if file in each.root.entries)
        return bool(_MAY_BE_A_SUITE.search(file)) and all(map(_TEST_FRAMEWORK.search, texts))

    def _is_loaded_from_elsewhere(self, file: str) -> bool:
        return any(not _BESIDE_THE_PRODUCT.search(each.file) for each in self.old.users.loading(file))

    def _read_code(self, file: str) -> None:
        if file in self.old.root.entries and self.old.is_parsed(file) and not self.new.is_parsed(file):
            self.broken.append(file)
            return
        old, new = self.old.listing(file), self.new.listing(file)
        if _spelled(old.statements) != _spelled(new.statements) or old.imports != new.imports:
            self.touched.append(file)
        if not any(each.users.graph.in_file.get(file) for each in self.sides.values()):
            self.setup += [file] * (file in self.touched)  # It starts the framework, and takes no probes.
            return
        for key in dict.fromkeys([*self.new.statements(file), *self.old.statements(file)]):
            edit = Edit(self.old.piece(file, key), self.new.piece(file, key))
            if self._compare(edit):
                self.all.append(edit)
        for name in sorted({*old.imports, *new.imports}):
            if old.imports.get(name) != new.imports.get(name):
                self._read_import(file, name, is_new=name not in {*old.imports, *old.defined})

    def _compare(self, edit: Edit) -> bool:
        """Whether it is a change."""
        old, new = self.old.of(edit.old), self.new.of(edit.new)
        edit.statements = {"legacy": [], "modern": []}
        matcher = SequenceMatcher(None, _spelled(old), _spelled(new), autojunk=False)
        for tag, old_start, old_end, start, end in matcher.get_opcodes():
            if tag != "equal":
                edit.statements["legacy"] += old[old_start:old_end]
                edit.statements["modern"] += new[start:end]
        if edit.piece.kind == "variable":
            edit.word = edit.piece.folded(edit.piece.name)
            edit.users = {side: self.sides[side].users.of(piece) for side in SIDES if (piece := edit.on(side))}
        return any(edit.statements.values())

    def _read_import(self, file: str, name: str, *, is_new: bool) -> None:
        """A name that stands for something else changes the code that uses it, whose text may be the same."""
        word = name.partition(".")[0]
        users = {side: [p for p in each.users.naming(word) if p.file == file] for side, each in self.sides.items()}
        if name.endswith("*"):
            users = {side: each.users.graph.in_file[file] for side, each in self.sides.items()}
        elif all(name in (each.listing(file).offered or ()) for each in self.sides.values()):
            # Callers from outside use it too, and so get whatever it now stands for.
            for side, version in self.sides.items():
                last = version.listing(file).imports.get(name, name).rpartition(".")[2]
                users[side] += [each for each in version.users.graph.pieces if each.name == last and not each.owner]
        if all(users.values()) and not (is_new and "." in name and not name.endswith("*")):
            piece = Piece(file, "variable", name, is_public=False)
            self.all.append(Edit(piece, piece, users=users, word="" if name.endswith("*") else word))

    def _read_foreign(self, file: str, versions: Versions) -> None:
        language = versions.languages.get(file)
        has_c_comments = not language or language.has_c_comments
        old, new = (
            listing_by_lines(each.root.text(file), has_c_comments=has_c_comments) for each in self.sides.values()
        )
        if file not in self.old.root.entries or _spelled(old.statements) == _spelled(new.statements):
            return
        edit = Edit(Piece(file, "file"), Piece(file, "file"), {"legacy": old.statements, "modern": new.statements})
        edit.users = {side: each.users.naming_the_file(file) for side, each in self.sides.items()}
        edit.obstacle = f"only the {versions.language.name} of this folder is run with probes"
        self.all.append(edit)
        self.setup += [file] * (not language)

    def _pair_moved_pieces(self) -> None:
        """A piece that left one file and came to another is one piece."""
        arrived = {edit.new.key: edit for edit in self.all if edit.new and not edit.old and edit.new.name}
        for edit in [each for each in self.all if each.old and not each.new]:
            if other := arrived.pop(edit.piece.key, None):
                self.all.remove(other)
                edit.new = other.new
                self._compare(edit)

    def _drop_moved_statements(self) -> None:
        """Within a piece first, so that a common statement is not taken to have come from afar."""
        for group in [*([edit] for edit in self.all), self.all]:
            texts = [Counter(s.text for edit in group for s in edit.statements.get(side, ())) for side in SIDES]
            for side in SIDES:
                moved = texts[0] & texts[1]
                for edit in (each for each in group if each.statements):
                    edit.statements[side] = list(_without(edit.statements[side], moved))


def _spelled(statements: list[Statement]) -> list[tuple[str, str]]:
    return [(each.place, each.text) for each in statements]


def _without(statements: list[Statement], moved: Counter[str]) -> Iterator[Statement]:
    for statement in statements:
        moved[statement.text] -= 1
        if moved[statement.text] < 0:
            yield statement
