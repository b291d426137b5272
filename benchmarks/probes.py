"""What probes cost on a hot loop in each runtime, and how many cases `verify` gets through when both sides have one.

A loop's time is the CPU time of the local sandbox's processes, less that of a case with no turns.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from modernize.formats.bundle import Bundle
from modernize.sandboxes.bindings.driver import Step
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.session import RunMode, Session
from modernize.sandboxes.side import Side

MODERNIZE = str(Path(sys.executable).with_name("modernize"))
OWN_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
LOOP_SECONDS = 0.1
WARMEST = 9
WARMING_CASES = 6
"""Node compiles the embedded PHP again, and better, while its first few cases run."""

PYTHON = """\
def fee(amount):
    if amount > 500:
        return amount - 500
    return amount + 1

def run(turns, kind):
    total = large = 0
    for turn in range(turns):
        amount = (turn * 37 + 11) % 1000
        if amount < 250:
            large += 1
        if kind == "GOLD":
            amount += 5
        elif kind == "IRON":
            amount += 2
        if total < 0:
            large = 0
        total = total + fee(amount) * 3 - amount
    return total + large
"""
PHP = """\
<?php
function fee($amount) {
    if ($amount > 500) {
        return $amount - 500;
    }
    return $amount + 1;
}

function run($turns, $kind) {
    $total = $large = 0;
    for ($turn = 0; $turn < $turns; $turn++) {
        $amount = ($turn * 37 + 11) % 1000;
        if ($amount < 250) {
            $large += 1;
        }
        if ($kind == 'GOLD') {
            $amount += 5;
        } elseif ($kind == 'IRON') {
            $amount += 2;
        }
        if ($total < 0) {
            $large = 0;
        }
        $total = $total + fee($amount) * 3 - $amount;
    }
    return $total + $large;
}
"""
COBOL = """\
       IDENTIFICATION DIVISION.
       PROGRAM-ID. HOT.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01 TURN PIC 9(9) COMP.
       01 AMOUNT PIC 9(4) COMP.
       01 FEE PIC 9(4) COMP.
       01 LARGE PIC 9(9) COMP VALUE 0.
       01 TOTAL PIC S9(15) COMP-3 VALUE 0.
       LINKAGE SECTION.
       01 TURNS PIC 9(8).
       01 KIND PIC X(4).
       PROCEDURE DIVISION USING TURNS KIND.
           PERFORM VARYING TURN FROM 0 BY 1 UNTIL TURN >= TURNS
               COMPUTE AMOUNT = FUNCTION MOD(TURN * 37 + 11, 1000)
               IF AMOUNT < 250 ADD 1 TO LARGE END-IF
               EVALUATE KIND
                   WHEN "GOLD" ADD 5 TO AMOUNT
                   WHEN "IRON" ADD 2 TO AMOUNT
               END-EVALUATE
               IF TOTAL < 0 MOVE 0 TO LARGE END-IF
               PERFORM FIND-FEE
               COMPUTE TOTAL = TOTAL + FEE * 3 - AMOUNT
           END-PERFORM
           DISPLAY TOTAL LARGE
           GOBACK.
       FIND-FEE.
           IF AMOUNT > 500 COMPUTE FEE = AMOUNT - 500
           ELSE COMPUTE FEE = AMOUNT + 1.
"""
LOOPS = {
    "gnucobol": ("HOT.cbl", COBOL, "HOT"),
    **dict.fromkeys(("php5.2", "php7.4", "php8"), ("hot.php", PHP, "hot.php:run")),
    **dict.fromkeys(("python2.7", OWN_PYTHON), ("hot.py", PYTHON, "hot.py:run")),
}
"""By runtime: the file, its text and the `call` binding."""


def write_bundle(folder: Path, runtime: str, turns: str) -> Path:
    """Both sides are the same. `turns` is the domain of that input."""
    file, text, call = LOOPS[runtime]
    for side in ("legacy", "modern"):
        (folder / side).mkdir()
        (folder / side / file).write_text(text)
    manifest = ["version = 1", f'legacy.runtime = "{runtime}"', f'modern.runtime = "{runtime}"']
    manifest += ["gate.min_coverage = 0", "[operations.hot]", f'call = "{call}"', 'args = ["turns", "kind"]']
    manifest += [f"inputs.turns = {turns}", 'inputs.kind.pic = "X(4)"']
    (folder / "modernize.toml").write_text("\n".join(manifest))
    return folder


def cpu_of_descendants() -> float:
    """In seconds, with that of the processes that they have waited for."""
    children, ticks = defaultdict(list), {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            children[int(fields[1])].append(int(stat.parent.name))
            ticks[int(stat.parent.name)] = sum(map(int, fields[11:15]))
    found = list(children[os.getpid()])
    for process in found:
        found += children[process]
    return sum(ticks[process] for process in found) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def session_for(runtime: str) -> Iterator[Session]:
    with tempfile.TemporaryDirectory() as folder:
        bundle = Bundle(write_bundle(Path(folder), runtime, '{ pic = "9(8)" }'))
        operation = bundle.operations["hot"]
        side = Side(bundle, "legacy", [operation])
        with contextlib.closing(open_backend("local", lambda task, line: None)) as backend:
            side.build(backend)
            side.add_probes()
            if side.probes.left_out:
                sys.exit(side.probes.left_out[0])
            side.bind(operation, side.layouts(operation))
            yield Session(side)


def case_seconds(session: Session, turns: int, repeats: int, *, probed: bool) -> float:
    started = cpu_of_descendants()
    for _ in range(repeats):
        [[trace]] = session.run([[Step("hot", {"turns": turns, "kind": "IRON"})]], RunMode(WARMEST, probed=probed))
        if trace.failure or probed != bool(trace.probes):
            sys.exit(f"The loop did not run as it should: {trace}")
    return (cpu_of_descendants() - started) / repeats


def loop_seconds(session: Session, turns: int, repeats: int, *, probed: bool) -> float:
    return case_seconds(session, turns, repeats, probed=probed) - case_seconds(session, 0, repeats, probed=probed)


def turns_of_a_hot_loop(session: Session) -> int:
    """So many as take about LOOP_SECONDS without probes. Both sandboxes are warm afterwards."""
    turns = 50_000
    for probed in (False, True):
        case_seconds(session, turns, WARMING_CASES, probed=probed)
    while (seconds := loop_seconds(session, turns, 2, probed=False)) < LOOP_SECONDS / 3:
        turns *= 3
    return int(turns * LOOP_SECONDS / seconds)


def print_ratio(runtime: str, repeats: int) -> None:
    with session_for(runtime) as session:
        turns = turns_of_a_hot_loop(session)
        plain, probed = (loop_seconds(session, turns, repeats, probed=probed) for probed in (False, True))
    print(f"{runtime:11} {turns:9,} turns: {plain:.3f} s plain, {probed:.3f} s probed, {probed / plain:.2f} x")


def print_whole_run(seconds: int) -> None:
    with session_for(OWN_PYTHON) as session:
        turns = turns_of_a_hot_loop(session)
    with tempfile.TemporaryDirectory() as folder:
        write_bundle(Path(folder), OWN_PYTHON, f'{{ type = "integer", minimum = {turns}, maximum = {turns + 1000} }}')
        command = [MODERNIZE, "verify", folder, "--sandbox", "local", "--time", str(seconds), "--no-cache"]
        started = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        taken = time.perf_counter() - started
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        [operation] = json.loads(Path(folder, ".modernize/report.json").read_text())["operations"]
    print(f"verify --time {seconds}, two sides with that loop: {operation['cases']} cases in {taken:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runtimes", nargs="*", choices=LOOPS, default=list(LOOPS))
    parser.add_argument("--repeats", type=int, default=10, help="of each case that is timed")
    parser.add_argument("--time", type=int, default=20, help="seconds for the whole run, or 0 to leave it out")
    options = parser.parse_args()
    for runtime in options.runtimes:
        print_ratio(runtime, options.repeats)
    if options.time:
        print_whole_run(options.time)


if __name__ == "__main__":
    main()
