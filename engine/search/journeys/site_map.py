"""The stops that journeys have come to, and what each sort of offer has led to."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from modernize.engine.harness.journey_subject import fields_of
from modernize.engine.search.observations import Feature, Observation, StepObservation
from modernize.formats.journeys import Offer, in_common, key_of
from modernize.formats.tokens import TOKEN_FIELD
from modernize.formats.trace import Trace
from modernize.formats.values import Deferred, Value

_MOST_STOPS = 20_000
"""Past them, only a stop that reached a new feature is kept."""
_MOST_TIMES = 4
"""That a kind of change is counted. A second page of a list, or a lock after three tries, needs several."""
_EXAMPLES = 8
_ODDITIES = {
    "markup": re.compile("<"),
    "quotes": re.compile("[\"'\\\\]"),
    "beyond ASCII": re.compile(r"[^\x00-\x7f]"),
    "lines": re.compile("\n"),
    "length": re.compile(".{60}"),
    "emptiness": re.compile(r"\A[\s0]*\Z"),
}

Changes = frozenset[tuple[Hashable, int]]
"""The kinds of change that led to a state, each with how often it was made."""


@dataclass(eq=False)
class Stop:
    """Where some steps have led: what the sides show there, and what they have stored."""

    parent: "Stop | None"
    step: Value
    taken: Offer | None
    """The offer that its step took up."""
    offers: Sequence[Offer]
    """Those that both sides have."""
    stored: tuple[int, int]
    """Hashes of the legacy side's tables and files, and of its session."""
    changes: Changes
    depth: int = 0
    has_changed: bool = False
    is_worth_a_look: bool = False
    """Its step stored something of a new kind, which other pages may show."""
    tried: set[tuple[str, str, int]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.by_sort: dict[str, list[Offer]] = defaultdict(list)
        for offer in self.offers:
            self.by_sort[offer.sort].append(offer)
        self.look = hash(frozenset(self.by_sort))
        """The same for pages or windows of one kind."""
        self.is_past_a_login: bool = self.parent is not None and (self.parent.is_past_a_login or self.logs_in())

    def logs_in(self) -> bool:
        """A password that is refused leads back to its form."""
        if not self.taken or self.taken.sort in self.by_sort:
            return False
        return any(each.kind == "password" for each in self.taken.fields)

    def history(self) -> list["Stop"]:
        """From its first step to its own."""
        return [*self.parent.history(), self] if self.parent else []

    def steps(self) -> list[Value]:
        return [each.step for each in self.history()]

    def offer_for(self, step: Value) -> Offer | None:
        return next((offer for offer in self.offers if offer.key == key_of(step)), None)


@dataclass
class Sort:
    """What is known of the offers that do the same to different things."""

    tries: int = 0
    finds: int = 0
    changes: int = 0
    stops: list[Stop] = field(default_factory=list)
    """Those that are worth going on from, and have it."""
    tried_after: Counter[Changes] = field(default_factory=Counter)
    targets: set[str] = field(default_factory=set)
    """That have been taken up."""
    fillings: list[dict[str, Value]] = field(default_factory=list)
    """Some that changed the state or reached new code."""
    outcome: Stop | None = None
    """The latest stop that it led to, and if it ever changed the state, the latest at which it did."""


class SiteMap:
    """Keeps, for each look and each set of changes, the stop with the fewest steps."""

    def __init__(self, minor_features: set[Feature]) -> None:
        self.start: Stop | None = None
        self.sorts: defaultdict[str, Sort] = defaultdict(Sort)
        self.tables: Value = None
        """The legacy side's, at the start."""
        self.usual: set[tuple[str, str]] = set()
        """The labels and the targets of what is offered while nothing has been stored."""
        self._minor_features = minor_features
        self._stored_kinds: set[Hashable] = set()
        self._features: set[Feature] = set()
        self._stops: dict[tuple[Stop, str], Stop] = {}
        self._fewest_steps: dict[tuple[int, Changes], int] = {}

    def learn(self, steps: Sequence[Value], seen: Sequence[StepObservation]) -> list[tuple[Stop, Observation]]:
        """Gives the stops that are new, each with what its step reached. `seen` begins with the start."""
        if seen[0].differs:
            return []
        if not self.start:
            self.start = Stop(None, None, None, _offers(seen[0]), _stored(seen[0].legacy), frozenset())
            self.tables = seen[0].legacy.channels.get("db")
            self._features |= seen[0].reached.features
            self._keep(self.start, is_new=True)
        stop, grown = self.start, []
        for step, observed in zip(steps, seen[1:], strict=True):
            if observed.differs or observed.legacy.outcome.is_limit or TOKEN_FIELD in fields_of(step):
                break
            if observed.legacy.lacks_offer or not (offer := stop.offer_for(step)):
                continue
            if not (known := self.after(stop, step)):
                known = self._grown(stop, step, offer, observed)
                grown.append((known, observed.reached))
            stop = known
        return grown

    def after(self, stop: Stop, step: Value) -> Stop | None:
        """Where the step led, if it has been taken there."""
        return self._stops.get((stop, repr(step)))

    def _grown(self, parent: Stop, step: Value, offer: Offer, seen: StepObservation) -> Stop:
        stored, changes, filling = _stored(seen.legacy), parent.changes, fields_of(step)
        # Without probes or tables, as with sessions in memory, a form that is accepted mostly redirects.
        has_changed = stored != parent.stored or bool(offer.fields and seen.legacy.channels.get("redirects"))
        kinds: set[Hashable] = set()
        if has_changed:
            path, oddities = seen.reached.paths[0], _oddities(filling)
            changes = _with_change(changes, (offer.sort, path, bool(oddities)))
            kinds.update((offer.sort, each) for each in (path, *oddities))
            kinds -= self._stored_kinds
            self._stored_kinds |= kinds
        stop = Stop(parent, step, offer, _offers(seen), stored, changes, parent.depth + 1, has_changed, bool(kinds))
        features = {*(seen.reached.features - self._minor_features), (offer.sort, stop.look, seen.legacy.failed)}
        is_new = not features <= self._features
        self._features |= features
        sort = self.sorts[offer.sort]
        sort.tries += 1
        sort.finds += is_new
        sort.changes += has_changed
        sort.tried_after[parent.changes] += 1
        sort.targets.add(offer.target)
        parent.tried.add(offer.key)
        if has_changed or not sort.changes:
            sort.outcome = stop
        if filling and (is_new or (has_changed and len(sort.fillings) < _EXAMPLES)):
            sort.fillings.append(filling)
        if is_new or len(self._stops) < _MOST_STOPS:
            self._stops[parent, repr(step)] = stop
            self._keep(stop, is_new=is_new)
        return stop

    def _keep(self, stop: Stop, *, is_new: bool) -> None:
        if self.start and stop.stored[0] == self.start.stored[0]:
            self.usual.update((offer.label, offer.target) for offer in stop.offers)
        key = stop.look, stop.changes
        if is_new or stop.depth < self._fewest_steps.get(key, stop.depth + 1):
            self._fewest_steps[key] = min(stop.depth, self._fewest_steps.get(key, stop.depth))
            for sort in stop.by_sort:
                self.sorts[sort].stops.append(stop)


def _offers(seen: StepObservation) -> list[Offer]:
    return in_common(seen.legacy.offers, (seen.modern if seen.modern.channels else seen.legacy).offers)


def _stored(trace: Trace) -> tuple[int, int]:
    files = trace.channels.get("files", {})
    contents = [(name, each.data if isinstance(each, Deferred) else each) for name, each in files.items()]
    return hash(repr((trace.channels.get("db"), contents))), hash(frozenset((trace.session or {}).items()))


def _oddities(filling: Mapping[str, Value]) -> set[tuple[str, str]]:
    """Each field that holds something which pages and queries get wrong, with what that is."""
    texts = {name: each["name"] if isinstance(each, dict) else each for name, each in filling.items()}
    return {
        (name, oddity)
        for name, text in texts.items()
        for oddity, pattern in _ODDITIES.items()
        if isinstance(text, str) and pattern.search(text)
    }


def _with_change(changes: Changes, change: Hashable) -> Changes:
    times = dict(changes)
    times[change] = min(times.get(change, 0) + 1, _MOST_TIMES)
    return frozenset(times.items())
