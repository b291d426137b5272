"""Python 2 and 3, Node and Java, as `program`, `command` and `call`."""

import pytest
from support import manifest

PROGRAM = """
    stdin = "{{ word }}\\n"
    argv = ["{{ word }}", "{{ '' }}", "--n={{ n }}"]
    env = { GREETING = "hello {{ n }}" }
    files."in/data.txt".template = "{{ n }}\\n"
    files.fixed.source = "data/fixed.txt"
    inputs = { word = { enum = ["żółw; $HOME"] }, n = { type = "decimal", places = 2, minimum = 1, maximum = 1.01 } }
"""
PYTHON = """
    import os, sys, time
    sys.stdout.write("|".join([sys.stdin.readline().strip()] + sys.argv[1:] + [os.environ["GREETING"], str(int(time.time()))]))
    left_open = open("out.txt", "w")
    left_open.write(open("in/data.txt").read() + open("fixed").read())
    sys.exit(3)
"""
SOURCES = {
    "python2.7": ("main.py", PYTHON),
    "node": (
        "main.js",
        """
        const fs = require("fs");
        const words = [fs.readFileSync(0, "utf8").trim(), ...process.argv.slice(2), process.env.GREETING, Date.now() / 1000];
        process.stdout.write(words.join("|"));
        fs.writeFileSync("out.txt", fs.readFileSync("in/data.txt", "utf8") + fs.readFileSync("fixed", "utf8"));
        process.exitCode = 3;
        """,
    ),
    "java": (
        "src/shop/Main.java",
        """
        package shop;
        import java.nio.file.*;
        public class Main {
            public static void main(String[] args) throws Exception {
                String line = new String(System.in.readAllBytes(), "UTF-8").trim();
                String now = "" + System.currentTimeMillis() / 1000;
                System.out.print(String.join("|", line, String.join("|", args), System.getenv("GREETING"), now));
                Files.writeString(Path.of("out.txt"), Files.readString(Path.of("in/data.txt")) + Files.readString(Path.of("fixed")));
                System.exit(3);
            }
        }
        """,
    ),
}


@pytest.mark.parametrize("runtime", SOURCES)
def test_a_program_gets_its_arguments_environment_input_and_files(each_bundle, runtime):
    path, source = SOURCES[runtime]
    operation = f'    legacy.program = "{path}"\n    modern.program = "main.py"{PROGRAM}'
    files = {f"legacy/{path}": source, "modern/main.py": PYTHON, "data/fixed.txt": "fixed\n"}
    each_bundle.write({"modernize.toml": manifest(operation, legacy=runtime), **files})
    assert each_bundle.verify().passes()["cases"] == 2
    legacy, _ = each_bundle.traces("op", word="żółw; $HOME", n="1")
    assert legacy["stdout"] == "żółw; $HOME|żółw; $HOME|--n=1.00|hello 1.00|1709212455"
    assert (legacy["exit"], legacy["files"]["out.txt"]) == (3, "1.00\nfixed\n")


def test_a_command_names_its_code_from_the_root(bundle):
    operation = 'legacy.command = ["java", "-cp", "out", "Price"]\nmodern.command = ["node", "bin/price.js"]'
    bundle.write(
        {
            "modernize.toml": manifest(
                operation, legacy='runtime = "java"\nbuild = "javac -d out Price.java"', modern="node"
            ),
            "legacy/Price.java": 'class Price { public static void main(String[] a) { System.out.println("007"); } }',
            "modern/package.json": '{"type": "module", "dependencies": {"left-pad": "1.3.0"}}',
            "modern/bin/price.js": 'import pad from "left-pad"; console.log(pad(7, 3, "0"));',
        }
    )
    assert [trace["stdout"] for trace in bundle.traces("op")] == ["007\n", "007\n"]


def call_bundle(bundle, legacy, modern, more="", side="python2.7"):
    text = manifest(f'call = "pkg/f.py:f"\n{more}', legacy=side)
    files = {"legacy/pkg/__init__.py": "", "legacy/pkg/f.py": legacy, "modern/pkg/f.py": modern}
    return bundle.write({"modernize.toml": text, **files})


def test_python_2_and_3_agree_on_what_is_the_same(bundle):
    legacy = """
        import datetime, decimal
        class Point:
            def __init__(self): self.x = 1L
        def f(): return [10L ** 30, u"\\xe9", "\\xc3\\xa9", "\\xff", set("ab"), {1: (2,)}, Point(), xrange(2), datetime.date.today()]
    """
    modern = """
        import dataclasses, datetime
        @dataclasses.dataclass(slots=True)
        class Point:
            x: int = 1
        async def f(): return [10 ** 30, "é", "é", b"\\xff", {"b", "a"}, {1: (2,)}, Point(), range(2), datetime.date(2024, 2, 29)]
    """
    assert call_bundle(bundle, legacy, modern).verify().passes()["cases"] == 1


def test_types_changed_arguments_and_printing_all_count(bundle):
    legacy = "def f(items):\n    items.sort()\n    print 'sorted'\n    return [4 / 2, map(str, items)]"
    modern = "def f(items):\n    return [4 / 2, map(str, sorted(items))]"
    run = call_bundle(bundle, legacy, modern, "inputs.items = { const = [2, 1] }").verify()
    paths = [each["path"] for each in run.finding["differences"]]
    assert paths == ["result[0]", "result[1]", "args[0][0]", "args[0][1]", "stdout"]
    assert "int against float" in run.output


@pytest.mark.parametrize(("strings", "kind"), [("str", "str"), ("unicode", "unicode")])
def test_python_2_gets_text_as_the_manifest_says(bundle, strings, kind):
    source = "def f(row): return [type(x).__name__ for x in list(row) + [row['tags'][0], row['sum'], row['day']]][2:]"
    inputs = """inputs.row.properties = { tags = { const = ["é"] }, sum = { pic = "9V9" }, day = { type = "date" } }"""
    call_bundle(bundle, source, source, inputs, f'runtime = "python2.7"\nstrings = "{strings}"')
    legacy, _ = bundle.traces("op", row={"tags": ["é"], "sum": "1.5", "day": "2020-01-01"})
    assert legacy["result"] == [kind, kind, "Decimal", kind]


@pytest.mark.parametrize(
    ("body", "category"),
    [("raise errors.Refused('other words')", None), ("raise ValueError()", "runtime"), ("{}.has_key(1)", "fatal")],
)
def test_an_error_counts_by_its_bare_name(bundle, body, category):
    legacy = "class Refused(Exception): pass\ndef f(): raise Refused, 'no'"
    call_bundle(bundle, legacy, f"from . import errors\ndef f(): {body}")
    run = bundle.write({"modern/pkg/errors.py": "class Refused(Exception): pass"}).replay(
        {"operation": "op", "inputs": {}}
    )
    assert (run.code, run.replay["category"]) == (int(bool(category)), category)


@pytest.mark.parametrize("reads", ["sys.argv[1]", "sys.stdin.read()", "open('in.txt').read()"])
def test_a_module_that_reads_the_case_as_it_is_imported_sees_each_case(bundle, reads):
    operation = 'program = "main.py"\nargv = ["{{ n }}"]\nstdin = "{{ n }}"\nfiles."in.txt".template = "{{ n }}"'
    files = {"modernize.toml": manifest(operation + '\ninputs.n = { pic = "9" }')}
    for side, shown in (("legacy", "calendar.N"), ("modern", "calendar.N.replace('7', '')")):
        files[f"{side}/calendar.py"] = f"import sys\ntry:\n    N = {reads}\nexcept Exception:\n    N = ''"
        files[f"{side}/main.py"] = f"import calendar\nprint({shown})"
    assert bundle.write(files).verify().finding["case"]["inputs"] == {"n": 7}


def test_an_error_says_where_it_was_raised_and_that_is_not_compared(bundle):
    legacy = "import json\ndef f(n):\n    return json.loads('x' * n or '1')"
    modern = "from . import deep\ndef f(n):\n    return deep.check(n)"
    call_bundle(bundle, legacy, modern, "inputs.n = { enum = [0, 1] }")
    bundle.write({"modern/pkg/deep.py": "\n\n# A comment.\ndef check(n):\n    return int('x')"})
    finding = bundle.verify().finding
    assert finding["case"]["inputs"] == {"n": 0}
    assert finding["notes"][0].endswith("(pkg/deep.py, line 3)")
