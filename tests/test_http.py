"""The `http` binding, for applications in a host and for a side's own server."""

import pytest
from support import manifest

QUICK = ("--cases", "15", "--jobs", "1")

WSGI = """
    import json

    def app(environ, start_response):
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        if environ["PATH_INFO"] == "/fail":
            raise KeyError("lost")
        path = environ["PATH_INFO"] if bytes is str else environ["PATH_INFO"].encode("latin-1")
        seen = [environ["REQUEST_METHOD"], path.decode("utf-8"), environ["QUERY_STRING"], environ.get("HTTP_X_USER")]
        start_response("201 Created", [("Content-Type", "application/json"), ("Set-Cookie", "session=1")])
        return [json.dumps(seen + [body.decode("utf-8")]).encode("utf-8")]
"""
ASGI = """
    import json

    async def app(scope, receive, send):
        if scope["type"] == "lifespan":
            await receive()
            scope["state"]["status"] = 201
            await send({"type": "lifespan.startup.complete"})
            await receive()
            return await send({"type": "lifespan.shutdown.complete"})
        if scope["path"] == "/fail":
            raise KeyError("lost")
        user = dict(scope["headers"]).get(b"x-user")
        seen = [scope["method"], scope["path"], scope["query_string"].decode(), user and user.decode()]
        body = json.dumps([*seen, (await receive())["body"].decode()], indent=1).encode()
        headers = [(b"content-type", b"application/json; charset=utf-8"), (b"set-cookie", b"session=2")]
        await send({"type": "http.response.start", "status": scope["state"]["status"], "headers": headers})
        await send({"type": "http.response.body", "body": body[:5], "more_body": True})
        await send({"type": "http.response.body", "body": body[5:]})
"""
SERVER = """
    import os
    from wsgiref.simple_server import make_server
    from main import app

    make_server("127.0.0.1", int(os.environ["PORT"]), app).serve_forever()
"""
ORDER = """
    http = "POST /orders/{{ name }}"
    query = "{'rush': True, 'note': None, 'tag': ['a', 'b c']}"
    headers = "{'X-User': 'clerk'}"
    json = "{'price': price}"
    inputs.name = { type = "string", pattern = "[a-zé ?%#]{1,5}" }
    inputs.price = { type = "decimal", places = 2 }
"""
APPS = 'legacy.app = "main:app"\nmodern.app = "main:app"\n'
SERVED = 'legacy.app = "main:app"\nmodern.serve = "python server.py"\n'


@pytest.mark.parametrize(
    ("legacy", "keys", "modern"), [("python2.7", APPS, ASGI), ("python3.12", SERVED, WSGI)], ids=["asgi", "serve"]
)
def test_every_kind_of_application_gets_the_same_request(bundle, legacy, keys, modern):
    files = {"legacy/main.py": WSGI, "modern/main.py": modern, "modern/server.py": SERVER}
    bundle.write({"modernize.toml": manifest(keys + ORDER, legacy=legacy), **files})
    assert bundle.verify(*QUICK).passes()["cases"] == 15
    for trace in bundle.traces("op", name="é ?", price="1.50"):
        assert trace["status"] == 201
        assert trace["result"] == ["POST", "/orders/é ?", "rush=1&tag=a&tag=b+c", "clerk", '{"price": 1.50}']


def test_an_uncaught_error_is_a_500_and_a_runtime_finding(bundle):
    operation = APPS + 'http = "GET /{{ page }}"\ninputs.page = { enum = ["ok", "fail"] }'
    sound = WSGI.replace('"/fail"', "None")
    bundle.write({"modernize.toml": manifest(operation), "legacy/main.py": sound, "modern/main.py": ASGI})
    run = bundle.verify(*QUICK)
    assert (run.finding["case"]["inputs"], run.finding["category"]) == ({"page": "fail"}, "runtime")
    assert {"path": "status", "legacy": 201, "modern": 500}.items() <= run.finding["differences"][0].items()
    assert "KeyError" in run.output


def test_a_form_is_encoded_and_a_redirect_is_not_followed(bundle):
    redirect = """
        def app(environ, start_response):
            start_response("302 Found", [("Location", "PLACE?" + environ["wsgi.input"].read().decode())])
            return []
    """
    bundle.write(
        {
            "modernize.toml": manifest(APPS + """http = "POST /"\nform = "{'a': 'x&y', 'b': False, 'c': None}\""""),
            "legacy/main.py": redirect.replace("PLACE", "http://localhost/next"),
            "modern/main.py": redirect.replace("PLACE", "/next"),
        }
    )
    for trace in bundle.traces("op"):
        assert (trace["status"], trace["headers"]["location"]) == (302, "/next?a=x%26y&b=0")


def test_a_server_that_never_listens_is_a_fatal_finding(each_bundle):
    files = {"legacy/main.py": WSGI, "modern/server.py": "import absent_module"}
    run = each_bundle.write({"modernize.toml": manifest(SERVED + 'http = "GET /"'), **files}).verify(*QUICK)
    assert run.finding["category"] == "fatal"
    assert "absent_module" in run.output


@pytest.mark.parametrize(
    ("operation", "phrase"),
    [
        (APPS + 'http = "/orders"', "a method and a path"),
        (APPS + 'http = "GET /"\nquery = "[1]"', "Make it a dict"),
        ('http = "GET /"', "app"),
    ],
)
def test_a_wrong_binding_is_refused(bundle, operation, phrase):
    bundle.write({"modernize.toml": manifest(operation), "legacy/main.py": WSGI, "modern/main.py": WSGI})
    bundle.verify(*QUICK).refuses(phrase)


def test_a_replay_in_which_neither_side_answers_is_no_pass(bundle):
    bundle.write({"modernize.toml": manifest('http = "GET /"\nserve = "true"'), "legacy/a.py": "", "modern/a.py": ""})
    bundle.replay({"operation": "op", "inputs": {}}).refuses("Neither side sent a response", code=3)
