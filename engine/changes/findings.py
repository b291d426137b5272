"""The findings and the problems that come of a change itself, with no case."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from modernize.engine.changes.change import Change, Demand
from modernize.engine.triage.findings import finding_of_failed_build
from modernize.formats.report import ACCEPT_NAME, Difference, Finding, Notice, Suspect, UnrunLine
from modernize.languages.interfaces.pieces import Piece
from modernize.sandboxes.cache import digest

_MOST_PLACES = 12
"""For one piece. The report has them all."""


def findings_without_a_case(change: Change) -> Iterator[Finding]:
    if broken := change.edits.broken:
        finding = finding_of_failed_build(f"{', '.join(broken)} can no longer be parsed.")
        suspects = [Suspect(side="modern", file=file, line=1, last_line=1, text="", score=1) for file in broken]
        yield finding.model_copy(update={"suspects": suspects})
    for piece in change.removed:
        message = f"the {_kind_in_words(piece)} was removed"
        line = min((each.line for each in change.edits.old.of(piece)), default=1)
        yield Finding(
            id=removal_id(piece),
            category="feature",
            case=None,
            differences=[Difference(path=piece.label, legacy=_kind_in_words(piece), missing="modern", message=message)],
            summary=f"{piece.label}: {message}",
            suspects=[Suspect(side="legacy", file=piece.file, line=line, last_line=line, text=piece.name, score=1)],
            is_known=bool(change.acceptances.of(removal_id(piece))),
            accept=piece.label,
        )


def removal_id(piece: Piece) -> str:
    return digest("removed", piece.label)[:6]


def _kind_in_words(piece: Piece) -> str:
    if piece.routes:
        return f"route {', '.join(sorted(piece.routes))}"
    words = {"file": "program or page", "main": "program", "program": "program", "variable": "public name"}
    return words.get(piece.kind, f"public {piece.kind}")


def unrun_lines(demands: Sequence[Demand]) -> list[UnrunLine]:
    """Where any of several lines would have done, the first stands for them."""
    places = {
        (spot.side, spot.piece.file, spot.statement.line): each.label for each in demands for spot in each.spots[:1]
    }
    return [UnrunLine(side=side, file=file, line=line, label=label) for (side, file, line), label in places.items()]


def gate_problems(lines: Sequence[UnrunLine], reasons: Mapping[str, str]) -> Iterator[Notice]:
    """One for each piece. `reasons` say by label why its lines could not run."""
    by_label = defaultdict(list)
    for each in lines:
        by_label[each.label].append(each)
    for label, own in by_label.items():
        places = [f"{each.file}:{each.line}{' (of the base)' * (each.side == 'legacy')}" for each in own]
        more = f" and {len(places) - _MOST_PLACES} more" if places[_MOST_PLACES:] else ""
        why = reasons.get(label) or "Run more cases, or give the inputs that lead there in a modernize.toml."
        message = (
            f"No case ran these lines of the change to {label}: {', '.join(places[:_MOST_PLACES])}{more}. {why} "
            f"If the change is meant, give `--accept {shlex.quote(label)}`, or add that name to {ACCEPT_NAME}."
        )
        yield Notice(name="changed-lines-not-run", message=message)
