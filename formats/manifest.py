"""modernize.toml, key by key. docs/manifest.md says what each means."""

import re
import shlex
import tomllib
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from modernize.formats.database_keys import database_name, known_sql_mode
from modernize.formats.errors import BundleError, Place, explain
from modernize.formats.unusual import Avoidable
from modernize.formats.user_files import read_text, without_links_out
from modernize.formats.zones import known_zone

MANIFEST_NAME = "modernize.toml"
MANIFEST_VERSION = 1

SideName: TypeAlias = Literal["legacy", "modern"]
SIDES: tuple[SideName, SideName] = ("legacy", "modern")


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _as_words(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


def _spelled(value: object) -> object:
    return str(value) if isinstance(value, int | Decimal) and not isinstance(value, bool) else value


def _inside(path: str) -> str:
    relative = PurePosixPath(path.replace("\\", "/"))
    if relative.is_absolute() or ".." in relative.parts or "\0" in path:
        raise ValueError(f"`{path}` leads out of its folder. Give a relative path with no `..`.")
    return str(relative)


def _byte_count(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMG]?)(?:I?B)?", value.strip().upper())):
        raise ValueError(f'`{value}` is not a size. Write it like "512M" or "2G".')
    return int(Decimal(match[1]) * 1024 ** " KMG".index(match[2] or " "))


def _moment(value: object) -> object:
    return datetime.combine(value, time()) if type(value) is date else value


def _in_utc(moment: datetime) -> datetime:
    if moment.microsecond:
        raise ValueError("the clock stands at a whole second. Leave out the fraction.")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"`{name}` is not an encoding. Use a Python codec's name, such as cp037 or latin-1.") from None
    return name


def _regular_expression(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as problem:
        raise ValueError(f"this is not a Python regular expression: {problem}.") from None
    return pattern


def _start_page(path: str) -> str:
    if not path.startswith("/") or path.startswith("//"):
        raise ValueError(f'`{path}` is not a path on the site. Write it like "/" or "/posts".')
    return path


def _extension_name(written: str) -> str:
    name = written.strip().lower().removeprefix("ext-")
    if not re.fullmatch(r"[a-z][a-z0-9_]*(?:[ -][a-z]+)?", name):
        raise ValueError(f'`{written}` is not the name of a PHP extension. Write it as `php -m` does, like "gd".')
    return name


def _texts(value: object) -> object:
    listed = value if isinstance(value, list) else [value]
    return [str(each).lower() if isinstance(each, bool) else _spelled(each) for each in listed]


def _known_version(version: int) -> int:
    if version != MANIFEST_VERSION:
        raise ValueError(f"this release reads version {MANIFEST_VERSION}. Upgrade modernize, or correct the number.")
    return version


AnyCase = BeforeValidator(_lowered)
Text = Annotated[str, BeforeValidator(_spelled)]
Texts = Annotated[list[str], BeforeValidator(_listed)]
Words = Annotated[list[Text], BeforeValidator(_as_words)]
InnerPath = Annotated[str, AfterValidator(_inside)]
Size = Annotated[int, BeforeValidator(_byte_count), Field(ge=1024)]
Count = Annotated[int, Field(ge=0)]
Encoding = Annotated[str, AfterValidator(_known_encoding)]
RegularExpression = Annotated[str, AfterValidator(_regular_expression)]
Version = Annotated[int, AfterValidator(_known_version)]
Never = Annotated[list[Annotated[Avoidable, AnyCase]], BeforeValidator(_listed)]
Organization: TypeAlias = Literal["line", "sequential", "indexed", "csv", "jsonl"]
Engine: TypeAlias = Literal["sqlite", "postgresql", "mysql"]
RuntimeName: TypeAlias = Literal[
    "gnucobol",
    "python2.7",
    "python3.8",
    "python3.9",
    "python3.10",
    "python3.11",
    "python3.12",
    "python3.13",
    "python3.14",
    "php5.2",
    "php5.6",
    "php7.4",
    "php8",
    "node",
    "java",
    "none",
]


class StrictModel(BaseModel):
    """A table of a file that people write. A key that it does not know is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Schema(StrictModel):
    """The values of one input."""

    type: Annotated[
        Literal["integer", "number", "decimal", "date", "string", "bytes", "file", "boolean", "null", "array", "object"]
        | None,
        AnyCase,
    ] = None
    description: str | None = None
    enum: Annotated[list[Any], Field(min_length=1)] | None = None
    const: Any = None
    minimum: Any = None
    maximum: Any = None
    places: Annotated[int, Field(ge=0, le=38)] | None = None
    min_length: Count | None = Field(None, alias="minLength")
    max_length: Count | None = Field(None, alias="maxLength")
    pattern: RegularExpression | None = None
    items: "Schema | None" = None
    min_items: Count | None = Field(None, alias="minItems")
    max_items: Count | None = Field(None, alias="maxItems")
    unique_by: Texts = Field([], alias="uniqueBy")
    sort_by: Texts = Field([], alias="sortBy")
    counted_by: Texts = Field([], alias="countedBy")
    properties: "dict[str, Schema] | None" = None
    any_of: "Annotated[list[Schema], Field(min_length=1)] | None" = Field(None, alias="anyOf")
    pic: Text | None = None
    record: str | None = None
    nullable: bool = False
    unlike_samples: "Schema | None" = Field(None, alias="unlikeSamples")


class Server(StrictModel):
    """How a side answers HTTP requests."""

    app: str | None = None
    docroot: InnerPath | None = None
    serve: str | None = None


class SideKeys(Server):
    """The legacy code or the port: where it is, and what builds and runs it."""

    runtime: Annotated[RuntimeName, AnyCase]
    version: Annotated[Text, Field(pattern=r"^\d+(\.\d+)*$")] | None = None
    root: InnerPath | None = None
    image: str | None = None
    build: str | None = None
    flags: Words = []
    copybooks: Texts = []
    framework: Annotated[Literal["cakephp1.2", "cakephp1.3", "cakephp2", "cakephp4"] | None, AnyCase] = None
    ini: dict[str, Text] = {}
    extensions: Annotated[list[Annotated[str, AfterValidator(_extension_name)]], BeforeValidator(_listed)] = []
    strings: Annotated[Literal["str", "unicode"], AnyCase] = "str"


class BindingKeys(Server):
    """How a side runs an operation, and how the inputs reach it."""

    program: InnerPath | None = None
    command: Annotated[Words, Field(min_length=1)] | None = None
    call: str | None = None
    http: str | None = None
    view: InnerPath | None = None
    library: Annotated[list[InnerPath], BeforeValidator(_listed), Field(min_length=1)] | None = None
    focus: Texts | None = None
    stdin: str | None = None
    argv: list[Text] | None = None
    env: dict[str, Text] | None = None
    args: list[Text] | None = None
    kwargs: str | None = None
    instance: str | None = None
    bootstrap: bool | None = None
    query: str | None = None
    form: str | None = None
    json_: str | None = Field(None, alias="json")
    headers: str | None = None
    variables: str | None = None
    helpers: Texts | None = None
    layout: str | None = None
    result: str | None = None


class FileForm(StrictModel):
    """How one side stores a file."""

    path: InnerPath | None = None
    organization: Annotated[Organization | None, AnyCase] = None
    encoding: Encoding | None = None


class File(StrictModel):
    """A file that an operation reads or writes."""

    input: str | None = None
    template: str | None = None
    source: InnerPath | None = None
    record: str | None = None
    organization: Annotated[Organization | None, AnyCase] = None
    encoding: Encoding | None = None
    optional: bool = False
    legacy: FileForm = FileForm()
    modern: FileForm = FileForm()


class Stub(StrictModel):
    """A stand-in for a program that is called and has no source here, or for a server."""

    http: str | None = None
    command: str | None = None
    status: Text | None = None
    headers: str | None = None
    stderr: str | None = None
    replies: str | None = None
    fills: Texts | None = None
    sends: Texts | None = None
    return_code: Text | None = None
    modern: str | None = None


class Compare(StrictModel):
    """What does not count as a difference."""

    ignore: Texts = []
    only: Texts = []
    mask: Annotated[list[RegularExpression], BeforeValidator(_listed)] = []
    unordered: Texts = []
    tolerance: dict[str, Annotated[Decimal, Field(ge=0)]] = {}
    text: Annotated[Literal["exact", "loose"], AnyCase] = "exact"


class Accept(StrictModel):
    """A difference that is intended."""

    when: str | None = None
    path: str | None = None
    reason: str


class ReferenceKeys(StrictModel):
    """Fields that hold the key of a record in another input."""

    from_: Annotated[Texts, Field(min_length=1)] = Field(alias="from")
    to: Annotated[Texts, Field(min_length=1)]
    always: bool = False


class Operation(BindingKeys):
    """One thing that both sides can do, with its inputs."""

    legacy: BindingKeys = BindingKeys()
    modern: BindingKeys = BindingKeys()
    inputs: dict[str, Schema] = {}
    references: list[ReferenceKeys] | None = None
    assume: Texts = []
    never: Never = []
    io_errors: bool | None = None
    files: dict[InnerPath, File] = {}
    stubs: dict[str, Stub] = {}
    compare: Compare = Compare()
    accept: list[Accept] = []
    todo: Texts = []


class SetupStep(StrictModel):
    """An operation with fixed inputs, which runs before a workflow's generated steps."""

    operation: str
    inputs: dict[str, Any] = {}


class Workflow(StrictModel):
    """Operations that run in sequence and share state."""

    operations: Annotated[list[str], Field(min_length=1)]
    max_steps: Annotated[int, Field(ge=1, le=1000)] = 8
    fixed: bool = False
    one_process: bool = False
    days: Annotated[int, Field(ge=0, le=3660)] = 0
    setup: list[SetupStep] = []


class JourneyKeys(Server):
    """Where a journey starts on one side, or on both."""

    start: Annotated[str, AfterValidator(_start_page)] | None = None
    program: InnerPath | None = None
    argv: list[Text] | None = None
    env: dict[str, Text] | None = None

    def as_binding(self) -> dict[str, Any]:
        given = self.model_dump(include=self.model_fields_set & {*JourneyKeys.model_fields} - {"start"})
        return {**given, "http": f"GET {self.start}"} if self.start else given


class Journey(JourneyKeys):
    """The two sides, used as a person would use them."""

    legacy: JourneyKeys = JourneyKeys()
    modern: JourneyKeys = JourneyKeys()
    max_steps: Annotated[int, Field(ge=1, le=100)] = 8
    bookmarks: Annotated[list[Annotated[str, AfterValidator(_start_page)]], BeforeValidator(_listed)] = []
    browser: bool = False
    values: dict[str, Annotated[list[str], BeforeValidator(_texts), Field(min_length=1)]] = {}
    stubs: dict[str, Stub] = {}
    never: Never = []
    compare: Compare = Compare()
    accept: list[Accept] = []
    todo: Texts = []

    @property
    def has_windows(self) -> bool:
        return bool(self.program or self.legacy.program or self.modern.program)

    @property
    def most_steps(self) -> int:
        """One click does less in a window than a form does on a page."""
        return 20 if self.has_windows and "max_steps" not in self.model_fields_set else self.max_steps

    def check(self, place: Place) -> None:
        tables = {place: self, **{place / side: getattr(self, side) for side in SIDES}}
        if not self.has_windows and not (self.start or (self.legacy.start and self.modern.start)):
            mend = 'Add a path, such as `start = "/"`, or a `program` that opens a window.'
            raise (place / "start").error(f"nothing says where the journey starts. {mend}")
        for at, table in tables.items() if self.has_windows else ():
            if strays := table.model_fields_set & {"start", "bookmarks", "browser", *Server.model_fields}:
                raise (at / min(strays)).error(
                    "this key is for web pages, and the journey has a `program`. Remove one."
                )

    def as_operation(self) -> Operation:
        """All its steps are of one operation, which has its name, its rules and its coverage."""
        shared = {name: getattr(self, name) for name in ("never", "compare", "accept", "todo")}
        shared |= {"stubs": self.stubs} if self.stubs else {}
        sides = {side: getattr(self, side).as_binding() for side in SIDES}
        return Operation.model_validate({**self.as_binding(), **sides, **shared, "io_errors": False})


class DatabaseKeys(StrictModel):
    """A database's engine, and the SQL that sets it up."""

    engine: Annotated[Engine | None, AnyCase] = None
    schema_: InnerPath | None = Field(None, alias="schema")
    seed: InnerPath | None = None
    name: Annotated[str, AfterValidator(database_name)] | None = None
    sql_mode: Annotated[str, AfterValidator(known_sql_mode)] | None = None


class Database(DatabaseKeys):
    """The database that each side gets, with what differs for either."""

    legacy: DatabaseKeys = DatabaseKeys()
    modern: DatabaseKeys = DatabaseKeys()


ZoneName = Annotated[str, AfterValidator(known_zone)]


class RunKeys(StrictModel):
    """The clock and the limits under which each step runs."""

    clock: Annotated[datetime, BeforeValidator(_moment), AfterValidator(_in_utc)] = datetime(
        2024, 2, 29, 13, 14, 15, tzinfo=UTC
    )
    timezone: ZoneName | None = None
    timeout: Annotated[float, Field(gt=0, le=86400)] = 5
    memory: Size = 512 * 1024**2
    output: Annotated[Size, Field(le=512 * 1024**2)] = 4 * 1024**2
    never: Never = []
    io_errors: bool = False


class Gate(StrictModel):
    """What a run must meet to pass, besides finding no difference."""

    min_coverage: Annotated[float, Field(ge=0, le=100)] = 70
    leave_out: Texts | None = None
    doubts: Texts = []


class Manifest(StrictModel):
    """Describes a bundle: the two sides, and the operations by which they are compared."""

    version: Version = MANIFEST_VERSION
    legacy: SideKeys
    modern: SideKeys | None = None
    operations: dict[str, Operation] = {}
    workflows: dict[str, Workflow] = {}
    journeys: dict[str, Journey] = {}
    compare: Compare = Compare()
    accept: list[Accept] = []
    database: Database | None = None
    run: RunKeys = RunKeys()
    gate: Gate = Gate()


# The memory that tomllib takes grows with the square of a dotted key's length.
_ENDLESS_KEY = re.compile(r"""^[ \t[]*+(?:(?:[-\w]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){200}""", re.MULTILINE)


def load_manifest(bundle: Path) -> Manifest:
    file = without_links_out(bundle, MANIFEST_NAME)
    if not file.is_file():
        raise BundleError(
            f"{file} does not exist. Give the folder that holds {MANIFEST_NAME}, or write one with `modernize init`."
        )
    try:
        if _ENDLESS_KEY.search(text := read_text(file)):
            raise Place(str(file)).error("a key has more than 200 parts. Flatten it.")
        return Manifest.model_validate(tomllib.loads(text, parse_float=Decimal))
    except ValidationError as problem:
        raise explain(problem, Manifest, str(file)) from None
    except ValueError as problem:
        raise Place(str(file)).error(f"this is not valid TOML: {problem}.") from None
    except RecursionError:
        raise Place(str(file)).error("its values are nested too deeply. Flatten them.") from None
