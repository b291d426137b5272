"""The values among which the solver chooses for an input that is no number: above all, what it is compared with."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from random import Random

from modernize.engine.solver.witnesses import UNKNOWN, Witness
from modernize.engine.values.patterns import random_match
from modernize.engine.values.simplest import simplest
from modernize.formats.domains import Choice, Domain, Scale, Strings
from modernize.formats.values import Value
from modernize.languages.symbolic.terms import Term

_MOST_CANDIDATES = 24
"""For one input. Comparing two inputs costs the product of theirs."""
_MOST_STEPS = 4000
"""Of following wanted texts down to the inputs. The nearest comparisons come first, so the rest matter least."""
_MOST_NUMBERS = 8
"""Constants that a length, or a number spelled in a text, is tried at."""
_LONGEST_TEXT = 300
_ORDERINGS = ("<", "<=")
_PASSED_ON = ("mark", "as", "trimmed", "strip", "upper", "lower")


class Candidates:
    """Follows what each comparison of texts wants down through slices, choices and the like, to the inputs."""

    def __init__(self, terms: list[Term], start: Witness, is_free: Callable[[Term], bool], random: Random) -> None:
        """`terms` are all those that depend on a free input, the nearest to the goals first."""
        self._start = start
        self._is_free = is_free
        self._random = random
        self._wanted: defaultdict[Term, dict[Value, None]] = defaultdict(dict)
        self._followed: set[tuple[Term, str]] = set()
        constants = (part.detail for term in terms for part in term.args if part.is_constant and part.kind == "int")
        self._numbers = list(dict.fromkeys(constants))[:_MOST_NUMBERS]
        for term in terms:
            self._note(term)
        # What one input may become, an input that is compared with it may have to become too.
        for term in terms:
            if term.op == "==" and all(map(is_free, term.args)):
                self._note(term)
        start.meter.spent += len(self._followed)

    def of(self, leaf: Term) -> list[Value]:
        """Its value in the start comes first."""
        now = self._start(leaf)
        if leaf.op == "unknown":
            return [now, not now]
        domain: Domain = leaf.detail.domain
        wanted = list(self._wanted[leaf])[:_MOST_CANDIDATES]
        if isinstance(domain, Choice):
            others = list(domain.values)
            others = self._random.sample(others, min(len(others), _MOST_CANDIDATES))
        else:
            others = [simplest(domain), *self._unrelated(domain)]
        return list(dict.fromkeys([now, *wanted, *others]))

    def _unrelated(self, domain: Domain) -> Iterable[Value]:
        if not isinstance(domain, Strings):
            return ()
        if domain.pattern:
            return filter(domain.holds, [random_match(domain.pattern, self._random, 1) for _ in range(2)])
        return filter(domain.holds, [self._random.choice("ABQXZ") * max(domain.shortest, 1)])

    def _note(self, term: Term) -> None:
        op, args = term.op, term.args
        if op == "len" and isinstance(text := self._start(args[0]), str):
            for length in (each for each in self._near_numbers() if 0 <= each <= _LONGEST_TEXT):
                self._aim(args[0], text.ljust(length, text[-1:] or "1")[:length])
        elif op == "int" and args[0].kind == "text":
            width = int(min(args[0].high, Decimal(_LONGEST_TEXT)))
            for number in self._near_numbers():
                self._aim(args[0], str(number).zfill(width if width == args[0].high else 0))
        elif op in ("startswith", "endswith", "in"):
            whole, part = reversed(args) if op == "in" else args
            for wanted in self._texts_of(part):
                self._aim(whole, wanted)
                if isinstance(text := self._start(whole), str):
                    kept = text[: -len(wanted)] + wanted if op == "endswith" else wanted + text[len(wanted) :]
                    self._aim(whole, kept)
            for wanted in self._texts_of(whole) if op == "in" else ():
                self._aim(part, wanted[:1])
        elif (op == "==" or op in _ORDERINGS) and not any(part.is_number for part in args):
            for own, other in (args, args[::-1]):
                for wanted in self._texts_of(other) if self._is_free(own) else ():
                    self._aim(own, wanted, is_ordered=op != "==")

    def _near_numbers(self) -> list[int]:
        return list(dict.fromkeys([*(each + step for step in (0, 1, -1) for each in self._numbers), 1, 0]))

    def _texts_of(self, term: Term) -> list[str]:
        while term.op in ("mark", "trimmed"):
            term = term.args[0]
        values = [self._start(term), *sorted(term.options or (), key=repr), *self._wanted.get(term, ())]
        return [each for each in dict.fromkeys(values) if isinstance(each, str)][:_MOST_CANDIDATES]

    def _aim(self, term: Term, wanted: str, *, is_ordered: bool = False) -> None:
        if not self._is_free(term) or (term, wanted) in self._followed or len(self._followed) > _MOST_STEPS:
            return
        if term.op == "input":
            self._wanted[term].update(dict.fromkeys(_forms(term.detail.domain, wanted, is_ordered=is_ordered)))
            return
        self._followed.add((term, wanted))
        for part, text in self._parts_for(term, wanted):
            self._aim(part, text, is_ordered=is_ordered)

    def _parts_for(self, term: Term, wanted: str) -> Iterator[tuple[Term, str]]:
        """What an operand could be for the term to come out as wanted."""
        op, args = term.op, term.args
        if op == "ite":
            yield from ((args[1], wanted), (args[2], wanted))
        elif op == "strip" and args[1:] and args[1].is_constant and not wanted:
            yield args[0], args[1].detail[-1:] * int(min(args[0].high, Decimal(_MOST_NUMBERS)))
            yield args[0], ""
        elif op in _PASSED_ON:
            yield args[0], wanted
        elif op == "slice":
            # The latest candidate may hold what another slice of the same text has to be.
            for text in [self._start(args[0]), *list(self._wanted.get(args[0], ()))[-1:]]:
                if isinstance(text, str):
                    yield args[0], _spliced(text, args[1].detail, args[2].detail, wanted)
        elif op == "concat":
            yield from self._pieces(args, wanted)

    def _pieces(self, parts: tuple[Term, ...], wanted: str) -> Iterator[tuple[Term, str]]:
        """Each part takes the text up to the constant after it, or else as much as it has in the start."""
        for part, following in zip(parts, (*parts[1:], None), strict=True):
            now = self._start(part)
            if now is UNKNOWN:
                return
            length = len(now)
            if self._is_free(part) and not following:
                length = len(wanted)
            elif self._is_free(part) and following and following.is_constant and following.detail in wanted:
                length = wanted.index(following.detail)
            yield part, wanted[:length]
            wanted = wanted[length:]


def _spliced(text: str, start: int, stop: int | None, piece: str) -> str:
    """The text, changed so that this slice of it is the piece."""
    if start < 0:
        return text[:start] + piece + (text[stop:] if stop and stop < 0 else "")
    is_short = stop is None or len(piece) < stop - start
    return text[:start].ljust(start, "0") + piece + ("" if is_short else text[stop:])


def _forms(domain: Domain, wanted: str, *, is_ordered: bool) -> list[Value]:
    """The text as the domain holds it and, where it is a bound, with its neighbours."""
    if isinstance(domain, Scale):
        if (units := domain.units(wanted)) is None:
            return []
        days = (units, units + 1, units - 1) if is_ordered else (units,)
        return [domain.value(each) for each in days if domain.spans(each)]
    spellings = (wanted, wanted.lower(), wanted.upper())
    found = [each for each in spellings if domain.holds(each)][:1]
    if is_ordered:
        later = (wanted + "A", wanted[:-1] + chr(min(ord(wanted[-1:] or " ") + 1, ord("~"))))
        found += filter(domain.holds, (wanted[:-1], *later))
    return found
