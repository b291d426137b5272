"""All that the analyzer, the specifier and the transformer may be shown, and how much of it fits a prompt."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from modernize.agents.errors import ContextFullError
from modernize.agents.excerpts import ShownSource, listing, names_in, texts_of
from modernize.agents.interface import entry_files
from modernize.agents.migration.bindings import Endpoint
from modernize.agents.migration.observing import Observations
from modernize.agents.migration.splitting import PromptPart, code_reached, context_of, split, whole
from modernize.agents.session import AgentSession
from modernize.agents.settings import CHARACTERS_A_TOKEN
from modernize.formats.agent_run import Role
from modernize.formats.database import DatabaseSetup
from modernize.formats.graph import Graph
from modernize.sandboxes.trees import read_folder

_SHARE_OF_SOURCE = 0.4
"""Of a prompt. The rest is for the graph, the traces and the instructions."""
_SMALLEST_PART = 1000
"""In characters. A smaller part holds too little to be understood alone."""


def fitting(texts: Iterable[str], room: float) -> list[str]:
    """The first of them, while they fit."""
    kept = []
    for text in texts:
        if (room := room - len(text) - 3) < 0:
            break
        kept.append(text)
    return kept


class Material:
    """What the agents of `migrate` work from: the legacy source in parts, the endpoints and the traces."""

    def __init__(self, session: AgentSession, endpoints: Sequence[Endpoint], observations: Observations) -> None:
        self.session = session
        self.endpoints = endpoints
        self.observations = observations
        self._outside = dict(self._beside_the_root())

    def _beside_the_root(self) -> Iterator[tuple[str, str]]:
        bundle = self.session.bundle
        if setup := DatabaseSetup.of(bundle, "modern"):
            for script in setup.scripts:
                yield f"(database) {script.file.name}", script.text
        for folder in bundle.sides["legacy"].copybooks:
            if not (path := bundle.roots["legacy"] / folder).resolve().is_relative_to(bundle.roots["legacy"].resolve()):
                found = texts_of(read_folder(path, within=bundle.folder)) if path.is_dir() else {}
                yield from ((f"(copybook) {name}", text) for name, text in found.items())

    def code_of(self, endpoints: Iterable[Endpoint], graph: Graph) -> PromptPart:
        legacy = self.session.legacy
        code: dict[str, str] = {}
        for each in endpoints:
            compiled = self.observations.operations[each.name].sources
            described = [node.source.file for node in graph.nodes if node.source and node.operation == each.name]
            known = [*entry_files(each.operation.bindings["legacy"], legacy), *compiled, *described]
            code |= code_reached(legacy, known, follows_names=not compiled)
        return whole(code, self.observations.headings)

    def context(self, part: PromptPart, room: float) -> ShownSource:
        texts = {**self._outside, **context_of(self.session.legacy, (piece.file for piece in part.pieces))}
        return listing(texts, dict.fromkeys(fitting(texts, 200)[:3], ()), int(room), is_numbered=True)

    def meanings(self, endpoints: Iterable[Endpoint], part: PromptPart, room: float) -> list[str]:
        """Of the items that the part names, then of the other fields of the records that it exchanges."""
        names = names_in(part.text)
        known = [each for endpoint in endpoints for each in self.observations.operations[endpoint.name].meanings]
        used = {each.record for each in known if each.name in names}
        wanted = [each for each in dict.fromkeys(known) if each.name in names or each.record in used]
        ranked = sorted(wanted, key=lambda each: (each.name not in names, not each.is_exchanged))
        shown = set(fitting((each.text for each in ranked), room))
        return [each.text for each in wanted if each.text in shown]

    def parts(self, role: Role, code: PromptPart, longest: float = math.inf) -> list[PromptPart]:
        room = min(self.session.asker.room(role) * _SHARE_OF_SOURCE, longest)
        if role == "transformer" and (most := self.session.models.reply_tokens):
            room = min(room, most * CHARACTERS_A_TOKEN)  # The port of a part is about as long as the part.
        return split(code, max(int(room), _SMALLEST_PART))

    def each_part(self, role: Role, code: PromptPart, work: Callable[[PromptPart], None]) -> None:
        """A part that proves too long for the model is split again. `work` raises ContextFullError for that."""
        waiting = self.parts(role, code)
        while waiting:
            part = waiting.pop(0)
            try:
                work(part)
            except ContextFullError as problem:
                if len(smaller := self.parts(role, part)) > 1:
                    waiting[:0] = smaller
                else:
                    self.session.warn(role, f"The {role} skipped {part.title}. {problem}")


def require_room(part: PromptPart, room: int) -> None:
    if part.size > max(room * _SHARE_OF_SOURCE, _SMALLEST_PART):
        raise ContextFullError(f"{part.title} does not fit the model's context.")
