"""What the library of Python 3 has and that of Python 2.7 lacks."""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

_NAMES = re.compile(
    r"""(configparser|queue|socketserver|tkinter|secrets|zoneinfo|tomllib|graphlib|lzma|reprlib|contextvars|html|http
    |xmlrpc|urllib\.(parse|request|error)|collections\.(abc|ChainMap|UserDict)|unittest\.mock
    |sys\.(std(in|out|err)\.(buffer|reconfigure|detach)|intern|set_int_max_str_digits)
    |math\.(gcd|lcm|isqrt|inf|nan|tau|comb|perm|prod|dist|log2|isclose|isfinite)
    |functools\.(lru_cache|cache|cached_property|singledispatch|partialmethod)
    |itertools\.(accumulate|zip_longest|filterfalse|pairwise|batched)
    |contextlib\.(suppress|redirect_stdout|ExitStack|nullcontext)
    |datetime\.(timezone|UTC|(date|datetime|time)\.fromisoformat)|time\.(perf_counter|monotonic|time_ns)
    |os\.(scandir|replace|fsencode|fsdecode|fspath|cpu_count)|subprocess\.(run|DEVNULL)|shutil\.which|shlex\.quote
    |json\.JSONDecodeError|re\.(fullmatch|ASCII)|random\.choices|textwrap\.(indent|shorten)|abc\.ABC
    |types\.SimpleNamespace|tempfile\.TemporaryDirectory|base64\.(en|de)codebytes)(\..*)?""",
    re.VERBOSE,
)
_BUILT_IN = re.compile(
    r"(FileNotFound|FileExists|IsADirectory|Permission|BrokenPipe|Recursion|ModuleNotFound)Error"
    r"|int\.from_bytes|(str|bytes)\.maketrans|bytes\.fromhex"
)
_METHODS = {"casefold", "removeprefix", "removesuffix", "isascii", "isidentifier", "isprintable", "format_map"}
_KEYWORDS = {"open": {"encoding", "errors"}, "min": {"default"}, "max": {"default"}}
_PROVIDES_FOR_BOTH = re.compile(
    r"\bsys\.(?:hex)?version|\bversion_info\b|\b(?:six|PY[23])\b|\bhasattr\((?:sys|os|math|time)\b"
    r"|\bexcept\b.*\b(?:Import|Attribute|Name)Error\b"
)


def needs_library_of_3(modules: Mapping[str, ast.Module], source: str) -> bool:
    """Code that asks what it runs on may use either library, and a name of its own is no sign."""
    if _PROVIDES_FOR_BOTH.search(source):
        return False
    own = {part for file in modules for part in PurePosixPath(file).with_suffix("").parts}
    trees = [list(ast.walk(module)) for module in modules.values()]
    own.update(name for nodes in trees for name in _names_defined(nodes))
    return any(_has_sign(nodes, own) for nodes in trees)


def _names_defined(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                yield name


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[str, str]]:
    """Each name as the code spells it, and in full."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((each.asname or each.name, each.name) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from ((each.asname or each.name, f"{module}.{each.name}") for each in node.names)


def _dotted(node: ast.AST) -> list[str]:
    attributes = []
    while isinstance(node, ast.Attribute):
        attributes.append(node.attr)
        node = node.value
    return [node.id, *reversed(attributes)] if isinstance(node, ast.Name) else []


def _has_sign(nodes: list[ast.AST], own: set[str]) -> bool:
    imported = dict(_imports(nodes))
    from_modules, built_in = set(imported.values()), set()
    for first, *rest in filter(None, map(_dotted, nodes)):
        if first in imported:
            from_modules.add(".".join([imported[first], *rest]))
        elif first not in own:
            built_in.add(".".join([first, *rest]))
    if any(_NAMES.fullmatch(name) and name.partition(".")[0] not in own for name in from_modules):
        return True
    for node in nodes:
        match node:
            case ast.Call(func=ast.Attribute(attr=method)) if method in _METHODS and method not in own:
                return True
            case ast.Call(func=ast.Name(id=name), keywords=keywords) if name in built_in and name in _KEYWORDS:
                if any(each.arg in _KEYWORDS[name] for each in keywords):
                    return True
    return any(map(_BUILT_IN.fullmatch, built_in))
