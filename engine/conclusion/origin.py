"""Says what a report is a report of."""

import hashlib
import os.path
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from modernize.formats.bindings import Binding
from modernize.formats.bundle import Bundle
from modernize.formats.manifest import MANIFEST_NAME
from modernize.formats.report import Origin

_TEMPLATE_FILES = ("templates/{}.php", "app/views/{}.ctp", "app/View/{}.ctp")


def origin_of(bundle: Bundle, sandbox: str, selected: Collection[str] = ()) -> Origin:
    manifest, root = bundle.folder / MANIFEST_NAME, bundle.roots.get("modern")
    options = [] if sandbox == "auto" else ["--sandbox", sandbox]
    if root and root != bundle.folder / (bundle.sides["modern"].root or "modern"):
        options = ["--modern", str(root), *options]
    return Origin(
        bundle=str(bundle.folder),
        manifest_sha256=hashlib.sha256(manifest.read_bytes()).hexdigest() if manifest.is_file() else None,
        min_coverage=bundle.manifest.gate.min_coverage,
        modern_root=root and str(root),
        entry_files=dict(_entry_files(bundle, root)) if root else {},
        selected=sorted(set(selected)),
        replay_options=options,
        **bare_origin().model_dump(exclude_unset=True),
    )


def bare_origin() -> Origin:
    """Which version made the report, and when."""
    finished = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return Origin(modernize=metadata.version("modernize-verify"), finished=finished)


def _entry_files(bundle: Bundle, root: Path) -> Iterator[tuple[str, str]]:
    for name, operation in bundle.operations.items():
        files = (file for file in _named_files(operation.bindings["modern"]) if os.path.isfile(root / file))
        if file := next((file for file in files if not os.path.isabs(file)), None):
            yield name, os.path.normpath(file)


def _named_files(binding: Binding) -> Iterator[str]:
    """What a binding's words might mean as files, the likeliest first."""
    keys = binding.keys
    yield from filter(None, [keys.program, (keys.call or "").partition(":")[0]])
    yield from (file.format(keys.view) for file in _TEMPLATE_FILES if keys.view)
    if keys.app:
        yield keys.app.partition(":")[0].replace(".", "/") + ".py"
    for word in [*(keys.command or ()), *(keys.serve or "").split()]:
        yield from (word, word.replace(".", "/") + ".java", "src/" + word.replace(".", "/") + ".java")
    if keys.http:
        page = binding.request_path
        yield from (f"{keys.docroot or '.'}/{name}" for name in (page.lstrip("/"), "index.php"))
