"""Walks two documents side by side, and names each difference by a CSS path."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from modernize.oracles.html.alignment import Aligner
from modernize.oracles.html.escaping import is_swallowed, spelled
from modernize.oracles.html.tree import TEXT, HtmlNode, unmarked

_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*")


@dataclass(frozen=True)
class HtmlDifference:
    """A text, an attribute or an element in which two documents differ."""

    path: str
    """A CSS path, with `[name]` at its end for an attribute. It is empty for a fragment's own text."""
    legacy: str | None
    modern: str | None
    category: Literal["content", "feature"] = "content"
    is_lost_escaping: bool = False


class DocumentWalk:
    """Walks two documents side by side. `inputs` are the texts that the case supplied."""

    def __init__(self, inputs: Collection[str]) -> None:
        self._inputs = inputs
        self._aligner = Aligner()

    def differences(self, legacy: HtmlNode, modern: HtmlNode, path: str = "") -> Iterator[HtmlDifference]:
        for name in {**legacy.attributes, **modern.attributes}:
            old, new = legacy.attributes.get(name), modern.attributes.get(name)
            yield from self._values(f"{path}[{name}]", old, new, in_attribute=True)
        steps = steps_of(modern) | steps_of(legacy)
        for first, second in self._aligner.pairs(legacy.children, modern.children):
            node = first or second
            assert node
            if node.tag == TEXT:
                yield from self._values(path, first.text if first else "", second.text if second else "")
                continue
            inner = node.place or (f"{path} > {steps[node]}" if path else steps[node])
            if first and second:
                yield from self.differences(first, second, inner)
            else:
                yield HtmlDifference(
                    inner, first.markup() if first else None, second.markup() if second else None, "feature"
                )

    def _values(
        self, path: str, legacy: str | None, modern: str | None, *, in_attribute: bool = False
    ) -> Iterator[HtmlDifference]:
        if legacy == modern:
            return
        if legacy is None or modern is None or unmarked(legacy) != unmarked(modern):
            yield HtmlDifference(path, legacy and unmarked(legacy), modern and unmarked(modern))
        elif is_swallowed(legacy, modern, self._inputs, in_attribute=in_attribute):
            yield HtmlDifference(path, spelled(legacy), spelled(modern), is_lost_escaping=True)


def steps_of(parent: HtmlNode) -> dict[HtmlNode, str]:
    """The selector of each child element."""
    totals, seen = Counter(child.tag for child in parent.children), Counter[str]()
    steps = {}
    for child in parent.children:
        if child.tag == TEXT:
            continue
        seen[child.tag] += 1
        place = f":nth-of-type({seen[child.tag]})" if totals[child.tag] > 1 else ""
        classes = "".join(f".{name}" for name in child.get("class").split() if _IDENTIFIER.fullmatch(name))
        has_id = _IDENTIFIER.fullmatch(child.get("id"))
        steps[child] = f"{child.tag}#{child.get('id')}" if has_id else f"{child.tag}{classes}{place}"
    return steps
