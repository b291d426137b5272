"""Gives a keyed read the record that it looked for."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import Site
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.mutation import fitted
from modernize.engine.values.trees import OutsideDomainError, Part, Path, leaves_of, parts_of, with_changes
from modernize.formats.domains import Arrays, Choice, Domain, Objects, Scale, Strings
from modernize.formats.values import Value, plain_text

_FILES_TRIED = 3
"""A probe does not say which input is the file that was read, so those whose fields fit the key best are tried."""
_EAGER_ATTEMPTS = 20
"""For one read. After that it is served ever more seldom, as its key may be in no input at all."""
_SHARE_OF_LAST_READS = 0.6
"""The last read of a case is the one that stopped it, if any did."""


class KeyedReads(Strategy):
    """Proposes a case of the corpus with one more record in a file, whose key is what the program looked for."""

    name = "keyed-reads"
    weight = 10
    may_unmatch_keys = True

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._sites = context.observer.sites_of("key")
        self._unexplored: list[CorpusEntry] = []
        self._attempts: Counter[Site] = Counter()

    def applies(self) -> bool:
        return bool(self._sites)

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        if entry.new_features:
            self._unexplored.append(entry)
        return ()

    def propose(self) -> Iterator[Proposal]:
        if not self.corpus.cases:
            return
        base = self._unexplored.pop() if self._unexplored else self.corpus.pick()
        reads = [(site, key) for site, _, _, key in base.observation.texts if site in self._sites]
        if not reads:
            return
        site, key = reads[-1] if self.random.random() < _SHARE_OF_LAST_READS else self.random.choice(reads)
        if self.random.random() * self._attempts[site] > _EAGER_ATTEMPTS or key in self.context.private:
            return
        self._attempts[site] += 1
        files = [
            part
            for part in parts_of(self.domain, base.value)
            if isinstance(part.domain, Arrays) and isinstance(part.domain.items, Objects)
        ]
        self.random.shuffle(files)
        options = [each for file in files for each in self._with_key(file, key.decode(errors="ignore"))]
        for _, change in sorted(options, key=lambda each: each[0])[:_FILES_TRIED]:
            yield from self.changed(base.value, change)

    def _with_key(self, file: Part, key: str) -> Iterator[tuple[int, dict[Path, Value]]]:
        """The file with the key in one more record, and how ill the fields that hold it fit its length."""
        assert isinstance(file.domain, Arrays)
        layout, records = file.domain.items, list(file.value)
        record = self.random.choice(records) if records else self.context.sampler.value(layout)
        leaves = leaves_of(layout, record)
        placings = [each for start in range(len(leaves)) if (each := _placed(key, leaves[start:]))]
        if not placings:
            return
        slack, fields = min(placings, key=lambda each: each[0])
        with contextlib.suppress(OutsideDomainError):
            if not any(with_changes(layout, each, fields) == each for each in records):
                if not file.domain.allows(len(records) + 1):
                    records.remove(record)
                yield slack, {file.path: file.domain.tidy([*records, with_changes(layout, record, fields)])}


def _placed(key: str, leaves: Sequence[Part]) -> tuple[int, dict[Path, Value]] | None:
    """Cuts the key into the first of the fields. It has lost its trailing spaces, so the last may be longer."""
    fields: dict[Path, Value] = {}
    for leaf in leaves:
        if not (width := _width(leaf.domain)):
            return None
        piece, key = key[:width], key[width:]
        try:
            fields[leaf.path] = fitted(leaf.domain, piece.rstrip(" "))
        except OutsideDomainError:
            return None
        if not key:
            return width - len(piece), fields
    return None


def _width(domain: Domain) -> int | None:
    if isinstance(domain, Scale):
        return 8 if domain.kind == "date" else len(str(domain.high))
    if isinstance(domain, Choice):
        return max(len(plain_text(value)) for value in domain.values)
    return domain.longest if isinstance(domain, Strings) else None
