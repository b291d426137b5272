"""Where each framework, its pages and its templates lie in a root."""

from pathlib import PurePosixPath

from modernize.formats.bindings import Binding, view_variables
from modernize.formats.entries import Entries
from modernize.formats.errors import suggest
from modernize.languages.php.cakephp.layout import CAKEPHP_1, examples_to_copy
from modernize.sandboxes.runtimes.runtime import Runtime

_ENTRANCES = {
    **dict.fromkeys(CAKEPHP_1, (("cake/bootstrap.php",), "Copy the framework's `cake` folder into the root.")),
    "cakephp4": (("vendor/autoload.php", "composer.json"), "Add a composer.json that requires it, or a vendor folder."),
}
_LEGACY_TEMPLATES = "app/views/"


def check_framework(runtime: Runtime) -> None:
    framework, place = runtime.keys.framework, runtime.place / "framework"
    if framework == "cakephp2":
        _check_cakephp_2(runtime)
    if framework is None or framework not in _ENTRANCES:
        return
    if not runtime.keys.image and (framework in CAKEPHP_1) != runtime.keys.runtime.startswith("php5"):
        needed = "php5.2" if framework in CAKEPHP_1 else "php7.4"
        raise place.error(f'{framework} does not run on {runtime.keys.runtime}. Set `runtime = "{needed}"`.')
    files, mend = _ENTRANCES[framework]
    if runtime.bundle.will_run and not runtime.keys.build and not any(file in runtime.source for file in files):
        raise place.error(f"there is no {files[0]} in {runtime.bundle.roots[runtime.side]}. {mend}")


def _check_cakephp_2(runtime: Runtime) -> None:
    """An image may have the framework on its include path, and a build or Composer may fetch it."""
    keys, source = runtime.keys, runtime.source
    can_be_fetched = "composer.json" in source and b"cakephp/cakephp" in source["composer.json"].content
    if not runtime.bundle.will_run or keys.image or keys.build or can_be_fetched:
        return
    if not any(f"/{name}".endswith("/Cake/bootstrap.php") for name in source):
        raise (runtime.place / "framework").error(
            f"there is no lib/Cake/bootstrap.php in {runtime.bundle.roots[runtime.side]}. "
            "Copy the framework's `lib` folder into the root, or give an `image` that has it."
        )


def as_installed(source: Entries) -> Entries:
    """A checkout lacks the settings that each installation copies from an example, such as `database.php`."""
    return {**source, **{file: source[example] for file, example in examples_to_copy(source).items()}}


def check_view(runtime: Runtime, binding: Binding) -> None:
    place, view = binding.place_of("view"), str(binding.keys.view)
    if runtime.keys.framework not in _ENTRANCES:
        raise place.error(
            f'a view needs `framework` in [{runtime.side}]. Set it to "cakephp1.2", "cakephp1.3" or "cakephp4".'
        )
    if PurePosixPath(view).suffix in runtime.language.suffixes:
        raise place.error(f'a view is named without its extension. Write "{view.rpartition(".")[0]}".')
    view_variables(binding)
    # A template that only the port lacks is a finding. One that the old code lacks is a mistake in the manifest.
    if runtime.side == "legacy" and not runtime.keys.build:
        templates = [name.rpartition(".")[0] for name in runtime.source if name.endswith(runtime.language.suffixes)]
        if not any(name.endswith(f"/{view}") for name in templates):
            own = [name.removeprefix(_LEGACY_TEMPLATES) for name in templates if name.startswith(_LEGACY_TEMPLATES)]
            raise place.error(f"there is no template {view} in {runtime.bundle.roots['legacy']}. {suggest(view, own)}")
