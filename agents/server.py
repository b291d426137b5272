"""One request to an OpenAI-compatible server, with the differences between servers ironed out."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import openai

from modernize.agents.errors import RunStoppedError
from modernize.agents.settings import redacted
from modernize.formats.agent_run import CallOutcome
from modernize.formats.values import to_stored

_RETRIES = 5
"""The SDK's own, for time-outs, lost connections, 429 and 5xx. It backs off, and heeds Retry-After."""
_DEFAULT_SECONDS = 600
"""A model that reasons, or one on a CPU, can take minutes for one reply."""
_CONTEXT_IS_FULL = re.compile(
    r"context[ _](length|size|window)|maximum context|prompt is too long|request too large|too many (input )?tokens"
    r"|input is too long|string_above_max_length",
    re.IGNORECASE,
)
_UNKNOWN_PARAMETER = re.compile(r"unsupported|not supported|unrecognized|unknown|not permitted|extra", re.IGNORECASE)
_MENDS = {
    401: "Check OPENAI_API_KEY.",
    403: "Check that OPENAI_API_KEY may use this model.",
    404: "Check --model, and that OPENAI_BASE_URL ends where `/chat/completions` follows, often in `/v1`.",
    429: "Wait, or raise the account's limit.",
}


@dataclass(frozen=True)
class Answer:
    """What the model server said to one request."""

    outcome: CallOutcome
    text: str
    tokens: tuple[int, int] | None = None
    """Of the prompt and of the reply."""


class ModelServer:
    """A server with OpenAI's chat API."""

    def __init__(self, seconds: float | None) -> None:
        self._client = openai.OpenAI(
            # The SDK insists on a key, and a local server wants none.
            api_key=os.environ.get("OPENAI_API_KEY", "").strip() or "none",
            base_url=os.environ.get("OPENAI_BASE_URL", "").strip() or None,
            timeout=seconds or _DEFAULT_SECONDS,
            max_retries=_RETRIES,
        )
        self._refused: set[tuple[str, str]] = set()
        """The parameters that each model has turned down."""

    def close(self) -> None:
        self._client.close()

    def ask(
        self, model: str, messages: Sequence[dict[str, str]], temperature: float, most: int | None, *, is_json: bool
    ) -> Answer:
        while True:
            cap = "max_tokens" if (model, "max_completion_tokens") in self._refused else "max_completion_tokens"
            wanted = {
                "temperature": temperature,
                cap: most,
                "response_format": {"type": "json_object"} if is_json else None,
            }
            options: dict[str, Any] = {
                name: value
                for name, value in wanted.items()
                if value is not None and (model, name) not in self._refused
            }
            try:
                return _answer_of(self._client.chat.completions.create(model=model, messages=messages, **options))  # type: ignore[arg-type]
            except openai.APIStatusError as problem:
                said = f"{problem.code} {problem.type} {problem.param} {problem.message}"
                is_our_fault = problem.status_code in (400, 413, 422)
                blamed = next((name for name in options if name in said), None) if is_our_fault else None
                is_full = _CONTEXT_IS_FULL.search(said) or problem.status_code == 413
                if blamed and (blamed != cap or _UNKNOWN_PARAMETER.search(said)):
                    self._refused.add((model, blamed))
                elif is_our_fault and cap in options and (is_full or blamed or "max_tokens" in said):
                    most = None  # The model's own limit is lower, so that one will do.
                elif is_full:
                    return Answer("context-full", _message_of(problem), (0, 0))
                elif problem.code in ("content_filter", "content_policy_violation", "invalid_prompt"):
                    return Answer("refused", _message_of(problem), (0, 0))
                else:
                    mend = _MENDS.get(problem.status_code, "")
                    raise _stop(f"answered {problem.status_code}: {_message_of(problem)} {mend}") from None
            except openai.APITimeoutError:
                raise _stop(f"timed out {_RETRIES + 1} times. Raise --reply-time.") from None
            except openai.APIConnectionError:
                raise _stop("cannot be reached. Check OPENAI_BASE_URL, and that the server is up.") from None
            except (openai.OpenAIError, ValueError, AttributeError, TypeError, LookupError):
                # The SDK checks no reply's shape, so one that is not a completion fails only as it is read.
                raise _stop("sent something that is not a chat completion. Check OPENAI_BASE_URL.") from None


def _stop(what: str) -> RunStoppedError:
    return RunStoppedError("model-error", f"The model's server {what}".strip())


def _message_of(problem: openai.APIStatusError) -> str:
    said = problem.body.get("message") if isinstance(problem.body, dict) else None
    return str(to_stored(redacted(str(said or problem.message))))[:500]


def _answer_of(completion: Any) -> Answer:
    choice, usage = completion.choices[0], completion.usage
    counts = usage and (usage.prompt_tokens, usage.completion_tokens)
    tokens = counts if counts and all(isinstance(count, int) and count >= 0 for count in counts) else None
    text = to_stored(redacted(choice.message.refusal or choice.message.content or ""))
    if not isinstance(text, str):
        raise TypeError(text)
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return Answer("refused", text, tokens)
    return Answer("cut-off" if choice.finish_reason == "length" else "answered", text, tokens)
