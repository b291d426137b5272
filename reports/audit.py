"""An audit on the terminal, and in audit.json."""

from rich.console import Console
from rich.text import Text

from modernize.engine.auditing import AuditEvent, AuditFinished, AuditStarted, FaultTried, Planting
from modernize.formats.audit import Audit, PlantedFault
from modernize.reports.diffs import printable, printable_lines
from modernize.reports.files import OutputFolder

_OUTCOME_STYLES = {"caught": "green", "survived": "bold red", "inconclusive": "yellow", "does-not-build": "dim"}
_DIFF_STYLES = {"-": "red", "+": "green", "@": "dim"}


class AuditTerminal:
    """The listener that prints an audit's progress and writes audit.json."""

    def __init__(self, output: OutputFolder) -> None:
        self._output = output
        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._place = ""

    def __call__(self, event: AuditEvent) -> None:
        match event:
            case AuditStarted():
                self._console.print("Checking that the port passes ...", style="dim")
            case Planting(number, total):
                self._place = f"{number:>{len(str(total))}}/{total}"
            case FaultTried(fault):
                outcome = f"{fault.outcome:<14}", _OUTCOME_STYLES[fault.outcome]
                where = f" {fault.kind:<10} {printable(fault.file)}:{fault.line}"
                effort = f"  ({fault.cases:,} cases, {fault.seconds:.1f} s)", "dim"
                self._console.print(Text.assemble(f"{self._place} ", outcome, where, effort))
            case AuditFinished(audit):
                self._output.write_audit(audit)
                self._summary(audit)

    def _diff(self, fault: PlantedFault) -> None:
        title = "Survived" if fault.outcome == "survived" else "Not decided"
        self._console.print(f"\n{title}: {printable(fault.file)}:{fault.line} ({fault.kind})", style="bold")
        for line in fault.diff.split("\n"):
            self._console.print(printable(line.rstrip("\r").expandtabs(4)), style=_DIFF_STYLES.get(line[:1]))
        for problem in fault.problems:
            self._console.print(printable_lines(problem.message), style="yellow")

    def _summary(self, audit: Audit) -> None:
        for fault in audit.faults:
            if fault.outcome in ("survived", "inconclusive"):
                self._diff(fault)
        self._console.print()
        for problem in audit.problems:
            self._console.print(f"{problem.name}: {printable_lines(problem.message)}", style="yellow")
        if audit.planted:
            share = f"{audit.caught} of {audit.planted} planted faults ({audit.caught * 100 // audit.planted}%)"
            self._console.print(f"The search caught {share}, chosen from {audit.candidates:,}.", style="bold")
        if any(fault.outcome == "survived" for fault in audit.faults):
            self._console.print(
                "A survivor changes nothing that is compared, needs an input outside the declared ones, "
                "or was missed. For the last, raise --cases or save a case that shows it."
            )
        self._console.print(f"Audit: {printable(str(self._output.audit_file))}")
