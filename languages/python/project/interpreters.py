"""Which versions of Python a project says that it runs on."""

import re
from functools import cached_property
from typing import get_args

from modernize.formats.entries import Entries
from modernize.formats.manifest import RuntimeName
from modernize.languages.python.project.files import ProjectFiles, table, text
from modernize.languages.python.project.locks import lock_of
from modernize.languages.python.project.requirements import alternatives

Series = tuple[int, int]

_USUAL_MINOR = 12
_MINORS = [int(name.removeprefix("python3.")) for name in get_args(RuntimeName) if name.startswith("python3.")]
_CLASSIFIER = re.compile(r"Programming Language :: Python :: ([23])(?:\.(\d\d?))?\b")
_NAMED = re.compile(r"^\s*(?:c?python[-@ ]*)?([23])\.(\d\d?)", re.MULTILINE)
_LAST_TO_HAVE = {
    9: re.compile(r"\bcollections(\.|\s+import\s.*\b)((Mutable)?(Mapping|Sequence|Set)|Callable|Iterable|Hashable)\b"),
    10: re.compile(r"\bgetargspec\b|\basyncio\.coroutine\b"),
    11: re.compile(r"^(?:from|import) (?:imp|distutils|asyncore|asynchat|smtpd)\b|\bSafeConfigParser\b", re.MULTILINE),
}


def nearest_runtime(minor: int) -> str:
    return f"python3.{min(_MINORS, key=lambda each: abs(each - minor))}"


class Interpreters:
    """What one root says."""

    def __init__(self, entries: Entries) -> None:
        self._files = files = ProjectFiles(entries)
        self._lock = lock_of(files)
        described = "\n".join(map(files.text, ("pyproject.toml", "setup.cfg", "setup.py")))
        self._classifiers = _CLASSIFIER.findall(described)
        # The plain search serves where setup.py cannot be parsed, and for a key outside its section.
        loose = re.search(r"""(?:requires-python|python_requires)["']?\s*[=:]\s*["']?([<>=~!][^"'\n]*)""", described)
        self._range = (
            text(files.project.get("requires-python"))
            or text(files.tool("poetry", "dependencies").get("python"))
            or text(files.setup("python_requires"))
            or (loose[1] if loose else "")
            or (self._lock.python if self._lock else "")
        )

    @cached_property
    def named(self) -> Series | None:
        """The one version that the code is run with."""
        files, asked = self._files, table(self._files.pipfile, "requires")
        texts = [files.text(".python-version"), files.text("runtime.txt")]
        texts += re.findall(r"^python .*", files.text(".tool-versions"), re.MULTILINE)
        texts += [text(asked.get("python_version")), text(asked.get("python_full_version")), self._range]
        found = next((each for each in map(_NAMED.search, texts) if each and "|" not in each.string), None)
        return (int(found[1]), int(found[2])) if found else None

    def allows(self, major: int, minor: int) -> bool:
        patches = (0, 99, *map(int, re.findall(r"\d\.\d+\.(\d\d?)", self._range)))
        choices = alternatives(re.sub(r"^(\d)$", r"\1.*", self._range))
        return any(f"{major}.{minor}.{patch}" in choice for choice in choices for patch in patches)

    @property
    def needs_python_3(self) -> bool:
        if self.named:
            return self.named >= (3, 0)
        if self._range:
            return not self.allows(2, 7) and bool(self._allowed)
        majors = {major for major, _ in self._classifiers}
        # No tool that reads the table `project` runs on Python 2.
        return majors == {"3"} or bool(self._files.project and not majors)

    @property
    def claims_python_3(self) -> bool:
        """As it stands, and not after 2to3 has rewritten it."""
        is_claimed = any(major == "3" for major, _ in self._classifiers) or "!=3." in self._range.replace(" ", "")
        is_claimed = is_claimed or bool(re.search(r"^envlist.*\bpy\{?[\d,]*3\d", self._files.text("tox.ini"), re.M))
        is_claimed = is_claimed or ("|" in self._range and bool(self._allowed))
        return is_claimed and not self.named and "2to3" not in self._files.text("setup.py")

    @cached_property
    def _allowed(self) -> list[int]:
        return [minor for minor in range(40) if self.allows(3, minor)]

    def minor(self, source: str) -> int:
        """Of the Python 3 that suits the code best. There may be no runtime for it."""
        if self.named and self.named >= (3, 0):
            return self.named[1]
        wanted = _USUAL_MINOR
        if newest := max((int(minor) for major, minor in self._classifiers if major == "3" and minor), default=0):
            lasts = [last for last, sign in _LAST_TO_HAVE.items() if newest <= last and sign.search(source)]
            wanted = min(lasts, default=wanted)
        compiled = self._lock.wheel_series if self._lock else []

        def unfitness(minor: int) -> tuple[bool, int, int]:
            return minor not in _MINORS, sum(minor not in each for each in compiled), abs(minor - wanted)

        return min(self._allowed or _MINORS, key=unfitness)
