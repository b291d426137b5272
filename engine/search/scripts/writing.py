"""Writes the lines that call one callee: it gets the objects that those need, and fills in the arguments."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from modernize.engine.search.scripts.holdings import Holding, Holdings
from modernize.engine.search.scripts.varying import BEYOND_ASCII, Varier
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.scripts import TEXTS, Script, Term, call, literal, renumbered
from modernize.languages.library import Callee, Library, Parameter

_ANY_FUNCTION = Term("source", "lambda *x: x[0]")
_ENVIRONMENT = Term("name", "os:environ")
_GUESSES = (
    literal(1),
    literal("a"),
    Term("list", None, (literal(1),)),
    Term("list", None, (literal("a"),)),
    literal(0.5),
    Term("dict", "any", (Term("pair", None, (literal("a"), literal(1))),)),
    _ANY_FUNCTION,
    call("datetime:date", literal(2024), literal(2), literal(29)),
    literal(b"a"),
)
"""For a parameter of which nothing is known. Each is kept to until the legacy side has only ever refused it."""
_REFUSALS_OF_A_GUESS = 3
_DEEPEST_MAKING, _MOST_LINES = 3, 45
_SHARE_AT_HAND, _SHARE_MADE_ANEW = 0.45, 0.3
"""Of the objects that a call needs: those that the script has already, and those for which a constructor is called."""
_KEYS = ("int", *TEXTS)
_SHARE_OF_KNOWN_KEYS, _SHARE_GIVEN_BEFORE, _LINES_LOOKED_BACK = 0.6, 0.15, 4
_SHARE_NAMED, _SHARE_BY_KEYWORD, _SHARE_WITH_A_SETTING = 0.15, 0.2, 0.4
_SHARE_BEYOND_ASCII, _SHARE_AFTER_A_WAIT = 0.07, 0.12
_WAITS = (1, 2, 3, 10, 61, 3601, 86401)
_ESCAPE = re.compile(r"\\\d{3}|\\[xu][0-9a-f]{2,4}|%[0-9A-F]{2}|&#\d+;")
_SHORT_TEXT = 80
_SETTINGS = ("1", "0", "7", "true", "a", "")


@dataclass
class Draft:
    """A script in the making."""

    lines: list[Term] = field(default_factory=list)
    held: list[tuple[str, Term]] = field(default_factory=list)
    """Its objects, each with its class."""
    guesses: list[tuple[int, Parameter]] = field(default_factory=list)
    """The parameters whose types were guessed, each with its line."""
    boldness: float = 0.5
    """The chance that an argument is not just an example."""

    @property
    def script(self) -> Script:
        return tuple(self.lines)

    def add(self, line: Term) -> Term:
        if len(self.lines) >= _MOST_LINES:
            raise OutsideDomainError
        self.lines.append(line)
        return Term("result", len(self.lines) - 1)

    def take(self, holding: Holding) -> Term:
        numbers = {number: len(self.lines) + number for number in range(len(holding.script))}
        for line in holding.script:
            self.add(renumbered(line, numbers))
        self.held.append((holding.kind, renumbered(holding.term, numbers)))
        return self.held[-1][1]


class Writer:
    """Its methods raise OutsideDomainError where an object cannot be had."""

    def __init__(self, library: Library, holdings: Holdings, sampler: Sampler) -> None:
        self._library = library
        self._holdings = holdings
        self._random = sampler.random
        self.varier = Varier(sampler)
        self._constructors: defaultdict[str, list[Callee]] = defaultdict(list)
        for callee in (each for each in library.callees if each.form == "constructor"):
            for kind in dict.fromkeys(library.lineage.get(callee.owner, ())):
                self._constructors[kind].append(callee)
        self._refusals: Counter[Parameter] = Counter()
        self._settled: set[Parameter] = set()
        self._telling: list[str] = []

    def learn_of_a_difference(self, line: Term) -> None:
        """An escape that one function of a port gets wrong, others often do too."""
        texts = (each.label for each in line.walk() if each.kind in TEXTS and len(each.label) < _SHORT_TEXT)
        self._telling += [each for text in texts for each in _ESCAPE.findall(text) if each not in self._telling]

    def learn_of_a_guess(self, parameter: Parameter, *, was_refused: bool) -> None:
        if not was_refused:
            self._settled.add(parameter)
        elif parameter not in self._settled and self._random.random() < 0.7:
            # By chance, so that two parameters of one call do not go through their guesses in step.
            self._refusals[parameter] += 1

    def write(self, draft: Draft, callee: Callee, receiver: Term | None = None, depth: int = 0) -> Term:
        """Gives the result."""
        if not callee.reference and receiver is None:
            receiver = self.instance(draft, callee.owner, depth, callee)
        if self._library.reads_the_clock and draft.lines and self._random.random() < _SHARE_AFTER_A_WAIT:
            draft.add(call("time:sleep", literal(self._random.choice(_WAITS))))
        if callee.settings and self._random.random() < _SHARE_WITH_A_SETTING:
            setting = (literal(self._random.choice(each)) for each in (callee.settings, _SETTINGS))
            draft.add(Term("assign", None, (Term("index", None, (_ENVIRONMENT, next(setting))), next(setting))))
        guessed: list[Parameter] = []
        result = draft.add(callee.line(receiver, self._arguments(draft, callee, guessed, depth)))
        draft.guesses += [(result.label, each) for each in guessed]
        if callee.form == "constructor":
            draft.held.append((callee.owner, result))
        return result

    def instance(self, draft: Draft, kind: str, depth: int, wanted: Callee | None = None) -> Term:
        """`wanted` is a member that it has to have, and that a subclass may have replaced."""
        random, library = self._random, self._library

        def fits(own: str) -> bool:
            return kind in library.lineage.get(own, ()) and (not wanted or wanted in library.members.get(own, ()))

        at_hand = [term for own, term in draft.held if fits(own)]
        if at_hand and random.random() < _SHARE_AT_HAND:
            return random.choice(at_hand)
        picked = (self._holdings.pick(kind) for _ in range(4))
        holding = next((each for each in picked if each and fits(each.kind)), None)
        makers = [each for each in self._constructors[kind] if fits(each.owner)] if depth < _DEEPEST_MAKING else []
        if makers and (not holding or random.random() < _SHARE_MADE_ANEW):
            return self.write(draft, random.choice(makers), None, depth + 1)
        if not holding:
            raise OutsideDomainError
        return draft.take(holding)

    def _arguments(self, draft: Draft, callee: Callee, guessed: list[Parameter], depth: int) -> list[Term]:
        random, arguments, by_keyword = self._random, [], False
        optional = sum(each.is_optional for each in callee.parameters)
        share_given = draft.boldness * min(1, 2.5 / (optional + 1)) + 0.15
        for parameter in callee.parameters:
            if parameter.passing == "options":
                taken = {each.name for each in callee.parameters}
                options = random.sample(
                    parameter.examples, min(random.choice((0, 0, 1, 1, 2)), len(parameter.examples))
                )
                for option in {each.label: each for each in options if each.label not in taken}.values():
                    arguments.append(self._with_objects(draft, self._changed(draft, option, ()), depth))
                continue
            count = 1
            if parameter.passing == "rest":
                count = 0 if by_keyword else random.choice((0, 1, 2, 2, 3))
            elif parameter.is_optional and not callee.pattern and random.random() > share_given:
                count, by_keyword = 0, True
            elif by_keyword and parameter.passing == "position":
                count = 0
            elif parameter.is_optional and parameter.passing == "either" and callee.form != "setter":
                # Callers name such an argument, so its name is a part of the interface.
                by_keyword |= not callee.pattern and random.random() < _SHARE_BY_KEYWORD
            guessed += [parameter] * (parameter.is_guessed and count > 0)
            for _ in range(count):
                value = self._related(draft, callee, parameter, self.value(draft, parameter, depth))
                is_named = by_keyword or parameter.passing == "keyword"
                arguments.append(Term("keyword", parameter.name, (value,)) if is_named else value)
        return arguments

    def _related(self, draft: Draft, callee: Callee, parameter: Parameter, value: Term) -> Term:
        """Or one in its place that an earlier line was given, as a key must be, or that the code names."""
        random = self._random
        is_a_key = bool(callee.pattern) and parameter is callee.parameters[0]
        if value.kind in _KEYS and random.random() < (_SHARE_OF_KNOWN_KEYS if is_a_key else _SHARE_GIVEN_BEFORE):
            earlier = [each for line in draft.lines[-_LINES_LOOKED_BACK:] for each in line.walk() if each.kind in _KEYS]
            return random.choice([each for each in earlier if each.kind == value.kind or is_a_key] or [value])
        named = (self._library.texts, _SHARE_NAMED * 2), (callee.texts, _SHARE_NAMED)
        for texts, share in (*named, (self._telling, _SHARE_NAMED), (BEYOND_ASCII, _SHARE_BEYOND_ASCII)):
            if value.kind in TEXTS and texts and random.random() < share:
                return self.varier.holding(value, random.choice(texts))
        return value

    def use_a_function(self, draft: Draft, function: Term) -> None:
        """For one that a call has returned. It may be a decorator, and nothing tells what it takes."""
        random, members = self._random, self._library.members_of_functions
        if random.random() < 0.5:
            function = draft.add(call(function, _ANY_FUNCTION))
        pattern, count = random.choice(_GUESSES[: random.choice((2, 5))]), random.choice((0, 1, 1, 1, 1, 2))
        arguments = [[self.varier.fresh(pattern) for _ in range(count)] for _ in range(3)]
        for _ in range(random.randint(1, 4)):
            draft.add(call(function, *random.choice(arguments)))
        if members and random.random() < 0.7:
            member = Term("member", random.choice(members), (function,))
            draft.add(call(member) if random.random() < 0.7 else member)

    def value(self, draft: Draft, parameter: Parameter, depth: int = 0) -> Term:
        random, examples, patterns = self._random, parameter.examples, parameter.patterns
        if parameter.is_guessed:
            guesses = [*patterns, *_GUESSES]
            patterns = [guesses[self._refusals[parameter] // _REFUSALS_OF_A_GUESS % len(guesses)]]
        if patterns and (not examples or random.random() < 2 / (len(examples) + 2)):
            return self._with_objects(draft, self.varier.fresh(random.choice(patterns)), depth)
        if not examples:
            raise OutsideDomainError
        # A type that few examples have is as likely to matter as the usual one.
        kind = random.choice(list(dict.fromkeys(each.kind for each in examples)))
        example = random.choice([each for each in examples if each.kind == kind] if random.random() < 0.5 else examples)
        return self._with_objects(draft, self._changed(draft, example, examples), depth)

    def _changed(self, draft: Draft, example: Term, examples: Sequence[Term]) -> Term:
        roll = self._random.random()
        if roll > draft.boldness:
            return example
        return self.varier.fresh(example) if roll < draft.boldness / 3 else self.varier.near(example, examples)

    def _with_objects(self, draft: Draft, term: Term, depth: int) -> Term:
        return term.mapped(lambda each: self.instance(draft, each.label, depth + 1) if each.kind == "any" else each)
