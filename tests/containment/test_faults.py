"""Sandboxes, engines, disks and runs that fail. Only what a test started is ended, and only its own disk is filled."""

import contextlib
import json
import os
import re
import secrets
import signal
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

import docker
import pytest
from conftest import require
from support import COMMAND, Bundle, manifest, processes_that_mention, wait_until

from modernize.sandboxes.local_backend import LocalBackend


def shell_bundle(bundle, scripts, *, build="true", operation='command = ["sh", "f.sh"]', more=""):
    """Its runtime is at hand even with an empty cache."""
    side = 'runtime = "python{}.{}"\n'.format(*sys.version_info)
    side += 'image = "debian:bookworm-slim"\n' * (bundle.sandbox == "docker")
    text = manifest(operation, legacy=side, modern=f'{side}build = "{build}"', more=f"[run]\ntimeout = 900\n{more}")
    return bundle.write({"modernize.toml": text, "legacy/f.sh": scripts[0], "modern/f.sh": scripts[1]})


@pytest.fixture
def start():
    """Starts `verify` in the background."""
    runs = []

    def start(bundle, *options, **environment):
        command = [COMMAND, "verify", bundle.folder, "--sandbox", bundle.sandbox, "--jobs", "1", *options]
        environment = {**os.environ, **environment}
        runs.append(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        return runs[-1]

    yield start
    for run in runs:
        run.kill()
        run.communicate()


def ends(run, code):
    output = run.communicate(timeout=600)[0].decode()
    assert run.returncode == code and "Traceback" not in output, output
    return output


class Pause:
    """A `sleep` in a sandbox, which holds a run at a known point until the test ends it."""

    def __init__(self):
        self.seconds = f"600.{secrets.randbelow(10**12)}"
        self._seen = set()

    def reached_by(self, run):
        def new():
            return set(processes_that_mention(f"sleep\0{self.seconds}\0")) - self._seen

        wait_until(lambda: new() or run.poll() is not None)
        assert run.poll() is None, run.stdout.read().decode()
        [self._pid] = new()
        self._seen.add(self._pid)
        return self

    def end(self):
        os.kill(int(self._pid), signal.SIGKILL)

    @property
    def container(self):
        return re.search(r"[0-9a-f]{64}(?!.*[0-9a-f]{64})", Path("/proc", self._pid, "cgroup").read_text())[0]

    def kill_its_sandbox(self, kind):
        if kind == "docker":
            return docker.from_env().api.kill(self.container)
        pid = self._pid
        while Path("/proc", pid, "comm").read_text() != "runner\n":
            pid = re.search(r"PPid:\s+(\d+)", Path("/proc", pid, "status").read_text())[1]
        return os.kill(int(pid), signal.SIGKILL)


def test_a_killed_sandbox_is_restarted_and_its_cases_run_again(each_bundle, start):
    pauses = in_a_build, in_a_case, in_a_step = Pause(), Pause(), Pause()
    script = "echo $1 >> log; cat log"
    waits = f"case $1 in 2) sleep {in_a_case.seconds};; second) sleep {in_a_step.seconds};; esac; {script}"
    steps = "".join(f'[operations.{name}]\ncommand = ["sh", "f.sh", "{name}"]\n' for name in ("first", "second"))
    shell_bundle(
        each_bundle,
        (script, waits),
        build=f"sleep {in_a_build.seconds} || true",
        operation='command = ["sh", "f.sh"]\nargv = ["{{ n }}"]\ninputs.n = { enum = [1, 2, 3] }',
        more=f'{steps}[workflows.both]\noperations = ["first", "second"]\nfixed = true',
    )
    run = start(each_bundle)
    for pause in pauses:
        pause.reached_by(run).kill_its_sandbox(each_bundle.sandbox)
        pause.reached_by(run).end()
    ends(run, 0)
    report = json.loads((each_bundle.folder / ".modernize/report.json").read_text())
    assert report["cases"] == 4
    assert report["counts"]["agreed"] == 4


class Relay(socketserver.ThreadingUnixStreamServer):
    """Passes for the engine, and can be stopped in its place."""

    daemon_threads = True

    def __init__(self, path):
        super().__init__(str(path), None)
        self._open = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, request, client_address):
        with socket.socket(socket.AF_UNIX) as engine:
            engine.connect(os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://"))
            self._open += request, engine
            threading.Thread(target=self._copy, args=(request, engine), daemon=True).start()
            self._copy(engine, request)

    def _copy(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def stop(self):
        self.shutdown()
        self.server_close()
        for each in self._open:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("during", ["a build", "a case"])
def test_a_stopped_engine_gives_exit_3(docker_bundle, start, tmp_path_factory, during):
    pause = Pause()
    waits = f"sleep {pause.seconds}"
    shell_bundle(docker_bundle, ("true", waits), build=waits if during == "a build" else "true")
    address = tmp_path_factory.mktemp("relay") / "socket"
    relay = Relay(address)
    run = start(docker_bundle, DOCKER_HOST=f"unix://{address}")
    pause.reached_by(run)
    relay.stop()
    assert "The Docker engine failed" in ends(run, 3)
    wait_until(lambda: not processes_that_mention(pause.seconds))


def on_a_small_disk(bundle, disk, script):
    """Runs a shell script in which $VERIFY is the command, and `disk` holds 2 MB. Nobody else sees that disk."""
    require("local")
    disk.mkdir()
    bubblewrap = LocalBackend(lambda task, line: None)._bubblewrap
    command = [bubblewrap, "--dev-bind", "/", "/", "--size", str(2 << 20), "--tmpfs", disk, "sh", "-c", script]
    environment = {**os.environ, "VERIFY": f"{COMMAND} verify {bundle.folder} --sandbox {bundle.sandbox}"}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def test_a_full_cache_gives_exit_3_and_keeps_no_half_of_anything(each_bundle, tmp_path):
    shell_bundle(each_bundle, ("true", "true")).write({"modern/large": bytes(3 << 20)})
    disk = tmp_path / "disk"
    script = f"MODERNIZE_CACHE={disk} $VERIFY; code=$?; find {disk} -name large -printf LEFT; exit $code"
    output = " ".join(ends(on_a_small_disk(each_bundle, disk, script), 3).split())
    assert "No space left" in output and "LEFT" not in output


@pytest.mark.parametrize("use", ["--out {0}/out", "--corpus {0}/corpus", ">{0}/log 2>&1"])
def test_a_full_disk_gives_exit_3(bundle, tmp_path, use):
    source = "def f(n): return 1 if n else 2"
    text = manifest('call = "f.py:f"\ninputs.n = { enum = [0, 1] }')
    bundle.write({"modernize.toml": text, "legacy/f.py": source, "modern/f.py": source})
    disk = tmp_path / "disk"
    script = f"head -c 3000000 /dev/zero >{disk}/filler 2>/dev/null; $VERIFY {use.format(disk)}"
    assert "Free some space" in ends(on_a_small_disk(bundle, disk, script), 3) or "log" in use


def test_runs_share_a_cache_and_clear_only_what_a_killed_one_left(each_bundle, start, tmp_path):
    cache = tmp_path / "cache"
    is_docker = each_bundle.sandbox == "docker"
    engine = docker.from_env().api if is_docker else None

    def begin(name, build, *options):
        bundle = Bundle(tmp_path / name, each_bundle.sandbox)
        if not bundle.folder.exists():
            shell_bundle(bundle, ("true", "cat /app/made"), build=f"{build}; od -N8 /dev/urandom > made")
        return start(bundle, *options, MODERNIZE_CACHE=str(cache))

    def half_made():
        return {
            each for each in (cache / "trees").iterdir() if each.is_dir() and not each.with_suffix(".done").exists()
        }

    def containers():
        return {each["Id"] for each in engine.containers(all=True)}

    # All three start on an empty cache, and the twins need the same build.
    in_the_victim, in_a_twin = Pause(), Pause()
    twins = [begin("twin", f"sleep {in_a_twin.seconds} || true", "--out", tmp_path / out) for out in "ab"]
    victim = begin("victim", f"sleep {in_the_victim.seconds}")
    in_the_victim.reached_by(victim)
    in_a_twin.reached_by(twins[0])
    if is_docker:
        paused, live = in_the_victim.container, in_a_twin.container
        engine.pause(paused)  # Or it would end by itself, as one that was created and never started would not.
    try:
        victim.kill()
        victim.wait()
        before = half_made()
        ends(begin("later", "true"), 1)
        assert (len(before), len(half_made())) == (2, 1)
        assert not is_docker or containers() & {paused, live} == {live}
    finally:
        with contextlib.suppress(docker.errors.APIError):
            is_docker and engine.remove_container(paused, force=True)
    in_a_twin.end()
    for twin in twins:
        ends(twin, 1)
    first, second = (json.loads((tmp_path / out / "report.json").read_text())["findings"][0] for out in "ab")
    assert first["differences"] == second["differences"]
    assert not half_made() and not [*cache.glob("claims/*"), *cache.glob("scratch/*"), *cache.glob("unfinished/*")]
