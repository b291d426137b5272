"""The faults that an audit can plant in the PHP that a side's operations reach."""

from modernize.formats.probes import ProbeMap
from modernize.languages.faults import Fault
from modernize.languages.php.faults import php_faults
from modernize.languages.php.syntax.lexer import Dialect
from modernize.sandboxes.trees import Entries


def reachable_faults(source: Entries, probes: ProbeMap, dialect: Dialect, *, is_all_mapped: bool) -> list[Fault]:
    """A line goes with the innermost function around it, or else with its file."""
    reached = {branch for branches in probes.reachable.values() for branch in branches}
    found = []
    for file in {branch.file for branch in probes.branches}:
        content = source[file].content
        entries = [
            (branch.line, branch.body[1], at in reached or not is_all_mapped)
            for at, branch in enumerate(probes.branches)
            if branch.file == file and branch.kind == "entry" and branch.body
        ]
        for fault in php_faults(file, content, dialect):
            line = fault.line(content)
            around = [is_reached for first, last, is_reached in entries if first <= line <= last]
            # The file's entry comes first. A class's constants count once any of its methods does.
            if around[-1] if len(around) > 1 else any(is_reached for _, _, is_reached in entries):
                found.append(fault)
    return found
