"""What `doctor` learns of the model's server. It asks for the list of models, which uses no tokens."""

import os
import re

from modernize.agents.settings import redacted
from modernize.formats.errors import suggest
from modernize.sandboxes.checkup import HealthCheck

_SECONDS = 10
"""A list of models comes at once, and `doctor` should not hang on a dead server."""
_CHECK_THE_URL = "Check that OPENAI_BASE_URL starts with http and ends where `/models` follows, often in `/v1`."


def check_model(name: str | None) -> HealthCheck:
    key, url = (os.environ.get(each, "").strip() for each in ("OPENAI_API_KEY", "OPENAI_BASE_URL"))
    if not key and not url:
        return HealthCheck(
            "problem" if name else "note",
            "model",
            "None is set, and only the agents need one. "
            "Set OPENAI_API_KEY, and OPENAI_BASE_URL for any server but OpenAI's own.",
        )
    import openai  # It takes a second to load.

    server = redacted(re.sub(r"(?<=//).*@|\?.*", "", url)) or "OpenAI's server"
    try:
        with openai.OpenAI(api_key=key or "none", base_url=url or None, timeout=_SECONDS, max_retries=0) as client:
            served = [str(model.id) for model in client.models.list().data]
    except openai.APIStatusError as problem:
        mends = {401: "Check OPENAI_API_KEY.", 403: "Check OPENAI_API_KEY.", 404: _CHECK_THE_URL}
        mend = mends.get(problem.status_code, "Try again later.")
        return HealthCheck("problem", "model", f"{server} answered {problem.status_code}. {mend}")
    except openai.APIConnectionError:
        return HealthCheck("problem", "model", f"{server} cannot be reached. Start it. {_CHECK_THE_URL}")
    except Exception:  # The SDK checks neither the shape of a reply nor that of a URL or a key.
        return HealthCheck("problem", "model", f"{server} gave no list of models. {_CHECK_THE_URL}")
    if name and name not in served:
        return HealthCheck("problem", "model", redacted(f"{server} does not list `{name}`. {suggest(name, served)}"))
    return HealthCheck(
        "ok", "model", f"{server} has {name}." if name else f"{server} answers. Name a model with --model."
    )
