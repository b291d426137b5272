"""A guard as a sentence, and its class."""

from modernize.formats.graph import RuleCategory
from modernize.languages.symbolic.analysis import Guard

MOST_ACTIONS = 4
"""Named in a rule's sentence. With more, it retells the code and no longer states a rule."""
_STATED = ("guard", "loop", "formula")


def category_of(guard: Guard) -> RuleCategory:
    """A rule is implicit if it lies in what the code leaves out, falls back on or drops, and not in what it tests."""
    return "explicit" if guard.form in _STATED else "implicit"


def sentence(guard: Guard) -> str:
    actions = _listed(guard.actions)
    if guard.form in ("formula", "truncation"):
        text = actions
    elif guard.form == "loop":
        text = f"{guard.condition}, {actions}"
    elif guard.form == "otherwise":
        text = f"unless {guard.condition}, {actions}"
    else:
        text = f"when {guard.condition}, {actions}"
        if guard.is_later:
            text = f"otherwise, {text}"
    if guard.inside:
        text = f"where {guard.inside}: {text}"
    return f"{text[0].upper()}{text[1:]}."


def _listed(actions: list[str]) -> str:
    shown = actions[:MOST_ACTIONS] or ["do nothing"]
    if len(actions) > MOST_ACTIONS + 1:
        shown.append(f"{len(actions) - MOST_ACTIONS} more steps")
    else:
        shown += actions[MOST_ACTIONS:]
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} and {shown[-1]}"
