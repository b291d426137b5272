"""Lowers PHP's syntax tree to the one that the scripting languages share.

A variable's name keeps its `$`. The name of a function, a class, a method or a constant is in lower case.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import count

from modernize.languages.php.rules.declarations import Declarations, FullParser
from modernize.languages.php.syntax.lexer import Dialect, PhpSyntaxError, line_starts
from modernize.languages.php.syntax.nodes import Node as Source
from modernize.languages.php.syntax.strings import pieces_of, text_of
from modernize.languages.symbolic.analysis import LONGEST_EXCERPT, Lines, excerpt
from modernize.languages.symbolic.scripts import floats, tree
from modernize.languages.symbolic.scripts.tree import Node
from modernize.languages.symbolic.terms import FALSE, NONE, ONE, TRUE, const, unknown

STATIC = "static "
"""Starts the name of a class's constant or static property, among the assignments of its body."""
_WORDS = {"true": TRUE, "false": FALSE, "null": NONE, "php_eol": const("\n"), "directory_separator": const("/")}
_LOGIC = {"&&": True, "and": True, "||": False, "or": False}
_CASTS = {"integer": "int", "double": "float", "real": "float", "boolean": "bool", "binary": "string"}
_HTML = re.compile(r"\?>(?:\r\n?|\n)?(.*?)(?:<\?|\Z)", re.DOTALL)
_EACH = re.compile(r"list ?\( ?(\$\w+)? ?, ?(\$\w+) ?\) ?= ?each ?\( ?(\$\w+) ?\)")
"""PHP 4's way to write `foreach`."""
_SKIPPED_ITEM = re.compile(r"[(\[,]\s*,")


class Lowering:
    """Of one file, whose place in the sandbox is `mounted`. Raises PhpSyntaxError."""

    def __init__(self, path: str, mounted: str, content: bytes, dialect: Dialect) -> None:
        self._path, self._mounted, self._dialect = path, mounted, dialect
        self._source = content.decode("latin-1")
        self._starts = line_starts(self._source)
        self._temporaries = (f"$<{number}>" for number in count())
        self._printed: set[int] = set()
        self._owner = ""
        self._result_type = ""
        parser = FullParser(self._source, dialect)
        root, self._declared = parser.file(), parser.declared
        self._function = self.file = tree.Function("", [], tree.Block([]), lines=self._lines(root))
        opening = tree.Print(tree.Constant(text_of(self._source.partition("<?")[0])))
        self.file.body = tree.Block([opening, self._body(root)])

    def _lines(self, first: Source, last: Source | None = None) -> Lines:
        ends = (first.start, max(first.start, (last or first).end - 1))
        return Lines(self._path, *(bisect_right(self._starts, end) for end in ends))

    def _words(self, source: Source) -> str:
        text = self._source[source.start : min(source.end, source.start + 4 * LONGEST_EXCERPT)]
        return excerpt(text.encode("latin-1").decode(errors="replace")).removesuffix(";")

    def _said(self, source: Source) -> Node:
        node = self._expression(source)
        node.text = self._words(source.bare())
        return node

    def _body(self, source: Source) -> tree.Block:
        parts: list[Node] = []
        for statement in source.parts if source.kind == "block" else [source]:
            parts.append(self._statement(statement))
            # The text between `?>` and the next tag is printed by the block in which that tag stands.
            found = _HTML.match(self._source, statement.end) if source.kind == "block" else None
            if found and statement.end not in self._printed and found[1].strip():
                self._printed.add(statement.end)
                shown = excerpt(found[1].encode("latin-1").decode(errors="replace"))
                parts.append(tree.Print(tree.Constant(text_of(found[1])), text=f"print {shown}"))
        return tree.Block(parts)

    def _statement(self, source: Source) -> Node:
        parts, word = source.parts, source.text
        match source.kind:
            case "block":
                return self._body(source)
            case "if":
                return self._if(source)
            case "switch":
                arms = [
                    tree.Arm(
                        self._said(e.parts[1]) if e.parts[1:] else None, self._body(e.parts[0]), lines=self._lines(e)
                    )
                    for e in parts[1:]
                ]
                return tree.Switch(self._said(parts[0]), arms)
            case "loop" | "group" if word in ("for", "while", "do"):
                return self._loop(source)
            case "foreach":
                return self._each(source)
            case "function" | "class":
                return self._expression(source)
            case "global" | "static":
                names = {each.name for each in self._declared[source].names}
                (self._function.shared if source.kind == "global" else self._function.unfollowed).update(names)
                return tree.Block([])
            case "const":
                values = ((each.name, each.value) for each in self._declared[source].names)
                return tree.Block(
                    [tree.Assign([tree.Name(name)], self._expression(value)) for name, value in values if value]
                )
        if word in ("declare", "namespace") and parts and (parts[0].kind == "block" or not parts[0].parts):
            return self._statement(parts[0])
        if not word and parts:
            return self._try(source)
        node = self._simple(source)
        node.text, node.lines = self._words(source), self._lines(source)
        return node

    def _simple(self, source: Source) -> Node:
        parts = source.parts
        match source.text:
            case "echo":
                return tree.Print(tree.Operation("concat", [*map(self._expression, parts)]))
            case "return":
                value = self._expression(parts[0]) if parts else tree.Constant(NONE)
                return tree.Return(tree.Operation(f"as {self._result_type}", [value]) if self._result_type else value)
            case "break" | "continue" if all(each.bare().text.isdigit() for each in parts):
                levels = max(1, int(parts[0].bare().text)) if parts else 1
                return tree.Jump("break" if source.text == "break" else "continue", levels)
            case "break" | "continue" | "" if parts or self._source[source.start : source.start + 4].lower() == "goto":
                return tree.Opaque([], changes_anything=True)
        return self._expression(parts[0]) if len(parts) == 1 else tree.Block([*map(self._expression, parts)])

    def _if(self, source: Source) -> tree.If:
        arms = []
        while True:
            test, then, *others = source.parts
            arms.append(tree.Arm(self._said(test), self._body(then), lines=self._lines(source, then)))
            if not others or others[0].kind != "if":
                break
            source = others[0]
        return tree.If([*arms, *(tree.Arm(None, self._body(each), lines=self._lines(each)) for each in others)])

    def _loop(self, source: Source) -> Node:
        if source.text == "while" and (found := _EACH.fullmatch(self._words(source.parts[0]))):
            key, value, subject = (tree.Name(name, text=name) if name else None for name in found.groups())
            assert value and subject
            return tree.Each(subject, value, self._body(source.parts[1]), key, text=f"go through {found[3]}")
        has_test = source.kind == "loop"
        test = self._said(source.parts[0]) if has_test else tree.Constant(TRUE)
        body, *others = source.parts[has_test:]
        middle = self._source.find(";", source.start)
        first = [self._expression(each) for each in others if each.start < middle]
        earlier = [
            self._expression(each) for each in others if has_test and middle < each.start < source.parts[0].start
        ]
        steps = [*map(self._expression, others[len(first) + len(earlier) :])]
        test = tree.Block([*earlier, test], text=test.text) if earlier else test
        loop = tree.Loop(
            test, self._body(body), tree.Block(steps), None, source.text == "do", lines=self._lines(source)
        )
        loop.text = f"repeat while {test.text or 'true'}"
        return tree.Block([*first, loop])

    def _each(self, source: Source) -> Node:
        subject, body, target = source.parts[:3]
        *key, value = target.parts if target.text == "item" else [target]
        if value.text == "&":
            self._unfollow(subject)
        words, loop = f"go through {self._words(subject)}", self._body(body)
        return tree.Each(
            self._expression(subject), self._target(value), loop, self._target(key[0]) if key else None, text=words
        )

    def _try(self, source: Source) -> Node:
        handlers, final = [], None
        for part in source.parts[1:]:
            if part.kind != "catch":
                final = self._body(part.parts[0])
                continue
            types, _, variable = self._source[part.start : part.parts[0].start].partition("(")[2].partition("$")
            names, body = re.findall(r"\b\w+\b(?!\\)", types), self._body(part.parts[0])
            body.parts[:0] = [
                tree.Assign([tree.Name(f"${each}")], tree.Constant(unknown())) for each in re.findall(r"^\w+", variable)
            ]
            catches_all = {*names} & ({"Throwable"} if self._dialect.version >= (7, 0) else {"Exception"})
            handlers.append(
                tree.Handler(None if catches_all else names, body, text=" or ".join(names), lines=self._lines(part))
            )
        return tree.Try(self._body(source.parts[0].parts[0]), handlers, None, final)

    def _unfollow(self, source: Source) -> Node:
        """For what a reference is made to."""
        root = source.bare()
        while root.kind in ("index", "unary"):
            root = root.parts[0]
        if root.kind == "variable":
            self._function.unfollowed.add(root.text)
        owner = root.parts[0] if root.kind == "member" else source
        is_shared = root.text in self._function.shared or root.text.startswith("$_") or root.text == "::"
        return tree.Opaque([self._expression(owner)], changes_anything=is_shared)

    def _target(self, source: Source) -> Node:
        if source.text == "&":
            self._unfollow(source.parts[0])
            return self._expression(source.parts[0])
        items = source.parts[1:] if source.called == "list" else source.parts if source.text == "array" else None
        if items is None:
            return self._said(source)
        is_plain = not _SKIPPED_ITEM.search(self._words(source)) and all(each.text != "item" for each in items)
        targets = [self._target(each.parts[-1] if each.text == "item" else each) for each in items]
        return tree.Container("tuple" if is_plain else "bag", [None] * len(targets), targets, text=self._words(source))

    def _expression(self, source: Source) -> Node:
        lower, parts, text = self._expression, source.parts, source.text
        match source.kind:
            case "variable":
                return tree.Opaque([], changes_anything=True) if text == "$GLOBALS" else tree.Name(text, text=text)
            case "name":
                return self._name(source)
            case "number":
                return self._number(text.replace("_", "").lower())
            case "string" | "heredoc":
                pieces = [
                    self._embedded(each) if isinstance(each, str) else tree.Constant(each) for each in pieces_of(text)
                ]
                return tree.Operation("concat", pieces) if pieces[1:] else pieces[0]
            case "parens":
                return lower(parts[0])
            case "index":
                return tree.Item(lower(parts[0]), lower(parts[1]) if parts[1:] else None, text=self._words(source))
            case "member" if parts[1].kind == "name" or (text == "::" and parts[1].kind == "variable"):
                name = parts[1].text if text == "::" else self._source[parts[1].start : parts[1].end]
                return tree.Field(lower(parts[0]), name, text=self._words(source))
            case "assign":
                if parts[1].kind == "unary" and parts[1].text == "&":
                    value = self._unfollow(parts[1].parts[0])
                    return tree.Block([value, self._unfollow(parts[0])])
                return tree.Assign([self._target(parts[0])], self._said(parts[1]), text[:-1])
            case "binary" if text in _LOGIC:
                return self._logic(source)
            case "binary" if text == "??":
                return self._default(source, "isset")
            case "elvis":
                return self._default(source, "(bool)")
            case "binary":
                return self._binary(source)
            case "ternary":
                lines = self._lines(source)
                arms = [
                    tree.Arm(self._said(parts[0]), self._said(parts[1]), lines=lines),
                    tree.Arm(None, self._said(parts[2]), lines=lines),
                ]
                return tree.If(arms, is_expression=True)
            case "match":
                return self._match(source)
            case "unary":
                return self._unary(source)
            case "cast":
                return tree.Operation(f"({_CASTS.get(text, text)})", [lower(parts[0])])
            case "include":
                return tree.Load(lower(parts[0]), text.endswith("_once"))
            case "call":
                return self._call(source)
            case "new":
                return tree.Operation("new", [*map(lower, parts)])
            case "function" | "arrow":
                return self._function_of(source)
            case "class":
                return self._class(source)
            case "group" if text == "array":
                return self._array(parts)
        self._function.is_generator |= text == "yield"
        return tree.Opaque([*map(lower, parts)], changes_anything=text == "$")

    def _name(self, source: Source) -> Node:
        name = source.text.rpartition("\\")[2]
        places = {"__file__": self._mounted, "__dir__": self._mounted.rpartition("/")[0]}
        value = const(places[name]) if name in places else _WORDS.get(name)
        return tree.Constant(value) if value else tree.Name(name)

    @staticmethod
    def _number(text: str) -> Node:
        if re.fullmatch(r"0|[1-9]\d{0,13}|0x[\da-f]{1,7}|0[0-7]{1,9}", text):
            return tree.Constant(const(int(text, 8 if text[0] == "0" and text.isdigit() else 0)))
        is_float = re.fullmatch(r"\d*\.\d*(e[-+]?\d+)?|\d+e[-+]?\d+", text)
        return tree.Constant(floats.literal(float(text)) if is_float else unknown("number"))

    def _embedded(self, code: str) -> Node:
        """An expression inside a string. Its offsets are its own, so it has no words and no lines."""
        try:
            node = Lowering(self._path, self._mounted, f"<?php {code};".encode("latin-1"), self._dialect).file.body
        except PhpSyntaxError:
            return tree.Constant(unknown("text"))
        for part in node.walk():
            part.lines = None
        return node.parts[1].parts[0]  # type: ignore[attr-defined, no-any-return]

    def _logic(self, source: Source) -> Node:
        def operand(part: Source) -> Node:
            node = self._said(part)
            return node.operands[0] if isinstance(node, tree.Operation) and node.name == "(bool)" else node

        left, right = map(operand, source.parts)
        # `f() or die()` is a guard.
        if isinstance(right, tree.Raise) or source.parts[1].called in ("die", "exit"):
            is_and = _LOGIC[source.text]
            test = left if is_and else tree.Operation("not", [left], text=f"{left.text} fails")
            arms = [
                tree.Arm(test, tree.Block([right]), lines=self._lines(source)),
                tree.Arm(None, tree.Constant(const(not is_and))),
            ]
            return tree.If(arms, is_expression=True)
        return tree.Operation("(bool)", [tree.Logic(_LOGIC[source.text], left, right)])

    def _binary(self, source: Source) -> Node:
        operands = []
        while source.kind == "binary" and source.text == ".":
            source, last = source.parts
            operands.append(last)
        if operands:
            return tree.Operation("concat", [*map(self._expression, [source, *reversed(operands)])])
        return tree.Operation(source.text, [*map(self._expression, source.parts)])

    def _default(self, source: Source, test: str) -> Node:
        held, words = tree.Name(next(self._temporaries)), self._words(source.parts[0])
        has_value = tree.Operation(test, [tree.Assign([held], self._expression(source.parts[0]))])
        lacks = tree.Operation("not", [has_value], text=f"{words} is {'not set' if test == 'isset' else 'empty'}")
        arms = [tree.Arm(lacks, self._said(source.parts[1]), lines=self._lines(source)), tree.Arm(None, held)]
        return tree.If(arms, is_expression=True)

    def _match(self, source: Source) -> Node:
        held, arms = tree.Name(next(self._temporaries)), []
        for case in sorted(source.parts[1:], key=lambda each: not each.parts[1:]):
            test: Node | None = None
            for label in case.parts[1:]:
                same = tree.Operation("===", [held, self._expression(label)])
                test = tree.Logic(False, test, same) if test else same
            if test:
                test.text = excerpt(
                    f"{self._words(source.parts[0])} is {' or '.join(map(self._words, case.parts[1:]))}"
                )
            arms.append(tree.Arm(test, self._said(case.parts[0]), lines=self._lines(case)))
        chosen = tree.If(arms, is_expression=True) if arms else tree.Opaque([])
        return tree.Block([tree.Assign([held], self._expression(source.parts[0])), chosen])

    def _unary(self, source: Source) -> Node:
        sign, inner = source.text, source.parts[0]
        if sign == "&":
            return self._unfollow(inner)
        if sign == "throw" and inner.kind == "new" and inner.parts[0].kind == "name":
            name = self._words(inner.parts[0]).rpartition("\\")[2]
            return tree.Raise(name, [*map(self._expression, inner.parts[1:])])
        operand = self._said(inner)
        if sign in ("++", "--"):
            changed, old = tree.Assign([operand], tree.Constant(ONE), sign), tree.Name(next(self._temporaries))
            if source.start < inner.start:
                return changed
            has_effects = any(isinstance(part, tree.Assign | tree.Call) for part in operand.walk())
            return tree.Opaque([changed]) if has_effects else tree.Block([tree.Assign([old], operand), changed, old])
        if sign in ("throw", "print"):
            return tree.Raise(None, [operand]) if sign == "throw" else tree.Print(tree.Operation("concat", [operand]))
        return (
            operand
            if sign == "@"
            else tree.Operation({"!": "not", "-": "negative"}.get(sign, f"unary {sign}"), [operand])
        )

    def _array(self, items: Sequence[Source]) -> Node:
        pairs = [each.parts if each.text == "item" and each.kind == "group" else [each] for each in items]
        keys = [self._expression(pair[0]) if pair[1:] else None for pair in pairs]
        values = [self._expression(pair[-1]) for pair in pairs]
        is_spread = any(self._source.startswith("...", each.start) for each in items)
        return tree.Opaque(values) if is_spread else tree.Container("dict", keys, values)

    def _call(self, source: Source) -> Node:
        callee, *arguments = source.parts
        if source.called == "array":
            return self._array(arguments)
        if source.called in ("isset", "empty", "unset"):
            return tree.Operation(source.called, [*map(self._said, arguments)])
        target = self._expression(callee)
        if isinstance(target, tree.Field):
            target.name = target.name.lower()
        is_spread = any(each.kind == "group" and each.text == "item" for each in arguments)
        return tree.Call(target, [*map(self._said, arguments)], is_spread=is_spread)

    def _function_of(self, source: Source) -> Node:
        declared = self._declared.get(source, Declarations())
        name, first = source.text, list[Node]()
        made = tree.Function(name, [], tree.Block([]), self._owner, lines=self._lines(source))
        spelled = re.match(r"\w+\s*&?\s*(\w+)", self._source[source.start : source.start + 200])
        made.text = spelled[1] if name and spelled else ""
        for each in declared.names:
            kind = "rest" if each.is_rest else "reference" if each.is_reference else "value"
            made.parameters.append(tree.Parameter(each.name, each.value and self._expression(each.value), kind))  # type: ignore[arg-type]
            variable = tree.Name(each.name)
            first += [tree.Assign([variable], tree.Operation(f"as {each.type}", [variable]))] if each.type else []
            first += (
                [tree.Assign([tree.Field(tree.Name("$this"), each.name[1:])], variable)] if each.is_promoted else []
            )
        captured = [each.name for each in declared.captured] + ["$this"] * (not name)
        captured += [each.text for each in source.walk() if each.kind == "variable"] if source.kind == "arrow" else []
        own = {each.name for each in declared.names}
        made.parameters += [
            tree.Parameter(each, tree.Name(each)) for each in dict.fromkeys(captured) if each not in own
        ]
        for function in (made, self._function):
            function.unfollowed.update(each.name for each in declared.captured if each.is_reference)
        outer, self._function, self._result_type = (self._function, self._result_type), made, declared.result_type
        body = source.parts[0]
        made.body = tree.Block(
            [*first, self._body(body) if source.kind == "function" else tree.Return(self._expression(body))]
        )
        self._function, self._result_type = outer
        return made

    def _class(self, source: Source) -> Node:
        owner, self._owner = self._owner, source.text or "class@anonymous"
        head = self._source[source.start : self._source.find("{", source.start)].lower()
        interfaces = re.findall(r"\w+", head.partition("implements")[2])
        names = (self._name(each) for each in source.parts if each.kind == "name")
        bases = [each for each in names if tree.last_name(each) not in ("extends", "implements", *interfaces)]
        members: list[Node] = [
            tree.Assign(
                [tree.Name(STATIC * each.is_static + each.name)],
                self._expression(each.value) if each.value else tree.Constant(NONE),
            )
            for each in self._declared[source].names
        ]
        members += [self._function_of(each) for each in source.parts if each.kind == "function"]
        made, self._owner = tree.Class(self._owner, bases, tree.Block(members), lines=self._lines(source)), owner
        return made
