"""The product as a user installs it, run from outside the checkout."""

import os
import shutil
import site
import subprocess
import sys

import pytest
from support import ROOT


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_an_install_verifies_a_bundle(form, bundle, example, tmp_path, git):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__"))
    if form == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, source)
        [target] = tmp_path.glob("*.whl")
    else:
        run(
            "sh",
            "-c",
            "git init -q && git add . && git -c user.name=test -c user.email=test commit -qm test",
            cwd=source,
        )
        target = f"git+file://{source}"
    installed = tmp_path / "installed"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", installed, target)
    packaged = {path.relative_to(installed / "modernize") for path in (installed / "modernize").rglob("*")}
    for folder in ("dockerfiles", "engine", "formats", "languages", "oracles", "reports", "sandboxes"):
        assert {path.relative_to(source) for path in (source / folder).rglob("*") if path.is_file()} <= packaged
    shutil.rmtree(source)

    # -S leaves out the editable install of the checkout, while the dependencies are still on the path.
    environment = {"PYTHONPATH": ":".join([str(installed), *site.getsitepackages()])}
    environment |= {name: value for name, value in os.environ.items() if name not in environment}
    folder = example("water-bill", bundle).folder
    options = ["--modern", folder / "mended", "--cases", 200, "--sandbox", bundle.sandbox]
    assert "PASS" in run(
        sys.executable, "-S", installed / "bin/modernize", "verify", folder, *options, env=environment, cwd=tmp_path
    )
