"""Works out where in the working folder a script's file lies, from the parts that its path is put together of."""

from pathlib import PurePosixPath

from modernize.languages.interfaces.shapes import Shape

_MOST_SEGMENTS = 20
"""More than any path has. Without a limit, a text that is joined to itself would double each time."""


def concatenated(made: Shape, parts: list[Shape]) -> Shape:
    """Notes on a text what it was put together of."""
    segments = [segment for part in parts for segment in part.segments or [part]]
    made.segments = segments if len(segments) <= _MOST_SEGMENTS else []
    return made


def joined_path(parts: list[Shape]) -> Shape:
    with_slashes = [each for part in parts for each in (Shape.of("/"), part)]
    return concatenated(Shape(declared="string"), with_slashes[1:])


def _fixed_text(shape: Shape) -> str | None:
    text = shape.constant if shape.is_constant else shape.default
    return text if isinstance(text, str) and text != "-" else None


def _inside(text: str) -> str | None:
    path = PurePosixPath(text)
    return None if path.is_absolute() or ".." in path.parts or not path.name else str(path)


def fixed_path(shape: Shape) -> str | None:
    """The path, if no input has to give a part of it."""
    texts = [_fixed_text(segment) for segment in shape.segments or [shape]]
    return None if None in texts else _inside("".join(filter(None, texts)))


class FilePaths:
    """Gives each file of one script its path, and each input that is a part of one the text that it must hold."""

    def __init__(self) -> None:
        self.texts: dict[Shape, str] = {}

    def path_of(self, shape: Shape, *, stem: str, suffix: str = "txt") -> str | None:
        """`stem` and `suffix` name a file whose name is an input."""
        segments, texts = shape.segments or [shape], dict(self.texts)
        for segment in segments:
            if (text := _fixed_text(segment)) is not None:
                texts[segment] = text
            elif not segment.is_input:
                return None
            elif segment not in texts:
                taken = sum(each.is_input for each in texts)
                number = taken + 1 if taken else ""
                texts[segment] = f"{stem}{number}.{suffix}" if segment is segments[-1] else f"data{number}"
        if path := _inside("".join(texts[segment] for segment in segments)):
            self.texts = texts
        return path
