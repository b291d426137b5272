"""The `compare` and `accept` rules of an operation: its own, and those that the manifest gives once for all."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from modernize.formats.errors import BundleError, Place
from modernize.formats.expressions import Expression
from modernize.formats.manifest import Accept, Compare, Manifest
from modernize.formats.paths import PathPattern
from modernize.formats.selectors import Selector, path_or_selector
from modernize.formats.trace import CHANNELS


@dataclass(frozen=True)
class Acceptance:
    """An entry of `accept`, compiled."""

    keys: Accept
    when: Expression | None
    path: PathPattern | None
    is_shared: bool = False

    @classmethod
    def of(cls, keys: Accept, inputs: Collection[str], place: Place) -> "Acceptance":
        if keys.when is None and keys.path is None:
            raise place.error("this would accept every difference. Narrow it with `when`, `path` or both.")
        return cls(
            keys,
            None if keys.when is None else Expression(keys.when, place / "when", [*inputs, *CHANNELS, "trace"]),
            None if keys.path is None else PathPattern.parse(keys.path, place / "path"),
        )

    def reads_a_channel_other_than(self, channels: Collection[str]) -> bool:
        """Whether it is a shared entry that was written for operations of another kind."""
        read = self.when.names_read if self.when and self.is_shared else ()
        return any(name in CHANNELS and name not in channels for name in read)


def shared_acceptances(manifest: Manifest, inputs: Collection[str], root: Place) -> Iterator[Acceptance]:
    """An entry holds for the operations that have all the inputs which its `when` reads."""
    for number, keys in enumerate(manifest.accept):
        try:
            yield replace(Acceptance.of(keys, inputs, root / "accept" / number), is_shared=True)
        except BundleError:
            if not any(_fits(keys, each.inputs, root) for each in manifest.operations.values()):
                raise


def _fits(keys: Accept, inputs: Collection[str], place: Place) -> bool:
    try:
        Acceptance.of(keys, inputs, place)
    except BundleError:
        return False
    return True


def joined(shared: Compare, own: Compare) -> Compare:
    """Where the two cannot both hold, the operation's own does."""
    lists = {
        key: list(dict.fromkeys([*getattr(shared, key), *getattr(own, key)]))
        for key in ("ignore", "only", "mask", "unordered")
    }
    text = own.text if "text" in own.model_fields_set else shared.text
    return own.model_copy(update={**lists, "tolerance": shared.tolerance | own.tolerance, "text": text})


def ignored_by(compare: Compare, place: Place) -> list[PathPattern | Selector]:
    return [path_or_selector(source, place / "ignore" / n) for n, source in enumerate(compare.ignore)]


def kept_by(compare: Compare, place: Place) -> Iterator[Selector]:
    for number, source in enumerate(compare.only):
        selector = Selector.parse(source, place / "only" / number)
        if selector.attribute:
            raise (place / "only" / number).error(f"`only` picks whole elements. Leave out `@{selector.attribute}`.")
        yield selector


def refuse_selectors(compare: Compare, place: Place) -> None:
    """For an operation that has no pages, where a selector is most likely a mistyped path."""
    for number, source in enumerate(compare.ignore):
        PathPattern.parse(source, place / "ignore" / number)
    if compare.only:
        raise (place / "only").error("this picks parts of pages, and neither side has `http` or `view`. Remove it.")


def distinct_selectors(rules: Iterable[PathPattern | Selector]) -> tuple[Selector, ...]:
    return tuple(dict.fromkeys(each for each in rules if isinstance(each, Selector)))
