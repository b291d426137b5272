import functools
import os
import shutil

import pytest
from hypothesis import settings
from support import ROOT, Bundle

from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.host_installs import from_conda_forge

settings.register_profile("tests", derandomize=True, database=None, deadline=None)
settings.load_profile("tests")


@functools.cache
def why_not(choice):
    try:
        open_backend(choice, lambda task, line: None).close()
    except SandboxError as problem:
        return str(problem)
    return None


def require(choice):
    if reason := why_not(choice):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return choice


@pytest.fixture(scope="session")
def any_sandbox():
    """The local one where it can be had, since it starts faster."""
    return require("docker" if why_not("local") else "local")


@pytest.fixture(scope="session")
def git(tmp_path_factory):
    """Puts git on the PATH of a machine that has none."""
    if not shutil.which("git"):
        folder = tmp_path_factory.mktemp("git")
        (folder / "git").symlink_to(from_conda_forge("git", ["git"], lambda task, line: None).folders[-1] / "git")
        os.environ["PATH"] += f":{folder}"


@pytest.fixture
def bundle(tmp_path, any_sandbox):
    return Bundle(tmp_path / "bundle", any_sandbox)


@pytest.fixture
def local_bundle(tmp_path):
    return Bundle(tmp_path / "bundle", require("local"))


@pytest.fixture
def docker_bundle(tmp_path):
    return Bundle(tmp_path / "bundle", require("docker"))


@pytest.fixture(params=["docker", "local"])
def each_bundle(tmp_path, request):
    """Runs the test once in each back end."""
    return Bundle(tmp_path / "bundle", require(request.param))


@pytest.fixture
def example():
    """Copies one of examples/ into a bundle."""

    def copy(name, bundle):
        shutil.copytree(ROOT / "examples" / name, bundle.folder, ignore=shutil.ignore_patterns(".modernize"))
        return bundle

    return copy
