"""The folders and files of its own root in which a PHP site keeps uploads, logs and data."""

import posixpath
import re
import stat
from collections.abc import Iterator, Sequence

from modernize.formats.entries import Entries
from modernize.languages.code import text_of
from modernize.languages.php.cakephp.settings import without_comments

_WRITES = re.compile(
    r"\b(?:move_uploaded_file|file_put_contents|mkdir|copy|rename|unlink|touch|is_write?able|image(?:png|jpeg|gif)"
    r"""|moveTo)\s*\(|\bfopen\s*\([^;\n]*,\s*['"](?:[waxc]|r\+)|\bnew\s+(?:File|Folder)\b""",
    re.IGNORECASE,
)
_SEPARATOR = r"(?:DS|DIRECTORY_SEPARATOR)\b"
_TEXT = r"""'[^'\n]*'|"[^"\n]*\""""
_PATH = re.compile(
    r"""(?P<base>\b(?:WWW_ROOT|IMAGES|APP|ROOT)\b|\$_SERVER\[['"]DOCUMENT_ROOT['"]\]"""
    r"|(?:dirname\(\s*){0,4}__(?:DIR|FILE)__(?:\s*\)){0,4})"
    rf"(?P<parts>(?:\s*\.\s*(?:{_SEPARATOR}|{_TEXT}))++)(?P<goes_on>\s*\.)?"
)
_PART = re.compile(rf"{_SEPARATOR}|{_TEXT}")
_RELATIVE = re.compile(r"""['"]((?:\./)?\w[\w./-]*/)(?:['"]\s*\.|[${])""")
_PLAIN = re.compile(r"[\w./-]*")
_USUAL = re.compile(r"(?i)files|upload(s|ed)?|attachments|avatars|photos|thumb(nail)?s|tmp|logs|cache|storage")
_NOT_DATA = re.compile(r"(?i)(^|/)(locales?|resources|config|css|js|vendors?|cake|plugins?|\.[^/]*)(/|$)")
_FOLDER_OF_CAKEPHP = re.compile(
    r"""define\(\s*['"](?:ROOT|APP|CONFIG|WWW_ROOT|TESTS|TMP|LOGS|CACHE|RESOURCES|CAKE\w*|CORE_PATH)['"][^;]*;"""
)
_CODE = (".php", ".ctp", ".inc", ".phtml", ".thtml")


def written_paths(entries: Entries, files: Sequence[str], docroot: str, app: str) -> dict[str, bool]:
    """Whether each is a folder. It errs towards too many, since a path that is only read works all the same.

    `files` are the site's own code. `docroot` and `app` are folders from the root.
    """
    texts = {file: text_of(entries, file) for file in files}
    for file in (file for file in texts if file.endswith("config/paths.php")):
        texts[file] = _FOLDER_OF_CAKEPHP.sub("", texts[file])
    writing = [file for file, text in texts.items() if _WRITES.search(text)]
    if not writing:
        return {}
    bases = {"WWW_ROOT": docroot, "IMAGES": f"{docroot}/img", "APP": app, "ROOT": "."}
    named = [path for file, text in texts.items() if _PATH.search(text) for path in _spelled(file, text, bases)]
    folders = {name for name, entry in entries.items() if stat.S_ISDIR(entry.mode)}
    relative = (path for file in writing for path in _RELATIVE.findall(_PATH.sub("", texts[file])))
    named += folders.intersection(posixpath.normpath(f"{docroot}/{path}") for path in relative)
    named += [name for name in folders if _is_usual(name, docroot, app)]
    with_code = {folder for name in entries if _is_code(name, entries) for folder in _folders_of(name)}
    found = {}
    for path in named:
        name = posixpath.normpath(path)
        is_folder = name in folders or (name not in entries and (path.endswith("/") or _is_usual(name, docroot, app)))
        is_inside = not name.startswith(("..", "/")) and name not in (".", docroot, *with_code)
        if is_inside and not _NOT_DATA.search(name) and not name.lower().endswith(_CODE):
            found[name] = is_folder
    return found


def _is_usual(name: str, docroot: str, app: str) -> bool:
    parent, base = posixpath.split(name)
    return bool(_USUAL.fullmatch(base)) and (parent or ".") in (docroot, app, posixpath.normpath(f"{docroot}/img"))


def _is_code(name: str, entries: Entries) -> bool:
    """An `index.php` that only keeps a folder from being listed is none."""
    is_a_stopper = name.endswith("/index.php") and len(without_comments(text_of(entries, name)).strip()) < 20
    return name.lower().endswith(_CODE) and not is_a_stopper


def _folders_of(name: str) -> Iterator[str]:
    while name := posixpath.dirname(name):
        yield name


def _spelled(file: str, code: str, bases: dict[str, str]) -> Iterator[str]:
    """Each path that starts at a known folder, as far as it is spelled out. A folder may end in a slash."""
    for found in _PATH.finditer(code):
        if "__" in (base := found["base"]):
            folder = file + "/.." * (base.count("dirname") + ("__DIR__" in base))
        else:
            folder = bases.get(base, bases["WWW_ROOT"])
        whole = "".join(part[1:-1] if part[0] in "'\"" else "/" for part in _PART.findall(found["parts"]))
        plain = _PLAIN.match(whole)
        assert plain
        is_cut = plain[0] != whole or found["goes_on"]
        yield f"{folder}/" + (plain[0][: plain[0].rfind("/") + 1] if is_cut else whole)
