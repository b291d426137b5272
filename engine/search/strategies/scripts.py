"""Uses a library as its callers would: makes its objects, calls their members, and feeds the results back in."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest

from modernize.engine.harness.script_subject import ScriptSubject, script_of
from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import Observation, StepObservation
from modernize.engine.search.scripts.aims import Aims
from modernize.engine.search.scripts.holdings import Holding, Holdings
from modernize.engine.search.scripts.writing import Draft, Writer
from modernize.engine.search.strategy import Proposal, Strategy
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.scripts import (
    TEXTS,
    Script,
    Term,
    call,
    literal,
    only,
    renumbered,
    size_of,
    subject_of,
    with_sources,
)
from modernize.formats.values import Spelled, Value
from modernize.languages.library import Callee, is_in_focus

_SHARE_OF_SEEDS, _MOST_NAMES_APART = 0.3, 60
"""Of the budget. Past so many names, several are looked up in one case."""
_NAMES_IN_A_CASE = 8
_SHARE_VARIED, _SHARE_FROM_THE_FOCUS = 0.45, 0.8
_LATER_CALLS = (0, 0, 1, 1, 2, 3, 5, 8)
_BOLDNESS = (0.1, 0.3, 0.5, 0.8, 1)
_LOOKS, _MOST_WAITING = 4, 300
"""Calls on each object of a script that reached something new."""
_TRIES = 10
_SHARE_AFTER_A_NEIGHBOUR, _SHARE_AT_A_CHANGE, _SHARE_EMPTIED = 0.15, 0.6, 0.1


class Scripts(Strategy):
    """Opens with what the project's tests do. It then writes new scripts, and varies those that reached something."""

    name = "scripts"
    weight = 300
    needs_feedback = True

    def applies(self) -> bool:
        context, subject = self.context, self.context.subject
        if not isinstance(subject, ScriptSubject):
            return False
        assert context.harness
        self._subject = subject
        self._library = library = context.harness.library(subject.name)
        self._focus = subject.operations[0].bindings["legacy"].keys.focus or []
        probes = {name: side.probes for name, side in context.harness.sides.items()}
        self._aims = Aims(library, self._focus, probes, self.random)
        self._holdings = Holdings(library, self.random)
        self._writer = Writer(library, self._holdings, context.sampler)
        self._by_name: defaultdict[str, list[Callee]] = defaultdict(list)
        self._functions: defaultdict[str, list[Callee]] = defaultdict(list)
        """By file."""
        self._costly: set[Value] = set()
        """The names whose call has once been too much for the legacy side."""
        self._gives: defaultdict[Value, set[str]] = defaultdict(set)
        """The kinds of value that each name or member has returned."""
        for callee in library.callees:
            self._functions[callee.label.partition(":")[0]] += [callee] * (callee.form == "function")
            self._by_name[callee.reference or callee.name].append(callee)
            for parameter in callee.parameters:
                parameter.examples = [each for each in parameter.examples if not self._is_private(each)]
        self._unseen: list[Holding] = []
        self._was_novel = False
        return True

    def _is_private(self, term: Term) -> bool:
        """A test may have read it from a private file."""
        return any(each.kind in (*TEXTS, "bytes") and each.label in self.context.private for each in term.walk())

    def opening(self) -> Iterator[Value]:
        readings = [*((label, Term("name", name)) for name, label in self._library.names.items()), *self._library.facts]
        names = [term for label, term in readings if is_in_focus(label, self._focus)]
        size = 1 if len(names) <= _MOST_NAMES_APART else _NAMES_IN_A_CASE
        lookups = [tuple(names[at : at + size]) for at in range(0, len(names), size)]
        # One of each kind comes before a second of any, in case the budget has no room for all.
        kinds: defaultdict[tuple[Value, ...], list[Script]] = defaultdict(list)
        for script in (each for each in self._library.scripts if not any(map(self._is_private, each))):
            kinds[tuple(dict.fromkeys(subject_of(line).label for line in script))].append(script)
        seeds = list(filter(None, chain(*zip_longest(*kinds.values()))))
        room = max(int(self.context.cases * _SHARE_OF_SEEDS), 1)
        return map(self._subject.value_with, [*seeds[:room], *lookups[:room]])

    def learn(self, entry: CorpusEntry) -> Iterator[Proposal]:
        self._was_novel = bool(entry.new_features)
        if not entry.observation.unusual:
            self._aims.learn(entry)
            script = script_of(entry.value)
            held = self._holdings.learn(script, entry.observation.steps, is_novel=self._was_novel)
            for line, step in zip(script, entry.observation.steps, strict=False):
                if step.differs:
                    self._writer.learn_of_a_difference(line)
                if line.kind == "call" and (result := step.legacy.channels.get("result")) is not None:
                    kind = result.kind if isinstance(result, Spelled) else type(result).__name__
                    self._gives[subject_of(line).label].add(kind)
            if self._was_novel:
                self._learn_of_properties(script, entry.observation.steps)
                self._unseen = [*self._unseen, *held[-2:] * _LOOKS][-_MOST_WAITING:]
        return iter(())

    def _learn_of_properties(self, script: Script, steps: Sequence[StepObservation]) -> None:
        """What a property gives is what it takes, where nothing else tells."""
        for line, step in zip(script, steps, strict=False):
            value = step.legacy.channels.get("result")
            if line.kind != "member" or type(value) not in (bool, int, float, str):
                continue
            for setter in (each for each in self._by_name.get(line.label, ()) if each.form == "setter"):
                for parameter in (each for each in setter.parameters if each.is_guessed):
                    parameter.patterns, parameter.is_guessed = [literal(value)], False

    def propose(self) -> Iterator[Proposal]:
        random = self.random
        for _ in range(_TRIES):
            draft, callee = Draft(boldness=random.choice(_BOLDNESS)), None
            with contextlib.suppress(OutsideDomainError):
                if self._unseen and random.random() < 0.15:
                    draft.take(self._unseen.pop(random.randrange(len(self._unseen))))
                    self._call_on(draft, random.randint(1, 3))
                elif self.corpus.cases and (random.random() < _SHARE_VARIED or not self._aims.callees):
                    self._vary(draft)
                elif self._aims.callees:
                    self._write(draft, callee := self._aims.callee())
                if draft.lines:
                    yield Proposal(self._subject.value_with(draft.script), partial(self._follow, draft, callee))
                    return

    def _follow(self, draft: Draft, callee: Callee | None, seen: Observation) -> Iterator[Proposal]:
        for line, step in zip(draft.lines, seen.steps, strict=False):
            if step.legacy.script_stop == "too much":
                self._costly.add(subject_of(line).label)
        if callee and self._was_novel:
            self._aims.credit(callee)
        for number, parameter in draft.guesses:
            trace = seen.steps[number].legacy if number < len(seen.steps) else None
            if trace and trace.channels.get("error") != "not run":
                is_refused = bool(trace.script_stop) or trace.channels.get("error") == "TypeError"
                self._writer.learn_of_a_guess(parameter, was_refused=is_refused)
        return iter(())

    def _write(self, draft: Draft, callee: Callee) -> None:
        """Calls before it give its object a history, and calls after it show what it left."""
        random, receiver = self.random, None
        if not callee.reference:
            receiver = self._writer.instance(draft, callee.owner, 0, callee)
            self._call_on(draft, random.choice(_LATER_CALLS), receiver)
        elif callee.form == "function" and random.random() < _SHARE_AFTER_A_NEIGHBOUR:
            # A module may keep settings or a registry.
            neighbour = random.choice(self._functions[callee.label.partition(":")[0]])
            if neighbour.reference not in self._costly:
                with contextlib.suppress(OutsideDomainError):
                    self._writer.write(draft, neighbour)
        for _ in range(random.choice((1, 1, 1, 1, 2, 3))):
            result = self._writer.write(draft, callee, receiver)
        gives = self._gives[callee.reference or callee.name]
        if "callable" in gives:
            self._writer.use_a_function(draft, result)
        elif gives and gives <= {"list", "dict"} and self._library.changed and callee.form == "function":
            # A change may have begun to keep what it returns.
            again = draft.lines[-1]
            if random.random() < _SHARE_EMPTIED:
                draft.add(call(Term("member", "clear", (result,))))
                draft.add(again)
        self._call_on(draft, random.choice(_LATER_CALLS), receiver)

    def _call_on(self, draft: Draft, count: int, receiver: Term | None = None) -> None:
        random = self.random
        held = [pair for pair in draft.held if pair[1] == receiver] or draft.held[-2:]
        chosen: list[Callee] = []
        for _ in range(count if held else 0):
            kind, term = random.choice(held)
            if members := self._library.members.get(kind):
                # Limits and quotas are met by doing the same again.
                again = [each for each in chosen if each in members]
                chosen.append(random.choice(again if again and random.random() < 0.35 else members))
                with contextlib.suppress(OutsideDomainError):
                    self._writer.write(draft, chosen[-1], term)

    def _vary(self, draft: Draft) -> None:
        random = self.random
        parent = self._aims.script_in_focus() if random.random() < _SHARE_FROM_THE_FOCUS else None
        # The smaller of a few, since a script that reads a whole document takes as long as a hundred others.
        rivals = [parent] if parent else [self.corpus.pick() for _ in range(random.choice((1, 3, 3)))]
        script = min((script_of(each.value) for each in rivals), key=size_of)
        if (aimed := self._aims.lines_into_a_change(script)) and random.random() < _SHARE_AT_A_CHANGE:
            line = random.choice(aimed)
            at = random.choice((line, random.choice(with_sources(script, [line]))))
            draft.lines = list(self._changed(script[: line + random.choice((1, 2, 4))], at))
            return
        for _ in range(random.choice((1, 1, 2, 3))):
            at = random.randrange(len(script))
            script = (self._reordered if len(script) > 1 and random.random() < 0.2 else self._changed)(script, at)
            if not script:
                raise OutsideDomainError
        draft.lines = list(script)

    def _reordered(self, script: Script, at: int) -> Script:
        numbers, roll = list(range(len(script))), self.random.random()
        if roll < 0.5:
            numbers.insert(self.random.randint(at, len(script)), at)
        elif roll < 0.75 and at:
            numbers[at - 1 : at + 1] = at, at - 1
        else:
            del numbers[at]
        return only(script, numbers)

    def _changed(self, script: Script, at: int) -> Script:
        """With another value for one argument of that line, or with all its arguments anew."""
        random, line, roll = self.random, script[at], self.random.random()
        subject = subject_of(line)
        callees = self._by_name.get(subject.label, []) if line.kind == "call" else []
        callee = random.choice(callees) if callees else None
        draft = Draft(list(script[:at]), boldness=random.choice(_BOLDNESS))
        places = [n for n, part in enumerate(line.parts) if part.kind not in ("result", "member", "name")]
        if callee and (roll < 0.2 or not places):
            self._writer.write(draft, callee, subject.parts[0] if subject.kind == "member" else None)
        elif places:
            old = line.parts[place := random.choice(places)]
            parameter = callee.parameter_for(place - 1, old) if callee else None
            if parameter and parameter.passing != "options" and roll < 0.45:
                new = self._writer.value(draft, parameter)
                new = old.with_parts([new]) if old.kind == "keyword" else new
            elif old.kind in TEXTS and self._library.texts and roll > 0.8:
                new = self._writer.varier.holding(old, random.choice(self._library.texts))
            else:
                new = self._writer.varier.near(old, parameter.examples if parameter else ())
            draft.add(line.with_at((place,), new))
        else:
            return script
        numbers = {n: n + (len(draft.lines) - 1 - at) * (n >= at) for n in range(len(script))}
        return (*draft.lines, *(renumbered(each, numbers) for each in script[at + 1 :]))
