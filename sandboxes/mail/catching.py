"""What a side's jobs need so that its mail ends in the spool. The code that does it is in runners/mail."""

import re
from collections.abc import Iterable

_SIGNS = re.compile(
    rb"smtp|sendmail|send_mail|mailer|mail_?(?:host|port)|core\.mail|flask.{1,5}mail|mail(?<!\wmail)(?:\s*\(|['\"]\s*,)"
)
_USUAL_PORTS = (25, 26, 465, 587, 1025, 2465, 2525, 2526, 2587)
_NAMED_PORT = re.compile(
    rb"(?:(?:smtp|mail)_?port\W{1,12}|smtp(?:_ssl)?\([^(),]{1,80},\s*(?:port\s*=\s*)?|smtps?://[^\s/'\"]{1,200}:"
    rb"|smtp[^)\]]{0,200}?\bport\W{1,8})(\d{2,5})\b"
)
_PORTS_OF_OTHERS = (80, 110, 143, 443, 993, 995, 3306, 5432, 6379, 8000, 8080, 11211)
_LARGEST_FILE = 512 * 1024
"""A larger one is data, and would only take time to search."""


def smtp_ports(files: Iterable[bytes]) -> list[int]:
    """The usual ones, and those that the files give for SMTP. None at all if nothing in them could send mail."""
    texts = (each.lower() for each in files if len(each) <= _LARGEST_FILE)
    senders = [text for text in texts if (b"mail" in text or b"smtp" in text) and _SIGNS.search(text)]
    if not senders:
        return []
    named = {int(port) for text in senders for port in _NAMED_PORT.findall(text)}
    return sorted(named.difference(_PORTS_OF_OTHERS).union(_USUAL_PORTS))
