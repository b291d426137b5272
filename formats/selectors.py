"""CSS selectors in `compare.ignore` and `compare.only`, such as `div.sql-log`, or `img@src` for an attribute alone."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from modernize.formats.errors import BundleError, Place
from modernize.formats.paths import PathPattern
from modernize.formats.trace import CHANNELS

_TAG_NAMES = (
    "a abbr acronym address applet area article aside audio b base basefont bdi bdo big blink blockquote body br "
    "button canvas caption center cite code col colgroup data datalist dd del details dfn dialog dir div dl dt em "
    "embed fieldset figcaption figure font footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html i "
    "iframe img input ins kbd label legend li link main map mark marquee math menu meta meter nav nobr noframes "
    "noscript object ol optgroup option output p param picture pre progress q rp rt ruby s samp script search section "
    "select slot small source span strike strong style sub summary sup svg table tbody td template textarea tfoot th "
    "thead time title tr track tt u ul var video wbr xmp"
)
_TAGS = frozenset(_TAG_NAMES.split())
_FIRST_WORD = re.compile(r"[\w-]*")
_ATTRIBUTE = re.compile(r"(.*?)\s*@([\w:*-]+)", re.DOTALL)
_AS_REPORTED = re.compile(r"^body (?=html\b)")
_NOT_NESTING = re.compile(r"""\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")


def _is_tag(word: str) -> bool:
    return word.lower() in _TAGS or "-" in word


def _is_valid(css: str) -> bool:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError  # Only a bundle with selectors pays for loading it.

    bare = _NOT_NESTING.sub("", css)
    # The parser closes whatever is left open at the end.
    if bare.count("[") != bare.count("]") or bare.count("(") != bare.count(")") or re.search("['\"\0]", bare):
        return False
    try:
        LexborHTMLParser("").css(css)
    except SelectolaxError:
        return False
    return True


@dataclass(frozen=True)
class Selector:
    """Some elements of a page, or one attribute of each."""

    source: str
    css: str
    attribute: str | None = None
    """It may hold `*`."""

    @classmethod
    def parse(cls, source: str, place: Place) -> "Selector":
        css, attribute = _AS_REPORTED.sub("", source.strip()), None
        if found := _ATTRIBUTE.fullmatch(css):
            css, attribute = found[1] or "*", found[2].lower()
        if not _is_valid(css):
            raise place.error(
                f'`{source}` is not a CSS selector. Write it like #footer, div.log > p or input[name="data[a]"], '
                "or like img@src for an attribute alone."
            )
        if (word := _first_word(css)) and not _is_tag(word):
            raise place.error(f"HTML has no element `{word}`. Write #{word} for an id, or .{word} for a class.")
        return cls(source, css, attribute)

    def names_attribute(self, name: str) -> bool:
        return fnmatchcase(name, self.attribute or "")


def _first_word(text: str) -> str:
    return found[0] if (found := _FIRST_WORD.match(text.strip())) else ""


def path_or_selector(source: str, place: Place) -> PathPattern | Selector:
    """What can be a path is one. So `body` and `body.total` are paths, and `body > p` and `body .x` are not."""
    try:
        return PathPattern.parse(source, place)
    except BundleError:
        word = _first_word(source)
        if word and (not _is_tag(word) or (word in CHANNELS and word != "body")):
            raise
    return Selector.parse(source, place)
