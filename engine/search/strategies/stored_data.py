"""Has the port go on from the files that the legacy side stored."""

from modernize.engine.harness.repetition import EARLIER_RUNS, RepeatableSubject
from modernize.engine.search.histories import HistoryStrategy
from modernize.engine.values.trees import with_changes
from modernize.formats.values import Value


class StoredData(HistoryStrategy):
    """Proposes cases in which the port goes on from the files that the legacy side has stored."""

    name = "stored-data"
    kind = "stored-data"

    def with_shared_state(self, value: Value) -> Value:
        assert self.context.subject
        paths = [path for path, _ in self.context.subject.step_paths(value)]
        return with_changes(self.domain, value, {(*self.random.choice(paths[1:] or paths), "cut_over"): True})

    def with_earlier_calls(self, subject: RepeatableSubject, value: Value) -> Value:
        runs = [subject.call_with(self.ordinary()["inputs"]) for _ in range(self.random.randint(0, 2))]
        if len(subject.call_domains) > 1 and self.made % 2:
            runs.append(self.call_of_a_partner(subject, value))
        elif not runs or self.random.random() < 0.5:
            runs.append(subject.call_with(value["inputs"]))
        return {**value, EARLIER_RUNS: runs}
