"""What a library offers its callers, with examples of what each parameter takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from modernize.formats.scripts import NONE, Script, Term, call


@dataclass(eq=False)
class Parameter:
    """One parameter, or all that `*rest` or `**options` takes."""

    name: str
    passing: Literal["position", "either", "keyword", "rest", "options"]
    is_optional: bool = False
    examples: list[Term] = field(default_factory=list)
    """From its default and from recorded calls. Each of `options` is a `keyword`."""
    patterns: list[Term] = field(default_factory=list)
    """From a hint or from its use. They show a type, and their own values mean nothing."""
    is_guessed: bool = False
    """Nothing but its name tells its type."""


@dataclass(eq=False)
class Callee:
    """One public way into the library."""

    label: str
    """Of the code that it runs, as in `shop.py:Cart.total`."""
    form: Literal["function", "constructor", "method", "getter", "setter"]
    """A `function` may belong to a class, and needs no instance."""
    name: str
    reference: str = ""
    """The label of a `name` term, where it needs no instance."""
    owner: str = ""
    """The bare name of its class."""
    parameters: list[Parameter] = field(default_factory=list)
    pattern: Term | None = None
    """For an operator or the like: the line, in which `hole` 0 is the instance and the others are the arguments."""
    leads_to_the_focus: bool = False
    """A recorded call of it entered code that the operation is aimed at."""
    is_suspect: bool = False
    """The port has changed its code, or the port's runtime reads that differently."""
    texts: list[str] = field(default_factory=list)
    """The literals in its code, with which it may compare an argument."""
    settings: list[str] = field(default_factory=list)
    """The environment variables that it reads."""

    def line(self, receiver: Term | None, arguments: Sequence[Term]) -> Term:
        if receiver is None:
            return call(self.reference, *arguments)
        if self.pattern:
            given = [receiver, *(each.parts[0] if each.kind == "keyword" else each for each in arguments), NONE, NONE]
            return self.pattern.mapped(lambda each: given[each.label] if each.kind == "hole" else each)
        member = Term("member", self.name, (receiver,))
        if self.form == "method":
            return call(member, *arguments)
        return member if self.form == "getter" else Term("assign", None, (member, *arguments, NONE)[:2])

    def parameter_for(self, position: int, argument: Term) -> Parameter | None:
        if argument.kind == "keyword":
            named = (each for each in self.parameters if each.name == argument.label or each.passing == "options")
            return next(named, None)
        in_order = [each for each in self.parameters if each.passing in ("position", "either", "rest")]
        return next((each for n, each in enumerate(in_order) if n == position or each.passing == "rest"), None)


@dataclass
class Library:
    """It is read from the legacy side, since that is what the port has to match."""

    callees: list[Callee] = field(default_factory=list)
    members: dict[str, list[Callee]] = field(default_factory=dict)
    """What an instance offers, by the bare name of its class."""
    lineage: dict[str, list[str]] = field(default_factory=dict)
    """For each class: itself and those that it inherits from."""
    names: dict[str, str] = field(default_factory=dict)
    """Each public module, constant, function, class and method, as a `name` term has it, with its label."""
    scripts: list[Script] = field(default_factory=list)
    """What the project's own tests do, the most telling first."""
    facts: list[tuple[str, Term]] = field(default_factory=list)
    """Lines that read what else callers rely on in a class, each with the label of that."""
    changed: list[str] = field(default_factory=list)
    """Under `--base`: the labels of what a change has edited. The rest of the focus only leads there."""
    texts: list[str] = field(default_factory=list)
    """Literals that any argument should be given, such as those on a changed line."""
    reads_the_clock: bool = False
    members_of_functions: list[str] = field(default_factory=list)
    """The attributes that the code sets on functions that it returns."""
    notes: list[str] = field(default_factory=list)
    """What could not be read or run, for the report."""


def is_in_focus(label: str, focus: Sequence[str]) -> bool:
    """A file stands for all that is in it, and a class for its members."""
    return not focus or any(label == each or label.startswith((f"{each}:", f"{each}.")) for each in focus)
