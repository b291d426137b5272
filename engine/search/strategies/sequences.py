"""Searches a workflow as a tree of states."""

from collections.abc import Iterable, Iterator
from functools import partial

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import Observation
from modernize.engine.search.states.arguments import WorkflowSteps
from modernize.engine.search.states.steering import Lead
from modernize.engine.search.states.tree import Node
from modernize.engine.search.states.tree_search import TreeSearch
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy


class Sequences(Strategy):
    """Proposes the workflows that a `TreeSearch` asks for, and shows it every ordinary case that has run."""

    name = "sequences"
    weight = 3000
    """Nearly all turns. Most of its cases cost one step, where those of the other strategies cost several."""

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        if context.is_workflow:
            self._maker = WorkflowSteps(context)
            self._search = TreeSearch(context, self._maker)
        self._latest: tuple[Observation, list[Node]] = Observation(), []
        """Of the case that was learned last. A follow-up is called straight after that."""

    def applies(self) -> bool:
        return self.context.is_workflow

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        if not entry.observation.unusual:
            steps = self._maker.steps_of(entry.value)
            self._latest = entry.observation, self._search.learn(steps, entry.observation.steps)
        return ()

    def propose(self) -> Iterator[Proposal]:
        return map(self._proposal, self._search.leads())

    def _proposal(self, lead: Lead) -> Proposal:
        return Proposal(self._maker.case(lead.steps, lead.known), partial(self._follow, lead) if lead.then else None)

    def _follow(self, lead: Lead, observation: Observation) -> Iterator[Proposal]:
        learned, nodes = self._latest
        if learned is observation:
            yield from map(self._proposal, self._search.follow(lead, nodes[len(lead.steps) - 1]))
