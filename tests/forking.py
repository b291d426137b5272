"""Runs the command in a fork of a process that has imported it, since its imports would take half of the suite."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

_LOADED = [
    "modernize.commands.application",
    "modernize.engine.inference.guessed_bundle",
    "modernize.engine.solver.pursuit",
    "modernize.reports.html.page",
    "modernize.sandboxes.docker_backend",
    "modernize.sandboxes.local_backend",
    *(f"modernize.sandboxes.runtimes.{name}" for name in ("cobol", "php", "python")),
]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(_LOADED)


def _main(arguments, environment, cwd, outputs):
    from modernize.cli import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    tempfile.tempdir = None
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY), descriptor)
    sys.argv = ["modernize", *arguments]
    main()


def forked(arguments, cwd, seconds):
    """The exit code, and what it printed on both streams."""
    with tempfile.NamedTemporaryFile() as stdout, tempfile.NamedTemporaryFile() as stderr:
        outputs = stdout.name, stderr.name
        process = _FORKS.Process(target=_main, args=(arguments, dict(os.environ), cwd or os.getcwd(), outputs))
        process.start()
        process.join(seconds)
        if process.exitcode is None:
            process.kill()
            raise TimeoutError(arguments)
        return process.exitcode, "".join(Path(each).read_text() for each in outputs)
