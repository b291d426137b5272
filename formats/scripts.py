"""A script: a few lines that call a library. Each line is a tree of terms, so that it can be changed and shrunk."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from modernize.formats.values import Value

LITERALS = {"none": type(None), "bool": bool, "int": int, "float": float, "str": str, "bytes": bytes, "unicode": str}
"""Their label is the value. `unicode` is a text that Python 2 must not get as bytes."""
TEXTS = ("str", "unicode")
COLLECTIONS = ("list", "tuple", "set", "dict")
MOST_LINES = 200


class Term(NamedTuple):
    """An expression or a statement.

    Besides literals and collections, the kinds are these, with their labels and parts:

    name      "module:attribute", with no module for a built-in
    result    the number of an earlier line
    call      parts: what is called, then its arguments, of which a `keyword` has its name for a label
    member    the attribute's name; part: its owner
    index     parts: the owner, and a key or a `slice` of three parts
    operator  its sign; one part or two
    pair      parts: a key and its value, in a dict
    assign    parts: a member or an index, and the value
    delete    part: a member or an index
    source    text that is never changed, in which `{0}` stands for the first part
    any       only in an example: the name of a class, any instance of which will do
    """

    kind: str
    label: Value = None
    parts: tuple["Term", ...] = ()

    def walk(self) -> Iterator["Term"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def mapped(self, change: Callable[["Term"], "Term"]) -> "Term":
        """With the change made to each term in it, the inner ones first."""
        if not self.parts:
            return change(self)
        return change(Term(self.kind, self.label, tuple([part.mapped(change) for part in self.parts])))

    def places(self, place: "TermPlace" = ()) -> Iterator[tuple["TermPlace", "Term"]]:
        yield place, self
        for number, part in enumerate(self.parts):
            yield from part.places((*place, number))

    def with_parts(self, parts: Iterable["Term"]) -> "Term":
        return Term(self.kind, self.label, tuple(parts))

    def with_at(self, place: "TermPlace", new: "Term") -> "Term":
        if not place:
            return new
        at, parts = place[0], self.parts
        return self.with_parts((*parts[:at], parts[at].with_at(place[1:], new), *parts[at + 1 :]))

    def uses(self) -> list[int]:
        """The lines whose results it takes."""
        return list(dict.fromkeys([each.label for each in self.walk() if each.kind == "result"]))


TermPlace: TypeAlias = tuple[int, ...]
Script: TypeAlias = tuple[Term, ...]

NONE = Term("none")
_KIND_OF_TYPE = {kind_of_value: kind for kind, kind_of_value in reversed(LITERALS.items())}


def literal(value: Value) -> Term:
    return Term(_KIND_OF_TYPE[type(value)], value)


def call(callee: Term | str, *arguments: Term) -> Term:
    return Term("call", None, (Term("name", callee) if isinstance(callee, str) else callee, *arguments))


def subject_of(line: Term) -> Term:
    """The name or the member that a line calls, reads or sets. Else the line itself."""
    return line.parts[0] if line.kind in ("call", "assign", "delete") else line


def size_of(script: Script) -> int:
    """In lines, of which a long text counts as several."""
    texts = (term.label for line in script for term in line.walk() if term.kind in (*TEXTS, "bytes"))
    return len(script) + sum(map(len, texts)) // 40


def renumbered(term: Term, numbers: Mapping[int, int]) -> Term:
    return term.mapped(lambda each: Term("result", numbers[each.label]) if each.kind == "result" else each)


def only(script: Sequence[Term], kept: Iterable[int]) -> Script:
    """Those lines, in that order, less any that takes the result of one which is not before it."""
    numbers: dict[int, int] = {}
    lines: list[Term] = []
    for number in kept:
        if all(used in numbers for used in script[number].uses()):
            lines.append(renumbered(script[number], numbers))
            numbers[number] = len(lines) - 1
    return tuple(lines)


def with_sources(script: Sequence[Term], wanted: Collection[int]) -> list[int]:
    """Those lines, and all whose results they need."""
    found, pending = set(wanted), list(wanted)
    while pending:
        new = set(script[pending.pop()].uses()) - found
        found |= new
        pending += new
    return sorted(found)


def connected(script: Sequence[Term]) -> list[list[int]]:
    """The groups of lines that share objects. A line that only writes a file goes with the next."""
    groups: list[set[int]] = []
    for number, line in enumerate(script):
        linked = {*line.uses(), *([number - 1] if number and writes_a_file(script[number - 1]) else ())}
        joined = [group for group in groups if not group.isdisjoint(linked)]
        groups = [group for group in groups if group.isdisjoint(linked)]
        groups.append({number}.union(*joined))
    return [sorted(group) for group in groups]


def writes_a_file(line: Term) -> bool:
    callee = subject_of(line)
    return callee.kind == "member" and subject_of(callee.parts[0]) == Term("name", ":open")
