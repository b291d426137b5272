"""The layout that a file's records really have, and the order in which its program expects them."""

from modernize.languages.cobol.interfaces.facts import EARLIER, ItemFacts, items_in, leaves, whole_item
from modernize.languages.cobol.members import members, paths
from modernize.languages.cobol.records.choosing import Layout, Wishes, layouts_of
from modernize.languages.cobol.records.usage import RecordUsage, usage_of
from modernize.languages.cobol.syntax.conditions import relations_in
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.statements import RecordStatement


def _details(layouts: list[Item], record: Item) -> list[Item]:
    """Those that describe the same bytes with more fields."""
    fitting = (each for each in dict.fromkeys(layouts) if each.level == 1 and each.length == record.length)
    return [each for each in fitting if len(leaves(each)) > len(leaves(record))]


def layout_read(record: Item, facts: ItemFacts) -> Item:
    """An FD often has a key and one long text, and the fields are in the item that it is read into."""
    if found := _details(facts.holders(record), record):
        return max(found, key=lambda each: len(leaves(each)))
    if not any(leaf.storage is Storage.TEXT and leaf.length * 2 > record.length for leaf in leaves(record)):
        return record
    # A subprogram that does the reading hands back a buffer, so only the length tells where a record goes.
    everywhere = [each for procedure in facts.procedures for each in procedure.program.records.values()]
    filled = {target for targets in facts.copies.values() for target in targets}
    found = [each for each in _details(everywhere, record) if each in filled]
    return found[0] if len(found) == 1 and not set(leaves(record)[1:]) & facts.tested else record


def layout_written(record: Item, facts: ItemFacts) -> Item:
    """With it, a difference is shown in its field and not as bytes."""
    sources = set()
    for each in facts.statements:
        if isinstance(each, RecordStatement) and each.verb == "WRITE" and each.record is record:
            sources.add(next(iter(items_in([each.buffer] if each.buffer else [])), record))
    return next(iter(_details(list(sources), record)), record) if len(sources) == 1 else record


def _usage(record: Item, file: CobolFile, facts: ItemFacts) -> RecordUsage:
    return usage_of(record, file, tuple(each.program for each in facts.procedures))


def other_records(record: Item, file: CobolFile, facts: ItemFacts) -> dict[str, Item]:
    """The other level-01 items that describe the file's records, by their keys."""
    return _usage(record, file, facts).family.others


def has_kinds(record: Item, file: CobolFile, facts: ItemFacts) -> bool:
    """Whether a code in the record chooses among several layouts."""
    usage = _usage(record, file, facts)
    layouts = layouts_of(Layout(record), usage, Wishes(), list(usage.family.others.values()))
    return len({(each.root, each.chosen) for each in layouts if each.assumed} - {(record, ())}) > 1


def _fields(layout: Item) -> dict[Item, str]:
    return {
        item: ".".join(path) for item, path in paths(layout).items() if path and not members(item) and not item.tables
    }


def key_fields(file: CobolFile, layout: Item) -> list[str]:
    if not file.key:
        return []
    start, end = file.key.offset, file.key.offset + file.key.length
    return [name for item, name in _fields(layout).items() if start <= item.offset and item.offset + item.length <= end]


def sorting_fields(layout: Item, others: list[Item], facts: ItemFacts) -> list[str]:
    """The keys of a control break, a sequence check or a merge with another file."""
    foreign = {each for other in others for field in other.walk() for each in facts.holders(field)}
    relations = [
        (whole_item(relation.left), relation.operator, whole_item(relation.right))
        for statement in facts.statements
        for test in statement.tests
        for relation in relations_in(test)
    ]

    def is_ordered(item: Item) -> bool:
        holders = set(facts.holders(item))
        matched = {frozenset((left, right)) for left, sign, right in relations if sign in ("=", "<>")}
        for left, sign, right in relations:
            # A running maximum is ranked against its field as in a sequence check, so there the name must tell.
            is_check = sign == "<>" or any(each and EARLIER.search(each.name) for each in (left, right))
            if left in holders and right in holders and left is not right and sign != "=" and is_check:
                return True
            # An amount may be ranked against a limit too, but only keys are also matched.
            is_across = (left in holders and right in foreign) or (right in holders and left in foreign)
            if is_across and sign not in ("=", "<>") and frozenset((left, right)) in matched:
                return True
        return False

    ordered = [item for item in layout.walk() if item is not layout and is_ordered(item)]
    keys = [leaf for item in ordered for leaf in leaves(item) if not (leaf.picture and leaf.picture.places > 0)]
    return [name for item, name in _fields(layout).items() if item in keys]
