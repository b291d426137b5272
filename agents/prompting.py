"""Fills the templates under prompts/."""

import re
from functools import cache
from pathlib import Path

import jinja2

from modernize.formats.values import Value, dump_json, to_stored

_WIDEST_JSON = 110
"""A value up to this wide stays on one line, which takes fewer tokens."""


def fenced(text: str, language: str = "") -> str:
    """A Markdown block that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text.removesuffix(chr(10))}\n{fence}"


def shortened(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    head, tail = text[: most * 2 // 3], text[len(text) - most // 3 :]
    return f"{head}\n[... {len(text) - len(head) - len(tail):,} characters left out ...]\n{tail}"


def laid_out(value: Value, indent: str = "") -> str:
    """JSON with a line for each record, which is easier to read than one line or a line for each number."""
    flat = dump_json(value)
    is_record = isinstance(value, dict) and not any(isinstance(each, dict | list) for each in value.values())
    if len(flat) <= _WIDEST_JSON or not isinstance(value, dict | list) or (is_record and indent):
        return flat
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + laid_out(item, inner) for item in value) + f"\n{indent}]"
    rows = (f"{inner}{dump_json(str(key))}: {laid_out(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(__file__).parent / name for name in ("prompts", "scaffold")]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"fenced": fenced, "shortened": shortened, "laid_out": laid_out, "python": repr}
    return environment


def render(name: str, /, **values: Value) -> str:
    text = _environment().get_template(f"{name}.jinja").render(values)
    return str(to_stored(text))
