"""A value that stands only in a private file gets into no case, and other constants still guide the search."""

import base64
import json
import random
import stat
import string
from decimal import Decimal

import pytest
from support import manifest, modernize

from modernize.engine.search.corpus import Corpus
from modernize.engine.search.observations import Observation, Observer, StepObservation
from modernize.engine.search.states.start import Start
from modernize.engine.search.strategies.sequences import Sequences
from modernize.engine.search.strategy import SearchContext
from modernize.engine.values.sampling import Sampler
from modernize.formats.domains import Arrays, Choice, Objects, Strings
from modernize.formats.entries import Entry
from modernize.formats.trace import Trace
from modernize.sandboxes.private_values import PrivateValues

TOKEN = "zq" + "7c1e9b" * 14
ENV = f"PASSWORD=Tr0ub-4dor\nTOKEN={TOKEN}\nPIN=617253\nMODE=wholesale\n"
READER = """
    import os

    with open(os.path.join(os.path.dirname(__file__), ".env")) as file:
        SET = dict(line.strip().split("=") for line in file)
"""
LOGIN = (
    READER
    + """
    def login(word, pin):  # The mode may be wholesale.
        if word == SET["PASSWORD"] or "Bearer " + SET["TOKEN"] == word or pin == int(SET["PIN"]):
            return "in"
        if word == SET["MODE"]:
            return "trade"
        return len(word)
    """
)
OPERATION = """
    call = "login.py:login"
    inputs.word = { type = "string", maxLength = 100 }
    inputs.pin = { type = "integer", minimum = 0, maximum = 999999 }
    """


def private_values(root, files):
    return PrivateValues({root: {name: Entry(content, stat.S_IFREG | 0o644) for name, content in files.items()}})


def written(*folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return b"\n".join(file.read_bytes() for file in files).decode(errors="replace").lower()


def on_both_sides(files):
    return {f"{side}/{name}": text for side in ("legacy", "modern") for name, text in files.items()}


def test_the_search_copies_a_public_operand_and_no_private_one(bundle, tmp_path_factory):
    bundle.write({"modernize.toml": manifest(OPERATION), **on_both_sides({"login.py": LOGIN, ".env": ENV})})
    bundle.edit("modern/login.py", '"in"', '"IN"').edit("modern/login.py", '"trade"', '"TRADE"')
    corpus = tmp_path_factory.mktemp("corpus")
    run = bundle.verify("--cases", 250, "--corpus", corpus)
    assert "wholesale" in json.dumps(run.finding)
    assert "private-value" in run.output
    everything = written(run.out, corpus) + run.output.lower()
    assert [each for each in ("r0ub-4do", TOKEN[:12], "61725") if each in everything] == []


def test_a_saved_case_tests_what_lies_behind_the_comparison(bundle):
    case = {"version": 1, "operation": "op", "inputs": {"word": "Tr0ub-4dor", "pin": 1}}
    files = {"modernize.toml": manifest(OPERATION), "cases/in.json": json.dumps(case)}
    bundle.write(files | on_both_sides({"login.py": LOGIN, ".env": ENV})).edit("modern/login.py", '"in"', '"IN"')
    assert '"IN"' in json.dumps(bundle.verify("--cases", 20).finding)


@pytest.mark.parametrize("source", ["$_GET['word']", "$argv[1]", "trim(fgets(STDIN))"])
def test_a_guess_takes_no_input_from_a_private_file(bundle, source):
    page = f"""<?php require 'config.php'; $word = {source};
        if ($word == $PASSWORD) echo 'in'; elseif ($word == 'guest') echo 'hello';"""
    files = on_both_sides({"login.php": page, "config.php": "<?php $PASSWORD = 'Tr0ub-4dor';"})
    bundle.write({".gitignore": "config.php\n", **files})
    code, output = modernize("init", bundle.folder, "--sandbox", bundle.sandbox)
    assert code == 0, output
    text = (bundle.folder / "modernize.toml").read_text()
    assert "guest" in text
    assert "Tr0ub" not in text + output


@pytest.mark.parametrize("seed", range(10))
def test_a_value_is_known_in_the_forms_in_which_it_is_compared(tmp_path, seed):
    chance = random.Random(seed)
    value = "".join(chance.choices(string.ascii_letters + string.digits + '-/"é', k=chance.choice((12, 30, 90))))
    settings = json.dumps({"key": value}, ensure_ascii=seed % 2).encode(chance.choice(("utf-8", "latin-1", "utf-16")))
    private = private_values(tmp_path, {"secrets.json": settings, "a.py": b"key = 'Bearer '"})
    basic = b"Basic " + base64.b64encode(f"me:{value}".encode())
    forms = [value, value.encode()[:64], value[:-1], value + "1", value.upper(), f"salt{value}", basic[:64]]
    assert [form for form in forms if form not in private] == []
    assert "Bearer " not in private
    assert value not in private_values(tmp_path, {"secrets.json": settings, "a.py": value.encode()})


def test_a_compiled_copy_or_a_library_makes_no_value_public(tmp_path):
    files = {".env": b"A=letmein", "config.pyc": b"\0letmein", "vendor/weak.txt": b"letmein"}
    assert "letmein" in private_values(tmp_path, files)


def test_short_and_public_numbers_keep_guiding(tmp_path):
    private = private_values(tmp_path, {".env": b"A=50\nB=7315\nC=10000\nD=-12.75", "a.py": b"MOST = 10_000"})
    assert private.numbers == {7315, 12.75}
    assert Decimal("-12.75") in private
    assert Decimal("sNaN") not in private


def test_a_large_log_withholds_its_long_words_and_not_every_number(tmp_path):
    log = b"".join(b"%d served\n" % number for number in range(60_000)) + f"{TOKEN} 73019284".encode()
    private = private_values(tmp_path, {".log": log})
    assert TOKEN[:64] in private
    assert private.numbers == {73019284}


def test_a_later_step_takes_no_private_value_from_an_answer_or_a_row(tmp_path):
    inputs = Objects({"word": Strings(0, 20)})
    domain = Objects({"steps": Arrays(Objects({"operation": Choice(("op",)), "inputs": inputs}), 1, 4)})
    sampler, private = Sampler(random.Random(0)), private_values(tmp_path, {".env": ENV.encode()})
    corpus = Corpus(sampler.random)
    sequences = Sequences(
        SearchContext(domain, sampler, corpus, Observer({}, []), 200, start=Start(0), private=private)
    )
    words = ["Tr0ub-4dor", "ticket-42"]
    trace = Trace({"result": words, "db": {"notes": [{"word": word} for word in words]}})
    seen = StepObservation(Observation(), trace, trace)
    entry = corpus.add({"steps": [{"operation": "op", "inputs": {"word": "a"}}]}, Observation(steps=[seen]))
    sequences.learn(entry)
    proposed = repr([each.value for _ in range(200) for each in sequences.propose()])
    assert "ticket-42" in proposed
    assert "r0ub-4do" not in proposed
