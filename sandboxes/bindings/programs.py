"""`program` and `command`: a process with arguments, an environment and standard input."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from modernize.formats.entries import CODE
from modernize.formats.operations import CheckedOperation
from modernize.formats.trace import Intent, Trace
from modernize.formats.values import text_or_bytes
from modernize.sandboxes.bindings.driver import Driver, Scope, Visit
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.jobs import Job, JobResult
from modernize.sandboxes.runtimes.runtime import Runtime
from modernize.sandboxes.trees import Tree

_TAKE_CODE_FOLDERS = {"-cp", "-classpath", "--class-path", "-p", "--module-path", "-t", "--app-dir", "--chdir", "cd"}
_INTERPRETER = re.compile(r"(.*/)?(python[\d.]*|node)")
_SHELLS = {"sh", "bash", "/bin/sh", "/bin/bash"}


class ProcessDriver(Driver):
    """Starts a new process for every case."""

    cost = 60.0

    def __init__(self, runtime: Runtime, operation: CheckedOperation, files: FilePlan, command: Sequence[str]) -> None:
        super().__init__(runtime, operation, files)
        self.command = command

    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        job.command = [*self.command, *self.argv(scope)]
        job.environment = {**job.environment, **self.env(scope)}

    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        return read_process(result, self.runtime)


def read_process(result: JobResult, runtime: Runtime) -> Trace:
    channels = {"stdout": text_or_bytes(result.stdout), "exit": result.status}
    failure = None if result.succeeded else runtime.failure_of(result)
    if failure and not failure.is_fatal and (report := runtime.uncaught_report):
        is_uncaught = result.status == runtime.language.uncaught_exit and report.search(result.stderr)
        if not is_uncaught:
            failure = replace(failure, intent=Intent.EXITED)
    return Trace(channels, failure=failure)


def anchored(command: Sequence[str], code: Tree, case_files: Collection[str]) -> list[str]:
    """The command with its paths into the root made absolute, since it runs in the empty working folder."""

    def anchor(word: str, *, may_be_folder: bool) -> str:
        path = word.removeprefix("./").removesuffix("*").rstrip("/") or "."
        is_folder = True if path == "." else code.names.get(path)
        if not word or is_folder is None or path in case_files or (is_folder and not may_be_folder):
            return word
        return f"{CODE}/{word.removeprefix('./')}"

    words = []
    for position, word in enumerate(command):
        before = command[position - 1] if position else ""
        if before in _TAKE_CODE_FOLDERS:
            words.append(":".join(anchor(part, may_be_folder=True) for part in word.split(":")))
        elif position == 2 and command[0] in _SHELLS and before.endswith("c"):
            words.append(anchored_script(word, code, case_files))
        elif before == "-m" or (position == 0 and _INTERPRETER.fullmatch(word)):
            words.append(word)
        else:
            words.append(anchor(word, may_be_folder=bool(_INTERPRETER.fullmatch(before))))
    return words


def anchored_script(script: str, code: Tree, case_files: Collection[str]) -> str:
    pieces = re.split(r"""([\s;&|<>()'"]+)""", script)
    words = anchored(pieces[::2], code, case_files)
    for index, word in enumerate(words):
        if index == 0 or ">" not in pieces[2 * index - 1]:
            pieces[2 * index] = word
    return "".join(pieces)
