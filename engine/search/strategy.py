"""What a way of proposing cases is given, and what it must do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from modernize.engine.harness.case_keys import CaseKeys
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.subjects import Subject
from modernize.engine.search.corpus import Corpus, CorpusEntry
from modernize.engine.search.observations import Observation, Observer
from modernize.engine.search.states.start import Start
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, Path, with_changes
from modernize.formats.domains import Domain
from modernize.formats.values import Value
from modernize.sandboxes.private_values import PrivateValues

if TYPE_CHECKING:
    from modernize.engine.spec.monitor import Monitor

_ORDINARY_SHARE, _MOST_ORDINARY_FIRST = 0.15, 300
"""Of a search's cases, those that run before any unusual one. A plain fault is then found with a plain input."""

FollowUp = Callable[[Observation], Iterable["Proposal"]]
"""Is shown what one proposed case reached, and gives the cases that follow from that."""


class Proposal(NamedTuple):
    """A case to run. The scheduler drops one that was tried before or that breaks an `assume`."""

    value: Value
    """It must be in the domain."""
    follow_up: FollowUp | None = None


@dataclass(frozen=True)
class SearchContext:
    """What the strategies of one search share."""

    domain: Domain
    sampler: Sampler
    """Its `random` is the only source of chance that a strategy may use."""
    corpus: Corpus
    observer: Observer
    cases: int
    """How many the search expects to run."""
    may_run_over: bool = False
    """Whether `cases` is only the default, and not a number that the user gave."""
    start: Start | None = None
    """For a workflow alone."""
    private: PrivateValues = field(default_factory=lambda: PrivateValues({}))
    """What no strategy may copy into a case."""
    from_corpus: Sequence[Value] = ()
    """The cases of `--corpus`."""
    monitor: "Monitor | None" = None
    """Where the bundle has a graph."""
    harness: Harness | None = None
    """For a strategy that reads the sides' source or their probes. It runs no case itself."""
    subject: Subject | None = None
    keys: CaseKeys | None = None
    """Where inputs refer to each other."""

    def with_matching_keys(self, value: Value) -> Value:
        return self.keys.matched(value) if self.keys else value

    @property
    def is_workflow(self) -> bool:
        return self.start is not None

    @property
    def are_ordinary_cases_done(self) -> bool:
        """Whether a strategy may propose unusual values yet."""
        enough = min(self.cases * _ORDINARY_SHARE, _MOST_ORDINARY_FIRST)
        return self.corpus.cases > enough or self.corpus.has_every_ordinary_case


class Strategy:
    """One way of proposing cases. A subclass has a `name`, overrides what it needs, and is listed in `STRATEGIES`.

    The same calls must give the same cases, so it reads no clock. `propose` and `learn` may raise OutsideDomainError,
    and what they gave until then is kept.
    """

    name: ClassVar[str]
    """As reports show it."""
    weight: ClassVar[float] = 0
    """Its share of the turns while no strategy yields more than another, roughly in percent. With 0 it only opens."""
    may_unmatch_keys: ClassVar[bool] = False
    """Its proposals run as they are. Those of the others have their keys made to match, and no opening has."""
    needs_feedback: ClassVar[bool] = False
    """It may have nothing to propose until the cases under way have been learned."""
    is_exhaustive = False
    """Set by a strategy whose opening is every value of the domain. The search ends with that opening."""
    lists_the_ordinary = False
    """Set by a strategy whose opening is every value of the domain but the unusual ones."""

    def __init__(self, context: SearchContext) -> None:
        self.context = context
        self.domain = context.domain
        self.corpus = context.corpus
        self.random = context.sampler.random

    def applies(self) -> bool:
        """Whether it has anything to do in this search."""
        return True

    def opening(self) -> Iterable[Value]:
        """Cases that need no feedback. They all run before any strategy gets a turn."""
        return ()

    def propose(self) -> Iterable[Proposal]:
        """One case, a few, or none for now. It is asked again once all that it gave have had their turn."""
        return ()

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        """Is shown every case that has run, whoever proposed it, and may give cases that follow from it."""
        return ()

    def changed(self, value: Value, changes: dict[Path, Value], follow_up: FollowUp | None = None) -> list[Proposal]:
        """The value with the changes, or nothing if they would take it out of the domain."""
        try:
            return [Proposal(with_changes(self.domain, value, changes), follow_up)]
        except OutsideDomainError:
            return []
