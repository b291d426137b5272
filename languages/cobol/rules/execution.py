"""Runs an operation's COBOL programs on symbols."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.generated import ABEND
from modernize.languages.cobol.members import field_name
from modernize.languages.cobol.rules import updates
from modernize.languages.cobol.rules.console import Console, display
from modernize.languages.cobol.rules.control import Control
from modernize.languages.cobol.rules.filing import FileVariable, StoredFile, SymbolicFiles, files_made
from modernize.languages.cobol.rules.memory import Memory
from modernize.languages.cobol.syntax import statements as typed
from modernize.languages.cobol.syntax.expressions import Identifier, Literal, NotUnderstood
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import Statement
from modernize.languages.cobol.syntax.uses import ARITHMETIC
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.analysis import Given, SymbolicRun
from modernize.languages.symbolic.machine import END
from modernize.languages.symbolic.manifest_terms import argument_terms
from modernize.languages.symbolic.terms import FALSE, ONE, TRUE, ZERO, Term, and_, const, ite, record_of, unknown

_SHARED_STORAGE = {"SAME", "BASED", "RECURSIVE"}
_ONLY_CHANGE_OPERANDS = ("STRING", "UNSTRING", "INSPECT", "TRANSFORM", *ARITHMETIC)


@dataclass(frozen=True)
class BuildSettings:
    """What the compiler's flags and the manifest mean for the programs."""

    dialect: Dialect
    flags: list[str]
    files: dict[CobolFile, StoredFile]


class _SymbolicProgram(Control):
    """One program of a run unit, which runs its statements on symbols."""

    def __init__(self, world: "CobolExecution", procedure: Procedure) -> None:
        super().__init__(world.memory, procedure)
        self._world = world
        self.return_code = (self.scope, "RETURN-CODE")

    def simple(self, statement: Statement) -> None:
        operands, world = self.operands, self._world
        match statement:
            case typed.MoveStatement():
                updates.move(operands, statement)
            case typed.InitializeStatement():
                updates.initialize(operands, statement)
            case typed.SetStatement():
                updates.set_(operands, statement)
            case typed.AcceptStatement():
                self._phrases(statement, world.console.accept(operands, statement))
            case typed.DisplayStatement():
                display(operands, statement)
                self._phrases(statement, unknown("bool"))
            case typed.FileStatement(verb="OPEN" | "CLOSE"):
                world.filing.open_or_close(statement)
            case typed.RecordStatement(verb="READ" | "WRITE" | "REWRITE"):
                if any("PAGE" in arm.label for arm in statement.arms):
                    raise NotUnderstood
                self._phrases(statement, *world.filing.access(operands, statement))
            case typed.CallStatement(has_options=False):
                self._call(statement)
            case typed.LeaveStatement(has_options=False):
                self._leave(statement)
            case _ if statement.verb in _ONLY_CHANGE_OPERANDS:
                self._phrases(statement, self._update(statement))
            case _ if type(statement) is not Statement or statement.verb not in ("CONTINUE", "EXIT", "ENTRY"):
                raise NotUnderstood

    def _update(self, statement: Statement) -> Term:
        with suppress(NotUnderstood):
            if isinstance(statement, typed.ArithmeticStatement):
                return updates.calculate(self.operands, statement, is_exact=self._world.is_exact)
            if isinstance(statement, typed.StringStatement):
                return updates.string(self.operands, statement)
        updates.forget_written(self.operands, statement)
        return unknown("bool")

    def _phrases(self, statement: Statement, fails: Term, *outcomes: Callable[[], None]) -> None:
        """`outcomes` are what a failure and a success do before their phrase."""
        if not statement.arms and not outcomes:
            return
        arms = [next((a for a in statement.arms if a.is_success == wanted), None) for wanted in (False, True)]

        def take(which: int) -> None:
            for outcome in outcomes[which : which + 1]:
                outcome()
            self.arm(arms[which])()

        self.machine.branch(fails, partial(take, 0), partial(take, 1), arms)

    def _leave(self, statement: typed.LeaveStatement) -> None:
        is_stop = statement.verb == "STOP"
        if statement.verb == "EXIT" and self._world.is_main(self):
            # The host calls the main program, for which this may then be more than CONTINUE.
            raise NotUnderstood
        if is_stop and self._world.given.binding.kind == "call":
            raise NotUnderstood
        if statement.code:
            self.machine.set(self.return_code, self.operands.number(statement.code))
        if is_stop:
            self.machine.set(self._world.entry.return_code, self.machine.get(self.return_code))
        self.machine.jump(END if is_stop else self)

    def _call(self, statement: typed.CallStatement) -> None:
        world, memory = self._world, self.operands.memory
        target = self.operands.text(statement.callee).content
        if not target.is_constant:
            raise NotUnderstood
        name = memory.dialect.program_name(target.detail)
        if name in world.given.operation.keys.stubs:
            updates.forget_written(self.operands, statement)
            self.machine.set(self.return_code, unknown("int"))
            self.machine.branch(unknown("bool") if name == ABEND else FALSE, self.machine.lose)
        elif (callee := world.programs.get(name)) and callee not in world.running:
            self._pass_arguments(statement.using, callee)
            world.call(callee)
            self.machine.set(self.return_code, self.machine.get(callee.return_code))
        else:
            raise NotUnderstood
        self._phrases(statement, FALSE)

    def _pass_arguments(self, arguments: list[typed.Argument], callee: "_SymbolicProgram") -> None:
        memory, parameters = self.operands.memory, callee.procedure.program.using
        if len(arguments) < len(parameters):
            raise NotUnderstood
        for parameter, passed in zip(parameters, arguments, strict=False):
            argument, mode = passed.operand, passed.mode
            places = self.operands.places(argument) if isinstance(argument, Identifier) and argument.item else None
            if parameter.by_value or mode == "value":
                raise NotUnderstood
            if mode == "reference" and places and len(places) == 1 and places[0][0] is TRUE:
                memory.aliases[parameter.item] = places[0][1].record, places[0][1].start
                continue
            text = self.operands.text(argument)
            is_text = isinstance(argument, Literal) and isinstance(argument.value, str)
            if not (is_text or (mode == "content" and places)) or text.width != parameter.item.length:
                raise NotUnderstood
            memory.aliases.pop(parameter.item, None)
            memory.write(memory.place(parameter.item), text.content)


class CobolExecution:
    """The programs that run together in one operation, with their storage and files."""

    def __init__(self, given: Given, build: BuildSettings, procedures: Mapping[str, Procedure], entry: str) -> None:
        size = sum(1 for each in procedures.values() for _ in each.statements())
        self.given = given
        self.memory = Memory(build.dialect, given.fuel_for(size), self._initial)
        self.console = Console(given)
        self.filing = SymbolicFiles(self.memory, given, build.files)
        self.programs = {name: _SymbolicProgram(self, each) for name, each in procedures.items()}
        self.entry = self.programs[entry]
        self.running: list[_SymbolicProgram] = []
        self.is_exact = not any("osvs" in flag or flag.endswith("-strict") for flag in build.flags)
        self._is_plain = not build.dialect.odo_slide and not any("defaultbyte" in flag for flag in build.flags)
        for each in procedures.values():
            self.memory.add_program(each.program)
            self.filing.made.update(files_made(each.statements()))

    def _initial(self, name: Hashable) -> Term:
        if isinstance(name, FileVariable):
            return self.filing.initial(name)
        return ONE if isinstance(name, tuple) and name[1] not in ("RETURN-CODE", "TALLY", "SORT-RETURN") else ZERO

    def is_main(self, program: _SymbolicProgram) -> bool:
        return program is self.entry and self.given.binding.kind == "program"

    def call(self, program: _SymbolicProgram) -> None:
        words = program.scope.words
        if _SHARED_STORAGE & words or not self._is_plain or ("EXTERNAL" in words and self.running):
            self.memory.machine.lose()
        if self.running:
            for record in program.procedure.program.records.values():
                if record.section == "local-storage" or ("INITIAL" in words and record.section == "working-storage"):
                    self.memory.start_afresh(record)
        self.running.append(program)
        program.run()
        self.running.pop()

    def run(self) -> SymbolicRun:
        memory, machine, binding = self.memory, self.memory.machine, self.given.binding
        items = [parameter.item for parameter in self.entry.procedure.program.using] if binding.kind == "call" else []
        arguments = argument_terms(binding.keys.args, self.given.inputs)
        for position, item in enumerate(items):
            value = arguments[position] if position < len(arguments) else None
            memory.write(memory.place(item), unknown("text") if item.occurs else memory.encoded(item, value))
        with machine.region(END):
            self.call(self.entry)
        results = {field_name(item.name): self._result(item) for item in items[len(arguments) :] or items}
        code = self.entry.operands.number(Identifier("", ("RETURN-CODE",), None))
        if binding.kind == "program":
            code = ite(and_(ops.compare(">=", code, ZERO), ops.compare("<", code, const(256))), code, unknown("int"))
        channels = {"exit": code, "files": self.filing.channel()}
        if results:
            channels["result"] = record_of(dict(results)) if len(results) > 1 else next(iter(results.values()))
        return SymbolicRun.of(machine, channels)

    def _result(self, record: Item) -> Term:
        memory = self.memory
        return memory.decoded(record, lambda item, start: memory.read(memory.place(item, start), memory.form(item)))
