"""The values that the codec gives for bytes with several descriptions."""

from collections.abc import Callable, Collection, Mapping

from modernize.formats.overlays import Overlaid
from modernize.formats.values import Value
from modernize.languages.cobol.syntax.items import Item

Rereading = Callable[[Collection[str]], Value]


class Decoded(Overlaid):
    """A group, with the means to read its bytes again."""

    def __init__(self, fields: Mapping[str, Value], reread: Rereading) -> None:
        super().__init__(fields)
        self._reread = reread

    def under(self, keys: Collection[str]) -> Value:
        return self._reread(keys)


class OtherRecord(Decoded):
    """A record that another level-01 item describes than the one of its file or input. That item is its one key."""

    def __init__(self, key: str, record: Item, fields: Value, reread: Rereading) -> None:
        super().__init__({key: fields}, reread)
        self.record = record
        self.fields = fields
