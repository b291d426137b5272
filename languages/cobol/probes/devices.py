"""Finds the branches that only a failing device can reach.

The program is followed twice through all its paths, knowing only its file statuses and the flags that they set. In the
first pass a statement gives only the statuses that an input can cause, and in the second any status. What the second
pass alone reaches needs a device error. A condition on anything else goes both ways, so doubt marks fewer branches.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from modernize.languages.cobol.generated import ABEND
from modernize.languages.cobol.probes.file_statuses import FILE_VERBS, OPEN_MODES, FileState, WatchedFile, watched_files
from modernize.languages.cobol.probes.insertion import Way
from modernize.languages.cobol.probes.knowledge import Facts, Memory
from modernize.languages.cobol.syntax.conditions import Test
from modernize.languages.cobol.syntax.effects import Effects
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.names import Names
from modernize.languages.cobol.syntax.statements import Paragraph, Statement, walk
from modernize.languages.cobol.syntax.tokens import Cursor

_MAX_STEPS = 60_000
"""Statements followed in one pass. More would serve programs with more flags, and delay their first build."""
_ROUNDS = (3, 1, 0)
"""How far flags are followed from a status. A pass that runs out of steps is tried again with fewer flags."""
_STATUS_OF_PHRASE = {"AT END": "1", "INVALID KEY": "2"}
_WITHOUT_EFFECT = ("DISPLAY", "CONTINUE", "IF", "EVALUATE")


class _State(NamedTuple):
    facts: Facts
    files: frozenset[tuple[str, FileState]]
    """Those that are open."""


_States: TypeAlias = set[_State]


class _Unfollowable(Exception):
    pass


@dataclass
class _Jumps:
    """The states that leave a paragraph's statements other than by their end."""

    to_paragraph: defaultdict[int, _States] = field(default_factory=lambda: defaultdict(set))
    by_words: defaultdict[str, _States] = field(default_factory=lambda: defaultdict(set))


def device_ways(
    names: Names, paragraphs: list[Paragraph], ways: Iterable[Way], *, is_called: bool, abend_ends: bool
) -> list[Way]:
    files = watched_files(names)
    statements = [statement for paragraph in paragraphs for statement in paragraph.statements]
    has_other_starts = any(each.verb in ("ALTER", "ENTRY") for each in walk(statements)) or any(
        paragraph.use and not {"ERROR", "EXCEPTION"} & {*paragraph.use} for paragraph in paragraphs
    )
    if not files or has_other_starts or names.words & {"GLOBAL", "RECURSIVE"} or _has_external_data(names):
        return []
    effects, memory = Effects(names), Memory(names)
    for rounds in _ROUNDS:
        followed = effects.followed(statements, [each.status for each in files.values()], memory, rounds)
        program = _Program(names, paragraphs, files, effects, memory, followed, is_called, abend_ends)
        try:
            by_inputs, by_anything = (_Pass(program, devices_fail=fail).run() for fail in (False, True))
        except (_Unfollowable, RecursionError):
            continue
        return [way for way in ways if way in by_anything and way not in by_inputs]
    return []


def _has_external_data(names: Names) -> bool:
    words = [token.upper for token in names.declarations]
    return any(word == "EXTERNAL" and words[n - 1] not in ("ASSIGN", "TO") for n, word in enumerate(words))


@dataclass
class _Program:
    names: Names
    paragraphs: list[Paragraph]
    files: dict[str, WatchedFile]
    effects: Effects
    memory: Memory
    followed: set[Item]
    is_called: bool
    abend_ends: bool

    def __post_init__(self) -> None:
        self.positions: dict[tuple[str, str], int] = {}
        self.section_ends: dict[str, int] = {}
        for position, paragraph in enumerate(self.paragraphs):
            self.positions.setdefault((paragraph.name, paragraph.section), position)
            self.positions.setdefault((paragraph.name, "*"), position)
            self.section_ends[paragraph.section] = position
        self.handlers = [(n, self.section_ends[each.section]) for n, each in enumerate(self.paragraphs) if each.use]
        self.statuses = [each.status for each in self.files.values()]

    def take_procedure(self, cursor: Cursor, section: str) -> tuple[int, int]:
        """Its first and its last paragraph."""
        name, *qualifiers = cursor.qualified_name()
        for key in [(name, qualifiers[0])] if qualifiers else [(name, section), (name, "*")]:
            if (first := self.positions.get(key)) is not None:
                return first, self.section_ends[name] if self.paragraphs[first].is_section else first
        raise _Unfollowable

    def take_range(self, cursor: Cursor, section: str) -> tuple[int, int]:
        first, last = self.take_procedure(cursor, section)
        return first, self.take_procedure(cursor, section)[1] if cursor.accept("THRU", "THROUGH") else last

    def files_in(self, statement: Statement) -> list[tuple[WatchedFile, str]]:
        """The watched files that it uses, each with the mode in which an OPEN opens it."""
        if statement.verb in ("WRITE", "REWRITE"):
            scope = self.names.scope
            record = scope.find(statement.operands().qualified_name())
            words = [scope.file_of.get(record.record, "")] if record else statement.words[1:3]
        else:
            words = statement.words[1:2] if statement.verb in ("READ", "START") else statement.words
        found, mode = [], ""
        for word in words:
            mode = word if word in OPEN_MODES else mode
            found += [(self.files[word], mode)] if word in self.files else []
        return found


class _Pass:
    def __init__(self, program: _Program, *, devices_fail: bool) -> None:
        self._program = program
        self._memory = program.memory
        self._effects = program.effects
        self._devices_fail = devices_fail
        self._reached: set[Way] = set()
        self._steps = 0
        self._returns: defaultdict[tuple[int, int, _State], _States] = defaultdict(set)
        self._visited: dict[tuple[int, int, _State], bool] = {}
        """Whether each PERFORM of this round has been followed to its end."""
        self._strays: defaultdict[int, _States] = defaultdict(set)
        """States that pass a paragraph's end outside the innermost PERFORM. In some dialects an outer one returns."""
        self._starts = {_State(frozenset(), frozenset())}
        self._is_provisional = False

    def run(self) -> set[Way]:
        """The ways that it reaches."""
        paragraphs = self._program.paragraphs
        first = max((n + 1 for n, each in enumerate(paragraphs) if each.is_declarative), default=0)
        while True:
            before = self._progress()
            self._visited, self._is_provisional = {}, False
            self._leave(self._range(first, len(paragraphs) - 1, set(self._starts), is_performed=False))
            if not self._is_provisional or self._progress() == before:
                return self._reached

    def _progress(self) -> int:
        return sum(map(len, [self._starts, *self._returns.values(), *self._strays.values()]))

    def _leave(self, states: _States) -> None:
        if self._program.is_called:
            self._starts |= {_State(frozenset(), state.files) for state in states}
            self._is_provisional = True

    def _range(self, first: int, last: int, states: _States, *, is_performed: bool = True) -> _States:
        paragraphs = self._program.paragraphs
        seen: defaultdict[int, _States] = defaultdict(set)
        pending = {first: states}
        returned: _States = set()
        while pending:
            position = min(pending)
            fresh = pending.pop(position) - seen[position]
            seen[position] |= fresh
            if position == len(paragraphs):
                self._leave(fresh)
            elif fresh:
                jumps = self._paragraph(paragraphs[position], fresh)
                ends = {position: jumps.by_words["EXIT PARAGRAPH"]}
                section_end = self._program.section_ends[paragraphs[position].section]
                ends[section_end] = ends.get(section_end, set()) | jumps.by_words["EXIT SECTION"]
                for end, ended in ends.items():
                    (returned if end == last else jumps.to_paragraph[end + 1]).update(ended)
                    if is_performed and ended and not first <= end <= last:
                        self._strays[end] |= ended
                        self._is_provisional = True
                for target, arriving in jumps.to_paragraph.items():
                    pending.setdefault(target, set()).update(arriving)
        return returned

    def _paragraph(self, paragraph: Paragraph, states: _States) -> _Jumps:
        jumps = _Jumps()
        for sentence in paragraph.sentences:
            states = self._block(sentence, states, jumps, paragraph.section)
            states = states | jumps.by_words.pop("NEXT SENTENCE", set())
        jumps.by_words["EXIT PARAGRAPH"] |= states
        return jumps

    def _performed(self, first: int, last: int, states: _States) -> _States:
        returned = set(self._strays[last]) if states else set()
        for state in states:
            key = first, last, state
            if key not in self._visited:
                self._visited[key] = False
                self._returns[key] |= self._range(first, last, {state})
                self._visited[key] = True
            self._is_provisional |= not self._visited[key]
            returned |= self._returns[key]
        return returned

    def _block(self, statements: list[Statement], states: _States, jumps: _Jumps, section: str) -> _States:
        for statement in statements:
            if not states:
                break
            self._steps += len(states)
            if self._steps > _MAX_STEPS:
                raise _Unfollowable
            states = self._statement(statement, states, jumps, section)
        return states

    def _split(self, states: _States, test: Test) -> tuple[_States, _States]:
        """Those in which it may hold, and those in which it may not."""
        outcomes = [(state, self._memory.outcome(state.facts, test)) for state in states]
        return {s for s, held in outcomes if held is not False}, {s for s, held in outcomes if held is not True}

    def _reach(self, statement: Statement, label: str, states: _States) -> _States:
        if states:
            self._reached.add((statement, label))
        return states

    def _arms(self, statement: Statement, entering: list[_States], jumps: _Jumps, section: str) -> _States:
        ended: _States = set()
        for arm, states in zip(statement.arms, entering, strict=False):
            if states:
                self._reached.add((statement, arm))
                ended |= self._block(arm.statements, states, jumps, section)
        return ended

    def _statement(self, statement: Statement, states: _States, jumps: _Jumps, section: str) -> _States:
        verb, words = statement.verb, statement.words
        states = self._changed(statement, states)
        if verb in ("IF", "EVALUATE"):
            entering = []
            for test in self._effects.tests(statement):
                chosen, states = self._split(states, test)
                entering.append(chosen)
            if len(statement.arms) > len(entering):
                return self._arms(statement, [*entering, states], jumps, section)
            self._reach(statement, "false" if verb == "IF" else "WHEN OTHER", states)
            return self._arms(statement, entering, jumps, section) | states
        if verb == "PERFORM":
            return self._perform(statement, states, jumps, section)
        if verb == "GO":
            return self._go_to(statement, states, jumps, section)
        if verb in FILE_VERBS:
            return self._file_statement(statement, states, jumps, section)
        if verb in ("SORT", "MERGE"):
            return self._sort(statement, states, section)
        if words[:2] in (["STOP", "RUN"], ["EXIT", "PROGRAM"], ["EXIT", "FUNCTION"]) or verb == "GOBACK":
            if verb != "STOP":
                self._leave(states)
            # EXIT PROGRAM does nothing in a main program.
            return states if verb == "EXIT" else set()
        if verb in ("EXIT", "NEXT") and words[1:]:
            jumps.by_words[" ".join(words)] |= states
            return set()
        if verb == "CALL" and self._program.abend_ends and statement.operands().peek().text[1:-1].strip() == ABEND:
            return set()
        if not statement.arms:
            return states
        self._reach(statement, "AT END" if verb == "SEARCH" else _opposite(statement.arms[0].label), states)
        return self._arms(statement, [states] * len(statement.arms), jumps, section) | states

    def _changed(self, statement: Statement, states: _States) -> _States:
        memory, effects, names = self._memory, self._effects, self._program.names
        calls_own_function = "FUNCTION" in statement.words and "REPOSITORY" in names.words
        if statement.verb in _WITHOUT_EFFECT and not calls_own_function:
            return states
        moves = effects.moves(statement)
        items = effects.mentioned(statement) if moves is None else [item for _, item in moves]
        if "ADDRESS" in names.words and (statement.verb == "CALL" or any(map(names.may_lack_storage, items))):
            return {_State(frozenset(), state.files) for state in states}
        if moves is None:
            return self._forgetting(states, items)
        changed = set()
        for facts, files in states:
            for source, item in moves:
                is_text = not (item.picture and item.picture.is_numeric)
                is_wanted = source and item in self._program.followed
                value = memory.value(facts, source, as_bytes=is_text) if source and is_wanted else None
                facts = memory.moved(facts, value, item)
            changed.add(_State(facts, files))
        return changed

    def _forgetting(self, states: _States, items: list[Item]) -> _States:
        return {_State(self._memory.without(facts, items), files) for facts, files in states} if items else states

    def _perform(self, statement: Statement, states: _States, jumps: _Jumps, section: str) -> _States:
        loop, tests = self._effects.loop(statement), self._effects.tests(statement)
        test = tests[0] if len(tests) == 1 else None
        outer = {words: jumps.by_words.pop(words, set()) for words in ("EXIT PERFORM", "EXIT PERFORM CYCLE")}

        def body(entering: _States) -> _States:
            if statement.arms:
                ended = self._block(statement.arms[0].statements, entering, jumps, section)
                return ended | jumps.by_words.pop("EXIT PERFORM CYCLE", set())
            return self._performed(*self._program.take_range(Cursor(loop.procedures), section), entering)

        if not loop.repeats or loop.tests_after:
            states = body(states)
        seen: _States = set()
        done = set() if loop.repeats else states
        while loop.repeats and (states := self._changed(statement, states) - seen):
            seen |= states
            ending, going_on = self._split(states, test)
            done |= self._reach(statement, "true", ending)
            if going_on:
                self._reached.add((statement, next(iter(statement.arms), "false")))
            states = body(going_on)
        done = done | jumps.by_words.pop("EXIT PERFORM", set())
        jumps.by_words.update(outer)
        return done

    def _go_to(self, statement: Statement, states: _States, jumps: _Jumps, section: str) -> _States:
        operands = statement.operands()
        operands.accept("TO")
        targets, position = operands.until(("DEPENDING",)), 0
        while targets:
            position += 1
            first, _ = self._program.take_procedure(targets, section)
            jumps.to_paragraph[first] |= self._reach(statement, str(position), states)
        return self._reach(statement, "out of range", states) if operands else set()

    def _sort(self, statement: Statement, states: _States, section: str) -> _States:
        states = self._handled(self._forgetting(states, self._program.statuses))
        operands = statement.operands()
        for _ in range(statement.words.count("PROCEDURE")):
            operands.until(("PROCEDURE",))
            operands.skip("PROCEDURE", "IS")
            states = states | self._performed(*self._program.take_range(operands, section), states)
            states = self._handled(self._forgetting(states, self._program.statuses))
        return states

    def _handled(self, states: _States) -> _States:
        """With those after any of the declaratives."""
        return states.union(*(self._performed(first, last, states) for first, last in self._program.handlers))

    def _file_statement(self, statement: Statement, states: _States, jumps: _Jumps, section: str) -> _States:
        program, verb, labels = self._program, statement.verb, [arm.label for arm in statement.arms]
        words = [*statement.words, *(label.removeprefix("NOT ") for label in labels)]
        if (verb == "CLOSE" and {"LOCK", "REEL", "UNIT", "REWIND"} & {*words}) or words[:2] == ["DELETE", "FILE"]:
            raise _Unfollowable
        # Only the latest status is kept, or the states would multiply with each file.
        states = self._forgetting(states, program.statuses)
        used = program.files_in(statement)
        is_all_watched = len(used) == (len({*words[1:]} - {*OPEN_MODES}) if verb in ("OPEN", "CLOSE") else 1)
        outcomes: set[tuple[str | None, _State]] = {(None, state) for state in states}
        failed: _States = set() if is_all_watched else set(states)
        for watched, mode in used:
            earlier = {state for _, state in outcomes}
            outcomes = {outcome for state in earlier for outcome in self._outcomes(watched, verb, words, mode, state)}
            failed |= {state for status, state in outcomes if status != "00"}
        if failed and program.handlers:
            if len(used) > 1 or not is_all_watched:
                failed = self._forgetting({state for _, state in outcomes}, program.statuses)
            handled = set().union(*(self._performed(first, last, failed) for first, last in program.handlers))
            outcomes |= {(None, state) for state in handled}
        if not labels:
            return {state for _, state in outcomes}
        wanted = _STATUS_OF_PHRASE.get(labels[0].removeprefix("NOT "))
        if not wanted:
            outcomes = {(None, state) for _, state in outcomes}

        def taking(label: str) -> _States:
            first = "0" if label.startswith("NOT ") else wanted
            return {state for status, state in outcomes if status is None or status[0] == first}

        written = {"0" if label.startswith("NOT ") else wanted for label in labels}
        passing = {state for status, state in outcomes if status is None or status[0] not in written}
        absent = _opposite(labels[0])
        self._reach(statement, absent, taking(absent) if absent.startswith("NOT ") else passing)
        return self._arms(statement, [taking(label) for label in labels], jumps, section) | passing

    def _outcomes(
        self, watched: WatchedFile, verb: str, words: list[str], mode: str, state: _State
    ) -> list[tuple[str | None, _State]]:
        if self._devices_fail:
            return [(None, state)]
        name, open_files = watched.file.name, dict(state.files)
        outcomes: list[tuple[str | None, _State]] = []
        for status, after in watched.after(verb, words, mode, open_files.pop(name, FileState())):
            files = frozenset([*open_files.items(), *([(name, after)] if after.mode else [])])
            outcomes.append((status, _State(self._memory.moved(state.facts, status.encode(), watched.status), files)))
        return outcomes


def _opposite(label: str) -> str:
    return label.removeprefix("NOT ") if label.startswith("NOT ") else f"NOT {label}"
