"""Tells when the legacy side failed for want of something that its own machine had and the sandbox lacks.

Both sides then tend to die in the same way, which is no agreement. And if the port gets further, that is no difference.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from modernize.engine.harness.subjects import Trial
from modernize.engine.triage.unanswered import quote_and_mend
from modernize.formats.journeys import described
from modernize.formats.manifest import SideName
from modernize.formats.trace import Trace
from modernize.formats.values import Spelled, to_stored
from modernize.sandboxes.gap_signs import CONNECTION_SIGN, GAP_SIGNS, NO_DRIVER, GapKind

_END_OF_A_STREAM = 2000
"""The characters that are searched. A fatal error is the last thing that a program prints."""
_LONGEST_QUOTE = 240
"""Of the error's line, so that the message stays one sentence."""

_MENDS: dict[GapKind, str] = {
    "code": "Put it in the legacy root or its dependencies, or name an `image` that has it.",
    "program": "Put it in the legacy root, or name an `image` that has it.",
    "file": "Give the program a path in the working folder, or name an `image` that has the file.",
    "writing": "A side's root is read-only. Give the program a relative path, which leads into the working folder.",
    "mail": "The message was not caught, so it was not compared. Leave `sendmail_path` out of `ini`.",
    "display": "Only a journey has a display. For Tkinter, put `program` under `[journeys.NAME]`: see docs/windows.md. "
    "For another toolkit, bind the functions behind the window.",
    "network": "A sandbox has no network. Declare a `[database]` or `stubs`, or bind the code behind the call.",
    "server": 'Add a `[database]` with that `engine`, "mysql" or "postgresql", and its `schema`.',
    "connection": "A side has one database, of the `engine` in `[database]`, and reaches it without TLS.",
    "database": "Its tables could not be read, so they were not compared. Use a smaller seed, or raise `run.output`.",
}


@dataclass(frozen=True)
class Gap:
    """Something that a side needed on a case, and that the sandbox lacks."""

    kind: GapKind | Literal["offer", "extension", "integers", "stub"]
    step: int
    """Counted from 0."""
    quote: str
    """What the side said."""
    side: SideName = "legacy"
    own_mend: str = ""
    """Where its runtime knows one."""

    @property
    def mend(self) -> str:
        if self.kind == "offer":
            return "Correct the step's label, fields or options, or the steps before it."
        if self.kind == "extension" or self.kind == "integers" or self.kind == "stub":
            return self.own_mend
        return f"{_MENDS[self.kind]} If it fails so on its own machine too, keep these cases out with `assume`."


def complaints(trace: Trace) -> Iterator[str]:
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


def gap_in(trial: Trial, legacy: Sequence[Trace], modern: Sequence[Trace] = ()) -> Gap | None:
    """The first one. What a case asked for by name, such as a file that an input names, is the case's own doing.

    Of the port, only a database that the sandbox does not let it reach counts.
    """
    for number, (step, trace) in enumerate(zip(trial.steps, legacy, strict=True)):
        if trace.lacks_offer and trial.must_be_offered:
            return Gap("offer", number, described(step.inputs))
        if trace.unanswered is not None:
            quote, mend = quote_and_mend(
                trace.channels["calls"][trace.unanswered], step.operation, is_journey=trial.is_journey
            )
            return Gap("stub", number, quote, own_mend=mend)
        if not trace.is_recorded:
            if gap := _connection_gap(trace, number, step.inputs, "legacy"):
                return gap
            for text in filter(None, complaints(trace)):
                for kind, pattern in GAP_SIGNS:
                    found = kind not in trace.staged_lacks and pattern.search(text)
                    if found and not _is_from_inputs(found.groupdict().get("name") or found[0], step.inputs):
                        line = text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
                        return Gap(kind, number, to_stored(line.strip()[:_LONGEST_QUOTE]))
        if isinstance(tables := trace.channels.get("db"), Spelled) and trace.is_complete:
            return Gap("database", number, to_stored(tables[:_LONGEST_QUOTE]))
        if number < len(modern) and (gap := _connection_gap(modern[number], number, step.inputs, "modern")):
            return gap
    return None


def _connection_gap(trace: Trace, number: int, inputs: object, side: SideName) -> Gap | None:
    """Applications catch these errors and show a page of their own, so a step that ended well counts too."""
    for text in (*trace.warnings, str(trace.channels.get("stderr") or "")):
        for found in CONNECTION_SIGN.finditer(text) if "modernize: " in text else ():
            if not found["name"] or (side == "legacy" and not _is_from_inputs(found["name"], inputs)):
                kind: GapKind = "server" if found["server"] else "connection"
                return Gap(kind, number, to_stored(found["cause"][:_LONGEST_QUOTE]), side)
    shown = trace.channels.get("stdout") or trace.channels.get("body")
    if side == "legacy" and isinstance(shown, str) and NO_DRIVER in shown and not _is_from_inputs(NO_DRIVER, inputs):
        return Gap("code", number, f"PDO {NO_DRIVER}")
    return None


def _is_from_inputs(name: str, value: object) -> bool:
    if isinstance(value, dict):
        return any(_is_from_inputs(name, each) for each in value.values())
    if isinstance(value, list):
        return any(_is_from_inputs(name, each) for each in value)
    if not isinstance(value, str) or not value:
        return False
    return name in value or (value.startswith("/") and name.startswith(value.strip()))
