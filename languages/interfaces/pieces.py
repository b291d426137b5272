"""A side's code, cut into the pieces that a port can lack or change."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, TypeAlias

from modernize.languages.code import Root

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
    """A function, a class, a program or the rest of a file, with the names that it uses."""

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


@dataclass(frozen=True)
class Upgrade:
    """A move from one runtime to another, and what the port has that may make up for it."""

    old: str
    new: str
    functions: Collection[str]
    """The names of all the port's functions, in lower case."""
    added: Collection[tuple[Kind, str, str]]
    """The keys of the port's pieces that the legacy side lacks in the same file."""


def whole_files(root: Root, parsed: Collection[Piece] | None = None) -> list[Piece]:
    """A piece for each file that has none among `parsed`, which is None for a language that has no parser.

    Each is taken to load every file of its kind whose name it holds.
    """
    done = {piece.file for piece in parsed or ()}
    others = [PurePosixPath(file) for file in root.all_code if file not in done]
    pieces = []
    for file in others:
        text = root.text(str(file))
        words = set(re.findall(r"[\w-]+", text))
        alike = (path for path in others if path.name.endswith(file.suffix))
        piece = Piece(str(file), "file", text="\n".join(map(str.rstrip, text.strip().splitlines())))
        piece.loads = {
            str(path) for path in alike if (path.parent.name if path.stem == "index" else path.stem) in words
        }
        piece.is_unparsed = parsed is not None and piece.file in root.files
        pieces.append(piece)
    return pieces
