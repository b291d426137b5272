"""The verifier's reply, and the intended differences that it proposes."""

from collections.abc import Sequence

import tomlkit

from modernize.agents.asking import Reply, complaint_of
from modernize.agents.errors import BadReplyError
from modernize.formats.agent_run import ProposedAccept
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError, Place
from modernize.formats.manifest import Accept, Texts
from modernize.formats.paths import PathPattern
from modernize.formats.report import Finding

_SHORTEST_QUOTATION = 12
"""In characters. A word or two would be found in any requirements."""


class _Intended(Reply):
    """A difference that the verifier says the requirements ask for."""

    finding: str
    requirement: str
    path: str
    when: str | None = None
    reason: str


class Review(Reply):
    """The verifier's reply."""

    accepted: bool
    changes: Texts = []
    later: Texts = []
    """Findings that a later task is to mend."""
    intended: list[_Intended] = []


def _plain(text: str) -> str:
    return " ".join(text.lower().split()).strip(" .\"'")


def proposals_of(
    review: Review, findings: Sequence[Finding], requirements: str, bundle: Bundle
) -> list[ProposedAccept]:
    """Raises BadReplyError. An entry must rest on the user's own words, and name the place that differs."""
    by_id = {finding.id: finding for finding in findings if finding.steps and finding.category != "fatal"}
    proposals = []
    for entry in review.intended:
        if not (finding := by_id.get(entry.finding)):
            raise BadReplyError(f"intended: `{entry.finding}` is not a finding in code that runs. Leave it out.")
        quoted = _plain(entry.requirement)
        if len(quoted) < min(_SHORTEST_QUOTATION, len(_plain(requirements))) or quoted not in _plain(requirements):
            raise BadReplyError(f"intended: copy the words of the requirement that asks for {entry.finding} exactly.")
        try:
            channel = PathPattern.parse(entry.path, Place("intended")).keys[0]
        except BundleError as problem:
            raise complaint_of(problem) from None
        if not channel or not any(each.path.startswith(channel) for each in finding.differences):
            raise BadReplyError(
                f"intended: {entry.finding} differs at {finding.differences[0].path}, not {entry.path}."
            )
        fields = entry.model_dump(exclude={"finding"})
        proposals.append(ProposedAccept(operation=finding.steps[-1].operation, **fields))
    try:
        accepting(bundle, proposals)
    except BundleError as problem:
        raise complaint_of(problem) from None
    return proposals


def _entry(proposal: ProposedAccept) -> dict[str, str]:
    return proposal.model_dump(include={"path", "when", "reason"}, exclude_none=True)


def accepting(bundle: Bundle, proposals: Sequence[ProposedAccept]) -> Bundle:
    """The bundle as it would be if the user agreed."""
    operations = dict(bundle.manifest.operations)
    for proposal in proposals:
        keys = operations[proposal.operation]
        operations[proposal.operation] = keys.model_copy(update={"accept": [*keys.accept, Accept(**_entry(proposal))]})
    manifest = bundle.manifest.model_copy(update={"operations": operations})
    return Bundle(bundle.folder, modern_root=bundle.roots["modern"], manifest=manifest)


def as_toml(proposals: Sequence[ProposedAccept]) -> str:
    tables = []
    for proposal in proposals:
        table = tomlkit.dumps({"operations": {proposal.operation: {"accept": [_entry(proposal)]}}})
        asked = "".join(each if each.isprintable() else " " for each in proposal.requirement)
        tables.append(f"# Asked for by: {asked}\n{table}")
    return "\n".join(tables)
