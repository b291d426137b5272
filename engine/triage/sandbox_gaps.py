"""Tells when the legacy side failed for want of something that its own machine had and the sandbox lacks.

Both sides then tend to die in the same way, which is no agreement. And if the port gets further, that is no difference.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from modernize.engine.harness.subjects import Trial
from modernize.formats.trace import Trace
from modernize.formats.values import Spelled, to_stored

Kind: TypeAlias = Literal["code", "program", "file", "display", "network", "database", "writing", "mail"]

_END_OF_A_STREAM = 2000
"""The characters that are searched. A fatal error is the last thing that a program prints."""
_LONGEST_QUOTE = 240
"""Of the error's line, so that the message stays one sentence."""
_OUTSIDE = r"(?P<name>/(?!(?:work|tmp|app|dev|proc)\b)[^'\")]+)"
"""An absolute path in no folder that the sandbox gives a case."""

_SIGNS: Sequence[tuple[Kind, str]] = (
    ("code", r"(?:ImportError|ModuleNotFoundError): No module named '?(?P<name>[\w.]+)"),
    ("code", r"ImportError: (?:cannot import name|.*(?:shared object|undefined symbol|DLL load))"),
    ("code", r"AttributeError: (?:module '[\w.]+'|'module' object) has no attribute '(?P<name>\w+)'"),
    ("code", r"Call to undefined function:? +(?P<name>[\w\\]+)"),
    ("code", r"(?:Class|Interface|Trait) ['\"](?P<name>[\w\\]+)['\"] not found"),
    ("code", r"Failed opening (?:required )?'(?P<name>[^']+)'"),
    ("code", r"could not find driver|cannot open shared object file"),
    ("code", r"(?:module|entry point|function) '(?P<name>.*)' not found"),
    ("code", r"Cannot find (?:module|package) '(?P<name>[^']+)'"),
    ("code", r"(?:NoClassDefFoundError|ClassNotFoundException|UnsatisfiedLinkError): (?P<name>\S+)"),
    ("program", r"\b(?:sh|bash): (?:(?:line )?\d+: )?(?P<name>[\w./+-]{2,}): (?:command )?not found"),
    ("program", r"(?P<name>\S+): cannot be started: No such file"),
    ("writing", r"\[Errno 30\] [\w -]+: [ub]?'(?P<name>/app/[^']+)'|EROFS: [\w ,-]+ '/app/"),
    ("writing", r"\w+\((?P<name>[^/)][^)]*)\).{0,80}: Read-only file system"),
    ("mail", r"Could not execute mail delivery program|sendmail: (?:not found|No such file)"),
    ("file", rf"\[Errno (?:2|13|30)\] [\w -]+: [ub]?'{_OUTSIDE}'"),
    ("file", rf"\w+\({_OUTSIDE}\).{{0,80}}: [Ff]ailed to open (?:stream|dir)"),
    ("file", rf"(?:ENOENT|EROFS|EACCES): [\w ,-]+ '{_OUTSIDE}'"),
    ("display", r"no display name and no \$DISPLAY|couldn't connect to display|HeadlessException"),
    ("display", r"(?i:(?:could not|cannot|can't|unable to) (?:open|connect to|access) (?:the )?(?:X )?display)"),
    ("display", r"cannot connect to X server|Error opening terminal|setupterm: could not find"),
    ("network", r"\[Errno (?:-2|-3|-5|99|101|111|113)\]|gaierror|php_network_getaddresses"),
    ("network", r"Network is unreachable|Temporary failure in name resolution|Could not resolve host"),
    ("network", r"Can't connect to (?:local )?(?:MySQL )?server|could not connect to server|SQLSTATE\[\w+\] \[200\d\]"),
    ("network", r"\b(?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH)\b|java\.net\.(?:UnknownHost|Connect)Exception"),
)
_PATTERNS = [(kind, re.compile(pattern)) for kind, pattern in _SIGNS]

_MENDS: dict[Kind, str] = {
    "code": "Put it in the legacy root or its dependencies, or name an `image` that has it.",
    "program": "Put it in the legacy root, or name an `image` that has it.",
    "file": "Give the program a path in the working folder, or name an `image` that has the file.",
    "writing": "A side's root is read-only. Give the program a relative path, which leads into the working folder.",
    "mail": "A sandbox sends no mail, so the message was not compared. Bind the function that makes it.",
    "display": "A sandbox has no display. Bind the functions behind the window.",
    "network": "A sandbox has no network. Declare a `[database]` or `stubs`, or bind the code behind the call.",
    "database": "Its tables could not be read, so they were not compared. Use a smaller seed, or raise `run.output`.",
}


@dataclass(frozen=True)
class Gap:
    """Something that the legacy side needed on a case, and that the sandbox lacks."""

    kind: Kind
    step: int
    """Counted from 0."""
    quote: str
    """What the legacy side said."""

    @property
    def mend(self) -> str:
        return f"{_MENDS[self.kind]} If it fails so on its own machine too, keep these cases out with `assume`."


def _complaints(trace: Trace) -> Iterator[str]:
    """A program that ends well may print anything, so only what the runtime and a shell say counts there."""
    if trace.failure:
        yield trace.failure.message
    yield from trace.warnings
    errors = str(trace.channels.get("stderr") or "")[-_END_OF_A_STREAM:]
    if trace.failed or trace.channels.get("exit"):
        yield errors
        yield str(to_stored(trace.channels.get("stdout") or trace.channels.get("body") or ""))[-_END_OF_A_STREAM:]
    elif "not found" in errors:
        yield from (line for line in errors.splitlines() if line.startswith(("sh: ", "/bin/sh: ", "bash: ")))


def gap_in(trial: Trial, legacy: Sequence[Trace]) -> Gap | None:
    """The first one. What a case asked for by name, such as a file that an input names, is the case's own doing."""
    for number, (step, trace) in enumerate(zip(trial.steps, legacy, strict=True)):
        for text in () if trace.is_recorded else filter(None, _complaints(trace)):
            for kind, pattern in _PATTERNS:
                found = pattern.search(text)
                if found and not _is_from_inputs(found.groupdict().get("name") or found[0], step.inputs):
                    line = text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
                    return Gap(kind, number, to_stored(line.strip()[:_LONGEST_QUOTE]))
        if isinstance(tables := trace.channels.get("db"), Spelled) and trace.is_complete:
            return Gap("database", number, to_stored(tables[:_LONGEST_QUOTE]))
    return None


def _is_from_inputs(name: str, value: object) -> bool:
    if isinstance(value, dict):
        return any(_is_from_inputs(name, each) for each in value.values())
    if isinstance(value, list):
        return any(_is_from_inputs(name, each) for each in value)
    if not isinstance(value, str) or not value:
        return False
    return name in value or (value.startswith("/") and name.startswith(value.strip()))
