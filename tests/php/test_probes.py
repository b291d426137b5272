"""Probes in real sandboxes: they change no trace, and record the right branches and operands."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from support import Bundle, manifest, run_with_and_without_probes

from modernize.formats.probes import Record, Seen
from modernize.sandboxes.bindings.driver import Step

CONSTRUCTS = {path.name: path.read_bytes() for path in (Path(__file__).parent / "constructs").iterdir()}
INPUTS = 'inputs = { n = { type = "integer" }, word = { type = "string" } }'
ARGV = 'argv = ["{{ n }}", "{{ word }}"]'
BINDINGS = {
    "op": f'program = "every.php"\n{ARGV}',
    "command": f'command = ["php", "every.php"]\n{ARGV}',
    "call": 'call = "every.php:run"',
    "page": "http = \"GET /every.php\"\nquery = \"{'n': n, 'word': word}\"",
    "hot": 'call = "hot.php:hot"',
    **{name: f'program = "{name}.php"\n{ARGV}' for name in ("old", "new", "newest")},
}
OWN_FORMS = {"php5.2": ["old"], "php7.4": ["new"], "php8": ["new", "newest"]}
EVERY_BINDING = ("op", "call", "page")
ENDINGS = ("GOLD", "exit", "fatal")


class Observed:
    """One step's record, by the comment that ends a line."""

    def __init__(self, probes, trace):
        self.probes = probes
        self.record = Record().read(trace.probes, probes)

    @staticmethod
    def is_at(probe, comment):
        line = CONSTRUCTS[probe.file].decode().splitlines()[probe.line - 1]
        return line.removesuffix(" ?>").endswith(f"// {comment}")

    def arms(self, comment):
        taken = ((self.probes.branches[branch], count) for branch, count in self.record.branches.items())
        return {branch.arm: count for branch, count in taken if self.is_at(branch, comment)}

    def _at(self, rows, comment):
        return [row[1:] for row in sorted(rows) if self.is_at(self.probes.comparisons[row[0]], comment)]

    def numbers(self, comment):
        return self._at(self.record.numbers, comment)

    def texts(self, comment):
        return self._at(self.record.texts, comment)


class Runs:
    def __init__(self, runtime, bundle):
        more = "".join(
            f"[operations.{name}]\n{keys}\n{INPUTS}\n"
            for name, keys in BINDINGS.items()
            if name in ("command", "call", "page", "hot", *OWN_FORMS[runtime])
        )
        bundle.write(
            {"modernize.toml": manifest(f"{BINDINGS['op']}\n{INPUTS}", legacy=runtime, modern=runtime, more=more)}
        )
        bundle.write({f"{side}/{name}": code for side in ("legacy", "modern") for name, code in CONSTRUCTS.items()})
        cases = [(name, 4, word) for name in EVERY_BINDING for word in ENDINGS]
        cases += [("call", 0, "tin"), *((name, 4, word) for name in OWN_FORMS[runtime] for word in ("GOLD", "tin"))]
        cases += [("command", 4, "GOLD"), ("hot", 3000, "tin"), ("hot", 2000, "tin")]
        steps = [Step(name, {"n": n, "word": word}) for name, n, word in cases]
        self.runtime = runtime
        self.probes, traces = run_with_and_without_probes(bundle, "legacy", steps)
        self.traces = dict(zip(cases, traces, strict=True))

    def __call__(self, operation="call", n=4, word="GOLD"):
        return Observed(self.probes, self.traces[operation, n, word][1])


@pytest.fixture(scope="module", params=OWN_FORMS)
def runs(request, tmp_path_factory, any_sandbox):
    return Runs(request.param, Bundle(tmp_path_factory.mktemp("probes"), any_sandbox))


def test_probes_change_no_trace(runs):
    for case, (plain, probed) in runs.traces.items():
        assert plain.failure is None or case[2] in ("exit", "fatal") or case == ("newest", 4, "tin"), case
        assert replace(probed, probes=b"") == plain, case


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("operation", EVERY_BINDING)
def test_the_record_arrives_however_the_code_ends(runs, operation, ending):
    seen = runs(operation, word=ending)
    assert seen.arms("if") == {"false": 1}
    assert seen.arms("shutdown") == {"true": 1}
    assert seen.record.branches.keys() <= set(runs.probes.reachable[operation])


def test_a_command_that_starts_php_is_recorded(runs):
    assert runs("command").record.branches == runs("op").record.branches
    assert runs.probes.reachable["command"] == runs.probes.reachable["op"]


def test_branches(runs):
    four, zero = runs(), runs(n=0, word="tin")
    assert (four.arms("elseif"), zero.arms("elseif")) == ({"true": 1}, {"false": 1})
    assert (four.arms("ternary"), zero.arms("ternary")) == ({"true": 1}, {"false": 1})
    assert (four.arms("first case"), four.arms("second case")) == ({"case 'gold'": 1}, {})
    assert (four.arms("switch"), zero.arms("switch")) == ({}, {"default": 1})
    assert (four.arms("for"), four.arms("do")) == ({"true": 4, "false": 1}, {"true": 1, "false": 1})
    assert (four.arms("foreach"), zero.arms("foreach")) == ({"not entered": 1}, {"entered": 3})
    assert four.arms("recursion") == {"entered": 3, "not entered": 2}
    assert (four.arms("catch"), zero.arms("catch")) == ({"caught": 1}, {})
    assert four.arms("template") == {"false": 1}
    assert four.arms("destructor") == {"true": 1}


def test_a_branch_names_its_condition_and_its_lines(runs):
    taken, absent = (branch for branch in runs.probes.branches if Observed.is_at(branch, "elseif"))
    assert (taken.condition, taken.body, absent.body) == ("told($n) == told(4)", (taken.line, taken.line + 2), None)
    assert runs.probes.comparisons[taken.comparisons[0]].text == "told($n) == told(4)"


def test_operands_that_are_numbers(runs):
    seen = runs()
    assert seen.numbers("if") == [(Seen.BELOW, 4, 10)]
    assert seen.numbers("elseif") == [(Seen.EQUAL, 4, 4)]
    assert seen.numbers("for") == [(Seen.BELOW | Seen.EQUAL, 3, 4)]
    assert seen.numbers("modulo") == [(Seen.BELOW, 3, 7)]
    assert seen.numbers("loose") == [(Seen.EQUAL, 4, 4)] * 2
    assert seen.numbers("date") == [(Seen.ABOVE, date(2024, 3, 4).toordinal(), date(2024, 2, 29).toordinal())]
    assert seen.numbers("max") == [(Seen.BELOW, 4, 6)]
    assert seen.numbers("cut") == [(Seen.BELOW, 4, 24)]
    assert seen.numbers("sort") == [(Seen.EQUAL, 4, 4)]
    assert seen.numbers("round") == [(Seen.EQUAL, 0.5, 0.5)]
    assert seen.numbers("cast")[1] == (Seen.BELOW, 100 * (29 / 100), 29)
    assert (Seen.ABOVE, 4, 0) in seen.numbers("empty")


def test_operands_that_are_text(runs):
    seen = runs(n=0, word="tin")

    def misses(*others):
        return [(Seen.BELOW, b"tin", other) for other in others]

    assert seen.texts("ternary") == misses(b"GOLD")
    assert seen.texts("second case") == misses(b"silver")
    assert seen.texts("members") == misses(b"HS", b"IV")
    assert seen.texts("keys") == misses(b"x1", b"x2", b"CH", b"EU")
    assert seen.texts("strpos") == misses(b"OL")
    assert runs().texts("pattern") == [(Seen.PATTERN | Seen.EQUAL, b"GOLD", rb"^G(\w)")]


def test_the_forms_of_each_version(runs):
    if runs.runtime == "php5.2":
        assert runs("old").arms("offset") == {"true": 1}
        assert runs("old").texts("offset") == [(Seen.EQUAL, b"G", b"G")]
        return
    assert (runs("new").arms("coalesce"), runs("new", word="tin").arms("coalesce")) == ({"set": 1}, {"null": 1})
    assert runs("new", word="tin").texts("coalesce") == [(Seen.BELOW, b"tin", b"GOLD")]
    assert runs("new").arms("elvis") == {"false": 4}
    assert runs("new").numbers("intdiv") == [(Seen.EQUAL, 0.5, 0.5)]
    assert runs("new").numbers("spaceship") == [(Seen.BELOW, 3, 4)]
    if runs.runtime == "php8":
        assert runs("newest").arms("arm") == {"case 'GOLD', 'SILVER'": 1}
        assert runs("newest", word="tin").arms("default arm") == {"default": 1}


def test_a_function_that_nothing_calls_is_out_of_reach(runs):
    unrelated = {n for n, branch in enumerate(runs.probes.branches) if Observed.is_at(branch, "unrelated")}
    assert len(unrelated) == 2
    assert not any(unrelated.intersection(branches) for branches in runs.probes.reachable.values())


def test_a_hot_loop_stops_calling_its_probes_and_a_late_branch_still_counts(runs):
    """A counter goes up with each call, so one that stops at 256 was not called again."""
    late, early = runs("hot", 3000, "tin"), runs("hot", 2000, "tin")
    assert (late.arms("late"), early.arms("late")) == ({"true": 1, "false": 256}, {"false": 256})
    assert (late.arms("turns"), late.arms("chain")) == ({"true": 256, "false": 1}, {"true": 256, "false": 256})
    assert (late.arms("rows"), early.arms("rows")) == ({"entered": 256, "not entered": 1}, {"entered": 256})
    assert (late.arms("fallen into"), early.arms("fallen into")) == ({"case 1": 1}, {})
    assert late.arms("after a break") == {"case 2": 1} and not early.arms("after a break")
    assert late.numbers("late operand") == [(Seen.BELOW, 510, 1000), (Seen.BELOW, 1511, 5000)]


@pytest.mark.parametrize(
    ("runtime", "listing"),
    [("php5.2", "array_keys($GLOBALS)"), ("php8", "array_keys(get_defined_constants())")],
)
def test_code_that_lists_its_names_sees_no_closed_latch(bundle, runtime, listing):
    source = f"""
    <?php function run($n, $word) {{
        for ($turn = 0; $turn < $n; $turn++) $word = $turn % 3;
        return array_values(preg_grep('/LATCH/', {listing}));
    }}
    """
    operation = f'call = "main.php:run"\n{INPUTS}'
    bundle.write({"modernize.toml": manifest(operation, legacy=runtime, modern=runtime)})
    bundle.write({"legacy/main.php": source, "modern/main.php": source})
    probes, [(plain, probed)] = run_with_and_without_probes(bundle, "legacy", [Step("op", {"n": 900, "word": ""})])
    assert plain.failure is None and replace(probed, probes=b"") == plain
    assert max(Record().read(probed.probes, probes).branches.values()) == 256
