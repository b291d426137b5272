"""The paragraphs of COBOL programs as routines: their guards in words, what they perform, and the files they use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from modernize.languages.cobol.rules.filing import file_named
from modernize.languages.cobol.rules.procedures import Procedures
from modernize.languages.cobol.rules.updates import results_of
from modernize.languages.cobol.syntax.arithmetic import stores_of
from modernize.languages.cobol.syntax.expressions import NotUnderstood, Operation, constant
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import ARITHMETIC, Arm, Statement
from modernize.languages.cobol.syntax.tokens import Kind, Token, literal_value
from modernize.languages.symbolic.analysis import Form, Guard, Limit, Lines, Link, Routine, excerpt, unique

_ACCESS = {"READ": "read", "START": "read", "WRITE": "write", "REWRITE": "update", "DELETE": "delete"}
_FAILURES = {
    "AT END": ("finds no more", "finds one"),
    "INVALID KEY": ("meets an invalid key", "succeeds"),
    "ON SIZE ERROR": ("overflows", "fits"),
    "ON OVERFLOW": ("overflows", "fits"),
    "ON EXCEPTION": ("fails", "succeeds"),
    "AT END-OF-PAGE": ("fills the page", "leaves room on the page"),
}
_SKIPS = ("CONTINUE", "NEXT", "EXIT", "GO")
_STORES = ("MOVE", "SET", "INITIALIZE", "ACCEPT", "STRING", "UNSTRING", *ARITHMETIC)
_JOINERS = ("TO", "GIVING", "INTO", "FROM", "BY", "THRU", "USING", "PERFORM", "RUN", "UNTIL", "VARYING", "TRUE")
_BEFORE_TARGETS = ("TO", "GIVING", "INTO", "FROM", "BY")


class Structure:
    """Of one program. `path_of` gives the path from the root of a file that the preprocessor names."""

    def __init__(self, procedures: Procedures, path_of: Callable[[str], str], *, is_entry: bool) -> None:
        self._procedures = procedures
        self._names = procedures.names
        self._path_of = path_of
        self.routines = []
        program = self._names.program.name
        for paragraph in procedures.paragraphs:
            statements = paragraph.statements
            first = paragraph.header
            name = ".".join(filter(None, [program if not (is_entry and paragraph.name) else "", paragraph.name]))
            self.routines.append(Routine(name, self._lines(first, statements[-1].last if statements else first)))
        has_statements = (index for index, each in enumerate(procedures.paragraphs) if each.name or each.sentences)
        self._start = next((index for index in has_statements if index >= procedures.start), 0)
        self.entry = self.routines[self._start]
        self._spans: set[tuple[int, int]] = set()
        self._jumps = {self._start}

    def link(self, programs: "Mapping[str, Structure]") -> None:
        paragraphs = self._procedures.paragraphs
        for index, paragraph in enumerate(paragraphs):
            self._read(index, paragraph.statements, "", "sequence", programs)
            if paragraph.use:
                self.entry.calls.append((self.routines[index], "error"))
                self._spans.add((index, self._procedures.section_ends[paragraph.section]))
        ends, furthest, is_flowing = {last for _, last in self._spans}, dict(sorted(self._spans)), False
        reach = -1
        for index, paragraph in enumerate(paragraphs[:-1]):
            reach = max(reach, furthest.get(index, -1))
            is_flowing = index == self._start or ((is_flowing or index in self._jumps) and index not in ends)
            is_flowing = is_flowing and not any(map(_ends_the_flow, paragraph.statements))
            if is_flowing or index < reach:
                self.routines[index].calls.append((self.routines[index + 1], "sequence"))

    def _lines(self, first: Token, last: Token) -> Lines:
        return Lines(self._path_of(first.file), first.line, last.line if last.file == first.file else first.line)

    def _spelled(self, tokens: list[Token]) -> str:
        return excerpt(self._names.spelled(tokens[:80]))

    def _read(
        self, here: int, statements: Sequence[Statement], inside: str, link: Link, programs: "Mapping[str, Structure]"
    ) -> None:
        routine = self.routines[here]
        for position, statement in enumerate(statements):
            self._note_links(here, statement, link, programs)
            if statement.verb == "PERFORM" and self._procedures.effects.loop(statement).repeats:
                routine.guards.append(self._loop(statement, inside))
            elif statement.verb in ARITHMETIC and not inside and (formula := self._formula(statement)):
                routine.guards.append(formula)
            for arm in statement.arms:
                if arm.label == "loop":
                    self._read(here, arm.statements, inside, link, programs)
                    continue
                guard = self._guard(statement, arm, inside)
                if arm is statement.arms[0]:
                    self._widen(guard, statements[position - 1] if position else None, routine, is_outermost=not inside)
                routine.guards.append(guard)
                within = f"not ({guard.condition})" if guard.form == "otherwise" else guard.condition
                self._read(
                    here, arm.statements, within, "error" if guard.form == "handler" else "conditional", programs
                )

    def _widen(self, guard: Guard, before: Statement | None, routine: Routine, *, is_outermost: bool) -> None:
        """A reader needs the MOVE that loads what is tested, and the name of a paragraph that opens with the test."""
        start = guard.lines
        if before and before.verb == "MOVE" and {*self._written([before])} & {*guard.reads}:
            start = self._lines(before.head[0], before.last)
        elif not before and is_outermost and routine.lines.first == guard.lines.first - 1:
            start = routine.lines
        if start.file == guard.lines.file:
            guard.lines = replace(guard.lines, first=min(start.first, guard.lines.first))

    def _note_links(self, here: int, statement: Statement, link: Link, programs: "Mapping[str, Structure]") -> None:
        routine, procedures, verb = self.routines[here], self._procedures, statement.verb
        if verb == "PERFORM" and not statement.arms:
            if span := procedures.performed(procedures.effects.loop(statement).procedures, here):
                routine.calls.append((self.routines[span[0]], link))
                self._spans.add(span)
        elif verb == "GO":
            targets = [target for target in procedures.gone_to(statement, here) if target is not None]
            routine.calls += [(self.routines[target], link) for target in targets]
            self._jumps.update(targets)
        elif verb in ("SORT", "MERGE"):
            for position in (n for n, word in enumerate(statement.words) if word == "PROCEDURE"):
                tokens = [token for token in statement.head[position + 1 :] if token.upper != "IS"]
                if span := procedures.performed(tokens, here):
                    routine.calls.append((self.routines[span[0]], link))
                    self._spans.add(span)
        elif verb == "CALL" and statement.head[1:]:
            token = statement.head[1]
            item = self._names.scope.find((token.upper,))
            name = str(literal_value(token) or (item and item.value) or token.text).strip()
            if name in programs:
                routine.calls.append((programs[name].entry, link))
            else:
                routine.uses.append(("program", name, "call"))
        elif verb in _ACCESS and (file := file_named(statement, self._names)):
            routine.uses.append(("file", (file.assign or file.name).strip(), _ACCESS[verb]))

    def _data(self, tokens: Sequence[Token]) -> list[str]:
        names = self._names
        words = (token.upper for token in tokens if token.kind is Kind.WORD and names.is_data(token.upper))
        return unique(found[0].name if (found := names.condition((word,))) else word for word in words)

    def _written(self, statements: Sequence[Statement]) -> list[str]:
        found = []
        for statement in statements[:50]:
            if statement.verb in _STORES:
                words, tokens = statement.words, statement.head
                if statement.verb in ("COMPUTE", "SET", "ACCEPT"):
                    tokens = tokens[: next((n for n, word in enumerate(words) if word in ("=", "TO", "FROM")), None)]
                elif keyword := next((word for word in ("GIVING", *_BEFORE_TARGETS) if word in words), None):
                    tokens = tokens[words.index(keyword) :]
                found += self._data(_outside_parentheses(tokens)) + ["RETURN-CODE"] * (words[-1] == "RETURN-CODE")
        return found

    def _guard(self, statement: Statement, arm: Arm, inside: str) -> Guard:
        tested = [token for when in arm.whens for token in when] + statement.head[1:]
        form: Form = "guard"
        if statement.verb == "IF":
            condition, form = self._spelled(statement.head[1:]), "guard" if arm.label == "true" else "otherwise"
        elif arm.whens:
            arms = statement.arms[:-1] if arm.is_other else [arm]
            condition = excerpt(" OR ".join(self._spelled(when) for each in arms[:8] for when in each.whens[:8]))
            form = "otherwise" if arm.is_other else form
            if statement.verb == "SEARCH":
                condition = f"{self._spelled(statement.head)} finds {condition}"
            elif statement.words[1:] != ["TRUE"]:
                condition = f"{self._spelled(statement.head[1:])} is {condition}"
        else:
            is_success = arm.label.startswith("NOT ")
            condition = f"{self._spelled(statement.head)} {_FAILURES[arm.label.removeprefix('NOT ')][is_success]}"
            form = "guard" if is_success else "handler"
        reads, writes = self._data(tested), self._written(arm.statements)
        if form == "guard" and all(each.verb in _SKIPS for each in arm.statements):
            form = "exemption"
        elif form == "guard" and len(arm.statements) == 1 and arm.statements[0].verb == "MOVE":
            is_direct = {*writes} & {token.upper for token in tested}
            form = "default" if is_direct else form
        first = statement.head[0] if arm is statement.arms[0] else arm.first
        last = arm.statements[-1].last if arm.statements else arm.opening
        lines = self._lines(first, statement.last if arm is statement.arms[-1] else last)
        is_later = statement.words == ["EVALUATE", "TRUE"] and arm is not statement.arms[0] and not arm.is_other
        return Guard(arm, form, condition, self._actions(arm.statements), lines, inside, reads, writes, is_later)

    def _loop(self, statement: Statement, inside: str) -> Guard:
        procedures = self._procedures.effects.loop(statement).procedures
        options = statement.head[1 + len(procedures) :]
        body = statement.arms[0].statements if statement.arms else []
        actions = [f"perform {self._spelled(procedures)}"] if procedures else self._actions(body)
        condition = self._action(Statement([statement.head[0], *options], statement.last)).replace(
            "perform", "repeating", 1
        )
        lines = self._lines(statement.head[0], statement.last)
        return Guard(statement, "loop", condition, actions, lines, inside, self._data(options), self._written(body))

    def _formula(self, statement: Statement) -> Guard | None:
        """Counting is no rule."""
        if statement.words[:3] in (["ADD", "1", "TO"], ["SUBTRACT", "1", "FROM"]):
            return None
        is_cut = "ROUNDED" not in statement.words and any(
            s.places is not None for s in stores_of(statement, self._names)
        )
        action, writes = self._action(statement), self._written([statement])
        reads = [name for name in self._data(statement.head) if name not in writes]
        lines = self._lines(statement.head[0], statement.head[-1])
        return Guard(statement, "truncation" if is_cut else "formula", action, [action], lines, "", reads, writes)

    def _actions(self, statements: Sequence[Statement]) -> list[str]:
        return [self._action(each) if position < 6 else "" for position, each in enumerate(statements)]

    def _action(self, statement: Statement) -> str:
        words, head, verb = statement.words, statement.head, statement.verb
        if verb == "MOVE" and "TO" in words:
            position = words.index("TO")
            return f"set {self._spelled(head[position + 1 :])} to {self._spelled(head[1:position])}"
        if verb in ARITHMETIC:
            try:
                results, _ = results_of(statement, self._names)
            except NotUnderstood:
                results = []
            if len(results) == 1 and not results[0].is_in_place:
                stores, result = stores_of(statement, self._names), results[0]
                places = stores[0].places if stores else None
                how = "rounded" if result.rounding else "cut"
                ending = (
                    ""
                    if places is None
                    else f" ({how} to {places} places)"
                    if places
                    else f" ({how} to a whole number)"
                )
                value = excerpt(result.value.text) if isinstance(result.value, Operation) else result.value.text
                return f"set {result.target.text} to {value}{ending}"
        if verb in ("IF", "EVALUATE"):
            return "choose a case" if words[1:] == ["TRUE"] else f"check {self._spelled(head[1:])}"
        if verb in ("CONTINUE", "GOBACK", "GO"):
            return {"CONTINUE": "do nothing", "GOBACK": "return", "GO": f"go to {head[-1].text}"}[verb]
        joined = [token._replace(text=token.text.lower()) if token.upper in _JOINERS else token for token in head[1:80]]
        return f"{verb.lower()} {self._spelled(joined)}".strip()

    def limits(self) -> Iterator[Limit]:
        """Of the fields that cross the program's boundary, or that its statements name."""
        used = {token.upper for token in self._names.procedure}
        for record in self._names.program.records.values():
            for item in record.walk():
                is_used = item.name in used or any(condition.name in used for condition in item.conditions)
                if item.name != "FILLER" and (is_used or item.section in ("linkage", "file")):
                    yield from _limits(item, Lines(self._path_of(item.file), item.line, item.line))


def _ends_the_flow(statement: Statement) -> bool:
    is_jump = statement.verb == "GO" and "DEPENDING" not in statement.words
    return is_jump or statement.verb in ("GOBACK", "STOP") or statement.words == ["EXIT", "PROGRAM"]


def _outside_parentheses(tokens: Sequence[Token]) -> list[Token]:
    depth, kept = 0, []
    for token in tokens:
        depth += {"(": 1, ")": -1}.get(token.upper, 0)
        kept += [] if depth else [token]
    return kept


def _limits(item: Item, lines: Lines) -> Iterator[Limit]:
    name, picture = item.name, item.picture
    if picture and picture.is_numeric:
        low, high = (format(Decimal(end), "f") for end in (picture.minimum, picture.maximum))
        yield Limit("range", name, f"{name} is PIC {picture.text}: a number from {low} to {high}.", lines)
    elif picture:
        yield Limit("type", name, f"{name} is PIC {picture.text}: text of length {picture.characters}.", lines)
    if item.occurs:
        count = (
            item.occurs.maximum if not item.occurs.depending_on else f"{item.occurs.minimum} to {item.occurs.maximum}"
        )
        yield Limit("range", name, f"{name} has {count} entries.", lines)
    for condition in item.conditions:
        ranges = ((constant(low).text, constant(high).text) for low, high in condition.ranges)
        values = excerpt(", ".join(low if low == high else f"{low} to {high}" for low, high in ranges))
        yield Limit("values", name, f"{condition.name} means that {name} is {values}.", lines)
