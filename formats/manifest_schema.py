"""The manifest's JSON Schema, for editors. Run as a module, it prints schemas/modernize.schema.json."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from modernize.formats import manifest

SCHEMA_NAME = "modernize.schema.json"

_OTHER_SPELLINGS: dict[Any, JsonSchemaValue] = {
    manifest._listed: {"type": "string"},
    manifest._as_words: {"type": "string"},
    manifest._spelled: {"type": "number"},
    manifest._texts: {"type": ["string", "number", "boolean"]},
    manifest._byte_count: {"type": "string"},
}
"""What a key takes besides its own type, by the function that converts it."""

_MEANINGS = {
    "Manifest.version": "Of the manifest's format.",
    "Manifest.legacy": "The old code.",
    "Manifest.modern": "The port.",
    "Manifest.operations": "The things that both sides can do, by name.",
    "SideKeys.version": 'Pins a runtime whose name leaves it open, such as "3.1".',
    "Workflow.operations": "They run in generated order, and share files, the database and cookies.",
    "journeys": "Uses of the two sides by their own links, forms or windows, by name.",
    "start": 'The path of the first page, such as "/posts".',
    "Journey.max_steps": "The most offers that one case takes up. For a `program` the default is 20.",
    "bookmarks": "The paths of pages to which no link leads. Any step may open one.",
    "Journey.browser": "Whether it runs in headless Chromium, so that the pages' scripts run too.",
    "values": "For fields that no search could guess, by label or name.",
    "runtime": "What runs this side.",
    "root": "The side's folder. By default it has the side's name.",
    "image": "A Docker image of your own in place of the runtime's.",
    "build": "A shell command, run once in a copy of the root.",
    "flags": "More flags for cobc.",
    "copybooks": "Copybook folders beside those found under the root.",
    "framework": "The CakePHP that the root brings.",
    "ini": "Settings for php.ini.",
    "extensions": "The PHP extensions that the side needs.",
    "strings": "How text arrives in Python 2.",
    "app": 'An ASGI or WSGI application, such as "main:app".',
    "docroot": "The folder of the PHP pages. Default: the root.",
    "serve": "A command that listens on $PORT.",
    "program": "A file to run, by its path from the root.",
    "command": "A command to run, word by word.",
    "call": 'A function, such as "billing.py:rate", or a COBOL PROGRAM-ID.',
    "http": 'A method and a path, such as "POST /orders/{{ id }}".',
    "view": 'A CakePHP view, such as "orders/index".',
    "library": "The files and folders of a Python library. Its cases are lines that call what is public there.",
    "focus": 'The code at which a `library` is aimed, such as "cart.py:Cart.add". Default: all of it.',
    "stdin": "A template for standard input.",
    "argv": "A template for each word of the command line. One that comes out empty is left out.",
    "env": "A template for each environment variable.",
    "args": "An expression for each argument. Default: the inputs, in order.",
    "kwargs": "An expression for a dict of the keyword arguments of a Python `call`.",
    "instance": "An expression for the object whose method a Python `call` names, such as \"new('Cart', items)\".",
    "bootstrap": "Whether a PHP `call` starts the side's framework. Default: for the framework's own kinds of class.",
    "query": "An expression for the query's parameters.",
    "form": "An expression for the form's fields.",
    "json": "An expression for the JSON body.",
    "headers": "An expression for the request's headers.",
    "variables": "An expression for the view's variables. Default: the inputs, by name.",
    "helpers": "The helpers that the view uses.",
    "layout": "The layout around the view. Default: none.",
    "result": "An expression that reshapes the result before the comparison.",
    "legacy": "Keys for the legacy side alone.",
    "modern": "Keys for the modern side alone.",
    "inputs": "The operation's inputs, by name.",
    "references": "Keys that match across inputs. Without this key, those of COBOL are inferred.",
    "from": 'The fields that hold a key, such as "orders.customer_id".',
    "to": 'The fields of the record that has that key, such as "customers.id".',
    "always": "No key is ever unmatched.",
    "assume": "Expressions that hold for all inputs that can occur.",
    "never": "Unusual kinds of value that never occur, and are not tried.",
    "io_errors": "Also fail operations on files, and compare how the sides handle that.",
    "files": "Files, by the name that the legacy program opens.",
    "stubs": "Stand-ins for programs that are called and are not here, and for the servers that Python code asks.",
    "Stub.http": 'The requests that it answers, such as "GET https://example.com/rates/*".',
    "Stub.command": 'The program that it stands for, perhaps with its first arguments, such as "git log".',
    "Stub.status": "An expression for the reply's status: a number, 'timeout' or 'refused'.",
    "Stub.headers": "An expression for the reply's headers.",
    "Stub.stderr": "An expression for what the program prints on standard error.",
    "replies": "An expression for what the stub answers.",
    "input": "An expression that gives the file's records.",
    "template": "A template for the file's text.",
    "source": "A fixed file of the bundle.",
    "record": "A level-01 item of the legacy source.",
    "organization": "How records are stored. Default: what the SELECT says.",
    "encoding": "A codec's name, such as cp037.",
    "optional": "The file is absent in some cases.",
    "compare": "What does not count as a difference.",
    "ignore": "Paths, or CSS selectors for pages, that are not compared. In a path, * stands for any one key or index.",
    "only": "CSS selectors for the only parts of a page that are compared.",
    "Manifest.compare": "What does not count as a difference, in every operation and journey.",
    "Manifest.accept": "Intended differences, in every operation and journey.",
    "mask": "Regular expressions for text that is not compared.",
    "unordered": 'Paths whose items or lines may come in any order, or parts of a text, as in "stdout by braces".',
    "tolerance": "For a path, how far apart two numbers may be.",
    "text": "With loose, white space and the padding of numbers do not count.",
    "accept": "Intended differences: counted and shown, but no failure.",
    "when": "An expression over the inputs and the legacy trace.",
    "pic": 'A COBOL picture, such as "S9(5)V99": all that it holds.',
    "places": "Of a decimal: the digits after the point.",
    "pattern": "A Python regular expression that the whole text matches.",
    "nullable": "Also null.",
    "unlikeSamples": "Further values, which are tried last. With no `type`, its keys replace those beside it.",
    "uniqueBy": "The fields that together are unique among the items.",
    "sortBy": "The fields by which the items ascend.",
    "workflows": "Sequences of operations that share state, by name.",
    "max_steps": "The longest sequence.",
    "fixed": "Each operation runs once, in the order listed.",
    "one_process": "The steps that are calls, or requests to an `app`, always share one process and its memory.",
    "days": "Up to this many may pass between steps.",
    "setup": "Steps that start every sequence.",
    "database": "Each side gets a fresh one for each case, named by DATABASE_URL.",
    "schema": "A file of SQL that makes the tables.",
    "seed": "A file of SQL that fills them.",
    "name": "The name of the database on a server. By default, the first that the side asks for.",
    "sql_mode": "MySQL's SQL mode. By default strict, unless the legacy side is PHP 5 on MySQL.",
    "clock": "What both sides read as now, in UTC. Without it, the search varies the clock for code that reads it.",
    "timezone": 'The zone of both sides, such as "Europe/Berlin". Without it, the search varies the zone likewise.',
    "timeout": "Seconds for one step.",
    "memory": 'For one step, such as "512M".',
    "output": 'For each stream, and for all files together, such as "4M".',
    "todo": "What `init` could not wire. The operation does not run, and no run passes, until this key is deleted.",
    "leave_out": "With this key, legacy code must be run by an operation, be unchanged in the port, or be listed here.",
    "doubts": "What `init` could not settle. No run passes while one is listed.",
    "min_coverage": "The percentage of the legacy side's branches that a pass must reach.",
}


class _AsTyped(GenerateJsonSchema):
    """Describes what people may write, and not what it is read as."""

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        own, other = super().function_before_schema(schema), _OTHER_SPELLINGS.get(schema["function"]["function"])
        return {"anyOf": [own, other]} if other else own

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])  # TOML has no null.

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        is_plain = isinstance(schema.get("default"), str | int | float)
        return super().default_schema(schema) if is_plain else self.generate_inner(schema["schema"])

    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> JsonSchemaValue:
        return {"type": "string"}  # The format `date-time` would demand a time zone.

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def manifest_schema() -> str:
    schema = manifest.Manifest.model_json_schema(schema_generator=_AsTyped)
    for name, table in {"Manifest": schema, **schema["$defs"]}.items():
        for key, keys in table["properties"].items():
            if meaning := _MEANINGS.get(f"{name}.{key}") or _MEANINGS.get(key):
                keys["description"] = meaning
    # More editors know this draft than any later one.
    text = json.dumps(
        {"$schema": "http://json-schema.org/draft-07/schema#", **schema, "title": "modernize.toml"}, indent=2
    )
    return text.replace("$defs", "definitions") + "\n"


if __name__ == "__main__":
    print(manifest_schema(), end="")
