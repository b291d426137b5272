"""Puts stubs in the place of the functions that stand for outside programs. Python 3 only."""

from __future__ import annotations

import ast
import builtins
import copy
import functools
import inspect
import os
from collections import Counter
from collections.abc import Callable
from typing import Any

import modernize_loading as loading
import modernize_values as values

DECORATOR = "_modernize_stub"


class Stubs:
    """A function is decorated where it is defined, so that every name for it leads to the stub."""

    def __init__(self, stubs: list[dict[str, str]]) -> None:
        self._replies: dict[str, list[Any]] = {stub["program"]: [] for stub in stubs}
        self._stubs = stubs
        self._calls: Counter[str] = Counter()
        setattr(builtins, DECORATOR, lambda program: functools.partial(self._stand_in, program))
        loading.REWRITERS.append(self._decorate)

    def begin_case(self, replies: dict[str, list[Any]]) -> None:
        self._replies = replies
        self._calls.clear()

    def _decorate(self, tree: ast.Module, path: str) -> None:
        for stub in self._stubs:
            if os.path.join(loading.ROOT, stub["path"]) != path:
                continue
            node: Any = tree
            for name in stub["name"].split("."):
                node = next((child for child in node.body if getattr(child, "name", None) == name), None)
                if node is None:
                    raise SyntaxError(f"{stub['name']}, which stands for {stub['program']}, is not defined here")
            decorator = ast.parse(f"{DECORATOR}({stub['program']!r})", mode="eval").body
            node.decorator_list.append(ast.increment_lineno(decorator, node.lineno - 1))

    def _stand_in(self, program: str, function: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.signature(function)

        def answer(*arguments: Any, **options: Any) -> Any:
            if program not in self._replies:  # The stub is that of another operation in this process.
                return function(*arguments, **options)
            bound = signature.bind(*arguments, **options)
            bound.apply_defaults()
            sent = []
            for name, value in bound.arguments.items():
                if signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
                    sent += value
                elif name not in ("self", "cls"):
                    sent.append(value)
            values.send({"call": {"program": program, "args": values.tagged(sent)}})
            replies = self._replies[program] or [None]
            self._calls[program] += 1
            return copy.deepcopy(replies[min(self._calls[program], len(replies)) - 1])

        async def answer_later(*arguments: Any, **options: Any) -> Any:
            result = answer(*arguments, **options)
            return result if program in self._replies else await result

        return functools.wraps(function)(answer_later if inspect.iscoroutinefunction(function) else answer)
