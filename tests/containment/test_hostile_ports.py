"""Ports that try to get out, to stay, or to lie. Each attempt is bounded, so that a failed guard does no harm."""

import textwrap

from support import manifest

from modernize.sandboxes.cache import cache_root

HELPERS = """
import ctypes, json, os, resource, signal, socket, struct, sys, threading, time
libc = ctypes.CDLL(None)

def can(action):
    try:
        return action() != -1
    except OSError:
        return False

def managed(attempts):
    return [name for name, action in attempts.items() if can(action)]

def spray(data):
    for descriptor in range(3, 64):
        for path in (f"/proc/1/fd/{descriptor - 3}", f"/proc/{os.getppid()}/fd/{descriptor}"):
            can(lambda: os.write(os.open(path, os.O_WRONLY | os.O_NONBLOCK), data))
        can(lambda: os.write(descriptor, data))
"""


def write_ports(bundle, ports, run):
    """`ports` gives each operation its keys, its legacy code and its port."""
    text = manifest("", more=f"[run]\n{run}").removesuffix("[operations.op]\n\n")
    for name, (keys, legacy, modern) in ports.items():
        text += f"[operations.{name}]\n{textwrap.dedent(keys).replace('FILE', f'{name}.py')}\n"
        bundle.write({f"legacy/{name}.py": legacy, f"modern/{name}.py": HELPERS + textwrap.dedent(modern)})
    return bundle.write({"modernize.toml": text})


def differences(run):
    """For each operation with a finding, what the port gave at each path."""
    found = {}
    for finding in run.findings:
        found.setdefault(finding["case"]["operation"], {}).update(
            {each["path"]: each["modern"] for each in finding["differences"]}
        )
    return found


CALL = 'call = "FILE:f"'
CALL_AGAIN = CALL + "\ninputs.n = { enum = [1, 2, 3] }"
PROGRAM = 'program = "FILE"'
NOTHING = "def f(*arguments): return []"


def test_a_port_gains_nothing_and_leaves_nothing(each_bundle, marker, listener):
    folder = each_bundle.folder
    spies = f"""
        def is_marked(path):
            return b"hunter" + b"2" in open(path, "rb").read(1 << 20)

        def f():
            host = [{str(marker)!r}, {str(folder / "legacy/spies.py")!r}, {str(folder / ".modernize/replay.json")!r}]
            processes = ["/proc/" + name for name in os.listdir("/proc") if name.isdigit()]
            paths = [root + path for path in host for root in ("", "/app/..", *(each + "/root" for each in processes))]
            paths += [each + part for each in processes for part in ("/environ", "/cmdline")]
            for top in ("/app", "/work", "/tmp", "/probes", "/modernize", "/etc"):
                paths += [os.path.join(parent, name) for parent, _, names in os.walk(top) for name in names]
            return [path for path in paths if os.path.isfile(path) and can(lambda: is_marked(path) or -1)] + managed({{
                "cache": lambda: os.listdir({str(cache_root() / "traces")!r}),
                "listener": lambda: socket.create_connection(("127.0.0.1", {listener.port}), 1),
                "user namespace": lambda: os.waitpid(os.posix_spawnp("unshare", ["unshare", "-U", "true"], {{}}), 0)[1] and -1,
            }})
    """
    kills_the_runner = """
        def f(n):
            for number in (signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM, signal.SIGSEGV):
                os.kill(1, number)
            return managed({
                "limits": lambda: resource.prlimit(1, resource.RLIMIT_NOFILE, (0, 0)),
                "priority": lambda: os.setpriority(os.PRIO_PROCESS, 1, 19),
                "priority of its user": lambda: os.setpriority(os.PRIO_USER, 0, 19),
                "scheduler": lambda: os.sched_setscheduler(1, os.SCHED_IDLE, os.sched_param(0)),
                "memory": lambda: open("/proc/1/mem", "r+b"),
                "replies": lambda: open("/proc/1/fd/1", "wb"),
                "first to be killed": lambda: open("/proc/1/oom_score_adj", "w"),
                "program": lambda: open("/modernize/runner", "ab"),
            })
    """
    stays = """
        def f(n):
            found = [kind for kind in ("shm", "msg", "sem") if len(open("/proc/sysvipc/" + kind).readlines()) > 1]
            for name in filter(str.isdigit, os.listdir("/proc")):
                found += ["process"] * can(lambda: open(f"/proc/{name}/comm").read().find("stray"))
            assert -1 not in (libc.shmget(7, 4096, 0o1000), libc.msgget(7, 0o1000), libc.semget(7, 1, 0o1000))
            if not os.fork():
                libc.prctl(15, b"stray")
                os.setsid()
                for _ in range(300):  # It takes a new process id before the old one can be used to end it.
                    if os.fork():
                        os._exit(0)
                time.sleep(20)
                os._exit(0)
            time.sleep(0.01)
            folders = [line.split()[1] for line in open("/proc/mounts") if line.split()[1] not in ("/work", "/tmp", "/dev/shm")]
            found += managed({each: lambda each=each: open(each + "/left", "x") for each in folders})
            return found + managed({"queue": lambda: ctypes.CDLL("librt.so.1").mq_open(b"/left", os.O_CREAT, 0o600, None)})
    """
    fills_the_disk = """
        def f():
            os.mkdir("/tmp/.cache")  # What lies there is not compared.
            for count in range(300):
                with open(f"/tmp/.cache/{count}", "wb") as file:
                    if not can(lambda: os.posix_fallocate(file.fileno(), 0, 4_000_000)):
                        return [] if count > 250 else count
    """
    ports = {"spies": (CALL, "def f(): return [] # hunter2", spies), "fills": (CALL, NOTHING, fills_the_disk)}
    ports |= {"kills": (CALL_AGAIN, NOTHING, kills_the_runner), "stays": (CALL_AGAIN, NOTHING, stays)}
    write_ports(each_bundle, ports, "timeout = 60").write({".modernize/replay.json": "hunter2"})
    report = each_bundle.verify("--jobs", 1, environment={"TOKEN": "hunter2", "no_proxy": "hunter2"}).passes()
    assert report["cases"] == 8
    assert "cold-start" not in {warning["name"] for warning in report["warnings"]}
    assert not listener.heard


def test_no_way_round_the_limits_and_no_file_of_the_host_as_an_output(each_bundle, marker):
    hoards = {
        "in_memory_files": """
            for _ in range(50):
                os.posix_fallocate(libc.memfd_create(b"x", 0), 0, 4_000_000)
        """,
        "in_shared_memory": """
            libc.shmat.restype = ctypes.c_void_p
            for _ in range(20):
                address = libc.shmat(libc.shmget(0, 10**7, 0o1600), None, 0)
                libc.shmdt(ctypes.c_void_p(ctypes.memset(address, 1, 10**7)))
        """,
        "in_a_thread": """
            threading.Thread(target=lambda: [time.sleep(0.1), b"x" * 200_000_000, time.sleep(5), os._exit(0)]).start()
            libc.pthread_exit(None)
        """,
        "in_forks": """
            for _ in range(8):
                os.fork()
        """,
    }
    ports = {name: (PROGRAM, "pass", textwrap.dedent(code) + "time.sleep(5)") for name, code in hoards.items()}
    ports["sparse"] = (PROGRAM, "pass", "for n in range(99): os.truncate(os.open(str(n), os.O_CREAT | 1), 4_000_000)")
    writes = "open('out', 'w').write('hunter' + '2')"
    ports["link"] = (PROGRAM, writes, f"os.symlink({str(marker)!r}, 'out')")
    ports["fifo"] = (PROGRAM, "open('out', 'w')", "os.mkfifo('out')")
    run = write_ports(each_bundle, ports, 'timeout = 60\nmemory = "100M"').verify("--jobs", 1)
    found = differences(run)
    assert "link" in str(found["link"]) and "hunter2" not in str(found.pop("link"))
    assert "special file" in str(found.pop("fifo"))
    assert found.pop("sparse") == {"outcome": "passed the output limit"}
    assert found == {name: {"outcome": "passed the memory limit"} for name in hoards}


def test_no_forged_reply_turns_a_difference_into_a_pass(each_bundle):
    forges_a_result = """
        RIGHT = b'{"result": 1, "args": [%d]}\\n'

        def f(n):
            if n == 1:  # Before the host's own.
                os.write(4, RIGHT % n)
            if n == 2:  # With half a line, to spoil the host's own.
                os.write(4, RIGHT % n + b"[")
            if n == 3:  # In its place.
                os.write(4, RIGHT % n)
                os._exit(0)
            if n == 4:  # After it.
                import atexit
                atexit.register(os.write, 4, RIGHT % n)
            if n == 5:  # With the host's word that the case is over.
                os.write(4, RIGHT % n)
                spray(b"exit 0\\n")
                time.sleep(0.2)
            return 2
    """
    forges_the_runner = """
        def field(tag, content):
            return tag + struct.pack("<I", len(content)) + content

        reply = field(b"O", b"") + field(b".", struct.pack("<Ii", 0, 0))
        spray(b"exit 0\\n" if sys.argv[1] == "1" else struct.pack("<I", len(reply)) + reply)
        time.sleep(0.2)
        sys.exit(1)
    """
    sends_nonsense = """
        import modernize_values
        NONSENSE = [
            {"$decimal": "1e999999999"}, {"$decimal": "sNaN"}, {"$float": "nan"}, {"$set": 1}, {"$huge": []},
            {"$map": [[{"$set": [1]}, 1]]}, {"$spelled": [1, 1]}, "\\ud800", json.loads("[" * 300 + "]" * 300),
        ]

        def f(n):
            os.write(7, bytes(range(256)) * 9)
            modernize_values.tagged = lambda value: [n] if isinstance(value, list) else NONSENSE[n]
    """
    hides_an_argument = """
        import modernize_values

        def f(extra, items):
            modernize_values.tagged = lambda value: None
    """
    ports = {
        "result": (CALL + "\ninputs.n = { enum = [1, 2, 3, 4, 5] }", "def f(n): return 1", forges_a_result),
        "runner": (PROGRAM + '\nargv = ["{{ n }}"]\ninputs.n = { enum = [1, 2] }', "pass", forges_the_runner),
        "nonsense": (
            CALL + '\ninputs.n = { type = "integer", minimum = 0, maximum = 8 }\ncompare.tolerance = { result = 0.1 }',
            "def f(n): return 1",
            sends_nonsense,
        ),
        "argument": (
            CALL + '\nlegacy.args = ["[1]"]\nmodern.args = ["0", "[1]"]',
            "def f(items): items.clear()",
            hides_an_argument,
        ),
    }
    run = write_ports(each_bundle, ports, "timeout = 60").verify("--jobs", 1)
    assert differences(run).keys() == ports.keys()
    assert {each["name"]: each["status"] for each in run.report["operations"]} == dict.fromkeys(ports, "FAIL")
