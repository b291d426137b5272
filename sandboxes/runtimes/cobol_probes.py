"""Builds a COBOL side's modules a second time, with probes."""

import shlex

from modernize.formats.entries import LINK_MODE, Entries, Entry
from modernize.languages.cobol.probes.sites import ROUTINE
from modernize.languages.cobol.side import ParsedCobol
from modernize.languages.cobol.sources import C_OPTIONS, CobolSource
from modernize.sandboxes.backend import RUNNERS
from modernize.sandboxes.runtimes.runtime import Probed, Runtime
from modernize.sandboxes.trees import Tree

MODULES = "/cobol"
_LIBRARY = "probes.so"
_RESERVED_IN_A_CALL = ("C", "EXTERN", "PASCAL", "STATIC", "STDCALL")


def probed_cobol(runtime: Runtime, parsed: ParsedCobol) -> Probed:
    """Each round gives fewer probes to the sources whose copies cobc refused."""
    plain = next(tree for tree in runtime.trees if tree.mount == MODULES)
    sources = dict.fromkeys(source for unit in parsed.units.values() for source in unit.sources)
    links = sorted((name, entry.content) for name, entry in parsed.sources.files.items() if entry.mode == LINK_MODE)
    while True:
        # The compiler's version and the copybooks outside the root show only in these.
        texts = [f"{source.number} {parsed.refusals[source]} {source.preprocessed}" for source in sources]
        copies, probes = runtime.instrumented(MODULES, repr(links), *texts)
        tree = _compiled(runtime, parsed, {**plain.entries(), **copies.entries()})
        failed = [source for source in sources if f"{source.number}.failed" in tree.names]
        if not failed:
            return Probed([tree if each is plain else each for each in runtime.trees], probes)
        for source in failed:
            parsed.refusals[source].append(_first_error(tree.read(f"{source.number}.failed")))


def _compiled(runtime: Runtime, parsed: ParsedCobol, files: Entries) -> Tree:
    workshop, environment = runtime.workshop, runtime.environment()
    library = workshop.make(
        "Compiling the COBOL probes",
        f"cobc -m -A -O2 -o {_LIBRARY} probes.c -lm && rm probes.c",
        {"probes.c": Entry((RUNNERS / "cobol/probes.c").read_bytes())},
        MODULES,
        environment=environment,
    )
    # cobc declares a static call without its parameters, which C23 no longer allows.
    linking = ["-K", parsed.sources.dialect.program_name(ROUTINE), "-A", "-std=gnu17", "-l", f":{_LIBRARY}"]
    linking += ["-L", MODULES, "-Q", f"-Wl,-rpath,{MODULES}"]
    commands = []
    for source in parsed.sources.by_path.values():
        if f"{(number := source.number)}.i" in files:
            flags = [*C_OPTIONS, *parsed.sources.flags, *source.options, *linking, "-w"]
            if not parsed.refusals[source]:
                flags += _unreserving(source)
            command = shlex.join(["cobc", "-m", *flags, "-o", f"{number}.so", f"{number}.i"])
            commands.append(f"{command} 2>{number}.log || mv {number}.log {number}.failed; rm -f {number}.i")
    files = {**files, **library.entries(), "probe.sh": Entry("\n".join(commands).encode())}
    task = f"Compiling the {runtime.side} side with probes"
    return workshop.make(task, ". ./probe.sh", files, MODULES, environment=environment)


def _unreserving(source: CobolSource) -> list[str]:
    """Flags that let a probe pass an item whose name cobc takes for a keyword inside a CALL, and nowhere else."""
    scopes = [program.scope for program in source.programs]
    return [
        f"-fnot-reserved={word}"
        for word in _RESERVED_IN_A_CALL
        if any(scope.find((word,)) or word in scope.integers for scope in scopes)
    ]


def _first_error(log: bytes) -> str:
    lines = log.decode(errors="replace").splitlines()
    error = next((line for line in lines if "error" in line), "it gave no reason")
    return f"cobc refused the copy that has them all ({error.removeprefix('./')[:200]})"
