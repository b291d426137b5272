"""Paths into a trace, such as `result.lines[0].net` or `files["slow.csv"]`."""

import json
import re
from dataclasses import dataclass, replace

from modernize.formats.errors import Place, suggest
from modernize.formats.trace import CHANNELS
from modernize.formats.values import Value

Path = tuple[Value, ...]

PARTS_OF_A_TEXT = ("braces", "brackets", "commas", "ampersands", "semicolons", "spaces")
"""What an entry of `unordered` may name after `by`."""

_STEP = re.compile(r"""\.([^.\[\]\s]+)|\[\s*(?:(\d+|\*)|("(?:[^"\\]|\\.)*")|'([^']*)')\s*\]""")


def spell(path: Path) -> str:
    channel, *keys = path
    text = str(channel)
    for depth, key in enumerate(keys):
        is_file_name = channel == "files" and depth == 0
        if isinstance(key, str) and key.isidentifier() and not is_file_name:
            text += f".{key}"
        else:
            text += f"[{json.dumps(key, ensure_ascii=False) if isinstance(key, str) else repr(key)}]"
    return text


@dataclass(frozen=True)
class PathPattern:
    """A path in which `*` stands for any one key or index."""

    source: str
    keys: tuple[str | None, ...]
    parts: str = ""
    """In `unordered`: one of `PARTS_OF_A_TEXT`. With none, it is about a list's items or a text's lines."""

    @classmethod
    def parse(cls, source: str, place: Place) -> "PathPattern":
        text = "." + source.strip()
        keys: list[str | None] = []
        position = 0
        while position < len(text):
            if not (step := _STEP.match(text, position)):
                raise place.error(f'`{source}` is not a path. Write it like result.lines[*].id or files["out.csv"].')
            bare = step[1] or step[2]
            quoted = re.sub(r"\\(.)", r"\1", step[3][1:-1]) if step[3] else step[4]
            keys.append(None if bare == "*" else bare or quoted)
            position = step.end()
        if keys[0] is not None and keys[0] not in CHANNELS:
            raise place.error(f"`{keys[0]}` is not a channel of the trace. {suggest(keys[0], CHANNELS)}")
        if keys[0] == "headers":
            keys[:2] = [key and key.lower() for key in keys[:2]]
        return cls(source, tuple(keys))

    def covers(self, path: Path) -> bool:
        """Whether the path is this one, or lies under it."""
        pairs = zip(self.keys, path, strict=False)
        return len(path) >= len(self.keys) and all(wanted is None or wanted == str(key) for wanted, key in pairs)

    def names(self, path: Path) -> bool:
        return len(path) == len(self.keys) and self.covers(path)


def unordered_pattern(source: str, place: Place) -> PathPattern:
    if not (found := re.fullmatch(r"(.*\S)\s+by\s+(\w+)\s*", source)):
        return PathPattern.parse(source, place)
    if (parts := found[2].lower()) not in PARTS_OF_A_TEXT:
        raise place.error(f"a text has no parts by `{found[2]}`. {suggest(parts, PARTS_OF_A_TEXT)}")
    return replace(PathPattern.parse(found[1], place), source=source, parts=parts)
