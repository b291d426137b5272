"""What can keep a side from running."""

import errno


class SandboxError(Exception):
    """No sandbox could be had, or one broke. It says nothing about the code under test."""


def is_disk_full(problem: BaseException) -> bool:
    """Also where a quota or a limit on the size of files is the cause."""
    if isinstance(problem, FileNotFoundError):  # tempfile has tried to write in every folder that it knows.
        return "No usable temporary directory" in str(problem)
    return isinstance(problem, OSError) and problem.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
