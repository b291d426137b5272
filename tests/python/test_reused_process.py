"""A Python process that serves case after case ends with the one that leaves something in it."""

import pytest
from support import manifest, run_with_and_without_probes

from modernize.sandboxes.bindings.driver import Step

SCRIPT = """
    import logging.handlers, queue, threading
    import os, sys, time

    kind = input()
    others = [name for name in os.listdir("/proc") if name.isdigit() and os.getsid(int(name)) == int(name) != 1]
    print(len(others), os.path.exists("/proc/self/fd/50"), os.listdir("."))
    print(os.getpid(), file=sys.stderr)
    if kind == "descriptor":
        os.dup2(1, 50)
    elif kind == "file":
        open("left", "w").close()
    elif kind == "idle pool":
        logging.handlers.QueueListener(queue.Queue()).start()
    elif kind == "own thread":
        threading.Thread(target=lambda: queue.Queue().get(), daemon=True).start()
    elif kind == "orphan":
        if not (child := os.fork()):
            if not os.fork():
                os.setsid()
                time.sleep(99)
            os._exit(0)
        os.waitpid(child, 0)
"""


@pytest.mark.parametrize(
    ("kind", "ends_the_process"),
    [("descriptor", True), ("file", False), ("orphan", False), ("idle pool", False), ("own thread", True)],
)
def test_the_next_case_finds_nothing_of_it(bundle, kind, ends_the_process):
    operation = 'program = "main.py"\nstdin = "{{ kind }}\\n"\ninputs.kind.type = "string"'
    bundle.write({"modernize.toml": manifest(operation), "legacy/main.py": SCRIPT, "modern/main.py": SCRIPT})
    steps = [Step("op", {"kind": each}) for each in ("none", kind, "none")]
    _, traces = run_with_and_without_probes(bundle, "legacy", steps)
    before, leaving, after = (warm.channels for _, warm in traces)
    assert after["stdout"] == before["stdout"]
    assert leaving["stderr"] == before["stderr"]
    assert (after["stderr"] != before["stderr"]) == ends_the_process
