"""A graph as text: its rules, and a drawing for a terminal, for Mermaid or for Graphviz."""

from collections import defaultdict
from collections.abc import Iterator

from rich.text import Text

from modernize.formats.graph import Edge, Graph, Node, Rule, Source
from modernize.reports.diffs import printable
from modernize.reports.wording import counted, lines_span

_DEEPEST = 24
"""A longer chain of nodes goes on from the left margin."""
_ARROWS = {"sequence": "-->", "conditional": "-.->", "parallel": "==>", "error": "--x"}
_DOT_STYLES = {"sequence": "solid", "conditional": "dashed", "parallel": "bold", "error": "dotted"}


def graph_tally(graph: Graph) -> str:
    checkable = sum(rule.then is not None for rule in graph.rules)
    parts = [counted(len(graph.constraints), "constraint"), counted(len(graph.nodes), "node")]
    rules = f"{counted(len(graph.rules), 'rule')} ({checkable:,} with predicates)"
    return f"{rules}, {', '.join(parts)} and {counted(len(graph.edges), 'edge')}"


def _place(source: Source | None) -> str:
    return f"{source.file}:{lines_span(*source.lines)}" if source else ""


def _line(indent: int, label: str, text: str, note: str = "", style: str = "cyan") -> Text:
    parts = [Text(printable(label), style), Text(printable(text)), Text(printable(note), "dim")]
    return Text(" " * indent) + Text(" ").join(part for part in parts if part)


def _predicates(when: str | None, then: str | None) -> Iterator[Text]:
    yield from (_line(6, label, source) for label, source in (("when", when), ("then", then)) if source)


def _rule_lines(rule: Rule) -> Iterator[Text]:
    facts = ", ".join(filter(None, [_place(rule.source), rule.category, f"{rule.confidence} confidence"]))
    yield _line(2, rule.id, rule.text, f"({facts})", "bold")
    yield from _predicates(rule.when, rule.then)


def _node_lines(node: Node, rules: dict[str, Rule]) -> Iterator[Text]:
    yield from (_line(2, "uses", f"{each.kind} {each.name}", ", ".join(each.access)) for each in node.uses)
    yield from (_line(2, "pre", source) for source in node.pre)
    for name in node.rules:
        yield from _rule_lines(rules[name])
    yield from (_line(2, "post", source) for source in node.post)
    stated = {(rules[name].when, rules[name].then, rules[name].text) for name in node.rules}
    for each in node.error_behavior:
        if (each.when, each.then, each.text) not in stated:
            yield _line(2, "error", each.text)
            yield from _predicates(each.when, each.then)


def listing(graph: Graph) -> Iterator[Text]:
    """Of a graph that has been checked."""
    rules = {rule.id: rule for rule in graph.rules}
    sections = [
        (_line(0, node.id, node.text, _place(node.source), "bold"), [*_node_lines(node, rules)]) for node in graph.nodes
    ]
    constraints, relations = list[Text](), list[Text]()
    for each in graph.constraints:
        constraints.append(_line(2, each.id, each.text or each.field, _place(each.source), "bold"))
        if each.holds:
            constraints.append(_line(6, "holds", each.holds))
    for relation in graph.relations:
        relations.append(_line(2, relation.id, relation.text, style="bold"))
        relations += [_line(6, "change", f"{name} to {source}") for name, source in relation.change.items()]
        relations += _predicates(relation.when, relation.then)
    sections += [
        (Text("Invariants", "bold"), [_line(2, "", source) for source in graph.invariants]),
        (Text("Relations", "bold"), relations),
        (Text("Constraints", "bold"), constraints),
        (Text("Graph", "bold"), [*_tree(graph)]),
    ]
    for heading, lines in sections:
        if lines:
            yield from [heading, *lines, Text()]
    yield Text(f"{graph_tally(graph)}.")


def _tree(graph: Graph) -> Iterator[Text]:
    """A node that several edges lead to is opened under the first."""
    nodes, opened = {node.id: node for node in graph.nodes}, set[str]()
    edges: defaultdict[str, list[Edge]] = defaultdict(list)
    for edge in graph.edges:
        edges[edge.source].append(edge)
    targets = {edge.target for edge in graph.edges}
    roots = [name for name in nodes if name not in targets]
    for root in roots:
        pending = [(root, "  ", "  ", 0)]
        while pending:
            name, lead, margin, depth = pending.pop()
            onward, note = edges[name], _rule_count(nodes[name])
            if name in opened:
                onward, note = [], "see above"
            elif depth == _DEEPEST and onward:
                roots.append(name)
                onward, note = [], "see below"
            else:
                opened.add(name)
            yield Text.assemble((lead, "dim"), printable(name), (f" ({note})" if note else "", "dim"))
            for position, edge in enumerate(reversed(onward)):
                corner, bar = ("├", "│") if position else ("└", " ")
                label = "" if edge.label == "sequence" else f" {edge.label} ─"
                pending.append((edge.target, f"{margin}{corner}─{label} ", f"{margin}{bar}  ", depth + 1))


def _rule_count(node: Node) -> str:
    return counted(len(node.rules), "rule") if node.rules else ""


def _label(node: Node) -> list[str]:
    return [line for line in (printable(node.id), _rule_count(node)) if line]


def mermaid(graph: Graph) -> Iterator[str]:
    numbers = {node.id: number for number, node in enumerate(graph.nodes)}
    yield "flowchart TD"
    for node in graph.nodes:
        lines = ("".join(c if c.isalnum() or c in " .-/" else f"#{ord(c)};" for c in line) for line in _label(node))
        yield f'  n{numbers[node.id]}["{"<br>".join(lines)}"]'
    for edge in graph.edges:
        label = "" if edge.label == "sequence" else f"|{edge.label}|"
        yield f"  n{numbers[edge.source]} {_ARROWS[edge.label]}{label} n{numbers[edge.target]}"


def dot(graph: Graph) -> Iterator[str]:
    numbers = {node.id: number for number, node in enumerate(graph.nodes)}
    yield from ("digraph bsg {", "  node [shape=box];")
    for node in graph.nodes:
        label = "\\n".join(
            line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in _label(node)
        )
        yield f'  n{numbers[node.id]} [label="{label}"];'
    for edge in graph.edges:
        label = "" if edge.label == "sequence" else edge.label
        style = f'style={_DOT_STYLES[edge.label]}, label="{label}"'
        yield f"  n{numbers[edge.source]} -> n{numbers[edge.target]} [{style}];"
    yield "}"
