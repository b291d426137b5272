"""Makes the steps of a workflow, with arguments from what the state holds and from what earlier steps had."""

import contextlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import compress
from weakref import WeakKeyDictionary

from modernize.engine.search.states.cells import Cell, Row, Tables, cell_of, day_of
from modernize.engine.search.states.snapshots import OF_THE_PORT
from modernize.engine.search.states.sources import (
    HUNDREDTHS,
    Source,
    are_names_alike,
    as_cells,
    as_row,
    input_from,
    is_named_like,
    is_option,
    name_of,
)
from modernize.engine.search.states.steps import StepOutline
from modernize.engine.search.states.tree import Node
from modernize.engine.search.strategy import SearchContext
from modernize.engine.values.mutation import Mutator
from modernize.engine.values.quantities import Quantity, quantities_of
from modernize.engine.values.sampling import AWKWARD_TEXTS
from modernize.engine.values.trees import OutsideDomainError, Part, Path, general, leaves_of, with_changes
from modernize.formats.domains import Arrays, Choice, Domain, Either, Objects, Scale, Strings
from modernize.formats.values import Value

_MOST_INPUTS = 40
"""Of one step that are traced to the state. Any further are the fields of a list or a file."""
_WEIGHT_OF_A_LIKE_NAME = 5
"""Among sources. Small ids are equal to much by chance."""
_ROWS_OF_A_TABLE = 20
"""The last ones, from which an argument is taken at random."""
_CELLS_TRIED = 10
"""On an input, before giving up."""
_ACCEPTED_VALUES = 24
"""For each input, the latest with which a step changed something."""
_FEW_VALUES, _WIDE_RANGE = 8, 100
"""An input of which so few values get through, out of so many, is an id."""
_SHARE_OF_A_KEY, _CHANGES_FOR_A_KEY = 0.85, 8
"""An input is a key if one column held its value before so many of its step's changes."""
_WEIGHT_OF_A_KEY = 0.4
"""Among the inputs that may be varied. Most faults of state need several steps about one order or one account."""
_SHARE_OF_OTHER_AMOUNTS = 0.45
"""Of the numbers that an example did not take from the state. A rounding goes wrong for one amount in many."""
_SHARE_OF_UNTIED_AMOUNTS, _RANGE_OF_AN_AMOUNT = 0.4, 12
"""Of the others, unless they are keys. An amount that steps repeat would otherwise soon be the only one."""
_SHARE_LIKE_A_ROW, _LARGEST_SMALL_ID = 0.5, 6
"""Of the varied steps for which some row has three columns named like inputs. A number above such ids is moved."""

_Input = tuple[str, tuple[str, ...]]
"""An operation, and the path of one of its inputs."""


class WorkflowSteps:
    """The `StepMaker` of a workflow. It learns where each input's values come from, in the steps that get through."""

    def __init__(self, context: SearchContext) -> None:
        assert isinstance(context.domain, Objects)
        self._sampler, self._random, self._private = context.sampler, context.sampler.random, context.private
        self._usual_conditions = dict.fromkeys(context.domain.fields)
        sequence = context.domain.fields["steps"]
        self.is_order_free = isinstance(sequence, Arrays)
        if isinstance(sequence, Arrays):
            options = sequence.items.options if isinstance(sequence.items, Either) else [sequence.items]
            self.most_steps = sequence.most or 1
        else:
            assert isinstance(sequence, Objects)
            options = list(sequence.fields.values())
            self.most_steps = len(options)
        self.actions: Sequence[str] = [_operation_of(option) for option in options]
        self._domains = {
            name: each for name, each in zip(self.actions, options, strict=True) if isinstance(each, Objects)
        }
        self._first_tables: Tables = {}
        self._changes: Counter[str] = Counter()
        self._found_in: defaultdict[_Input, Counter[Source]] = defaultdict(Counter)
        self._accepted: defaultdict[_Input, deque[Value]] = defaultdict(lambda: deque(maxlen=_ACCEPTED_VALUES))
        self._tried: defaultdict[_Input, set[Cell]] = defaultdict(set)
        """The first values of each input, whether or not they got through."""
        self._accepted_by_name: defaultdict[str, deque[Value]] = defaultdict(lambda: deque(maxlen=_ACCEPTED_VALUES))
        self._sources: WeakKeyDictionary[Node, dict[Path, list[Source]]] = WeakKeyDictionary()

    def actions_after(self, node: Node) -> Sequence[str]:
        return self.actions if self.is_order_free else self.actions[node.depth : node.depth + 1]

    def steps_of(self, case: Value) -> list[Value]:
        return list(case["steps"] if self.is_order_free else case["steps"].values())

    def case(self, steps: list[Value], known: Node) -> Value:
        if self.is_order_free:
            return {**self._usual_conditions, "steps": steps}
        rest = [self.new(action, known) for action in self.actions[len(steps) :]]
        return {**self._usual_conditions, "steps": {str(n): step for n, step in enumerate([*steps, *rest])}}

    def _inputs(self, step: Value) -> list[Part]:
        leaves = leaves_of(self._domains[step["operation"]].fields["inputs"], step["inputs"])
        return leaves[:_MOST_INPUTS]

    def _with_inputs(self, step: Value, changes: dict[Path, Value]) -> Value:
        with contextlib.suppress(OutsideDomainError):
            domain = self._domains[step["operation"]].fields["inputs"]
            return {**step, "inputs": with_changes(domain, step["inputs"], changes)}
        return step

    def outline(self, step: Value) -> StepOutline:
        leaves = self._inputs(step)
        inputs = [each for each in leaves if not isinstance(each.domain, Choice)]
        options = [(each.path, repr(each.value)) for each in leaves if is_option(each)]
        mentions = [(name_of(each), cell_of(each.value)) for each in inputs]
        keys = frozenset(
            compress(mentions, (self._key_sources(step["operation"], general(each.path)) for each in inputs))
        )
        texts = {cell_of(each.value) for each in inputs if isinstance(each.domain, Strings)}
        return StepOutline(step["operation"], step.get("after_days", 0), frozenset(mentions), keys, texts, options)

    def learn(self, node: Node) -> None:
        if node.depth == 1:
            self._first_tables = node.before.tables
        for leaf in self._inputs(node.step):
            if len(tried := self._tried[node.outline.action, general(leaf.path)]) < 2 * _FEW_VALUES:
                tried.add(cell_of(leaf.value))
        if node.has_changed:
            action, sources = node.outline.action, self._sources_of(node)
            self._changes[action] += 1
            for leaf in self._inputs(node.step):
                self._found_in[action, general(leaf.path)].update(sources[leaf.path])
                if leaf.value not in (accepted := self._accepted[action, general(leaf.path)]):
                    accepted.append(leaf.value)
                    self._accepted_by_name[name_of(leaf)].append(leaf.value)

    def _at_hand(self, node: Node) -> list[tuple[str, Row]]:
        """The rows that its steps were about, with their inputs and outputs as rows too. The latest comes last."""
        history = node.related_history()
        steps = [(f"inputs of {each.outline.action}", as_row(each.step["inputs"])) for each in history]
        first = history[0].history()[0].parent if history else None
        outputs = [(f"output of {each.outline.action}", tuple(each.returned)) for each in [first or node, *history]]
        rows = [each for each in node.related_rows() if not each[0].startswith(OF_THE_PORT)]
        return [each for each in (*outputs, *steps, *rows) if each[1]]

    def _sources_of(self, node: Node) -> dict[Path, list[Source]]:
        """For each input of its step, where that value was before the step."""
        if (sources := self._sources.get(node)) is None:
            assert node.parent
            places: defaultdict[Cell, dict[tuple[str, str], None]] = defaultdict(dict)
            for table, row in [*self._at_hand(node.parent), *((table, old) for table, old, _ in node.changes if old)]:
                for column, cell in row:
                    places[cell][table, column] = None
            sources = self._sources[node] = {
                leaf.path: [Source(*place, factor) for cell, factor in as_cells(leaf) for place in places[cell]]
                for leaf in self._inputs(node.step)
            }
        return sources

    def _share(self, action: str, leaf: Part, source: Source) -> float:
        """Of the operation's changes, those before which the source held the input's value."""
        return (self._found_in[action, general(leaf.path)][source] + 0.5) / (self._changes[action] + 1)

    def _key_sources(self, action: str, path: tuple[str, ...]) -> list[Source]:
        least = _SHARE_OF_A_KEY * max(self._changes[action], _CHANGES_FOR_A_KEY)
        return [source for source, times in self._found_in[action, path].items() if times >= least]

    def _has_few_values(self, action: str, path: tuple[str, ...]) -> bool:
        """Few have ever got through and as many have not, as with the id of a row that steps only read."""
        most = min(self._changes[action] // _CHANGES_FOR_A_KEY, len(self._tried[action, path]) // 2)
        return 0 < len(self._accepted[action, path]) <= most

    def _is_an_amount(self, action: str, leaf: Part) -> bool:
        """A number of which steps accept many, whatever the state holds."""
        scale, path = leaf.domain, general(leaf.path)
        if not isinstance(scale, Scale) or scale.kind == "date":
            return False
        is_wide = scale.low is None or scale.high is None or scale.high - scale.low > _RANGE_OF_AN_AMOUNT
        return is_wide and not self._key_sources(action, path) and not self._has_few_values(action, path)

    def like(self, example: Node, after: Node, *, is_prompt: bool) -> Value:
        action, sources = example.outline.action, self._sources_of(example)
        tables: defaultdict[str, list[Row]] = defaultdict(list)
        for table, row in self._at_hand(after):
            tables[table].append(row)
        changes: dict[Path, Value] = {}
        chosen: set[Cell] = set()
        for leaf in self._inputs(example.step):
            known = sources[leaf.path] or self._key_sources(action, general(leaf.path))
            if known and self._is_an_amount(action, leaf) and self._random.random() < _SHARE_OF_UNTIED_AMOUNTS:
                assert isinstance(leaf.domain, Scale)
                changes |= self._other_amount(action, leaf, leaf.domain)
                continue
            if not (usable := [source for source in known if source.table in tables]):
                if not example.has_changed and not isinstance(leaf.domain, Choice):
                    changes |= self._as_before(leaf, after)
                elif not known and isinstance(leaf.domain, Scale) and self._random.random() < _SHARE_OF_OTHER_AMOUNTS:
                    changes |= self._other_amount(action, leaf, leaf.domain)
                continue
            shares = [self._share(action, leaf, source) for source in usable]
            # A source that seldom holds the value did so by chance, or for the sake of a tie.
            if self._random.random() < 0.3 + max(shares):
                likes = [_WEIGHT_OF_A_LIKE_NAME if is_named_like(leaf, source) else 1 for source in usable]
                [source] = self._random.choices(usable, [s**6 * like for s, like in zip(shares, likes, strict=True)])
                # Later inputs are taken from the same row, or from one that has the same keys.
                row = self._best_row(tables[source.table], chosen)
                tables[source.table] = [row]
                cell = dict(row).get(source.column)
                if change := self._as_input(leaf, [cell], after, source.factor):
                    changes |= change
                    chosen.add(cell)
        step = self._with_inputs(example.step, changes)
        return {**step, "after_days": 0} if is_prompt and "after_days" in step else step

    def _as_before(self, leaf: Part, after: Node) -> dict[Path, Value]:
        """What an input of that name had in an earlier step, or in any step that changed something."""
        name = name_of(leaf)
        earlier = [each.step["inputs"][name] for each in after.related_history() if name in each.step["inputs"]]
        values = earlier if earlier and self._random.random() < 0.85 else self._accepted_by_name[name]
        return self._as_input(leaf, [cell_of(self._random.choice(values))], after) if values else {}

    def _best_row(self, rows: Sequence[Row], chosen: set[Cell]) -> Row:
        if len(rows) > 1 and chosen:
            rows = [row for row in rows if any(cell in chosen for _, cell in row)] or rows
        return rows[-1] if self._random.random() < 0.4 else self._random.choice(rows)

    def new(self, action: str, after: Node) -> Value:
        step = self._sampler.value(self._domains[action])
        changes: dict[Path, Value] = {}
        for leaf in self._inputs(step):
            roll = self._random.random()
            if roll < 0.7 and (keys := self._key_sources(action, general(leaf.path))):
                changes |= self._from_source(leaf, self._random.choice(keys), after, self._at_hand(after))
            elif roll < 0.55 and not isinstance(leaf.domain, Choice) and (before := self._as_before(leaf, after)):
                changes |= before
            elif roll < 0.8:
                changes |= self._from_state(leaf, after)
        step = self._with_inputs(step, changes)
        return self._with_other_wait(step, after) if "after_days" in step else step

    def varied(self, step: Value, after: Node) -> Value:
        random, action, inputs = self._random, step["operation"], self._inputs(step)
        if "after_days" in step and random.random() * (len(inputs) + 1) < 1:
            return self._with_other_wait(step, after)
        if len(inputs) > 2 and random.random() < _SHARE_LIKE_A_ROW and (changes := self._like_a_row(inputs, after)):
            return self._with_inputs(step, changes)
        if not inputs or random.random() < 0.08:
            with contextlib.suppress(OutsideDomainError):
                return Mutator(self._domains[action], self._sampler).mutated(step, [step])
            return step
        keys = [self._key_sources(action, general(leaf.path)) for leaf in inputs]
        [number] = random.choices(range(len(inputs)), [_WEIGHT_OF_A_KEY if each else 1 for each in keys])
        for _ in range(3):
            if keys[number] and random.random() < 0.93:
                changes = self._from_source(inputs[number], random.choice(keys[number]), after, [])
            else:
                changes = self._other_value(action, inputs[number], after)
            if changes and changes[inputs[number].path] != inputs[number].value:
                return self._with_inputs(step, changes)
        return self._with_inputs(step, {inputs[number].path: self._sampler.value(inputs[number].declared)})

    def _like_a_row(self, inputs: Sequence[Part], after: Node) -> dict[Path, Value]:
        """Arguments from the like-named columns of one row, with one number beside it.

        No probe sees into a query, where a hire clashes with another or follows straight on.
        """
        random, options = self._random, []
        for _, row in self._rows(after):
            alike = [(leaf, [cell for name, cell in row if are_names_alike(name_of(leaf), name)]) for leaf in inputs]
            if len(found := [(leaf, cells[0]) for leaf, cells in alike if cells]) > 2:
                options.append((row, found))
        if not options:
            return {}
        row, found = random.choice(options)
        changes: dict[Path, Value] = {}
        for leaf, cell in found:
            if random.random() < 0.9:
                changes |= self._as_input(leaf, [cell], after)
        if numbers := [(leaf, cell) for leaf, cell in found if isinstance(cell, int) and cell > _LARGEST_SMALL_ID]:
            leaf, number = random.choice(numbers)
            near = [cell for _, cell in row if isinstance(cell, int) and 0 < abs(cell - number) <= number // 2]
            steps = [number + step for step in (-2, -1, 0, 1, 2)]
            changes |= self._as_input(leaf, [random.choice(near if near and random.random() < 0.4 else steps)], after)
        return changes

    def with_other_amounts(self, step: Value) -> Value:
        action, changes = step["operation"], dict[Path, Value]()
        for leaf in self._inputs(step):
            if isinstance(leaf.domain, Scale) and self._is_an_amount(action, leaf):
                changes |= self._other_amount(action, leaf, leaf.domain)
        return self._with_inputs(step, changes)

    def later(self, step: Value) -> Value:
        scale = self._domains[step["operation"]].fields.get("after_days")
        if not isinstance(scale, Scale) or not scale.high:
            return step
        return {**step, "after_days": self._random.randint(scale.high // 3, scale.high)}

    def elsewhere(self, step: Value, after: Node) -> Value:
        action = step["operation"]
        keys = [(leaf, each) for leaf in self._inputs(step) for each in self._key_sources(action, general(leaf.path))]
        for leaf, source in self._random.choices(keys, k=_CELLS_TRIED) if keys else ():
            if (changes := self._from_source(leaf, source, after, [])) and changes[leaf.path] != leaf.value:
                return self._with_inputs(step, changes)
        return self.varied(step, after)

    def _other_amount(self, action: str, leaf: Part, scale: Scale) -> dict[Path, Value]:
        roll, accepted = self._random.random(), self._accepted[action, general(leaf.path)]
        if self._has_few_values(action, general(leaf.path)):
            return {leaf.path: self._random.choice(accepted)} if roll < 0.5 else {}
        if roll < 0.2:
            return {leaf.path: self._sampler.value(scale)}
        return self._scaled(leaf.path, scale, self._random.choice(accepted) if accepted and roll < 0.5 else leaf.value)

    def _scaled(self, path: Path, scale: Scale, value: Value) -> dict[Path, Value]:
        """From a third as large to three times, with other last digits."""
        units = scale.units(value) or 0
        if scale.kind == "date":
            units += self._random.randint(-7, 7)
        else:
            units = units * round(1000 * 3 ** self._random.uniform(-1, 1)) // 1000 + self._random.randint(0, 1)
        return {path: scale.value(units)} if scale.spans(units) else {}

    def _other_value(self, action: str, leaf: Part, after: Node) -> dict[Path, Value]:
        random, domain, roll = self._random, leaf.domain, self._random.random()
        if isinstance(domain, Choice) or roll < 0.1:
            return {leaf.path: self._sampler.value(leaf.declared)}
        accepted = self._accepted[action, general(leaf.path)]
        if accepted and roll < (0.85 if self._has_few_values(action, general(leaf.path)) else 0.35):
            return {leaf.path: random.choice(accepted)}
        if roll < 0.55 and isinstance(domain, Scale):
            return self._scaled(leaf.path, domain, leaf.value)
        if roll < 0.6 and isinstance(domain, Strings) and not domain.pattern:
            # Free text is mostly just stored, and a later step may show it unescaped.
            return self._as_input(leaf, [random.choice(AWKWARD_TEXTS)], after)
        return self._from_state(leaf, after)

    def _rows(self, after: Node) -> list[tuple[str, Row]]:
        tables = after.after.tables if after.depth else {**self._first_tables, **after.after.tables}
        own = (each for each in tables.items() if not each[0].startswith(OF_THE_PORT))
        return [(table, row) for table, rows in own for row in rows[-_ROWS_OF_A_TABLE:]]

    def _from_source(
        self, leaf: Part, source: Source, after: Node, preferred: Sequence[tuple[str, Row]]
    ) -> dict[Path, Value]:
        rows = [row for table, row in preferred if table == source.table]
        rows = rows or [row for table, row in self._rows(after) if table == source.table]
        cells = [dict(self._random.choice(rows)).get(source.column)] if rows else []
        return self._as_input(leaf, cells, after, source.factor)

    def _from_state(self, leaf: Part, after: Node) -> dict[Path, Value]:
        """A cell, best of a column with a like name. For a number also one next to a cell, or a difference of two."""
        random, name = self._random, name_of(leaf)
        rows = (random.random() < 0.7 and self._at_hand(after)) or self._rows(after)
        pairs = [pair for _, row in rows for pair in row if pair[1]]
        if random.random() < 0.6:
            pairs = [pair for pair in pairs if are_names_alike(name, pair[0])] or pairs
        cells = [cell for _, cell in random.choices(pairs, k=_CELLS_TRIED)] if pairs else []
        if not isinstance(leaf.domain, Scale):
            return self._as_input(leaf, cells, after)
        numbers = [cell for cell in cells if isinstance(cell, int | float) and cell not in self._private]
        if len(numbers) > 1 and random.random() < 0.15:
            cells = [round(abs(numbers[0] - numbers[1]), 9), *cells]
        factor = random.choice((1, HUNDREDTHS)) if leaf.domain.kind == "decimal" else 1
        changes = self._as_input(leaf, cells, after, factor)
        if changes and leaf.domain.kind == "decimal" and random.random() < 0.3:
            return self._scaled(leaf.path, leaf.domain, changes[leaf.path])
        if changes and random.random() < 0.2:
            units = (leaf.domain.units(changes[leaf.path]) or 0) + random.choice((-1, 1))
            return {leaf.path: leaf.domain.value(units)} if leaf.domain.spans(units) else changes
        return changes

    def _as_input(self, leaf: Part, cells: Iterable[Cell], after: Node, factor: int = 1) -> dict[Path, Value]:
        """The first of the cells that the input can hold."""
        for cell in cells:
            if cell is None or isinstance(cell, bytes) or cell in after.after.unshared or cell in self._private:
                continue
            with contextlib.suppress(OutsideDomainError):
                return {leaf.path: input_from(leaf, cell, factor)}
        return {}

    def _with_other_wait(self, step: Value, after: Node) -> Value:
        random, scale = self._random, self._domains[step["operation"]].fields["after_days"]
        assert isinstance(scale, Scale) and scale.high is not None
        waits = [0, 0, 0, 1, scale.high, random.randint(0, scale.high), self._sampler.value(scale)]
        days = [day for _, row in after.related_rows() or self._rows(after) for _, cell in row if (day := day_of(cell))]
        if landings := [day - after.today for day in days if 0 < day - after.today <= scale.high]:
            waits += [min(random.choice(landings) + late, scale.high) for late in (0, 1, 1)]
        return {**step, "after_days": random.choice(waits)}

    def quantities(self, step: Value) -> list[Quantity]:
        found = quantities_of(self._domains[step["operation"]], step, self._sampler)
        return [each for each in found[:_MOST_INPUTS] if not self._names_a_row(step["operation"], each)]

    def _names_a_row(self, action: str, quantity: Quantity) -> bool:
        path, is_wide = quantity.name[1:], quantity.high - quantity.low > _WIDE_RANGE
        return bool(self._key_sources(action, path)) or (is_wide and self._has_few_values(action, path))


def _operation_of(step: Domain) -> str:
    assert isinstance(step, Objects)
    names = step.fields["operation"]
    assert isinstance(names, Choice)
    return str(names.values[0])
