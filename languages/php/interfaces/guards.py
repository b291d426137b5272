"""The code that runs only after a test of PHP's version, and so may use what an older PHP lacks."""

from modernize.languages.php.syntax.nodes import Declarator, FunctionSyntax, PhpNode

_VERSION_NAMES = ("php_version", "php_version_id", "php_major_version", "php_minor_version", "phpversion")


def behind_version_tests(nodes: list[PhpNode]) -> set[PhpNode]:
    """`nodes` are all of a side's, parents first. Which way a test goes is not read: both branches count."""
    direct = _mentioning(nodes, set(_VERSION_NAMES))
    flags = {_flag_set_by(node, direct) for node in nodes} - {""}
    tests = _mentioning(nodes, {*_VERSION_NAMES, *flags})
    guarded: set[PhpNode] = set()
    for node in nodes:
        if node in guarded:
            guarded.update(node.parts)
        elif _is_choice(node) and node.parts[0] in tests:
            guarded.update(node.parts[1:])
        elif node.kind == "block":
            for at, statement in enumerate(node.parts):
                if statement.kind == "if" and statement.parts[0] in tests and any(map(_leaves, statement.parts[1:])):
                    guarded.update(node.parts[at + 1 :])
                    break
    return guarded


def _mentioning(nodes: list[PhpNode], names: set[str]) -> set[PhpNode]:
    found: set[PhpNode] = set()
    for node in reversed(nodes):
        is_named = node.kind in ("name", "variable") and node.text.lstrip("\\") in names
        # With an argument, `phpversion` gives an extension's version.
        is_of_extension = node.called == "phpversion" and len(node.parts) > 1
        if is_named or (not is_of_extension and not found.isdisjoint(node.parts)):
            found.add(node)
    return found


def _flag_set_by(node: PhpNode, tests: set[PhpNode]) -> str:
    """The variable, constant or function that it makes stand for a test."""
    match node:
        case PhpNode(kind="assign", parts=[PhpNode(kind="variable", text=name), value]) if value in tests:
            return name
        case PhpNode(kind="call", parts=[_, name_given, value]) if node.called == "define" and value in tests:
            return name_given.text[1:-1].lower()
        case Declarator() if node.value in tests:
            return node.text
        case FunctionSyntax(parts=[PhpNode(parts=[only])]) if only.is_("statement", "return") and only in tests:
            return node.text
    return ""


def _is_choice(node: PhpNode) -> bool:
    return node.kind in ("if", "ternary", "elvis", "switch") or node.is_("binary", "&&", "||")


def _leaves(branch: PhpNode) -> bool:
    """`exit` and `throw` do not count: code that refuses an older PHP does need the newer one."""
    last = branch.parts[-1] if branch.kind == "block" and branch.parts else branch
    return last.is_("statement", "return", "continue", "break")
