"""What Python 3 has dropped or reads differently, so that the same text is not the same code."""

import ast
import re
from collections.abc import Collection, Iterator

from modernize.languages.interfaces.definitions import dotted, last_name
from modernize.languages.interfaces.names import any_of

_BUILT_INS = any_of(
    "apply basestring buffer cmp coerce execfile file input intern long raw_input reduce reload round unichr unicode "
    "xrange StandardError bytes hash oct"
)
_ATTRIBUTES = any_of(
    "has_key iteritems iterkeys itervalues viewitems viewkeys viewvalues xreadlines func_name func_code func_defaults "
    "im_func im_self im_class getcwdu encode decode"
)
_IN_MODULES = re.compile(
    r"sys\.(maxint|exc_(type|value|clear))|os\.(popen[234]|tmpnam|tempnam)|time\.clock|cgi\.escape"
    r"|string\.(?!ascii_|digits|hexdigits|octdigits|punctuation|printable|whitespace|capwords|Template|Formatter)\w+"
    r"|itertools\.i(map|zip|filter)\w*|urllib\.(url|quote|unquote)\w*|types\.(String|Int|Long|List|Dict|Unicode)\w+"
    r"|collections\.(Mutable\w+|Mapping|Sequence|Iterable|Callable)|base64\.\w+|hashlib\.\w+"
)
_MODULES = any_of(
    "BaseHTTPServer ConfigParser Cookie HTMLParser Queue SimpleHTTPServer SocketServer StringIO Tkinter UserDict "
    "UserList UserString __builtin__ anydbm cPickle cStringIO commands cookielib copy_reg exceptions htmlentitydefs "
    "httplib md5 mimetools new rfc822 sets sgmllib sha thread urllib2 urlparse xmlrpclib"
)
_SUCCESSORS = {
    "__nonzero__": "__bool__",
    "__div__": "__truediv__",
    "__rdiv__": "__rtruediv__",
    "__idiv__": "__itruediv__",
    "__unicode__": "__str__",
    "__cmp__": "__lt__",
    "__eq__": "__hash__",
    "next": "__next__",
    **dict.fromkeys(("__getslice__", "__setslice__", "__delslice__", "__coerce__", "__hex__", "__oct__"), ""),
}
"""Each method of Python 2, and the one without which it does something else in Python 3."""
_ONCE_LISTS = any_of("map filter zip range .keys .values .items")
_TAKE_ANY_ITERABLE = any_of("list tuple set frozenset dict sorted sum min max any all enumerate join extend")


def names_bound_in(body: list[ast.stmt]) -> set[str]:
    """What a module or a class defines, assigns or imports, also under a condition."""
    names: set[str] = set()
    pending: list[ast.AST] = list(body)
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.alias(name=name, asname=other):
                names.add(other or name)
            case ast.Assign(targets=targets):
                names.update(map(dotted, targets))
            case _:
                pending += ast.iter_child_nodes(node)
    return names


def dropped_imports(body: list[ast.stmt], own_modules: Collection[str]) -> set[str]:
    """The modules that only Python 2 has, and that these statements import whatever happens."""
    names = {alias.name for node in body if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module or "" for node in body if isinstance(node, ast.ImportFrom) and not node.level}
    return {f"import {name}" for name in names & _MODULES if name not in own_modules}


def is_outdated_method(name: str, beside: Collection[str]) -> bool:
    """`beside` are the other names of its class."""
    if name == "next" and "__iter__" not in beside:
        return False
    return name in _SUCCESSORS and _SUCCESSORS[name] not in beside


def changed_in_python_3(
    tree: ast.AST, bound: Collection[str], futures: Collection[str], *, is_port: bool
) -> Iterator[str]:
    """`bound` are the names that hide built-in ones, and `futures` what the file imports from `__future__`."""
    iterated = {part for node in ast.walk(tree) for part in _only_iterated(node)}
    for node in ast.walk(tree):
        match node:
            case (
                ast.BinOp(left=left, op=ast.Div(), right=right) | ast.AugAssign(target=left, op=ast.Div(), value=right)
            ):
                if "division" not in futures and not _is_float(left) and not _is_float(right):
                    yield "/"
            case ast.Name(id=name) if name == "__metaclass__" or (name in _BUILT_INS and name not in bound):
                yield name
            case ast.Attribute(attr=name) if name in _ATTRIBUTES:
                yield f".{name}"
            case ast.Attribute(value=ast.Name(id=module)) if module in bound and _IN_MODULES.fullmatch(dotted(node)):
                yield dotted(node)
            case ast.Call(func=callee, args=arguments, keywords=keywords):
                name = dotted(callee) if isinstance(callee, ast.Name) else f".{last_name(callee)}"
                takes_cmp = len(arguments) > (name == "sorted") or any(each.arg == "cmp" for each in keywords)
                is_lazy = name in _ONCE_LISTS and name not in bound and node not in iterated
                if is_lazy or (name in ("sorted", ".sort") and takes_cmp) or (name == ".next" and not arguments):
                    yield f"{name}()"
                if name == "print" and "print_function" not in futures:
                    # Python 2 reads `print(a, b)` as one tuple, and Python 3 as two arguments.
                    yield from _ways_to_print(arguments, is_port=is_port)


def _ways_to_print(arguments: list[ast.expr], *, is_port: bool) -> list[str]:
    is_one_tuple = len(arguments) == 1 and isinstance(arguments[0], ast.Tuple)
    return ["print(a, b)"] if (len(arguments) != 1 if is_port else is_one_tuple) else []


def _only_iterated(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.For(iter=source) | ast.comprehension(iter=source):
            return [source]
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=containers):
            return containers
        case ast.Call(func=callee, args=arguments) if last_name(callee) in _TAKE_ANY_ITERABLE:
            return arguments
    return []


def _is_float(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=float()) | ast.Call(func=ast.Name(id="float" | "Decimal")):
            return True
        case ast.BinOp(left=left, right=right):
            return any(_is_float(each) for each in (left, right) if not isinstance(each, ast.BinOp))
    return False
