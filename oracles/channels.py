"""Which channels two bindings have in common. Both the judge and the graph's extraction ask here."""

from dataclasses import dataclass

from modernize.formats.bindings import Binding
from modernize.formats.trace import BROWSER_CHANNELS

_OWN_CHANNELS = {
    "program": {"stdout", "exit"},
    "call": {"error", "result", "args", "self", "stdout", "exit", "headers"},
    "http": {"status", "headers", "body", "result"},
    "view": {"error", "body"},
}
SHARED_CHANNELS = {"files", "db", "calls", "figures", "mail"}
"""Those that mean the same under every binding."""


def reads(binding: Binding, channel: str) -> bool:
    """Whether the binding's `result` expression takes the channel in, and so gives it a counterpart."""
    if not binding.result:
        return False
    names = binding.result.names_read
    if "trace" in names:
        return channel in str(binding.keys.result)
    return channel in names and channel not in binding.input_names


@dataclass(frozen=True)
class Pairing:
    """An operation's two bindings, and what can be compared between them."""

    legacy: Binding
    modern: Binding
    same_language: bool

    @property
    def is_alike(self) -> bool:
        """Each channel of one side means the same on the other."""
        return self.legacy.family == self.modern.family and (self.same_language or self.legacy.family != "call")

    @property
    def are_calls(self) -> bool:
        return self.legacy.family == self.modern.family == "call"

    @property
    def is_reshaped(self) -> bool:
        return bool(self.legacy.result or self.modern.result)

    @property
    def have_results(self) -> bool:
        return all(each.result or each.family in ("call", "http") for each in (self.legacy, self.modern))

    def channels(self) -> set[str]:
        """Those that are compared one to one. Unlike bindings also have to end alike: see endings.py."""
        channels = set(SHARED_CHANNELS)
        if self.have_results:
            channels.add("result")
        if self.is_alike:
            channels |= _OWN_CHANNELS[self.legacy.family]
            if self.legacy.is_journey:
                channels |= {"redirects", *BROWSER_CHANNELS, "offers"}
            if self.legacy.has_windows:
                channels |= {"windows", "error"}
        elif self.are_calls:
            channels |= {
                name for name in ("self", "stdout") if not (reads(self.legacy, name) or reads(self.modern, name))
            }
        return channels

    def same_arguments(self) -> list[tuple[int, int]] | None:
        """The positions of each argument that both sides are given. None if the two lists are the same."""
        old, new = self.legacy.argument_sources, self.modern.argument_sources
        if old == new:
            return None
        return [(position, new.index(text)) for position, text in enumerate(old) if text in new]

    def class_names(self) -> tuple[str, str] | None:
        """The classes whose methods the two sides call. The manifest thereby says that one stands for the other."""
        if not self.are_calls:
            return None
        old, new = (_class_of(str(each.keys.call)) for each in (self.legacy, self.modern))
        return (old, new) if old and new else None


def _class_of(call: str) -> str:
    target = call.replace("::", ".").rpartition(":")[2]
    return target.rpartition(".")[0].removesuffix("()").rpartition(".")[2].rpartition("\\")[2]
