"""The parsed form: what statements read and write, and a flow graph that goes where a compiled program goes."""

from random import Random

import pytest

from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.syntax.conditions import RELATIONS, truth_of
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.programs import parse_programs
from modernize.languages.cobol.syntax.statements import ArithmeticStatement, DisplayStatement, MoveStatement, Statement

DATA = """PROGRAM-ID. P.
ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL. SELECT F ASSIGN 'f' FILE STATUS S.
DATA DIVISION. FILE SECTION. FD F. 01 R PIC X(9).
WORKING-STORAGE SECTION. 01 A PIC 9. 01 B PIC 9. 01 C PIC 9. 88 DONE VALUE 1. 01 S PIC XX. 01 X PIC X(9).
01 G. 05 T PIC 9 OCCURS 3 INDEXED BY I.
PROCEDURE DIVISION.
"""


def parsed(statements):
    return Procedure(parse_programs(DATA + statements, Dialect())[0])


@pytest.mark.parametrize(
    ("source", "reads", "writes"),
    [
        ("MOVE A TO B T OF G (C)", "A C", "B T"),
        ("ADD A TO B", "A B", "B"),
        ("DIVIDE A INTO B GIVING C REMAINDER T (1)", "A B", "C T"),
        ("COMPUTE A ROUNDED = (B + FUNCTION NUMVAL(X)) * 2", "B X", "A"),
        ("SET DONE TO TRUE", "", "C"),
        ("READ F INTO X", "", "X"),
        ("INSPECT X TALLYING A FOR ALL 'a'", "X A", "A"),
        ("INSPECT X CONVERTING 'a' TO 'b'", "X", "X"),
        ("UNSTRING X DELIMITED BY S INTO A COUNT IN B WITH POINTER C", "X S C", "A B C"),
        ("PERFORM VARYING A FROM B BY 1 UNTIL DONE CONTINUE END-PERFORM", "A B C", "A"),
        ("EVALUATE A WHEN B CONTINUE", "A B", ""),
        ("COMPUTE A = FUNCTION SUM(T(ALL))", "T", "A"),
    ],
)
def test_what_a_statement_reads_and_writes(source, reads, writes):
    statement = next(parsed(source).statements())
    assert [item.name for item in statement.reads] == reads.split()
    assert [item.name for item in statement.writes] == writes.split()


def test_a_statement_that_is_not_understood_keeps_its_arms():
    add, inner = parsed("ADD CORR G TO G ON SIZE ERROR MOVE 1 TO A").statements()
    assert (type(add), type(inner)) == (Statement, MoveStatement)


def test_naming_an_entry_does_not_declare_one():
    program = parsed("SET X TO ENTRY 'OTHER'. ENTRY 'OWN'. GOBACK.").program
    assert [entry.name for entry in program.entries] == ["OWN"]


def random_paragraphs(random, prefix):
    """Jumps lead forward and stay in their section, and only later sections are performed, so it ends."""
    marks = iter(range(10**6))

    def block(section, paragraph, depth, in_loop):
        return " ".join(statement(section, paragraph, depth, in_loop) for _ in range(random.randint(1, 3)))

    def statement(section, paragraph, depth, in_loop):
        def inner(in_loop=in_loop):
            return block(section, paragraph, depth + 1, in_loop)

        test, later = f"N > {random.randint(0, 60)}", [f"P{n}" for n in range(paragraph + 1, 3)]
        choices = [lambda: f"DISPLAY '{prefix}{next(marks)}' ADD 1 TO N\n"] * 4
        if depth < 2:
            choices += [
                lambda: f"IF {test} {inner()} ELSE {inner()} END-IF",
                lambda: f"EVALUATE TRUE WHEN {test} {inner()} WHEN N = 3 {inner()} END-EVALUATE",
                lambda: (
                    f"PERFORM {random.choice(['', 'TEST AFTER'])} UNTIL {test} ADD 9 TO N {inner(True)} END-PERFORM"
                ),
            ]
        if section < 2:
            target = f"{prefix}S{section + 1}"
            choices += [lambda: f"PERFORM {target}", lambda: f"PERFORM P1 OF {target} THRU P3 OF {target}"]
        if depth:
            jumps = ["EXIT PARAGRAPH", "NEXT SENTENCE", *(f"GO TO {name}" for name in later)]
            # The others are also performed as a range, which cobc does not leave by an EXIT SECTION.
            jumps += ["EXIT SECTION"] * (paragraph == 0)
            choices += [lambda: random.choice(jumps + ["EXIT PERFORM", "EXIT PERFORM CYCLE"] * 2 * in_loop)] * 2
        return random.choice(choices)()

    for section in range(3):
        yield f"{prefix}S{section} SECTION."
        for paragraph in range(3):
            yield f"P{paragraph}. {block(section, paragraph, 0, False)}.\n{block(section, paragraph, 0, False)}."
        yield "P3. EXIT."


def shown_by_walking(graph):
    node, stack, n, shown = graph.start, [], 0, []
    while node.kind not in ("stop", "return"):
        statement, edge = node.statement, node.edges[0]
        if node.kind in ("test", "loop"):
            edge = node.edges[not truth_of(node.test, lambda test, n=n: RELATIONS[test.operator](n, test.right.value))]
        elif node.kind == "perform":
            stack.append(node)
        elif node.kind == "end" and stack and stack[-1].paragraphs.last == node.paragraphs.last:
            edge = stack.pop().edges[1]
        elif isinstance(statement, DisplayStatement):
            shown.append(statement.operands[0].value)
        elif isinstance(statement, ArithmeticStatement):
            n += statement.assignments[0].value.right.value
        elif isinstance(statement, MoveStatement):
            n = 0
        node = edge.node
    return shown


def test_the_flow_graph_goes_where_the_compiled_program_goes(shell):
    prefixes = "ABCDEFGH"
    lines = ["IDENTIFICATION DIVISION. PROGRAM-ID. P. DATA DIVISION. WORKING-STORAGE SECTION. 01 N PIC 9(9)."]
    lines += ["PROCEDURE DIVISION. MAIN SECTION.", *(f"MOVE 0 TO N PERFORM {each}S0" for each in prefixes), "STOP RUN."]
    lines += [line for each in prefixes for line in random_paragraphs(Random(each), each)]
    source = "\n".join(lines).replace(" END-", "\nEND-").replace(" WHEN", "\nWHEN") + "\n"
    made = shell({"p.cbl": source.encode()}, "cobc -x -w -free p.cbl && ./p >out")
    shown = shown_by_walking(Procedure(parse_programs(source, Dialect())[0]).graph)
    assert shown == made["out"].decode().split()
    assert len(shown) > 100
