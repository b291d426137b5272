"""What holds in both back ends."""

import json
import os
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import docker
import pytest
from support import COMMAND, manifest, modernize, processes_that_mention, wait_until

from modernize.engine import verify

CALL = 'call = "f.py:f"\n'


def both(source):
    return {"legacy/f.py": source, "modern/f.py": source}


def test_the_code_sees_nothing_of_the_host(each_bundle, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        source = f"""
            import os, socket

            def can(action):
                try:
                    action()
                    return True
                except OSError:
                    return False

            def f():
                return {{
                    "root": 0 in (os.getuid(), os.geteuid()),
                    "environment": any("hunter2" in value for value in os.environ.values()),
                    "host file": can(lambda: open({str(secret)!r})),
                    "bundle": can(lambda: os.listdir({str(each_bundle.folder)!r})),
                    "listener": can(lambda: socket.create_connection(("127.0.0.1", {listener.getsockname()[1]}), 1)),
                    "writes code": can(lambda: open(__file__, "a")) or can(lambda: open(__file__ + "x", "w")),
                    "runner": can(lambda: os.listdir("/proc/1/fd")),
                    "interfaces": [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))],
                    "code": sorted(os.listdir(os.path.dirname(__file__))),
                    "folder": os.listdir("."),
                    "localhost": socket.gethostbyname("localhost"),
                }}
        """
        each_bundle.write({"modernize.toml": manifest(CALL), **both(source), "legacy/only_legacy.txt": "x"})
        run = each_bundle.replay({"operation": "op"}, environment={"TOKEN": "hunter2", "HTTPS_PROXY_USER": "hunter2"})
    seen = run.replay["steps"][0]["modern"]["result"]
    assert {name: value for name, value in seen.items() if value} == {"code": ["f.py"], "localhost": "127.0.0.1"}


def test_a_root_that_holds_the_other_side_is_given_without_it(bundle):
    source = "import os\ndef f(): return sorted(os.listdir(os.path.dirname(__file__)))"
    text = manifest(CALL, modern='runtime = "python3.12"\nroot = "."')
    bundle.write({"modernize.toml": text, "f.py": source, "legacy/f.py": source, "cases/notes.txt": ""})
    assert bundle.traces("op")[1]["result"] == ["f.py"]


def test_a_link_out_of_the_bundle_is_refused(bundle, tmp_path):
    bundle.write({"modernize.toml": manifest(CALL), **both("def f(): pass")})
    (bundle.folder / "modern/outside").symlink_to(tmp_path)
    bundle.verify().refuses("modern/outside", "Put a copy in its place")


def test_no_case_leaves_anything_for_the_next(each_bundle):
    leaves_things = """
        import os, subprocess
        calls = []

        def f(n):
            calls.append(n)
            sleepers = [p for p in os.listdir("/proc") if p.isdigit() and b"sleep" in open(f"/proc/{p}/cmdline", "rb").read()]
            left = [name for name in os.listdir("/tmp") if not os.path.ismount("/tmp/" + name)]
            found = len(calls) - 1 + len(left) + len(os.listdir("/dev/shm")) + len(sleepers)
            os.makedirs("/tmp/.cache/" + "/".join("a" * 100))  # Under names that are not compared.
            os.chmod("/tmp/.cache/a", 0)
            open("/dev/shm/sem.left", "w").close()
            subprocess.Popen(["sleep", "99"], start_new_session=True)
            os.environ["LEFT"] = os.environ.get("LEFT", "") + "x"
            return found + len(os.environ["LEFT"]) - 1
    """
    text = manifest(CALL + 'inputs.n = { pic = "9" }')
    each_bundle.write({"modernize.toml": text, "legacy/f.py": "def f(n): return 0", "modern/f.py": leaves_things})
    report = each_bundle.verify("--jobs", 1).passes()
    assert report["cases"] == 10
    assert "cold-start" not in {warning["name"] for warning in report["warnings"]}


def test_the_clock_stands_still_and_timed_waits_work(each_bundle):
    source = """
        import datetime, subprocess, threading, time

        def f():
            event = threading.Event()
            threading.Timer(0.05, event.set).start()
            waited = event.wait(3)
            return [str(datetime.datetime.now()), time.time(), subprocess.check_output(["date", "+%F"], text=True), waited]
    """
    each_bundle.write({"modernize.toml": manifest(CALL, more="[run]\nclock = 1999-12-31T23:59:58"), **both(source)})
    assert each_bundle.traces("op")[0]["result"] == ["1999-12-31 23:59:58", 946684798.0, "1999-12-31\n", True]


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("while True: pass", "timed out"),
        ("while True: print('x' * 999)", "passed the output limit"),
        ("file = open('big', 'w')\nwhile True: file.write('x' * 99999)", "passed the output limit"),
        ("kept = [bytearray(b'x') * 10**6 for _ in range(900)]", "passed the memory limit"),
        ("import os; os.abort()", "crashed"),
    ],
    ids=["time", "output", "file", "memory", "crash"],
)
def test_passing_a_limit_on_one_side_is_a_difference(each_bundle, body, outcome):
    seconds = 1 if outcome == "timed out" else 30
    text = manifest('program = "f.py"', more=f'[run]\ntimeout = {seconds}\nmemory = "100M"')
    each_bundle.write({"modernize.toml": text, "legacy/f.py": "pass", "modern/f.py": body})
    finding = each_bundle.verify().finding
    assert finding["category"] == "runtime"
    assert [(each["path"], each["modern"]) for each in finding["differences"]] == [("outcome", outcome)]


def test_processes_are_limited(each_bundle):
    source = """
        import os, signal

        def f():
            for count in range(2000):
                try:
                    os.posix_spawnp("sleep", ["sleep", "60"], {})
                except OSError:
                    return count
    """
    text = manifest(CALL, more='[run]\ntimeout = 60\nmemory = "4G"')
    each_bundle.write({"modernize.toml": text, "legacy/f.py": "def f(): pass", "modern/f.py": source})
    assert 100 < each_bundle.traces("op")[1]["result"] < 512


def test_requirements_and_build_are_honoured(each_bundle):
    modern = 'runtime = "python3.12"\nbuild = "python -c \'import six; print(six.__version__)\' > made.txt"'
    each_bundle.write(
        {
            "modernize.toml": manifest(CALL, modern=modern),
            "legacy/f.py": "import importlib.util\ndef f(): return importlib.util.find_spec('six') is None",
            "modern/requirements.txt": b"\xef\xbb\xbfsix==1.16.0\r\n",
            "modern/f.py": "import six\ndef f(): return six.__version__, open(__file__[:-4] + 'made.txt').read()",
        }
    )
    legacy, modern = each_bundle.traces("op")
    assert (legacy["result"], modern["result"]) == (True, ["1.16.0", "1.16.0\n"])
    assert not (each_bundle.folder / "modern/made.txt").exists()


def test_an_image_needs_no_python(docker_bundle):
    side = 'runtime = "node"\nimage = "debian:bullseye-slim"'
    operation = 'command = ["sh", "add.sh"]\nargv = ["{{ n }}"]\ninputs.n = { pic = "9" }'
    docker_bundle.write(
        {
            "modernize.toml": manifest(operation, legacy=side, modern=side),
            "legacy/add.sh": "date +%Y; command -v python3; echo $(($1 + 1)) > sum",
            "modern/add.sh": "echo 2024; echo $((($1 + 1) % 10)) > sum",
        }
    )
    finding = docker_bundle.verify().finding
    assert (finding["case"]["inputs"], [each["path"] for each in finding["differences"]]) == (
        {"n": 9},
        ['files["sum"]'],
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_nothing_outlives_the_run(each_bundle, number):
    marker = f"{os.getpid()}{number}.{len(each_bundle.sandbox)}"
    hangs = f"import subprocess\ndef f(n):\n    return n + 1 if n == 1 else subprocess.call(['sleep', '{marker}'])"
    text = manifest(CALL + "inputs.n = { enum = [1, 2] }", more="[run]\ntimeout = 900")
    case = json.dumps({"operation": "op", "inputs": {"n": 1}})
    each_bundle.write(
        {"modernize.toml": text, "legacy/f.py": "def f(n): return n", "modern/f.py": hangs, "cases/1.json": case}
    )
    command = [COMMAND, "verify", each_bundle.folder, "--sandbox", each_bundle.sandbox]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        wait_until(lambda: processes_that_mention(marker) or run.poll() is not None)
        [sleeper] = processes_that_mention(marker)
        groups = Path("/proc", sleeper, "cgroup").read_text()
        run.send_signal(number)
    if number == signal.SIGKILL:
        wait_until(lambda: not processes_that_mention(marker))
    else:
        report = json.loads((each_bundle.folder / ".modernize/report.json").read_text())
        assert (run.returncode, report["interrupted"], len(report["findings"])) == (130, True, 1)
        assert not processes_that_mention(marker)
    if each_bundle.sandbox == "docker":
        engine = docker.from_env().api
        wait_until(lambda: not any(container["Id"] in groups for container in engine.containers(all=True)))


def test_with_no_back_end_nothing_runs(bundle, tmp_path):
    refusing = tmp_path / "bin/bwrap"
    refusing.parent.mkdir()
    refusing.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && echo bubblewrap 0.11.0 || { echo not permitted >&2; exit 1; }'
    )
    refusing.chmod(0o755)
    bundle.write({"modernize.toml": manifest('program = "f.py"'), **both(f"open({str(tmp_path / 'ran')!r}, 'w')")})
    environment = {"DOCKER_HOST": f"unix://{tmp_path}/none.sock", "PATH": f"{refusing.parent}:{os.environ['PATH']}"}
    code, output = modernize("verify", bundle.folder, environment=environment)
    assert code == 3
    assert "No Docker engine answers" in output and "user namespaces" in output
    assert not (tmp_path / "ran").exists()


def test_auto_is_local_where_no_engine_answers(bundle, tmp_path):
    if bundle.sandbox != "local":
        pytest.skip("bubblewrap cannot be had")
    bundle.write({"modernize.toml": manifest(CALL), **both("def f(): pass")})
    code, output = modernize("verify", bundle.folder, environment={"DOCKER_HOST": f"unix://{tmp_path}/none.sock"})
    assert code == 0
    assert "local sandbox" in output


def test_a_runtime_may_lie_under_the_hosts_tmp(bundle):
    if bundle.sandbox != "local":
        pytest.skip("bubblewrap cannot be had")
    source = """
        import os, sys
        def f():
            return sys.prefix.startswith("/tmp/"), os.access(os.path.dirname(sys.prefix), os.W_OK)
    """
    bundle.write({"modernize.toml": manifest(CALL, legacy="python2.7", modern="python2.7"), **both(source)})
    with tempfile.TemporaryDirectory(dir="/tmp") as cache:
        # Hosts that still have Python 2 have 2.7.18, so this one is installed into the cache.
        bundle.edit("modernize.toml", "[modern]", 'version = "2.7.15"\n[modern]\nversion = "2.7.15"')
        run = bundle.replay({"operation": "op", "inputs": {}}, environment={"MODERNIZE_CACHE": cache})
    assert run.code == 0, run.output
    assert run.replay["steps"][0]["modern"]["result"] == [True, False]


def test_an_engine_that_cannot_mount_our_cache_is_given_layers(docker_bundle, monkeypatch):
    def nowhere(target, source, *arguments, **options):
        return docker.types.Mount(target, source + "-missing", *arguments, **options)

    monkeypatch.setattr("modernize.sandboxes.docker_backend.Mount", nowhere)
    side = 'runtime = "node"\nimage = "debian:bookworm-slim"'
    text = manifest('command = ["sh", "f.sh"]', legacy=side, modern=side)
    docker_bundle.write({"modernize.toml": text, "legacy/f.sh": "echo old", "modern/f.sh": "echo new"})
    [difference] = verify(docker_bundle.folder, sandbox="docker").findings[0].differences
    assert (difference.legacy, difference.modern) == ("old\n", "new\n")
