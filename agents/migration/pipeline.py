"""`migrate`: a whole run, from the legacy source to the verdict on its port."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Unpack

from modernize.agents.baselines import ONE_PROMPT, example_of, in_one_prompt
from modernize.agents.changes import Files, changes_between, without_folders
from modernize.agents.errors import RunStoppedError
from modernize.agents.excerpts import listing
from modernize.agents.interface import interface_of
from modernize.agents.migration.analyzer import Analyzer
from modernize.agents.migration.bindings import endpoints_of, modern_half, require_migratable
from modernize.agents.migration.material import Material
from modernize.agents.migration.observing import observe
from modernize.agents.migration.refuting import check, settle
from modernize.agents.migration.scaffolding import page, requirements, scaffold
from modernize.agents.migration.specifier import specify
from modernize.agents.migration.transformer import Transformer, require_entry, require_python
from modernize.agents.modern_half import ModernHalf
from modernize.agents.prompting import render
from modernize.agents.repairing import finalize
from modernize.agents.session import AgentSession
from modernize.agents.settings import AgentKeywords, AgentOptions, require_strategy
from modernize.engine.extraction.extracting import extract_graph
from modernize.engine.extraction.saving import may_replace, save_graph
from modernize.engine.harness.selection import Selection
from modernize.engine.options import PathName
from modernize.formats.agent_run import AgentRun, Role, Strategy
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BuildError, BundleError
from modernize.formats.graph import GRAPH_NAME, Graph
from modernize.formats.rule_results import RuleResult
from modernize.reports.wording import counted
from modernize.sandboxes.errors import SandboxError


def migrate(
    bundle: PathName,
    *,
    strategy: Strategy = "pipeline",
    example: PathName | None = None,
    review: bool = False,
    **keywords: Unpack[AgentKeywords],
) -> AgentRun:
    """Writes a Python port of the legacy code into an empty modern root. The options are those of the command.

    Raises BundleError if the call or the bundle is wrong. It prints nothing, and writes the run's folder but no report.
    """
    options = AgentOptions(**keywords)
    require_strategy(strategy, example)
    if review and strategy in ONE_PROMPT:
        raise BundleError(f"--review stops at the graph, and {strategy} makes none. Leave one of the two out.")
    has_finalizer = not options.agent_command and options.rounds > 0
    options.models.require(_roles(Path(bundle), strategy, review, has_finalizer=has_finalizer))
    half = ModernHalf(Path(bundle), modern_half, options.sandbox, options.listener)
    with half.opened(options.modern) as opened:
        require_migratable(opened)
        opened.graph()
        shown = example_of(strategy, example, opened.sides["legacy"].runtime, "migrate")
        endpoints = endpoints_of(
            opened, (each.name for each in Selection.of_names(opened, options.operations).operations)
        )
        session = AgentSession("migrate", strategy, opened, options, shown, review)
        session.gives_verdict = not review

        def work() -> None:
            if not review:
                _require_empty(opened, session.journal.original)
            material = Material(session, endpoints, observe(session, endpoints))
            half.write(session)
            if strategy in ONE_PROMPT:
                files = _at_once(material, shown)
            else:
                graph, refuted = _specification(material)
                if review:
                    session.say(f"Review {opened.folder / GRAPH_NAME}, then run `modernize migrate` without --review")
                    return
                files = _transformed(material, graph, [each.id for each in refuted])
            session.journal.leave(files)
            session.say("Searching for differences")
            session.referee.search(files)
            if strategy == "pipeline":
                finalize(session)

        return session.carry_out(work)


def _roles(bundle: Path, strategy: Strategy, review: bool, *, has_finalizer: bool) -> list[Role]:
    if strategy in ONE_PROMPT:
        return ["transformer"]
    is_specified = not may_replace((bundle if bundle.is_dir() else bundle.parent) / GRAPH_NAME)
    needed: dict[Role, bool] = {
        "analyzer": not is_specified,
        "specifier": not is_specified,
        "transformer": not review,
        "finalizer": not review and strategy == "pipeline" and has_finalizer,
    }
    return [role for role, is_needed in needed.items() if is_needed]


def _require_empty(bundle: Bundle, files: Files) -> None:
    if held := [name for name in without_folders(files) if not name.startswith(".")]:
        raise BundleError(
            f"{bundle.roots['modern']} already holds {held[0]}, and `migrate` replaces nothing. "
            "Use `modernize repair` on that port, or give an empty folder with --modern."
        )


def _static(session: AgentSession) -> Graph:
    session.say("Reading the rules out of the source")
    try:
        return extract_graph(session.bundle, sandbox=session.options.sandbox, listener=session.referee.pass_on).graph
    except SandboxError as problem:
        raise RunStoppedError("no-sandbox", str(problem)) from None
    except (BundleError, BuildError) as problem:
        session.warn("extraction", f"The analyzer starts from nothing. {problem}")
        return Graph()


def _specification(material: Material) -> tuple[Graph, Sequence[RuleResult]]:
    """A bsg.json counts as reviewed and is never changed, unless it is just what extraction gives."""
    session = material.session
    file = session.bundle.folder / GRAPH_NAME
    if not may_replace(file) and (reviewed := session.bundle.graph()):
        session.say(f"Using {file} as it is")
        found = check(material, graph := reviewed.keys)
        if found.error:
            raise BundleError(found.error)
        refuted = found.refuted
    else:
        static = _static(session)
        inventory = Analyzer(material, static).inventory()
        session.journal.note("inventory.json", inventory.text())
        graph, refuted = settle(material, specify(material, static, inventory))
        if not may_replace(file):
            raise RunStoppedError("changed-on-disk", f"{file} changed during the run. Run the command again to use it.")
        save_graph(graph, session.bundle.folder, writer="migrate")
        session.say(f"Wrote {file}, with {counted(len(graph.rules), 'rule')} in {counted(len(graph.nodes), 'node')}")
    if refuted:
        names = ", ".join(each.id for each in refuted[:20])
        session.warn("refuted", f"The legacy side refutes {names}, which the transformer is therefore not given.")
    return graph, refuted


def _transformed(material: Material, graph: Graph, refuted: Collection[str]) -> Files:
    session = material.session
    start = {**session.journal.original, **scaffold(session.bundle, material.endpoints, material.observations)}
    transformer = Transformer(material, graph, refuted, start)
    for endpoint in material.endpoints:
        transformer.write(endpoint)
    return {**transformer.files, **page(material.endpoints, graph, transformer.functions, refuted)}


def _at_once(material: Material, example: str) -> Files:
    """As in the papers, the prompt has the source and no more: no graph, no traces and no scaffold."""
    session, endpoints = material.session, material.endpoints
    start = {**session.journal.original, **requirements(endpoints)}
    code = [piece.file for piece in material.code_of(endpoints, Graph()).pieces]

    def prompt(room: int) -> str:
        room -= min(len(example) + 3000, room // 2)
        return render(
            "migrate/at_once",
            sides=session.bundle.sides,
            strategy=session.strategy,
            example=example,
            interface=interface_of(session.bundle, [each.name for each in endpoints]),
            inputs={each.name: material.observations.operations[each.name].inputs for each in endpoints},
            source=listing(session.legacy, dict.fromkeys(code, ()), room, is_numbered=False),
        )

    def require_whole(files: Files) -> None:
        require_python(files, changes_between(start, files))
        for endpoint in endpoints:
            require_entry(endpoint, files)

    return in_one_prompt(session, "transformer", start, prompt, require_whole) or start
