"""The uncaught error that makes a case differ, and the line of the side's own source at which it was raised."""

import posixpath
import re
from collections.abc import Sequence

from modernize.engine.harness.results import TrialResult
from modernize.formats.manifest import SideName
from modernize.formats.report import Crash
from modernize.formats.trace import Trace
from modernize.formats.values import to_stored
from modernize.oracles.mismatch import Mismatch

_ENDINGS = ("outcome", "error", "status", "exit")
_LONGEST_LOG = 16 * 1024
"""The part of a log that is searched for a stack trace. The code under test chooses its size."""
_LONGEST_MESSAGE = 500
"""An error's message can quote a whole input."""
_FRAME = re.compile(
    r"""(?<![\w./-])([\w./-]{1,300}\.\w{1,6})(?:", line | on line |, line |[:(])(\d{1,7}+)(?!: \w*Warning)"""
)
_JAVA_FRAME = re.compile(r"^\tat ((?:\w{1,80}\.){0,20})[\w$]+\.[\w$<>]+\((\w+\.java):(\d{1,7})\)", re.MULTILINE)
_JAVA_LIBRARIES = ("java.", "javax.", "jdk.", "sun.")
_ROOT = "/app/"
_LIBRARIES = {"vendor", "node_modules", "site-packages"}


def crash_in(result: TrialResult, telling: Sequence[Mismatch] = ()) -> Crash | None:
    """None where neither side failed, or both failed alike and the difference lies elsewhere.

    `telling` are the mismatches in question, where earlier steps have others that are known.
    """
    if not (mismatches := telling or result.judgement.mismatches):
        return None
    step = mismatches[0].step
    legacy, modern = result.traces["legacy"][step], result.traces["modern"][step]
    ends_otherwise = any(each.path[0] in _ENDINGS for each in mismatches if each.step == step)
    if modern.failure and (ends_otherwise or not legacy.failure):
        return crash_of("modern", modern)
    return crash_of("legacy", legacy) if ends_otherwise else None


def crash_of(side: SideName, trace: Trace) -> Crash | None:
    if not (failure := trace.failure):
        return None
    crash = Crash(side=side, message=to_stored(failure.message[:_LONGEST_MESSAGE]))
    if failure.place and (found := re.fullmatch(r"(.+), line (\d{1,7})", failure.place)):
        return crash.model_copy(update={"file": to_stored(found[1]), "line": int(found[2])})
    errors = trace.channels.get("stderr")
    for log in (failure.message, errors.decode(errors="replace") if isinstance(errors, bytes) else errors):
        if isinstance(log, str) and (frame := _innermost_frame(log)):
            return crash.model_copy(update={"file": frame[0], "line": frame[1]})
    return crash


def _innermost_frame(log: str) -> tuple[str, int] | None:
    """Only a path under the root is taken, since a message can hold anything that looks like `name.ext:1`."""
    if '", line ' in log:
        frames = reversed(list(_FRAME.finditer(log[-_LONGEST_LOG:])))  # Python lists the innermost frame last.
    else:
        frames = _FRAME.finditer(log[:_LONGEST_LOG])
    for frame in _JAVA_FRAME.finditer(log[:_LONGEST_LOG]):
        if not frame[1].startswith(_JAVA_LIBRARIES):
            return frame[1].replace(".", "/") + frame[2], int(frame[3])
    for frame in frames:
        path = "/" + posixpath.normpath(frame[1]).lstrip("/") if frame[1].startswith("/") else ""
        if path.startswith(_ROOT) and _LIBRARIES.isdisjoint(path.split("/")):
            return path.removeprefix(_ROOT), int(frame[2])
    return None


def crash_in_words(crash: Crash) -> str:
    place = f" at {crash.file}:{crash.line}" if crash.file else ""
    first_line = crash.message.strip().partition("\n")[0]
    return f"the {crash.side} side fails{place}: {first_line:.200}"


def line_of_crash(result: TrialResult, telling: Sequence[Mismatch] = ()) -> tuple[str, int | None] | None:
    """Where the port failed, if it did and that is known."""
    crash = crash_in(result, telling)
    return (crash.file, crash.line) if crash and crash.side == "modern" and crash.file else None
