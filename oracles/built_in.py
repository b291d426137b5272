"""All that is left out of a comparison without the manifest's asking, and why. The rest is compared."""

BUILT_IN = "built-in"
CAKEPHP = "cakephp"
CUT = "cut"
"""The one kind that is no excuse: a run in which it hid something cannot pass."""
UNREAD_RESULT = "unread-result"

REASONS = {
    BUILT_IN: {
        "stderr": "Standard error holds diagnostics, which each runtime words in its own way",
        "error-message": "An error is compared by its class, since each runtime words its messages in its own way",
        "error-subclass": "A caller that catches the legacy side's error also catches its alias or a subclass",
        "client-error": "Both sides let the same failure of a request through, and each HTTP client has its own errors",
        "kind-of-failure": "Both sides failed, and errors have no counterparts across languages or bindings",
        "result-of-a-failure": "A side that failed has no result",
        "crash-became-refusal": "The port ends on purpose, with the same exit code, where the legacy side crashed",
        "no-counterpart": "The other side's binding has no such channel. A `result` expression can bring it in",
        "body-of-a-result": "A `result` expression picks what counts of the response",
        "private-field": "A private field is not compared by its name, nor where only one side has it",
        "added-field": "No caller of the legacy side reads a field that only the port's instance has",
        "wrong-type": "The legacy side could not use the type of a generated argument, so the case ended there",
        "too-much": "A generated call asked too much time or memory of the legacy side, so the case ended there",
        "library-object": "What a logger, a connection, a closure or the like holds cannot be read",
        "subclass": "A subclass, such as a named tuple, serves wherever the legacy side's plain value did",
        "python2-str": "Python 2's str matches bytes where it is binary, and text where it is Latin-1",
        "temporary-file": "A file whose name changes from run to run is temporary",
        "unrecorded-file": "The recorded case holds no file from outside the working folder",
        "io-error-not-met": "Only one side made the operation on a file that was to fail",
        "io-error-in-a-whole-file": "The port lost a whole file to an error by which the legacy side lost one record",
        "io-error-never-ends": "The legacy side does not notice the I/O error, and would never end",
        "io-error-progress": "How much is done before an I/O error depends on how each side buffers its files",
        "html-spelling": "The two pages are the same document, written in different ways",
        "same-target": "Two spellings of a relative URL lead to the same place",
        "own-fields": "In a journey each side submits its own form, with its own names and hidden fields",
        "forged-form": "A port may refuse a form with a spoilt token in its own way, or where the legacy side took it",
        "link-tokens": "Each side makes the token in a link anew, and a journey follows each side's own link",
        "mail-transport": "A reader does not see a message's Date, Message-ID, X-Mailer, boundaries or encodings",
        "script-text": "In a browser a script counts by what it does, and not by its text",
        "automatic-header": "A server or a framework adds this header or cookie by itself",
        "charset": "A body is compared as the text that its own charset gives",
        "cookie-token": "A session id or a token is made anew by each side",
    },
    CUT: {
        "endless-value": "A value that may have no end is read only so far",
        UNREAD_RESULT: "The whole result is an object of which nothing can be read",
    },
    CAKEPHP: {
        "method-field": "The versions differ in when a form has a hidden `_method` of POST or PUT",
        "token-fields": "A form's CSRF and security tokens are random. One that the port loses still counts",
        "hidden-blocks": "Each version puts its own invisible element around hidden fields",
        "nested-labels": "One version puts a checkbox or a radio button inside its label, and the other before it",
        "field-names": "Each version spells the name of a form's field in its own way",
        "generated-ids": "Each version makes its own ids for forms, fields and error messages",
        "default-attributes": "One version writes attributes that only state what a browser assumes",
        "browser-validation": "One version adds attributes for a browser's checks, which here cannot stop anyone",
        "confirm-links": "Each version writes its own script for a link that asks first",
        "post-links": "A link that posts has a form with a random name. In a journey it may stand for a plain link",
        "named-parameters": "One version writes `/index/page:2` where the other writes `?page=2`",
        "login-redirect": "The newer version keeps the page to return to in the login's URL, and not in the session",
        "url-spelling": "The versions differ in percent-encoding, and in the last slash of a path",
        "cookie-names": "Each version has its own cookies for the session and the CSRF token",
    },
}
