"""An operation with the binding `library`. Each of its cases is a script, and each line of that is a step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from modernize.engine.harness.subjects import (
    SAVED,
    SHRINKING,
    OperationSubject,
    Trial,
    Varied,
    as_stored,
    read_conditions,
    recorded_traces,
    set_in,
)
from modernize.engine.values.script_shrinking import shrink_script
from modernize.engine.values.unusual import Kinds, unusual_in
from modernize.formats.binary import Bytes
from modernize.formats.cases import Case, Conditions, WorkflowCase
from modernize.formats.domains import Domain, Either, Floats, Objects, Scale, Strings
from modernize.formats.errors import Place
from modernize.formats.operations import CheckedOperation
from modernize.formats.script_text import script_in, text_of
from modernize.formats.scripts import Script, Term, only, subject_of, with_sources
from modernize.formats.values import Value, to_stored
from modernize.sandboxes.bindings.driver import Step

SCRIPT = "script"
_MOST_LEAVES = 16
"""Those nearest to the end. To solve a comparison, each is tried in turn."""
_TEXT = Strings(0, None, extras=frozenset(["tabs", "line-breaks"]))
_LEAVES: dict[str, Domain] = {
    "int": Scale("integer", -(10**7), 10**7),
    "float": Floats(-1e12, 1e12),
    "str": _TEXT,
    "unicode": _TEXT,
    "bytes": Bytes(0, None),
}
_STRATEGIES = (
    *("corpus", "scripts", "branch-distance", "boundary-pairs", "operand-swap", "transformed-texts"),
    *("text-neighbours", "list-members", "clock", "draws"),
)


@dataclass(frozen=True, eq=False)
class Scripts(Either):
    """A value holds a script with holes, and the number or the text of each hole under the hole's label.

    Each value so has a domain of its own, in which the strategies that steer comparisons can change it.
    """

    def holds(self, value: Value) -> bool:
        return isinstance(value, dict) and SCRIPT in value

    def option_of(self, value: Value) -> Domain:
        return _with_leaves(self.options[0], tuple(key for key in value if key[0].isdigit()))


@lru_cache(4096)
def _with_leaves(conditions: Objects, keys: tuple[str, ...]) -> Objects:
    return Objects({**{key: _LEAVES[key.split()[1]] for key in keys}, **conditions.fields})


def script_of(value: Value) -> Script:
    def filled(term: Term) -> Term:
        return Term(term.label.split()[1], value[term.label]) if term.kind == "hole" else term

    return tuple(line.mapped(filled) for line in value[SCRIPT])


class ScriptSubject(OperationSubject):
    """It declares no inputs."""

    strategies = _STRATEGIES
    has_scripts = True
    most_causes = 60

    def __init__(self, operation: CheckedOperation, varied: Varied) -> None:
        super().__init__(operation, Objects({}), varied)
        self._conditions = Objects(dict(varied))
        self.domain = Scripts([self._conditions])  # type: ignore[assignment]

    def value_with(self, script: Script, like: Value = None) -> Value:
        """`like` is a value whose conditions it takes."""
        leaves: dict[str, Value] = {}

        def with_holes(line: Term) -> Term:
            def hole(term: Term) -> Term:
                if len(leaves) == _MOST_LEAVES or term.kind not in _LEAVES or not _LEAVES[term.kind].holds(term.label):
                    return term
                leaves[key := f"{len(leaves)} {term.kind} {subject_of(line).label}"] = term.label
                return Term("hole", key)

            return line.mapped(hole)

        lines = tuple(map(with_holes, reversed(script)))[::-1]
        return {SCRIPT: lines, **leaves, **{name: like and like[name] for name in self.varied}}

    def admits(self, value: Value) -> bool:
        return True

    def unusual_in(self, trial: Trial) -> Kinds:
        return unusual_in(self._conditions, trial.value) - {"draws"}

    def is_bulky(self, trial: Trial) -> bool:
        return False

    def trial(self, value: Value, strategy: str = SHRINKING) -> Trial:
        conditions = as_stored(set_in(value, Conditions), self.varied)
        first = Step(self.name, {}, conditions=conditions, is_generated=strategy != SAVED)
        return Trial(value, [replace(first, line=line) for line in script_of(value)], strategy=strategy)

    def stored(self, trial: Trial) -> dict[str, Value]:
        case = {"operation": self.name, "inputs": {"lines": text_of(script_of(trial.value))}}
        if trial.recorded:
            case["legacy"] = {"lines": [to_stored(trace.channels) for trace in trial.recorded]}
        return {**case, **to_stored(dict(trial.steps[0].conditions))}

    def read(self, case: Case | WorkflowCase, place: Place) -> Trial:
        assert isinstance(case, Case)
        script = script_in(case.inputs.get("lines"), place / "inputs" / "lines")
        trial = self.trial(self.value_with(script) | read_conditions(case, self.varied, place), SAVED)
        if case.legacy is None:
            return trial
        outcomes = case.legacy.get("lines")
        if not isinstance(outcomes, list) or [type(each) for each in outcomes] != [dict] * len(script):
            raise (place / "legacy").error("give `lines`, with the channels of each line that is no import.")
        cases = [Case(operation=self.name, legacy=each) for each in outcomes]
        places = [place / "legacy" / "lines" / number for number in range(len(cases))]
        return replace(trial, recorded=recorded_traces(cases, places, trial.steps, [*self.operations] * len(cases)))

    def shortcuts(self, trial: Trial, differing: int) -> Iterator[Value]:
        script = script_of(trial.value)
        for kept in (with_sources(script, [differing]), range(differing + 1)):
            if len(kept) < len(script):
                yield self.value_with(only(script, kept), trial.value)

    def shrink(self, value: Value, test: Callable[[Value], bool]) -> Value:
        for name in self.varied:
            if value[name] is not None and test(plainer := {**value, name: None}):
                value = plainer
        script = shrink_script(script_of(value), lambda candidate: test(self.value_with(candidate, value)))
        return self.value_with(script, value)
