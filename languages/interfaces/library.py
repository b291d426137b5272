"""What the operators and the usual functions of Python and PHP tell about their operands."""

import ast
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from modernize.languages.interfaces.encoded_texts import HEXADECIMAL, OF_DECODERS, date_pattern
from modernize.languages.interfaces.file_paths import concatenated, joined_path
from modernize.languages.interfaces.shapes import CHECKED, MAY_BE_NULL, NUMBERS, Kind, Shape, kind_of


@dataclass
class LibraryCall:
    """A call, with the shapes of its arguments. `apply` runs an argument that is a callback."""

    name: str
    """A method's has a dot in front, and its receiver is the first argument."""
    arguments: list[Shape]
    named: dict[str, Shape]
    apply: Callable[[Shape, Sequence[Shape]], Shape]

    def argument(self, index: int, keyword: str = "") -> Shape:
        return self.arguments[index] if index < len(self.arguments) else self.named.get(keyword) or Shape()


def _table(*rows: tuple[str, str, str]) -> dict[str, tuple[list[str], str]]:
    return {name: (uses.split(","), result) for names, uses, result in rows for name in names.split()}


# The uses of each argument, joined by `+`. Then the result: `same` as the first argument, or its kind.
_SIMPLE = _table(
    ("int long intval", "integer", "same"),
    ("float floatval", "float", "same"),
    ("abs floor ceil .quantize", "number", "same"),
    ("is_numeric", CHECKED, "boolean"),
    (".isdigit .isdecimal .isnumeric ctype_digit", f"text+in part+{CHECKED}", "boolean"),
    ("round number_format", "number,integer", "same"),
    ("range xrange divmod intdiv pow sqrt", "integer,integer,integer", "integers"),
    ("str unicode strval repr print echo concat h htmlspecialchars htmlentities", "shown,shown,shown,shown", "string"),
    ("bool boolval empty", "truth", "boolean"),
    ("isset is_null", f"tested+{MAY_BE_NULL}", "boolean"),
    ("??", MAY_BE_NULL, "same"),
    (".strip .lstrip .rstrip .upper .lower .title .capitalize .casefold .encode .decode", "text", "same"),
    ("trim ltrim rtrim chop strtoupper strtolower ucfirst ucwords stripslashes mb_strtoupper", "text", "same"),
    ("mb_strtolower strip_tags addslashes nl2br urlencode rawurlencode utf8_encode utf8_decode", "text", "same"),
    (".replace .translate strtr", "text+in part", "same"),
    (".ljust .rjust .center .zfill str_pad wordwrap strrev md5 crc32 ord", "text", "string"),
    ("substr mb_substr str_split .partition .rpartition", "text+in part,integer,integer", "string"),
    (".startswith .endswith .find .rfind strpos stripos strrpos strstr", "text+in part,text", "integer"),
    ("str_starts_with str_ends_with str_contains strcmp strcasecmp strncmp", "text+in part,text", "integer"),
    (".isalpha .isalnum .isupper .islower ctype_alpha ctype_alnum", "text+in part", "boolean"),
    ("str_replace preg_replace sub", "text,text,text+in part", "string"),
    ("preg_match preg_match_all preg_split ereg eregi match search findall fullmatch", "text,text+in part", ""),
    (".match .search .findall .fullmatch", ",text+in part", ""),
    (".sub", ",,text+in part", "string"),
    ("date datetime checkdate", "integer+in a date,integer+in a date,integer+in a date", ""),
    ("mktime gmmktime", ",,,integer+in a date,integer+in a date,integer+in a date", ""),
    ("str_repeat", "text,integer", "string"),
    ("mysql_real_escape_string mysql_escape_string sqlite_escape_string pg_escape_string", "shown", "same"),
    ("list tuple set frozenset iter reversed array_reverse array_values array_unique array_slice", "list", "same"),
    ("sort rsort asort arsort ksort shuffle array_merge .reverse .toList .toArray deepcopy", "list", "same"),
    ("count sizeof", "list", "integer"),
    ("dict copy .copy jsonify compile", "", "same"),
    ("array_keys .keys .iterkeys", "map", "strings"),
    (".isEmpty", "list+result set", "boolean"),
    (".count", "sized+result set", "integer"),
)
_KINDS: dict[str, Kind] = {"string": "string", "integer": "integer", "boolean": "boolean"}
_WITH_ITEMS = {"sum": "number", "array_sum": "number", "any": "truth", "all": "truth"}
_ONE_ITEM = {".pop", ".first", ".last", "array_shift", "array_pop", "reset", "end", "current", "next"}
_OF_A_RESULT_SET = {".first", ".last", ".filter", ".reject", ".sortBy", ".groupBy", ".map", ".each"}
_MATCHERS = {"preg_match", "ereg", "eregi", "match", "search", "fullmatch"}
_LONGEST_OUTLINE = 2000
"""Enough for an SQL statement. Without a limit, a text that is joined to itself would double each time."""
_FORMAT_CODE = re.compile(r"%(?:\(\w+\))?[-+ #0']*(\*|\d*)(?:\.\d+)?([a-zA-Z%])")


def element_of(source: Shape) -> Shape:
    if not source.is_input and not source.items and source.values:
        return Shape(declared=kind_of(source.values[0]))
    return Shape(declared="string") if "map" in source.uses else source.item()


def subscript(whole: Shape, key: Shape) -> Shape:
    if isinstance(key.constant, str):
        return whole.field(key.constant)
    if type(key.constant) is int:
        return whole.used_as("in part").position(key.constant)
    if not whole.is_input and whole.declared == "object":
        _look_for(key.used_as("key"), whole)
    elif whole.is_input and key.kind == "string":
        whole.used_as("map")
    elif whole.kind == "array":
        key.used_as("integer")
    return whole.item()


def _look_for(wanted: Shape, container: Shape) -> None:
    if container.is_input and isinstance(wanted.constant, str):
        container.used_as("in part").peers.append(wanted)
    elif isinstance(container.constant, str):
        for letter in container.constant[:20]:
            wanted.compared_with(Shape.of(letter))
    elif container.values and not container.is_input:
        for value in container.values:
            wanted.compared_with(Shape.of(value))
    elif container.is_input and "map" not in container.uses and not container.fields:
        container.item().compared_with(wanted)


def joined(parts: Sequence[Shape]) -> Shape:
    made = Shape(declared="string")
    for part in parts:
        is_fixed = isinstance(part.used_as("shown").constant, str)
        made.outline = (made.outline + (part.constant if is_fixed else part.outline or "?"))[:_LONGEST_OUTLINE]
        made.embedded = (made.embedded + ([] if is_fixed else part.embedded or [part]))[:_LONGEST_OUTLINE]
    return concatenated(made, list(parts))


def _formatted(template: str, values: Sequence[Shape]) -> Shape:
    codes = [
        code for width, kind in _FORMAT_CODE.findall(template) if kind != "%" for code in "d" * (width == "*") + kind
    ]
    for code, value in zip(codes, values, strict=False):
        value.used_as("number" if code in "diuxfFeEg" else "shown")
    made, fixed = Shape(declared="string", outline=template, embedded=list(values)), template.split("%s")
    if len(fixed) != len(values) + 1:
        return made
    parts = [part for value, text in zip(values, fixed[1:], strict=True) for part in (value, Shape.of(text))]
    return concatenated(made, [Shape.of(fixed[0]), *parts])


def operate(sign: ast.AST, left: Shape, right: Shape) -> Shape:
    if isinstance(sign, ast.In | ast.NotIn):
        _look_for(left.used_as("looked for"), right)
    elif isinstance(sign, ast.cmpop):
        for one, other in ((left, right), (right, left)):
            one.compared_with(other)
            if isinstance(sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                one.used_as("ordered")
        if right.constant == 0 and isinstance(sign, ast.Lt | ast.LtE | ast.GtE):
            left.used_as("below zero")
    elif isinstance(sign, ast.Mod) and isinstance(left.constant, str):
        return _formatted(left.constant, right.spread())
    elif isinstance(sign, ast.Div) and "path" in left.uses:
        return joined_path([left, right]).used_as("path")
    elif not (isinstance(sign, ast.Add | ast.Mult) and {left.kind, right.kind} & {"string", "array"}):
        return _arithmetic(left, right)
    elif isinstance(sign, ast.Add):
        kind = left if left.kind in ("string", "array") else right
        for each in (left, right):
            each.used_as("text" if kind.kind == "string" else "list")
        return concatenated(Shape(declared=kind.kind, items=left.items or right.items), [left, right])
    return Shape()


def _arithmetic(left: Shape, right: Shape) -> Shape:
    kinds = {left.declared, right.declared}
    for each in (left, right):
        each.used_as("number")
        if "number" in kinds:
            each.used_as("with float")
    if right.constant == 0:
        return left
    return Shape(declared=next((kind for kind in ("decimal", "number") if kind in kinds), "integer"))


def _made_list(items: Shape) -> Shape:
    return Shape(declared="array", items=items)


def _pairs(*parts: Shape) -> Shape:
    return _made_list(Shape(positions=dict(enumerate(parts))))


def _note_pattern(call: LibraryCall) -> None:
    pattern, subject = call.argument(0).constant, call.argument(1)
    if isinstance(pattern, str) and call.name.lstrip(".") in _MATCHERS:
        subject.patterns.append(pattern[1 : pattern.rfind(pattern[:1])] if call.name == "preg_match" else pattern)


def call_library(call: LibraryCall) -> Shape:
    first = call.argument(0)
    _note_pattern(call)
    if decoded := _decoded(call):
        return decoded
    if call.name in _SIMPLE:
        uses, result = _SIMPLE[call.name]
        for argument, use in zip(call.arguments, uses, strict=False):
            argument.used_as(*filter(None, use.split("+")))
        is_from_zero = len(call.arguments) == 1 or (len(call.arguments) == 2 and first.constant == 0)
        if call.name in ("range", "xrange") and is_from_zero:
            return Shape(declared="array", items=Shape(declared="integer"), counter=call.arguments[-1])
        if result in ("integers", "strings"):
            return _made_list(Shape(declared="integer" if result == "integers" else "string"))
        return first if result == "same" else Shape(declared=_KINDS.get(result, ""))
    if call.name in _WITH_ITEMS:
        element_of(first).used_as(_WITH_ITEMS[call.name])
        return Shape(declared="integer")
    if call.name in _OF_A_RESULT_SET:
        first.used_as("result set")
    if call.name in _ONE_ITEM:
        return first.item()
    if shape := _of_text(call) or _of_collections(call) or _with_callback(call):
        return shape
    if call.name.startswith("."):
        first.used_as("opaque")
    else:
        first.used_as("passed on")
    return Shape()


def _decoded(call: LibraryCall) -> Shape | None:
    """For a function that takes a text in some encoding."""
    text, setting = call.argument(0), call.argument(1).constant
    if call.name in ("loads", "json_decode"):
        return text.decoded()
    if call.name in ("int", "long", "intval") and setting == 16:
        pattern, made = HEXADECIMAL, Shape(declared="integer")
    elif call.name == "strptime" and isinstance(setting, str) and setting != "%Y-%m-%d":
        pattern, made = date_pattern(setting) or "", Shape()
    elif call.name in OF_DECODERS:
        pattern, made = OF_DECODERS[call.name], Shape()
    else:
        return None
    text.used_as("text", "in part").patterns.append(pattern)
    return made


def _of_text(call: LibraryCall) -> Shape | None:
    first, second = call.argument(0), call.argument(1)
    match call.name:
        case "len" | "strlen" | "mb_strlen":
            length = Shape(declared="integer")
            first.used_as("sized" if call.name == "len" else "text").lengths.append(length)
            return length
        case ".split" | ".rsplit" if isinstance(second.constant, str) or len(call.arguments) == 1:
            return first.split(second.constant if len(call.arguments) > 1 else " ")
        case "explode" | "split" if isinstance(first.constant, str):
            return second.split(first.constant)
        case "join" if isinstance(call.arguments[-1:] and call.arguments[-1].constant, str):
            return joined_path(call.arguments)
        case "path.join":
            return joined_path(call.arguments)
        case ".join" | "implode" | "join":
            element_of(second).used_as("text" if call.name == ".join" else "shown")
            return Shape(declared="string")
        case ".format":
            for each in (*call.arguments[1:], *call.named.values()):
                each.used_as("shown")
            return Shape(declared="string")
        case "sprintf" | "printf":
            return _formatted(str(first.constant), call.arguments[1:])
        case "strtotime" | "fromisoformat" | "date_create" | "DateTime" | "DateTimeImmutable":
            (first.embedded[0] if re.match(r"\?( |$)", first.outline) else first).used_as("date")
            return Shape()
        case "strptime":
            first.used_as("date" if second.constant == "%Y-%m-%d" else "text")
            return Shape()
        case "Decimal":
            with suppress(InvalidOperation):
                return Shape.of(Decimal(str(first.constant))) if first.is_constant else first.used_as("decimal")
    return None


def _of_collections(call: LibraryCall) -> Shape | None:
    first, second = call.argument(0), call.argument(1)
    match call.name:
        case ".get" | ".setdefault":
            if not first.is_input and not first.items and call.name == ".setdefault":
                first.items = call.argument(2)
            if first.is_input and not second.is_constant:
                first.used_as("map")
            found = subscript(first, second)
            second.used_as("looked for")
            found.peers += call.arguments[2:3]
            found.has_fallback |= len(call.arguments) > 2
            return found
        case ".has_key" | "array_key_exists":
            table, key = (first, second) if call.name == ".has_key" else (second, first)
            subscript(table, key.used_as("looked for"))
            return Shape(declared="boolean")
        case "in_array" | "array_search":
            _look_for(first.used_as("looked for"), second)
            return Shape(declared="boolean")
        case ".items" | ".iteritems":
            return _pairs(Shape(declared="string"), first.used_as("map").item())
        case ".values" | ".itervalues":
            return _made_list(first.used_as("map").item())
        case "each":
            return Shape(positions={0: Shape(), 1: element_of(first)})
        case "fromkeys" | "array_fill_keys":
            return Shape(declared="object", values=first.values, items=second)
        case "enumerate":
            return _pairs(Shape(), element_of(first))
        case "zip" | "izip":
            return _pairs(*map(element_of, call.arguments))
        case ".append" | ".add" | ".insert" | ".extend" | "array_push":
            added = element_of(second) if call.name == ".extend" else call.arguments[-1]
            first.used_as("list").items = first.items or (None if first.is_input else added)
            return Shape()
        case ".extract" | "array_column" if isinstance(second.constant, str):
            if call.name == ".extract":
                first.used_as("result set")
            return _made_list(first.item().field(second.constant))
        case "cmp" | "min" | "max" if len(call.arguments) > 1:
            for each in call.arguments:
                each.used_as("ordered").peers += [other for other in call.arguments if other is not each]
            if first.is_input and call.name != "cmp":
                return first
            return Shape(declared=first.kind if first.kind in NUMBERS else "")
    return None


def _with_callback(call: LibraryCall) -> Shape | None:
    first, second = call.argument(0), call.argument(1)
    match call.name:
        case "sorted" | ".sort" | "usort" | "uasort" | "min" | "max" | "groupby":
            item = element_of(first.used_as("list"))
            call.apply(call.argument(1, "cmp"), [item, item])
            (call.apply(call.named["key"], [item]) if "key" in call.named else item).used_as("ordered")
            if call.name == "groupby":
                return _pairs(Shape(), first)
            return item if call.name in ("min", "max") else first
        case "map" | "imap" | "array_map":
            return _made_list(call.apply(first, [element_of(each) for each in call.arguments[1:]]))
        case "filter" | "ifilter":
            call.apply(first, [element_of(second)])
            return second
        case "reduce":
            return call.apply(first, [call.argument(2), element_of(second)])
        case "array_reduce":
            return call.apply(second, [call.argument(2), element_of(first)])
        case "array_filter" | ".filter" | ".reject" | ".sortBy" | ".groupBy" | ".map" | ".each":
            made = call.apply(second, [element_of(first)])
            if call.name == ".map":
                return _made_list(made)
            return _made_list(first) if call.name == ".groupBy" else first
    return None
