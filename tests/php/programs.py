"""Seeded PHP 5.2 programs, and a way to run many of them in one real PHP."""

from random import Random

from support import manifest

from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.languages.cobol.layouts import Layouts
from modernize.sandboxes.bindings.driver import FRESH, Step
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.session import RunMode, Session
from modernize.sandboxes.side import Side

WORDS = ["x", "y", "", "0", "7", "07", "1e1", "10", "2.5", "3x", " 4"]
SCALARS = [
    *["0", "1", "2", "3", "7", "10", "-1", "010", "0x1F", "0.5", "2.0", "0.1", "1.25", "true", "false", "null"],
    *(f"'{word}'" for word in WORDS),
    *[
        r'"a\v"',
        r'"\0a"',
        "'a,b'",
        "'-0'",
        "'1.0'",
        "'Ab '",
        r"'\n\''",
        r'"\t\x41\101\q\{\$"',
        '"$a:{$c}"',
        '"${b}[$l[0]]$t[x]"',
    ],
]
VARIABLES = ["$a", "$a", "$b", "$b", "$c", "$u", "$v"]
KEYS = ["0", "1", "2", "-1", "'x'", "'1'", "'07'", "$b", "$c", "$u"]
SIGNS = ["+", "+", "-", "-", "*", "*", "/", "%", ".", ".", "&&", "||", "&", "<<"]
RELATIONS = ["==", "==", "!=", "<>", "===", "!==", "<", "<=", ">", ">=", "and", "or", "xor"]
PREFIXES = ["!", "- ", "(int)", "(integer)", "(float)", "(string)", "(bool)", "@"]
CALLS = """
    abs(_) floor(_) ceil(_) round(_) round(_,1) min(_,_) max(_,_) intval(_) strval(_) strlen(_) trim(_) rtrim(_)
    strtoupper(_) substr(_,1) substr(_,0,1) strpos(_,'x') is_numeric(_) is_int(_) is_string(_) is_null(_)
    ctype_digit(_) number_format(_,2) sprintf('%d|%s',_,_) sprintf('%.2f',_) count(#) array_sum(#) in_array(_,#)
    in_array(_,#,true) implode(',',#) max(#) array_key_exists(~,#) isset($l[~]) isset($t[~]) empty($t[~]) empty($u)
    isset($c[0]) $l[~] $t[~] $c[0] $c[~] count(explode(',',_)) twice(_) twice(_,_) Box::make(_)->get() Box::RATE
    ($u=_) ($u++) (--$v) bump($u) (print(''))
"""
ARRAYS = "$l $l $t $t array(_,_) array('x'=>_,3=>_,_) array() array_keys($t) array_values($t)"
ACTIONS = """
    $u=_ $v=_ $u=_ $v=_ $u+=_ $v.=_ $u*=_ $v-=_ $u++ --$v $v=$u++ $l[]=_ $t[]=_ $t[~]=_ $l[~]=_ $t[~]+=_
    unset($t[~]) unset($l[~]) unset($u) $l=# $t=# list($u,$v)=# list(,$v)=# $u=array_pop($l) $v=array_shift($l)
    array_push($l,_) bump($u) bump($t[~],_) sort($l) $u+=$u++ $t[$u]=$u++ $l[$v++]=$v list($l[1],$l[0])=$l
"""
LIBRARY = """
function twice($n, $by = 2) { if ($n < 0) { return -1; } return $n * $by; }
function bump(&$n, $by = 1) { $n += $by; }
abstract class Base { protected $held = 1, $other; abstract function get(); }
final class Box extends Base {
    const RATE = 3;
    public function __construct($held) { $this->held += $held; }
    static function make($held) { return new Box($held); }
    function get() { return $this->held * self::RATE; }
}
"""


class ProgramWriter:
    """Writes a function of two integers and a word. In its patterns `_` is a scalar, `#` an array and `~` a key."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.loops = 0

    def function(self, name):
        result = self.filled(self.random.choice(["array($u, $v, _, _, _)", "array($u, $v, $l, $t, _)"]), 2)
        start = "$u = 0; $v = $b; $l = array($a, 2); $t = array('x' => $b, 'y' => 1);"
        return f"function {name}($a, $b, $c) {{\n{start}\n{self.block(2)}\nreturn {result};\n}}\n"

    def filled(self, pattern, depth):
        pieces = []
        for before, character in zip(" " + pattern, pattern, strict=False):
            if character == "_" and not before.isalpha():
                pieces.append(f" {self.expression(depth)} ")
            elif character == "#":
                pieces.append(self.filled(self.random.choice(ARRAYS.split()), 0))
            else:
                pieces.append(self.random.choice(KEYS) if character == "~" else character)
        return "".join(pieces)

    def expression(self, depth):
        choose = self.random.choice
        if not depth:
            return choose(choose([SCALARS, VARIABLES]))
        chain = f"_ {choose(SIGNS)} _"
        forms = [chain, f"({chain})", f"(_ {choose(RELATIONS)} _)", f"(_ {choose(RELATIONS)} _)", "(_ ? _ : _)"]
        return self.filled(
            choose([*forms, f"{choose(PREFIXES)} _", choose(CALLS.split()), choose(CALLS.split()), "_"]), depth - 1
        )

    def block(self, depth):
        return " ".join(self.statement(depth) for _ in range(self.random.randint(1, 3)))

    def statement(self, depth):
        if not depth or self.random.random() < 0.5:
            return self.filled(self.random.choice(ACTIONS.split()), self.random.randint(0, 1)) + ";"
        self.loops += 1
        i, jump = f"$i{self.loops}", self.random.choice(["", "if (_) break;", "if (_) continue;"])
        forms = [
            "if (_) { BODY }",
            "if (_) { BODY } elseif (_) { BODY } else { BODY }",
            "if (_): BODY; else: BODY endif;",
            "if (_) return array(_);",
            f"for ({i} = 0; {i} < $b; {i}++) {{ {jump} BODY }}",
            f"{i} = 2; while ({i}--) {{ {jump} BODY }}",
            f"{i} = 0; do {{ {jump} BODY }} while (++{i} < 2);",
            f"foreach (# as $u => $v) {{ {jump} BODY }}",
            f"foreach (# as {i}): $v .= {i}; {jump} BODY endforeach;",
            f"switch (_) {{ case ~: BODY case _: BODY break; default: {jump} BODY case ~: BODY }}",
            "try { if (_) throw new Exception('e'); BODY } catch (Exception $e) { BODY }",
        ]
        first, *rest = self.filled(self.random.choice(forms), 1).split("BODY")
        return first + "".join(self.block(depth - 1) + each for each in rest)


def run_php(bundle, source, files=None):
    """What the function `run` of that source returns on PHP 5.2, in a sandbox."""
    files = {f"legacy/{name}": content for name, content in {"m.php": source.encode(), **(files or {})}.items()}
    bundle.write({"modernize.toml": manifest('call = "m.php:run"', legacy="php5.2", modern="php5.2"), **files})
    opened = OpenedBundle(bundle.folder, unneeded=["modern"])
    side = Side(opened, "legacy", list(opened.operations.values()))
    backend = open_backend(bundle.sandbox, lambda task, line: None)
    try:
        side.build(backend)
        side.bind(opened.operations["op"], Layouts())
        [[trace]] = Session(side).run([[Step("op", {})]], RunMode(FRESH))
    finally:
        backend.close()
    assert not trace.failure and not trace.channels.get("error"), trace
    return trace.channels["result"]
