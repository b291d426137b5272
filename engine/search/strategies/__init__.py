"""The ways of proposing cases. Each is one file here, and one line in `STRATEGIES`."""

from pkgutil import resolve_name

from modernize.engine.search.strategy import Strategy

_LISTED = (
    "stored:Stored",
    "samples:Samples",
    "rules:Rules",
    "boundaries:Boundaries",
    "exhaustive:Exhaustive",
    "random_sampling:RandomSampling",
    "hypothesis:Hypothesis",
    "mutation:Mutation",
    "branch_distance:BranchDistance",
    "restarts:Restarts",
    "boundary_pairs:BoundaryPairs",
    "operand_swap:OperandSwap",
    "transformed_texts:TransformedTexts",
    "text_neighbours:TextNeighbours",
    "list_members:ListMembers",
    "keyed_reads:KeyedReads",
    "smt:Smt",
    "unmatched_keys:UnmatchedKeys",
    "io_errors:IoErrors",
    "calendar_days:CalendarDays",
    "clock:Clock",
    "draws:Draws",
    "unusual:UnusualValues",
    "unusual_texts:UnusualTexts",
    "lengths:Lengths",
    "repeated_calls:RepeatedCalls",
    "stored_data:StoredData",
    "sequences:Sequences",
    "journeys:Journeys",
    "scripts:Scripts",
)

STRATEGIES: list[type[Strategy]] = [resolve_name(f"{__name__}.{each}") for each in _LISTED]
"""In the order in which their openings run."""
