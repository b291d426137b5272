"""What a change asks of a run: the code to aim at, the lines that must run, and what it has removed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from modernize.engine.changes.accepting import Acceptances
from modernize.engine.changes.edits import Edit, Edits
from modernize.engine.changes.removals import has_bases, is_for_callers, is_still_there, removed_pieces
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.report import LeftOut
from modernize.languages.interfaces.pieces import ANY_OBJECT, Piece
from modernize.languages.statements import Statement

_CALLABLE = ("function", "method", "program")
_ENVIRONMENT = re.compile("environ|getenv")


@dataclass(frozen=True, eq=False)
class Spot:
    """A statement of one side."""

    side: SideName
    piece: Piece
    statement: Statement


@dataclass(frozen=True, eq=False)
class Demand:
    """A part of the change, which has been tested once any of its spots has run."""

    label: str
    spots: list[Spot]
    accepted_by: str | None = None
    obstacle: str = ""
    is_a_mark: bool = False
    """It only tells which cases have met the change, and is not gated."""


class Change:
    """Sorts the edits by what each needs."""

    def __init__(self, edits: Edits, acceptances: Acceptances) -> None:
        self.edits, self.acceptances = edits, acceptances
        self.changed: list[str] = []
        self.added: list[str] = []
        self.left_out = [LeftOut(kind="code", name=file, reason="No code names this file.") for file in edits.unnamed]
        self.demands: list[Demand] = []
        self.targets: list[Piece] = []
        """The pieces of the old version that may now do something else."""
        removed = removed_pieces(edits)
        self.removed = [piece for piece in removed if not acceptances.of_piece(piece)]
        self._gone = {piece.label for piece in removed}
        self.accepted_pieces: list[Piece] = []
        """Of the old version too."""
        self.setup: list[str] = []
        """The files that bear on all the code."""
        self._edit_of = {edit.old: edit for edit in edits.all if edit.old}
        self._new_pieces = {edit.new for edit in edits.all if edit.new and not edit.old}
        for edit in edits.all:
            self._sort(edit)
        self.add_setup(edits.setup)
        self.changed += edits.broken
        self.targets = list(dict.fromkeys(self.targets))

    def add_setup(self, files: list[str]) -> None:
        self.setup += [file for file in files if not self.acceptances.of(file)]
        self.changed = list(dict.fromkeys([*self.changed, *files]))

    def lacks(self, piece: Piece) -> bool:
        """Whether the new version has nothing to call in place of a piece of the old."""
        edit, new = self._edit_of.get(piece), self.edits.new
        if self._is_gone(piece) or piece.file not in new.root.entries:
            return True
        return bool(edit and not edit.new and not piece.routes and not is_still_there(piece, new))

    def is_beyond_arguments(self) -> bool:
        """Whether it touches a signature, a decorator or the environment, which plain calls do not try."""
        edited = (edit for edit in self.edits.all if edit.old and edit.new)
        statements = (each for edit in edited for side in edit.statements.values() for each in side)
        return any(each.is_heading or _ENVIRONMENT.search(each.text) for each in statements)

    def overrides(self) -> list[Piece]:
        """The new public methods of old classes that may have inherited one of that name."""
        old = self.edits.old.users
        methods = (each for each in self._new_pieces if each.owner and each.kind == "method" and each.is_public)
        owners = ((each, old.find(each.file, ("class", "", each.folded(each.owner)))) for each in methods)
        return sorted((each for each, owner in owners if owner and has_bases(owner)), key=lambda each: each.label)

    def removed_labels(self) -> list[str]:
        """Also of what is accepted."""
        return sorted(self._gone)

    def new_file_of(self, piece: Piece) -> str | None:
        """Where a piece has moved to, if its old file no longer leads there."""
        edit, new = self._edit_of.get(piece), self.edits.new
        if not edit or not edit.new or edit.new.file == piece.file or self._is_gone(piece):
            return None
        is_loaded = any(each.file == piece.file for each in new.users.loading(edit.new.file))
        return None if is_loaded else edit.new.file

    def _is_gone(self, piece: Piece) -> bool:
        """Whether callers from outside no longer have it."""
        return not self._gone.isdisjoint([piece.label, piece.file, f"{piece.file}:{piece.owner}"])

    def _sort(self, edit: Edit) -> None:
        piece = edit.piece
        if self._is_unused(edit):
            if edit.old and edit.new and piece.kind != "variable":
                self.left_out.append(LeftOut(kind="code", name=piece.label, reason="Nothing uses it."))
            return
        is_gone = bool(edit.old and self._is_gone(edit.old)) and not edit.new
        (self.changed if edit.old else self.added).append(piece.label)
        accepted_by = self.acceptances.of_piece(piece)
        is_still_named = not edit.new and bool(piece.name and self.edits.new.users.by_name(piece))
        if is_still_named and is_gone:
            accepted_by = None  # Its removal is accepted, and not what that does to its callers.
        if is_gone and not is_still_named:
            self.accepted_pieces += self._targets(edit) if accepted_by else ()
        else:
            (self.accepted_pieces if accepted_by else self.targets).extend(self._targets(edit))
        is_gated = not is_gone and (bool(edit.old) or self._serves_old_code(piece))
        for spots in self._spots(edit):
            self.demands.append(Demand(piece.label, spots, accepted_by, edit.obstacle, is_a_mark=not is_gated))

    def _is_unused(self, edit: Edit) -> bool:
        piece = edit.piece
        if not edit.statements or not piece.name or piece.routes:
            return False
        if piece.kind == "variable":
            is_idle = not any(each.called_on_loading for each in (edit.old, edit.new) if each)
            return is_idle and not piece.is_public and not any(edit.users.values())
        is_deleted = not edit.new and self.lacks(piece) and not self._is_gone(piece)
        is_hidden = piece.is_public and not piece.owner and not is_for_callers(piece, self.edits.old) and bool(edit.old)
        is_internal = (is_deleted or (is_hidden and not piece.called_on_loading)) and not piece.name.endswith("__")
        if (piece.is_public or piece.name.endswith("_") or piece.called_on_loading) and not is_internal:
            return False
        if edit.old and edit.new and (piece.owner or self._has_computed_names()):
            return False  # A base class or a computed name may call it.
        return not any(self.edits.sides[side].users.by_name(edit.on(side) or piece) for side in SIDES)

    def _has_computed_names(self) -> bool:
        return any(each.computes_names for each in self.edits.new.users.graph.pieces)

    def _serves_old_code(self, added: Piece) -> bool:
        """Whether it is a part of code that was there before."""
        if added.kind not in _CALLABLE:
            return False
        if added.owner and is_still_there(added, self.edits.old):
            return True  # It takes the place of an inherited one.
        outwards = partial(self.edits.new.users.outwards, [added])
        private = outwards(lambda each: each in self._new_pieces and not each.is_public)
        if not added.is_public and any(each not in self._new_pieces for each in private):
            return True
        # Old code that is unchanged, or that only exports it, merely shares a name with a new public function.
        callers = {edit.new for edit in self._edit_of.values() if edit.new and not edit.users and edit.statements}
        return any(each in callers and each.kind != "class" for each in outwards(self._new_pieces.__contains__))

    def _targets(self, edit: Edit) -> Iterator[Piece]:
        old, new = self.edits.old.users, self.edits.new.users
        if edit.old and edit.statements and (found := old.find(edit.old.file, edit.old.key)):
            yield found
        yield from edit.users.get("legacy", ())
        users = list(edit.users.get("modern", ()))
        if edit.new and edit.new in self.overrides():
            yield from filter(None, [old.find(edit.new.file, ("class", "", edit.new.folded(edit.new.owner)))])
        if edit.new and not edit.old and edit.new.name:
            users += new.of(edit.new) if edit.new.name.endswith("__") else new.by_name(edit.new)
        for user in new.nearest(users, lambda each: each not in self._new_pieces):
            yield from filter(None, [old.find(user.file, user.key)])

    def _spots(self, edit: Edit) -> Iterator[list[Spot]]:
        """Each list is one demand."""
        own = [
            Spot(side, piece, statement)
            for side in reversed(SIDES)
            if (piece := edit.on(side))
            for statement in edit.statements.get(side, ())
            if statement.runs
        ]
        if edit.users and not edit.obstacle:
            # Its own lines run on import, which shows nothing of their value.
            if uses := list(self._uses(edit)):
                yield uses
            elif edit.piece.is_public:
                yield from ([spot] for spot in own)
        elif own:
            yield from ([spot] for spot in own)
        elif edit.new and (statements := self._statements_around_moves(edit)):
            yield [Spot("modern", edit.new, each) for each in statements]

    def _statements_around_moves(self, edit: Edit) -> list[Statement]:
        """Where statements only moved, some part of the piece has to run."""
        return [each for each in self.edits.new.of(edit.new) if each.runs]

    def _uses(self, edit: Edit) -> Iterator[Spot]:
        """The statements of old code at which a value is used, itself or through other values."""
        version = self.edits.new
        values = list(version.users.outwards(edit.users.get("modern", ()), lambda each: each.kind == "variable"))
        words = [edit.word, *(each.folded(each.name) for each in values if each.kind == "variable")]
        named = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, filter(None, words))) or '(?!)'})(?!\w)")
        for user in values:
            if user.kind != "variable" and user not in self._new_pieces and not _has_a_namesake(user, edit, words):
                statements = [each for each in version.of(user) if each.runs]
                naming = [each for each in statements if named.search(each.text)]
                yield from (Spot("modern", user, each) for each in naming or statements)


def _has_a_namesake(user: Piece, edit: Edit, words: list[str]) -> bool:
    """Whether it only reads a member of some object, where those words name values of another module."""
    qualifiers = {each.qualifier for each in user.mentions if each.name in words}
    is_of_a_module = edit.piece.kind == "variable" and not edit.piece.owner and not edit.piece.ignores_case
    return is_of_a_module and user.file != edit.piece.file and qualifiers == {ANY_OBJECT}
