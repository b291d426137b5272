"""Templates: sandboxed Jinja2 over a case's inputs."""

import io
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal, localcontext
from functools import cache
from typing import Literal

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment, SandboxedEnvironment

from modernize.formats.errors import Place, suggest
from modernize.formats.expression_functions import OPERATIONS, exact
from modernize.formats.expressions import EvaluationError
from modernize.formats.pictures import PictureError, parse_picture
from modernize.formats.template_filters import FILTERS
from modernize.formats.values import EXACT, Value, plain_text

MAX_FILLED = 32_000_000
"""Characters. A loop in a template can make any amount, and each case's text is held in the engine's memory."""

_FAILURES = (TemplateError, ArithmeticError, TypeError, ValueError, LookupError, AttributeError, RecursionError)
_BOUNDED = {sign: OPERATIONS[sign] for sign in ("*", "**")}


class _Environment(ImmutableSandboxedEnvironment):
    """Jinja's sandbox, with exact decimals and with bounds on `*` and `**`."""

    intercepted_binops = frozenset(["+", "-", "*", "/", "**"])

    def getattr(self, obj: Value, attribute: str) -> Value:
        # A field may well be called `items` or `values`.
        return obj[attribute] if isinstance(obj, dict) and attribute in obj else super().getattr(obj, attribute)

    def call_binop(self, context: Value, operator: str, left: Value, right: Value) -> Value:
        if isinstance(left, Decimal) or isinstance(right, Decimal):
            left, right = exact(left), exact(right)
        apply: Callable[..., Value] = _BOUNDED.get(operator) or self.binop_table[operator]
        return apply(left, right)


@cache
def _environment(newline: Literal["\n", "\r\n"], printer: Callable[[Value], str]) -> SandboxedEnvironment:
    environment = _Environment(
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        newline_sequence=newline,
        finalize=printer,
    )
    environment.filters.update(FILTERS)
    return environment


class Template:
    """A template of the manifest, checked and compiled once. `printer` turns each `{{ value }}` into text."""

    def __init__(
        self, source: str, place: Place, names: Collection[str], printer: Callable[[Value], str] = plain_text
    ) -> None:
        self.source = source
        self.place = place
        # Jinja gives all line ends one form, so a template written with "\r\n" throughout asks for that form.
        all_crlf = source.count("\r\n") == source.count("\n") > 0
        environment = _environment("\r\n" if all_crlf else "\n", printer)
        try:
            self.tree = tree = environment.parse(source)
            self.names_read = meta.find_undeclared_variables(tree)
            self._template = environment.from_string(source)
        except TemplateSyntaxError as problem:
            raise place.error(f"line {problem.lineno} of the template: {problem.message}") from None
        except (RecursionError, SyntaxError, MemoryError):  # Python's compiler has limits of its own.
            raise place.error("the template is nested too deeply. Flatten it.") from None
        self._globals = environment.globals
        if unknown := self.names_read - set(names):
            name = min(unknown)
            raise place.error(f"`{name}` is not known here. {suggest(name, names)}")
        for use in tree.find_all(nodes.Filter):
            if use.name == "pic" and use.args and isinstance(use.args[0], nodes.Const):
                try:
                    parse_picture(str(use.args[0].value))
                except PictureError as problem:
                    raise place.error(str(problem)) from None

    def __call__(self, scope: Mapping[str, Value]) -> str:
        try:
            with localcontext(EXACT):
                text = io.StringIO()
                # `generate` would copy Jinja's globals through a ChainMap, which takes longer than most templates.
                context = self._template.new_context({**self._globals, **scope}, shared=True)
                for piece in self._template.root_render_func(context):
                    if text.tell() + len(piece) > MAX_FILLED:
                        raise ValueError(f"it makes more than {MAX_FILLED:,} characters. Use a `source` file.")
                    text.write(piece)
                return text.getvalue()
        except _FAILURES as problem:
            raise EvaluationError(self.place, f"the template cannot be filled: {problem}") from None
