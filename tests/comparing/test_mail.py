"""Mail that a side sends, by every way that is caught."""

from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import manifest

from modernize.sandboxes.mail.catching import smtp_ports
from modernize.sandboxes.mail.messages import messages_in

PHP = r"""<?php
function say($server, $line) {
    if ($line) fwrite($server, "$line\r\n");
    do $answer = fgets($server, 515); while ($answer[3] == '-');
    echo substr($answer, 0, 4);
}
var_dump(mail('a@example.com', 'Plain', "Hello\n.\nyou", "From: Shop <shop@example.com>\r\nBcc: z@example.com", '-fbounce@example.com'));
mb_internal_encoding('UTF-8');
var_dump(function_exists('mb_send_mail') && mb_send_mail('b@example.com', 'Café', 'Thé', 'From: shop@example.com'));
$pipe = popen("/usr/sbin/sendmail -oi -f 'shop@example.com' c@example.com", 'w');
fwrite($pipe, "Subject: Piped\n\nText\n");
var_dump(pclose($pipe));
foreach (array('d' => array('mail.example.com', 587), 'e' => array('ssl://smtp.example.com', 4650)) as $who => $place) {
    $server = fsockopen($place[0], $place[1], $number, $problem, 5);
    say($server, '');
    say($server, 'EHLO shop');
    if ($who == 'd') {
        say($server, 'STARTTLS');
        var_dump(stream_socket_enable_crypto($server, true, STREAM_CRYPTO_METHOD_TLS_CLIENT));
    }
    $message = "Subject: =?UTF-8?Q?Caf=C3=A9?=\r\nContent-Type: text/html\r\n\r\n..<b>Hi</b>\r\n.";
    $lines = array('AUTH LOGIN', 'bWU=', 'cHc=', 'MAIL FROM:<shop@example.com>', "RCPT TO:<$who@example.com>", 'DATA', $message, 'QUIT');
    foreach ($lines as $line) say($server, $line);
    fclose($server);
}
"""
PYTHON = """
import smtplib, ssl, subprocess
from email.message import EmailMessage
message = EmailMessage()
message["From"], message["To"], message["Subject"] = "Shop <shop@example.com>", "a@example.com", "Café"
message.set_content("Thé", cte="{encoding}")
message.add_attachment(b"\\xff1", "application", "pdf", filename="bill.pdf")
{sending}
"""
BY_SMTP = """with smtplib.SMTP("relay.example.com", 8025, timeout=5) as server:
    server.starttls(context=ssl.create_default_context())
    server.login("me", "secret")
    server.send_message(message)
with smtplib.SMTP_SSL("localhost") as server:
    server.send_message(message)"""
BY_SENDMAIL = """subprocess.run(["/usr/sbin/sendmail", "-t"], input=bytes(message), check=True)
subprocess.run("sendmail -t", shell=True, input=bytes(message), check=True)"""


def spooled(message, *words):
    arguments = "".join(f"{word}\0" for word in words).encode()
    return b"%d %d\n%s%s" % (len(arguments), len(message), arguments, message)


def test_every_way_of_php_gives_the_same_messages_on_the_embedded_and_a_native_runtime(bundle):
    text = manifest('http = "GET /m.php"', legacy="php5.2", modern="php8")
    legacy, modern = bundle.write({"modernize.toml": text, "legacy/m.php": PHP, "modern/m.php": PHP}).traces("op")
    assert legacy["body"] == modern["body"]
    assert legacy["mail"] == modern["mail"]
    assert [(each["subject"], each["text"] or each["html"]) for each in legacy["mail"]] == [
        ("Plain", "Hello\n.\nyou"),
        ("Café", "Thé"),
        ("Piped", "Text"),
        *[("Café", ".<b>Hi</b>")] * 2,
    ]
    first = legacy["mail"][0]
    assert (first["recipients"], first["sender"]) == (["a@example.com", "z@example.com"], "bounce@example.com")
    assert first["headers"] == {"to": "a@example.com", "from": "Shop <shop@example.com>"}
    assert legacy["files"] == modern["files"] == {}


def test_a_port_may_send_in_another_way_but_not_drop_the_mail(each_bundle):
    old, new = PYTHON.format(encoding="base64", sending=BY_SMTP), PYTHON.format(encoding="8bit", sending=BY_SENDMAIL)
    each_bundle.write({"modernize.toml": manifest('program = "m.py"'), "legacy/m.py": old, "modern/m.py": new})
    [operation] = each_bundle.verify().passes()["operations"]
    assert "mail-transport" in [use["value"] for use in operation["hidden"]]
    run = each_bundle.write({"modern/m.py": "pass"}).replay({"operation": "op", "inputs": {}})
    assert run.code == 1, run.output
    [attachment] = run.replay["steps"][0]["legacy"]["mail"][1]["attachments"]
    assert attachment == {"name": "bill.pdf", "media_type": "application/pdf", "content": {"$bytes": "/zE="}}


def test_a_journey_has_the_mail_of_a_request_that_redirects_and_only_in_that_step(bundle):
    text = 'version = 1\nlegacy.runtime = "php7.4"\nmodern.runtime = "php7.4"\n[journeys.shop]\nstart = "/"\n'
    page = "<?php if ($_POST) {{ {} header('Location: /'); }} ?><a href=/>Home</a><form method=post><input type=submit name=b value=Buy></form>"
    sends = page.format("mail('a@example.com', 'Order', 'x');")
    bundle.write({"modernize.toml": text, "legacy/index.php": page.format(""), "modern/index.php": sends})
    steps = [{"offer": "button", "label": "Buy"}, {"offer": "link", "label": "Home"}]
    run = bundle.replay({"journey": "shop", "steps": steps})
    assert run.code == 1, run.output
    assert [len(step["modern"]["mail"]) for step in run.replay["steps"]] == [0, 1, 0]


@given(
    st.text(st.characters(categories=["L", "N"]), max_size=90),
    st.text(st.characters(categories=["L", "N", "P"]), max_size=200),
    st.binary(max_size=50),
    st.sampled_from(["base64", "quoted-printable", "8bit"]),
)
def test_a_message_is_read_as_it_was_written(subject, text, content, encoding):
    message = EmailMessage()
    message["To"], message["Subject"] = "a@Example.com", subject
    message.set_content(text, cte=encoding)
    message.add_attachment(b"\xff" + content, "application", "pdf", filename="é.pdf")
    [read] = messages_in(spooled(bytes(message), "-ti"))
    assert (read["recipients"], read["subject"], read["text"]) == (["a@example.com"], subject, text)
    assert read["attachments"] == [{"name": "é.pdf", "media_type": "application/pdf", "content": b"\xff" + content}]


PIECES = [b"To: ", b"Content-Type: ", b"multipart/mixed; boundary=b", b"text/html; charset", b"*=", b"=", b"\n", b"--b"]
PIECES += [b"=?utf-8?b?", b"?=", b"Content-Transfer-Encoding: base64\n", b"(", b"<", b'"', b"''", b"; name", b"idna"]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3)), st.lists(st.text("-tfi a@", max_size=3)))
def test_any_bytes_are_a_message(pieces, words):
    assert len(messages_in(spooled(b"".join(pieces), *words))) == 1


@pytest.mark.parametrize(
    ("source", "port"),
    [
        (b"EMAIL_PORT = 8025", 8025),
        (b"'className' => 'Smtp', 'port' => 30", 30),
        (b"MAILER_DSN=smtp://u:p@relay:2500", 2500),
        (b"<?php @mail ($to);", 25),
    ],
)
def test_a_port_that_the_source_gives_for_smtp_is_caught(source, port):
    assert port in smtp_ports([source])
    assert 3306 not in smtp_ports([source + b" smtp port=3306"])
    assert smtp_ports([b"$user['email'] = email($x); port = 25"]) == []


@pytest.mark.parametrize(("old", "new", "code"), [("; charset=utf-8", "", 1), ("", "; charset=utf-8", 0)])
def test_a_port_may_gain_a_charset_and_not_lose_one(bundle, old, new, code):
    script = "<?php mail('al@example.com', 'Hi', 'Grüße', 'Content-Type: text/plain%s');"
    toml = manifest('program = "send.php"', legacy="php7.4", modern="php7.4")
    bundle.write({"modernize.toml": toml, "legacy/send.php": script % old, "modern/send.php": script % new})
    assert bundle.replay({"operation": "op"}).code == code
