"""Our parser and phply's agree on functions, parameters, classes, decisions and the precedence of operators."""

import re
from collections import Counter
from random import Random

import pytest
from php.programs import LIBRARY, ProgramWriter
from phply import phpast, phplex, phpparse
from ply import yacc
from support import ROOT

from modernize.languages.php.syntax.features import every_node
from modernize.languages.php.syntax.lexer import LexerSettings
from modernize.languages.php.syntax.nodes import ClassSyntax, FunctionSyntax
from modernize.languages.php.syntax.parser import parse

SYNONYMS = {"<>": "!=", "and": "&&", "or": "||"}
DECISIONS = {
    "If": "if", "ElseIf": "if", "While": "loop", "DoWhile": "loop", "For": "loop", "Foreach": "foreach",
    "Switch": "switch", "Case": "case", "Default": "case", "Catch": "catch", "TernaryOp": "ternary",
}  # fmt: skip
SAME_DECISION = {"endless": "loop", "elvis": "ternary"}


@pytest.fixture(scope="module")
def theirs():
    parser = yacc.yacc(module=phpparse, debug=False, write_tables=False)
    return lambda source: parser.parse(source, lexer=phplex.lexer.clone())


def ours(source):
    return parse(source, LexerSettings((5, 6), True)).tree


def their_nodes(value):
    if isinstance(value, phpast.Node):
        yield value
        value = [getattr(value, name) for name in value.fields]
    for each in value if isinstance(value, list) else ():
        yield from their_nodes(each)


def their_outline(tree):
    found = Counter()
    for node in their_nodes(tree):
        kind = type(node).__name__
        if kind in ("Function", "Method", "Closure"):
            parameters = tuple((each.name, each.is_ref, str(each.type or "").lower()) for each in node.params)
            # phply gives None both for no default and for some empty ones, so only others are compared.
            defaults = tuple(each.name for each in node.params if each.default is not None)
            found[getattr(node, "name", ""), tuple(getattr(node, "modifiers", ())), parameters, defaults] += 1
        elif kind in ("Class", "Interface", "Trait"):
            members = [
                each.nodes for each in node.nodes if isinstance(each, phpast.ClassConstants | phpast.ClassVariables)
            ]
            parent = node.extends.lower().rpartition("\\")[2] if kind == "Class" and node.extends else None
            found[kind.lower(), node.name, parent, frozenset(one.name for each in members for one in each)] += 1
        elif kind in DECISIONS:
            found[DECISIONS[kind]] += 1
    return found


def our_outline(tree):
    found = Counter()
    for node in every_node(tree):
        if isinstance(node, FunctionSyntax):
            parameters = tuple((each.text, each.is_reference, "".join(each.types)) for each in node.parameters)
            defaults = tuple(each.text for each in node.parameters if each.value)
            found[node.spelling, node.modifiers, parameters, defaults] += 1
        elif isinstance(node, ClassSyntax):
            names = frozenset(each.code for each in (*node.declared("const"), *node.declared("property")))
            found[
                node.keyword,
                node.spelling,
                node.parents[0] if node.keyword == "class" and node.parents else None,
                names,
            ] += 1
        elif (kind := SAME_DECISION.get(node.kind, node.kind)) in DECISIONS.values():
            found[kind] += 1
    return found


def test_the_outlines_of_our_samples_agree(theirs):
    compared = 0
    for folder in ("examples", "benchmarks", "tests"):
        for file in sorted((ROOT / folder).glob("**/legacy/**/*")) + sorted((ROOT / folder).glob("php/*/*")):
            if file.suffix not in (".php", ".ctp"):
                continue
            source = file.read_bytes().decode("latin-1")
            try:
                tree = theirs(source)
            except SyntaxError:
                continue
            assert our_outline(ours(source)) == their_outline(tree), file
            compared += 1
    assert compared >= 20


def test_the_outlines_of_generated_programs_agree(theirs):
    for seed in range(100):
        source = f"<?php {LIBRARY}{ProgramWriter(seed).function('f')}"
        assert our_outline(ours(source)) == their_outline(theirs(source)), source


def unbracketed(random):
    """phply gives a sign the precedence of a sum, which PHP does not, so signs are left to test_executor.py."""
    signs = [
        "or",
        "xor",
        "and",
        "||",
        "&&",
        "|",
        "^",
        "&",
        "==",
        "!=",
        "<>",
        "===",
        "!==",
        "<",
        "<=",
        ">",
        ">=",
        "<<",
        ">>",
        "+",
        "-",
        ".",
        "*",
        "/",
        "%",
    ]
    words = []
    for at in range(random.randint(2, 7)):
        words += random.choices(["!", "~", "@", "(int)", "print"], k=random.choice([0, 0, 0, 1, 2]))
        words += [f"$v{at}", random.choice([*signs, *signs, "=", "+=", ".=", "? $m :", "? $m or $n :", "?:"])]
    return " ".join(words[:-1])


def their_brackets(node):
    if isinstance(node, phpast.Variable):
        return node.name
    signs = {"Assignment": "=", "Silence": "@", "Print": "print", "Cast": "int", "TernaryOp": "?"}
    sign = signs.get(type(node).__name__) or node.op
    # For `a ?: b` it has the same node twice.
    parts = {id(part): part for name in node.fields if isinstance(part := getattr(node, name), phpast.Node)}
    return (SYNONYMS.get(sign, sign), *map(their_brackets, parts.values()))


def our_brackets(node):
    return (node.text, *map(our_brackets, node.parts)) if node.parts else node.text


def test_operators_bind_alike(theirs):
    random, compared = Random(1), 0
    for _ in range(1500):
        source = f"<?php {unbracketed(random)};"
        try:
            [expected] = theirs(source)
        except SyntaxError:
            assert len(re.findall(r" (?:[=!]==?|<>|[<>]=?) ", source)) > 1, source  # Comparisons cannot be chained.
            continue
        assert our_brackets(ours(source).parts[0].parts[0]) == their_brackets(expected), source
        compared += 1
    assert compared > 1000


def test_the_tree_keeps_what_only_later_versions_declare():
    source = """<?php
        final class Shop extends \\A\\Base implements B, C {
            use D, E { D::f insteadof E; }
            protected static ?int $count = 0x10, $other;
            private const int RATE = 1_0.5;
            public function __construct(#[F] private readonly int|string $id = 010, G&H &...$rest): ?static {}
        }"""
    [shop] = parse(source, LexerSettings((8, 3), False)).tree.parts
    assert (shop.modifiers, shop.parents, shop.interfaces, shop.traits) == (
        ("final",),
        ["base"],
        ["b", "c"],
        ["d", "e"],
    )
    [count, other], [rate], [made] = shop.declared("property"), shop.declared("const"), shop.methods
    assert (count.value.number, other.types, other.modifiers) == (16, ("?", "int"), ("protected", "static"))
    assert (rate.code, rate.value.number, made.result_types) == ("RATE", 10.5, ("?", "static"))
    first, rest = made.parameters
    assert (first.modifiers, first.types, first.value.number) == (("private", "readonly"), ("int", "string"), 8)
    assert (rest.types, rest.is_reference, rest.is_rest) == (("g", "h"), True, True)
