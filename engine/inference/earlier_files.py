"""Opens a case that was stored against a guess which printed a file from a template, where today's has records."""

from collections.abc import Collection, Sequence

from modernize.formats.cases import Case
from modernize.formats.domains import Objects
from modernize.formats.errors import BundleError, Place
from modernize.formats.manifest import Schema
from modernize.formats.samples import VerbatimSample
from modernize.formats.schemas import domain_of
from modernize.formats.templates import Template
from modernize.formats.values import encoded, text_or_bytes, to_stored
from modernize.languages.interfaces.draft import EarlierFile, Table

_NOWHERE = Place("")


def template_and_inputs(source: str, schemas: Table) -> tuple[Template, Objects]:
    """Of a guessed template. Raises BundleError."""
    template = Template(source, _NOWHERE, schemas)
    read = {name: Schema.model_validate(schemas[name]) for name in sorted(template.names_read)}
    return template, Objects({name: domain_of(schema, _NOWHERE, _no_records) for name, schema in read.items()})


def _no_records(name: str, place: Place) -> Schema:
    raise place.error("a template prints no record")


def with_files_as_they_were(case: Case, files: Sequence[EarlierFile], declared: Collection[str]) -> Case:
    """Each such file is given byte for byte, as a sample's is. `declared` are the names of the operation's inputs."""
    inputs, contents = dict(case.inputs), {}
    for file in files:
        stored = {name: inputs[name] for name in file.inputs if name in inputs}
        if not stored or case.sample or all(name in declared and not value for name, value in stored.items()):
            continue
        try:
            template, domain = template_and_inputs(file.template, file.inputs)
            text = template(domain.read(stored, _NOWHERE))
        except BundleError:
            continue
        if file.name not in case.absent:
            contents[file.name] = to_stored(text_or_bytes(encoded(text)))
        inputs = {name: value for name, value in inputs.items() if name not in stored}
    if inputs == case.inputs:
        return case
    return case.model_copy(update={"inputs": inputs, "sample": VerbatimSample(files=contents)})
