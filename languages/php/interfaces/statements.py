"""The statements of a PHP file. Text outside the tags is a statement too, since it is printed."""

from collections.abc import Iterator
from itertools import pairwise

from modernize.languages.php.interfaces.pieces import holders_of_tokens, word_of
from modernize.languages.php.syntax.lexer import Token
from modernize.languages.php.syntax.nodes import ForSyntax, PhpNode
from modernize.languages.php.syntax.parser import PhpFile
from modernize.languages.statements import Listing, Statement

_DECISIONS = ("if", "loop", "endless", "foreach", "switch", "case", "catch")
_ONLY_STRUCTURE = frozenset("{ } ; : , ) else try finally do endif endwhile endfor endforeach endswitch".split())  # noqa: SIM905
_ENDS_A_FUNCTION = ("return", "throw", "exit", "die")


def php_listing(file: str, parsed: PhpFile) -> Listing:
    listing, nodes = Listing(), list(parsed.tree.walk())
    starts = {node.start: node for node in reversed(nodes) if node.kind in (*_DECISIONS, "statement", "use")}
    cuts = {edge for node in nodes for part in _bodies(node) for edge in (part.start, part.end)}
    holders = dict(zip(parsed.tokens, holders_of_tokens(file, parsed), strict=True))
    if parsed.opening_text:
        listing.statements.append(Statement(1, 1, parsed.opening_text))
    for tokens in _groups(parsed.tokens, cuts | starts.keys()):
        first, words = tokens[0], [word_of(token) for token in tokens]
        node, piece = starts.get(first.start), holders[first].key
        if node and node.kind == "use" and piece[0] == "file":
            names = (each for each, after in pairwise(words) if after in (",", ";", "}"))
            listing.imports |= {name.rpartition("\\")[2]: " ".join(words) for name in names}
            continue
        text = " ".join(filter(None, words)).removesuffix(";").strip()
        if text:
            statement = Statement(parsed.line(first.start), parsed.line(tokens[-1].start), text, piece)
            statement.runs = not _ONLY_STRUCTURE.issuperset(words)
            statement.opens = words[0] == "else" or bool(node and node.kind in _DECISIONS)
            statement.is_heading = "function" in words[:4] and piece[2] in words
            statement.skips_to = _skips_to(first, nodes, parsed)
            listing.statements.append(statement)
        if tokens[-1].start == tokens[-1].end and (page := parsed.page_text(tokens[-1].end)):
            line = parsed.line(parsed.source.index(page, tokens[-1].end) + len(page) - len(page.lstrip()))
            listing.statements.append(Statement(line, line, page, piece, runs=bool(page.strip())))
    return listing


def _bodies(node: PhpNode) -> list[PhpNode]:
    """Those of its parts that are statements."""
    match node:
        case ForSyntax():
            return [node.body]
        case PhpNode(kind="block"):
            return node.parts
        case PhpNode(kind="if"):
            return node.parts[1:]
        case PhpNode(kind="loop" | "foreach"):
            return node.parts[1:2]
        case PhpNode(kind="case" | "function" | "catch"):
            return node.parts[:1]
    return []


def _groups(tokens: list[Token], cuts: set[int]) -> Iterator[list[Token]]:
    group: list[Token] = []
    for token in (each for each in tokens if each.text):
        is_in_use = bool(group) and group[0].text == "use"
        if group and not is_in_use and (token.start in cuts or group[-1].end in cuts or token.text in ("{", "}")):
            yield group
            group = []
        group.append(token)
        if token.text == ";" or (token.text in ("{", "}") and not is_in_use):
            yield group
            group = []
    if group:
        yield group


def _skips_to(first: Token, nodes: list[PhpNode], parsed: PhpFile) -> int:
    if first.text in ("break", "continue"):
        kinds: tuple[str, ...] = ("loop", "endless", "foreach", "switch")
    elif first.text in _ENDS_A_FUNCTION:
        kinds = ("function", "try") if first.text == "throw" else ("function",)
    else:
        return 0
    around = [node for node in nodes if node.kind in kinds and node.start <= first.start < node.end]
    left = around[-1] if around else parsed.tree
    return parsed.lines(left.parts[0] if left.kind == "try" and first.start < left.parts[0].end else left)[1]
