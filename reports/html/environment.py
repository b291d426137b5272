"""The templates, and what they can call. A page that extends base.html has the report's look."""

import base64
import contextlib
import hashlib
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from modernize.reports.diffs import as_json, printable_lines
from modernize.reports.html.text import abridged, block, patch, prose, source_line
from modernize.reports.wording import counted, how_to_accept, how_to_rule_out, lines_span, percent, reach
from modernize.sandboxes.cache import cache_root

_TEMPLATES = Path(__file__).with_name("templates")
_TONES = {
    "good": ("pass", "PASS", "preserved", "same"),
    "bad": ("fail", "FAIL", "broken", "differs"),
    "warn": ("inconclusive", "INCONCLUSIVE", "NOT RUN", "KNOWN", "refuted"),
}


def tone(status: str) -> str:
    return next((name for name, statuses in _TONES.items() if status in statuses), "plain")


def _spelled_out(value: object) -> object:
    return printable_lines(value) if isinstance(value, str) and not isinstance(value, Markup) else value


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling takes many times as long as filling in. A run whose cache is broken still needs its report."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_spelled_out,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_CompiledTemplates(str(cache_root() / "templates")),
    )
    templates.filters |= {each.__name__: each for each in (abridged, block, patch, prose, source_line)}
    templates.filters |= {each.__name__: each for each in (counted, percent, reach, tone)}
    templates.filters |= {"number": "{:,}".format, "as_json": as_json, "lines_span": lines_span}
    style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    templates.globals |= {"style": Markup(style), "script": Markup(script), "script_hash": digest}
    templates.globals["how_to_accept"] = how_to_accept
    templates.globals["how_to_rule_out"] = how_to_rule_out
    return templates
