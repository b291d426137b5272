"""The files of COBOL programs, through the real command."""

import json

import pytest
from cobol.bundles import QUICK, cobol_manifest, differences, program

ON_BOTH = 'legacy.program = "JOB.cbl"\nmodern.program = "job.py"\n'
ACCOUNT = "01 ACCT. 05 ACCT-ID PIC 99. 05 TOWN PIC X(3). 05 ACCT-BAL PIC S999V99. 05 FILLER PIC XX."
ACCOUNTS = 'inputs.accounts = { type = "array", maxItems = 4, items = { record = "ACCT" } }\n'
THREE = [
    {"acct_id": 3, "town": "Ely", "acct_bal": "179.16"},
    {"acct_id": 1, "town": "Rye", "acct_bal": "-0.05"},
    {"acct_id": 2, "town": "Ely", "acct_bal": "7.00"},
]
COPY = "import shutil\nshutil.copy('INFILE', 'OUTFILE')\n"


def write(bundle, operation, source, port, more=None, **keys):
    files = {"modernize.toml": cobol_manifest(ON_BOTH + operation, **keys), "legacy/JOB.cbl": source}
    return bundle.write({**files, "modern/job.py": port, **(more or {})})


def copier(organization="SEQUENTIAL", source="INFILE", target="OUTFILE", record=ACCOUNT):
    """Copies one file to another, and shows each balance on the way."""
    return program(
        "JOB",
        """OPEN INPUT F IF FS NOT = 0 DISPLAY "status " FS STOP RUN END-IF OPEN OUTPUT G
        PERFORM FOREVER READ F AT END EXIT PERFORM END-READ
            MOVE ACCT-BAL OF F TO SHOWN DISPLAY FUNCTION TRIM(SHOWN) UPON SYSERR WRITE COPIED FROM ACCT
        END-PERFORM CLOSE F G""",
        select=f"""SELECT F ASSIGN TO {source} ORGANIZATION {organization} FILE STATUS FS.
        SELECT G ASSIGN TO {target} ORGANIZATION {organization}.""",
        fd=f"FD F. {record}\nFD G. {record.replace('01 ACCT.', '01 COPIED.')}",
        data="01 FS PIC 99. 01 SHOWN PIC ---9.99.",
    )


def replay(bundle, accounts=THREE, **case):
    return bundle.replay({"operation": "op", "inputs": {"accounts": accounts}, **case})


def test_a_difference_names_its_record_and_field(bundle):
    port = "open('OUTFILE', 'w').write(open('INFILE').read().replace('17916', '17917'))"
    write(bundle, ACCOUNTS + 'files.INFILE.input = "accounts"', copier(), port)
    assert "record 3, ACCT-BAL: legacy 179.16 against modern 179.17" in replay(bundle, THREE[::-1]).output

    run = replay(bundle.edit("modern/job.py", ".replace('17916', '17917')", "[12:]"))
    assert (list(differences(run)), run.replay["category"]) == (['files["OUTFILE"][0]'], "feature")

    run = replay(bundle.edit("modern/job.py", "[12:]", ".replace('0000u', '0000N')"))
    assert list(differences(run)) == ['files["OUTFILE"][1].acct_bal'], "the legacy program would misread this sign"


@pytest.mark.parametrize(
    ("organization", "stored"),
    [
        ("SEQUENTIAL", "03Ely17916  01Rye0000u  02Ely00700  "),
        ("LINE SEQUENTIAL", "03Ely17916\n01Rye0000u\n02Ely00700\n"),
    ],
)
def test_the_port_finds_the_bytes_that_the_compiler_stores(bundle, organization, stored):
    port = COPY + "print(open('INFILE').read(), end='')"
    run = replay(write(bundle, ACCOUNTS + 'files.INFILE.input = "accounts"', copier(organization), port))
    assert differences(run) == {"stdout": ("", stored)}


def test_variable_records_and_relative_files(bundle):
    source = program(
        "JOB",
        """OPEN I-O SLOTS OPEN INPUT V OPEN OUTPUT W
        PERFORM FOREVER READ V AT END EXIT PERFORM END-READ
            MOVE USED TO N READ SLOTS DISPLAY SLOT WRITE ECHOED FROM VARIED
        END-PERFORM MOVE 1 TO N DELETE SLOTS CLOSE SLOTS V W""",
        select="""SELECT V ASSIGN "V". SELECT W ASSIGN "W" LINE SEQUENTIAL.
        SELECT SLOTS ASSIGN "SLOTS" ORGANIZATION RELATIVE ACCESS RANDOM RELATIVE KEY N.""",
        fd="""FD V. 01 VARIED. 05 USED PIC 9. 05 MARK PIC X OCCURS 1 TO 3 DEPENDING USED.
        FD W. 01 ECHOED PIC X(4). FD SLOTS. 01 SLOT PIC XX.""",
        data="01 N PIC 9.",
    )
    operation = """
        files.V.input = "[{'mark': ['a', 'b']}, {'mark': ['c']}]"
        files.SLOTS.input = "['s1', 's2']"
    """
    legacy, modern = write(bundle, operation, source, "print(open('V', 'rb').read().hex())").traces("op")
    assert (legacy["stdout"], legacy["files"]["W"], legacy["files"]["SLOTS"]) == ("s2\ns1\n", ["2ab", "1c"], ["s2"])
    assert bytes.fromhex(modern["stdout"]) == b"\0\3\0\0" + b"2ab" + b"\0\2\0\0" + b"1c"


def test_an_indexed_file_is_read_by_an_alternate_key_and_updated_in_place(each_bundle, indexed_files):
    source = program(
        "JOB",
        """OPEN I-O F MOVE "Ely" TO TOWN START F KEY = TOWN INVALID MOVE 10 TO FS END-START
        PERFORM UNTIL FS > 2 READ F NEXT
            IF FS < 3 AND TOWN = "Ely" MOVE 1 TO ACCT-BAL REWRITE ACCT END-IF
        END-PERFORM CLOSE F""",
        select="""SELECT F ASSIGN "data/master" INDEXED ACCESS DYNAMIC RECORD KEY ACCT-ID
        ALTERNATE KEY TOWN WITH DUPLICATES FILE STATUS FS.""",
        fd=f"FD F. {ACCOUNT}",
        data="01 FS PIC 99.",
    )
    port = """
        data = open("data/master").read()
        records = [data[start : start + 12] for start in range(0, len(data), 12)]
        assert records == sorted(records)
        open("data/master", "w").writelines(r[:5] + "00100  " if r[2:5] == "Ely" else r for r in records)
    """
    run = replay(write(each_bundle, ACCOUNTS + 'files."data/master".input = "accounts"', source, port))
    assert run.code == 0, run.output
    files = run.replay["steps"][0]["legacy"]["files"]
    assert list(files) == ["data/master"]
    assert [record["acct_bal"] for record in files["data/master"]] == ["-0.05", "1.00", "1.00"]


@pytest.mark.parametrize(
    ("source", "target", "names"),
    [
        ("/prod/in.dat", "../out/./copy.dat", ["prod/in.dat", "out/copy.dat"]),
        ("C:\\DATA\\IN.DAT", "\\\\server\\share\\copy.dat", ["C:/DATA/IN.DAT", "server/share/copy.dat"]),
    ],
)
def test_paths_of_the_old_machine_lead_into_the_working_folder(bundle, source, target, names):
    operation = f"""{ACCOUNTS}
        files."{names[0]}" = {{ input = "accounts", modern.path = "INFILE" }}
        files."{names[1]}".modern.path = "OUTFILE"
    """
    run = replay(write(bundle, operation, copier(source=f'"{source}"', target=f'"{target}"'), COPY))
    assert run.code == 0, run.output
    assert len(run.replay["steps"][0]["legacy"]["files"][names[1]]) == 3


def test_a_command_gets_its_indexed_file_and_can_abend(bundle, indexed_files):
    source = program(
        "JOB",
        """ACCEPT ACCT-ID FROM COMMAND-LINE OPEN I-O F READ F DISPLAY TOWN DELETE F CLOSE F
        CALL "CEE3ABD" USING ABEND-CODE""",
        select="SELECT F ASSIGN MASTER INDEXED ACCESS RANDOM RECORD KEY ACCT-ID.",
        fd=f"FD F. {ACCOUNT}",
        data="01 ABEND-CODE PIC S9(9) BINARY VALUE 12.",
    )
    operation = ACCOUNTS + 'argv = ["01"]\nfiles.MASTER.input = "accounts"'
    write(bundle, operation, source, "pass", legacy='build = "cobc -x -free -o job JOB.cbl"')
    bundle.edit("modernize.toml", 'legacy.program = "JOB.cbl"', 'legacy.command = "./job"')
    legacy, _ = bundle.traces("op", accounts=THREE)
    assert (legacy["stdout"], legacy["exit"]) == ("Rye\n", 12)
    assert [record["acct_id"] for record in legacy["files"]["MASTER"]] == ["2", "3"]


def test_a_sort_reads_and_writes_redirected_paths(bundle):
    source = program(
        "JOB",
        "SORT S ON ASCENDING KEY SORTED USING F GIVING G",
        select="""SELECT F ASSIGN "/prod/in" LINE SEQUENTIAL. SELECT G ASSIGN "/prod/out" LINE SEQUENTIAL.
        SELECT S ASSIGN SORTWK.""",
        fd="FD F. 01 GIVEN PIC X. FD G. 01 TAKEN PIC X. SD S. 01 SORTED PIC X.",
    )
    legacy, _ = write(bundle, 'files."prod/in".template = "b\\na\\n"', source, "pass").traces("op")
    assert legacy["files"] == {"prod/in": ["b", "a"], "prod/out": ["a", "b"]}


def test_a_port_may_use_csv_and_json_lines(bundle):
    operation = f"""{ACCOUNTS}
        files.INFILE = {{ input = "accounts", modern = {{ path = "in/accounts.csv", organization = "csv" }} }}
        files.OUTFILE.modern = {{ path = "out/accounts.jsonl", organization = "jsonl" }}
    """
    port = """
        import csv, json
        rows = csv.DictReader(open("in/accounts.csv", newline=""))
        open("out/accounts.jsonl", "w").writelines(json.dumps(row) + "\\n" for row in rows)
    """
    write(bundle, operation, copier(), port).verify(*QUICK).passes()
    run = replay(bundle.edit("modern/job.py", "dumps(row)", "dumps(row).replace('Rye', 'Ayr')"))
    assert "record 2, TOWN" in run.output


def test_csv_has_columns_for_a_whole_table_and_its_counter_says_which_count(bundle):
    record = "01 ACCT. 05 ACCT-BAL PIC 9. 05 USED PIC 9. 05 MARK PIC X OCCURS 0 TO 3 DEPENDING USED OF {}."
    source = copier(record=record).replace("{}", "F", 1).replace("{}", "G")
    source = source.replace("WRITE COPIED", "MOVE USED OF F TO USED OF G WRITE COPIED")
    operation = """
        files.INFILE = { input = "[{'mark': ['a', '']}, {'mark': []}]", modern.organization = "csv" }
        files.OUTFILE.modern.organization = "csv"
    """
    run = write(bundle, operation, source, COPY + "print(open('INFILE').read())").replay({"operation": "op"})
    assert differences(run) == {"stdout": ("", "acct_bal,used,mark_1,mark_2,mark_3\n0,2,a,,\n0,0,,,\n\n")}


def test_an_optional_file_is_sometimes_absent(bundle):
    write(bundle, ACCOUNTS + 'files.INFILE = { input = "accounts", optional = true }', copier(), COPY)
    finding = bundle.verify("--cases", "40", "--jobs", "1", "--fail-fast").finding
    assert finding["case"]["absent"] == ["INFILE"]
    assert bundle.replay(finding["case"]).replay["steps"][0]["legacy"]["stdout"] == "status 35\n"


def test_ebcdic_data_keeps_its_packed_fields(bundle):
    record = "01 ACCT. 05 TOWN PIC XXX. 05 ACCT-BAL PIC S999V99 COMP-3. 05 DAYS PIC S99."
    stored = "Ely".encode("cp037") + bytes.fromhex("17916d f1d2")
    operation = """
        files.INFILE = { source = "data/accounts.ps", encoding = "cp037", legacy.encoding = "ascii" }
        files.OUTFILE.modern.encoding = "cp037"
    """
    port = COPY + "import sys\nprint(open('INFILE', 'rb').read().hex(), file=sys.stderr)"
    run = write(bundle, operation, copier(record=record), port, {"data/accounts.ps": stored}).replay(
        {"operation": "op"}
    )
    assert run.code == 0, run.output
    step = run.replay["steps"][0]
    assert (step["legacy"]["stderr"], step["modern"]["stderr"]) == ("-179.16\n", stored.hex() + "\n")
    assert step["legacy"]["files"]["OUTFILE"] == [{"town": "Ely", "acct_bal": "-179.16", "days": "-12"}]


@pytest.mark.parametrize(
    ("flags", "data"),
    [
        ([], b"\xef\xbb\xbf03Ely1791F\r\n01Rye0000N\r\n\x1a"),
        (["-fsign=EBCDIC"], b"03Ely17916      \n01Rye0000u\n\n  \n"),
    ],
)
def test_data_is_read_as_people_keep_it(bundle, flags, data):
    write(
        bundle, 'files.INFILE.source = "a.txt"', copier(), COPY, {"a.txt": data}, legacy=f"flags = {json.dumps(flags)}"
    )
    assert bundle.traces("op")[0]["stderr"].split() == ["179.16", "-0.05"]


def test_data_that_fits_no_record_is_refused(bundle):
    write(bundle, 'files.INFILE.source = "a.txt"', copier(), COPY, {"a.txt": b"03Ely17916\n01Rye00005 and more\n"})
    bundle.verify().refuses("a.txt", "line 2 has 19", "Check the record's layout")


def test_the_search_supplies_the_record_that_a_keyed_read_looks_for(bundle):
    source = program(
        "JOB",
        """OPEN INPUT F MOVE "FALLBACK" TO RATE-GROUP COMPUTE RATE-CODE = 7000 + 391
        READ F INVALID KEY DISPLAY "none" NOT INVALID KEY DISPLAY "found" END-READ CLOSE F""",
        select="SELECT F ASSIGN TO RATES ORGANIZATION INDEXED ACCESS RANDOM RECORD KEY RATE-KEY.",
        fd="FD F. 01 RATE. 05 NOTE-TEXT PIC X(3). 05 RATE-KEY. 10 RATE-GROUP PIC X(10). 10 RATE-CODE PIC 9(4).",
    )
    inputs = 'inputs.rates = { type = "array", maxItems = 4, items = { record = "RATE" } }\nfiles.RATES.input = "rates"'
    finding = write(bundle, inputs, source, "print('none')").verify("--fail-fast").finding
    assert finding["case"]["inputs"]["rates"][0]["rate_key"] == {"rate_group": "FALLBACK", "rate_code": 7391}
