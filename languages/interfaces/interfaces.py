"""The ways in which a side's code can be run from outside."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from modernize.languages.interfaces.draft import Draft, DraftOperation, Table
from modernize.languages.interfaces.outside_calls import OutsideCall
from modernize.languages.interfaces.shapes import Shape


def new_input(name: str = "") -> Shape:
    return Shape(name, is_input=True)


@dataclass(eq=False)
class Stream:
    """Standard input, or a file that is read."""

    path: Shape = field(default_factory=Shape)
    lines: list[Shape] = field(default_factory=list)
    """Those read one at a time."""
    repeated: list[Shape] = field(default_factory=list)
    """Those read on each turn of a loop."""
    count: Shape | None = None
    """What says how many turns there are."""
    document: Shape | None = None
    """Its value as JSON."""
    has_header: bool = False
    is_taken_whole: bool = False
    """The code gets all of its text, whatever it then does with that."""

    def each_line(self) -> Shape:
        if not self.repeated:
            self.repeated.append(new_input("line"))
        return self.repeated[0]

    @property
    def is_read(self) -> bool:
        return bool(self.lines or self.repeated or self.document)


@dataclass
class Option:
    """An option or an operand of a command line. `flag` is empty for an operand."""

    flag: str
    value: Shape
    is_switch: bool = False
    is_list: bool = False
    command: str = ""
    """The subcommand that it belongs to, or is."""


@dataclass
class RequestInputs:
    """What a page reads from an HTTP request."""

    query: Shape = field(default_factory=new_input)
    form: Shape = field(default_factory=new_input)
    json: Shape | None = None
    has_session: bool = False
    cookies: set[str] = field(default_factory=set)
    """The names of those that it reads."""
    uploads: set[str] = field(default_factory=set)
    """The names of the form's fields that it reads as files."""


@dataclass
class Script:
    """A file that runs as a program, and what it reads."""

    file: str
    options: list[Option] = field(default_factory=list)
    operands: Shape = field(default_factory=new_input)
    stdin: Stream = field(default_factory=Stream)
    files: list[Stream] = field(default_factory=list)
    calls: set[str] = field(default_factory=set)
    is_certain: bool = True
    """False for a file that merely has statements outside its functions."""
    settings: dict[str, Shape] = field(default_factory=dict)
    """The environment variables that it reads."""
    written: list[Shape] = field(default_factory=list)
    """The paths of the files that it writes."""
    makes_folders: bool = False
    grows_with_numbers: bool = True
    """A large number may make it run for long."""
    outside: list[OutsideCall] = field(default_factory=list)


@dataclass
class SideFunction:
    """A function or a method, and what it takes and gives."""

    reference: str
    """As `call` names it."""
    file: str
    name: str
    parameters: list[Shape]
    result: Shape
    calls: set[str] = field(default_factory=set)
    """The references of the functions that it can reach."""
    is_private: bool = False
    obstacle: str = ""
    """Why no `call` can run it."""
    owner: str = ""
    """The class of a method."""
    rest: Shape | None = None
    """One of the arguments that `*args` takes, if the code tells what they are."""
    outside: list[OutsideCall] = field(default_factory=list)

    @property
    def label(self) -> str:
        """Its reference, whether or not a call needs an instance."""
        return self.reference.replace("().", ".")


@dataclass
class SideRoute:
    """A request that a side answers."""

    method: str
    path: str
    """With `{name}` for each parameter."""
    name: str
    server: Table
    """`app`, `docroot` or `serve`."""
    parameters: dict[str, Shape] = field(default_factory=dict)
    request: RequestInputs = field(default_factory=RequestInputs)
    result: Shape = field(default_factory=Shape)
    calls: set[str] | None = None
    """The references of the functions that it can reach, if that is known."""
    outside: list[OutsideCall] = field(default_factory=list)


@dataclass
class View:
    """A template of a framework, and the variables that it reads."""

    name: str
    file: str
    variables: Shape
    helpers: list[str]


@dataclass
class Site:
    """Pages that a person could use by their links and forms."""

    start: str
    unlinked: list[str]
    """The paths of other pages, to which no link seems to lead."""
    server: Table
    login: tuple[str, str] | None = None
    """The names of the fields for the user, if there is one, and for the password."""
    random_texts: str = ""
    """A regular expression for what its framework writes differently each time."""
    salt: str = ""
    """What it puts before a password to hash it."""
    engine: str | None = None
    """Of the database that its configuration names."""
    takes_any_database: bool = False
    """DATABASE_URL goes before that configuration."""


@dataclass
class SideLibrary:
    """The modules that callers import."""

    paths: list[str]
    """Files and folders, as `library` lists them."""
    files: set[str]
    is_tested: bool
    beyond_plain_calls: list[str]
    """The labels of what needs an instance, keyword arguments or real values."""
    beside: set[str]
    """Files that only show it or serve its developers, such as examples."""


@dataclass
class Interfaces:
    """All that was found of how one side can be run."""

    keys: Table
    """The side's table in the manifest."""
    text: str = ""
    """All its own source."""
    scripts: list[Script] = field(default_factory=list)
    windows: list[Script] = field(default_factory=list)
    """The programs that open one. They are not among the `scripts`."""
    functions: list[SideFunction] = field(default_factory=list)
    routes: list[SideRoute] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    site: Site | None = None
    library: SideLibrary | None = None
    read_views: Callable[[], None] | None = None
    """Fills in `views` for a site, which seldom needs them and may have hundreds."""
    reaches_any_server: bool = False
    """Whichever database server it connects to, it gets the sandbox's."""
    front_controller: Table | None = None
    """A server that picks the page for any path itself."""
    guesses: list[str] = field(default_factory=list)
    obstacles: dict[str, str] = field(default_factory=dict)
    """Why a file or a function can have no operation."""
    takes_decimals_as_text: bool = False
    """Its functions are given a decimal number as a string."""
    own_operations: "Callable[[Draft, Interfaces | None], Iterator[DraftOperation]] | None" = None
    """For a language whose inputs are not told by their use: gives its operations, paired with those of a port."""

    def inputs(self) -> list[Shape]:
        """Those of its functions and routes."""
        found = [parameter for function in self.functions for parameter in function.parameters]
        for route in self.routes:
            request = route.request
            found += [*route.parameters.values(), request.query, request.form, *filter(None, [request.json])]
        return found
