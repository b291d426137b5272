"""Where an update starts: the modern bindings, and the legacy code copied to where the new runtime looks for it."""

import json
import re
import stat

from modernize.agents.changes import Files
from modernize.agents.excerpts import is_code, texts_of
from modernize.agents.modern_half import Table, keys_like_legacy
from modernize.formats.bundle import Bundle
from modernize.formats.entries import Entry

_NEWER_RUNTIME = {"python2.7": "python3.12", "php5.2": "php7.4", "php5.6": "php7.4"}
_OLD_CAKEPHP = ("cakephp1.2", "cakephp1.3", "cakephp2")
_TEMPLATE = re.compile(r"(?:app/)?(?:views|View)/([^/]+)/(.+)\.(?:ctp|thtml)")
_PUBLIC_FILE = re.compile(r"(?:app/)?(webroot/.+)(?<!\.php)(?<!\.htaccess)")
_SHARED_TEMPLATES = {"elements": "element", "layouts": "layout", "errors": "Error"}
_COMPOSER = {"require": {"cakephp/cakephp": "^4.5"}, "autoload": {"psr-4": {"App\\": "src/"}}}


def require_updatable(bundle: Bundle) -> None:
    if not (runtime := bundle.sides["legacy"].runtime).startswith(("php", "python")):
        raise (bundle.place / "legacy" / "runtime").error(
            f"`update` is for PHP and Python, not {runtime}. Use `modernize migrate`."
        )


def _template_folder(old: str) -> str:
    return _SHARED_TEMPLATES.get(old.lower()) or "".join(word[:1].upper() + word[1:] for word in old.split("_"))


def modern_half(bundle: Bundle, unbound: list[str]) -> tuple[Table, dict[str, Table]]:
    """The same entry points, on the next runtime."""
    require_updatable(bundle)
    legacy = bundle.sides["legacy"]
    is_cakephp = legacy.framework is not None
    side: Table = {"runtime": _NEWER_RUNTIME.get(legacy.runtime, legacy.runtime)}
    kept = ("app", "serve", "build") if is_cakephp else ("app", "serve", "build", "docroot")
    side |= {key: getattr(legacy, key) for key in kept if key in legacy.model_fields_set}
    if is_cakephp:
        side["framework"] = "cakephp4"
    operations = {}
    for name in unbound:
        operation = bundle.operations[name]
        binding, own = operation.bindings["legacy"], operation.keys.legacy
        keys = {binding.kind: getattr(binding.keys, binding.kind), **keys_like_legacy(operation, binding.kind)}
        keys |= {key: getattr(own, key) for key in ("app", "serve") if key in own.model_fields_set}
        if legacy.framework in _OLD_CAKEPHP:
            keys.pop("docroot", None)
            if binding.keys.view:
                folder, slash, rest = binding.keys.view.partition("/")
                keys["view"] = _template_folder(folder) + slash + rest
        if binding.keys.command and legacy.runtime == "python2.7":
            keys["command"] = [re.sub(r"^python2(\.7)?$", "python3", word) for word in binding.keys.command]
        operations[name] = {"modern": keys}
    return side, operations


def _in_cakephp4(legacy: Files) -> dict[str, Entry]:
    """Controllers and models are left to the tasks, since hardly a line of them carries over."""
    files = {}
    for name, entry in legacy.items():
        if not stat.S_ISREG(entry.mode):
            continue
        if template := _TEMPLATE.fullmatch(name):
            files[f"templates/{_template_folder(template[1])}/{template[2]}.php"] = entry
        elif public := _PUBLIC_FILE.fullmatch(name):
            files[public[1]] = entry
    return files


def starting_point(bundle: Bundle, legacy: Files, modern: Files) -> Files:
    """A root that already holds a port is updated as it is. Nothing in it is ever replaced by a copy."""
    own = [name for name, text in texts_of(modern).items() if is_code(name, text)]
    if bundle.sides["legacy"].framework in _OLD_CAKEPHP and bundle.sides["modern"].framework == "cakephp4":
        copies = _in_cakephp4(legacy)
        if any(
            name in modern
            for name in copies
            if not name.startswith(("templates/layout/", "templates/Error/", "webroot/"))
        ):
            return modern
        if "vendor/autoload.php" not in modern:
            copies["composer.json"] = Entry(json.dumps(_COMPOSER, indent=4).encode() + b"\n")
        return {**copies, **modern}
    plain = {name: entry for name, entry in legacy.items() if stat.S_ISREG(entry.mode) and not name.endswith(".pyc")}
    return modern if own else {**plain, **modern}
