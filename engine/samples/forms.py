"""Works out the form of a text from samples of it: a template, and the inputs that it prints.

It goes down the lines of all the samples together. A number that says how many items follow is printed from their
list, so that it stays true as items come and go.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from modernize.engine.samples.documents import document_schema, documents_in
from modernize.engine.samples.fields import (
    INTEGER,
    NUMBER,
    UNLIKE,
    Clues,
    alphabet_of,
    has_small_alphabet,
    is_taken_for_text,
)
from modernize.engine.samples.lines import (
    LineForm,
    cells_of,
    kinds_in,
    line_form,
    list_form,
    separator_of,
    unpacked_names,
)
from modernize.languages.interfaces.interfaces import Stream
from modernize.languages.interfaces.shapes import Shape
from modernize.languages.interfaces.templates import TemplateScope, literal_text

Lines = list[str]

_MOST_SINGLE_LINES = 40
"""Each is an input of its own. What follows them is one list of lines."""
_LONGEST_GROUP = 4
"""Lines that are repeated together."""
_FEWEST_IN_A_RUN = 3
"""Where nothing is known of the code, so many lines that are alike are a list."""
_WIDEST_GRID = 12
_ROW_WITH_QUOTES = re.compile(r'((?:"[^"]*"|[^"\n])*+)\n')
_QUOTED_CELL = re.compile(r'(?:^|[,;\t|])"', re.MULTILINE)


@dataclass
class _Count:
    """An integer that has been read, which may turn out to announce something."""

    name: str
    values: list[int]
    """One for each sample."""
    printed: str = ""
    """What stands for it, once it does."""


def text_form(texts: Sequence[str], stream: Stream | None, clues: Clues, scope: TemplateScope, name: str) -> str:
    """Adds the inputs to the scope, and gives the template. `stream` is how the code reads the text, if known."""
    is_read_by_line = bool(stream and not stream.document and stream.is_read)
    documents = documents_in(texts)
    if documents and not (is_read_by_line and all(text.count("\n") == 1 for text in texts)):
        schema = document_schema(documents, stream.document if stream else None, clues)
        return LineForm(schema, "json").template(scope.add("document" if name == "lines" else name, schema))
    return _Form(list(map(_lines_of, texts)), stream if is_read_by_line else None, clues, scope, name).template()


def _lines_of(text: str) -> Lines:
    """A quoted cell may hold line breaks."""
    if _QUOTED_CELL.search(text) and text.count('"') % 2 == 0 and not text.lstrip().startswith("{"):
        return _ROW_WITH_QUOTES.findall(text)
    return text.split("\n")[:-1]


class _Form:
    """The form of some texts, or of the groups of lines that they repeat."""

    def __init__(
        self, samples: list[Lines], stream: Stream | None, clues: Clues, scope: TemplateScope, name: str
    ) -> None:
        self._rests = samples
        self._stream = stream
        self._clues = clues
        self._scope = scope
        self._name = name
        self._text = ""
        self._counts: list[_Count] = []
        self._singles = 0

    def template(self) -> str:
        while any(self._rests):
            if not (self._take_header() or self._take_counted() or self._take_run()):
                self._take_single()
        if not self._text:
            self._text = self._loop(self._name, LineForm({"type": "string"}))
        return self._text

    def _advance(self, lengths: Sequence[int]) -> list[Lines]:
        taken = [rest[:length] for rest, length in zip(self._rests, lengths, strict=True)]
        self._rests = [rest[length:] for rest, length in zip(self._rests, lengths, strict=True)]
        return taken

    @property
    def _repeated(self) -> Shape | None:
        return self._stream.repeated[0] if self._stream and self._stream.repeated else None

    @property
    def _may_repeat(self) -> bool:
        return not self._stream or bool(self._stream.repeated) or len(set(map(len, self._rests))) > 1

    def _take_header(self) -> bool:
        """The first row of a table, if it names the columns."""
        stream, firsts = self._stream, {line for rest in self._rests for line in rest[:1]}
        rows = [line for rest in self._rests for line in rest[1:] if line.strip()]
        if self._text or len(firsts) > 1 or not rows or self._scope.depth:
            return False
        first, shape = firsts.pop(), self._repeated
        separator = separator_of([first, *rows], shape)
        titles = cells_of(first, separator) if separator else first.split()
        is_said = bool(stream and (stream.has_header or (shape and shape.pieces and shape.pieces.fields)))
        is_plain = bool(separator) and all(re.search(r"\d", row) for row in rows) and not re.search(r"\d", first)
        if not (is_said or is_plain) or any(map(NUMBER.fullmatch, titles)):
            return False
        self._advance([1] * len(self._rests))
        self._text = literal_text(first) + "\n"
        self._rests = [list(filter(str.strip, rest)) for rest in self._rests]
        self._text += self._loop(self._name, line_form(rows, shape, self._clues, titles))
        self._rests = []
        return True

    def _count_of(self, lengths: Sequence[int], *, other_than: _Count | None = None) -> _Count | None:
        fitting = [each for each in self._counts if each.values == list(lengths) and each is not other_than]
        return min(fitting, key=lambda each: bool(each.printed), default=None)

    def _announce(self, count: _Count, length: str) -> None:
        self._text = self._text.replace(f"{{{{ {count.name} }}}}", f"{{{{ {length} }}}}")
        del self._scope.schemas[count.name.removeprefix(self._scope.prefix)]
        count.printed = length

    def _sized(self, value: str, count: _Count) -> str:
        """The expression for a list or a word whose length the count gives."""
        if count.printed:
            return f"{value} | resized({count.printed})"
        self._announce(count, f"{value} | length")
        return value

    def _take_single(self) -> None:
        lines = [rest[0] for rest in self._advance([1] * len(self._rests))]
        stream, self._singles = self._stream, self._singles + 1
        shape = stream.lines[self._singles - 1] if stream and self._singles <= len(stream.lines) else self._repeated
        if not any(map(str.strip, lines)):
            self._text += "\n"
            return
        name = shape.name if shape and shape.name else "line"
        rows = [line.split() for line in lines]
        if self._take_announced(name, lines, rows, shape):
            return
        form = line_form(lines, shape, self._clues)
        if form.filter == "words" and "properties" in form.schema:
            fields = form.schema["properties"]
            names = [self._scope.add(key, schema) for key, schema in fields.items()]
            self._text += " ".join(f"{{{{ {each} }}}}" for each in names) + "\n"
        else:
            names = [self._scope.add(name, form.schema)]
            self._text += form.template(names[0])
        if not form.filter or "properties" in form.schema:
            self._note_counts(names, rows)

    def _note_counts(self, names: list[str], rows: list[list[str]]) -> None:
        if all(len(row) == len(names) for row in rows):
            for name, words in zip(names, zip(*rows, strict=True), strict=True):
                if all(map(INTEGER.fullmatch, words)):
                    self._counts.append(_Count(name, list(map(int, words))))

    def _take_announced(self, name: str, lines: Lines, rows: list[list[str]], shape: Shape | None) -> bool:
        """A list or a word whose length stands before it."""
        widths, words = [len(row) for row in rows], [line.strip() for line in lines]
        is_walked = bool(shape and shape.pieces and shape.separator == " " and not unpacked_names(shape))
        is_list = is_walked or (not shape and max(widths) > 2)
        is_of_one_kind = len({kind for line in lines for kind in kinds_in(line)}) == 1
        if is_list and is_of_one_kind and (count := self._count_of(widths)):
            form = list_form(rows, shape, self._clues, minItems=min(*widths, 1))
            self._text = self._with(form, self._sized(self._scope.add(name, form.schema), count))
            return True
        is_word = is_taken_for_text(shape) or (not any(map(INTEGER.fullmatch, words)) and max(map(len, words)) > 1)
        is_word |= not shape and max(map(len, words)) > 2
        if is_word and set(widths) == {1} and (count := self._count_of(list(map(len, words)))):
            schema = {"pattern": f"{alphabet_of(words, self._clues)}+", UNLIKE: {"pattern": r"\S+"}}
            self._text = self._with(LineForm(schema), self._sized(self._scope.add(name, schema), count))
            return True
        if len(set(widths)) > 1 and all(row and row[0] == str(len(row) - 1) for row in rows):
            form = list_form([row[1:] for row in rows], shape, self._clues)
            value = self._scope.add(name, form.schema)
            self._text += f"{{{{ {value} | length }}}} {form.template(value)}"
            return True
        return False

    def _with(self, form: LineForm, value: str) -> str:
        return self._text + form.template(value)

    def _take_counted(self) -> bool:
        """Lines, or groups of lines, whose number stands before them."""
        stream = self._stream
        if not self._may_repeat or (stream and stream.count and stream.count.is_constant):
            return False
        counts = [each for each in self._counts if max(each.values) > (0 if stream else 1) and min(each.values) >= 0]
        for count in sorted(counts, key=lambda each: bool(each.printed)):
            if all(len(rest) == length for rest, length in zip(self._rests, count.values, strict=True)):
                self._take_rows(count)
                return True
        for count in (each for each in counts if not each.printed):
            if groups := _groups_in(self._rests, count.values):
                self._take_groups(count, groups)
                return True
        for count in counts:
            runs = [_run_in(rest) for rest in self._rests]
            is_sure = runs == count.values or (stream is not None and len(stream.lines) > self._singles)
            if is_sure and all(run >= length for run, length in zip(runs, count.values, strict=True)):
                self._take_rows(count)
                return True
        return False

    def _take_groups(self, count: _Count, groups: list[Lines]) -> None:
        self._rests, inner, stream = [], self._scope.inner("group"), self._stream
        # The lines of a group are told apart by the code only where it reads as many in a turn.
        is_known = stream and all(len(group) == len(stream.repeated) for group in groups)
        reads = Stream(lines=stream.repeated) if stream and is_known else None
        body = _Form(groups, reads, self._clues, inner, "lines").template()
        loop = self._scope.loop("groups", inner, body, minItems=min(*count.values, 1))
        self._announce(count, f"{self._scope.prefix}{list(self._scope.schemas)[-1]} | length")
        self._text += loop

    def _take_rows(self, count: _Count) -> None:
        blocks = self._advance(count.values)
        if self._take_grid(blocks, count):
            return
        form = line_form([line for block in blocks for line in block], self._repeated, self._clues)
        loop = self._loop(self._name, form, count, minItems=min(*count.values, 1))
        self._text += loop

    def _take_grid(self, blocks: list[Lines], height: _Count) -> bool:
        """Rows of words or of characters, whose width is announced too."""
        shape, lines = self._repeated, [line for block in blocks for line in block]
        has_words = any(len(line.split()) > 1 for line in lines)
        sizes = [{len(line.split() if has_words else line.strip()) for line in block} for block in blocks]
        are_numbers = not has_words and all(map(INTEGER.fullmatch, lines)) and not is_taken_for_text(shape)
        if any(len(each) != 1 for each in sizes) or unpacked_names(shape) or height.printed:
            return False
        widths = [each.pop() for each in sizes]
        width = self._count_of(widths, other_than=height) or self._count_of(widths)
        if not width or (max(widths) < 3 and (are_numbers or width is height or not shape)):
            return False
        if has_words:
            form = list_form([line.split() for line in lines], shape, self._clues, minItems=1)
        else:
            form = LineForm({"pattern": f"{alphabet_of(lines, self._clues)}{{1,{max(_WIDEST_GRID, *widths)}}}"})
        rows = self._scope.add("rows", {"type": "array", "minItems": 1, "items": form.schema})
        self._announce(height, f"{rows} | length")
        if not width.printed:
            self._announce(width, f"{rows}[0] | length")
        row = self._scope.inner("row").prefix[:-1]
        self._text += f"{{% for {row} in {rows} %}}{form.template(f'{row} | resized({width.printed})')}{{% endfor %}}"
        return True

    def _take_run(self) -> bool:
        """Lines that go on to the end, or to a last line of their own."""
        stream, rests = self._stream, self._rests
        is_forced = not all(rests) or self._singles >= _MOST_SINGLE_LINES
        trailer = int(all(map(_has_trailer, rests)) and len({kinds_in(rest[-1]) for rest in rests}) == 1)
        lengths = [max(len(rest) - trailer, 0) for rest in rests]
        are_alike = all(_run_in(rest) >= length for rest, length in zip(rests, lengths, strict=True))
        if stream and stream.repeated:
            is_run = self._singles >= len(stream.lines) or (are_alike and max(lengths) > len(stream.lines) + 1)
        else:
            is_uneven = len(set(lengths)) > 1
            is_run = (is_uneven or (not stream and max(lengths) >= _FEWEST_IN_A_RUN)) and (are_alike or self._is_mixed)
            is_run = is_run and not (all(rests) and _starts_with_a_count(rests))
        if not (is_forced or is_run):
            return False
        if is_forced or not self._ends_on_its_own(trailer):
            lengths = [len(rest) for rest in rests]
        lines = [line for block in self._advance(lengths) for line in block]
        is_fixed = len(set(lengths)) == 1 and bool(stream and stream.count and stream.count.is_constant)
        if len(set(map(kinds_in, lines))) > 1:
            # Among commands of several kinds, the last may be one more, which only happened to come last.
            lines += [line for rest in self._rests for line in rest]
        self._text += self._uncounted(lines, lengths[0] if len(set(lengths)) == 1 else None, is_fixed=is_fixed)
        self._take_last_line()
        return True

    @property
    def _is_mixed(self) -> bool:
        """Whether the first line is of a kind that comes again, so that it is no heading."""
        return any(kinds_in(rest[0]) in map(kinds_in, rest[1:]) for rest in self._rests if rest)

    def _ends_on_its_own(self, trailer: int) -> bool:
        """A single sample's odd last line is a trailer only where the code has its first word, or it is all zeros."""
        lasts = [rest[-1].split()[:1] for rest in self._rests if rest]
        is_known = all(last and (last[0] in self._clues.texts or last[0] in ("0", "-1")) for last in lasts)
        return bool(trailer) and (is_known or len(self._rests) > 1 or not self._stream)

    def _take_last_line(self) -> None:
        lasts = {line for rest in self._rests for line in rest}
        words = [word for line in lasts for word in line.split()]
        if len(lasts) == 1 and all(word in self._clues.texts or word in ("0", "-1") for word in words):
            self._text += literal_text(lasts.pop()) + "\n"
        elif lasts:
            form = line_form(sorted(lasts), None, self._clues)
            self._text += form.template(self._scope.add("last_line", form.schema))
        self._rests = []

    def _uncounted(self, lines: Lines, length: int | None, *, is_fixed: bool) -> str:
        filled = list(filter(str.strip, lines)) or lines
        form, width = line_form(filled, self._repeated, self._clues), len(filled[0].split())
        is_even = len(filled) > 1 and len(set(map(len, filled))) == 1
        if is_even and "pattern" in form.schema and has_small_alphabet(filled, self._clues):
            width = len(filled[0])
            form = LineForm({"pattern": f"{alphabet_of(filled, self._clues)}{{{width}}}"})
        is_square = length == width > 2
        if length and (is_fixed or (is_square and not self._stream)):
            return self._loop(self._name, form, minItems=length, maxItems=length)
        return self._loop(self._name, form)

    def _loop(self, name: str, form: LineForm, count: _Count | None = None, **sizes: int) -> str:
        value, line = self._scope.add(name, {"type": "array", **sizes, "items": form.schema}), self._scope.inner("line")
        variable = line.prefix[:-1]
        listed = self._sized(value, count) if count else value
        return f"{{% for {variable} in {listed} %}}{form.template(variable)}{{% endfor %}}"


def _likeness(line: str) -> object:
    """Lists of any length are alike."""
    kinds = kinds_in(line)
    return kinds if len(kinds) <= _LONGEST_GROUP else frozenset(kinds)


def _run_in(lines: Lines) -> int:
    return sum(1 for _ in takewhile(lambda line: _likeness(line) == _likeness(lines[0]), lines))


def _has_trailer(lines: Lines) -> bool:
    is_zero = len(lines) > 1 and set(lines[-1].split()) in ({"0"}, {"-1"}) and lines[-1] not in lines[:-1]
    return is_zero or (len(lines) > 1 and _likeness(lines[-1]) not in map(_likeness, lines[:-1]))


def _groups_in(samples: list[Lines], counts: Sequence[int]) -> list[Lines]:
    """Each sample as that many groups of lines: of one size, or each of the size that its first line gives."""
    fixed = [(size, None) for size in range(2, _LONGEST_GROUP + 1)]
    for size, announced_at in (*fixed, (1, 0), (1, 1), (1, 2)):
        cut = [_cut(lines, size, announced_at) for lines in samples]
        groups = [group for each in cut for group in each]
        if list(map(len, cut)) == list(counts) and len({kinds_in(group[0]) for group in groups}) == 1:
            return groups
    return []


def _cut(lines: Lines, size: int, announced_at: int | None) -> list[Lines]:
    """Nothing unless the last group ends with the last line."""
    groups, start = [], 0
    while start < len(lines):
        end = start + size + (0 if announced_at is None else _integer_at(lines[start], announced_at))
        if not start < end <= len(lines):
            return []
        groups.append(lines[start:end])
        start = end
    return groups


def _starts_with_a_count(samples: list[Lines]) -> bool:
    counts, rests = [_integer_at(lines[0], 0) for lines in samples], [lines[1:] for lines in samples]
    return max(counts) > 1 and (counts == list(map(len, rests)) or bool(_groups_in(rests, counts)))


def _integer_at(line: str, index: int) -> int:
    words = line.split()[index : index + 1]
    return int(words[0]) if words and INTEGER.fullmatch(words[0]) else -1
