"""Asks a role's model until its reply can be used, within the token budget, and never pays for one twice."""

import json
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from modernize.agents.errors import BadReplyError, ContextFullError, CutOffError, RunStoppedError
from modernize.agents.journal import Journal, StoredCall
from modernize.agents.prompting import render
from modernize.agents.settings import CHARACTERS_A_TOKEN, Models, redacted
from modernize.formats.agent_run import Role
from modernize.formats.errors import BundleError, explain
from modernize.sandboxes.cache import digest

if TYPE_CHECKING:
    from modernize.agents.server import ModelServer

Used = TypeVar("Used")
Shape = TypeVar("Shape", bound=BaseModel)
Prompt = Callable[[int], str]
"""Gives the prompt, in about so many characters if it can."""

ATTEMPTS = 3
"""For one reply that can be used. Each further one is paid for, and follows the same prompt."""
_EXTRACTING: tuple[Role, ...] = ("analyzer", "specifier")
_SHORTEST_REPLY = 64
"""In tokens. With less than this left in the budget, no request is worth sending."""
_LEAST_ROOM = 1500
"""In characters. A prompt that is too long for a model is cut again and again, but never below this."""
_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class Reply(BaseModel):
    """The shape of a JSON reply. A key that was not asked for is no reason to pay for another."""

    model_config = ConfigDict(extra="ignore", frozen=True, defer_build=True)


def estimated_tokens(text: str) -> int:
    return len(text.encode()) // CHARACTERS_A_TOKEN + 1


class Asker:
    """Asks the models, within the token budget. A resumed run gets its earlier replies from the journal."""

    def __init__(self, models: Models, journal: Journal) -> None:
        self._models = models
        self._journal = journal
        self._server: ModelServer | None = None
        self._rooms: dict[str, int] = {}

    def close(self) -> None:
        if self._server:
            self._server.close()

    def room(self, role: Role) -> int:
        """Characters for a prompt. It shrinks when the role's model says that its context is full."""
        return self._rooms.get(self._models.name_of(role), self._models.prompt_tokens * CHARACTERS_A_TOKEN)

    def ask_json(self, role: Role, step: str, prompt: Prompt, shape: type[Shape], use: Callable[[Shape], Used]) -> Used:
        return self.ask(role, step, prompt, lambda reply: use(read_json(reply, shape)), is_json=True)

    def ask(self, role: Role, step: str, prompt: Prompt, use: Callable[[str], Used], *, is_json: bool = False) -> Used:
        """`use` raises BadReplyError to have the model try again. So does this, once the model has had its tries."""
        text = prompt(self.room(role))
        retry: list[dict[str, str]] = []
        attempt = 0
        while True:
            messages = [{"role": "user", "content": redacted(text)}, *retry]
            call = self._call(role, step, attempt, messages, is_json)
            if call.outcome == "refused":
                raise BadReplyError(f"The model refused: {call.reply or 'its content filter stopped the reply'}")
            if call.outcome == "context-full":
                if len(retry) > 1:
                    retry = retry[1:]
                else:
                    text = self._shorter(role, prompt, text, call.reply)
                continue
            try:
                if call.outcome == "cut-off":
                    raise CutOffError("The reply was cut off before its end, so none of it was used.")
                return use(_THOUGHTS.sub("", call.reply))
            except BadReplyError as problem:
                if (attempt := attempt + 1) == ATTEMPTS:
                    raise
                is_cut_off = call.outcome == "cut-off"
                complaint = render("again", problem=str(problem), is_cut_off=is_cut_off, is_json=is_json)
                said = [{"role": "assistant", "content": call.reply}] * bool(call.reply and not is_cut_off)
                retry = [*said, {"role": "user", "content": complaint}]

    def _shorter(self, role: Role, prompt: Prompt, text: str, complaint: str) -> str:
        room = self._rooms[self._models.name_of(role)] = max(min(self.room(role), len(text)) * 3 // 5, _LEAST_ROOM)
        if len(shorter := prompt(room)) >= len(text):
            raise ContextFullError(f"The prompt does not fit the model's context: {complaint}")
        return shorter

    def _call(self, role: Role, step: str, attempt: int, messages: list[dict[str, str]], is_json: bool) -> StoredCall:
        if len(messages) == 2:  # Some servers refuse two messages in a row from the user.
            messages = [{"role": "user", "content": "\n\n".join(each["content"] for each in messages)}]
        model = self._models.name_of(role)
        key = digest(step, str(attempt), model, json.dumps(messages))[:32]
        if stored := self._journal.call(key):
            return stored
        estimate = sum(estimated_tokens(each["content"]) for each in messages)
        budget, most = self._models.token_budget, self._models.reply_tokens
        left = None if budget is None else budget - self._journal.tokens - estimate
        if left is not None and left < _SHORTEST_REPLY:
            raise self._out_of_tokens()
        is_held_by_budget = left is not None and (most is None or left < most)
        if not self._server:
            from modernize.agents.server import ModelServer  # The SDK takes half a second to load.

            self._server = ModelServer(self._models.reply_time)
        started = time.monotonic()
        temperature = 0.2 if role in _EXTRACTING else 0
        answer = self._server.ask(model, messages, temperature, left if is_held_by_budget else most, is_json=is_json)
        tokens = answer.tokens or (estimate, estimated_tokens(answer.text))
        is_spent = answer.outcome == "cut-off" and is_held_by_budget and tokens[1] >= (left or 0)
        call = StoredCall(
            key=key,
            step=step,
            role=role,
            model=model,
            outcome="token-budget" if is_spent else answer.outcome,
            input_tokens=tokens[0],
            output_tokens=tokens[1],
            is_estimated=answer.tokens is None,
            seconds=round(time.monotonic() - started, 2),
            messages=messages,
            reply=answer.text,
        )
        self._journal.keep_call(call)
        if is_spent:
            raise self._out_of_tokens()
        return call

    def _out_of_tokens(self) -> RunStoppedError:
        spent = f"{self._journal.tokens:,} of {self._models.token_budget:,} tokens are spent"
        return RunStoppedError("token-budget", f"{spent}, and the next reply does not fit. Raise --token-budget.")


def read_json(reply: str, shape: type[Shape]) -> Shape:
    """The object in a reply, whatever words or fences stand around it."""
    fence = re.search(r"```(?:json)?\s*(?={)", reply)
    start = fence.end() if fence and not reply.lstrip().startswith("{") else reply.find("{")
    if start < 0:
        raise BadReplyError("The reply holds no JSON object.")
    try:
        value = json.JSONDecoder(strict=False).raw_decode(reply, start)[0]
        json.dumps(value, ensure_ascii=False).encode()  # An escape can spell half a character, which no file can hold.
        return shape.model_validate(value)
    except ValidationError as problem:
        raise complaint_of(explain(problem, shape, "The JSON")) from None
    except (ValueError, RecursionError) as problem:
        raise BadReplyError(f"The reply is not valid JSON: {problem}.") from None


def complaint_of(problem: BundleError) -> BadReplyError:
    return BadReplyError("\n".join(str(problem).splitlines()[:20]))
