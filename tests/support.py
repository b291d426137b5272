"""Helpers for tests that drive the real command."""

import json
import os
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

from forking import forked

from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.session import RunMode, Session
from modernize.sandboxes.side import Side

ROOT = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("modernize"))


@dataclass
class Run:
    code: int
    output: str
    out: Path

    @property
    def report(self):
        return json.loads((self.out / "report.json").read_text())

    @property
    def replay(self):
        return json.loads((self.out / "replay.json").read_text())

    @property
    def findings(self):
        assert self.code == 1, self.output
        return self.report["findings"]

    @property
    def finding(self):
        assert len(self.findings) == 1, self.output
        return self.findings[0]

    def passes(self):
        assert self.code == 0, self.output
        return self.report

    def refuses(self, *phrases, code=2):
        assert self.code == code, self.output
        assert "Traceback" not in self.output
        for phrase in phrases:
            assert phrase in self.output, self.output


def modernize(*arguments, environment=None, cwd=None):
    """With an `environment`, which may bear on how it starts, the command gets a process of its own."""
    if environment is None:
        return forked(list(map(str, arguments)), cwd, 900)
    command = [COMMAND, *map(str, arguments)]
    environment = {**os.environ, **environment}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=cwd, timeout=900)
    return done.returncode, done.stdout + done.stderr


class Bundle:
    """A bundle in a temporary folder."""

    def __init__(self, folder, sandbox):
        self.folder = folder
        self.sandbox = sandbox

    def write(self, files):
        """Text is dedented. Bytes are written as they are."""
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return self

    def edit(self, name, old, new):
        path = self.folder / name
        text = path.read_text()
        assert text.count(old) == 1
        path.write_text(text.replace(old, new))
        return self

    def _run(self, *arguments, environment=None):
        code, output = modernize(*arguments, "--sandbox", self.sandbox, environment=environment)
        return Run(code, output, self.folder / ".modernize")

    def verify(self, *options, environment=None):
        return self._run("verify", self.folder, *options, environment=environment)

    def replay(self, case, *options, environment=None):
        file = self.folder.parent / "case.json"
        file.write_text(json.dumps(case))
        return self._run("replay", self.folder, file, *options, environment=environment)

    def traces(self, operation, **inputs):
        """The legacy and the modern trace of one case, whether or not they agree."""
        run = self.replay({"operation": operation, "inputs": inputs})
        assert run.code in (0, 1), run.output
        step = run.replay["steps"][0]
        return step["legacy"], step["modern"]


ONLY_THE_INPUTS = {"clock": "2024-02-29T13:14:15", "timezone": '"UTC"', "never": '["repeated-calls"]'}


def manifest(operation, *, more="", **sides):
    """As `wide_manifest`, but at one time and with one call in a process, so a few inputs make as few cases."""
    more = textwrap.dedent(more)
    lines = "".join(f"\n{key} = {value}" for key, value in ONLY_THE_INPUTS.items() if f"{key} =" not in more)
    more = more.replace("[run]", f"[run]{lines}") if "[run]" in more else f"{more}\n[run]{lines}"
    return wide_manifest(operation, more=more, **sides)


def wide_manifest(operation, *, legacy="python3.12", modern="python3.12", more=""):
    """A manifest with one operation, `op`, and no gate on coverage. `operation` is the body of its table."""
    sides = [side if "=" in side else f'runtime = "{side}"' for side in (legacy, modern)]
    parts = ["version = 1", "[legacy]", sides[0], "[modern]", sides[1], "[gate]", "min_coverage = 0", more]
    return "\n".join(map(textwrap.dedent, [*parts, "[operations.op]", operation, ""]))


def run_with_and_without_probes(bundle, side, steps, warmth=0):
    """The side's probe map, and for each step its trace without probes and its trace with them."""
    opened = OpenedBundle(bundle.folder)
    sides = {name: Side(opened, name, list(opened.operations.values())) for name in {"legacy", side}}
    backend = open_backend(bundle.sandbox, lambda task, line: None)
    try:
        for each in sides.values():
            each.build(backend)
        sides[side].add_probes()
        for operation in opened.operations.values():
            sides[side].bind(operation, sides["legacy"].runtime.layouts(operation))
        session = Session(sides[side])
        modes = RunMode(warmth), RunMode(9, probed=True)
        return sides[side].probes, [tuple(session.run([[step]], mode)[0][0] for mode in modes) for step in steps]
    finally:
        backend.close()


def processes_that_mention(word):
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            found += [folder.name] * (word.encode() in (folder / "cmdline").read_bytes())
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
