"""Runs an operation's COBOL programs on symbols."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial

from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.generated import ABEND
from modernize.languages.cobol.members import field_name
from modernize.languages.cobol.rules import updates
from modernize.languages.cobol.rules.control import Control
from modernize.languages.cobol.rules.devices import Console, display
from modernize.languages.cobol.rules.filing import Filing, Stored, Variable, files_made
from modernize.languages.cobol.rules.memory import Memory
from modernize.languages.cobol.rules.procedures import Procedures
from modernize.languages.cobol.syntax.expressions import ExpressionReader, Literal, NotUnderstood, Reference
from modernize.languages.cobol.syntax.files import File
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import ARITHMETIC, Statement, walk
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.analysis import Given, Run, fuel_for
from modernize.languages.symbolic.machine import END
from modernize.languages.symbolic.manifest_terms import argument_terms
from modernize.languages.symbolic.terms import FALSE, ONE, TRUE, ZERO, Term, and_, const, ite, record_of, unknown

_SHARED_STORAGE = {"SAME", "BASED", "RECURSIVE"}
_ONLY_CHANGE_OPERANDS = ("STRING", "UNSTRING", "INSPECT", "TRANSFORM", *ARITHMETIC)


@dataclass(frozen=True)
class Build:
    """What the compiler's flags and the manifest mean for the programs."""

    dialect: Dialect
    flags: list[str]
    files: dict[File, Stored]


class _Program(Control):
    def __init__(self, world: "World", procedures: Procedures) -> None:
        super().__init__(world.memory, procedures)
        self._world = world
        self.return_code = (self.names, "RETURN-CODE")

    def simple(self, statement: Statement) -> None:
        operands, world, words = self.operands, self._world, statement.words
        reader = ExpressionReader(statement.head[1:], self.names)
        match statement.verb:
            case "MOVE":
                updates.move(operands, reader)
            case "INITIALIZE" | "INITIALISE":
                updates.initialize(operands, reader)
            case "SET":
                updates.set_(operands, reader, words)
            case "ACCEPT":
                self._phrases(statement, world.console.accept(operands, reader))
            case "DISPLAY":
                display(operands, statement, reader, statement)
                self._phrases(statement, unknown("bool"))
            case "OPEN" | "CLOSE":
                world.filing.open_or_close(self.names, statement)
            case "READ" | "WRITE" | "REWRITE" if not any("PAGE" in arm.label for arm in statement.arms):
                self._phrases(statement, *world.filing.access(operands, statement))
            case "CALL":
                self._call(statement, reader)
            case "GOBACK" | "EXIT" | "STOP":
                self._leave(statement, reader)
            case verb if verb in _ONLY_CHANGE_OPERANDS:
                self._phrases(statement, self._update(statement, reader))
            case _:
                raise NotUnderstood

    def _update(self, statement: Statement, reader: ExpressionReader) -> Term:
        try:
            if statement.verb in ARITHMETIC:
                return updates.calculate(self.operands, statement, is_exact=self._world.is_exact)
            if statement.verb == "STRING":
                return updates.string(self.operands, reader)
        except NotUnderstood:
            pass
        updates.forget_named(self.operands, statement, self.procedures.effects.mentioned)
        return unknown("bool")

    def _phrases(self, statement: Statement, fails: Term, *outcomes: Callable[[], None]) -> None:
        """`outcomes` are what a failure and a success do before their phrase."""
        if not statement.arms and not outcomes:
            return
        arms = [next((a for a in statement.arms if a.label.startswith("NOT") == is_not), None) for is_not in (0, 1)]

        def take(which: int) -> None:
            for outcome in outcomes[which : which + 1]:
                outcome()
            self.arm(arms[which])()

        self.machine.branch(fails, partial(take, 0), partial(take, 1), arms)

    def _leave(self, statement: Statement, reader: ExpressionReader) -> None:
        is_stop, is_main = statement.verb == "STOP", self._world.is_main(self)
        if statement.verb != "GOBACK" and not reader.cursor.accept("RUN", "PROGRAM"):
            raise NotUnderstood
        if statement.verb == "EXIT" and is_main:
            # The host calls the main program, for which this may then be more than CONTINUE.
            raise NotUnderstood
        if reader.cursor.accept("RETURNING", "GIVING"):
            self.machine.set(self.return_code, self.operands.number(reader.operand()))
        if reader.cursor or (is_stop and self._world.given.binding.kind == "call"):
            raise NotUnderstood
        if is_stop:
            self.machine.set(self._world.entry.return_code, self.machine.get(self.return_code))
        self.machine.jump(END if is_stop else self)

    def _call(self, statement: Statement, reader: ExpressionReader) -> None:
        cursor, world, memory = reader.cursor, self._world, self.operands.memory
        target = self.operands.text(reader.operand()).content
        if not target.is_constant or (cursor and not cursor.accept("USING")) or "RETURNING" in statement.words:
            raise NotUnderstood
        name = memory.dialect.program_name(target.detail)
        if name in world.given.operation.keys.stubs:
            updates.forget_named(self.operands, statement, self.procedures.effects.mentioned)
            self.machine.set(self.return_code, unknown("int"))
            self.machine.branch(unknown("bool") if name == ABEND else FALSE, self.machine.lose)
        elif (callee := world.programs.get(name)) and callee not in world.running:
            self._pass_arguments(reader, callee)
            world.call(callee)
            self.machine.set(self.return_code, self.machine.get(callee.return_code))
        else:
            raise NotUnderstood
        self._phrases(statement, FALSE)

    def _pass_arguments(self, reader: ExpressionReader, callee: "_Program") -> None:
        cursor, memory, mode = reader.cursor, self.operands.memory, "REFERENCE"
        for parameter in callee.names.program.using:
            cursor.accept("BY")
            mode = cursor.accept("REFERENCE", "CONTENT", "VALUE") or mode
            argument = reader.operand()
            places = self.operands.places(argument) if isinstance(argument, Reference) and argument.item else None
            if parameter.by_value or mode == "VALUE":
                raise NotUnderstood
            if mode == "REFERENCE" and places and len(places) == 1 and places[0][0] is TRUE:
                memory.aliases[parameter.item] = places[0][1].record, places[0][1].start
                continue
            text = self.operands.text(argument)
            is_text = isinstance(argument, Literal) and isinstance(argument.value, str)
            if not (is_text or (mode == "CONTENT" and places)) or text.width != parameter.item.length:
                raise NotUnderstood
            memory.aliases.pop(parameter.item, None)
            memory.write(memory.place(parameter.item), text.content)


class World:
    def __init__(self, given: Given, build: Build, procedures: Mapping[str, Procedures], entry: str) -> None:
        size = sum(1 for each in procedures.values() for part in each.paragraphs for _ in walk(part.statements))
        self.given = given
        self.memory = Memory(build.dialect, fuel_for(size), self._initial)
        self.console = Console(given)
        self.filing = Filing(self.memory, given, build.files)
        self.programs = {name: _Program(self, each) for name, each in procedures.items()}
        self.entry = self.programs[entry]
        self.running: list[_Program] = []
        self.is_exact = not any("osvs" in flag or flag.endswith("-strict") for flag in build.flags)
        self._is_plain = not build.dialect.odo_slide and not any("defaultbyte" in flag for flag in build.flags)
        for each in procedures.values():
            self.memory.add_program(each.names)
            self.filing.made.update(
                files_made(each.names, (s for part in each.paragraphs for s in walk(part.statements)))
            )

    def _initial(self, name: Hashable) -> Term:
        if isinstance(name, Variable):
            return self.filing.initial(name)
        return ONE if isinstance(name, tuple) and name[1] not in ("RETURN-CODE", "TALLY", "SORT-RETURN") else ZERO

    def is_main(self, program: _Program) -> bool:
        return program is self.entry and self.given.binding.kind == "program"

    def call(self, program: _Program) -> None:
        names = program.names
        if _SHARED_STORAGE & names.words or not self._is_plain or ("EXTERNAL" in names.words and self.running):
            self.memory.machine.lose()
        for record in names.program.records.values() if self.running else ():
            if record.section == "local-storage" or ("INITIAL" in names.words and record.section == "working-storage"):
                self.memory.start_afresh(record)
        self.running.append(program)
        program.run()
        self.running.pop()

    def run(self) -> Run:
        memory, machine, binding = self.memory, self.memory.machine, self.given.binding
        items = [parameter.item for parameter in self.entry.names.program.using] if binding.kind == "call" else []
        arguments = argument_terms(binding.keys.args, self.given.inputs)
        for position, item in enumerate(items):
            value = arguments[position] if position < len(arguments) else None
            memory.write(memory.place(item), unknown("text") if item.occurs else memory.encoded(item, value))
        with machine.region(END):
            self.call(self.entry)
        results = {field_name(item.name): self._result(item) for item in items[len(arguments) :] or items}
        code = self.entry.operands.number(Reference("", ("RETURN-CODE",), None))
        if binding.kind == "program":
            code = ite(and_(ops.compare(">=", code, ZERO), ops.compare("<", code, const(256))), code, unknown("int"))
        channels = {"exit": code, "files": self.filing.channel()}
        if results:
            channels["result"] = record_of(dict(results)) if len(results) > 1 else next(iter(results.values()))
        return Run.of(machine, channels)

    def _result(self, record: Item) -> Term:
        memory = self.memory
        return memory.decoded(record, lambda item, start: memory.read(memory.place(item, start), memory.form(item)))
