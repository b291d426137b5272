"""Shortens terms by narrowing the inputs to those that take the same way as a witness.

Each step is an implication: under the facts gathered so far, the short term equals the long one. The witness only picks
the facts, so a poor one costs generality and never truth.
"""

from collections.abc import Sequence

from modernize.engine.extraction.facts import Assumptions
from modernize.engine.extraction.outputs import Output
from modernize.engine.solver.witnesses import UNKNOWN, Witness
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.terms import TRUE, ZERO, Term, const, not_, walk

MAX_SIMPLIFIED = 250
"""The largest term that is tried whole before it is taken apart."""
MAX_SIZE, MAX_FACTS = 70, 40
"""A proof gives up at a larger term or at more facts, since its rule would be too long to keep."""

Way = list[tuple[Term, bool]]


class NoProof(Exception):
    """It rests on something unknown, or would be too long to read."""


def ways_to_outputs(outputs: Sequence[Output], witness: Witness) -> dict[Term, tuple[Output, Way]]:
    """The terms that end up as an output for this witness, each with the choices that take it there."""
    found: dict[Term, tuple[Output, Way]] = {}
    for output in outputs:
        term, way = output.term, Way()
        while term.args and len(way) < 12:
            found.setdefault(term, (output, way))
            if term.op == "mark":
                term = term.args[0]
            elif term.op == "ite" and (holds := witness(term.args[0])) is not UNKNOWN:
                term, way = term.args[1 if holds else 2], [*way, (term.args[0], holds)]
            else:
                break
    return found


class Proof:
    """Gathers the facts under which an output's term has a short form, following the way that one witness takes."""

    def __init__(self, witness: Witness, limit: int, named: dict[Term, tuple[Output, Way]], barred: Output) -> None:
        """A term up to the `limit` is kept whole. A longer one may go by the name of an output, but not `barred`."""
        self.facts = Assumptions()
        self.narrowings = 0
        """How often it took one of several ways."""
        self._witness = witness
        self._limit = limit
        self._named = named
        self._barred = {barred}
        self._names: dict[Output, Term] = {}
        self._done: dict[Term, Term] = {}

    def establish(self, test: Term, wanted: bool = True) -> None:
        """Adds facts from which it follows."""
        if self._witness(test) is not wanted or len(self.facts.tests) > MAX_FACTS:
            raise NoProof
        if test.is_constant or test in self._done:
            return
        if test.op in ("mark", "not"):
            self.establish(test.args[0], wanted != (test.op == "not"))
        elif test.op in ("and", "or") and (test.op == "and") == wanted:
            for part in test.args:
                self.establish(part, wanted)
        elif kept := self._kept(test, 2 * self._limit + 4):
            self.facts.add(kept if wanted else not_(kept))
        elif test.op in ("and", "or"):
            self._establish_one([part for part in test.args if self._witness(part) is wanted], wanted)
        elif test.op == "ite":
            self.establish(self._taken(test), wanted)
        else:
            short = self._from_parts(test)
            self.facts.add(short if wanted else not_(short))
        self._done[test] = const(wanted)

    def attempt(self, test: Term, wanted: bool) -> bool:
        """Establishes it, or leaves the facts as they were."""
        count, done = len(self.facts.tests), self._done
        self._done = dict(done)
        try:
            self.establish(test, wanted)
        except NoProof:
            self.facts.keep_first(count)
            self._done = done
            return False
        return True

    def _establish_one(self, tests: list[Term], wanted: bool) -> None:
        self.narrowings += 1
        likeliest = sorted(tests, key=lambda test: (test not in self._done, test.size))[:3]
        if not any(self.attempt(test, wanted) for test in likeliest):
            raise NoProof

    def as_it_stands(self, term: Term) -> Term | None:
        """The short form of a term, if it needs no further fact."""
        count, done, narrowings = len(self.facts.tests), dict(self._done), self.narrowings
        named, self._named = self._named, {}
        try:
            short = self.shorten(term)
        except NoProof:
            short = None
        is_free = len(self.facts.tests) == count
        self.facts.keep_first(count)
        self._done, self._named, self.narrowings = done, named, narrowings
        return short if short and is_free and short.size <= self._limit and short.op != "output" else None

    def shorten(self, term: Term, limit: int | None = None) -> Term:
        """A short term that equals it under the facts."""
        if term.is_constant:
            return term
        if term not in self._done:
            self._done[term] = self._shorten(term, self._limit if limit is None else limit)
        return self._done[term]

    def _shorten(self, term: Term, limit: int) -> Term:
        if kept := self._kept(term, limit):
            return kept
        if term in self._named and self._named[term][0] not in self._barred:
            return self._by_name(term)
        if term.op in ("mark", "ite"):
            return self.shorten(term.args[0] if term.op == "mark" else self._taken(term), limit)
        if term.kind == "bool":
            self.establish(term, self._witness(term) is True)
            return const(self._witness(term))
        return self._from_parts(term)

    def _by_name(self, term: Term) -> Term:
        output, way = self._named[term]
        # The output equals the term only on that way, so it cannot vouch for the way.
        self._barred.add(output)
        try:
            for test, holds in way:
                self.establish(test, holds)
        finally:
            self._barred.remove(output)
        if output not in self._names:
            name = self._names[output] = Term("output", (), output.source, term.kind)
            if output.term.is_number and term.is_number:
                name.like(output.term)
        return self._names[output]

    def _taken(self, choice: Term) -> Term:
        holds, known = self._witness(choice.args[0]) is True, len(self.facts.tests)
        self.establish(choice.args[0], holds)
        self.narrowings += len(self.facts.tests) > known
        return choice.args[1 if holds else 2]

    def _from_parts(self, term: Term) -> Term:
        if term.op not in ops.MEANINGS:
            raise NoProof
        short = ops.rebuilt(term, [self.shorten(part) for part in term.args])
        if not short.is_known or short.size > MAX_SIZE:
            raise NoProof
        for need in _needs(short, is_whole=False):
            self.facts.add(need)
        if short.op == "trimmed" and str(self._witness(term.args[0])).endswith(" "):
            raise NoProof
        return short

    def _kept(self, term: Term, limit: int) -> Term | None:
        if term.size > MAX_SIMPLIFIED:
            return None
        before = self.facts.work
        short = self.facts.simplify(term)
        self._witness.meter.spent += self.facts.work - before
        if not short.is_known or short.size > max(limit, 1):
            return None
        needs = [self.facts.simplify(need) for need in _needs(short, is_whole=True)]
        if not all(self._witness(need) is True for need in needs):
            return None
        for need in needs:
            self.facts.add(need)
        return short


def _needs(term: Term, *, is_whole: bool) -> list[Term]:
    """What must hold for the written term to have a value, and the right one. Inner needs come first."""
    needs: list[Term] = []
    parts = walk(term) if is_whole else [term]
    for part in reversed(parts):
        if part.op == "input":
            needs.insert(0, part.detail.exists)
        elif part.op in ("/", "//", "%"):
            needs.append(ops.compare("!=", part.args[1], ZERO))
        elif part.op == "trimmed":
            needs.append(not_(ops.method("endswith", part.args[0], const(" "))))
        elif part.op == "int" and part.args[0].kind == "text":
            needs.append(ops.is_digits(part.args[0]))
    return [need for need in needs if need is not TRUE]
