"""How the scheduler shares cases among strategies, and what a strategy may rely on."""

import ast
from collections import Counter, deque
from itertools import islice
from random import Random

import pytest
from support import ROOT

from modernize.engine.search.corpus import Corpus
from modernize.engine.search.observations import BELOW, Observation, Observer, feature_of
from modernize.engine.search.scheduler import Scheduler
from modernize.engine.search.strategies import STRATEGIES
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.sampling import Sampler
from modernize.formats.domains import Scale

LAG = 16


class Evens(Strategy):
    name, weight = "evens", 10

    def propose(self):
        yield Proposal(2 * self.random.randrange(10**8))


class Odds(Strategy):
    name, weight = "odds", 10

    def propose(self):
        yield Proposal(2 * self.random.randrange(10**8) + 1)


def searched(strategies, features_of, count, seed=0, under_way=1):
    sampler = Sampler(Random(seed))
    context = SearchContext(Scale("integer", 0, 10**9), sampler, Corpus(sampler.random), Observer({}, []), count)
    scheduler = Scheduler(context, strategies, lambda value: True, LAG)
    cases, waiting = [], deque()
    for value, name in islice(scheduler.cases(), count):
        cases.append((value, name))
        waiting.append(value)
        while len(waiting) >= under_way:
            scheduler.observe(Observation(features_of(waiting.popleft())))
    return cases


def test_a_strategy_that_yields_gets_more_and_one_that_does_not_keeps_its_floor():
    cases = searched([Evens, Odds], lambda value: {("new", value)} if value % 2 else set(), 1000)
    assert 280 < Counter(name for _, name in cases)["evens"] < 360


def test_the_shares_return_to_the_weights_once_nothing_is_found():
    cases = searched([Evens, Odds], lambda value: {("new", value % 100)} if value % 2 else set(), 3000)
    assert 490 < Counter(name for _, name in cases[2000:])["evens"] < 510


@pytest.mark.parametrize("seed", range(3))
def test_the_cases_do_not_depend_on_how_many_are_under_way(seed):
    runs = [searched(STRATEGIES, lambda value: {("bits", value.bit_length())}, 500, seed, n) for n in (1, 5, LAG)]
    assert runs[0] == runs[1] == runs[2]
    assert Counter(name for _, name in runs[0])["hypothesis"] > 50


def test_a_strategy_is_told_what_its_own_case_reached_and_the_search_ends_when_none_has_more():
    class Doubling(Strategy):
        name, weight = "doubling", 1

        def propose(self):
            if not self.corpus.cases:
                yield Proposal(self.random.randrange(1, 1000), self.go_on)

        def go_on(self, observation):
            [(_, value)] = observation.features
            if value < 10**6:
                yield Proposal(2 * value, self.go_on)

    values = [value for value, _ in searched([Doubling], lambda value: {("value", value)}, 1000)]
    assert len(values) < 1000
    assert 2 * values[0] in values


def test_the_corpus_keeps_few_comparisons_of_a_large_case_but_every_new_one():
    def large(sites):
        return Observation({feature_of(site, BELOW) for site in sites}, dict.fromkeys(sites, (BELOW, 1.0, 2.0)))

    corpus = Corpus(Random(0))
    corpus.add(0, large(range(5000)))
    corpus.trim(entry := corpus.add(1, large(range(5003))))
    assert len(entry.observation.numbers) < 500
    assert entry.observation.numbers.keys() >= {5000, 5001, 5002}


def test_each_file_of_strategies_is_listed_once_under_a_name_of_its_own():
    files = {file.stem for file in (ROOT / "engine/search/strategies").glob("[a-z]*.py")}
    assert sorted(each.__module__.rpartition(".")[2] for each in STRATEGIES) == sorted(files)
    assert len({each.name for each in STRATEGIES}) == len(STRATEGIES)


def test_hypothesis_is_used_through_its_public_api_alone():
    sources = [file for file in (ROOT / "engine").rglob("*.py") if "hypothesis" in file.read_text()]
    imported = set()
    for file in sources:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom):
                imported |= {f"{node.module}.{each.name}" for each in node.names}
            elif isinstance(node, ast.Import):
                imported |= {each.name for each in node.names}
            elif isinstance(node, ast.Attribute) and node.attr.startswith("_") and not node.attr.endswith("__"):
                assert ast.unparse(node.value) == "self", f"{file}: {ast.unparse(node)}"
    used = {name for name in imported if name.split(".")[0] == "hypothesis"}
    public = {"hypothesis.given", "hypothesis.settings", "hypothesis.strategies"}
    assert {name for name in used if not name.startswith("hypothesis.errors.")} == public
    assert not any("mock" in name for name in imported)
