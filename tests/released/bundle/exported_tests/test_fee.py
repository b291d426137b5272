"""fee, against the traces of the legacy code. Written by `modernize export`."""


def test_1_br_1d05ac_when_zone_far_add_40_to_total(port):
    """BR-1d05ac: When zone == 'far', add 40 to total.
    BR-993a8d: Set total to weight * 3.
    fees.py:3: zone == "far" (true)
    fees.py:5: weight > 200 (false)
    Exercises BR-1d05ac, BR-993a8d.
    """
    port.check(
        operation="fee",
        inputs={"weight": 200, "zone": "far"},
        legacy={"error": None, "result": 640, "args": [200, "far"], "stdout": "", "files": {}},
    )


def test_2_br_d79c0b_when_weight_200_add_7_to_total(port):
    """BR-d79c0b: When weight > 200, add 7 to total.
    fees.py:3: zone == "far" (false)
    fees.py:5: weight > 200 (true)
    Exercises BR-d79c0b.
    """
    port.check(
        operation="fee",
        inputs={"weight": 201, "zone": "near"},
        legacy={"error": None, "result": 610, "args": [201, "near"], "stdout": "", "files": {}},
    )
