"""How long a list, a text or binary data may be by the manifest, and from where on it counts as long."""

from modernize.formats.binary import Bytes
from modernize.formats.domains import Arrays, Strings
from modernize.formats.patterns import parsed, parser

Sized = Arrays | Strings | Bytes

USUAL_ITEMS, USUAL_CHARACTERS = 12, 40
"""Beyond the minimum, where there is no maximum. They are enough for most code, and keep a case quick."""
_USUAL_FOR_A_PATTERN = 200
"""A pattern may have several repeats, each of which is drawn out to a few dozen characters."""


def declared_lengths(domain: Sized) -> tuple[int, int | None]:
    """The least and the most. A pattern may set either."""
    if isinstance(domain, Arrays):
        return domain.fewest, domain.most
    if not isinstance(domain, Strings) or not domain.pattern:
        return domain.shortest, domain.longest
    narrowest, widest = parsed(domain.pattern).getwidth()
    limits = [each for each in (domain.longest, widest) if each is not None and each < parser.MAXREPEAT - 1]
    return max(domain.shortest, narrowest), min(limits, default=None)


def has_maximum(domain: Sized) -> bool:
    return declared_lengths(domain)[1] is not None


def usual_limit(domain: Sized) -> int:
    """For one with no maximum: anything longer is of the unusual kind `long`."""
    least = declared_lengths(domain)[0]
    if isinstance(domain, Arrays):
        return least + USUAL_ITEMS
    if isinstance(domain, Strings) and domain.pattern:
        return least + _USUAL_FOR_A_PATTERN
    return least + USUAL_CHARACTERS
