"""What a caller sees of the libraries' objects whose insides are out of sight, or change with the version."""

import modernize_objects as objects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Fields = dict[str, Any]

TEXT = type(b"".decode())


def _text(data, charset="utf-8"):
    # type: (Any, str) -> Any
    """Bytes that are no text stay as they are."""
    if isinstance(data, bytes):
        for each in (charset, "utf-8"):
            try:
                return data.decode(each)
            except (UnicodeError, LookupError):
                pass
    return data


def _element(element):
    # type: (Any) -> Fields
    fields = {name: getattr(element, name) for name in ("tag", "text", "tail")}
    return dict(fields, attrib=dict(element.attrib), children=list(element))


def _tree(tree):
    # type: (Any) -> Fields
    return {"root": tree.getroot()}


def _node(node):
    # type: (Any) -> Fields
    return {
        "nodeName": node.nodeName,
        "nodeValue": node.nodeValue,
        "namespaceURI": node.namespaceURI,
        "attributes": dict(node.attributes.items()) if getattr(node, "attributes", None) else {},
        "childNodes": list(node.childNodes),
    }


def _message(message):
    # type: (Any) -> Fields
    """As its reader gets it: the library chooses the boundary, the charset and the transfer encoding."""
    headers = {}  # type: Fields
    for name, value in message.items():
        headers.setdefault(name.lower(), []).append(value if isinstance(value, bytes) else TEXT(value))
    headers.pop("content-transfer-encoding", None)
    parameters = [pair for pair in message.get_params([])[1:] if pair[0] not in ("boundary", "charset")]
    headers["content-type"] = [message.get_content_type(), dict(parameters)]
    if message.is_multipart():
        return {"headers": headers, "parts": message.get_payload()}
    body = message.get_payload(decode=True)
    return {"headers": headers, "body": _text(body, message.get_content_charset("utf-8"))}


def _configuration(parser):
    # type: (Any) -> Fields
    # No public method of both versions gives a section's own options, without the defaults and uninterpolated.
    sections = {
        name: {key: value for key, value in options.items() if key != "__name__"}
        for name, options in parser._sections.items()
    }
    return {"defaults": dict(parser.defaults()), "sections": sections}


def _match(match):
    # type: (Any) -> Fields
    """The text in front stands for the position, which Python 2 counts in bytes."""
    return {
        "groups": [match.group(0)] + list(match.groups()),
        "groupdict": match.groupdict(),
        "before": match.string[: match.start()],
        "after": match.string[match.end() :],
    }


def _morsel(morsel):
    # type: (Any) -> Fields
    return dict({name: value for name, value in morsel.items() if value != ""}, key=morsel.key, value=morsel.value)


def _request(request):
    # type: (Any) -> Fields
    is_unsendable = isinstance(request.data, str) and not isinstance(request.data, bytes)
    return {
        "url": request.get_full_url(),
        "method": request.get_method(),
        "headers": dict(request.header_items()),
        "data": {"text in place of bytes": request.data} if is_unsendable else _text(request.data),
    }


def _partial(partial):
    # type: (Any) -> Fields
    return {"func": partial.func, "args": partial.args, "keywords": partial.keywords or {}}


def _hash(digest):
    # type: (Any) -> Fields
    return {"hexdigest": digest.hexdigest()}


def _buffer(stream):
    # type: (Any) -> Fields
    content = stream.getvalue()
    return {"content": _text(content), "unread": _text(content[stream.tell() :])}


READERS = {
    "xml.etree.ElementTree.Element": _element,
    "__builtin__.Element": _element,
    "lxml.etree._Element": _element,
    "xml.etree.ElementTree.ElementTree": _tree,
    "lxml.etree._ElementTree": _tree,
    "xml.dom.minidom.Node": _node,
    "email.message.Message": _message,
    "ConfigParser.RawConfigParser": _configuration,
    "configparser.RawConfigParser": _configuration,
    "_sre.SRE_Match": _match,
    "re.Match": _match,
    "Cookie.Morsel": _morsel,
    "http.cookies.Morsel": _morsel,
    "urllib2.Request": _request,
    "urllib.request.Request": _request,
    "functools.partial": _partial,
    "_hashlib.HASH": _hash,
    "StringIO.StringIO": _buffer,
    "cStringIO.StringI": _buffer,
    "cStringIO.StringO": _buffer,
    "_io.StringIO": _buffer,
    "_io.BytesIO": _buffer,
}
SAME_CLASSES = {"SafeConfigParser": "ConfigParser", "SRE_Match": "Match", "AxesSubplot": "Axes"}


def seen(value, is_state):
    # type: (Any, bool) -> tuple[str, list[tuple[str, Any]]] | None
    """The name of its class and its fields, or None for an object of no class that is known here."""
    kind = objects.class_of(value)
    names = ["%s.%s" % (base.__module__, base.__name__) for base in objects.lineage(kind)]
    reader = next((READERS[name] for name in names if name in READERS), None)
    if not reader or (is_state and reader is _buffer):
        return None
    try:
        fields = sorted(reader(value).items(), key=lambda pair: pair[0])
    except Exception:  # It is closed or half made, and so is read like any other object.
        return None
    if objects.is_own(kind):
        return kind.__name__, fields
    # Python 2's one kind of buffer became two.
    return "StringIO" if reader is _buffer else SAME_CLASSES.get(kind.__name__, kind.__name__), fields
