import os
import subprocess

import pytest
from support import Bundle, Run, modernize

from modernize.engine.changes.checkouts import Checkouts
from modernize.engine.changes.comparison import Comparison


class Repository(Bundle):
    """A git repository in a temporary folder."""

    def git(self, *arguments):
        settings = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
        command = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.org", "-C", self.folder, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True, env=settings).stdout

    def commit(self, files=None):
        self.write(files or {})
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "A commit")
        return self

    def compared(self, *accept, path="."):
        """What a run would do, with no sandbox."""
        return Comparison(Checkouts(self.folder / path, "HEAD"), accept, self.sandbox, lambda task, line: None)

    def verify(self, *options, cases=60):
        options = ["--base", "HEAD", "--sandbox", self.sandbox, "--cases", cases, "--jobs", 1, *options]
        return Run(*modernize("verify", *options, cwd=self.folder), self.folder / ".modernize")


@pytest.fixture
def repository(tmp_path, any_sandbox, git):
    return Repository(tmp_path / "shop", any_sandbox)
