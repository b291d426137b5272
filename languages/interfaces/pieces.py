"""A side's code, cut into the pieces that a port can lack or change."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["function", "method", "class", "variable", "file", "main", "program", "copybook"]
"""`file` is the code outside a file's definitions, and `main` that under `if __name__ == "__main__"`."""

ANY_OBJECT = "."


class Mention(NamedTuple):
    """A name that code uses."""

    name: str
    qualifier: str = ""
    """The module that it is taken from, ANY_OBJECT for a member, or nothing for a bare name."""


@dataclass(eq=False)
class Piece:
    file: str
    kind: Kind
    name: str = ""
    owner: str = ""
    """The class of a method or a constant."""
    text: str = ""
    """The code without comments and layout. Empty if there is none."""
    renamed_text: str = ""
    """The same, with private fields named by their first values."""
    is_public: bool = True
    """Whether code outside the side may use it. Any other piece matters only through those that use it."""
    ignores_case: bool = False
    lines: set[int] = field(default_factory=set)
    """Where it is defined, as the probe at its entry has it."""
    mentions: set[Mention] = field(default_factory=set)
    called_on_loading: set[Mention] = field(default_factory=set)
    """What runs as its file is loaded, which may be before any probe records."""
    texts: set[str] = field(default_factory=set)
    """Short strings, any of which may name a callback."""
    computes_names: bool = False
    loads: set[str] = field(default_factory=set)
    """The files that it imports or includes."""
    routes: set[str] = field(default_factory=set)
    """The paths of the requests that it handles."""
    outdated: set[str] = field(default_factory=set)
    """What it uses of Python 2 that Python 3 lacks or reads differently."""
    tokens: str = ""
    """Of PHP: its text with nothing inside the strings."""
    is_unparsed: bool = False
    """A whole file that the side's runtime cannot read."""
    named_parameters: int = 0
    extra_arguments: set[str] = field(default_factory=set)
    """What it reads beyond its named parameters, such as `*rest` and `**options`."""
    keyword_defaults: dict[str, str] = field(default_factory=dict)
    """The text of each keyword-only parameter's default."""

    def folded(self, name: str) -> str:
        return name.lower() if self.ignores_case else name

    @property
    def key(self) -> tuple[Kind, str, str]:
        """What it has in common with its counterpart on the other side."""
        return self.kind, self.folded(self.owner), self.folded(self.name)

    @property
    def label(self) -> str:
        """As people and `gate.leave_out` name it, such as `shop.py:Cart.total`."""
        if not self.name:
            return self.file
        if not self.owner:
            return f"{self.file}:{self.name}"
        return f"{self.file}:{self.owner}{'::' if self.ignores_case else '.'}{self.name}"

    def is_the_same_as(self, other: "Piece") -> bool:
        return self.text == other.text or (bool(self.renamed_text) and self.renamed_text == other.renamed_text)
