"""Joins a runtime to its drivers. A driver knows its `Runtime`, which therefore cannot know the driver."""

from abc import abstractmethod

from modernize.formats.operations import CheckedOperation
from modernize.sandboxes.bindings.driver import Driver
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.runtimes.runtime import Runtime


class DrivenRuntime(Runtime):
    """A runtime that makes a driver for each of its operations. Each language's runtime is one."""

    @abstractmethod
    def driver(self, operation: CheckedOperation, files: FilePlan) -> Driver:
        """For an operation whose binding is one of `kinds`."""

    def command_driver(self, operation: CheckedOperation, files: FilePlan, command: list[str]) -> Driver | None:
        """For a `command` that needs more than a plain process."""
        return None
