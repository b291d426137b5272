"""Both sides of a bundle, built once, so that many cases can be run and judged quickly."""

import contextlib
import json

from support import Bundle

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.selection import Selection
from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.formats.cases import recorded_value
from modernize.formats.errors import Place
from modernize.formats.paths import spell
from modernize.formats.trace import Trace
from modernize.formats.values import to_stored
from modernize.sandboxes.bindings.driver import Step
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.session import RunMode, Session


class Judged:
    def __init__(self, harness):
        self._harness = harness
        self._sessions = [Session(side) for side in harness.running.values()]

    def traces(self, operation, **inputs):
        return [session.run([[Step(operation, inputs)]], RunMode(1))[0][0] for session in self._sessions]

    def judgement(self, operation, **inputs):
        return self._harness.judges[operation].judge(inputs, *self.traces(operation, **inputs))

    def differences(self, operation, **inputs):
        """Their paths. Where there are none, the port must also pass the test that an export would make."""
        judge = self._harness.judges[operation]
        legacy, modern = self.traces(operation, **inputs)
        found = [spell(each.path) for each in judge.judge(inputs, legacy, modern).mismatches]
        if not found:
            assert not self.against(judge.record(legacy), modern, operation, inputs)
        return found

    def hidden(self, operation, **inputs):
        return {rule.value for rule in self.judgement(operation, **inputs).hidden}

    def against_recorded(self, channels, operation, **inputs):
        return self.against(channels, self.traces(operation, **inputs)[1], operation, inputs)

    def against(self, channels, modern, operation, inputs):
        stored = json.loads(json.dumps(to_stored(channels)))
        recorded = Trace(recorded_value(stored, Place("case")), is_recorded=True)
        return [spell(each.path) for each in self._harness.judges[operation].judge(inputs, recorded, modern).mismatches]


@contextlib.contextmanager
def judged(folder, sandbox, legacy, modern, operations, files):
    manifest = f'version = 1\nlegacy.runtime = "{legacy}"\nmodern.runtime = "{modern}"\nrun.timeout = 60\n{operations}'
    Bundle(folder, sandbox).write({"modernize.toml": manifest, **files})
    backend = open_backend(sandbox, lambda task, line: None)
    harness = Harness(Selection.of_names(OpenedBundle(folder), ()), jobs=1)
    try:
        harness.build(backend)
        yield Judged(harness)
    finally:
        backend.close()
        harness.close()
