"""matplotlib, numpy, requests and httpx. They take long to install, so one bundle and one search serve for all."""

from support import manifest

REQUIREMENTS = "matplotlib\nrequests\nhttpx\n"
OLD = """
import datetime, json
import matplotlib
matplotlib.use("TkAgg")
import matplotlib.pyplot as plt
import numpy as np
from urllib.request import Request, urlopen

def charts():
    figure, (left, middle, right) = plt.subplots(1, 3)
    left.bar(["a", "b"], [1, 2], color="red", label="sold")
    left.set_title("Sales")
    left.legend()
    middle.pie([1, 2], labels=["x", "y"])
    right.scatter(np.random.rand(2), np.random.default_rng().random(2))
    right.set_yscale("log")
    plt.savefig("out.png")
    plt.show()
    plt.plot([datetime.date(2024, 1, 1), datetime.date(2024, 1, 2)], [3, 4])
    plt.ylim(0, 5)
    plt.figure()
    plt.imshow([[1, 2], [3, 4]])
    plt.colorbar()
    return plt.gcf()

def order():
    for _ in "12":
        request = Request("https://a.example/orders?n=1", b'{"id": 7}', {"Content-Type": "application/json"})
        print(json.load(urlopen(request)))
"""
CLIENTS = """
def order():
    import httpx, requests
    for client in (requests, httpx):
        response = client.post("https://a.example/orders", params={"n": 1}, json={"id": 7})
        response.raise_for_status()
        print(response.json())
"""
FAULTS = {
    "[1, 2], color": "[-1, 2], color",
    "pie([1, 2]": "pie([1, 3]",
    '"log"': '"linear"',
    "ylim(0, 5)": "ylim(0, 6)",
    "[3, 4]])": "[3, 5]])",
}
OPERATIONS = """
call = "m.py:charts"
[operations.order]
call = "m.py:order"
args = []
inputs = { first = { enum = [200, 500, "timeout"] }, second = { enum = [200, 404, "refused"] } }
stubs.orders = { http = "https://a.example/orders", replies = "{'ok': True}", status = "[first, second]" }
"""


def test_figures_are_compared_by_their_data_and_requests_across_clients(bundle):
    new = OLD + CLIENTS
    for right, wrong in FAULTS.items():
        new = new.replace(right, wrong)
    files = {
        "legacy/m.py": OLD,
        "modern/m.py": new,
        "legacy/requirements.txt": REQUIREMENTS,
        "modern/requirements.txt": REQUIREMENTS,
    }
    bundle.write({"modernize.toml": manifest(OPERATIONS, more="[run]\ntimeout = 60"), **files})
    run = bundle.replay({"operation": "op"})
    assert run.code == 1, run.output
    places = (
        "axes[0].bars[0].height",
        "axes[1].wedges[0].degrees",
        "axes[1].wedges[1].degrees",
        "axes[2].y_axis.scale",
    )
    expected = {f"figures[{number}].figure.{place}" for number in (0, 1) for place in places}
    expected |= {"figures[2].figure.axes[0].y_axis.limits[1]", "result.drawing.axes[0].images[0].values[1][1]"}
    expected |= {"result.drawing.axes[0].images[0].range[1]"}
    assert {each["path"] for each in run.replay["differences"]} == expected
    figures = run.replay["steps"][0]["legacy"]["figures"]
    assert [each["to"] for each in figures] == ["png", "screen", "left open"]
    assert figures[2]["figure"]["axes"][0]["lines"][0]["x"] == ["2024-01-01T00:00:00", "2024-01-02T00:00:00"]
    steps = [
        {"operation": "order", "inputs": {"first": a, "second": b}}
        for a, b in ((200, 200), (500, 200), ("timeout", 200), (200, 404), (200, "refused"))
    ]
    run = bundle.replay({"operation": "order", "one_process": True, "steps": steps})
    assert run.code == 0, run.output
    assert run.replay["steps"][0]["modern"]["stdout"] == "{'ok': True}\n" * 2
