from parcels.postage import label, postage


def test_postage():
    assert postage(120, False) == 390
    assert postage(1500, True) == 1040


def test_label():
    assert label(" Ada ", "n1 9gu") == "Ada\nN1 9GU"
