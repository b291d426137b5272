"""The public functions, classes, methods, programs and pages that a change takes away."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from modernize.engine.changes.edits import Edit, Edits, Version
from modernize.languages.interfaces.pieces import ANY_OBJECT, Mention, Piece

_PLAIN_BASES = {"object", "ABC", "Generic", "Protocol"}


def removed_pieces(edits: Edits) -> list[Piece]:
    """Of the old version. A class stands for its methods."""
    found = [edit.old for edit in edits.all if edit.old and edit.statements and _is_removed(edit, edits)]
    labels = {piece.label for piece in found}
    for file in edits.touched:
        for name in sorted(_names_withdrawn(file, edits)):
            own = (each for each in edits.old.users.graph.in_file[file] if each.name == name and not each.owner)
            piece = next(own, Piece(file, "variable", name))
            is_said = any(each.name == name and not each.owner for each in found)
            if piece.label not in labels and not (is_said and piece.kind == "variable"):
                found.append(piece)
    return [piece for piece in found if not piece.owner or f"{piece.file}:{piece.owner}" not in labels]


def _is_removed(edit: Edit, edits: Edits) -> bool:
    old, new = edit.old, edit.new
    assert old
    if old.routes:
        return bool(old.routes - {route for piece in edits.new.users.graph.pieces for route in piece.routes})
    if old.kind == "main":
        return not new and _is_public_module(old.file, edits.old)
    if old.kind == "file":
        is_used_alone = old.is_public and bool(old.text) and not edits.old.users.loading(old.file)
        return not new and is_used_alone and any(each.runs for each in edits.old.of(old))
    if not old.is_public or old.kind == "variable" or (new and new.is_public and old.ignores_case):
        return False
    if old.kind == "program" and edits.old.users.by_name(old):
        return False  # It is a part of those that call it.
    if edits.old.listing(old.file).offered is None:
        return bool(new) or not _is_inherited(old, edits.new)
    if not _is_offered(old.owner or old.name, old.file, edits.old):
        return False
    if old.owner:
        has_its_class = bool(edits.new.users.find(old.file, ("class", "", old.owner)))
        return not new and has_its_class and not old.name.startswith("_") and not _is_inherited(old, edits.new)
    return _is_public_module(old.file, edits.old) and not _defines(old.file, old.name, edits.new)


def is_still_there(piece: Piece, version: Version) -> bool:
    """Whether a caller may find something by the name of a piece whose definition is gone."""
    return _is_inherited(piece, version) if piece.owner else _defines(piece.file, piece.name, version)


def has_bases(owner: Piece) -> bool:
    return bool({mention.name for mention in owner.mentions} - _PLAIN_BASES)


def is_for_callers(piece: Piece, version: Version) -> bool:
    """A module may keep to itself what has a public name."""
    is_offered = version.listing(piece.file).offered is None or _is_offered(
        piece.owner or piece.name, piece.file, version
    )
    return piece.is_public and is_offered


def _is_public_module(file: str, version: Version) -> bool:
    path = PurePosixPath(file)
    if not any(part.startswith("_") and not part.startswith("__") for part in (*path.parent.parts, path.stem)):
        return True
    return any(path.stem in version.listing(each).starred for each in _packages_around(file, version))


def _packages_around(file: str, version: Version) -> Iterator[str]:
    return (name for folder in PurePosixPath(file).parents if version.is_code(name := str(folder / "__init__.py")))


def _is_offered(name: str, file: str, version: Version) -> bool:
    modules = [file, *_packages_around(file, version)]
    return any(name in (version.listing(each).offered or ()) and _is_public_module(each, version) for each in modules)


def _defines(file: str, name: str, version: Version) -> bool:
    """Also by an import, or in a package that has taken the module's place."""
    for module in (file, f"{file.removesuffix('.py')}/__init__.py"):
        listing = version.listing(module)
        others = (each for each in version.root.files if PurePosixPath(each).stem in listing.starred)
        if name in listing.defined or "__getattr__" in listing.defined:
            return True
        if any(name in (version.listing(each).offered or ()) for each in others):
            return True
    return False


def _names_withdrawn(file: str, edits: Edits) -> set[str]:
    """Those that a module passed on from others, or that its list of public names no longer has."""
    old, new = edits.old.listing(file), edits.new.listing(file)
    if not old.offered or not _is_public_module(file, edits.old):
        return set()
    lost = {name for name in old.offered & old.imports.keys() if not _defines(file, name, edits.new)}
    return lost | (old.offered - (new.offered or set()) if old.is_listed and new.is_listed else set())


def _is_inherited(method: Piece, version: Version) -> bool:
    """Whether its class may still have that name: as a field, or from a base. Then only its calls can tell."""
    graph, name = version.users.graph, method.folded(method.name)
    owner = version.users.find(method.file, ("class", "", method.folded(method.owner)))
    classes = [owner] if owner and method.owner else []
    for each in classes:
        members = graph.methods_of(each)
        if any(member.folded(member.name) == name or member.name == "__getattr__" for member in members):
            return True
        if not method.ignores_case:
            sets_it = (one for one in members if one.name == "__init__" and Mention(name, ANY_OBJECT) in one.mentions)
            if any(sets_it) or any(f" {name} " in f" {one.text} " for one in version.of(each)):
                return True
        named = {mention.name for mention in each.mentions} - _PLAIN_BASES
        classes += [one for one in graph.pieces if one.kind == "class" and one.key[2] in named and one not in classes]
    return False
