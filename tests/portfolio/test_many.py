"""Many bundles on one machine, whole and in shards."""

import json
import shutil
import signal
import subprocess
from urllib.parse import unquote

import pytest
from junitparser import JUnitXml
from portfolio.portfolios import fee_bundle, index_of, outcomes, substance
from reporting.readers import place_of, sarif_run
from selectolax.lexbor import LexborHTMLParser
from support import COMMAND, Run, modernize


@pytest.fixture(scope="module")
def shards(portfolio):
    # The order of the arguments must not matter, since shells sort a pattern's matches by their locale.
    orders = [portfolio.names, portfolio.names[::-1]] * 2
    return [portfolio.verify(f"shards/{n}", "--shard", f"{n}/4", names=names).out for n, names in enumerate(orders, 1)]


def test_each_bundle_has_its_verdict_and_the_worst_is_the_exit_code(portfolio, alone):
    assert alone.code == 1, alone.output
    fees = portfolio.names[:-1]
    assert [outcomes(alone)[name] for name in fees] == ["fail" if n % 2 else "pass" for n in range(len(fees))]
    [finding] = substance(alone)["apps/fee-01"]["findings"]
    assert finding["case"]["inputs"] == {"weight": 137}
    assert not list(portfolio.folder.glob("*/*/.modernize"))


def test_every_link_of_the_index_leads_somewhere(portfolio, alone):
    links = [each.attributes["href"] for each in LexborHTMLParser((alone.out / "index.html").read_text()).css("main a")]
    outward = [link for link in links if not link.startswith("#")]
    assert len(outward) == len(portfolio.names) + sum(len(each["findings"]) for each in index_of(alone)["bundles"])
    for page, _, anchor in (link.partition("#") for link in links):
        assert f'id="{unquote(anchor) or "verdict"}"' in (alone.out / unquote(page or "index.html")).read_text()


def test_junit_and_sarif_hold_all_the_bundles(portfolio, alone):
    suites = {suite.name: suite.failures for suite in JUnitXml.fromfile(str(alone.out / "junit.xml"))}
    assert suites == {name: int(outcome == "fail") for name, outcome in outcomes(alone).items()}
    results = sarif_run(alone.out)["results"]
    assert {"apps/fee-01/modern/fee.py", "apps/fee-03/modern/fee.py"} <= {place_of(each)[0] for each in results}
    assert len({json.dumps(each["partialFingerprints"]) for each in results}) == len(results)


def test_four_shards_merged_equal_one_machine(portfolio, alone, shards):
    merged = portfolio.merge("merged", "shards")
    assert merged.code == 1, merged.output
    assert substance(merged) == substance(alone)
    assert len(list(merged.out.glob("bundles/**/findings/*.json"))) == len(list(alone.out.glob("**/findings/*.json")))


def test_a_missing_shard_is_never_a_pass(portfolio, shards):
    merged = portfolio.merge("partial", shards[2])
    merged.refuses("shard 1/4, 2/4, 4/4", code=3)
    assert {outcomes(merged)[name] for name in portfolio.names[2::4]} == {"pass"}
    assert outcomes(merged)["apps/fee-01"] == "not-run"
    assert not sarif_run(merged.out)["invocations"][0]["executionSuccessful"]


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        (lambda stored: None, "Shard 2/4 is there twice"),
        (lambda stored: stored["settings"].update(seed=7), "`seed` is 0 in one and 7 in the other"),
        (lambda stored: stored["shard"].update(of=5), "one is shard 2/4 and the other 2/5"),
        (lambda stored: stored["names"].append("apps/new"), "only one was given the bundle apps/new"),
        (lambda stored: stored["shard"].update(number=3), "does not list the bundles of shard 3/4"),
        (lambda stored: stored["bundles"][0].update(name="../up"), "not a bundle's name"),
        (lambda stored: stored.update(version=2), "version"),
    ],
)
def test_shards_that_do_not_belong_together_are_refused(portfolio, shards, tmp_path, change, phrase):
    file = shutil.copytree(shards[1], tmp_path / "copy") / "portfolio.json"
    change(stored := json.loads(file.read_text()))
    file.write_text(json.dumps(stored))
    portfolio.merge(tmp_path / "out", shards[1], file).refuses(phrase)
    assert not (tmp_path / "out").exists()


def test_a_shard_without_its_reports_is_refused(portfolio, shards, tmp_path):
    shutil.copy(shards[0] / "portfolio.json", tmp_path)
    portfolio.merge(tmp_path / "out", tmp_path, *shards[1:]).refuses("report.json is missing")


def test_a_shard_may_have_no_bundle(portfolio):
    assert portfolio.verify("empty", "--shard", "999/999").code == 0


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--shard", "0/4"], "I from 1 to N"),
        (["--shard", "5/4"], "I from 1 to N"),
        (["--modern", "apps"], "--modern is for one bundle"),
        (["--cluster", ""], "--cluster is empty"),
        (["--baseline", "apps"], "earlier portfolio"),
        (["apps/fee-00/modern/fee.py"], "There is no folder"),
    ],
)
def test_a_wrong_call_runs_nothing(portfolio, options, phrase):
    run = portfolio.verify("wrong", *options)
    run.refuses(phrase)
    assert not run.out.exists()


def test_an_invalid_bundle_does_not_stop_the_others_and_its_name_stays_text(tmp_path, any_sandbox):
    name = "<img src=x>"
    fee_bundle(tmp_path / name, 0, is_faulty=False).edit("modernize.toml", "call =", "cal =")
    for faulty in ("faulty", "later"):
        fee_bundle(tmp_path / faulty, 1, is_faulty=True)
    options = ["--fail-fast", "--save-cases", "--jobs", 1, "--sandbox", any_sandbox]
    run = Run(*modernize("verify", *tmp_path.iterdir(), *options, cwd=tmp_path), tmp_path / ".modernize")
    run.refuses("Did you mean `call`?")
    assert outcomes(run) == {name: "invalid", "faulty": "fail", "later": "not-run"}
    assert len(list(tmp_path.glob("faulty/cases/*.json"))) == 1
    page = LexborHTMLParser((run.out / "index.html").read_text())
    assert name in page.text()
    assert not page.css("img")


def test_an_interrupted_run_keeps_what_it_had(portfolio):
    command = [COMMAND, *portfolio.options("stopped", names=portfolio.names[1:])]
    with subprocess.Popen(command, cwd=portfolio.folder, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.startswith("[1/"))
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=120)
    found = outcomes(Run(process.returncode, "", portfolio.folder / "stopped"))
    assert (process.returncode, found["apps/fee-01"], found[portfolio.names[-1]]) == (130, "fail", "not-run")
