"""Which operations and workflows a run is about, and the saved cases that belong to each."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, JourneyCase, WorkflowCase, load_case
from modernize.formats.errors import BundleError, Place, suggest
from modernize.formats.operations import CheckedOperation


@dataclass(frozen=True)
class Selection:
    """The operations and workflows of a bundle that one run takes on."""

    bundle: Bundle
    alone: list[str]
    """Operations that run by themselves."""
    workflows: list[str]
    """And journeys."""

    @classmethod
    def of_names(cls, bundle: Bundle, names: Collection[str]) -> "Selection":
        """All of the bundle if there are no names. An operation that is a step stands for its workflows."""
        workflows = [*bundle.manifest.workflows, *bundle.manifest.journeys]
        names = [_own_name(bundle, name) for name in names]
        for name in names:
            if name not in bundle.operations and name not in workflows:
                mend = suggest(name, [*bundle.operations, *workflows])
                raise BundleError(f"--operation: {bundle.place} has no operation `{name}`. {mend}")
        steps = {name: members_of(bundle, name) for name in workflows}
        in_workflows = {step for members in steps.values() for step in members}
        return cls(
            bundle,
            [name for name in bundle.operations if name not in in_workflows and (not names or name in names)],
            [name for name in workflows if not names or {name, *steps[name]} & set(names)],
        )

    @classmethod
    def of_case(cls, bundle: Bundle, case: Case | WorkflowCase) -> "Selection":
        if isinstance(case, WorkflowCase):
            return cls(bundle, [], [case.workflow])
        return cls(bundle, list(dict.fromkeys([case.operation, *(step.operation for step in case.all_steps)])), [])

    def has_all_steps_of(self, case: Case) -> bool:
        return {each.name for each in self.operations}.issuperset(step.operation for step in case.all_steps)

    @property
    def names_if_partial(self) -> list[str]:
        """Empty if it is the whole bundle."""
        return [] if self == Selection.of_names(self.bundle, ()) else [*self.alone, *self.workflows]

    @property
    def operations(self) -> list[CheckedOperation]:
        wanted = {*self.alone, *(step for name in self.workflows for step in members_of(self.bundle, name))}
        return [operation for name, operation in self.bundle.operations.items() if name in wanted]


def members_of(bundle: Bundle, workflow: str) -> list[str]:
    if not (keys := bundle.manifest.workflows.get(workflow)):
        return [workflow]  # A journey is its own one operation.
    return list(dict.fromkeys([*(step.operation for step in keys.setup), *keys.operations]))


def load_checked_case(bundle: Bundle, file: Path) -> Case | WorkflowCase:
    return checked_case(bundle, load_case(file), Place(str(file)))


def _own_name(bundle: Bundle, name: str) -> str:
    return next((each.name for each in bundle.operations.values() if name in each.names), name)


def checked_case(bundle: Bundle, case: Case | WorkflowCase, place: Place) -> Case | WorkflowCase:
    """The case under the manifest's own name for its operation or workflow. Refuses a name that the manifest lacks."""
    if isinstance(case, Case):
        case = bundle.in_its_terms(case.model_copy(update={"operation": _own_name(bundle, case.operation)}))
        if case.steps:
            steps = [checked_case(bundle, step, place / "steps" / number) for number, step in enumerate(case.steps)]
            case = case.model_copy(update={"steps": steps})
        key, name, declared = "operation", case.operation, list(bundle.manifest.operations)
    elif isinstance(case, JourneyCase):
        key, name, declared = "journey", case.workflow, list(bundle.manifest.journeys)
    else:
        key, name, declared = "workflow", case.workflow, list(bundle.manifest.workflows)
    if name not in declared:
        raise (place / key).error(f"the manifest has no {key} `{name}`. {suggest(name, declared)}")
    return case
