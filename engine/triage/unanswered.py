"""Words a call that no stub answers, with the lines of the manifest that would."""

import json
import re

from modernize.formats.values import Value, to_stored


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)


def quote_and_mend(call: Value, operation: str, *, is_journey: bool) -> tuple[str, str]:
    """`call` is an entry of the channel `calls`."""
    if "url" in call:
        origin = re.sub(r"(?<=[^/])/(?!/).*", "", to_stored(call["url"]))
        quote, name = f"no stub answers {call['method']} {call['url']:.200}", origin.partition("://")[2]
        lines = [f"http = {json.dumps(f'{origin}/*')}", "replies = \"'the body'\""]
    else:
        name = to_stored(str(call["program"]))
        quote = f"{name:.200}: not found, and no stub answers it"
        lines = [f"command = {json.dumps(name, ensure_ascii=False)}", "replies = \"'what it prints'\""]
    stub = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_") or "outside"
    kind = "journeys" if is_journey else "operations"
    table = "\n".join(f"  {line}" for line in [f"[{kind}.{_key(operation)}.stubs.{stub}]", *lines])
    return to_stored(quote), f"Add these lines. `replies` is an expression, which may read the inputs:\n{table}"
