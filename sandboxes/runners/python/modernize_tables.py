"""What a caller sees of numpy's arrays and pandas' tables, beside their items. It goes into the name of the class."""

import re

import modernize_objects as objects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KINDS = {"numpy": ("ndarray",), "pandas": ("DataFrame", "Series", "Index", "ExtensionArray")}
UNIT = re.compile(r"(?<=64)\[[mun]?s\]|(?<=64\[)[mun]?s, ")


def kind_of(value):
    # type: (Any) -> str | None
    for base in objects.lineage(objects.class_of(value)):
        if base.__name__ in KINDS.get(str(base.__module__).partition(".")[0], ()):
            return str(base.__name__)
    return None


def _text(label):
    # type: (Any) -> Any
    if isinstance(label, (list, tuple)):
        return "(%s)" % ", ".join(map(_text, label))
    return label.decode("utf-8", "replace") if isinstance(label, bytes) else b"%s".decode() % (label,)


def _dtype(dtype):
    # type: (Any) -> Any
    """Of pandas, less what its versions choose differently: the type of text, and the unit of time."""
    if str(dtype) == "category":
        return "%scategory %s" % ("ordered " * bool(dtype.ordered), _text(list(dtype.categories)))
    return "object" if str(dtype) == "str" else UNIT.sub("", str(dtype))


def _axis(title, index):
    # type: (str, Any) -> list[Any]
    """An empty one has whichever dtype the version likes."""
    names = [name for name in index.names if name is not None]
    parts = [_dtype(index.dtype)] * bool(len(index)) + ["named " + _text(list(index.names))] * bool(names)
    return ["%s %s" % (title, " ".join(parts))] if parts else []


def class_name(value, kind):
    # type: (Any, str) -> Any
    own = objects.class_of(value)
    name = own.__name__ if kind != "Index" or objects.is_own(own) else kind
    if kind == "ndarray":
        # The width of a text is not part of its value, and the items tell bytes from text.
        dtype = value.dtype
        parts = ["text" if dtype.kind in "SU" else _text(list(dtype.names)) if dtype.names else dtype.name]
        parts += ["shape " + _text(value.shape)] * (not value.size and value.ndim > 1)
    elif kind == "DataFrame":
        parts = _axis("index", value.index) + _axis("columns", value.columns)
        parts += [] if len(value.columns) or not len(value) else ["rows " + _text(list(value.index))]
    elif kind == "Series":
        parts = [_dtype(value.dtype)] + ["named " + _text(value.name)] * (value.name is not None)
        parts += _axis("index", value.index)
    else:
        parts = _axis("of", value) if kind == "Index" else [_dtype(value.dtype)]
    return "%s[%s]" % (name, ", ".join(parts))


def column_class(column):
    # type: (Any) -> Any
    return "Series[%s]" % _dtype(column.dtype)


def keys_of(index):
    # type: (Any) -> list[Any]
    """Its labels, each fit to be a key. One that occurs again is paired with its count."""
    counts, keys = {}, []  # type: dict[Any, int], list[Any]
    for label in map(_findable, index):
        counts[label] = counts.get(label, 0) + 1
        keys.append(label if counts[label] == 1 else (label, "#%d" % counts[label]))
    return keys


def _findable(label):
    # type: (Any) -> Any
    if isinstance(label, tuple):
        return tuple(map(_findable, label))
    is_missing = type(label).__name__ in ("NAType", "NaTType") or label != label
    return "<%s>" % (label,) if is_missing else label
