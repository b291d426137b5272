"""Whether a `call` starts its side's framework. One that can run without it does, which is much faster."""

import re

from modernize.formats.bindings import Binding
from modernize.formats.bundle import Bundle
from modernize.formats.operations import CheckedOperation
from modernize.sandboxes.runtimes.runtime import Runtime

_BEFORE_4 = re.compile(r"(^|/)(models|controllers|views/helpers|Model|Controller|View/Helper)/|(^|/)app_\w+\.php$")
_MADE_BY_4 = re.compile(r"(^|/)(Controller|View/Helper|Model/Behavior)/")
_TABLE = re.compile(r"(^|/)Model/Table/")
_LOADS_ITS_OWN = re.compile(r"^\s*(?:<\?php\s+)?(?:require|include)(?:_once)?\b", re.MULTILINE | re.IGNORECASE)


def starts_framework(runtime: Runtime, operation: CheckedOperation) -> bool:
    binding = operation.bindings[runtime.side]
    if not runtime.keys.framework:
        if binding.keys.bootstrap and "bootstrap" in getattr(operation.keys, runtime.side).model_fields_set:
            raise binding.place_of("bootstrap").error(f"this needs `framework` in [{runtime.side}]. Set it.")
        return False
    if binding.keys.bootstrap is not None:
        return binding.keys.bootstrap
    # The port of a framework's class is most likely one too, even if it is an entity or a function.
    calls = (each for each in operation.bindings.values() if each.kind == "call")
    return any(_needs_framework(runtime.bundle, each) for each in calls if each.side in ("legacy", runtime.side))


def _needs_framework(bundle: Bundle, binding: Binding) -> bool:
    framework, root = bundle.sides[binding.side].framework, bundle.roots.get(binding.side)
    file, _, target = str(binding.keys.call).strip().partition(":")
    owner, _, method = target.rpartition("\\")[2].rpartition("::")
    if not (framework and root and owner and (root / file).is_file()):
        return False
    source = (root / file).read_bytes().decode("latin-1")
    parent = re.search(rf"\bclass\s+{re.escape(owner)}\s+extends\s+([\w\\]+)", source, re.IGNORECASE)
    if not parent:
        return False
    if framework != "cakephp4":
        has_its_parent = re.search(rf"\bclass\s+{re.escape(parent[1])}\b", source) or _LOADS_ITS_OWN.search(source)
        return bool(_BEFORE_4.search(file)) and not has_its_parent
    if re.search(rf"\bstatic\s+(?:\w+\s+)?function\s+&?{re.escape(method)}\b", source, re.IGNORECASE):
        return False
    return bool(_MADE_BY_4.search(file) or (_TABLE.search(file) and bundle.manifest.database))
