"""`verify --base` on real runtimes."""

import re
import shlex

from support import modernize

POSTAGE = "src/parcels/postage.py"
NEVER = "hashlib.md5(str(n).encode()).hexdigest()[:12] == 'f' * 12"

PHP = """
    <?php
    function fee($n) {
        if (md5("a$n") === md5("b$n")) {
            echo "never";
            return 7;
        }
        if ($n < 10) return 5;
        return 0;
    }
    function other($n) { return $n + 1; }
    """
COBOL = """\
       IDENTIFICATION DIVISION.
       PROGRAM-ID. FEE.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01 N PIC 99.
       01 CHARGE PIC 99 VALUE 5.
       PROCEDURE DIVISION.
       MAIN.
           ACCEPT N
           IF N * 0 > 0
               DISPLAY "NEVER"
           END-IF
           IF N < 10
               DISPLAY CHARGE
               STOP RUN
           END-IF
           DISPLAY "FREE"
           STOP RUN.
"""


def unrun(run):
    run.refuses("changed-lines-not-run", code=3)
    return [(each["side"], each["line"]) for each in run.report["change"]["unrun"]]


def test_the_example_fails_and_its_finding_replays_until_it_is_mended(repository, example):
    example("python-change", repository).commit().git("apply", "refactoring.diff")
    run = repository.verify("--fail-fast", cases=300)
    assert run.finding["accept"] == f"{POSTAGE}:_band" and re.search("500|2000", str(run.finding["case"]))
    assert repository.git("status", "--porcelain") == f" M {POSTAGE}\n"
    assert f'"uri": "{POSTAGE}"' in (run.out / "report.sarif").read_text()
    replay = shlex.split(re.search("replay: modernize (.*)", run.output)[1])
    assert modernize(*replay, cwd=repository.folder)[0] == 1
    repository.git("checkout", ".")
    assert modernize(*replay, cwd=repository.folder)[0] == 0


def test_python_lines_that_never_ran_are_named_and_an_accepted_change_hides_no_other(repository):
    code = f"""
        import hashlib

        def _rate(n: int):
            return 2

        def fee(n: int):
            if not {NEVER}:
                return 0
            print("never")
            return 1

        def total(n: int):
            if n > 5:
                return _rate(n)
            return n + 1
        """
    repository.commit({"fees.py": code}).edit("fees.py", '    print("never")\n', "").edit(
        "fees.py", "return 1", "return 9"
    )
    repository.edit("fees.py", "return 2", "return 3").edit("fees.py", "n + 1", "1 + n")
    run = repository.verify("--accept", "fees.py:_rate")
    assert unrun(run) == [("modern", 9), ("legacy", 9), ("legacy", 10)] and "fees.py:9" in run.output
    assert run.report["counts"]["accepted"]
    run = repository.edit("fees.py", "1 + n", "2 + n").verify("--accept", "fees.py:_rate", "--accept", "fees.py:fee")
    assert run.finding["accept"] == "fees.py:total" and "Accepted: fees.py:_rate" in run.output


def test_php(repository):
    repository.commit({"fees.php": PHP}).edit("fees.php", "if ($n < 10) return 5;", "if (10 > $n) {\n return 2 + 3; }")
    report = repository.verify().passes()
    assert [each["name"] for each in report["operations"]] == ["fee"] and report["change"]["lines"]
    assert unrun(repository.edit("fees.php", "return 7", "return 8").verify()) == [("modern", 5), ("legacy", 5)]
    assert repository.edit("fees.php", "10 > $n", "10 >= $n").verify().finding["case"]["inputs"] == {"n": 10}


def test_cobol(repository):
    repository.commit({"FEE.cbl": COBOL.encode()}).edit("FEE.cbl", "N < 10", "N NOT > 9")
    repository.edit("FEE.cbl", 'DISPLAY "FREE"', 'DISPLAY "FR" "EE"').edit("FEE.cbl", '"NEVER"', '"NOT EVER"')
    assert unrun(repository.verify()) == [("modern", 11), ("legacy", 11)]
    assert repository.edit("FEE.cbl", "VALUE 5", "VALUE 6").verify("--fail-fast").finding["accept"] == "FEE.cbl:FEE"


def test_objects_are_used_without_the_method_whose_removal_is_accepted(repository):
    code = """
        class Tally:
            def __init__(self, start: int):
                self._count = start

            def add(self, n: int):
                self._count = self._count + n
                return self._count

            def reset(self):
                self._count = 0
        """
    repository.commit({"tally.py": code}).edit("tally.py", "= self._count + n", "+= n")
    repository.edit("tally.py", "def reset(self)", "def clear(self)")
    change = repository.verify("--accept", "tally.py:Tally.reset").passes()["change"]
    assert (change["lines"], change["added"]) == (2, ["tally.py:Tally.clear"])


def test_a_subcommand_of_a_module_that_only_python_m_can_start(repository):
    program = """
        import argparse
        from .sizes import WIDTH

        if __name__ == "__main__":
            parser = argparse.ArgumentParser()
            commands = parser.add_subparsers(dest="command")
            commands.add_parser("width")
            pad = commands.add_parser("pad")
            pad.add_argument("word")
            pad.add_argument("--left", action="store_true")
            given = parser.parse_args()
            if given.command == "pad":
                print(given.word.rjust(WIDTH) if given.left else given.word)
        """
    repository.commit({"tool/__init__.py": "", "tool/sizes.py": "WIDTH = 20\n", "tool/cli.py": program})
    inputs = repository.edit("tool/cli.py", "rjust", "ljust").verify("--fail-fast").finding["case"]["inputs"]
    assert (inputs["command"], inputs["left"]) == ("pad", True)


def test_a_new_method_in_place_of_an_inherited_one(repository):
    source = """
        from collections.abc import Sequence

        class Digits(Sequence):
            def __len__(self):
                return 3

            def __getitem__(self, index: int):
                return (7, 7, 8)[index]
        """
    repository.commit({"digits.py": source})
    repository.edit("digits.py", "    def __len__", "    def count(self, value):\n        return 1\n\n    def __len__")
    assert ".count(" in repository.verify("--fail-fast").finding["case"]["inputs"]["lines"][-1]


def test_a_deleted_registration_and_a_result_that_is_now_kept(repository):
    source = "IRREGULAR = []\n\ndef _add(word):\n    IRREGULAR.append(word)\n\n_add('ox')\n_add('man')\n"
    repository.commit({"words.py": source, "tags.py": "def tags(text: str):\n    return text.split('-')\n"})
    repository.edit("words.py", "_add('man')\n", "")
    repository.edit("tags.py", "def tags", "import functools\n\n@functools.cache\ndef tags")
    findings = repository.verify("--cases", 200).findings
    said = "\n".join(line for each in findings for line in each["case"]["inputs"].get("lines", ()))
    assert "words.IRREGULAR" in said and ".clear()" in said
