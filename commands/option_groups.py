"""Options that several commands take, each group as one object."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from typing import Annotated, Any

import typer

from modernize.commands.shared import SandboxName, SandboxOption
from modernize.engine.options import SearchKeywords


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Lets a command take a dataclass. Typer knows only plain parameters, so it is shown each field as one."""
    groups: dict[str, type] = {}
    shown: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        if isinstance(group := parameter.annotation, type) and is_dataclass(group):
            groups[parameter.name] = group
            shown += inspect.signature(group).parameters.values()
        else:
            shown.append(parameter)

    @functools.wraps(command)
    def run(**given: Any) -> None:
        made = {
            name: group(**{field: given.pop(field) for field in inspect.signature(group).parameters})
            for name, group in groups.items()
        }
        command(**given, **made)

    run.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in shown])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in shown}
    return run


@dataclass(frozen=True)
class BudgetFlags:
    """Where and how far to search."""

    sandbox: SandboxOption = SandboxName.AUTO
    seed: Annotated[int, typer.Option(help="Another seed tries other cases.", metavar="N")] = 0
    cases: Annotated[int | None, typer.Option(help="Cases for each operation, in each search.", metavar="N")] = None
    time: Annotated[float | None, typer.Option(help="Let each search take this long.", metavar="SECONDS")] = None
    jobs: Annotated[int | None, typer.Option(help="Workers. Default: one for each core.", metavar="N")] = None

    def keywords(self) -> SearchKeywords:
        return SearchKeywords(
            sandbox=self.sandbox.value, seed=self.seed, cases=self.cases, time=self.time, jobs=self.jobs
        )


@dataclass(frozen=True)
class SearchFlags(BudgetFlags):
    """The same, for a command that can search a part of the bundle."""

    operation: Annotated[
        list[str] | None, typer.Option(help="Only this operation or workflow. May be repeated.", metavar="NAME")
    ] = None

    def keywords(self) -> SearchKeywords:
        return super().keywords() | {"operation": self.operation or ()}
