import pytest

from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.debian_mirror import MIRROR_SETTING, debian_mirror
from modernize.sandboxes.errors import SandboxError


@pytest.fixture(autouse=True)
def no_setting(monkeypatch):
    monkeypatch.delenv(MIRROR_SETTING, raising=False)


@pytest.mark.parametrize(
    "text",
    [
        "# deb http://old.example/debian stable main\ndeb [arch=amd64] http://mirror.example/debian/ stable main",
        "URIs: http://mirror.example/debian-security\r\n\r\nURIs: http://mirror.example/debian\r\n",
        "deb http://other.example/ubuntu noble main\nBaseURI: https://mirror.example/debian/",
    ],
)
def test_the_mirror_is_the_archive_that_apt_names_over_tls(text):
    assert debian_mirror(lambda: text) == "https://mirror.example/debian"


def test_a_machine_that_knows_of_none_is_told_the_setting(monkeypatch):
    with pytest.raises(SandboxError, match=f"Set {MIRROR_SETTING}"):
        debian_mirror(str)
    monkeypatch.setenv(MIRROR_SETTING, "https://mirror.example/own/")
    assert debian_mirror(str) == "https://mirror.example/own"


def test_docker_takes_it_from_the_base_image(docker_bundle):
    backend = open_backend(docker_bundle.sandbox, lambda task, line: None)
    try:
        assert debian_mirror(backend.apt_settings).endswith("/debian")
    finally:
        backend.close()
