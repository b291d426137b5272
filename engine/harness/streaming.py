"""Keeps all workers busy with batches of trials, and gives the results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import islice

from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Trial

_FIRST_BATCH, _LARGEST_BATCH = 8, 48
"""In trials. A larger one saves round trips, and is slower to show that its cases are slow, or that one differs."""
_SPARE_BATCHES = 2
"""Beside one for each worker: one whose results are being read, and one for the worker that ends next."""


@dataclass
class _Batch:
    """Trials that go to a sandbox together. It has a future once a worker has been asked to run it."""

    trials: list[Trial]
    future: Future[list[TrialResult]] | None = None


def in_batches(
    trials: Iterable[Trial], start: Callable[[list[Trial]], Future[list[TrialResult]]], jobs: int, ahead: int
) -> Iterator[TrialResult]:
    """`start` has a worker run the first of some trials. At most `ahead` are taken whose results are not yet given."""
    source = iter(trials)
    window = jobs + _SPARE_BATCHES
    largest = max(min(_LARGEST_BATCH, ahead // window), 1)
    size = min(largest, _FIRST_BATCH)
    pending: deque[_Batch] = deque()
    try:
        while True:
            for position in range(window):
                if position == len(pending):
                    room = ahead - sum(len(batch.trials) for batch in pending)
                    if not (more := list(islice(source, min(size, room)))):
                        break
                    pending.append(_Batch(more))
                batch = pending[position]
                batch.future = batch.future or start(batch.trials)
            if not pending:
                return
            batch = pending.popleft()
            assert batch.future
            results = batch.future.result()
            # A batch that was cut short holds slow cases, which are better spread over the workers.
            rest = batch.trials[len(results) :]
            size = len(results) if rest else min(2 * size, largest)
            pending.extendleft(_Batch(rest[at : at + size]) for at in reversed(range(0, len(rest), size)))
            yield from results
    finally:
        for batch in pending:
            if batch.future:
                batch.future.cancel()
