"""How a caller comes to run each special method. In a pattern, `hole` 0 is the instance and the rest its arguments."""

from modernize.formats.scripts import NONE, Term, call

_ITSELF, _FIRST, _SECOND = (Term("hole", number) for number in range(3))
_ARITHMETIC = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "div": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "lshift": "<<",
    "rshift": ">>",
    "and": "&",
    "or": "|",
    "xor": "^",
    "matmul": "@",
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "cmp": "<"}
_BUILT_INS = ("len", "str", "repr", "bool", "int", "float", "abs", "bytes", "next", "reversed", "round", "iter")
_SLICE = Term("index", None, (_ITSELF, Term("slice", None, (_FIRST, _SECOND, NONE))))
_ITEM = Term("index", None, (_ITSELF, _FIRST))

PATTERNS: dict[str, Term] = {
    **{name: Term("operator", sign, (_ITSELF, _FIRST)) for name, sign in (_ARITHMETIC | _COMPARISONS).items()},
    **{f"r{name}": Term("operator", sign, (_FIRST, _ITSELF)) for name, sign in _ARITHMETIC.items()},
    **{f"i{name}": call(f"operator:i{name}", _ITSELF, _FIRST) for name in _ARITHMETIC if name != "div"},
    **{name: Term("operator", sign, (_ITSELF,)) for name, sign in (("neg", "-"), ("pos", "+"), ("invert", "~"))},
    **{name: call(f":{name}", _ITSELF) for name in _BUILT_INS},
    **dict.fromkeys(("deepcopy", "getstate", "setstate", "reduce", "reduce_ex"), call("copy:deepcopy", _ITSELF)),
    "copy": call("copy:copy", _ITSELF),
    "nonzero": call(":bool", _ITSELF),
    "index": call("operator:index", _ITSELF),
    "format": call(":format", _ITSELF, _FIRST),
    "unicode": Term("source", "u'%s' % ({0},)", (_ITSELF,)),
    "hash": call(":len", Term("set", None, (_ITSELF, call("copy:copy", _ITSELF)))),
    "contains": Term("operator", "in", (_FIRST, _ITSELF)),
    "getitem": _ITEM,
    "setitem": Term("assign", None, (_ITEM, _SECOND)),
    "delitem": Term("delete", None, (_ITEM,)),
    "getslice": _SLICE,
    "delslice": Term("delete", None, (_SLICE,)),
    "exit": call(Term("member", "__exit__", (_ITSELF,)), NONE, NONE, NONE),
}
"""By the method's name without its underscores."""
CALLED_BY_NAME = ("enter", "call")
TAKE_THEIR_LIKE = frozenset(_COMPARISONS)
