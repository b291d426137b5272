"""What a run of bytes holds, as a term: text without its trailing spaces, with one character for each byte.

Beside plain text there are `stored`, a number in some form, and `fields`, several contents side by side.
"""

from collections.abc import Callable, Hashable
from itertools import accumulate, pairwise

from modernize.languages.cobol.rules.forms import NumberForm, digits_form, plain, scaled
from modernize.languages.cobol.syntax.items import Storage
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.terms import EMPTY, FALSE, TRUE, Term, and_, const, ite, make, unknown

Pieces = list[tuple[Term, int]]
"""Contents with their widths."""

MAX_CONSTANT = 10_000
"""Characters. A longer text counts as unknown, since no rule would quote it and each copy costs memory."""
MAX_ALTERNATIVES = 2000
"""New ones that one operation may work through."""


def constant(text: str) -> Term:
    return const(text.rstrip(" ")) if len(text) <= MAX_CONSTANT else unknown("text")


def filled(pattern: str, width: int) -> Term:
    if not pattern.strip(" "):
        return EMPTY
    return constant((pattern * width)[:width]) if width <= MAX_CONSTANT else unknown("text")


def stored(form: NumberForm | None, value: Term) -> Term:
    if form and value.is_constant and (text := form.text_of(value.detail)) is not None:
        return const(text)
    return make("stored", (value,), "text", form) if form and value.op != "unknown" else unknown("text")


def joined(pieces: Pieces) -> Term:
    parts: Pieces = []
    for piece, width in pieces:
        inner = list(zip(piece.args, piece.detail, strict=True)) if piece.op == "fields" else [(piece, width)]
        for part, own in [*inner, (EMPTY, width - sum(own for _, own in inner))]:
            if parts and part.is_constant and parts[-1][0].is_constant and parts[-1][1] + own <= MAX_CONSTANT:
                parts[-1] = constant(parts[-1][0].detail.ljust(parts[-1][1]) + part.detail), parts[-1][1] + own
            elif own > 0:
                parts.append((part, own))
    while parts and parts[-1][0] is EMPTY:
        parts.pop()
    if len(parts) < 2:
        return parts[0][0] if parts else EMPTY
    return make("fields", tuple(part for part, _ in parts), "text", tuple(width for _, width in parts))


class Contents:
    """Operations that go through each alternative of a content. They remember, so no alternative is done twice."""

    def __init__(self) -> None:
        self._done: dict[Hashable, Term] = {}
        self._depth = 0
        self._left = 0

    def _each(self, key: Hashable, term: Term, action: Callable[[Term], Term], give_up: Callable[[], Term]) -> Term:
        if (found := self._done.get((key, term))) is None:
            self._left = self._left - 1 if self._depth else MAX_ALTERNATIVES
            self._depth += 1
            if self._left < 0:
                found = give_up()
            elif term.op == "ite":
                found = ite(term.args[0], *[self._each(key, part, action, give_up) for part in term.args[1:]])
            else:
                found = action(term)
            self._depth -= 1
            self._done[key, term] = found
        return found

    def cut(self, content: Term, whole: int, start: int, width: int) -> Term:
        if start == 0 and width >= whole:
            return content
        if start == 0 and content.high <= width:
            return content
        return self._each(("cut", start, width), content, lambda part: self._cut(part, start, width), _any_text)

    def _cut(self, content: Term, start: int, width: int) -> Term:
        end = start + width
        if content.op == "fields":
            pieces = []
            for part, (first, last) in zip(content.args, pairwise([0, *accumulate(content.detail)]), strict=True):
                if (size := min(end, last) - max(start, first)) > 0:
                    pieces.append((self.cut(part, last - first, max(start - first, 0), size), size))
            return joined(pieces)
        if content.op == "stored":
            form: NumberForm = content.detail
            if start >= form.width or (start == 0 and width >= form.width):
                return EMPTY if start else content
            if not form.is_digits:
                return _any_text()
            end = min(end, form.width)
            digits = ops.whole(scaled(content.args[0], form.places))
            digits = ops.arithmetic("//", digits, const(10 ** (form.width - end))) if end < form.width else digits
            digits = ops.arithmetic("%", digits, const(10 ** (end - start))) if start else digits
            return stored(digits_form(end - start), digits)
        if content.op == "unknown":
            return _any_text()
        return ops.trimmed(ops.sliced(content.args[0] if content.op == "trimmed" else content, start, end))

    def content_of(self, value: Term, form: NumberForm | None) -> Term:
        """Of a field's value, which is a number or a content."""
        if value.kind == "text":
            return value
        if value.is_number:
            return stored(form, value)
        return self._each(("content", form), value, lambda part: self._content_of(part, form), _any_text)

    def _content_of(self, value: Term, form: NumberForm | None) -> Term:
        return _any_text() if value.kind == "any" else self.content_of(value, form)

    def value_of(self, content: Term, form: NumberForm | None) -> Term:
        """The number, where the content is one in that form. Otherwise the content."""
        if not form:
            return content
        return self._each(("value", form), content, lambda part: _exact_number(part, form) or part, _any_text)

    def number_of(self, value: Term, form: NumberForm) -> Term:
        if value.is_number:
            return value
        return self._each(("number", form), value, lambda part: _number(part, form), form.anything)

    def holds_number(self, value: Term, form: NumberForm | None, width: int) -> Term:
        """IS NUMERIC."""

        def test(part: Term) -> Term:
            if part.is_number or (form and _exact_number(part, form)):
                return unknown("bool") if part.op == "unknown" else TRUE
            if part.op == "stored":
                return const(part.detail.width == width) if part.detail.is_digits else unknown("bool")
            if form and not form.is_digits:
                return FALSE if part is EMPTY and form.storage is Storage.ZONED else unknown("bool")
            return all_digits(part, width)

        return self._each(("numeric", form, width), value, test, _any_test)

    def equal(self, left: Term, right: Term) -> Term:
        if left is right or (left.is_known and right.is_known):
            return ops.equal(left, right)
        if left.is_known or (left.op != "ite" and right.op in ("ite", "fields")):
            left, right = right, left
        return self._each(("equal", right), left, lambda part: self._equal(part, right), _any_test)

    def _equal(self, left: Term, right: Term) -> Term:
        if left.op == "unknown":
            return _any_test()
        if left.op == "fields":
            starts = [0, *accumulate(left.detail)]
            places = zip(left.args, starts, left.detail, strict=False)
            tests = [self.equal(part, self.cut(right, _WIDEST, start, width)) for part, start, width in places]
            return and_(*tests, self.equal(self.cut(right, _WIDEST, starts[-1], _WIDEST), EMPTY))
        if right.op in ("ite", "fields") and not (left.is_known and right.is_known):
            return self._each(("equal", left), right, lambda part: self._equal(part, left), _any_test)
        left, right = (right, left) if right.op == "stored" else (left, right)
        if left.op != "stored":
            return ops.equal(left, right)
        if other := _exact_number(right, left.detail):
            return ops.equal(left.args[0], other)
        return FALSE if right.is_constant and left.detail.is_digits else _any_test()


_WIDEST = 2**31


def _any_text() -> Term:
    return unknown("text")


def _any_test() -> Term:
    return unknown("bool")


def all_digits(content: Term, width: int) -> Term:
    if content.kind != "text" or not content.is_known:
        return _any_test()
    text = content.args[0] if content.op == "trimmed" else content
    return and_(ops.equal(ops.length(text), const(width)), ops.consists_of(text, "0123456789"))


def _exact_number(content: Term, form: NumberForm) -> Term | None:
    if content.is_constant:
        return form.number_in(content.detail) if len(content.detail) <= form.width else None
    if content.op != "stored":
        return None
    own: NumberForm = content.detail
    if own == form:
        return content.args[0]
    is_same_digits = own.is_digits and form.is_digits and own.width == form.width
    return scaled(content.args[0], own.places - form.places) if is_same_digits else None


def _number(value: Term, form: NumberForm) -> Term:
    if value.is_number:
        return value
    if exact := _exact_number(value, form):
        return exact
    if not (form.is_digits and value.kind == "text" and value.is_known):
        return form.anything()
    text = value.args[0] if value.op == "trimmed" else value
    return ite(all_digits(value, form.width), plain(scaled(ops.whole(text), -form.places)), form.anything())


def is_printable(content: Term) -> Term:
    """Trimmed texts are in the order of their padded forms only if no character comes before the space."""
    if content.op == "ite":
        return ite(content.args[0], *map(is_printable, content.args[1:])) if content.size < 200 else _any_test()
    return const(content.detail.isprintable()) if content.is_constant else const(content.is_known)
