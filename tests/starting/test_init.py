"""`init`, and `verify` and `replay` with no manifest, through the command."""

import json
import tomllib

from support import Run, modernize

OLD = """
    <?php
    function shipping_cost($weight, $zone) {
        if ($zone == 'far') return $weight * 3;
        return $weight > 40 ? 90 : 50;
    }
"""
SIDES = {
    "legacy/rates.py": "def shipping_cost(weight: int) -> int:\n    return 90 if weight > 40 else 50\n",
    "modern/shipping.py": "def shippingCost(weight):\n    return 90 if weight >= 40 else 50\n",
}


def init(bundle, *options):
    return Run(*modernize("init", bundle.folder, *options, "--sandbox", bundle.sandbox), bundle.folder)


def written(bundle):
    return tomllib.loads((bundle.folder / "modernize.toml").read_text())


def test_verify_and_replay_guess_in_memory_and_say_so(bundle):
    stale = json.dumps({"operation": "shipping_cost", "inputs": {"weight": 1, "zone": 2}})
    graph = json.dumps({"nodes": [{"id": "n", "operation": "shipping_cost", "post": ["parcel.size > 0"]}]})
    run = bundle.write({**SIDES, "cases/stale.json": stale, "bsg.json": graph}).verify("--fail-fast")
    assert run.finding["case"]["inputs"] == {"weight": 40}
    guessed = " ".join(each["message"] for each in (*run.report["warnings"], *run.report["problems"]))
    assert all(words in guessed for words in ("modernize init", "bsg.json does not fit", "stale.json does not fit"))
    bundle.replay(run.finding["case"]).refuses("no modernize.toml", "the sides differ", code=1)
    assert not (bundle.folder / "modernize.toml").exists()


def test_init_takes_other_folders_and_keeps_a_manifest_that_is_there(bundle):
    bundle.write({"old code/rates.php": OLD})
    init(bundle).refuses("--legacy", "old code")
    init(bundle, "--legacy", bundle.folder.parent).refuses("is not inside")
    init(bundle, "--legacy", "old code").refuses("legacy half", code=0)
    assert written(bundle)["legacy"] == {"runtime": "php5.2", "root": "old code"} and "modern" not in written(bundle)
    text = (bundle.folder / "modernize.toml").read_text()
    assert "# GUESS" in text and (bundle.folder / text.split()[1]).is_file()

    bundle.write({"new/Rates.php": OLD.replace("shipping_cost", "shippingCost")})
    options = ["--legacy", bundle.folder / "old code", "--modern", "new"]
    init(bundle, *options).refuses("--force")
    assert (bundle.folder / "modernize.toml").read_text() == text
    init(bundle, *options, "--force").refuses("shipping_cost(weight, zone)", code=0)
    assert written(bundle)["operations"]["shipping_cost"]["modern"] == {"call": "Rates.php:shippingCost"}


def test_an_operation_that_cannot_be_wired_is_marked_and_never_run(bundle, example):
    example("cobol-batch", bundle)
    (bundle.folder / "modernize.toml").unlink()
    port = bundle.folder / "modern/billrun.py"
    port.write_text(port.read_text().replace('"bills.csv"', '"bi" + "lls"'))
    bundle.verify().refuses("billrun was left out", "does not name BILLS", "TODO")
    init(bundle).refuses("TODO: billrun", code=0)


def test_a_menu_is_answered_until_it_ends(bundle):
    bundle.write(
        {
            "legacy/till.cob": """
                IDENTIFICATION DIVISION.
                PROGRAM-ID. TILL.
                DATA DIVISION.
                WORKING-STORAGE SECTION.
                01 CHOICE PIC X.
                01 COINS PIC 99.
                01 HELD PIC 99 VALUE 0.
                PROCEDURE DIVISION.
                    PERFORM UNTIL CHOICE = "Q"
                        ACCEPT CHOICE
                        INSPECT CHOICE CONVERTING "aq" TO "AQ"
                        IF CHOICE = "A"
                            ACCEPT COINS
                            ADD COINS TO HELD
                        END-IF
                    END-PERFORM
                    DISPLAY HELD
                    STOP RUN.
            """,
            "modern/main.py": """
                held = 0
                while (choice := input().upper()) != "Q":
                    if choice == "A":
                        held += int(input())
                print(f"{held:02}")
            """,
        }
    )
    turns = bundle.verify("--fail-fast").finding["case"]["inputs"]["turns"]
    assert [turn["choice"] for turn in turns] == ["A", "A"] and sum(turn["coins"] for turn in turns) == 100
