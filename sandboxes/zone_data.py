"""The zone data that every sandbox has, in the forms that its runtimes read."""

import re
import struct
from pathlib import Path

from modernize.formats import zones
from modernize.formats.entries import SUPPORT, Entries, Entry
from modernize.formats.zones import HEADER, UTC_NAME, History, history_of, zone_file, zone_names
from modernize.sandboxes.cache import digest

FOLDER = "zoneinfo"
"""In the support tree."""
USUAL_PLACE = "/usr/share/zoneinfo"
"""It is mounted here too, for whatever does not heed TZDIR, such as musl."""
ENVIRONMENT = {"TZDIR": f"{SUPPORT}/{FOLDER}", "PYTHONTZPATH": f"{SUPPORT}/{FOLDER}"}

_TABLES = ("zone.tab", "zone1970.tab", "iso3166.tab", "tzdata.zi")
_EARLIEST_OF_32_BITS, _LATEST_OF_32_BITS = -(2**31), 2**31 - 1
_PHP_NAME_BYTES = 44
"""As in runners/clock/php_zones.c and runners/php/wasm_zones.mjs."""


def key_of_zone_data() -> str:
    return digest(_version(), *(Path(file).read_bytes() for file in (__file__, zones.__file__)))


def _version() -> str:
    """As PHP writes it: the release 2025b is 2025.2."""
    release = zone_file("tzdata.zi").split(maxsplit=3)[2]
    return f"{release[:4].decode()}.{release[4] - ord('a') + 1}"


def zone_data() -> Entries:
    histories = {name: history_of(name) for name in zone_names()}
    blocks = {name: (_block(history, "l"), _block(history, "q")) for name, history in histories.items()}
    # Older readers know only the changes that are listed, and the package's files list few.
    whole = {name: b"".join([*blocks[name], f"\n{each.rule}\n".encode()]) for name, each in histories.items()}
    entries = {f"{FOLDER}/{name}": Entry(content) for name, content in whole.items()}
    entries |= {f"{FOLDER}/{name}": Entry(zone_file(name)) for name in _TABLES}
    entries["php/zones"] = Entry(_php_database(whole, b"PHP2"))
    entries["php/zones-5"] = Entry(_php_database({name: narrow for name, (narrow, _) in blocks.items()}, b"PHP1"))
    return entries


def _block(history: History, time_format: str) -> bytes:
    """One of the two in a TZif file: with times of 32 bits (`l`), or of 64 (`q`)."""
    changes = history.changes
    if time_format == "l":
        earlier = [(_EARLIEST_OF_32_BITS, offset) for time, offset in changes if time <= _EARLIEST_OF_32_BITS]
        changes = earlier[-1:] + [each for each in changes if _EARLIEST_OF_32_BITS < each[0] <= _LATEST_OF_32_BITS]
    offsets = list(dict.fromkeys([history.first, *(offset for _, offset in changes)]))
    names = "".join(dict.fromkeys(f"{each.abbreviation}\0" for each in offsets))
    return b"".join(
        [
            HEADER.pack(b"TZif", b"2", 0, 0, 0, len(changes), len(offsets), len(names)),
            struct.pack(f">{len(changes)}{time_format}", *(time for time, _ in changes)),
            bytes(offsets.index(offset) for _, offset in changes),
            *(struct.pack(">l?B", *each[:2], names.index(f"{each.abbreviation}\0")) for each in offsets),
            names.encode(),
        ]
    )


def _php_database(contents: dict[str, bytes], form: bytes) -> bytes:
    """A version, a count, each zone's name and position, and then the zones as PHP's timelib keeps them."""
    rows = (line.split("\t") for line in zone_file("zone.tab").decode().splitlines() if not line.startswith("#"))
    places = {name: (country, position, "".join(comment)) for country, position, name, *comment in rows}
    index, data = bytearray(), bytearray()
    for name, content in contents.items():
        country, position, comment = places.get(name, ("??", "-9000-18000", ""))
        latitude, longitude = re.findall(r"[+-]\d+", position)
        index += struct.pack(f"<{_PHP_NAME_BYTES}sI", name.encode(), len(data))
        opening = struct.pack("4s?2s13x", form, name in places or name == UTC_NAME, country.encode())
        place = struct.pack(">3I", _angle(latitude, 2, 90), _angle(longitude, 3, 180), len(comment.encode()))
        data += opening + content[len(opening) :] + place + comment.encode()
    return struct.pack(f"<{_PHP_NAME_BYTES}sI", _version().encode(), len(contents)) + index + data


def _angle(text: str, degree_digits: int, largest: int) -> int:
    """From zone.tab's degrees, minutes and seconds to timelib's whole number."""
    digits, rest = text[1 : 1 + degree_digits], text[1 + degree_digits :]
    degrees = int(digits) + int(rest[:2]) / 60 + int(rest[2:] or 0) / 3600
    return int((largest + (-degrees if text.startswith("-") else degrees)) * 100_000)
