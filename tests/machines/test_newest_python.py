"""Python 3.14 as a side."""

from support import manifest

OLD = """
    def fee(n):
        if n == 70913:
            return 0
        return n // 2
"""
NEW = """
    def fee(n: NotDefinedYet):
        if n == 70913:
            return len(t"{n}".values)
        return n // 2
"""


def test_its_own_syntax_is_probed_and_measured(bundle):
    text = manifest('call = "fee.py:fee"\ninputs.n = { type = "integer" }', modern="python3.14")
    run = bundle.write({"modernize.toml": text, "legacy/fee.py": OLD, "modern/fee.py": NEW}).verify(
        "--cases", 60, "--jobs", 1
    )
    assert run.finding["case"]["inputs"] == {"n": 70913}
    assert run.report["sides"]["modern"]["version"].startswith("Python 3.14.")
    coverage = run.report["coverage"]["modern"]
    assert (coverage["covered"], coverage["branches"]) == (2, 2) and "coverage.py" in coverage["measured_by"]
