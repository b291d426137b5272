"""What the runtimes and the shell print when code wants something that a sandbox lacks.

It is one table for all languages, since a side may start a program in another.
"""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

GapKind: TypeAlias = Literal[
    "connection", "code", "program", "file", "display", "network", "database", "server", "writing", "mail"
]

_OUTSIDE = r"(?P<name>/(?!(?:work|tmp|app|dev|proc)\b)[^'\")]+)"
"""An absolute path in no folder that the sandbox gives a case."""

_SIGNS: Sequence[tuple[GapKind, str]] = (
    ("display", r"ImportError: lib(?:X11|tk)[\w.]*: cannot open|No module named '?_tkinter"),
    ("server", r"\(\): the sandbox(?: has no \w+ server|'s server refused)"),
    ("code", r"\(\): the sandbox's PHP 5\.2 does not supply|Call to undefined method mysqli\w*::"),
    ("code", r"(?:ImportError|ModuleNotFoundError): No module named '?(?P<name>[\w.]+)"),
    ("code", r"ImportError: (?:cannot import name|.*(?:shared object|undefined symbol|DLL load))"),
    ("code", r"AttributeError: (?:module '[\w.]+'|'module' object) has no attribute '(?P<name>\w+)'"),
    ("code", r"Call to undefined function:? +(?P<name>[\w\\]+)"),
    ("code", r"(?:Class|Interface|Trait) ['\"](?P<name>[\w\\]+)['\"] not found"),
    ("code", r"Call to undefined method (?P<name>(?:Date(?:Time|Interval)|Spl|Reflection|Array(?:Obj|Iter))\w*::\w+)"),
    ("code", r"Failed opening (?:required )?'(?P<name>[^']+)'"),
    ("code", r"could not find driver|cannot open shared object file"),
    ("code", r"(?:module|entry point|function) '(?P<name>.*)' not found"),
    ("code", r"Cannot find (?:module|package) '(?P<name>[^']+)'"),
    ("code", r"(?:NoClassDefFoundError|ClassNotFoundException|UnsatisfiedLinkError): (?P<name>\S+)"),
    ("program", r"\b(?:sh|bash): (?:(?:line )?\d+: )?(?P<name>[\w./+-]{2,}): (?:command )?not found"),
    ("program", r"(?P<name>\S+): cannot be started: No such file"),
    ("writing", r"\[Errno 30\] [\w -]+: [ub]?'(?P<name>/app/[^']+)'|EROFS: [\w ,-]+ '/app/"),
    ("writing", r"\w+\((?P<name>[^/)][^)]*)\).{0,80}: Read-only file system"),
    ("mail", r"Could not execute mail delivery program|sendmail: (?:not found|No such file)"),
    ("file", rf"\[Errno (?:2|13|30)\] [\w -]+: [ub]?'{_OUTSIDE}'"),
    ("file", rf"\w+\({_OUTSIDE}\).{{0,80}}: [Ff]ailed to open (?:stream|dir)"),
    ("file", rf"(?:ENOENT|EROFS|EACCES): [\w ,-]+ '{_OUTSIDE}'"),
    ("display", r"no display name and no \$DISPLAY|couldn't connect to display|HeadlessException"),
    ("display", r"(?i:(?:could not|cannot|can't|unable to) (?:open|connect to|access) (?:the )?(?:X )?display)"),
    ("display", r"cannot connect to X server|Error opening terminal|setupterm: could not find"),
    ("network", r"\[Errno (?:-2|-3|-5|99|101|111|113)\]|gaierror|php_network_getaddresses"),
    ("network", r"Network is unreachable|Temporary failure in name resolution|Could not resolve host"),
    ("network", r"Can't connect to (?:local )?(?:MySQL )?server|could not connect to server|SQLSTATE\[\w+\] \[200\d\]"),
    ("network", r"\b(?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH)\b|java\.net\.(?:UnknownHost|Connect)Exception"),
)
GAP_SIGNS = [(kind, re.compile(pattern)) for kind, pattern in _SIGNS]
"""The group `name`, where a pattern has it, holds what was wanted."""

NO_CONNECTION = "modernize: it cannot connect to"
SECOND_DATABASE = "modernize: it uses the database"
NO_DRIVER = "could not find driver"
CONNECTION_SIGN = re.compile(
    r"modernize: (?P<cause>it cannot connect to .*|it uses the database `(?P<name>[^`]+)`.*"
    r"|(?P<server>this side has no \w+ server to connect to))"
)
"""What the sandbox itself says of a side's way to its database. It counts even if the side catches the error."""
