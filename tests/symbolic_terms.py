"""What the tests of the symbolic executors share."""

from modernize.engine.solver.witnesses import UNKNOWN


def alternative_taken(witness, term):
    """The part of a choice that the witness comes to, or None if a test on the way is unknown."""
    while term.op in ("ite", "mark"):
        if term.op == "mark":
            term = term.args[0]
        elif (holds := witness(term.args[0])) is UNKNOWN:
            return None
        else:
            term = term.args[1 if holds else 2]
    return term
