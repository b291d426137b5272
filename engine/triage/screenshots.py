"""Pictures of the step of a journey in which the sides differ. A search takes none, so the case is run once more."""

import base64
import contextlib
from dataclasses import replace

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import TrialResult
from modernize.formats.manifest import SideName
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.session import RunMode

MOST_PICTURED = 10
"""Findings of a run. The report has no room for more."""


def screenshots_of(harness: Harness, result: TrialResult) -> dict[SideName, str]:
    """Each a JPEG or a PNG in Base64. The verdict does not depend on them, so one that cannot be taken is left out."""
    if not result.judgement.mismatches:
        return {}
    *before, differing = result.trial.steps[: result.judgement.mismatches[0].step + 1]
    journey = harness.bundle.operations[differing.operation].journey
    if not (journey and (journey.browser or journey.has_windows)):
        return {}
    trial, pictures = replace(result.trial, steps=[*before, replace(differing, is_pictured=True)]), {}
    for side in harness.running:
        with contextlib.suppress(SandboxError):
            [traces] = harness.repeat(trial, side, RunMode(warmth=1), 1)
            if picture := traces[-1].screenshot:
                pictures[side] = base64.b64encode(picture).decode()
    return pictures
