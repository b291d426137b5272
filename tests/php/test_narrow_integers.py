"""A difference that only the 32-bit integers of PHP 5.2 make is no finding, and any other still is."""

from random import Random

import pytest
from support import Bundle, manifest, run_with_and_without_probes

from modernize.formats.trace import Trace
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.narrow_integers import narrow_cause
from modernize.sandboxes.bindings.driver import Step

NARROW = [
    "crc32('a') % 10",
    "ip2long('200.1.1.1') > 0",
    "max(crc32('a'), 0)",
    "crc32('a') & 0xFFFFFFFF",
    "$n * 100000000 % 7",
    "(int) ($n * 100000000)",
    "(int) '12345678901'",
    "intval('12345678901') > 3000000000",
    "intval('ffffffff', 16)",
    "1 << $n",
    "$n << 28",
    "4294967296 * $n >> 8",
    "in_member($n * 100000000)",
    "PHP_INT_MAX % 100",
    "PHP_INT_MAX",
    "($most = PHP_INT_MAX) % 100",
    "PHP_INT_SIZE",
    "$n * 100000000 > PHP_INT_MAX",
    "2147483647 + $n",
    "is_int(2147483647 + $n)",
    "strlen($n * 1000000000 * 1000000)",
    "'sum ' . (999999999999999 + $n)",
    "serialize(array(2147483647 + $n))",
    "sprintf('%s %05d', 'a', 2147483647 + $n)",
    "sprintf('%x', -$n)",
    "dechex(-$n)",
    "strtotime('2040-01-01') > 0",
    "strtotime('+30 years') > 0",
    "mktime(0, 0, 0, 1, 1, 1890) < 0",
    "date('Y', 2147483647 + $n * 86400)",
    "current(unpack('N', \"\\xff\\0\\0\\0\"))",
    "filter_var('3000000000', FILTER_VALIDATE_INT)",
    "key(array((string) (2147483647 + $n) => 1))",
    "'9007199254740993' == '900719925474099' . ($n - 38)",
]
SAME = [
    "crc32('c') % 10",
    "sprintf('%u', crc32('a'))",
    "dechex(crc32('a'))",
    "(crc32('a') & 0x7FFFFFFF) % 10",
    "ip2long('200.1.1.1') === false",
    "long2ip(ip2long('200.1.1.1'))",
    "$n * 100000000 & 0xFFFF",
    "$n & 0xFFFFFFFF",
    "min(PHP_INT_MAX, $n)",
    "$n > PHP_INT_MAX",
    "$n * 1e8 + 0.5",
    "number_format($n * 100000000)",
    "strtotime('nonsense 2040')",
    "sprintf('%s %.2f', '12345678901', 3e9)",
    "(-$n >> 2) + (1 << 30) % $n",
]
LIBRARY = "<?php function in_member($n) { $a = new stdClass; $a->n = $n; $a->n %= 7; return $a->n; }\n"


def test_the_real_php_5_2_tells_just_what_64_bits_would_change(bundle: Bundle) -> None:
    every = [*NARROW, *SAME]
    arms = "".join(f"case {at}: return {each};\n" for at, each in enumerate(every))
    code = f"{LIBRARY}function f($at, $n) {{ switch ($at) {{\n{arms}}} }}"
    operation = 'call = "lib.php:f"\ninputs.at.type = "integer"\ninputs.n.type = "integer"'
    bundle.write({"legacy/lib.php": code, "modern/lib.php": code})
    bundle.write({"modernize.toml": manifest(operation, legacy="php5.2", modern="php7.4")})
    steps = [Step("op", {"at": at, "n": 40}) for at in range(len(every))]
    narrow, wide = (run_with_and_without_probes(bundle, side, steps, warmth=9)[1] for side in ("legacy", "modern"))
    for source, traces, (port, _) in zip(every, narrow, wide, strict=True):
        for trace in traces:
            old, new = trace.channels["result"], port.channels["result"]
            assert (repr(old) != repr(new)) == (source in NARROW), source
            mismatch = Mismatch(("result",), old, new if source in NARROW else "a real fault")
            assert bool(narrow_cause([mismatch], 40, [trace])) == (source in NARROW), source


def test_a_real_fault_is_found_among_cases_past_32_bits(bundle: Bundle) -> None:
    code = "<?php function pence($pounds) { return (int) ($pounds * 100); }"
    operation = 'call = "lib.php:pence"\ninputs.pounds.enum = [30000000, 1]'
    files = {"legacy/lib.php": code, "modern/lib.php": code}
    bundle.write({**files, "modernize.toml": manifest(operation, legacy="php5.2", modern="php7.4")})
    run = bundle.replay({"operation": "op", "inputs": {"pounds": 30000000}})
    run.refuses("32-bit", "(int) 3000000000 on line 1 of lib.php", 'runtime = "php5.6"', code=3)
    finding = bundle.edit("modern/lib.php", "100", "101").verify().finding
    assert finding["case"]["inputs"] == {"pounds": 1}


@pytest.mark.parametrize("seed", range(3))
def test_a_float_is_excused_only_for_the_integer_that_it_stands_for(seed: int) -> None:
    def is_excused(old: object, new: object) -> bool:
        return bool(narrow_cause([Mismatch(("result",), old, new)], {}, [Trace({})]))

    random = Random(seed)
    for _ in range(200):
        number = random.choice((1, -1)) * random.randrange(2**31, 2 ** random.randint(32, 63))
        assert is_excused(float(number), number)
        assert not is_excused(float(number), number + abs(number) // 10**9)
        assert not is_excused(str(number), number)
        assert not is_excused(float(number % 1000), number % 1000)
        if abs(number) >= 10**15:
            assert is_excused(f"a {number:.13E} b", f"a {number} b")
            assert not is_excused(f"a {number:.13E} b", f"a {number} c")
