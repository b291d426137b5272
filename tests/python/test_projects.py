"""Projects as they are kept: installed, built and guessed from their own files."""

from support import manifest

from modernize.engine.inference.inferring import infer
from modernize.formats.entries import Entry
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.runtimes.registry import bare_runtime
from modernize.sandboxes.workshop import Workshop


def both(files):
    return {f"{side}/{name}": text for side in ("legacy", "modern") for name, text in files.items()}


def test_a_src_layout_has_its_pins_its_metadata_and_its_commands(bundle):
    pyproject = """
        [project]
        name = "my-shop"
        version = "1.4"
        dependencies = ["six"]
        scripts.shop = "shop.cli:main"
    """
    lock = 'package = [{ name = "six", version = "1.15.0", source.registry = "https://elsewhere.invalid" }]'
    source = """
        import importlib.metadata, six, subprocess
        def main(): print(__name__, six.__version__, importlib.metadata.version("my_shop"))
    """
    operations = 'legacy.program = "run.py"\nmodern.command = ["shop"]\n[operations.call]\ncall = "shop.cli:main"'
    files = {"pyproject.toml": pyproject, "uv.lock": lock, "src/shop/cli.py": source}
    files["run.py"] = "import shop.cli\nshop.cli.main()"
    bundle.write({"modernize.toml": manifest(operations), **both(files)})
    for name in ("op", "call"):
        assert [trace["stdout"] for trace in bundle.traces(name)] == ["shop.cli 1.15.0 1.4\n"] * 2


def test_a_lock_alone_is_installed_on_python_2(bundle):
    pins = (
        """{"default": {"six": {"version": "==1.15.0"}, "pywin32": {"version": "==1", "markers": "os_name == 'nt'"}}}"""
    )
    files = {"legacy/Pipfile.lock": pins, "legacy/f.py": "import six\ndef f(): return six.__version__"}
    bundle.write({"modernize.toml": manifest('call = "f.py:f"', legacy="python2.7"), "modern/f.py": "f = int", **files})
    assert bundle.traces("op")[0]["result"] == "1.15.0"


SPEEDUP = """
#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_fast", NULL, -1, NULL};
PyMODINIT_FUNC PyInit__fast(void) {
    PyObject *made = PyModule_Create(&module);
    PyModule_AddIntConstant(made, "LIMIT", 7341);
    return made;
}
"""
BUILT = {
    "setup.py": """
        from setuptools import Extension, setup
        setup(
            name="shop",
            packages=["shop"],
            package_dir={"": "src"},
            use_scm_version={"write_to": "src/shop/_version.py"},
            ext_modules=[Extension("shop._fast", ["fast.c"])],
            install_requires=[name.lower() for name in ["SIX"]],
        )
    """,
    "fast.c": SPEEDUP,
    "src/shop/__init__.py": """
        import six
        from shop._fast import LIMIT
        from shop._version import version
        def fee(n):
            if n == LIMIT:
                return [version, __file__]
    """,
}


def test_a_package_is_built_and_its_python_files_keep_their_probes(local_bundle):
    operation = 'call = "shop:fee"\ninputs.n.type = "integer"'
    local_bundle.write({"modernize.toml": manifest(operation), **both(BUILT)})
    local_bundle.edit("modern/fast.c", "7341", "7342")
    found = local_bundle.verify("--fail-fast", "--cases", "300", "--jobs", "1").finding
    assert "/app/src/shop/__init__.py" in str(found) and "0.0.0" in str(found)


def test_tests_get_pytest_even_if_their_own_list_does_not_install(any_sandbox):
    runtime = bare_runtime("python3.12", "legacy", {"requirements-test.txt": Entry(b"six>999")})
    backend = open_backend(any_sandbox, lambda task, line: None)
    try:
        tree = runtime.test_dependencies(Workshop(backend, backend.install(runtime.toolchain())))
    finally:
        backend.close()
    assert tree.mount == "/test-deps" and "pytest/__init__.py" in tree.names


def test_files_that_nothing_imports_do_not_stop_a_run(bundle):
    files = {
        "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["six>999"]',
        "lib.py": "def half(n: int):\n    return n / 2\n",
        "examples/old.py": 'print "hello"',
        "examples/broken.py": "def (",
        "examples/chart.py": "import plotting\nprint(plotting)",
    }
    report = bundle.write(both(files)).verify("--cases", "30", "--jobs", "1").passes()
    assert "six>999" in str(report) and "it imports plotting" in str(report)


def test_a_script_that_was_not_ported_does_not_hide_other_findings(bundle):
    files = {"lib.py": "def notice(days):\n    return 'late' if days > 10 else ''\n", "hello.py": 'print "hello"'}
    bundle.write(both(files)).edit("modern/lib.py", "late", "overdue")
    found = str(bundle.verify("--cases", "40", "--jobs", "1").findings)
    assert "overdue" in found and "SyntaxError" in found


def test_a_small_change_to_code_for_both_pythons_runs_on_one(bundle):
    def guessed():
        draft = infer(bundle.folder, modern=bundle.folder / "modern", sandbox=bundle.sandbox)
        return draft.tables["legacy"]["runtime"]

    source = "from __future__ import division\ndef half(n):\n    m = n\n    return m / 2\n"
    bundle.write(both({"lib.py": source})).edit("modern/lib.py", "m / 2", "m * 0.5")
    assert guessed() == "python2.7"
    said = [f"Programming Language :: Python :: {each}" for each in ("2.7", "3.6")]
    bundle.write({"legacy/setup.py": f"setup(classifiers={said})"})
    assert guessed() == "python3.12"
