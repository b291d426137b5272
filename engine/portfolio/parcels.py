"""A bundle on its way to a worker that shares no disk with the caller, and the answer on its way back."""

import json
import os
import re
import stat
from collections.abc import Collection
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from modernize.engine.portfolio.attempts import BundleAttempt, PortfolioOptions
from modernize.engine.portfolio.members import Member
from modernize.formats.entries import Entry
from modernize.formats.errors import BundleError
from modernize.formats.graph import GRAPH_NAME
from modernize.formats.manifest import MANIFEST_NAME, SIDES
from modernize.formats.user_files import read_text
from modernize.sandboxes.private_files import PrivateFiles
from modernize.sandboxes.trees import read_folder, write_entries

_READ_BY_NAME = (*SIDES, MANIFEST_NAME, GRAPH_NAME, "cases", "samples")
_ROOT_IS_THE_BUNDLE = re.compile(r"""root["']?\s*=\s*["']+[./]+["']""")


@dataclass(frozen=True)
class Parcel:
    """All that a worker needs to verify one bundle. `modernize` is the version that it must have."""

    modernize: str
    member: Member
    """With the caller's paths."""
    search: PortfolioOptions
    files: dict[str, Entry]
    baseline: str | None
    corpus: dict[str, Entry]

    @classmethod
    def of(cls, member: Member, search: PortfolioOptions, without: Collection[Path]) -> "Parcel":
        try:
            files = _needed(read_folder(member.folder, without=without), member.folder)
            corpus = read_folder(member.corpus) if member.corpus and member.corpus.is_dir() else {}
        except OSError as problem:
            raise BundleError(f"{problem.filename} cannot be read: {problem.strerror}.") from None
        baseline = read_text(member.baseline) if member.baseline else None
        return cls(metadata.version("modernize-verify"), member, search, files, baseline, corpus)

    def unpack(self, scratch: Path) -> Member:
        folder, baseline, corpus = scratch / "bundle", scratch / "earlier.json", scratch / "corpus"
        for path, entries in ((folder, self.files), (corpus, self.corpus)):
            path.mkdir()
            write_entries(entries, path)
        baseline.write_text(self.baseline or "", encoding="utf-8")
        return Member(self.member.name, folder, self.member.baseline and baseline, self.member.corpus and corpus)

    def answer(self, attempt: str, unpacked: Member) -> "WorkerAnswer":
        """`attempt` is JSON. Its paths become the caller's, so that its commands and sources work there."""
        for part in ("folder", "baseline", "corpus"):
            if here := getattr(unpacked, part):
                attempt = attempt.replace(_in_json(here), _in_json(getattr(self.member, part)))
        kept = read_folder(unpacked.corpus) if unpacked.corpus else {}
        return WorkerAnswer(attempt, {name: kept[name] for name in kept.keys() - self.corpus.keys()})


@dataclass(frozen=True)
class WorkerAnswer:
    """What a worker sends back: the attempt as JSON, and the cases that the corpus gained."""

    attempt: str
    new_in_corpus: dict[str, Entry]

    def received(self, member: Member) -> BundleAttempt:
        for name, entry in self.new_in_corpus.items():
            if member.corpus and stat.S_ISREG(entry.mode):
                file = member.corpus / name
                try:
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(entry.content)
                except OSError as problem:
                    raise BundleError(f"--corpus: {file} cannot be written: {problem.strerror}.") from None
        return BundleAttempt.model_validate(json.loads(self.attempt))


def _needed(files: dict[str, Entry], folder: Path) -> dict[str, Entry]:
    """Less the private files that no run reads: those outside the roots that neither the manifest nor a link names."""
    manifest = files[MANIFEST_NAME].content.decode(errors="replace") if MANIFEST_NAME in files else ""
    if _ROOT_IS_THE_BUNDLE.search(manifest):
        return files
    links = (os.fsdecode(entry.content) for entry in files.values() if stat.S_ISLNK(entry.mode))
    named = " ".join([*_READ_BY_NAME, manifest, *links])
    private = PrivateFiles(folder)
    return {name: entry for name, entry in files.items() if name.partition("/")[0] in named or name not in private}


def _in_json(path: Path) -> str:
    return json.dumps(str(path))[1:-1]
