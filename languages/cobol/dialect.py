"""The settings of cobc that change how data is stored, or what a file or a program is called."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

_IBM = {"binary_size": "2-4-8", "binary_truncate": False, "assign_external": True}
_STANDARDS: dict[str, dict[str, Any]] = {
    "ibm": _IBM,
    "mvs": _IBM,
    "mf": {"binary_size": "1--8", "binary_truncate": False},
    "bs2000": {"binary_size": "2-4-8", "assign_external": True},
    "realia": {"binary_size": "2-4-8", "binary_truncate": False},
    "rm": {"binary_size": "2-4-8", "binary_comp_1": True},
    "acu": {"binary_comp_1": True},
    "cobol85": {"assign_external": True},
    "cobol2002": {"assign_external": True},
    "cobol2014": {"assign_external": True},
}
_STANDARDS_WITHOUT_SYNCHRONIZED = ("mf-strict", "cobol85")
_SWITCHES = {
    "binary-truncate": "binary_truncate",
    "binary-comp-1": "binary_comp_1",
    "odoslide": "odo_slide",
    "optional-file": "optional_files",
}


@dataclass(frozen=True)
class Dialect:
    """What the compiler's flags and the encoding mean for storage and names."""

    encoding: str = "utf-8"
    """The codec of text and zoned fields."""
    ebcdic_sign: bool = False
    """Signs are overpunched as `{A-I` and `}J-R`, in place of `0-9` and `p-y`."""
    binary_size: str = "1-2-4-8"
    binary_big_endian: bool = True
    binary_truncate: bool = True
    """A binary field holds only what its picture holds, however many bits it has."""
    binary_comp_1: bool = False
    """COMP-1 is a 16-bit integer."""
    synchronized: bool = True
    odo_slide: bool = False
    """What follows an OCCURS DEPENDING ON starts after the last entry in use."""
    assign_external: bool = False
    """The word after ASSIGN is a DD name even if a data item has that name."""
    optional_files: bool = False
    fold_call: str = ""

    def __post_init__(self) -> None:
        try:
            is_usable = len(" 0+".encode(self.encoding)) == 3
        except (LookupError, UnicodeError):
            is_usable = False
        if not is_usable:
            raise ValueError(f"Records cannot be stored in {self.encoding!r}. Name a codec such as utf-8 or cp037.")

    @classmethod
    def from_flags(cls, flags: Sequence[str], encoding: str | None = None) -> Self:
        options = _options(flags)
        standard = dict(options).get("std", "default")
        settings = dict(_STANDARDS.get(standard.removesuffix("-strict"), {}))
        settings["synchronized"] = standard not in _STANDARDS_WITHOUT_SYNCHRONIZED
        # A single setting wins over -std, whichever of them comes first.
        for name, value in options:
            settings.update(_settings(name, value))
        return cls(encoding or "utf-8", **settings)

    def with_encoding(self, encoding: str | None) -> Self:
        return replace(self, encoding=encoding) if encoding else self

    @property
    def space(self) -> bytes:
        return " ".encode(self.encoding)

    @property
    def is_ebcdic(self) -> bool:
        return self.space == b"\x40"

    def program_name(self, name: str) -> str:
        return {"upper": name.upper(), "lower": name.lower()}.get(self.fold_call, name)


def _options(flags: Sequence[str]) -> list[tuple[str, str]]:
    """Names and values, from `-name=value`, `-name value` or `-name`."""
    options: list[tuple[str, str]] = []
    for flag in flags:
        if flag.startswith("-"):
            name, _, value = flag.lower().lstrip("-").partition("=")
            options.append((name, value))
        elif options and not options[-1][1]:
            options[-1] = (options[-1][0], flag.lower())
    return options


def _settings(name: str, value: str) -> dict[str, Any]:
    match name:
        case "fsign":
            return {"ebcdic_sign": value == "ebcdic"}
        case "fbinary-size":
            return {"binary_size": value}
        case "fbinary-byteorder":
            return {"binary_big_endian": value == "big-endian"}
        case "fnotrunc":
            return {"binary_truncate": False}
        case "fsynchronized-clause":
            return {"synchronized": value not in ("skip", "ignore")}
        case "fassign-clause":
            return {"assign_external": value in ("external", "ibm")}
        case "ffold-call":
            return {"fold_call": value}
    switch = _SWITCHES.get(name.removeprefix("f").removeprefix("no-"))
    return {switch: not name.startswith("fno-")} if switch else {}
