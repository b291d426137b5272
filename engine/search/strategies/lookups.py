"""Gives a keyed read the record that it looked for."""

import contextlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from modernize.engine.search.atlas import Entry
from modernize.engine.search.observations import Site
from modernize.engine.search.strategies.numbers import Submit
from modernize.engine.values.mutation import fitted
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, Part, Path, leaves_of, parts_of, with_changes
from modernize.formats.domains import Arrays, Choice, Domain, Objects, Scale, Strings
from modernize.formats.values import Value, plain_text
from modernize.sandboxes.private_values import PrivateValues

_FILES_TRIED = 3
_EAGER_ATTEMPTS = 20
"""For one read. After that it is served ever more seldom, as its key may be in no input at all."""


class LookupSolver:
    def __init__(
        self, domain: Domain, sampler: Sampler, sites: Collection[Site], submit: Submit, private: PrivateValues
    ) -> None:
        self._private = private
        self._domain = domain
        self._sampler = sampler
        self._random = sampler.random
        self._sites = sites
        self._submit = submit
        self._attempts: Counter[Site] = Counter()

    def solve(self, base: Entry) -> None:
        """Serves the last read of the case, which is the one that stopped it if any did."""
        reads = (
            [(site, key) for site, _, _, key in base.observation.texts if site in self._sites] if self._sites else []
        )
        if not reads:
            return
        site, key = reads[-1] if self._random.random() < 0.6 else self._random.choice(reads)
        if self._random.random() * self._attempts[site] > _EAGER_ATTEMPTS or key in self._private:
            return
        self._attempts[site] += 1
        files = [
            part
            for part in parts_of(self._domain, base.value)
            if isinstance(part.domain, Arrays) and isinstance(part.domain.items, Objects)
        ]
        self._random.shuffle(files)
        options = [each for file in files for each in self._with_key(file, key.decode(errors="ignore"))]
        for _, change in sorted(options, key=lambda each: each[0])[:_FILES_TRIED]:
            with contextlib.suppress(OutsideDomainError):
                self._submit(with_changes(self._domain, base.value, change), None)

    def _with_key(self, file: Part, key: str) -> Iterator[tuple[int, dict[Path, Value]]]:
        """The file with the key in one more record, and how ill the fields that hold it fit its length."""
        assert isinstance(file.domain, Arrays)
        layout, records = file.domain.items, list(file.value)
        record = self._random.choice(records) if records else self._sampler.value(layout)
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
