"""`call` in Python, which also takes keyword arguments, an instance, and values that the side builds."""

from collections.abc import Collection

from modernize.formats.recipes import Recipe
from modernize.formats.trace import Trace
from modernize.formats.values import Value
from modernize.sandboxes.bindings.driver import Scope, Visit
from modernize.sandboxes.bindings.hosted import HostedCall
from modernize.sandboxes.jobs import JobResult


class PythonCall(HostedCall):
    """Keyword arguments follow the others in the channel `args`, so a port may take an argument in either way."""

    dates: Collection[str] = ()
    """The inputs that are passed as dates, where an argument is just that input."""

    def _arguments(self, scope: Scope) -> tuple[list[Value], dict[str, Value]]:
        binding = self.binding
        positional, named = binding.arguments(scope), binding.keyword_arguments(scope)
        if self.dates:
            positional = list(map(self._as_hinted, binding.argument_sources, positional))
            named = {key: self._as_hinted((binding.keyword_sources or {}).get(key), named[key]) for key in named}
        return positional, named

    def _as_hinted(self, source: str | None, value: Value) -> Value:
        return Recipe("date", (value,)) if source in self.dates else value

    def given(self, scope: Scope) -> list[Value]:
        return self.binding.in_one_list(*self._arguments(scope))

    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]:
        positional, named = self._arguments(scope)
        request: dict[str, Value] = {"kind": "call", "args": positional}
        if self.binding.kwargs:
            request["kwargs"] = named
        if self.binding.instance:
            request["instance"] = self.binding.instance(scope)
        if self.binding.has_recipes or self.dates:
            request["builds"] = "and watches" if self._has_unlike_partner else True
        return request

    def read_reply(self, reply: dict[str, Value], result: JobResult, scope: Scope, visit: Visit) -> Trace:
        if self.binding.kwargs:
            reply["args"] = self._in_one_list(reply.get("args"), reply.get("kwargs"))
        trace = super().read_reply(reply, result, scope, visit)
        match reply.get("changed"):  # Only the host knows what a built value was like before the call.
            case [list(positional), dict(named)]:
                flags = self.binding.in_one_list(positional, named)
                changed = (any(each.values()) if isinstance(each, dict) else each for each in flags)
                count = len(after) if isinstance(after := trace.channels["args"], list) else 0
                trace.changed_args = [n for n, has_changed in enumerate(changed) if has_changed and n < count]
        return trace

    def _in_one_list(self, positional: Value, named: Value) -> list[Value] | None:
        is_whole = isinstance(positional, list) and isinstance(named, dict)
        return self.binding.in_one_list(positional, named) if is_whole else None
