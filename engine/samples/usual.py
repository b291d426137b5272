"""Picks the samples that settle a form. One that is empty, cut short or unlike the rest would only blur it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from modernize.engine.samples.documents import documents_in
from modernize.engine.samples.fields import Clues
from modernize.engine.samples.forms import text_form
from modernize.engine.samples.texts import MOST_READ, clean_text, excerpt
from modernize.languages.interfaces.interfaces import Stream
from modernize.languages.interfaces.templates import TemplateScope

_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x19]")
_MOST_TEXTS = 200
"""Of one input. More would tell its form no better."""
_TRAITS = {
    "json": re.compile(r"\| json \}\}"),
    "header": re.compile(r"\A[^{\n]"),
    "table": re.compile(r"\| csv\("),
    "count": re.compile(r"\| length \}\}"),
    "numbers": re.compile(r"'type': '(integer|decimal)'|'pic': "),
}
"""What a single odd sample can take from a form, the most telling first. They are sought in its template and inputs."""


class SampleTexts:
    """The samples of one standard input or file, as clean texts. Empty and binary ones have no form to vary."""

    def __init__(self, contents: Sequence[bytes]) -> None:
        self.texts: list[str] = []
        self._unended: set[str] = set()
        room, binary = 4 * MOST_READ, 0
        for data in sorted(dict.fromkeys(contents), key=len)[:_MOST_TEXTS]:
            text = excerpt(clean_text(data)) if room > 0 else ""
            if _NOT_TEXT.search(text):
                binary += 1
            elif text and text not in self.texts:
                self.texts.append(text)
                room -= len(text)
                if not data.rstrip(b"\0\x1a").endswith((b"\n", b"\r")):
                    self._unended.add(text)
        if binary > len(self.texts):
            self.texts = []

    def are_the_rule(self, some: Collection[str]) -> bool:
        """Whether they are most of the texts, or the others are cut short."""
        if 2 * len(some) > len(self.texts):
            return True
        others = set(self.texts).difference(some)
        if some and others == self._unended:
            return True
        return all(any(text.startswith(other[:-1]) for text in some) for other in others)

    def usual(self, stream: Stream | None, clues: Clues) -> list[str]:
        """Less those that keep the rest from having their form. Nothing where the code knows better than all."""
        texts, shared = self.texts, _traits_of(self.texts, stream, clues)
        if "json" in shared or not texts:
            return texts
        own = {text: _traits_of([text], stream, clues) for text in texts} if texts[1:] else {texts[0]: shared}
        reads_json = bool(stream and (stream.document or any(line.document for line in stream.repeated)))
        for trait in (each for each in _TRAITS if each not in shared):
            some = [text for text in texts if trait in own[text]]
            if trait == "header":
                some = _with_the_commonest_header(some)
            if trait == "json" and stream and stream.document and not (some or stream.lines or stream.repeated):
                return []
            have_weight = some and self._outweigh(trait, some, clues, reads_json=reads_json)
            if have_weight and trait in _traits_of(some, stream, clues):
                return some
        return texts

    def _outweigh(self, trait: str, some: list[str], clues: Clues, *, reads_json: bool) -> bool:
        """Whether the texts that have the trait outweigh the others."""
        is_half = 2 * len(some) >= len(self.texts)
        if trait == "json":
            # Brackets alone may be any text.
            return reads_json or self.are_the_rule(some) or (is_half and all('"' in text for text in some))
        if trait == "header":
            return is_half or self.are_the_rule(some)
        # A word that the code knows starts another kind of input, and no broken one.
        has_keyword = any(text.split()[0] in clues.texts for text in self.texts if text not in some)
        return self.are_the_rule(some) and not has_keyword


def _traits_of(texts: Sequence[str], stream: Stream | None, clues: Clues) -> set[str]:
    scope = TemplateScope()
    form = text_form(texts, stream, clues, scope, "lines") + repr(scope.schemas) if texts else ""
    traits = {name for name, sign in _TRAITS.items() if sign.search(form)}
    # Where JSON Lines are broken, the lines above the break are still JSON.
    is_all_json = documents_in(texts) or documents_in([line for text in texts for line in text.split("\n") if line])
    return traits if is_all_json else traits - {"json"}


def _with_the_commonest_header(texts: Sequence[str]) -> list[str]:
    by_header = defaultdict(list)
    for text in texts:
        by_header[text.partition("\n")[0]].append(text)
    return max(by_header.values(), key=lambda own: (len(own), sum(map(len, own))), default=[])
