"""Tells from a side's files whether it can read the clock or the time zone.

A wrong yes costs a search a few cases, and a wrong no hides a fault. So whatever cannot be read counts as a yes.
"""

import re
from enum import IntEnum
from pathlib import PurePosixPath

from modernize.formats.entries import Entries
from modernize.languages.own_code import NOT_FOR_GUESSING


class TimeUse(IntEnum):
    """How sure it is that code depends on the time."""

    NONE = 0
    POSSIBLE = 1
    """It uses a library, a framework or another program that may."""
    NAMED = 2


_SQL = re.compile(
    rb"\b(?:now|curdate|curtime|sysdate|unix_timestamp|from_unixtime|utc_(?:date|time\w*)|\w+_timestamp)\s*\("
    rb"|\b(?:current[_ ](?:timestamp|date)|current_time|localtimestamp|timestamptz|with time zone)\b|['\"]now['\"]",
    re.IGNORECASE,
)
_COBOL = (
    # In fixed format, sequence numbers may stand between FROM and its word.
    rb"(?i)\bFROM\s+(?:\S{1,8}\s+){0,2}?(?:DATE|DAY|DAY-OF-WEEK|TIME)(?![\w-])|(?:CURRENT|LOCALE)-(?:DATE|TIME)"
    rb"|SECONDS-PAST-MIDNIGHT|(?:YEAR|DATE|DAY)-TO-YYYY|\bCEE(?:LOCT|GMT|UTC)|FILE_EXIST|C\$FILEINFO",
    rb"(?i)['\"](?:SYSTEM|CBL_GC_HOSTED|(?:local|gm|mk|strf|c)?time|gettimeofday)['\"]",
)
_PYTHON = (
    rb"\.(?:now|utcnow|today|timestamp|fromtimestamp|astimezone|st_[amc]time)\b|\bfrom\s+time\s+import"
    rb"|\btime\.(?!sleep|perf_counter|monotonic|process_time)\w"
    rb"|\b(?:localtime|gmtime|mktime|tzlocal|get[amc]time|formatdate)\b|\bimport\s+time\s+as\b|['\"]TZ['\"]",
    rb"\b(?:__import__|system|popen|exec\w*|eval|f?stat)\s*\(|strftime\(\s*['\"][^'\"]*%s",
)
_PHP = (
    rb"(?i)(?<![\w$>])(?:time|microtime|(?:gm|i|get|unixto)?(?:date|jd)|(?:gm)?(?:mk|strf)time|strtotime|localtime"
    rb"|gettimeofday|date_\w+|easter_\w+|file[amc]time|f?stat)\s*\(|\b(?:DateTime|DatePeriod|IntlDate|IntlCalendar)"
    rb"|\b(?:Carbon|Chronos|Frozen(?:Date|Time))|REQUEST_TIME|\$(?:this->)?time->",
    rb"(?i)\b(?:system|exec|shell_exec|passthru|popen|proc_open|eval|set(?:raw)?cookie|session_start)\s*\("
    rb"|['\"](?:date|time|mktime|strtotime)['\"]",
)
_JAVASCRIPT = (
    rb"\b(?:Date|Temporal|DateTimeFormat|[amc]time(?:Ms)?)\b",
    rb"child_process|(?:require\(|from\s)\s*['\"](?!\.|node:|(?:fs|path|readline|util|os)['\"])",
)
_JAVA = (
    rb"java\.time|\b(?:Date|Calendar|GregorianCalendar|TimeZone|\w*DateFormat|Timestamp|currentTimeMillis|lastModified)\b",
    rb"ProcessBuilder|\.exec\(|\bimport\s+(?!(?:static\s+)?java\.)",
)
_OTHER_SCRIPTS = (rb"\b(?:date|localtime|gmtime|strftime|systime|mktime|Time\.now)\b", rb"\S")
_SIGNS = {
    suffix: tuple(map(re.compile, signs))
    for suffixes, signs in (
        (".cbl .cob .cobol .cpy .copy", _COBOL),
        (".py", _PYTHON),
        (".php .php3 .php4 .php5 .inc .ctp .thtml .phtml .module", _PHP),
        (".js .mjs .cjs .ts", _JAVASCRIPT),
        (".java", _JAVA),
        (".sh .bash .pl .rb .awk .c", _OTHER_SCRIPTS),
    )
    for suffix in suffixes.split()
}
"""For each kind of file: what names the time, and what hands over to code that is not to be seen."""
_COMPILED = (".jar", ".class", ".so", ".pyc", ".phar", ".whl", ".egg", ".zip", ".node")

_IMPORT = re.compile(rb"(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import|import[ \t]+([\w., \t]+))", re.MULTILINE)
_TIMELESS_MODULES = (
    b"__future__ abc argparse array ast base64 binascii bisect builtins calendar cmath codecs collections configparser "
    b"ConfigParser contextlib copy cPickle cStringIO csv dataclasses datetime decimal difflib enum errno fileinput "
    b"fnmatch fractions functools getopt glob hashlib heapq hmac html io itertools json locale math numbers operator "
    b"optparse os pathlib pickle pprint queue random re shlex six sqlite3 statistics string StringIO struct sys "
    b"textwrap time Tkinter tkinter tkFileDialog tkFont tkMessageBox tkSimpleDialog ttk traceback "
    b"types typing unicodedata urllib urlparse warnings xml zlib"
).split()
"""These read the time only through names that `_PYTHON` or `_SQL` has."""


def names_time_in_sql(text: bytes) -> bool:
    """A method such as `datetime.now()` is no SQL."""
    return any(text[match.start() - 1 : match.start()] not in (b".", b":", b">") for match in _SQL.finditer(text))


def time_use(source: Entries, suffixes: tuple[str, ...]) -> TimeUse:
    """`suffixes` are those of the side's language, whose signs hold for files of no known kind too."""
    own_modules = {part.removesuffix(".py").encode() for name in source for part in name.split("/")}
    other_signs = next((_SIGNS[suffix] for suffix in suffixes if suffix in _SIGNS), _SIGNS[".sh"])
    found = TimeUse.NONE
    for name, entry in source.items():
        is_library = bool(NOT_FOR_GUESSING.search(name))
        if is_library and found:
            continue
        suffix, text = PurePosixPath(name).suffix.lower(), entry.content
        if suffix in _COMPILED or text.startswith(b"\x7fELF"):
            found = TimeUse.POSSIBLE
            continue
        is_code = suffix in _SIGNS or suffix == ".sql" or text.startswith(b"#!")
        if not is_code and (found or b"\0" in text):
            continue
        naming, handing_over = _SIGNS.get(suffix, other_signs)
        if naming.search(text) or names_time_in_sql(text):
            if is_code and not is_library:
                return TimeUse.NAMED
            found = TimeUse.POSSIBLE
        elif handing_over.search(text) or (_imports(text) - own_modules if suffix in (".py", "") else ()):
            found = TimeUse.POSSIBLE
    return found


def _imports(text: bytes) -> set[bytes]:
    """The top-level modules that Python source imports, less the timeless ones."""
    listed = (each for one, several in _IMPORT.findall(text) for each in (one or several).split(b","))
    return {re.split(rb"[.\s]", each.strip())[0] for each in listed}.difference(_TIMELESS_MODULES, [b""])
