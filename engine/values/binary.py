"""Makes and changes binary data."""

from collections.abc import Iterator, Sequence
from random import Random

from modernize.engine.values.trees import Part
from modernize.formats.binary import Bytes

NOTABLE_BYTES = (
    b"\0",
    b"\xff",
    b"\x80",
    b"\x7f",
    b"\n",
    b"\r\n",
    b" ",
    b"0",
    b"\xe9",
    b"\xc3\xa9",
    b"\x1a",
    b"a,b\r\n1,2\r\n",
    b"\xef\xbb\xbfa",
    b"\x89PNG\r\n\x1a\n",
    b"\xff\xd8\xff\xe0",
    b"GIF89a",
    b"%PDF-1.4\n",
    b"PK\x03\x04",
    b"\x1f\x8b\x08",
)
"""What text handling, signs and line ends get wrong, and how common kinds of file begin."""
_ALPHABETS = (bytes(range(256)), bytes(range(256)), bytes(range(32, 127)), b"\0\1\2\3", b"\0\x7f\x80\xff", b"a1, \r\n")


def random_bytes(domain: Bytes, length: int, random: Random) -> bytes:
    alphabet = random.choice(_ALPHABETS).translate(None, domain.refused)
    return bytes(random.choices(alphabet, k=length))


def edited_bytes(data: bytes, other: bytes, random: Random) -> bytes:
    """After one small change, which may take a piece of the other. It may be outside the domain."""
    at = random.randint(0, len(data))
    piece = random.choice((random.choice(NOTABLE_BYTES), other[:1], other))
    stepped = bytes((byte + random.choice((1, -1, 128))) % 256 for byte in data[at : at + 1])
    edits = (
        data[:at] + piece + data[at:],
        data[:at] + piece + data[at + len(piece) :],
        data[:at] + stepped + data[at + 1 :],
        data[:at] + data[at + 1 :],
        data[:at],
        data + piece,
    )
    return random.choice(edits)


def swapped_bytes(leaves: Sequence[Part], left: bytes, right: bytes) -> Iterator[tuple[Part, bytes]]:
    """Binary data with the right operand of a comparison where the left one stands, or else at either end."""
    for leaf in leaves:
        if isinstance(leaf.domain, Bytes):
            data = leaf.value
            for new in (data.replace(left, right, 1), right + data[len(right) :], data + right):
                if new != data and leaf.domain.holds(new):
                    yield leaf, new
