import os
import re
import stat

import pytest

from modernize.formats.entries import Entry
from modernize.sandboxes.backend import SandboxLayout
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.jobs import Job, Limits
from modernize.sandboxes.runtimes.cobol_compilers import gnucobol
from modernize.sandboxes.sandbox import Sandbox
from modernize.sandboxes.workshop import BASE_ENVIRONMENT

GIGABYTE = 1024**3


@pytest.fixture(scope="session")
def shell(any_sandbox):
    """Runs a script where cobc is, in a fresh folder that holds the files, and gives back the files afterwards."""
    backend = open_backend(any_sandbox, lambda task, line: None)
    sandbox = Sandbox(backend, SandboxLayout(backend.install(gnucobol(None)), [], GIGABYTE, GIGABYTE))

    def run(files: dict[str, bytes], script: str) -> dict[str, bytes]:
        entries = {name: Entry(data) for name, data in files.items()}
        limits, environment = Limits(120, GIGABYTE // 8, GIGABYTE), {**BASE_ENVIRONMENT, "COB_CC": "gcc"}
        done = sandbox.run_one(Job(["sh", "-ec", script], limits, environment, files=entries))
        if not done.succeeded:
            pytest.fail(f"{script}\nexited with {done.status}:\n{done.stderr.decode('latin-1')}")
        return {name: entry.content for name, entry in done.files.items() if stat.S_ISREG(entry.mode)}

    yield run
    backend.close()


@pytest.fixture(scope="session")
def indexed_files(shell):
    if re.search(rb"(indexed file|ISAM) handler +: disabled", shell({}, "cobc --info >out")["out"]):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This GnuCOBOL was built without indexed files.")
