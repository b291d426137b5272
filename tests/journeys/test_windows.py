"""Journeys through Tkinter programs, Python 2 against 3."""

import base64
import json
import re
import shutil
from pathlib import Path
from random import Random

import pytest
from support import modernize

from modernize.engine.search.journeys.keypads import Keypad
from modernize.formats.journeys import Offer
from modernize.formats.values import to_stored
from modernize.sandboxes.journeys.windows.replies import WindowReply

PNG = b"\x89PNG"


def step(offer, label, number=1, **fields):
    return {"offer": offer, "label": label, "number": number, "fields": fields}


def button(label, **fields):
    return step("button", label, **fields)


@pytest.fixture
def widgets(bundle):
    shutil.copytree(Path(__file__).with_name("widgets"), bundle.folder)
    return bundle


def agreed(bundle, *steps, journey="window"):
    """The legacy side's channels after the start and after each step."""
    outcome = bundle.replay({"journey": journey, "steps": steps})
    assert outcome.code == 0, outcome.replay["differences"] or outcome.replay["problems"]
    return [each["legacy"] for each in outcome.replay["steps"]]


def said(channels):
    main = channels["windows"]["main"]
    return main[main["order"][-1]]["text"]


def test_each_classic_widget_is_used_and_read_as_its_ttk_twin_is(widgets):
    start, digits, notes, urgent, *_, chosen, _, inner, moved, saved, popup, printed = agreed(
        widgets,
        step("key", "Return in Digits", Digits="1a2"),
        step("type", "main", Notes="A+é\nb"),
        step("check", "Urgent"),
        step("radio", "L"),
        step("up", "spinbox 1"),
        step("option", "options 1", 2),
        step("scale", "scale 1", 3),
        step("option", "combobox 1"),
        step("double-click", "tree 1"),
        step("row", "tree 1", 2),
        step("click", "item of canvas 1"),
        step("key", "Control-s"),
        step("right-click", "background"),
        step("menu", "Print"),
    )
    assert not re.search("Off|Never shown|Modal|Print", str(start["offers"]))
    texts = [said(each) for each in (digits, notes, urgent, chosen, inner, saved)]
    assert texts == ["got 12", "5 characters", "urgent 1", "a b", "inner", "saved"]
    main = moved["windows"]["main"]
    assert (main["title"], main["text Notes"]["content"], main["label 3"]["foreground"]) == (
        "Café",
        "A+é\nb",
        "#ff0000",
    )
    assert [main[f"radiobutton {size}"]["selected"] for size in "SL"] == [False, True]
    assert (main["spinbox 1"]["content"], main["options 1"]["content"], main["scale 1"]["value"]) == ("2", "lb", "5")
    assert (main["tree 1"]["selected"], main["canvas 1"]["items"][0]["at"]) == ([2], "3 0 23 20")
    assert (popup["windows"]["main"]["popup"], printed["stdout"]) == (["Print"], "printed\n")


def test_dialogs_and_time_nest_as_they_do_in_tk(widgets):
    two_seconds = step("wait", "2 seconds")
    traces = agreed(
        widgets,
        step("tab", "Actions"),
        *(button("Modal"), button("Done"), button("Sleep"), button("Later"), two_seconds),
        *(button("Thread"), step("wait", "1 minute"), button("Hide"), two_seconds),
        *(button("Number"), button("OK", **{"How many?": "x"}), button("OK", **{"How many?": "12"})),
        *(button("Colour"), step("answer", "OK", Colour="#ff0000"), button("Open"), step("answer", "OK")),
        *(button("Fail"), step("close", "main"), step("answer", "Cancel"), step("close", "main"), step("answer", "OK")),
    )
    modal, done, slept, later, due, working, worked, hidden, back, _, refused, number, _, red, _, read = traces[2:18]
    failed, asked, stayed, _, ended = traces[18:]
    assert modal["offers"] == ['button "Done"', 'close "window 2"', 'key "Control-s"']
    assert [said(each) for each in (done, slept, later, due)] == [
        "after the dialog",
        *["15:56.000000"] * 2,
        "15:57.750000",
    ]
    assert (said(working), said(worked), hidden["windows"], said(back)) == (said(due), "worked", {}, "worked")
    assert refused["dialogs"][0]["message"].startswith("Not an integer")
    assert [said(each) for each in (number, red, read)] == ["12", "#ff0000", "name,amount\n"]
    assert (failed["error"], asked["offers"]) == ("IOError", ['answer "Cancel"', 'answer "OK"'])
    assert (stayed.get("exit"), ended["exit"], ended["windows"]) == (None, 4, {})


def test_a_colour_a_state_an_order_and_an_error_in_a_callback_differ(widgets):
    widgets.edit("modern/app.py", "#f00", "#f01").edit("modern/app.py", ', state="disabled"', "")
    widgets.edit("modern/app.py", 'in "SL"', 'in "LS"').edit("modern/app.py", 'say("saved")', 'sav("saved")')
    outcome = widgets.replay({"journey": "window", "steps": [step("key", "Control-s")]})
    found = {each["path"]: each["modern"] for each in outcome.replay["differences"]}
    assert (found['windows.main["label 3"].foreground'], found["error"]) == ("#ff0011", "NameError")
    assert 'windows.main["button Off"].state' in found
    assert any(path.startswith("windows.main.order") for path in found)
    assert [Path(file).read_bytes()[:4] for file in re.findall(r"Screenshot: (.*\.png)", outcome.output)] == [PNG] * 2


def test_a_loop_around_update_takes_steps_and_chance_and_commands_are_alike(widgets):
    program = """
        import os, random, time
        from TOOLKIT import *
        root = Tk()
        running = IntVar(value=1)
        Button(root, text="Stop", command=lambda: running.set(0)).pack()
        Button(root, text="Beep", command=lambda: os.system("beep %d" % (1000 * random.random()))).pack()
        label = Label(root)
        label.pack()
        start = time.time()
        while running.get():
            label["text"] = "%.1f" % (time.time() - start)
            root.update()
            time.sleep(0.1)
        root.destroy()
        log = open("log", "w")
        log.write("stopped")
    """
    for side, toolkit in (("legacy", "Tkinter"), ("modern", "tkinter")):
        widgets.write({f"{side}/app.py": program.replace("TOOLKIT", toolkit)})
    start, stopped = agreed(widgets, button("Stop"))
    assert (said(start), stopped["exit"], stopped["files"]) == ("10.1", 0, {"log": "stopped"})
    widgets.edit("modern/app.py", "beep", "ring")
    outcome = widgets.replay({"journey": "window", "steps": [button("Beep")]})
    assert [each["path"] for each in outcome.replay["differences"]] == ["calls[0].program"]


def test_the_calculator_passes_with_no_manifest_and_fails_on_true_division(bundle, example):
    (example("tk-calculator", bundle).folder / "modernize.toml").unlink()
    report = bundle.verify("--cases", 24).passes()
    assert [each["name"] for each in report["warnings"]] == ["guessed-manifest"]
    bundle.edit("modern/calculator.py", "left // right", "left / right")
    finding = bundle.verify("--fail-fast", "--cases", 24).finding
    assert [each["label"] for each in finding["case"]["steps"]] == ["7", "/", "2", "="]
    assert [(each["path"], each["modern"]) for each in finding["differences"]] == [
        ('windows.main["entry 1"].content', "3.5")
    ]
    old, new = finding["screenshots"].values()
    assert old != new
    assert base64.b64decode(old).startswith(PNG)
    page = (bundle.folder / ".modernize/report.html").read_text()
    assert all(f'src="data:image/png;base64,{each}"' in page for each in (old, new))


def test_the_address_book_passes_and_fails_where_it_deletes_after_a_no(bundle, example):
    example("tk-address-book", bundle).verify("--cases", 40).passes()
    bundle.edit("modern/addresses.py", "if messagebox.askyesno(", "if None is not messagebox.askyesno(")
    finding = bundle.verify("--fail-fast", "--cases", 150).finding
    assert [each["label"] for each in finding["case"]["steps"]] == ["Add", "list 1", "Delete", "No"]


def test_a_wrong_order_and_a_wrong_file_differ_in_docker(docker_bundle, example):
    example("tk-address-book", docker_bundle).edit(
        "modern/addresses.py", 'key=lambda person: person["name"].lower()', "key=str"
    )
    adding = [button("Add", Name="Zoë", Phone="1"), button("Add", Name="ann")]
    outcome = docker_bundle.replay({"journey": "addresses", "steps": adding})
    assert outcome.code == 1, outcome.output
    assert outcome.replay["steps"][2]["legacy"]["windows"]["main"]["list 1"]["rows"] == ["ann: ", "Zoë: 1"]
    paths = {each["path"].partition("[")[0] for each in outcome.replay["differences"] if each["step"] == 3}
    assert paths == {"windows.main", "files"}


def test_a_program_that_shows_no_window_is_no_pass_and_an_operation_names_the_journey(widgets):
    manifest = (widgets.folder / "modernize.toml").read_text()
    widgets.write({"modernize.toml": manifest.replace("journeys.", "operations.")})
    widgets.verify("--cases", 2).refuses("[journeys.NAME]", code=3)
    widgets.write({"modernize.toml": manifest, "legacy/app.py": "import Tkinter", "modern/app.py": "import tkinter"})
    widgets.verify("--cases", 5).refuses("ended without waiting in a window", code=3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("program =", 'start = "/"\nprogram =', "is for web pages"),
        ("python3.12", "node", "has to use Python's Tkinter"),
    ],
)
def test_a_journey_that_cannot_be_a_window_is_refused(widgets, old, new, message):
    widgets.edit("modernize.toml", old, new).verify().refuses(message)


def test_init_writes_a_journey_for_a_window_that_another_module_opens(bundle):
    opening = "import tkinter\ndef run():\n    print(f'{1}')\n    tkinter.Tk().mainloop()\n"
    for side, name in (("legacy", "start.py"), ("modern", "main.py")):
        bundle.write(
            {f"{side}/{name}": "import gui\nif __name__ == '__main__':\n    gui.run()\n", f"{side}/gui.py": opening}
        )
    code, output = modernize("init", bundle.folder, "--sandbox", bundle.sandbox)
    assert (code, "window: a journey from start.py" in output) == (0, True), output
    written = (bundle.folder / "modernize.toml").read_text()
    assert 'modern.program = "main.py"' in written
    assert "[operations" not in written


def test_a_keypad_first_tries_each_operator_on_a_remainder_and_a_fraction():
    [keypad] = Keypad.among([Offer("button", label) for label in "C0123456789,+/="])
    sums = ["".join(each["label"] for each in steps) for steps in keypad.first_sums()]
    assert {"7/2=", "1,5+2=", "9/0=", "7C2="} <= set(sums)
    assert not list(Keypad.among([Offer("button", label) for label in "123"]))


def test_whatever_a_program_replies_is_refused_or_can_be_stored():
    random = Random(0)
    atoms = [None, 1, -1, True, "", "order", "\ud800", "text", [], {}, [["row", "a", "b", 9, True]], [[{"names": []}]]]

    def value(depth):
        keys = random.sample(["main", "order", "content", "title"], 2)
        return {key: value(depth - 1) for key in keys} if depth else random.choice(atoms)

    names = random.choices(["windows", "offers", "forms", "dialogs"], k=500)
    read = [WindowReply.of({name: value(random.randrange(4))}) for name in names]
    assert 50 < sum(each.has_ended for each in read) < 450
    for reply in read:
        json.dumps(
            to_stored([reply.shown(), reply.held(), list(map(str, reply.all_offers()))]), ensure_ascii=False
        ).encode()
