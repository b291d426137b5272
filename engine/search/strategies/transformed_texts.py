"""Meets a comparison of a text that the code has changed first, and finds the other inputs that it changes alike."""

import string
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import EQUAL, PATTERN, Observation, Site
from modernize.engine.search.operand_sources import (
    OperandSources,
    Span,
    changes_for,
    folded,
    is_private,
    separators_among,
    widened,
)
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.trees import Part, general, leaves_of
from modernize.formats.domains import Strings
from modernize.formats.values import Value

_LOOKS, _LOOKS_IF_UNMET = 4, 10
"""At one comparison, each from another case. One that so many do not meet most likely reads no input."""
_GOALS_IN_A_LOOK, _CASES_FOR_A_GOAL = 24, 3
_TRACER_LENGTH = 16
"""A shorter text is lengthened to this, so that a slice from its middle is not empty."""
_PARTS, _MOST_SEPARATED = (2, 3, 4), 120
"""The numbers of parts that each separator is tried with, and such cases in all."""
_MOST_ALPHABETS, _LONGEST_ALPHABET = 24, 64
"""Fields that the characters of the source's constants are run through, and how many characters. A run takes as many
as the operand has."""
_ATTEMPTS = 4
"""At a text for a field with a pattern."""


@dataclass
class _Conversion:
    """An operand that comes from one span, and what the code has been seen to turn single characters into."""

    value: Value
    site: Site
    operand: str
    span: Span
    wanted: list[str]
    sources: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """For a character of the operand, the others that become it."""


class TransformedTexts(Strategy):
    """Fills a case's texts with characters that are easy to find again, and sees where in each operand they turn up."""

    name = "transformed-texts"
    weight = 12

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._keys = context.observer.sites_of("key")
        self._unexplored: list[CorpusEntry] = []
        self._looks: Counter[Site] = Counter()
        texts = context.sampler.hints.texts
        self._separators = separators_among(texts)
        # A list of codes has few characters that no other constant has, and a table of conversions has many.
        uses = Counter(character for text in texts for character in dict.fromkeys(text) if character.isprintable())
        self._alphabet = sorted(uses, key=uses.__getitem__)[:_LONGEST_ALPHABET]
        self._separated: set[tuple[str, ...]] = set()
        self._converted: set[tuple[tuple[str, ...], int, int]] = set()
        self._later: deque[Proposal] = deque()

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        if entry.new_features and not entry.observation.unusual:
            self._unexplored.append(entry)
        return ()

    def propose(self) -> Iterator[Proposal]:
        if not self.corpus.cases:
            return
        while self._unexplored:
            if found := list(self._look(self._unexplored.pop())):
                yield from found
                return
        yield from [self._later.popleft()] if self._later else self._look(self.corpus.pick())

    def _look(self, base: CorpusEntry) -> Iterator[Proposal]:
        sites = {
            site
            for site, flags, _, right in base.observation.texts
            if self._looks[site] < (_LOOKS if self._is_met(site, right) else _LOOKS_IF_UNMET)
            and not (flags & PATTERN or site in self._keys)
        }
        if not sites and not base.new_features:
            return
        leaves = [leaf for leaf in leaves_of(self.domain, base.value) if isinstance(leaf.domain, Strings)]
        self._separate(base, leaves)
        if not sites:
            return
        is_first = not all(map(self._looks.__getitem__, sites))
        self._looks.update(sites)
        yield from self._inverted(base.value, sites, base.observation)
        matched = [right.decode(errors="ignore") for _, flags, _, right in base.observation.texts if flags & EQUAL]
        # Fields that agree, such as a key in two files, go on agreeing.
        chosen = {leaf.value or leaf.path: leaf for leaf in leaves if is_first or self.random.random() < 0.5}
        tracers = {key: self._tracer(leaf, matched) for key, leaf in chosen.items()}
        traced = ((leaf, tracers.get(leaf.value or leaf.path)) for leaf in leaves)
        changes = {leaf.path: tracer for leaf, tracer in traced if leaf.domain.holds(tracer)}
        for value, _ in self.changed(base.value, changes) if changes else ():
            yield Proposal(value, partial(self._inverted, value, sites, are_traced=True))

    def _is_met(self, site: Site, right: bytes) -> bool:
        return bool(self.corpus.hits[self.context.observer.text_goal(site, right)])

    def _tracer(self, leaf: Part, matched: list[str]) -> Value:
        """A text of distinct characters, with the separators and the constants that got the case this far."""
        domain, text = leaf.domain, leaf.value
        assert isinstance(domain, Strings)
        kept = {at + n for each in matched if (at := folded(text).find(folded(each))) >= 0 for n in range(len(each))}
        letters, digits = (
            cycle(self.random.sample(each, len(each))) for each in (string.ascii_lowercase, string.digits)
        )

        def other(character: str) -> str:
            if character.isalpha() or not (character.isascii() and character.isprintable()):
                return next(letters).upper() if character.isupper() else next(letters)
            return next(digits) if character.isdigit() else character

        length = len(text)
        if len(kept) < len(text) or not text or self.random.random() < 0.5:
            length = max(length, min(domain.longest or _TRACER_LENGTH, _TRACER_LENGTH))
        filled = text.ljust(length, text[-1] if text[-1:].isalnum() else "A")
        tracer = "".join(each if at in kept else other(each) for at, each in enumerate(filled))
        if domain.holds(tracer) or domain.holds(tracer := tracer[: len(text)]):
            return tracer
        return max((self.context.sampler.value(domain) for _ in range(_ATTEMPTS)), key=len)

    def _inverted(
        self, value: Value, sites: set[Site], seen: Observation, *, are_traced: bool = False
    ) -> Iterator[Proposal]:
        compared: defaultdict[bytes, list[tuple[Site, bytes]]] = defaultdict(list)
        for site, _, left, right in seen.texts:
            if site in sites and not is_private(right, self.context.private):
                compared[left].append((site, right))
        leaves = leaves_of(self.domain, value)
        self.random.shuffle(leaves)
        sources = OperandSources(leaves)
        for left, goals in compared.items():
            operand = left.decode(errors="ignore")
            spans = sources.spans(operand)
            unmet = dict.fromkeys(
                right.decode(errors="ignore") for site, right in goals if not self._is_met(site, right)
            )
            for wanted in self.random.sample(list(unmet), min(len(unmet), _GOALS_IN_A_LOOK)):
                backwards = changes_for(sources.spans(operand[::-1]), operand[::-1], wanted[::-1])
                for changes in islice(changes_for(spans, operand, wanted) if spans else backwards, _CASES_FOR_A_GOAL):
                    yield from self.changed(value, changes)
            if are_traced and operand and left not in self.context.observer.constants:
                every = list(dict.fromkeys(right.decode(errors="ignore") for _, right in goals))
                # Where every character is converted, only its length tells which field an operand was.
                alike = (leaf for leaf in leaves if isinstance(leaf.value, str) and len(leaf.value) == len(operand))
                wholes = (Span(leaf, 0, len(operand), 0, len(operand)) for leaf in alike)
                for span in [widened(spans, operand)] if spans else islice(wholes, 2):
                    self._run_alphabet(_Conversion(value, goals[0][0], operand, span, every))

    def _separate(self, base: CorpusEntry, leaves: list[Part]) -> None:
        """Code that splits a text may compare nothing until it has the right number of parts."""
        for leaf in leaves:
            name = general(leaf.path)
            if name in self._separated or len(self._separated) * len(self._separators) * len(_PARTS) > _MOST_SEPARATED:
                continue
            self._separated.add(name)
            for separator in self._separators:
                for count in _PARTS:
                    texts = (separator.join(parts[:count]) for parts in (("ab", "cd", "ef", "gh"), "ABCD", "1234"))
                    for text in islice(filter(leaf.domain.holds, texts), 1):
                        self._later.extendleft(self.changed(base.value, {leaf.path: text}))

    def _run_alphabet(self, conversion: _Conversion) -> None:
        leaf, start, stop, *_ = span = conversion.span
        key, width = (general(leaf.path), start, stop), len(conversion.operand)
        if key in self._converted or len(self._converted) >= _MOST_ALPHABETS or stop - start != width:
            return
        self._converted.add(key)
        before, own, after = span.text[:start], span.text[start:stop], span.text[stop:]
        # Letters and digits go apart from the others, which may be taken out and so move the rest.
        for is_plain in (True, False) if isinstance(leaf.domain, Strings) else ():
            alphabet = [each for each in self._alphabet if each.isalnum() is is_plain]
            alphabet = [each for each in alphabet if leaf.domain.holds(before + each + own[1:] + after)]
            for first in range(0, len(alphabet), width):
                chunk = "".join(alphabet[first : first + width])
                if leaf.domain.holds(text := before + chunk + own[len(chunk) :] + after):
                    follow_up = partial(self._note_conversions, conversion, chunk)
                    self._later += self.changed(conversion.value, {leaf.path: text}, follow_up)

    def _note_conversions(self, conversion: _Conversion, chunk: str, seen: Observation) -> Iterator[Proposal]:
        lefts = (left.decode(errors="ignore") for site, _, left, _ in seen.texts if site == conversion.site)
        operand = next((each for each in lefts if len(each) == len(conversion.operand)), "")
        pairs = [(given, got) for given, got in zip(chunk, operand, strict=False) if folded(given) != folded(got)]
        for given, got in pairs:
            conversion.sources[got].append(given)
        for wanted in conversion.wanted[:_GOALS_IN_A_LOOK]:
            disguises = [wanted.replace(got, given) for given, got in pairs if got in wanted]
            if disguises:
                disguises.append("".join(conversion.sources.get(each, [each])[0] for each in wanted))
            for text in dict.fromkeys(disguises):
                for changes in islice(changes_for([conversion.span], conversion.operand, text), 2):
                    yield from self.changed(conversion.value, changes)
