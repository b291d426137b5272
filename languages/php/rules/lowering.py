"""Lowers PHP's syntax tree to the one that the scripting languages share.

A variable's name keeps its `$`. The name of a function, a class, a method or a constant is in lower case.
"""

from itertools import count

from modernize.languages.php.rules.operators import LARGEST_EXACT, LARGEST_INT
from modernize.languages.php.syntax.lexer import LexerSettings
from modernize.languages.php.syntax.nodes import (
    NAMED_VALUES,
    CatchSyntax,
    ClassSyntax,
    DeclarationSyntax,
    ForSyntax,
    FunctionSyntax,
    PhpNode,
    last_name,
)
from modernize.languages.php.syntax.parser import parse
from modernize.languages.php.syntax.strings import pieces_of, readable
from modernize.languages.symbolic.analysis import LONGEST_EXCERPT, Lines, excerpt
from modernize.languages.symbolic.scripts import floats, tree
from modernize.languages.symbolic.scripts.tree import ScriptNode
from modernize.languages.symbolic.terms import NONE, ONE, TRUE, const, unknown

STATIC = "static "
"""Starts the name of a class's constant or static property, among the assignments of its body."""
_KNOWN_CONSTANTS = NAMED_VALUES | {"php_eol": "\n", "directory_separator": "/"}
_SCALARS = ("int", "float", "string", "bool")
"""The types to which PHP converts an argument or a result, in the order in which it tries them."""


def _text(latin: str) -> ScriptNode:
    try:
        return tree.FixedValue(const(latin.encode("latin-1").decode()))
    except UnicodeDecodeError:
        return tree.FixedValue(unknown("text"))


def _number(source: PhpNode) -> ScriptNode:
    value = source.number
    if isinstance(value, float):
        return tree.FixedValue(floats.literal(value))
    limit = LARGEST_INT if source.text[0] == "0" else LARGEST_EXACT
    return tree.FixedValue(const(value) if value is not None and value < limit else unknown("number"))


def _words(source: PhpNode) -> str:
    text = source.source[source.start : min(source.end, source.start + 4 * LONGEST_EXCERPT)]
    return excerpt(readable(text)).removesuffix(";")


def _converted(value: ScriptNode, types: tuple[str, ...]) -> ScriptNode:
    scalar = next((each for each in _SCALARS if each in types), None)
    return tree.ScriptOperation(f"as {scalar}", [value]) if scalar else value


class Lowering:
    """Lowers one file, whose place in the sandbox is `mounted`. Raises PhpSyntaxError."""

    def __init__(self, path: str, mounted: str, content: bytes, dialect: LexerSettings) -> None:
        self._path, self._dialect = path, dialect
        self._constants = _KNOWN_CONSTANTS | {"__file__": mounted, "__dir__": mounted.rpartition("/")[0]}
        self._parsed = parse(content.decode("latin-1"), dialect)
        self._temporaries = (f"$<{number}>" for number in count())
        self._printed: set[int] = set()
        self._owner = ""
        self._result_types: tuple[str, ...] = ()
        self._function = self.file = tree.ScriptFunction("", [], tree.Block([]), lines=self._lines(self._parsed.tree))
        self.file.body = tree.Block([tree.Print(_text(self._parsed.opening_text)), self._body(self._parsed.tree)])

    def _lines(self, first: PhpNode, last: PhpNode | None = None) -> Lines | None:
        """None inside a string, where offsets are not those of the file."""
        return Lines(self._path, *self._parsed.lines(first, last)) if first.source is self._parsed.source else None

    def _with_words(self, source: PhpNode) -> ScriptNode:
        node = self._expression(source)
        node.text = _words(source.bare())
        return node

    def _body(self, source: PhpNode) -> tree.Block:
        parts: list[ScriptNode] = []
        for statement in source.parts if source.kind == "block" else [source]:
            parts.append(self._statement(statement))
            # The text between `?>` and the next tag is printed by the block in which that tag stands.
            text = self._parsed.page_text(statement.end) if source.kind == "block" else ""
            if text.strip() and statement.end not in self._printed:
                self._printed.add(statement.end)
                parts.append(tree.Print(_text(text), text=f"print {excerpt(readable(text))}"))
        return tree.Block(parts)

    def _statement(self, source: PhpNode) -> ScriptNode:
        match source:
            case PhpNode(kind="block"):
                return self._body(source)
            case PhpNode(kind="if"):
                return self._if(source)
            case PhpNode(kind="switch", parts=[subject, *cases]):
                arms = [*map(self._case, cases)]
                return tree.Switch(self._with_words(subject), arms)
            case PhpNode(kind="loop" | "endless"):
                return self._each_call(source) or self._loop(source)
            case PhpNode(kind="foreach"):
                return self._each(source)
            case PhpNode(kind="try", parts=[body, *others]):
                handlers = [self._handler(each) for each in others if isinstance(each, CatchSyntax)]
                final = self._body(others[-1]) if others[len(handlers) :] else None
                return tree.Try(self._body(body), handlers, None, final)
            case PhpNode(kind="declare" | "namespace", parts=[body]):
                return self._statement(body)
            case FunctionSyntax() | ClassSyntax():
                return self._expression(source)
            case DeclarationSyntax(kind="const", names=names):
                return tree.Block([self._initial(each.text, each.value) for each in names])
            case DeclarationSyntax(names=names):
                variables = self._function.shared if source.kind == "global" else self._function.unfollowed
                variables.update(each.text for each in names)
                return tree.Block([])
        node = self._simple(source)
        node.text, node.lines = _words(source), self._lines(source)
        return node

    def _initial(self, name: str, value: PhpNode | None) -> ScriptNode:
        return tree.Assign([tree.Name(name)], self._expression(value) if value else tree.FixedValue(NONE))

    def _simple(self, source: PhpNode) -> ScriptNode:
        parts = source.parts
        match source.text:
            case "print" if parts[0].is_("unary", "print"):
                return tree.Print(tree.ScriptOperation("concat", [self._with_words(parts[0].parts[0])]))
            case "echo":
                return tree.Print(tree.ScriptOperation("concat", [*map(self._expression, parts)]))
            case "return":
                value = self._expression(parts[0]) if parts else tree.FixedValue(NONE)
                return tree.Return(_converted(value, self._result_types))
            case "break" | "continue" if all(each.bare().text.isdigit() for each in parts):
                levels = int(parts[0].bare().number or 1) if parts else 1
                return tree.Jump("break" if source.text == "break" else "continue", levels)
        if source.kind == "goto" or source.text in ("break", "continue"):
            return tree.Unfollowed([], changes_anything=True)
        return self._expression(parts[0]) if len(parts) == 1 else tree.Block([*map(self._expression, parts)])

    def _case(self, source: PhpNode) -> tree.ChoiceArm:
        body, *labels = source.parts
        return tree.ChoiceArm(
            self._with_words(labels[0]) if labels else None, self._body(body), lines=self._lines(source)
        )

    def _if(self, source: PhpNode) -> tree.If:
        arms = []
        while True:
            test, then, *others = source.parts
            arms.append(tree.ChoiceArm(self._with_words(test), self._body(then), lines=self._lines(source, then)))
            if not others or others[0].kind != "if":
                break
            source = others[0]
        return tree.If([*arms, *(tree.ChoiceArm(None, self._body(each), lines=self._lines(each)) for each in others)])

    def _each_call(self, loop: PhpNode) -> ScriptNode | None:
        """`while (list($key, $value) = each($array))`, which is PHP 4's way to write `foreach`."""
        if loop.text != "while" or not loop.parts[0].is_("assign", "="):
            return None
        target, call = loop.parts[0].parts
        names = [*(target.items or ()), *call.parts[1:]]
        if call.called != "each" or len(names) != 3 or any(each.kind not in ("variable", "skipped") for each in names):
            return None
        key, value, subject = map(self._target, names)
        return tree.EachLoop(subject, value, self._body(loop.parts[1]), key, text=f"go through {subject.text}")

    def _loop(self, source: PhpNode) -> ScriptNode:
        if isinstance(source, ForSyntax):
            first, tests, steps, body = source.first, source.tests, source.steps, source.body
        else:
            first, tests, steps, body = [], source.parts[:1], [], source.parts[1]
        test = self._with_words(tests[-1]) if tests else tree.FixedValue(TRUE)
        if tests[:-1]:
            test = tree.Block([*map(self._expression, tests[:-1]), test], text=test.text)
        before, step = [*map(self._expression, first)], tree.Block([*map(self._expression, steps)])
        loop = tree.Loop(test, self._body(body), step, None, source.text == "do", lines=self._lines(source))
        loop.text = f"repeat while {test.text or 'true'}"
        return tree.Block([*before, loop])

    def _each(self, source: PhpNode) -> ScriptNode:
        subject, body, target = source.parts
        key, value = target.entry
        if value.is_("unary", "&"):
            self._unfollow(subject)
        words, loop = f"go through {_words(subject)}", self._body(body)
        key_target = self._target(key) if key else None
        return tree.EachLoop(self._expression(subject), self._target(value), loop, key_target, text=words)

    def _handler(self, source: CatchSyntax) -> tree.Handler:
        body = self._body(source.parts[0])
        if source.variable:
            body.parts.insert(0, tree.Assign([tree.Name(source.variable)], tree.FixedValue(unknown())))
        root = "Throwable" if self._dialect.version >= (7, 0) else "Exception"
        names = None if root in source.classes else source.classes
        return tree.Handler(names, body, text=" or ".join(source.classes), lines=self._lines(source))

    def _unfollow(self, source: PhpNode) -> ScriptNode:
        """For what a reference is made to."""
        root = source.bare()
        while root.kind in ("index", "unary"):
            root = root.parts[0]
        if root.kind == "variable":
            self._function.unfollowed.add(root.text)
        owner = root.parts[0] if root.kind == "member" else source
        is_shared = root.text in self._function.shared or root.text.startswith("$_") or root.text == "::"
        return tree.Unfollowed([self._expression(owner)], changes_anything=is_shared)

    def _target(self, source: PhpNode) -> ScriptNode:
        if source.is_("unary", "&"):
            self._unfollow(source.parts[0])
            return self._expression(source.parts[0])
        if source.kind == "skipped":
            return tree.Name(next(self._temporaries))
        if (items := source.items) is None:
            return self._with_words(source)
        is_plain = not any(each.kind == "pair" or each.is_("unary", "&") for each in items)
        targets = [self._target(each.entry[1]) for each in items]
        return tree.Container("tuple" if is_plain else "bag", [None] * len(targets), targets, text=_words(source))

    def _expression(self, source: PhpNode) -> ScriptNode:
        lower, parts, text = self._expression, source.parts, source.text
        if source.items is not None:
            return self._array(source.items)
        match source.kind:
            case "variable":
                return tree.Unfollowed([], changes_anything=True) if text == "$GLOBALS" else tree.Name(text, text=text)
            case "name":
                name = last_name(text)
                return tree.FixedValue(const(self._constants[name])) if name in self._constants else tree.Name(name)
            case "number":
                return _number(source)
            case "unread":
                return tree.FixedValue(unknown("text"))
            case "string" | "heredoc":
                pieces = [
                    _text(each) if isinstance(each, str) else self._with_words(each) for each in pieces_of(source)
                ]
                return tree.ScriptOperation("concat", pieces) if pieces[1:] else pieces[0]
            case "parens":
                return lower(parts[0])
            case "index":
                return tree.ItemAccess(lower(parts[0]), lower(parts[1]) if parts[1:] else None, text=_words(source))
            case "member" if parts[1].kind == "name" or (text == "::" and parts[1].kind == "variable"):
                name = parts[1].text if text == "::" else parts[1].code
                return tree.FieldAccess(lower(parts[0]), name, text=_words(source))
            case "assign":
                if parts[1].is_("unary", "&"):
                    value = self._unfollow(parts[1].parts[0])
                    return tree.Block([value, self._unfollow(parts[0])])
                return tree.Assign([self._target(parts[0])], self._with_words(parts[1]), text[:-1])
            case "binary" if text in ("&&", "||"):
                return self._logic(source)
            case "binary" if text == "??":
                return self._default(source, "isset")
            case "elvis":
                return self._default(source, "(bool)")
            case "binary" if text == ".":
                return tree.ScriptOperation("concat", [*map(lower, source.joined())])
            case "binary":
                return tree.ScriptOperation(text, [*map(lower, parts)])
            case "ternary":
                lines = self._lines(source)
                arms = [
                    tree.ChoiceArm(self._with_words(parts[0]), self._with_words(parts[1]), lines=lines),
                    tree.ChoiceArm(None, self._with_words(parts[2]), lines=lines),
                ]
                return tree.If(arms, is_expression=True)
            case "match":
                return self._match(source)
            case "unary":
                return self._unary(source)
            case "cast":
                return tree.ScriptOperation(f"({text})", [lower(parts[0])])
            case "include":
                return tree.Load(lower(parts[0]), text.endswith("_once"))
            case "call":
                return self._call(source)
            case "new":
                return tree.ScriptOperation("new", [*map(lower, parts)])
            case _ if isinstance(source, FunctionSyntax):
                return self._function_of(source)
            case _ if isinstance(source, ClassSyntax):
                return self._class(source)
        self._function.is_generator |= source.kind == "yield"
        return tree.Unfollowed([*map(lower, parts)], changes_anything=source.kind == "indirect")

    def _logic(self, source: PhpNode) -> ScriptNode:
        def operand(part: PhpNode) -> ScriptNode:
            node = self._with_words(part)
            return node.operands[0] if isinstance(node, tree.ScriptOperation) and node.name == "(bool)" else node

        left, right = map(operand, source.parts)
        # `f() or die()` is a guard.
        if isinstance(right, tree.Raise) or source.parts[1].called in ("die", "exit"):
            is_and = source.text == "&&"
            test = left if is_and else tree.ScriptOperation("not", [left], text=f"{left.text} fails")
            arms = [
                tree.ChoiceArm(test, tree.Block([right]), lines=self._lines(source)),
                tree.ChoiceArm(None, tree.FixedValue(const(not is_and))),
            ]
            return tree.If(arms, is_expression=True)
        return tree.ScriptOperation("(bool)", [tree.Logic(source.text == "&&", left, right)])

    def _default(self, source: PhpNode, test: str) -> ScriptNode:
        held, words = tree.Name(next(self._temporaries)), _words(source.parts[0])
        has_value = tree.ScriptOperation(test, [tree.Assign([held], self._expression(source.parts[0]))])
        lacks = tree.ScriptOperation("not", [has_value], text=f"{words} is {'not set' if test == 'isset' else 'empty'}")
        arms = [
            tree.ChoiceArm(lacks, self._with_words(source.parts[1]), lines=self._lines(source)),
            tree.ChoiceArm(None, held),
        ]
        return tree.If(arms, is_expression=True)

    def _match(self, source: PhpNode) -> ScriptNode:
        held, arms = tree.Name(next(self._temporaries)), []
        for case in sorted(source.parts[1:], key=lambda each: not each.parts[1:]):
            test: ScriptNode | None = None
            for label in case.parts[1:]:
                same = tree.ScriptOperation("===", [held, self._expression(label)])
                test = tree.Logic(False, test, same) if test else same
            if test:
                test.text = excerpt(f"{_words(source.parts[0])} is {' or '.join(map(_words, case.parts[1:]))}")
            arms.append(tree.ChoiceArm(test, self._with_words(case.parts[0]), lines=self._lines(case)))
        chosen = tree.If(arms, is_expression=True) if arms else tree.Unfollowed([])
        return tree.Block([tree.Assign([held], self._expression(source.parts[0])), chosen])

    def _unary(self, source: PhpNode) -> ScriptNode:
        sign, inner = source.text, source.parts[0]
        if sign == "&":
            return self._unfollow(inner)
        if sign == "throw" and inner.kind == "new" and inner.parts[0].kind == "name":
            name = last_name(inner.parts[0].code)
            return tree.Raise(name, [*map(self._expression, inner.parts[1:])])
        operand = self._with_words(inner)
        if sign in ("++", "--"):
            changed, old = tree.Assign([operand], tree.FixedValue(ONE), sign), tree.Name(next(self._temporaries))
            if source.start < inner.start:
                return changed
            has_effects = any(isinstance(part, tree.Assign | tree.ScriptCall) for part in operand.walk())
            return (
                tree.Unfollowed([changed]) if has_effects else tree.Block([tree.Assign([old], operand), changed, old])
            )
        if sign == "throw":
            return tree.Raise(None, [operand])
        if sign == "print":
            return tree.Block([tree.Print(tree.ScriptOperation("concat", [operand])), tree.FixedValue(ONE)])
        if sign == "@":
            return operand
        return tree.ScriptOperation({"!": "not", "-": "negative"}.get(sign, f"unary {sign}"), [operand])

    def _array(self, items: list[PhpNode]) -> ScriptNode:
        entries = [each.entry for each in items]
        keys = [self._expression(key) if key else None for key, _ in entries]
        values = [self._expression(value) for _, value in entries]
        is_spread = any(each.kind == "spread" for each in items)
        return tree.Unfollowed(values) if is_spread else tree.Container("dict", keys, values)

    def _call(self, source: PhpNode) -> ScriptNode:
        callee, *arguments = source.parts
        if source.called in ("isset", "empty", "unset"):
            return tree.ScriptOperation(source.called, [*map(self._with_words, arguments)])
        target = self._expression(callee)
        if isinstance(target, tree.FieldAccess):
            target.name = target.name.lower()
        is_spread = any(each.kind in ("named", "spread") or each.is_("unary", "&") for each in arguments)
        return tree.ScriptCall(target, [*map(self._with_words, arguments)], is_spread=is_spread)

    def _function_of(self, source: FunctionSyntax) -> ScriptNode:
        made = tree.ScriptFunction(source.text, [], tree.Block([]), self._owner, text=source.spelling)
        made.lines = self._lines(source)
        first: list[ScriptNode] = []
        for each in source.parameters:
            parameter = tree.ScriptParameter(each.text, self._expression(each.value) if each.value else None)
            if each.is_rest or each.is_reference:
                parameter.kind = "rest" if each.is_rest else "reference"
            made.parameters.append(parameter)
            variable = tree.Name(each.text)
            if (converted := _converted(variable, each.types)) is not variable:
                first.append(tree.Assign([variable], converted))
            if each.modifiers:
                first.append(tree.Assign([tree.FieldAccess(tree.Name("$this"), each.text[1:])], variable))
        made.parameters += [tree.ScriptParameter(name, tree.Name(name)) for name in _captured(source)]
        for function in (made, self._function):
            function.unfollowed.update(each.text for each in source.captured if each.is_reference)
        outer = self._function, self._result_types
        self._function, self._result_types = made, source.result_types
        if source.kind == "arrow":
            made.body = tree.Block([*first, tree.Return(self._expression(source.parts[0]))])
        else:
            made.body = tree.Block([*first, *map(self._body, source.parts)])
        self._function, self._result_types = outer
        return made

    def _class(self, source: ClassSyntax) -> ScriptNode:
        outer, self._owner = self._owner, source.text or "class@anonymous"
        members = [self._initial(STATIC + each.text, each.value) for each in source.declared("const")]
        for each in source.declared("property"):
            members.append(self._initial(STATIC + each.text if "static" in each.modifiers else each.text, each.value))
        members += map(self._function_of, source.methods)
        bases: list[ScriptNode] = [tree.Name(name) for name in (*source.parents, *source.traits)]
        made = tree.Class(self._owner, bases, tree.Block(members), lines=self._lines(source))
        self._owner = outer
        return made


def _captured(function: FunctionSyntax) -> list[str]:
    """The variables that a closure takes from around it. They become parameters with a default."""
    names = [each.text for each in function.captured]
    if not function.text:
        names.append("$this")
    if function.kind == "arrow":
        names += [each.text for each in function.walk() if each.kind == "variable"]
    own = {each.text for each in function.parameters}
    return [name for name in dict.fromkeys(names) if name not in own]
