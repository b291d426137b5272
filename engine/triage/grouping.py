"""Tells when causes that were filed apart, by their symptoms or their operations, are one fault of the port.

It only decides what is reported together. Each part keeps its own case, and its own standing with the baseline.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import compress

from modernize.engine.search.observations import ABOVE, EQUAL, Feature
from modernize.engine.triage.causes import Cause
from modernize.engine.triage.crashes import crash_in
from modernize.engine.triage.layouts import Layouts, spots_of
from modernize.engine.triage.spectrum import Spectrum
from modernize.engine.triage.symptoms import Contrast, contrasts_of
from modernize.formats.probes import Branch, Comparison
from modernize.formats.report import Crash, Finding
from modernize.formats.values import Value
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.respelling import same_edit, time_change

_HARDLY_EVER = 0.1
"""The share of passing cases, among those that meet a condition, up to which the condition is enough to fail."""
_OFTEN = 0.25
"""The share of failing cases, among those with a marker, from which it can tie two causes. Lower joins more."""
_ORDERING = re.compile(r"[<>]|\b(GREATER|LESS)\b", re.IGNORECASE)


class CauseProfile:
    """What is known of a cause that could tie it to another."""

    def __init__(self, finding: Finding, cause: Cause, spectrum: Spectrum) -> None:
        self.finding = finding
        self._cause = cause
        self._spectrum = spectrum
        result = cause.smallest
        contrasts = contrasts_of(result.trial, result.judgement.mismatches)
        self._symptom = contrasts[0].symptom
        self._crash = _crash_site(crash_in(result))
        self._time_change = _shared_by(contrasts, time_change)
        self._edit = _shared_by(contrasts, same_edit)
        self._reordered = cause.reordered_input and (self._symptom.operation, cause.reordered_input)
        self._loses_raw_bytes = cause.observation.unusual == {"not-utf8"} and all(
            map(_is_without_raw_bytes, result.judgement.mismatches)
        )
        self._spots = set(spots_of(finding))
        self._common = cause.failing.common_to(cause.observation)
        self._markers = spectrum.markers(cause.observation, cause.failing)

    def has_same_fault_as(self, other: "CauseProfile") -> bool:
        # A new finding must not vanish into a known one, nor a known one fail the run with a new one.
        if self.finding.is_known != other.finding.is_known:
            return False
        if None not in self._spots and self._spots == other._spots:
            return True
        if self._overflows & other._overflows and not (self._crash and other._crash):
            return True  # A number that the port lets grow is wrong, or ends it, as the case may be.
        if self._crash or other._crash:
            return self._crash == other._crash
        if self.finding.crash or other.finding.crash:
            return False
        if self._reordered or other._reordered:
            return self._reordered == other._reordered
        if self._loses_raw_bytes and other._loses_raw_bytes and self._symptom.operation == other._symptom.operation:
            return True
        if self._time_change or other._time_change:
            return self._time_change == other._time_change
        if self._triggers & other._triggers:
            return True
        if self._edit and self._edit == other._edit and self._shares_a_function_with(other):
            return True
        if not self._is_in_the_field_of(other):
            return False
        return bool(self._rarest_markers & other._markers or other._rarest_markers & self._markers)

    def _is_in_the_field_of(self, other: "CauseProfile") -> bool:
        """A whole `result` or `status` is no field that two operations could share."""
        one, two = self._symptom, other._symptom
        return one.place == two.place and (one.operation == two.operation or any(one.place[1:]))

    @cached_property
    def _triggers(self) -> set[Feature]:
        """The conditions on a value under which nearly every case fails: an overflow, an exact half, a boundary.

        A branch is none, since each of two paths beyond it may have a fault of its own.
        """
        found = set()
        for feature in self._markers:
            passed, failed = self._spectrum.passing.features[feature], self._cause.failing.features[feature]
            match self._spectrum.probe_of(feature):
                case (_, Comparison(kind=kind, text=text), outcome) if passed <= _HARDLY_EVER * (passed + failed):
                    is_boundary = outcome == EQUAL and bool(_ORDERING.search(text))
                    if kind in ("limit", "half", "float") or (kind == "test" and is_boundary):
                        found.add(feature)
        return found

    @cached_property
    def _overflows(self) -> set[tuple[str, str]]:
        """The legacy fields that its smallest case overflows, by their files and names, if such cases seldom pass."""
        found = set()
        for feature in self._cause.observation.features:
            match self._spectrum.probe_of(feature):
                case ("legacy", Comparison(kind="limit", file=file, text=text), outcome) if outcome == ABOVE:
                    _, is_a_store, field = text.partition(" against the largest ")
                    if is_a_store and self._spectrum.passing_share(feature) <= _HARDLY_EVER:
                        found.add((file, field))
        return found

    @cached_property
    def _rarest_markers(self) -> set[Feature]:
        """The markers that the fewest passing cases have, on each side, if the cases that have them often fail."""
        best = set()
        for side in ("legacy", "modern"):
            passed = {
                feature: self._spectrum.passing.features[feature]
                for feature in self._markers
                if (probe := self._spectrum.probe_of(feature)) and probe[0] == side
            }
            fewest = min(passed.values(), default=0)
            if self._cause.failing.cases >= _OFTEN * (self._cause.failing.cases + fewest):
                best |= {feature for feature, count in passed.items() if count == fewest}
        return best

    def _shares_a_function_with(self, other: "CauseProfile") -> bool:
        """One of the port's, that the failing cases of both run and that is not simply run by every case."""
        for feature in self._common & other._common:
            match self._spectrum.probe_of(feature):
                case ("modern", Branch(kind="entry"), _):
                    if self._symptom.operation != other._symptom.operation or feature in self._markers:
                        return True
        return False


def _crash_site(crash: Crash | None) -> Hashable | None:
    """The line and the error, without the values in its message."""
    if not crash or not crash.file:
        return None
    return crash.side, crash.file, crash.line, re.sub(r"\d+|'[^']*'|\"[^\"]*\"", "", crash.message)


def _is_without_raw_bytes(mismatch: Mismatch) -> bool:
    """Whether the port has the legacy side's bytes, but dropped or replaced those that are not UTF-8."""
    old, new = mismatch.legacy, mismatch.modern
    if not isinstance(old, bytes) or not isinstance(new, str):
        return False
    return old.decode(errors="ignore").rstrip() == re.sub("[?\ufffd]", "", new).rstrip()


def _shared_by(contrasts: Sequence[Contrast], change: Callable[[Value, Value], Hashable | None]) -> Hashable | None:
    """The change that all of them show. If one shows another, the case may have a second fault."""
    changes = {change(each.legacy, each.modern) for each in contrasts}
    return changes.pop() if len(changes) == 1 else None


def grouped(profiles: Sequence[CauseProfile]) -> list[Finding]:
    """One finding for each fault. The part that was found first leads, since it has been announced with its id.

    One that needs fewer unusual values goes before it even so.
    """
    layouts = Layouts([profile.finding for profile in profiles])
    groups: list[dict[CauseProfile, Finding]] = []
    for profile in profiles:
        if not (own := layouts.take_from(profile.finding)):
            continue
        # A profile describes the whole cause, and so says nothing of a part of it.
        wholes = ([other for other, part in each.items() if part is other.finding] for each in groups)
        fits = (own is profile.finding and any(map(profile.has_same_fault_as, each)) for each in wholes)
        if group := next(compress(groups, fits), None):
            group[profile] = own
        else:
            groups.append({profile: own})
    return [*map(_joined, layouts.groups), *(_joined(list(group.values())) for group in groups)]


def _joined(parts: list[Finding]) -> Finding:
    first, *others = sorted(parts, key=lambda part: len(part.needs))
    if not others:
        return first
    needs = [need for need in first.needs if all(need.kind in {each.kind for each in part.needs} for part in others)]
    return first.model_copy(update={"also": others, "cases": sum(part.cases for part in parts), "needs": needs})


def in_order(findings: Sequence[Finding]) -> list[Finding]:
    """Those with ordinary values first, and among them the port's crashes. Those of the legacy side come last."""

    def rank(finding: Finding) -> tuple[bool, ...]:
        is_bad_input = finding.crash is not None and finding.crash.side == "legacy"
        return is_bad_input, bool(finding.needs), finding.category not in ("fatal", "runtime"), finding.crash is None

    return sorted(findings, key=rank)
