"""What the search of a tree of states asks of whoever makes its steps."""

from collections.abc import Collection, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from modernize.engine.search.states.cells import Cell
from modernize.engine.values.quantities import Quantity
from modernize.formats.values import Value

if TYPE_CHECKING:
    from modernize.engine.search.states.tree import Node


class StepOutline(NamedTuple):
    """All that the tree needs to know of a step, which is otherwise any value."""

    action: str
    """What steps of one kind have in common, such as their operation."""
    days: int = 0
    """That pass before it."""
    mentions: frozenset[Hashable] = frozenset()
    """Its arguments."""
    keys: frozenset[Hashable] = frozenset()
    """Those that name something stored. It is about the same thing as an earlier step that mentions one."""
    free_texts: Collection[Cell] = ()
    options: Collection[Hashable] = ()
    """What it picks from short lists. Each may be another move altogether, as "hold" and "cancel" are."""


class StepMaker(Protocol):
    """Makes steps that suit a state. The search decides where to go on, and with what kind of step."""

    actions: Sequence[str]
    most_steps: int
    is_order_free: bool
    """Whether a step can be put in, or taken out."""

    def actions_after(self, node: "Node") -> Sequence[str]: ...

    def outline(self, step: Value) -> StepOutline: ...

    def learn(self, node: "Node") -> None:
        """Is shown each step that has run, once."""

    def new(self, action: str, after: "Node") -> Value:
        """A step that follows no example."""

    def like(self, example: "Node", after: "Node", *, is_prompt: bool) -> Value:
        """A step that is to this state what the example was to its own. A prompt one lets no day pass."""

    def varied(self, step: Value, after: "Node") -> Value: ...

    def with_other_amounts(self, step: Value) -> Value:
        """The step about the same things."""

    def later(self, step: Value) -> Value:
        """The step after a long wait, where days can pass."""

    def elsewhere(self, step: Value, after: "Node") -> Value:
        """The step about another row."""

    def quantities(self, step: Value) -> list[Quantity]:
        """Those that can be moved while the step stays about the same thing."""

    def case(self, steps: list[Value], known: "Node") -> Value:
        """A case that starts with the steps. `known` is the last state on their way that has been seen."""
