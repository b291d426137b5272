"""What running the legacy side shows, in the words in which the agents are given it."""

from collections.abc import Sequence
from contextlib import suppress

from modernize.agents.feedback import channels_of, shown_value
from modernize.agents.interface import described
from modernize.agents.migration.bindings import Endpoint, body_fields
from modernize.agents.migration.data_models import DataModels
from modernize.agents.migration.pictures import Meaning, files_in, meanings_in, sign_digits
from modernize.agents.prompting import laid_out, render, shortened
from modernize.agents.session import AgentSession
from modernize.engine.harness.harness import Harness
from modernize.engine.options import RunOptions
from modernize.engine.search.exploration import Exploration
from modernize.engine.spec.covering import CoveringRun, Example
from modernize.formats.cases import conditions_in
from modernize.formats.domains import Domain
from modernize.formats.errors import BuildError
from modernize.formats.graph import Graph
from modernize.formats.rule_results import ReportPart
from modernize.formats.values import Value
from modernize.languages.cobol.layouts import Layouts, path_of
from modernize.languages.language import Heading

_MOST_EXAMPLES = 24
"""For each operation. They come in order of what they add, and a prompt seldom has room for more."""
_LONGEST_VALUE = 2000
"""In characters. The code under test chooses how much it prints."""


class Observed(ReportPart):
    """Of one operation."""

    inputs: list[str]
    examples: list[str]
    """The one that reaches the most comes first."""
    meanings: list[Meaning]
    files: list[str]
    sources: list[str]
    """The files that its COBOL programs and their data come from."""


class Observations(ReportPart):
    """What running the legacy side showed. It is stored, so that a resumed run shows the same."""

    operations: dict[str, Observed]
    data_models: str
    sign_digits: tuple[str, str]
    headings: dict[str, list[Heading]] = {}


class _Run(CoveringRun):
    """A search of the legacy side that also keeps its record layouts and the headings of its files."""

    layouts: dict[str, Layouts]
    headings: dict[str, list[Heading]] = {}

    def after_the_search(self, harness: Harness, explorations: Sequence[Exploration]) -> None:
        super().after_the_search(harness, explorations)
        self.layouts = {each.name: harness.sides["legacy"].layouts(each) for each in harness.selection.operations}
        with suppress(BuildError):  # Source that cannot be parsed is cut by the look of its lines.
            if legacy := harness.running.get("legacy"):
                self.headings = legacy.language.headings(legacy.runtime.parsed)


def observe(session: AgentSession, endpoints: Sequence[Endpoint]) -> Observations:
    def run_the_legacy_side() -> Observations:
        session.say("Running the legacy side for examples")
        options = RunOptions(
            **session.options.keywords(), listener=session.referee.pass_on, only="legacy", is_for_a_model=True
        )
        # With an empty graph, the examples are the same before and after bsg.json is written.
        run = _Run(session.bundle, Graph(), options, _MOST_EXAMPLES, with_bounds=False)
        session.require_sound_legacy(run.covering().report)
        models, operations = DataModels(), {}
        for endpoint in endpoints:
            layouts = run.layouts[endpoint.name]
            inputs = layouts.inputs_of(endpoint.operation).fields
            operations[endpoint.name] = _observed(endpoint.name, inputs, layouts, run.examples)
            if endpoint.shape == "call":
                fields = body_fields(endpoint.operation)
                models.add(endpoint.request_model, {name: inputs.get(source) for name, source in fields.items()})
        dialect = next(iter(run.layouts.values())).dialect
        return Observations(
            operations=operations, data_models=models.source(), sign_digits=sign_digits(dialect), headings=run.headings
        )

    return session.journal.remembered(Observations, "observations", run_the_legacy_side)


def _observed(name: str, inputs: dict[str, Domain], layouts: Layouts, examples: Sequence[Example]) -> Observed:
    items = (item for program in layouts.programs for record in program.records.values() for item in record.walk())
    only_read = {f"file {path_of(file)}" for file in layouts.files() if file.open_modes == {"input"}}
    only_read -= {f"file {path_of(file)}" for file in layouts.files() if file.open_modes - {"input"}}
    return Observed(
        inputs=[line for key, domain in inputs.items() for line in described(key, domain)],
        examples=[text for each in examples if (text := _example(name, each, {"stderr", *only_read}))],
        meanings=meanings_in(layouts),
        files=list(dict.fromkeys(files_in(layouts))),
        sources=list(dict.fromkeys([*(each.file for each in layouts.programs), *(item.file for item in items)])),
    )


def _given(step: dict[str, Value], case: dict[str, Value]) -> str:
    text = shortened(laid_out(step["inputs"]), _LONGEST_VALUE)
    if conditions := conditions_in(case) | conditions_in(step):
        text += f", with {shortened(laid_out(conditions), _LONGEST_VALUE)}"
    return text


def _example(operation: str, example: Example, left_out: set[str]) -> str | None:
    """The last step of the operation, after those that led to it."""
    steps: list[dict[str, Value]] = example.case.get("steps", [example.case])
    own = [number for number, step in enumerate(steps) if step["operation"] == operation]
    if not own:
        return None
    channels = channels_of(example.traces[own[-1]])
    if "result" in channels:
        channels.pop("args", None)
    return render(
        "migrate/trace",
        steps=[(step["operation"], _given(step, example.case)) for step in steps[: own[-1] + 1]],
        channels={name: shown_value(value, _LONGEST_VALUE) for name, value in channels.items() if name not in left_out},
    ).strip()
