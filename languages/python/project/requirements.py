"""Requirements in the spellings of pip, Poetry and Pipenv, as plain PEP 508 lines that hold no option for pip."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from modernize.languages.python.project.files import ProjectFiles, Table, lines, tables, text

_COMMENT_OR_OPTION = re.compile(r"(^|\s)(#|--(hash|global-option|config-settings|install-option)\b).*")
_INCLUDE = re.compile(r"(?:-r|--requirement)[ =]*(\S+)")
_NAME_BEFORE_BOUND = re.compile(r"([A-Za-z0-9][\w.-]*(?:\[[\w., -]*\])?)\s*\(?[<>=!~][^;]*(;.*)?")
_BOUND = re.compile(r"(\^|~=|~|[<>!=]=|[<>=])?\s*v?(\d[\w.*+!-]*)")


def name_of(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)


def parsed(given: Iterable[str], marker: str = "") -> list[Requirement]:
    """Lines that are no requirement are passed over. One whose bound only an old pip could read loses that bound."""
    found = []
    for line in given:
        line = _COMMENT_OR_OPTION.sub("", line).strip()
        loose = _NAME_BEFORE_BOUND.fullmatch(line)
        for spelling in (line, *([loose[1] + (loose[2] or "")] if loose else [])):
            try:
                requirement = Requirement(spelling)
                if marker:
                    both = " and ".join(f"({each})" for each in (requirement.marker, marker) if each)
                    requirement.marker = Requirement(f"any; {both}").marker
            except (ValueError, RecursionError):
                continue
            if str(requirement).isprintable():
                found.append(requirement)
            break
    return found


def listed_in(files: ProjectFiles, name: str) -> list[Requirement]:
    """Those of a requirements file, and of the files that it includes."""
    names, found = [posixpath.normpath(name)], []
    for each in names:
        for line in lines(files.text(each).replace("\\\n", " ")):
            if not (included := _INCLUDE.match(line)):
                found += parsed([line])
            elif (path := posixpath.normpath(posixpath.join(posixpath.dirname(each), included[1]))) not in names:
                names.append(path)
    return found


def alternatives(constraint: str) -> list[SpecifierSet]:
    """A constraint of PEP 440 or of Poetry, which adds `^1.2`, `~1.2`, a bare version and `||`."""
    found = []
    for part in re.split(r"\|\|?", constraint):
        try:
            found.append(SpecifierSet(",".join(_bounds(*each) for each in _BOUND.findall(part))))
        except InvalidSpecifier:
            found.append(SpecifierSet())
    return found


def _bounds(sign: str, version: str) -> str:
    if sign not in ("^", "~"):
        sign = "==" if sign in ("", "=") else sign
        return sign + (version if sign in ("==", "!=") else version.removesuffix(".*").rstrip("*"))
    numbers = [int(each) for each in re.split(r"[^\d.]", version)[0][:40].split(".") if each]
    last = len(numbers) - 1
    raised = min(1, last) if sign == "~" else next((n for n, number in enumerate(numbers) if number), last)
    return f">={version.removesuffix('.*')},<{'.'.join(map(str, [*numbers[:raised], numbers[raised] + 1]))}"


def python_marker(constraint: str) -> str:
    def test(sign: str, version: str) -> str:
        return f'{"python_full_version" if version.count(".") > 1 else "python_version"} {sign} "{version}"'

    choices = [sorted(test(each.operator, each.version) for each in bounds) for bounds in alternatives(constraint)]
    return " or ".join(f"({' and '.join(tests)})" for tests in choices) if all(choices) else ""


def from_table(wanted: Table, *, with_optional: bool = False) -> list[Requirement]:
    """A table of Poetry or of a Pipfile."""
    return [each for name, given in wanted.items() if name != "python" for each in _entry(name, given, with_optional)]


def _entry(name: str, given: object, with_optional: bool) -> Iterator[Requirement]:
    for keys in tables({"version": given} if isinstance(given, str) else given):
        if keys.get("optional") and not with_optional:
            continue
        extras = f"[{','.join(lines(keys['extras']))}]" if keys.get("extras") else ""
        wanted = str(alternatives(text(keys.get("version")))[-1])
        if address := text(keys.get("git")):
            revision = next((f"@{keys[key]}" for key in ("rev", "ref", "tag", "branch") if key in keys), "")
            wanted = f" @ git+{address.removeprefix('git+')}{revision}"
        elif address := text(keys.get("url") or keys.get("file")):
            wanted = f" @ {address}"
        markers = [text(keys.get("markers")), python_marker(text(keys.get("python")))]
        markers += [f"{key} {keys[key]}" for key in ("sys_platform", "os_name", "platform_system") if key in keys]
        markers += [f'sys_platform == "{keys["platform"]}"'] if "platform" in keys else []
        yield from parsed([f"{name}{extras}{wanted}"], " and ".join(f"({each})" for each in markers if each))
