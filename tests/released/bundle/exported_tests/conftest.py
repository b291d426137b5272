"""Written by `modernize export`.

The expected values are what the legacy code gave. The port runs in a sandbox, as modernize.toml here says.
"""

import os
from pathlib import Path

import pytest

from modernize.engine import Port

SUITE = Path(__file__).resolve().parent
MODERN = os.environ.get("MODERNIZE_MODERN", SUITE / "../modern")
SANDBOX = os.environ.get("MODERNIZE_SANDBOX", "local")


@pytest.fixture(scope="session")
def port():
    with Port(SUITE, MODERN, sandbox=SANDBOX) as built:
        yield built
