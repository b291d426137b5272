"""Lets the samples settle the form of each guessed operation's standard input, command line and files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from modernize.engine.inference.earlier_files import template_and_inputs
from modernize.engine.samples.command_lines import command_line_form
from modernize.engine.samples.fields import Clues
from modernize.engine.samples.forms import text_form
from modernize.engine.samples.headers import may_be_a_bare_header, table_under
from modernize.engine.samples.nearest import nearest
from modernize.engine.samples.reading_back import MismatchError, read_text
from modernize.engine.samples.usual import SampleTexts
from modernize.formats.domains import Objects
from modernize.formats.errors import BundleError
from modernize.formats.samples import Sample, SampleFolder, declared_name
from modernize.formats.templates import Template
from modernize.languages.interfaces.draft import Draft, DraftOperation
from modernize.languages.interfaces.file_paths import FilePaths
from modernize.languages.interfaces.interfaces import Interfaces, Script, Stream
from modernize.languages.interfaces.names import listed
from modernize.languages.interfaces.templates import TemplateScope
from modernize.sandboxes.private_values import PrivateValues

_QUOTED = re.compile(r"""'([^'\n\\]{1,40})'|"([^"\n\\]{1,40})\"""")
_CONSTANT = re.compile(r"(?<![\w.])[0-9]{1,9}(?![0-9])")


def settle_forms(
    folder: SampleFolder,
    operations: Sequence[DraftOperation],
    sides: tuple[Interfaces, Interfaces | None],
    private: PrivateValues,
    draft: Draft,
) -> None:
    """`sides` are the legacy one and the port."""
    programs = [_Program(each, *sides, private) for each in operations if "program" in each.table("legacy")]
    names = {name: each.name for each in operations for name in (each.name, *each.longer_names)}

    def is_data_file(operation: str | None, name: str) -> bool:
        return any(each.knows_file(name) for each in programs if operation in (None, each.operation.name))

    unplaced = []
    for sample in folder.samples(names, is_data_file):
        takers = [each for each in programs if sample.operation in (None, each.operation.name)]
        if len({each.file for each in takers}) > 1:
            takers = [each for each in takers if each.could_take(sample)]
        if len({each.file for each in takers}) > 1 and (sample.stdin is not None or sample.argv is not None):
            unplaced.append(sample.name)
            continue
        for program in takers:
            program.samples.append(sample)
    if unplaced:
        draft.guess(f"Several programs could read {listed(unplaced)}. In samples/OPERATION/ they settle its form.")
    for program in programs:
        if program.samples:
            program.settle()


class _Program:
    """A guessed operation that runs a program, with its samples."""

    def __init__(
        self, operation: DraftOperation, own: Interfaces, port: Interfaces | None, private: PrivateValues
    ) -> None:
        self.operation = operation
        self.file = operation.table("legacy")["program"]
        self.samples: list[Sample] = []
        self._script = _script_of(own, self.file)
        self._is_typed = own.own_operations is not None
        """The code declares its input, so its guess stands wherever the samples fit that."""
        self._scope = TemplateScope(schemas=operation.table("inputs"))
        source = own.text + (port.text if port else "")
        self._spelled = {text for found in _QUOTED.findall(source) for text in found if text and text not in private}
        partner = port and _script_of(port, operation.table("modern").get("program"))
        grows = any(each.grows_with_numbers for each in (self._script, partner) if each)
        self._clues = Clues(self._spelled, max(map(int, _CONSTANT.findall(source)), default=0), grows)

    def _declared(self) -> list[str]:
        return list(self.operation.table("files"))

    def _path_for(self, name: str) -> str | None:
        """A file that the guess has, or else one whose name the code spells."""
        spelled = [text.removeprefix("./") for text in self._spelled if re.fullmatch(r"(\./)?\w[\w/-]*\.\w+", text)]
        return declared_name(name, self._declared()) or declared_name(name, sorted(set(spelled)))

    def knows_file(self, name: str) -> bool:
        return self._path_for(name) is not None

    @property
    def _may_read_stdin(self) -> bool:
        """Where the code is not followed, as in Java, nothing is known to be read."""
        keys = self.operation.keys
        return "stdin" in keys or "stdin" in self.operation.table("legacy") or not keys.get("inputs")

    def could_take(self, sample: Sample) -> bool:
        if sample.stdin is not None:
            return self._may_read_stdin
        return sample.argv is not None or any(map(self.knows_file, sample.files))

    def settle(self) -> None:
        operation, samples = self.operation, list(map(self._with_its_files, self.samples))
        before = repr(operation.keys)
        files: defaultdict[str, list[bytes]] = defaultdict(list)
        for sample in samples:
            for name, data in sample.files.items():
                files[name].append(data)
        streams = self._streams()
        has_own_argv = any("argv" in operation.table(side) for side in ("legacy", "modern"))
        if not has_own_argv and any(sample.argv is not None for sample in samples):
            streams |= self._settle_argv([sample.argv or [] for sample in samples], files, streams)
        if "stdin" not in operation.table("legacy"):
            self._settle_stdin(SampleTexts([sample.stdin for sample in samples if sample.stdin is not None]))
        for name, contents in files.items():
            self._settle_file(name, SampleTexts(contents), streams.get(name))
            is_lacking = any(sample.is_folder and name not in sample.files for sample in samples)
            if is_lacking and operation.table("files").get(name, {}).keys() & {"input", "template"}:
                operation.table("files", name)["optional"] = True
        if repr(operation.keys) != before:
            operation.guess("The form comes from samples/. What is under `unlikeSamples` is tried last.", "inputs")

    def _with_its_files(self, sample: Sample) -> Sample:
        """Under the names by which the program opens them."""
        filled = [name for name, keys in self.operation.table("files").items() if keys.keys() & {"input", "template"}]
        is_lone = sample.stdin is not None and not (sample.files or sample.is_folder)
        if is_lone and len(filled) == 1 and not self._may_read_stdin:
            return replace(sample, stdin=None, files={filled[0]: sample.stdin or b""})
        files = {}
        for name, data in sample.files.items():
            if any(word.endswith(name) for word in sample.argv or ()):
                files[name] = data
            elif path := self._path_for(name) or (sample.is_folder and not self._is_typed and name):
                files[path] = data
        return replace(sample, files=files)

    def _streams(self) -> dict[str, Stream]:
        paths, found = FilePaths(), {}
        for stream in self._script.files if self._script else ():
            if path := paths.path_of(stream.path, stem="input", suffix="json" if stream.document else "txt"):
                found[path] = stream
        return found

    def _drop(self, sources: Sequence[str]) -> None:
        """Takes out the inputs that only these templates printed, which the operation no longer has."""
        operation = self.operation
        others = repr({key: value for key, value in operation.keys.items() if key != "inputs"})
        tags = " ".join(re.findall(r"\{[{%].*?[%}]\}", " ".join(sources)))
        for name in set(re.findall(r"\w+", tags)) & self._scope.schemas.keys():
            if not re.search(rf"(\{{[{{%][^{{}}]*\b|'input': '){name}\b", others):
                del self._scope.schemas[name]
                operation.guesses = [each for each in operation.guesses if each.keys[:2] != ("inputs", name)]

    def _settle_argv(
        self, lines: list[list[str]], files: dict[str, list[bytes]], streams: dict[str, Stream]
    ) -> dict[str, Stream]:
        """Gives how the code reads each file that the samples name there, in place of one with a made-up name."""
        declared, guessed = self.operation.table("files"), self.operation.keys.pop("argv", [])
        made_up = [path for path, stream in streams.items() if stream.path.is_input and path not in files]
        made_up = [path for path in made_up if streams[path].path.default is None]
        for keys in (declared.pop(path, {}) for path in made_up):
            guessed += [keys.get("template", ""), f"{{{{ {keys.get('input', '')} }}}}"]
        self._drop(guessed)
        if words := command_line_form(lines, files, self._script, self._clues, self._scope):
            self.operation.keys["argv"] = words
        named = [name for name in files if name not in streams]
        return {name: streams[made_up[min(index, len(made_up) - 1)]] for index, name in enumerate(named) if made_up}

    def _settle_stdin(self, given: SampleTexts) -> None:
        operation, stream = self.operation, self._script.stdin if self._script else None
        texts = given.usual(stream, self._clues)
        if not texts or (self._is_typed and self._fits(operation.keys.get("stdin", ""), given)):
            return
        self._drop([operation.keys.pop("stdin", "")])
        if not self._is_typed:
            self._scope.schemas.pop("document", None)
            operation.guesses = [each for each in operation.guesses if each.keys != ("stdin",)]
        operation.keys["stdin"] = self._form(texts, stream, None)

    def _settle_file(self, name: str, given: SampleTexts, stream: Stream | None) -> None:
        keys, texts = self.operation.table("files").get(name, {}), given.usual(stream, self._clues)
        if not texts or (self._is_typed and ("template" not in keys or self._fits(keys["template"], given))):
            return
        keys = self.operation.table("files", name)
        self._drop([keys.pop("template", ""), f"{{{{ {keys.pop('input', '')} }}}}"])
        keys["template"] = self._form(texts, stream, name)

    def _form(self, texts: list[str], stream: Stream | None, file: str | None) -> str:
        """Adds the inputs of a file or of standard input, and gives the template."""
        name = PurePosixPath(file).stem if file else "lines"
        names = [file] if file else [sample.name for sample in self.samples]
        is_named_a_table = any(each.lower().endswith((".csv", ".tsv")) for each in names)
        if may_be_a_bare_header(texts, stream, is_named_a_table=is_named_a_table):
            if template := table_under(texts[-1].rstrip("\n"), stream, self._scope, name):
                return template
            self.operation.doubts(
                f"The samples of {file or 'standard input'} seem to have a header and no row, and the code does not "
                "show what a row holds. Add a sample with a header and rows, or with several rows, or declare them.",
                "inputs",
            )
        return text_form(texts, stream, self._clues, self._scope, name)

    def _fits(self, source: str, given: SampleTexts) -> bool:
        """Whether, as a rule, they have the template's form. A sample may well have more lines than a guess allows."""
        try:
            template, inputs = template_and_inputs(source, self._scope.schemas)
        except BundleError:
            return False
        return given.are_the_rule([text for text in given.texts if _is_printed_by(template, text, inputs)])


def _is_printed_by(template: Template, text: str, inputs: Objects) -> bool:
    try:
        read = read_text(template, text, inputs)
    except (MismatchError, BundleError):
        return False
    return not any(nearest(inputs.fields[name], part, 0).misfits for name, part in read.items())


def _script_of(side: Interfaces, file: str | None) -> Script | None:
    return next((script for script in side.scripts if script.file == file), None)
