"""What report.html shows of a run of agents."""

from scripted_model import replacing
from selectolax.lexbor import LexborHTMLParser
from support import manifest

OPERATION = 'call = "fees.py:fee"\ninputs.weight = { type = "integer", minimum = 0, maximum = 9 }'
SOURCE = "def fee(weight):\n    return weight * 2\n"


def test_the_plan_each_reply_each_edit_and_its_fate_are_shown_and_no_prompt(bundle, server, agents):
    settings = 'PASSWORD = "hunter2"\n'
    bundle.write({"modernize.toml": manifest(OPERATION), "wanted.txt": "Tidy it."})
    bundle.write({f"{side}/fees.py": SOURCE + "\n" * 9 + settings for side in ("legacy", "modern")})
    plan = {"tasks": [{"title": "Tidy <b>fees</b>.", "files": ["fees.py"]}]}
    server.script("manager", "No plan.", plan, plan)
    server.script("prompt-maker", "Add, and do not multiply.")
    server.script("executor", replacing("fees.py", ("weight * 2", "weight + weight + 1")))
    server.script("verifier", {"accepted": False, "changes": ["Drop the 1."]}, {"accepted": True})
    server.script("finalizer", replacing("fees.py", ("weight + weight + 1", "weight + weight")))
    run = agents("update", "--requirements", bundle.folder / "wanted.txt")
    run.passes()

    section = LexborHTMLParser((run.out / "report.html").read_text()).css_first("#rounds")

    def texts(selector):
        return [" ".join(each.text().split()) for each in section.css(selector)]

    assert len(section.css(".call")) == len(run.record["calls"])
    assert texts("#planning code") == ["plan", "plan", "reflection"]
    assert "Tidy <b>fees</b>." in texts("#planning pre")[1]
    assert "Add, and do not multiply." in texts("#round-1 pre") and "Drop the 1." in section.text()
    assert [each.attributes["href"] for each in section.css("#task-1 a")] == ["#round-1", "#round-2"]
    assert texts("#files tbody :is(th, td)") == ["fees.py", "2", "2", "1, 2"]
    assert "hunter2" in server.prompts("executor")[0] and "hunter2" not in section.text()
