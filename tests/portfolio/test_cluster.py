"""A real Dask scheduler and its workers, as processes on loopback."""

import json
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
from portfolio.portfolios import index_of, outcomes, substance
from support import COMMAND, Run

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def eventually(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Cluster:
    """Each process has a folder of its own, in which the caller's paths name nothing."""

    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", "address.json")
        file = folder / "scheduler/address.json"
        eventually(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def _start(self, name, *arguments):
        (home := self.folder / name).mkdir()
        with (home / "log").open("w") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            environment = {**os.environ, "TMPDIR": str(home)}
            self.processes[name] = psutil.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)

    def add_workers(self, *names):
        for name in names:
            self._start(name, "worker", self.address, "--name", name, "--nthreads", "1", "--no-nanny")
        for name in names:
            eventually(lambda name=name: "Registered to" in (self.folder / name / "log").read_text())

    def is_verifying(self, name):
        return bool(list(self.folder.glob(f"{name}/modernize-*/task")) and self.processes[name].children())

    def is_tidy(self, name):
        return not list(self.folder.glob(f"{name}/modernize-*/bundle"))


@pytest.fixture
def cluster(tmp_path):
    yield (started := Cluster(tmp_path))
    for process in started.processes.values():
        if process.poll() is None:
            process.kill()
        process.wait()


def start(portfolio, out, *options, names=None):
    command = [COMMAND, *portfolio.options(out, *options, names=names)]
    return subprocess.Popen(command, cwd=portfolio.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finished(portfolio, out, process):
    output, _ = process.communicate(timeout=600)
    return Run(process.returncode, output, portfolio.folder / out)


def test_a_cluster_that_loses_a_worker_finds_what_one_machine_does(portfolio, alone, cluster):
    cluster.add_workers("doomed", "survivor")
    process = start(portfolio, "cluster", "--cluster", cluster.address)
    eventually(lambda: cluster.is_verifying("doomed"))
    cluster.processes["doomed"].kill()
    run = finished(portfolio, "cluster", process)
    assert run.code == 1, run.output
    assert substance(run) == substance(alone)
    assert {each["worker"] for each in index_of(run)["bundles"]} == {"survivor"}
    eventually(lambda: cluster.is_tidy("doomed") and cluster.is_tidy("survivor"))

    options = ["--cluster", cluster.address, "--baseline", "alone", "--corpus", "corpus"]
    known = portfolio.verify("known", *options, names=["apps/fee-01"])
    assert known.code == 0, known.output
    assert [each["is_known"] for each in substance(known)["apps/fee-01"]["findings"]] == [True]
    assert list(portfolio.folder.glob("corpus/apps/fee-01/op/*.json"))


def test_a_lost_scheduler_is_inconclusive_and_an_interrupt_stops_the_workers(portfolio, cluster):
    impatient = {"DASK_DISTRIBUTED__SCHEDULER__NO_WORKERS_TIMEOUT": "0.1s"}
    portfolio.verify("idle", "--cluster", cluster.address, environment=impatient).refuses("no worker", code=3)

    cluster.add_workers("worker")
    endless = ["--cluster", cluster.address, "--cases", "100000000", "--time", "600"]
    process = start(portfolio, "cancelled", *endless, names=portfolio.names[-1:])
    eventually(lambda: cluster.is_verifying("worker"))
    process.terminate()
    finished(portfolio, "cancelled", process).refuses("interrupted", code=130)
    eventually(lambda: cluster.is_tidy("worker"))

    process = start(portfolio, "lost", *endless, names=portfolio.names[-1:])
    eventually(lambda: cluster.is_verifying("worker"))
    cluster.processes["scheduler"].kill()
    run = finished(portfolio, "lost", process)
    run.refuses("does not answer", code=3)
    assert set(outcomes(run).values()) == {"not-run"}


def test_no_scheduler_is_inconclusive(portfolio):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        impatient = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"}
        portfolio.verify("nobody", "--cluster", address, environment=impatient).refuses(address, code=3)
