"""Starts from where an earlier run got to."""

from collections.abc import Iterable

from modernize.engine.search.strategy import Strategy
from modernize.formats.values import Value


class Stored(Strategy):
    """Opens with the cases in the folder of `--corpus`."""

    name = "corpus"

    def opening(self) -> Iterable[Value]:
        return self.context.from_corpus
