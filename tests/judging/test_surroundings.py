"""What a case finds around it and leaves there: files of its own root, /tmp, and time."""

import os
import subprocess

import pytest
from support import manifest

PROGRAM = 'program = "m.py"\nargv = ["{{ n }}"]\ninputs.n = { enum = [1, 2, 3] }'
START = "import os, sys, tempfile\nn = int(sys.argv[1])\n"


def write(bundle, legacy, modern=None, *, more=""):
    sources = {"legacy/m.py": START + legacy, "modern/m.py": START + (modern or legacy)}
    return bundle.write({"modernize.toml": manifest(PROGRAM, more=more), **sources})


def on_both_sides(files):
    return {f"{side}/{name}": content for side in ("legacy", "modern") for name, content in files.items()}


def paths(run):
    return [difference["path"] for difference in run.finding["differences"]]


@pytest.mark.parametrize("path", ["'rate.txt'", "os.path.join('conf', 'r%d.ini' % 1)", "'%s.txt' % 'rate'"])
def test_a_file_of_the_root_is_found_by_a_relative_path(bundle, path):
    rate = f"int(open({path}).read())"
    write(bundle, f"print(n * {rate})", f"print(n + {rate})").write(
        on_both_sides({"rate.txt": "3", "conf/r1.ini": "3"})
    )
    legacy, modern = bundle.traces("op", n=2)
    assert (legacy["stdout"], modern["stdout"], legacy["files"]) == ("6\n", "5\n", {})


def test_a_port_may_do_without_the_file_and_the_rest_of_the_root_stays_out_of_sight(bundle):
    listing = "print([name for name in os.listdir('.') if 'rate' not in name])\n"
    write(bundle, listing + "print(n * int(open('rate.txt').read()))", listing + "print(n * 3)")
    bundle.write({"legacy/rate.txt": "3", "legacy/README.md": "About"}).verify().passes()


def test_what_a_case_does_to_such_a_file_is_compared_and_the_root_is_left_alone(bundle):
    write(bundle, "open('serial.txt', 'a').write(str(n))", "open('serial.txt').read()")
    assert "serial.txt" in paths(bundle.write(on_both_sides({"serial.txt": "7"})).verify())[0]
    assert (bundle.folder / "legacy/serial.txt").read_text() == "7"
    write(bundle, "os.remove('serial.txt')", "open('serial.txt').read()")
    assert "serial.txt" in paths(bundle.verify())[0]


def test_old_output_in_one_root_is_no_difference(bundle):
    write(bundle, "open('out.txt', 'w').write('%d' % n)\nopen('audit.txt', 'a').write('ran')")
    bundle.write({"legacy/out.txt": "2", "legacy/audit.txt": "ran last year"}).verify().passes()


def test_cobol_reads_a_file_that_lies_beside_it(bundle):
    source = """\
       IDENTIFICATION DIVISION.
       PROGRAM-ID. RATE.
       ENVIRONMENT DIVISION.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT RATES ASSIGN TO RATEFILE ORGANIZATION LINE SEQUENTIAL.
       DATA DIVISION.
       FILE SECTION.
       FD RATES.
       01 RATE-LINE PIC X(3).
       PROCEDURE DIVISION.
           OPEN INPUT RATES
           READ RATES
           DISPLAY RATE-LINE
           CLOSE RATES
           STOP RUN.
"""
    operation = 'legacy.program = "RATE.cbl"\nmodern.program = "m.py"'
    files = {"legacy/RATE.cbl": source.encode(), "legacy/RATEFILE": "125\n", "modern/m.py": "print(125)"}
    bundle.write({"modernize.toml": manifest(operation, legacy="gnucobol"), **files}).verify().passes()


@pytest.mark.parametrize(
    "path", ["'/tmp/out/pay.txt'", "os.path.expanduser('~/out/pay.txt')", "'/dev/shm/out/pay.txt'"]
)
def test_files_outside_the_working_folder_are_compared(each_bundle, path):
    code = f"os.mkdir(os.path.dirname({path}))\nopen({path}, 'w').write(str({{}}))"
    run = write(each_bundle, code.format("n"), code.format("min(n, 2)")).verify()
    assert "/out/pay.txt" in paths(run)[0]
    assert run.finding["case"]["inputs"] == {"n": 3}


def test_temporary_files_with_random_names_are_not(bundle):
    litter = """
tempfile.mkstemp(prefix='invoice', suffix='.ps')
tempfile.mkstemp(dir='.')
open(os.path.join(tempfile.mkdtemp(), 'page.txt'), 'w').write('x')
print(n)
"""
    [operation] = write(bundle, litter, "print(n)").verify().passes()["operations"]
    assert {use["value"]: use["cases"] for use in operation["hidden"]} == {"temporary-file": 3}


def test_a_record_says_nothing_of_tmp_unless_it_has_a_file_from_there(bundle):
    write(bundle, "open('/tmp/job.lock', 'w').write('held')")
    case = {"operation": "op", "inputs": {"n": 1}}
    assert bundle.replay({**case, "legacy": {"files": {}}}).code == 0
    assert bundle.replay({**case, "legacy": {"files": {"/tmp/job.lock": "free"}}}).code == 1


@pytest.mark.parametrize("endless", ["while n == 3: pass", "import time; time.sleep(600 * (n == 3))"])
def test_computing_and_sleeping_both_count_against_the_time_limit(bundle, endless):
    run = write(bundle, "pass", endless, more="[run]\ntimeout = 0.3").verify()
    assert run.finding["differences"][0]["modern"] == "timed out"


def test_waiting_for_a_busy_machine_does_not(bundle):
    core = min(os.sched_getaffinity(0))
    work = f"""
import time
os.sched_setaffinity(0, [{core}])
start, began = time.process_time(), time.monotonic()
while time.process_time() - start < 0.25:
    pass
print(time.monotonic() - began > 0.6)
"""
    write(bundle, "print(True)", work, more="[run]\ntimeout = 0.6")
    # The sandbox has a session of its own, and a scheduler may share a core by session.
    spin = ["sh", "-c", "while :; do :; done"]
    rivals = [subprocess.Popen(spin, start_new_session=True) for _ in range(3)]
    try:
        for rival in rivals:
            os.sched_setaffinity(rival.pid, [core])
        _, modern = bundle.traces("op", n=1)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert modern["stdout"] == "True\n"


def test_a_file_named_after_the_script_is_lent_to_the_side_that_has_it(bundle):
    code = "name = os.path.basename(sys.argv[0])[:-3] + '.ini'\nprint(os.path.exists(name) and open(name).read())"
    assert paths(write(bundle, code).write({"legacy/m.ini": "3"}).verify()) == ["stdout"]


@pytest.mark.parametrize(
    ("more", "path"),
    [("os.chmod('k', 0o600)", "k (mode)"), ("os.chmod('k', 0o755)", "k (mode)"), ("os.makedirs('a/b')", "a/b/")],
)
def test_a_telling_mode_and_an_empty_folder_are_compared(bundle, more, path):
    run = write(bundle, f"open('k', 'w').close()\n{more}", "open('k', 'w').close()").verify()
    assert paths(run) == [f'files["{path}"]']


def test_a_file_named_by_a_hash_is_no_temporary_file(bundle):
    code = "import hashlib\nopen('/tmp/' + hashlib.md5(b'%d' % n).hexdigest(), 'w').write(str(n * {}))"
    assert write(bundle, code.format(2), code.format(3)).verify("--fail-fast").findings


def test_an_effect_that_the_sandbox_blocks_cannot_be_dropped_unseen(bundle):
    statement, mend = "file_put_contents(strrev('gol.stih/ppa/'), 'x');", "root is read-only"
    page = "<?php file_put_contents('seen.txt', 'x'); {} echo 'thanks';"
    text = manifest('http = "GET /p.php"', legacy="php5.2", modern="php8")
    bundle.write({"modernize.toml": text, "legacy/p.php": page.format(statement), "modern/p.php": page.format("")})
    bundle.verify().refuses("sandbox-lacks", mend, code=3)
