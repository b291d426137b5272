"""The body of a form that has an upload, as a browser writes it."""

from collections.abc import Sequence

from modernize.formats.binary import is_upload
from modernize.formats.values import Value, encoded, plain_text

MEDIA_TYPE = "multipart/form-data"
_BOUNDARY = b"----modernize-form-"


def _quoted(name: bytes) -> bytes:
    return b'"' + name.replace(b'"', b"%22").replace(b"\r", b"%0D").replace(b"\n", b"%0A") + b'"'


def _part(name: bytes, value: Value) -> bytes:
    head = b"Content-Disposition: form-data; name=" + _quoted(name)
    if not is_upload(value):
        return head + b"\r\n\r\n" + bytes(value)
    file_name, media_type, content = (encoded(plain_text(value[key])) for key in ("name", "media_type", "content"))
    one_line = b" ".join(media_type.splitlines())
    return head + b"; filename=" + _quoted(file_name) + b"\r\nContent-Type: " + one_line + b"\r\n\r\n" + content


def multipart(fields: Sequence[tuple[bytes, Value]]) -> tuple[str, bytes]:
    """The Content-Type and the body. Each value is bytes or an upload."""
    parts = [_part(name, value) for name, value in fields]
    number = 0
    while any(b"%s%d" % (_BOUNDARY, number) in part for part in parts):
        number += 1
    boundary = b"%s%d" % (_BOUNDARY, number)
    body = b"".join(b"--%s\r\n%s\r\n" % (boundary, part) for part in parts) + b"--%s--\r\n" % boundary
    return f"{MEDIA_TYPE}; boundary={boundary.decode()}", body
